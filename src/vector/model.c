#include "vector/model.h"
#include "scene/hierarchy.h"

#include "anim/pose.h"
#include "scene/instances.h"
#include "scene/runtime.h"
#include "scene/store.h"

/* Keeps the indices of triangle sides and BVH nodes within 32 bits. */
enum { MAX_ITEMS = 1 << 29 };

static const double MIN_BLENDED_OPACITY = 0.25;
static const kiln_surface_color BONE_COLOR = {.emissive = {0.05F, 0.12F, 0.35F}};

typedef struct flattener {
    kiln_context *ctx;
    const kiln_pose *pose;
    const bool *hidden;
    kiln_texture_cache *cache;
    size_t translucent_count;
    kiln_vector_model *model;
} flattener;

static const kiln_mesh *shown_mesh(const flattener *self, uint32_t node)
{
    const kiln_scene *scene = self->pose->scene;
    uint32_t mesh = scene->nodes[node].mesh;
    return mesh == KILN_NONE || self->hidden[node] || kiln_is_sky_box(scene, mesh)
               ? NULL
               : &scene->meshes[mesh];
}

static bool allocate_model(flattener *self)
{
    size_t vertices = 0;
    size_t indices = 0;
    for (uint32_t node = 0; node < self->pose->scene->node_count; node++) {
        const kiln_mesh *mesh = shown_mesh(self, node);
        vertices += mesh ? mesh->vertex_count : 0;
        indices += mesh ? mesh->index_count : 0;
    }
    vertices += self->pose->scene->node_count; /* in case bones are drawn */
    if (vertices > MAX_ITEMS || indices > MAX_ITEMS) {
        return kiln_fail(self->ctx, KILN_ERROR_LIMIT, kiln_in_file(self->ctx->name),
                         "places %zu vertices and %zu corners, but a drawing takes %d of each",
                         vertices, indices, MAX_ITEMS);
    }
    kiln_arena *scratch = &self->ctx->scratch;
    kiln_vector_model *model = self->model;
    model->positions = kiln_alloc(scratch, vertices, 3 * sizeof(float));
    model->normals = kiln_alloc_zeroed(scratch, vertices, 3 * sizeof(float));
    model->is_used = kiln_alloc_zeroed(scratch, vertices, sizeof(bool));
    return model->positions && model->normals && model->is_used &&
           KILN_RESERVE(scratch, &model->triangles, indices / 3);
}

static bool is_opaque_enough(flattener *self, const kiln_surface *surface, double opacity)
{
    const kiln_material *material = surface->material;
    if (material && material->alpha_mode == KILN_ALPHA_MASK) {
        /* A foliage card is mostly transparent, but should still be drawn. */
        bool has_holes = surface->base.texture || surface->opacity.texture;
        self->translucent_count += has_holes && opacity < 0.99;
        return opacity >= material->alpha_cutoff * (has_holes ? 0.5 : 1);
    }
    self->translucent_count += opacity < 0.99;
    return opacity >= MIN_BLENDED_OPACITY;
}

/* Gives KILN_NONE for a surface of one colour. */
static bool add_varying_surface(flattener *self, const kiln_surface *surface, uint32_t *varying)
{
    kiln_vector_model *model = self->model;
    *varying = kiln_surface_varies(surface) ? (uint32_t)model->varying_surfaces.count : KILN_NONE;
    return *varying == KILN_NONE ||
           KILN_APPEND(&self->ctx->scratch, &model->varying_surfaces,
                       (kiln_surface_instance){*surface, model->vertex_count});
}

static bool gather_primitive(flattener *self, const kiln_mesh *mesh,
                             const kiln_primitive *primitive, bool is_mirrored)
{
    kiln_vector_model *model = self->model;
    kiln_arena *scratch = &self->ctx->scratch;
    uint32_t corners = kiln_corners_per_element(primitive->topology);
    kiln_surface surface;
    uint32_t varying = KILN_NONE;
    if (!kiln_resolve_surface(self->cache, mesh, primitive, &surface) ||
        !add_varying_surface(self, &surface, &varying)) {
        return false;
    }
    for (uint32_t i = 0; i < primitive->index_count; i += corners) {
        const uint32_t *indices = mesh->indices + primitive->first_index + i;
        kiln_element element = {
            .vertices = {indices[0], indices[1 % corners], indices[2 % corners]},
            .varying = varying};
        if (is_mirrored && corners == 3) {
            element.vertices[1] = indices[2];
            element.vertices[2] = indices[1];
        }
        if (!is_opaque_enough(self, &surface,
                              kiln_mean_color(&surface, element.vertices, &element.unshaded))) {
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            element.vertices[k] += model->vertex_count;
            model->is_used[element.vertices[k]] = true;
        }
        if (corners == 3 ? !KILN_APPEND(scratch, &model->triangles, element)
                         : !KILN_APPEND(scratch, &model->lines, element)) {
            return false;
        }
    }
    return true;
}

static bool gather_node(flattener *self, uint32_t node, const kiln_mesh *mesh)
{
    kiln_vector_model *model = self->model;
    size_t first = 3 * (size_t)model->vertex_count;
    bool ok =
        kiln_pose_vertices(self->pose, node, model->positions + first, model->normals + first) &&
        kiln_check_float_range(self->ctx, &self->pose->scene->nodes[node], model->positions + first,
                               3 * (size_t)mesh->vertex_count);
    bool is_mirrored = kiln_pose_is_mirrored(self->pose, node);
    for (uint32_t i = 0; ok && i < mesh->primitive_count; i++) {
        ok = gather_primitive(self, mesh, &mesh->primitives[i], is_mirrored);
    }
    model->vertex_count += mesh->vertex_count;
    return ok;
}

/* Draws a line from each node to its parent, for a file without meshes such as a clip. Rigs are
 * often hidden, so hidden nodes are drawn too. */
static bool gather_bones(flattener *self)
{
    const kiln_scene *scene = self->pose->scene;
    kiln_vector_model *model = self->model;
    model->vertex_count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        float *position = model->positions + 3 * (size_t)model->vertex_count++;
        kiln_vec3_store_floats(kiln_column(&self->pose->world[i], 3), position);
        if (!kiln_check_float_range(self->ctx, node, position, 3)) {
            return false;
        }
        if ((self->hidden[i] && scene->mesh_count) || node->parent == KILN_NONE ||
            node->camera != KILN_NONE || node->light != KILN_NONE) {
            continue;
        }
        kiln_element bone = {{node->parent, i, i}, KILN_NONE, BONE_COLOR};
        kiln_element joint = {{i, i, i}, KILN_NONE, BONE_COLOR};
        model->is_used[node->parent] = model->is_used[i] = true;
        if (!KILN_APPEND(&self->ctx->scratch, &model->lines, bone) ||
            !KILN_APPEND(&self->ctx->scratch, &model->lines, joint)) {
            return false;
        }
    }
    return true;
}

static bool is_empty(const kiln_vector_model *model)
{
    return !model->triangles.count && !model->lines.count;
}

/* Finds the bounds of all that is drawn, and of the part that the picture is framed on. */
static bool measure(kiln_arena *scratch, kiln_vector_model *model)
{
    float *points = kiln_alloc(scratch, model->vertex_count, 3 * sizeof *points);
    size_t count = 0;
    if (!points) {
        return false;
    }
    for (size_t v = 0; v < model->vertex_count; v++) {
        if (model->is_used[v]) {
            memcpy(points + 3 * count++, model->positions + 3 * v, 3 * sizeof *points);
        }
    }
    model->subject = kiln_subject_aabb(points, count);
    model->centre = kiln_aabb_centre(model->subject);
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 point = kiln_vec3_of_floats(points + 3 * i);
        double distance = kiln_length(kiln_subtract(point, model->centre));
        model->outer_radius = fmax(model->outer_radius, distance);
        if (kiln_aabb_contains(model->subject, point)) {
            model->radius = fmax(model->radius, distance);
        }
    }
    model->outer_radius = model->outer_radius > 0 ? model->outer_radius : 1;
    model->radius = model->radius > 0 ? model->radius : model->outer_radius;
    kiln_release(scratch, points, (size_t)model->vertex_count * 3 * sizeof *points);
    return true;
}

/* An instance costs a drawing about ten times what it costs a converter or the renderer. */
static bool check_instances(kiln_context *ctx, const kiln_scene *scene, kiln_vector_model *model)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        model->stored_face_count += scene->meshes[i].index_count / 3;
    }
    return kiln_count_instanced(&ctx->scratch, scene, &count) &&
           (count <= ctx->limits.instanced / 10 ||
            kiln_fail(
                ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                "repeated meshes add %.0f vertices and triangles, but a drawing takes a tenth "
                "of the instanced limit of %u",
                (double)count, ctx->limits.instanced));
}

bool kiln_flatten_scene(kiln_context *ctx, const kiln_pose *pose, const float *color,
                        kiln_vector_model *out)
{
    *out = (kiln_vector_model){0};
    flattener self = {ctx, pose, kiln_hidden_nodes(&ctx->scratch, pose->scene),
                      kiln_create_texture_cache(ctx, pose->scene, color), .model = out};
    if (!check_instances(ctx, pose->scene, out) || !self.hidden || !self.cache ||
        !allocate_model(&self)) {
        return false;
    }
    for (uint32_t node = 0; node < pose->scene->node_count; node++) {
        const kiln_mesh *mesh = shown_mesh(&self, node);
        if (mesh && !gather_node(&self, node, mesh)) {
            return false;
        }
    }
    if (is_empty(out) && !gather_bones(&self)) {
        return false;
    }
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
                    self.translucent_count,
                    "a translucent face is drawn opaque, or left out if it is nearly clear");
    if (is_empty(out)) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "has nothing to draw: no visible face, line, point or bone");
    }
    return measure(&ctx->scratch, out);
}
