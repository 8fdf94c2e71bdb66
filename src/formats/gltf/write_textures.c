/* Samplers and textures. Each is written once, however many materials use it. */
#include "formats/gltf/writer.h"
#include "scene/material.h"

static uint32_t add_sampler(gltf_writer *gltf, const kiln_texture *map, gltf_kept kept,
                            bool is_forced)
{
    kiln_buffer *json = &gltf->element;
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, kiln_json_text(kiln_gltf_kept(kept, "name").json));
    kiln_json_integer(json, "wrapS", kiln_gltf_wraps[map->wrap[0]]);
    kiln_json_integer(json, "wrapT", kiln_gltf_wraps[map->wrap[1]]);
    if (map->pixelated || map->min_filter) {
        kiln_json_integer(json, "magFilter", map->pixelated ? GLTF_NEAREST : GLTF_LINEAR);
    }
    if (map->min_filter) {
        kiln_json_integer(json, "minFilter", kiln_gltf_min_filters[map->min_filter]);
    }
    kiln_gltf_end_element(gltf, json, kept, NULL);
    return kiln_gltf_intern(gltf, &gltf->samplers_by_text, &gltf->samplers, is_forced);
}

static void put_source(gltf_writer *gltf, gltf_kept kept, const char *extension, uint32_t image)
{
    kiln_json_object(&gltf->element, extension);
    kiln_json_integer(&gltf->element, "source", image);
    kiln_gltf_end_element(gltf, &gltf->element, kiln_gltf_kept_extension(kept, extension), NULL);
}

/* A texture's further sources show the same picture, unless its own image has been replaced. */
static bool put_other_sources(gltf_writer *gltf, const kiln_texture *map, const char *own,
                              gltf_kept kept)
{
    gltf_kept sources = kiln_gltf_kept(kept, "@sources");
    if (!sources.json || map->image == KILN_NONE ||
        !kiln_gltf_is_unedited(kept,
                               kiln_gltf_image_fingerprint(&gltf->scene->images[map->image]))) {
        return true;
    }
    for (const gltf_image_extension *each = kiln_gltf_image_extensions; each->name; each++) {
        uint32_t image = kiln_gltf_kept_index(kiln_gltf_kept(sources, each->name));
        if (image == KILN_NONE || each->name == own ||
            gltf->scene->images[image].format != each->format) {
            continue;
        }
        if (!kiln_gltf_add_whole_image(gltf, image, &image)) {
            return false;
        }
        if (image != KILN_NONE) {
            put_source(gltf, kept, each->name, image);
        }
    }
    return true;
}

static uint32_t add_texture(gltf_writer *gltf, const kiln_texture *map, uint32_t image,
                            gltf_kept kept, bool is_forced)
{
    kiln_buffer *json = &gltf->element;
    uint32_t sampler = add_sampler(gltf, map, kiln_gltf_kept(kept, "@sampler"), false);
    const char *extension = image == KILN_NONE ? NULL : gltf->added_images.items[image].extension;
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, kiln_json_text(kiln_gltf_kept(kept, "name").json));
    if (image != KILN_NONE && !extension) {
        kiln_json_integer(json, "source", image);
    }
    kiln_json_integer(json, "sampler", sampler);
    kiln_json_object(json, "extensions");
    if (extension) {
        kiln_gltf_use_extension(gltf, extension, true);
        put_source(gltf, kept, extension, image);
    }
    gltf->failed |= !put_other_sources(gltf, map, extension, kept);
    kiln_gltf_put_carried(gltf, json, kept, NULL);
    kiln_json_end_optional(json, '}');
    kiln_json_put(json, "extras", kiln_gltf_kept(kept, "extras").json);
    kiln_json_end_object(json);
    return kiln_gltf_intern(gltf, &gltf->textures_by_text, &gltf->textures, is_forced);
}

uint32_t kiln_gltf_add_texture(gltf_writer *gltf, const kiln_texture *map, uint32_t image,
                               gltf_kept kept)
{
    return add_texture(gltf, map, image, kept, false);
}

bool kiln_gltf_write_kept_textures(gltf_writer *gltf, gltf_kept document, bool keeps_order)
{
    gltf_kept item = document;
    const kiln_json *samplers = kiln_gltf_kept(document, "@samplers").json;
    const kiln_json *textures = kiln_gltf_kept(document, "@textures").json;
    kiln_texture map = kiln_texture_default();
    for (size_t i = 0; i < kiln_json_length(samplers); i++) {
        item.json = &samplers->items[i];
        kiln_gltf_read_sampler(item.json, &map);
        add_sampler(gltf, &map, item, keeps_order);
    }
    for (size_t i = 0; i < kiln_json_length(textures); i++) {
        item.json = &textures->items[i];
        kiln_gltf_read_sampler(kiln_gltf_kept(item, "@sampler").json, &map);
        map.image = kiln_gltf_kept_index(kiln_gltf_kept(item, "@source"));
        uint32_t image = KILN_NONE;
        if (!kiln_gltf_add_whole_image(gltf, map.image, &image)) {
            return false;
        }
        if (keeps_order || image != KILN_NONE) {
            add_texture(gltf, &map, image, item, keeps_order);
        }
    }
    return true;
}
