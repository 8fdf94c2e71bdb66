/* Which camera is looked through, and how the world maps to the window. */
#include "render/framing.h"
#include "viewer.h"

/* Keeps feet clear of the timeline. */
static const double MARGIN = 1.15;

/* Of the picture's width and height: the part in which a gizmo has room. */
static const float CLEAR_SHARE = 0.85F;

static uint32_t camera_node_in_use(const viewer *self)
{
    return self->scene_camera ? kiln_camera_node(self->world.scene, self->scene_camera - 1)
                              : KILN_NONE;
}

void next_camera(viewer *self)
{
    self->scene_camera++;
    self->scene_camera = camera_node_in_use(self) == KILN_NONE ? 0 : self->scene_camera;
}

void leave_scene_camera(viewer *self)
{
    if (camera_node_in_use(self) != KILN_NONE) {
        const kiln_matrix *matrix = &self->world.pose->world[camera_node_in_use(self)];
        double ahead = kiln_dot(kiln_subtract(kiln_column(matrix, 3), self->view.centre),
                                kiln_normalized(kiln_column(matrix, 2), (kiln_vec3){0}));
        self->camera.distance = ahead > self->view.radius / 20 ? ahead : self->camera.distance;
        place_camera_at(&self->camera, matrix);
    }
    self->scene_camera = 0;
}

static void frame_bounds(viewer *self, kiln_aabb bounds)
{
    double radius = kiln_aabb_is_empty(bounds) ? 3 : MARGIN * kiln_aabb_radius(bounds);
    self->scene_camera = 0;
    frame_sphere(&self->camera, kiln_aabb_centre(bounds), radius,
                 (double)self->layout.width / self->layout.height);
}

/* A scene file is first seen through its camera. Models that join it later leave the view alone. */
void frame_arrivals(viewer *self)
{
    const world *all = &self->world;
    const kiln_environment *environment = &kiln_runtime_of(all->scene)->environment;
    bool is_new = self->framed_document != all->open_count;
    if (self->framed_arrivals == all->arrival_count) {
        return;
    }
    self->framed_arrivals = all->arrival_count;
    self->framed_document = all->open_count;
    self->shows_gizmo = !is_new && all->document.path;
    if (is_new || !shows_scene_file(all)) {
        frame_bounds(self, all->bounds);
    }
    if (is_new) {
        self->display.grid = !shows_scene_file(all) || !all->outline->entities.count;
        self->display.ground = self->given->ground || !(self->given->no_ground ||
                                                        shows_scene_file(all) || self->environment);
        self->scene_camera = shows_scene_file(all) && kiln_camera_node(all->scene, 0) != KILN_NONE;
    }
    if (is_new && environment->size[0] && !self->given->size[0]) {
        glfwSetWindowSize(self->window, (int)((float)environment->size[0] + self->layout.left),
                          (int)((float)environment->size[1] + self->layout.top));
    }
}

kiln_render_view view_of(viewer *self, const uint32_t size[2])
{
    world *all = &self->world;
    const kiln_environment *environment = &kiln_runtime_of(all->scene)->environment;
    kiln_render_view view = {
        .camera_to_world = camera_to_world(&self->camera),
        .centre = kiln_aabb_centre(all->bounds),
        .radius = 1.1 * kiln_aabb_radius(all->bounds),
        .size = {size[0], size[1]},
        .environment = self->environment,
        .exposure = self->display.exposure,
        .has_ground = self->display.ground && !kiln_aabb_is_empty(all->bounds),
        .ground_height = all->bounds.min.y,
        .channel = self->display.channel,
        .ambient = self->display.has_ambient ? self->display.ambient : 0,
    };
    double far = kiln_length(kiln_subtract(kiln_column(&view.camera_to_world, 3), view.centre)) +
                 8 * fmax(view.radius, self->camera.distance);
    view.camera = (kiln_camera){.vertical_fov = (float)CAMERA_FIELD_OF_VIEW,
                                .near_plane = (float)fmax(self->camera.distance / 50, far / 1e5),
                                .far_plane = (float)far};
    memcpy(view.background, kiln_default_background, sizeof view.background);
    if (environment->has_background) {
        memcpy(view.background, environment->background, sizeof environment->background);
    }
    view.camera.far_plane *=
        shows_scene_file(all) ? 1e6F : 1; /* for a sky box, and for what travels */
    if (camera_node_in_use(self) == KILN_NONE) {
        self->scene_camera = 0;
        return view;
    }
    view = kiln_view_of_frame(
        all->pose, &(kiln_shot){.camera = camera_node_in_use(self), .zoom = 1}, &view, 0);
    if (find_steering(all, self->scene_camera - 1)) {
        view.local_eye = steered_kinematics(all, self->scene_camera - 1).position;
    }
    return view;
}

void frame_selection(viewer *self)
{
    const world *all = &self->world;
    const uint32_t node = selected_transform_node(all);
    kiln_aabb bounds = node == KILN_NONE ? all->bounds : entity_bounds(all, all->selected);
    leave_scene_camera(self);
    if (node != KILN_NONE && kiln_aabb_is_empty(bounds)) {
        self->camera.target = kiln_column(&all->pose->world[node], 3);
        return;
    }
    frame_bounds(self, bounds);
    if (all->selected_node != KILN_NONE) {
        self->camera.target = kiln_column(&all->pose->world[node], 3);
        self->camera.distance /= 2;
    }
}

void reveal_selection(viewer *self)
{
    const world *all = &self->world;
    const window_layout *layout = &self->layout;
    const kiln_vec3 origin = kiln_column(&all->pose->world[selected_transform_node(all)], 3);
    ui_point at;
    if (project(self, origin, &at) &&
        fabsf(at.x - layout->left - layout->width / 2) < CLEAR_SHARE * layout->width / 2 &&
        fabsf(at.y - layout->top - layout->height / 2) < CLEAR_SHARE * layout->height / 2) {
        return;
    }
    leave_scene_camera(self);
    const double distance = self->camera.distance;
    const kiln_aabb bounds = entity_bounds(all, all->selected);
    const double radius = kiln_length(kiln_subtract(origin, self->camera.target)) +
                          (kiln_aabb_is_empty(bounds) ? 0 : kiln_aabb_radius(bounds));
    frame_sphere(&self->camera, self->camera.target, MARGIN * radius,
                 (double)layout->width / layout->height);
    self->camera.distance = fmax(self->camera.distance, distance);
}

/* The size of one of the window's units in the camera's space, at a depth of 1. */
static kiln_vec3 unit_size(const viewer *self)
{
    const kiln_camera *own = &self->view.camera;
    double half = own->orthographic ? own->half_height : tan(own->vertical_fov / 2.0);
    double y = 2 * half / self->layout.height;
    return (kiln_vec3){self->view.keeps_aspect ? 2 * half * own->aspect / self->layout.width : y, y,
                       0};
}

pointer_ray ray_at(const viewer *self, const double pointer[2])
{
    const window_layout *layout = &self->layout;
    const kiln_vec3 aside = {(pointer[0] - layout->left - layout->width / 2) * unit_size(self).x,
                             (layout->top + layout->height / 2 - pointer[1]) * unit_size(self).y,
                             0};
    const kiln_vec3 origin = self->view.camera.orthographic ? aside : (kiln_vec3){0};
    const kiln_vec3 direction = kiln_add(kiln_subtract(aside, origin), (kiln_vec3){0, 0, -1});
    return (pointer_ray){
        kiln_transform_point(&self->view.camera_to_world, origin),
        kiln_normalized(kiln_transform_vector(&self->view.camera_to_world, direction), direction)};
}

static kiln_vec3 in_camera_space(const viewer *self, kiln_vec3 point)
{
    const kiln_matrix inverse = kiln_matrix_inverse(&self->view.camera_to_world);
    return kiln_transform_point(&inverse, point);
}

bool project(const viewer *self, kiln_vec3 point, ui_point *out)
{
    const double limit = 1e5; /* keeps lines to far-off points drawable */
    const window_layout *layout = &self->layout;
    const kiln_vec3 seen = in_camera_space(self, point);
    const double depth = self->view.camera.orthographic ? 1 : -seen.z;
    out->x = layout->left + layout->width / 2 +
             (float)kiln_clamp(seen.x / depth / unit_size(self).x, -limit, limit);
    out->y = layout->top + layout->height / 2 -
             (float)kiln_clamp(seen.y / depth / unit_size(self).y, -limit, limit);
    return -seen.z > self->view.camera.near_plane;
}

double unit_size_at(const viewer *self, kiln_vec3 point)
{
    return unit_size(self).y *
           (self->view.camera.orthographic ? 1 : fabs(in_camera_space(self, point).z));
}
