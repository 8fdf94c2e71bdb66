#include "common/clip_edits.h"

#include "base/table.h"
#include "common/clip_patterns.h"

#include <math.h>

enum { MAX_NAMES_SHOWN = 12 };

typedef KILN_LIST(const char *) name_list;

/* The copies that --mirror and --reverse add. */
typedef enum copy_kind { MIRRORED, REVERSED, COPY_KIND_COUNT } copy_kind;

/* Returns `name` itself if the clip gets no such copy, and NULL without memory. */
static const char *name_of_copy(const clip_editor *editor, copy_kind kind, const char *name)
{
    const clip_settings *given = editor->given->clip;
    bool is_copied = matches_any_clip(kind == MIRRORED ? &given->mirrored : &given->reversed, name);
    for (const char *const *other = editor->reversible; kind == REVERSED && other && *other;
         other++) {
        is_copied = is_copied || strcmp(*other, name) == 0;
    }
    kiln_span stem = without_extension(name);
    return is_copied
               ? kiln_format_text(&editor->ctx->scratch, "%.*s %s%s", (int)stem.size, stem.data,
                                  kind == MIRRORED ? "mirror" : "reverse", kiln_span_end(stem))
               : name;
}

static bool fail_to_match(const clip_editor *editor, const name_list *names, const char *option,
                          kiln_span pattern, const char *problem)
{
    const char *shown = "";
    for (size_t i = 0; shown && i < names->count && i <= MAX_NAMES_SHOWN; i++) {
        shown = kiln_format_text(&editor->ctx->scratch,
                                 i == MAX_NAMES_SHOWN ? "%s%s..." : "%s%s\"%.60s\"", shown,
                                 i ? ", " : "", names->items[i]);
    }
    return shown && kiln_fail(editor->ctx, KILN_ERROR_INVALID, kiln_in_file(editor->ctx->name),
                              "%s: %s \"%.*s\"; %s%s", option, problem, KILN_SHOW(pattern),
                              names->count ? "there are " : "the model has no animation", shown);
}

static bool check_option(const clip_editor *editor, const name_list *names, const char *option,
                         const word_list *values, kiln_span (*pattern_in)(const char *value))
{
    for (size_t i = 0; i < values->count; i++) {
        kiln_span pattern = pattern_in(values->words[i]);
        size_t at = 0;
        while (at < names->count && !matches_clip(pattern, names->items[at])) {
            at++;
        }
        if (at == names->count) {
            return fail_to_match(editor, names, option, pattern, "no clip matches");
        }
    }
    return true;
}

/* Exporters add takes in which nothing moves, such as Mixamo's "Take 001". */
static bool is_still(const kiln_scene *scene, const kiln_clip *clip)
{
    for (uint32_t t = 0; t < clip->track_count; t++) {
        const kiln_track *track = &clip->tracks[t];
        size_t width = track->property == KILN_ROTATION ? 4 : 3;
        width = track->property == KILN_MORPH_WEIGHTS
                    ? scene->meshes[scene->nodes[track->node].mesh].morph_count
                    : width;
        for (size_t i = width; i < track->key_count * width; i++) {
            if (track->values[i] != track->values[i - width]) {
                return false;
            }
        }
    }
    return !clip->pointer_track_count;
}

static bool is_split_by(const kiln_scene *scene, uint32_t clip, const char *split)
{
    return matches_clip(pattern_before_value(range_of_split(split)), scene->clips[clip].name) &&
           !is_still(scene, &scene->clips[clip]);
}

static bool is_split(const clip_settings *given, const kiln_scene *scene, uint32_t clip)
{
    bool found = false;
    for (size_t i = 0; i < given->splits.count; i++) {
        found = found || is_split_by(scene, clip, given->splits.words[i]);
    }
    return found;
}

/* A split has one source, since its part has one name. */
static bool check_split(const clip_editor *editor, kiln_scene *const *scenes, size_t count,
                        const char *split)
{
    name_list all = {0};
    size_t sources = 0;
    for (size_t s = 0; s < count; s++) {
        for (uint32_t c = 0; c < scenes[s]->clip_count; c++) {
            sources += is_split_by(scenes[s], c, split);
            if (!KILN_APPEND(&editor->ctx->scratch, &all, scenes[s]->clips[c].name)) {
                return false;
            }
        }
    }
    return sources == 1 || fail_to_match(editor, &all, "--split", kiln_span_of(split),
                                         sources ? "say which clip to cut, as NAME=CLIP=A:B, in"
                                                 : "no clip that moves matches");
}

/* The clips' names after splitting. */
static bool list_names(const clip_editor *editor, kiln_scene *const *scenes, size_t count,
                       name_list *names)
{
    const clip_settings *given = editor->given->clip;
    kiln_arena *scratch = &editor->ctx->scratch;
    kiln_table taken = {0};
    bool ok = true;
    for (size_t s = 0; s < count; s++) {
        for (uint32_t c = 0; ok && c < scenes[s]->clip_count; c++) {
            const char *name = scenes[s]->clips[c].name;
            ok = is_split(given, scenes[s], c) ||
                 (KILN_APPEND(scratch, names, name) &&
                  (!given->splits.count || kiln_unique_name(scratch, &taken, name)));
        }
    }
    for (size_t i = 0; ok && i < given->splits.count; i++) {
        const char *name = kiln_span_copy(scratch, name_of_split(given->splits.words[i]));
        if (name && kiln_table_get(&taken, kiln_span_of(name)) != KILN_NONE) {
            return kiln_fail(editor->ctx, KILN_ERROR_INVALID, kiln_in_file(editor->ctx->name),
                             "--split would give two clips the name \"%.200s\"", name);
        }
        ok = name && check_split(editor, scenes, count, given->splits.words[i]) &&
             kiln_unique_name(scratch, &taken, name) && KILN_APPEND(scratch, names, name);
    }
    return ok;
}

/* Of several values whose patterns match, the last one counts. NULL if none does. */
static const char *value_for(const word_list *values, const char *name)
{
    for (size_t i = values->count; i-- > 0;) {
        if (matches_clip(pattern_before_value(values->words[i]), name)) {
            return values->words[i];
        }
    }
    return NULL;
}

static void warn_of_overridden(const clip_editor *editor, const name_list *names,
                               const char *option, const word_list *values, const char *advice)
{
    for (size_t i = 0; i < values->count; i++) {
        size_t at = 0;
        while (at < names->count && value_for(values, names->items[at]) != values->words[i]) {
            at++;
        }
        kiln_warn_about(editor->ctx, KILN_WARNING_DROPPED, kiln_in_file(editor->ctx->name), option,
                        at == names->count,
                        "%s %.200s has no effect, since a later one matches the same clips%s",
                        option, values->words[i], advice);
    }
}

bool check_patterns(clip_editor *editor, kiln_scene *const *scenes, size_t count)
{
    const clip_settings *given = editor->given->clip;
    name_list names = {0};
    if (!list_names(editor, scenes, count, &names) ||
        !check_option(editor, &names, "--trim", &given->trims, pattern_before_value) ||
        !check_option(editor, &names, "--speed", &given->speeds, pattern_before_value) ||
        !check_option(editor, &names, "--loop", &given->looped, kiln_span_of) ||
        !check_option(editor, &names, "--mirror", &given->mirrored, kiln_span_of) ||
        !check_option(editor, &names, "--reverse", &given->reversed, kiln_span_of)) {
        return false;
    }
    warn_of_overridden(editor, &names, "--trim", &given->trims, "; --split keeps several parts");
    warn_of_overridden(editor, &names, "--speed", &given->speeds, "");
    for (size_t i = 0, originals = names.count; i < COPY_KIND_COUNT * originals; i++) {
        const char *name = names.items[i % originals];
        const char *copy = name_of_copy(editor, (copy_kind)(i / originals), name);
        if (!copy || (copy != name && !KILN_APPEND(&editor->ctx->scratch, &names, copy))) {
            return false;
        }
    }
    return check_option(editor, &names, "--clip", &given->clips, kiln_span_of) &&
           check_option(editor, &names, "--rename", &given->renamings, pattern_before_value);
}

static bool is_chosen(const clip_editor *editor, const char *name)
{
    return !editor->given->clip->clips.count || matches_any_clip(&editor->given->clip->clips, name);
}

static bool trim(const clip_editor *editor, kiln_scene *scene, uint32_t clip, const char *range)
{
    double span[2];
    parse_range(range, span);
    return kiln_trim_clip(scene, clip, span[0], span[1], &editor->ctx->error);
}

static bool add_parts(const clip_editor *editor, kiln_scene *scene)
{
    const word_list *splits = &editor->given->clip->splits;
    uint32_t count = scene->clip_count;
    for (size_t i = 0; i < splits->count * count; i++) {
        const char *split = splits->words[i / count];
        if (!is_split_by(scene, (uint32_t)(i % count), split)) {
            continue;
        }
        const char *name = kiln_span_copy(&editor->ctx->scratch, name_of_split(split));
        uint32_t part =
            name ? kiln_copy_clip(scene, (uint32_t)(i % count), name, &editor->ctx->error)
                 : KILN_NONE;
        if (part == KILN_NONE || !trim(editor, scene, part, split)) {
            return false;
        }
    }
    return true;
}

/* A clip that will not be written must not fail an edit, or count in the figures. The first
 * `whole_count` clips are those that a split may have replaced. */
static bool drop_unwanted(const clip_editor *editor, kiln_scene *scene, uint32_t whole_count)
{
    bool *is_unwanted = kiln_alloc(&editor->ctx->scratch, scene->clip_count, sizeof *is_unwanted);
    if (!is_unwanted) {
        return false;
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const char *name = scene->clips[c].name;
        const char *mirrored = name_of_copy(editor, MIRRORED, name);
        const char *reversed = name_of_copy(editor, REVERSED, name);
        if (!mirrored || !reversed) {
            return false;
        }
        is_unwanted[c] = (c < whole_count && is_split(editor->given->clip, scene, c)) ||
                         !(is_chosen(editor, name) || is_chosen(editor, mirrored) ||
                           is_chosen(editor, reversed));
    }
    kiln_remove_clips(scene, is_unwanted);
    return true;
}

/* A range that is given for several clips passes over those that are empty. */
static bool is_passed_over(const kiln_scene *scene, uint32_t clip, const char *range)
{
    double span[2];
    parse_range(range, span);
    bool is_named = kiln_span_is(pattern_before_value(range), scene->clips[clip].name);
    return !is_named && kiln_clip_duration(&scene->clips[clip]) < span[0] &&
           is_still(scene, &scene->clips[clip]);
}

static bool edit_timing(const clip_editor *editor, kiln_scene *scene, uint32_t clip)
{
    const clip_settings *given = editor->given->clip;
    kiln_error *err = &editor->ctx->error;
    const char *name = scene->clips[clip].name;
    const char *range = value_for(&given->trims, name);
    const char *speed = value_for(&given->speeds, name);
    if (range && !is_passed_over(scene, clip, range) && !trim(editor, scene, clip, range)) {
        return false;
    }
    if (speed && !kiln_set_clip_speed(scene, clip, parse_speed(speed), err)) {
        return false;
    }
    return !matches_any_clip(&given->looped, name) || kiln_loop_clip(scene, clip, err);
}

bool apply_root_motion(const settings *given, kiln_scene *scene, kiln_error *err)
{
    return !scene->clip_count ||
           (given->clip->root_path ? kiln_set_root_path
                                   : kiln_set_root_motion)(scene, given->clip->root_motion, err);
}

static bool reduce(clip_editor *editor, kiln_scene *scene)
{
    kiln_reduction result;
    if (!kiln_reduce_clips(scene, editor->given->clip->tolerance / 1000, editor->given->load.jobs,
                           &result, &editor->ctx->error)) {
        return false;
    }
    editor->reduction.bytes_before += result.bytes_before;
    editor->reduction.bytes_after += result.bytes_after;
    editor->reduction.worst_error = fmax(editor->reduction.worst_error, result.worst_error);
    return true;
}

bool edit_motion(clip_editor *editor, kiln_scene *scene)
{
    const clip_settings *given = editor->given->clip;
    kiln_error *err = &editor->ctx->error;
    uint32_t whole_count = scene->clip_count;
    bool ok = add_parts(editor, scene) && drop_unwanted(editor, scene, whole_count);
    for (uint32_t c = 0; ok && c < scene->clip_count; c++) {
        ok = edit_timing(editor, scene, c);
    }
    ok = ok && apply_root_motion(editor->given, scene, err);
    for (uint32_t c = 0; ok && given->fps > 0 && c < scene->clip_count; c++) {
        ok = kiln_resample_clip(scene, c, given->fps, err);
    }
    return ok && (given->tolerance == 0 || !scene->clip_count || reduce(editor, scene));
}

/* No copy is made if a clip already has its name. */
static bool add_copy(const clip_editor *editor, kiln_scene *scene, kiln_table *names,
                     copy_kind kind, uint32_t clip)
{
    kiln_error *err = &editor->ctx->error;
    const char *name = name_of_copy(editor, kind, scene->clips[clip].name);
    uint32_t *owner = name ? kiln_table_at(&editor->ctx->scratch, names, kiln_span_of(name)) : NULL;
    if (!owner || *owner != KILN_NONE) {
        return owner != NULL;
    }
    *owner = kiln_copy_clip(scene, clip, name, err);
    return *owner != KILN_NONE &&
           (kind == MIRRORED ? kiln_mirror_clip : kiln_reverse_clip)(scene, *owner, err);
}

static bool add_copies(const clip_editor *editor, kiln_scene *scene)
{
    uint32_t count = scene->clip_count;
    kiln_table names = {0};
    for (uint32_t c = count; c-- > 0;) {
        uint32_t *owner =
            kiln_table_at(&editor->ctx->scratch, &names, kiln_span_of(scene->clips[c].name));
        if (!owner) {
            return false;
        }
        *owner = c;
    }
    bool ok = true;
    for (const char *const *name = editor->reversible; ok && name && *name; name++) {
        uint32_t clip = kiln_table_get(&names, kiln_span_of(*name));
        ok = clip == KILN_NONE || add_copy(editor, scene, &names, REVERSED, clip);
    }
    for (size_t i = 0; ok && i < COPY_KIND_COUNT * (size_t)count; i++) {
        ok = add_copy(editor, scene, &names, (copy_kind)(i / count), (uint32_t)(i % count));
    }
    return ok;
}

/* Clips may share a name that they came with, but not one that --rename gave. */
static bool check_new_names(const clip_editor *editor, const kiln_scene *scene,
                            const bool *is_renamed)
{
    kiln_table counts = {0};
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        uint32_t *count =
            kiln_table_at(&editor->ctx->scratch, &counts, kiln_span_of(scene->clips[c].name));
        if (!count) {
            return false;
        }
        *count = *count == KILN_NONE ? 1 : *count + 1;
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        uint32_t count = kiln_table_get(&counts, kiln_span_of(scene->clips[c].name));
        if (is_renamed[c] && count > 1) {
            return kiln_fail(editor->ctx, KILN_ERROR_INVALID, kiln_in_file(editor->ctx->name),
                             "--rename would give %u clips the name \"%.200s\"", count,
                             scene->clips[c].name);
        }
    }
    return true;
}

static bool rename_clips(const clip_editor *editor, kiln_scene *scene)
{
    const word_list *renamings = &editor->given->clip->renamings;
    bool *is_renamed =
        kiln_alloc_zeroed(&editor->ctx->scratch, scene->clip_count, sizeof *is_renamed);
    for (uint32_t c = 0; is_renamed && c < scene->clip_count; c++) {
        for (size_t i = 0; i < renamings->count && !is_renamed[c]; i++) {
            is_renamed[c] =
                matches_clip(pattern_before_value(renamings->words[i]), scene->clips[c].name);
            const char *name =
                is_renamed[c]
                    ? renamed_clip(&editor->ctx->scratch, renamings->words[i], scene->clips[c].name)
                    : "";
            if (!name ||
                (is_renamed[c] && !kiln_rename_clip(scene, c, name, &editor->ctx->error))) {
                return false;
            }
        }
    }
    return is_renamed && (!renamings->count || check_new_names(editor, scene, is_renamed));
}

bool edit_list(clip_editor *editor, kiln_scene *scene)
{
    uint32_t count = scene->clip_count;
    if (!add_copies(editor, scene)) {
        return false;
    }
    bool *is_unwanted =
        kiln_alloc_zeroed(&editor->ctx->scratch, scene->clip_count, sizeof *is_unwanted);
    if (!is_unwanted) {
        return false;
    }
    for (uint32_t c = 0; c < count; c++) {
        is_unwanted[c] = !is_chosen(editor, scene->clips[c].name);
    }
    kiln_remove_clips(scene, is_unwanted);
    return rename_clips(editor, scene);
}

void print_reduction(const clip_editor *editor)
{
    const kiln_reduction *result = &editor->reduction;
    size_t saved = result->bytes_before - result->bytes_after;
    if (editor->given->clip->tolerance > 0 && result->bytes_before) {
        fprintf(stderr,
                "keys: %zu of %zu bytes saved (%.0f%%); worst error %.4g mm, within the tolerance "
                "of %g mm\n",
                saved, result->bytes_before, 100 * (double)saved / (double)result->bytes_before,
                1000 * result->worst_error, editor->given->clip->tolerance);
    }
}
