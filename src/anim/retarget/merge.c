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

static const char *first_moved(const kiln_scene *scene)
{
    return scene->clip_count && scene->clips[0].track_count
               ? scene->nodes[scene->clips[0].tracks[0].node].name
               : "";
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

static bool merge(kiln_merger *m)
{
    kiln_context *ctx = m->ctx;
    kiln_scene *source = m->source.scene;
    kiln_scene *target = m->target.scene;
    bool matches = false;
    if ((m->opts->map_path && !kiln_note_file(target, m->opts->map_path, true)) ||
        !kiln_append_records(target, source) ||
        !kiln_change_space(ctx, source,
                           source->space.metres_per_unit / target->space.metres_per_unit,
                           target->space) ||
        !name_clips(m) || !(stands_alone(m) || kiln_match_joints(m, &matches))) {
        return false;
    }
    if (matches) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                        !source->clip_count,
                        "has the model's joints but no clip, so it adds nothing");
        return kiln_fit_skeleton(m) && kiln_retarget_clips(m);
    }
    bool *is_moved = kiln_alloc_zeroed(&ctx->scratch, source->node_count, sizeof *is_moved);
    if (!is_moved) {
        return false;
    }
    if (source->clip_count && !source->mesh_count && !moves_camera_or_light(source, is_moved)) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "has only motion, and none of its joints, such as \"%.200s\", matches one "
                         "of the model's; a joint map can pair them",
                         first_moved(source));
    }
    return kiln_append_scene(ctx, target, source);
}

kiln_merge_run kiln_start_merging(kiln_scene *scene)
{
    return (kiln_merge_run){scene, .arena = {.budget = kiln_scene_arena(scene)->budget}};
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
    kiln_arena_free(&run.arena);
    return ok;
}

bool kiln_append(kiln_scene *scene, kiln_scene *other, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = kiln_append_records(scene, other) && kiln_append_scene(&ctx, scene, other);
    kiln_scene_free(other);
    return kiln_context_finish(&ctx, ok, err);
}
