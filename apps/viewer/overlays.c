/* The grid, wireframes, normals, skeletons and the selection's mark. */
#include "scene/hierarchy.h"
#include "viewer.h"

enum { GRID_REACH = 20 };

typedef struct pen {
    viewer *viewer;
    KILN_LIST(float) points;
    bool failed;
} pen;

static void add_line(pen *p, kiln_vec3 from, kiln_vec3 to)
{
    p->failed = p->failed || !KILN_RESERVE(&p->viewer->ctx.scratch, &p->points, 6);
    if (!p->failed) {
        kiln_vec3_store_floats(from, p->points.items + p->points.count);
        kiln_vec3_store_floats(to, p->points.items + p->points.count + 3);
        p->points.count += 6;
    }
}

static void stroke(pen *p, kiln_lines style)
{
    style.points = p->points.items;
    style.point_count = p->points.count / 3;
    p->failed = p->failed || (style.point_count &&
                              !kiln_render_lines(p->viewer->renderer, &p->viewer->view, &style));
    p->points.count = 0;
}

/* Its squares are a power of ten metres wide. */
static void draw_grid(pen *p)
{
    const kiln_render_view *view = &p->viewer->view;
    double step = pow(10, floor(log10(view->radius * 1.5)));
    double reach = step * fmin(ceil(3 * view->radius / step), GRID_REACH);
    kiln_vec3 middle = {step * nearbyint(view->centre.x / step), 0,
                        step * nearbyint(view->centre.z / step)};
    for (int i = -GRID_REACH; i <= GRID_REACH; i++) {
        if (fabs(i * step) < reach + step / 2) {
            add_line(p, kiln_add(middle, (kiln_vec3){i * step, 0, -reach}),
                     kiln_add(middle, (kiln_vec3){i * step, 0, reach}));
            add_line(p, kiln_add(middle, (kiln_vec3){-reach, 0, i * step}),
                     kiln_add(middle, (kiln_vec3){reach, 0, i * step}));
        }
    }
    stroke(p, (kiln_lines){.color = {1, 1, 1, 0.14F}});
}

static void draw_surface(pen *p, const actor *shown, uint32_t node)
{
    viewer *self = p->viewer;
    const kiln_mesh *mesh = &shown->scene->meshes[shown->scene->nodes[node].mesh];
    size_t size = 3 * (size_t)mesh->vertex_count;
    float *positions = kiln_alloc(&self->ctx.scratch, 2 * size, sizeof *positions);
    if (!positions || !kiln_pose_vertices(shown->pose, node, positions, positions + size)) {
        p->failed = true;
        return;
    }
    for (uint32_t i = 0; self->look.wireframe && i < mesh->primitive_count; i++) {
        const kiln_primitive *part = &mesh->primitives[i];
        const kiln_lines edges = {
            positions,         mesh->vertex_count,          mesh->indices + part->first_index,
            part->index_count, {0.02F, 0.02F, 0.03F, 0.7F}, false};
        p->failed |= part->topology == KILN_TRIANGLES &&
                     !kiln_render_lines(self->renderer, &self->view, &edges);
    }
    for (size_t i = 0; self->look.normals && mesh->normals && i < size; i += 3) {
        kiln_vec3 foot = kiln_vec3_of_floats(positions + i);
        add_line(p, foot,
                 kiln_add(foot, kiln_scaled(kiln_vec3_of_floats(positions + size + i),
                                            self->camera.distance / 80)));
    }
    stroke(p, (kiln_lines){.color = {0.3F, 0.9F, 1, 0.9F}});
    kiln_release(&self->ctx.scratch, positions, 2 * size * sizeof *positions);
}

/* Without skins, every node counts as a joint. */
static void draw_skeleton(pen *p, const actor *shown)
{
    const kiln_scene *scene = shown->scene;
    bool *is_joint =
        kiln_alloc_zeroed(&p->viewer->ctx.scratch, scene->node_count + 1U, sizeof *is_joint);
    for (uint32_t s = 0; is_joint && s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            is_joint[scene->skins[s].joints[i]] = true;
        }
    }
    for (uint32_t n = 0; is_joint && n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        if (parent != KILN_NONE && (!scene->skin_count || is_joint[parent])) {
            add_line(p, kiln_column(&shown->pose->world[parent], 3),
                     kiln_column(&shown->pose->world[n], 3));
        }
    }
    stroke(p, (kiln_lines){.color = {0.5F, 1, 0.3F, 1}, .is_on_top = true});
}

/* A node gets its axes. A model among others gets an outline on the ground below it. */
static void mark_selection(pen *p, const world *all)
{
    if (all->selected_node != KILN_NONE) {
        const kiln_matrix *matrix = &all->selected->pose->world[all->selected_node];
        for (size_t axis = 0; axis < 3; axis++) {
            kiln_lines style = {.color = {0.2F, 0.2F, 0.2F, 1}, .is_on_top = true};
            kiln_vec3 way = kiln_normalized(kiln_column(matrix, axis), (kiln_vec3){0});
            style.color[axis] = 1;
            add_line(p, kiln_column(matrix, 3),
                     kiln_add(kiln_column(matrix, 3),
                              kiln_scaled(way, p->viewer->camera.distance / 12)));
            stroke(p, style);
        }
    } else if (all->actors.count > 1) {
        kiln_aabb b = actor_reach(all->selected);
        const kiln_vec3 corners[] = {b.min,
                                     {b.max.x, b.min.y, b.min.z},
                                     {b.max.x, b.min.y, b.max.z},
                                     {b.min.x, b.min.y, b.max.z}};
        for (size_t i = 0; !kiln_aabb_is_empty(b) && i < 4; i++) {
            add_line(p, corners[i], corners[(i + 1) % 4]);
            add_line(p, corners[i],
                     kiln_add(corners[i], (kiln_vec3){0, kiln_aabb_radius(b) / 8, 0}));
        }
        stroke(p, (kiln_lines){.color = {1, 0.65F, 0.15F, 1}});
    }
}

bool draw_overlays(viewer *self)
{
    pen p = {.viewer = self};
    if (self->look.grid) {
        draw_grid(&p);
    }
    for (size_t i = 0; i < self->world.actors.count; i++) {
        const actor *each = self->world.actors.items[i];
        bool needs_vertices = each->scene && (self->look.wireframe || self->look.normals);
        const bool *hidden =
            needs_vertices ? kiln_hidden_nodes(&self->ctx.scratch, each->scene) : NULL;
        for (uint32_t n = 0; hidden && n < each->scene->node_count; n++) {
            if (!hidden[n] && each->scene->nodes[n].mesh != KILN_NONE) {
                draw_surface(&p, each, n);
            }
        }
        if (each->scene &&
            (self->look.skeleton || !(each->scene->mesh_count || kiln_runtime_of(each->scene)))) {
            draw_skeleton(&p, each);
        }
    }
    if (self->world.selected && self->world.selected->scene) {
        mark_selection(&p, &self->world);
    }
    return !p.failed;
}
