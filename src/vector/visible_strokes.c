/* A face hides one stretch of a stroke at most. What the stretches leave between them is drawn. */
#include "vector/visible.h"

#include <stdlib.h>

/* In pixels. A shorter leftover is where a hidden edge meets the surface. */
static const double SHORTEST_LEFTOVER = 0.1;

/* Shares of the way from a stroke's first end to its second. It is empty if `from` is past `to`. */
typedef struct stretch {
    double from, to;
} stretch;

typedef struct tracer {
    kiln_batch *batch;
    const kiln_stroke *stroke;
    stretch open; /* all that may still be visible */
    KILN_LIST(stretch) hidden;
} tracer;

/* Keeps the part where a linear function, given at the stroke's ends, is not below 0. */
static bool narrow(stretch *part, double at_start, double at_end)
{
    if (at_start < 0 && at_end < 0) {
        return false;
    }
    if (at_start < 0) {
        part->from = kiln_greater(part->from, at_start / (at_start - at_end));
    } else if (at_end < 0) {
        part->to = kiln_lesser(part->to, at_start / (at_start - at_end));
    }
    return part->from < part->to;
}

static bool clip_to_picture(tracer *self)
{
    const uint32_t *size = self->batch->view->lens->opts->size;
    const kiln_vec3 *ends = self->stroke->ends;
    self->open = (stretch){0, 1};
    return narrow(&self->open, ends[0].x, ends[1].x) && narrow(&self->open, ends[0].y, ends[1].y) &&
           narrow(&self->open, size[0] - ends[0].x, size[0] - ends[1].x) &&
           narrow(&self->open, size[1] - ends[0].y, size[1] - ends[1].y);
}

static kiln_vec3 point_along(const kiln_stroke *stroke, double share)
{
    return kiln_add(kiln_scaled(stroke->ends[0], 1 - share), kiln_scaled(stroke->ends[1], share));
}

static kiln_bvh_bounds box_of_open_part(const tracer *self)
{
    kiln_vec3 a = point_along(self->stroke, self->open.from);
    kiln_vec3 b = point_along(self->stroke, self->open.to);
    return (kiln_bvh_bounds){(float)kiln_lesser(a.x, b.x), (float)kiln_lesser(a.y, b.y),
                             (float)kiln_greater(a.x, b.x), (float)kiln_greater(a.y, b.y),
                             (float)kiln_greater(a.z, b.z)};
}

/* The face is widened a little, so that nothing shows through the seam between two. */
static bool find_hidden_part(const tracer *self, const kiln_face *face, stretch *part)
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
    double slack = kiln_depth_slack(self->batch->view, face);
    return narrow(part, a.z - kiln_depth_at(face, a.x, a.y) - slack,
                  b.z - kiln_depth_at(face, b.x, b.y) - slack);
}

static bool gather_hidden_parts(tracer *self)
{
    kiln_batch *batch = self->batch;
    kiln_bvh_traversal search;
    kiln_start_traversal(batch->tree, &search);
    kiln_bvh_bounds box = box_of_open_part(self);
    self->hidden.count = 0;
    while (self->open.from < self->open.to) {
        uint32_t face = kiln_next_face(batch->tree, &search, &box, &batch->steps);
        stretch part;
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
    return kiln_may_go_on(batch, false);
}

static bool keep_stretch(const tracer *self, double from, double to)
{
    kiln_vec3 a = point_along(self->stroke, from);
    kiln_vec3 b = point_along(self->stroke, to);
    if (from >= to || (to - from < 0.9 && hypot(b.x - a.x, b.y - a.y) < SHORTEST_LEFTOVER)) {
        return true;
    }
    kiln_vector_shape shape = {.point_count = self->stroke->is_dot ? 1 : 2,
                               .color = self->stroke->color,
                               .depth = (float)kiln_greater(a.z, b.z)};
    return kiln_add_shape(self->batch, (kiln_point[]){{a.x, a.y}, {b.x, b.y}}, shape);
}

static int by_start(const void *a, const void *b)
{
    double first = ((const stretch *)a)->from;
    double second = ((const stretch *)b)->from;
    return (first > second) - (first < second);
}

static bool keep_gaps(tracer *self)
{
    if (self->hidden.count > 1) {
        qsort(self->hidden.items, self->hidden.count, sizeof *self->hidden.items, by_start);
    }
    double from = self->open.from;
    for (size_t i = 0; i < self->hidden.count; i++) {
        if (!keep_stretch(self, from, kiln_lesser(self->hidden.items[i].from, self->open.to))) {
            return false;
        }
        from = kiln_greater(from, self->hidden.items[i].to);
    }
    return keep_stretch(self, from, self->open.to);
}

bool kiln_find_visible_strokes(kiln_batch *batch)
{
    tracer self = {.batch = batch};
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++) {
        self.stroke = &batch->view->strokes.items[batch->first + i];
        ok = !clip_to_picture(&self) || (gather_hidden_parts(&self) && keep_gaps(&self));
    }
    return ok;
}
