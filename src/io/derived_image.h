/* How the images that glTF wants are made from a material's maps: opacity goes into the base
 * colour's alpha, roughness and metalness share an image, and heights become normals. */
#ifndef KILN_IO_IMAGE_RECIPE_H
#define KILN_IO_IMAGE_RECIPE_H

#include "image/image.h"

typedef enum kiln_recipe_kind {
    KILN_RECIPE_UNCHANGED,
    KILN_RECIPE_FROM_BUMP,
    KILN_RECIPE_PACKED
} kiln_recipe_kind;

typedef struct kiln_channel_source {
    uint32_t image; /* KILN_NONE gives white */
    uint32_t channel;
    uint32_t inverted;
} kiln_channel_source;

/* It has no padding, and so can be a table's key. */
typedef struct kiln_image_recipe {
    uint32_t kind;
    uint32_t image; /* gives the name, and unless packed the pixels; KILN_NONE for an empty slot */
    kiln_channel_source channels[4];
} kiln_image_recipe;

/* Plans one row of kiln_texture_slots. `texture` gets the UV set, transform and sampler. The
 * metallic, opacity and bump slots are always empty, since their maps go into other slots. */
void kiln_plan_gltf_slot(kiln_context *ctx, const kiln_scene *scene, const kiln_material *material,
                         uint32_t slot, kiln_texture *texture, kiln_image_recipe *recipe);

/* Makes the pixels in scratch memory. There are none if `*is_unchanged`, when the recipe's image
 * serves as it is; or if the image is damaged, which gets a warning. */
bool kiln_run_image_recipe(kiln_context *ctx, const kiln_scene *scene,
                           const kiln_image_recipe *recipe, kiln_pixels *out, bool *is_unchanged);

#endif
