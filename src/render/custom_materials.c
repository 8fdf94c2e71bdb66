/* Materials with a custom shader: its program, and a value for each of its uniforms. */
#include "base/suggest.h"
#include "render/renderer.h"

#include <stdio.h>

static const kiln_shader BROKEN = {.name = "the error shader",
                                   .built_in = KILN_BROKEN_SHADER,
                                   .cull = KILN_CULL_NONE,
                                   .blend = KILN_BLEND_OFF};

static const kiln_shader CHECKS = {.name = "the error texture",
                                   .built_in = KILN_BROKEN_TEXTURE,
                                   .cull = KILN_CULL_NONE,
                                   .blend = KILN_BLEND_OFF};

static const render_shader *compiled(kiln_gpu_scene *model, const kiln_shader *shader)
{
    uint64_t key = 2 * (uint64_t)shader->built_in + shader->quirks.dim_sun;
    bool is_new = false;
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        const char *source = shader->stages[i];
        key = kiln_render_key(model->reuse, key, source, source ? strlen(source) : 0);
    }
    render_asset *asset = kiln_render_asset(model, KILN_SHADER_ASSET, key, &is_new);
    if (asset && is_new) {
        kiln_render_compile(&model->renderer->ctx->scratch, shader, &asset->shader);
    }
    return asset ? &asset->shader : NULL;
}

static bool has_other_than_triangles(const kiln_scene *scene)
{
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        for (uint32_t i = 0; i < scene->meshes[m].primitive_count; i++) {
            if (scene->meshes[m].primitives[i].topology != KILN_TRIANGLES) {
                return true;
            }
        }
    }
    return false;
}

static bool choose_program(kiln_gpu_scene *model, render_material *out)
{
    kiln_context *ctx = model->renderer->ctx;
    const render_shader *program = out->program = compiled(model, out->shader);
    bool is_mismatched = program && program->geometry_input &&
                         program->geometry_input != GL_TRIANGLES + 1 &&
                         !has_other_than_triangles(model->scene);
    if (program && *program->other_block) {
        kiln_warn_about(
            ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(out->shader->name), out->shader->name,
            1, "the block \"%s\" is neither OK_Matrices nor OK_Lights, and holds only zeros",
            program->other_block);
    }
    if (!program || (program->program && !is_mismatched)) {
        return program != NULL;
    }
    if (out->shader->built_in) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "the OpenGL driver refuses a shader: %s", program->error);
    }
    char line[16] = "";
    if (program->error_line) {
        snprintf(line, sizeof line, ":%u", program->error_line);
    }
    kiln_warn_about(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name), out->shader->name,
                    1, "an error shader stands in, because %.200s%s: %s", out->shader->name, line,
                    is_mismatched ? "the geometry stage must take triangles" : program->error);
    out->shader = &BROKEN;
    return choose_program(model, out);
}

/* A map that the material omits is neutral. With raw sampling it is black, unless the shader is
 * built in. */
static bool set_map(kiln_gpu_scene *model, render_material *material, uint32_t image,
                    render_uniform *out)
{
    const kiln_shader *shader = material->shader;
    const kiln_wrap wrap = shader->quirks.raw_sampling ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
    out->sampler = kiln_render_sampler(model->renderer, &(kiln_texture){.wrap = {wrap, wrap}},
                                       !shader->quirks.raw_sampling);
    if (image == KILN_NONE) {
        out->texture =
            shader->quirks.raw_sampling && !shader->built_in
                ? 0
                : kiln_render_blank_texture(model->renderer, strcmp(out->name, "bumpTex") == 0);
        return true;
    }
    const render_texture *texture = kiln_render_texture(
        model, image, kiln_render_use_in_shader(shader, &model->scene->images[image]));
    out->texture = texture ? texture->name : 0;

    /* Sky boxes and raw sampling keep their shader, and sample the placeholder texture. */
    material->has_broken_texture |= texture && texture->is_broken && !shader->quirks.raw_sampling &&
                                    !kiln_is_sky_shader(shader);
    return texture != NULL;
}

/* One number fills a vector, a colour loses its alpha or gains one, and other sizes must match. */
static void set_values(kiln_gpu_scene *model, const kiln_shader *shader, const kiln_uniform *given,
                       render_uniform *out)
{
    bool fits = given->count == out->width || (given->count == 1 && out->width) ||
                (given->count >= 3 && out->width >= 3);
    kiln_warn_about(
        model->renderer->ctx, KILN_WARNING_DROPPED, kiln_in_file(shader->name), given->name, !fits,
        "the uniform \"%.100s\" is of another type than a material gives it", given->name);
    for (size_t i = 0; fits && i < out->width; i++) {
        float beyond = given->count == 1 ? given->values[0] : 1;
        out->values[i] = i < given->count ? given->values[i] : beyond;
    }
}

/* Overkill's shaders commonly leave numbers at zero. */
static bool is_left_unset(const kiln_shader *shader, const render_uniform *uniform)
{
    if (uniform->is_unsettable) {
        return !uniform->has_initialiser;
    }
    if (shader->built_in || shader->quirks.file_order) {
        return false;
    }
    return uniform->width && !uniform->has_initialiser &&
           !kiln_is_among(kiln_span_of(uniform->name),
                          "time resolution ambient_level shadow_texel");
}

/* Other engines' names are recognised by a part of them. */
static const char *advice_on(const char *name)
{
    static const char *const ADVICE[][2] = {
        {"modelview", "; use view * m2w, with view from the block OK_Matrices"},
        {"mvp", "; use projection * view * m2w, the first two from the block OK_Matrices"},
        {"normalmat", "; use transpose(inverse(mat3(m2w)))"},
        {"proj", "; did you mean projection in the block OK_Matrices?"},
        {"viewpos", "; did you mean view_position in the block OK_Matrices?"},
        {"camera", "; did you mean view_position in the block OK_Matrices?"},
        {"view", "; did you mean view in the block OK_Matrices?"},
        {"model", "; did you mean \"m2w\"?"},
        {"world", "; did you mean \"m2w\"?"},
        {"time", "; did you mean \"time\"?"},
        {"resolution", "; did you mean \"resolution\"?"},
    };
    char lower[RENDER_NAME_SIZE] = "";
    for (size_t i = 0, length = 0; name[i]; i++) {
        if (name[i] != '_') {
            lower[length++] =
                (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
        }
    }
    for (size_t i = 0; i < KILN_COUNT_OF(ADVICE); i++) {
        if (strstr(lower, ADVICE[i][0])) {
            return ADVICE[i][1];
        }
    }
    return "; give it an initialiser, or a value in the material's values";
}

static void warn_of_unset(kiln_context *ctx, const kiln_shader *shader, const kiln_shading *shading,
                          const char *name)
{
    kiln_suggestion best = {.typed = name};
    char advice[RENDER_NAME_SIZE] = "";
    for (uint32_t i = 0; i < shading->uniform_count; i++) {
        const size_t distance = best.distance;
        const bool had_none = !*best.text;
        kiln_offer(&best, shading->uniforms[i].name);
        if (*best.text && (had_none || best.distance < distance)) {
            snprintf(advice, sizeof advice, "; the material sets \"%.100s\"",
                     shading->uniforms[i].name);
        }
    }
    kiln_warn_about(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(shader->name), name, 1,
                    "nothing sets the uniform \"%s\", so it is zero%s", name,
                    *advice ? advice : advice_on(name));
}

bool kiln_render_upload_shading(kiln_gpu_scene *model, const kiln_shading *shading,
                                render_material *out)
{
    out->shader = &kiln_runtime_of(model->scene)->shaders.items[shading->shader];
    if (!choose_program(model, out)) {
        return false;
    }
    size_t count = out->program->uniform_count;
    out->uniforms =
        kiln_duplicate(&model->arena, out->program->uniforms, count, sizeof *out->uniforms);
    bool ok = out->uniforms != NULL;
    for (size_t i = 0; ok && i < count; i++) {
        render_uniform *each = &out->uniforms[i];
        const kiln_uniform *given = NULL;
        for (size_t k = 0; k < shading->uniform_count; k++) {
            given =
                strcmp(shading->uniforms[k].name, each->name) == 0 ? &shading->uniforms[k] : given;
        }
        if (given && !each->is_unsettable) {
            set_values(model, out->shader, given, each);
        } else if (is_left_unset(out->shader, each)) {
            warn_of_unset(model->renderer->ctx, out->shader, shading, each->name);
        }
        ok = each->width || each->is_unsettable ||
             set_map(model, out, given ? given->image : KILN_NONE, each);
    }
    return ok;
}

/* A checker as a map would be lost in a dark tint or a dim light. */
bool kiln_render_use_error_texture(kiln_gpu_scene *model, render_material *out)
{
    *out = (render_material){.shader = &CHECKS};
    if (!choose_program(model, out)) {
        return false;
    }
    out->uniforms = out->program->uniforms;
    return true;
}
