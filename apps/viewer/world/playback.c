/* The scene's one clock, and the pose and bounds that follow from it. */
#include "world/world.h"

enum { BOUNDS_SAMPLES = 8, DEFAULT_FRAME_RATE = 30 };

static bool is_steerable(const world *self, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(self->scene);
    return camera < runtime->viewpoints.count &&
           runtime->viewpoints.items[camera].mover != KILN_NONE;
}

steering *find_steering(world *self, uint32_t camera)
{
    bool ok = is_steerable(self, camera);
    while (ok && self->steerings.count <= camera) {
        ok = KILN_APPEND(&self->arena, &self->steerings, (steering){0});
    }
    return ok ? &self->steerings.items[camera] : NULL;
}

kiln_kinematics steered_kinematics(const world *self, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(self->scene);
    const steering *by = &self->steerings.items[camera];
    kiln_kinematics steered = runtime->kinematics.items[runtime->viewpoints.items[camera].mover];
    steered.position = kiln_add(steered.position, by->position);
    steered.degrees = kiln_add(steered.degrees, by->degrees);
    steered.kind =
        (steered.kind == KILN_ORBIT_YXZ) != by->swaps_mode ? KILN_ORBIT_YXZ : KILN_EULER_YXZ;
    return steered;
}

void apply_delta(kiln_transform *transform, const transform_delta *delta)
{
    kiln_vec3_store(kiln_add(kiln_vec3_of(transform->translation), delta->offset),
                    transform->translation);
    kiln_quat_store(kiln_quat_multiply(delta->rotation, kiln_quat_of(transform->rotation)),
                    transform->rotation);
    transform->scale[0] *= delta->factors.x;
    transform->scale[1] *= delta->factors.y;
    transform->scale[2] *= delta->factors.z;
}

void update_pose(world *self)
{
    kiln_pose_sample(self->pose, KILN_NONE, self->time);
    for (uint32_t i = 0; i < self->steerings.count; i++) {
        if (is_steerable(self, i)) {
            kiln_kinematics steered = steered_kinematics(self, i);
            self->pose->local[steered.node] = kiln_kinematics_at(
                &steered, &self->scene->nodes[steered.node].transform, self->time);
        }
    }
    if (self->has_preview) {
        apply_delta(&self->pose->local[selected_transform_node(self)], &self->preview);
    }
    if (self->has_preview || self->steerings.count) {
        kiln_pose_update(self->pose);
    }
    if (self->has_preview && self->preview.rotation.w == 1 &&
        kiln_aim_nodes(kiln_runtime_of(self->scene), self->pose)) {
        kiln_pose_update(self->pose);
    }
    self->revision++;
    self->pose_count++;
}

kiln_aabb entity_bounds(const world *self, uint32_t entity)
{
    const kiln_entity *own = entity_at(self, entity);
    uint32_t end = own && own->end < self->outline->entities.count ? entity_at(self, own->end)->node
                                                                   : self->scene->node_count;
    return kiln_measure_nodes(self->pose, self->mesh_bounds, own ? own->node : 0, end);
}

void measure_world(world *self)
{
    bool moves = kiln_has_motion(kiln_runtime_of(self->scene));
    self->bounds = kiln_aabb_empty();
    for (int i = 0; i <= (moves ? BOUNDS_SAMPLES : 0); i++) {
        kiln_pose_sample(self->pose, KILN_NONE, world_duration(self) * i / BOUNDS_SAMPLES);
        self->bounds = kiln_aabb_union(self->bounds, entity_bounds(self, KILN_NONE));
    }
    update_pose(self);
}

double world_duration(const world *self)
{
    return kiln_runtime_of(self->scene)->duration;
}

/* While paused, an entity's keyframes get room for later ones. */
double timeline_length(const world *self)
{
    const double spare_seconds = 5;
    const bool has_keyframes =
        selected_entity(self) && kiln_tree_get(selected_entity(self)->keys, "keyframes");
    return world_duration(self) + (has_keyframes && !self->is_playing ? spare_seconds : 0);
}

double timeline_time(const world *self)
{
    double duration = world_duration(self);
    return duration > 0 && self->time > timeline_length(self) ? fmod(self->time, duration)
                                                              : self->time;
}

double frame_rate(const world *self)
{
    const kiln_entity *entity = selected_entity(self);
    bool has_clip = entity && entity->clip != KILN_NONE;
    double rate = has_clip ? entity->model->clips[entity->clip].frame_rate : 0;
    return rate > 0 ? rate : DEFAULT_FRAME_RATE;
}

void seek_world(world *self, double seconds)
{
    self->time = fmax(seconds, 0);
    update_pose(self);
}

void step_frames(world *self, int count)
{
    double rate = frame_rate(self);
    double shown = timeline_time(self);
    self->is_playing = false;
    seek_world(self, self->time - shown + (nearbyint(shown * rate) + count) / rate);
}

bool advance_world(world *self, double seconds)
{
    if (!self->is_playing || self->has_preview || world_duration(self) == 0) {
        return false;
    }
    bool moves = kiln_has_motion(kiln_runtime_of(self->scene));
    self->time += seconds * self->speed;
    if (moves) {
        update_pose(self);
    }
    return moves;
}
