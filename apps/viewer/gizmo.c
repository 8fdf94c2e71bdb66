/* The shape of the gizmo: arrows that move, rings that rotate and squares that scale, all at once.
 */
#include "viewer.h"

/* In the window's units. */
enum { GIZMO_SIZE = 80, GRAB_DISTANCE = 7, RING_SEGMENTS = 48 };

/* In gizmo sizes. */
static const double ARROW_START = 0.2, ARROW_END = 1.35, RING_RADIUS = 0.95, SQUARE_DISTANCE = 0.68;
static const double GROUND_START = 0.22, GROUND_END = 0.48;

static const uint32_t AXIS_COLORS[] = {0xF0524FFF, 0x7CD044FF, 0x4C94FFFF};
static const uint32_t ACTIVE_COLOR = 0xFFE14DFF;

/* The earlier ones win where they overlap. */
static const gizmo_handle HANDLES[] = {
    {SCALE_UNIFORMLY, 0},   {SCALE_ON_AXIS, 0},     {SCALE_ON_AXIS, 1},    {SCALE_ON_AXIS, 2},
    {MOVE_ON_AXIS, 0},      {MOVE_ON_AXIS, 1},      {MOVE_ON_AXIS, 2},     {MOVE_ON_GROUND, 1},
    {ROTATE_ABOUT_AXIS, 0}, {ROTATE_ABOUT_AXIS, 1}, {ROTATE_ABOUT_AXIS, 2}};

/* A handle on screen: a point, a line through its points, or for the ground a filled square. */
typedef struct handle_shape {
    size_t count; /* 0 if it is not seen */
    ui_point points[RING_SEGMENTS + 1];
} handle_shape;

bool find_gizmo(const viewer *self, gizmo_frame *out)
{
    const uint32_t node = selected_transform_node(&self->world);
    if (node == KILN_NONE) {
        return false;
    }
    const kiln_matrix *matrix = &self->world.pose->world[node];
    out->origin = kiln_column(matrix, 3);
    for (size_t i = 0; i < 3; i++) {
        out->own_axes[i] = kiln_normalized(kiln_column(matrix, i), unit_axis(i));
    }
    out->size = GIZMO_SIZE * self->scale * unit_size_at(self, out->origin);
    return true;
}

static bool is_shown(const viewer *self, gizmo_frame *frame)
{
    return self->shows_gizmo && !self->is_freelook && find_gizmo(self, frame) &&
           project(self, frame->origin, &(ui_point){0});
}

static bool add_point(const viewer *self, const gizmo_frame *frame, kiln_vec3 offset,
                      handle_shape *shape)
{
    return project(self, kiln_add(frame->origin, kiln_scaled(offset, frame->size)),
                   &shape->points[shape->count++]);
}

/* Only the half that faces the camera is shown, unless the ring is seen from the front. */
static bool add_ring(const viewer *self, const gizmo_frame *frame, size_t axis, kiln_vec3 to_eye,
                     handle_shape *shape)
{
    const kiln_vec3 u = unit_axis((axis + 1) % 3);
    const kiln_vec3 v = unit_axis((axis + 2) % 3);
    const double middle = atan2(kiln_dot(to_eye, v), kiln_dot(to_eye, u));
    const double sweep = fabs(kiln_dot(to_eye, unit_axis(axis))) > 0.9 ? 2 * KILN_PI : KILN_PI;
    bool is_seen = true;
    for (int i = 0; i <= RING_SEGMENTS; i++) {
        const double angle = middle + sweep * ((double)i / RING_SEGMENTS - 0.5);
        is_seen &=
            add_point(self, frame,
                      kiln_scaled(kiln_add(kiln_scaled(u, cos(angle)), kiln_scaled(v, sin(angle))),
                                  RING_RADIUS),
                      shape);
    }
    return is_seen;
}

/* A handle that is seen end on or edge on could not be dragged with any precision, so it is hidden.
 */
static handle_shape shape_of(const viewer *self, const gizmo_frame *frame, gizmo_handle handle)
{
    ui_point centre;
    project(self, frame->origin, &centre);
    const kiln_vec3 to_eye =
        kiln_scaled(ray_at(self, (double[]){centre.x, centre.y}).direction, -1);
    const kiln_vec3 axis =
        handle.kind == SCALE_ON_AXIS ? frame->own_axes[handle.axis] : unit_axis(handle.axis);
    const double facing = fabs(kiln_dot(axis, to_eye));
    handle_shape shape = {0};
    bool is_seen = true;
    if (handle.kind == SCALE_UNIFORMLY) {
        is_seen = add_point(self, frame, (kiln_vec3){0}, &shape);
    } else if (handle.kind == SCALE_ON_AXIS) {
        is_seen =
            facing < 0.96 && add_point(self, frame, kiln_scaled(axis, SQUARE_DISTANCE), &shape);
    } else if (handle.kind == MOVE_ON_AXIS) {
        is_seen = facing < 0.99 && add_point(self, frame, kiln_scaled(axis, ARROW_START), &shape) &&
                  add_point(self, frame, kiln_scaled(axis, ARROW_END), &shape);
    } else if (handle.kind == MOVE_ON_GROUND) {
        for (size_t i = 0; i < 4; i++) {
            const kiln_vec3 corner = {i == 1 || i == 2 ? GROUND_END : GROUND_START, 0,
                                      i < 2 ? GROUND_START : GROUND_END};
            is_seen &= facing > 0.1 && add_point(self, frame, corner, &shape);
        }
    } else {
        is_seen = add_ring(self, frame, handle.axis, to_eye, &shape);
    }
    shape.count = is_seen ? shape.count : 0;
    return shape;
}

static double distance_to_segment(const double pointer[2], ui_point a, ui_point b)
{
    const kiln_vec3 along = {b.x - a.x, b.y - a.y, 0};
    const kiln_vec3 to = {pointer[0] - a.x, pointer[1] - a.y, 0};
    const double t = kiln_clamp(kiln_dot(to, along) / kiln_dot(along, along), 0, 1);
    return kiln_length(kiln_subtract(to, kiln_scaled(along, t)));
}

static double distance_to_shape(const handle_shape *shape, bool is_filled, const double pointer[2])
{
    double nearest = INFINITY;
    for (size_t i = 0; i < shape->count; i++) {
        const ui_point next =
            shape->points[is_filled ? (i + 2) % shape->count : i + (i + 1 < shape->count)];
        nearest = fmin(nearest, distance_to_segment(pointer, shape->points[i], next));
    }
    return nearest;
}

gizmo_handle handle_at(const viewer *self, const double pointer[2])
{
    gizmo_frame frame;
    gizmo_handle best = {NO_HANDLE, 0};
    double nearest = GRAB_DISTANCE * self->scale;
    for (size_t i = 0; i < KILN_COUNT_OF(HANDLES) && is_shown(self, &frame); i++) {
        const handle_shape shape = shape_of(self, &frame, HANDLES[i]);
        const double distance =
            distance_to_shape(&shape, HANDLES[i].kind == MOVE_ON_GROUND, pointer);
        if (distance < nearest && (!best.kind || best.kind == HANDLES[i].kind)) {
            nearest = distance;
            best = HANDLES[i];
        }
    }
    return best;
}

bool locate_handle(const viewer *self, gizmo_handle handle, ui_point *out)
{
    gizmo_frame frame;
    const handle_shape shape =
        is_shown(self, &frame) ? shape_of(self, &frame, handle) : (handle_shape){0};
    for (size_t i = shape.count; i-- > 0;) {
        const gizmo_handle found =
            handle_at(self, (double[]){shape.points[i].x, shape.points[i].y});
        if (found.kind == handle.kind && found.axis == handle.axis &&
            (shape.count <= 4 || i % 8 == 2)) {
            *out = shape.points[i];
            return true;
        }
    }
    return false;
}

static void draw_arrowhead(ui_point from, ui_point tip, float size, uint32_t color)
{
    const float length = hypotf(tip.x - from.x, tip.y - from.y);
    const ui_point along = {(tip.x - from.x) / length * size, (tip.y - from.y) / length * size};
    const ui_point corners[] = {
        {tip.x + along.x, tip.y + along.y},
        {tip.x - 1.6F * along.x - along.y, tip.y - 1.6F * along.y + along.x},
        {tip.x - 1.6F * along.x + along.y, tip.y - 1.6F * along.y - along.x}};
    ui_draw_polygon(corners, KILN_COUNT_OF(corners), color);
}

static void draw_square(ui_point at, float half, uint32_t color)
{
    const ui_point corners[] = {{at.x - half, at.y - half},
                                {at.x + half, at.y - half},
                                {at.x + half, at.y + half},
                                {at.x - half, at.y + half}};
    ui_draw_polygon(corners, KILN_COUNT_OF(corners), color);
}

static void draw_handle(const viewer *self, const handle_shape *shape, gizmo_handle_kind kind,
                        uint32_t color)
{
    if (shape->count == 1) {
        draw_square(shape->points[0], 6 * self->scale, 0x14161AC0);
        draw_square(shape->points[0], 4.5F * self->scale, color);
    } else if (kind == MOVE_ON_GROUND) {
        ui_draw_polygon(shape->points, shape->count, color & 0xFFFFFFB0);
    } else {
        for (size_t i = 1; i < shape->count; i++) {
            ui_draw_line(shape->points[i - 1], shape->points[i], color,
                         (kind == MOVE_ON_AXIS ? 2.5F : 2) * self->scale);
        }
    }
    if (kind == MOVE_ON_AXIS && shape->count) {
        draw_arrowhead(shape->points[0], shape->points[1], 6 * self->scale, color);
    }
}

void draw_gizmo(viewer *self)
{
    gizmo_frame frame;
    const bool is_dragged = self->gizmo.handle.kind != NO_HANDLE;
    gizmo_handle active = self->gizmo.handle;
    if (self->drag_button < 0 && !self->dialog && !ui_has_popup()) {
        active = handle_at(self, self->pointer);
    }
    for (size_t i = KILN_COUNT_OF(HANDLES); i-- > 0 && is_shown(self, &frame);) {
        const gizmo_handle each = HANDLES[i];
        const handle_shape shape = shape_of(self, &frame, each);
        const bool is_active = each.kind == active.kind && each.axis == active.axis;
        const uint32_t color = each.kind == SCALE_UNIFORMLY ? 0xF0F0F0FF : AXIS_COLORS[each.axis];
        if (is_active || !is_dragged) {
            draw_handle(self, &shape, each.kind, is_active ? ACTIVE_COLOR : color);
        }
    }
    if (is_dragged) {
        ui_draw_label((ui_point){(float)self->pointer[0] + 16 * self->scale,
                                 (float)self->pointer[1] + 16 * self->scale},
                      self->gizmo.caption);
    }
}
