/* Shared declarations of the FBX writer. It builds the whole file in one buffer, because each
 * record starts with the offset of its end. */
#ifndef KILN_FORMATS_FBX_WRITER_H
#define KILN_FORMATS_FBX_WRITER_H

#include "base/maths.h"
#include "io/writer.h"
#include "mesh/control_points.h"

#define FBX_TICKS_PER_SECOND 46186158000.0

/* The classes of object that the file must count before it lists them. */
typedef enum fbx_class {
    FBX_MODEL,
    FBX_NODE_ATTRIBUTE,
    FBX_GEOMETRY,
    FBX_MATERIAL,
    FBX_TEXTURE,
    FBX_VIDEO,
    FBX_DEFORMER,
    FBX_POSE,
    FBX_ANIMATION_STACK,
    FBX_ANIMATION_LAYER,
    FBX_CURVE_NODE,
    FBX_CURVE,
    FBX_CLASS_COUNT
} fbx_class;

extern const char *const kiln_fbx_class_names[FBX_CLASS_COUNT];

typedef int64_t fbx_id; /* 0 is the scene's root, or no object */

typedef struct fbx_written_connection {
    fbx_id source, destination;
    const char *property; /* or NULL */
} fbx_written_connection;

typedef struct fbx_written_take {
    const char *name;
    int64_t stop; /* in ticks */
} fbx_written_take;

/* The objects that a scene node has become. */
typedef struct fbx_written_node {
    fbx_id model;
    fbx_id mesh_model; /* `model`, or a child of it */
    fbx_id camera, light;
    const fbx_id *blend_channels; /* one per morph */
    bool is_joint;
    bool has_children;
    bool omits_mesh;
} fbx_written_node;

typedef struct fbx_writer {
    kiln_writer *writer;
    kiln_context *ctx;
    kiln_arena *scratch;
    const kiln_scene *scene;

    /* What this file holds. A file of one clip has no materials, and leaves the warnings about the
     * model to the main file. */
    const kiln_clip *clips;
    uint32_t clip_count;
    bool is_clip_file;

    double scale; /* from the scene's unit to centimetres */
    double frame_rate;
    const kiln_matrix *world; /* of each node at rest */
    const double *bind_shifts;

    kiln_buffer out; /* its `failed` also stands for any other lack of memory */
    size_t open_records[8];
    size_t depth;
    struct libdeflate_compressor *compressor;
    KILN_LIST(double) doubles;
    uint64_t repeated; /* see kiln_fbx_charge_output() */

    fbx_id last_id;
    int32_t counts[FBX_CLASS_COUNT];
    KILN_LIST(fbx_written_connection) connections;
    KILN_LIST(fbx_written_take) takes;
    fbx_written_node *nodes;
    fbx_id *materials; /* and one more, for primitives that have none */
} fbx_writer;

/* write_records.c. `types` has a letter for each further argument: 'i' for an int, 'l' for an
 * int64_t, 'd' for a double, 's' for a string, 'r' for raw bytes in a kiln_span, and 'n' for a name
 * and its class as two strings. */

void kiln_fbx_put(fbx_writer *w, const char *name, const char *types, ...);

/* The same for a record with children, which kiln_fbx_end() closes. */
void kiln_fbx_begin(fbx_writer *w, const char *name, const char *types, ...);
void kiln_fbx_end(fbx_writer *w);

/* `type` is 'i', 'l', 'f' or 'd'. */
void kiln_fbx_put_array(fbx_writer *w, const char *name, char type, const void *values,
                        size_t count);

/* Returns room for `count` numbers, which lasts until the next call; or NULL. */
double *kiln_fbx_doubles(fbx_writer *w, size_t count);

/* These write one entry of a "Properties70" record. */
void kiln_fbx_put_int(fbx_writer *w, const char *name, const char *type, int value);
void kiln_fbx_put_number(fbx_writer *w, const char *name, const char *type, double value);
void kiln_fbx_put_vector(fbx_writer *w, const char *name, const char *type, kiln_vec3 value);

/* Begins an object's record, and returns its id. `label` is its class as the name gives it. */
fbx_id kiln_fbx_begin_object(fbx_writer *w, fbx_class kind, const char *name, const char *label,
                             const char *type);
void kiln_fbx_link(fbx_writer *w, fbx_id source, fbx_id destination, const char *property);

/* Counts bytes that the scene shares but the file must repeat, towards the expansion limit. */
bool kiln_fbx_charge_output(fbx_writer *w, uint64_t bytes);

/* Warns that the file has no place for `what`, unless `count` is 0. */
void kiln_fbx_warn_of_loss(fbx_writer *w, const char *what, size_t count);

/* A copy of `name` with no character that a path may not have; or NULL. */
char *kiln_fbx_safe_file_name(kiln_arena *arena, kiln_span name);

/* write_extras.c: writes user properties into an open "Properties70" record. */
void kiln_fbx_put_extras(fbx_writer *w, const kiln_metadata *metadata);

/* write_nodes.c */
bool kiln_fbx_write_nodes(fbx_writer *w);

/* In millimetres, for the film that the camera is written with. */
double kiln_fbx_focal_length(const kiln_camera *camera, double vertical_fov);

/* write_materials.c */
extern const char *const kiln_fbx_uv_names[KILN_MAX_UV_SETS];
bool kiln_fbx_write_materials(fbx_writer *w);

/* write_meshes.c and write_deformers.c */
bool kiln_fbx_write_meshes(fbx_writer *w);

/* Blender's importer connects a bone to a parent that points exactly at it, and then ignores its
 * translation, so that hips above a root bone would stand still. Such a bone is bound a
 * ten-thousandth of its distance to the side. The inverse bind matrices stay exact. Returns
 * each node's shift along its X axis, or NULL. */
double *kiln_fbx_find_bind_shifts(kiln_arena *arena, const kiln_scene *scene);

/* For a clip's file, so that its skeleton has the same bind pose as the model's. */
bool kiln_fbx_write_bind_poses(fbx_writer *w);
bool kiln_fbx_write_skin(fbx_writer *w, kiln_arena *arena, uint32_t node,
                         const kiln_control_points *points, fbx_id geometry);
bool kiln_fbx_write_blend_shapes(fbx_writer *w, kiln_arena *arena, uint32_t node,
                                 const kiln_control_points *points, fbx_id geometry);

/* write_clips.c */

/* The usual rate that all keys lie on, or else 30. */
double kiln_fbx_frame_rate_of(const kiln_clip *clips, size_t count);
bool kiln_fbx_write_clips(fbx_writer *w);

#endif
