/* Every shape is made of patches: grids of points, with u to the right and v down. */
#include "mesh/shapes.h"

#include "base/maths.h"
#include "scene/store.h"

typedef struct point {
    kiln_vec3 position, normal;
} point;

typedef struct patch {
    point (*at)(const struct patch *self, double u, double v);
    uint32_t columns, rows;
    kiln_vec3 normal; /* the normal of a flat patch */
    double offset;    /* from the origin along that normal */
} patch;

typedef struct vertex_lists {
    kiln_arena *arena;
    double size;
    KILN_LIST(float) positions, normals, uvs;
    KILN_LIST(uint32_t) indices;
} vertex_lists;

/* Exact at the seam, so that the solid is closed. */
static kiln_vec3 on_circle(double revolutions)
{
    double angle = 2 * KILN_PI * (revolutions - floor(revolutions));
    return (kiln_vec3){-sin(angle), 0, -cos(angle)};
}

static kiln_vec3 at_height(kiln_vec3 v, double factor, double y)
{
    return (kiln_vec3){v.x * factor, y, v.z * factor};
}

static point on_square(const patch *self, double u, double v)
{
    kiln_vec3 up = self->normal.y == 0 ? (kiln_vec3){0, 1, 0} : (kiln_vec3){0, 0, -self->normal.y};
    kiln_vec3 across =
        kiln_add(kiln_scaled(kiln_cross(up, self->normal), u - 0.5), kiln_scaled(up, 0.5 - v));
    return (point){kiln_add(across, kiln_scaled(self->normal, self->offset)), self->normal};
}

static point on_disc(const patch *self, double u, double v)
{
    return (point){
        at_height(on_circle(u), 0.5 * (self->normal.y > 0 ? v : 1 - v), 0.5 * self->normal.y),
        self->normal};
}

static point on_sphere(const patch *self, double u, double v)
{
    (void)self;
    kiln_vec3 normal = at_height(on_circle(u), v < 1 ? sin(KILN_PI * v) : 0, cos(KILN_PI * v));
    return (point){kiln_scaled(normal, 0.5), normal};
}

static point on_cylinder(const patch *self, double u, double v)
{
    (void)self;
    return (point){at_height(on_circle(u), 0.5, 0.5 - v), on_circle(u)};
}

static point on_cone(const patch *self, double u, double v)
{
    (void)self;
    return (point){at_height(on_circle(u), 0.5 * v, 0.5 - v),
                   kiln_scaled(at_height(on_circle(u), 2, 1), 1 / sqrt(5))};
}

static point on_torus(const patch *self, double u, double v)
{
    (void)self;
    kiln_vec3 normal = at_height(on_circle(u), on_circle(v).z, -on_circle(v).x);
    return (point){kiln_add(kiln_scaled(on_circle(u), 0.375), kiln_scaled(normal, 0.125)), normal};
}

static bool add_point(vertex_lists *out, const patch *each, double u, double v)
{
    point here = each->at(each, u, v);
    bool is_disc = each->at == on_disc; /* a disc has planar UVs, not polar ones */
    if (!KILN_RESERVE(out->arena, &out->positions, 3) ||
        !KILN_RESERVE(out->arena, &out->normals, 3)) {
        return false;
    }
    kiln_vec3_store_floats(kiln_scaled(here.position, out->size),
                           out->positions.items + out->positions.count);
    kiln_vec3_store_floats(here.normal, out->normals.items + out->normals.count);
    out->positions.count += 3;
    out->normals.count += 3;
    return KILN_APPEND(out->arena, &out->uvs, (float)(is_disc ? 0.5 + here.position.x : u)) &&
           KILN_APPEND(out->arena, &out->uvs,
                       (float)(is_disc ? 0.5 + here.position.z * here.normal.y : v));
}

/* Leaves out the triangles that have no area, at poles and tips. */
static bool add_triangle(vertex_lists *out, uint32_t a, uint32_t b, uint32_t c)
{
    const float *points = out->positions.items;
    kiln_vec3 normal = kiln_triangle_normal(kiln_vec3_of_floats(points + 3 * (size_t)a),
                                            kiln_vec3_of_floats(points + 3 * (size_t)b),
                                            kiln_vec3_of_floats(points + 3 * (size_t)c));
    return kiln_length(normal) == 0 ||
           (KILN_APPEND(out->arena, &out->indices, a) &&
            KILN_APPEND(out->arena, &out->indices, b) && KILN_APPEND(out->arena, &out->indices, c));
}

static bool add_patch(vertex_lists *out, patch each)
{
    bool ok = true;
    for (uint32_t row = 0; row <= each.rows; row++) {
        for (uint32_t column = 0; ok && column <= each.columns; column++) {
            uint32_t last = (uint32_t)(out->positions.count / 3);
            uint32_t above = last - each.columns - 1;
            ok = add_point(out, &each, (double)column / each.columns, (double)row / each.rows) &&
                 (!row || !column ||
                  (add_triangle(out, above - 1, last - 1, last) &&
                   add_triangle(out, above - 1, last, above)));
        }
    }
    return ok;
}

static bool add_patches(vertex_lists *out, kiln_shape_kind shape, uint32_t n)
{
    static const kiln_vec3 sides[] = {{0, 1, 0},  {0, -1, 0}, {1, 0, 0},
                                      {-1, 0, 0}, {0, 0, 1},  {0, 0, -1}};
    const patch top = {on_disc, n, 1, sides[0], 0};
    const patch bottom = {on_disc, n, 1, sides[1], 0};
    bool ok = true;
    switch (shape) {
    case KILN_SPHERE:
        return add_patch(out, (patch){.at = on_sphere, .columns = n, .rows = (n + 1) / 2});
    case KILN_CYLINDER:
        return add_patch(out, (patch){.at = on_cylinder, .columns = n, .rows = 1}) &&
               add_patch(out, top) && add_patch(out, bottom);
    case KILN_CONE: /* several rows, since one shades badly towards the tip */
        return add_patch(out, (patch){.at = on_cone, .columns = n, .rows = (n + 3) / 4}) &&
               add_patch(out, bottom);
    case KILN_TORUS:
        return add_patch(out, (patch){.at = on_torus, .columns = n, .rows = n < 6 ? 3 : n / 2});
    case KILN_PLANE:
        return add_patch(out, (patch){on_square, n, n, sides[0], 0});
    default:
        for (size_t i = 0; ok && i < KILN_COUNT_OF(sides); i++) {
            ok = add_patch(out, (patch){on_square, n, n, sides[i], 0.5});
        }
        return ok;
    }
}

const char *kiln_shape_name(kiln_shape_kind shape)
{
    static const char *const names[] = {"cube", "sphere", "cylinder", "cone", "torus", "plane"};
    return (unsigned)shape < KILN_SHAPE_COUNT ? names[shape] : NULL;
}

bool kiln_shape_is_round(kiln_shape_kind shape)
{
    return shape != KILN_CUBE && shape != KILN_PLANE;
}

static bool add_shape(kiln_context *ctx, kiln_scene *scene, kiln_shape_kind shape, double size,
                      uint32_t segments)
{
    if (!kiln_shape_name(shape)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the shape must be one of kiln_shape_kind");
    }
    uint32_t fewest = kiln_shape_is_round(shape) ? 3 : 1;
    if (segments < fewest || segments > KILN_MAX_SEGMENTS) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "a %s takes %u to %d segments", ctx->name, fewest, KILN_MAX_SEGMENTS);
    }
    if (!(size >= 1e-9 && size <= 1e9)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the size must be 1e-9 to 1e9 metres");
    }
    vertex_lists out = {.arena = &ctx->scratch, .size = size};
    if (kiln_add_node(scene, ctx->name, KILN_NONE) == KILN_NONE ||
        kiln_add_material(scene, ctx->name) == KILN_NONE || !add_patches(&out, shape, segments)) {
        return false;
    }
    kiln_material *material = scene->materials;
    material->base_color[0] = material->base_color[1] = material->base_color[2] =
        material->roughness = 0.6F;
    material->metallic = 0;
    const kiln_polygons polygons = {.name = ctx->name,
                                    .positions = out.positions.items,
                                    .normals = out.normals.items,
                                    .uvs = out.uvs.items,
                                    .indices = out.indices.items,
                                    .vertex_count = (uint32_t)(out.positions.count / 3),
                                    .face_count = (uint32_t)(out.indices.count / 3)};
    scene->nodes[0].mesh = kiln_add_mesh(scene, &polygons, 0, &ctx->error);
    return scene->nodes[0].mesh != KILN_NONE;
}

kiln_scene *kiln_make_shape(kiln_shape_kind shape, double size, uint32_t segments, kiln_error *err)
{
    kiln_scene *scene = kiln_scene_create(NULL);
    const char *name = kiln_shape_name(shape) ? kiln_shape_name(shape) : "<shape>";
    if (!scene) {
        kiln_report_no_memory(name, 0, err);
        return NULL;
    }
    kiln_context ctx;
    kiln_context_start_for(&ctx, name, scene);
    uint32_t default_segments = kiln_shape_is_round(shape) ? 32 : 1;
    if (!kiln_context_finish(
            &ctx, add_shape(&ctx, scene, shape, size, segments ? segments : default_segments),
            err)) {
        kiln_scene_free(scene);
        return NULL;
    }
    return scene;
}
