#include "anim/retarget/merge.h"
#include "scene/append.h"
#include "scene/space.h"

#include "base/encoding.h"
#include "scene/store.h"

static bool name_clips(kiln_merger *m)
{
    const kiln_scene *target = m->target.scene;
    kiln_scene *source = m->source.scene;
    kiln_arena *arena = &m->run->arena;
    kiln_table *taken = &m->run->clip_names;
    for (uint32_t i = taken->count ? target->clip_count : 0; i < target->clip_count; i++) {
        if (!kiln_unique_name(arena, taken, target->clips[i].name)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < source->clip_count; i++) {
        const char *wanted = source->clip_count == 1 && m->opts->clip_name ? m->opts->clip_name
                                                                           : source->clips[i].name;
        const char *name = kiln_copy_as_utf8(arena, kiln_span_of(wanted));
        name = name ? kiln_unique_name(arena, taken, name) : NULL;
        name = name ? kiln_scene_text(source, kiln_span_of(name)) : NULL;
        if (!name) {
            return false;
        }
        source->clips[i].name = name;
    }
    return true;
}

/* For a message: a node that the clips move and the target lacks. */
static const char *first_unmatched(const kiln_merger *m)
{
    const kiln_scene *source = m->source.scene;
    for (uint32_t c = 0; c < source->clip_count; c++) {
        const kiln_clip *clip = &source->clips[c];
        for (uint32_t i = 0; i < clip->track_count; i++) {
            if (!m->source.is_matched[clip->tracks[i].node]) {
                return source->nodes[clip->tracks[i].node].name;
            }
        }
    }
    return "";
}

/* A camera or a light that stands still may have come with the export, beside a bare skeleton. */
static bool moves_camera_or_light(const kiln_scene *scene, bool *is_moved)
{
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            is_moved[scene->clips[c].tracks[i].node] = true;
        }
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        is_moved[n] |= node->parent != KILN_NONE && is_moved[node->parent];
        if (is_moved[n] && (node->camera != KILN_NONE || node->light != KILN_NONE)) {
            return true;
        }
    }
    return false;
}

static bool is_scene_file(const kiln_scene *scene)
{
    return scene->source_format == KILN_FORMAT_SCENE ||
           scene->source_format == KILN_FORMAT_OVERKILL;
}

/* A scene may hold a character that comes with it as well, which does not make it a file of clips.
 */
static bool stands_alone(const kiln_merger *m)
{
    return is_scene_file(m->source.scene) ||
           (is_scene_file(m->target.scene) && m->source.scene->mesh_count);
}

static bool refuse(const kiln_merger *m)
{
    bool blames_source = !m->source.body->found;
    const char *missing =
        kiln_describe_missing_bones(blames_source ? m->source.body : m->target.body);
    return missing &&
           kiln_fail(m->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(m->ctx->name),
                     "%s, and too few of its joints match the model's by name: %zu of %zu, and not "
                     "\"%.200s\"; "
                     "nor is %s a humanoid, since it has %s; a joint map can pair them",
                     m->source.scene->mesh_count ? "is to give its clips" : "has only motion",
                     m->match_count, m->joint_count, first_unmatched(m),
                     blames_source ? "its skeleton" : "the model", missing);
}

/* Two humanoids go by name only if they are one body, whose tracks can be copied. */
static bool retarget(kiln_merger *m)
{
    bool are_humanoids = m->source.body->found && m->target.body->found;
    if (!kiln_start_reporting_pairs(m)) {
        return false;
    }
    bool by_name = !are_humanoids || kiln_limbs_match_by_name(m);
    if (by_name && !kiln_fit_skeleton(m)) {
        return false;
    }
    if (by_name && (!are_humanoids || (m->is_same_body && kiln_limb_axes_agree(m)))) {
        m->followers = kiln_report_name_matches(m) ? kiln_start_retargeting_by_name(m) : NULL;
    } else {
        m->humanoids = kiln_start_humanoid_retargeting(m);
    }
    return (m->followers || m->humanoids) && kiln_retarget_clips(m);
}

static bool has_pointer_tracks_only(const kiln_scene *scene)
{
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        if (scene->clips[c].track_count) {
            return false;
        }
    }
    return true;
}

static bool add_clips(kiln_merger *m)
{
    kiln_context *ctx = m->ctx;
    kiln_scene *source = m->source.scene;
    if (!kiln_find_bodies(m)) {
        return false;
    }
    bool is_source_humanoid = m->source.body->found;
    bool is_target_humanoid = m->target.body->found;
    bool follows_map = m->uses_map && m->match_count && !is_source_humanoid && !is_target_humanoid;
    if (kiln_has_enough_matches(m) || (is_source_humanoid && is_target_humanoid) || follows_map ||
        (m->opts->clips_only && has_pointer_tracks_only(source))) {
        return retarget(m);
    }
    bool *is_moved = kiln_alloc_zeroed(&ctx->scratch, source->node_count, sizeof *is_moved);
    if (!is_moved) {
        return false;
    }
    if (!m->opts->clips_only && !m->uses_map &&
        (moves_camera_or_light(source, is_moved) || has_pointer_tracks_only(source))) {
        return kiln_append_scene(ctx, m->target.scene, source);
    }
    if (m->run->places_unmatched_models && source->mesh_count) {
        kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                  "has no skeleton that fits the model, so it is placed beside it");
        return kiln_append_scene(ctx, m->target.scene, source);
    }
    return refuse(m);
}

static bool merge(kiln_merger *m)
{
    kiln_context *ctx = m->ctx;
    kiln_scene *source = m->source.scene;
    kiln_scene *target = m->target.scene;
    if (m->opts->clips_only && !source->clip_count) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "has no clips to take");
    }
    if ((m->opts->map_path && !kiln_add_file_use(target, m->opts->map_path, true)) ||
        !kiln_append_records(target, source) ||
        !kiln_change_space(ctx, source,
                           source->space.metres_per_unit / target->space.metres_per_unit,
                           target->space) ||
        !name_clips(m)) {
        return false;
    }
    if (!m->opts->clips_only && stands_alone(m)) {
        return kiln_append_scene(ctx, target, source);
    }
    if (!kiln_count_name_matches(m)) {
        return false;
    }
    bool gives_clips =
        m->opts->clips_only || m->uses_map || (source->clip_count && !source->mesh_count);
    if ((gives_clips || kiln_has_enough_matches(m)) && !kiln_match_joints(m)) {
        return false;
    }
    if (!gives_clips && !kiln_has_enough_matches(m)) {
        return kiln_append_scene(ctx, target, source);
    }
    if (!source->clip_count) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "has the model's joints but no clip, so it adds nothing");
        return true;
    }
    return add_clips(m);
}

kiln_merge_run kiln_start_merging(kiln_scene *scene)
{
    kiln_arena arena = {.budget = kiln_scene_arena(scene)->budget};
    return (kiln_merge_run){.scene = scene, .arena = arena, .body_arena = arena};
}

void kiln_finish_merging(kiln_merge_run *run)
{
    kiln_arena_free(&run->arena);
    kiln_arena_free(&run->body_arena);
}

bool kiln_merge_next(kiln_merge_run *run, kiln_scene *other, const kiln_merge_opts *opts,
                     kiln_error *err)
{
    kiln_scene *scene = run->scene;
    static const kiln_merge_opts defaults = {0};
    opts = opts ? opts : &defaults;
    kiln_context ctx;
    kiln_context_start_for(&ctx, opts->name ? opts->name : "<scene>", scene);
    kiln_merger m = {.run = run,
                     .ctx = &ctx,
                     .opts = opts,
                     .source = {.scene = other},
                     .target = {.scene = scene}};
    bool ok = merge(&m) && kiln_keep_warnings(scene, &ctx);
    kiln_scene_free(other);
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_merge(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts, kiln_error *err)
{
    kiln_merge_run run = kiln_start_merging(scene);
    bool ok = kiln_merge_next(&run, other, opts, err);
    kiln_finish_merging(&run);
    return ok;
}

bool kiln_append(kiln_scene *scene, kiln_scene *other, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = kiln_append_records(scene, other) && kiln_append_scene(&ctx, scene, other) &&
              kiln_keep_warnings(scene, &ctx);
    kiln_scene_free(other);
    return kiln_context_finish(&ctx, ok, err);
}
