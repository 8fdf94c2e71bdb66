/* The document's images. PNG and JPEG files pass through undecoded where glTF can use them as they
 * are; anything else is decoded, rearranged and written as PNG. */
#include "formats/gltf/writer.h"
#include "image/maps.h"
#include "scene/material.h"
#include "scene/material_table.h"

typedef enum image_source { UNCHANGED, FROM_BUMP, PACKED } image_source;

typedef struct channel_source {
    uint32_t image; /* KILN_NONE gives white */
    uint32_t channel;
    uint32_t inverted;
} channel_source;

/* How an image of the document is made. It has no padding, and so can be a table's key. */
typedef struct image_desc {
    uint32_t kind;
    uint32_t first_image; /* gives the name; and unless PACKED, the pixels */
    channel_source channels[4];
} image_desc;

static bool add_image(gltf_writer *gltf, const char *name, bool is_jpeg, kiln_span file,
                      uint32_t *index)
{
    kiln_buffer *json = &gltf->images.json;
    const char *media_type = is_jpeg ? "image/jpeg" : "image/png";
    kiln_span stem = kiln_path_stem(kiln_span_of(name));
    const char *label = kiln_span_copy(gltf->scratch, stem);
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, label ? label : "");
    kiln_json_string(json, "mimeType", media_type);
    if (gltf->is_binary) {
        kiln_json_integer(json, "bufferView", kiln_gltf_add_view(gltf, file.data, file.size, 0, 0));
    } else if (kiln_output_has_folder(gltf->out)) {
        const char *file_name = kiln_output_companion_name(
            gltf->out, stem.size ? stem : kiln_span_of("image"), is_jpeg ? "jpg" : "png");
        if (!file_name || !kiln_output_file_of(gltf->out, file_name, file)) {
            return false;
        }
        kiln_gltf_put_file_uri(json, file_name);
    } else {
        kiln_gltf_put_data_uri(json, media_type, file);
    }
    kiln_json_end_object(json);
    *index = gltf->images.count++;
    return label != NULL;
}

/* Releases the pixels. A damaged image has none, and adds nothing. */
static bool add_pixels(gltf_writer *gltf, const char *name, kiln_pixels *pixels, uint32_t *index)
{
    kiln_span file;
    bool ok = !pixels->rgba || (kiln_encode_png(gltf->scratch, pixels, &file) &&
                                add_image(gltf, name, false, file, index));
    kiln_pixels_release(gltf->scratch, pixels);
    return ok;
}

static bool add_unchanged(gltf_writer *gltf, const kiln_image *image, uint32_t *index)
{
    kiln_pixels pixels;
    if (image->format == KILN_IMAGE_PNG || image->format == KILN_IMAGE_JPEG) {
        return add_image(gltf, image->name, image->format == KILN_IMAGE_JPEG,
                         (kiln_span){(const char *)image->data, image->size}, index);
    }
    return kiln_image_decode(gltf->ctx, image, &pixels) &&
           add_pixels(gltf, image->name, &pixels, index);
}

static bool add_from_bump(gltf_writer *gltf, const kiln_image *image, uint32_t *index)
{
    kiln_pixels given;
    kiln_pixels normals = {0};
    if (!kiln_image_decode(gltf->ctx, image, &given)) {
        return false;
    }
    bool has_normals = given.rgba && kiln_looks_like_normals(&given);
    if (given.rgba && !has_normals) {
        if (!kiln_pixels_create(gltf->scratch, given.width, given.height, &normals)) {
            return false;
        }
        kiln_normals_from_heights(&given, &normals);
        kiln_warn(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
                  "glTF has no height maps, so \"%.200s\" becomes a normal map", image->name);
    }
    kiln_pixels_release(gltf->scratch, &given);
    return has_normals ? add_unchanged(gltf, image, index)
                       : add_pixels(gltf, image->name, &normals, index);
}

static double pixel_count(const kiln_image *image)
{
    return (double)image->width * image->height;
}

/* As wide as the widest part and as tall as the tallest, unless that is much larger than every
 * part, as with one wide and one tall image. */
static kiln_image packed_size(const kiln_image *images, const image_desc *desc)
{
    enum { MAX_GROWTH = 4 };
    kiln_image around = {.name = images[desc->first_image].name, .width = 1, .height = 1};
    kiln_image largest = around;
    for (size_t i = 0; i < 4; i++) {
        uint32_t image = desc->channels[i].image;
        if (image != KILN_NONE && kiln_image_can_be_whole(&images[image])) {
            const kiln_image *part = &images[image];
            around.width = part->width > around.width ? part->width : around.width;
            around.height = part->height > around.height ? part->height : around.height;
            largest = pixel_count(part) > pixel_count(&largest) ? *part : largest;
        }
    }
    return pixel_count(&around) > MAX_GROWTH * pixel_count(&largest) ? largest : around;
}

static bool add_packed(gltf_writer *gltf, const image_desc *desc, uint32_t *index)
{
    const kiln_image *images = gltf->scene->images;
    kiln_image largest = packed_size(images, desc);
    kiln_pixels packed;
    kiln_pixels source = {0};
    if (!kiln_check_pixel_limit(gltf->ctx, &largest) ||
        !kiln_pixels_create(gltf->scratch, largest.width, largest.height, &packed)) {
        return false;
    }
    memset(packed.rgba, UINT8_MAX, (size_t)packed.width * packed.height * 4);
    for (size_t i = 0; i < 4; i++) {
        const channel_source *part = &desc->channels[i];
        if (!i || part->image != part[-1].image) {
            kiln_pixels_release(gltf->scratch, &source);
            if (part->image != KILN_NONE &&
                !kiln_image_decode(gltf->ctx, &images[part->image], &source)) {
                return false;
            }
        }
        if (source.rgba) {
            bool wants_alpha = i == 3 && !part->channel && kiln_pixels_have_alpha(&source);
            kiln_copy_channel(&source,
                              wants_alpha ? KILN_CHANNEL_ALPHA : (kiln_channel)part->channel,
                              part->inverted, &packed, i);
        }
    }
    kiln_pixels_release(gltf->scratch, &source);
    return add_pixels(gltf, images[desc->first_image].name, &packed, index);
}

static bool find_or_add_image(gltf_writer *gltf, const image_desc *desc, uint32_t *index)
{
    uint32_t *known = kiln_table_at_copy(gltf->scratch, &gltf->images_by_desc, KILN_KEY_OF(*desc));
    bool ok = known != NULL;
    if (ok && *known == KILN_NONE) {
        const kiln_image *image = &gltf->scene->images[desc->first_image];
        *known = KILN_NONE - 1; /* stays if the image is damaged */
        if (desc->kind == PACKED) {
            ok = add_packed(gltf, desc, known);
        } else {
            ok = (desc->kind == FROM_BUMP ? add_from_bump : add_unchanged)(gltf, image, known);
        }
    }
    *index = ok && *known < gltf->images.count ? *known : KILN_NONE;
    return ok;
}

static kiln_texture found_map(const gltf_writer *gltf, const kiln_material *material, uint32_t slot)
{
    const kiln_texture *map = kiln_texture_of(material, slot);
    bool is_found = map->image != KILN_NONE && gltf->scene->images[map->image].data;
    return is_found ? *map : kiln_texture_default();
}

static channel_source channel_source_of(const kiln_texture *map)
{
    return (channel_source){map->image, map->channel, map->inverted};
}

static bool is_plain(const kiln_texture *map, kiln_channel channel)
{
    return !map->inverted && map->channel == channel;
}

/* Two maps in one image must share their UV set and transform. Returns the map that sets them. */
static kiln_texture shared_mapping(gltf_writer *gltf, const kiln_material *material,
                                   const kiln_texture *a, const kiln_texture *b)
{
    if (a->image != KILN_NONE && b->image != KILN_NONE &&
        (a->uv_set != b->uv_set || a->rotation != b->rotation || a->offset[0] != b->offset[0] ||
         a->offset[1] != b->offset[1] || a->scale[0] != b->scale[0] ||
         a->scale[1] != b->scale[1])) {
        kiln_warn(
            gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name),
            "two maps of \"%.200s\" become one image, and so get the same UV set and transform",
            material->name);
    }
    return a->image != KILN_NONE ? *a : *b;
}

static kiln_texture plan_base_color(gltf_writer *gltf, const kiln_material *material,
                                    image_desc *desc)
{
    kiln_texture color = found_map(gltf, material, KILN_MAP_BASE_COLOR);
    kiln_texture opacity = found_map(gltf, material, KILN_MAP_OPACITY);
    bool is_own_alpha = opacity.image == color.image && (is_plain(&opacity, KILN_CHANNEL_AUTO) ||
                                                         is_plain(&opacity, KILN_CHANNEL_ALPHA));
    if (opacity.image == KILN_NONE || is_own_alpha) {
        return color;
    }
    *desc = (image_desc){PACKED,
                         0,
                         {{color.image, KILN_CHANNEL_RED, 0},
                          {color.image, KILN_CHANNEL_GREEN, 0},
                          {color.image, KILN_CHANNEL_BLUE, 0},
                          channel_source_of(&opacity)}};
    return shared_mapping(gltf, material, &color, &opacity);
}

static kiln_texture plan_metallic_roughness(gltf_writer *gltf, const kiln_material *material,
                                            image_desc *desc)
{
    const channel_source white = {KILN_NONE, 0, 0};
    kiln_texture roughness = found_map(gltf, material, KILN_MAP_ROUGHNESS);
    kiln_texture metallic = found_map(gltf, material, KILN_MAP_METALLIC);
    bool has_green =
        is_plain(&roughness, KILN_CHANNEL_GREEN) || is_plain(&roughness, KILN_CHANNEL_AUTO);
    bool has_blue = metallic.image == KILN_NONE ? material->metallic == 0
                                                : metallic.image == roughness.image &&
                                                      (is_plain(&metallic, KILN_CHANNEL_BLUE) ||
                                                       is_plain(&metallic, KILN_CHANNEL_AUTO));
    if (!has_green || !has_blue) {
        *desc = (image_desc){
            PACKED, 0, {white, channel_source_of(&roughness), channel_source_of(&metallic), white}};
    }
    return shared_mapping(gltf, material, &roughness, &metallic);
}

/* A name that says "normal" saves decoding the image to find out. */
static kiln_texture plan_normal(gltf_writer *gltf, const kiln_material *material, image_desc *desc)
{
    if (kiln_has_image(gltf->scene, material, KILN_MAP_NORMAL)) {
        return material->maps[KILN_MAP_NORMAL];
    }
    kiln_texture bump = found_map(gltf, material, KILN_MAP_BUMP);
    const char *name = bump.image == KILN_NONE ? "" : gltf->scene->images[bump.image].name;
    bool says_normal = kiln_span_find(kiln_span_of(name), "normal") ||
                       kiln_span_find(kiln_span_of(name), "Normal");
    desc->kind = says_normal ? UNCHANGED : FROM_BUMP;
    return bump;
}

bool kiln_gltf_fill_slot(gltf_writer *gltf, const kiln_material *material, uint32_t slot,
                         kiln_texture *out)
{
    image_desc desc = {.kind = UNCHANGED};
    switch (slot) {
    case KILN_MAP_BASE_COLOR:
        *out = plan_base_color(gltf, material, &desc);
        break;
    case KILN_MAP_ROUGHNESS:
        *out = plan_metallic_roughness(gltf, material, &desc);
        break;
    case KILN_MAP_NORMAL:
        *out = plan_normal(gltf, material, &desc);
        break;
    case KILN_MAP_METALLIC: /* shares the roughness map's texture */
        *out = kiln_texture_default();
        break;
    default:
        *out = kiln_texture_slots[slot].gltf.key ? found_map(gltf, material, slot)
                                                 : kiln_texture_default();
    }
    desc.first_image = out->image;
    return out->image == KILN_NONE || find_or_add_image(gltf, &desc, &out->image);
}
