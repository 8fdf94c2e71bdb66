/* The parts of the glTF writer. Binary data is not copied into one buffer: views point to it,
 * mostly in the scene, and it is written from there. */
#ifndef KILN_FORMATS_GLTF_WRITER_H
#define KILN_FORMATS_GLTF_WRITER_H

#include "base/json.h"
#include "formats/gltf/schema.h"
#include "io/writer.h"

/* How a view is to be compressed. Its data has been through the filter already. */
typedef struct gltf_compression {
    size_t stride; /* 0: not at all */
    gltf_codec codec;
    gltf_filter filter;
} gltf_compression;

typedef struct gltf_view {
    KILN_LIST(kiln_span) pieces; /* each padded to four bytes in the file, but for the last */
    size_t size;
    uint32_t stride; /* these two may be 0 */
    uint32_t target;
    gltf_compression compression;
    size_t decoded_size; /* 0 unless the pieces have been compressed */
} gltf_view;

typedef struct gltf_accessor {
    uint32_t view; /* KILN_NONE for zeros */
    size_t offset;
    gltf_component component;
    size_t width;
    size_t count;
    const float *bounds; /* the minima, then the maxima; or NULL */
    bool normalized;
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

/* Views that many accessors share. glTF allows a view only one kind of use. */
typedef enum gltf_pool {
    GLTF_BIND_POOL,
    GLTF_KEY_POOL,
    GLTF_SPARSE_POOL,
    GLTF_ROTATION_POOL, /* compression needs these apart from the times */
    GLTF_VECTOR_POOL,
    GLTF_WEIGHT_POOL,
    GLTF_POOL_COUNT
} gltf_pool;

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
    bool failed;

    kiln_buffer json;
    gltf_section accessors, images, samplers, textures;
    KILN_LIST(gltf_view) views;
    uint32_t pools[GLTF_POOL_COUNT]; /* their views, or KILN_NONE */
    bool uses[GLTF_EXTENSION_COUNT];
    KILN_LIST(const char *) other_extensions; /* those that are used and have no enumerator */

    uint32_t *uv_sets_needed;     /* by material */
    const uint8_t *rotation_bits; /* by node of the original scene, if it is quantized */
    kiln_table images_by_desc, samplers_by_wrap, textures_by_pair;
} gltf_writer;

/* write_data.c. Data must last until the file is written. */

/* Scratch memory; or NULL, with `failed` set. */
void *kiln_gltf_alloc(gltf_writer *gltf, size_t count, size_t size);

uint32_t kiln_gltf_add_view(gltf_writer *gltf, const void *data, size_t size, size_t stride,
                            uint32_t target);

/* Returns the data's offset in the pool's view. */
size_t kiln_gltf_add_to_pool(gltf_writer *gltf, gltf_pool pool, const void *data, size_t size);

void kiln_gltf_set_compression(gltf_writer *gltf, uint32_t view, gltf_compression compression);
gltf_array kiln_gltf_float_array(const float *values, size_t width);

/* `stride` is the one that the file states, and may be 0. */
uint32_t kiln_gltf_add_vertex_view(gltf_writer *gltf, gltf_array array, size_t count,
                                   size_t stride);

/* The minima, then the maxima, of at least one point. */
void kiln_gltf_find_bounds(const float *points, size_t count, float bounds[6]);

/* Leaves the accessor's object open in `accessors`. */
uint32_t kiln_gltf_begin_accessor(gltf_writer *gltf, gltf_accessor accessor);
uint32_t kiln_gltf_add_accessor(gltf_writer *gltf, gltf_accessor accessor);
uint32_t kiln_gltf_add_pooled(gltf_writer *gltf, gltf_pool pool, gltf_array array, size_t count,
                              const float *bounds);

/* Starts the object of an extension, inside an "extensions" object. */
void kiln_gltf_begin_extension(gltf_writer *gltf, gltf_extension extension);
void kiln_gltf_begin_named_extension(gltf_writer *gltf, const char *name);
void kiln_gltf_put_name(kiln_buffer *json, const char *name);
void kiln_gltf_put_data_uri(kiln_buffer *json, const char *media_type, kiln_span bytes);
void kiln_gltf_put_file_uri(kiln_buffer *json, const char *name);

/* write_grid.c */

/* Replaces `gltf->scene` with one that looks the same, but whose positions are whole numbers. */
bool kiln_gltf_quantize_positions(gltf_writer *gltf);

/* write_precision.c */

/* By node; or NULL, with `failed` set. */
uint8_t *kiln_gltf_choose_rotation_bits(gltf_writer *gltf);

/* write_quantize.c. Without `quantizes`, and for values that do not fit, these give the floats. */

typedef enum gltf_quantity {
    GLTF_GRID_POINTS,
    GLTF_GRID_DELTAS,
    GLTF_NORMALS,
    GLTF_NORMAL_DELTAS,
    GLTF_TANGENTS,
    GLTF_COLORS,
    GLTF_UVS
} gltf_quantity;

gltf_array kiln_gltf_vertex_array(gltf_writer *gltf, gltf_quantity quantity, const float *values,
                                  size_t count);
gltf_array kiln_gltf_key_array(gltf_writer *gltf, const kiln_track *track);

/* How far apart the values of quantized and compressed keys are; for rotations, in radians. */
double kiln_gltf_key_step(const gltf_writer *gltf, const kiln_track *track);

/* `influence_count` weights for each vertex that add up to 255; or NULL, with `failed` set. */
uint8_t *kiln_gltf_byte_weights(gltf_writer *gltf, const kiln_mesh *mesh);

/* write_morphs.c */

/* The targets of a primitive that uses `count` of the mesh's vertices, from `first` on. */
void kiln_gltf_put_targets(gltf_writer *gltf, const kiln_mesh *mesh, size_t first, size_t count,
                           bool with_normals);

/* The weights and names of a mesh's morphs. */
void kiln_gltf_put_morph_list(kiln_buffer *json, const kiln_mesh *mesh);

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

/* write_images.c */

/* Gives the map that fills a row of kiln_texture_slots, with `image` an index of the document's, or
 * KILN_NONE. */
bool kiln_gltf_fill_slot(gltf_writer *gltf, const kiln_material *material, uint32_t slot,
                         kiln_texture *out);

/* These add their arrays to the document. Materials come before meshes. */
bool kiln_gltf_write_materials(gltf_writer *gltf);
void kiln_gltf_write_meshes(gltf_writer *gltf);
void kiln_gltf_write_nodes(gltf_writer *gltf); /* with the scene, skins, cameras and lights */
void kiln_gltf_write_clips(gltf_writer *gltf);

#endif
