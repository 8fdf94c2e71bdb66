#include "anim/keys.h"
#include "anim/sampler.h"
#include "compose/compose.h"
#include "scene/prune.h"
#include "scene/store.h"

/* Keys are this close, so that interpolation cannot take the short way round by mistake. */
static const double MAX_DEGREES_PER_KEY = 60;

typedef struct baker {
    kiln_context *ctx;
    kiln_scene *scene;
    double duration;
    uint32_t clip;
    const kiln_mover *mover;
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
    kiln_transform now = kiln_mover_at(b->mover, rest, time);
    memcpy(now.scale, rest->scale, sizeof now.scale);
    kiln_transform_to_row(&now, values);
}

static bool check_key_count(baker *b, double keys)
{
    return kiln_check_key_limit(b->ctx, b->scene, (size_t)kiln_clamp(keys, 0, UINT32_MAX + 1.0));
}

static bool bake_kinematics(baker *b, const kiln_mover *mover)
{
    double rate = fabs(mover->spin.x) + fabs(mover->spin.y) + fabs(mover->spin.z);
    double steps = fmax(ceil(rate * b->duration / MAX_DEGREES_PER_KEY), 1);
    if (rate == 0 && kiln_length(mover->velocity) == 0) {
        return true;
    }
    if (!check_key_count(b, steps)) {
        return false;
    }
    b->key_times.count = 0;
    for (size_t i = 0; i <= (size_t)steps; i++) {
        const kiln_key_time key_time = {.time = b->duration * (double)i / steps, .bends = rate > 0};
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
static bool add_run(baker *b, const kiln_playback *play, const kiln_track *track, double start,
                    double from, double to)
{
    size_t width = kiln_track_width(b->scene, track);
    bool ok = add_key(b, track, width, start, from);
    for (uint32_t k = 0; ok && k < track->key_count; k++) {
        double time = track->times[k];
        ok = time <= from || time >= to ||
             add_key(b, track, width, start + (time - from) / play->speed, time);
    }
    return ok && (to <= from || add_key(b, track, width, start + (to - from) / play->speed, to));
}

static bool bake_track(baker *b, const kiln_playback *play, kiln_track track)
{
    bool loops = play->loops && play->length > 0;
    double from = kiln_playback_time(play, 0);
    double left = track.key_count > 1 ? b->duration * play->speed : 0;
    double start = 0;
    track.node += play->first_node;
    b->times.count = b->values.count = 0;
    bool ok = check_key_count(b, (loops ? left / play->length : 1) * (track.key_count + 2.0));
    do {
        double to = loops ? fmin(from + left, play->length) : from + left;
        ok = ok && add_run(b, play, &track, start, from, to);
        left -= to - from;
        start += to > from ? (to - from) / play->speed : 0;
        from = 0;
    } while (ok && loops && left > 1e-6 * play->length);
    for (size_t i = 0;
         ok && track.property != KILN_MORPH_WEIGHTS && i < kiln_track_width(b->scene, &track);
         i++) {
        kiln_property_of(&b->scene->nodes[track.node].transform, track.property)[i] =
            b->values.items[i];
    }
    track.key_count = (uint32_t)b->times.count;
    track.times = b->times.items;
    track.values = b->values.items;
    return ok && kiln_append_track(b->ctx, b->scene, b->clip, &track);
}

static bool bake_motion(kiln_context *ctx, kiln_scene *scene, const kiln_runtime *runtime)
{
    baker b = {.ctx = ctx,
               .scene = scene,
               .duration = runtime->duration,
               .clip = kiln_add_clip(scene, KILN_SCENE_CLIP)};
    bool ok = b.clip != KILN_NONE;
    for (size_t i = 0; ok && i < runtime->movers.count; i++) {
        ok = bake_kinematics(&b, &runtime->movers.items[i]);
    }
    for (size_t i = 0; ok && i < runtime->plays.count; i++) {
        const kiln_playback *play = &runtime->plays.items[i];
        for (uint32_t k = 0; ok && k < play->clip.track_count; k++) {
            ok = bake_track(&b, play, play->clip.tracks[k]);
        }
    }
    scene->clip_count -= ok && !scene->clips[b.clip].track_count;
    return ok;
}

/* In a scene file, an intensity of 1 shows a white surface as white. glTF has candela and lux. */
static void bake_lights(kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->light_count; i++) {
        kiln_light *light = &scene->lights[i];
        double spread = light->kind == KILN_LIGHT_DIRECTIONAL
                            ? 1
                            : kiln_square_term(kiln_attenuation_of(scene, i));
        light->intensity = (float)fmin(light->intensity * KILN_PI / spread, 1e18);
    }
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
}

bool kiln_bake_runtime(kiln_context *ctx, kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    warn_of_losses(ctx, runtime);
    bake_lights(scene);
    scene->store->runtime = NULL;
    return bake_motion(ctx, scene, runtime) && kiln_drop_unused(ctx, scene) &&
           kiln_separate_meshes(ctx, scene);
}
