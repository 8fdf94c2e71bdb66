/* Materials, with the extensions that the scene has a place for. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/material.h"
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

static bool read_image(gltf_reader *gltf, gltf_item image, uint32_t *out)
{
    kiln_external_files *files = &gltf->reader->external_files;
    kiln_place place = kiln_in_file(gltf->ctx->name);
    kiln_span uri = kiln_span_of(kiln_gltf_text(image, "uri"));
    if (uri.size && !kiln_span_starts_nocase(uri, "data:")) {
        const char *path = kiln_percent_decode(gltf->scratch, uri);
        if (!path || !kiln_find_image(files, place, NULL, kiln_span_of(path), out)) {
            return false;
        }
        drop_model_prefix(&gltf->scene->images[*out], kiln_gltf_text(image, "name"));
        return true;
    }
    gltf_item view;
    kiln_span bytes = kiln_span_of("");
    if (!kiln_gltf_follow(gltf, image, "bufferView", GLTF_VIEWS, &view) ||
        (uri.size && !kiln_gltf_decode_uri(gltf, image, &bytes)) ||
        (view.json && !kiln_gltf_view_bytes(gltf, view, &bytes))) {
        return false;
    }
    const char *name = kiln_gltf_text(image, "name");
    if (!kiln_is_among(kiln_path_extension(kiln_span_of(name)), "png jpg jpeg")) {
        name = kiln_format_text(gltf->scratch, "%s.%s", *name ? name : "image",
                                kiln_span_starts(bytes, "\xFF") ? "jpg" : "png");
    }
    return name && kiln_embed_image(files, place, kiln_span_of(name), bytes, out);
}

static kiln_wrap wrap_of(gltf_item sampler, const char *key)
{
    double mode = kiln_gltf_number(sampler, key, 0);
    kiln_wrap wrap = mode == kiln_gltf_wraps[KILN_WRAP_CLAMP] ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
    return mode == kiln_gltf_wraps[KILN_WRAP_MIRROR] ? KILN_WRAP_MIRROR : wrap;
}

static bool read_floats(gltf_reader *gltf, gltf_item item, const char *key, float *out,
                        size_t count, double lowest, double highest)
{
    double values[4];
    for (size_t i = 0; i < count; i++) {
        values[i] = out[i];
    }
    bool ok = kiln_gltf_numbers(gltf, item, key, values, count);
    for (size_t i = 0; i < count; i++) {
        out[i] = (float)kiln_clamp(values[i], lowest, highest);
    }
    return ok;
}

static bool read_map(gltf_reader *gltf, gltf_item holder, const char *key, kiln_texture *map)
{
    gltf_item info = kiln_gltf_inside(holder, key);
    gltf_item transform = kiln_gltf_extension(info, kiln_gltf_extensions[GLTF_TEXTURE_TRANSFORM]);
    gltf_item texture;
    gltf_item image;
    gltf_item sampler;
    if (!kiln_gltf_follow(gltf, info, "index", GLTF_TEXTURES, &texture) ||
        !kiln_gltf_follow(gltf, texture, "source", GLTF_IMAGES, &image) ||
        !kiln_gltf_follow(gltf, texture, "sampler", GLTF_SAMPLERS, &sampler)) {
        return false;
    }
    if (!image.json) {
        return true;
    }
    uint32_t *placed = &gltf->remap[GLTF_IMAGES][image.index];
    if (*placed == KILN_NONE && !read_image(gltf, image, placed)) {
        return false;
    }
    map->image = *placed;
    map->uv_set = (uint32_t)kiln_clamp(
        kiln_gltf_number(transform, "texCoord", kiln_gltf_number(info, "texCoord", 0)), 0,
        KILN_MAX_UV_SETS - 1);
    map->wrap[0] = wrap_of(sampler, "wrapS");
    map->wrap[1] = wrap_of(sampler, "wrapT");
    map->pixelated = kiln_gltf_number(sampler, "magFilter", 0) == GLTF_NEAREST;
    map->rotation = (float)kiln_gltf_number(transform, "rotation", 0);
    map->strength = (float)kiln_gltf_number(info, "scale", kiln_gltf_number(info, "strength", 1));
    return read_floats(gltf, transform, "offset", map->offset, 2, -1e30, 1e30) &&
           read_floats(gltf, transform, "scale", map->scale, 2, -1e30, 1e30);
}

static float fraction(gltf_item item, const char *key, double otherwise)
{
    return kiln_unit_clamp(kiln_gltf_number(item, key, otherwise));
}

/* Gives one of the extensions that we write, and warns of its members that are not among `kept`. */
static gltf_item extension_of(gltf_reader *gltf, gltf_item material, gltf_extension which,
                              const char *kept)
{
    const gltf_json *json = kiln_gltf_json_member(
        kiln_gltf_json_member(material.json, "extensions"), kiln_gltf_extensions[which]);
    for (size_t i = 0; i < gltf_json_member_count(json); i++) {
        const char *key = json->items[i].key;
        kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), key,
                        !kiln_is_among(kiln_span_of(key), kept),
                        "the \"%.100s\" of a material is left out", key);
    }
    material.json = json;
    return material;
}

/* 0 stands for an infinite index, with which the specular colour alone sets the reflection. */
static float ior_of(gltf_reader *gltf, gltf_item item, float otherwise)
{
    enum { NEARLY_INFINITE = 1000 };
    double ior = kiln_gltf_number(extension_of(gltf, item, GLTF_IOR, "ior"), "ior", otherwise);
    if (ior >= 1) {
        return (float)ior;
    }
    int used = ior == 0 ? NEARLY_INFINITE : 1;
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
                    ior == 0 ? "infinite" : NULL, 1,
                    "materials[%u] has an index of refraction %s, which becomes %d", item.index,
                    ior == 0 ? "of 0, for infinity" : "below 1", used);
    return (float)used;
}

static bool read_extensions(gltf_reader *gltf, gltf_item item, kiln_material *material)
{
    gltf_item clearcoat =
        extension_of(gltf, item, GLTF_CLEARCOAT, "clearcoatFactor clearcoatRoughnessFactor");
    gltf_item anisotropy =
        extension_of(gltf, item, GLTF_ANISOTROPY, "anisotropyStrength anisotropyRotation");
    gltf_item sheen = extension_of(gltf, item, GLTF_SHEEN, "sheenColorFactor sheenRoughnessFactor");
    gltf_item specular = extension_of(gltf, item, GLTF_SPECULAR,
                                      "specularFactor specularColorFactor specularColorTexture");
    double strength =
        kiln_gltf_number(extension_of(gltf, item, GLTF_EMISSIVE_STRENGTH, "emissiveStrength"),
                         "emissiveStrength", 1);
    material->clearcoat = fraction(clearcoat, "clearcoatFactor", 0);
    material->clearcoat_roughness = fraction(clearcoat, "clearcoatRoughnessFactor", 0);
    material->anisotropy = fraction(anisotropy, "anisotropyStrength", 0);
    material->anisotropy_rotation = (float)kiln_gltf_number(anisotropy, "anisotropyRotation", 0);
    material->ior = ior_of(gltf, item, material->ior);
    material->unlit = extension_of(gltf, item, GLTF_UNLIT, "").json != NULL;

    float color[3] = {0};
    if (!read_floats(gltf, sheen, "sheenColorFactor", color, 3, 0, 1) ||
        !read_floats(gltf, specular, "specularColorFactor", material->specular, 3, 0, 1e30)) {
        return false;
    }
    material->sheen = fmaxf(fmaxf(color[0], color[1]), color[2]);
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                    material->sheen > 0 && (color[0] != color[1] || color[0] != color[2] ||
                                            fraction(sheen, "sheenRoughnessFactor", 0) != 0.5F),
                    "a sheen becomes white, with a roughness of one half");
    for (size_t i = 0; i < 3; i++) {
        material->emissive[i] *= (float)fmax(strength, 0);
        material->specular[i] *= fraction(specular, "specularFactor", 1);
    }
    return read_map(gltf, specular, "specularColorTexture", &material->maps[KILN_MAP_SPECULAR]);
}

static bool read_metallic_roughness(gltf_reader *gltf, gltf_item pbr, kiln_material *material)
{
    kiln_texture *maps = material->maps;
    material->metallic = fraction(pbr, "metallicFactor", 1);
    material->roughness = fraction(pbr, "roughnessFactor", 1);
    if (!read_map(gltf, pbr, "metallicRoughnessTexture", &maps[KILN_MAP_ROUGHNESS])) {
        return false;
    }
    maps[KILN_MAP_METALLIC] = maps[KILN_MAP_ROUGHNESS];
    maps[KILN_MAP_METALLIC].channel = KILN_CHANNEL_BLUE;
    maps[KILN_MAP_ROUGHNESS].channel = KILN_CHANNEL_GREEN;
    return read_floats(gltf, pbr, "baseColorFactor", material->base_color, 4, 0, 1) &&
           read_map(gltf, pbr, "baseColorTexture", &maps[KILN_MAP_BASE_COLOR]);
}

static bool read_specular_glossiness(gltf_reader *gltf, gltf_item old, kiln_material *material)
{
    kiln_warn(
        gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
        "a specular-glossiness material keeps its diffuse colour and glossiness, as a non-metal");
    kiln_texture *gloss = &material->maps[KILN_MAP_ROUGHNESS];
    gloss->channel = KILN_CHANNEL_ALPHA;
    gloss->inverted = true;
    bool ok = read_floats(gltf, old, "diffuseFactor", material->base_color, 4, 0, 1) &&
              read_map(gltf, old, "diffuseTexture", &material->maps[KILN_MAP_BASE_COLOR]) &&
              read_map(gltf, old, "specularGlossinessTexture", gloss);
    material->roughness = gloss->image == KILN_NONE ? 1 - fraction(old, "glossinessFactor", 1) : 1;
    return ok;
}

bool kiln_gltf_read_material(gltf_reader *gltf, gltf_item item, uint32_t *out)
{
    *out = item.json ? gltf->remap[GLTF_MATERIALS][item.index] : KILN_NONE;
    if (!item.json || *out != KILN_NONE) {
        return true;
    }
    kiln_material material = kiln_material_default();
    material.name = kiln_gltf_text(item, "name");
    material.double_sided = kiln_gltf_number(item, "doubleSided", 0) != 0;
    material.alpha_cutoff =
        (float)fmax(kiln_gltf_number(item, "alphaCutoff", material.alpha_cutoff), 0);
    for (size_t mode = 0; mode < KILN_COUNT_OF(kiln_gltf_alpha_modes); mode++) {
        if (strcmp(kiln_gltf_text(item, "alphaMode"), kiln_gltf_alpha_modes[mode]) == 0) {
            material.alpha_mode = (kiln_alpha_mode)mode;
        }
    }
    material.maps[KILN_MAP_OCCLUSION].channel = KILN_CHANNEL_RED;
    gltf_item pbr = kiln_gltf_inside(item, "pbrMetallicRoughness");
    gltf_item old = kiln_gltf_extension(item, GLTF_SPECULAR_GLOSSINESS);
    if (!(old.json && !kiln_gltf_json_member(pbr.json, "baseColorTexture")
              ? read_specular_glossiness(gltf, old, &material)
              : read_metallic_roughness(gltf, pbr, &material)) ||
        !read_floats(gltf, item, "emissiveFactor", material.emissive, 3, 0, 1) ||
        !read_map(gltf, item, "normalTexture", &material.maps[KILN_MAP_NORMAL]) ||
        !read_map(gltf, item, "occlusionTexture", &material.maps[KILN_MAP_OCCLUSION]) ||
        !read_map(gltf, item, "emissiveTexture", &material.maps[KILN_MAP_EMISSIVE]) ||
        !read_extensions(gltf, item, &material)) {
        return false;
    }
    *out = gltf->remap[GLTF_MATERIALS][item.index] = kiln_copy_material(gltf->scene, &material);
    return *out != KILN_NONE;
}
