/* A texture's image, which may be embedded in a Video object, and its UV transform. */
#include "formats/fbx/geometry.h"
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
    return kiln_fbx_is(video, "Video", NULL) &&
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
    bool ok = cache && !decoded.failed &&
              kiln_embed_image(&fbx->reader->external_files, kiln_fbx_place_of(fbx, video),
                               name.size ? name : video->name, bytes, cache);
    *image = ok ? *cache : KILN_NONE;
    KILN_RELEASE_LIST(fbx->scratch, &decoded.bytes);
    return ok;
}

static bool find_image(fbx_reader *fbx, const fbx_object *texture, uint32_t *image)
{
    fbx_object *video = kiln_fbx_source(texture, "Video", NULL);
    const fbx_object *source = video && !file_of(fbx, texture).size ? video : texture;
    kiln_span absolute = file_of(fbx, source);
    kiln_span relative = kiln_fbx_text(&fbx->tree, source->record, "RelativeFilename");
    uint32_t holder = absolute.size ? kiln_table_get(&fbx->videos_by_file, absolute) : KILN_NONE;
    if (has_content(fbx, video) || holder != KILN_NONE) {
        return embed(fbx, has_content(fbx, video) ? video : fbx->objects.items[holder], image);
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

static fbx_object *texture_inside(const fbx_object *object)
{
    fbx_object *inner = kiln_fbx_source(object, "Texture", NULL);
    return inner ? inner : kiln_fbx_source(object, "LayeredTexture", NULL);
}

/* Follows layered textures and 3ds Max nodes such as Normal Bump to the texture that has a file. */
static const fbx_object *innermost(fbx_reader *fbx, const fbx_object *object)
{
    for (size_t i = 0; kiln_fbx_count_visits(fbx, object, object->sources.count); i++) {
        const fbx_object *inner =
            i < MAX_CHAIN_LENGTH && !file_of(fbx, object).size ? texture_inside(object) : NULL;
        if (!inner) {
            return object;
        }
        if (kiln_fbx_is(object, "LayeredTexture", NULL) && object->sources.count > 1) {
            kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, object),
                      "of the layered texture \"%.*s\", only the lowest layer is kept",
                      KILN_SHOW(object->name));
        }
        object = inner;
    }
    return NULL;
}

static void read_uv_transform(fbx_reader *fbx, const fbx_object *object, kiln_texture *map)
{
    double offset[3] = {0};
    double scale[3] = {1, 1, 1};
    double degrees[3] = {0};
    kiln_fbx_vector(fbx, object, "Translation", offset);
    kiln_fbx_vector(fbx, object, "Scaling", scale);
    kiln_fbx_vector(fbx, object, "Rotation", degrees);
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

const fbx_texture *kiln_fbx_texture(fbx_reader *fbx, fbx_object *object)
{
    if (object->cache) {
        return object->cache;
    }
    fbx_texture *texture = kiln_fbx_alloc_cache(fbx, object, sizeof *texture);
    const fbx_object *source = texture ? innermost(fbx, object) : NULL;
    if (!source) {
        return NULL;
    }
    kiln_span uv_set = kiln_fbx_property(fbx, source, kiln_span_of("UVSet"));
    texture->uv_name = kiln_fbx_take_text(&fbx->tree, &uv_set);
    texture->map = kiln_texture_default();
    read_uv_transform(fbx, source, &texture->map);
    return find_image(fbx, source, &texture->map.image) ? texture : NULL;
}
