/* kiln_add_mesh(): the public entry to the mesh builder. */
#include "mesh/builder.h"
#include "scene/store.h"

static bool check_faces(kiln_context *ctx, const kiln_polygons *polygons)
{
    kiln_place place = kiln_in_file(ctx->name);
    if (!polygons->positions || !polygons->indices || !polygons->face_count ||
        (polygons->influence_count && !(polygons->joints && polygons->weights))) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, place,
                         "a mesh needs positions, indices and a face, and for its influences both "
                         "joints and weights");
    }
    const uint32_t *index = polygons->indices;
    for (uint32_t face = 0; face < polygons->face_count; face++) {
        uint32_t size = polygons->face_sizes ? polygons->face_sizes[face] : 3;
        if (size < 3 || size >= KILN_HOLE) {
            return kiln_fail(ctx, KILN_ERROR_INVALID, place,
                             "face %u has %u corners, but needs at least 3", face, size);
        }
        for (; size; size--, index++) {
            if (*index >= polygons->vertex_count) {
                return kiln_fail(ctx, KILN_ERROR_INVALID, place,
                                 "face %u uses index %u, but there are only %u vertices", face,
                                 *index, polygons->vertex_count);
            }
        }
    }
    return true;
}

static bool collect_influences(kiln_context *ctx, const kiln_polygons *polygons,
                               kiln_influence_table *out)
{
    size_t width = polygons->influence_count;
    size_t count = polygons->vertex_count * width;
    kiln_influence *influences = kiln_alloc(&ctx->scratch, count, sizeof *influences);
    for (uint32_t v = 0; influences && v < polygons->vertex_count; v++) {
        bool has_weight = false;
        for (size_t i = v * width; i < (v + 1) * width; i++) {
            influences[i] = (kiln_influence){v, polygons->joints[i], polygons->weights[i]};
            has_weight = has_weight || polygons->weights[i] > 0;
        }
        if (!has_weight) {
            return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                             "vertex %u needs a weight above 0", v);
        }
    }
    return influences && kiln_build_influence_table(&ctx->scratch, influences, count,
                                                    polygons->vertex_count, 0, out);
}

uint32_t kiln_add_mesh(kiln_scene *scene, const kiln_polygons *polygons, uint32_t material,
                       kiln_error *err)
{
    const char *name = polygons->name ? polygons->name : "";
    kiln_context ctx;
    kiln_context_start_for(&ctx, *name ? name : "<mesh>", scene);
    kiln_face_run run = {
        .corners = polygons->indices,
        .sizes = polygons->face_sizes,
        .ring_size = 3,
        .ring_count = polygons->face_count,
        .shading = polygons->smooth ? 1 : KILN_SHADE_FLAT,
    };
    kiln_primitive_desc part = {
        .material = material,
        .slot_count = 1,
        .normals = {polygons->normals, 3, 0},
        .colors = {polygons->colors, 4, 0},
        .colors_have_alpha = true,
        .uvs = {{polygons->uvs, 2, 0}},
        .runs = &run,
        .run_count = 1,
    };
    kiln_mesh_desc desc = {
        .name = kiln_span_of(name),
        .place = kiln_in_file(ctx.name),
        .positions = polygons->positions,
        .position_stride = 3,
        .position_count = polygons->vertex_count,
        .parts = &part,
        .part_count = 1,
    };
    kiln_builder builder = {.ctx = &ctx, .scene = scene};
    uint32_t mesh = KILN_NONE;
    bool ok =
        check_faces(&ctx, polygons) &&
        (!polygons->influence_count || collect_influences(&ctx, polygons, &desc.influences)) &&
        kiln_build_mesh(&builder, &desc, &mesh);
    return kiln_context_finish(&ctx, ok, err) ? mesh : KILN_NONE;
}
