/* Shared declarations of the FBX reader. A file is a flat list of objects and connections between
 * them. Each object keeps its converted form in `cache`. */
#ifndef KILN_FORMATS_FBX_READER_H
#define KILN_FORMATS_FBX_READER_H

#include "anim/euler.h"
#include "base/maths.h"
#include "formats/fbx/tree.h"
#include "io/georeference.h"
#include "io/reader.h"

typedef struct fbx_object fbx_object;

typedef struct fbx_connection {
    fbx_object *object;
    kiln_span property; /* of the destination; empty for the whole object */
} fbx_connection;

typedef struct fbx_element {
    kiln_element_kind kind;
    uint32_t index;
    struct fbx_element *next;
} fbx_element;

struct fbx_object {
    const fbx_record *record; /* its name is the object's class */
    kiln_span name;
    kiln_span type;
    const fbx_record *properties;
    const fbx_record *defaults;
    KILN_LIST(fbx_connection) sources; /* objects connected to this one, in file order */
    KILN_LIST(fbx_connection) destinations;
    void *cache;

    bool is_in_deformer;
    fbx_object *parent;                      /* of a model */
    const fbx_record *rest_channels;         /* of a model before version 6 */
    const struct fbx_parameters *parameters; /* once indexed */
    const char *extras;                      /* once read; "" if there are none */
    struct fbx_element *elements;            /* the cameras, lights and materials made from it */
    struct fbx_track *tracks;                /* of the take being read, except transforms */
    struct fbx_blend_use *blend_uses;        /* the geometries whose morph weights it holds */
};

typedef struct fbx_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    fbx_tree tree;
    kiln_georeference geo;
    bool for_three_js; /* as kiln_load_opts has it */
    bool is_from_blender;
    bool is_from_meshkiln;       /* Blender's conventions, but maps multiply their factors */
    bool is_from_modern_blender; /* 2.8 or later: Principled materials, lights in watts */
    double ticks_per_second;
    double frame_rate;

    KILN_LIST(fbx_object *) objects;
    kiln_table by_id;
    size_t connection_count, visit_count;
    size_t keys_counted;
    uint64_t expansion;                 /* see kiln_fbx_charge() */
    double time;                        /* at which properties with attached tracks are read */
    bool is_before;                     /* reads their limit from the left */
    bool is_prescan;                    /* the takes will be read again, so do not warn yet */
    KILN_LIST(struct fbx_node *) nodes; /* parents first */
    kiln_table videos_by_file;          /* file name -> the Video that embeds it, in `objects` */
    kiln_table nodes_by_mesh_name;      /* mesh name -> the node that stores it, in `nodes` */
    kiln_table used_files;              /* of the textures that are bound */
    kiln_table mesh_cache;
    kiln_table material_cache;
} fbx_reader;

/* objects.c */

bool kiln_fbx_read_objects(fbx_reader *fbx);

/* `id` is the value by which connections refer to the object. It may be NULL. */
fbx_object *kiln_fbx_add_object(fbx_reader *fbx, const fbx_record *record, const fbx_value *id);
fbx_object *kiln_fbx_find(fbx_reader *fbx, const fbx_value *id);
bool kiln_fbx_connect(fbx_reader *fbx, fbx_object *source, fbx_object *destination,
                      kiln_span property);

/* Counts visits to an object that others may share, and fails when they far exceed what the file's
 * size explains. Shared connections multiply, so a small file could otherwise take unbounded time.
 */
bool kiln_fbx_count_visits(fbx_reader *fbx, const fbx_object *object, size_t count);

/* Counts bytes that are generated and not stored in the file, such as inflated arrays, copies of
 * meshes and sampled keys, towards the expansion limit. `what` names them for the error message. */
bool kiln_fbx_charge(fbx_reader *fbx, const char *what, uint64_t bytes);

/* Records that a scene element was made from the object, so that its properties can be animated. */
bool kiln_fbx_note_element(fbx_reader *fbx, fbx_object *object, kiln_element_kind kind,
                           uint32_t index);

/* `type` may be NULL for any. */
static inline bool kiln_fbx_is(const fbx_object *object, const char *class_name, const char *type)
{
    return object && kiln_span_is(object->record->name, class_name) &&
           (!type || kiln_span_is(object->type, type));
}

/* The first connected source of this class and type, or NULL. `destination` may be NULL. */
fbx_object *kiln_fbx_source(const fbx_object *destination, const char *class_name,
                            const char *type);

/* Converts text of a binary file from the encoding that the user gave, or warns if it is not UTF-8.
 */
bool kiln_fbx_decode(fbx_reader *fbx, kiln_span *text);

/* Returns a terminated, decoded, unescaped copy of the name, or NULL. */
const char *kiln_fbx_name(fbx_reader *fbx, kiln_span name);

kiln_place kiln_fbx_place_of(const fbx_reader *fbx, const fbx_object *object);

/* Allocates the object's zeroed `cache`. Returns NULL without memory. */
void *kiln_fbx_alloc_cache(fbx_reader *fbx, fbx_object *object, size_t size);

/* legacy.c: files before version 6, which have no list of objects. */
bool kiln_fbx_read_legacy_objects(fbx_reader *fbx);

/* properties.c */

/* Gives a property record's name, and its values after the type and flags. */
kiln_span kiln_fbx_split_property(const fbx_reader *fbx, const fbx_record *property,
                                  kiln_span *values);

/* The values of a property, or of its default; `data` is NULL without either. */
kiln_span kiln_fbx_property(const fbx_reader *fbx, const fbx_object *object, kiln_span name);

/* Reads up to `count` numbers into `out`, skipping any that is not finite. Returns how many were
 * stored. */
size_t kiln_fbx_numbers(const fbx_reader *fbx, kiln_span values, double *out, size_t count);

/* These two apply the tracks that are attached to the object. */
size_t kiln_fbx_vector(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double out[3]);
double kiln_fbx_scalar(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double fallback);

/* Parameters are the properties of a tool's own shaders, such as "Maya|baseColor". They are found
 * by the last part of their name in any letter case, which means the same in every tool. */
bool kiln_fbx_index_parameters(fbx_reader *fbx, fbx_object *object);

/* The part after the last bar; empty if there is no bar. */
kiln_span kiln_fbx_parameter_name(kiln_span property);

/* These read the first of the space-separated `names` that the object has. A single number fills
 * all three components of a vector, and a vector as a scalar gives its mean. */
bool kiln_fbx_parameter_vector(const fbx_reader *fbx, const fbx_object *object, const char *names,
                               double out[3]);
double kiln_fbx_parameter(const fbx_reader *fbx, const fbx_object *object, const char *names,
                          double fallback);
kiln_span kiln_fbx_parameter_text(const fbx_reader *fbx, const fbx_object *object,
                                  const char *names);

/* user_properties.c: sets `metadata->extras` if the object has any. */
bool kiln_fbx_read_extras(fbx_reader *fbx, fbx_object *object, kiln_metadata *metadata);

/* curves.c and keys.c */

typedef enum fbx_interpolation { FBX_STEP, FBX_STEP_NEXT, FBX_LINEAR, FBX_CUBIC } fbx_interpolation;

typedef struct fbx_key {
    double time;
    double value;
    fbx_interpolation interpolation; /* up to the next key; never FBX_STEP_NEXT in a curve */
    float slopes[2];                 /* after this key, and before the next */
    float weights[2];                /* the handles' lengths, as fractions of the interval */
} fbx_key;

typedef struct fbx_extrapolation {
    char mode; /* Constant, Keep slope, Repeat, Mirror, or Add up repeats */
    double count;
} fbx_extrapolation;

typedef struct fbx_curve {
    KILN_LIST(fbx_key) keys;
    fbx_extrapolation before, after;
    bool is_constant;         /* it has keys, and one value at all times */
    bool is_piecewise_linear; /* between its keys, and constant outside them */
} fbx_curve;

/* Counts keys towards the key limit as they are processed, because shared or constant curves cost
 * time without adding keys to a clip. `work` names the step for the error message. */
bool kiln_fbx_count_keys(fbx_reader *fbx, size_t count, const char *work);

/* Reads an AnimationCurve, or a take's Channel. */
bool kiln_fbx_read_curve(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                         fbx_curve *out);

/* The curve must have a key. With `before`, returns the limit from the left. */
double kiln_fbx_evaluate(const fbx_curve *curve, double time, bool before);

/* takes.c and layers.c */

typedef struct fbx_layer {
    double weight; /* per cent */
    fbx_curve weight_curve;
    bool is_additive; /* otherwise it is blended with the layers below by its weight */
    bool is_override; /* replaces the layers below, whatever its weight */
    bool composes_rotation;
    bool composes_scale;
} fbx_layer;

/* One property's animation in one layer. */
typedef struct fbx_track {
    const fbx_layer *layer; /* NULL for the base layer, which sets values directly */
    fbx_object *target;
    kiln_span property;
    double defaults[3]; /* for components with no keys; NaN if there is none */
    fbx_curve curves[3];

    uint32_t channel; /* the fbx_channel that it animates */
    bool is_used;
    bool varies;                      /* set for tracks other than transforms */
    struct fbx_track *next_of_object; /* for `target->tracks`, in layer order */
    struct fbx_track *next;           /* of the same target, in the order of the layers */
} fbx_track;

typedef struct fbx_take {
    kiln_arena arena;
    kiln_span name;
    double start, end; /* the take declares no time span unless end > start */
    KILN_LIST(fbx_track) tracks;
} fbx_take;

/* Reads each take and passes it to `use`. */
bool kiln_fbx_for_each_take(fbx_reader *fbx, bool (*use)(fbx_reader *fbx, fbx_take *take));

/* Applies a track to the result of the layers below it. `order` is the rotation order. */
void kiln_fbx_apply_track(const fbx_track *track, double time, bool before, uint32_t order,
                          double values[3]);

/* transforms.c and nodes.c */

typedef enum fbx_channel {
    FBX_TRANSLATION,
    FBX_ROTATION,
    FBX_SCALING,
    FBX_PRE_ROTATION,
    FBX_POST_ROTATION,
    FBX_ROTATION_OFFSET,
    FBX_ROTATION_PIVOT,
    FBX_SCALING_OFFSET,
    FBX_SCALING_PIVOT,
    FBX_CHANNEL_COUNT
} fbx_channel;

extern const char *const kiln_fbx_channel_names[FBX_CHANNEL_COUNT];

typedef enum fbx_inheritance {
    FBX_SCALES_BY_AXIS, /* the parent's scale acts along the child's own axes */
    FBX_SCALES_AS_MATRIX,
    FBX_IGNORES_PARENT_SCALE
} fbx_inheritance;

typedef struct fbx_node {
    fbx_object *object;
    struct fbx_node *parent;
    uint32_t depth;
    size_t sources_listed;
    double rest[FBX_CHANNEL_COUNT][3];
    uint32_t order; /* Euler rotation order */
    fbx_inheritance inheritance;
    const struct fbx_node *scale_source; /* the node whose scale it inherits per axis, or NULL */
    struct fbx_node *scale_dependents,
        *next_scale_dependent;             /* children that do not inherit as a matrix */
    kiln_quat pre_rotation, post_rotation; /* at rest */
    kiln_vec3 scale;                       /* at rest, with what it inherits by axis */
    bool has_nonuniform_scale;             /* at rest or in any take */
    bool has_animated_rotation;
    kiln_quat axis_correction; /* points a camera or light along -Z */

    uint32_t index;
    uint32_t helper;    /* an added parent that cancels the inherited scale, or KILN_NONE */
    uint32_t mesh_node; /* `index`, or the child that holds the mesh */
    struct fbx_geometry *geometry;
    struct fbx_node *next_instance;  /* of that geometry */
    bool neighbours_visited;         /* its parent and children have been offered to a skin */
    bool is_extra_joint;             /* it has no cluster, but was added to a skin */
    bool is_always_hidden;           /* by "Show" or a display layer */
    bool has_visible_descendant;     /* a descendant has a visible mesh */
    bool has_independent_descendant; /* such a descendant does not inherit visibility */

    fbx_track *tracks;       /* of the take being read */
    bool has_animated_scale; /* in that take, directly or by inheritance */
    bool has_morph_tracks;
} fbx_node;

/* Whether a scale is non-uniform by more than the noise that baking leaves. */
bool kiln_fbx_is_nonuniform(kiln_vec3 scale);

void kiln_fbx_read_transform(const fbx_reader *fbx, fbx_node *node);

/* Evaluates the transform of a node, and of its helper if it has one, using the attached tracks. */
void kiln_fbx_evaluate_node(const fbx_node *node, double time, bool before, kiln_transform *own,
                            kiln_transform *helper);

bool kiln_fbx_list_nodes(fbx_reader *fbx);
bool kiln_fbx_add_nodes(fbx_reader *fbx);

/* attach.c and clips.c */

/* Records which nodes a take rotates or scales non-uniformly, which decides on helper nodes. */
bool kiln_fbx_prescan_take(fbx_reader *fbx, fbx_take *take);
bool kiln_fbx_add_clip(fbx_reader *fbx, fbx_take *take);

/* cameras_lights.c */

/* The rotation that points the node's camera or light along -Z, or the identity if it has neither.
 */
kiln_quat kiln_fbx_axis_correction(const fbx_node *node);
void kiln_fbx_read_camera(const fbx_reader *fbx, const fbx_object *object, kiln_camera *camera);
void kiln_fbx_read_light(const fbx_reader *fbx, const fbx_object *object, kiln_light *light);
bool kiln_fbx_add_camera_or_light(fbx_reader *fbx, fbx_node *node);

/* visibility.c */
bool kiln_fbx_hide_nodes(fbx_reader *fbx);

/* meshes.c */
bool kiln_fbx_index_mesh_names(fbx_reader *fbx);
bool kiln_fbx_add_mesh(fbx_reader *fbx, fbx_node *node);

#endif
