#include "common/picture.h"

enum { MAX_NAMES_SHOWN = 12, DEFAULT_DIGITS = 4 };

bool is_scene_file(const kiln_scene *scene)
{
    return scene->source_format == KILN_FORMAT_SCENE ||
           scene->source_format == KILN_FORMAT_OVERKILL;
}

/* Ignores letter case, and the armature's name that Blender adds, as in "Armature|Walk". */
static uint32_t find_similar_clip(const kiln_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        const char *bar = strrchr(scene->clips[i].name, '|');
        if (kiln_span_is_nocase(kiln_span_of(bar ? bar + 1 : scene->clips[i].name), name)) {
            return i;
        }
    }
    return KILN_NONE;
}

static bool report_missing_clip(kiln_context *ctx, const kiln_scene *scene, const char *name)
{
    const char *choices = "it has no animation";
    if (scene->clip_count) {
        choices = "there are ";
    } else if (is_scene_file(scene)) {
        choices = "a scene's entities choose their own";
    }
    for (uint32_t i = 0; choices && i < scene->clip_count && i < MAX_NAMES_SHOWN; i++) {
        choices = kiln_format_text(&ctx->scratch, "%s%s\"%.60s\"", choices, i ? ", " : "",
                                   scene->clips[i].name);
    }
    return choices && kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                                "has no clip \"%.200s\"; %s", name, choices);
}

bool find_clip(kiln_context *ctx, const kiln_scene *scene, const char *name, uint32_t *clip)
{
    *clip = kiln_find_clip(scene, name);
    /* A scene file's own motion plays without a clip. Converting it gives a clip of this name. */
    if (is_scene_file(scene) && strcmp(name, "scene") == 0) {
        return true;
    }
    if (*clip == KILN_NONE) {
        *clip = find_similar_clip(scene, name);
    }
    return *clip != KILN_NONE || report_missing_clip(ctx, scene, name);
}

const char *frame_path(kiln_arena *arena, const char *path, uint32_t number)
{
    kiln_span whole = kiln_span_of(path);
    const char *marks = strchr(kiln_path_file_name(whole).data, '#');
    const char *at = marks ? marks : kiln_span_end(kiln_path_stem(whole));
    size_t digits = marks ? strspn(marks, "#") : 0;
    return kiln_format_text(arena, "%.*s%s%0*u%s", (int)(at - path), path, marks ? "" : "_",
                            marks ? (int)digits : DEFAULT_DIGITS, number, at + digits);
}
