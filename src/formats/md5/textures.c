/* A shader name refers to a game's material script, but usually also matches an image's path. */
#include "formats/md5/reader.h"
#include "scene/store.h"

/* Unless `*name` is set, sets it to the first existing file made of `base`, a suffix and an
 * extension. */
static bool find_named(kiln_reader *reader, kiln_span base, const char *suffixes, const char **name)
{
    static const char *const extensions[] = {"png", "tga", "jpg", "jpeg", "bmp"};
    for (kiln_span rest = kiln_span_of(suffixes); base.size && !*name && rest.size;) {
        kiln_span suffix = kiln_take_until(&rest, ',');
        for (size_t i = 0; !*name && i < KILN_COUNT_OF(extensions); i++) {
            const char *path = NULL;
            const char *tried =
                kiln_format_text(&reader->ctx->scratch, "%.*s%.*s.%s", (int)base.size, base.data,
                                 KILN_SHOW(suffix), extensions[i]);
            if (!tried || !kiln_find_external_file(&reader->external_files, NULL,
                                                   kiln_span_of(tried), &path)) {
                return false;
            }
            *name = path ? tried : NULL;
        }
    }
    return true;
}

bool kiln_md5_material(kiln_reader *reader, kiln_place place, kiln_span shader, uint32_t *material)
{
    kiln_external_files *files = &reader->external_files;
    bool has_extension = kiln_is_among(kiln_path_extension(shader), "png tga jpg jpeg bmp dds");
    kiln_span base = has_extension
                         ? kiln_span_between(shader.data, kiln_span_end(kiln_path_stem(shader)))
                         : shader;
    const char *name = kiln_span_copy(&reader->ctx->scratch, shader);
    const char *color = NULL;
    const char *normal = NULL;
    if (!name || (has_extension && !kiln_find_external_file(files, NULL, shader, &color))) {
        return false;
    }
    color = color ? name : NULL;
    if (!find_named(reader, base, ",_d", &color) || !find_named(reader, base, "_local", &normal) ||
        !find_named(reader, files->search.stem, ",_d", &color)) {
        return false;
    }
    *material = color || shader.size ? kiln_add_material(reader->scene, name) : KILN_NONE;
    if (*material == KILN_NONE) {
        return !color && !shader.size;
    }
    kiln_texture *maps = reader->scene->materials[*material].maps;
    if (normal &&
        !kiln_find_image(files, place, NULL, kiln_span_of(normal), &maps[KILN_MAP_NORMAL].image)) {
        return false;
    }
    return color ? kiln_find_image(files, place, NULL, kiln_span_of(color),
                                   &maps[KILN_MAP_BASE_COLOR].image)
                 : kiln_note_missing(files, place, "texture", shader);
}
