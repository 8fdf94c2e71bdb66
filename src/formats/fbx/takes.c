/* Finding a take's curves: behind stacks and layers in version 7, and in nested channels before. */
#include "formats/fbx/reader.h"

enum { ADDITIVE, OVERRIDE }; /* the third blend mode is "override passthrough" */

typedef bool take_visitor(fbx_reader *fbx, fbx_take *take);

static fbx_track *start_track(fbx_take *take, const fbx_layer *layer, fbx_connection target)
{
    fbx_track track = {.layer = layer,
                       .target = target.object,
                       .property = target.property,
                       .defaults = {NAN, NAN, NAN}};
    if (!KILN_APPEND(&take->arena, &take->tracks, track)) {
        return NULL;
    }
    return &take->tracks.items[take->tracks.count - 1];
}

/* "d|X", "d|Y" and "d|Z", or the same without "d|". Any other name is that of a single value. */
static size_t component_of(kiln_span name)
{
    name = kiln_span_from(name, name.size == 3 && name.data[1] == '|' ? 2 : 0);
    char axis = (char)(name.size == 1 ? kiln_lower(name.data[0]) : 'x');
    return axis == 'y' || axis == 'z' ? (size_t)(axis - 'x') : 0;
}

static bool read_curve_node(fbx_reader *fbx, fbx_take *take, const fbx_object *node,
                            fbx_track *track)
{
    if (!kiln_fbx_count_visits(fbx, node,
                               node->sources.count + kiln_fbx_child_count(node->properties))) {
        return false;
    }
    for (const fbx_record *property = node->properties ? node->properties->first_child : NULL;
         property; property = property->next) {
        kiln_span values;
        kiln_span name = kiln_fbx_split_property(fbx, property, &values);
        kiln_fbx_numbers(fbx, values, &track->defaults[component_of(name)], 1);
    }
    for (size_t i = 0; i < node->sources.count; i++) {
        const fbx_connection *link = &node->sources.items[i];
        fbx_curve *curve = &track->curves[component_of(link->property)];
        if (kiln_fbx_is(link->object, "AnimationCurve", NULL) && !curve->keys.count &&
            !kiln_fbx_read_curve(fbx, &take->arena, link->object->record, curve)) {
            return false;
        }
    }
    return true;
}

static bool read_tracks(fbx_reader *fbx, fbx_take *take, const fbx_object *object, fbx_layer *layer)
{
    for (size_t i = 0; i < object->sources.count; i++) {
        const fbx_object *node = object->sources.items[i].object;
        size_t count = kiln_fbx_is(node, "AnimationCurveNode", NULL) ? node->destinations.count : 0;
        if (!kiln_fbx_count_visits(fbx, node, 1 + count)) {
            return false;
        }
        for (size_t k = 0; k < count; k++) {
            fbx_connection target = node->destinations.items[k];
            if (!target.property.size || object->sources.items[i].property.size) {
                continue;
            }
            fbx_track *track = start_track(take, layer, target);
            if (!track || !read_curve_node(fbx, take, node, track)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_layer(fbx_reader *fbx, fbx_take *take, const fbx_object *object, bool is_base)
{
    fbx_layer *layer = is_base ? NULL : kiln_alloc_zeroed(&take->arena, 1, sizeof *layer);
    if (layer) {
        layer->weight = kiln_fbx_scalar(fbx, object, "Weight", 100);
        double mode = kiln_fbx_scalar(fbx, object, "BlendMode", ADDITIVE);
        layer->is_additive = mode == ADDITIVE;
        layer->is_override = mode == OVERRIDE;
        layer->composes_rotation = kiln_fbx_scalar(fbx, object, "RotationAccumulationMode", 0) == 0;
        layer->composes_scale = kiln_fbx_scalar(fbx, object, "ScaleAccumulationMode", 0) == 0;
    }
    for (size_t i = 0; layer && i < object->sources.count; i++) {
        fbx_track track = {0};
        if (kiln_span_is(object->sources.items[i].property, "Weight")) {
            if (!read_curve_node(fbx, take, object->sources.items[i].object, &track)) {
                return false;
            }
            layer->weight_curve = track.curves[0];
        }
    }
    return (is_base || layer) && read_tracks(fbx, take, object, layer);
}

static bool is_switched(const fbx_reader *fbx, const fbx_object *layer, const char *name)
{
    return kiln_fbx_is(layer, "AnimationLayer", NULL) && kiln_fbx_scalar(fbx, layer, name, 0) != 0;
}

/* `record` is a Take, or NULL. */
static void read_listed_span(const fbx_reader *fbx, const fbx_record *record, fbx_take *take)
{
    static const char *const names[] = {"LocalTime", "ReferenceTime"};
    for (size_t i = 0; i < KILN_COUNT_OF(names) && !(take->end > take->start); i++) {
        double span[2] = {0};
        kiln_fbx_numbers(fbx, kiln_fbx_values(kiln_fbx_child(record, names[i])), span, 2);
        take->start = span[0];
        take->end = span[1];
    }
}

static bool read_stack(fbx_reader *fbx, const fbx_object *stack, fbx_take *take)
{
    take->name = stack->name;
    take->start = kiln_fbx_scalar(fbx, stack, "LocalStart", 0);
    take->end = kiln_fbx_scalar(fbx, stack, "LocalStop", 0);
    if (!(take->end > take->start)) {
        take->start = kiln_fbx_scalar(fbx, stack, "ReferenceStart", 0);
        take->end = kiln_fbx_scalar(fbx, stack, "ReferenceStop", 0);
    }
    bool has_solo = false;
    for (size_t i = 0; i < stack->sources.count; i++) {
        has_solo = has_solo || is_switched(fbx, stack->sources.items[i].object, "Solo");
    }
    const fbx_object *base_layer = kiln_fbx_source(stack, "AnimationLayer", NULL);
    for (size_t i = 0; i < stack->sources.count; i++) {
        const fbx_object *layer = stack->sources.items[i].object;
        bool plays = kiln_fbx_is(layer, "AnimationLayer", NULL) &&
                     !is_switched(fbx, layer, "Mute") &&
                     (!has_solo || layer == base_layer || is_switched(fbx, layer, "Solo"));
        if (plays && !read_layer(fbx, take, layer, layer == base_layer)) {
            return false;
        }
    }
    return true;
}

static kiln_span property_of_channel(kiln_span name)
{
    static const char suffix[] = " (Shape)";
    const char *short_name = name.size == 1 ? strchr("TRS", name.data[0]) : NULL;
    for (size_t i = 0; short_name && i <= FBX_SCALING; i++) {
        name = *short_name == "TRS"[i] ? kiln_span_of(kiln_fbx_channel_names[i]) : name;
    }
    const char *shape = kiln_span_find(name, suffix);
    return shape ? kiln_span_between(name.data, shape) : name;
}

static bool read_channel(fbx_reader *fbx, fbx_take *take, fbx_object *target,
                         const fbx_record *channel)
{
    fbx_track *track = start_track(
        take, NULL,
        (fbx_connection){target, property_of_channel(kiln_fbx_label(&fbx->tree, channel))});
    const fbx_record *first = kiln_fbx_child(channel, "Channel");
    for (const fbx_record *axis = first ? first : channel; track && axis;
         axis = first ? kiln_fbx_next(axis) : NULL) {
        size_t component = first ? component_of(kiln_fbx_label(&fbx->tree, axis)) : 0;
        track->defaults[component] = kiln_fbx_number(&fbx->tree, axis, "Default", NAN);
        if (!kiln_fbx_read_curve(fbx, &take->arena, axis, &track->curves[component])) {
            return false;
        }
    }
    return track != NULL;
}

/* The channel "Transform" only groups other channels. */
static bool read_channels(fbx_reader *fbx, fbx_take *take, fbx_object *target,
                          const fbx_record *holder)
{
    for (const fbx_record *record = holder->first_child; record;) {
        bool is_channel = kiln_span_is(record->name, "Channel");
        bool is_group = is_channel && kiln_span_is(kiln_fbx_label(&fbx->tree, record), "Transform");
        if (is_channel && !is_group && !read_channel(fbx, take, target, record)) {
            return false;
        }
        record =
            is_group && record->first_child ? record->first_child : kiln_fbx_skip(record, holder);
    }
    return true;
}

static bool read_old_take(fbx_reader *fbx, const fbx_record *record, fbx_take *take)
{
    take->name = kiln_fbx_label(&fbx->tree, record);
    for (const fbx_record *child = record->first_child; child; child = child->next) {
        kiln_span rest = child->values;
        fbx_value id;
        if (!child->first_child || !kiln_fbx_take(&fbx->tree, &rest, &id)) {
            continue;
        }
        fbx_object *target = kiln_fbx_find(fbx, &id);
        if (target && !read_channels(fbx, take, target, child)) {
            return false;
        }
    }
    return true;
}

/* Reads the stack if there is one, and otherwise the Take record. With a stack, the record only
 * supplies a missing time span. */
static bool use_take(fbx_reader *fbx, const fbx_object *stack, const fbx_record *record,
                     take_visitor *use)
{
    fbx_take take = {.arena = {.budget = fbx->scratch->budget}};
    bool ok = stack ? read_stack(fbx, stack, &take) : read_old_take(fbx, record, &take);
    read_listed_span(fbx, record, &take);
    take.start /= fbx->ticks_per_second;
    take.end /= fbx->ticks_per_second;
    ok = ok && use(fbx, &take);
    kiln_arena_free(&take.arena);
    return ok;
}

bool kiln_fbx_for_each_take(fbx_reader *fbx, take_visitor *use)
{
    KILN_LIST(const fbx_record *) listed = {0};
    kiln_table by_name = {0};
    for (const fbx_record *record =
             kiln_fbx_child(kiln_fbx_child(&fbx->tree.root, "Takes"), "Take");
         record; record = kiln_fbx_next(record)) {
        uint32_t *index = kiln_table_at(fbx->scratch, &by_name, kiln_fbx_label(&fbx->tree, record));
        if (!index || !KILN_APPEND(fbx->scratch, &listed, record)) {
            return false;
        }
        *index = (uint32_t)listed.count - 1;
    }
    for (size_t i = 0; i < fbx->objects.count; i++) {
        const fbx_object *stack = fbx->objects.items[i];
        if (!kiln_fbx_is(stack, "AnimationStack", NULL)) {
            continue;
        }
        uint32_t index = kiln_table_get(&by_name, stack->name);
        if (!use_take(fbx, stack, index < listed.count ? listed.items[index] : NULL, use)) {
            return false;
        }
    }
    for (size_t i = 0; fbx->tree.version < 7000 && i < listed.count; i++) {
        if (!use_take(fbx, NULL, listed.items[i], use)) {
            return false;
        }
    }
    return true;
}
