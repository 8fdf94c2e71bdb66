/* One visitor over every index in a scene, and the renumbering that is built on it. No other code
 * needs to know which fields hold indices. */
#ifndef KILN_SCENE_REFERENCES_H
#define KILN_SCENE_REFERENCES_H

#include "scene/elements.h"

/* `visit` is called for every index that is not KILN_NONE, with the kind that it refers to. */
typedef struct kiln_visitor {
    void (*visit)(void *user, kiln_element_kind target, uint32_t *index);
    void *user;
    bool skips_weak; /* passes over the indices that do not make their target count as used */
    size_t stamp;    /* if not 0, preserved data that several objects share is visited only once */
} kiln_visitor;

static inline void kiln_visit_index(const kiln_visitor *visitor, kiln_element_kind target,
                                    uint32_t *index)
{
    if (*index != KILN_NONE) {
        visitor->visit(visitor->user, target, index);
    }
}

void kiln_visit_element(kiln_element_kind kind, void *element, const kiln_visitor *visitor);
void kiln_visit_scene(kiln_scene *scene, const kiln_visitor *visitor);

/* An index i of kind k becomes tables[k][i], which may be KILN_NONE; or, if that table is NULL,
 * i + offsets[k]. A zeroed remap changes nothing. */
typedef struct kiln_remap {
    const uint32_t *tables[KILN_ELEMENT_KIND_COUNT];
    uint32_t offsets[KILN_ELEMENT_KIND_COUNT];
} kiln_remap;

/* The remap that fits another scene's elements after those that `scene` has now. */
kiln_remap kiln_remap_after(const kiln_scene *scene);

/* KILN_NONE stays KILN_NONE. */
uint32_t kiln_remapped(const kiln_remap *remap, kiln_element_kind kind, uint32_t index);

/* These change indices and move no element. A track, variant mapping or root of a subscene
 * whose target becomes KILN_NONE is removed. */
void kiln_remap_element(kiln_element_kind kind, void *element, const kiln_remap *remap);
void kiln_remap_scene(kiln_scene *scene, const kiln_remap *remap);

/* Moves each element i of one kind to `places[i]`, and updates every index. KILN_NONE removes an
 * element. Where several share a place, the first is kept. The places must leave no gap, and may
 * be in any order. Without memory, returns false and changes nothing. */
bool kiln_move_elements(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind,
                        const uint32_t *places);

/* Says for each element of a kind whether anything refers to it. NULL without memory. */
bool *kiln_find_used(kiln_arena *arena, kiln_scene *scene, kiln_element_kind kind);

/* The same for the references that rely on an element's identity: those of pointer tracks and
 * preserved data. Such an element must not be merged with an equal one. */
bool *kiln_find_pinned(kiln_arena *arena, kiln_scene *scene, kiln_element_kind kind);

/* Removes the elements that are not marked in `kept`, and keeps the others' order. */
bool kiln_compact(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind, const bool *kept);

/* Removes the elements of a kind that nothing refers to. */
bool kiln_remove_unused(kiln_context *ctx, kiln_scene *scene, kiln_element_kind kind);

#endif
