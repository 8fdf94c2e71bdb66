/* The lights of a picture: a studio's, which go with the camera, or the scene's own. */
#include "render/renderer.h"

static void set_color(float out[3], kiln_vec3 color, double factor)
{
    kiln_vec3_store_floats(kiln_scaled(color, factor), out);
}

/* `place` is a point, or for a directional light the way to it. */
static float *add_light(render_lighting *lighting, kiln_vec3 place, bool is_point, kiln_vec3 color)
{
    float *light = lighting->lights[lighting->count++];
    kiln_vec3_store_floats(is_point ? place : kiln_normalized(place, (kiln_vec3){0, 1, 0}), light);
    light[3] = (float)is_point;
    kiln_vec3_store_floats(color, light + 4);
    light[7] = 1;
    return light;
}

static render_lighting studio_lighting(const kiln_view *view)
{
    static const kiln_vec3 ways[] = {{-0.5, 0.65, 0.7}, {0.85, 0.05, 0.5}, {0.3, 0.45, -0.85}};
    static const kiln_vec3 colors[] = {{2.25, 2.15, 2.0}, {0.5, 0.55, 0.62}, {1.1, 1.1, 1.15}};
    render_lighting lighting = {
        .sky = {0.36F, 0.38F, 0.42F}, .ground = {0.17F, 0.16F, 0.15F}, .has_sun = true};
    kiln_vec3_store_floats(kiln_column(&view->placement, 1), lighting.up);
    for (size_t i = 0; i < KILN_COUNT_OF(ways); i++) {
        add_light(&lighting, kiln_apply_to_vector(&view->placement, ways[i]), false, colors[i]);
    }
    return lighting;
}

/* Returns how brightly it shines on the middle of the scene. */
static double add_scene_light(render_lighting *lighting, const kiln_light *source,
                              const kiln_matrix *world, const kiln_view *view)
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
static render_lighting scene_lighting(kiln_context *ctx, const kiln_model *model,
                                      const kiln_pose *pose, const kiln_view *view)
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
        } else if (lighting.count < RENDER_MOST_LIGHTS) {
            lighting.has_sun |= i == node;
            brightness += add_scene_light(&lighting, light, &pose->world[node], view);
        } else {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "only %d lights shine at once", RENDER_MOST_LIGHTS);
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

render_lighting kiln_render_lighting(kiln_context *ctx, const kiln_figure *first,
                                     const kiln_view *view)
{
    render_lighting lighting = view->uses_scene_lights && first && first->model->scene->light_count
                                   ? scene_lighting(ctx, first->model, first->pose, view)
                                   : studio_lighting(view);
    set_color(lighting.sky, kiln_vec3_of_floats(lighting.sky), view->ambient);
    set_color(lighting.ground, kiln_vec3_of_floats(lighting.ground), view->ambient);
    return lighting;
}
