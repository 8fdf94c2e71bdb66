/* A shader name refers to a game's material script, but usually also matches an image's path. */
#include "base/encoding.h"
#include "formats/md5/reader.h"
#include "scene/store.h"

bool kiln_md5_material(kiln_reader *reader, kiln_place place, kiln_span shader, uint32_t *material)
{
    kiln_external_files *files = &reader->external_files;
    bool has_extension = kiln_is_among(kiln_path_extension(shader), "png tga jpg jpeg bmp dds");
    kiln_span base = has_extension
                         ? kiln_span_between(shader.data, kiln_span_end(kiln_path_stem(shader)))
                         : shader;
    const char *name = kiln_span_copy(&reader->ctx->scratch, shader);
    kiln_check_name(reader->ctx, place, shader);
    const char *color = NULL;
    const char *normal = NULL;
    if (!name || (has_extension && !kiln_find_external_file(files, NULL, shader, &color))) {
        return false;
    }
    color = color ? name : NULL;
    if (!kiln_find_image_by_stem(files, base, ",_d", &color) ||
        !kiln_find_image_by_stem(files, base, "_local", &normal) ||
        !kiln_find_image_by_stem(files, files->search.stem, ",_d", &color)) {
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
