/* What the viewer shows, as a PNG or as JSON. */
#include "base/json.h"
#include "base/output.h"
#include "viewer.h"

#include <meshkiln/image.h>

/* OpenGL cannot list its objects, so their names are tried, up to this far past a new one's. */
enum { SPARE_NAMES = 256, MAX_PRINTED_ENTITIES = 64 };

static bool write_screenshot(viewer *self, kiln_context *ctx)
{
    int window[2];
    glfwGetFramebufferSize(self->window, &window[0], &window[1]);
    kiln_pixels pixels = {.width = self->view.size[0], .height = self->view.size[1]};
    if (self->screenshot == OF_THE_WINDOW) {
        pixels = (kiln_pixels){.width = (uint32_t)window[0], .height = (uint32_t)window[1]};
    }
    pixels.rgba = kiln_alloc(&ctx->scratch, (size_t)pixels.width * pixels.height, 4);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    for (size_t y = 0; pixels.rgba && y < pixels.height; y++) {
        uint8_t *row = pixels.rgba + y * pixels.width * 4;
        glReadPixels(window[0] - (int)pixels.width, (int)(pixels.height - 1 - y), (int)pixels.width,
                     1, GL_RGBA, GL_UNSIGNED_BYTE, row);
        for (size_t x = 0; x < pixels.width; x++) {
            row[4 * x + 3] = UINT8_MAX;
        }
    }
    kiln_encoded_image *file = pixels.rgba ? kiln_encode_image(&pixels, NULL, &ctx->error) : NULL;
    kiln_output out = {.ctx = ctx, .path = ctx->name};
    bool ok = file &&
              kiln_output_file_of(&out, NULL, (kiln_span){(const char *)file->data, file->size}) &&
              kiln_output_commit(&out);
    kiln_output_release(&out);
    kiln_encoded_image_free(file);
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
    start_world_context(&self->world, &ctx, path);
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

static void put_point(kiln_buffer *json, const char *key, ui_point point)
{
    kiln_json_doubles(json, key, (double[]){nearbyintf(point.x), nearbyintf(point.y)}, 2);
}

/* `entity` is KILN_NONE for the document as a whole. */
static void put_model(kiln_buffer *json, const world *all, uint32_t entity, const char *name,
                      const char *error, uint32_t loads)
{
    const kiln_entity *own = entity_at(all, entity);
    const bool has_clip = own && own->clip != KILN_NONE;
    const double length = has_clip ? own->model->clips[own->clip].duration : 0;
    kiln_json_object(json, NULL);
    kiln_json_string(json, "name", kiln_path_file_name(kiln_span_of(name)).data);
    kiln_json_bool(json, "selected", loads && (!own || entity == all->selected));
    kiln_json_integer(json, "loads", loads);
    kiln_json_integer(json, "models_read", all->read_count);
    kiln_json_string(json, "error", error);
    kiln_json_doubles(json, "position",
                      own ? all->scene->nodes[own->node].transform.translation : (double[3]){0}, 3);
    kiln_json_string(json, "clip", has_clip ? own->model->clips[own->clip].name : "");
    kiln_json_double(json, "time", length > 0 ? fmod(all->time, length) : all->time);
    kiln_json_bool(json, "playing", all->is_playing && world_duration(all) > 0);
    kiln_json_end_object(json);
}

/* The files that are open: a scene, or else each model. */
static void put_models(kiln_buffer *json, const world *all)
{
    kiln_json_array(json, "models");
    if (all->document.path) {
        put_model(json, all, KILN_NONE, all->document.path, all->error.message, all->load_count);
    }
    for (uint32_t i = 0; !all->document.path && i < all->outline->entities.count;
         i = entity_at(all, i)->end) {
        put_model(json, all, i, all->scene->nodes[entity_at(all, i)->node].name, all->error.message,
                  all->load_count);
    }
    for (size_t i = 0; i < all->imports.count; i++) {
        put_model(json, all, KILN_NONE, all->imports.items[i].path,
                  all->imports.items[i].error.message, 0);
    }
    kiln_json_end_array(json);
}

static void put_entities(kiln_buffer *json, const viewer *self)
{
    const world *all = &self->world;
    kiln_json_integer(json, "entity_count", all->outline->entities.count);
    kiln_json_array(json, "entities");
    for (uint32_t i = 0; i < all->outline->entities.count && i < MAX_PRINTED_ENTITIES; i++) {
        const uint32_t node = entity_at(all, i)->node;
        const kiln_aabb bounds = entity_bounds(all, i);
        ui_point centre;
        kiln_json_object(json, NULL);
        kiln_json_string(json, "name", all->scene->nodes[node].name);
        kiln_json_bool(json, "selected", i == all->selected);
        kiln_json_doubles(json, "position", all->pose->world[node].m + 12, 3);
        if (project(self,
                    kiln_aabb_is_empty(bounds) ? kiln_column(&all->pose->world[node], 3)
                                               : kiln_aabb_centre(bounds),
                    &centre)) {
            put_point(json, "on_screen", centre);
        }
        kiln_json_end_object(json);
    }
    kiln_json_end_array(json);
}

static void put_handles(kiln_buffer *json, const viewer *self)
{
    static const char *const verbs[] = {
        [MOVE_ON_AXIS] = "move", [ROTATE_ABOUT_AXIS] = "rotate", [SCALE_ON_AXIS] = "scale"};
    kiln_json_object(json, "handles");
    for (size_t i = 0; i < 3 * KILN_COUNT_OF(verbs); i++) {
        const gizmo_handle handle = {(gizmo_handle_kind)(i / 3), i % 3};
        char key[16];
        ui_point point;
        if (verbs[handle.kind] && locate_handle(self, handle, &point)) {
            snprintf(key, sizeof key, "%s_%c", verbs[handle.kind], "xyz"[handle.axis]);
            put_point(json, key, point);
        }
    }
    kiln_json_end_object(json);
}

void print_state(viewer *self)
{
    static const char *const dialogs[] = {"",       "pause", "unsaved", "open",
                                          "import", "save",  "export"};
    const world *all = &self->world;
    kiln_arena arena = {.budget = &self->budget};
    kiln_buffer json = {.arena = &arena};
    const kiln_render_stats stats = kiln_renderer_stats(self->renderer);
    double target[3];
    kiln_vec3_store(self->camera.target, target);
    glFinish();
    kiln_json_object(&json, NULL);
    kiln_json_doubles(&json, "eye", self->view.camera_to_world.m + 12, 3);
    kiln_json_doubles(&json, "target", target, 3);
    kiln_json_integer(&json, "camera", self->scene_camera);
    kiln_json_bool(&json, "freelook", self->is_freelook);
    kiln_json_bool(&json, "paused", self->dialog == PAUSE_DIALOG);
    kiln_json_bool(&json, "typing", ui_is_typing());
    kiln_json_bool(&json, "loading", !is_idle(all));
    kiln_json_string(&json, "notice", all->notice);
    kiln_json_string(&json, "dialog", dialogs[self->dialog]);
    kiln_json_bool(&json, "menu", ui_has_popup());
    kiln_json_bool(&json, "modified", has_unsaved_changes(&all->document));
    kiln_json_bool(&json, "conflict", all->document.conflict.data != NULL);
    kiln_json_integer(&json, "gl_objects", count_gl_objects());
    kiln_json_integer(&json, "meshes_made", stats.made[KILN_MESH_ASSET]);
    kiln_json_integer(&json, "textures_made", stats.made[KILN_TEXTURE_ASSET]);
    kiln_json_integer(&json, "shaders_made", stats.made[KILN_SHADER_ASSET]);
    kiln_json_integer(&json, "draws", stats.draw_count);
    put_models(&json, all);
    put_entities(&json, self);
    put_handles(&json, self);
    kiln_json_end_object(&json);
    if (!json.failed) {
        printf("%.*s\n", (int)json.bytes.count, json.bytes.items);
        fflush(stdout);
    }
    kiln_arena_free(&arena);
}
