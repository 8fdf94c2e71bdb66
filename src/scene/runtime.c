#include "scene/runtime.h"

#include "scene/store.h"

static const double DEFAULT_DURATION = 10;
static const double MAX_DURATION = 3600;
static const kiln_attenuation INVERSE_SQUARE = {{0, 0, 1}};

kiln_runtime *kiln_runtime_of(const kiln_scene *scene)
{
    return scene->store->runtime;
}

kiln_runtime *kiln_start_runtime(kiln_scene *scene)
{
    if (!scene->store->runtime) {
        scene->store->runtime = kiln_scene_alloc(scene, 1, sizeof(kiln_runtime));
    }
    return scene->store->runtime;
}

const kiln_shading *kiln_shading_of(const kiln_scene *scene, uint32_t material)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    if (!runtime || material >= runtime->shadings.count) {
        return NULL;
    }
    const kiln_shading *shading = &runtime->shadings.items[material];
    return shading->shader == KILN_NONE ? NULL : shading;
}

kiln_attenuation kiln_attenuation_of(const kiln_scene *scene, uint32_t light)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    return runtime && light < runtime->attenuations.count ? runtime->attenuations.items[light]
                                                          : INVERSE_SQUARE;
}

uint32_t kiln_draw_order_of(const kiln_scene *scene, uint32_t node)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    return runtime && node < runtime->draw_orders.count ? runtime->draw_orders.items[node] : 0;
}

bool kiln_is_single_sided(const kiln_scene *scene, uint32_t material)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    if (material != KILN_NONE && scene->materials[material].double_sided) {
        return false;
    }
    if (runtime) {
        return material < runtime->culled.count && runtime->culled.items[material];
    }
    return scene->source_format == KILN_FORMAT_GLB || scene->source_format == KILN_FORMAT_GLTF ||
           scene->source_format == KILN_FORMAT_VRM;
}

bool kiln_is_sky_shader(const kiln_shader *shader)
{
    return kiln_span_is(kiln_path_stem(kiln_span_of(shader->name)), "skybox");
}

bool kiln_is_sky_box(const kiln_scene *scene, uint32_t mesh)
{
    const kiln_shading *shading = kiln_shading_of(scene, scene->meshes[mesh].primitives->material);
    return shading && scene->mesh_count > 1 &&
           kiln_is_sky_shader(&kiln_runtime_of(scene)->shaders.items[shading->shader]);
}

bool kiln_set_shading(kiln_scene *scene, uint32_t material, kiln_shading shading)
{
    kiln_runtime *runtime = kiln_runtime_of(scene);
    while (runtime->shadings.count <= material) {
        if (!KILN_APPEND(kiln_scene_arena(scene), &runtime->shadings,
                         (kiln_shading){.shader = KILN_NONE})) {
            return false;
        }
    }
    runtime->shadings.items[material] = shading;
    return true;
}

bool kiln_set_attenuation(kiln_scene *scene, uint32_t light, kiln_attenuation attenuation)
{
    kiln_runtime *runtime = kiln_runtime_of(scene);
    while (runtime->attenuations.count <= light) {
        if (!KILN_APPEND(kiln_scene_arena(scene), &runtime->attenuations, INVERSE_SQUARE)) {
            return false;
        }
    }
    runtime->attenuations.items[light] = attenuation;
    return true;
}

bool kiln_set_culled(kiln_scene *scene, uint32_t material, bool is_culled)
{
    kiln_runtime *runtime = kiln_runtime_of(scene);
    while (is_culled && runtime->culled.count <= material) {
        if (!KILN_APPEND(kiln_scene_arena(scene), &runtime->culled, false)) {
            return false;
        }
    }
    if (material < runtime->culled.count) {
        runtime->culled.items[material] = is_culled;
    }
    return true;
}

bool kiln_set_draw_order(kiln_scene *scene, uint32_t node, uint32_t order)
{
    kiln_runtime *runtime = kiln_runtime_of(scene);
    while (runtime->draw_orders.count <= node) {
        if (!KILN_APPEND(kiln_scene_arena(scene), &runtime->draw_orders, 0)) {
            return false;
        }
    }
    runtime->draw_orders.items[node] = order;
    return true;
}

kiln_quat kiln_quat_from_euler_degrees(kiln_vec3 degrees)
{
    return kiln_quat_multiply(
        kiln_quat_from_axis_angle((kiln_vec3){0, 0, 1}, kiln_radians(degrees.z)),
        kiln_quat_multiply(
            kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0}, kiln_radians(degrees.y)),
            kiln_quat_from_axis_angle((kiln_vec3){1, 0, 0}, kiln_radians(degrees.x))));
}

kiln_vec3 kiln_euler_degrees_of(kiln_quat rotation)
{
    kiln_vec3 x = kiln_quat_rotate(rotation, (kiln_vec3){1, 0, 0});
    double level = hypot(x.x, x.y);
    double about_z = level > 1e-6 ? atan2(x.y, x.x) : 0;
    kiln_vec3 y =
        kiln_quat_rotate(kiln_quat_inverse(rotation), (kiln_vec3){-sin(about_z), cos(about_z), 0});
    kiln_vec3 radians = {atan2(-y.z, y.y), atan2(-x.z, level), about_z};

    /* The other solution reads better for a heading past 90 degrees: [0, 120, 0], not [180, 60,
     * 180]. */
    if (fabs(radians.x) + fabs(radians.z) > 1.5 * KILN_PI) {
        radians = (kiln_vec3){radians.x - copysign(KILN_PI, radians.x),
                              copysign(KILN_PI, radians.y) - radians.y,
                              radians.z - copysign(KILN_PI, radians.z)};
    }
    return kiln_add(kiln_scaled(radians, 180 / KILN_PI),
                    (kiln_vec3){0}); /* which clears a zero's sign */
}

kiln_quat kiln_quat_facing(kiln_vec3 eye, kiln_vec3 target, kiln_vec3 up)
{
    bool is_vertical = kiln_length(kiln_cross(kiln_subtract(target, eye), up)) == 0;
    kiln_matrix looking =
        kiln_matrix_look_at(eye, target, is_vertical ? (kiln_vec3){0, 0, -1} : up);
    kiln_transform parts;
    kiln_matrix_decompose(&looking, &parts);
    return kiln_quat_of(parts.rotation);
}

/* From the local transforms, since an earlier aim may have changed one above the node. */
static kiln_matrix world_matrix(const kiln_pose *pose, uint32_t node)
{
    kiln_matrix matrix = kiln_matrix_identity();
    for (; node != KILN_NONE; node = pose->scene->nodes[node].parent) {
        kiln_matrix local = kiln_matrix_of_transform(&pose->local[node]);
        matrix = kiln_matrix_multiply(&local, &matrix);
    }
    return matrix;
}

bool kiln_aim_nodes(const kiln_runtime *runtime, kiln_pose *pose)
{
    for (size_t i = 0; i < runtime->aims.count; i++) {
        const kiln_aim *aim = &runtime->aims.items[i];
        kiln_transform *local = &pose->local[aim->node];
        kiln_vec3 point = aim->point;
        kiln_vec3 up = {0, 1, 0};
        if (aim->target != KILN_NONE) {
            kiln_matrix parent = world_matrix(pose, pose->scene->nodes[aim->node].parent);
            kiln_matrix to_parent = kiln_matrix_inverse(&parent);
            kiln_matrix target = world_matrix(pose, aim->target);
            point = kiln_transform_point(&to_parent, kiln_column(&target, 3));
            up = kiln_transform_vector(&to_parent, up);
        }
        kiln_quat_store(kiln_quat_facing(kiln_vec3_of(local->translation), point, up),
                        local->rotation);
    }
    return runtime->aims.count > 0;
}

uint64_t kiln_aiming_cost(const kiln_scene *scene)
{
    const uint64_t level_cost = 16;
    const uint64_t enough = UINT32_MAX;
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    uint64_t cost = 0;
    for (size_t i = 0; i < 2 * runtime->aims.count && cost < enough / 8; i++) {
        const kiln_aim *aim = &runtime->aims.items[i / 2];
        for (uint32_t n = i % 2 ? aim->target : aim->node; n != KILN_NONE;
             n = scene->nodes[n].parent) {
            cost += level_cost;
        }
    }
    return cost < enough / 8 ? cost : enough;
}

static kiln_transform sun_transform(kiln_vec3 radians)
{
    kiln_vec3 direction = {cos(radians.y) * cos(radians.x), sin(radians.y) * cos(radians.x),
                           sin(radians.z)};
    kiln_matrix looking = kiln_matrix_look_at((kiln_vec3){0}, direction, (kiln_vec3){0, 1, 0});
    kiln_transform out;
    kiln_matrix_decompose(&looking, &out);
    out.scale[0] = out.scale[1] = out.scale[2] = kiln_length(direction);
    return out;
}

kiln_transform kiln_kinematics_at(const kiln_kinematics *mover, const kiln_transform *rest,
                                  double seconds)
{
    kiln_vec3 position = kiln_add(mover->position, kiln_scaled(mover->velocity, seconds));
    kiln_vec3 radians =
        kiln_scaled(kiln_add(mover->degrees, kiln_scaled(mover->spin, seconds)), kiln_radians(1));
    kiln_transform out = *rest;
    kiln_quat rotation;
    if (mover->kind == KILN_SUN_DIRECTION) {
        return sun_transform(radians);
    }
    if (mover->kind == KILN_SPIN_FROM_REST) {
        rotation = kiln_quat_multiply(
            kiln_quat_of(rest->rotation),
            kiln_quat_from_axis_angle(kiln_normalized(radians, (kiln_vec3){0, 1, 0}),
                                      kiln_length(radians)));
    } else {
        kiln_quat x = kiln_quat_from_axis_angle((kiln_vec3){1, 0, 0}, radians.x);
        kiln_quat y = kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0}, radians.y);
        rotation = kiln_quat_multiply(mover->kind == KILN_EULER_XYZ ? kiln_quat_multiply(x, y)
                                                                    : kiln_quat_multiply(y, x),
                                      kiln_quat_from_axis_angle((kiln_vec3){0, 0, 1}, radians.z));
    }
    kiln_quat_store(rotation, out.rotation);
    kiln_vec3_store(mover->kind == KILN_ORBIT_YXZ ? kiln_quat_rotate(rotation, position) : position,
                    out.translation);
    return out;
}

void kiln_retime_kinematics(kiln_kinematics *mover, kiln_transform *rest, double speed,
                            double offset)
{
    kiln_transform start = kiln_kinematics_at(mover, rest, offset);
    memcpy(start.scale, rest->scale, sizeof start.scale);
    *rest = start;
    mover->position = kiln_add(mover->position, kiln_scaled(mover->velocity, offset));
    if (mover->kind != KILN_SPIN_FROM_REST) {
        mover->degrees = kiln_add(mover->degrees, kiln_scaled(mover->spin, offset));
    }
    mover->velocity = kiln_scaled(mover->velocity, speed);
    mover->spin = kiln_scaled(mover->spin, speed);
}

double kiln_playback_time(const kiln_playback *play, double seconds)
{
    double time = play->offset + play->speed * seconds;
    if (!play->loops || play->length <= 0) {
        return time;
    }
    double wrapped = time - play->length * floor(time / play->length);
    return wrapped == 0 && time > 0 && seconds > 0 && play->shows_last_key ? play->length : wrapped;
}

double kiln_duration_of(const kiln_scene *scene, uint32_t clip)
{
    if (clip != KILN_NONE) {
        return kiln_clip_duration(&scene->clips[clip]);
    }
    return kiln_runtime_of(scene) ? kiln_runtime_of(scene)->duration : 0;
}

static bool uses_time(const kiln_shader *shader)
{
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        if (shader->stages[i] && strstr(shader->stages[i], "time")) {
            return true;
        }
    }
    return false;
}

bool kiln_has_motion(const kiln_runtime *runtime)
{
    bool moves = false;
    for (size_t i = 0; !moves && i < runtime->playbacks.count; i++) {
        moves = runtime->playbacks.items[i].speed * runtime->playbacks.items[i].length > 0;
    }
    for (size_t i = 0; !moves && i < runtime->kinematics.count; i++) {
        moves = kiln_length(runtime->kinematics.items[i].spin) +
                    kiln_length(runtime->kinematics.items[i].velocity) >
                0;
    }
    for (size_t i = 0; !moves && i < runtime->shaders.count; i++) {
        moves = uses_time(&runtime->shaders.items[i]);
    }
    return moves;
}

double kiln_natural_duration(const kiln_runtime *runtime)
{
    double duration = 0;
    for (size_t i = 0; i < runtime->playbacks.count; i++) {
        const kiln_playback *play = &runtime->playbacks.items[i];
        duration = fmax(duration, play->speed > 0 ? play->length / play->speed : 0);
    }
    for (size_t i = 0; i < runtime->kinematics.count; i++) {
        const kiln_kinematics *mover = &runtime->kinematics.items[i];
        double rate = kiln_length(mover->spin);
        duration = fmax(duration, rate > 0 ? fmin(360 / rate, DEFAULT_DURATION) : 0);
        duration = fmax(duration, kiln_length(mover->velocity) > 0 ? DEFAULT_DURATION : 0);
    }
    for (size_t i = 0; duration == 0 && i < runtime->shaders.count; i++) {
        duration = uses_time(&runtime->shaders.items[i]) ? DEFAULT_DURATION : 0;
    }
    return duration == 0 && runtime->sounds.count ? DEFAULT_DURATION : fmin(duration, MAX_DURATION);
}
