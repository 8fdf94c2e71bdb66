/* Which camera is looked through, and what it sees. */
#include "render/framing.h"
#include "viewer.h"

/* Keeps feet clear of the messages at the bottom. */
static const double MARGIN = 1.1;

actor *find_camera(const viewer *self, uint32_t *number)
{
    uint32_t count = 0;
    for (size_t i = 0; self->scene_camera && i < self->world.actors.count; i++) {
        actor *each = self->world.actors.items[i];
        for (*number = 0; each->scene && camera_node(each->scene, *number) != KILN_NONE;
             ++*number) {
            if (++count == self->scene_camera) {
                return each;
            }
        }
    }
    return NULL;
}

void next_camera(viewer *self)
{
    self->scene_camera++;
    self->scene_camera = find_camera(self, &(uint32_t){0}) ? self->scene_camera : 0;
}

void leave_scene_camera(viewer *self)
{
    uint32_t number = 0;
    const actor *owner = find_camera(self, &number);
    if (owner) {
        const kiln_matrix *placement = &owner->pose->world[camera_node(owner->scene, number)];
        double ahead = kiln_dot(kiln_subtract(kiln_column(placement, 3), self->view.centre),
                                kiln_normalized(kiln_column(placement, 2), (kiln_vec3){0}));
        self->camera.distance = ahead > self->view.radius / 20 ? ahead : self->camera.distance;
        place_camera_at(&self->camera, placement);
    }
    self->scene_camera = 0;
}

static void frame_box(viewer *self, kiln_aabb bounds)
{
    self->scene_camera = 0;
    frame_sphere(&self->camera, kiln_aabb_centre(bounds), MARGIN * kiln_aabb_radius(bounds),
                 fmax((double)self->size[0] - self->panel_width, 1) / fmax(self->size[1], 1));
}

static void fit_window(viewer *self, const kiln_environment *setting)
{
    if (setting->title) {
        glfwSetWindowTitle(self->window, setting->title);
    }
    if (setting->size[0] && !self->given->size[0]) {
        glfwSetWindowSize(self->window, (int)((float)setting->size[0] + self->panel_width),
                          (int)setting->size[1]);
    }
}

/* The first scene file is seen as it says, and later models join it without moving the camera. */
void greet_arrivals(viewer *self)
{
    const actor *scene = find_scene_file(&self->world);
    uint32_t in_use = self->scene_camera;
    if (self->framed_arrivals == self->world.arrival_count) {
        return;
    }
    self->framed_arrivals = self->world.arrival_count;
    frame_box(self, world_reach(&self->world));
    self->scene_camera = scene ? in_use : 0;
    if (scene && !self->has_met_scene) {
        self->look.grid = false;
        self->scene_camera = 0;
        do {
            next_camera(self);
        } while (self->scene_camera && find_camera(self, &(uint32_t){0}) != scene);
        fit_window(self, &kiln_runtime_of(scene->scene)->environment);
    }
    self->has_met_scene = scene != NULL;
}

kiln_render_view view_of(viewer *self, const uint32_t size[2])
{
    kiln_aabb reach = world_reach(&self->world);
    kiln_render_view view = {
        .placement = camera_placement(&self->camera),
        .centre = kiln_aabb_centre(reach),
        .radius = 1.1 * kiln_aabb_radius(reach),
        .size = {size[0], size[1]},
        .ambient = self->look.has_ambient ? self->look.ambient : 0,
    };
    double far =
        kiln_length(kiln_subtract(kiln_column(&view.placement, 3), view.centre)) + 8 * view.radius;
    view.lens = (kiln_camera){.vertical_fov = (float)CAMERA_FIELD_OF_VIEW,
                              .near_plane = (float)fmax(self->camera.distance / 50, far / 1e5),
                              .far_plane = (float)far};
    memcpy(view.background, USUAL_BACKGROUND, sizeof view.background);
    const actor *scene = find_scene_file(&self->world);
    const kiln_environment *setting = scene ? &kiln_runtime_of(scene->scene)->environment : NULL;
    if (setting && setting->has_background) {
        memcpy(view.background, setting->background, sizeof setting->background);
    }
    view.lens.far_plane *= setting ? 1e6F : 1; /* for a sky box, and for what travels */

    uint32_t number = 0;
    actor *owner = find_camera(self, &number);
    if (!owner) {
        return view;
    }
    view = view_of_frame(owner->pose,
                         &(shot){.camera = camera_node(owner->scene, number), .zoom = 1}, &view, 0);
    view.local_eye =
        find_steering(owner, number) ? steered_mover(owner, number).position : view.local_eye;
    return view;
}

void frame_selection(viewer *self)
{
    const actor *chosen = self->world.selected;
    bool is_shown = chosen && chosen->scene;
    frame_box(self, is_shown ? actor_bounds(chosen) : world_reach(&self->world));
    if (is_shown && self->world.selected_node != KILN_NONE) {
        self->camera.target = kiln_column(&chosen->pose->world[self->world.selected_node], 3);
        self->camera.distance /= 2;
    }
}

void select_at(viewer *self, const double pointer[2])
{
    const kiln_render_view *view = &self->view;
    double half = self->size[1] / 2.0;
    double spread =
        view->lens.orthographic ? view->lens.half_height : tan(view->lens.vertical_fov / 2.0);
    kiln_vec3 aside = {(pointer[0] - ((double)self->size[0] + self->panel_width) / 2) / half *
                           spread,
                       (1 - pointer[1] / half) * spread, 0};
    kiln_vec3 origin = view->lens.orthographic ? aside : (kiln_vec3){0};
    kiln_vec3 way = kiln_add(kiln_subtract(aside, origin), (kiln_vec3){0, 0, -1});
    select_along(&self->world, kiln_transform_point(&view->placement, origin),
                 kiln_transform_vector(&view->placement, way));
}
