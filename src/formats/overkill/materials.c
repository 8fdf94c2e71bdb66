/* Textures, shaders and materials by their tags. */
#include "formats/overkill/reader.h"
#include "scene/store.h"

static const kiln_span DEFAULT_TAG = {"_default", sizeof "_default" - 1};

static bool read_texture(overkill_project *project, kiln_span tag, kiln_place place, uint32_t *out)
{
    kiln_external_files *external_files = &project->reader->external_files;
    const char *path = NULL;
    if (!kiln_overkill_find_asset(project, OVERKILL_TEXTURE, tag, &path)) {
        return false;
    }
    if (!path && !kiln_span_equal(tag, DEFAULT_TAG)) {
        kiln_overkill_warn_missing(project, OVERKILL_TEXTURE, tag, place);
        if (!kiln_overkill_find_asset(project, OVERKILL_TEXTURE, DEFAULT_TAG, &path)) {
            return false;
        }
    }
    kiln_input input = {0};
    bool ok =
        (!path || kiln_open_external_file(external_files, path, &input)) &&
        kiln_embed_image(external_files, place, path ? kiln_span_of(path) : tag, input.bytes, out);
    kiln_input_close(project->ctx, &input);
    return ok;
}

static bool use_texture(overkill_project *project, kiln_span tag, kiln_place place, uint32_t *out)
{
    uint32_t *known = kiln_table_at_copy(&project->ctx->scratch, &project->images, tag);
    bool ok = known && (*known != KILN_NONE || read_texture(project, tag, place, known));
    *out = ok ? *known : KILN_NONE;
    return ok;
}

bool kiln_overkill_use_shader(overkill_project *project, kiln_span tag, kiln_place place,
                              uint32_t *out)
{
    const char *path = NULL;
    kiln_built_in built_in = kiln_find_built_in(tag);
    if (!kiln_overkill_find_asset(project, OVERKILL_SHADER, tag, &path)) {
        return false;
    }
    if (!path && !built_in) {
        kiln_overkill_warn_missing(project, OVERKILL_SHADER, tag, place);
    }
    return path ? kiln_use_shader_file(&project->library, path, out)
                : kiln_use_built_in(&project->library, built_in ? built_in : KILN_BROKEN_SHADER,
                                    out);
}

static bool read_uniforms(overkill_project *project, overkill_text *text, bool are_maps,
                          overkill_uniforms *out)
{
    overkill_count list;
    if (!kiln_overkill_count(text, are_maps ? "maps" : "values", NULL, &list)) {
        return false;
    }
    for (uint32_t i = 0; i < list.value; i++) {
        kiln_uniform uniform = {.image = KILN_NONE, .count = !are_maps};
        if (!kiln_overkill_record(text, &list, i, are_maps ? "values" : NULL)) {
            return false;
        }
        if (are_maps && !text->value.size) {
            return kiln_fail(project->ctx, KILN_ERROR_MALFORMED, kiln_overkill_place(text),
                             "\"%.*s\" needs a colon and a texture's tag", KILN_SHOW(text->key));
        }
        uniform.name = kiln_scene_text(project->scene, text->key);
        if (!uniform.name ||
            !(are_maps
                  ? use_texture(project, text->value, kiln_overkill_place(text), &uniform.image)
                  : kiln_overkill_value_as_numbers(text, uniform.values, 1)) ||
            !KILN_APPEND(&project->ctx->scratch, out, uniform)) {
            return false;
        }
    }
    return true;
}

static bool read_file(overkill_project *project, const char *path, overkill_uniforms *out,
                      bool *is_valid)
{
    kiln_input input = {0};
    overkill_text text;
    bool ok = kiln_open_external_file(&project->reader->external_files, path, &input);
    *is_valid =
        ok && input.bytes.data && kiln_overkill_start(project->ctx, path, input.bytes, &text) &&
        read_uniforms(project, &text, true, out) && read_uniforms(project, &text, false, out);
    if (*is_valid) {
        kiln_overkill_end(&text);
    } else if (ok && input.bytes.data) {
        ok = kiln_downgrade_error(project->ctx, "material", path);
    }
    kiln_input_close(project->ctx, &input);
    return ok;
}

/* Exporters write the tags "standard" and "_default", which therefore need no file. */
static bool make_material(overkill_project *project, kiln_place place, uint32_t *material)
{
    kiln_span shader = kiln_span_of(project->scene->materials[*material].name);
    kiln_span tag = kiln_take_until(&shader, '.');
    overkill_uniforms uniforms = {0};
    kiln_shading shading = {0};
    const char *path = NULL;
    bool is_valid = kiln_span_is(tag, "standard") || kiln_span_equal(tag, DEFAULT_TAG);
    if (!kiln_overkill_use_shader(project, shader, place, &shading.shader) ||
        !kiln_overkill_find_asset(project, OVERKILL_MATERIAL, tag, &path) ||
        (path && !read_file(project, path, &uniforms, &is_valid))) {
        return false;
    }
    if (!is_valid) {
        if (!path) {
            kiln_overkill_warn_missing(project, OVERKILL_MATERIAL, tag, place);
        }
        return kiln_use_placeholder(&project->library, KILN_BROKEN_MATERIAL, material);
    }
    shading.uniforms = uniforms.items;
    shading.uniform_count = (uint32_t)uniforms.count;
    project->scene->materials[*material].roughness = 0.5F;
    return kiln_shade_material(project->scene, *material, shading);
}

bool kiln_overkill_use_material(overkill_project *project, kiln_place place, uint32_t *material)
{
    uint32_t *known = kiln_table_at(&project->ctx->scratch, &project->materials,
                                    kiln_span_of(project->scene->materials[*material].name));
    if (!known || (*known == KILN_NONE && !make_material(project, place, material))) {
        return false;
    }
    *material = *known = *known == KILN_NONE ? *material : *known;
    return true;
}
