/* Simplification. meshoptimizer looks only at positions, and would flatten a straight elbow or a
 * cheek that a morph puffs out. So it is given positions that joints and morphs have displaced. */
#include "base/maths.h"
#include "mesh/rebuild.h"
#include "scene/morphs.h"
#include "scene/store.h"

#include <meshkiln/optimize.h>
#include <meshoptimizer.h>

/* As fractions of a primitive's size. */
static const float MAX_ERROR = 0.02F;
static const double JOINT_SHIFT = 0.03;

/* A low-discrepancy sequence from -1 to 1, so that neighbouring joints move differently. */
static double quasirandom(uint32_t number, size_t axis)
{
    static const double steps[] = {0.8191725134, 0.6710436067, 0.5497004779};
    double multiple = (number + 1.0) * steps[axis];
    return 2 * (multiple - floor(multiple)) - 1;
}

typedef struct simplification {
    double ratio;
    const double *morph_offsets; /* xyz per vertex of the mesh; NULL without morphs */
} simplification;

static double *sum_morphs(kiln_arena *arena, const kiln_mesh *mesh)
{
    double *offsets = kiln_alloc_zeroed(arena, mesh->vertex_count, sizeof(double[3]));
    for (uint32_t m = 0; offsets && m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        /* Unequal weights keep opposite morphs from cancelling. */
        double weight = 0.5 + quasirandom(m, 1) / 4;
        for (size_t i = 0; i < 3 * (size_t)kiln_delta_count(mesh, morph); i++) {
            offsets[3 * kiln_delta_vertex(morph, i / 3) + i % 3] +=
                weight * morph->position_deltas[i];
        }
    }
    return offsets;
}

static void displace(const kiln_patch *patch, const double *morph_offsets, float *positions)
{
    const kiln_mesh *mesh = patch->mesh;
    double shift =
        JOINT_SHIFT * meshopt_simplifyScale(positions, patch->vertex_count, sizeof(float[3]));
    for (size_t i = 0; i < 3 * patch->vertex_count; i++) {
        size_t vertex = patch->vertices[i / 3];
        double moved = positions[i];
        for (size_t k = vertex * mesh->influence_count; k < (vertex + 1) * mesh->influence_count;
             k++) {
            moved += shift * mesh->weights[k] * quasirandom(mesh->joints[k], i % 3);
        }
        positions[i] = (float)(morph_offsets ? moved + morph_offsets[3 * vertex + i % 3] : moved);
    }
}

static bool simplify_patch(kiln_context *ctx, kiln_patch *patch, const void *user)
{
    const simplification *job = user;
    size_t position_bytes = patch->vertex_count * sizeof(float[3]);
    size_t index_bytes = patch->index_count * sizeof(uint32_t);
    float *positions = kiln_alloc(&ctx->scratch, position_bytes, 1);
    uint32_t *kept = kiln_alloc(&ctx->scratch, index_bytes, 1);
    if (!positions || !kept) {
        return false;
    }
    for (size_t v = 0; v < patch->vertex_count; v++) {
        memcpy(positions + 3 * v, patch->mesh->positions + 3 * (size_t)patch->vertices[v],
               sizeof(float[3]));
    }
    displace(patch, job->morph_offsets, positions);
    size_t triangles = patch->index_count / 3;
    size_t wanted = 3 * (size_t)ceil((double)triangles * job->ratio);

    /* Where two materials meet, both must keep the same edges. */
    unsigned options = patch->mesh->primitive_count > 1 ? meshopt_SimplifyLockBorder : 0;
    size_t count =
        meshopt_simplify(kept, patch->indices, patch->index_count, positions, patch->vertex_count,
                         sizeof(float[3]), wanted, MAX_ERROR, options, NULL);
    if (count) {
        memcpy(patch->indices, kept, count * sizeof *kept);
        patch->index_count = count;
    }
    kiln_release(&ctx->scratch, kept, index_bytes);
    kiln_release(&ctx->scratch, positions, position_bytes);
    return true;
}

static bool simplify_mesh(kiln_context *ctx, kiln_scene *scene, kiln_mesh *mesh, double ratio)
{
    kiln_arena arena = {.budget = ctx->scratch.budget};
    const simplification job = {ratio, mesh->morph_count ? sum_morphs(&arena, mesh) : NULL};
    bool ok = (job.morph_offsets || !mesh->morph_count) &&
              kiln_rebuild_mesh(ctx, scene, mesh, simplify_patch, &job);
    kiln_arena_free(&arena);
    return ok;
}

bool kiln_simplify(kiln_scene *scene, double ratio, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok =
        (ratio > 0 && ratio <= 1) || kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                                               "the ratio must be above 0 and at most 1");
    for (uint32_t i = 0; ok && i < scene->mesh_count; i++) {
        ok = kiln_report_progress(&ctx, "simplifying", (double)i / scene->mesh_count) &&
             simplify_mesh(&ctx, scene, &scene->meshes[i], ratio);
    }
    return kiln_context_finish(&ctx, ok, err);
}
