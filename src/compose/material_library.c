#include "compose/material_library.h"

#include "compose/compose.h"
#include "compose/shader_file.h"
#include "scene/copy.h"
#include "scene/material.h"
#include "scene/store.h"

#define PHONG_UNIFORMS "base_color tiles specularity"
#define SCATTER_UNIFORMS " distortion scatterPower scatterScale scatterThickness"

static const struct {
    const char *tag;
    const char *uniforms;
} BUILT_INS[] = {
    [KILN_STANDARD_SHADER] = {"standard", PHONG_UNIFORMS},
    [KILN_BASE_SHADER] = {"base", PHONG_UNIFORMS SCATTER_UNIFORMS
                          " mainTex bumpTex specTex intensity bumpiness"},
    [KILN_OBJ_SHADER] = {"objshader", PHONG_UNIFORMS " map_ambient"},
    [KILN_SKYBOX_SHADER] = {"skybox", "base_color skyTexture intensity"},
    [KILN_SCATTER_SHADER] = {"subsurfaceScatter", PHONG_UNIFORMS SCATTER_UNIFORMS},
    [KILN_BROKEN_SHADER] = {"_default", NULL},
    [KILN_BROKEN_MATERIAL] = {"error material", NULL},
};

kiln_built_in kiln_find_built_in(kiln_span tag)
{
    for (kiln_built_in each = KILN_STANDARD_SHADER; each <= KILN_BROKEN_SHADER; each++) {
        if (kiln_span_is(tag, BUILT_INS[each].tag)) {
            return each;
        }
    }
    return KILN_FROM_FILE;
}

const char *kiln_built_in_tag(kiln_built_in which)
{
    return BUILT_INS[which].tag;
}

const char *kiln_built_in_uniforms(kiln_built_in which)
{
    const char *names = which < KILN_COUNT_OF(BUILT_INS) ? BUILT_INS[which].uniforms : NULL;
    return names ? names : "";
}

bool kiln_shader_mentions(const kiln_shader *shader, const char *name)
{
    const char *known = BUILT_INS[shader->built_in].uniforms;
    bool found = shader->built_in >= KILN_BROKEN_SHADER ||
                 (known && kiln_count_identifier(known, kiln_span_of(name)));
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        found = found ||
                (shader->stages[i] && kiln_count_identifier(shader->stages[i], kiln_span_of(name)));
    }
    return found;
}

static bool add_shader(kiln_material_library *library, const kiln_shader *shader, uint32_t *out)
{
    kiln_scene *scene = library->reader->scene;
    kiln_runtime *runtime = kiln_runtime_of(scene);
    *out = (uint32_t)runtime->shaders.count;
    return KILN_APPEND(kiln_scene_arena(scene), &runtime->shaders, *shader);
}

static bool remember_shader(kiln_material_library *library, kiln_span key, uint32_t index)
{
    uint32_t *slot = kiln_table_at_copy(&library->reader->ctx->scratch, &library->shaders, key);
    if (slot) {
        *slot = index;
    }
    return slot != NULL;
}

/* Errors and skies show from both sides. */
bool kiln_use_built_in(kiln_material_library *library, kiln_built_in which, uint32_t *out)
{
    const kiln_shader shader = {
        .name = BUILT_INS[which].tag,
        .built_in = which,
        .cull = which == KILN_SKYBOX_SHADER || which >= KILN_BROKEN_SHADER ? KILN_CULL_NONE
                                                                           : KILN_CULL_BACK,
        .blend = which >= KILN_BROKEN_SHADER || library->quirks.target_alpha_blend
                     ? KILN_BLEND_OFF
                     : KILN_BLEND_DEFAULT,
        .quirks = library->quirks};
    *out = kiln_table_get(&library->shaders, KILN_KEY_OF(which));
    return *out != KILN_NONE || (add_shader(library, &shader, out) &&
                                 remember_shader(library, KILN_KEY_OF(which), *out));
}

bool kiln_downgrade_error(kiln_context *ctx, const char *what, const char *path)
{
    if (ctx->error.status == KILN_OK || ctx->error.status == KILN_ERROR_LIMIT) {
        return false;
    }
    const kiln_error cause = ctx->error;
    ctx->error = (kiln_error){0};
    kiln_warn_about(ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(ctx->name), path, 1,
                    "an error %s stands in, because %.500s", what, cause.message);
    return true;
}

bool kiln_use_shader_file(kiln_material_library *library, const char *path, uint32_t *out)
{
    kiln_reader *reader = library->reader;
    kiln_arena *arena = kiln_scene_arena(reader->scene);
    *out = kiln_table_get(&library->shaders, kiln_span_of(path));
    if (*out != KILN_NONE) {
        return true;
    }
    kiln_shader shader = {.name = kiln_span_copy(arena, kiln_span_of(path)),
                          .quirks = library->quirks};
    kiln_input input = {0};
    bool ok = shader.name && kiln_open_external_file(&reader->external_files, shader.name, &input);
    if (ok && input.bytes.data &&
        kiln_parse_shader_file(reader->ctx, &reader->external_files, arena, input.bytes, &shader)) {
        ok = add_shader(library, &shader, out);
    } else {
        ok = ok && (!input.bytes.data || kiln_downgrade_error(reader->ctx, "shader", path)) &&
             kiln_use_built_in(library, KILN_BROKEN_SHADER, out);
    }
    kiln_input_close(reader->ctx, &input);
    return ok && remember_shader(library, kiln_span_of(path), *out);
}

static void approximate(kiln_material *plain, const kiln_shader *shader, kiln_shading shading)
{
    if (shader->built_in >= KILN_BROKEN_SHADER) {
        const float magenta[] = {1, 0, 1, 1};
        memcpy(plain->base_color, magenta, sizeof magenta);
        plain->unlit = true;
        return;
    }
    plain->unlit |= shader->built_in == KILN_SKYBOX_SHADER;
    plain->double_sided |= shader->cull != KILN_CULL_BACK;
    for (size_t i = 0; i < shading.uniform_count; i++) {
        const kiln_uniform *each = &shading.uniforms[i];
        kiln_span name = kiln_span_of(each->name);
        bool is_color = kiln_is_among(name, "mainTex map_diffuse map_ambient skyTexture");
        kiln_texture *map = &plain->maps[is_color ? KILN_MAP_BASE_COLOR : KILN_MAP_NORMAL];
        if (map->image == KILN_NONE && (is_color || kiln_span_is(name, "bumpTex"))) {
            map->image = each->image;
            map->wrap[0] = map->wrap[1] =
                shader->quirks.raw_sampling ? KILN_WRAP_CLAMP : KILN_WRAP_REPEAT;
        }
    }
}

bool kiln_shade_material(kiln_scene *scene, uint32_t material, kiln_shading shading)
{
    shading.uniforms = kiln_duplicate(kiln_scene_arena(scene), shading.uniforms,
                                      shading.uniform_count, sizeof *shading.uniforms);
    if (!shading.uniforms) {
        return false;
    }
    if (shading.shader != KILN_NONE) {
        approximate(&scene->materials[material],
                    &kiln_runtime_of(scene)->shaders.items[shading.shader], shading);
    }
    return kiln_set_shading(scene, material, shading);
}

uint32_t kiln_duplicate_material(kiln_scene *scene, uint32_t material)
{
    const kiln_material plain =
        material == KILN_NONE ? kiln_material_default() : scene->materials[material];
    const kiln_shading *shading = kiln_shading_of(scene, material);
    const uint32_t copy = kiln_copy_material(scene, &plain);
    bool ok = copy != KILN_NONE &&
              kiln_set_culled(scene, copy, kiln_is_single_sided(scene, material)) &&
              (!shading || kiln_shade_material(scene, copy, *shading));
    return ok ? copy : KILN_NONE;
}

bool kiln_use_placeholder(kiln_material_library *library, kiln_built_in which, uint32_t *material)
{
    kiln_scene *scene = library->reader->scene;
    uint32_t *known = &library->placeholders[which - KILN_BROKEN_SHADER];
    kiln_shading shading = {0};
    if (*known) {
        *material = *known - 1;
        return true;
    }
    *material = kiln_add_material(scene, "error");
    *known = *material + 1;
    return *material != KILN_NONE && kiln_use_built_in(library, which, &shading.shader) &&
           kiln_shade_material(scene, *material, shading);
}

bool kiln_use_error_word(kiln_material_library *library, uint32_t *mesh)
{
    kiln_scene *scene = library->reader->scene;
    if (!library->error_word_mesh) {
        kiln_scene *word = kiln_make_error_word();
        *mesh = word ? kiln_import_element(library->reader->ctx, scene, word, KILN_ELEMENT_MESH, 0,
                                           &(kiln_remap){0})
                     : KILN_NONE;
        kiln_scene_free(word);
        if (*mesh == KILN_NONE ||
            !kiln_use_placeholder(library, KILN_BROKEN_SHADER,
                                  &scene->meshes[*mesh].primitives->material)) {
            return false;
        }
        library->error_word_mesh = *mesh + 1;
    }
    *mesh = library->error_word_mesh - 1;
    return true;
}

bool kiln_override_materials(kiln_material_library *library, uint32_t *mesh,
                             kiln_material_override *override, void *user)
{
    kiln_scene *scene = library->reader->scene;
    kiln_arena *scratch = &library->reader->ctx->scratch;
    size_t count = scene->meshes[*mesh].primitive_count;
    if (!KILN_RESERVE(scratch, &library->key, count + 1)) {
        return false;
    }
    uint32_t *materials = library->key.items;
    for (size_t i = 0; i < count; i++) {
        materials[i] = scene->meshes[*mesh].primitives[i].material;
        if (!override(user, &materials[i])) {
            return false;
        }
    }
    materials[count] = *mesh;
    uint32_t *known = kiln_table_at_copy(
        scratch, &library->meshes, (kiln_span){(char *)materials, (count + 1) * sizeof *materials});
    if (known && *known == KILN_NONE) {
        *known = kiln_share_mesh(scene, *mesh);
        for (size_t i = 0; *known != KILN_NONE && i < count; i++) {
            scene->meshes[*known].primitives[i].material = materials[i];
        }
    }
    *mesh = known ? *known : KILN_NONE;
    return *mesh != KILN_NONE;
}
