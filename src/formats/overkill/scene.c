/* What a scene's things mean, with the original's quirks, since those decide how it looks. */
#include "formats/overkill/reader.h"
#include "formats/overkill/things.h"
#include "scene/cameras_lights.h"
#include "scene/store.h"

static const double FIXED_ASPECT = 1.25;
static const double NO_FAR_PLANE = 1e9;

typedef struct scene_maker {
    overkill_project *project;
    const overkill_text *text;
    kiln_scene *scene;
    kiln_runtime *runtime;
    overkill_things things;
    KILN_LIST(uint32_t) waiting; /* for their parents' nodes */
    uint32_t point_light_count;
} scene_maker;

static bool add_node(scene_maker *m, const overkill_thing *thing, const char *suffix,
                     uint32_t parent, uint32_t *out)
{
    kiln_context *ctx = m->project->ctx;
    const char *name = kiln_format_text(&ctx->scratch, "%.*s%s", KILN_SHOW(thing->tag), suffix);
    return name && kiln_append_node(ctx, m->scene, name, parent, out);
}

/* A camera keeps its mover even at rest, for the viewer to steer; and the sun for its length. */
static bool add_mover(scene_maker *m, kiln_mover mover)
{
    kiln_transform *rest = &m->scene->nodes[mover.node].transform;
    kiln_transform start = kiln_mover_at(&mover, rest, 0);
    memcpy(start.scale, rest->scale, sizeof start.scale);
    *rest = start;
    return (mover.kind == KILN_TUMBLES &&
            kiln_length(mover.velocity) + kiln_length(mover.spin) == 0) ||
           KILN_APPEND(kiln_scene_arena(m->scene), &m->runtime->movers, mover);
}

static kiln_mover mover_of(const overkill_thing *thing, uint32_t node, kiln_mover_kind kind)
{
    return (kiln_mover){node,
                        kind,
                        kiln_vec3_of_floats(thing->position),
                        kiln_vec3_of_floats(thing->velocity),
                        kiln_vec3_of_floats(thing->rotation),
                        kiln_vec3_of_floats(thing->spin)};
}

/* Scale acts after rotation, so an uneven one needs a node of its own above the turning one. */
static bool place_entity(scene_maker *m, overkill_thing *thing, uint32_t parent)
{
    const float *scale = thing->scale;
    kiln_mover turning = mover_of(thing, 0, KILN_TUMBLES);
    bool is_split = (scale[0] != scale[1] || scale[1] != scale[2]) &&
                    kiln_length(turning.degrees) + kiln_length(turning.spin) > 0;
    if (!add_node(m, thing, is_split ? " scale" : "", parent, &turning.node)) {
        return false;
    }
    kiln_vec3_store(kiln_vec3_of_floats(scale), m->scene->nodes[turning.node].transform.scale);
    if (is_split) {
        kiln_mover moving = turning;
        moving.degrees = moving.spin = turning.position = turning.velocity = (kiln_vec3){0};
        if (!add_mover(m, moving) || !add_node(m, thing, "", moving.node, &turning.node)) {
            return false;
        }
    }
    thing->node = turning.node;
    return add_mover(m, turning);
}

/* Its z is negated, and its velocity has no effect. */
static bool place_camera(scene_maker *m, overkill_thing *thing, uint32_t parent)
{
    if (!add_node(m, thing, "", parent, &thing->node)) {
        return false;
    }
    kiln_mover mover =
        mover_of(thing, thing->node, thing->is_orbital ? KILN_ORBITS : KILN_LOOKS_FREELY);
    mover.position.z = -mover.position.z;
    mover.velocity = (kiln_vec3){0};
    m->runtime->viewpoints.items[thing - m->things.all.items] =
        (kiln_viewpoint){thing->node, (uint32_t)m->runtime->movers.count};
    return add_mover(m, mover);
}

static bool refuse_cycle(const scene_maker *m, const overkill_thing *thing)
{
    return kiln_fail(m->project->ctx, KILN_ERROR_MALFORMED,
                     kiln_in_text(m->text->file, m->text->whole, thing->link),
                     "the relations form a cycle: \"%.*s\" is below itself", KILN_SHOW(thing->tag));
}

/* Makes the nodes of a thing and of those above it. */
static bool place_thing(scene_maker *m, uint32_t index)
{
    overkill_thing *all = m->things.all.items;
    for (; index != KILN_NONE && all[index].node == KILN_NONE; index = all[index].parent) {
        if (m->waiting.count > m->things.all.count) {
            return refuse_cycle(m, &all[index]);
        }
        if (!KILN_APPEND(&m->project->ctx->scratch, &m->waiting, index)) {
            return false;
        }
    }
    bool ok = true;
    while (ok && m->waiting.count) {
        overkill_thing *thing = &all[m->waiting.items[--m->waiting.count]];
        ok = (thing->role == OVERKILL_CAMERA ? place_camera : place_entity)(
            m, thing, thing->parent == KILN_NONE ? KILN_NONE : all[thing->parent].node);
    }
    return ok;
}

static bool add_lens(scene_maker *m, const overkill_thing *thing)
{
    kiln_node *node = &m->scene->nodes[thing->node];
    node->camera = kiln_add_camera(m->scene, node->name);
    if (node->camera != KILN_NONE) {
        kiln_set_projection(&m->scene->cameras[node->camera], tan(kiln_radians(thing->lens[0]) / 2),
                            FIXED_ASPECT, thing->lens[1],
                            thing->lens[2] > 0 ? thing->lens[2] : NO_FAR_PLANE);
    }
    return node->camera != KILN_NONE;
}

/* A point light shines from its parent's origin whatever its position, and the sun has no parent.
 * Only what hangs below a light sees that light's own transform. */
static bool add_light(scene_maker *m, const overkill_thing *thing)
{
    bool is_sun = thing->role == OVERKILL_SUN;
    uint32_t parent = is_sun ? KILN_NONE : thing->parent;
    uint32_t node = 0;
    if (!place_thing(m, parent) ||
        !add_node(m, thing, thing->has_children ? " light" : "",
                  parent == KILN_NONE ? KILN_NONE : m->things.all.items[parent].node, &node)) {
        return false;
    }
    uint32_t light = m->scene->nodes[node].light =
        kiln_add_light(m->scene, m->scene->nodes[node].name);
    if (light == KILN_NONE) {
        return false;
    }
    double color[3];
    kiln_attenuation falloff;
    kiln_vec3_store(kiln_vec3_of_floats(thing->intensities), color);
    memcpy(falloff.terms, thing->falloff, sizeof falloff.terms);
    kiln_set_brightness(&m->scene->lights[light], color, 1);
    m->scene->lights[light].kind = is_sun ? KILN_LIGHT_DIRECTIONAL : KILN_LIGHT_POINT;
    kiln_warn_about(m->project->ctx, KILN_WARNING_DROPPED,
                    kiln_in_text(m->text->file, m->text->whole, thing->tag.data), NULL,
                    !is_sun && ++m->point_light_count > m->project->most_lights,
                    "shaders get only the first %u point lights", m->project->most_lights);
    return is_sun ? add_mover(m, mover_of(thing, node, KILN_AIMS_SUN))
                  : kiln_set_attenuation(m->scene, light, falloff);
}

static bool add_thing(scene_maker *m, uint32_t index)
{
    const overkill_thing *thing = &m->things.all.items[index];
    if (thing->role >= OVERKILL_POINT_LIGHT) {
        return (!thing->has_children || place_thing(m, index)) && add_light(m, thing);
    }
    if (!place_thing(m, index)) {
        return false;
    }
    if (thing->role == OVERKILL_CAMERA) {
        return add_lens(m, thing);
    }
    return kiln_is_among(thing->model, "null none _") ||
           (kiln_set_draw_order(m->scene, thing->node, index) &&
            kiln_overkill_place_model(
                m->project, thing->model,
                kiln_in_text(m->text->file, m->text->whole, thing->model.data), thing->node));
}

bool kiln_overkill_read_scene(overkill_project *project, overkill_text *text)
{
    scene_maker m = {.project = project,
                     .text = text,
                     .scene = project->scene,
                     .runtime = kiln_runtime_of(project->scene)};
    bool ok = kiln_overkill_read_things(text, &m.things);
    for (size_t i = 0; ok && i < m.things.all.count; i++) {
        ok = m.things.all.items[i].role != OVERKILL_CAMERA ||
             KILN_APPEND(kiln_scene_arena(m.scene), &m.runtime->viewpoints, (kiln_viewpoint){0});
    }
    for (uint32_t i = 0; ok && i < m.things.all.count; i++) {
        ok = add_thing(&m, i);
    }
    return ok;
}
