/* What the renderer draws into: a multisampled frame, the backdrop of glass, and depth maps. */
#include "render/renderer.h"

enum { SAMPLE_COUNT = 4 };

bool kiln_render_check(kiln_renderer *renderer, const char *action)
{
    GLenum error = glGetError();
    return error == GL_NO_ERROR ||
           kiln_fail(renderer->ctx, KILN_ERROR_LIMIT, kiln_in_file(renderer->ctx->name),
                     "OpenGL cannot %s: %s (0x%x)", action,
                     error == GL_OUT_OF_MEMORY ? "out of memory" : "it is past the driver's limits",
                     error);
}

static void attach_storage(GLuint storage, GLenum attachment, GLsizei samples,
                           const uint32_t size[2])
{
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples,
                                     attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH_COMPONENT24
                                                                       : GL_RGBA8,
                                     (GLsizei)size[0], (GLsizei)size[1]);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
}

/* Sizes the texture that is bound, and makes it the bound framebuffer's colour. */
static void attach_texture(GLuint texture, GLint format, const uint32_t size[2])
{
    glTexImage2D(GL_TEXTURE_2D, 0, format, (GLsizei)size[0], (GLsizei)size[1], 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

static void bind_framebuffer(GLuint *framebuffer)
{
    if (!*framebuffer) {
        glGenFramebuffers(1, framebuffer);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, *framebuffer);
}

static bool is_complete(void)
{
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

/* A driver may allow a sample count in general and still refuse it for these formats. */
static void resize_target(render_target *target, const uint32_t size[2], bool supersamples)
{
    const uint32_t drawn[] = {size[0] << supersamples, size[1] << supersamples};
    target->supersamples = supersamples;
    memcpy(target->size, size, sizeof target->size);
    if (!target->storage[0]) {
        glGenRenderbuffers(KILN_COUNT_OF(target->storage), target->storage);
    }
    glDeleteTextures(1, &target->backdrop);
    target->backdrop = 0;
    bind_framebuffer(&target->resolved);
    kiln_render_start_texture(&target->resolved_color, GL_NEAREST);
    attach_texture(target->resolved_color, GL_RGBA8, size);
    bind_framebuffer(&target->sampled);
    for (GLsizei samples = supersamples ? 1 : SAMPLE_COUNT; samples; samples /= 2) {
        attach_storage(target->storage[0], GL_COLOR_ATTACHMENT0, samples > 1 ? samples : 0, drawn);
        attach_storage(target->storage[1], GL_DEPTH_ATTACHMENT, samples > 1 ? samples : 0, drawn);
        if (samples == 1 || (glGetError() == GL_NO_ERROR && is_complete())) {
            return;
        }
    }
}

bool kiln_render_bind_frame(kiln_renderer *renderer, const uint32_t size[2], bool supersamples)
{
    render_target *target = &renderer->target;
    if (!kiln_render_check(renderer, "draw")) {
        return false;
    }
    if (target->size[0] != size[0] || target->size[1] != size[1] ||
        target->supersamples != supersamples) {
        resize_target(target, size, supersamples);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, target->sampled);
    glViewport(0, 0, (GLsizei)(size[0] << supersamples), (GLsizei)(size[1] << supersamples));
    if (glGetError() != GL_NO_ERROR || !is_complete()) {
        target->size[0] = 0;
        return kiln_fail(renderer->ctx, KILN_ERROR_LIMIT, kiln_in_file(renderer->ctx->name),
                         "OpenGL cannot make a frame of %u by %u pixels", size[0], size[1]);
    }
    return true;
}

bool kiln_render_clear_depth_map(kiln_renderer *renderer, render_depth_map_kind kind, GLsizei width,
                                 GLsizei height)
{
    render_depth_map *map = &renderer->depth_maps[kind];
    bind_framebuffer(&map->frame);
    if (map->width != width || map->height != height) {
        /* A perspective tile, or a cascade in a deep scene, needs more than 16 bits. */
        GLint format =
            kind == SHADOW_ATLAS && width > 1024 ? GL_DEPTH_COMPONENT24 : GL_DEPTH_COMPONENT16;
        map->width = width;
        map->height = height;
        kiln_render_start_texture(&map->texture, GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_DEPTH_COMPONENT,
                     GL_UNSIGNED_SHORT, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        if (kind == CUSTOM_SHADOW_MAP) {
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
            glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
            glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, (const float[]){1, 1, 1, 1});
        }
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map->texture, 0);
        glBindTexture(GL_TEXTURE_2D, 0);
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    glViewport(0, 0, width, height);
    glClear(GL_DEPTH_BUFFER_BIT);
    return kiln_render_check(renderer, "make a shadow map");
}

void kiln_render_draw_unbuffered(kiln_renderer *renderer, GLsizei vertex_count)
{
    if (!renderer->no_vertices) {
        glGenVertexArrays(1, &renderer->no_vertices);
    }
    glBindVertexArray(renderer->no_vertices);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, vertex_count);
}

void kiln_render_free_targets(kiln_renderer *renderer)
{
    const render_target *target = &renderer->target;
    glDeleteFramebuffers(
        3, (const GLuint[]){target->sampled, target->resolved, target->backdrop_frame});
    glDeleteTextures(2, (const GLuint[]){target->resolved_color, target->backdrop});
    glDeleteRenderbuffers(KILN_COUNT_OF(target->storage), target->storage);
    glDeleteVertexArrays(1, &renderer->no_vertices);
    for (size_t i = 0; i < DEPTH_MAP_COUNT; i++) {
        glDeleteFramebuffers(1, &renderer->depth_maps[i].frame);
        glDeleteTextures(1, &renderer->depth_maps[i].texture);
    }
}

/* OpenGL gives rows from the bottom, and the colours are premultiplied by alpha. */
static void to_image(const kiln_pixels *pixels)
{
    size_t row_size = (size_t)pixels->width * 4;
    for (size_t y = 0; y < pixels->height / 2; y++) {
        uint8_t *upper = pixels->rgba + y * row_size;
        uint8_t *lower = pixels->rgba + (pixels->height - 1 - y) * row_size;
        for (size_t i = 0; i < row_size; i++) {
            uint8_t byte = upper[i];
            upper[i] = lower[i];
            lower[i] = byte;
        }
    }
    for (uint8_t *pixel = pixels->rgba; pixel < pixels->rgba + row_size * pixels->height;
         pixel += 4) {
        for (size_t i = 0; pixel[3] && pixel[3] < UINT8_MAX && i < 3; i++) {
            pixel[i] =
                (uint8_t)(pixel[i] < pixel[3] ? (pixel[i] * UINT8_MAX + pixel[3] / 2) / pixel[3]
                                              : UINT8_MAX);
        }
    }
}

static void copy_frame(const render_target *target, GLuint from, GLuint to, GLint left)
{
    GLint width = (GLint)target->size[0];
    GLint height = (GLint)target->size[1];
    glBindFramebuffer(GL_READ_FRAMEBUFFER, from);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, to);
    const bool halves = target->supersamples && from == target->sampled;
    glBlitFramebuffer(0, 0, width << halves, height << halves, left, 0, left + width, height,
                      GL_COLOR_BUFFER_BIT, halves ? GL_LINEAR : GL_NEAREST);
}

bool kiln_render_bind_backdrop(kiln_renderer *renderer)
{
    render_target *target = &renderer->target;
    copy_frame(target, target->sampled, target->resolved, 0);
    bind_framebuffer(&target->backdrop_frame);
    if (!target->backdrop) {
        kiln_render_start_texture(&target->backdrop, GL_LINEAR_MIPMAP_LINEAR);
        attach_texture(target->backdrop, GL_RGBA16F, target->size);
    }
    glViewport(0, 0, (GLsizei)target->size[0], (GLsizei)target->size[1]);
    return kiln_render_check(renderer, "make the backdrop of glass");
}

void kiln_show_frame(kiln_renderer *renderer, int left, bool has_changed)
{
    const render_target *target = &renderer->target;
    if (has_changed) {
        copy_frame(target, target->sampled, target->resolved, 0);
    }
    copy_frame(target, target->resolved, 0, left);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

bool kiln_read_frame(kiln_renderer *renderer, const kiln_pixels *out)
{
    copy_frame(&renderer->target, renderer->target.sampled, renderer->target.resolved, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, renderer->target.resolved);
    glReadPixels(0, 0, (GLint)out->width, (GLint)out->height, GL_RGBA, GL_UNSIGNED_BYTE, out->rgba);
    to_image(out);
    return kiln_render_check(renderer, "read the frame");
}
