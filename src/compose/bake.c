#include "anim/keys.h"
#include "anim/sampler.h"
#include "base/sizes.h"
#include "compose/compose.h"
#include "scene/pointers.h"
#include "scene/prune.h"
#include "scene/store.h"

/* Keys are this close, so that interpolation cannot take the short way round by mistake. */
static const double MAX_DEGREES_PER_KEY = 60;

/* Of the keys of a node that looks at another. */
static const double AIM_KEYS_PER_SECOND = 30;

/* What a key's time or value costs as text, and what a node costs to pose, in bytes. */
enum { VALUE_COST = 12, POSE_COST = 16 };

typedef struct baker {
    kiln_context *ctx;
    kiln_scene *scene;
    double duration;
    uint32_t clip;
    const kiln_kinematics *mover;
    uint64_t stored_size;
    double generated; /* bytes, for the expansion limit */
    kiln_table animated_pointers;
    KILN_LIST(kiln_key_time) key_times;
    KILN_LIST(float) times;
    KILN_LIST(float) values;
    KILN_LIST(double) row;
} baker;

static void evaluate_kinematics(void *source, double time, bool before, double *values)
{
    (void)before;
    const baker *b = source;
    const kiln_transform *rest = &b->scene->nodes[b->mover->node].transform;
    kiln_transform now = kiln_kinematics_at(b->mover, rest, time);
    memcpy(now.scale, rest->scale, sizeof now.scale);
    kiln_transform_to_row(&now, values);
}

static bool charge(baker *b, double bytes)
{
    b->generated += bytes;
    return kiln_check_expansion(b->ctx, kiln_in_file(b->ctx->name),
                                "the keys that the scene's motion bakes to",
                                (uint64_t)kiln_clamp(b->generated, 0, 1e18), b->stored_size);
}

static bool check_key_count(baker *b, double keys, size_t width)
{
    return charge(b, keys * (double)(width + 1) * VALUE_COST) &&
           kiln_check_key_limit(b->ctx, b->scene,
                                kiln_saturated_size((uint64_t)kiln_clamp(keys, 0, 1e18)));
}

static double count_steps(const baker *b, const kiln_kinematics *mover)
{
    double rate = fabs(mover->spin.x) + fabs(mover->spin.y) + fabs(mover->spin.z);
    return fmax(ceil(rate * b->duration / MAX_DEGREES_PER_KEY), 1);
}

static bool bake_kinematics(baker *b, const kiln_kinematics *mover)
{
    double rate = kiln_length(mover->spin);
    double steps = count_steps(b, mover);
    if (rate == 0 && kiln_length(mover->velocity) == 0) {
        return true;
    }
    b->key_times.count = 0;
    for (size_t i = 0; i <= (size_t)steps; i++) {
        const kiln_key_time key_time = {.time = b->duration * (double)i / steps,
                                        .is_curved = rate > 0};
        if (!KILN_APPEND(&b->ctx->scratch, &b->key_times, key_time)) {
            return false;
        }
    }
    b->mover = mover;
    const kiln_motion motion = {.node = mover->node,
                                .evaluate = evaluate_kinematics,
                                .source = b,
                                .key_times = b->key_times.items,
                                .key_time_count = b->key_times.count};
    return kiln_add_motion(b->ctx, b->scene, (kiln_clip_span){b->clip, 0, b->duration}, &motion);
}

/* Two keys share a time where a loop restarts, so the second is moved to the next float. */
static bool add_key(baker *b, const kiln_track *track, size_t width, double time, double own_time)
{
    kiln_arena *scratch = &b->ctx->scratch;
    float earliest = b->times.count ? nextafterf(b->times.items[b->times.count - 1], INFINITY) : 0;
    if (!KILN_APPEND(scratch, &b->times, fmaxf((float)time, earliest)) ||
        !KILN_RESERVE(scratch, &b->values, width) || !KILN_RESERVE(scratch, &b->row, width)) {
        return false;
    }
    kiln_sample_track(track, width, own_time, b->row.items);
    for (size_t i = 0; i < width; i++) {
        b->values.items[b->values.count++] = (float)b->row.items[i];
    }
    return true;
}

/* Adds the clip from `from` to `to` of its own time, beginning at `start` of the scene's. */
static bool add_run(baker *b, const kiln_playback *play, const kiln_track *track, size_t width,
                    double start, double from, double to)
{
    bool ok = add_key(b, track, width, start, from);
    for (uint32_t k = 0; ok && k < track->key_count; k++) {
        double time = track->times[k];
        ok = time <= from || time >= to ||
             add_key(b, track, width, start + (time - from) / play->speed, time);
    }
    return ok && (to <= from || add_key(b, track, width, start + (to - from) / play->speed, to));
}

/* Replaces the track's keys by those that the playback gives over the duration. */
static bool unroll(baker *b, const kiln_playback *play, kiln_track *track, size_t width)
{
    bool loops = play->loops && play->length > 0;
    double from = kiln_playback_time(play, 0);
    double left = track->key_count > 1 ? b->duration * play->speed : 0;
    double start = 0;
    b->times.count = b->values.count = 0;
    bool ok = check_key_count(
        b, (loops ? fmax(left / play->length, 1) : 1) * (track->key_count + 2.0), width);
    do {
        double to = loops ? fmin(from + left, play->length) : from + left;
        ok = ok && add_run(b, play, track, width, start, from, to);
        left -= to - from;
        start += to > from ? (to - from) / play->speed : 0;
        from = 0;
    } while (ok && loops && left > 1e-6 * play->length);
    track->key_count = (uint32_t)b->times.count;
    track->times = b->times.items;
    track->values = b->values.items;
    return ok;
}

static bool bake_track(baker *b, const kiln_playback *play, kiln_track track)
{
    track.node += play->first_node;
    const size_t width = kiln_track_width(b->scene, &track);
    if (!unroll(b, play, &track, width)) {
        return false;
    }
    for (size_t i = 0; track.property != KILN_MORPH_WEIGHTS && i < width; i++) {
        kiln_property_of(&b->scene->nodes[track.node].transform, track.property)[i] =
            track.values[i];
    }
    return kiln_append_track(b->ctx, b->scene, b->clip, &track);
}

/* In a scene file, an intensity of 1 shows a white surface as white. glTF has candela and lux. */
static float gltf_intensity(const baker *b, uint32_t light, float intensity)
{
    bool is_sun = b->scene->lights[light].kind == KILN_LIGHT_DIRECTIONAL;
    double spread = is_sun ? 1 : kiln_quadratic_attenuation(kiln_attenuation_of(b->scene, light));
    return (float)fmin(intensity * KILN_PI / spread, 1e18);
}

/* Instances share their materials, so only the first that animates one is kept. */
static bool bake_pointer_track(baker *b, const kiln_playback *play, kiln_pointer_track track)
{
    const char *key =
        kiln_format_text(&b->ctx->scratch, "%d %u %s", (int)track.kind, track.index, track.path);
    uint32_t *seen =
        key ? kiln_table_at(&b->ctx->scratch, &b->animated_pointers, kiln_span_of(key)) : NULL;
    if (!seen || *seen != KILN_NONE) {
        kiln_warn_about(b->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(b->ctx->name), NULL,
                        seen != NULL,
                        "several instances animate one material, so all follow the first");
        return seen != NULL;
    }
    *seen = 0;
    kiln_track keys = {KILN_NONE,       KILN_MORPH_WEIGHTS, track.interpolation,
                       track.key_count, track.times,        track.values};
    if (!unroll(b, play, &keys, track.width)) {
        return false;
    }
    bool is_intensity = track.kind == KILN_ELEMENT_LIGHT && strcmp(track.path, "intensity") == 0;
    for (uint32_t k = 0; is_intensity && k < keys.key_count; k++) {
        keys.values[k] = gltf_intensity(b, track.index, keys.values[k]);
    }
    track.key_count = keys.key_count;
    track.times = keys.times;
    track.values = keys.values;
    return kiln_append_pointer_track(b->ctx, b->scene, b->clip, &track);
}

static bool is_still(const float *rotations, size_t count)
{
    return memcmp(rotations, rotations + 4, (count - 1) * 4 * sizeof *rotations) == 0;
}

/* What a node looks at may depend on any other motion, so the whole scene is posed for each key. */
static bool bake_aims(baker *b, const kiln_runtime *runtime)
{
    const size_t count = (size_t)fmin(ceil(b->duration * AIM_KEYS_PER_SECOND) + 1, UINT32_MAX);
    if (!runtime->aims.count || count < 2) {
        return true;
    }
    if (!check_key_count(b, (double)count * (double)runtime->aims.count, 4) ||
        !charge(b, (double)count * ((double)POSE_COST * b->scene->node_count +
                                    (double)kiln_aiming_cost(b->scene)))) {
        return false;
    }
    float *times = kiln_alloc(&b->ctx->scratch, count, sizeof *times);
    float *rotations =
        kiln_alloc(&b->ctx->scratch, count * runtime->aims.count, 4 * sizeof *rotations);
    kiln_pose *pose = times && rotations ? kiln_pose_create(b->scene) : NULL;
    bool ok = pose != NULL;
    for (size_t k = 0; ok && k < count; k++) {
        times[k] = (float)(b->duration * (double)k / (double)(count - 1));

        /* The clip ends where its loops do, not where they restart. */
        kiln_pose_sample(pose, KILN_NONE, k + 1 < count ? times[k] : b->duration * (1 - 1e-9));
        for (size_t i = 0; i < runtime->aims.count; i++) {
            kiln_quat_store_floats(kiln_quat_of(pose->local[runtime->aims.items[i].node].rotation),
                                   rotations + 4 * (i * count + k));
        }
    }
    kiln_pose_free(pose);
    for (size_t i = 0; ok && i < runtime->aims.count; i++) {
        const kiln_track track = {
            runtime->aims.items[i].node, KILN_ROTATION, KILN_LINEAR, (uint32_t)count, times,
            rotations + 4 * i * count};
        kiln_align_rotations(&track);
        ok = is_still(track.values, count) || kiln_append_track(b->ctx, b->scene, b->clip, &track);
    }
    return ok;
}

static bool bake_motion(baker *b, const kiln_runtime *runtime)
{
    /* Spins are slow to sample, so all are counted before the first is baked. */
    bool ok = b->clip != KILN_NONE;
    for (size_t i = 0; ok && i < runtime->kinematics.count; i++) {
        ok =
            check_key_count(b, count_steps(b, &runtime->kinematics.items[i]), KILN_TRANSFORM_WIDTH);
    }
    ok = ok && bake_aims(b, runtime);
    for (size_t i = 0; ok && i < runtime->kinematics.count; i++) {
        ok = bake_kinematics(b, &runtime->kinematics.items[i]);
    }
    for (size_t i = 0; ok && i < runtime->playbacks.count; i++) {
        const kiln_playback *play = &runtime->playbacks.items[i];
        for (uint32_t k = 0; ok && k < play->clip.track_count; k++) {
            ok = bake_track(b, play, play->clip.tracks[k]);
        }
        for (uint32_t k = 0; ok && k < play->clip.pointer_track_count; k++) {
            ok = bake_pointer_track(b, play, play->clip.pointer_tracks[k]);
        }
    }
    if (ok && !b->scene->clips[b->clip].track_count &&
        !b->scene->clips[b->clip].pointer_track_count) {
        b->scene->clip_count--;
    }
    return ok;
}

static void warn_of_losses(kiln_context *ctx, const kiln_runtime *runtime)
{
    for (size_t i = 0; i < runtime->shaders.count; i++) {
        const kiln_shader *shader = &runtime->shaders.items[i];
        kiln_warn_about(
            ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(shader->name), NULL,
            shader->built_in == KILN_FROM_FILE,
            "the scene is converted or merged, so a plain material stands in for this shader");
    }
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                    runtime->environment.sky != KILN_NO_SKY,
                    "the scene is converted or merged, so its sky is left out");
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL, runtime->sounds.count,
                    "the scene is converted or merged, so its sound is left out");
}

bool kiln_bake_runtime(kiln_context *ctx, kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    baker b = {.ctx = ctx,
               .scene = scene,
               .duration = runtime->duration,
               .clip = kiln_add_clip(scene, KILN_SCENE_CLIP),
               .stored_size = runtime->stored_size};
    warn_of_losses(ctx, runtime);
    bool ok = bake_motion(&b, runtime);
    for (uint32_t i = 0; i < scene->light_count; i++) {
        scene->lights[i].intensity = gltf_intensity(&b, i, scene->lights[i].intensity);
    }
    scene->store->runtime = NULL;
    return ok && kiln_drop_unused(ctx, scene) && kiln_separate_meshes(ctx, scene);
}
