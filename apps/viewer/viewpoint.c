/* Which camera is looked through, and what it sees. */
#include "framing.h"
#include "viewer.h"

/* Keeps feet clear of the messages at the bottom. */
static const double MARGIN = 1.1;

/* Returns the pose that holds the scene's camera in use, or NULL. */
static const kiln_pose *find_camera(const viewer *self, uint32_t *node)
{
    uint32_t count = 0;
    for (size_t i = 0; self->scene_camera && i < self->world.actors.count; i++) {
        const actor *each = self->world.actors.items[i];
        for (*node = 0; each->scene && *node < each->scene->node_count; ++*node) {
            if (each->scene->nodes[*node].camera != KILN_NONE && ++count == self->scene_camera) {
                return each->pose;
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
    uint32_t node = 0;
    const kiln_pose *pose = find_camera(self, &node);
    if (pose) {
        place_camera_at(&self->camera, &pose->world[node]);
    }
    self->scene_camera = 0;
}

kiln_view view_of(viewer *self, const uint32_t size[2])
{
    box reach = world_reach(&self->world);
    kiln_view view = {
        .placement = camera_placement(&self->camera),
        .centre = box_centre(reach),
        .radius = 1.1 * box_radius(reach),
        .size = {size[0], size[1]},
        .background = {0.29F, 0.314F, 0.353F, 1},
        .ambient = self->look.has_ambient ? self->look.ambient : 0,
    };
    double far =
        kiln_length(kiln_subtract(kiln_column(&view.placement, 3), view.centre)) + 8 * view.radius;
    view.lens = (kiln_camera){.vertical_fov = (float)CAMERA_FIELD_OF_VIEW,
                              .near_plane = (float)fmax(self->camera.distance / 50, far / 1e5),
                              .far_plane = (float)far};
    shot through = {.zoom = 1};
    const kiln_pose *pose = find_camera(self, &through.camera);
    return pose ? view_of_frame(pose, &through, &view, 0) : view;
}

void frame_box(viewer *self, box bounds)
{
    self->scene_camera = 0;
    frame_sphere(&self->camera, box_centre(bounds), MARGIN * box_radius(bounds),
                 fmax((double)self->size[0] - self->panel_width, 1) / fmax(self->size[1], 1));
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
    const kiln_view *view = &self->view;
    double half = self->size[1] / 2.0;
    double spread =
        view->lens.orthographic ? view->lens.half_height : tan(view->lens.vertical_fov / 2.0);
    kiln_vec3 aside = {(pointer[0] - ((double)self->size[0] + self->panel_width) / 2) / half *
                           spread,
                       (1 - pointer[1] / half) * spread, 0};
    kiln_vec3 origin = view->lens.orthographic ? aside : (kiln_vec3){0};
    kiln_vec3 way = kiln_add(kiln_subtract(aside, origin), (kiln_vec3){0, 0, -1});
    select_along(&self->world, kiln_apply_to_point(&view->placement, origin),
                 kiln_apply_to_vector(&view->placement, way));
}
