/* Writing binary STL: the triangles of every visible mesh, posed and in world space. */
#include "base/sizes.h"
#include "formats/stl/facets.h"
#include "formats/stl/stl.h"
#include "io/flatten.h"

static void warn_of_losses(const kiln_flattener *flat)
{
    const kiln_scene *scene = flat->writer->scene;
    size_t color_count = 0;
    size_t uv_count = 0;
    size_t attribute_count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        color_count += scene->meshes[i].colors != NULL;
        uv_count += scene->meshes[i].uv_set_count;
        attribute_count += scene->meshes[i].attribute_count;
    }
    kiln_warn_left_out(flat, "a material", scene->material_count);
    kiln_warn_left_out(flat, "a mesh's vertex colours", color_count);
    kiln_warn_left_out(flat, "a UV set", uv_count);
    kiln_warn_left_out(flat, "a custom vertex attribute", attribute_count);
    kiln_warn_left_out(flat, "a line", kiln_saturated_size(flat->element_counts[KILN_LINES]));
    kiln_warn_left_out(flat, "a point", kiln_saturated_size(flat->element_counts[KILN_POINTS]));
    kiln_warn_left_out(flat, "a copyright notice", scene->copyright != NULL);
    kiln_context *ctx = flat->writer->ctx;
    kiln_warn_about(
        ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL, flat->is_far,
        "the model lies far from the origin, where STL's 32-bit coordinates are coarse; "
        "PLY and OBJ keep its precision");
}

static void put_facet(const kiln_flattener *flat, const uint32_t *indices, kiln_buffer *out)
{
    kiln_vec3 corners[3];
    float values[12];
    for (size_t i = 0; i < 3; i++) {
        size_t vertex = indices[flat->is_mirrored ? 2 - i : i];
        corners[i] = kiln_vec3_of_floats(flat->positions + 3 * vertex);
        kiln_vec3_store_floats(kiln_add(corners[i], kiln_vec3_of(flat->origin)),
                               values + 3 + 3 * i);
    }
    kiln_vec3 normal = kiln_triangle_normal(corners[0], corners[1], corners[2]);
    kiln_vec3_store_floats(kiln_normalized(normal, (kiln_vec3){0}), values);
    char record[STL_RECORD_SIZE] = {0};
    memcpy(record, values, sizeof values);
    kiln_put_bytes(out, record, sizeof record);
}

static bool put_instance(const kiln_flattener *flat, kiln_buffer *out)
{
    const kiln_mesh *mesh = flat->mesh;
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *primitive = &mesh->primitives[p];
        for (size_t i = 0; primitive->topology == KILN_TRIANGLES && i < primitive->index_count;
             i += 3) {
            put_facet(flat, mesh->indices + primitive->first_index + i, out);
            if (!kiln_output_drain(flat->writer->out, out, false)) {
                return false;
            }
        }
    }
    return true;
}

static bool write_file(kiln_flattener *flat)
{
    kiln_context *ctx = flat->writer->ctx;
    uint64_t total = flat->element_counts[KILN_TRIANGLES];
    if (!total || total > UINT32_MAX) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name), "%s",
                         total ? "STL holds at most 4 billion triangles"
                               : "the scene has no triangles, and STL holds nothing else; PLY "
                                 "holds points and lines");
    }
    warn_of_losses(flat);
    const char header[STL_HEADER_SIZE] = "meshkiln";
    uint32_t count = (uint32_t)total;
    kiln_buffer out = {.arena = &ctx->scratch};
    kiln_put_bytes(&out, header, sizeof header);
    kiln_put_bytes(&out, &count, sizeof count);
    bool ok = kiln_output_begin(flat->writer->out, NULL,
                                kiln_saturated_size(STL_DATA_START + total * STL_RECORD_SIZE));
    for (size_t i = 0; ok && i < flat->nodes.count; i++) {
        ok = kiln_place_instance(flat, i) && put_instance(flat, &out);
    }
    return ok && kiln_output_drain(flat->writer->out, &out, true) &&
           kiln_output_end(flat->writer->out);
}

bool kiln_stl_write(kiln_writer *writer)
{
    kiln_flattener flat;
    bool ok = kiln_start_flattening(&flat, writer, "STL") && write_file(&flat);
    kiln_finish_flattening(&flat);
    return ok;
}
