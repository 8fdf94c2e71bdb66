#include "common/clip_edits.h"

#include "base/numbers.h"
#include "base/os/os.h"
#include "base/table.h"

#include <math.h>

enum { MAX_NAME_SIZE = 1024, MAX_NAMES_SHOWN = 12 };

bool parse_trim(const char *text, kiln_span *pattern, double span[2])
{
    const char *sign = strrchr(text, '=');
    kiln_span rest = kiln_span_of(sign ? sign + 1 : text);
    bool has_colon = kiln_span_find(rest, ":");
    kiln_span start = kiln_take_until(&rest, ':');
    bool had_comma = false;
    *pattern = sign ? kiln_span_between(text, sign) : kiln_span_of("*");
    span[0] = 0;
    span[1] = INFINITY;
    return has_colon && (!start.size || kiln_word_to_double(start, &span[0], &had_comma)) &&
           (!rest.size || kiln_word_to_double(rest, &span[1], &had_comma)) && !had_comma &&
           span[0] >= 0 && span[1] > span[0];
}

/* Only a model file's extension counts: "mixamo.com" and "walk.001" have none. */
static kiln_span without_extension(const char *name)
{
    kiln_span whole = kiln_span_of(name);
    return kiln_format_from_path(name)
               ? kiln_span_between(name, kiln_span_end(kiln_path_stem(whole)))
               : whole;
}

static bool matches(kiln_span pattern, const char *name)
{
    char wildcard[MAX_NAME_SIZE];
    char stem[MAX_NAME_SIZE];
    kiln_span shorter = without_extension(name);
    snprintf(wildcard, sizeof wildcard, "%.*s", (int)pattern.size, pattern.data);
    snprintf(stem, sizeof stem, "%.*s", (int)shorter.size, shorter.data);
    return kiln_span_is(pattern, name) || kiln_span_is(pattern, stem) ||
           kiln_os_matches(wildcard, name) || kiln_os_matches(wildcard, stem);
}

static bool matches_any(const word_list *patterns, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < patterns->count; i++) {
        found = found || matches(kiln_span_of(patterns->words[i]), name);
    }
    return found;
}

static const char *reversed_name(kiln_arena *arena, const char *name)
{
    kiln_span stem = without_extension(name);
    return kiln_format_text(arena, "%.*s reverse%s", (int)stem.size, stem.data,
                            kiln_span_end(stem));
}

static bool is_reversed(const clip_editor *editor, const char *name)
{
    bool found = matches_any(&editor->given->clip->reversed, name);
    for (const char *const *other = editor->reversible; other && *other; other++) {
        found = found || strcmp(*other, name) == 0;
    }
    return found;
}

/* With `counts_copies`, the names of reversed copies may match too. */
static bool check_pattern(clip_editor *editor, kiln_scene *const *scenes, size_t count,
                          const char *option, kiln_span pattern, bool counts_copies)
{
    kiln_arena *scratch = &editor->ctx->scratch;
    const char *names = "";
    size_t shown = 0;
    for (size_t s = 0; names && s < count; s++) {
        for (uint32_t c = 0; names && c < scenes[s]->clip_count; c++) {
            const char *name = scenes[s]->clips[c].name;
            const char *copy =
                counts_copies && is_reversed(editor, name) ? reversed_name(scratch, name) : name;
            if (!copy || matches(pattern, name) || matches(pattern, copy)) {
                return copy != NULL;
            }
            if (shown++ <= MAX_NAMES_SHOWN) {
                names =
                    kiln_format_text(scratch, shown > MAX_NAMES_SHOWN ? "%s%s..." : "%s%s\"%.60s\"",
                                     names, *names ? ", " : "", name);
            }
        }
    }
    return names && kiln_fail(editor->ctx, KILN_ERROR_INVALID, kiln_in_file(editor->ctx->name),
                              "%s: no clip matches \"%.*s\"; %s%s", option, KILN_SHOW(pattern),
                              shown ? "there are " : "the model has no animation", names);
}

static kiln_span old_name_of(const char *renaming)
{
    return kiln_span_between(renaming, strrchr(renaming, '='));
}

bool check_patterns(clip_editor *editor, kiln_scene *const *scenes, size_t count)
{
    const settings *given = editor->given;
    bool ok = true;
    for (size_t i = 0; ok && i < given->clip->clips.count; i++) {
        ok = check_pattern(editor, scenes, count, "--clip",
                           kiln_span_of(given->clip->clips.words[i]), true);
    }
    for (size_t i = 0; ok && i < given->clip->reversed.count; i++) {
        ok = check_pattern(editor, scenes, count, "--reverse",
                           kiln_span_of(given->clip->reversed.words[i]), false);
    }
    for (size_t i = 0; ok && i < given->clip->renamings.count; i++) {
        ok = check_pattern(editor, scenes, count, "--rename",
                           old_name_of(given->clip->renamings.words[i]), true);
    }
    for (size_t i = 0; ok && i < given->clip->trims.count; i++) {
        kiln_span pattern;
        parse_trim(given->clip->trims.words[i], &pattern, (double[2]){0});
        ok = check_pattern(editor, scenes, count, "--trim", pattern, false);
    }
    return ok;
}

static bool is_chosen(const clip_editor *editor, const char *name)
{
    return !editor->given->clip->clips.count || matches_any(&editor->given->clip->clips, name);
}

/* A clip that will not be written must not fail an edit, or count in the figures. */
static bool drop_unwanted(clip_editor *editor, kiln_scene *scene)
{
    bool *is_unwanted = kiln_alloc(&editor->ctx->scratch, scene->clip_count, sizeof *is_unwanted);
    if (!is_unwanted) {
        return false;
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const char *name = scene->clips[c].name;
        const char *copy =
            is_reversed(editor, name) ? reversed_name(&editor->ctx->scratch, name) : name;
        if (!copy) {
            return false;
        }
        is_unwanted[c] = !is_chosen(editor, name) && !is_chosen(editor, copy);
    }
    kiln_remove_clips(scene, is_unwanted);
    return true;
}

/* Of several trims that match, the last one counts. */
static bool trim(clip_editor *editor, kiln_scene *scene, uint32_t clip)
{
    for (size_t i = editor->given->clip->trims.count; i-- > 0;) {
        kiln_span pattern;
        double span[2];
        if (parse_trim(editor->given->clip->trims.words[i], &pattern, span) &&
            matches(pattern, scene->clips[clip].name)) {
            return kiln_trim_clip(scene, clip, span[0], span[1], &editor->ctx->error);
        }
    }
    return true;
}

static bool reduce(clip_editor *editor, kiln_scene *scene, uint32_t clip)
{
    kiln_reduction result;
    if (!kiln_reduce_clip(scene, clip, editor->given->clip->tolerance / 1000, &result,
                          &editor->ctx->error)) {
        return false;
    }
    editor->reduction.bytes_before += result.bytes_before;
    editor->reduction.bytes_after += result.bytes_after;
    editor->reduction.worst_error = fmax(editor->reduction.worst_error, result.worst_error);
    return true;
}

bool edit_motion(clip_editor *editor, kiln_scene *scene)
{
    const settings *given = editor->given;
    kiln_error *err = &editor->ctx->error;
    bool ok = drop_unwanted(editor, scene);
    for (uint32_t c = 0; ok && c < scene->clip_count; c++) {
        ok = trim(editor, scene, c);
    }
    ok = ok && (!scene->clip_count || kiln_set_root_motion(scene, given->clip->root_motion, err));
    for (uint32_t c = 0; ok && c < scene->clip_count; c++) {
        ok = kiln_report_progress(editor->ctx, "editing clips", (double)c / scene->clip_count) &&
             (given->clip->fps == 0 || kiln_resample_clip(scene, c, given->clip->fps, err)) &&
             (given->clip->tolerance == 0 || reduce(editor, scene, c));
    }
    return ok;
}

/* No copy is made if a clip already has its name.
 */
static bool add_reversed(clip_editor *editor, kiln_scene *scene, kiln_table *names, uint32_t clip)
{
    const char *name = reversed_name(&editor->ctx->scratch, scene->clips[clip].name);
    uint32_t *owner = name ? kiln_table_at(&editor->ctx->scratch, names, kiln_span_of(name)) : NULL;
    if (!owner || *owner != KILN_NONE) {
        return owner != NULL;
    }
    *owner = kiln_copy_clip(scene, clip, name, &editor->ctx->error);
    return *owner != KILN_NONE && kiln_reverse_clip(scene, *owner, &editor->ctx->error);
}

static bool rename_clips(clip_editor *editor, kiln_scene *scene)
{
    const word_list *renamings = &editor->given->clip->renamings;
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        size_t i = 0;
        while (i < renamings->count &&
               !matches(old_name_of(renamings->words[i]), scene->clips[c].name)) {
            i++;
        }
        if (i < renamings->count &&
            !kiln_rename_clip(scene, c, strrchr(renamings->words[i], '=') + 1,
                              &editor->ctx->error)) {
            return false;
        }
    }
    for (size_t i = 0; i < renamings->count; i++) {
        const char *name = strrchr(renamings->words[i], '=') + 1;
        size_t count = 0;
        for (uint32_t c = 0; c < scene->clip_count; c++) {
            count += strcmp(scene->clips[c].name, name) == 0;
        }
        if (count > 1) {
            return kiln_fail(editor->ctx, KILN_ERROR_INVALID, kiln_in_file(editor->ctx->name),
                             "--rename would give %zu clips the name \"%.200s\"", count, name);
        }
    }
    return true;
}

static bool add_reversed_copies(clip_editor *editor, kiln_scene *scene)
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
        ok = clip == KILN_NONE || add_reversed(editor, scene, &names, clip);
    }
    for (uint32_t c = 0; ok && c < count; c++) {
        ok = !matches_any(&editor->given->clip->reversed, scene->clips[c].name) ||
             add_reversed(editor, scene, &names, c);
    }
    return ok;
}

bool edit_list(clip_editor *editor, kiln_scene *scene)
{
    uint32_t count = scene->clip_count;
    if (!add_reversed_copies(editor, scene)) {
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

static const char *add_rename_option(const char *value, void *field)
{
    const char *sign = strrchr(value, '=');
    return sign && sign[1] ? add_text(value, field) : "a clip's name, = and its new name";
}

static const char *add_trim_option(const char *value, void *field)
{
    return parse_trim(value, &(kiln_span){0}, (double[2]){0})
               ? add_text(value, field)
               : "a start and a later end in seconds, as in 0.5:2 or walk=0.5:";
}

static const char *set_root_motion_mode(const char *value, void *field)
{
    static const char *const names[] = {"keep", "in-place", "root"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_is_among(kiln_span_of(value), names[i])) {
            *(kiln_root_motion *)field = (kiln_root_motion)i;
            return NULL;
        }
    }
    return "keep, in-place or root";
}

static const char *set_millimetres(const char *value, void *field)
{
    return !set_positive(value, field) || (*value == '0' && *(double *)field == 0)
               ? NULL
               : "millimetres, such as 0.5";
}

#define FIELD(name) offsetof(clip_settings, name)

static const option_spec OPTIONS[] = {
    {"--clip", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(clips),
     "keep only these clips; may be repeated, like the next three"},
    {"--rename", 0, FOR_CLIPS, "OLD=NEW", add_rename_option, FIELD(renamings), "rename a clip"},
    {"--trim", 0, FOR_CLIPS, "[PATTERN=]A:B", add_trim_option, FIELD(trims),
     "keep the part from A to B seconds"},
    {"--reverse", 0, FOR_CLIPS, "PATTERN", add_text, FIELD(reversed),
     "add reversed copies, called \"NAME reverse\""},
    {"--fps", 0, FOR_CLIPS, "RATE", set_positive, FIELD(fps),
     "resample clips at this many keys a second"},
    {"--root-motion", 0, FOR_CLIPS, "MODE", set_root_motion_mode, FIELD(root_motion),
     "keep, in-place, or root to move the travel to a new joint"},
    {"--tolerance", 0, FOR_CLIPS, "MM", set_millimetres, FIELD(tolerance),
     "drop keys while no joint moves further than this"},
    {0},
};

const option_group clip_options = {.options = OPTIONS, .settings_size = sizeof(clip_settings)};
