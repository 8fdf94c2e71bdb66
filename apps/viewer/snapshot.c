/* What the viewer shows, as a PNG or as JSON. */
#include "base/json.h"
#include "base/output.h"
#include "viewer.h"

/* OpenGL cannot list its objects, so their names are tried, up to this far past a new one's. */
enum { SPARE_NAMES = 256 };

static bool write_screenshot(viewer *self, kiln_context *ctx)
{
    int size[2];
    kiln_pixels pixels;
    kiln_span file;
    glfwGetFramebufferSize(self->window, &size[0], &size[1]);
    int left = self->screenshot == OF_THE_WINDOW ? 0 : size[0] - (int)self->view.size[0];
    if (!kiln_pixels_create(&ctx->scratch, (uint32_t)(size[0] - left), (uint32_t)size[1],
                            &pixels)) {
        return false;
    }
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    for (size_t y = 0; y < pixels.height; y++) {
        uint8_t *row = pixels.rgba + y * pixels.width * 4;
        glReadPixels(left, size[1] - 1 - (int)y, size[0] - left, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
        for (size_t x = 0; x < pixels.width; x++) {
            row[4 * x + 3] = UINT8_MAX;
        }
    }
    kiln_output out = {.ctx = ctx, .path = ctx->name};
    bool ok = kiln_encode_png(&ctx->scratch, &pixels, &file) &&
              kiln_output_file_of(&out, NULL, file) && kiln_output_commit(&out);
    kiln_output_release(&out);
    return ok;
}

void save_screenshot(viewer *self)
{
    char path[32];
    unsigned number = 0;
    do {
        snprintf(path, sizeof path, "meshkiln-%04u.png", ++number);
    } while (kiln_os_state_of(path).size >= 0);
    kiln_context ctx;
    kiln_error err;
    kiln_context_start(&ctx, path, kiln_limits_with_defaults(&(kiln_limits){0}), &self->budget);
    bool ok = kiln_context_finish(&ctx, write_screenshot(self, &ctx), &err);
    post_notice(&self->world, "%s%s", ok ? "Wrote " : "", ok ? path : err.message);
    self->screenshot = NO_SCREENSHOT;
}

static size_t count_gl_objects(void)
{
    GLuint newest = 0;
    size_t count = 0;
    glGenBuffers(1, &newest);
    glDeleteBuffers(1, &newest);
    for (GLuint name = 1; name < newest + SPARE_NAMES; name++) {
        count += (size_t)(glIsBuffer(name) + glIsTexture(name) + glIsVertexArray(name) +
                          glIsProgram(name) + glIsSampler(name) + glIsFramebuffer(name) +
                          glIsRenderbuffer(name));
    }
    return count;
}

static void put_actor(kiln_buffer *json, const world *all, const actor *each)
{
    kiln_json_object(json, NULL);
    kiln_json_string(json, "name", each->name);
    kiln_json_bool(json, "selected", each == all->selected);
    kiln_json_integer(json, "loads", each->load_count);
    kiln_json_integer(json, "models_read", each->read_count);
    kiln_json_string(json, "error", each->error.message);
    kiln_json_doubles(json, "position", each->place.position, 3);
    kiln_json_string(json, "clip",
                     each->scene && each->clip != KILN_NONE ? each->scene->clips[each->clip].name
                                                            : "");
    kiln_json_double(json, "time", each->time);
    kiln_json_bool(json, "playing", each->is_playing);
    kiln_json_end_object(json);
}

void print_state(viewer *self)
{
    kiln_arena arena = {.budget = &self->budget};
    kiln_buffer json = {.arena = &arena};
    double target[3];
    kiln_vec3_store(self->camera.target, target);
    glFinish();
    kiln_json_object(&json, NULL);
    kiln_json_doubles(&json, "eye", self->view.placement.m + 12, 3);
    kiln_json_doubles(&json, "target", target, 3);
    kiln_json_integer(&json, "camera", self->scene_camera);
    kiln_json_bool(&json, "freelook", self->is_freelook);
    kiln_json_bool(&json, "paused", self->is_paused);
    kiln_json_bool(&json, "typing", ui_is_typing());
    kiln_json_bool(&json, "loading", self->world.load != NULL);
    kiln_json_string(&json, "notice", self->world.notice);
    kiln_json_integer(&json, "gl_objects", count_gl_objects());
    const kiln_work work = kiln_renderer_work(self->renderer);
    kiln_json_integer(&json, "meshes_made", work.made[KILN_MESH_ASSET]);
    kiln_json_integer(&json, "textures_made", work.made[KILN_TEXTURE_ASSET]);
    kiln_json_integer(&json, "shaders_made", work.made[KILN_SHADER_ASSET]);
    kiln_json_integer(&json, "draws", work.draw_count);
    kiln_json_array(&json, "models");
    for (size_t i = 0; i < self->world.actors.count; i++) {
        if (!self->world.actors.items[i]->is_removed) {
            put_actor(&json, &self->world, self->world.actors.items[i]);
        }
    }
    kiln_json_end_array(&json);
    kiln_json_end_object(&json);
    if (!json.failed) {
        printf("%.*s\n", (int)json.bytes.count, json.bytes.items);
        fflush(stdout);
    }
    kiln_arena_free(&arena);
}
