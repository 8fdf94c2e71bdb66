/* Writing an Overkill scene as a scene file, which names the project's models and copies nothing.
 */
#include "compose/yaml_text.h"
#include "formats/yaml/yaml.h"
#include "scene/hierarchy.h"
#include "scene/material.h"
#include "scene/runtime.h"

static const double SUN_KEYS_PER_SECOND = 10;

enum { INDENT = 4 };

/* What a node has beside its transform. */
typedef struct node_notes {
    const kiln_kinematics *kinematics;
    const kiln_model_link *link;
    bool is_in_model; /* the model brings it along */
    size_t indent;    /* of its children's dashes */
} node_notes;

typedef struct scene_writer {
    kiln_context *ctx;
    const kiln_scene *scene;
    const kiln_runtime *runtime;
    const char *folder;
    kiln_buffer text;
    node_notes *notes;
    size_t indent; /* of the current entity's dash */
    bool needs_dash;
} scene_writer;

static void put_key(scene_writer *w, const char *key)
{
    kiln_put_char(&w->text, '\n');
    for (size_t i = 0; i < w->indent; i++) {
        kiln_put_char(&w->text, ' ');
    }
    kiln_put_text(&w->text, w->needs_dash ? "- " : "  ");
    kiln_put_text(&w->text, key);
    kiln_put_char(&w->text, ':');
    w->needs_dash = false;
}

/* The numbers have been floats, so digits beyond a float's are noise. */
static void put_numbers(scene_writer *w, const char *before, const double *values, size_t count)
{
    double rounded[3];
    for (size_t i = 0; i < count; i++) {
        const double scale = pow(10, 6 - floor(log10(fmax(fabs(values[i]), 1e-3))));
        rounded[i] = nearbyint(values[i] * scale) / scale;
    }
    kiln_put_text(&w->text, before);
    kiln_put_yaml_numbers(&w->text, rounded, count);
}

static void put_vector(scene_writer *w, const char *key, kiln_vec3 value)
{
    if (kiln_length(value) > 1e-9) {
        put_key(w, key);
        put_numbers(w, " ", (double[]){value.x, value.y, value.z}, 3);
    }
}

static void put_text(scene_writer *w, const char *key, const char *text)
{
    put_key(w, key);
    kiln_put_char(&w->text, ' ');
    kiln_put_yaml_text(&w->text, text ? text : "");
    w->text.failed |= !text;
}

static void start_children(scene_writer *w)
{
    put_key(w, "children");
    w->indent += INDENT;
    w->needs_dash = true;
}

/* A scene file spins an entity about one axis, so each angle that changes gets an entity of its
 * own. Returns the rotation that is left for the last. */
static kiln_quat put_spins(scene_writer *w, const kiln_kinematics *motion, bool *has_spun)
{
    const size_t order[] = {motion->kind != KILN_EULER_XYZ, motion->kind == KILN_EULER_XYZ, 2};
    kiln_quat rotation = {0, 0, 0, 1};
    for (size_t i = 0; i < 3; i++) {
        const kiln_vec3 axis = {order[i] == 0, order[i] == 1, order[i] == 2};
        rotation = kiln_quat_multiply(
            rotation,
            kiln_quat_from_axis_angle(axis, kiln_radians(kiln_dot(motion->degrees, axis))));
        if (kiln_dot(motion->spin, axis) == 0) {
            continue;
        }
        if (*has_spun) {
            start_children(w);
        }
        put_vector(w, "rotation", kiln_euler_degrees_of(rotation));
        put_vector(w, "spin", kiln_scaled(axis, kiln_dot(motion->spin, axis)));
        rotation = (kiln_quat){0, 0, 0, 1};
        *has_spun = true;
    }
    return rotation;
}

static void put_motion(scene_writer *w, const kiln_kinematics *motion)
{
    const bool orbits = motion->kind == KILN_ORBIT_YXZ;
    bool has_spun = false;
    put_vector(w, "position", orbits ? (kiln_vec3){0} : motion->position);
    put_vector(w, "velocity", motion->velocity);
    const kiln_quat rest = put_spins(w, motion, &has_spun);
    if (has_spun && (orbits || rest.w != 1)) {
        start_children(w);
    }
    put_vector(w, "position", orbits ? kiln_quat_rotate(rest, motion->position) : (kiln_vec3){0});
    put_vector(w, "rotation", kiln_euler_degrees_of(rest));
}

/* The sun's direction has a formula of its own, so it is sampled, and the sun faces the origin. */
static void put_sun(scene_writer *w, const kiln_kinematics *motion)
{
    const double duration = w->runtime->duration;
    const size_t steps =
        kiln_length(motion->spin) > 0 ? (size_t)ceil(duration * SUN_KEYS_PER_SECOND) : 0;
    put_key(w, "look_at");
    kiln_put_text(&w->text, " [0, 0, 0]");
    if (steps) {
        put_key(w, "keyframes");
        w->indent += INDENT;
        kiln_warn(w->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->ctx->name),
                  "the sun's motion becomes keyframes, which repeat after %g s", duration);
    }
    for (size_t k = 0; k <= steps; k++) {
        const double time = steps ? duration * (double)k / (double)steps : 0;
        const kiln_transform now =
            kiln_kinematics_at(motion, &w->scene->nodes[motion->node].transform, time);
        if (steps) {
            w->needs_dash = true;
            put_key(w, "time");
            put_numbers(w, " ", &time, 1);
        }
        put_vector(w, "position",
                   kiln_quat_rotate(kiln_quat_of(now.rotation), (kiln_vec3){0, 0, 5}));
        put_key(w, "scale");
        put_numbers(w, " ", now.scale, 1);
    }
    w->indent -= steps ? INDENT : 0;
}

static void put_light(scene_writer *w, uint32_t index)
{
    const kiln_light *light = &w->scene->lights[index];
    const kiln_attenuation attenuation = kiln_attenuation_of(w->scene, index);
    const float *terms = attenuation.terms;
    const bool is_sun = light->kind == KILN_LIGHT_DIRECTIONAL;
    double color[3];
    for (size_t i = 0; i < 3; i++) {
        color[i] = kiln_unit_clamp(kiln_to_srgb(light->color[i]));
    }
    put_key(w, "light");
    put_numbers(w, is_sun ? " {type: sun, color: " : " {type: point, color: ", color, 3);
    put_numbers(w, ", intensity: ", &(double){light->intensity}, 1);
    if (!is_sun) {
        put_numbers(w, ", attenuation: ", (double[]){terms[0], terms[1], terms[2]}, 3);
    }
    kiln_put_char(&w->text, '}');
}

static void put_camera(scene_writer *w, const kiln_camera *camera)
{
    put_key(w, "camera");
    put_numbers(
        w, " {fov: ",
        &(double){kiln_clamp(nearbyint(camera->vertical_fov / kiln_radians(0.001)) / 1000, 1, 179)},
        1);
    put_numbers(w, ", near: ", &(double){fmax(camera->near_plane, 1e-6)}, 1);
    put_numbers(w, ", far: ", &(double){camera->far_plane}, 1);
    kiln_put_char(&w->text, '}');
}

static void put_node(scene_writer *w, uint32_t index)
{
    const kiln_node *node = &w->scene->nodes[index];
    const node_notes *notes = &w->notes[index];
    const double *scale = node->transform.scale;
    w->indent = node->parent == KILN_NONE ? INDENT / 2 : w->notes[node->parent].indent;
    w->needs_dash = true;
    put_text(w, "name", node->name);
    if (!notes->kinematics) {
        put_vector(w, "position", kiln_vec3_of(node->transform.translation));
        put_vector(w, "rotation", kiln_euler_degrees_of(kiln_quat_of(node->transform.rotation)));
    } else {
        (notes->kinematics->kind == KILN_SUN_DIRECTION ? put_sun : put_motion)(w,
                                                                               notes->kinematics);
    }
    if (scale[0] != 1 || scale[1] != 1 || scale[2] != 1) {
        put_key(w, "scale");
        put_numbers(w, " ", scale, scale[0] == scale[1] && scale[1] == scale[2] ? 1 : 3);
    }
    if (notes->link) {
        put_text(w, "model", kiln_relative_path(&w->ctx->scratch, w->folder, notes->link->path));
    }
    if (notes->link && notes->link->shader != KILN_NONE) {
        const kiln_shader *shader = &w->runtime->shaders.items[notes->link->shader];
        put_text(w, "shader",
                 shader->built_in ? shader->name
                                  : kiln_relative_path(&w->ctx->scratch, w->folder, shader->name));
    }
    if (node->camera != KILN_NONE) {
        put_camera(w, &w->scene->cameras[node->camera]);
    }
    if (node->light != KILN_NONE) {
        put_light(w, node->light);
    }
    if (w->needs_dash) {
        put_text(w, "name", node->name); /* an entity needs some key */
    }
}

static uint32_t next_written(const scene_writer *w, const kiln_hierarchy *tree, uint32_t node)
{
    while (node != KILN_NONE && w->notes[node].is_in_model) {
        node = tree[node].next_sibling;
    }
    return node;
}

static bool put_nodes(scene_writer *w, const kiln_hierarchy *tree)
{
    for (uint32_t node = tree[w->scene->node_count].first_child; node != KILN_NONE;) {
        put_node(w, node);
        uint32_t next = next_written(w, tree, tree[node].first_child);
        if (next != KILN_NONE) {
            start_children(w);
            w->notes[node].indent = w->indent;
        }
        if (w->indent / 2 + 4 > w->ctx->limits.depth) {
            return kiln_fail(w->ctx, KILN_ERROR_LIMIT, kiln_in_file(w->ctx->name),
                             "the nesting is past the depth limit of %u", w->ctx->limits.depth);
        }
        for (; next == KILN_NONE && node != KILN_NONE; node = w->scene->nodes[node].parent) {
            next = next_written(w, tree, tree[node].next_sibling);
        }
        node = next;
    }
    return true;
}

static void take_notes(scene_writer *w)
{
    for (size_t i = 0; i < w->runtime->kinematics.count; i++) {
        w->notes[w->runtime->kinematics.items[i].node].kinematics =
            &w->runtime->kinematics.items[i];
    }
    for (size_t i = 0; i < w->runtime->links.count; i++) {
        const kiln_model_link *link = &w->runtime->links.items[i];
        w->notes[link->node].link = link;
        for (uint32_t n = link->first_node; n < link->end_node; n++) {
            w->notes[n].is_in_model = true;
        }
        kiln_warn_about(w->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->ctx->name), NULL,
                        link->shader != KILN_NONE,
                        "the shader of an OBJ model now gets its colour map, and no longer its "
                        "other MTL values");
    }
    kiln_warn_about(w->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->ctx->name), NULL,
                    w->scene->camera_count,
                    "a camera now takes the picture's aspect ratio, not a fixed 1.25");
}

bool kiln_yaml_write(kiln_writer *writer)
{
    kiln_context *ctx = writer->ctx;
    const kiln_scene *scene = writer->scene;
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    if (!runtime || scene->source_format != KILN_FORMAT_OVERKILL ||
        !runtime->environment.no_default_lights) {
        return kiln_fail(
            ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
            "a scene file only names its models, so only an Overkill scene converts to one; "
            "to place a model in a scene, open it with \"meshkiln view\" and save");
    }
    const char *path = writer->out->path ? writer->out->path : "";
    scene_writer w = {.ctx = ctx,
                      .scene = scene,
                      .runtime = runtime,
                      .folder = kiln_span_copy(&ctx->scratch, kiln_path_folder(kiln_span_of(path))),
                      .text.arena = &ctx->scratch,
                      .notes =
                          kiln_alloc_zeroed(&ctx->scratch, scene->node_count, sizeof(node_notes))};
    const kiln_hierarchy *tree = kiln_build_hierarchy(&ctx->scratch, scene);
    const float *background = runtime->environment.background;
    if (!w.folder || !w.notes || !tree) {
        return false;
    }
    take_notes(&w);
    put_numbers(&w, "meshkiln: 1\nbackground: ",
                (double[]){background[0], background[1], background[2]}, 3);
    kiln_put_text(&w.text, "\nshadows: false\nentities:");
    if (!put_nodes(&w, tree)) {
        return false;
    }
    kiln_put_text(&w.text,
                  scene->light_count
                      ? "\n"
                      : "\n  - light: {type: sun, intensity: 0} # keeps the studio lights off\n");
    return !w.text.failed && kiln_output_file_of(writer->out, NULL, kiln_buffer_span(&w.text));
}
