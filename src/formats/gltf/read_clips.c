/* Animations: channels of nodes, and those of KHR_animation_pointer. */
#include "base/maths.h"
#include "base/numbers.h"
#include "base/sizes.h"
#include "formats/gltf/clip_reader.h"
#include "scene/pointers.h"
#include "scene/store.h"

enum { PROPERTY_COUNT = KILN_MORPH_WEIGHTS + 1 };

/* The clip being read. */
typedef struct clip_reader {
    gltf_reader *gltf;
    gltf_item animation;
    uint32_t clip;
    float start;         /* 0, or the time of the first key if that lies before */
    uint32_t *last_clip; /* for each property of each node, one above the last clip that moves it */
    kiln_table pointers; /* likewise for each pointer */
    gltf_block block;    /* inside the array of notes on tracks */
    kiln_arena arena;    /* for one channel */
} clip_reader;

static const float TIME_TOLERANCE = 1e-4F;

/* Exporters repeat a time for a jump, and round the first to just below 0. */
static bool check_times(gltf_reader *gltf, gltf_item accessor, float start, float *times,
                        size_t count)
{
    float given = start;
    for (size_t i = 0; i < count; i++) {
        if (!(times[i] >= given - TIME_TOLERANCE) || !isfinite(times[i] - start)) {
            return kiln_gltf_fail(
                gltf, accessor,
                "has a time at key %zu that is not finite, or lies below the one before", i);
        }
        given = times[i];
        times[i] = fmaxf(times[i] - start, i ? nextafterf(times[i - 1], INFINITY) : 0);
    }
    return true;
}

/* Quantised rotations are only nearly of length 1. */
static void normalize_rotations(const kiln_track *track)
{
    for (size_t i = 0; track->property == KILN_ROTATION && i < track->key_count; i++) {
        kiln_quat key = kiln_quat_of_floats(track->values + 4 * i);
        if (fabs(kiln_quat_dot(key, key) - 1) > 1e-5) {
            kiln_quat_store_floats(kiln_quat_normalized(key), track->values + 4 * i);
        }
    }
}

static bool check_finite(gltf_reader *gltf, gltf_item accessor, const float *values, size_t count)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok &= isfinite(values[i]) != 0;
    }
    return ok || kiln_gltf_fail(gltf, accessor, "has a key that is infinite or not a number");
}

static bool read_keys(clip_reader *r, gltf_channel *channel)
{
    gltf_reader *gltf = r->gltf;
    kiln_track *track = &channel->track;
    gltf_item input;
    gltf_item output;
    if (!kiln_gltf_follow(gltf, channel->sampler, "input", GLTF_ACCESSORS, &input) ||
        !kiln_gltf_follow(gltf, channel->sampler, "output", GLTF_ACCESSORS, &output)) {
        return false;
    }
    if (!input.json || !output.json) {
        return kiln_gltf_fail(
            gltf, channel->sampler,
            "has a channel whose sampler is missing, or lacks its input or output");
    }
    const char *interpolation = kiln_gltf_text(channel->sampler, "interpolation");
    channel->is_spline = strcmp(interpolation, "CUBICSPLINE") == 0;
    track->interpolation = strcmp(interpolation, "STEP") == 0 ? KILN_STEP : KILN_LINEAR;
    size_t element = track->property == KILN_MORPH_WEIGHTS ? 1 : channel->width;
    size_t key_count = 0;
    size_t value_count = 0;
    if (!element && !kiln_gltf_accessor_shape(gltf, output, &element, &value_count)) {
        return false;
    }
    track->times = kiln_gltf_floats(gltf, &r->arena, input, 1, &key_count);
    track->values =
        track->times ? kiln_gltf_floats(gltf, &r->arena, output, element, &value_count) : NULL;
    if (!track->values || !check_times(gltf, input, r->start, track->times, key_count)) {
        return false;
    }
    size_t row_count = key_count * (channel->is_spline ? 3 : 1);
    if (!channel->width) {
        channel->width = element == 1 && row_count && value_count > row_count
                             ? value_count / row_count
                             : element;
    }
    size_t wanted = kiln_saturated_size((uint64_t)row_count * (channel->width / element));
    if (value_count != wanted) {
        return kiln_gltf_fail(gltf, output, "has %zu values, but its %zu keys need %zu",
                              value_count, key_count, wanted);
    }
    track->key_count = (uint32_t)key_count;
    return kiln_gltf_count_keys(gltf, key_count, channel->width) &&
           ((!channel->path && !channel->is_spline) ||
            check_finite(gltf, output, track->values, value_count * element));
}

bool kiln_gltf_add_keys(gltf_reader *gltf, uint32_t clip, const gltf_channel *channel,
                        const kiln_track *keys)
{
    if (!channel->path) {
        normalize_rotations(keys);
        return kiln_append_track(gltf->ctx, gltf->scene, clip, keys);
    }
    kiln_pointer_track track = {
        channel->kind,       keys->node,      channel->path, (uint32_t)channel->width,
        keys->interpolation, keys->key_count, keys->times,   keys->values};
    return kiln_append_pointer_track(gltf->ctx, gltf->scene, clip, &track);
}

/* Of the keys that were added last. */
static uint64_t fingerprint_of(const kiln_clip *clip, const gltf_channel *channel)
{
    if (channel->path) {
        const kiln_pointer_track *added = &clip->pointer_tracks[clip->pointer_track_count - 1];
        return kiln_gltf_keys_fingerprint(added->times, added->values, added->key_count,
                                          channel->width);
    }
    const kiln_track *added = &clip->tracks[clip->track_count - 1];
    return kiln_gltf_keys_fingerprint(added->times, added->values, added->key_count,
                                      channel->width);
}

/* Notes what the writer needs to give the channel back as it was. Most channels need nothing. */
static void keep_channel(clip_reader *r, const gltf_channel *channel)
{
    gltf_block *block = &r->block;
    const kiln_track *track = &channel->track;
    const kiln_json *target = kiln_gltf_inside(channel->item, "target").json;
    if (!channel->is_pointer && !channel->is_spline && !r->gltf->has_accessor_attachments &&
        !kiln_gltf_has_attachments(channel->item.json) && !kiln_gltf_has_attachments(target) &&
        !kiln_gltf_has_attachments(channel->sampler.json)) {
        return;
    }
    kiln_json_object(&block->json, NULL);
    kiln_gltf_keep_ref(block, "@element", channel->kind, track->node, false);
    kiln_json_string(&block->json, "@path",
                     channel->path ? channel->path : kiln_gltf_paths[track->property]);
    kiln_json_bool(&block->json, "@pointer", channel->is_pointer);
    if (channel->is_spline) {
        size_t size = track->key_count * sizeof(float);
        kiln_json_integer(&block->json, "@fingerprint",
                          fingerprint_of(&r->gltf->scene->clips[r->clip], channel));
        kiln_gltf_keep_bytes(block, "@times", track->times, size);
        kiln_gltf_keep_bytes(block, "@values", track->values, 3 * channel->width * size);
    }
    kiln_gltf_keep_attachments(block, channel->item.json);
    kiln_gltf_keep_object(block, "target", target);
    kiln_gltf_keep_object(block, "sampler", channel->sampler.json);
    kiln_gltf_keep_accessor(block, "input", kiln_gltf_inside(channel->sampler, "input").json);
    kiln_gltf_keep_accessor(block, "output", kiln_gltf_inside(channel->sampler, "output").json);
    kiln_json_end_object(&block->json);
}

/* Sets the channel's kind, element and path, unless the pointer leads to no element. */
static void resolve_pointer(const gltf_reader *gltf, const char *pointer, gltf_channel *channel)
{
    static const gltf_list lists[] = {[KILN_ELEMENT_NODE] = GLTF_NODES,
                                      [KILN_ELEMENT_MESH] = GLTF_MESHES,
                                      [KILN_ELEMENT_MATERIAL] = GLTF_MATERIALS,
                                      [KILN_ELEMENT_CAMERA] = GLTF_CAMERAS,
                                      [KILN_ELEMENT_LIGHT] = GLTF_LIGHT_LIST};
    for (size_t kind = 0; kind < KILN_COUNT_OF(lists); kind++) {
        const char *prefix = kiln_gltf_pointer_prefix((kiln_element_kind)kind);
        if (!prefix || !kiln_span_starts(kiln_span_of(pointer), prefix)) {
            continue;
        }
        kiln_span path = kiln_span_of(pointer + strlen(prefix));
        int64_t index = -1;
        if (kiln_word_to_integer(kiln_take_until(&path, '/'), &index) && path.size && index >= 0 &&
            index < kiln_gltf_count(gltf, lists[kind])) {
            uint32_t element = gltf->remap[lists[kind]][index];
            channel->kind = (kiln_element_kind)kind;
            channel->track.node = element == GLTF_EMPTY ? KILN_NONE : element;
            channel->path = path.data;
        }
    }
}

/* The instances of a node follow it, and have its mesh. */
static bool is_instance_of(const kiln_scene *scene, uint32_t node, uint32_t parent)
{
    return node < scene->node_count && scene->nodes[node].is_instance &&
           scene->nodes[node].parent == parent;
}

/* Leaves `track.node` KILN_NONE if the target cannot be animated. */
static bool find_target(gltf_reader *gltf, const char *pointer, gltf_channel *channel)
{
    gltf_item target = kiln_gltf_inside(channel->item, "target");
    kiln_track *track = &channel->track;
    gltf_item node;
    if (!kiln_gltf_follow(gltf, target, "node", GLTF_NODES, &node)) {
        return false;
    }
    track->node = node.json ? gltf->remap[GLTF_NODES][node.index] : KILN_NONE;
    channel->is_pointer = *pointer && !node.json;
    channel->path = kiln_gltf_text(target, "path");
    if (channel->is_pointer) {
        resolve_pointer(gltf, pointer, channel);
    }
    if (track->node == KILN_NONE) {
        return true;
    }
    for (size_t i = 0; channel->kind == KILN_ELEMENT_NODE && i < PROPERTY_COUNT; i++) {
        if (strcmp(channel->path, kiln_gltf_paths[i]) == 0) {
            track->property = (kiln_property)i;
            track->node += i == KILN_MORPH_WEIGHTS &&
                           is_instance_of(gltf->scene, track->node + 1, track->node);
            channel->path = NULL;
            channel->width = kiln_track_width(gltf->scene, track);
            track->node = channel->width ? track->node : KILN_NONE;
            return true;
        }
    }
    kiln_pointer_target field;
    channel->width = kiln_resolve_pointer(channel->kind, channel->path, &field) ? field.width : 0;
    track->node = channel->is_pointer ? track->node : KILN_NONE;
    return true;
}

static bool add_channel(clip_reader *r, gltf_channel *channel)
{
    gltf_reader *gltf = r->gltf;
    kiln_track *track = &channel->track;
    bool is_instanced = !channel->path && gltf->scene->nodes[track->node].is_instance;
    uint32_t parent = is_instanced ? gltf->scene->nodes[track->node].parent : KILN_NONE;
    for (;; track->node++) {
        bool ok = channel->is_spline ? kiln_gltf_add_spline(gltf, &r->arena, r->clip, channel)
                                     : kiln_gltf_add_keys(gltf, r->clip, channel, track);
        if (!ok) {
            return false;
        }
        keep_channel(r, channel);
        if (!is_instanced || !is_instance_of(gltf->scene, track->node + 1, parent)) {
            return true;
        }
        if (!kiln_gltf_count_keys(gltf, track->key_count + 16ULL, channel->width)) {
            return false;
        }
    }
}

static bool read_channel(clip_reader *r, const kiln_json *json)
{
    gltf_reader *gltf = r->gltf;
    gltf_channel channel = {.item = r->animation, .sampler = r->animation};
    channel.item.json = json;
    gltf_item target = kiln_gltf_inside(channel.item, "target");
    const char *pointer =
        kiln_gltf_text(kiln_gltf_extension(target, kiln_gltf_extensions[GLTF_POINTER]), "pointer");
    size_t index = SIZE_MAX;
    if (!kiln_gltf_size(gltf, channel.item, "sampler", &index) ||
        !find_target(gltf, pointer, &channel)) {
        return false;
    }
    const kiln_track *track = &channel.track;
    if (track->node == KILN_NONE) {
        kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                  "a channel of animations[%u] moves no node, morph, material, camera or light, "
                  "and is left out",
                  r->animation.index);
        return true;
    }
    uint32_t *last_clip =
        channel.path ? kiln_table_at(gltf->scratch, &r->pointers, kiln_span_of(pointer))
                     : &r->last_clip[(size_t)track->node * PROPERTY_COUNT + track->property];
    if (!last_clip) {
        return false;
    }
    if (*last_clip == r->clip + 1) {
        kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                  "animations[%u] moves the %.200s of \"%.200s\" twice, and the second channel is "
                  "left out",
                  r->animation.index,
                  channel.path ? channel.path : kiln_gltf_paths[track->property],
                  kiln_element_name(gltf->scene, channel.kind, track->node));
        return true;
    }
    *last_clip = r->clip + 1;
    channel.sampler.json = kiln_json_at(kiln_gltf_inside(r->animation, "samplers").json, index);
    bool ok = read_keys(r, &channel) && (!track->key_count || add_channel(r, &channel));
    kiln_arena_free(&r->arena);
    return ok;
}

/* glTF forbids times below 0, but exporters write them for frames before the first. The whole clip
 * moves, so that no key is lost and its tracks stay in step. */
static bool find_start(gltf_reader *gltf, clip_reader *r)
{
    const kiln_json *samplers = kiln_json_member(r->animation.json, "samplers");
    r->start = 0;
    for (size_t i = 0; i < kiln_json_length(samplers); i++) {
        gltf_item sampler = r->animation;
        sampler.json = &samplers->items[i];
        gltf_item input;
        size_t count = 0;
        float first = 0;
        if (!kiln_gltf_follow(gltf, sampler, "input", GLTF_ACCESSORS, &input) ||
            (input.json && !kiln_gltf_accessor_shape(gltf, input, &(size_t){1}, &count)) ||
            (count && !kiln_gltf_unpack(gltf, input, (gltf_selection){&(uint32_t){0}, 1}, true,
                                        &first, 1))) {
            return false;
        }
        r->start = first < -TIME_TOLERANCE ? fminf(first, r->start) : r->start;
    }
    kiln_warn_about(
        gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(gltf->ctx->name), NULL, r->start < 0,
        "animations[%u] has keys before 0 s, and is last_clip to start there", r->animation.index);
    return true;
}

static bool read_clip(clip_reader *r)
{
    gltf_reader *gltf = r->gltf;
    r->clip = kiln_add_clip(gltf->scene, kiln_gltf_text(r->animation, "name"));
    gltf->remap[GLTF_ANIMATIONS][r->animation.index] = r->clip;
    r->block = kiln_gltf_begin_block(gltf);
    kiln_json_array(&r->block.json, "@tracks");
    bool ok = r->clip != KILN_NONE && find_start(gltf, r);
    const kiln_json *channels = kiln_gltf_inside(r->animation, "channels").json;
    for (size_t i = 0; ok && i < kiln_json_length(channels); i++) {
        ok = read_channel(r, &channels->items[i]);
    }
    kiln_json_end_optional(&r->block.json, ']');
    return ok &&
           kiln_gltf_finish_element(&r->block, r->animation, &gltf->scene->clips[r->clip].metadata);
}

bool kiln_gltf_read_clips(gltf_reader *gltf)
{
    clip_reader r = {.gltf = gltf,
                     .arena = {.budget = gltf->scratch->budget},
                     .last_clip = kiln_alloc_zeroed(gltf->scratch, gltf->scene->node_count,
                                                    PROPERTY_COUNT * sizeof *r.last_clip)};
    bool ok = r.last_clip != NULL;
    gltf->counted_size = &gltf->sizes.animation;
    for (uint32_t a = 0; ok && a < kiln_gltf_count(gltf, GLTF_ANIMATIONS); a++) {
        r.animation = kiln_gltf_item(gltf, GLTF_ANIMATIONS, a);
        ok = read_clip(&r);
    }
    return ok;
}
