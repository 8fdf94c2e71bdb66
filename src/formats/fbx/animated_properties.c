/* Animated visibility, cameras, lights and materials. Properties are read through their attached
 * tracks, so the code that reads an object's rest state also gives its state at any time. */
#include "formats/fbx/attach.h"
#include "formats/fbx/key_times.h"
#include "formats/fbx/materials.h"
#include "io/property_tracks.h"

/* For kiln_fbx_charge(): what one evaluation is worth, and each track in it. */
enum { VISIBILITY_COST = 24, ELEMENT_COST = 512, TRACK_COST = 16 };

typedef struct property_source {
    fbx_reader *fbx;
    const fbx_object *object;
    kiln_element_kind kind;
    uint64_t cost;
    bool is_over_limit;
} property_source;

static void evaluate(void *user, double time, bool before, kiln_element_state *state)
{
    property_source *source = user;
    fbx_reader *fbx = source->fbx;
    source->is_over_limit =
        source->is_over_limit || !kiln_fbx_charge(fbx, "the sampled curves", source->cost);
    if (source->is_over_limit) {
        return;
    }
    fbx->time = time;
    fbx->is_before = before;
    if (source->kind == KILN_ELEMENT_NODE) {
        state->node.hidden = kiln_fbx_scalar(fbx, source->object, "Visibility", 1) < 0.5;
    } else if (source->kind == KILN_ELEMENT_CAMERA) {
        kiln_fbx_read_camera(fbx, source->object, &state->camera);
    } else if (source->kind == KILN_ELEMENT_LIGHT) {
        kiln_fbx_read_light(fbx, source->object, &state->light);
    } else {
        kiln_fbx_read_factors(fbx, source->object, &state->material);
    }
}

static bool add_element(fbx_key_times *key_times, const fbx_object *object, kiln_element_kind kind,
                        uint32_t index)
{
    fbx_reader *fbx = key_times->fbx;
    bool is_node = kind == KILN_ELEMENT_NODE;
    property_source source = {fbx, object, kind, is_node ? VISIBILITY_COST : ELEMENT_COST, false};
    kiln_fbx_clear_key_times(key_times);
    for (const fbx_track *track = object->tracks; track; track = track->next_of_object) {
        source.cost += is_node ? 1 : TRACK_COST;
        if ((!is_node || kiln_span_is(track->property, "Visibility")) &&
            !kiln_fbx_add_key_times(key_times, track)) {
            return false;
        }
    }
    if (!kiln_fbx_merge_key_times(key_times)) {
        return false;
    }
    kiln_property_motion motion = {
        .kind = kind,
        .index = index,
        .evaluate = evaluate,
        .source = &source,
        .frame_rate = fbx->frame_rate,
        .key_times = key_times->list.items,
        .key_time_count = key_times->list.count,
    };
    return kiln_add_property_tracks(fbx->ctx, fbx->scene, key_times->span, &motion) &&
           !source.is_over_limit;
}

/* Maya bakes a constant visibility for every joint, which needs no sampling. */
static bool add_visibility(fbx_key_times *key_times, const fbx_object *model)
{
    const fbx_reader *fbx = key_times->fbx;
    const fbx_node *node = model->cache;
    double rest = NAN;
    bool differs = false;
    for (fbx_track *track = model->tracks; track; track = track->next_of_object) {
        if (!kiln_span_is(track->property, "Visibility")) {
            continue;
        }
        if (isnan(rest)) {
            rest = 1;
            kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, model, track->property), &rest, 1);
        }
        track->is_used = true;
        differs |= kiln_fbx_differs_from(track, &rest, 1);
    }
    if (!differs || node->is_always_hidden) {
        return true;
    }
    /* Hiding the node would also hide the meshes below it that do not inherit visibility. */
    if (!node->has_independent_descendant) {
        return add_element(key_times, model, KILN_ELEMENT_NODE, node->index);
    }
    if (node->mesh_node != node->index) {
        return add_element(key_times, model, KILN_ELEMENT_NODE, node->mesh_node);
    }
    kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, model),
              "the animated visibility of \"%.*s\" is left out, since a mesh below it "
              "does not inherit it",
              KILN_SHOW(model->name));
    return true;
}

/* Exporters animate the focal length and the fields of view together, and only one of them is read.
 */
static void mark_redundant_zoom(const fbx_object *camera)
{
    static const char names[] = "FocalLength FieldOfView FieldOfViewX FieldOfViewY";
    bool has_zoom = false;
    for (const fbx_track *track = camera->tracks; track; track = track->next_of_object) {
        has_zoom |= track->is_used && kiln_is_among(track->property, names);
    }
    for (fbx_track *track = camera->tracks; has_zoom && track; track = track->next_of_object) {
        track->is_used |= kiln_is_among(track->property, names);
    }
}

bool kiln_fbx_add_property_tracks(fbx_key_times *key_times, const fbx_take *take)
{
    for (size_t i = 0; i < take->tracks.count; i++) {
        const fbx_object *object = take->tracks.items[i].target;
        if (object->tracks != &take->tracks.items[i]) {
            continue;
        }
        if (kiln_fbx_is(object, "Model", NULL) && object->cache &&
            !add_visibility(key_times, object)) {
            return false;
        }
        for (const fbx_element *element = object->elements; element; element = element->next) {
            if (!add_element(key_times, object, element->kind, element->index)) {
                return false;
            }
        }
        if (object->elements) {
            mark_redundant_zoom(object);
        }
    }
    return true;
}
