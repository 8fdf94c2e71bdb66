/* The statements of one MTL material, as metallic-roughness. */
#include "base/encoding.h"
#include "base/maths.h"
#include "base/numbers.h"
#include "formats/obj/materials.h"
#include "formats/obj/obj.h"
#include "io/authored.h"
#include "scene/material.h"

typedef enum factor {
    DIFFUSE,
    SPECULAR,
    EMISSIVE,
    EXPONENT,
    DISSOLVE,
    TRANSPARENCY,
    REFRACTION,
    MODEL,
    ROUGHNESS,
    METALLIC,
    SHEEN,
    CLEARCOAT,
    CLEARCOAT_ROUGHNESS,
    ANISOTROPY,
    ANISOTROPY_TURNS,
    AMBIENT,
    TRANSMISSION_FILTER,
    FACTOR_COUNT
} factor;

static const char *const FACTOR_KEYWORDS[FACTOR_COUNT] = {
    "Kd", "Ks", "Ke", "Ns",  "d",     "Tr",     "Ni", "illum", "Pr",
    "Pm", "Ps", "Pc", "Pcr", "aniso", "anisor", "Ka", "Tf",
};

static const char *const MAP_KEYWORDS[KILN_MAP_COUNT] = {
    [KILN_MAP_BASE_COLOR] = "map_Kd",
    [KILN_MAP_OPACITY] = "map_d map_opacity",
    [KILN_MAP_METALLIC] = "map_Pm",
    [KILN_MAP_ROUGHNESS] = "map_Pr",
    [KILN_MAP_NORMAL] = "norm map_norm map_Kn",
    [KILN_MAP_BUMP] = "bump map_bump",
    [KILN_MAP_OCCLUSION] = "map_ao",
    [KILN_MAP_EMISSIVE] = "map_Ke map_emissive",
    [KILN_MAP_SPECULAR] = "map_Ks",
};

typedef struct material_reader {
    kiln_reader *reader;
    const obj_definition *definition;
    kiln_material material;
    kiln_place place; /* of the statement being read */
    bool is_from_blender;
    bool is_literal; /* meshkiln wrote it, so its maps multiply its factors */
    kiln_span diffuse_file, ambient_file;
    kiln_place ambient_place;
    bool has[FACTOR_COUNT];
    double factors[FACTOR_COUNT][3];
} material_reader;

/* Takes up to `max_count` numbers from the front of `rest`, and returns how many there were. */
static size_t take_numbers(material_reader *mtl, kiln_span *rest, double *out, size_t max_count)
{
    size_t count = 0;
    bool had_comma = false;
    for (kiln_span after = *rest; count < max_count; *rest = after) {
        double value = 0;
        if (!kiln_word_to_double(kiln_take_word(&after), &value, &had_comma) || !isfinite(value)) {
            break;
        }
        out[count++] = kiln_clamp(value, -1e30, 1e30);
    }
    kiln_warn_about(mtl->reader->ctx, KILN_WARNING_REPAIRED, mtl->place, NULL, had_comma,
                    "a decimal comma is read as a decimal point");
    return count;
}

static void read_factor(material_reader *mtl, factor which, kiln_span rest)
{
    kiln_span after = rest;
    rest = kiln_is_among(kiln_take_word(&after), "-halo xyz") ? after : rest;
    double values[3];
    size_t count = take_numbers(mtl, &rest, values, 3);
    kiln_span next = kiln_take_word(&rest);
    bool is_color = which == DIFFUSE || which == SPECULAR || which == EMISSIVE;
    if (!count &&
        (which == AMBIENT || which == TRANSMISSION_FILTER)) { /* only Blender's are used */
        return;
    }
    if (!count || (is_color && count < 3 && next.size && next.data[0] != '#')) {
        kiln_warn(mtl->reader->ctx, KILN_WARNING_DROPPED, mtl->place,
                  "\"%s\" has \"%.*s\" in place of a finite number, and is left out",
                  FACTOR_KEYWORDS[which], KILN_SHOW(next));
        return;
    }
    for (size_t i = 0; i < 3; i++) {
        mtl->factors[which][i] = values[i < count ? i : 0];
    }
    mtl->has[which] = true;
}

typedef struct map_options {
    kiln_texture texture;
    double offset[3];
    double scale[3];
} map_options;

static kiln_channel channel_named(kiln_span name)
{
    static const char *const names[] = {"l", "r", "g", "b", "m"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_span_is_nocase(name, names[i])) {
            return (kiln_channel)i;
        }
    }
    return KILN_CHANNEL_AUTO;
}

/* Returns false, and takes nothing, if `*text` does not start with an option. */
static bool take_option(material_reader *mtl, kiln_span *text, map_options *options)
{
    kiln_span rest = *text;
    kiln_span name = kiln_take_word(&rest);
    double numbers[3] = {1};
    if (kiln_is_among(name, "-o -s")) {
        take_numbers(mtl, &rest, kiln_is_among(name, "-o") ? options->offset : options->scale, 3);
    } else if (kiln_is_among(name, "-bm")) {
        take_numbers(mtl, &rest, numbers, 1);
        options->texture.strength = (float)numbers[0];
    } else if (kiln_is_among(name, "-t -mm")) {
        take_numbers(mtl, &rest, numbers, kiln_is_among(name, "-t") ? 3 : 2);
    } else if (kiln_is_among(name, "-clamp")) {
        bool clamps = kiln_is_among(kiln_take_word(&rest), "on 1");
        options->texture.wrap[0] = options->texture.wrap[1] =
            clamps ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
    } else if (kiln_is_among(name, "-imfchan")) {
        options->texture.channel = channel_named(kiln_take_word(&rest));
    } else if (kiln_is_among(name, "-blendu -blendv -cc -type -texres -boost -colorspace")) {
        kiln_take_word(&rest);
    } else {
        return false;
    }
    *text = rest;
    return true;
}

/* Returns the file name, which may hold spaces, and have options on either side. */
static kiln_span parse_map(material_reader *mtl, kiln_span rest, map_options *options)
{
    kiln_span name = {0};
    *options = (map_options){.texture = kiln_texture_default(), .scale = {1, 1, 1}};
    rest = kiln_obj_before_comment(rest);
    while (kiln_span_trim(rest).size) {
        if (!take_option(mtl, &rest, options)) {
            kiln_span word = kiln_take_word(&rest);
            name = kiln_span_between(name.data ? name.data : word.data, kiln_span_end(word));
        }
    }
    return kiln_obj_without_quotes(name);
}

static bool read_map(material_reader *mtl, kiln_texture *map, kiln_span rest)
{
    map_options options;
    kiln_span name = parse_map(mtl, rest, &options);
    mtl->diffuse_file = map == &mtl->material.maps[KILN_MAP_BASE_COLOR] ? name : mtl->diffuse_file;
    if (!name.size || kiln_span_is(name, ".")) { /* Blender's name for an image with no file */
        return true;
    }
    kiln_texture_set_bottom_left_transform(&options.texture, options.offset, options.scale, 0);
    *map = options.texture;
    kiln_check_name(mtl->reader->ctx, mtl->place, name);
    const char *folder = kiln_span_copy(&mtl->reader->ctx->scratch,
                                        kiln_path_folder(kiln_span_of(mtl->definition->path)));
    return folder &&
           kiln_find_image(&mtl->reader->external_files, mtl->place, folder, name, &map->image);
}

static bool read_statement(material_reader *mtl, kiln_span keyword, kiln_span rest)
{
    for (size_t i = 0; i < FACTOR_COUNT; i++) {
        if (kiln_span_is_nocase(keyword, FACTOR_KEYWORDS[i])) {
            read_factor(mtl, (factor)i, rest);
            return true;
        }
    }
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        if (kiln_is_among(keyword, MAP_KEYWORDS[i])) {
            bool is_weight = i == KILN_MAP_SPECULAR && mtl->is_from_blender;
            return read_map(
                mtl, is_weight ? &mtl->material.specular_factor_map : &mtl->material.maps[i], rest);
        }
    }
    if (mtl->is_from_blender && kiln_is_among(keyword, "map_Ns map_refl refl")) {
        bool is_roughness = kiln_is_among(keyword, "map_Ns");
        return read_map(
            mtl, &mtl->material.maps[is_roughness ? KILN_MAP_ROUGHNESS : KILN_MAP_METALLIC], rest);
    }
    if (kiln_span_is_nocase(keyword, "map_Ka")) {
        mtl->ambient_file = parse_map(mtl, rest, &(map_options){0});
        mtl->ambient_place = mtl->place;
        return true;
    }
    if (keyword.size && keyword.data[0] != '#' &&
        !kiln_is_among(keyword, "Kt Km Kr sharpness map_aat")) {
        const char *topic = kiln_span_copy(&mtl->reader->ctx->scratch, keyword);
        kiln_warn_about(mtl->reader->ctx, KILN_WARNING_DROPPED, mtl->place, topic, 1,
                        "\"%.*s\" has no place in a metallic-roughness material, and is left out",
                        KILN_SHOW(keyword));
        return topic != NULL;
    }
    return true;
}

static float fraction(const material_reader *mtl, factor which, float fallback)
{
    return mtl->has[which] ? kiln_unit_clamp(mtl->factors[which][0]) : fallback;
}

static float roughness(const material_reader *mtl)
{
    const double *specular = mtl->factors[SPECULAR];
    double exponent = mtl->factors[EXPONENT][0];
    bool is_matt = (mtl->has[SPECULAR] && specular[0] + specular[1] + specular[2] <= 0) ||
                   (mtl->has[MODEL] && mtl->factors[MODEL][0] < 2);
    if (mtl->has[ROUGHNESS] ||
        kiln_has_image(mtl->reader->scene, &mtl->material, KILN_MAP_ROUGHNESS)) {
        return fraction(mtl, ROUGHNESS, 1);
    }
    if (mtl->is_from_blender && mtl->has[EXPONENT]) {
        return (float)(1 - sqrt(kiln_clamp(exponent / 1000, 0, 1)));
    }
    return is_matt ? 1 : kiln_roughness_of_shininess(exponent);
}

static float opacity(const material_reader *mtl)
{
    if (!mtl->has[DISSOLVE] && fraction(mtl, TRANSPARENCY, 0) == 1) {
        kiln_warn(mtl->reader->ctx, KILN_WARNING_REPAIRED, mtl->place,
                  "\"Tr 1\" would hide the material \"%.200s\", and is read as opaque, as older "
                  "exporters mean it",
                  mtl->material.name);
        return 1;
    }
    return fraction(mtl, DISSOLVE, 1 - fraction(mtl, TRANSPARENCY, 0));
}

/* Blender writes its Metallic input as Ka, which is otherwise 1, and marks a metal by a model with
 * reflection. */
static float blender_metallic(const material_reader *mtl)
{
    double model = mtl->factors[MODEL][0];
    bool is_metal = model == 3 || model == 6 || (model == 1 && mtl->factors[AMBIENT][0] < 1);
    return is_metal ? fraction(mtl, AMBIENT, 1) : 0;
}

static void convert_blender_factors(material_reader *mtl)
{
    const kiln_scene *scene = mtl->reader->scene;
    kiln_material *material = &mtl->material;
    if (!mtl->has[METALLIC] && !kiln_has_image(scene, material, KILN_MAP_METALLIC)) {
        material->metallic = blender_metallic(mtl);
    }
    if (mtl->has[SPECULAR] && material->specular_factor_map.image == KILN_NONE) {
        kiln_set_blender_specular(material, mtl->factors[SPECULAR][0]);
    }
    material->transmission = fraction(mtl, TRANSMISSION_FILTER, 0);
    for (size_t i = 0; i < 3 && kiln_has_image(scene, material, KILN_MAP_BASE_COLOR); i++) {
        material->base_color[i] = 1;
    }
}

static void convert_factors(material_reader *mtl)
{
    const kiln_scene *scene = mtl->reader->scene;
    kiln_material *material = &mtl->material;
    kiln_repair_byte_color(mtl->reader->ctx, mtl->place, mtl->factors[DIFFUSE]);
    for (size_t i = 0; i < 3; i++) {
        material->base_color[i] = mtl->has[DIFFUSE] ? kiln_unit_clamp(mtl->factors[DIFFUSE][i]) : 1;
        material->emissive[i] = (float)fmax(mtl->factors[EMISSIVE][i], 0);
    }
    material->base_color[3] = opacity(mtl);
    material->roughness = roughness(mtl);
    material->metallic =
        fraction(mtl, METALLIC, kiln_has_image(scene, material, KILN_MAP_METALLIC));
    material->sheen = fraction(mtl, SHEEN, 0);
    material->clearcoat = fraction(mtl, CLEARCOAT, 0);
    material->clearcoat_roughness = fraction(mtl, CLEARCOAT_ROUGHNESS, 0);
    material->anisotropy = fraction(mtl, ANISOTROPY, 0);
    material->anisotropy_rotation = (float)(2 * KILN_PI * mtl->factors[ANISOTROPY_TURNS][0]);

    /* Without PBR statements Ni is arbitrary, because Phong shading ignores it. */
    if (mtl->has[ROUGHNESS] && mtl->factors[REFRACTION][0] >= (mtl->is_literal ? 1 : 1.0001)) {
        material->ior = (float)mtl->factors[REFRACTION][0];
    }
    if (mtl->is_from_blender) {
        convert_blender_factors(mtl);
    }
    if (!mtl->is_literal) {
        kiln_reset_mapped_factors(scene, material);
    }
    bool blends = material->base_color[3] < 1 || kiln_has_image(scene, material, KILN_MAP_OPACITY);
    material->alpha_mode = blends ? KILN_ALPHA_BLEND : KILN_ALPHA_OPAQUE;
}

bool kiln_obj_read_material(kiln_reader *reader, const obj_definition *definition, uint32_t index)
{
    material_reader mtl = {
        .reader = reader,
        .definition = definition,
        .material = reader->scene->materials[index],
        .is_from_blender = kiln_span_starts(definition->library, "# Blender"),
        .is_literal = kiln_span_starts(definition->library, OBJ_SIGNATURE),
    };
    for (kiln_span rest = definition->statements; rest.size;) {
        kiln_span line = kiln_take_line(&rest);
        mtl.place = kiln_in_text(definition->path, definition->library, line.data);
        kiln_span keyword = kiln_take_word(&line);
        if (!read_statement(&mtl, keyword, line)) {
            return false;
        }
    }
    mtl.place = kiln_in_text(definition->path, definition->library, definition->statements.data);
    convert_factors(&mtl);

    /* Exporters often repeat the diffuse map as the ambient one, which loses nothing. */
    if (mtl.ambient_file.size && !kiln_span_equal(mtl.ambient_file, mtl.diffuse_file)) {
        kiln_warn(reader->ctx, KILN_WARNING_DROPPED, mtl.ambient_place,
                  "the texture \"%.*s\" on \"map_Ka\" is left out, since a metallic-roughness "
                  "material has no such map",
                  KILN_SHOW(mtl.ambient_file));
    }
    reader->scene->materials[index] = mtl.material;
    return true;
}
