#include "actor.h"
#include "scene/hierarchy.h"

#include "anim/frames.h"

enum { REACH_SAMPLES = 8, SCENE_FRAME_RATE = 30 };

kiln_transform transform_of(const placing *value)
{
    kiln_transform out;
    memcpy(out.translation, value->position, sizeof out.translation);
    memcpy(out.scale, value->scale, sizeof out.scale);
    kiln_quat_store(kiln_quat_from_euler_degrees(kiln_vec3_of(value->degrees)), out.rotation);
    return out;
}

placing placing_of(const kiln_transform *transform)
{
    kiln_quat turn = kiln_quat_of(transform->rotation);
    kiln_vec3 x = kiln_quat_rotate(turn, (kiln_vec3){1, 0, 0});
    double level = hypot(x.x, x.y);
    double about_z = level > 1e-6 ? atan2(x.y, x.x) : 0;
    kiln_vec3 y =
        kiln_quat_rotate(kiln_quat_inverse(turn), (kiln_vec3){-sin(about_z), cos(about_z), 0});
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

static bool is_overkills(const actor *self, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(self->scene);
    return runtime && camera < runtime->viewpoints.count &&
           runtime->viewpoints.items[camera].mover != KILN_NONE;
}

steering *find_steering(actor *self, uint32_t camera)
{
    bool ok = is_overkills(self, camera);
    while (ok && self->steerings.count <= camera) {
        ok = KILN_APPEND(&self->arena, &self->steerings, (steering){0});
    }
    return ok ? &self->steerings.items[camera] : NULL;
}

kiln_mover steered_mover(const actor *self, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(self->scene);
    const steering *by = &self->steerings.items[camera];
    kiln_mover mover = runtime->movers.items[runtime->viewpoints.items[camera].mover];
    mover.position = kiln_add(mover.position, by->position);
    mover.degrees = kiln_add(mover.degrees, by->degrees);
    mover.kind = (mover.kind == KILN_ORBIT_YXZ) != by->swaps_mode ? KILN_ORBIT_YXZ : KILN_EULER_YXZ;
    return mover;
}

static void pose_unplaced(actor *self, double time)
{
    kiln_pose_sample(self->pose, self->clip, time);
    for (uint32_t i = 0; i < self->steerings.count; i++) {
        if (is_overkills(self, i)) {
            kiln_mover mover = steered_mover(self, i);
            self->pose->local[mover.node] =
                kiln_mover_at(&mover, &self->scene->nodes[mover.node].transform, time);
        }
    }
    for (size_t i = 0; i < self->edits.count; i++) {
        const node_edit *edit = &self->edits.items[i];
        if (edit->node != KILN_NONE) {
            self->pose->local[edit->node] = transform_of(&edit->value);
        }
    }
    if (self->edits.count || self->steerings.count) {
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

/* A scene file may place a mesh so many times that looking at each vertex would take seconds. */
static kiln_aabb rough_bounds(const actor *self)
{
    const kiln_scene *scene = self->scene;
    kiln_arena arena = {.budget = self->arena.budget};
    kiln_aabb *boxes = kiln_alloc(&arena, scene->mesh_count, sizeof *boxes);
    const bool *hidden = kiln_hidden_nodes(&arena, scene);
    kiln_aabb all = kiln_aabb_empty();
    for (uint32_t m = 0; boxes && m < scene->mesh_count; m++) {
        boxes[m] =
            kiln_is_sky_box(scene, m) ? kiln_aabb_empty() : kiln_mesh_aabb(&scene->meshes[m]);
    }
    for (uint32_t n = 0; boxes && hidden && n < scene->node_count; n++) {
        if (scene->nodes[n].mesh != KILN_NONE && !hidden[n]) {
            all = kiln_aabb_union(all, kiln_posed_aabb(self->pose, n, boxes[scene->nodes[n].mesh]));
        }
    }
    kiln_arena_free(&arena);
    return all;
}

kiln_aabb actor_bounds(const actor *self)
{
    double min[3];
    double max[3];
    if (kiln_runtime_of(self->scene)) {
        return rough_bounds(self);
    }
    if (kiln_pose_bounds(self->pose, min, max)) {
        return (kiln_aabb){kiln_vec3_of(min), kiln_vec3_of(max)};
    }
    kiln_aabb joints = kiln_aabb_empty();
    for (uint32_t n = 0; n < self->scene->node_count; n++) {
        kiln_vec3 point = kiln_column(&self->pose->world[n], 3);
        joints = kiln_aabb_union(joints, (kiln_aabb){point, point});
    }
    return joints;
}

void measure_actor(actor *self)
{
    double duration = actor_duration(self);
    self->reach = kiln_aabb_empty();
    for (int i = 0; i <= (duration > 0 ? REACH_SAMPLES : 0); i++) {
        pose_unplaced(self, duration * i / REACH_SAMPLES);
        self->reach = kiln_aabb_union(self->reach, actor_bounds(self));
    }
    pose_actor(self);
}

kiln_aabb actor_reach(const actor *self)
{
    kiln_matrix place = place_matrix(self);
    return kiln_aabb_transform(&place, self->reach);
}

double actor_duration(const actor *self)
{
    return kiln_duration_of(self->scene, self->clip);
}

bool runs_endlessly(const actor *self)
{
    return self->clip == KILN_NONE && actor_duration(self) > 0;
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
    self->time = self->is_playing && !runs_endlessly(self) && self->time >= actor_duration(self)
                     ? 0
                     : self->time;
}

void advance_actor(actor *self, double seconds)
{
    double duration = actor_duration(self);
    self->time += seconds * self->speed;
    if (runs_endlessly(self)) {
        self->is_playing = true;
    } else if (self->loops && duration > 0) {
        self->time -= duration * floor(self->time / duration);
    } else {
        self->is_playing = self->time < duration;
        self->time = kiln_clamp(self->time, 0, duration);
    }
    pose_actor(self);
}

void step_frames(actor *self, int count)
{
    bool is_endless = runs_endlessly(self);
    if (is_endless || self->clip != KILN_NONE) {
        double rate =
            is_endless ? SCENE_FRAME_RATE : kiln_find_frames(&self->scene->clips[self->clip]).rate;
        self->time = kiln_clamp((nearbyint(self->time * rate) + count) / rate, 0,
                                is_endless ? INFINITY : actor_duration(self));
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
