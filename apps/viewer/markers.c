/* Markers for what has no mesh to click on, and the box around the selection. */
#include "viewer.h"

enum { MARKER_RADIUS = 11, MAX_MARKERS = 500 };

static const uint32_t SELECTED = 0xFFA626FF;
static const uint32_t OUTLINE = 0x14161AD0;

typedef enum marker_kind { NO_MARKER, LIGHT_MARKER, CAMERA_MARKER, SOUND_MARKER } marker_kind;

static marker_kind find_marker(const viewer *self, uint32_t entity, ui_point *at)
{
    const world *all = &self->world;
    const kiln_entity *each = entity_at(all, entity);
    const kiln_node *node = &all->scene->nodes[each->node];
    marker_kind kind = node->camera == KILN_NONE ? NO_MARKER : CAMERA_MARKER;
    kind = node->light == KILN_NONE ? kind : LIGHT_MARKER;
    if (!kind && !each->model && kiln_tree_get(each->keys, "sound")) {
        kind = SOUND_MARKER;
    }
    bool is_seen = kind && self->shows_markers && kiln_is_node_shown(all->scene, each->node) &&
                   project(self, kiln_column(&all->pose->world[each->node], 3), at);
    return is_seen ? kind : NO_MARKER;
}

static void draw_world_line(const viewer *self, kiln_vec3 from, kiln_vec3 to, uint32_t color)
{
    ui_point ends[2];
    if (project(self, from, &ends[0]) && project(self, to, &ends[1])) {
        ui_draw_line(ends[0], ends[1], color, 1.5F * self->scale);
    }
}

/* The edges of a pyramid along the node's -Z, whose base has these half sizes at a distance of 1.
 */
static void draw_pyramid(const viewer *self, uint32_t node, double x, double y, uint32_t color)
{
    const kiln_matrix *matrix = &self->world.pose->world[node];
    const kiln_vec3 tip = kiln_column(matrix, 3);
    const double length = 70 * self->scale * unit_size_at(self, tip);
    kiln_vec3 corners[4];
    for (size_t i = 0; i < 4; i++) {
        kiln_vec3 local = {i == 1 || i == 2 ? x : -x, i < 2 ? y : -y, -1};
        corners[i] = kiln_add(
            tip, kiln_scaled(kiln_normalized(kiln_transform_vector(matrix, local), local), length));
    }
    for (size_t i = 0; i < 4; i++) {
        draw_world_line(self, tip, corners[i], color);
        draw_world_line(self, corners[i], corners[(i + 1) % 4], color);
    }
}

static ui_point offset(ui_point at, float scale, double x, double y)
{
    return (ui_point){at.x + scale * (float)x, at.y + scale * (float)y};
}

static void draw_icon(marker_kind kind, ui_point at, float scale, uint32_t color)
{
    ui_draw_disc(at, MARKER_RADIUS * scale, OUTLINE);
    if (kind == LIGHT_MARKER) {
        ui_draw_disc(at, 3.5F * scale, color);
        for (int i = 0; i < 8; i++) {
            const double x = cos(i * KILN_PI / 4);
            const double y = sin(i * KILN_PI / 4);
            ui_draw_line(offset(at, scale, 5.5 * x - 0.5, 5.5 * y - 0.5),
                         offset(at, scale, 8.5 * x - 0.5, 8.5 * y - 0.5), color, scale);
        }
        return;
    }
    const double right = kind == CAMERA_MARKER ? 2 : -2;
    const double flare = kind == CAMERA_MARKER ? 4 : 7;
    const double half = kind == CAMERA_MARKER ? 4 : 2.5;
    const ui_point body[] = {offset(at, scale, -7, -half), offset(at, scale, right, -half),
                             offset(at, scale, right, half), offset(at, scale, -7, half)};
    const ui_point cone[] = {offset(at, scale, right - 2, 0), offset(at, scale, right + 5, -flare),
                             offset(at, scale, right + 5, flare)};
    ui_draw_polygon(body, KILN_COUNT_OF(body), color);
    ui_draw_polygon(cone, KILN_COUNT_OF(cone), color);
}

static void draw_marker(const viewer *self, uint32_t entity, marker_kind kind, ui_point at)
{
    const kiln_scene *scene = self->world.scene;
    const uint32_t node = entity_at(&self->world, entity)->node;
    const uint32_t color = entity == self->world.selected
                               ? SELECTED
                               : (kind == LIGHT_MARKER ? 0xFFE9A8FF : 0xDCE4F0FF);
    if (kind == LIGHT_MARKER && scene->lights[scene->nodes[node].light].kind != KILN_LIGHT_POINT) {
        const kiln_light *light = &scene->lights[scene->nodes[node].light];
        const double spread =
            light->kind == KILN_LIGHT_SPOT ? tan(fmin(light->outer_angle, 1.5)) / sqrt(2) : 0;
        draw_pyramid(self, node, spread, spread, color & 0xFFFFFFA0);
    } else if (kind == CAMERA_MARKER) {
        const kiln_camera *lens = &scene->cameras[scene->nodes[node].camera];
        const double spread = lens->orthographic ? 0 : tan(lens->vertical_fov / 2.0);
        draw_pyramid(self, node, 1.5 * spread, spread, color & 0xFFFFFFA0);
    }
    draw_icon(kind, at, self->scale, color);
}

/* Only the corners are drawn, which leaves the model clear. */
static void draw_selection_box(const viewer *self)
{
    const kiln_aabb box = entity_bounds(&self->world, self->world.selected);
    kiln_vec3 corners[8];
    for (size_t i = 0; i < 8; i++) {
        corners[i] = (kiln_vec3){i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y,
                                 i & 4 ? box.max.z : box.min.z};
    }
    for (size_t i = 0; !kiln_aabb_is_empty(box) && i < 3 * KILN_COUNT_OF(corners); i++) {
        const kiln_vec3 from = corners[i / 3];
        const kiln_vec3 edge = kiln_subtract(corners[i / 3 ^ 1U << i % 3], from);
        draw_world_line(self, from, kiln_add(from, kiln_scaled(edge, 0.2)), SELECTED);
    }
}

void draw_markers(viewer *self)
{
    const world *all = &self->world;
    size_t count = 0;
    if (all->selected != KILN_NONE && (self->shows_gizmo || all->outline->entities.count > 1)) {
        draw_selection_box(self);
    }
    for (uint32_t i = 0; i < all->outline->entities.count && count < MAX_MARKERS; i++) {
        ui_point at;
        marker_kind kind = find_marker(self, i, &at);
        if (kind) {
            draw_marker(self, i, kind, at);
            count++;
        }
    }
}

void select_at(viewer *self, const double pointer[2])
{
    world *all = &self->world;
    uint32_t picked = KILN_NONE;
    double nearest = MARKER_RADIUS * self->scale;
    finish_loading(all);
    for (uint32_t i = 0; i < all->outline->entities.count; i++) {
        ui_point at;
        if (find_marker(self, i, &at) && hypot(at.x - pointer[0], at.y - pointer[1]) <= nearest) {
            nearest = hypot(at.x - pointer[0], at.y - pointer[1]);
            picked = i;
        }
    }
    const pointer_ray ray = ray_at(self, pointer);
    select_by_click(all,
                    picked == KILN_NONE ? pick_entity(all, ray.origin, ray.direction) : picked);
    self->shows_gizmo = true;
}
