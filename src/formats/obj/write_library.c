#include "formats/obj/write_library.h"

#include "base/maths.h"
#include "formats/obj/obj.h"
#include "image/image.h"
#include "io/authored.h"
#include "scene/material.h"
#include "scene/material_table.h"

typedef struct library_writer {
    kiln_writer *writer;
    kiln_buffer text;
    const char **image_files; /* NULL until written */
} library_writer;

static const char *const MAP_KEYWORDS[KILN_MAP_COUNT] = {
    [KILN_MAP_BASE_COLOR] = "map_Kd", [KILN_MAP_OPACITY] = "map_d",
    [KILN_MAP_METALLIC] = "map_Pm",   [KILN_MAP_ROUGHNESS] = "map_Pr",
    [KILN_MAP_NORMAL] = "norm",       [KILN_MAP_BUMP] = "map_Bump",
    [KILN_MAP_OCCLUSION] = "map_ao",  [KILN_MAP_EMISSIVE] = "map_Ke",
    [KILN_MAP_SPECULAR] = "map_Ks",
};

/* The length of the control character or line separator that starts `text`; or 0. */
static size_t control_length(kiln_span text)
{
    unsigned char lead = (unsigned char)text.data[0];
    if (lead == 0xC2 && text.size > 1 && (unsigned char)text.data[1] < 0xA0) {
        return 2;
    }
    if (kiln_span_starts(text, "\u2028") || kiln_span_starts(text, "\u2029")) {
        return 3;
    }
    return lead < ' ' || lead == 0x7F;
}

static void put_sanitised(kiln_buffer *text, const char *name)
{
    for (kiln_span rest = kiln_span_trim(kiln_span_of(name)); rest.size;) {
        size_t length = kiln_span_is(rest, "\\") ? 1 : control_length(rest);
        kiln_put_char(text, (char)(length ? '_' : rest.data[0]));
        rest = kiln_span_from(rest, length ? length : 1);
    }
}

void kiln_obj_put_name(kiln_buffer *text, const char *keyword, const char *name)
{
    kiln_put_text(text, keyword);
    kiln_put_char(text, ' ');
    put_sanitised(text, name);
    kiln_put_char(text, '\n');
}

void kiln_obj_put_file_name(kiln_buffer *text, const char *keyword, const char *name)
{
    kiln_put_text(text, keyword);
    kiln_put_text(text, strchr("-#\" ", name[0]) ? " ./" : " ");
    kiln_put_text(text, name);
    kiln_put_char(text, '\n');
}

/* External files are named after the output, and sanitising the name would break the reference. */
static bool check_file_name(kiln_context *ctx, const char *name)
{
    for (kiln_span rest = kiln_span_of(name); rest.size; rest = kiln_span_from(rest, 1)) {
        if (control_length(rest)) {
            return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                             "OBJ cannot refer to a material library whose name has a control "
                             "character; choose another name for the output");
        }
    }
    return true;
}

static void put_option(kiln_buffer *text, const char *keyword, const float *values, size_t count)
{
    kiln_put_text(text, keyword);
    for (size_t i = 0; i < count; i++) {
        kiln_put_char(text, ' ');
        kiln_put_float(text, values[i]);
    }
}

void kiln_obj_put_numbers(kiln_buffer *text, const char *keyword, const float *values, size_t count)
{
    put_option(text, keyword, values, count);
    kiln_put_char(text, '\n');
}

static void put_unless(kiln_buffer *text, const char *keyword, float value, float default_value)
{
    if (value != default_value) {
        kiln_obj_put_numbers(text, keyword, &value, 1);
    }
}

static void put_map_options(library_writer *mtl, const kiln_texture *map)
{
    static const char *const channels[] = {"", " -imfchan r", " -imfchan g", " -imfchan b",
                                           " -imfchan m"};
    kiln_buffer *text = &mtl->text;
    double offset[2];
    kiln_texture_bottom_left_offset(map, offset);
    if (offset[0] != 0 || offset[1] != 0) {
        put_option(text, " -o", (const float[]){(float)offset[0], (float)offset[1], 0}, 3);
    }
    if (map->scale[0] != 1 || map->scale[1] != 1) {
        put_option(text, " -s", (const float[]){map->scale[0], map->scale[1], 1}, 3);
    }
    if (map->strength != 1) {
        put_option(text, " -bm", &map->strength, 1);
    }
    kiln_put_text(text, map->wrap[0] == KILN_WRAP_CLAMP ? " -clamp on" : "");
    kiln_put_text(text, channels[map->channel]);
    if (map->rotation != 0 || map->uv_set || map->inverted || map->wrap[0] != map->wrap[1] ||
        map->wrap[0] == KILN_WRAP_MIRROR) {
        kiln_context *ctx = mtl->writer->ctx;
        kiln_warn(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name),
                  "MTL cannot rotate, mirror or invert a texture, or give it a second UV set");
    }
    kiln_warn_about(mtl->writer->ctx, KILN_WARNING_DROPPED, kiln_in_file(mtl->writer->ctx->name),
                    NULL, map->pixelated || map->min_filter == KILN_FILTER_NEAREST,
                    "MTL has no place for a texture's nearest filter, which is left out");
}

static bool put_map(library_writer *mtl, const char *keyword, const kiln_texture *map)
{
    const kiln_image *image = &mtl->writer->scene->images[map->image];
    const char **file = &mtl->image_files[map->image];
    if (!*file) {
        *file =
            kiln_output_companion_name(mtl->writer->out, kiln_path_stem(kiln_span_of(image->name)),
                                       kiln_image_extension(image->format));
        if (!*file || !kiln_output_file_of(mtl->writer->out, *file,
                                           (kiln_span){(const char *)image->data, image->size})) {
            return false;
        }
    }
    kiln_put_text(&mtl->text, keyword);
    put_map_options(mtl, map);
    kiln_obj_put_file_name(&mtl->text, "", *file);
    return true;
}

#define FIELD(name) offsetof(kiln_material, name)

/* The factors that MTL holds. Any other row of the material table gets a warning. */
static const struct {
    size_t offset;
    const char *keyword;
    uint32_t width;
    bool is_optional;
} FACTORS[] = {
    {FIELD(base_color), "Kd", 3, false},   {FIELD(emissive), "Ke", 3, false},
    {FIELD(roughness), "Pr", 1, false},    {FIELD(metallic), "Pm", 1, false},
    {FIELD(ior), "Ni", 1, true},           {FIELD(sheen), "Ps", 1, true},
    {FIELD(clearcoat), "Pc", 1, true},     {FIELD(clearcoat_roughness), "Pcr", 1, true},
    {FIELD(anisotropy), "aniso", 1, true},
};

/* Returns false if MTL has no keyword for the row. */
static bool put_factor(kiln_buffer *text, const kiln_material *material, uint32_t row)
{
    size_t offset = kiln_material_factors[row].offset;
    if (offset == FIELD(anisotropy_rotation)) {
        put_unless(text, "anisor", (float)(material->anisotropy_rotation / (2 * KILN_PI)), 0);
        return true;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(FACTORS); i++) {
        if (FACTORS[i].offset == offset) {
            if (!FACTORS[i].is_optional || !kiln_factor_is_default(material, row)) {
                kiln_obj_put_numbers(text, FACTORS[i].keyword, kiln_factor_of(material, row),
                                     FACTORS[i].width);
            }
            return true;
        }
    }
    return false;
}

/* Whether leaving the row out changes the material. A part is covered by the factor that it gives,
 * except for the tint of a sheen. The alpha cutoff has a warning of its own. */
static bool is_lost(const kiln_material *material, uint32_t row)
{
    const kiln_material_factor *factor = &kiln_material_factors[row];
    const float *color = material->sheen_color;
    if (factor->offset == FIELD(sheen_color)) {
        return color[0] != color[1] || color[0] != color[2];
    }
    if (factor->is_part || factor->offset == FIELD(alpha_cutoff) ||
        (factor->offset == FIELD(sheen_roughness) && material->sheen == 0)) {
        return false;
    }
    return !kiln_factor_is_default(material, row);
}

static bool has_found_image(const kiln_scene *scene, const kiln_texture *map)
{
    return map->image != KILN_NONE && scene->images[map->image].format != KILN_IMAGE_MISSING;
}

static bool put_maps(library_writer *mtl, const kiln_material *material)
{
    const kiln_scene *scene = mtl->writer->scene;
    kiln_context *ctx = mtl->writer->ctx;
    const float *emissive = material->emissive;
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_texture map = slot == KILN_MAP_OPACITY ? kiln_opacity_map_of(scene, material)
                                                    : *kiln_texture_of(material, slot);
        if (!has_found_image(scene, &map)) {
            continue;
        }
        if (slot >= KILN_MAP_COUNT) {
            kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                            kiln_texture_slots[slot].name, 1,
                            "MTL has no place for a material's %s map, which is left out",
                            kiln_texture_slots[slot].name);
        } else if (slot == KILN_MAP_EMISSIVE && emissive[0] + emissive[1] + emissive[2] == 0) {
            kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                      "an emissive map whose factor is black is left out, since most readers of "
                      "MTL would make it glow");
        } else if (!put_map(mtl, MAP_KEYWORDS[slot], &map)) {
            return false;
        }
    }
    return true;
}

static bool put_material(library_writer *mtl, const kiln_material *given, const char *name)
{
    kiln_context *ctx = mtl->writer->ctx;
    kiln_buffer *text = &mtl->text;
    kiln_material material = kiln_split_factors(given);
    kiln_obj_put_name(text, "\nnewmtl", name);
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        if (!put_factor(text, &material, row) && is_lost(&material, row)) {
            kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                            kiln_material_factors[row].name, 1,
                            "MTL has no place for a material's %s, which is left out",
                            kiln_material_factors[row].name);
        }
    }
    put_unless(text, "d", material.alpha_mode == KILN_ALPHA_OPAQUE ? 1 : material.base_color[3], 1);

    /* These approximate the roughness for readers that know only Phong shading. */
    float highlight = material.roughness < 1 ? 0.5F : 0;
    float exponent = (float)fmin(2 / pow(material.roughness, 4) - 2, 1000);
    kiln_obj_put_numbers(text, "Ks", (const float[]){highlight, highlight, highlight}, 3);
    kiln_obj_put_numbers(text, "Ns", &exponent, 1);
    kiln_put_text(text, "illum 2\n");
    return put_maps(mtl, &material);
}

static const char *unique_material_name(kiln_arena *arena, kiln_table *taken, const char *name)
{
    kiln_buffer text = {.arena = arena};
    put_sanitised(&text, name);
    kiln_put_char(&text, '\0');
    const char *copy = text.failed ? NULL : text.bytes.items;
    return copy ? kiln_unique_name(arena, taken, *copy ? copy : "material") : NULL;
}

bool kiln_obj_write_library(kiln_writer *writer, const char **file_name, const char ***names)
{
    const kiln_scene *scene = writer->scene;
    kiln_arena *scratch = &writer->ctx->scratch;
    if (!scene->material_count || !kiln_output_has_folder(writer->out)) {
        kiln_warn_about(writer->ctx, KILN_WARNING_DROPPED, kiln_in_file(writer->ctx->name), NULL,
                        scene->material_count,
                        "a material is left out: OBJ needs a folder for its material library");
        return true;
    }
    library_writer mtl = {
        writer, {.arena = scratch}, kiln_alloc_zeroed(scratch, scene->image_count, sizeof(char *))};
    kiln_table taken = {0};
    *names = kiln_alloc(scratch, scene->material_count, sizeof **names);
    *file_name = kiln_output_companion_name(writer->out, kiln_span_of(""), "mtl");
    bool ok = mtl.image_files && *names && *file_name && check_file_name(writer->ctx, *file_name) &&
              kiln_unique_name(scratch, &taken, OBJ_NO_MATERIAL);
    kiln_put_text(&mtl.text, OBJ_SIGNATURE "\n");
    for (uint32_t i = 0; ok && i < scene->material_count; i++) {
        (*names)[i] = unique_material_name(scratch, &taken, scene->materials[i].name);
        ok = (*names)[i] && put_material(&mtl, &scene->materials[i], (*names)[i]);
    }
    return ok && !mtl.text.failed &&
           kiln_output_file_of(writer->out, *file_name, kiln_buffer_span(&mtl.text));
}
