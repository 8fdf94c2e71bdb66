#include "actor.h"

#include "process/frames.h"

enum { REACH_SAMPLES = 8 };

box empty_box(void)
{
    return (box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool is_empty_box(box b)
{
    return b.min.x > b.max.x;
}

box join_boxes(box a, box b)
{
    return (box){{fmin(a.min.x, b.min.x), fmin(a.min.y, b.min.y), fmin(a.min.z, b.min.z)},
                 {fmax(a.max.x, b.max.x), fmax(a.max.y, b.max.y), fmax(a.max.z, b.max.z)}};
}

kiln_vec3 box_centre(box b)
{
    return isfinite(b.min.x + b.min.y + b.min.z + b.max.x + b.max.y + b.max.z)
               ? kiln_scaled(kiln_add(b.min, b.max), 0.5)
               : (kiln_vec3){0};
}

/* Always a size that a camera can work with. */
double box_radius(box b)
{
    double radius = kiln_length(kiln_subtract(b.max, b.min)) / 2;
    return radius > 0 && isfinite(radius) ? radius : 1;
}

kiln_transform transform_of(const placing *value)
{
    static const kiln_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    kiln_transform out;
    kiln_quat turn = {0, 0, 0, 1};
    for (size_t i = 0; i < 3; i++) {
        turn = kiln_quat_multiply(kiln_quat_about(axes[i], kiln_radians(value->degrees[i])), turn);
        out.translation[i] = value->position[i];
        out.scale[i] = value->scale[i];
    }
    kiln_quat_store(turn, out.rotation);
    return out;
}

placing placing_of(const kiln_transform *transform)
{
    kiln_quat turn = kiln_quat_of(transform->rotation);
    kiln_vec3 x = kiln_quat_turn(turn, (kiln_vec3){1, 0, 0});
    double level = hypot(x.x, x.y);
    double about_z = level > 1e-6 ? atan2(x.y, x.x) : 0;
    kiln_vec3 y =
        kiln_quat_turn(kiln_quat_inverse(turn), (kiln_vec3){-sin(about_z), cos(about_z), 0});
    placing out;
    kiln_vec3_store(kiln_add(kiln_scaled((kiln_vec3){atan2(-y.z, y.y), atan2(-x.z, level), about_z},
                                         180 / KILN_PI),
                             (kiln_vec3){0}),
                    out.degrees);
    memcpy(out.position, transform->translation, sizeof out.position);
    memcpy(out.scale, transform->scale, sizeof out.scale);
    return out;
}

static kiln_matrix place_matrix(const actor *self)
{
    kiln_transform place = transform_of(&self->place);
    return kiln_matrix_of_transform(&place);
}

static void pose_unplaced(actor *self, double time)
{
    kiln_pose_sample(self->pose, self->clip, time);
    for (size_t i = 0; i < self->edits.count; i++) {
        const node_edit *edit = &self->edits.items[i];
        if (edit->node != KILN_NONE) {
            self->pose->local[edit->node] = transform_of(&edit->value);
        }
    }
    if (self->edits.count) {
        kiln_pose_update(self->pose);
    }
}

void pose_actor(actor *self)
{
    kiln_matrix place = place_matrix(self);
    pose_unplaced(self, self->time);
    for (uint32_t n = 0; n < self->scene->node_count; n++) {
        self->pose->world[n] = kiln_matrix_multiply(&place, &self->pose->world[n]);
    }
}

box actor_bounds(const actor *self)
{
    double min[3];
    double max[3];
    if (kiln_pose_bounds(self->pose, min, max)) {
        return (box){kiln_vec3_of(min), kiln_vec3_of(max)};
    }
    box joints = empty_box();
    for (uint32_t n = 0; n < self->scene->node_count; n++) {
        kiln_vec3 point = kiln_column(&self->pose->world[n], 3);
        joints = join_boxes(joints, (box){point, point});
    }
    return joints;
}

void measure_actor(actor *self)
{
    double duration = actor_duration(self);
    self->reach = empty_box();
    for (int i = 0; i <= (duration > 0 ? REACH_SAMPLES : 0); i++) {
        pose_unplaced(self, duration * i / REACH_SAMPLES);
        self->reach = join_boxes(self->reach, actor_bounds(self));
    }
    pose_actor(self);
}

box actor_reach(const actor *self)
{
    kiln_matrix place = place_matrix(self);
    const kiln_vec3 ends[] = {self->reach.min, self->reach.max};
    box out = empty_box();
    for (size_t i = 0; !is_empty_box(self->reach) && i < 8; i++) {
        kiln_vec3 corner = kiln_apply_to_point(
            &place, (kiln_vec3){ends[i % 2].x, ends[i / 2 % 2].y, ends[i / 4].z});
        out = join_boxes(out, (box){corner, corner});
    }
    return out;
}

double actor_duration(const actor *self)
{
    return self->clip == KILN_NONE ? 0 : kiln_clip_duration(&self->scene->clips[self->clip]);
}

void choose_clip(actor *self, uint32_t clip)
{
    self->clip = clip;
    self->time = 0;
    self->is_playing = actor_duration(self) > 0;
    measure_actor(self);
}

void toggle_playing(actor *self)
{
    if (self->clip == KILN_NONE && self->scene->clip_count) {
        choose_clip(self, 0);
        return;
    }
    self->is_playing = !self->is_playing && actor_duration(self) > 0;
    self->time = self->is_playing && self->time >= actor_duration(self) ? 0 : self->time;
}

void advance_actor(actor *self, double seconds)
{
    double duration = actor_duration(self);
    self->time += seconds * self->speed;
    if (self->loops && duration > 0) {
        self->time -= duration * floor(self->time / duration);
    } else {
        self->is_playing = self->time < duration;
        self->time = kiln_clamp(self->time, 0, duration);
    }
    pose_actor(self);
}

void step_frames(actor *self, int count)
{
    if (self->clip != KILN_NONE) {
        double rate = kiln_find_frames(&self->scene->clips[self->clip]).rate;
        self->time =
            kiln_clamp((nearbyint(self->time * rate) + count) / rate, 0, actor_duration(self));
        self->is_playing = false;
        pose_actor(self);
    }
}

node_edit *find_edit(const actor *self, uint32_t node)
{
    for (size_t i = 0; i < self->edits.count; i++) {
        if (self->edits.items[i].node == node) {
            return &self->edits.items[i];
        }
    }
    return NULL;
}

bool edit_node(actor *self, uint32_t node, placing value)
{
    node_edit *edit = find_edit(self, node);
    if (edit) {
        edit->value = value;
    } else {
        const char *name =
            kiln_span_copy(&self->arena, kiln_span_of(self->scene->nodes[node].name));
        if (!name || !KILN_APPEND(&self->arena, &self->edits, (node_edit){name, node, value})) {
            return false;
        }
    }
    measure_actor(self);
    return true;
}
