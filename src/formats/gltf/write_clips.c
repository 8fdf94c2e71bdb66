/* Animations: the tracks of nodes, and those of KHR_animation_pointer. */
#include "formats/gltf/writer.h"
#include "scene/pointers.h"
#include "scene/store.h"

/* A track of either kind. */
typedef struct channel {
    kiln_element_kind kind;
    const char *path;
    bool is_pointer;
    size_t width;
    kiln_track keys; /* `node` is the index of the element of any kind */
    gltf_kept kept;
} channel;

/* It has no padding, and so can be a table's key. */
typedef struct sampler {
    uint32_t input;
    uint32_t output;
    uint32_t interpolation; /* a kiln_interpolation, or CUBIC_SPLINE */
} sampler;

enum { CUBIC_SPLINE = KILN_STEP + 1 };

typedef struct clip_writer {
    gltf_writer *gltf;
    kiln_table known_times;
    kiln_table known_values[KILN_MORPH_WEIGHTS + 1];

    gltf_kept kept; /* this and the rest are of the clip being written */
    kiln_table notes_by_target;
    gltf_time_sets time_sets;
    gltf_section samplers;
    kiln_table samplers_by_content;
} clip_writer;

static kiln_span target_key(gltf_writer *gltf, kiln_element_kind kind, uint32_t index,
                            kiln_span name)
{
    const char *key =
        kiln_format_text(gltf->scratch, "%d %u %.*s", (int)kind, index, (int)name.size, name.data);
    gltf->failed |= !key;
    return kiln_span_of(key ? key : "");
}

static void add_key(gltf_writer *gltf, kiln_table *table, kiln_span key, uint32_t value)
{
    uint32_t *slot = kiln_table_at(gltf->scratch, table, key);
    gltf->failed |= !slot;
    if (slot) {
        *slot = value;
    }
}

void kiln_gltf_find_animated(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const kiln_clip *clip = &scene->clips[c];
        for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
            const kiln_pointer_track *track = &clip->pointer_tracks[i];
            for (kiln_span rest = kiln_span_of(track->path); rest.size;) {
                if (kiln_span_is(kiln_take_until(&rest, '/'), "extensions")) {
                    kiln_span name = kiln_take_until(&rest, '/');
                    add_key(gltf, &gltf->animated,
                            target_key(gltf, track->kind, track->index, name), 0);
                }
            }
        }
    }
}

bool kiln_gltf_is_animated(gltf_writer *gltf, kiln_element_kind kind, uint32_t index,
                           const char *extension)
{
    return gltf->animated.count &&
           kiln_table_get(&gltf->animated,
                          target_key(gltf, kind, index, kiln_span_of(extension))) != KILN_NONE;
}

static uint32_t add_pooled(gltf_writer *gltf, gltf_pool_use use, gltf_array array, size_t count,
                           const float *bounds, gltf_kept kept)
{
    gltf_slice slice = kiln_gltf_add_array(gltf, use, array, count);
    gltf_accessor accessor = kiln_gltf_accessor_of(slice.view, slice.offset, array, count);
    accessor.bounds = bounds;
    accessor.kept = kept;
    return kiln_gltf_add_accessor(gltf, accessor);
}

/* Returns the accessor that already holds these bytes, or a new one. */
static uint32_t add_once(gltf_writer *gltf, kiln_table *known, gltf_pool_use use, gltf_array array,
                         size_t count, const float *bounds, gltf_kept kept)
{
    if (gltf->failed || kept.json) {
        return add_pooled(gltf, use, array, count, bounds, kept);
    }
    uint32_t *accessor =
        kiln_table_at(gltf->scratch, known, (kiln_span){array.data, count * array.stride});
    gltf->failed |= !accessor;
    if (accessor && *accessor == KILN_NONE) {
        *accessor = add_pooled(gltf, use, array, count, bounds, kept);
    }
    return accessor ? *accessor : 0;
}

/* Baked clips give most tracks the same times, which are then stored once. */
static uint32_t add_times(clip_writer *w, const channel *c)
{
    const kiln_track *keys = &c->keys;
    const float bounds[] = {keys->times[0], keys->times[keys->key_count - 1]};
    return add_once(w->gltf, &w->known_times, GLTF_KEY_POOL, kiln_gltf_float_array(keys->times, 1),
                    keys->key_count, bounds, kiln_gltf_kept(c->kept, "input"));
}

static uint32_t add_node_values(clip_writer *w, const channel *c)
{
    static const gltf_pool_use pools[] = {GLTF_VECTOR_POOL, GLTF_ROTATION_POOL, GLTF_VECTOR_POOL,
                                          GLTF_WEIGHT_POOL};
    gltf_writer *gltf = w->gltf;
    gltf_kept kept = kiln_gltf_kept(c->kept, "output");
    gltf_array array = kiln_gltf_key_array(gltf, &c->keys);
    size_t count = c->keys.key_count * c->width / array.width;
    if (!gltf->quantizes && !gltf->compresses) {
        return add_pooled(gltf, GLTF_KEY_POOL, array, count, NULL, kept);
    }
    return add_once(gltf, &w->known_values[c->keys.property], pools[c->keys.property], array, count,
                    NULL, kept);
}

/* Pointers and splines are never quantized. A boolean must be an unsigned byte. */
static uint32_t add_exact_values(gltf_writer *gltf, const channel *c, size_t row_count,
                                 bool is_boolean)
{
    bool is_vector = strcmp(c->path, "weights") != 0 && kiln_gltf_type(c->width);
    gltf_array array = kiln_gltf_float_array(c->keys.values, is_vector ? c->width : 1);
    size_t count = row_count * c->width / array.width;
    if (is_boolean) {
        uint8_t *bytes = kiln_gltf_alloc(gltf, count, 1);
        for (size_t i = 0; bytes && i < count; i++) {
            bytes[i] = c->keys.values[i] != 0;
        }
        array = (gltf_array){bytes, GLTF_UNSIGNED_BYTE, false, 1, 1, GLTF_NO_FILTER};
    }
    return add_pooled(gltf, GLTF_EXACT_POOL, array, count, NULL, kiln_gltf_kept(c->kept, "output"));
}

/* Replaces the keys with the spline that they were sampled from, unless they have been edited. */
static bool restore_spline(gltf_writer *gltf, channel *c)
{
    kiln_track *keys = &c->keys;
    if (!kiln_gltf_kept(c->kept, "@times").json || gltf->is_for_web) {
        return false;
    }
    uint64_t fingerprint =
        kiln_gltf_keys_fingerprint(keys->times, keys->values, keys->key_count, c->width);
    if (!kiln_gltf_is_unedited(c->kept, fingerprint)) {
        kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                        keys->key_count > 1, "a cubic spline was edited, and becomes linear keys");
        return false;
    }
    kiln_span times = kiln_gltf_kept_bytes(c->kept, "@times");
    if (times.size < 2 * sizeof(float)) {
        return false;
    }
    keys->key_count = (uint32_t)(times.size / sizeof(float));
    keys->times = (void *)times.data;
    keys->values = (void *)kiln_gltf_kept_bytes(c->kept, "@values").data;
    return true;
}

static uint32_t add_sampler(clip_writer *w, channel c)
{
    static const char *const interpolations[] = {NULL, "STEP", "CUBICSPLINE"};
    gltf_writer *gltf = w->gltf;
    bool is_boolean =
        c.is_pointer && c.width == 1 &&
        kiln_is_among(kiln_path_file_name(kiln_span_of(c.path)), "visible selectable hoverable");
    bool is_spline = !is_boolean && restore_spline(gltf, &c);
    if (!is_spline && !c.is_pointer && gltf->quantizes && gltf->compresses) {
        c.keys = kiln_gltf_share_times(gltf, &w->time_sets, &c.keys);
    }
    sampler added = {.input = add_times(w, &c),
                     .interpolation = is_boolean ? KILN_STEP : c.keys.interpolation};
    added.interpolation = is_spline ? CUBIC_SPLINE : added.interpolation;
    added.output = is_spline || c.is_pointer
                       ? add_exact_values(
                             gltf, &c, (is_spline ? 3U : 1U) * (size_t)c.keys.key_count, is_boolean)
                       : add_node_values(w, &c);
    gltf_kept kept = kiln_gltf_kept(c.kept, "sampler");
    if (gltf->is_for_web && !kept.json) {
        uint32_t *known =
            kiln_table_at_copy(gltf->scratch, &w->samplers_by_content, KILN_KEY_OF(added));
        gltf->failed |= !known;
        if (!known || *known != KILN_NONE) {
            return known ? *known : 0;
        }
        *known = w->samplers.count;
    }
    kiln_buffer *json = &w->samplers.json;
    kiln_json_object(json, NULL);
    kiln_json_integer(json, "input", added.input);
    kiln_json_integer(json, "output", added.output);
    if (added.interpolation) {
        kiln_json_string(json, "interpolation", interpolations[added.interpolation]);
    }
    kiln_gltf_end_element(gltf, json, kept, NULL);
    return w->samplers.count++;
}

static void put_pointer(gltf_writer *gltf, const channel *c, uint32_t index, gltf_kept target)
{
    kiln_buffer *json = &gltf->json;
    const char *pointer = kiln_format_text(gltf->scratch, "%s%u/%s",
                                           kiln_gltf_pointer_prefix(c->kind), index, c->path);
    gltf->failed |= !pointer;
    kiln_json_string(json, "path", "pointer");
    kiln_json_object(json, "extensions");
    kiln_gltf_begin_extension(gltf, GLTF_POINTER);
    kiln_json_string(json, "pointer", pointer ? pointer : "");
    kiln_gltf_end_extension(gltf, target, kiln_gltf_extensions[GLTF_POINTER]);
    kiln_gltf_put_carried(gltf, json, target, NULL);
    kiln_json_end_object(json);
    kiln_json_put(json, "extras", kiln_gltf_kept(target, "extras").json);
}

static void put_channel(clip_writer *w, channel c)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    if (w->notes_by_target.count) {
        kiln_span key = target_key(gltf, c.kind, c.keys.node, kiln_span_of(c.path));
        c.kept = w->kept;
        c.kept.json = kiln_json_at(kiln_gltf_kept(w->kept, "@tracks").json,
                                   kiln_table_get(&w->notes_by_target, key));
        c.is_pointer |= kiln_gltf_kept_number(c.kept, "@pointer") != 0 && !gltf->is_for_web;
    }
    uint32_t index = kiln_gltf_index_of(gltf, c.kind, c.keys.node);
    gltf_kept target = kiln_gltf_kept(c.kept, "target");
    kiln_json_object(json, NULL);
    kiln_json_integer(json, "sampler", add_sampler(w, c));
    kiln_json_object(json, "target");
    if (c.is_pointer) {
        put_pointer(gltf, &c, index, target);
    } else {
        kiln_json_integer(json, "node", index);
        kiln_json_string(json, "path", c.path);
        kiln_gltf_put_attachments(gltf, json, target);
    }
    kiln_json_end_object(json);
    kiln_gltf_end_element(gltf, json, c.kept, NULL);
}

static void start_clip(clip_writer *w, const kiln_clip *clip)
{
    gltf_writer *gltf = w->gltf;
    w->kept = kiln_gltf_open_block(gltf, clip->metadata.preserved);
    w->notes_by_target = w->samplers_by_content = (kiln_table){0};
    w->samplers.count = 0;
    w->samplers.json.bytes.count = 0;
    if (gltf->quantizes && gltf->compresses) {
        w->time_sets = kiln_gltf_find_time_sets(gltf, clip);
    }
    const kiln_json *notes = kiln_gltf_kept(w->kept, "@tracks").json;
    for (uint32_t i = 0; i < kiln_json_length(notes); i++) {
        gltf_kept note = w->kept;
        note.json = &notes->items[i];
        kiln_preserved_ref element =
            note.block->refs[(size_t)kiln_gltf_kept_number(note, "@element")];
        kiln_span path = kiln_span_of(kiln_json_text(kiln_gltf_kept(note, "@path").json));
        if (element.kind == KILN_ELEMENT_NODE && element.index != KILN_NONE && gltf->mesh_nodes &&
            kiln_span_is(path, "weights")) {
            element.index = gltf->mesh_nodes[element.index];
        }
        add_key(gltf, &w->notes_by_target, target_key(gltf, element.kind, element.index, path), i);
    }
}

static void put_clip(clip_writer *w, const kiln_clip *clip)
{
    gltf_writer *gltf = w->gltf;
    kiln_buffer *json = &gltf->json;
    start_clip(w, clip);
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, clip->name);
    kiln_json_array(json, "channels");
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        put_channel(w, (channel){.kind = KILN_ELEMENT_NODE,
                                 .path = kiln_gltf_paths[track->property],
                                 .width = kiln_track_width(gltf->scene, track),
                                 .keys = *track});
    }
    for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
        const kiln_pointer_track *track = &clip->pointer_tracks[i];
        kiln_track keys = {.node = track->index,
                           .interpolation = track->interpolation,
                           .key_count = track->key_count,
                           .times = track->times,
                           .values = track->values};
        if (kiln_gltf_can_point_to(gltf->scene, track)) {
            put_channel(w, (channel){track->kind, track->path, true, track->width, keys, {0}});
        } else {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "glTF cannot animate the %.200s of \"%.200s\", so that is left out",
                      track->path, kiln_element_name(gltf->scene, track->kind, track->index));
        }
    }
    kiln_json_end_array(json);
    kiln_gltf_put_section(gltf, "samplers", &w->samplers);
    kiln_gltf_end_element(gltf, json, w->kept, clip->metadata.extras);
}

bool kiln_gltf_can_point_to(const kiln_scene *scene, const kiln_pointer_track *track)
{
    return kiln_gltf_pointer_prefix(track->kind) &&
           (track->kind != KILN_ELEMENT_LIGHT ||
            scene->lights[track->index].kind != KILN_LIGHT_AMBIENT);
}

void kiln_gltf_write_clips(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_CLIP];
    clip_writer w = {.gltf = gltf, .samplers.json.arena = gltf->scratch};
    kiln_json_array(&gltf->json, "animations");
    for (uint32_t i = 0; !gltf->failed && i < order->count; i++) {
        put_clip(&w, &gltf->scene->clips[order->elements[i]]);
    }
    kiln_json_end_optional(&gltf->json, ']');
    for (uint32_t i = 0; i < gltf->scene->clip_count; i++) {
        kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                        order->indices[i] == KILN_NONE,
                        "the clip \"%.200s\" moves nothing, and is left out",
                        gltf->scene->clips[i].name);
    }
}
