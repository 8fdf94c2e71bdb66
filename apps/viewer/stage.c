/* The world's picture. It is drawn again only when it would differ. */
#include "scene/store.h"
#include "viewer.h"

static void start_context(viewer *self, const char *name)
{
    kiln_context_start(&self->ctx, name,
                       kiln_limits_with_defaults(&self->given->common.load.limits), &self->budget);
}

void *upload_scene(void *user, const actor *owner, kiln_scene *scene, kiln_error *err)
{
    viewer *self = user;
    start_context(self, owner->paths.count ? owner->paths.items[0] : owner->name);
    const kiln_reuse reuse = {owner->uploaded,
                              {[KILN_MESH_ASSET] = owner->renewing.models,
                               [KILN_TEXTURE_ASSET] = owner->renewing.materials,
                               [KILN_SHADER_ASSET] = owner->renewing.shaders}};
    kiln_gpu_scene *model = kiln_gpu_scene_create(self->renderer, scene, &reuse);
    if (!kiln_context_finish(&self->ctx, model && kiln_keep_warnings(scene, &self->ctx), err)) {
        kiln_gpu_scene_free(model);
        return NULL;
    }
    return model;
}

static bool draw_picture(viewer *self)
{
    kiln_instance *instances =
        kiln_alloc(&self->ctx.scratch, self->world.actors.count + 1, sizeof *instances);
    size_t count = 0;
    for (size_t i = 0; instances && i < self->world.actors.count; i++) {
        const actor *each = self->world.actors.items[i];
        instances[count] = (kiln_instance){each->uploaded, each->pose, each->time};
        count += each->scene != NULL;
    }
    return instances && kiln_render(self->renderer, instances, count, &self->view) &&
           draw_overlays(self);
}

static bool is_unchanged(const viewer *self, const kiln_render_view *view)
{
    const look *a = &self->look;
    const look *b = &self->shown_look;
    bool same = self->world.revision == self->shown_revision &&
                view->ambient == self->view.ambient &&
                view->lens.vertical_fov == self->view.lens.vertical_fov &&
                view->size[0] == self->view.size[0] && view->size[1] == self->view.size[1] &&
                a->wireframe == b->wireframe && a->skeleton == b->skeleton &&
                a->normals == b->normals && a->grid == b->grid;
    for (size_t i = 0; i < KILN_COUNT_OF(view->placement.m); i++) {
        same = same && view->placement.m[i] == self->view.placement.m[i];
    }
    return same;
}

void show_picture(viewer *self)
{
    int pixels[2];
    kiln_error err;
    glfwGetFramebufferSize(self->window, &pixels[0], &pixels[1]);
    int left = (int)(self->panel_width * (double)pixels[0] / fmax(self->size[0], 1));
    kiln_render_view view = view_of(
        self, (uint32_t[]){(uint32_t)fmax(pixels[0] - left, 1), (uint32_t)fmax(pixels[1], 1)});
    bool is_new = !is_unchanged(self, &view);
    if (is_new) {
        self->view = view;
        start_context(self, "meshkiln");
        if (!kiln_context_finish(&self->ctx, draw_picture(self), &err) &&
            strcmp(err.message, self->world.notice) != 0) {
            post_notice(&self->world, "%s", err.message);
        }
        self->shown_look = self->look;
        self->shown_revision = self->world.revision;
    }
    kiln_show_frame(self->renderer, left, is_new);
}
