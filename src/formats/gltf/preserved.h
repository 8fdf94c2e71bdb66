/* What the reader keeps in kiln_metadata.preserved for the writer.
 *
 * A block is a terminated JSON object, then binary data from the next multiple of 8 bytes on. The
 * object mirrors the source object, and holds what the scene has no field for: nested "extras",
 * extensions that are carried through unread, and an empty object for each extension that was read.
 * Members whose names start with "@" are notes for the writer. An index is stored as a position in
 * the block's references, which the scene renumbers.
 *
 * A carried extension may hold indices in any form, so it is written unchanged, and the arrays that
 * it may refer to keep their order. The scene's own block, the document block, records that order.
 */
#ifndef KILN_FORMATS_GLTF_PRESERVED_H
#define KILN_FORMATS_GLTF_PRESERVED_H

#include "base/context.h"
#include "base/json_tree.h"
#include "scene/preserved.h"

#include <meshkiln/sizes.h>

enum { GLTF_BLOCK_ALIGNMENT = 8, GLTF_ORDERED_KIND_COUNT = KILN_ELEMENT_VARIANT + 1 };

/* The deepest JSON that the reader accepts, below a block's own levels. */
enum { GLTF_MAX_BLOCK_DEPTH = KILN_MAX_DEPTH + 32 };

/* What a carried extension depends on. The low bits are the kinds whose order it needs; with the
 * images go the textures and samplers. */
#define GLTF_NEEDS(kind) (1U << KILN_ELEMENT_##kind)
enum {
    GLTF_NEEDS_ORDER = (1U << GLTF_ORDERED_KIND_COUNT) - 1,
    GLTF_NEEDS_DATA = 1U << 12,     /* accessors and buffer views at their indices */
    GLTF_NEEDS_VERTICES = 1U << 13, /* on a mesh or primitive: the order of vertices and indices */
    GLTF_NEEDS_ROOT = 1U << 14,     /* the extensions at the root of its own document */
    GLTF_NEEDS_SPACE = 1U << 15,    /* it may hold lengths or directions */
    GLTF_NEEDS_ANYTHING = GLTF_NEEDS_ORDER | 15U << 12
};

typedef enum gltf_handling {
    GLTF_UNKNOWN, /* carried, but a file that requires it is refused */
    GLTF_CARRIED,
    GLTF_READ,    /* the scene holds it */
    GLTF_STORAGE, /* decoded on reading, and not kept */
    GLTF_DROPPED  /* it describes a layout that the writer does not keep */
} gltf_handling;

typedef struct gltf_extension_info {
    const char *name;
    gltf_handling handling;
    unsigned needs;
} gltf_extension_info;

gltf_extension_info kiln_gltf_extension_info(const char *name);

/* Whether a row of the material tables lies in the extension, at `key` unless that is NULL. */
bool kiln_gltf_is_in_material_tables(const char *extension, const char *key);

/* The extensions that give a texture a further source. The list ends with a NULL name. */
typedef struct gltf_image_extension {
    const char *name;
    kiln_image_format format;
} gltf_image_extension;

extern const gltf_image_extension kiln_gltf_image_extensions[];

/* Sets the wrapping and filters from a sampler, which may be NULL. */
void kiln_gltf_read_sampler(const kiln_json *sampler, kiln_texture *texture);

/* Gives `other` what the other fields leave of `total`. */
void kiln_gltf_set_other_size(kiln_sizes *sizes, uint64_t total);

/* Fingerprints tell the writer whether values were edited after the reader made them. They fit a
 * JSON number, and last for one process. */
uint64_t kiln_gltf_image_fingerprint(const kiln_image *image);
uint64_t kiln_gltf_keys_fingerprint(const float *times, const float *values, size_t key_count,
                                    size_t width);
uint64_t kiln_gltf_weights_fingerprint(const kiln_mesh *mesh);
uint64_t kiln_gltf_pbr_fingerprint(const kiln_material *material);

#endif
