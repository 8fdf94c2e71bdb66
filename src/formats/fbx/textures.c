/* A texture's image, which may be embedded in a Video object, and its UV transform. */
#include "formats/fbx/materials.h"
#include "scene/material.h"

enum { MAX_CHAIN_LENGTH = 8 };

/* Exporters use both spellings. */
static kiln_span file_of(const fbx_reader *fbx, const fbx_object *object)
{
    kiln_span path = kiln_fbx_text(&fbx->tree, object->record, "FileName");
    return path.size ? path : kiln_fbx_text(&fbx->tree, object->record, "Filename");
}

static bool has_content(const fbx_reader *fbx, const fbx_object *video)
{
    return video && kiln_fbx_is(video, "Video", NULL) &&
           (video->cache || kiln_fbx_text(&fbx->tree, video->record, "Content").size);
}

/* When several Video objects name one file, only one of them embeds it. */
bool kiln_fbx_index_videos(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->objects.count; i++) {
        if (has_content(fbx, fbx->objects.items[i])) {
            uint32_t *index = kiln_table_at(fbx->scratch, &fbx->videos_by_file,
                                            file_of(fbx, fbx->objects.items[i]));
            if (!index) {
                return false;
            }
            *index = (uint32_t)i;
        }
    }
    return true;
}

/* ASCII files store the image as one or more base64 strings. */
static bool embed(fbx_reader *fbx, fbx_object *video, uint32_t *image)
{
    if (video->cache) {
        *image = *(const uint32_t *)video->cache;
        return true;
    }
    uint32_t *cache = kiln_fbx_alloc_cache(fbx, video, sizeof *cache);
    kiln_span rest = kiln_fbx_values(kiln_fbx_child(video->record, "Content"));
    kiln_buffer decoded = {.arena = fbx->scratch};
    kiln_span bytes = kiln_fbx_take_text(&fbx->tree, &rest);
    if (!fbx->tree.is_binary) {
        while (bytes.size && kiln_put_decoded_base64(&decoded, bytes)) {
            bytes = kiln_fbx_take_text(&fbx->tree, &rest);
        }
        bytes = kiln_buffer_span(&decoded);
    }
    kiln_span name = file_of(fbx, video);
    name = name.size ? name : video->name;
    bool ok = cache && !decoded.failed && kiln_fbx_decode(fbx, &name) &&
              kiln_embed_image(&fbx->reader->external_files, kiln_fbx_place_of(fbx, video), name,
                               bytes, cache);
    *image = ok ? *cache : KILN_NONE;
    KILN_RELEASE_LIST(fbx->scratch, &decoded.bytes);
    return ok;
}

static bool find_image(fbx_reader *fbx, const fbx_object *texture, uint32_t *image)
{
    fbx_object *video = kiln_fbx_source(texture, "Video", NULL);
    const fbx_object *source = video && !file_of(fbx, texture).size ? video : texture;
    kiln_span absolute =
        file_of(fbx, source).size ? file_of(fbx, source) : kiln_fbx_shader_file(fbx, texture);
    kiln_span relative = kiln_fbx_text(&fbx->tree, source->record, "RelativeFilename");
    uint32_t holder = absolute.size ? kiln_table_get(&fbx->videos_by_file, absolute) : KILN_NONE;
    if (has_content(fbx, video) || holder != KILN_NONE) {
        return embed(fbx, has_content(fbx, video) ? video : fbx->objects.items[holder], image);
    }
    if (!kiln_fbx_decode(fbx, &relative) || !kiln_fbx_decode(fbx, &absolute)) {
        return false;
    }
    const char *found = NULL;
    const char *found_absolute = NULL;
    kiln_external_files *files = &fbx->reader->external_files;
    if ((relative.size && !kiln_find_external_file(files, NULL, relative, &found)) ||
        (!found && absolute.size &&
         !kiln_find_external_file(files, NULL, absolute, &found_absolute))) {
        return false;
    }
    kiln_span path = relative.size && !found_absolute ? relative : absolute;
    return !kiln_path_file_name(path).size ||
           kiln_find_image(files, kiln_fbx_place_of(fbx, texture), NULL, path, image);
}

bool kiln_fbx_is_texture(const fbx_object *object)
{
    return kiln_fbx_is(object, "Texture", NULL) || kiln_fbx_is(object, "LayeredTexture", NULL);
}

/* The file that the object itself names, for messages and comparisons; or "". */
static kiln_span path_of(const fbx_reader *fbx, const fbx_object *object)
{
    const fbx_object *video = kiln_fbx_source(object, "Video", NULL);
    const fbx_object *holders[] = {object, video};
    for (size_t i = 0; i < 2 && holders[i]; i++) {
        kiln_span path = file_of(fbx, holders[i]);
        path = path.size ? path : kiln_fbx_text(&fbx->tree, holders[i]->record, "RelativeFilename");
        if (path.size) {
            return path;
        }
    }
    return has_content(fbx, video) ? video->record->name : kiln_fbx_shader_file(fbx, object);
}

/* Searches layered textures and shader graphs depth first, for the first node that names a file.
 * The recursion ends at MAX_CHAIN_LENGTH. */
static bool find_bitmap(fbx_reader *fbx, fbx_object *object, size_t depth, fbx_texture *out)
{
    if (!kiln_fbx_count_visits(fbx, object, 1 + object->sources.count) ||
        !kiln_fbx_index_parameters(fbx, object)) {
        return false;
    }
    out->path = path_of(fbx, object);
    out->bitmap = out->path.size ? object : NULL;
    size_t input_count = 0;
    for (size_t i = 0; i < object->sources.count; i++) {
        fbx_object *input = object->sources.items[i].object;
        if (!kiln_fbx_is_texture(input)) {
            continue;
        }
        input_count++;
        if (!out->bitmap && depth < MAX_CHAIN_LENGTH && !find_bitmap(fbx, input, depth + 1, out)) {
            return false;
        }
    }
    if (out->bitmap && input_count && (input_count > 1 || !kiln_fbx_passes_through(fbx, object))) {
        out->skipped = object;
    }
    if (out->bitmap && out->map.channel == KILN_CHANNEL_AUTO) {
        out->map.channel = kiln_fbx_output_channel(fbx, object);
    }
    return true;
}

static void read_uv_transform(fbx_reader *fbx, const fbx_object *object, kiln_texture *map)
{
    double offset[3] = {0};
    double scale[3] = {1, 1, 1};
    double degrees[3] = {0};
    kiln_fbx_vector(fbx, object, "Translation", offset);
    kiln_fbx_vector(fbx, object, "Scaling", scale);
    kiln_fbx_vector(fbx, object, "Rotation", degrees);
    if (fbx->is_from_modern_blender) { /* which writes reciprocal scales and negated radians */
        scale[0] = fabs(scale[0]) > 1e-30 ? 1 / scale[0] : 1;
        scale[1] = fabs(scale[1]) > 1e-30 ? 1 / scale[1] : 1;
        degrees[2] = 0 - degrees[2] / kiln_radians(1);
    }
    if (kiln_fbx_scalar(fbx, object, "UVSwap", 0) !=
        0) { /* a mirror in V, then a rotation by 90 degrees */
        const double swapped[] = {offset[1], offset[0]};
        memcpy(offset, swapped, sizeof swapped);
        scale[1] = -scale[1];
        degrees[2] = 90 - degrees[2];
    }
    scale[0] = scale[0] != 0 ? scale[0] : 1;
    scale[1] = scale[1] != 0 ? scale[1] : 1;
    kiln_texture_set_bottom_left_transform(map, offset, scale, kiln_radians(degrees[2]));
    map->wrap[0] =
        kiln_fbx_scalar(fbx, object, "WrapModeU", 0) == 1 ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
    map->wrap[1] =
        kiln_fbx_scalar(fbx, object, "WrapModeV", 0) == 1 ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
}

fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object)
{
    if (object->cache) {
        return object->cache;
    }
    fbx_texture *texture = kiln_fbx_alloc_cache(fbx, object, sizeof *texture);
    if (!texture) {
        return NULL;
    }
    texture->map = kiln_texture_default();
    return find_bitmap(fbx, object, 0, texture) ? texture : NULL;
}

static void warn_of_losses(fbx_reader *fbx, const fbx_object *object, const fbx_texture *texture)
{
    kiln_place place = kiln_fbx_place_of(fbx, object);
    if (!texture->bitmap) {
        kiln_warn(
            fbx->ctx, KILN_WARNING_DROPPED, place,
            "the texture \"%.*s\" names no image, and is left out; bake it if it is procedural",
            KILN_SHOW(object->name));
    } else if (kiln_fbx_is(texture->skipped, "LayeredTexture", NULL)) {
        kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, place,
                  "of the layered texture \"%.*s\", only the lowest layer is kept",
                  KILN_SHOW(texture->skipped->name));
    } else if (texture->skipped) {
        kiln_warn(fbx->ctx, KILN_WARNING_APPROXIMATED, place,
                  "of the shader graph \"%.*s\", only the image \"%.*s\" is kept; bake it before "
                  "exporting",
                  KILN_SHOW(texture->skipped->name), KILN_SHOW(kiln_path_file_name(texture->path)));
    }
}

const fbx_texture *kiln_fbx_load_texture(fbx_reader *fbx, fbx_object *object)
{
    fbx_texture *texture = kiln_fbx_texture(fbx, object);
    if (!texture || texture->is_loaded) {
        return texture;
    }
    texture->is_loaded = true;
    warn_of_losses(fbx, object, texture);
    if (!texture->bitmap) {
        return texture;
    }
    kiln_span uv_set = kiln_fbx_property(fbx, texture->bitmap, kiln_span_of("UVSet"));
    texture->uv_name = kiln_fbx_take_text(&fbx->tree, &uv_set);
    read_uv_transform(fbx, texture->bitmap, &texture->map);
    uint32_t *is_used = kiln_table_at(fbx->scratch, &fbx->used_files, texture->path);
    if (!is_used) {
        return NULL;
    }
    *is_used = 1;
    if (kiln_fbx_shader_file(fbx, texture->bitmap).size &&
        !kiln_fbx_read_shader_mapping(fbx, texture)) {
        return NULL;
    }
    return find_image(fbx, texture->bitmap, &texture->map.image) ? texture : NULL;
}
