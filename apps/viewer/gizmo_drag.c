/* Turning a drag of the gizmo, or a press of an arrow key, into a change of the selection. */
#include "viewer.h"

/* Dragging this many of the window's units doubles a uniform scale. */
static const double UNITS_PER_DOUBLING = 100;

/* Kept apart from the groups that ui_gesture() gives. */
static const uint32_t NUDGE_GROUPS = 1U << 31;

void start_gizmo_drag(viewer *self, gizmo_handle handle)
{
    gizmo_frame frame;
    finish_loading(&self->world);
    if (find_gizmo(self, &frame)) {
        self->gizmo =
            (gizmo_drag){.handle = handle,
                         .frame = frame,
                         .start = selected_transform(&self->world),
                         .last = {(float)self->pressed_at[0], (float)self->pressed_at[1]}};
        self->world.preview = NO_DELTA;
        self->world.has_preview = self->shows_gizmo = true;
    }
}

static kiln_matrix parent_to_world(const world *all)
{
    const uint32_t parent = all->scene->nodes[selected_transform_node(all)].parent;
    return parent == KILN_NONE ? kiln_matrix_identity() : all->pose->world[parent];
}

static kiln_vec3 in_parent_space(const world *all, kiln_vec3 vector)
{
    const kiln_matrix matrix = parent_to_world(all);
    const kiln_matrix inverse = kiln_matrix_inverse(&matrix);
    return kiln_transform_vector(&inverse, vector);
}

/* How far along the axis lies the point of it that is nearest to the pointer's ray. */
static double distance_along(const viewer *self, kiln_vec3 axis, const double pointer[2])
{
    const pointer_ray ray = ray_at(self, pointer);
    const kiln_vec3 normal = kiln_cross(ray.direction, kiln_cross(axis, ray.direction));
    return kiln_dot(kiln_subtract(ray.origin, self->gizmo.frame.origin), normal) /
           kiln_dot(axis, normal);
}

/* Returns false where the pointer is too near the horizon to give a point. */
static bool meet_ground(const viewer *self, const double pointer[2], kiln_vec3 *out)
{
    const pointer_ray ray = ray_at(self, pointer);
    const double distance = (self->gizmo.frame.origin.y - ray.origin.y) / ray.direction.y;
    *out = kiln_add(ray.origin, kiln_scaled(ray.direction, distance));
    return fabs(ray.direction.y) > 0.02 && distance > 0;
}

static kiln_vec3 move_on_ground(const viewer *self)
{
    kiln_vec3 from;
    kiln_vec3 to;
    if (meet_ground(self, self->pressed_at, &from) && meet_ground(self, self->pointer, &to)) {
        return (kiln_vec3){to.x - from.x, 0, to.z - from.z};
    }
    const double unit = unit_size_at(self, self->gizmo.frame.origin);
    const kiln_vec3 right =
        kiln_normalized(kiln_column(&self->view.camera_to_world, 0), unit_axis(0));
    const kiln_vec3 away = kiln_cross(unit_axis(1), right);
    const kiln_vec3 move = kiln_add(kiln_scaled(right, self->pointer[0] - self->pressed_at[0]),
                                    kiln_scaled(away, self->pressed_at[1] - self->pointer[1]));
    return (kiln_vec3){unit * move.x, 0, unit * move.z};
}

static double rounded(double value, double step)
{
    return step * nearbyint(value / step);
}

/* Without snapping, values are rounded to the power of ten below a pixel, so the file stays tidy.
 */
static void preview_move(viewer *self, bool snaps)
{
    gizmo_drag *drag = &self->gizmo;
    const kiln_vec3 axis = unit_axis(drag->handle.axis);
    kiln_vec3 move = drag->handle.kind == MOVE_ON_GROUND
                         ? move_on_ground(self)
                         : kiln_scaled(axis, distance_along(self, axis, self->pointer) -
                                                 distance_along(self, axis, self->pressed_at));
    const double pixel = kiln_length(
        in_parent_space(&self->world, kiln_scaled(axis, unit_size_at(self, drag->frame.origin))));
    const double step = snaps ? self->snap_steps[POSITION] : pow(10, floor(log10(pixel)));
    double offset[3];
    double now[3];
    move = in_parent_space(&self->world, move);
    kiln_vec3_store(move, offset);
    for (size_t i = 0; i < 3; i++) {
        const double start = drag->start.values[POSITION][i];
        now[i] =
            fabs(offset[i]) > 1e-6 * kiln_length(move) ? rounded(start + offset[i], step) : start;
        offset[i] = now[i] - start;
    }
    if (isfinite(offset[0] + offset[1] + offset[2])) {
        self->world.preview.offset = kiln_vec3_of(offset);
        snprintf(drag->caption, sizeof drag->caption, "%.4g   %.4g   %.4g", now[0] + 0.0,
                 now[1] + 0.0, now[2] + 0.0);
    }
}

/* A ring that is seen nearly edge on follows the pointer along itself, and any other around its
 * centre. */
static double angle_moved(const viewer *self, kiln_vec3 axis, ui_point from, ui_point to)
{
    const gizmo_frame *frame = &self->gizmo.frame;
    ui_point centre;
    ui_point ahead;
    project(self, frame->origin, &centre);
    const kiln_vec3 to_eye =
        kiln_scaled(ray_at(self, (double[]){centre.x, centre.y}).direction, -1);
    const double facing = kiln_dot(axis, to_eye);
    if (fabs(facing) < 0.5) {
        project(self, kiln_add(frame->origin, kiln_scaled(kiln_cross(axis, to_eye), frame->size)),
                &ahead);
        const kiln_vec3 along = {ahead.x - centre.x, ahead.y - centre.y, 0};
        return kiln_dot((kiln_vec3){to.x - from.x, to.y - from.y, 0}, along) /
               kiln_dot(along, along);
    }
    const kiln_vec3 a = {from.x - centre.x, centre.y - from.y, 0};
    const kiln_vec3 b = {to.x - centre.x, centre.y - to.y, 0};
    return atan2(kiln_cross(a, b).z, kiln_dot(a, b)) * (facing > 0 ? 1 : -1);
}

static void preview_rotation(viewer *self, bool snaps)
{
    gizmo_drag *drag = &self->gizmo;
    const kiln_vec3 axis = unit_axis(drag->handle.axis);
    const ui_point now = {(float)self->pointer[0], (float)self->pointer[1]};
    const kiln_matrix parent = parent_to_world(&self->world);
    drag->angle += angle_moved(self, axis, drag->last, now);
    drag->last = now;
    const double degrees =
        rounded(drag->angle / kiln_radians(1), snaps ? self->snap_steps[ROTATION] : 1);
    const double handedness = kiln_matrix_determinant(&parent) < 0 ? -1 : 1;
    self->world.preview.rotation =
        kiln_quat_from_axis_angle(kiln_normalized(in_parent_space(&self->world, axis), axis),
                                  handedness * kiln_radians(degrees));
    snprintf(drag->caption, sizeof drag->caption, "%.4g\xC2\xB0", degrees + 0.0);
}

static void preview_scale(viewer *self, bool snaps)
{
    gizmo_drag *drag = &self->gizmo;
    const kiln_vec3 axis = drag->frame.own_axes[drag->handle.axis];
    const double start = drag->start.values[SCALE][drag->handle.axis];
    const double travel =
        self->pointer[0] - self->pressed_at[0] + self->pressed_at[1] - self->pointer[1];
    double factor = drag->handle.kind == SCALE_UNIFORMLY
                        ? exp2(travel / (UNITS_PER_DOUBLING * self->scale))
                        : distance_along(self, axis, self->pointer) /
                              distance_along(self, axis, self->pressed_at);
    const double size = fabs(start) * kiln_clamp(factor, 1e-2, 1e3);
    const double step = snaps ? self->snap_steps[SCALE] : pow(10, floor(log10(size)) - 2);
    factor = start == 0 ? 1 : fmax(rounded(size, step), step) / fabs(start);
    double factors[3];
    for (size_t i = 0; i < 3; i++) {
        factors[i] = drag->handle.kind == SCALE_UNIFORMLY || i == drag->handle.axis ? factor : 1;
    }
    self->world.preview.factors = kiln_vec3_of(factors);
    snprintf(drag->caption, sizeof drag->caption, "scale %.4g", start * factor);
}

void continue_gizmo_drag(viewer *self, bool inverts_snapping)
{
    const gizmo_handle_kind kind = self->gizmo.handle.kind;
    const bool snaps = self->snaps != inverts_snapping;
    if (!self->world.has_preview) {
        return;
    }
    if (kind == MOVE_ON_AXIS || kind == MOVE_ON_GROUND) {
        preview_move(self, snaps);
    } else if (kind == ROTATE_ABOUT_AXIS) {
        preview_rotation(self, snaps);
    } else {
        preview_scale(self, snaps);
    }
    update_pose(&self->world);
}

void end_gizmo_drag(viewer *self, bool commits)
{
    world *all = &self->world;
    self->gizmo.handle.kind = NO_HANDLE;
    if (all->has_preview && commits) {
        change_transform(all, &all->preview, 0);
    } else if (all->has_preview) {
        all->has_preview = false;
        update_pose(all);
    }
}

/* The step follows the world axis that is nearest to the direction on screen. */
void nudge_selection(viewer *self, kiln_vec3 direction)
{
    world *all = &self->world;
    gizmo_frame frame;
    finish_loading(all);
    if (!find_gizmo(self, &frame)) {
        return;
    }
    const kiln_vec3 seen = kiln_column(&self->view.camera_to_world, 0);
    const kiln_vec3 right = fabs(seen.x) >= fabs(seen.z) ? (kiln_vec3){copysign(1, seen.x), 0, 0}
                                                         : (kiln_vec3){0, 0, copysign(1, seen.z)};
    const double step = self->snaps ? self->snap_steps[POSITION]
                                    : pow(10, nearbyint(log10(fmax(frame.size / 12, 1e-6))));
    kiln_vec3 move = kiln_add(kiln_scaled(right, direction.x),
                              kiln_scaled(kiln_cross(unit_axis(1), right), direction.z));
    move.y = direction.y;
    transform_delta delta = NO_DELTA;
    delta.offset = in_parent_space(all, kiln_scaled(move, step));
    change_transform(all, &delta, NUDGE_GROUPS | self->nudge_group);
}
