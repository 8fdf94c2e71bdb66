/* The lighting of a frame: an environment, and the studio's key light or the scene's own lights. */
#include "render/frame.h"

/* The key light turns with the camera, as the studio does. */
static const kiln_vec3 KEY_DIRECTION = {-0.5, 0.65, 0.7};
static const kiln_vec3 KEY_COLOR = {1.5, 1.46, 1.4};
static const kiln_vec3 PHONG_KEY_COLOR = {2.25F * 0.3, 2.15F * 0.3, 2.0F * 0.3};

static const double STUDIO_MEAN = 0.6;    /* its mean radiance */
static const double STUDIO_AS_FILL = 0.5; /* how much of it is added to a scene file's own lights */
static const double MIN_AMBIENT = 0.02;   /* with a model's own lights */

static kiln_vec3 grey(double level)
{
    return (kiln_vec3){level, level, level};
}

static void scale_color(float color[3], double factor)
{
    kiln_vec3_store_floats(kiln_scaled(kiln_vec3_of_floats(color), factor), color);
}

/* `right` is the direction in the world of the environment's +X, and is horizontal. */
static void set_environment(render_lighting *lighting, const kiln_gpu_environment *environment,
                            kiln_vec3 right, double strength)
{
    const float x = (float)right.x;
    const float z = (float)right.z;
    lighting->environment = environment;
    memcpy(lighting->world_to_environment, (const float[]){x, 0, -z, 0, 1, 0, z, 0, x},
           sizeof lighting->world_to_environment);
    kiln_vec3_store_floats(grey(strength), lighting->specular_tint);
    kiln_vec3_store_floats(grey(strength), lighting->diffuse_tint);
}

static bool set_studio(render_frame *frame, double strength)
{
    kiln_vec3 right = kiln_column(&frame->view->camera_to_world, 0);
    right.y = 0;
    set_environment(&frame->lighting, kiln_render_studio(frame->renderer),
                    kiln_normalized(right, (kiln_vec3){1, 0, 0}), strength);
    return frame->lighting.environment != NULL;
}

/* A uniform ambient light replaces the environment's diffuse light. */
static void set_ambient(render_lighting *lighting, kiln_vec3 color)
{
    kiln_vec3_store_floats(color, lighting->ambient);
    kiln_vec3_store_floats(grey(0), lighting->diffuse_tint);
}

/* Metals would look flat under a uniform light, so they reflect a studio that is as bright. */
static bool set_ambient_only(render_frame *frame, kiln_vec3 color)
{
    bool ok = set_studio(frame, 0);
    set_ambient(&frame->lighting, color);
    kiln_vec3_store_floats(kiln_scaled(color, 1 / STUDIO_MEAN), frame->lighting.specular_tint);
    return ok;
}

/* Returns NULL, with a warning, if there are too many. Directional lights must come first. */
static render_light *add_light(render_frame *frame, const kiln_light *source,
                               const kiln_matrix *world)
{
    render_lighting *lighting = &frame->lighting;
    if (lighting->count == RENDER_MAX_LIGHTS) {
        kiln_warn(frame->renderer->ctx, KILN_WARNING_DROPPED,
                  kiln_in_file(frame->renderer->ctx->name), "only %d lights shine at once",
                  RENDER_MAX_LIGHTS);
        return NULL;
    }
    const bool is_local = source->kind != KILN_LIGHT_DIRECTIONAL;
    const kiln_vec3 back = kiln_normalized(kiln_column(world, 2), (kiln_vec3){0, 1, 0});
    render_light *light = &lighting->lights[lighting->count++];
    *light = (render_light){.is_local = is_local, .cone_offset = 1};
    lighting->has_sun |= !is_local;
    kiln_vec3_store_floats(is_local ? kiln_column(world, 3) : back, light->position);
    kiln_vec3_store_floats(kiln_scaled(kiln_vec3_of_floats(source->color), source->intensity),
                           light->color);
    kiln_vec3_store_floats(kiln_scaled(back, -1), light->axis);
    kiln_vec3_store_floats(kiln_perpendicular(back), light->right);
    if (is_local && source->range > 0) {
        light->inverse_range_squared = 1 / (source->range * source->range);
    }
    if (source->kind == KILN_LIGHT_SPOT) {
        double outer = cos((double)source->outer_angle);
        double scale = 1 / fmax(cos((double)source->inner_angle) - outer, 1e-3);
        light->cone_scale = (float)scale;
        light->cone_offset = (float)(-outer * scale);
    }
    return light;
}

static void add_key_light(render_frame *frame)
{
    kiln_matrix world = kiln_matrix_identity();
    kiln_vec3_store(kiln_transform_vector(&frame->view->camera_to_world, KEY_DIRECTION),
                    world.m + 8);
    kiln_light key = {.kind = KILN_LIGHT_DIRECTIONAL, .intensity = 1};
    kiln_vec3_store_floats(KEY_COLOR, key.color);
    add_light(frame, &key, &world);
}

/* How brightly a light shines on the middle of the view. */
static double brightness_of(const render_light *light, const kiln_render_view *view)
{
    double distance = 1;
    if (light->is_local != 0) {
        distance = kiln_length(kiln_subtract(kiln_vec3_of_floats(light->position), view->centre));
        distance = fmax(distance, view->radius / 2);
    }
    return fmaxf(fmaxf(light->color[0], light->color[1]), light->color[2]) / (distance * distance);
}

/* Files give brightness in all kinds of units, so a model's lights are scaled together until they
 * light it well. The scale is that of their rest values, so an animated intensity still shows.
 * Returns the ambient light. */
static kiln_vec3 add_model_lights(render_frame *frame, const kiln_instance *instance)
{
    const kiln_scene *scene = instance->model->scene;
    render_lighting *lighting = &frame->lighting;
    kiln_vec3 ambient = grey(MIN_AMBIENT);
    double brightness = 0;
    for (size_t i = 0; i < 2 * (size_t)scene->node_count; i++) {
        const uint32_t node = (uint32_t)(i % scene->node_count);
        const uint32_t index = scene->nodes[node].light;
        if (index == KILN_NONE || instance->pose->hidden[node]) {
            continue;
        }
        const kiln_light *source = &instance->pose->lights[index];
        if ((source->kind == KILN_LIGHT_DIRECTIONAL) != (i == node)) {
            continue;
        }
        if (source->kind == KILN_LIGHT_AMBIENT) {
            ambient = kiln_add(ambient, kiln_scaled(kiln_vec3_of_floats(source->color),
                                                    fmin(source->intensity, 1)));
            continue;
        }
        const render_light *light = add_light(frame, source, &instance->pose->world[node]);
        if (light) {
            const kiln_light *rest =
                scene->lights[index].intensity > 0 ? &scene->lights[index] : source;
            render_light at_rest = *light;
            kiln_vec3_store_floats(kiln_scaled(kiln_vec3_of_floats(rest->color), rest->intensity),
                                   at_rest.color);
            brightness += brightness_of(&at_rest, frame->view);
        }
    }
    for (uint32_t i = 0; brightness > 0 && i < lighting->count; i++) {
        scale_color(lighting->lights[i].color, KILN_PI * sqrt(lighting->count) / brightness);
    }
    return ambient;
}

static bool light_model(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const kiln_instance *first = frame->instance_count ? frame->instances : NULL;
    frame->lighting.has_shadows = true;
    if (view->uses_scene_lights && first && first->model->scene->light_count) {
        kiln_vec3 ambient = add_model_lights(frame, first);
        return view->environment || set_ambient_only(frame, ambient);
    }
    if (view->environment) {
        return true;
    }
    add_key_light(frame);
    return set_studio(frame, 1);
}

static bool add_phong_light(render_frame *frame, const kiln_light *source, const kiln_matrix *world,
                            kiln_attenuation attenuation)
{
    const bool is_sun = source->kind == KILN_LIGHT_DIRECTIONAL;
    render_phong_light light = {
        {[8] = attenuation.terms[0], attenuation.terms[1], attenuation.terms[2]}};
    kiln_vec3_store_floats(kiln_scaled(kiln_column(world, is_sun ? 2 : 3), is_sun ? -1 : 1),
                           light.values);
    kiln_vec3_store_floats(kiln_scaled(kiln_vec3_of_floats(source->color), source->intensity),
                           light.values + 4);
    if (is_sun && !frame->lighting.has_sun) {
        frame->custom.sun = light;
    }
    return is_sun || KILN_APPEND(&frame->arena, &frame->custom.point_lights, light);
}

/* In a scene file, an intensity of 1 shows a white surface as white. */
static bool add_runtime_light(render_frame *frame, const kiln_instance *instance, uint32_t node)
{
    const kiln_scene *scene = instance->model->scene;
    const kiln_light *source = &instance->pose->lights[scene->nodes[node].light];
    const kiln_attenuation attenuation = kiln_attenuation_of(scene, scene->nodes[node].light);
    if (!add_phong_light(frame, source, &instance->pose->world[node], attenuation)) {
        return false;
    }
    render_light *light = add_light(frame, source, &instance->pose->world[node]);
    if (light) {
        double quadratic = light->is_local != 0 ? kiln_quadratic_attenuation(attenuation) : 1;
        scale_color(light->color, KILN_PI / quadratic);
        light->softening = light->is_local * (float)(attenuation.terms[0] / quadratic);
    }
    return true;
}

/* Lights come in their file's order, which is not that of the nodes. */
static bool add_runtime_lights(render_frame *frame, const kiln_instance *instance, bool wants_suns)
{
    const kiln_scene *scene = instance->model->scene;
    uint32_t count = kiln_runtime_of(scene) ? scene->light_count : 0;
    uint32_t *nodes = kiln_alloc_zeroed(&frame->arena, count, sizeof *nodes); /* counted from 1 */
    if (!nodes) {
        return false;
    }
    for (uint32_t n = 0; count && n < scene->node_count; n++) {
        if (scene->nodes[n].light != KILN_NONE && !instance->pose->hidden[n]) {
            nodes[scene->nodes[n].light] = n + 1;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        kiln_light_kind kind = scene->lights[i].kind;
        bool is_wanted =
            kind != KILN_LIGHT_AMBIENT && (kind == KILN_LIGHT_DIRECTIONAL) == wants_suns;
        if (nodes[i] && is_wanted && !add_runtime_light(frame, instance, nodes[i] - 1)) {
            return false;
        }
    }
    return true;
}

/* A sky lights the scene, and `ambient` replaces its diffuse light. */
static bool set_scene_environment(render_frame *frame, const kiln_environment *settings,
                                  bool has_own_lights)
{
    const kiln_gpu_environment *sky = frame->scene_file->model->sky_light;
    if (sky) {
        /* A sky's middle lies along -Z. */
        set_environment(&frame->lighting, sky, (kiln_vec3){0, 0, -1}, 1);
        if (settings->has_ambient) {
            set_ambient(&frame->lighting, kiln_vec3_of_floats(settings->ambient));
        }
        return true;
    }
    if (settings->has_ambient) {
        return set_ambient_only(frame, kiln_vec3_of_floats(settings->ambient));
    }
    return set_studio(frame, has_own_lights ? STUDIO_AS_FILL : 1);
}

static bool light_scene_file(render_frame *frame)
{
    const kiln_environment *settings =
        &kiln_runtime_of(frame->scene_file->model->scene)->environment;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < frame->instance_count; i++) {
            if (!add_runtime_lights(frame, &frame->instances[i], pass == 0)) {
                return false;
            }
        }
    }
    const bool has_own_lights = frame->lighting.count || settings->no_default_lights;
    frame->lighting.has_shadows = !settings->no_shadows;
    if (!has_own_lights) {
        add_key_light(frame);
        render_light *key = &frame->lighting.lights[0];
        kiln_vec3_store_floats(kiln_vec3_of_floats(key->axis), frame->custom.sun.values);
        kiln_vec3_store_floats(PHONG_KEY_COLOR, frame->custom.sun.values + 4);
        scale_color(key->color, frame->view->environment ? 0 : 1);
    }
    return frame->view->environment || set_scene_environment(frame, settings, has_own_lights);
}

bool kiln_render_gather_lights(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    render_lighting *lighting = &frame->lighting;
    if (!(frame->scene_file ? light_scene_file(frame) : light_model(frame))) {
        return false;
    }
    if (view->environment) {
        set_environment(lighting, view->environment, (kiln_vec3){1, 0, 0}, 1);
    }
    scale_color(lighting->specular_tint, view->ambient);
    scale_color(lighting->diffuse_tint, view->ambient);
    scale_color(lighting->ambient, view->ambient);
    return true;
}
