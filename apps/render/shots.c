/* From the options to a shot: its camera, its clip and its frames. */
#include "base/numbers.h"
#include "common/picture.h"
#include "render_command.h"
#include "scene/runtime.h"

static const double SPIN_SECONDS = 4;
static const double SHORTEST_PLAYED = 0.1; /* a clip below this is a pose */
static const double USUAL_RATE = 25;
static const double FASTEST_GIF = 50; /* browsers slow down anything faster */

enum { MAX_FRAMES = 10000 };

/* By the name of the camera or its node, or by its number from 1. */
static bool find_camera(kiln_context *ctx, const kiln_scene *scene, const char *name, uint32_t *out)
{
    int64_t number = 0;
    uint32_t count = 0;
    bool is_number = kiln_word_to_integer(kiln_span_of(name), &number);
    for (*out = 0; *out < scene->node_count; ++*out) {
        const kiln_node *node = &scene->nodes[*out];
        count += node->camera != KILN_NONE;
        if (node->camera != KILN_NONE &&
            (!strcmp(node->name, name) || !strcmp(scene->cameras[node->camera].name, name))) {
            return true;
        }
    }
    *out = is_number && number >= 1 && number <= count ? camera_node(scene, (uint32_t)number - 1)
                                                       : KILN_NONE;
    return *out != KILN_NONE ||
           kiln_fail(
               ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
               "has no camera \"%.200s\"; it has %u, which may be given by name or number from 1",
               name, count);
}

static uint32_t first_played(const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        if (kiln_clip_duration(&scene->clips[i]) >= SHORTEST_PLAYED) {
            return i;
        }
    }
    return KILN_NONE;
}

/* A loop leaves out the clip's last instant, which is its first again. During a spin, the clip
 * plays a whole number of times. */
static bool plan_frames(kiln_context *ctx, const render_settings *given, const kiln_scene *scene,
                        shot *out, double *seconds)
{
    double duration = isnan(given->time) ? kiln_duration_of(scene, out->clip) : 0;
    double rate = given->fps > 0 ? given->fps : USUAL_RATE;
    rate = is_gif(given) ? fmin(rate, FASTEST_GIF) : rate;
    out->period = duration < SHORTEST_PLAYED ? 0 : duration;
    out->spins = given->turntable || out->period == 0;
    *seconds = out->period > 0
                   ? out->period * (out->spins ? fmax(nearbyint(SPIN_SECONDS / out->period), 1) : 1)
                   : SPIN_SECONDS;
    double count = given->frames ? given->frames : fmax(nearbyint(*seconds * rate), 1);
    if (count > MAX_FRAMES) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "would need %.0f frames, but %d is the most; lower --fps or give --frames",
                         count, MAX_FRAMES);
    }
    out->frame_count = (uint32_t)count;
    out->step = out->period > 0 ? *seconds / count : 0;
    *seconds = given->frames && given->fps > 0 ? count / rate : *seconds;
    return true;
}

bool plan_shot(kiln_context *ctx, const render_settings *given, const kiln_scene *scene, shot *out,
               double *seconds)
{
    bool has_time = !isnan(given->time);
    bool moves = !given->sheet &&
                 (is_gif(given) || given->turntable || given->fps > 0 || given->frames ||
                  strchr(kiln_path_file_name(kiln_span_of(given->common.output)).data, '#'));
    *out = (shot){.clip = KILN_NONE,
                  .start = has_time ? given->time : 0,
                  .frame_count = 1,
                  .camera = KILN_NONE,
                  .turn = isnan(given->rotate[0]) ? NULL : given->rotate,
                  .zoom = given->zoom};
    *seconds = 0;
    if (kiln_runtime_of(scene) && !out->turn && !given->turntable) {
        out->camera = camera_node(scene, 0);
    }
    if (has_time || (moves && !given->turntable)) {
        out->clip = first_played(scene);
        out->clip = has_time && out->clip == KILN_NONE && scene->clip_count ? 0 : out->clip;
    }
    bool names_clip = given->clip && !(given->sheet && strcmp(given->clip, "*") == 0);
    return (!names_clip || find_clip(ctx, scene, given->clip, &out->clip)) &&
           (!given->camera || find_camera(ctx, scene, given->camera, &out->camera)) &&
           (!moves || plan_frames(ctx, given, scene, out, seconds));
}
