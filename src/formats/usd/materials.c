/* UsdPreviewSurface with its textures. */
#include "formats/usd/importer.h"
#include "scene/dedup.h"
#include "scene/material.h"

enum { MAX_CONNECTIONS = 32 };

/* Where an input gets its value: from a shader's output, or else from `value`. */
typedef struct input_source {
    const usd_prim *shader;
    const char *output; /* without "outputs:" */
    usd_attribute value;
} input_source;

typedef struct material_reader {
    usd_importer *importer;
    const usd_prim *prim;
    usd_material *out;
} material_reader;

/* The inputs of UsdPreviewSurface. The factor has `width` numbers. */
static const struct surface_input {
    const char *name;
    size_t offset;
    size_t width;
    float fallback;
    kiln_map map; /* KILN_MAP_COUNT if it can have none */
} INPUTS[] = {
    {"inputs:diffuseColor", offsetof(kiln_material, base_color), 3, 0.18F, KILN_MAP_BASE_COLOR},
    {"inputs:opacity", offsetof(kiln_material, base_color[3]), 1, 1, KILN_MAP_OPACITY},
    {"inputs:emissiveColor", offsetof(kiln_material, emissive), 3, 0, KILN_MAP_EMISSIVE},
    {"inputs:metallic", offsetof(kiln_material, metallic), 1, 0, KILN_MAP_METALLIC},
    {"inputs:roughness", offsetof(kiln_material, roughness), 1, 0.5F, KILN_MAP_ROUGHNESS},
    {"inputs:occlusion", 0, 0, 1, KILN_MAP_OCCLUSION},
    {"inputs:normal", 0, 0, 1, KILN_MAP_NORMAL},
    {"inputs:displacement", 0, 0, 0, KILN_MAP_COUNT},
    {"inputs:clearcoat", offsetof(kiln_material, clearcoat), 1, 0, KILN_MAP_COUNT},
    {"inputs:clearcoatRoughness", offsetof(kiln_material, clearcoat_roughness), 1, 0,
     KILN_MAP_COUNT},
    {"inputs:ior", offsetof(kiln_material, ior), 1, 1.5F, KILN_MAP_COUNT},
    {"inputs:opacityThreshold", offsetof(kiln_material, alpha_cutoff), 1, 0, KILN_MAP_COUNT},
};

/* Follows connections through the interfaces of node graphs and materials. */
static input_source resolve(usd_importer *importer, const usd_prim *prim, const char *name)
{
    usd_stage *stage = &importer->stage;
    input_source source = {0};
    for (size_t i = 0; prim && i < MAX_CONNECTIONS; i++) {
        usd_attribute own = kiln_usd_attribute(stage, prim, name);
        if (own.value) {
            source.value = (usd_attribute){kiln_usd_static(importer, prim, name), own.from};
        }
        usd_path_list targets = kiln_usd_targets(stage, prim, name, USD_CONNECTIONS);
        const usd_path *target = targets.count ? targets.items[0] : NULL;
        if (!target || target->kind != USD_PROPERTY) {
            break;
        }
        prim = kiln_usd_prim_at(stage, target->parent);
        name = target->name;
        if (prim && kiln_usd_is(prim, "Shader") &&
            kiln_span_starts(kiln_span_of(name), "outputs:")) {
            source.shader = prim;
            source.output = name + strlen("outputs:");
            break;
        }
    }
    return source;
}

static void read_numbers(usd_importer *importer, const usd_prim *shader, const char *name,
                         size_t width, double *out)
{
    input_source source = resolve(importer, shader, name);
    kiln_usd_numbers(&source.value, importer->start, 0, width, out);
}

static const char *read_text(usd_importer *importer, const usd_prim *shader, const char *name)
{
    return kiln_usd_text_of(resolve(importer, shader, name).value.value, "");
}

static bool is_shader(usd_importer *importer, const usd_prim *shader, const char *id)
{
    return shader && kiln_span_starts(
                         kiln_span_of(kiln_usd_static_text(importer, shader, "info:id", "")), id);
}

static bool find_image(material_reader *r, const usd_attribute *file, uint32_t *image)
{
    usd_stage *stage = &r->importer->stage;
    kiln_external_files *files = &stage->reader->external_files;
    const char *asset = kiln_usd_text_of(file->value, "");
    const usd_layer *layer = file->from.layer;
    kiln_place place = kiln_usd_opinion_place(&file->from);
    uint32_t entry = KILN_NONE;
    if (!kiln_usd_find_packaged(stage, layer, asset, &entry)) {
        return false;
    }
    if (entry == KILN_NONE) {
        return kiln_find_image(files, place, kiln_usd_disk_folder(stage, layer),
                               kiln_span_of(asset), image);
    }
    const kiln_zip_entry *key = &layer->package->zip.entries.items[entry];
    uint32_t *slot = kiln_table_at_copy(&stage->ctx->scratch, &r->importer->packaged_images,
                                        (kiln_span){(const char *)&key, sizeof(void *)});
    kiln_span bytes = {0};
    if (!slot || (*slot == KILN_NONE &&
                  !(kiln_zip_read(stage->ctx, &layer->package->zip, entry, &bytes) &&
                    kiln_embed_image(files, place, kiln_span_of(key->path), bytes, slot)))) {
        return false;
    }
    *image = *slot;
    return true;
}

static uint32_t uv_set_named(usd_material *material, const char *name)
{
    uint32_t set = 0;
    while (set < material->uv_count && strcmp(material->uv_names[set], name) != 0) {
        set++;
    }
    if (set == KILN_MAX_UV_SETS) {
        return 0;
    }
    material->uv_names[set] = name;
    material->uv_count += set == material->uv_count;
    return set;
}

static void read_coordinates(material_reader *r, const usd_prim *sampler, kiln_texture *texture)
{
    usd_importer *importer = r->importer;
    const usd_prim *shader = resolve(importer, sampler, "inputs:st").shader;
    if (is_shader(importer, shader, "UsdTransform2d")) {
        double offset[2] = {0, 0};
        double scale[2] = {1, 1};
        double degrees = 0;
        read_numbers(importer, shader, "inputs:translation", 2, offset);
        read_numbers(importer, shader, "inputs:scale", 2, scale);
        read_numbers(importer, shader, "inputs:rotation", 1, &degrees);
        kiln_texture_set_bottom_left_transform(texture, offset, scale, kiln_radians(degrees));
        shader = resolve(importer, shader, "inputs:in").shader;
    }
    bool reads_primvar = is_shader(importer, shader, "UsdPrimvarReader");
    kiln_warn_about(importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(sampler), NULL,
                    shader && !reads_primvar,
                    "the coordinates of \"%.200s\" come from a shader that is not read",
                    sampler->path->name);
    const char *name = reads_primvar ? read_text(importer, shader, "inputs:varname") : "";
    texture->uv_set = uv_set_named(r->out, *name ? name : "st");
    for (size_t axis = 0; axis < 2; axis++) {
        kiln_span wrap =
            kiln_span_of(read_text(importer, sampler, axis ? "inputs:wrapT" : "inputs:wrapS"));
        if (kiln_is_among(wrap, "clamp black mirror")) {
            texture->wrap[axis] = kiln_span_is(wrap, "mirror") ? KILN_WRAP_MIRROR : KILN_WRAP_CLAMP;
        }
    }
}

/* A texture's value is its texel times its scale, plus its bias. Gives the factor that is left. */
static void read_scale(material_reader *r, const struct surface_input *input, input_source source,
                       kiln_texture *texture, double factor[3])
{
    double scale[4] = {1, 1, 1, 1};
    double bias[4] = {0};
    read_numbers(r->importer, source.shader, "inputs:scale", 4, scale);
    read_numbers(r->importer, source.shader, "inputs:bias", 4, bias);
    if (input->map == KILN_MAP_NORMAL) {
        texture->strength = (float)(bias[0] == 0 ? 1 : fabs(scale[0]) / 2);
        kiln_warn_about(r->importer->ctx, KILN_WARNING_APPROXIMATED,
                        kiln_usd_prim_place(source.shader), NULL, scale[0] < 0 || scale[1] < 0,
                        "the normal map of \"%.200s\" has a flipped channel, which is not undone",
                        r->prim->path->name);
        return;
    }
    const char *letter =
        *source.output && !source.output[1] ? strchr("rgba", *source.output) : NULL;
    size_t channel = letter ? 4 - strlen(letter) : 0;
    bool is_exact = true;
    if (input->width == 3) {
        memcpy(factor, scale, 3 * sizeof *factor);
        is_exact = bias[0] == 0 && bias[1] == 0 && bias[2] == 0;
    } else if (input->map == KILN_MAP_OCCLUSION) {
        texture->strength = kiln_unit_clamp(scale[channel]);
    } else {
        texture->inverted = scale[channel] < 0 && bias[channel] == -scale[channel];
        factor[0] = texture->inverted ? bias[channel] : scale[channel] + bias[channel];
        is_exact = texture->inverted || bias[channel] == 0;
    }
    if (input->width != 3) {
        texture->channel = (kiln_channel)(KILN_CHANNEL_RED + channel);
    }
    kiln_warn_about(r->importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(source.shader),
                    NULL, !is_exact, "the bias of the texture \"%.200s\" is approximated",
                    source.shader->path->name);
}

static bool read_texture(material_reader *r, const struct surface_input *input, input_source source,
                         double factor[3])
{
    kiln_texture *texture = &r->out->values.maps[input->map];
    usd_attribute file = resolve(r->importer, source.shader, "inputs:file").value;
    if (!file.value || !*kiln_usd_text_of(file.value, "")) {
        return true;
    }
    if (!find_image(r, &file, &texture->image)) {
        return false;
    }
    double scale[3] = {1, 1, 1};
    read_coordinates(r, source.shader, texture);
    read_scale(r, input, source, texture, scale);
    /* Without its image, a map that would multiply a full glow or metal leaves the input's value.
     */
    if (kiln_has_image(r->importer->scene, &r->out->values, input->map) ||
        input->map == KILN_MAP_BASE_COLOR) {
        memcpy(factor, scale, sizeof scale);
    }
    return true;
}

static bool read_input(material_reader *r, const usd_prim *surface,
                       const struct surface_input *input)
{
    usd_importer *importer = r->importer;
    input_source source = resolve(importer, surface, input->name);
    double factor[3] = {input->fallback, input->fallback, input->fallback};
    kiln_usd_numbers(&source.value, importer->start, 0, input->width, factor);
    if (input->map != KILN_MAP_COUNT && is_shader(importer, source.shader, "UsdUVTexture")) {
        if (!read_texture(r, input, source, factor)) {
            return false;
        }
    } else if (input->map == KILN_MAP_BASE_COLOR &&
               is_shader(importer, source.shader, "UsdPrimvarReader")) {
        r->out->color_name = read_text(importer, source.shader, "inputs:varname");
        factor[0] = factor[1] = factor[2] = 1;
    } else if (source.shader) {
        kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(surface),
                        input->name, 1, "the shader that feeds %s of \"%.200s\" is left out",
                        input->name, r->prim->path->name);
    }
    bool is_unbounded = input->map == KILN_MAP_EMISSIVE || input->fallback > 1;
    for (size_t i = 0; i < input->width; i++) {
        float *field = (float *)((char *)&r->out->values + input->offset);
        field[i] = (float)kiln_clamp(factor[i], input->fallback > 1, is_unbounded ? 1e30 : 1);
    }
    return true;
}

static void choose_alpha_mode(kiln_material *material)
{
    kiln_texture *opacity = &material->maps[KILN_MAP_OPACITY];
    const kiln_texture *base = &material->maps[KILN_MAP_BASE_COLOR];
    if (opacity->image != KILN_NONE || material->base_color[3] < 1) {
        material->alpha_mode = material->alpha_cutoff > 0 ? KILN_ALPHA_MASK : KILN_ALPHA_BLEND;
    }
    if (material->alpha_mode != KILN_ALPHA_MASK) {
        material->alpha_cutoff = 0.5F;
    }
    /* The base colour's alpha is already the opacity. */
    if (opacity->image == base->image && opacity->channel == KILN_CHANNEL_ALPHA &&
        !opacity->inverted) {
        *opacity = kiln_texture_default();
    }
}

/* In the specular workflow, specularColor is the reflectance that the IOR otherwise gives. */
static void read_specular(material_reader *r, const usd_prim *surface)
{
    double uses_specular = 0;
    double color[3] = {0};
    read_numbers(r->importer, surface, "inputs:useSpecularWorkflow", 1, &uses_specular);
    if (uses_specular == 0) {
        return;
    }
    kiln_material *material = &r->out->values;
    read_numbers(r->importer, surface, "inputs:specularColor", 3, color);
    material->metallic = 0;
    material->maps[KILN_MAP_METALLIC] = kiln_texture_default();
    material->ior = 1.5F;
    for (size_t i = 0; i < 3; i++) {
        material->specular[i] = kiln_unit_clamp(color[i] / 0.04);
    }
    kiln_warn(r->importer->ctx, KILN_WARNING_APPROXIMATED, kiln_usd_prim_place(surface),
              "the specular workflow of \"%.200s\" becomes a non-metal", r->prim->path->name);
}

/* Leaves `prim->imported` NULL if the material has no preview surface. */
static bool read_material(usd_importer *importer, usd_prim *prim)
{
    const usd_prim *surface = resolve(importer, prim, "outputs:surface").shader;
    if (!is_shader(importer, surface, "UsdPreviewSurface")) {
        kiln_warn(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
                  "the material \"%.200s\" has no UsdPreviewSurface; MaterialX and renderers' own "
                  "shaders are left out",
                  prim->path->name);
        return true;
    }
    material_reader r = {importer, prim, kiln_alloc(&importer->ctx->scratch, 1, sizeof *r.out)};
    if (!r.out) {
        return false;
    }
    *r.out = (usd_material){.values = kiln_material_default()};
    r.out->values.name = kiln_usd_text_of(
        kiln_usd_metadata(&importer->stage, prim, NULL, USD_DISPLAY_NAME), prim->path->name);
    for (size_t i = 0; i < KILN_COUNT_OF(INPUTS); i++) {
        if (!read_input(&r, surface, &INPUTS[i])) {
            return false;
        }
    }
    if (r.out->values.clearcoat == 0) {
        r.out->values.clearcoat_roughness = 0;
    }
    read_specular(&r, surface);
    choose_alpha_mode(&r.out->values);
    prim->imported = r.out;
    return kiln_usd_charge(&importer->stage, 64);
}

bool kiln_usd_bound_material(usd_importer *importer, const usd_prim *prim, const usd_material **out)
{
    usd_stage *stage = &importer->stage;
    const usd_path *path = kiln_usd_find_binding(&importer->stage, prim);
    usd_prim *material = kiln_usd_prim_at(stage, path);
    *out = NULL;
    if (!material || !kiln_usd_is(material, "Material")) {
        kiln_warn_about(importer->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_usd_prim_place(prim),
                        NULL, path != NULL, "\"%.200s\" is bound to <%.200s>, which is no material",
                        prim->path->name, path ? kiln_usd_path_text(&stage->pool, path) : "");
        return true;
    }
    if (!material->imported && !read_material(importer, material)) {
        return false;
    }
    *out = material->imported;
    return true;
}

bool kiln_usd_use_material(usd_importer *importer, const kiln_material *material, uint32_t *out)
{
    kiln_buffer key = {.arena = &importer->stage.temporary};
    kiln_put_material_key(&key, material);
    if (key.failed) {
        return false;
    }
    uint32_t *slot =
        kiln_table_at_copy(&importer->ctx->scratch, &importer->materials, kiln_buffer_span(&key));
    if (slot && *slot == KILN_NONE) {
        *slot = kiln_copy_material(importer->scene, material);
    }
    *out = slot ? *slot : KILN_NONE;
    return *out != KILN_NONE;
}
