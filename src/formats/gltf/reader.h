/* The parts of the glTF reader. Elements are read when a node first uses them, and then the rest.
 */
#ifndef KILN_FORMATS_GLTF_READER_H
#define KILN_FORMATS_GLTF_READER_H

#include "base/json.h"
#include "formats/gltf/preserved.h"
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
    GLTF_VARIANT_LIST,
    GLTF_LIST_COUNT
} gltf_list;

/* Values of `remap` that are no index. The last two are for what the scene has no array of. */
#define GLTF_EMPTY (KILN_NONE - 1) /* it was read, and has nothing to keep */
enum { GLTF_USED_BY_SCENE, GLTF_USED_BY_EXTENSION };

/* Elements with no padding that replace an accessor's own. */
typedef struct gltf_decoded {
    const void *data;
    size_t count;
} gltf_decoded;

/* An element of one of the document's arrays, or an object inside one. */
typedef struct gltf_item {
    const kiln_json *json; /* NULL if it is not there */
    gltf_list list;
    uint32_t index;
    const gltf_decoded *decoded; /* of an accessor that Draco holds; otherwise NULL */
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
    bool is_shown;
    uint64_t weights_fingerprint;
    bool has_node_weights; /* its first node changed its morphs' weights */
} gltf_mesh_usage;

typedef struct gltf_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    const kiln_json *document;
    kiln_span binary_chunk;
    const kiln_json *lists[GLTF_LIST_COUNT];
    uint32_t *remap[GLTF_LIST_COUNT]; /* each element's index in the scene, or KILN_NONE */
    KILN_LIST(uint32_t) added_nodes;  /* the document's indices, in the scene's order */
    KILN_LIST(gltf_pending_node) pending_nodes;
    gltf_mesh_usage *mesh_usage; /* by the scene's mesh */
    struct gltf_layout *layouts; /* of the accessors that have been used */
    kiln_input *buffers;
    kiln_span *decoded_views; /* of those that are compressed, once they have been used */
    size_t longest_accessor;  /* the most elements so far that a buffer really holds */
    uint64_t unpacked_size;   /* of all accessors so far, each as often as it was used */
    uint64_t stored_size;     /* of the file and the buffers that have been opened */
    uint64_t generated_size;  /* of all that has been made from them */

    kiln_sizes sizes;
    uint64_t *counted_size; /* the field of `sizes` that accessors now count towards */
    uint64_t image_file_size;

    uint64_t document_id;                   /* ties this file's blocks to its document block */
    KILN_LIST(gltf_extension_info) carried; /* the extensions so far, with what they need */
    kiln_table carried_by_name;
    unsigned needs; /* of all of them */
    bool has_accessor_attachments;
    kiln_buffer spare_json; /* the last block's memory, for the next one */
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
bool kiln_gltf_resolve(gltf_reader *gltf, gltf_item owner, const kiln_json *index, gltf_list list,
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

/* As kiln_gltf_numbers(), for up to four. */
bool kiln_gltf_clamped_floats(gltf_reader *gltf, gltf_item item, const char *key, float *out,
                              size_t count, double min, double max);

/* A small file can use an accessor any number of times, and zeros take no room at all. Call these
 * before making data. They fail at the expansion limit. */
bool kiln_gltf_count_generated(gltf_reader *gltf, uint64_t size);
bool kiln_gltf_count_keys(gltf_reader *gltf, uint64_t key_count, size_t width);

/* read_preserved.c. A `key` is NULL inside an array, and an `object` may be NULL. */

/* A block being built. `json` is inside its object, and records any failure. */
typedef struct gltf_block {
    gltf_reader *gltf;
    kiln_buffer json;
    kiln_buffer binary;
    KILN_LIST(kiln_preserved_ref) refs;
    bool carries; /* an extension */
    unsigned needs;
} gltf_block;

gltf_block kiln_gltf_begin_block(gltf_reader *gltf);

/* An object's attachments are its extras and extensions. */
bool kiln_gltf_has_attachments(const kiln_json *object);
void kiln_gltf_keep_extensions(gltf_block *block, const kiln_json *object);
void kiln_gltf_keep_attachments(gltf_block *block, const kiln_json *object);

/* These add an object with the attachments, if there are any. */
void kiln_gltf_keep_object(gltf_block *block, const char *key, const kiln_json *object);
void kiln_gltf_keep_accessor(gltf_block *block, const char *key, const kiln_json *index);

void kiln_gltf_keep_ref(gltf_block *block, const char *key, kiln_element_kind kind, uint32_t index,
                        bool pins);
void kiln_gltf_keep_bytes(gltf_block *block, const char *key, const void *data, size_t size);

/* Stores the block unless it is empty, and `extras` unless that is NULL. */
bool kiln_gltf_end_block(gltf_block *block, const kiln_json *extras, kiln_metadata *out);

/* Ends the block with the item's own extensions and extras. */
bool kiln_gltf_finish_element(gltf_block *block, gltf_item item, kiln_metadata *out);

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
    bool is_triangle_list; /* whatever the primitive's mode says */
    gltf_selection used;   /* if it has items, the indices are positions in it */
} gltf_indices;

/* Refuses meshes that cannot fit in memory, before any time is spent on them. */
bool kiln_gltf_check_expansion(gltf_reader *gltf);

/* `decoded` replaces the primitive's own indices if it has data. */
bool kiln_gltf_read_indices(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                            gltf_decoded decoded, size_t vertex_count, gltf_indices *out);

/* Sets the topology and the run of `part` from the primitive's mode and indices. */
bool kiln_gltf_apply_mode(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                          const gltf_indices *indices, kiln_primitive_desc *part);

/* read_meshopt.c. `packed` is a view's meshopt extension. */
bool kiln_gltf_decompress(gltf_reader *gltf, gltf_item packed, kiln_span *out);

/* These give the scene's index, or KILN_NONE for an item that is not there or is empty. */
bool kiln_gltf_read_mesh(gltf_reader *gltf, gltf_item mesh, uint32_t *out);
bool kiln_gltf_read_material(gltf_reader *gltf, gltf_item material, uint32_t *out);
bool kiln_gltf_read_camera(gltf_reader *gltf, gltf_item camera, uint32_t *out);
bool kiln_gltf_read_light(gltf_reader *gltf, gltf_item light, uint32_t *out);

bool kiln_gltf_read_image(gltf_reader *gltf, gltf_item image, bool is_used, uint32_t *out);

/* read_textures.c. `info` is a material's reference to a texture, and may be missing. */
bool kiln_gltf_read_map(gltf_reader *gltf, gltf_item info, kiln_texture *map);
void kiln_gltf_keep_sampler(gltf_block *block, const char *key, const kiln_json *sampler);
bool kiln_gltf_keep_whole_texture(gltf_block *block, gltf_item texture);

/* read_instances.c. Moves the mesh of the scene's `node` to its instances, if it has any. */
bool kiln_gltf_read_instances(gltf_block *block, gltf_item item, uint32_t node);

/* read_skins.c. The joints must be in the scene. `node` is the skin's first user, or KILN_NONE. */
bool kiln_gltf_read_skin(gltf_reader *gltf, gltf_item skin, uint32_t node);

bool kiln_gltf_read_nodes(gltf_reader *gltf); /* with the scenes and skins */
bool kiln_gltf_read_clips(gltf_reader *gltf);
bool kiln_gltf_read_document(gltf_reader *gltf); /* last, since it needs all carried extensions */

#endif
