/* What the renderer draws into: a multisampled frame, and the sun's shadow map. */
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

bool kiln_render_bind_frame(kiln_renderer *renderer, const uint32_t size[2])
{
    render_target *target = &renderer->target;
    if (!target->sampled) {
        glGenFramebuffers(1, &target->sampled);
        glGenFramebuffers(1, &target->resolved);
        glGenRenderbuffers(KILN_COUNT_OF(target->storage), target->storage);
    }
    if (target->size[0] != size[0] || target->size[1] != size[1]) {
        memcpy(target->size, size, sizeof target->size);
        glBindFramebuffer(GL_FRAMEBUFFER, target->resolved);
        attach_storage(target->storage[2], GL_COLOR_ATTACHMENT0, 0, size);
        glBindFramebuffer(GL_FRAMEBUFFER, target->sampled);
        attach_storage(target->storage[0], GL_COLOR_ATTACHMENT0, SAMPLE_COUNT, size);
        attach_storage(target->storage[1], GL_DEPTH_ATTACHMENT, SAMPLE_COUNT, size);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, target->sampled);
    glViewport(0, 0, (GLsizei)size[0], (GLsizei)size[1]);
    return (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE ||
            kiln_fail(renderer->ctx, KILN_ERROR_LIMIT, kiln_in_file(renderer->ctx->name),
                      "OpenGL cannot make a frame of %u by %u pixels", size[0], size[1])) &&
           kiln_render_check(renderer, "make the frame");
}

bool kiln_render_bind_shadow_map(kiln_renderer *renderer, GLsizei size)
{
    if (!renderer->shadow_frame) {
        glGenFramebuffers(1, &renderer->shadow_frame);
        glGenTextures(1, &renderer->shadow_map);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->shadow_frame);
    glActiveTexture(GL_TEXTURE0 + SHADOW_UNIT);
    glBindTexture(GL_TEXTURE_2D, renderer->shadow_map);
    if (renderer->shadow_size != size) {
        renderer->shadow_size = size;
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, size, size, 0, GL_DEPTH_COMPONENT,
                     GL_UNSIGNED_SHORT, NULL);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
        glTexParameterfv(GL_TEXTURE_2D, GL_TEXTURE_BORDER_COLOR, (const float[]){1, 1, 1, 1});
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
                               renderer->shadow_map, 0);
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    glViewport(0, 0, size, size);
    return kiln_render_check(renderer, "make the shadow map");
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
    glBlitFramebuffer(0, 0, width, height, left, 0, left + width, height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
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
