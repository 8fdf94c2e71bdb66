/* Making and freeing a renderer and its models. */
#include "render/renderer.h"

#include "scene/pose.h"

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
    glDeleteSamplers(sizeof renderer->samplers / sizeof(GLuint), &renderer->samplers[0][0][0]);
    glDeleteTextures(1, &renderer->shadow_map);
    kiln_render_free_table(&renderer->pose);
    free(renderer);
}

kiln_model *kiln_model_create(kiln_renderer *renderer, const kiln_scene *scene)
{
    kiln_model *model = calloc(1, sizeof *model);
    if (!model) {
        return NULL;
    }
    model->scene = scene;
    model->arena.budget = renderer->ctx->scratch.budget;
    model->hidden = kiln_hidden_nodes(&model->arena, scene);
    model->meshes = kiln_alloc_zeroed(&model->arena, scene->mesh_count, sizeof *model->meshes);
    bool ok = model->hidden && model->meshes && kiln_render_upload_materials(renderer, model);
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        ok = kiln_render_upload_mesh(renderer, model, i);
    }
    if (!ok) {
        kiln_model_free(model);
        return NULL;
    }
    return model;
}

void kiln_model_free(kiln_model *model)
{
    if (model) {
        for (uint32_t i = 0; model->meshes && i < model->scene->mesh_count; i++) {
            kiln_render_free_mesh(&model->meshes[i]);
        }
        kiln_render_free_materials(model);
        kiln_arena_free(&model->arena);
        free(model);
    }
}
