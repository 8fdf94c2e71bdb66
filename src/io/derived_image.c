#include "io/derived_image.h"

#include "image/maps.h"
#include "scene/material.h"
#include "scene/material_table.h"

static double pixel_count(const kiln_image *image)
{
    return (double)image->width * image->height;
}

/* As wide as the widest part and as tall as the tallest, unless that is much larger than every
 * part, as with one wide and one tall image. */
static kiln_image packed_size(const kiln_image *images, const kiln_derivation *derivation)
{
    enum { MAX_GROWTH = 4 };
    kiln_image around = {.name = images[derivation->image].name, .width = 1, .height = 1};
    kiln_image largest = around;
    for (size_t i = 0; i < 4; i++) {
        uint32_t image = derivation->channels[i].image;
        if (image != KILN_NONE && kiln_image_can_be_whole(&images[image])) {
            const kiln_image *part = &images[image];
            around.width = part->width > around.width ? part->width : around.width;
            around.height = part->height > around.height ? part->height : around.height;
            largest = pixel_count(part) > pixel_count(&largest) ? *part : largest;
        }
    }
    return pixel_count(&around) > MAX_GROWTH * pixel_count(&largest) ? largest : around;
}

static bool pack(kiln_context *ctx, const kiln_image *images, const kiln_derivation *derivation,
                 kiln_pixels *out)
{
    kiln_image largest = packed_size(images, derivation);
    kiln_pixels source = {0};
    if (!kiln_check_pixel_limit(ctx, &largest) ||
        !kiln_pixels_create(&ctx->scratch, largest.width, largest.height, out)) {
        return false;
    }
    memset(out->rgba, UINT8_MAX, 4 * kiln_pixel_count(out));
    for (size_t i = 0; i < 4; i++) {
        const kiln_channel_source *part = &derivation->channels[i];
        if (!i || part->image != part[-1].image) {
            kiln_pixels_release(&ctx->scratch, &source);
            if (part->image != KILN_NONE &&
                !kiln_image_decode(ctx, &images[part->image], &source)) {
                return false;
            }
        }
        if (source.rgba) {
            bool wants_alpha = i == 3 && !part->channel && kiln_pixels_have_alpha(&source);
            kiln_copy_channel(&source,
                              wants_alpha ? KILN_CHANNEL_ALPHA : (kiln_channel)part->channel,
                              part->inverted, out, i);
        }
    }
    kiln_pixels_release(&ctx->scratch, &source);
    return true;
}

static kiln_texture found_map(const kiln_scene *scene, const kiln_material *material, uint32_t slot)
{
    const kiln_texture *map = kiln_texture_of(material, slot);
    bool is_found = map->image != KILN_NONE && scene->images[map->image].data;
    return is_found ? *map : kiln_texture_default();
}

static kiln_channel_source channel_source_of(const kiln_texture *map)
{
    return (kiln_channel_source){map->image, map->channel, map->inverted};
}

static bool is_plain(const kiln_texture *map, kiln_channel channel)
{
    return !map->inverted && map->channel == channel;
}

/* Two maps in one image must share their UV set and transform. Returns the map that sets them. */
static kiln_texture shared_mapping(kiln_context *ctx, const kiln_material *material,
                                   const kiln_texture *a, const kiln_texture *b)
{
    if (a->image != KILN_NONE && b->image != KILN_NONE &&
        (a->uv_set != b->uv_set || a->rotation != b->rotation || a->offset[0] != b->offset[0] ||
         a->offset[1] != b->offset[1] || a->scale[0] != b->scale[0] ||
         a->scale[1] != b->scale[1])) {
        kiln_warn(
            ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
            "two maps of \"%.200s\" become one image, and so get the same UV set and transform",
            material->name);
    }
    return a->image != KILN_NONE ? *a : *b;
}

static kiln_texture plan_base_color(kiln_context *ctx, const kiln_scene *scene,
                                    const kiln_material *material, kiln_derivation *derivation)
{
    kiln_texture color = found_map(scene, material, KILN_MAP_BASE_COLOR);
    kiln_texture opacity = found_map(scene, material, KILN_MAP_OPACITY);
    bool is_own_alpha = opacity.image == color.image && (is_plain(&opacity, KILN_CHANNEL_AUTO) ||
                                                         is_plain(&opacity, KILN_CHANNEL_ALPHA));
    if (opacity.image == KILN_NONE || is_own_alpha) {
        return color;
    }
    *derivation = (kiln_derivation){KILN_DERIVATION_PACKED,
                                    0,
                                    {{color.image, KILN_CHANNEL_RED, 0},
                                     {color.image, KILN_CHANNEL_GREEN, 0},
                                     {color.image, KILN_CHANNEL_BLUE, 0},
                                     channel_source_of(&opacity)}};
    return shared_mapping(ctx, material, &color, &opacity);
}

static kiln_texture plan_metallic_roughness(kiln_context *ctx, const kiln_scene *scene,
                                            const kiln_material *material,
                                            kiln_derivation *derivation)
{
    const kiln_channel_source white = {KILN_NONE, 0, 0};
    kiln_texture roughness = found_map(scene, material, KILN_MAP_ROUGHNESS);
    kiln_texture metallic = found_map(scene, material, KILN_MAP_METALLIC);
    bool has_green =
        is_plain(&roughness, KILN_CHANNEL_GREEN) || is_plain(&roughness, KILN_CHANNEL_AUTO);
    bool has_blue = metallic.image == KILN_NONE ? material->metallic == 0
                                                : metallic.image == roughness.image &&
                                                      (is_plain(&metallic, KILN_CHANNEL_BLUE) ||
                                                       is_plain(&metallic, KILN_CHANNEL_AUTO));
    if (!has_green || !has_blue) {
        *derivation = (kiln_derivation){
            KILN_DERIVATION_PACKED,
            0,
            {white, channel_source_of(&roughness), channel_source_of(&metallic), white}};
    }
    return shared_mapping(ctx, material, &roughness, &metallic);
}

/* A name that says "normal" saves decoding the image to find out. */
static kiln_texture plan_normal(const kiln_scene *scene, const kiln_material *material,
                                kiln_derivation *derivation)
{
    if (kiln_has_image(scene, material, KILN_MAP_NORMAL)) {
        return material->maps[KILN_MAP_NORMAL];
    }
    kiln_texture bump = found_map(scene, material, KILN_MAP_BUMP);
    const char *name = bump.image == KILN_NONE ? "" : scene->images[bump.image].name;
    bool says_normal = kiln_span_find(kiln_span_of(name), "normal") ||
                       kiln_span_find(kiln_span_of(name), "Normal");
    derivation->kind = says_normal ? KILN_DERIVATION_UNCHANGED : KILN_DERIVATION_FROM_BUMP;
    return bump;
}

/* A grey image already has its value in red, green and blue. */
static void plan_single_channel(const kiln_texture *map, kiln_channel wanted,
                                kiln_derivation *derivation)
{
    if (!wanted || map->image == KILN_NONE || is_plain(map, wanted) ||
        (is_plain(map, KILN_CHANNEL_AUTO) && wanted != KILN_CHANNEL_ALPHA)) {
        return;
    }
    derivation->kind = KILN_DERIVATION_PACKED;
    for (size_t i = 0; i < 4; i++) {
        bool is_wanted = (i == 3) == (wanted == KILN_CHANNEL_ALPHA);
        derivation->channels[i] =
            is_wanted ? channel_source_of(map) : (kiln_channel_source){KILN_NONE, 0, 0};
    }
}

void kiln_plan_gltf_slot(kiln_context *ctx, const kiln_scene *scene, const kiln_material *material,
                         uint32_t slot, kiln_texture *texture, kiln_derivation *derivation)
{
    *derivation = (kiln_derivation){.kind = KILN_DERIVATION_UNCHANGED};
    if (slot == KILN_MAP_BASE_COLOR) {
        *texture = plan_base_color(ctx, scene, material, derivation);
    } else if (slot == KILN_MAP_ROUGHNESS) {
        *texture = plan_metallic_roughness(ctx, scene, material, derivation);
    } else if (slot == KILN_MAP_NORMAL) {
        *texture = plan_normal(scene, material, derivation);
    } else if (slot == KILN_MAP_METALLIC || slot == KILN_MAP_OPACITY || slot == KILN_MAP_BUMP) {
        *texture = kiln_texture_default();
    } else {
        *texture = found_map(scene, material, slot);
        plan_single_channel(texture, kiln_texture_slots[slot].gltf_channel, derivation);
    }
    derivation->image = texture->image;
}

static bool convert_bump(kiln_context *ctx, const kiln_image *image, kiln_pixels *out,
                         bool *has_normals)
{
    kiln_pixels given;
    if (!kiln_image_decode(ctx, image, &given)) {
        return false;
    }
    *has_normals = given.rgba && kiln_looks_like_normals(&given);
    if (given.rgba && !*has_normals) {
        if (!kiln_pixels_create(&ctx->scratch, given.width, given.height, out)) {
            return false;
        }
        kiln_normals_from_heights(&given, out);
        kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                  "glTF has no height maps, so \"%.200s\" becomes a normal map", image->name);
    }
    kiln_pixels_release(&ctx->scratch, &given);
    return true;
}

bool kiln_derive_image(kiln_context *ctx, const kiln_scene *scene,
                       const kiln_derivation *derivation, kiln_pixels *out, bool *is_unchanged)
{
    *out = (kiln_pixels){0};
    *is_unchanged = derivation->kind == KILN_DERIVATION_UNCHANGED;
    if (derivation->kind == KILN_DERIVATION_FROM_BUMP) {
        return convert_bump(ctx, &scene->images[derivation->image], out, is_unchanged);
    }
    return *is_unchanged || pack(ctx, scene->images, derivation, out);
}
