/* Creating and freeing a renderer and its scenes. */
#include "render/renderer.h"
#include "scene/hierarchy.h"

#include <stdlib.h>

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
    const GLuint frames[] = {renderer->target.sampled, renderer->target.resolved,
                             renderer->shadow_frame};
    glDeleteFramebuffers(KILN_COUNT_OF(frames), frames);
    glDeleteRenderbuffers(KILN_COUNT_OF(renderer->target.storage), renderer->target.storage);
    glDeleteSamplers(sizeof renderer->samplers / sizeof(GLuint), &renderer->samplers[0][0][0][0]);
    glDeleteTextures(KILN_COUNT_OF(renderer->blank_textures), renderer->blank_textures);
    glDeleteBuffers(1, &renderer->model_matrices);
    glDeleteBuffers(1, &renderer->captured);
    glDeleteBuffers(BLOCK_COUNT, renderer->blocks);
    glDeleteTextures(1, &renderer->shadow_map);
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

kiln_gpu_scene *kiln_gpu_scene_create(kiln_renderer *renderer, const kiln_scene *scene,
                                      const kiln_reuse *reuse)
{
    kiln_gpu_scene *model = calloc(1, sizeof *model);
    if (!model) {
        return NULL;
    }
    *model =
        (kiln_gpu_scene){scene, renderer, reuse, .arena.budget = renderer->ctx->scratch.budget};
    model->hidden = kiln_hidden_nodes(&model->arena, scene);
    if (!model->hidden || !kiln_render_upload_meshes(model) ||
        !kiln_render_upload_materials(model)) {
        kiln_gpu_scene_free(model);
        return NULL;
    }
    model->reuse = NULL;
    return model;
}

void kiln_gpu_scene_free(kiln_gpu_scene *model)
{
    if (model) {
        kiln_render_release_assets(model);
        kiln_arena_free(&model->arena);
        free(model);
    }
}
