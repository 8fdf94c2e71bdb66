/* A primitive's indices, and the conversion of strips, fans and loops to lists. */
#include "formats/gltf/reader.h"
#include "scene/store.h"

#include <math.h>
#include <stdlib.h>

/* A primitive with this many vertices per index uses a small part of shared accessors, so only the
 * vertices that it indexes are unpacked. */
enum { SHARED_RATIO = 16 };

/* Returns an accessor's unchecked count, and keeps the accessor with the largest in `longest`. */
static double claimed_count(const gltf_reader *gltf, gltf_item holder, const char *key,
                            gltf_item *longest)
{
    double index = kiln_gltf_number(holder, key, -1);
    if (index < 0 || index >= kiln_gltf_count(gltf, GLTF_ACCESSORS)) {
        return 0;
    }
    gltf_item accessor = kiln_gltf_item(gltf, GLTF_ACCESSORS, (uint32_t)index);
    double count = fmax(kiln_gltf_number(accessor, "count", 0), 0);
    *longest = count > kiln_gltf_number(*longest, "count", 0) ? accessor : *longest;
    return count;
}

/* The estimate is low: a closed surface, which shares vertices best, has one for six indices. */
bool kiln_gltf_check_expansion(gltf_reader *gltf)
{
    gltf_item longest = {0};
    double size = 0;
    for (uint32_t m = 0; m < kiln_gltf_count(gltf, GLTF_MESHES); m++) {
        const kiln_json *list =
            kiln_json_member(kiln_gltf_item(gltf, GLTF_MESHES, m).json, "primitives");
        for (size_t i = 0; i < kiln_json_length(list); i++) {
            gltf_item primitive = {.json = kiln_json_at(list, i)};
            double vertices = claimed_count(gltf, kiln_gltf_inside(primitive, "attributes"),
                                            "POSITION", &longest);
            double indices = claimed_count(gltf, primitive, "indices", &longest);
            size_t streams = 1 + kiln_json_length(kiln_json_member(primitive.json, "targets"));
            size += indices * sizeof(uint32_t) +
                    (indices > 0 ? fmin(vertices, indices / 6) : vertices) *
                        (double)(streams * 3 * sizeof(float));
        }
    }
    /* A count that is simply wrong gets the message for that. */
    return size <= (double)gltf->ctx->limits.memory ||
           (kiln_gltf_accessor_shape(gltf, longest, &(size_t){0}, &(size_t){0}) &&
            kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                      "the meshes expand to %.0f MiB, past the memory limit of %zu MiB",
                      ceil(size / 0x1p20), gltf->ctx->limits.memory >> 20));
}

static int compare_indices(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

static bool select_used(kiln_arena *arena, gltf_indices *indices)
{
    /* With no indices, the spare one selects the first vertex. */
    size_t count = indices->count ? indices->count : 1;
    gltf_selection used = {kiln_duplicate(arena, indices->items, count, sizeof *used.items), 1};
    if (!used.items) {
        return false;
    }
    qsort(used.items, count, sizeof *used.items, compare_indices);
    for (size_t i = 1; i < count; i++) {
        if (used.items[i] != used.items[used.count - 1]) {
            used.items[used.count++] = used.items[i];
        }
    }
    for (size_t i = 0; i < indices->count; i++) {
        indices->items[i] = kiln_gltf_find_selected(used, indices->items[i]);
    }
    indices->used = used;
    return true;
}

bool kiln_gltf_read_indices(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                            gltf_decoded decoded, size_t vertex_count, gltf_indices *out)
{
    enum {
        INDEX_COST = 16
    }; /* the builder and the writers copy an index, and a strip triples it */
    gltf_item accessor;
    size_t count = vertex_count;
    if (!kiln_gltf_follow(gltf, primitive, "indices", GLTF_ACCESSORS, &accessor)) {
        return false;
    }
    accessor.decoded = decoded.data ? &decoded : NULL;
    if (accessor.json && !kiln_gltf_accessor_shape(gltf, accessor, &(size_t){1}, &count)) {
        return false;
    }
    count = decoded.data ? decoded.count : count;
    uint32_t *indices = kiln_gltf_count_generated(gltf, (uint64_t)count * INDEX_COST)
                            ? kiln_alloc(arena, count + 1, sizeof *indices)
                            : NULL;
    if (!indices) {
        return false;
    }
    if (decoded.data) {
        memcpy(indices, decoded.data, count * sizeof *indices);
    } else if (accessor.json &&
               !kiln_gltf_unpack(gltf, accessor, (gltf_selection){0}, false, indices, 1)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        indices[i] = accessor.json || decoded.data ? indices[i] : (uint32_t)i;
        if (indices[i] >= vertex_count) {
            return kiln_gltf_fail(gltf, accessor,
                                  "has the index %u, but its primitive has only %zu vertices",
                                  indices[i], vertex_count);
        }
    }
    indices[count] = 0;
    *out =
        (gltf_indices){.items = indices, .count = count, .is_triangle_list = decoded.data != NULL};
    return count >= vertex_count / SHARED_RATIO || select_used(arena, out);
}

static const uint32_t *to_triangle_list(kiln_arena *arena, const uint32_t *indices,
                                        size_t triangle_count, bool is_fan)
{
    uint32_t *out = kiln_alloc(arena, triangle_count, 3 * sizeof *out);
    for (size_t i = 0; out && i < triangle_count; i++) {
        size_t odd = !is_fan && i % 2;
        out[3 * i] = indices[is_fan ? 0 : i];
        out[3 * i + 1] = indices[i + 1 + odd];
        out[3 * i + 2] = indices[i + 2 - odd];
    }
    return out;
}

bool kiln_gltf_apply_mode(gltf_reader *gltf, kiln_arena *arena, gltf_item primitive,
                          const gltf_indices *indices, kiln_primitive_desc *part)
{
    size_t count = indices->count;
    size_t mode = GLTF_TRIANGLES;
    kiln_face_run run = {.corners = indices->items, .shading = KILN_SHADE_FLAT};
    if (!kiln_gltf_size(gltf, primitive, "mode", &mode)) {
        return false;
    }
    if (mode > GLTF_TRIANGLE_FAN) {
        return kiln_gltf_fail(gltf, primitive, "has the mode %zu, but expected 0 to 6", mode);
    }
    mode = indices->is_triangle_list && mode > GLTF_TRIANGLES ? GLTF_TRIANGLES : mode;
    part->topology = mode == GLTF_POINTS ? KILN_POINTS : KILN_LINES;
    part->topology = mode >= GLTF_TRIANGLES ? KILN_TRIANGLES : part->topology;
    run.ring_size = kiln_corners_per_element(part->topology);
    run.ring_count = count / run.ring_size;
    if (mode == GLTF_LINE_LOOP || mode == GLTF_LINE_STRIP) {
        indices->items[count] = indices->items[0];
        run.ring_size = (uint32_t)count + (mode == GLTF_LINE_LOOP);
        run.ring_count = count > 1;
    } else if (mode > GLTF_TRIANGLES) {
        run.ring_count = count > 2 ? count - 2 : 0;
        run.corners =
            to_triangle_list(arena, run.corners, run.ring_count, mode == GLTF_TRIANGLE_FAN);
    } else if (count % run.ring_size) {
        kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                  "meshes[%u] has indices left over after its last triangle or line",
                  primitive.index);
    }
    part->runs = kiln_duplicate(arena, &run, 1, sizeof run);
    part->run_count = 1;
    return run.corners && part->runs;
}
