/* The parts of the FBX reader. A file is a flat list of objects with connections between them, and
 * each object remembers in its `memo` what was made of it. */
#ifndef KILN_FORMATS_FBX_READER_H
#define KILN_FORMATS_FBX_READER_H

#include "base/maths.h"
#include "formats/fbx/tree.h"
#include "io/reader.h"

typedef struct fbx_object fbx_object;

typedef struct fbx_link {
    fbx_object *object;
    kiln_span property; /* of the owner; empty for the object as a whole */
} fbx_link;

struct fbx_object {
    const fbx_record *record; /* whose name is the object's class */
    kiln_span name;
    kiln_span type;
    const fbx_record *properties;
    const fbx_record *defaults;
    KILN_LIST(fbx_link) parts; /* what is connected to it, in the file's order */
    KILN_LIST(fbx_link) owners;
    void *memo;

    bool is_in_deformer;
    fbx_object *parent;               /* of a model */
    const fbx_record *rest_channels;  /* of a model before version 6 */
    struct fbx_blend_use *blend_uses; /* the geometries that it holds a morph weight for */
};

typedef struct fbx_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    fbx_tree tree;
    bool is_from_blender;
    bool has_principled_materials; /* as Phong ones, from Blender 2.8 on */
    double ticks_per_second;
    double frame_rate;

    KILN_LIST(fbx_object *) objects;
    kiln_table by_id;
    size_t link_count, links_followed;
    size_t keys_counted;
    bool is_surveying;                  /* takes that will be read again */
    KILN_LIST(struct fbx_node *) nodes; /* parents first */
    kiln_table videos_by_file;          /* that hold it; into `objects` */
    kiln_table holders_by_mesh_name;    /* into `nodes` */
    kiln_table meshes_by_use;
    kiln_table materials_by_use;
} fbx_reader;

/* objects.c */

bool kiln_fbx_read_objects(fbx_reader *fbx);

/* `id` is what a connection calls it, and may be NULL. */
fbx_object *kiln_fbx_add_object(fbx_reader *fbx, const fbx_record *record, const fbx_value *id);
fbx_object *kiln_fbx_find(fbx_reader *fbx, const fbx_value *id);
bool kiln_fbx_connect(fbx_reader *fbx, fbx_object *part, fbx_object *owner, kiln_span property);

/* Counts `count` steps through an object that many may share, and fails once those are far more
 * than the file's size explains: connections multiply, so that a small file could take for ever. */
bool kiln_fbx_follow(fbx_reader *fbx, const fbx_object *object, size_t count);

/* `type` may be NULL for any. */
static inline bool kiln_fbx_is(const fbx_object *object, const char *class_name, const char *type)
{
    return object && kiln_span_is(object->record->name, class_name) &&
           (!type || kiln_span_is(object->type, type));
}

/* The first part of this class and type, or NULL. `owner` may be NULL. */
fbx_object *kiln_fbx_part(const fbx_object *owner, const char *class_name, const char *type);

/* A terminated copy of the name, with its escapes undone; or NULL. */
const char *kiln_fbx_name(fbx_reader *fbx, kiln_span name);

kiln_place kiln_fbx_place_of(const fbx_reader *fbx, const fbx_object *object);

/* Zeroed memory that becomes the object's memo; or NULL. */
void *kiln_fbx_remember(fbx_reader *fbx, fbx_object *object, size_t size);

/* legacy.c: files before version 6, which have no list of objects. */
bool kiln_fbx_read_legacy_objects(fbx_reader *fbx);

/* properties.c */

/* Gives a property record's name, and its values after the type and flags. */
kiln_span kiln_fbx_split_property(const fbx_reader *fbx, const fbx_record *property,
                                  kiln_span *values);

/* The values of a property, or of its default; `data` is NULL without either. */
kiln_span kiln_fbx_property(const fbx_reader *fbx, const fbx_object *object, kiln_span name);

/* Overwrites those of the `count` numbers that are finite in `values`, and returns how many. */
size_t kiln_fbx_numbers(const fbx_reader *fbx, kiln_span values, double *out, size_t count);

size_t kiln_fbx_vector(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double out[3]);
double kiln_fbx_scalar(const fbx_reader *fbx, const fbx_object *object, const char *name,
                       double otherwise);

/* curves.c and keys.c */

typedef enum fbx_interpolation {
    FBX_STEP,
    FBX_STEP_AHEAD,
    FBX_LINEAR,
    FBX_CUBIC
} fbx_interpolation;

typedef struct fbx_key {
    double time;
    double value;
    fbx_interpolation interpolation; /* up to the next key; never FBX_STEP_AHEAD in a curve */
    float slopes[2];                 /* after this key, and before the next */
    float weights[2];                /* how much of the interval those handles span */
} fbx_key;

typedef struct fbx_extrapolation {
    char mode; /* Constant, Keep slope, Repeat, Mirror, or Add up repeats */
    double count;
} fbx_extrapolation;

typedef struct fbx_curve {
    KILN_LIST(fbx_key) keys;
    fbx_extrapolation before, after;
} fbx_curve;

/* Counts keys towards their limit as they are handled, since curves that are shared or constant
 * take time without filling a clip. `work` says what handles them. */
bool kiln_fbx_count_keys(fbx_reader *fbx, size_t count, const char *work);

/* Reads an AnimationCurve, or a take's Channel. */
bool kiln_fbx_read_curve(fbx_reader *fbx, kiln_arena *arena, const fbx_record *record,
                         fbx_curve *out);

/* The curve has a key. With `before`, gives the value that is approached from earlier times. */
double kiln_fbx_evaluate(const fbx_curve *curve, double time, bool before);

/* takes.c and layers.c */

typedef struct fbx_layer {
    double weight; /* per cent */
    fbx_curve weight_curve;
    bool adds;  /* to the layers below; otherwise it takes their place, as far as its weight goes */
    bool masks; /* takes their place whatever its weight */
    bool composes_rotation;
    bool composes_scale;
} fbx_layer;

/* One property's motion in one layer. */
typedef struct fbx_track {
    const fbx_layer *layer; /* NULL for the lowest, which sets values outright */
    fbx_object *target;
    kiln_span property;
    double defaults[3]; /* for components with no keys; NaN if there is none */
    fbx_curve curves[3];

    uint32_t channel; /* which of the target's values it sets */
    bool is_used;
    struct fbx_track *next; /* of the same target, in the order of the layers */
} fbx_track;

typedef struct fbx_take {
    kiln_arena arena;
    kiln_span name;
    double start, end; /* no span is declared unless the end is later */
    KILN_LIST(fbx_track) tracks;
} fbx_take;

/* Reads each take in turn, and hands it to `use`. */
bool kiln_fbx_for_each_take(fbx_reader *fbx, bool (*use)(fbx_reader *fbx, fbx_take *take));

/* Applies a track to the values that the layers below it gave. `order` is the rotation's. */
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
    size_t parts_listed;
    double rest[FBX_CHANNEL_COUNT][3];
    uint32_t order; /* of the rotations */
    fbx_inheritance inheritance;
    const struct fbx_node *scale_source; /* whose scale it takes on along its own axes; or NULL */
    struct fbx_node *followers, *next_follower; /* children that do not inherit as a matrix */
    kiln_quat pre_rotation, post_rotation;      /* at rest */
    kiln_vec3 scale;                            /* at rest, with what it inherits by axis */
    bool has_uneven_scale;                      /* at rest or in any take */
    bool is_turned_by_take;
    kiln_quat aim; /* turns a camera or light to look along -Z */

    uint32_t index;
    uint32_t helper; /* the node above, which undoes its parent's scale; or KILN_NONE */
    struct fbx_geometry *geometry;
    struct fbx_node *next_instance; /* of that geometry */
    bool has_brought_neighbours;    /* into a skin */
    bool has_joined_skin;           /* though it has no cluster */
    bool carries_shown;             /* a mesh below it is not hidden */
    bool carries_independent;       /* and does not inherit visibility */

    fbx_track *tracks; /* of the take being read */
    bool scale_moves;  /* in that take, with what it inherits */
    bool has_morph_tracks;
} fbx_node;

kiln_quat kiln_fbx_rotation(const double degrees[3], uint32_t order);
void kiln_fbx_angles(kiln_quat rotation, uint32_t order, double degrees[3]);

/* Whether a scale differs between axes by more than the noise of baking. */
bool kiln_fbx_is_uneven(kiln_vec3 scale);

void kiln_fbx_read_transform(const fbx_reader *fbx, fbx_node *node);

/* The transforms of a node and of its helper, with the tracks that are attached. */
void kiln_fbx_evaluate_node(const fbx_node *node, double time, bool before, kiln_transform *own,
                            kiln_transform *helper);

bool kiln_fbx_list_nodes(fbx_reader *fbx);
bool kiln_fbx_place_nodes(fbx_reader *fbx);

/* attach.c and clips.c */

/* Finds out what placing the nodes needs to know of a take. */
bool kiln_fbx_survey_take(fbx_reader *fbx, fbx_take *take);
bool kiln_fbx_add_clip(fbx_reader *fbx, fbx_take *take);

/* optics.c */

/* What turns the node's camera or light to look along -Z; the identity if it has neither. */
kiln_quat kiln_fbx_aim(const fbx_node *node);
bool kiln_fbx_place_optics(fbx_reader *fbx, fbx_node *node);

/* meshes.c */
bool kiln_fbx_index_mesh_names(fbx_reader *fbx);
bool kiln_fbx_place_mesh(fbx_reader *fbx, fbx_node *node);

#endif
