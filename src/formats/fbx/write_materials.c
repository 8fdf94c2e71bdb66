/* Materials become Phong materials, with roughness, metal and specular stored as Blender stores
 * them. Engines and Autodesk's tools read the same properties as ordinary Phong. */
#include "formats/fbx/writer.h"
#include "io/authored.h"
#include "io/derived_image.h"
#include "scene/material.h"
#include "scene/material_table.h"

const char *const kiln_fbx_uv_names[KILN_MAX_UV_SETS] = {
    "UVMap", "UVMap1", "UVMap2", "UVMap3", "UVMap4", "UVMap5", "UVMap6", "UVMap7",
};

/* The property that each map is connected to. */
static const char *const MAP_PROPERTIES[KILN_MAP_COUNT] = {
    [KILN_MAP_BASE_COLOR] = "DiffuseColor",   [KILN_MAP_OPACITY] = "TransparentColor",
    [KILN_MAP_METALLIC] = "ReflectionFactor", [KILN_MAP_ROUGHNESS] = "ShininessExponent",
    [KILN_MAP_NORMAL] = "NormalMap",          [KILN_MAP_BUMP] = "Bump",
    [KILN_MAP_EMISSIVE] = "EmissiveColor",    [KILN_MAP_SPECULAR] = "SpecularColor",
};

typedef struct written_image {
    fbx_id video; /* 0 if the image cannot be decoded */
    const char *file;
} written_image;

typedef struct material_writer {
    fbx_writer *w;
    kiln_table by_derivation;
    kiln_table file_names;
    KILN_LIST(written_image) images;
} material_writer;

/* The tools that read FBX know neither the web's formats nor a choice of channel. */
static kiln_derivation derivation_of(const kiln_scene *scene, const kiln_texture *map,
                                     kiln_map slot)
{
    kiln_image_format format = scene->images[map->image].format;
    bool is_grey =
        slot == KILN_MAP_OPACITY || slot == KILN_MAP_METALLIC || slot == KILN_MAP_ROUGHNESS;
    bool is_own_alpha = slot == KILN_MAP_OPACITY && map->channel == KILN_CHANNEL_ALPHA;
    kiln_derivation derivation = {.kind = KILN_DERIVATION_PACKED, .image = map->image};
    if (is_grey && (map->inverted || (map->channel != KILN_CHANNEL_AUTO && !is_own_alpha))) {
        kiln_channel_source source = {map->image, map->channel, map->inverted};
        derivation.channels[0] = derivation.channels[1] = derivation.channels[2] = source;
        derivation.channels[3].image = KILN_NONE;
    } else if (format == KILN_IMAGE_WEBP || format == KILN_IMAGE_KTX2 ||
               format == KILN_IMAGE_AVIF) {
        for (uint32_t i = 0; i < 4; i++) {
            derivation.channels[i] = (kiln_channel_source){map->image, KILN_CHANNEL_RED + i, 0};
        }
    } else {
        derivation.kind = KILN_DERIVATION_UNCHANGED;
    }
    return derivation;
}

/* Embedded images are extracted by name, so each needs its own. */
static const char *embedded_name(material_writer *m, kiln_span stem, const char *extension)
{
    const char *safe =
        kiln_fbx_safe_file_name(m->w->scratch, stem.size ? stem : kiln_span_of("texture"));
    const char *unique = safe ? kiln_unique_name(m->w->scratch, &m->file_names, safe) : NULL;
    return unique ? kiln_format_text(m->w->scratch, "%s.%s", unique, extension) : NULL;
}

static bool put_video(material_writer *m, const kiln_image *image, kiln_image_format format,
                      kiln_span bytes, written_image *out)
{
    fbx_writer *w = m->w;
    kiln_output *output = w->writer->out;
    bool is_external = w->writer->opts->external_textures && kiln_output_has_folder(output);
    kiln_span stem = kiln_path_stem(kiln_span_of(image->name));
    const char *extension = kiln_image_extension(format);
    out->file = is_external ? kiln_output_companion_name(output, stem, extension)
                            : embedded_name(m, stem, extension);
    if (!out->file || (is_external && !kiln_output_file_of(output, out->file, bytes))) {
        return false;
    }
    out->video = kiln_fbx_begin_object(w, FBX_VIDEO, out->file, "Video", "Clip");
    kiln_fbx_put(w, "Type", "s", "Clip");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put(w, "P", "sssss", "Path", "KString", "XRefUrl", "", out->file);
    kiln_fbx_end(w);
    kiln_fbx_put(w, "UseMipMap", "i", 0);
    kiln_fbx_put(w, "Filename", "s", out->file);
    kiln_fbx_put(w, "RelativeFilename", "s", out->file);
    if (!is_external) {
        kiln_fbx_put(w, "Content", "r", bytes);
    }
    kiln_fbx_end(w);
    return true;
}

static bool put_image(material_writer *m, const kiln_derivation *derivation, written_image *out)
{
    fbx_writer *w = m->w;
    const kiln_image *image = &w->scene->images[derivation->image];
    kiln_span bytes = {(const char *)image->data, image->size};
    kiln_pixels pixels;
    bool is_unchanged = false;
    if (derivation->kind == KILN_DERIVATION_UNCHANGED) {
        return put_video(m, image, image->format, bytes, out);
    }
    if (!kiln_fbx_charge_output(w, 0) ||
        !kiln_derive_image(w->ctx, w->scene, derivation, &pixels, &is_unchanged)) {
        return false;
    }
    if (!pixels.rgba) {
        return true;
    }
    bool ok = kiln_encode_png(w->scratch, &pixels, &bytes) &&
              put_video(m, image, KILN_IMAGE_PNG, bytes, out);
    kiln_pixels_release(w->scratch, &pixels);
    return ok;
}

/* Returns NULL on failure. */
static const written_image *image_for(material_writer *m, const kiln_texture *map, kiln_map slot)
{
    kiln_derivation derivation = derivation_of(m->w->scene, map, slot);
    uint32_t *index = kiln_table_at_copy(m->w->scratch, &m->by_derivation, KILN_KEY_OF(derivation));
    if (index && *index == KILN_NONE) {
        written_image image = {0};
        *index = (uint32_t)m->images.count;
        if (!put_image(m, &derivation, &image) || !KILN_APPEND(m->w->scratch, &m->images, image)) {
            return NULL;
        }
    }
    return index ? &m->images.items[*index] : NULL;
}

static fbx_id put_texture(fbx_writer *w, const kiln_texture *map, const written_image *image)
{
    double offset[2];
    kiln_texture_bottom_left_offset(map, offset);
    fbx_id id = kiln_fbx_begin_object(w, FBX_TEXTURE, image->file, "Texture", "");
    kiln_fbx_put(w, "Type", "s", "TextureVideoClip");
    kiln_fbx_put(w, "Version", "i", 202);
    kiln_fbx_put(w, "TextureName", "n", image->file, "Texture");
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put(w, "P", "sssss", "UVSet", "KString", "", "", kiln_fbx_uv_names[map->uv_set]);
    kiln_fbx_put_int(w, "UseMaterial", "bool", 1);
    kiln_fbx_put_int(w, "WrapModeU", "enum", map->wrap[0] == KILN_WRAP_CLAMP);
    kiln_fbx_put_int(w, "WrapModeV", "enum", map->wrap[1] == KILN_WRAP_CLAMP);
    kiln_fbx_put_vector(w, "Translation", "Vector", (kiln_vec3){offset[0], offset[1], 0});
    kiln_fbx_put_vector(w, "Rotation", "Vector",
                        (kiln_vec3){0, 0, map->rotation / kiln_radians(1)});
    kiln_fbx_put_vector(w, "Scaling", "Vector", (kiln_vec3){map->scale[0], map->scale[1], 1});
    kiln_fbx_end(w);
    kiln_fbx_put(w, "Media", "n", image->file, "Video");
    kiln_fbx_put(w, "FileName", "s", image->file);
    kiln_fbx_put(w, "RelativeFilename", "s", image->file);
    kiln_fbx_end(w);
    kiln_fbx_link(w, image->video, id, NULL);
    kiln_fbx_warn_of_loss(w, "a texture's mirrored wrapping",
                          map->wrap[0] == KILN_WRAP_MIRROR || map->wrap[1] == KILN_WRAP_MIRROR);
    kiln_fbx_warn_of_loss(w, "a texture's nearest filter", map->pixelated);
    return id;
}

static bool put_maps(material_writer *m, const kiln_material *material, fbx_id id)
{
    fbx_writer *w = m->w;
    const float *emissive = material->emissive;
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_texture map = slot == KILN_MAP_OPACITY ? kiln_opacity_map_of(w->scene, material)
                                                    : *kiln_texture_of(material, slot);
        if (map.image == KILN_NONE || w->scene->images[map.image].format == KILN_IMAGE_MISSING) {
            continue;
        }

        /* Most tools ignore the factor of a map, so one whose factor is zero would take effect. */
        bool has_no_effect =
            (slot == KILN_MAP_EMISSIVE && emissive[0] + emissive[1] + emissive[2] == 0) ||
            (slot == KILN_MAP_METALLIC && material->metallic == 0);
        if (has_no_effect) {
            continue;
        }
        if (slot >= KILN_MAP_COUNT || !MAP_PROPERTIES[slot]) {
            kiln_warn_about(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name),
                            kiln_texture_slots[slot].name, 1,
                            "FBX has no place for a material's %s map, which is left out",
                            kiln_texture_slots[slot].name);
            continue;
        }
        const written_image *image = image_for(m, &map, (kiln_map)slot);
        if (!image) {
            return false;
        }
        if (image->video) {
            kiln_fbx_link(w, put_texture(w, &map, image), id, MAP_PROPERTIES[slot]);
        }
    }
    return true;
}

static void warn_of_losses(fbx_writer *w, const kiln_material *material)
{
    static const char written[] = "base_color metallic roughness emissive alpha_cutoff";
    const float *specular = material->specular;
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        const kiln_material_factor *factor = &kiln_material_factors[row];
        bool is_kept = factor->is_part || kiln_is_among(kiln_span_of(factor->name), written) ||
                       (factor->offset == offsetof(kiln_material, specular) &&
                        specular[0] == specular[1] && specular[0] == specular[2]);
        kiln_warn_about(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name), factor->name,
                        !is_kept && !kiln_factor_is_default(material, row),
                        "FBX has no place for a material's %s, which is left out", factor->name);
    }
    kiln_fbx_warn_of_loss(w, "unlit shading", material->unlit);
    kiln_fbx_warn_of_loss(w, "an alpha cutoff", material->alpha_mode == KILN_ALPHA_MASK);
    kiln_fbx_warn_of_loss(w, "double-sidedness", material->double_sided);
}

static fbx_id put_material(fbx_writer *w, const kiln_material *given)
{
    const kiln_vec3 white = {1, 1, 1};
    kiln_material material = kiln_split_factors(given);
    double alpha = material.alpha_mode == KILN_ALPHA_OPAQUE ? 1 : material.base_color[3];
    double exponent = 100 * pow(1.0 - material.roughness, 2);
    double specular = kiln_dot(kiln_vec3_of_floats(material.specular), white) / 3;
    kiln_map relief =
        material.maps[KILN_MAP_NORMAL].image != KILN_NONE ? KILN_MAP_NORMAL : KILN_MAP_BUMP;
    fbx_id id = kiln_fbx_begin_object(w, FBX_MATERIAL, material.name, "Material", "");
    kiln_fbx_put(w, "Version", "i", 102);
    kiln_fbx_put(w, "ShadingModel", "s", "phong");
    kiln_fbx_put(w, "MultiLayer", "i", 0);
    kiln_fbx_begin(w, "Properties70", "");
    kiln_fbx_put_vector(w, "AmbientColor", "Color", (kiln_vec3){0});
    kiln_fbx_put_vector(w, "DiffuseColor", "Color", kiln_vec3_of_floats(material.base_color));
    kiln_fbx_put_number(w, "DiffuseFactor", "Number", 1);
    kiln_fbx_put_vector(w, "EmissiveColor", "Color", kiln_vec3_of_floats(material.emissive_color));
    kiln_fbx_put_number(w, "EmissiveFactor", "Number", material.emissive_strength);

    /* Some importers take a factor of 0 to mean that the colour alone is the transparency. */
    kiln_fbx_put_vector(w, "TransparentColor", "Color", kiln_scaled(white, alpha < 1));
    kiln_fbx_put_number(w, "TransparencyFactor", "Number", 1 - alpha);
    kiln_fbx_put_number(w, "Opacity", "double", alpha);
    kiln_fbx_put_vector(w, "SpecularColor", "Color", kiln_scaled(white, 0.25));
    kiln_fbx_put_number(w, "SpecularFactor", "Number", specular / 4);
    kiln_fbx_put_number(w, "Shininess", "double", exponent);
    kiln_fbx_put_number(w, "ShininessExponent", "Number", exponent);
    kiln_fbx_put_number(w, "ReflectionFactor", "Number", material.metallic);
    kiln_fbx_put_number(w, "BumpFactor", "double", material.maps[relief].strength);
    kiln_fbx_put_extras(w, &material.metadata);
    kiln_fbx_end(w);
    kiln_fbx_end(w);
    warn_of_losses(w, &material);
    return id;
}

static bool mixes_materials_and_none(const kiln_mesh *mesh)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        count += mesh->primitives[i].material == KILN_NONE;
    }
    return count && count < mesh->primitive_count;
}

bool kiln_fbx_write_materials(fbx_writer *w)
{
    const kiln_scene *scene = w->scene;
    material_writer m = {.w = w};
    for (uint32_t i = 0; i < scene->material_count; i++) {
        w->materials[i] = put_material(w, &scene->materials[i]);
        if (!kiln_fbx_charge_output(w, 0) || !put_maps(&m, &scene->materials[i], w->materials[i])) {
            return false;
        }
    }
    for (uint32_t i = 0; i < scene->mesh_count && !w->materials[scene->material_count]; i++) {
        if (mixes_materials_and_none(&scene->meshes[i])) {
            kiln_material plain = kiln_material_default();
            plain.name = "default";
            w->materials[scene->material_count] = put_material(w, &plain);
        }
    }
    return true;
}
