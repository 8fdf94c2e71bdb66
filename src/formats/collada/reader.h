/* Shared declarations of the COLLADA reader. It starts at the scene and follows references, so only
 * what is used gets parsed. Each element keeps its converted form in `cache`. */
#ifndef KILN_FORMATS_COLLADA_READER_H
#define KILN_FORMATS_COLLADA_READER_H

#include "anim/sampler.h"
#include "base/number_list.h"
#include "io/georeference.h"
#include "io/reader.h"
#include "io/xml.h"

typedef KILN_LIST(uint32_t) dae_indices;

/* Maps a name to the scene nodes that have it, in ascending order. */
typedef struct dae_node_lists {
    kiln_table by_name;
    KILN_LIST(dae_indices) lists;
} dae_node_lists;

typedef struct dae_skin_use {
    uint32_t node;
    const xml_element *instance;
    const struct dae_skin *skin;
    kiln_vec3 offset; /* that was split from the mesh */
} dae_skin_use;

typedef struct dae_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    xml_document xml;
    kiln_georeference geo;
    kiln_span tool;              /* the authoring tool */
    bool is_from_modern_blender; /* 2.8 or later */

    KILN_LIST(xml_element *) identified;
    kiln_table by_id;
    kiln_table duplicate_ids;           /* elements with a duplicate id, by (parent or name, id) */
    KILN_LIST(xml_element *) scoped;    /* elements with a sid, sorted by sid and parent */
    double expansion;                   /* see kiln_dae_charge() */
    const xml_element *broken_instance; /* the first instance whose target is missing */
    bool has_joints;

    kiln_table morphs_by_geometry; /* into `identified` */
    kiln_table mesh_cache;
    kiln_table material_cache;
    dae_indices subtree_ends; /* by scene node */
    dae_node_lists by_sid, by_node_id, by_node_name;
    KILN_LIST(dae_skin_use) skin_uses;
    KILN_LIST(struct dae_channel *) channels;

    /* While properties are sampled, these channels override the numbers of their elements. */
    struct dae_channel *const *overrides;
    size_t override_count;
    double time;
    bool is_before;
} dae_reader;

/* document.c */

kiln_place kiln_dae_place(const dae_reader *dae, const xml_element *element);
bool kiln_dae_index(dae_reader *dae);

/* Returns the element with the tag `name` that "#id" or "id" refers to, or NULL. If ids repeat, a
 * child of `scope` is preferred. `name` and `scope` may be NULL. */
xml_element *kiln_dae_find(dae_reader *dae, kiln_span url, const char *name,
                           const xml_element *scope);

/* The same for a URL in an attribute of `from`. Warns if the target is missing. */
xml_element *kiln_dae_resolve(dae_reader *dae, const xml_element *from, const char *attribute,
                              const char *name);

bool kiln_dae_index_sids(dae_reader *dae);

/* The child of `top` with this sid, or else the first further below; or NULL. */
xml_element *kiln_dae_find_sid(const dae_reader *dae, const xml_element *top, kiln_span sid);

/* References let a small file repeat anything, and the repeats multiply at each level. All work or
 * storage that `user` causes is first charged here, towards the expansion limit. `cost` is roughly
 * the bytes that it would take if the file spelled it out. */
bool kiln_dae_charge(dae_reader *dae, const xml_element *user, double cost);

/* Returns the element's name, or else its id or sid. */
const char *kiln_dae_name(const xml_element *element);

/* Allocates the element's zeroed `cache`. Returns NULL without memory. */
void *kiln_dae_alloc_cache(dae_reader *dae, xml_element *element, size_t size);

/* values.c */

/* A missing element is an empty list. */
bool kiln_dae_list(dae_reader *dae, const xml_element *element, kiln_number_type type,
                   kiln_number_list *out);

/* Reads `min_count` to `max_count` finite numbers. A missing element leaves `out` unchanged. */
bool kiln_dae_numbers(dae_reader *dae, const xml_element *element, size_t min_count,
                      size_t max_count, double *out);

/* Returns the element's number, or `fallback`. For settings whose absence is no error. */
double kiln_dae_setting(dae_reader *dae, const xml_element *element, double fallback);

/* The same for a piece of the element's text, or one of its attributes. */
double kiln_dae_number_in(dae_reader *dae, const xml_element *element, kiln_span text,
                          double fallback);

/* Leaves `out` unchanged if the attribute is missing. */
bool kiln_dae_count(dae_reader *dae, const xml_element *element, const char *attribute,
                    uint32_t *out);

/* sources.c */

typedef struct dae_source {
    xml_element *element; /* NULL if there is none */
    const float *floats;
    const kiln_span *names;
    uint32_t count;
    uint32_t width; /* of an element */
    uint32_t stride;
} dae_source;

/* Reads the source of an <input>: at least `width` numbers per element, or names if `width` is 0.
 */
bool kiln_dae_source(dae_reader *dae, const xml_element *input, uint32_t width, dae_source *out);

/* If a source of numbers has values that are far from the origin, gives its first `width` numbers
 * per element as doubles. Otherwise sets `*out` to NULL. */
bool kiln_dae_far_values(dae_reader *dae, const dae_source *source, uint32_t width,
                         const double **out);

/* Converts a source of sRGB colours to linear RGBA. */
bool kiln_dae_linearise(dae_reader *dae, dae_source *source);

/* The first <input> child with this semantic, or NULL. */
xml_element *kiln_dae_input(const xml_element *parent, const char *semantic);

/* geometry.c and primitives.c */

typedef struct dae_primitive {
    const char *symbol;
    uint32_t uv_sets[KILN_MAX_UV_SETS]; /* the file's number for each, or KILN_NONE */
    kiln_primitive_desc desc;
    kiln_face_run run;
    size_t corner_count;
} dae_primitive;

typedef struct dae_geometry {
    xml_element *element;
    const xml_element *vertices;
    dae_source positions; /* relative to `origin` */
    kiln_vec3 origin;
    KILN_LIST(dae_primitive) primitives;
    bool double_sided;
} dae_geometry;

const dae_geometry *kiln_dae_geometry(dae_reader *dae, xml_element *element);

/* Fills the primitive's topology, run and corner count. Its slot count must be set. */
bool kiln_dae_read_corners(dae_reader *dae, const xml_element *element, dae_primitive *primitive);

/* skins.c and morphs.c */

typedef struct dae_skin {
    const xml_element *controller;
    kiln_matrix bind_shape;
    dae_source joints;
    bool names_are_ids;
    dae_source inverse_binds;
    const double *far_inverse_binds; /* the same as doubles, or NULL */
    kiln_influence_table influences;
} dae_skin;

const dae_skin *kiln_dae_skin(dae_reader *dae, xml_element *controller, uint32_t position_count);

/* Resolves the joints of all `skin_uses`. The node tree must be complete. */
bool kiln_dae_bind_skins(dae_reader *dae);

typedef struct dae_morph {
    KILN_LIST(kiln_morph) targets;
    dae_indices nodes; /* the scene nodes that use it */
} dae_morph;

dae_morph *kiln_dae_morph(dae_reader *dae, xml_element *controller, const dae_geometry *base);

/* meshes.c: gives a node the mesh of an <instance_geometry> or <instance_controller>. */
bool kiln_dae_index_morphs(dae_reader *dae);
bool kiln_dae_add_mesh(dae_reader *dae, xml_element *instance, uint32_t node);
bool kiln_dae_add_geometry(dae_reader *dae, xml_element *geometry, uint32_t node);

/* effects.c and textures.c */

/* `binding` is the primitive's <instance_material>, or NULL. */
bool kiln_dae_material(dae_reader *dae, const xml_element *binding, const dae_geometry *geometry,
                       const dae_primitive *primitive, uint32_t *material);

typedef struct dae_effect {
    xml_element *element;        /* or NULL */
    const xml_element *instance; /* <instance_effect> */
    const xml_element *technique;
    kiln_material material;
    const xml_element *shader; /* or NULL */
    const xml_element *textures[KILN_MAP_COUNT];
} dae_effect;

/* A scene material that was made from an <effect>, which caches a list of them. */
typedef struct dae_effect_use {
    const dae_effect *effect;
    uint32_t material;
    const struct dae_effect_use *next;
} dae_effect_use;

/* Sets the factors of a material whose maps are attached. */
bool kiln_dae_read_factors(dae_reader *dae, const dae_effect *effect, kiln_material *material);

/* The <setparam> or <newparam> that the effect knows by this name, or NULL. */
const xml_element *kiln_dae_parameter(const dae_effect *effect, kiln_span name);

/* Fills a map from the <texture> in `holder`, if there is one. */
bool kiln_dae_texture(dae_reader *dae, dae_effect *effect, const xml_element *holder, kiln_map map);

/* Warns of each <texture> of the effect whose image no map has. */
bool kiln_dae_warn_of_unused_textures(dae_reader *dae, const dae_effect *effect);

/* cameras_lights.c */

void kiln_dae_read_camera(dae_reader *dae, const xml_element *element, kiln_camera *camera);
bool kiln_dae_read_light(dae_reader *dae, const xml_element *element, kiln_light *light);

/* These give KILN_NONE for a broken reference. */
bool kiln_dae_camera(dae_reader *dae, const xml_element *instance, uint32_t *camera);
bool kiln_dae_light(dae_reader *dae, const xml_element *instance, uint32_t *light);

/* transforms.c */

typedef enum dae_op_kind {
    DAE_TRANSLATE,
    DAE_ROTATE,
    DAE_SCALE,
    DAE_MATRIX,
    DAE_LOOK_AT,
    DAE_SKEW,
    DAE_OP_KIND_COUNT
} dae_op_kind;

typedef struct dae_transform_op {
    const xml_element *element;
    dae_op_kind kind;
    uint32_t width;
    double values[16];
} dae_transform_op;

/* A <node>, which may be in the scene many times. */
typedef struct dae_node {
    KILN_LIST(dae_transform_op) ops;
    dae_indices instances;
    size_t cost;        /* of one instance, excluding its child nodes */
    const char *extras; /* or NULL */
    bool is_animated;
    bool is_open; /* its subtree is being instantiated */
} dae_node;

dae_node *kiln_dae_node(dae_reader *dae, xml_element *element);

/* Sets `matrix` to the product. Returns false if it has shear, which `out` only approximates. */
bool kiln_dae_compose(const dae_transform_op *ops, size_t count, kiln_transform *out,
                      kiln_matrix *matrix);

/* user_properties.c: gives JSON in the scene's memory, or NULL if the element has none. */
bool kiln_dae_read_extras(dae_reader *dae, const xml_element *element, const char **extras);

/* nodes.c */

bool kiln_dae_add_nodes(dae_reader *dae);

/* The nodes with this name, or NULL. */
const dae_indices *kiln_dae_nodes_named(const dae_node_lists *lists, kiln_span name);

/* channels.c, curves.c, tracks.c and clips.c */

typedef enum dae_interpolation { DAE_LINEAR, DAE_STEP, DAE_BEZIER, DAE_HERMITE } dae_interpolation;

typedef struct dae_curve {
    dae_source times, values, in_tangents, out_tangents;
    uint8_t *interpolations; /* from each key to the next */
} dae_curve;

typedef struct dae_channel {
    const xml_element *element;
    size_t order;
    dae_node *node; /* the target is one of this node's transform ops, */
    size_t op;
    xml_element *morph;          /* or this <morph>'s weights, */
    const xml_element *property; /* or the numbers of this element, */
    const xml_element *owner;    /* which is in this <camera>, <light>, <effect> or <node> */
    uint32_t first;              /* the first value that it sets */
    dae_curve curve;
    bool is_in_clip;
    bool has_effect; /* its property has been read */
} dae_channel;

bool kiln_dae_read_curve(dae_reader *dae, const xml_element *sampler, uint32_t width,
                         dae_curve *out);

/* The last key at or before `time`, or else the first. With `before`, a key at `time` is excluded.
 */
size_t kiln_dae_find_key(const dae_curve *curve, double time, bool before);
void kiln_dae_evaluate(const dae_curve *curve, double time, bool before, bool is_matrix,
                       double *out);

/* The scene nodes that a channel animates. */
const dae_indices *kiln_dae_animated_nodes(const dae_channel *channel);

/* Charges for the tracks that the channel will add to one clip. */
bool kiln_dae_charge_channel(dae_reader *dae, const dae_channel *channel, kiln_clip_span span);

/* All of the channels must have the same target nodes. */
bool kiln_dae_add_tracks(dae_reader *dae, kiln_clip_span span, dae_channel *const *channels,
                         size_t count);

/* Appends the times at which a channel needs keys. */
typedef KILN_LIST(kiln_key_time) dae_key_times;
bool kiln_dae_list_key_times(kiln_arena *arena, const dae_channel *channel, kiln_clip_span span,
                             dae_key_times *out);

/* properties.c: the channels must all have the same owner. */
bool kiln_dae_add_property_tracks(dae_reader *dae, kiln_clip_span span,
                                  dae_channel *const *channels, size_t count);

/* Applies the current overrides to up to `count` of an element's numbers. */
void kiln_dae_override(dae_reader *dae, const xml_element *element, double *values, size_t count);

/* Must run before the nodes are added, which depends on which of them are animated. */
bool kiln_dae_read_channels(dae_reader *dae);
bool kiln_dae_read_clips(dae_reader *dae);

#endif
