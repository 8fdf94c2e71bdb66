/* The lights of a picture: a studio's, which go with the camera, or the scene's own. */
#include "render/frame.h"

static void set_color(float out[3], kiln_vec3 color, double factor)
{
    kiln_vec3_store_floats(kiln_scaled(color, factor), out);
}

/* `place` is a point, or for a directional light the direction to it. */
static float *add_light(render_lighting *lighting, kiln_vec3 place, bool is_point, kiln_vec3 color)
{
    float *light = lighting->lights[lighting->count++];
    kiln_vec3_store_floats(is_point ? place : kiln_normalized(place, (kiln_vec3){0, 1, 0}), light);
    light[3] = (float)is_point;
    kiln_vec3_store_floats(color, light + 4);
    light[7] = 1;
    return light;
}

static render_lighting studio_lighting(const kiln_render_view *view)
{
    static const kiln_vec3 directions[] = {
        {-0.5, 0.65, 0.7}, {0.85, 0.05, 0.5}, {0.3, 0.45, -0.85}};
    static const kiln_vec3 colors[] = {{2.25, 2.15, 2.0}, {0.5, 0.55, 0.62}, {1.1, 1.1, 1.15}};
    render_lighting lighting = {
        .sky = {0.36F, 0.38F, 0.42F}, .ground = {0.17F, 0.16F, 0.15F}, .has_sun = true};
    kiln_vec3_store_floats(kiln_column(&view->camera_to_world, 1), lighting.up);
    for (size_t i = 0; i < KILN_COUNT_OF(directions); i++) {
        add_light(&lighting, kiln_transform_vector(&view->camera_to_world, directions[i]), false,
                  colors[i]);
    }
    return lighting;
}

/* Returns how brightly it shines on the middle of the scene. */
static double add_scene_light(render_lighting *lighting, const kiln_light *source,
                              const kiln_matrix *world, const kiln_render_view *view)
{
    bool is_point = source->kind != KILN_LIGHT_DIRECTIONAL;
    kiln_vec3 color = kiln_scaled(kiln_vec3_of_floats(source->color), source->intensity);
    float *light = add_light(lighting, kiln_column(world, is_point ? 3 : 2), is_point, color);
    if (source->kind == KILN_LIGHT_SPOT) {
        double outer = cos((double)source->outer_angle);
        double scale = 1 / fmax(cos((double)source->inner_angle) - outer, 1e-3);
        light[7] = (float)(-outer * scale);
        kiln_vec3_store_floats(
            kiln_scaled(kiln_normalized(kiln_column(world, 2), (kiln_vec3){0}), -scale), light + 8);
    }
    double distance = is_point
                          ? fmax(kiln_length(kiln_subtract(kiln_column(world, 3), view->centre)),
                                 view->radius / 2)
                          : 1;
    return fmax(fmax(color.x, color.y), color.z) / (distance * distance);
}

/* Files give brightness in all kinds of units, so the exposure follows from the lights together.
 * Directional lights go first, and the first of them casts shadows. */
static render_lighting scene_lighting(kiln_context *ctx, const kiln_gpu_scene *model,
                                      const kiln_pose *pose, const kiln_render_view *view)
{
    const double faint = 0.02;
    render_lighting lighting = {.up = {0, 1, 0}};
    kiln_vec3 ambient = {faint, faint, faint};
    double brightness = 0;
    for (size_t i = 0; i < 2 * (size_t)model->scene->node_count; i++) {
        size_t node = i % model->scene->node_count;
        uint32_t index = model->hidden[node] ? KILN_NONE : model->scene->nodes[node].light;
        const kiln_light *light = index == KILN_NONE ? NULL : &model->scene->lights[index];
        if (!light || (light->kind == KILN_LIGHT_DIRECTIONAL) != (i == node)) {
            continue;
        }
        if (light->kind == KILN_LIGHT_AMBIENT) {
            ambient = kiln_add(
                ambient, kiln_scaled(kiln_vec3_of_floats(light->color), fmin(light->intensity, 1)));
        } else if (lighting.count < RENDER_MAX_LIGHTS) {
            lighting.has_sun |= i == node;
            brightness += add_scene_light(&lighting, light, &pose->world[node], view);
        } else {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "only %d lights shine at once", RENDER_MAX_LIGHTS);
        }
    }
    for (int i = 0; brightness > 0 && i < lighting.count; i++) {
        set_color(lighting.lights[i] + 4, kiln_vec3_of_floats(lighting.lights[i] + 4),
                  KILN_PI * sqrt(lighting.count) / brightness);
    }
    set_color(lighting.sky, ambient, 1);
    set_color(lighting.ground, ambient, 1);
    return lighting;
}

static bool add_phong_light(render_frame *frame, const kiln_light *source, const kiln_matrix *world,
                            kiln_attenuation attenuation)
{
    bool is_sun = source->kind == KILN_LIGHT_DIRECTIONAL;
    render_phong_light light = {
        {[8] = attenuation.terms[0], attenuation.terms[1], attenuation.terms[2]}};
    set_color(light.values, kiln_column(world, is_sun ? 2 : 3), is_sun ? -1 : 1);
    set_color(light.values + 4, kiln_vec3_of_floats(source->color), source->intensity);
    frame->sun = is_sun && !frame->lighting.has_sun ? light : frame->sun;
    return is_sun || KILN_APPEND(&frame->arena, &frame->point_lights, light);
}

/* In a scene file, an intensity of 1 shows a white surface as white. */
static bool add_runtime_light(render_frame *frame, const kiln_instance *instance, uint32_t node)
{
    const kiln_scene *scene = instance->model->scene;
    const kiln_light *source = &scene->lights[scene->nodes[node].light];
    const kiln_attenuation attenuation = kiln_attenuation_of(scene, scene->nodes[node].light);
    bool is_sun = source->kind == KILN_LIGHT_DIRECTIONAL;
    if (!add_phong_light(frame, source, &instance->pose->world[node], attenuation)) {
        return false;
    }
    if (frame->lighting.count == RENDER_MAX_LIGHTS) {
        kiln_warn(frame->renderer->ctx, KILN_WARNING_DROPPED,
                  kiln_in_file(frame->renderer->ctx->name), "only %d lights shine at once",
                  RENDER_MAX_LIGHTS);
        return true;
    }
    float *light = frame->lighting.lights[frame->lighting.count];
    double spread = is_sun ? 1 : kiln_square_term(attenuation);
    add_scene_light(&frame->lighting, source, &instance->pose->world[node], frame->view);
    set_color(light + 4, kiln_vec3_of_floats(light + 4), KILN_PI / spread);
    light[11] = is_sun ? 0 : (float)(attenuation.terms[0] / spread);
    frame->lighting.has_sun |= is_sun;
    return true;
}

/* Suns go first. Lights come in their file's order, which is not that of the nodes. */
static bool add_runtime_lights(render_frame *frame, const kiln_instance *instance, bool wants_suns)
{
    const kiln_scene *scene = instance->model->scene;
    uint32_t count = kiln_runtime_of(scene) ? scene->light_count : 0;
    uint32_t *nodes = kiln_alloc_zeroed(&frame->arena, count, sizeof *nodes); /* counted from 1 */
    for (uint32_t n = 0; nodes && count && n < scene->node_count; n++) {
        if (scene->nodes[n].light != KILN_NONE && !instance->model->hidden[n]) {
            nodes[scene->nodes[n].light] = n + 1;
        }
    }
    bool ok = nodes != NULL;
    for (uint32_t i = 0; ok && i < count; i++) {
        kiln_light_kind kind = scene->lights[i].kind;
        ok = !nodes[i] || kind == KILN_LIGHT_AMBIENT ||
             (kind == KILN_LIGHT_DIRECTIONAL) != wants_suns ||
             add_runtime_light(frame, instance, nodes[i] - 1);
    }
    return ok;
}

static bool runtime_lighting(render_frame *frame)
{
    const kiln_environment *environment =
        &kiln_runtime_of(frame->scene_file->model->scene)->environment;
    const render_lighting studio = studio_lighting(frame->view);
    frame->lighting = (render_lighting){.up = {0, 1, 0}};
    for (size_t i = 0; i < 2 * frame->instance_count; i++) {
        if (!add_runtime_lights(frame, &frame->instances[i % frame->instance_count],
                                i < frame->instance_count)) {
            return false;
        }
    }
    if (!frame->lighting.count && !environment->stays_dark) {
        frame->lighting = studio;
        set_color(frame->sun.values, kiln_vec3_of_floats(studio.lights[0]), -1);
        set_color(frame->sun.values + 4, kiln_vec3_of_floats(studio.lights[0] + 4), 0.3);
    }
    memcpy(frame->lighting.sky, environment->has_ambient ? environment->ambient : studio.sky,
           sizeof studio.sky);
    memcpy(frame->lighting.ground, environment->has_ambient ? environment->ambient : studio.ground,
           sizeof studio.ground);
    frame->lighting.has_sun &= !environment->lacks_shadows;
    return true;
}

bool kiln_render_gather_lights(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const kiln_instance *first = frame->instance_count ? frame->instances : NULL;
    if (!frame->scene_file) {
        frame->lighting =
            view->uses_scene_lights && first && first->model->scene->light_count
                ? scene_lighting(frame->renderer->ctx, first->model, first->pose, view)
                : studio_lighting(view);
    } else if (!runtime_lighting(frame)) {
        return false;
    }
    set_color(frame->lighting.sky, kiln_vec3_of_floats(frame->lighting.sky), view->ambient);
    set_color(frame->lighting.ground, kiln_vec3_of_floats(frame->lighting.ground), view->ambient);
    return true;
}
