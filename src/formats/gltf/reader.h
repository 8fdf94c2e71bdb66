/* The parts of the glTF reader. Elements are read when the scene first uses them. */
#ifndef KILN_FORMATS_GLTF_READER_H
#define KILN_FORMATS_GLTF_READER_H

#include "formats/gltf/json_tree.h"
#include "formats/gltf/schema.h"
#include "io/reader.h"

typedef enum gltf_list {
    GLTF_ACCESSORS,
    GLTF_ANIMATIONS,
    GLTF_BUFFERS,
    GLTF_VIEWS,
    GLTF_CAMERAS,
    GLTF_IMAGES,
    GLTF_LIGHT_LIST,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SAMPLERS,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_LIST_COUNT
} gltf_list;

/* An element of one of the document's arrays, or an object inside one. */
typedef struct gltf_item {
    const gltf_json *json; /* NULL if it is not there */
    gltf_list list;
    uint32_t index;
} gltf_item;

/* A node of the document that is yet to be added, and its parent in the scene. */
typedef struct gltf_pending_node {
    uint32_t node;
    uint32_t parent;
    uint32_t depth;
} gltf_pending_node;

/* Computed once per mesh, because many nodes may share it. */
typedef struct gltf_mesh_usage {
    uint32_t joint_count;
    bool has_node_weights; /* its first node changed its morphs' weights */
} gltf_mesh_usage;

typedef struct gltf_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    const gltf_json *document;
    kiln_span binary_chunk;
    const gltf_json *lists[GLTF_LIST_COUNT];
    uint32_t *remap[GLTF_LIST_COUNT]; /* each element's index in the scene, or KILN_NONE */
    KILN_LIST(uint32_t) added_nodes;  /* the document's indices, in the scene's order */
    KILN_LIST(gltf_pending_node) pending_nodes;
    gltf_mesh_usage *mesh_usage; /* by the scene's mesh */
    kiln_input *buffers;
    kiln_span *decoded_views; /* of those that are compressed, once they have been used */
    size_t longest_accessor;  /* the most elements so far that a buffer really holds */
    size_t unpacked_size;     /* of all accessors so far, each as often as it was used */
} gltf_reader;

/* Some of an accessor's elements, by their indices in ascending order. Without `items`, all of
 * them. */
typedef struct gltf_selection {
    uint32_t *items;
    size_t count;
} gltf_selection;

/* read_container.c. Sets `document` and `binary_chunk`. */
bool kiln_gltf_parse(gltf_reader *gltf, kiln_span file);

/* read_items.c */

bool kiln_gltf_find_lists(gltf_reader *gltf);
uint32_t kiln_gltf_count(const gltf_reader *gltf, gltf_list list);
const char *kiln_gltf_list_name(gltf_list list);
gltf_item kiln_gltf_item(const gltf_reader *gltf, gltf_list list, uint32_t index);

/* The object under `key`, which for messages counts as part of `owner`. */
gltf_item kiln_gltf_inside(gltf_item owner, const char *key);
gltf_item kiln_gltf_extension(gltf_item owner, const char *name);

/* Fails with a message that names the item. */
void kiln_gltf_set_error(gltf_reader *gltf, gltf_item item, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define kiln_gltf_fail(...) (kiln_gltf_set_error(__VA_ARGS__), false)

/* Follows an index, which may be NULL; `out->json` then is too. */
bool kiln_gltf_resolve(gltf_reader *gltf, gltf_item owner, const gltf_json *index, gltf_list list,
                       gltf_item *out);
bool kiln_gltf_follow(gltf_reader *gltf, gltf_item owner, const char *key, gltf_list list,
                      gltf_item *out);

/* These leave `out` as it is without the member, and fail if it is of another kind. */
bool kiln_gltf_size(gltf_reader *gltf, gltf_item item, const char *key, size_t *out);
bool kiln_gltf_numbers(gltf_reader *gltf, gltf_item item, const char *key, double *out,
                       size_t count);

/* These never fail: a member of the wrong type counts as missing. */
double kiln_gltf_number(gltf_item item, const char *key, double otherwise);
const char *kiln_gltf_text(gltf_item item, const char *key); /* or "" */

/* read_buffers.c */

/* Decodes a data URI into scratch memory. */
bool kiln_gltf_decode_uri(gltf_reader *gltf, gltf_item item, kiln_span *out);
bool kiln_gltf_stored_bytes(gltf_reader *gltf, gltf_item range, kiln_span *out);
bool kiln_gltf_view_bytes(gltf_reader *gltf, gltf_item view, kiln_span *out);
void kiln_gltf_close_buffers(gltf_reader *gltf);

/* read_accessors.c */

/* Checks that the accessor has `width` components, or if that is 0 gives its width. */
bool kiln_gltf_accessor_shape(gltf_reader *gltf, gltf_item accessor, size_t *width, size_t *count);

/* Writes elements, `stride` numbers apart: as floats, or else as uint32_t. */
bool kiln_gltf_unpack(gltf_reader *gltf, gltf_item accessor, gltf_selection selection,
                      bool as_floats, void *out, size_t stride);

/* Checks the width and unpacks all elements. Returns NULL on failure. */
float *kiln_gltf_floats(gltf_reader *gltf, kiln_arena *arena, gltf_item accessor, size_t width,
                        size_t *count);

/* The position of an element in the selection, or KILN_NONE. */
uint32_t kiln_gltf_find_selected(gltf_selection selection, uint32_t element);

/* read_indices.c */

typedef struct gltf_indices {
    uint32_t *items; /* with room for one more index, which closes a line loop */
    size_t count;
    gltf_selection used; /* if it has items, the indices are positions in it */
} gltf_indices;

/* Refuses meshes that cannot fit in memory, before any time is spent on them. */
bool kiln_gltf_check_expansion(gltf_reader *gltf);

bool kiln_gltf_read_indices(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                            size_t vertex_count, gltf_indices *out);

/* Sets the topology and the run of `part` from the primitive's mode and indices. */
bool kiln_gltf_apply_mode(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                          const gltf_indices *indices, kiln_primitive_desc *part);

/* read_meshopt.c. `packed` is a view's EXT_meshopt_compression. */
bool kiln_gltf_decompress(gltf_reader *gltf, gltf_item packed, kiln_span *out);

/* These give the scene's index, or KILN_NONE for an item that is not there or is empty. */
bool kiln_gltf_read_mesh(gltf_reader *gltf, gltf_item mesh, uint32_t *out);
bool kiln_gltf_read_material(gltf_reader *gltf, gltf_item material, uint32_t *out);
bool kiln_gltf_read_camera(gltf_reader *gltf, gltf_item camera, uint32_t *out);
bool kiln_gltf_read_light(gltf_reader *gltf, gltf_item light, uint32_t *out);

/* Whether a row of the material tables lies in the extension, at `key` unless that is NULL. */
bool kiln_gltf_is_in_material_tables(const char *extension, const char *key);

bool kiln_gltf_read_nodes(gltf_reader *gltf);
bool kiln_gltf_read_clips(gltf_reader *gltf);

#endif
