/* The rules for meshes. Each function that returns text gives the rule that is broken, or NULL. */
#include "scene/attributes.h"
#include "scene/rules.h"
#include "scene/store.h"

enum { SLICE_SIZE = 1 << 17 };

static bool all_tangents(const float *values, size_t count)
{
    int wrong = 0;
    for (size_t i = 0; i < count; i++, values += 4) {
        wrong |= !all_unit_length(values, 1, 3) | (fabsf(values[3]) != 1);
    }
    return !wrong;
}

static const char *influence_fault(const kiln_mesh *mesh, size_t first, size_t count)
{
    static const char order_rule[] = "weights must be at least 0, strongest first";
    const size_t width = mesh->influence_count;
    const float *weights = mesh->weights + first * width;
    if (!all_within(weights, count * width, 0, FLT_MAX)) {
        return order_rule;
    }
    /* The weights are in order if they rise only from one vertex to the next. */
    uint32_t rises = 0;
    for (size_t i = 1; i < count * width; i++) {
        rises += weights[i] > weights[i - 1];
    }
    bool all_add_up = true;
    for (size_t v = 0; v < count; v++, weights += width) {
        rises -= v && weights[0] > weights[-1];
        double sum = 0;
        for (size_t k = 0; k < width && weights[k] > 0; k++) {
            sum += weights[k];
        }
        all_add_up &= fabs(sum - 1) <= 2e-7 * (double)width;
    }
    if (rises) {
        return order_rule;
    }
    return all_add_up ? NULL : "the weights of a vertex must add up to 1";
}

static const char *vertex_fault(const kiln_mesh *mesh, size_t first, size_t count)
{
    if (!all_finite(mesh->positions + 3 * first, 3 * count)) {
        return "positions must be finite";
    }
    if (mesh->normals && !all_unit_length(mesh->normals + 3 * first, count, 3)) {
        return "normals must have length 1";
    }
    if (mesh->tangents && !(mesh->normals && all_tangents(mesh->tangents + 4 * first, count))) {
        return "tangents need normals, a length of 1, and a sign of 1 or -1";
    }
    if (mesh->colors && !all_within(mesh->colors + 4 * first, 4 * count, 0, 1)) {
        return "colours must lie from 0 to 1";
    }
    for (uint32_t set = 0; set < mesh->uv_set_count; set++) {
        if (!mesh->uvs[set] || !all_finite(mesh->uvs[set] + 2 * first, 2 * count)) {
            return "every UV set must be there, and finite";
        }
    }
    return mesh->influence_count ? influence_fault(mesh, first, count) : NULL;
}

static size_t slice_start(uint64_t count, size_t slice, size_t slice_count)
{
    return (size_t)(count * slice / slice_count);
}

/* Checks one slice of every stream of the morphs and custom attributes. */
static bool other_streams_are_finite(const kiln_mesh *mesh, size_t slice, size_t slice_count)
{
    for (kiln_stream stream = {.kind = KILN_ATTRIBUTE_POSITION_DELTA};
         kiln_next_stream(mesh, &stream);) {
        size_t first = slice_start(stream.count, slice, slice_count) * stream.width;
        size_t end = slice_start(stream.count, slice + 1, slice_count) * stream.width;
        if (!all_finite((const float *)stream.data + first, end - first)) {
            return false;
        }
    }
    return true;
}

typedef struct mesh_job {
    const kiln_mesh *mesh;
    size_t slice_count;
    const char **faults;
} mesh_job;

static void check_slice(void *shared, size_t slice)
{
    const mesh_job *job = shared;
    const kiln_mesh *mesh = job->mesh;
    size_t first = slice_start(mesh->vertex_count, slice, job->slice_count);
    size_t end = slice_start(mesh->vertex_count, slice + 1, job->slice_count);
    job->faults[slice] = vertex_fault(mesh, first, end - first);
    if (!other_streams_are_finite(mesh, slice, job->slice_count)) {
        job->faults[slice] = "morph deltas and attributes must be finite";
    }

    first = slice_start(mesh->index_count, slice, job->slice_count);
    end = slice_start(mesh->index_count, slice + 1, job->slice_count);
    if (!all_below(mesh->indices + first, end - first, mesh->vertex_count)) {
        job->faults[slice] = "indices must be below the vertex count";
    }
}

static bool has_valid_vertex_list(const kiln_mesh *mesh, const kiln_morph *morph)
{
    for (uint32_t i = 0; morph->sparse_vertices && i < morph->sparse_count; i++) {
        if (morph->sparse_vertices[i] >= mesh->vertex_count ||
            (i && morph->sparse_vertices[i] <= morph->sparse_vertices[i - 1])) {
            return false;
        }
    }
    return true;
}

/* Checks the morphs and custom attributes, apart from their values. */
static const char *list_fault(const kiln_mesh *mesh)
{
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const kiln_morph *morph = &mesh->morphs[i];
        if (!morph->name || !isfinite(morph->weight) || !morph->position_deltas) {
            return "a morph needs a name, a finite weight and position deltas";
        }
        if (!has_valid_vertex_list(mesh, morph)) {
            return "a sparse morph must list vertices that exist, in increasing order";
        }
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const kiln_attribute *attribute = &mesh->attributes[i];
        if (!attribute->name || !attribute->values || attribute->width - 1 > 3 ||
            (attribute->morph != KILN_NONE && attribute->morph >= mesh->morph_count)) {
            return "an attribute needs a name, 1 to 4 values per vertex, and a morph that exists";
        }
    }
    return NULL;
}

const char *kiln_mesh_fault(kiln_context *ctx, const kiln_mesh *mesh)
{
    enum { MAX_SLICES = 64 };
    if (!mesh->positions || !mesh->indices || !mesh->primitive_count ||
        mesh->uv_set_count > KILN_MAX_UV_SETS) {
        return "it needs positions, indices, a primitive, and at most 8 UV sets";
    }
    if (mesh->influence_count && !(mesh->joints && mesh->weights)) {
        return "influences need joints and weights";
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *primitive = &mesh->primitives[i];
        if ((unsigned)primitive->topology > KILN_POINTS || !primitive->index_count ||
            primitive->index_count % kiln_corners_per_element(primitive->topology) ||
            (uint64_t)primitive->first_index + primitive->index_count > mesh->index_count) {
            return "a primitive must cover whole triangles, lines or points of the indices";
        }
        for (uint32_t k = 0; k < primitive->variant_count; k++) {
            if (primitive->variants[k].variant == KILN_NONE ||
                primitive->variants[k].material == KILN_NONE) {
                return "a variant mapping needs a variant and a material";
            }
        }
    }
    const char *fault = list_fault(mesh);
    if (fault) {
        return fault;
    }
    const char *faults[MAX_SLICES];
    mesh_job job = {mesh, mesh->vertex_count / SLICE_SIZE + 1, faults};
    job.slice_count = job.slice_count < MAX_SLICES ? job.slice_count : MAX_SLICES;
    if (!kiln_run_tasks(ctx, "checking", job.slice_count, check_slice, &job)) {
        return "the check was cancelled";
    }
    for (size_t i = 0; i < job.slice_count; i++) {
        if (faults[i]) {
            return faults[i];
        }
    }
    return NULL;
}
