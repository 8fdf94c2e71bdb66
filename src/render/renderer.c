/* Creating and freeing a renderer and its scenes. */
#include "render/renderer.h"
#include "mesh/tangents.h"
#include "scene/material_table.h"

#include <stdlib.h>

const char *const kiln_render_channel_names[KILN_SHOW_COUNT] = {
    "Lit",      "Base colour", "Metallic",      "Roughness", "Normal",  "Occlusion",
    "Emissive", "Alpha",       "Vertex colour", "UV set 0",  "UV set 1"};

void kiln_renderer_start(kiln_renderer *renderer, kiln_context *ctx)
{
    *renderer = (kiln_renderer){
        .ctx = ctx, .arena = {.budget = &renderer->budget}, .budget = {.limit = SIZE_MAX}};
}

kiln_renderer *kiln_renderer_create(kiln_context *ctx)
{
    kiln_renderer *renderer = malloc(sizeof *renderer);
    if (renderer) {
        kiln_renderer_start(renderer, ctx);
    }
    return renderer;
}

void kiln_renderer_release(kiln_renderer *renderer)
{
    for (size_t i = 0; i < renderer->programs.count; i++) {
        glDeleteProgram(renderer->programs.items[i]);
    }
    kiln_render_free_targets(renderer);
    glDeleteSamplers(sizeof renderer->samplers / sizeof(GLuint), &renderer->samplers[0][0][0][0]);
    glDeleteTextures(KILN_COUNT_OF(renderer->blank_textures), renderer->blank_textures);
    glDeleteBuffers(1, &renderer->model_matrices);
    glDeleteBuffers(1, &renderer->captured);
    glDeleteBuffers(BLOCK_COUNT, renderer->blocks);
    glDeleteTextures(1, &renderer->studio.texture);
    glDeleteTextures(1, &renderer->ground_shadow);
    kiln_render_free_buffer_texture(&renderer->pose);
    kiln_arena_free(&renderer->arena);
}

void kiln_renderer_free(kiln_renderer *renderer)
{
    if (renderer) {
        kiln_renderer_release(renderer);
        free(renderer);
    }
}

kiln_render_stats kiln_renderer_stats(const kiln_renderer *renderer)
{
    return renderer->stats;
}

static bool shaders_need_tangents(const kiln_scene *scene)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    for (size_t i = 0; runtime && i < runtime->shaders.count; i++) {
        const char *source = runtime->shaders.items[i].stages[KILN_VERTEX_STAGE];
        if (source && strstr(source, "tangent")) {
            return true;
        }
    }
    return false;
}

static bool material_needs_tangents(const kiln_scene *scene, uint32_t index)
{
    for (uint32_t i = 0; index != KILN_NONE && i < kiln_texture_slot_count; i++) {
        if (kiln_texture_slots[i].uses_tangents &&
            kiln_render_use_of_slot(scene, &scene->materials[index], i) != UNUSED) {
            return true;
        }
    }
    return index != KILN_NONE && scene->materials[index].anisotropy > 0;
}

bool kiln_render_needs_tangents(const kiln_scene *scene)
{
    const bool for_all = shaders_need_tangents(scene);
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        const bool lacks_them = !mesh->tangents && mesh->normals && mesh->uv_set_count;
        for (uint32_t i = 0; lacks_them && i < mesh->primitive_count; i++) {
            if (for_all || material_needs_tangents(scene, mesh->primitives[i].material)) {
                return true;
            }
        }
    }
    return false;
}

bool kiln_render_add_tangents(kiln_scene *scene)
{
    return kiln_build_tangents(scene, shaders_need_tangents(scene) ? KILN_TANGENTS_EVERYWHERE
                                                                   : KILN_TANGENTS_WHERE_DRAWN);
}

kiln_gpu_scene *kiln_render_upload_scene(kiln_renderer *renderer, const kiln_scene *scene,
                                         const render_upload_opts *opts)
{
    kiln_gpu_scene *model = calloc(1, sizeof *model);
    if (!model) {
        return NULL;
    }
    kiln_decoded_images *given = opts->decoded;
    kiln_decoded_images *own = given ? NULL : kiln_render_decode_images(renderer->ctx, scene, opts);
    *model = (kiln_gpu_scene){scene, renderer, opts->reuse, given ? given : own,
                              .arena.budget = renderer->ctx->scratch.budget};
    bool ok =
        model->decoded && kiln_render_upload_materials(model) && kiln_render_upload_meshes(model);
    kiln_decoded_images_free(own);
    if (!ok) {
        kiln_gpu_scene_free(model);
        return NULL;
    }
    model->reuse = NULL;
    model->decoded = NULL;
    return model;
}

kiln_gpu_scene *kiln_gpu_scene_create(kiln_renderer *renderer, const kiln_scene *scene,
                                      const kiln_reuse *reuse)
{
    return kiln_render_upload_scene(renderer, scene, &(render_upload_opts){.reuse = reuse});
}

kiln_gpu_scene *kiln_gpu_scene_create_decoded(kiln_renderer *renderer, kiln_decoded_images *images,
                                              const kiln_reuse *reuse)
{
    return kiln_render_upload_scene(renderer, images->scene,
                                    &(render_upload_opts){.reuse = reuse, .decoded = images});
}

void kiln_gpu_scene_free(kiln_gpu_scene *model)
{
    if (model) {
        kiln_render_release_assets(model);
        kiln_arena_free(&model->arena);
        free(model);
    }
}
