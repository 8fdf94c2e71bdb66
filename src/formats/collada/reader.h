/* The parts of the COLLADA reader. It starts at the scene and follows references, so that only what
 * is used gets parsed, and each element remembers in its `memo` what was made of it. */
#ifndef KILN_FORMATS_COLLADA_READER_H
#define KILN_FORMATS_COLLADA_READER_H

#include "anim/sampler.h"
#include "base/number_list.h"
#include "io/reader.h"
#include "io/xml.h"

typedef KILN_LIST(uint32_t) dae_indices;

/* Scene nodes that answer to one name, in rising order. */
typedef struct dae_node_lists {
    kiln_table by_name;
    KILN_LIST(dae_indices) lists;
} dae_node_lists;

typedef struct dae_skin_use {
    uint32_t node;
    const xml_element *instance;
    const struct dae_skin *skin;
} dae_skin_use;

typedef struct dae_reader {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena *scratch;
    kiln_scene *scene;
    xml_document xml;
    kiln_span tool; /* that wrote the file */

    KILN_LIST(xml_element *) identified;
    kiln_table by_id;
    kiln_table shadowed; /* those whose id is taken, by it and their parent or their name */
    KILN_LIST(xml_element *) scoped;    /* those with a sid, sorted by it and by their parent */
    double expansion;                   /* see kiln_dae_expand() */
    const xml_element *broken_instance; /* the first that was to place a model */
    bool has_joints;

    kiln_table morphs_by_geometry; /* into `identified` */
    kiln_table meshes_by_use;
    kiln_table materials_by_use;
    dae_indices subtree_ends; /* by scene node */
    dae_node_lists by_sid, by_node_id, by_node_name;
    KILN_LIST(dae_skin_use) skin_uses;
    KILN_LIST(struct dae_channel *) channels;
} dae_reader;

/* document.c */

kiln_place kiln_dae_place(const dae_reader *dae, const xml_element *element);
bool kiln_dae_index(dae_reader *dae);

/* The element called `name` that "#id" or "id" refers to, or NULL. Where ids repeat, a child of
 * `scope` comes first. `name` and `scope` may be NULL. */
xml_element *kiln_dae_find(dae_reader *dae, kiln_span url, const char *name,
                           const xml_element *scope);

/* The same for an attribute of `from`, with a warning if it leads nowhere. */
xml_element *kiln_dae_follow(dae_reader *dae, const xml_element *from, const char *attribute,
                             const char *name);

bool kiln_dae_index_sids(dae_reader *dae);

/* The child of `top` with this sid, or else the first further below; or NULL. */
xml_element *kiln_dae_find_sid(const dae_reader *dae, const xml_element *top, kiln_span sid);

/* References let a small file repeat anything, a number of times that multiplies at each level.
 * Whatever is done or stored anew for `user` first passes here, as about the bytes that it would
 * take if the file spelled it out. Fails once those come to more than the node limit allows. */
bool kiln_dae_expand(dae_reader *dae, const xml_element *user, double weight);

/* Its name, or else its id or sid. */
const char *kiln_dae_name(const xml_element *element);

/* Zeroed memory that becomes the element's memo; or NULL. */
void *kiln_dae_remember(dae_reader *dae, xml_element *element, size_t size);

/* values.c */

/* A missing element is an empty list. */
bool kiln_dae_list(dae_reader *dae, const xml_element *element, kiln_number_type type,
                   kiln_number_list *out);

/* Reads `fewest` to `most` finite numbers. A missing element leaves `out` as it is. */
bool kiln_dae_numbers(dae_reader *dae, const xml_element *element, size_t fewest, size_t most,
                      double *out);

/* The number that an element holds, or `otherwise`: for settings that cannot make a file wrong. */
double kiln_dae_setting(dae_reader *dae, const xml_element *element, double otherwise);

/* The same for a piece of the element's text, or one of its attributes. */
double kiln_dae_number_in(dae_reader *dae, const xml_element *element, kiln_span text,
                          double otherwise);

/* Leaves `out` as it is without the attribute. */
bool kiln_dae_count(dae_reader *dae, const xml_element *element, const char *attribute,
                    uint32_t *out);

typedef struct dae_source {
    const xml_element *element; /* NULL if there is none */
    const float *floats;
    const kiln_span *names;
    uint32_t count;
    uint32_t width; /* of an element */
    uint32_t stride;
} dae_source;

/* The source of an <input>: numbers, at least `width` to an element, or names if that is 0. */
bool kiln_dae_source(dae_reader *dae, const xml_element *input, uint32_t width, dae_source *out);

/* The first <input> child with this semantic, or NULL. */
xml_element *kiln_dae_input(const xml_element *parent, const char *semantic);

/* geometry.c and primitives.c */

typedef struct dae_part {
    const char *symbol;
    uint32_t uv_sets[KILN_MAX_UV_SETS]; /* the file's number for each, or KILN_NONE */
    kiln_primitive_desc part;
    kiln_run run;
    size_t corner_count;
} dae_part;

typedef struct dae_geometry {
    xml_element *element;
    const xml_element *vertices;
    dae_source positions;
    KILN_LIST(dae_part) parts;
    bool double_sided;
} dae_geometry;

const dae_geometry *kiln_dae_geometry(dae_reader *dae, xml_element *element);

/* Fills the part's topology, run and corner count. Its slot count is set. */
bool kiln_dae_read_corners(dae_reader *dae, const xml_element *primitive, dae_part *part);

/* skins.c and morphs.c */

typedef struct dae_skin {
    const xml_element *controller;
    kiln_matrix bind_shape;
    dae_source joints;
    bool names_are_ids;
    dae_source inverse_binds;
    kiln_influence_table influences;
} dae_skin;

const dae_skin *kiln_dae_skin(dae_reader *dae, xml_element *controller, uint32_t position_count);

/* Finds the joints of all `skin_uses`, once the tree is there. */
bool kiln_dae_bind_skins(dae_reader *dae);

typedef struct dae_morph {
    KILN_LIST(kiln_morph) targets;
    dae_indices nodes; /* that show it */
} dae_morph;

dae_morph *kiln_dae_morph(dae_reader *dae, xml_element *controller, const dae_geometry *base);

/* meshes.c: gives a node what an <instance_geometry> or <instance_controller> places. */
bool kiln_dae_index_morphs(dae_reader *dae);
bool kiln_dae_place_mesh(dae_reader *dae, xml_element *instance, uint32_t node);
bool kiln_dae_place_geometry(dae_reader *dae, xml_element *geometry, uint32_t node);

/* effects.c and textures.c */

/* `binding` is the part's <instance_material>, or NULL. */
bool kiln_dae_material(dae_reader *dae, const xml_element *binding, const dae_geometry *geometry,
                       const dae_part *part, uint32_t *material);

typedef struct dae_effect {
    const xml_element *instance; /* <instance_effect> */
    const xml_element *technique;
    kiln_material material;
    const char *uv_names[KILN_MAP_COUNT];
} dae_effect;

/* The <setparam> or <newparam> that the effect knows by this name, or NULL. */
const xml_element *kiln_dae_parameter(const dae_effect *effect, kiln_span name);

/* Fills a map from the <texture> in `holder`, if there is one. */
bool kiln_dae_texture(dae_reader *dae, dae_effect *effect, const xml_element *holder, kiln_map map);

/* optics.c: these give KILN_NONE for a broken reference. */
bool kiln_dae_camera(dae_reader *dae, const xml_element *instance, uint32_t *camera);
bool kiln_dae_light(dae_reader *dae, const xml_element *instance, uint32_t *light);

/* transforms.c */

typedef enum dae_step_kind {
    DAE_TRANSLATE,
    DAE_ROTATE,
    DAE_SCALE,
    DAE_MATRIX,
    DAE_LOOK_AT,
    DAE_SKEW,
    DAE_STEP_KIND_COUNT
} dae_step_kind;

typedef struct dae_step {
    const xml_element *element;
    dae_step_kind kind;
    uint32_t width;
    double values[16];
} dae_step;

/* A <node>, which may be in the scene many times. */
typedef struct dae_node {
    KILN_LIST(dae_step) steps;
    dae_indices instances;
    size_t weight; /* of one instance, without the nodes in it */
    bool is_animated;
    bool is_open; /* its subtree is being placed */
} dae_node;

dae_node *kiln_dae_node(dae_reader *dae, xml_element *element);

/* Returns false if the steps shear: `out` then only approximates `matrix`, which is set. */
bool kiln_dae_compose(const dae_step *steps, size_t count, kiln_transform *out,
                      kiln_matrix *matrix);

/* nodes.c */

bool kiln_dae_place_scene(dae_reader *dae);

/* The nodes with this name, or NULL. */
const dae_indices *kiln_dae_nodes_named(const dae_node_lists *lists, kiln_span name);

/* channels.c, curves.c, movers.c and clips.c */

typedef enum dae_interpolation { DAE_LINEAR, DAE_STEP, DAE_BEZIER, DAE_HERMITE } dae_interpolation;

typedef struct dae_curve {
    dae_source times, values, in_tangents, out_tangents;
    uint8_t *interpolations; /* from each key to the next */
} dae_curve;

typedef struct dae_channel {
    const xml_element *element;
    size_t order;
    dae_node *node; /* it moves one of this node's steps, */
    size_t step;
    xml_element *morph; /* or else this <morph>'s weights */
    uint32_t first;     /* of the values that it sets */
    dae_curve curve;
    bool is_in_clip;
} dae_channel;

bool kiln_dae_read_curve(dae_reader *dae, const xml_element *sampler, uint32_t width,
                         dae_curve *out);

/* The last key that has been passed, or the first. With `before`, a key at `time` has not. */
size_t kiln_dae_find_key(const dae_curve *curve, double time, bool before);
void kiln_dae_evaluate(const dae_curve *curve, double time, bool before, bool is_matrix,
                       double *out);

/* The scene nodes that a channel moves. */
const dae_indices *kiln_dae_moved_nodes(const dae_channel *channel);

/* Passes the tracks that the channel will give in one clip to kiln_dae_expand(). */
bool kiln_dae_weigh_channel(dae_reader *dae, const dae_channel *channel, kiln_clip_span span);

/* The channels all move the same nodes. */
bool kiln_dae_add_tracks(dae_reader *dae, kiln_clip_span span, dae_channel *const *channels,
                         size_t count);

/* Comes before the scene is placed, which needs to know what moves. */
bool kiln_dae_read_channels(dae_reader *dae);
bool kiln_dae_read_clips(dae_reader *dae);

#endif
