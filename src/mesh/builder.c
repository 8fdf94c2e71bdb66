#include "mesh/steps.h"
#include "scene/attributes.h"
#include "scene/morphs.h"
#include "scene/outlines.h"
#include "scene/store.h"

enum { SLICE_CORNERS = 1 << 16 };

const float kiln_absent_values[4] = {0};

/* One attempt to build a mesh. A second is made if normals turn out to be missing. */
typedef struct build_job {
    kiln_builder *builder;
    const kiln_mesh_desc *desc;
    kiln_arena *arena; /* holds the streams too, until the attempt has succeeded */
    KILN_LIST(kiln_slice) slices;
    KILN_LIST(kiln_welded) parts;
    size_t index_count;
    size_t short_ring_count;
    bool has_normals, has_tangents, has_colors;
    kiln_gather_faults faults;
    uint32_t *vertex_positions; /* NULL unless they are needed */
    kiln_mesh mesh;
} build_job;

static size_t indices_of_ring(kiln_topology topology, size_t size, bool is_hole)
{
    if (topology == KILN_TRIANGLES) {
        return 3 * (is_hole ? size + 2 : size - 2);
    }
    return topology == KILN_LINES ? 2 * (size - 1) : size;
}

/* Measures the longest slice that starts at ring `first`, which must be long enough and
 * not a hole. */
static void measure_slice(const kiln_face_run *run, size_t first, kiln_slice *slice)
{
    kiln_topology topology = slice->part->topology;
    size_t count = 0;
    if (!run->sizes) {
        count = SLICE_CORNERS / run->ring_size + 1;
        count = count < run->ring_count - first ? count : run->ring_count - first;
        slice->corner_count = count * run->ring_size;
        slice->index_count = count * indices_of_ring(topology, run->ring_size, false);
        slice->run.ring_count = count;
        return;
    }
    uint32_t shortest = kiln_corners_per_element(topology);
    bool is_uniform = true;
    for (size_t ring = first; ring < run->ring_count; ring++, count++) {
        uint32_t size = kiln_ring_size(run, ring);
        bool is_hole = kiln_ring_is_hole(run, ring);
        if (size < shortest || (slice->corner_count >= SLICE_CORNERS && !is_hole)) {
            break;
        }
        is_uniform = is_uniform && run->sizes[ring] == run->sizes[first];
        slice->corner_count += size;
        slice->index_count += indices_of_ring(topology, size, is_hole);
    }
    slice->run.sizes = is_uniform ? NULL : run->sizes + first;
    slice->run.ring_size = run->sizes[first];
    slice->run.ring_count = count;
}

static bool slice_run(build_job *job, const kiln_primitive_desc *part, const kiln_face_run *run)
{
    const uint32_t *corners = run->corners;
    for (size_t ring = 0; ring < run->ring_count;) {
        uint32_t size = kiln_ring_size(run, ring);
        if (size < kiln_corners_per_element(part->topology) || kiln_ring_is_hole(run, ring)) {
            job->short_ring_count++;
            corners += (size_t)size * part->slot_count;
            ring++;
            continue;
        }
        kiln_slice slice = {.part = part, .run = *run, .first_index = job->index_count};
        slice.run.corners = corners;
        measure_slice(run, ring, &slice);
        if (!KILN_APPEND(job->arena, &job->slices, slice)) {
            return false;
        }
        job->index_count += slice.index_count;
        corners += slice.corner_count * part->slot_count;
        ring += slice.run.ring_count;
    }
    return true;
}

static bool slice_parts(build_job *job, const kiln_primitive_desc *parts)
{
    for (size_t i = 0; i < job->desc->part_count; i++) {
        size_t first = job->slices.count;
        for (size_t k = 0; k < parts[i].run_count; k++) {
            if (!slice_run(job, &parts[i], &parts[i].runs[k])) {
                return false;
            }
        }
        kiln_welded part = {
            .part = &parts[i], .part_index = i, .slice_count = job->slices.count - first};
        if (part.slice_count && !KILN_APPEND(job->arena, &job->parts, part)) {
            return false;
        }
    }
    for (size_t i = 0, first = 0; i < job->parts.count;
         first += job->parts.items[i++].slice_count) {
        job->parts.items[i].slices = job->slices.items + first;
    }
    return job->index_count < KILN_NONE ||
           kiln_fail(job->builder->ctx, KILN_ERROR_LIMIT, job->desc->place,
                     "a mesh needs %zu indices, but can have at most 4 billion", job->index_count);
}

static bool needs_triangulating(const kiln_slice *slice)
{
    return slice->corner_count != slice->index_count;
}

/* Corners that already are triangles, segments or points are welded straight into the indices. */
static bool place_vertex_lists(build_job *job)
{
    size_t corner_count = 0;
    for (size_t i = 0; i < job->slices.count; i++) {
        const kiln_slice *slice = &job->slices.items[i];
        corner_count += needs_triangulating(slice) ? slice->corner_count : 0;
    }
    uint32_t *next = kiln_alloc(job->arena, corner_count, sizeof *next);
    job->mesh.index_count = (uint32_t)job->index_count;
    job->mesh.indices = kiln_alloc(job->arena, job->index_count, sizeof *job->mesh.indices);
    if (!next || !job->mesh.indices) {
        return false;
    }
    for (size_t i = 0; i < job->slices.count; i++) {
        kiln_slice *slice = &job->slices.items[i];
        slice->vertices =
            needs_triangulating(slice) ? next : job->mesh.indices + slice->first_index;
        next += needs_triangulating(slice) ? slice->corner_count : 0;
    }
    return true;
}

static bool weld_parts(build_job *job)
{
    kiln_mesh *mesh = &job->mesh;
    mesh->primitive_count = (uint32_t)job->parts.count;
    mesh->primitives = kiln_alloc(job->arena, job->parts.count, sizeof *mesh->primitives);
    if (!mesh->primitives) {
        return false;
    }
    for (size_t i = 0; i < job->parts.count; i++) {
        kiln_welded *welded = &job->parts.items[i];
        welded->first_vertex = mesh->vertex_count;
        if (!kiln_weld(job->arena, job->builder, job->desc, welded)) {
            return false;
        }
        mesh->vertex_count += (uint32_t)welded->vertex_count;
        const kiln_slice *last = &welded->slices[welded->slice_count - 1];
        size_t first = welded->slices[0].first_index;
        mesh->primitives[i] = (kiln_primitive){
            .topology = welded->part->topology,
            .material = welded->part->material,
            .first_index = (uint32_t)first,
            .index_count = (uint32_t)(last->first_index + last->index_count - first),
        };
    }
    return true;
}

static bool move_to_scene(build_job *job, void *stream, size_t bytes)
{
    void *items = NULL;
    memcpy(&items, stream, sizeof items);
    items = kiln_move(kiln_scene_arena(job->builder->scene), job->arena, items, bytes);
    memcpy(stream, &items, sizeof items);
    return items != NULL;
}

static void choose_streams(build_job *job)
{
    bool has_faces = false;
    job->has_tangents = true;
    for (size_t i = 0; i < job->parts.count; i++) {
        const kiln_primitive_desc *part = job->parts.items[i].part;
        has_faces |= part->topology == KILN_TRIANGLES;
        job->has_tangents &=
            part->topology != KILN_TRIANGLES || (part->tangents.values && part->bitangents.values);
    }
    for (size_t i = 0; i < job->parts.count; i++) {
        const kiln_primitive_desc *part = job->parts.items[i].part;
        job->has_normals |=
            part->normals.values && (part->topology == KILN_TRIANGLES || !has_faces);
        job->has_colors |= part->colors.values != NULL;
        for (uint32_t set = job->mesh.uv_set_count; set < KILN_MAX_UV_SETS; set++) {
            job->mesh.uv_set_count = part->uvs[set].values ? set + 1 : job->mesh.uv_set_count;
        }
    }
    job->has_tangents &= has_faces && job->has_normals;
}

static bool prepare_morphs(build_job *job)
{
    const kiln_mesh_desc *desc = job->desc;
    kiln_mesh *mesh = &job->mesh;
    mesh->morph_count = desc->morph_count;
    mesh->morphs =
        kiln_duplicate(job->arena, desc->morphs, desc->morph_count, sizeof *mesh->morphs);
    if (!mesh->morphs) {
        return false;
    }
    bool needs_positions = desc->vertex_positions != NULL;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_morph *morph = &mesh->morphs[i];
        morph->normal_deltas = job->has_normals ? morph->normal_deltas : NULL;
        morph->tangent_deltas = job->has_tangents ? morph->tangent_deltas : NULL;
        needs_positions |= morph->sparse_vertices != NULL;
    }
    if (needs_positions) {
        job->vertex_positions = kiln_alloc(job->arena, mesh->vertex_count, sizeof(uint32_t));
    }
    return job->vertex_positions || !needs_positions;
}

static bool allocate_streams(build_job *job)
{
    /* kiln_next_stream() passes over NULL, so the streams that are wanted first point here. */
    static union {
        float real;
        uint16_t integer;
    } wanted;
    kiln_mesh *mesh = &job->mesh;
    choose_streams(job);
    mesh->influence_count = job->desc->influences.width;
    mesh->positions = &wanted.real;
    mesh->normals = job->has_normals ? &wanted.real : NULL;
    mesh->tangents = job->has_tangents ? &wanted.real : NULL;
    mesh->colors = job->has_colors ? &wanted.real : NULL;
    mesh->joints = mesh->influence_count ? &wanted.integer : NULL;
    mesh->weights = mesh->influence_count ? &wanted.real : NULL;
    for (uint32_t i = 0; i < mesh->uv_set_count; i++) {
        mesh->uvs[i] = &wanted.real;
    }
    if (!prepare_morphs(job)) {
        return false;
    }
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        if (!stream.vertices) {
            kiln_set_stream(&stream, kiln_alloc(job->arena, stream.count, stream.size));
        }
        if (!stream.data) {
            return false;
        }
    }
    return true;
}

static void list_positions(const build_job *job, const kiln_welded *welded)
{
    const kiln_primitive_desc *part = welded->part;
    for (size_t v = 0; job->vertex_positions && v < welded->vertex_count; v++) {
        job->vertex_positions[welded->first_vertex + v] =
            welded->corners.items[v * part->slot_count + part->position_slot];
    }
}

static bool weld_and_gather(build_job *job, const kiln_primitive_desc *parts)
{
    if (!slice_parts(job, parts)) {
        return false;
    }
    if (!job->index_count) {
        return true;
    }
    if (!place_vertex_lists(job) || !weld_parts(job) || !allocate_streams(job)) {
        return false;
    }
    for (size_t i = 0; i < job->parts.count; i++) {
        list_positions(job, &job->parts.items[i]);
        if (!kiln_gather(job->builder->ctx, job->desc, &job->parts.items[i], &job->mesh,
                         &job->faults)) {
            return false;
        }
        KILN_RELEASE_LIST(job->arena, &job->parts.items[i].corners);
    }
    return true;
}

static void triangulate_task(void *shared, size_t index)
{
    build_job *job = shared;
    if (needs_triangulating(&job->slices.items[index])) {
        kiln_triangulate_slice(job->desc, &job->mesh, job->arena->budget,
                               &job->slices.items[index]);
    }
}

static bool needs_outlines(const build_job *job)
{
    bool has_polygons = false;
    for (size_t i = 0; job->builder->keeps_polygons && i < job->slices.count; i++) {
        const kiln_slice *slice = &job->slices.items[i];
        has_polygons |= slice->part->topology == KILN_TRIANGLES && needs_triangulating(slice);
    }
    return has_polygons && job->mesh.vertex_count < KILN_RING_START;
}

static bool triangulate(build_job *job)
{
    kiln_context *ctx = job->builder->ctx;
    kiln_mesh *mesh = &job->mesh;
    if (needs_outlines(job)) {
        mesh->outlines = kiln_create_outlines(kiln_scene_arena(job->builder->scene), mesh);
        if (!mesh->outlines) {
            return false;
        }
    }
    if (job->index_count > SLICE_CORNERS) {
        if (!kiln_run_tasks(ctx, "triangulating", job->slices.count, triangulate_task, job)) {
            return false;
        }
    } else {
        for (size_t i = 0; i < job->slices.count; i++) {
            triangulate_task(job, i);
        }
    }
    for (size_t i = 0; i < job->slices.count; i++) {
        const kiln_slice *slice = &job->slices.items[i];
        if (slice->failed) {
            return false;
        }
        kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, job->desc->place, NULL,
                        slice->self_intersection_count,
                        "a polygon of \"%.*s\" crosses itself, so its triangles may overlap",
                        KILN_SHOW(job->desc->name));
    }
    if (mesh->outlines) {
        memcpy(mesh->outlines->indices, mesh->indices, mesh->index_count * sizeof *mesh->indices);
    }
    return true;
}

/* Sparse morphs still point to the reader's arrays, and are built straight in the scene. */
static bool move_streams_to_scene(build_job *job)
{
    kiln_mesh *mesh = &job->mesh;
    kiln_scene *scene = job->builder->scene;
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        if (!stream.vertices && !move_to_scene(job, stream.field, stream.count * stream.size)) {
            return false;
        }
    }
    if (!kiln_renumber_sparse_morphs(kiln_scene_arena(scene), mesh->morphs, mesh->morph_count,
                                     job->desc->position_count, job->vertex_positions,
                                     mesh->vertex_count, scene->store->keeps_sparse_morphs)) {
        return false;
    }
    for (kiln_stream stream = {.kind = KILN_ATTRIBUTE_POSITION_DELTA};
         kiln_next_stream(mesh, &stream);) {
        if (job->desc->morphs[stream.set].sparse_vertices) {
            job->faults.other_numbers +=
                kiln_zero_non_finite(stream.data, 3 * (size_t)stream.count);
        }
    }
    return true;
}

static bool finish_mesh(build_job *job, uint32_t *index)
{
    const kiln_mesh_desc *desc = job->desc;
    kiln_mesh *mesh = &job->mesh;
    mesh->name = kiln_scene_text(job->builder->scene, desc->name);
    if (!mesh->name || !triangulate(job) ||
        !move_to_scene(job, &mesh->indices, mesh->index_count * sizeof *mesh->indices) ||
        !move_to_scene(job, &mesh->primitives, mesh->primitive_count * sizeof *mesh->primitives) ||
        !move_to_scene(job, &mesh->morphs, mesh->morph_count * sizeof *mesh->morphs)) {
        return false;
    }
    for (uint32_t i = 0; desc->part_primitives && i < mesh->primitive_count; i++) {
        desc->part_primitives[job->parts.items[i].part_index] = i;
    }
    if (desc->vertex_positions) {
        *desc->vertex_positions =
            kiln_move(&job->builder->ctx->scratch, job->arena, job->vertex_positions,
                      mesh->vertex_count * sizeof(uint32_t));
        if (!*desc->vertex_positions) {
            return false;
        }
    }
    *index = kiln_adopt_mesh(job->builder->scene, mesh);
    return *index != KILN_NONE;
}

static bool lacks_needed_normals(const kiln_builder *builder, const kiln_mesh_desc *desc)
{
    bool lacks = false;
    bool needs = builder->wants_normals;
    for (size_t i = 0; i < desc->part_count; i++) {
        const kiln_primitive_desc *part = &desc->parts[i];
        for (size_t k = 0; part->topology == KILN_TRIANGLES && k < part->run_count; k++) {
            uint32_t shading = part->runs[k].shading;
            lacks = lacks || !part->normals.values;
            needs = needs || part->normals.values ||
                    (shading != KILN_SHADE_FLAT && shading != KILN_SHADE_BY_ANGLE);
        }
    }
    return lacks && needs;
}

static bool reserve_positions(kiln_builder *builder, size_t count)
{
    size_t old_capacity = builder->position_capacity;
    if (!kiln_grow(&builder->ctx->scratch, &builder->by_position, &builder->position_capacity,
                   count, sizeof *builder->by_position)) {
        return false;
    }
    for (size_t i = old_capacity; i < builder->position_capacity; i++) {
        builder->by_position[i] = KILN_NONE;
    }
    return true;
}

static void report_faults(const build_job *job, size_t broken_normals)
{
    kiln_context *ctx = job->builder->ctx;
    const kiln_mesh_desc *desc = job->desc;
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, desc->place, NULL, broken_normals,
                    "a normal of \"%.*s\" is zero or not a number, and is computed from the faces",
                    KILN_SHOW(desc->name));
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, desc->place, NULL, job->faults.other_numbers,
                    "a coordinate of \"%.*s\" is infinite or not a number, and is set to 0",
                    KILN_SHOW(desc->name));
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, desc->place, NULL, job->short_ring_count,
                    "a face or line of \"%.*s\" has too few corners to be drawn, and is left out",
                    KILN_SHOW(desc->name));
}

bool kiln_build_mesh(kiln_builder *builder, const kiln_mesh_desc *desc, uint32_t *mesh)
{
    kiln_arena arena = {.budget = builder->ctx->scratch.budget};
    const build_job fresh = {.builder = builder, .desc = desc, .arena = &arena};
    build_job job = fresh;
    *mesh = KILN_NONE;
    for (size_t i = 0; desc->part_primitives && i < desc->part_count; i++) {
        desc->part_primitives[i] = KILN_NONE;
    }

    /* Faulty normals are rare, so the first attempt does not look for them beforehand. */
    bool computes_normals = lacks_needed_normals(builder, desc);
    bool ok = reserve_positions(builder, desc->position_count) &&
              (computes_normals || weld_and_gather(&job, desc->parts));
    size_t broken_normals = job.faults.broken_normals;
    if (ok && (computes_normals || broken_normals || job.faults.missing_normals)) {
        kiln_arena_free(&arena);
        job = fresh;
        const kiln_primitive_desc *parts = kiln_complete_normals(&arena, builder, desc);
        ok = parts && weld_and_gather(&job, parts);
    }
    ok = ok && (!job.index_count || move_streams_to_scene(&job));
    if (ok) {
        report_faults(&job, broken_normals);
        ok = !job.index_count || finish_mesh(&job, mesh);
    }
    kiln_arena_free(&arena);
    return ok;
}
