/* The scene's picture. It is drawn again only when it would differ. */
#include "base/input.h"
#include "common/console.h"
#include "viewer.h"

static void start_context(viewer *self, const char *name)
{
    kiln_context_start(&self->ctx, name,
                       kiln_limits_with_defaults(&self->given->common.load.limits), &self->budget);
}

static bool upload_environment(viewer *self, const char *path)
{
    kiln_input file = {0};
    const int failure = kiln_input_open(&self->ctx, path, true, &file);
    self->environment = failure ? NULL
                                : kiln_gpu_environment_create(self->renderer, path, file.bytes.data,
                                                              file.bytes.size);
    kiln_input_close(&self->ctx, &file);
    return failure ? kiln_fail_io(&self->ctx, path, "read", failure) : self->environment != NULL;
}

bool load_environment(viewer *self)
{
    const char *path = self->given->environment;
    kiln_error err;
    if (!path) {
        return true;
    }
    start_context(self, path);
    bool ok = kiln_context_finish(&self->ctx, upload_environment(self, path), &err);
    if (!ok) {
        print_line("%s", err.message);
    }
    return ok;
}

static kiln_reuse reuse_of(const viewer *self, unsigned renewals)
{
    return (kiln_reuse){self->uploaded,
                        {[KILN_MESH_ASSET] = renewals & RENEW_MODELS,
                         [KILN_TEXTURE_ASSET] = renewals & RENEW_TEXTURES,
                         [KILN_SHADER_ASSET] = renewals & RENEW_SHADERS}};
}

static bool add_tangents(kiln_scene *scene)
{
    return !kiln_render_needs_tangents(scene) || kiln_render_add_tangents(scene);
}

/* The window's thread neither uploads nor frees a scene while a load runs. */
bool prepare_scene(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err)
{
    viewer *self = user;
    const kiln_reuse reuse = reuse_of(self, renewals);
    kiln_context ctx;
    start_world_context(&self->world, &ctx, document_name(&self->world.document));
    ctx.jobs = kiln_os_core_count();
    self->decoded = add_tangents(scene) ? kiln_decoded_images_create(&ctx, scene, &reuse) : NULL;
    return kiln_context_finish(&ctx, self->decoded && kiln_add_warnings(scene, &ctx), err);
}

void discard_prepared(void *user)
{
    viewer *self = user;
    kiln_decoded_images_free(self->decoded);
    self->decoded = NULL;
}

bool upload_scene(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err)
{
    viewer *self = user;
    const kiln_reuse reuse = reuse_of(self, renewals);
    kiln_gpu_scene *uploaded = NULL;
    start_context(self, document_name(&self->world.document));
    if (self->decoded) {
        uploaded = kiln_gpu_scene_create_decoded(self->renderer, self->decoded, &reuse);
    } else if (add_tangents(scene)) {
        uploaded = kiln_gpu_scene_create(self->renderer, scene, &reuse);
    }
    if (!kiln_context_finish(&self->ctx, uploaded && kiln_add_warnings(scene, &self->ctx), err)) {
        kiln_gpu_scene_free(uploaded);
        return false;
    }
    kiln_gpu_scene_free(self->uploaded);
    self->uploaded = uploaded;
    return true;
}

static bool draw_picture(viewer *self)
{
    const kiln_instance instance = {self->uploaded, self->world.pose, self->world.time};
    return kiln_render(self->renderer, &instance, 1, &self->view) && draw_overlays(self);
}

static bool is_unchanged(const viewer *self, const kiln_render_view *view)
{
    const display_options *a = &self->display;
    const display_options *b = &self->shown_display;
    bool same = self->world.pose_count == self->shown_pose && view->ambient == self->view.ambient &&
                view->camera.vertical_fov == self->view.camera.vertical_fov &&
                view->size[0] == self->view.size[0] && view->size[1] == self->view.size[1] &&
                a->wireframe == b->wireframe && a->skeleton == b->skeleton &&
                a->normals == b->normals && a->grid == b->grid && a->channel == b->channel &&
                a->ground == b->ground && a->exposure == b->exposure;
    for (size_t i = 0; i < KILN_COUNT_OF(view->camera_to_world.m); i++) {
        same = same && view->camera_to_world.m[i] == self->view.camera_to_world.m[i];
    }
    return same;
}

void show_picture(viewer *self)
{
    int pixels[2];
    kiln_error err;
    glfwGetFramebufferSize(self->window, &pixels[0], &pixels[1]);
    const double density = pixels[0] / fmax(self->size[0], 1);
    const int left = (int)(self->layout.left * density);
    const int top = (int)(self->layout.top * density);
    const kiln_render_view view = view_of(self, (uint32_t[]){(uint32_t)fmax(pixels[0] - left, 1),
                                                             (uint32_t)fmax(pixels[1] - top, 1)});
    bool is_new = !is_unchanged(self, &view);
    if (is_new) {
        self->view = view;
        start_context(self, "meshkiln");
        if (!kiln_context_finish(&self->ctx, draw_picture(self), &err) &&
            strcmp(err.message, self->world.notice) != 0) {
            post_notice(&self->world, "%s", err.message);
        }
        self->shown_display = self->display;
        self->shown_pose = self->world.pose_count;
    }
    kiln_show_frame(self->renderer, left, is_new);
}
