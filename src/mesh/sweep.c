/* The sweep of Hertel and Mehlhorn, "Fast triangulation of simple polygons" (1983). A line moves
 * along x, and crosses the inside of the polygon in intervals. Each interval has a chain of corners
 * that still need triangles; a new corner forms triangles with all that are visible from it.
 *
 * Only triangles that face forwards are made, so a result with the right count covers the polygon.
 */
#include "mesh/sweep.h"

#include <stdlib.h>

enum { LOW, HIGH };

typedef struct corner {
    kiln_vec3 point;
    uint32_t vertex;
    struct corner *previous, *next; /* with the inside on the left */
    struct interval *interval;      /* that the edge to `next` bounds */
    size_t rank;                    /* in the order of the sweep */
} corner;

typedef struct link {
    const corner *corner;
    struct link *beside[2];
} link;

/* Also a node of a treap, which is ordered along the line. */
typedef struct interval {
    corner *edges[2]; /* by the corner that each starts from */
    link *ends[2];
    link *newest;
    struct interval *parent, *children[2];
    uint32_t priority;
} interval;

typedef struct sweep {
    kiln_tessellator *tess;
    corner **order;
    size_t count;
    link *spare_links;
    interval *spare_intervals;
    interval *root;
    uint64_t random;
} sweep;

static double orientation(const corner *a, const corner *b, const corner *c)
{
    return kiln_triangle_normal(a->point, b->point, c->point).z;
}

static interval **link_to(sweep *s, const interval *node)
{
    return node->parent ? &node->parent->children[node->parent->children[HIGH] == node] : &s->root;
}

static void rotate_up(sweep *s, interval *node)
{
    interval *parent = node->parent;
    size_t side = parent->children[HIGH] == node;
    *link_to(s, parent) = node;
    node->parent = parent->parent;
    parent->children[side] = node->children[!side];
    if (parent->children[side]) {
        parent->children[side]->parent = parent;
    }
    node->children[!side] = parent;
    parent->parent = node;
}

/* Adds an interval next to `beside`, which is NULL only for the first. */
static interval *add_interval(sweep *s, interval *beside, size_t side)
{
    interval *node = s->spare_intervals++;
    s->random = s->random * 6364136223846793005U + 1442695040888963407U;
    *node = (interval){.parent = beside, .priority = (uint32_t)(s->random >> 32)};
    interval **place = beside ? &beside->children[side] : &s->root;
    for (; *place; place = &(*place)->children[!side]) {
        node->parent = *place;
    }
    *place = node;
    while (node->parent && node->priority > node->parent->priority) {
        rotate_up(s, node);
    }
    return node;
}

static void remove_interval(sweep *s, interval *node)
{
    interval **children = node->children;
    while (children[LOW] || children[HIGH]) {
        rotate_up(s, children[!children[LOW] || (children[HIGH] && children[HIGH]->priority >
                                                                       children[LOW]->priority)]);
    }
    *link_to(s, node) = NULL;
}

/* Returns the interval that holds the corner; or NULL, with the interval that it lies beside. */
static interval *find_interval(const sweep *s, const corner *at, interval **beside, size_t *side)
{
    for (interval *node = s->root; node; node = node->children[*side]) {
        bool is_above = orientation(node->edges[HIGH], node->edges[HIGH]->next, at) <= 0;
        if (!is_above && orientation(node->edges[LOW], node->edges[LOW]->next, at) > 0) {
            return node;
        }
        *beside = node;
        *side = is_above ? HIGH : LOW;
    }
    return NULL;
}

static link *new_link(sweep *s, const corner *at)
{
    *s->spare_links = (link){.corner = at};
    return s->spare_links++;
}

static void set_edge(interval *to, size_t side, corner *start)
{
    to->edges[side] = start;
    start->interval = to;
}

/* Puts the corner at one end of the interval's chain, in place of those that it makes triangles of.
 */
static void extend_chain(sweep *s, interval *of, size_t side, const corner *at)
{
    link *end = of->ends[side];
    for (; end->beside[!side]; end = end->beside[!side]) {
        const corner *low = side == LOW ? end->corner : end->beside[LOW]->corner;
        const corner *high = side == LOW ? end->beside[HIGH]->corner : end->corner;
        if (!(orientation(low, at, high) > 0)) {
            break;
        }
        uint32_t *out = s->tess->triangles.items + s->tess->triangles.count;
        out[0] = low->vertex;
        out[1] = at->vertex;
        out[2] = high->vertex;
        s->tess->triangles.count += 3;
    }
    of->newest = of->ends[side] = end->beside[side] = new_link(s, at);
    of->newest->beside[!side] = end;
}

/* Both edges lie ahead. The corner starts an interval, or splits the one that it is in. */
static bool open_at(sweep *s, corner *at)
{
    interval *beside = NULL;
    size_t side = LOW;
    interval *lower = find_interval(s, at, &beside, &side);
    if ((orientation(at->previous, at, at->next) > 0) == (lower != NULL)) {
        return false;
    }
    interval *added = lower ? add_interval(s, lower, HIGH) : add_interval(s, beside, side);
    set_edge(added, LOW, at);
    if (!lower) {
        set_edge(added, HIGH, at->previous);
        added->newest = added->ends[LOW] = added->ends[HIGH] = new_link(s, at);
        return true;
    }
    link *twin = new_link(s, lower->newest->corner);
    twin->beside[HIGH] = lower->newest->beside[HIGH];
    if (twin->beside[HIGH]) {
        twin->beside[HIGH]->beside[LOW] = twin;
    }
    added->ends[LOW] = twin;
    added->ends[HIGH] = twin->beside[HIGH] ? lower->ends[HIGH] : twin;
    lower->ends[HIGH] = lower->newest;
    lower->newest->beside[HIGH] = NULL;
    set_edge(added, HIGH, lower->edges[HIGH]);
    set_edge(lower, HIGH, at->previous);
    extend_chain(s, lower, HIGH, at);
    extend_chain(s, added, LOW, at);
    return true;
}

/* Both edges lie behind. The corner ends an interval, or joins two. */
static bool close_at(sweep *s, corner *at)
{
    interval *lower = at->interval;
    interval *upper = at->previous->interval;
    extend_chain(s, upper, LOW, at);
    remove_interval(s, upper);
    if (lower == upper) {
        return !upper->newest->beside[HIGH]->beside[HIGH];
    }
    extend_chain(s, lower, HIGH, at);
    lower->newest->beside[HIGH] = upper->newest->beside[HIGH];
    lower->newest->beside[HIGH]->beside[LOW] = lower->newest;
    lower->ends[HIGH] = upper->ends[HIGH];
    set_edge(lower, HIGH, upper->edges[HIGH]);
    return true;
}

static bool pass_corner(sweep *s, corner *at)
{
    bool arrives = at->previous->rank < at->rank;
    bool leaves = at->next->rank > at->rank;
    if (arrives != leaves) {
        return leaves ? open_at(s, at) : close_at(s, at);
    }
    interval *own = arrives ? at->previous->interval : at->interval;
    extend_chain(s, own, arrives ? LOW : HIGH, at);
    set_edge(own, arrives ? LOW : HIGH, arrives ? at : at->previous);
    return true;
}

static bool coincide(kiln_vec3 a, kiln_vec3 b)
{
    return a.x == b.x && a.y == b.y;
}

/* Leaves out repeated corners, and winds a hole opposite to its polygon. Returns whether a ring is
 * left. */
static bool add_ring(sweep *s, corner *ring, const kiln_vec3 *points, const uint32_t *vertices,
                     size_t size, bool is_hole)
{
    size_t kept = 0;
    double area = 0;
    for (size_t i = 0; i < size; i++) {
        kiln_vec3 next = points[(i + 1) % size];
        area += kiln_triangle_normal(points[0], points[i], next).z;
        if (!coincide(points[i], next)) {
            ring[kept++] = (corner){.point = points[i], .vertex = vertices[i]};
        }
    }
    size_t step = (area < 0) == is_hole ? 1 : kept - 1;
    for (size_t i = 0; kept >= 3 && i < kept; i++) {
        ring[i].next = &ring[(i + step) % kept];
        ring[i].next->previous = s->order[s->count++] = &ring[i];
    }
    return kept >= 3;
}

static int leftmost_first(const void *left, const void *right)
{
    const corner *a = *(corner *const *)left;
    const corner *b = *(corner *const *)right;
    if (coincide(a->point, b->point)) {
        return (a > b) - (a < b);
    }
    return (a->point.x != b->point.x ? a->point.x < b->point.x : a->point.y < b->point.y) ? -1 : 1;
}

/* The distance is far below a float's precision, so it only separates equal corners. */
static void move_inwards(corner *at)
{
    const kiln_vec3 zero = {0};
    kiln_vec3 in = kiln_normalized(kiln_subtract(at->point, at->previous->point), zero);
    kiln_vec3 out = kiln_normalized(kiln_subtract(at->next->point, at->point), zero);
    kiln_vec3 left = kiln_normalized((kiln_vec3){-in.y - out.y, in.x + out.x, 0}, in);
    double size = kiln_length(at->previous->point) + kiln_length(at->next->point);
    at->point = kiln_add(at->point, kiln_scaled(left, 1e-11 * size));
}

/* An outline touches itself where an exporter has bridged to a hole. Such corners are moved apart.
 */
static void sort_corners(sweep *s)
{
    qsort(s->order, s->count, sizeof(corner *), leftmost_first);
    bool has_moved = false;
    for (size_t i = 0, end = 0; i < s->count; i = end) {
        while (end < s->count && coincide(s->order[i]->point, s->order[end]->point)) {
            end++;
        }
        for (size_t k = i; end - i > 1 && k < end; k++) {
            move_inwards(s->order[k]);
            has_moved = true;
        }
    }
    if (has_moved) {
        qsort(s->order, s->count, sizeof(corner *), leftmost_first);
    }
    for (size_t i = 0; i < s->count; i++) {
        s->order[i]->rank = i;
    }
}

static bool run_sweep(sweep *s, corner *corners, const kiln_face_run *polygon)
{
    size_t ring_count = 0;
    for (size_t ring = 0, first = 0; ring < polygon->ring_count; ring++) {
        size_t size = kiln_ring_size(polygon, ring);
        ring_count += add_ring(s, corners + first, s->tess->points.items + first,
                               polygon->corners + first, size, ring > 0);
        first += size;
    }
    sort_corners(s);
    for (size_t i = 0; i < s->count; i++) {
        if (!pass_corner(s, s->order[i])) {
            return false;
        }
    }
    return s->tess->triangles.count / 3 + 4 == s->count + 2 * ring_count;
}

bool kiln_sweep_polygon(kiln_tessellator *tess, const kiln_face_run *polygon)
{
    /* Each triangle uses up a link. */
    const size_t links_per_corner = 3;
    size_t count = tess->points.count;
    kiln_arena arena = {.budget = tess->arena.budget};
    corner *corners = kiln_alloc(&arena, count, sizeof *corners);
    sweep s = {
        .tess = tess,
        .order = kiln_alloc(&arena, count, sizeof(corner *)),
        .spare_links = kiln_alloc(&arena, count, links_per_corner * sizeof(link)),
        .spare_intervals = kiln_alloc(&arena, count, sizeof(interval)),
    };
    bool ok = corners && s.order && s.spare_links && s.spare_intervals &&
              KILN_RESERVE(&tess->arena, &tess->triangles, 3 * links_per_corner * count);
    if (ok && !run_sweep(&s, corners, polygon)) {
        tess->triangles.count = 0;
    }
    kiln_arena_free(&arena);
    return ok;
}
