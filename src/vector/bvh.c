#include "vector/bvh.h"

/* Faces are partitioned by x, y, depth and size, so that a large face does not enlarge the bounds
 * of many small ones. Below a certain level each list is split in half, which bounds the tree's
 * depth. */
enum { KEY_COUNT = 4, LAST_PARTITIONED_LEVEL = KILN_BVH_DEPTH - 32, MAX_SAMPLES = 64 };

typedef struct entry {
    float keys[KEY_COUNT];
    uint32_t face;
} entry;

static kiln_bvh_bounds box_of_face(const kiln_vector_view *view, const kiln_face *face)
{
    const uint32_t *size = view->camera->opts->size;
    kiln_vec3 low = face->corners[0];
    kiln_vec3 high = low;
    for (size_t i = 1; i < 3; i++) {
        kiln_vec3 at = face->corners[i];
        low = (kiln_vec3){kiln_min(low.x, at.x), kiln_min(low.y, at.y), kiln_min(low.z, at.z)};
        high = (kiln_vec3){kiln_max(high.x, at.x), kiln_max(high.y, at.y), 0};
    }
    return (kiln_bvh_bounds){(float)kiln_max(low.x, 0), (float)kiln_max(low.y, 0),
                             (float)kiln_min(high.x, size[0]), (float)kiln_min(high.y, size[1]),
                             (float)low.z};
}

static kiln_bvh_bounds box_around(const kiln_bvh_bounds *a, const kiln_bvh_bounds *b)
{
    return (kiln_bvh_bounds){(float)kiln_min(a->left, b->left),
                             (float)kiln_min(a->bottom, b->bottom),
                             (float)kiln_max(a->right, b->right), (float)kiln_max(a->top, b->top),
                             (float)kiln_min(a->depth, b->depth)};
}

/* The key that varies most among a sample of the entries, and the middle of its range. */
static size_t widest_key(const entry *entries, size_t count, float *middle)
{
    entry low = entries[0];
    entry high = low;
    for (size_t i = 0, step = count / MAX_SAMPLES + 1; i < count; i += step) {
        for (size_t k = 0; k < KEY_COUNT; k++) {
            float value = entries[i].keys[k];
            low.keys[k] = value < low.keys[k] ? value : low.keys[k];
            high.keys[k] = value > high.keys[k] ? value : high.keys[k];
        }
    }
    size_t widest = 0;
    for (size_t k = 1; k < KEY_COUNT; k++) {
        bool is_wider = high.keys[k] - low.keys[k] > high.keys[widest] - low.keys[widest];
        widest = is_wider ? k : widest;
    }
    *middle = (low.keys[widest] + high.keys[widest]) / 2;
    return widest;
}

/* Returns the size of the first of two parts, neither of which is empty. */
static size_t partition(entry *entries, size_t count)
{
    float middle = 0;
    size_t key = widest_key(entries, count, &middle);
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        entry moved = entries[i];
        entries[i] = entries[below];
        entries[below] = moved;
        below += moved.keys[key] < middle;
    }
    return below && below < count ? below : count / 2;
}

static kiln_bvh_node build_node(const kiln_vector_view *view, kiln_bvh *bvh, entry *entries,
                                size_t count, unsigned level)
{
    if (count == 1) {
        return (kiln_bvh_node){box_of_face(view, &view->faces.items[entries->face]), true,
                               entries->face & INT32_MAX};
    }
    size_t first = bvh->count;
    bvh->count += 2;
    size_t half =
        count > 2 && level < LAST_PARTITIONED_LEVEL ? partition(entries, count) : count / 2;
    kiln_bvh_node a = build_node(view, bvh, entries, half, level + 1);
    kiln_bvh_node b = build_node(view, bvh, entries + half, count - half, level + 1);

    /* Among copies of one face the later comes first, since it is the one that hides the rest. */
    bool is_b_nearer = b.box.depth <= a.box.depth;
    bvh->items[first + is_b_nearer] = a;
    bvh->items[first + !is_b_nearer] = b;
    return (kiln_bvh_node){box_around(&a.box, &b.box), false, first & INT32_MAX};
}

bool kiln_build_bvh(const kiln_vector_view *view, kiln_bvh *out)
{
    size_t count = view->faces.count;
    *out = (kiln_bvh){0};
    if (!count) {
        return true;
    }
    entry *entries = kiln_alloc(view->arena, count, sizeof *entries);
    if (!entries || !KILN_RESERVE(view->arena, out, 2 * count)) {
        return false;
    }

    /* Depth has no bound near the eye, and would use up the levels. */
    const uint32_t *size = view->camera->opts->size;
    double deepest = 4 * kiln_max(view->camera->scale, size[0] + size[1]);
    for (uint32_t i = 0; i < count; i++) {
        kiln_bvh_bounds box = box_of_face(view, &view->faces.items[i]);
        entries[i] = (entry){{(box.left + box.right) / 2, (box.bottom + box.top) / 2,
                              (float)kiln_clamp(box.depth, -deepest, deepest) / 2,
                              box.right - box.left + box.top - box.bottom},
                             i};
    }
    out->count = 1;
    out->items[0] = build_node(view, out, entries, count, 0);
    kiln_release(view->arena, entries, count * sizeof *entries);
    return true;
}
