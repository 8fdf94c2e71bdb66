/* The grid, wireframes, normals and skeletons, which are drawn into the picture. */
#include "viewer.h"

enum { GRID_REACH = 20 };

typedef struct line_batch {
    viewer *viewer;
    KILN_LIST(float) points;
    bool failed;
} line_batch;

static void add_line(line_batch *batch, kiln_vec3 from, kiln_vec3 to)
{
    batch->failed = batch->failed || !KILN_RESERVE(&batch->viewer->ctx.scratch, &batch->points, 6);
    if (!batch->failed) {
        kiln_vec3_store_floats(from, batch->points.items + batch->points.count);
        kiln_vec3_store_floats(to, batch->points.items + batch->points.count + 3);
        batch->points.count += 6;
    }
}

static void stroke(line_batch *batch, kiln_lines style)
{
    style.points = batch->points.items;
    style.point_count = batch->points.count / 3;
    batch->failed = batch->failed ||
                    (style.point_count &&
                     !kiln_render_lines(batch->viewer->renderer, &batch->viewer->view, &style));
    batch->points.count = 0;
}

/* Its squares are a power of ten metres wide. */
static void draw_grid(line_batch *batch)
{
    const kiln_render_view *view = &batch->viewer->view;
    double step = pow(10, floor(log10(view->radius * 1.5)));
    double reach = step * fmin(ceil(3 * view->radius / step), GRID_REACH);
    kiln_vec3 middle = {step * nearbyint(view->centre.x / step), 0,
                        step * nearbyint(view->centre.z / step)};
    for (int i = -GRID_REACH; i <= GRID_REACH; i++) {
        if (fabs(i * step) < reach + step / 2) {
            add_line(batch, kiln_add(middle, (kiln_vec3){i * step, 0, -reach}),
                     kiln_add(middle, (kiln_vec3){i * step, 0, reach}));
            add_line(batch, kiln_add(middle, (kiln_vec3){-reach, 0, i * step}),
                     kiln_add(middle, (kiln_vec3){reach, 0, i * step}));
        }
    }
    stroke(batch, (kiln_lines){.color = {1, 1, 1, 0.14F}});
}

static void draw_surface(line_batch *batch, uint32_t node)
{
    viewer *self = batch->viewer;
    const kiln_mesh *mesh = &self->world.scene->meshes[self->world.scene->nodes[node].mesh];
    size_t size = 3 * (size_t)mesh->vertex_count;
    float *positions = kiln_alloc(&self->ctx.scratch, 2 * size, sizeof *positions);
    if (!positions || !kiln_pose_vertices(self->world.pose, node, positions, positions + size)) {
        batch->failed = true;
        return;
    }
    for (uint32_t i = 0; self->display.wireframe && i < mesh->primitive_count; i++) {
        const kiln_primitive *part = &mesh->primitives[i];
        const kiln_lines edges = {.points = positions,
                                  .point_count = mesh->vertex_count,
                                  .triangles = mesh->indices + part->first_index,
                                  .index_count = part->index_count,
                                  .color = {0.02F, 0.02F, 0.03F, 0.7F}};
        batch->failed |= part->topology == KILN_TRIANGLES &&
                         !kiln_render_lines(self->renderer, &self->view, &edges);
    }
    for (size_t i = 0; self->display.normals && mesh->normals && i < size; i += 3) {
        kiln_vec3 foot = kiln_vec3_of_floats(positions + i);
        add_line(batch, foot,
                 kiln_add(foot, kiln_scaled(kiln_vec3_of_floats(positions + size + i),
                                            self->camera.distance / 80)));
    }
    stroke(batch, (kiln_lines){.color = {0.3F, 0.9F, 1, 0.9F}});
    kiln_release(&self->ctx.scratch, positions, 2 * size * sizeof *positions);
}

/* In a model without skins, every node counts as a joint. */
static void draw_skeleton(line_batch *batch, const kiln_entity *entity, const bool *is_joint)
{
    const world *all = &batch->viewer->world;
    const uint32_t end = entity->first_node + entity->node_count;
    bool has_skin = false;
    for (uint32_t n = entity->first_node; n < end; n++) {
        has_skin |= is_joint[n];
    }
    for (uint32_t n = entity->first_node; n < end; n++) {
        uint32_t parent = all->scene->nodes[n].parent;
        if (parent >= entity->first_node && parent < end && (!has_skin || is_joint[parent])) {
            add_line(batch, kiln_column(&all->pose->world[parent], 3),
                     kiln_column(&all->pose->world[n], 3));
        }
    }
}

/* A model that has only motion shows its skeleton unasked. */
static void draw_skeletons(line_batch *batch)
{
    const world *all = &batch->viewer->world;
    bool *is_joint = kiln_alloc_zeroed(&batch->viewer->ctx.scratch, all->scene->node_count + 1U,
                                       sizeof *is_joint);
    for (uint32_t s = 0; is_joint && s < all->scene->skin_count; s++) {
        for (uint32_t i = 0; i < all->scene->skins[s].joint_count; i++) {
            is_joint[all->scene->skins[s].joints[i]] = true;
        }
    }
    for (uint32_t i = 0; is_joint && i < all->outline->entities.count; i++) {
        const kiln_entity *entity = entity_at(all, i);
        if (entity->model && (batch->viewer->display.skeleton ||
                              !(entity->model->has_meshes || entity->model->is_scene))) {
            draw_skeleton(batch, entity, is_joint);
        }
    }
    stroke(batch, (kiln_lines){.color = {0.5F, 1, 0.3F, 1}, .is_on_top = true});
}

bool draw_overlays(viewer *self)
{
    const kiln_scene *scene = self->world.scene;
    line_batch batch = {.viewer = self};
    if (self->display.grid) {
        draw_grid(&batch);
    }
    for (uint32_t n = 0;
         (self->display.wireframe || self->display.normals) && n < scene->node_count; n++) {
        if (scene->nodes[n].mesh != KILN_NONE && kiln_is_node_shown(scene, n)) {
            draw_surface(&batch, n);
        }
    }
    draw_skeletons(&batch);
    return !batch.failed;
}
