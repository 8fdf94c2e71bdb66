/* A composed USD stage: prims whose opinions come from many layers, through composition arcs. */
#ifndef KILN_FORMATS_USD_STAGE_H
#define KILN_FORMATS_USD_STAGE_H

#include "base/maths.h"
#include "formats/usd/layer.h"
#include "io/reader.h"

/* Takes a layer's time t to offset + scale * t. */
typedef struct usd_time_map {
    double offset, scale;
} usd_time_map;

typedef struct usd_layer_use {
    const usd_layer *layer;
    usd_time_map time;
} usd_layer_use;

/* A layer and its sublayers, strongest first. */
typedef struct usd_stack {
    KILN_LIST(usd_layer_use) layers;
} usd_stack;

/* From the strongest to the weakest. */
typedef enum usd_arc_kind {
    USD_ARC_ROOT,
    USD_ARC_INHERIT,
    USD_ARC_VARIANT,
    USD_ARC_REFERENCE,
    USD_ARC_PAYLOAD,
    USD_ARC_SPECIALIZE
} usd_arc_kind;

/* A node of a prim's index: a path in a layer stack, and the arc that leads there. */
typedef struct usd_arc {
    struct usd_arc *parent, *first_child, *next_sibling; /* siblings go from strong to weak */
    usd_stack *stack;
    const usd_path *site;
    const usd_path *expanded_site;   /* equals `site` if an inner index has added its arcs */
    const usd_path *source, *target; /* paths below `source` are below `target` in the parent */
    const usd_path *outer_source, *outer_target; /* likewise for other paths; or NULL */
    const usd_path *variant; /* the selection of a variant arc; otherwise NULL */
    usd_time_map time;       /* to the parent's time */

    struct usd_arc *origin;      /* the class that implies a new arc; otherwise NULL */
    struct usd_arc *authored;    /* the first of the chain of origins, or the arc itself */
    struct usd_arc *next_ranked; /* from the root, the specializes arcs from strong to weak */
    struct usd_arc *copy;        /* in the index of the latest child */

    usd_arc_kind kind;
    uint32_t depth;       /* of the parent's site when the arc was added */
    uint32_t rank_depth;  /* of the prim for which a specializes arc was ranked; or 0 */
    uint32_t inert_depth; /* its sites have no say from this depth down; 0: they all have */
    uint32_t distance;    /* the length of the chain of origins */
    uint32_t set_number;  /* of a variant's set among those of the parent */
    bool has_spec;
    bool is_new; /* it was added for this prim, not for an ancestor */
    bool is_kept;
    bool has_new_classes;
    bool lacks_outer_variants; /* those of its site's ancestors are yet to be added */
} usd_arc;

typedef struct usd_opinion {
    const usd_spec *spec;
    const usd_layer *layer;
    const usd_arc *arc;
    usd_time_map time; /* to the stage's time */
} usd_opinion;

typedef KILN_LIST(usd_opinion) usd_opinions;

typedef struct usd_prim {
    struct usd_prim *parent;
    const usd_path *path;
    const char *type;
    usd_arc *index;
    const usd_opinion *opinions; /* strongest first */
    size_t opinion_count;
    bool is_instance;
    uint32_t listing; /* the last call of kiln_usd_children() that gave it */

    void *imported; /* what the importer has made of a material or a skeleton */
} usd_prim;

typedef KILN_LIST(usd_prim *) usd_prims;

typedef struct usd_package {
    const char *name;
    kiln_zip zip;
    kiln_table entries; /* by path */
} usd_package;

typedef struct usd_open_layer {
    usd_package *package; /* if the file is one */
    usd_layer *layer;     /* NULL if it cannot be read */
    usd_stack *stack;     /* of which it is the root; may be NULL */
    kiln_input input;
    bool is_being_stacked;
} usd_open_layer;

typedef struct usd_stage {
    kiln_reader *reader;
    kiln_context *ctx;
    kiln_arena temporary; /* for the lists that queries return; the importer frees it */
    usd_pool pool;
    kiln_table layer_table; /* by where a layer was found */
    KILN_LIST(usd_open_layer *) layers;
    kiln_table asset_table; /* by layer and asset path */
    KILN_LIST(usd_stack *) assets;
    usd_stack *root_stack;
    kiln_table prim_table; /* by path */
    usd_prims prims;
    uint32_t listing;
    uint64_t work;
    bool *used_selections; /* by the variant that the caller chose */

    /* Memory or a limit has run out. Queries then find nothing, so callers need to check this only
     * before they finish. */
    bool failed;
} usd_stage;

/* One element of a composed list, with the opinion that gave it. */
typedef struct usd_entry {
    usd_item item;
    usd_opinion from;
} usd_entry;

typedef KILN_LIST(usd_entry) usd_entries;

/* An attribute's strongest opinion that has a value. `value` is NULL if there is none. */
typedef struct usd_attribute {
    const usd_value *value; /* may be time samples */
    usd_opinion from;
} usd_attribute;

static inline usd_time_map kiln_usd_chain_times(usd_time_map outer, usd_time_map inner)
{
    return (usd_time_map){outer.offset + outer.scale * inner.offset, outer.scale * inner.scale};
}

static inline kiln_place kiln_usd_opinion_place(const usd_opinion *opinion)
{
    return kiln_usd_place(opinion->layer, opinion->spec ? opinion->spec->at : 0);
}

/* stacks.c */

/* `stage` is zeroed, and must be closed even if this fails. */
bool kiln_usd_open_stage(usd_stage *stage, kiln_reader *reader);
void kiln_usd_close_stage(usd_stage *stage);

/* The stack of the layer that an arc names. Returns NULL, with a warning, if it is not found. */
usd_stack *kiln_usd_open_stack(usd_stage *stage, const usd_entry *arc);

/* Sets `*index` to the asset's entry in the layer's package, or to KILN_NONE. */
bool kiln_usd_find_packaged(usd_stage *stage, const usd_layer *layer, const char *asset,
                            uint32_t *index);

/* The folder that a layer's asset paths start from; NULL if no files may be opened. */
const char *kiln_usd_disk_folder(const usd_stage *stage, const usd_layer *layer);

/* The time map of a sublayer or an arc from `outer` to `inner`, whose time units may differ. */
usd_time_map kiln_usd_arc_time(const usd_item *item, const usd_layer *outer,
                               const usd_layer *inner);
double kiln_usd_time_codes_per_second(const usd_layer *layer);
double kiln_usd_layer_number(const usd_layer *layer, usd_key key, double fallback);

/* Counts composition's work, and fails the stage past its limit. */
bool kiln_usd_charge(usd_stage *stage, uint64_t steps);

/* compose.c */

/* Returns NULL if no layer has the prim. */
usd_prim *kiln_usd_prim_at(usd_stage *stage, const usd_path *path);

/* Appends the active, defined children of a prim. */
bool kiln_usd_children(usd_stage *stage, usd_prim *prim, usd_prims *out);

/* arc_paths.c: takes a path from an arc's namespace to the stage's, or gives NULL. */
const usd_path *kiln_usd_map_path(usd_stage *stage, const usd_arc *arc, const usd_path *path);

/* lists.c */

/* Applies an opinion's list operations to `list`, which holds the result of all weaker ones. */
void kiln_usd_apply_list(usd_stage *stage, const usd_opinion *opinion, usd_key key,
                         usd_entries *list);

/* bindings.c: the path of the material that is bound to a prim, or NULL. */
const usd_path *kiln_usd_find_binding(usd_stage *stage, const usd_prim *prim);

/* attributes.c. Times are the stage's time codes. */

/* The strongest value of a field of the prim, or of its property; or NULL. */
const usd_value *kiln_usd_metadata(usd_stage *stage, const usd_prim *prim, const char *property,
                                   usd_key key);

/* The distinct names of the prim's properties that start with `prefix`, as paths. */
usd_path_list kiln_usd_properties(usd_stage *stage, const usd_prim *prim, const char *prefix);

/* A relationship's targets, or an attribute's connections. Those that cannot be mapped are NULL. */
usd_path_list kiln_usd_targets(usd_stage *stage, const usd_prim *prim, const char *name,
                               usd_key key);

usd_attribute kiln_usd_attribute(usd_stage *stage, const usd_prim *prim, const char *name);

/* 0 for an attribute without time samples. */
size_t kiln_usd_sample_count(const usd_attribute *attribute);
double kiln_usd_sample_time(const usd_attribute *attribute, size_t index);

/* The default value, or the sample at or before the time; or NULL. */
const usd_value *kiln_usd_held(const usd_attribute *attribute, double time);

/* These interpolate one element. If there is none of that width, they return false and leave `out`
 * as it is. */
bool kiln_usd_numbers(const usd_attribute *attribute, double time, size_t element, size_t width,
                      double *out);
bool kiln_usd_quat(const usd_attribute *attribute, double time, size_t element, kiln_quat *out);

#endif
