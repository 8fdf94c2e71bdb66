/* Filling the streams of welded vertices from the reader's arrays. */
#include "mesh/steps.h"
#include "scene/attributes.h"

#include <float.h>

enum { VERTICES_PER_TASK = 1 << 15 };

typedef struct gather_job {
    const kiln_mesh_desc *desc;
    const kiln_welded *welded;
    kiln_mesh *mesh;
    atomic_size_t missing_normals;
    atomic_size_t broken_normals;
    atomic_size_t other_numbers;
} gather_job;

/* The vertices of one task. */
typedef struct batch {
    const kiln_primitive_desc *part;
    const uint32_t *corners;
    size_t first; /* in the mesh */
    size_t count;
} batch;

static const uint32_t *corner_of(const batch *vertices, size_t index)
{
    return vertices->corners + index * vertices->part->slot_count;
}

size_t kiln_zero_non_finite(float *values, size_t count)
{
    uint32_t faults = 0;
    for (size_t i = 0; i < count; i++) {
        faults += !(fabsf(values[i]) <= FLT_MAX);
    }
    for (size_t i = 0; faults && i < count; i++) {
        values[i] = isfinite(values[i]) ? values[i] : 0;
    }
    return faults;
}

/* Returns how many numbers were not finite. */
static inline size_t copy_finite(const batch *vertices, kiln_attribute_source source, size_t width,
                                 float *stream)
{
    float *out = stream + vertices->first * width;
    for (size_t v = 0; v < vertices->count; v++) {
        memcpy(out + v * width, kiln_attribute_source_at(&source, corner_of(vertices, v)),
               width * sizeof *out);
    }
    return kiln_zero_non_finite(out, vertices->count * width);
}

static void gather_normals(gather_job *job, const batch *vertices)
{
    const kiln_attribute_source *source = &vertices->part->normals;
    float *out = job->mesh->normals + 3 * vertices->first;
    size_t missing = 0;
    size_t broken = 0;
    for (size_t v = 0; v < vertices->count; v++, out += 3) {
        const uint32_t *corner = corner_of(vertices, v);
        const float *given = kiln_attribute_source_at(source, corner);
        memcpy(out, given, 3 * sizeof *out);

        /* A normal that is a unit vector to its file's precision keeps its digits. */
        if (!(fabsf(given[0] * given[0] + given[1] * given[1] + given[2] * given[2] - 1) < 5e-4F)) {
            const kiln_vec3 up = {0, 1, 0};
            bool usable = kiln_is_direction(given);
            kiln_vec3_store_floats(usable ? kiln_normalized(kiln_vec3_of_floats(given), up) : up,
                                   out);
            *(kiln_corner_has(source, corner) ? &broken : &missing) += !usable;
        }
    }
    if (vertices->part->topology == KILN_TRIANGLES) {
        job->missing_normals += missing;
        job->broken_normals += broken;
    }
}

static void gather_tangents(const batch *vertices, const kiln_mesh *mesh)
{
    const kiln_primitive_desc *part = vertices->part;
    for (size_t v = 0; v < vertices->count; v++) {
        const uint32_t *corner = corner_of(vertices, v);
        kiln_vec3 normal = kiln_vec3_of_floats(mesh->normals + 3 * (vertices->first + v));
        kiln_vec3 tangent =
            kiln_normalized(kiln_vec3_of_floats(kiln_attribute_source_at(&part->tangents, corner)),
                            kiln_perpendicular(normal));
        kiln_vec3 bitangent =
            kiln_vec3_of_floats(kiln_attribute_source_at(&part->bitangents, corner));
        float *out = mesh->tangents + 4 * (vertices->first + v);
        kiln_vec3_store_floats(tangent, out);
        out[3] = kiln_dot(kiln_cross(normal, tangent), bitangent) < 0 ? -1 : 1;
    }
}

static void gather_colors(const batch *vertices, float *stream)
{
    const kiln_primitive_desc *part = vertices->part;
    float *out = stream + 4 * vertices->first;
    for (size_t v = 0; v < vertices->count; v++, out += 4) {
        const uint32_t *corner = corner_of(vertices, v);
        const float *given = kiln_attribute_source_at(&part->colors, corner);
        size_t width = kiln_corner_has(&part->colors, corner) ? 3U + part->colors_have_alpha : 0;
        for (size_t i = 0; i < 4; i++) {
            out[i] = i < width ? kiln_unit_clamp(given[i]) : 1;
        }
    }
}

static void gather_influences(const batch *vertices, const kiln_influence_table *table,
                              kiln_mesh *mesh)
{
    size_t width = table->width;
    for (size_t v = 0; width && v < vertices->count; v++) {
        size_t from = corner_of(vertices, v)[vertices->part->position_slot] * width;
        size_t to = (vertices->first + v) * width;
        memcpy(mesh->joints + to, table->joints + from, width * sizeof *mesh->joints);
        memcpy(mesh->weights + to, table->weights + from, width * sizeof *mesh->weights);
    }
}

static void gather_batch(void *shared, size_t index)
{
    gather_job *job = shared;
    const kiln_mesh_desc *desc = job->desc;
    const kiln_primitive_desc *part = job->welded->part;
    kiln_mesh *mesh = job->mesh;
    size_t skipped = index * VERTICES_PER_TASK;
    size_t left = job->welded->vertex_count - skipped;
    batch vertices = {part, job->welded->corners.items + skipped * part->slot_count,
                      job->welded->first_vertex + skipped,
                      left < VERTICES_PER_TASK ? left : VERTICES_PER_TASK};

    kiln_attribute_source positions = {desc->positions, desc->position_stride, part->position_slot};
    size_t faults = copy_finite(&vertices, positions, 3, mesh->positions);
    for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
        faults += copy_finite(&vertices, part->uvs[set], 2, mesh->uvs[set]);
        float *uvs = mesh->uvs[set] + 2 * vertices.first;
        for (size_t v = 0; desc->uvs_point_up && v < vertices.count; v++) {
            uvs[2 * v + 1] = 1 - uvs[2 * v + 1];
        }
    }
    for (kiln_stream stream = {.kind = KILN_ATTRIBUTE_POSITION_DELTA};
         kiln_next_stream(mesh, &stream);) {
        if (!stream.vertices) {
            kiln_attribute_source deltas = {NULL, 3, part->position_slot};
            const char *given = (const char *)&desc->morphs[stream.set];
            memcpy(&deltas.values, given + kiln_attributes[stream.kind].offset, sizeof(float *));
            faults += copy_finite(&vertices, deltas, 3, stream.data);
        }
    }
    if (mesh->normals) {
        gather_normals(job, &vertices);
    }
    if (mesh->normals && mesh->tangents) {
        gather_tangents(&vertices, mesh);
    }
    if (mesh->colors) {
        gather_colors(&vertices, mesh->colors);
    }
    gather_influences(&vertices, &desc->influences, mesh);
    job->other_numbers += faults;
}

bool kiln_gather(kiln_context *ctx, const kiln_mesh_desc *desc, const kiln_welded *welded,
                 kiln_mesh *mesh, kiln_gather_faults *faults)
{
    gather_job job = {.desc = desc, .welded = welded, .mesh = mesh};
    size_t task_count = (welded->vertex_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK;
    bool ok = kiln_run_tasks(ctx, "welding", task_count, gather_batch, &job);
    faults->missing_normals += job.missing_normals;
    faults->broken_normals += job.broken_normals;
    faults->other_numbers += job.other_numbers;
    return ok;
}
