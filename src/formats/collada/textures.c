/* From a <texture>, through samplers and surfaces, to an image. */
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "scene/material.h"

static const xml_element *child_with(const xml_element *parent, const char *name,
                                     const char *attribute, kiln_span value)
{
    const xml_element *child = kiln_xml_child(parent, name);
    while (child && !kiln_span_is(value, kiln_xml_attribute(child, attribute))) {
        child = kiln_xml_next(child);
    }
    return child;
}

const xml_element *kiln_dae_parameter(const dae_effect *effect, kiln_span name)
{
    const xml_element *found = child_with(effect->instance, "setparam", "ref", name);
    const xml_element *scope = effect->technique;
    for (size_t level = 0; !found && scope && level < 3; level++, scope = scope->parent) {
        found = child_with(scope, "newparam", "sid", name);
    }
    return found;
}

static bool read_hex_image(dae_reader *dae, const xml_element *element, kiln_span digits,
                           uint32_t *image)
{
    char *bytes = kiln_alloc_zeroed(dae->scratch, digits.size / 2 + 1, 1);
    size_t count = 0;
    for (size_t i = 0; bytes && i < digits.size; i++) {
        int digit = kiln_hex_digit(digits.data[i]);
        if (digit >= 0) {
            bytes[count / 2] = (char)((unsigned char)bytes[count / 2] * 16 + digit);
            count++;
        }
    }
    return bytes && kiln_embed_image(&dae->reader->external_files, kiln_dae_place(dae, element),
                                     kiln_span_of(kiln_dae_name(element)),
                                     (kiln_span){bytes, count / 2}, image);
}

static kiln_span url_of(const xml_element *image)
{
    const xml_element *ref = kiln_xml_child(image, "init_from/ref");
    return kiln_xml_text(ref ? ref : kiln_xml_child(image, "init_from"));
}

static bool read_image(dae_reader *dae, xml_element *element, uint32_t *image)
{
    if (element->cache) {
        *image = *(uint32_t *)element->cache;
        return true;
    }
    uint32_t *cache = kiln_dae_alloc_cache(dae, element, sizeof *cache);
    const xml_element *hex = kiln_xml_find(element, "data hex");
    kiln_span url = url_of(element);
    url = kiln_span_from(url, kiln_span_starts_nocase(url, "file:") ? strlen("file:") : 0);
    url = kiln_span_from(url, kiln_span_starts(url, "//") ? 2 : 0);
    url = kiln_span_from(url, url.size > 2 && url.data[0] == '/' && url.data[2] == ':');
    const char *path = kiln_percent_decode(dae->scratch, url);
    *image = KILN_NONE;
    if (!cache || !path) {
        return false;
    }
    if (hex && !read_hex_image(dae, element, hex->text, image)) {
        return false;
    }
    if (!hex && *path &&
        !kiln_find_image(&dae->reader->external_files, kiln_dae_place(dae, element), NULL,
                         kiln_span_of(path), image)) {
        return false;
    }
    *cache = *image;
    return true;
}

/* 1.4 refers through a sampler and a surface, 1.5 through a sampler, and some exporters directly.
 */
static xml_element *find_image(dae_reader *dae, const dae_effect *effect,
                               const xml_element *sampler, kiln_span name)
{
    const xml_element *instance = kiln_xml_child(sampler, "instance_image");
    if (instance) {
        name = kiln_span_of(kiln_xml_attribute(instance, "url"));
    } else if (sampler) {
        name = kiln_xml_text(kiln_xml_child(sampler, "source"));
    }
    const xml_element *surface =
        kiln_xml_child(kiln_dae_parameter(effect, name), "surface/init_from");
    return kiln_dae_find(dae, surface ? kiln_xml_text(surface) : name, "image", NULL);
}

/* Maya and 3ds Max put their settings in the texture's <extra>. */
static double extra(dae_reader *dae, const xml_element *texture, const char *name, double fallback)
{
    return kiln_dae_setting(dae, kiln_xml_find(texture, name), fallback);
}

static kiln_wrap read_wrap(dae_reader *dae, const xml_element *texture, const xml_element *sampler,
                           bool is_v)
{
    kiln_span mode = kiln_xml_text(kiln_xml_child(sampler, is_v ? "wrap_t" : "wrap_s"));
    if (kiln_is_among(mode, "MIRROR MIRROR_ONCE") ||
        extra(dae, texture, is_v ? "mirrorV" : "mirrorU", 0) != 0) {
        return KILN_WRAP_MIRROR;
    }
    bool clamps = kiln_is_among(mode, "CLAMP BORDER") ||
                  extra(dae, texture, is_v ? "wrapV" : "wrapU", 1) == 0;
    return clamps ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
}

/* 1.4 has OpenGL's names. 1.5 has a separate <mipfilter>. Exporters write "NONE" and the linear
 * filters whatever the user chose, so those are left to the renderer. */
static void read_filters(const xml_element *sampler, kiln_texture *out)
{
    kiln_span min = kiln_xml_text(kiln_xml_child(sampler, "minfilter"));
    kiln_span mip = kiln_xml_text(kiln_xml_child(sampler, "mipfilter"));
    out->pixelated =
        kiln_is_among(kiln_xml_text(kiln_xml_child(sampler, "magfilter")), "NEAREST POINT");
    if (kiln_is_among(min, "NEAREST POINT")) {
        out->min_filter = kiln_is_among(mip, "NEAREST POINT") ? KILN_FILTER_NEAREST_MIPMAP_NEAREST
                                                              : KILN_FILTER_NEAREST;
        out->min_filter =
            kiln_is_among(mip, "LINEAR") ? KILN_FILTER_NEAREST_MIPMAP_LINEAR : out->min_filter;
    } else if (kiln_is_among(min, "NEAREST_MIPMAP_NEAREST")) {
        out->min_filter = KILN_FILTER_NEAREST_MIPMAP_NEAREST;
    } else if (kiln_is_among(min, "NEAREST_MIPMAP_LINEAR")) {
        out->min_filter = KILN_FILTER_NEAREST_MIPMAP_LINEAR;
    } else if (kiln_is_among(min, "LINEAR_MIPMAP_NEAREST")) {
        out->min_filter = KILN_FILTER_LINEAR_MIPMAP_NEAREST;
    }
}

static const xml_element *sampler_named(const dae_effect *effect, kiln_span name)
{
    return kiln_xml_find(kiln_dae_parameter(effect, name), "sampler2D sampler_image");
}

bool kiln_dae_texture(dae_reader *dae, dae_effect *effect, const xml_element *holder, kiln_map map)
{
    const xml_element *texture = kiln_xml_child(holder, "texture");
    if (!texture) {
        return true;
    }
    effect->textures[map] = texture;
    kiln_span name = kiln_span_of(kiln_xml_attribute(texture, "texture"));
    const xml_element *sampler = sampler_named(effect, name);
    xml_element *image = find_image(dae, effect, sampler, name);
    if (!image) {
        kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, texture),
                  "the texture \"%.*s\" leads to no <image>, and is left out", KILN_SHOW(name));
        return true;
    }
    kiln_texture *out = &effect->material.maps[map];
    const double offset[] = {extra(dae, texture, "offsetU", 0), extra(dae, texture, "offsetV", 0)};
    const double scale[] = {extra(dae, texture, "repeatU", 1), extra(dae, texture, "repeatV", 1)};
    kiln_texture_set_bottom_left_transform(out, offset, scale,
                                           kiln_radians(extra(dae, texture, "rotateUV", 0)));
    out->wrap[0] = read_wrap(dae, texture, sampler, false);
    out->wrap[1] = read_wrap(dae, texture, sampler, true);
    read_filters(sampler, out);
    out->strength = map == KILN_MAP_BUMP ? (float)extra(dae, texture, "amount", 1) : 1;
    return read_image(dae, image, &out->image);
}

static const xml_element *image_of(dae_reader *dae, const dae_effect *effect,
                                   const xml_element *texture)
{
    kiln_span name = kiln_span_of(kiln_xml_attribute(texture, "texture"));
    return find_image(dae, effect, sampler_named(effect, name), name);
}

/* Exporters repeat the diffuse image as the ambient one, sometimes in an <image> of its own. */
static bool is_used(dae_reader *dae, const dae_effect *effect, const xml_element *texture)
{
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        if (effect->textures[i] == texture) {
            return true;
        }
    }
    const xml_element *diffuse = effect->textures[KILN_MAP_BASE_COLOR];
    if (!diffuse || !kiln_xml_is(texture->parent, "ambient")) {
        return false;
    }
    return kiln_span_equal(url_of(image_of(dae, effect, texture)),
                           url_of(image_of(dae, effect, diffuse)));
}

bool kiln_dae_warn_of_unused_textures(dae_reader *dae, const dae_effect *effect)
{
    const xml_element *top = effect->technique;
    for (const xml_element *each = top; each; each = kiln_xml_walk(each, top)) {
        if (!kiln_xml_is(each, "texture")) {
            continue;
        }
        if (!kiln_dae_charge(dae, each, (double)effect->element->size / 8)) {
            return false;
        }
        if (!is_used(dae, effect, each)) {
            kiln_span url = url_of(image_of(dae, effect, each));
            kiln_span name = url.size ? kiln_path_file_name(url)
                                      : kiln_span_of(kiln_xml_attribute(each, "texture"));
            kiln_warn(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, each),
                      "the texture \"%.*s\" in <%.50s> is left out, since a metallic-roughness "
                      "material has no such map",
                      KILN_SHOW(name), each->parent->name);
        }
    }
    return true;
}
