/* The parts that turn a composed stage into a scene. */
#ifndef KILN_FORMATS_USD_IMPORTER_H
#define KILN_FORMATS_USD_IMPORTER_H

#include "anim/sampler.h"
#include "formats/usd/stage.h"
#include "scene/store.h"

/* A mesh whose skin is attached once all of its SkelRoot has been visited. */
typedef struct usd_skinned_mesh {
    const usd_prim *prim;
    uint32_t node;
} usd_skinned_mesh;

typedef struct usd_importer {
    usd_stage stage;
    kiln_context *ctx;
    kiln_scene *scene;
    double start, end; /* time codes; the rest pose is that at `start` */
    double rate;       /* time codes per second */
    uint32_t clip;     /* KILN_NONE until something moves */
    kiln_table meshes; /* by the values that they were made from */
    kiln_table materials;
    kiln_table packaged_images;
    KILN_LIST(usd_skinned_mesh) skinned;
} usd_importer;

typedef KILN_LIST(kiln_key_time) usd_key_times;

/* A bound material, before a mesh says whether it is double-sided. */
typedef struct usd_material {
    kiln_material values;
    const char *uv_names[KILN_MAX_UV_SETS]; /* the primvars that its UV sets stand for */
    uint32_t uv_count;
    const char *color_name; /* the primvar that gives its base colour, or NULL */
} usd_material;

/* A mesh's values, from its attributes or from a shape's parameters. */
typedef struct usd_geometry {
    usd_value points, counts, indices;
    usd_value normals, uvs; /* of a shape, for each point */
} usd_geometry;

/* A blend shape or one of its in-between shapes, or a time sample of the points. */
typedef struct usd_morph {
    const char *name;
    const usd_value *offsets, *normal_offsets, *indices; /* the last two may be NULL */
    const char *channel;                                 /* NULL for a time sample */
    size_t channel_index;                                /* among the animation's */
    double positions[3];  /* the weight or time of the previous, this and the next shape, or NaN */
    bool is_outermost[2]; /* no more than one shape lies before it; and after it */
    float rest_weight;
} usd_morph;

typedef KILN_LIST(usd_morph) usd_morphs;

static inline bool kiln_usd_is(const usd_prim *prim, const char *types)
{
    return kiln_is_among(kiln_span_of(prim->type), types);
}

/* import.c */

/* Where the prim is defined. */
kiln_place kiln_usd_prim_place(const usd_prim *prim);

/* The attribute of the prim or of its nearest ancestor that has it, which `*owner` receives. */
usd_attribute kiln_usd_inherited(usd_importer *importer, const usd_prim *prim, const char *name,
                                 const usd_prim **owner);

/* The first target of the nearest such relationship of the prim or an ancestor; or NULL. */
usd_prim *kiln_usd_inherited_target(usd_importer *importer, const usd_prim *prim, const char *name);

/* Whether its time samples differ. */
bool kiln_usd_varies(const usd_attribute *attribute);

/* These give the value at the start, and warn if it is animated. */
const usd_value *kiln_usd_static(usd_importer *importer, const usd_prim *prim, const char *name);
double kiln_usd_static_number(usd_importer *importer, const usd_prim *prim, const char *name,
                              double fallback);
const char *kiln_usd_static_text(usd_importer *importer, const usd_prim *prim, const char *name,
                                 const char *fallback);

/* The numbers as floats, in temporary memory unless they are floats already; or NULL. */
const float *kiln_usd_floats(usd_importer *importer, const usd_value *value);

/* motion.c */

/* Adds the times of the attribute's samples, in seconds, if it has more than one. */
bool kiln_usd_add_key_times(usd_importer *importer, const usd_attribute *attribute, bool is_linear,
                            usd_key_times *times);

/* Whether any of the key times lies after the start of the clip, and any before its end. */
bool kiln_usd_moves_in_clip(const usd_importer *importer, usd_key_times times);

/* Adds tracks to the stage's clip. `motion` is evaluated in seconds, and gets the key times. */
bool kiln_usd_add_motion(usd_importer *importer, kiln_motion motion, usd_key_times times);

/* Adds a pointer track of one value, which `evaluate` computes at a time code. */
bool kiln_usd_add_pointer(usd_importer *importer, kiln_pointer_track track, usd_key_times times,
                          double (*evaluate)(const void *source, double time), const void *source);

/* transforms.c */

/* Adds the prim's node, below `parent` unless it resets the transform stack. */
bool kiln_usd_add_prim_node(usd_importer *importer, const usd_prim *prim, uint32_t parent,
                            uint32_t *out);

/* instancers.c */

typedef struct usd_instancer {
    usd_importer *importer;
    const usd_prim *prim;
    usd_prim **prototypes; /* NULL for one that is missing */
    size_t prototype_count;
    usd_attribute positions, orientations, scales;
    const usd_value *indices, *ids;
    kiln_table hidden_ids;
    size_t count, next;
} usd_instancer;

/* Returns scratch memory, or NULL on failure. */
usd_instancer *kiln_usd_start_instancer(usd_importer *importer, const usd_prim *prim);

/* Adds the node of the next instance, and gives its prototype; or NULL if it is not shown. */
bool kiln_usd_add_instance(usd_instancer *instancer, uint32_t parent, usd_prim **prototype,
                           uint32_t *node);

/* meshes.c */
bool kiln_usd_add_mesh(usd_importer *importer, usd_prim *prim, uint32_t node);

/* shapes.c: fills `out` for a Cube, Sphere, Cylinder, Cone, Capsule or Plane. `parameters` receives
 * the numbers that define it. */
enum { USD_SHAPE_PARAMETERS = 5 };
void kiln_usd_shape_parameters(usd_importer *importer, const usd_prim *prim,
                               double parameters[USD_SHAPE_PARAMETERS]);
bool kiln_usd_make_shape(usd_importer *importer, const double parameters[USD_SHAPE_PARAMETERS],
                         usd_geometry *out);

/* materials.c */

/* Gives the material that is bound to a mesh or a subset, or NULL. */
bool kiln_usd_bound_material(usd_importer *importer, const usd_prim *prim,
                             const usd_material **out);

/* Gives the index of an equal material in the scene, which is added if there is none. */
bool kiln_usd_use_material(usd_importer *importer, const kiln_material *material, uint32_t *out);

/* skeletons.c */

bool kiln_usd_add_skeleton(usd_importer *importer, usd_prim *prim, uint32_t node);

/* The names of the joints that a mesh's indices refer to; NULL if it has no skeleton. */
const usd_value *kiln_usd_mesh_joints(usd_importer *importer, const usd_prim *prim);
bool kiln_usd_attach_skins(usd_importer *importer);

/* morphs.c */

bool kiln_usd_find_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs *out);

/* Returns the morphs as the mesh builder takes them, or NULL on failure. */
kiln_morph *kiln_usd_build_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs morphs,
                                  const usd_value *points);
bool kiln_usd_animate_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs morphs,
                             uint32_t node);

/* cameras_lights.c */
bool kiln_usd_add_camera(usd_importer *importer, usd_prim *prim, uint32_t node);
bool kiln_usd_add_light(usd_importer *importer, usd_prim *prim, uint32_t node);

#endif
