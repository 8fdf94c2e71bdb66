/* A prim's index: the tree of arcs that lead to its opinions. A child starts from a copy of its
 * parent's tree, and adds the arcs that are authored at its own sites. */
#ifndef KILN_FORMATS_USD_INDEX_H
#define KILN_FORMATS_USD_INDEX_H

#include "formats/usd/stage.h"

typedef KILN_LIST(usd_arc *) usd_arcs;

typedef struct usd_reference {
    const usd_arc *arc;
    usd_entry entry;
} usd_reference;

enum { USD_ARC_FIELD_COUNT = 4 };

/* Builds the index of a prim of the stage. An arc to a prim that has a parent needs the arcs of
 * that prim's ancestors too, and an inner indexer builds those. */
typedef struct usd_indexer {
    usd_stage *stage;
    usd_arc *root;
    usd_arcs arcs;                        /* in the order of their creation */
    size_t expanded[USD_ARC_FIELD_COUNT]; /* how many arcs each field has been read for */
    KILN_LIST(usd_reference) references;  /* that were added for the current prim */
    bool has_lost_class;                  /* one could not be implied across a reference */

    const struct usd_indexer *outer; /* the rest is for an inner indexer */
    const usd_arc *outer_arc;        /* the parent that the root will get */
    const usd_path *goal;            /* the site that the root will have */
    bool skips_duplicates;
} usd_indexer;

static inline bool kiln_usd_is_class(const usd_arc *arc)
{
    return arc->kind == USD_ARC_INHERIT || arc->kind == USD_ARC_SPECIALIZE;
}

static inline bool kiln_usd_contributes(const usd_arc *arc)
{
    return arc->has_spec && !arc->inert_depth;
}

/* How many generations ago the arc was authored. */
static inline uint32_t kiln_usd_age(const usd_arc *arc)
{
    return arc->parent ? arc->parent->site->depth - arc->depth : 0;
}

/* arc_paths.c. Each returns NULL if the path has no place there, or without memory. */

bool kiln_usd_is_within(const usd_path *path, const usd_path *ancestor);
const usd_path *kiln_usd_ancestor(const usd_path *path, uint32_t generations);
const usd_path *kiln_usd_replace_prefix(usd_stage *stage, const usd_path *path,
                                        const usd_path *from, const usd_path *to);

/* Across one arc. With `keeps_others`, a path outside the arc stays as it is. */
const usd_path *kiln_usd_map_up(usd_stage *stage, const usd_arc *arc, const usd_path *path,
                                bool keeps_others);
const usd_path *kiln_usd_map_down(usd_stage *stage, const usd_arc *arc, const usd_path *path,
                                  bool keeps_others);

/* Where a path's specs are for the arc: inside the arc's variant, if that holds the path. */
const usd_path *kiln_usd_site_for(usd_stage *stage, const usd_arc *arc, const usd_path *path);

/* arc_order.c */

/* The next arc below `root`, depth first; or NULL. */
usd_arc *kiln_usd_next_arc(const usd_arc *arc, const usd_arc *root, bool enters_children);
bool kiln_usd_has_spec_below(const usd_arc *top);

/* Puts an arc among the children of its parent. */
void kiln_usd_insert_arc(usd_stage *stage, usd_arc *arc);

/* Gives the index's new specializes arcs their places after all others. */
void kiln_usd_rank_specializes(usd_indexer *x);

/* The arcs at and below `root`, strongest first, in temporary memory. */
usd_arcs kiln_usd_strength_order(usd_stage *stage, usd_arc *root);

/* index.c */

/* Starts from the index of the parent, which is NULL for the stage's root. Returns NULL if the
 * stage has failed. */
usd_arc *kiln_usd_build_index(usd_stage *stage, const usd_prim *parent, const usd_path *path);

bool kiln_usd_has_spec(usd_stage *stage, const usd_stack *stack, const usd_path *site);
usd_entries kiln_usd_compose_list(usd_stage *stage, const usd_arc *arc, const usd_path *site,
                                  usd_key key);
bool kiln_usd_is_instance(usd_stage *stage, usd_arc *root);

/* Adds an arc like `model`, with those of its site's ancestors. Returns NULL if it would form a
 * cycle, or if `skips_duplicates` is set and the site is already in the index. */
usd_arc *kiln_usd_add_arc(usd_indexer *x, const usd_arc *model, bool skips_duplicates);

/* classes.c */

void kiln_usd_add_class(usd_indexer *x, usd_arc *parent, usd_arc_kind kind, const usd_path *path);

/* Marks the arc from which the classes of a new one must be carried upwards. */
void kiln_usd_note_classes(usd_arc *arc);

/* Carries the classes of one marked arc to its parent. Returns whether there was one. */
bool kiln_usd_imply_classes(usd_indexer *x);

/* variants.c: adds the strongest variant that has a selection, and returns whether there was one. A
 * variant can select others, so they are added one at a time. */
bool kiln_usd_add_variant(usd_indexer *x, bool of_ancestors);

/* ambiguity.c: for the finished index of a prim of the stage. */
void kiln_usd_warn_of_ambiguity(const usd_indexer *x);

#endif
