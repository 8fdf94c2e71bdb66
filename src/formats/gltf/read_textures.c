/* Images, samplers, textures, and a material's references to them. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "image/image.h"
#include "scene/store.h"

/* We write the image "wood" of hut.gltf as hut_wood.png, which must not grow with each conversion.
 */
static void drop_model_prefix(kiln_image *image, const char *label)
{
    kiln_span stem = kiln_path_stem(kiln_span_of(image->name));
    size_t size = strlen(label);
    if (size && size < stem.size && stem.data[stem.size - size - 1] == '_' &&
        kiln_span_is(kiln_span_from(stem, stem.size - size), label)) {
        image->name = stem.data + stem.size - size;
    }
}

static bool embed_image(gltf_reader *gltf, gltf_item image, uint32_t *out)
{
    gltf_item view;
    kiln_span bytes = kiln_span_of("");
    if (!kiln_gltf_follow(gltf, image, "bufferView", GLTF_VIEWS, &view) ||
        (*kiln_gltf_text(image, "uri") && !kiln_gltf_decode_uri(gltf, image, &bytes)) ||
        (view.json && !kiln_gltf_view_bytes(gltf, view, &bytes)) ||
        !kiln_gltf_count_generated(gltf, bytes.size)) {
        return false;
    }
    gltf->sizes.images += bytes.size;
    kiln_image header = {.format = KILN_IMAGE_PNG};
    const char *name = kiln_gltf_text(image, "name");
    if (!kiln_is_among(kiln_path_extension(kiln_span_of(name)), "png jpg jpeg webp ktx2 avif")) {
        bool is_known = kiln_image_identify(bytes, &header);
        name = kiln_format_text(gltf->scratch, "%s.%s", *name ? name : "image",
                                is_known ? kiln_image_extension(header.format) : "png");
    }
    return name && kiln_embed_image(&gltf->reader->external_files, kiln_in_file(gltf->ctx->name),
                                    kiln_span_of(name), bytes, out);
}

/* Images of the document that name one file share its bytes, but keep their own names. */
static bool load_image(gltf_reader *gltf, gltf_item image, uint32_t *out)
{
    kiln_scene *scene = gltf->scene;
    kiln_span uri = kiln_span_of(kiln_gltf_text(image, "uri"));
    if (!uri.size || kiln_span_starts_nocase(uri, "data:")) {
        return embed_image(gltf, image, out);
    }
    uint32_t count = scene->image_count;
    const char *path = kiln_percent_decode(gltf->scratch, uri);
    if (!path || !kiln_find_image(&gltf->reader->external_files, kiln_in_file(gltf->ctx->name),
                                  NULL, kiln_span_of(path), out)) {
        return false;
    }
    if (*out >= count) {
        gltf->sizes.images += scene->images[*out].size;
        gltf->image_file_size += scene->images[*out].size;
    } else {
        kiln_image copy = scene->images[*out];
        copy.metadata = (kiln_metadata){0};
        *out = kiln_push_element(scene, KILN_ELEMENT_IMAGE, &copy);
    }
    if (*out != KILN_NONE) {
        drop_model_prefix(&scene->images[*out], kiln_gltf_text(image, "name"));
    }
    return *out != KILN_NONE;
}

bool kiln_gltf_read_image(gltf_reader *gltf, gltf_item item, bool is_used, uint32_t *out)
{
    *out = item.json ? gltf->remap[GLTF_IMAGES][item.index] : KILN_NONE;
    if (!item.json || *out != KILN_NONE) {
        return true;
    }
    if (!load_image(gltf, item, out)) {
        return false;
    }
    gltf->remap[GLTF_IMAGES][item.index] = *out;
    kiln_image *image = &gltf->scene->images[*out];
    const char *name = kiln_gltf_text(item, "name");
    gltf_block block = kiln_gltf_begin_block(gltf);
    if (*name && !kiln_span_is(kiln_path_stem(kiln_span_of(image->name)), name)) {
        kiln_json_string(&block.json, "@name", name);
        kiln_json_string(&block.json, "@file", image->name);
    }
    if (!is_used) {
        kiln_json_bool(&block.json, "@unused", true);
    }
    return kiln_gltf_finish_element(&block, item, &image->metadata);
}

static bool read_source(gltf_reader *gltf, gltf_item holder, uint32_t *out)
{
    gltf_item image;
    return kiln_gltf_follow(gltf, holder, "source", GLTF_IMAGES, &image) &&
           kiln_gltf_read_image(gltf, image, true, out);
}

static bool is_found(const gltf_reader *gltf, uint32_t image)
{
    return image != KILN_NONE && gltf->scene->images[image].data;
}

/* The scene gets the first source that was found, and the block gets the others. */
static bool read_sources(gltf_block *block, gltf_item texture, uint32_t *image)
{
    gltf_reader *gltf = block->gltf;
    bool has_others = false;
    if (!read_source(gltf, texture, image)) {
        return false;
    }
    kiln_json_object(&block->json, "@sources");
    for (const gltf_image_extension *each = kiln_gltf_image_extensions; each->name; each++) {
        uint32_t other = KILN_NONE;
        if (!read_source(gltf, kiln_gltf_extension(texture, each->name), &other)) {
            return false;
        }
        if (other != KILN_NONE && !is_found(gltf, *image)) {
            *image = other;
        } else if (is_found(gltf, other)) {
            kiln_gltf_keep_ref(block, each->name, KILN_ELEMENT_IMAGE, other, true);
            has_others = true;
        }
    }
    kiln_json_end_optional(&block->json, '}');
    if (has_others) {
        const kiln_image *first = &gltf->scene->images[*image];
        kiln_json_integer(&block->json, "@fingerprint", kiln_gltf_image_fingerprint(first));
    }
    return true;
}

void kiln_gltf_keep_sampler(gltf_block *block, const char *key, const kiln_json *sampler)
{
    static const char *const members[] = {"name", "wrapS", "wrapT", "minFilter", "magFilter"};
    kiln_json_object(&block->json, key);
    for (size_t i = 0; i < KILN_COUNT_OF(members); i++) {
        kiln_json_put(&block->json, members[i], kiln_json_member(sampler, members[i]));
    }
    kiln_gltf_keep_attachments(block, sampler);
    kiln_json_end_object(&block->json);
}

/* Sets the map's image and sampling, and adds the rest to the object that is open in the block. */
static bool read_texture(gltf_block *block, gltf_item texture, bool keeps_sampler,
                         kiln_texture *map)
{
    gltf_reader *gltf = block->gltf;
    gltf_item sampler;
    if (!kiln_gltf_follow(gltf, texture, "sampler", GLTF_SAMPLERS, &sampler) ||
        !read_sources(block, texture, &map->image)) {
        return false;
    }
    kiln_gltf_read_sampler(sampler.json, map);
    if (sampler.json) {
        gltf->remap[GLTF_SAMPLERS][sampler.index] = GLTF_USED_BY_SCENE;
    }
    if (keeps_sampler || *kiln_gltf_text(sampler, "name") ||
        kiln_gltf_has_attachments(sampler.json)) {
        kiln_gltf_keep_sampler(block, "@sampler", sampler.json);
    }
    if (*kiln_gltf_text(texture, "name")) {
        kiln_json_string(&block->json, "name", kiln_gltf_text(texture, "name"));
    }
    kiln_gltf_keep_attachments(block, texture.json);
    return true;
}

bool kiln_gltf_keep_whole_texture(gltf_block *block, gltf_item texture)
{
    kiln_texture map = {0};
    kiln_json_object(&block->json, NULL);
    if (!read_texture(block, texture, true, &map)) {
        return false;
    }
    kiln_gltf_keep_ref(block, "@source", KILN_ELEMENT_IMAGE, map.image, false);
    kiln_json_end_object(&block->json);
    return true;
}

bool kiln_gltf_read_map(gltf_reader *gltf, gltf_item info, kiln_texture *map)
{
    gltf_item transform = kiln_gltf_extension(info, kiln_gltf_extensions[GLTF_TEXTURE_TRANSFORM]);
    gltf_item texture;
    if (!kiln_gltf_follow(gltf, info, "index", GLTF_TEXTURES, &texture)) {
        return false;
    }
    if (!texture.json) {
        return true;
    }
    gltf->remap[GLTF_TEXTURES][texture.index] = GLTF_USED_BY_SCENE;
    gltf_block block = kiln_gltf_begin_block(gltf);
    kiln_json_object(&block.json, "@texture");
    if (!read_texture(&block, texture, false, map)) {
        return false;
    }
    kiln_json_end_optional(&block.json, '}');
    double uv_set = kiln_gltf_number(transform, "texCoord", kiln_gltf_number(info, "texCoord", 0));
    map->uv_set = (uint32_t)kiln_clamp(uv_set, 0, KILN_MAX_UV_SETS - 1);
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                    uv_set >= KILN_MAX_UV_SETS,
                    "a texture of materials[%u] uses a UV set past the first %d, and gets the last",
                    info.index, KILN_MAX_UV_SETS);
    map->rotation = (float)kiln_gltf_number(transform, "rotation", 0);
    map->strength = (float)kiln_gltf_number(info, "scale", kiln_gltf_number(info, "strength", 1));
    return kiln_gltf_clamped_floats(gltf, transform, "offset", map->offset, 2, -1e30, 1e30) &&
           kiln_gltf_clamped_floats(gltf, transform, "scale", map->scale, 2, -1e30, 1e30) &&
           kiln_gltf_finish_element(&block, info, &map->metadata);
}
