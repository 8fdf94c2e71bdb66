/* Another face is nearer in a convex region: inside its three sides, and on one side of the line
 * where the two planes meet. Taking every such region from a face leaves what can be seen of it, as
 * convex pieces. No order among the faces is needed, so crossings and cycles are nothing special.
 */
#include "vector/fill.h"

enum { MAX_BORDERS = 4 };

/* A cut crosses the whole piece, so a piece much larger than its occluder is halved first.
 * Otherwise a floor behind a fine mesh would be split into many long slivers. */
static const double MAX_SIZE_RATIO = 8;

/* In pixels. A thinner leftover is a gap that rounding made between two nearer faces. */
static const double THINNEST_PIECE = 1e-3;

typedef struct piece {
    kiln_polygon polygon;
    kiln_bvh_traversal traversal;
} piece;

typedef struct clipper {
    kiln_batch *batch;
    const kiln_face *face;
    KILN_LIST(piece) waiting;
    double furthest; /* of the pieces kept */
    bool was_cut;
    bool failed;
} clipper;

typedef struct region {
    size_t count;
    kiln_half_plane borders[MAX_BORDERS];
} region;

static kiln_bvh_bounds box_of_piece(const clipper *self, const kiln_polygon *polygon)
{
    kiln_point low = polygon->corners[0];
    kiln_point high = low;
    double furthest = -INFINITY;
    for (size_t i = 0; i < polygon->count; i++) {
        kiln_point at = polygon->corners[i];
        low = (kiln_point){kiln_min(low.x, at.x), kiln_min(low.y, at.y)};
        high = (kiln_point){kiln_max(high.x, at.x), kiln_max(high.y, at.y)};
        furthest = kiln_max(furthest, kiln_depth_at(self->face, at.x, at.y));
    }

    /* The bounds are shrunk slightly, to skip the many neighbours that only touch the piece. */
    return (kiln_bvh_bounds){(float)(low.x + KILN_ON_LINE), (float)(low.y + KILN_ON_LINE),
                             (float)(high.x - KILN_ON_LINE), (float)(high.y - KILN_ON_LINE),
                             (float)(furthest + 2 * self->batch->view->thickness)};
}

static kiln_half_plane inside_of_side(const kiln_face *face, size_t side)
{
    const kiln_vec3 *from = &face->corners[side];
    const kiln_vec3 *to = &face->corners[side == 2 ? 0 : side + 1];
    return (kiln_half_plane){{from->y - to->y, to->x - from->x},
                             kiln_inside_of(face, side, 0, 0),
                             KILN_ON_LINE * face->side_lengths[side]};
}

static kiln_half_plane where_nearer(const kiln_face *other, const kiln_face *face)
{
    kiln_point gradient = {face->slope.x - other->slope.x, face->slope.y - other->slope.y};
    return (kiln_half_plane){gradient, kiln_depth_at(face, 0, 0) - kiln_depth_at(other, 0, 0),
                             KILN_ON_LINE * (fabs(gradient.x) + fabs(gradient.y)) / 2};
}

/* Gives the same answer in either order, so that two faces never hide each other. */
static bool share_plane(const kiln_vector_view *view, const kiln_face *a, const kiln_face *b)
{
    bool is_a_larger = a->area > b->area || (a->area == b->area && a < b);
    const kiln_face *larger = is_a_larger ? a : b;
    const kiln_vec3 *corners = (is_a_larger ? b : a)->corners;
    double tolerance = kiln_depth_tolerance(view, larger);
    for (size_t i = 0; i < 3; i++) {
        if (fabs(kiln_depth_at(larger, corners[i].x, corners[i].y) - corners[i].z) > tolerance) {
            return false;
        }
    }
    return true;
}

/* In one plane, a front covers a back, and a later face an earlier one, as a decal does. */
static bool wins_tie(const kiln_face *a, const kiln_face *b)
{
    return a->is_front == b->is_front ? a > b : a->is_front;
}

/* Returns false if the polygon is outside the border. Keeps only borders that cut the polygon. */
static bool add_border(region *hidden, const kiln_polygon *polygon, kiln_half_plane border)
{
    kiln_side side = kiln_side_of(polygon, &border);
    hidden->borders[hidden->count] = border;
    hidden->count += side == KILN_ACROSS;
    return side != KILN_OUTSIDE;
}

/* Returns false if `other` clearly hides none of the polygon. */
static bool find_region(const clipper *self, const kiln_polygon *polygon, const kiln_face *other,
                        region *hidden)
{
    hidden->count = 0;
    for (size_t side = 0; side < 3; side++) {
        if (!add_border(hidden, polygon, inside_of_side(other, side))) {
            return false;
        }
    }
    return share_plane(self->batch->view, self->face, other)
               ? wins_tie(other, self->face)
               : add_border(hidden, polygon, where_nearer(other, self->face));
}

/* Reserves room for the pieces of one cut. The caller adds them to the count of `waiting`. */
static piece *room_for_pieces(clipper *self)
{
    self->failed |= !KILN_RESERVE(self->batch->arena, &self->waiting, MAX_BORDERS);
    return self->failed ? NULL : self->waiting.items + self->waiting.count;
}

/* Writes the parts of a polygon that are outside a region, and returns how many there are; or -1 if
 * the two do not overlap after all. */
static int subtract(const kiln_polygon *polygon, const region *hidden, piece *parts)
{
    kiln_polygon rests[MAX_BORDERS];
    int count = 0;
    for (size_t i = 0; i < hidden->count; i++) {
        kiln_side side = i ? kiln_side_of(polygon, &hidden->borders[i]) : KILN_ACROSS;
        if (side == KILN_OUTSIDE) {
            return -1;
        }
        if (side == KILN_ACROSS) {
            kiln_split_polygon(polygon, &hidden->borders[i], &rests[i], &parts[count++].polygon);
            polygon = &rests[i];
        }
    }
    return count;
}

static bool is_much_larger(const kiln_bvh_bounds *box, const kiln_face *other)
{
    double size = kiln_max(box->right - box->left, box->top - box->bottom);
    double half_perimeter =
        (other->side_lengths[0] + other->side_lengths[1] + other->side_lengths[2]) / 2;
    return size > MAX_SIZE_RATIO * half_perimeter;
}

static void halve_by_size(const kiln_polygon *polygon, const kiln_bvh_bounds *box, piece *parts)
{
    kiln_half_plane half = {{1, 0}, -((double)box->left + box->right) / 2, 0};
    if (box->top - box->bottom > box->right - box->left) {
        half = (kiln_half_plane){{0, 1}, -((double)box->bottom + box->top) / 2, 0};
    }
    kiln_split_polygon(polygon, &half, &parts[0].polygon, &parts[1].polygon);
}

static void halve_by_corners(const kiln_polygon *polygon, piece *parts)
{
    uint32_t middle = polygon->count / 2;
    parts[0].polygon = *polygon;
    parts[0].polygon.count = middle + 1;
    parts[1].polygon.count = polygon->count - middle + 1;
    for (size_t i = 0; i < parts[1].polygon.count; i++) {
        parts[1].polygon.corners[i] = polygon->corners[(middle + i) % polygon->count];
    }
}

/* Returns whether `other` hides any of the piece, and if so queues the rest of it. */
static bool cut(clipper *self, piece *current, const kiln_bvh_bounds *box, const kiln_face *other)
{
    region hidden;
    if (other == self->face || !find_region(self, &current->polygon, other, &hidden)) {
        return false;
    }
    piece *parts = room_for_pieces(self);
    int count = parts ? subtract(&current->polygon, &hidden, parts) : 0;
    if (count < 0) {
        return false;
    }
    bool has_many_corners = current->polygon.count + MAX_BORDERS > KILN_MAX_CORNERS;
    if (count && (has_many_corners || is_much_larger(box, other))) {
        if (has_many_corners) {
            halve_by_corners(&current->polygon, parts);
        } else {
            halve_by_size(&current->polygon, box, parts);
        }
        count = 2;
        kiln_repeat_face(&current->traversal);
    }
    for (int i = 0; i < count; i++) {
        parts[i].traversal = current->traversal;
    }
    self->waiting.count += (size_t)count;
    self->was_cut = true;
    return true;
}

static void keep_piece(clipper *self, const kiln_polygon *polygon, const kiln_bvh_bounds *box)
{
    double length = kiln_max(box->right - box->left, box->top - box->bottom);
    double least_area = kiln_max(length, THINNEST_PIECE) * THINNEST_PIECE;
    if (!self->was_cut || kiln_polygon_area(polygon) > least_area) {
        self->failed |= !kiln_fill_piece(self->batch, self->face, polygon);
        self->furthest = kiln_max(self->furthest, box->depth);
    }
}

static void clip_piece(clipper *self, piece *current)
{
    kiln_batch *batch = self->batch;
    kiln_bvh_bounds box = box_of_piece(self, &current->polygon);
    self->failed |= !kiln_within_effort(batch, false);
    for (;;) {
        uint32_t other = kiln_next_face(batch->bvh, &current->traversal, &box, &batch->steps);
        if (other == KILN_NONE) {
            keep_piece(self, &current->polygon, &box);
            return;
        }
        if (cut(self, current, &box, &batch->view->faces.items[other])) {
            return;
        }
    }
}

static bool clip_to_picture(kiln_polygon *polygon, const uint32_t size[2])
{
    const kiln_half_plane borders[] = {
        {{1, 0}, 0, 0}, {{0, 1}, 0, 0}, {{-1, 0}, size[0], 0}, {{0, -1}, size[1], 0}};
    for (size_t i = 0; i < KILN_COUNT_OF(borders); i++) {
        if (!kiln_clip_polygon(polygon, &borders[i])) {
            return false;
        }
    }
    return true;
}

static void clip_face(clipper *self)
{
    kiln_batch *batch = self->batch;
    size_t first = batch->shapes.count;
    piece current = {.polygon.count = 3};
    for (size_t i = 0; i < 3; i++) {
        current.polygon.corners[i] =
            (kiln_point){self->face->corners[i].x, self->face->corners[i].y};
    }
    if (!clip_to_picture(&current.polygon, batch->view->camera->opts->size)) {
        return;
    }
    kiln_start_traversal(batch->bvh, &current.traversal);
    self->was_cut = false;
    self->furthest = -INFINITY;
    clip_piece(self, &current);
    while (self->waiting.count && !self->failed) {
        current = self->waiting.items[--self->waiting.count];
        clip_piece(self, &current);
    }

    /* With one depth the pieces stay together, and can be written as one path. */
    for (size_t i = first; i < batch->shapes.count; i++) {
        batch->shapes.items[i].depth = (float)self->furthest;
    }
}

bool kiln_find_visible_faces(kiln_batch *batch)
{
    clipper self = {.batch = batch};
    for (size_t i = 0; i < batch->count && !self.failed; i++) {
        self.face = &batch->view->faces.items[batch->first + i];
        clip_face(&self);
    }
    return !self.failed;
}
