#include "common/picture.h"

#include "scene/runtime.h"

enum { MAX_NAMES_SHOWN = 12, USUAL_DIGITS = 4 };

bool find_clip(kiln_context *ctx, const kiln_scene *scene, const char *name, uint32_t *clip)
{
    *clip = kiln_find_clip(scene, name);
    if (kiln_runtime_of(scene) && strcmp(name, KILN_SCENE_CLIP) == 0) {
        return true;
    }

    /* Blender names a take "Armature|Walk". */
    for (uint32_t i = 0; *clip == KILN_NONE && i < scene->clip_count; i++) {
        const char *bar = strrchr(scene->clips[i].name, '|');
        *clip = kiln_span_is_nocase(kiln_span_of(bar ? bar + 1 : scene->clips[i].name), name)
                    ? i
                    : KILN_NONE;
    }
    const char *names = "";
    for (uint32_t i = 0;
         *clip == KILN_NONE && names && i < scene->clip_count && i < MAX_NAMES_SHOWN; i++) {
        names = kiln_format_text(&ctx->scratch, "%s%s\"%.60s\"", names, i ? ", " : "",
                                 scene->clips[i].name);
    }
    const char *otherwise =
        kiln_runtime_of(scene) ? "a scene's entities choose their own" : "it has no animation";
    return *clip != KILN_NONE ||
           (names && kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                               "has no clip \"%.200s\"; %s%s", name,
                               *names ? "there are " : otherwise, names));
}

const char *frame_path(kiln_arena *arena, const char *path, uint32_t number)
{
    kiln_span whole = kiln_span_of(path);
    const char *marks = strchr(kiln_path_file_name(whole).data, '#');
    const char *at = marks ? marks : kiln_span_end(kiln_path_stem(whole));
    size_t digits = marks ? strspn(marks, "#") : 0;
    return kiln_format_text(arena, "%.*s%s%0*u%s", (int)(at - path), path, marks ? "" : "_",
                            marks ? (int)digits : USUAL_DIGITS, number, at + digits);
}
