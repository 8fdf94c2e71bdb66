/* The parts of the glTF writer. Binary data is not copied into one buffer: views point to it,
 * mostly in the scene, and it is written from there. */
#ifndef KILN_FORMATS_GLTF_WRITER_H
#define KILN_FORMATS_GLTF_WRITER_H

#include "base/json.h"
#include "formats/gltf/preserved.h"
#include "formats/gltf/schema.h"
#include "io/derived_image.h"
#include "io/writer.h"
#include "scene/hierarchy.h"

/* A value in one of the blocks that preserved.h describes. */
typedef struct gltf_kept {
    const kiln_json *json; /* NULL if it is not there */
    const char *binary;
    const kiln_preserved *block;
    const struct gltf_document *document; /* that it came with; may be NULL */
} gltf_kept;

typedef struct gltf_document {
    gltf_kept kept;
    unsigned met; /* the needs of its carried extensions that the output meets */
} gltf_document;

/* The order in which the elements of one kind are written. */
typedef struct gltf_order {
    uint32_t *elements; /* the scene's index for each of the document's */
    uint32_t *indices;  /* the reverse; KILN_NONE for an element that is not written */
    uint32_t count;
} gltf_order;

/* How a view is to be compressed. Its data has been through the filter already. */
typedef struct gltf_compression {
    size_t stride; /* 0: not at all */
    gltf_codec codec;
    gltf_filter filter;
} gltf_compression;

typedef struct gltf_view {
    KILN_LIST(kiln_span) pieces;
    size_t size;
    uint32_t stride; /* these two may be 0 */
    uint32_t target;
    gltf_compression compression;
    size_t decoded_size;    /* 0 unless the pieces have been compressed */
    uint64_t *counted_size; /* the field of the writer's `sizes` that it counts towards */
    bool is_reserved;       /* a carried extension refers to it */
    gltf_kept kept;
} gltf_view;

typedef struct gltf_accessor {
    uint32_t view; /* KILN_NONE for zeros */
    size_t offset;
    gltf_component component;
    size_t width;
    size_t count;
    const float *bounds; /* the minima, then the maxima; or NULL */
    bool normalized;
    gltf_kept kept;
} gltf_accessor;

/* Elements as they are stored. */
typedef struct gltf_array {
    const void *data;
    gltf_component component;
    bool normalized;
    size_t width;
    size_t stride;
    gltf_filter filter;
} gltf_array;

typedef enum gltf_pool_use {
    GLTF_BIND_POOL,
    GLTF_KEY_POOL,
    GLTF_SPARSE_POOL,
    GLTF_ROTATION_POOL, /* compression needs these apart from the times */
    GLTF_VECTOR_POOL,
    GLTF_WEIGHT_POOL,
    GLTF_EXACT_POOL,
    GLTF_INDEX_POOL,
    GLTF_MORPH_POOL,
    GLTF_VERTEX_POOL /* plus the attribute's kind */
} gltf_pool_use;

/* A view that many accessors share. glTF allows a view only one kind of use. The struct has no
 * padding, and so can be a table's key. */
typedef struct gltf_pool {
    uint32_t use;
    uint32_t stride; /* these three are for compression */
    uint32_t codec;
    uint32_t filter;
} gltf_pool;

typedef struct gltf_slice {
    uint32_t view;
    size_t offset;
} gltf_slice;

typedef struct gltf_image {
    const char *extension; /* that a texture needs for it; NULL for PNG and JPEG */
    uint32_t view;         /* in a binary file */
    const char *file_name; /* otherwise */
} gltf_image;

typedef struct gltf_used_extension {
    const char *name;
    bool is_required;
} gltf_used_extension;

/* The elements of one of the document's arrays, which grow while others are written. */
typedef struct gltf_section {
    kiln_buffer json;
    uint32_t count;
} gltf_section;

/* Like kiln_buffer, it continues when memory runs out, and records that in `failed`. */
typedef struct gltf_writer {
    kiln_context *ctx;
    kiln_arena *scratch;
    const kiln_scene *scene;
    kiln_output *out;
    bool is_binary;
    bool quantizes;
    bool compresses;
    bool is_for_web;
    bool failed;

    kiln_buffer json;
    kiln_buffer element; /* one object, before it is compared with earlier ones */
    gltf_section accessors, images, samplers, textures;
    kiln_table accessors_by_text, samplers_by_text, textures_by_text;
    KILN_LIST(gltf_view) views;
    kiln_table pools, slices_by_data;
    KILN_LIST(gltf_slice) slices;
    KILN_LIST(gltf_image) added_images;
    kiln_table images_by_derivation, images_by_data;
    bool uses[GLTF_EXTENSION_COUNT];
    KILN_LIST(gltf_used_extension) other_extensions; /* those that have no enumerator */
    kiln_table other_extensions_by_name;

    gltf_document *documents;
    uint32_t document_count;
    kiln_table documents_by_id;
    gltf_order orders[GLTF_ORDERED_KIND_COUNT];
    gltf_kept ordered_textures; /* the document whose textures keep their indices */
    gltf_kept reserved_accessors, reserved_views; /* arrays, in the order of their indices */
    size_t next_reserved_accessor, next_reserved_view;

    kiln_sizes sizes;
    uint64_t *counted_size; /* for the views that are added now */
    uint64_t image_file_size;

    kiln_table animated;          /* the extensions of elements that pointers lead into */
    uint32_t *instance_counts;    /* by node; 0 unless its instances are written as an extension */
    uint32_t *uv_sets_needed;     /* by material */
    const uint8_t *rotation_bits; /* these three are set if the scene is quantized; by node */
    const uint32_t *mesh_nodes;   /* by node of the original scene: the one that has its mesh now */
    const bool *is_on_grid;       /* by mesh */
} gltf_writer;

/* The document's index of one of the scene's elements. */
static inline uint32_t kiln_gltf_index_of(const gltf_writer *gltf, kiln_element_kind kind,
                                          uint32_t element)
{
    return element == KILN_NONE ? KILN_NONE : gltf->orders[kind].indices[element];
}

/* write_documents.c. The first starts the orders, and the second adds the other elements. */
void kiln_gltf_open_documents(gltf_writer *gltf);
void kiln_gltf_complete_orders(gltf_writer *gltf);

/* write_preserved.c. `block`, `text` and `except` may be NULL. */

gltf_kept kiln_gltf_open_block(gltf_writer *gltf, const kiln_preserved *block);

static inline gltf_kept kiln_gltf_kept(gltf_kept kept, const char *key)
{
    kept.json = kept.json ? kiln_json_member(kept.json, key) : NULL;
    return kept;
}

gltf_kept kiln_gltf_kept_extension(gltf_kept kept, const char *name);
double kiln_gltf_kept_number(gltf_kept kept, const char *key); /* 0 if it is missing */
uint32_t kiln_gltf_kept_index(gltf_kept ref);                  /* or KILN_NONE */
kiln_span kiln_gltf_kept_bytes(gltf_kept kept, const char *key);
bool kiln_gltf_is_unedited(gltf_kept kept, uint64_t fingerprint);

/* Whether the output meets an extension's needs, and whether one that has all of `needs` will be
 * written. */
bool kiln_gltf_can_carry(gltf_kept kept, const char *name);
bool kiln_gltf_has_carried(gltf_kept kept, unsigned needs);

/* Copies a value, and declares the extensions that are nested in it. */
void kiln_gltf_put_verbatim(gltf_writer *gltf, kiln_buffer *json, const char *key,
                            const kiln_json *value);

/* Writes the carried extensions into an open "extensions" object. */
void kiln_gltf_put_carried(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept,
                           const char *except);

/* Writes "extensions" and "extras" for an object that has no extension of its own. */
void kiln_gltf_put_attachments(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept);

const kiln_json *kiln_gltf_parse_extras(gltf_writer *gltf, const char *text);
void kiln_gltf_put_extras(gltf_writer *gltf, kiln_buffer *json, const char *text);

/* These write an object's attachments, and end it. */
void kiln_gltf_end_element(gltf_writer *gltf, kiln_buffer *json, gltf_kept kept,
                           const char *extras);
void kiln_gltf_end_extension(gltf_writer *gltf, gltf_kept owner, const char *name);

void kiln_gltf_use_extension(gltf_writer *gltf, const char *name, bool is_required);
void kiln_gltf_put_extension_lists(gltf_writer *gltf);

/* write_data.c. Data must last until the file is written. */

/* Scratch memory; or NULL, with `failed` set. */
void *kiln_gltf_alloc(gltf_writer *gltf, size_t count, size_t size);
void *kiln_gltf_alloc_zeroed(gltf_writer *gltf, size_t count, size_t size);

uint32_t kiln_gltf_add_view(gltf_writer *gltf, const void *data, size_t size, size_t stride,
                            uint32_t target);

gltf_slice kiln_gltf_add_to_pool(gltf_writer *gltf, gltf_pool pool, const void *data, size_t size);
gltf_slice kiln_gltf_add_array(gltf_writer *gltf, gltf_pool_use use, gltf_array array,
                               size_t count);

/* These make a view of its own. For the web they use a pool, and store equal data once. */
gltf_slice kiln_gltf_add_vertices(gltf_writer *gltf, uint32_t use, gltf_array array, size_t count,
                                  bool states_stride);
gltf_slice kiln_gltf_add_indices(gltf_writer *gltf, const void *indices, size_t count, size_t size,
                                 gltf_codec codec);

/* Adds the reserved accessors and views that are left, with fillers in the gaps before them. */
void kiln_gltf_add_reserved_data(gltf_writer *gltf);

void kiln_gltf_set_compression(gltf_writer *gltf, uint32_t view, gltf_compression compression);
gltf_array kiln_gltf_float_array(const float *values, size_t width);
gltf_accessor kiln_gltf_accessor_of(uint32_t view, size_t offset, gltf_array array, size_t count);

/* The minima, then the maxima, of at least one point. */
void kiln_gltf_find_bounds(const float *points, size_t count, float bounds[6]);

/* Leaves the accessor's object open in `accessors`. */
uint32_t kiln_gltf_begin_accessor(gltf_writer *gltf, gltf_accessor accessor);
uint32_t kiln_gltf_add_accessor(gltf_writer *gltf, gltf_accessor accessor);

/* Moves `element` to the section, unless that has its text already, and returns the first index
 * with the text. With `is_forced`, it is added in any case. */
uint32_t kiln_gltf_intern(gltf_writer *gltf, kiln_table *table, gltf_section *section,
                          bool is_forced);
void kiln_gltf_put_section(gltf_writer *gltf, const char *key, const gltf_section *section);

/* Starts the object of an extension, inside an "extensions" object. */
void kiln_gltf_begin_extension(gltf_writer *gltf, gltf_extension extension);
void kiln_gltf_put_name(kiln_buffer *json, const char *name);
void kiln_gltf_put_data_uri(kiln_buffer *json, const char *media_type, kiln_span bytes);
void kiln_gltf_put_file_uri(kiln_buffer *json, const char *name);

/* write_rest_tracks.c. Replaces `gltf->scene` with one that has no needless tracks. */
bool kiln_gltf_drop_rest_tracks(gltf_writer *gltf);

/* write_grid.c */

/* Replaces `gltf->scene` with one that looks the same, but whose positions are whole numbers. */
bool kiln_gltf_quantize_positions(gltf_writer *gltf);

/* write_precision.c */

/* By node; or NULL, with `failed` set. */
uint8_t *kiln_gltf_choose_rotation_bits(gltf_writer *gltf);

/* For the web, positions get up to two more bits while those cost under 0.5% of the file. */
int kiln_gltf_spare_position_bits(const kiln_scene *scene);

/* write_quantize.c. Without `quantizes`, and for values that do not fit, these give the floats. */

typedef enum gltf_quantity {
    GLTF_GRID_POINTS,
    GLTF_GRID_DELTAS,
    GLTF_NORMALS,
    GLTF_NORMAL_DELTAS,
    GLTF_TANGENTS,
    GLTF_COLORS,
    GLTF_UVS,
    GLTF_EXACT_VECTORS
} gltf_quantity;

gltf_array kiln_gltf_vertex_array(gltf_writer *gltf, gltf_quantity quantity, const float *values,
                                  size_t count);

/* In the attribute's own integer type, if that holds the values exactly. */
gltf_array kiln_gltf_custom_array(gltf_writer *gltf, const kiln_attribute *attribute,
                                  const float *values, size_t count);
gltf_array kiln_gltf_key_array(gltf_writer *gltf, const kiln_track *track);

/* How far apart the values of quantized and compressed keys are; for rotations, in radians. */
double kiln_gltf_key_step(const gltf_writer *gltf, const kiln_track *track);

/* `influence_count` weights for each vertex that add up to 255; or NULL, with `failed` set. */
uint8_t *kiln_gltf_byte_weights(gltf_writer *gltf, const kiln_mesh *mesh);

/* write_streams.c */

typedef struct gltf_stream {
    const char *semantic;
    uint32_t morph;       /* or KILN_NONE */
    uint64_t missing_bit; /* that of kiln_primitive.missing_streams */
    const float *values;  /* of colours and UVs, to tell whether filler has been edited */
    gltf_slice slice;
    gltf_array array;
} gltf_stream;

typedef struct gltf_mesh_writer {
    gltf_writer *gltf;
    const kiln_mesh *mesh;
    bool is_on_grid;
    bool has_faces;
    KILN_LIST(gltf_stream) streams; /* positions first; the custom ones of morphs last, in order */
    size_t first_morph_stream;
    gltf_stream spare_uvs;

    gltf_kept kept; /* this and the rest are of the primitive being written */
    uint64_t missing;
    size_t first; /* its vertices */
    size_t count;
} gltf_mesh_writer;

gltf_quantity kiln_gltf_quantity_of(const gltf_mesh_writer *w, kiln_attribute_kind kind);
void kiln_gltf_add_streams(gltf_mesh_writer *w);

/* write_meshes.c */

/* Writes the stream's accessor for the primitive, unless the primitive lacks the stream. */
void kiln_gltf_put_stream(const gltf_mesh_writer *w, const gltf_stream *stream,
                          const float *bounds);
bool kiln_gltf_primitive_has(const gltf_mesh_writer *w, const char *semantic);

/* write_morphs.c */

void kiln_gltf_put_targets(const gltf_mesh_writer *w);

/* The morphs' weights, and the extras, which hold their names. */
void kiln_gltf_put_morphs_and_extras(gltf_writer *gltf, const kiln_mesh *mesh);

/* write_instances.c */

void kiln_gltf_count_instances(gltf_writer *gltf);

/* Writes the node's instances, if it has any, into its open "extensions" object. */
void kiln_gltf_put_instances(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t node,
                             gltf_kept kept);

/* write_clips.c. An extension that a pointer leads into must be there, even if it is empty. */

void kiln_gltf_find_animated(gltf_writer *gltf);
bool kiln_gltf_is_animated(gltf_writer *gltf, kiln_element_kind kind, uint32_t index,
                           const char *extension);
bool kiln_gltf_can_point_to(const kiln_scene *scene, const kiln_pointer_track *track);

/* write_times.c */

typedef struct gltf_times {
    float *items;
    size_t count;
} gltf_times;

typedef struct gltf_time_sets {
    gltf_times by_size[3]; /* the clip's ends, its common times, and all of them */
} gltf_time_sets;

gltf_time_sets kiln_gltf_find_time_sets(gltf_writer *gltf, const kiln_clip *clip);

/* The track with keys at one of the sets, or else as it is. */
kiln_track kiln_gltf_share_times(gltf_writer *gltf, const gltf_time_sets *sets,
                                 const kiln_track *track);

/* write_meshopt.c */

void kiln_gltf_compress_views(gltf_writer *gltf);

/* The extension of a compressed view, whose bytes are at `offset` in the first buffer. */
void kiln_gltf_put_compression(kiln_buffer *json, const gltf_view *view, size_t offset);

/* write_images.c. `index` gets the document's image, or KILN_NONE if there is none to write. */

bool kiln_gltf_find_or_add_image(gltf_writer *gltf, const kiln_derivation *derivation,
                                 uint32_t *index);
bool kiln_gltf_add_whole_image(gltf_writer *gltf, uint32_t image, uint32_t *index);
bool kiln_gltf_write_ordered_images(gltf_writer *gltf); /* before any other */
bool kiln_gltf_write_unused_images(gltf_writer *gltf);  /* those that their source did not use */

/* write_textures.c. `image` is the document's. */

uint32_t kiln_gltf_add_texture(gltf_writer *gltf, const kiln_texture *map, uint32_t image,
                               gltf_kept kept);
bool kiln_gltf_write_kept_textures(gltf_writer *gltf, gltf_kept document, bool keeps_order);

/* These add their arrays to the document. Materials come before meshes. */
bool kiln_gltf_write_materials(gltf_writer *gltf);
void kiln_gltf_write_meshes(gltf_writer *gltf);
void kiln_gltf_write_nodes(gltf_writer *gltf); /* with the scenes and skins */
void kiln_gltf_write_cameras(gltf_writer *gltf);

/* If there are lights, writes their extension into the root's, leaves it open, and returns true. */
bool kiln_gltf_begin_lights(gltf_writer *gltf);
void kiln_gltf_write_clips(gltf_writer *gltf);

#endif
