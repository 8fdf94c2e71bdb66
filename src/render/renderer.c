/* Making and freeing a renderer and its models. */
#include "render/renderer.h"
#include "scene/hierarchy.h"

#include <stdlib.h>

kiln_renderer *kiln_renderer_create(kiln_context *ctx)
{
    kiln_renderer *renderer = calloc(1, sizeof *renderer);
    if (renderer) {
        renderer->ctx = ctx;
    }
    return renderer;
}

void kiln_renderer_free(kiln_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    for (size_t i = 0; i < VARIANT_COUNT; i++) {
        if (renderer->programs[i]) {
            glDeleteProgram(renderer->programs[i]);
        }
    }
    const GLuint frames[] = {renderer->frame.sampled, renderer->frame.resolved,
                             renderer->shadow_frame};
    glDeleteFramebuffers(KILN_COUNT_OF(frames), frames);
    glDeleteRenderbuffers(KILN_COUNT_OF(renderer->frame.storage), renderer->frame.storage);
    glDeleteSamplers(sizeof renderer->samplers / sizeof(GLuint), &renderer->samplers[0][0][0][0]);
    glDeleteTextures(KILN_COUNT_OF(renderer->blank_textures), renderer->blank_textures);
    glDeleteBuffers(1, &renderer->placements);
    glDeleteBuffers(1, &renderer->captured);
    glDeleteBuffers(BLOCK_COUNT, renderer->blocks);
    glDeleteTextures(1, &renderer->shadow_map);
    kiln_render_free_table(&renderer->pose);
    free(renderer);
}

kiln_work kiln_renderer_work(const kiln_renderer *renderer)
{
    return renderer->work;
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
