/* A face hides at most one interval of a stroke. The gaps between those intervals are drawn. */
#include "vector/visible.h"

#include <stdlib.h>

/* In pixels. A shorter leftover is where a hidden edge meets the surface. */
static const double SHORTEST_LEFTOVER = 0.1;

/* A part of a stroke, from 0 at its start to 1 at its end. It is empty if `from` is past `to`. */
typedef struct interval {
    double from, to;
} interval;

typedef struct stroke_clipper {
    kiln_batch *batch;
    const kiln_stroke *stroke;
    interval open; /* all that may still be visible */
    KILN_LIST(interval) hidden;
} stroke_clipper;

/* Keeps the part where a linear function, given at the stroke's ends, is not below 0. */
static bool narrow(interval *part, double at_start, double at_end)
{
    if (at_start < 0 && at_end < 0) {
        return false;
    }
    if (at_start < 0) {
        part->from = kiln_max(part->from, at_start / (at_start - at_end));
    } else if (at_end < 0) {
        part->to = kiln_min(part->to, at_start / (at_start - at_end));
    }
    return part->from < part->to;
}

static bool clip_to_picture(stroke_clipper *self)
{
    const uint32_t *size = self->batch->view->camera->opts->size;
    const kiln_vec3 *ends = self->stroke->ends;
    self->open = (interval){0, 1};
    return narrow(&self->open, ends[0].x, ends[1].x) && narrow(&self->open, ends[0].y, ends[1].y) &&
           narrow(&self->open, size[0] - ends[0].x, size[0] - ends[1].x) &&
           narrow(&self->open, size[1] - ends[0].y, size[1] - ends[1].y);
}

static kiln_vec3 point_along(const kiln_stroke *stroke, double fraction)
{
    return kiln_add(kiln_scaled(stroke->ends[0], 1 - fraction),
                    kiln_scaled(stroke->ends[1], fraction));
}

static kiln_bvh_bounds box_of_open_part(const stroke_clipper *self)
{
    kiln_vec3 a = point_along(self->stroke, self->open.from);
    kiln_vec3 b = point_along(self->stroke, self->open.to);
    return (kiln_bvh_bounds){(float)kiln_min(a.x, b.x), (float)kiln_min(a.y, b.y),
                             (float)kiln_max(a.x, b.x), (float)kiln_max(a.y, b.y),
                             (float)kiln_max(a.z, b.z)};
}

/* The face is widened a little, so that nothing shows through the seam between two. */
static bool find_hidden_part(const stroke_clipper *self, const kiln_face *face, interval *part)
{
    kiln_vec3 a = self->stroke->ends[0];
    kiln_vec3 b = self->stroke->ends[1];
    *part = self->open;
    for (size_t side = 0; side < 3; side++) {
        double margin = KILN_ON_LINE * face->side_lengths[side];
        if (!narrow(part, kiln_inside_of(face, side, a.x, a.y) + margin,
                    kiln_inside_of(face, side, b.x, b.y) + margin)) {
            return false;
        }
    }
    double tolerance = kiln_depth_tolerance(self->batch->view, face);
    return narrow(part, a.z - kiln_depth_at(face, a.x, a.y) - tolerance,
                  b.z - kiln_depth_at(face, b.x, b.y) - tolerance);
}

static bool gather_hidden_parts(stroke_clipper *self)
{
    kiln_batch *batch = self->batch;
    kiln_bvh_traversal traversal;
    kiln_start_traversal(batch->bvh, &traversal);
    kiln_bvh_bounds box = box_of_open_part(self);
    self->hidden.count = 0;
    while (self->open.from < self->open.to) {
        uint32_t face = kiln_next_face(batch->bvh, &traversal, &box, &batch->steps);
        interval part;
        if (face == KILN_NONE) {
            break;
        }
        if (!find_hidden_part(self, &batch->view->faces.items[face], &part)) {
            continue;
        }
        if (part.from <= self->open.from) {
            self->open.from = part.to;
        } else if (part.to >= self->open.to) {
            self->open.to = part.from;
        } else if (!KILN_APPEND(batch->arena, &self->hidden, part)) {
            return false;
        }
        box = box_of_open_part(self);
    }
    return kiln_within_effort(batch, false);
}

static bool keep_interval(const stroke_clipper *self, double from, double to)
{
    kiln_vec3 a = point_along(self->stroke, from);
    kiln_vec3 b = point_along(self->stroke, to);
    if (from >= to || (to - from < 0.9 && hypot(b.x - a.x, b.y - a.y) < SHORTEST_LEFTOVER)) {
        return true;
    }
    kiln_vector_shape shape = {.point_count = self->stroke->is_dot ? 1 : 2,
                               .color = self->stroke->color,
                               .depth = (float)kiln_max(a.z, b.z)};
    return kiln_add_shape(self->batch, (kiln_point[]){{a.x, a.y}, {b.x, b.y}}, shape);
}

static int by_start(const void *a, const void *b)
{
    double first = ((const interval *)a)->from;
    double second = ((const interval *)b)->from;
    return (first > second) - (first < second);
}

static bool keep_gaps(stroke_clipper *self)
{
    if (self->hidden.count > 1) {
        qsort(self->hidden.items, self->hidden.count, sizeof *self->hidden.items, by_start);
    }
    double from = self->open.from;
    for (size_t i = 0; i < self->hidden.count; i++) {
        if (!keep_interval(self, from, kiln_min(self->hidden.items[i].from, self->open.to))) {
            return false;
        }
        from = kiln_max(from, self->hidden.items[i].to);
    }
    return keep_interval(self, from, self->open.to);
}

bool kiln_find_visible_strokes(kiln_batch *batch)
{
    stroke_clipper self = {.batch = batch};
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        self.stroke = &batch->view->strokes.items[batch->first + i];
        ok = !clip_to_picture(&self) || (gather_hidden_parts(&self) && keep_gaps(&self));
    }
    return ok;
}
