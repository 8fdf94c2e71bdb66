/* From the options to a shot: its camera, its clip and its frames. */
#include "render/framing.h"
#include "scene/cameras_lights.h"
#include "scene/runtime.h"

static const double SPIN_SECONDS = 4;
static const double MIN_CLIP_SECONDS = 0.1; /* a shorter clip is a pose */
static const double DEFAULT_FPS = 25;

enum { MAX_FRAMES = 10000 };

/* By the name of the camera or its node, or by its number from 1. */
static uint32_t first_moving_clip(const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        if (kiln_clip_duration(&scene->clips[i]) >= MIN_CLIP_SECONDS) {
            return i;
        }
    }
    return KILN_NONE;
}

/* A loop leaves out the clip's last instant, which equals its first. During a spin, the clip plays
 * a whole number of times. */
static bool plan_frames(kiln_context *ctx, const kiln_scene *scene, const kiln_render_opts *opts,
                        kiln_shot *out, double *duration)
{
    double clip_duration = opts->time ? 0 : kiln_duration_of(scene, out->clip);
    double fps = opts->fps > 0 ? opts->fps : DEFAULT_FPS;
    out->period = clip_duration < MIN_CLIP_SECONDS ? 0 : clip_duration;
    out->spins = opts->turntable || out->period == 0;
    *duration = SPIN_SECONDS;
    if (out->period > 0) {
        *duration = out->period * (out->spins ? fmax(nearbyint(SPIN_SECONDS / out->period), 1) : 1);
    }
    double count = opts->frame_count ? opts->frame_count : fmax(nearbyint(*duration * fps), 1);
    if (count > MAX_FRAMES) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "would need %.0f frames, but %d is the most; lower --fps or give --frames",
                         count, MAX_FRAMES);
    }
    out->frame_count = (uint32_t)count;
    out->step = out->period > 0 ? *duration / count : 0;
    if (opts->frame_count && opts->fps > 0) {
        *duration = count / fps;
    }
    return true;
}

static uint32_t choose_clip(const kiln_scene *scene, const kiln_render_opts *opts)
{
    if (opts->clip) {
        return opts->clip - 1;
    }
    if (!opts->time && (!opts->animate || opts->turntable)) {
        return KILN_NONE;
    }
    uint32_t clip = first_moving_clip(scene);
    return opts->time && clip == KILN_NONE && scene->clip_count ? 0 : clip;
}

bool kiln_plan_shot(kiln_context *ctx, const kiln_scene *scene, const kiln_render_opts *opts,
                    kiln_shot *out, double *duration)
{
    if (opts->clip > scene->clip_count) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "has no clip number %u; it has %u", opts->clip, scene->clip_count);
    }
    *out = (kiln_shot){.clip = choose_clip(scene, opts),
                       .start = opts->time ? *opts->time : 0,
                       .frame_count = 1,
                       .camera = KILN_NONE,
                       .rotation = opts->rotation,
                       .zoom = opts->zoom > 0 ? opts->zoom : 1};
    *duration = 0;
    if (kiln_runtime_of(scene) && !opts->rotation && !opts->turntable) {
        out->camera = kiln_camera_node(scene, 0);
    }
    if (opts->camera && !kiln_find_camera_node(ctx, scene, opts->camera, &out->camera)) {
        return false;
    }
    return !(opts->animate || opts->turntable) || plan_frames(ctx, scene, opts, out, duration);
}
