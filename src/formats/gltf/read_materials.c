/* Materials, with the extensions that the scene has a place for. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/material.h"
#include "scene/material_table.h"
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

/* The object that holds a factor or texture of the material. */
static gltf_item holder_of(gltf_item material, kiln_gltf_location location)
{
    gltf_item holder =
        location.extension ? kiln_gltf_extension(material, location.extension) : material;
    return location.object ? kiln_gltf_inside(holder, location.object) : holder;
}

static bool is_at(kiln_gltf_location location, const char *extension, const char *key)
{
    return location.extension && strcmp(location.extension, extension) == 0 &&
           (!key || strcmp(location.key, key) == 0);
}

bool kiln_gltf_is_in_material_tables(const char *extension, const char *key)
{
    bool found = false;
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        found = found || is_at(kiln_material_factors[i].gltf, extension, key);
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        found = found || is_at(kiln_texture_slots[i].gltf, extension, key);
    }
    return found;
}

static void warn_of_other_members(gltf_reader *gltf, gltf_item material)
{
    const gltf_json *extensions = kiln_gltf_json_member(material.json, "extensions");
    for (size_t e = 0; e < gltf_json_member_count(extensions); e++) {
        const gltf_json *extension = &extensions->items[e];
        bool is_known = kiln_gltf_is_in_material_tables(extension->key, NULL) ||
                        strcmp(extension->key, kiln_gltf_extensions[GLTF_SHEEN]) == 0;
        for (size_t i = 0; is_known && i < gltf_json_member_count(extension); i++) {
            const char *key = extension->items[i].key;
            bool is_read = kiln_gltf_is_in_material_tables(extension->key, key) ||
                           kiln_is_among(kiln_span_of(key),
                                         "specularFactor sheenColorFactor sheenRoughnessFactor");
            kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), key,
                            !is_read, "the \"%.100s\" of a material is left out", key);
        }
    }
}

static gltf_item extension_of(gltf_item material, gltf_extension extension)
{
    return kiln_gltf_extension(material, kiln_gltf_extensions[extension]);
}

/* 0 stands for an infinite index, with which the specular colour alone sets the reflection. */
static float ior_of(gltf_reader *gltf, gltf_item item, float otherwise)
{
    enum { NEARLY_INFINITE = 1000 };
    double ior = kiln_gltf_number(extension_of(item, GLTF_IOR), "ior", otherwise);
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

static bool read_factor(gltf_reader *gltf, gltf_item item, uint32_t row, kiln_material *material)
{
    const kiln_material_factor *factor = &kiln_material_factors[row];
    gltf_item holder = holder_of(item, factor->gltf);
    float *values = kiln_factor_in(material, row);
    if (factor->width == 1) {
        double value = kiln_gltf_number(holder, factor->gltf.key, factor->gltf_default);
        *values = (float)kiln_clamp(value, factor->min, factor->max);
        return true;
    }
    for (uint32_t i = 0; i < factor->width; i++) {
        values[i] = factor->gltf_default;
    }
    return read_floats(gltf, holder, factor->gltf.key, values, factor->width, factor->min,
                       factor->max);
}

/* Without `with_pbr`, leaves what "pbrMetallicRoughness" holds as it is. */
static bool read_tables(gltf_reader *gltf, gltf_item item, bool with_pbr, kiln_material *material)
{
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        kiln_gltf_location location = kiln_material_factors[row].gltf;
        if (location.key && (with_pbr || !location.object) &&
            !read_factor(gltf, item, row, material)) {
            return false;
        }
    }
    for (uint32_t row = 0; row < kiln_texture_slot_count; row++) {
        const kiln_texture_slot *slot = &kiln_texture_slots[row];
        kiln_texture *map = kiln_texture_in(material, row);
        if (slot->gltf.key && (with_pbr || !slot->gltf.object)) {
            map->channel = slot->gltf_channel;
            if (!read_map(gltf, holder_of(item, slot->gltf), slot->gltf.key, map)) {
                return false;
            }
        }
    }
    return true;
}

/* The values that the scene holds in another form than glTF does. */
static bool read_derived_factors(gltf_reader *gltf, gltf_item item, kiln_material *material)
{
    gltf_item sheen = extension_of(item, GLTF_SHEEN);
    gltf_item specular = extension_of(item, GLTF_SPECULAR);
    double strength =
        kiln_gltf_number(extension_of(item, GLTF_EMISSIVE_STRENGTH), "emissiveStrength", 1);
    material->ior = ior_of(gltf, item, material->ior);
    material->unlit = extension_of(item, GLTF_UNLIT).json != NULL;

    float color[3] = {0};
    if (!read_floats(gltf, sheen, "sheenColorFactor", color, 3, 0, 1)) {
        return false;
    }
    material->sheen = fmaxf(fmaxf(color[0], color[1]), color[2]);
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                    material->sheen > 0 && (color[0] != color[1] || color[0] != color[2] ||
                                            fraction(sheen, "sheenRoughnessFactor", 0) != 0.5F),
                    "a sheen becomes white, with a roughness of one half");
    for (size_t i = 0; i < 3; i++) {
        material->emissive[i] = fminf(material->emissive[i], 1) * (float)fmax(strength, 0);
        material->specular[i] *= fraction(specular, "specularFactor", 1);
    }
    return true;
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
    for (size_t mode = 0; mode < KILN_COUNT_OF(kiln_gltf_alpha_modes); mode++) {
        if (strcmp(kiln_gltf_text(item, "alphaMode"), kiln_gltf_alpha_modes[mode]) == 0) {
            material.alpha_mode = (kiln_alpha_mode)mode;
        }
    }
    gltf_item pbr = kiln_gltf_inside(item, "pbrMetallicRoughness");
    gltf_item glossy = kiln_gltf_extension(item, GLTF_SPECULAR_GLOSSINESS);
    bool is_glossy = glossy.json && !kiln_gltf_json_member(pbr.json, "baseColorTexture");
    if ((is_glossy && !read_specular_glossiness(gltf, glossy, &material)) ||
        !read_tables(gltf, item, !is_glossy, &material) ||
        !read_derived_factors(gltf, item, &material)) {
        return false;
    }
    warn_of_other_members(gltf, item);
    *out = gltf->remap[GLTF_MATERIALS][item.index] = kiln_copy_material(gltf->scene, &material);
    return *out != KILN_NONE;
}
