/* Drawing with a scene's own shaders. */
#include "render/frame.h"
#include "scene/material.h"

enum { MATRICES_SIZE = 36 * sizeof(float), SUN_SIZE = 8 * sizeof(float) };

/* The buffer is as large as the shader's block, and is padded with zeros. */
static bool upload_block(render_frame *frame, GLuint block, size_t size, const void *start,
                         size_t start_size, size_t sun_offset)
{
    char *bytes = kiln_alloc_zeroed(&frame->arena, size + SUN_SIZE, 1);
    if (!bytes) {
        return false;
    }
    if (start_size) {
        memcpy(bytes, start, start_size < size ? start_size : size);
    }
    memcpy(bytes + sun_offset, frame->custom.sun.values, SUN_SIZE);
    kiln_render_fill_buffer(&frame->renderer->blocks[block], GL_UNIFORM_BUFFER, bytes, size);
    glBindBufferBase(GL_UNIFORM_BUFFER, block, frame->renderer->blocks[block]);
    return true;
}

/* Shaders choose their own number of point lights, and the sun follows those. */
static bool upload_blocks(render_frame *frame, const render_shader *shader)
{
    const kiln_render_view *view = frame->view;
    const kiln_matrix identity = kiln_matrix_identity();
    const kiln_matrix to_camera = kiln_matrix_inverse(&view->camera_to_world);
    float matrices[36] = {[35] = 1};
    kiln_render_project(&identity, &view->camera, kiln_render_aspect(view), matrices);
    kiln_render_floats(&to_camera, matrices + 16);
    kiln_vec3_store_floats(view->keeps_aspect ? view->local_eye
                                              : kiln_column(&view->camera_to_world, 3),
                           matrices + 32);
    size_t matrix_size = (size_t)shader->block_sizes[MATRIX_BLOCK];
    size_t light_size = (size_t)shader->block_sizes[LIGHT_BLOCK];
    size_t slots = light_size / sizeof(render_phong_light);
    size_t count =
        slots < frame->custom.point_lights.count ? slots : frame->custom.point_lights.count;
    size_t other_size = (size_t)shader->block_sizes[OTHER_BLOCKS];
    return (!other_size || upload_block(frame, OTHER_BLOCKS, other_size, NULL, 0, other_size)) &&
           upload_block(frame, MATRIX_BLOCK, matrix_size, matrices, MATRICES_SIZE, matrix_size) &&
           upload_block(frame, LIGHT_BLOCK, light_size, frame->custom.point_lights.items,
                        count * sizeof(render_phong_light), slots * sizeof(render_phong_light));
}

static void set_uniform(const render_uniform *each)
{
    if (each->is_unsettable) {
        return;
    }
    if (!each->width) {
        kiln_render_bind_texture(each->unit, each->texture, each->sampler);
    } else if (each->type == GL_INT) {
        glUniform1i(each->location, (GLint)kiln_clamp(each->values[0], INT32_MIN, INT32_MAX));
    } else {
        const PFNGLUNIFORM1FVPROC setters[] = {glUniform1fv, glUniform2fv, glUniform3fv,
                                               glUniform4fv};
        setters[each->width - 1](each->location, 1, each->values);
    }
}

static void set_state(const kiln_shader *shader)
{
    static const GLenum sides[] = {GL_BACK, GL_FRONT, GL_FRONT_AND_BACK, GL_BACK};
    static const GLenum factors[KILN_FACTOR_COUNT] = {GL_ZERO,
                                                      GL_ONE,
                                                      GL_SRC_COLOR,
                                                      GL_ONE_MINUS_SRC_COLOR,
                                                      GL_DST_COLOR,
                                                      GL_ONE_MINUS_DST_COLOR,
                                                      GL_SRC_ALPHA,
                                                      GL_ONE_MINUS_SRC_ALPHA,
                                                      GL_DST_ALPHA,
                                                      GL_ONE_MINUS_DST_ALPHA,
                                                      GL_CONSTANT_COLOR,
                                                      GL_ONE_MINUS_CONSTANT_COLOR,
                                                      GL_CONSTANT_ALPHA,
                                                      GL_ONE_MINUS_CONSTANT_ALPHA,
                                                      GL_SRC_ALPHA_SATURATE};
    const float *color = shader->blend_color;
    kiln_render_switch(GL_CULL_FACE, shader->cull != KILN_CULL_NONE);
    kiln_render_switch(GL_DEPTH_TEST, !shader->ignores_depth);
    kiln_render_switch(GL_BLEND, shader->blend != KILN_BLEND_OFF);
    glCullFace(sides[shader->cull]);
    glDepthMask(GL_TRUE);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glBlendColor(color[0], color[1], color[2], color[3]);
    if (shader->blend == KILN_BLEND_FACTORS) {
        glBlendFunc(factors[shader->factors[0]], factors[shader->factors[1]]);
    } else {
        glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    }
}

/* A sky box is sized for its scene's own cameras, and a framing camera may be outside it. */
static void draw_at_far_plane(bool is_on)
{
    kiln_render_switch(GL_DEPTH_CLAMP, is_on);
    glDepthRange(is_on, 1);
    glDepthFunc(is_on ? GL_LEQUAL : GL_LESS);
}

/* Custom shaders do not skin or morph, so transform feedback deforms the vertices first. */
static bool deform(render_frame *frame, render_batch batch)
{
    const render_item *item = batch.first;
    const kiln_matrix to_node = kiln_matrix_inverse(&item->instance->pose->world[item->node]);
    const size_t vertex_count = item->instance->model->scene->meshes[item->mesh].vertex_count;
    const GLsizei stride = 10 * sizeof(float);
    float matrix[16];
    frame->program = kiln_render_program(
        frame->renderer, &(render_variant){.kind = CAPTURE_PROGRAM, .features = item->deformed_by});
    if (!frame->program) {
        return false;
    }
    glUseProgram(frame->program);
    kiln_render_floats(&to_node, matrix);
    glUniformMatrix4fv(kiln_render_uniform(frame, "world_to_clip"), 1, GL_FALSE, matrix);
    kiln_render_bind_batch(frame, batch);
    kiln_render_fill_buffer(&frame->renderer->captured, GL_ARRAY_BUFFER, NULL,
                            vertex_count * (size_t)stride);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, frame->renderer->captured);
    glEnable(GL_RASTERIZER_DISCARD);
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, 0, (GLsizei)vertex_count);
    glEndTransformFeedback();
    glDisable(GL_RASTERIZER_DISCARD);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    glVertexAttribPointer(RENDER_POSITION, 3, GL_FLOAT, GL_FALSE, stride, NULL);
    glVertexAttribPointer(RENDER_VERTEX_NORMAL, 3, GL_FLOAT, GL_FALSE, stride,
                          kiln_render_offset(3 * sizeof(float)));
    glVertexAttribPointer(RENDER_TANGENT, 4, GL_FLOAT, GL_FALSE, stride,
                          kiln_render_offset(6 * sizeof(float)));
    return true;
}

static void set_animated_color(const render_frame *frame, const render_item *item)
{
    const kiln_gpu_scene *model = item->instance->model;
    const size_t index = (size_t)(item->material - model->materials);
    const float *color = item->posed->base_color;
    bool has_changed = false;
    for (size_t i = 0; index < model->scene->material_count && i < 4; i++) {
        has_changed |= color[i] != model->scene->materials[index].base_color[i];
    }
    if (has_changed) {
        glUniform4f(kiln_render_uniform(frame, "base_color"), (float)kiln_to_srgb(color[0]),
                    (float)kiln_to_srgb(color[1]), (float)kiln_to_srgb(color[2]), color[3]);
    }
}

bool kiln_render_custom(render_frame *frame, render_batch batch)
{
    const render_item *item = batch.first;
    const render_material *material = item->material;
    const render_shader *shader = material->program;
    if (item->deformed_by && !deform(frame, batch)) {
        return false;
    }
    if (frame->program != shader->program) {
        glUseProgram(frame->program = shader->program);
        if (!upload_blocks(frame, shader)) {
            return false;
        }
    }
    for (size_t i = 0; i < shader->uniform_count; i++) {
        set_uniform(&material->uniforms[i]);
    }
    float model_matrix[16];
    kiln_render_floats(&item->instance->pose->world[item->node], model_matrix);
    glUniformMatrix4fv(shader->model_matrix, 1, GL_FALSE, model_matrix);
    glUniform1f(kiln_render_uniform(frame, "time"), (float)item->instance->time);
    glUniform1f(kiln_render_uniform(frame, "shadow_texel"), frame->custom.shadow_texel);
    glUniformMatrix4fv(kiln_render_uniform(frame, "world_to_shadow"), 1, GL_FALSE,
                       frame->custom.world_to_shadow);
    glUniform2f(kiln_render_uniform(frame, "resolution"), (float)frame->view->size[0],
                (float)frame->view->size[1]);
    glUniform1f(kiln_render_uniform(frame, "ambient_level"), (float)frame->view->ambient);
    set_animated_color(frame, item);
    kiln_render_bind_texture(SHADOW_UNIT, frame->renderer->depth_maps[CUSTOM_SHADOW_MAP].texture,
                             0);
    if (!item->deformed_by) {
        kiln_render_bind_batch(frame, batch);
    }
    glGetError(); /* the shader may give those names other types, and then keeps its own values */
    set_state(material->shader);
    bool is_sky = kiln_is_sky_shader(material->shader) && !frame->view->keeps_aspect;
    draw_at_far_plane(is_sky);
    kiln_render_draw_batch(frame, batch);
    draw_at_far_plane(false);
    if (item->deformed_by) {
        kiln_render_restore_vertices(item->instance->model->meshes[item->mesh].uploaded);
    }
    return true;
}
