/* How the images that glTF wants are made from a material's maps: opacity goes into the base
 * colour's alpha, roughness and metalness share an image, and heights become normals. */
#ifndef KILN_IO_DERIVED_IMAGE_H
#define KILN_IO_DERIVED_IMAGE_H

#include "image/image.h"

typedef enum kiln_derivation_kind {
    KILN_DERIVATION_UNCHANGED,
    KILN_DERIVATION_FROM_BUMP,
    KILN_DERIVATION_PACKED
} kiln_derivation_kind;

typedef struct kiln_channel_source {
    uint32_t image; /* KILN_NONE gives white */
    uint32_t channel;
    uint32_t inverted;
} kiln_channel_source;

/* It has no padding, and so can be a table's key. */
typedef struct kiln_derivation {
    uint32_t kind;
    uint32_t image; /* gives the name, and unless packed the pixels; KILN_NONE for an empty slot */
    kiln_channel_source channels[4];
} kiln_derivation;

/* Plans one row of kiln_texture_slots. `texture` gets the UV set, transform and sampler. The
 * metallic, opacity and bump slots are always empty, since their maps go into other slots. */
void kiln_plan_gltf_slot(kiln_context *ctx, const kiln_scene *scene, const kiln_material *material,
                         uint32_t slot, kiln_texture *texture, kiln_derivation *derivation);

/* Makes the pixels in scratch memory. There are none if `*is_unchanged`, when the derivation's
 * image serves as it is; or if the image is damaged, which gets a warning. */
bool kiln_derive_image(kiln_context *ctx, const kiln_scene *scene,
                       const kiln_derivation *derivation, kiln_pixels *out, bool *is_unchanged);

#endif
