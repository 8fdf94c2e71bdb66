/* Quantized positions are integer coordinates on a grid. glTF has no dequantization transform, so
 * the skin's inverse bind matrices carry it, or else a new child node, which leaves the original
 * node's clips and children unaffected. */
#include "base/maths.h"
#include "formats/gltf/writer.h"
#include "scene/morphs.h"

#include <float.h>

static const double WANTED_STEP = 0.00025; /* metres */

enum { MIN_STEPS = (1 << 14) - 1, MAX_STEPS = (1 << 16) - 1, MIN_WEB_STEPS = (1 << 11) - 1 };

/* Meshes that share a skin must share a grid. `group` is the parent in a union-find forest. */
typedef struct grid {
    uint32_t group;
    double low[3];
    double high[3];
    double step;
    double scale;  /* the largest that a node shows it at; 0 if it has a skin */
    bool is_exact; /* its meshes keep their floats */
} grid;

static grid *grid_of(grid *grids, uint32_t mesh)
{
    while (grids[mesh].group != mesh) {
        mesh = grids[mesh].group = grids[grids[mesh].group].group;
    }
    return &grids[mesh];
}

static void group_meshes(const kiln_scene *scene, grid *grids, uint32_t *skin_meshes)
{
    memset(skin_meshes, 0xFF, scene->skin_count * sizeof *skin_meshes);
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        grids[i] =
            (grid){i, {DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}, 1, 0, false};
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        if (node->skin != KILN_NONE) {
            uint32_t *first = &skin_meshes[node->skin];
            *first = *first == KILN_NONE ? node->mesh : *first;
            uint32_t group = grid_of(grids, *first)->group;
            grid_of(grids, node->mesh)->group = group;
        }
    }
}

/* A mesh cannot move to a child node if an extension, a pointer or the node's own morph weights
 * count on the node that has it. Without a node, nothing could dequantize it. */
static void mark_exact(gltf_writer *gltf, grid *grids, bool *is_shown)
{
    const kiln_scene *scene = gltf->scene;
    bool has_fixed_nodes = gltf->orders[KILN_ELEMENT_NODE].count != 0;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        if (node->mesh == KILN_NONE) {
            continue;
        }
        is_shown[node->mesh] = true;
        gltf_kept kept = kiln_gltf_open_block(gltf, node->metadata.preserved);
        bool stays = has_fixed_nodes || node->is_instance || kiln_gltf_has_carried(kept, 0) ||
                     kiln_gltf_kept(kept, "@fingerprint").json;
        grid_of(grids, node->mesh)->is_exact |= stays && node->skin == KILN_NONE;
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const kiln_clip *clip = &scene->clips[c];
        for (uint32_t i = 0; i < clip->pointer_track_count; i++) {
            const kiln_pointer_track *track = &clip->pointer_tracks[i];
            if (track->kind == KILN_ELEMENT_NODE && scene->nodes[track->index].mesh != KILN_NONE &&
                kiln_span_starts(kiln_span_of(track->path), "weights")) {
                grid_of(grids, scene->nodes[track->index].mesh)->is_exact = true;
            }
        }
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        grid_of(grids, i)->is_exact |= !is_shown[i];
    }
}

/* Morphs count too, so that a mesh which grows from a point gets steps that its deltas can use. */
static void fit_grid(const kiln_mesh *mesh, grid *fitted)
{
    for (size_t i = 0; i < 3 * (size_t)mesh->vertex_count; i++) {
        fitted->low[i % 3] = fmin(fitted->low[i % 3], mesh->positions[i]);
        fitted->high[i % 3] = fmax(fitted->high[i % 3], mesh->positions[i]);
    }
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        const kiln_morph *morph = &mesh->morphs[m];
        for (size_t i = 0; i < 3 * (size_t)kiln_delta_count(mesh, morph); i++) {
            double moved = (double)mesh->positions[3 * kiln_delta_vertex(morph, i / 3) + i % 3] +
                           morph->position_deltas[i];
            fitted->low[i % 3] = fmin(fitted->low[i % 3], moved);
            fitted->high[i % 3] = fmax(fitted->high[i % 3], moved);
        }
    }
}

static double extent_of(const grid *fitted)
{
    double extent = 0;
    for (size_t k = 0; k < 3; k++) {
        extent = fmax(extent, fitted->high[k] - fitted->low[k]);
    }
    return extent;
}

/* Sets each grid's scale, and returns the largest extent of a rigid mesh in world space. */
static double find_scales(gltf_writer *gltf, grid *grids)
{
    const kiln_scene *scene = gltf->scene;
    double *scales = kiln_gltf_alloc(gltf, scene->node_count, sizeof *scales);
    double largest = 0;
    for (uint32_t i = 0; scales && i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        const double *own = node->transform.scale;
        scales[i] = fmax(fmax(fabs(own[0]), fabs(own[1])), fabs(own[2])) *
                    (node->parent == KILN_NONE ? 1 : scales[node->parent]);
        if (node->mesh != KILN_NONE && !scene->meshes[node->mesh].influence_count) {
            grid *shown = grid_of(grids, node->mesh);
            shown->scale = fmax(shown->scale, scales[i]);
            largest = fmax(largest, scales[i] * extent_of(shown));
        }
    }
    return largest;
}

/* For the web, the largest mesh gets 14 bits. It sets the worst error, so in a scene that does not
 * move, smaller meshes need no finer steps than it has. */
static void choose_steps(gltf_writer *gltf, grid *grids)
{
    const kiln_scene *scene = gltf->scene;
    double largest = gltf->is_for_web && !scene->clip_count ? find_scales(gltf, grids) : 0;
    int spare_bits = kiln_gltf_spare_position_bits(scene);
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        grid *each = &grids[i];
        double extent = extent_of(each);
        double step = kiln_clamp(WANTED_STEP / scene->space.metres_per_unit, extent / MAX_STEPS,
                                 extent / MIN_STEPS);
        if (gltf->is_for_web) {
            double shared = each->scale > 0 ? largest / MIN_STEPS / each->scale : 0;
            step = fmin(fmax(shared, extent / MIN_STEPS), extent / MIN_WEB_STEPS);
            step = ldexp(step, -spare_bits);
        }
        each->step = (float)step >= FLT_MIN ? (float)step : 1;
    }
}

static float *steps_of(gltf_writer *gltf, const float *values, size_t count, const double origin[3],
                       double step)
{
    float *steps = kiln_gltf_alloc(gltf, count, 3 * sizeof *steps);
    for (size_t i = 0; steps && i < 3 * count; i++) {
        steps[i] = (float)lround((values[i] - origin[i % 3]) / step);
    }
    return steps;
}

static void *copy_of(gltf_writer *gltf, const void *items, size_t count, size_t spare, size_t size)
{
    void *copy = kiln_gltf_alloc(gltf, count + spare, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

static void quantize_mesh(gltf_writer *gltf, kiln_mesh *mesh, const grid *to)
{
    static const double zero[3] = {0};
    mesh->positions = steps_of(gltf, mesh->positions, mesh->vertex_count, to->low, to->step);
    mesh->morphs = copy_of(gltf, mesh->morphs, mesh->morph_count, 0, sizeof *mesh->morphs);
    for (uint32_t i = 0; mesh->morphs && i < mesh->morph_count; i++) {
        float **deltas = &mesh->morphs[i].position_deltas;
        *deltas = steps_of(gltf, *deltas, kiln_delta_count(mesh, &mesh->morphs[i]), zero, to->step);
    }
}

static kiln_transform dequantization(const grid *from)
{
    kiln_transform transform = kiln_transform_identity();
    for (size_t k = 0; k < 3; k++) {
        transform.translation[k] = from->low[k];
        transform.scale[k] = from->step;
    }
    return transform;
}

static kiln_matrix dequantization_matrix(const grid *from)
{
    kiln_transform transform = dequantization(from);
    return kiln_matrix_of_transform(&transform);
}

static bool fits_floats(const gltf_writer *gltf, const kiln_matrix *matrix, const char *kind,
                        const char *name)
{
    return kiln_matrix_is_finite(matrix) ||
           kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                     "the %s \"%.200s\" reaches further than a float can hold, so it cannot be "
                     "quantized",
                     kind, name);
}

static bool dequantize_in_binds(gltf_writer *gltf, kiln_skin *skin, const grid *from)
{
    kiln_matrix matrix = dequantization_matrix(from);
    kiln_matrix *binds = kiln_gltf_alloc(gltf, skin->joint_count, sizeof *binds);
    for (uint32_t i = 0; binds && i < skin->joint_count; i++) {
        binds[i] = kiln_matrix_multiply(&skin->inverse_binds[i], &matrix);
        if (!fits_floats(gltf, &binds[i], "skin", skin->name)) {
            return false;
        }
    }
    skin->inverse_binds = binds;
    return binds != NULL;
}

/* Morph weights belong to the node with the mesh, so their tracks move down with it. */
static void add_dequantization_nodes(gltf_writer *gltf, kiln_scene *scene, grid *grids,
                                     uint32_t *mesh_nodes)
{
    for (uint32_t i = 0; i < gltf->scene->node_count; i++) {
        kiln_node *node = &scene->nodes[i];
        mesh_nodes[i] = i;
        if (node->mesh != KILN_NONE && node->skin == KILN_NONE &&
            !grid_of(grids, node->mesh)->is_exact) {
            mesh_nodes[i] = scene->node_count++;
            scene->nodes[mesh_nodes[i]] =
                (kiln_node){.name = "",
                            .parent = i,
                            .transform = dequantization(grid_of(grids, node->mesh)),
                            .mesh = node->mesh,
                            .skin = KILN_NONE,
                            .camera = KILN_NONE,
                            .light = KILN_NONE};
            node->mesh = KILN_NONE;
        }
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        kiln_clip *clip = &scene->clips[c];
        clip->tracks = copy_of(gltf, clip->tracks, clip->track_count, 0, sizeof *clip->tracks);
        for (uint32_t i = 0; clip->tracks && i < clip->track_count; i++) {
            if (clip->tracks[i].property == KILN_MORPH_WEIGHTS) {
                clip->tracks[i].node = mesh_nodes[clip->tracks[i].node];
            }
        }
    }
}

bool kiln_gltf_quantize_positions(gltf_writer *gltf)
{
    const kiln_scene *source = gltf->scene;
    kiln_scene *scene = copy_of(gltf, source, 1, 0, sizeof *scene);
    grid *grids = kiln_gltf_alloc(gltf, source->mesh_count, sizeof *grids);
    uint32_t *skin_meshes = kiln_gltf_alloc(gltf, source->skin_count, sizeof *skin_meshes);
    uint32_t *mesh_nodes = kiln_gltf_alloc(gltf, source->node_count, sizeof *mesh_nodes);
    bool *is_on_grid = kiln_gltf_alloc_zeroed(gltf, source->mesh_count, sizeof *is_on_grid);
    if (!is_on_grid || !scene || !grids || !skin_meshes || !mesh_nodes) {
        return false;
    }
    scene->nodes =
        copy_of(gltf, source->nodes, source->node_count, source->node_count, sizeof *scene->nodes);
    scene->meshes = copy_of(gltf, source->meshes, source->mesh_count, 0, sizeof *scene->meshes);
    scene->skins = copy_of(gltf, source->skins, source->skin_count, 0, sizeof *scene->skins);
    scene->clips = copy_of(gltf, source->clips, source->clip_count, 0, sizeof *scene->clips);
    if (!scene->nodes || !scene->meshes || !scene->skins || !scene->clips) {
        return false;
    }
    group_meshes(scene, grids, skin_meshes);
    mark_exact(gltf, grids, is_on_grid);
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        fit_grid(&scene->meshes[i], grid_of(grids, i));
    }
    choose_steps(gltf, grids);
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        is_on_grid[i] = !grid_of(grids, i)->is_exact;
        if (!is_on_grid[i]) {
            continue;
        }
        kiln_matrix matrix = dequantization_matrix(grid_of(grids, i));
        if (!fits_floats(gltf, &matrix, "mesh", scene->meshes[i].name)) {
            return false;
        }
        quantize_mesh(gltf, &scene->meshes[i], grid_of(grids, i));
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        if (skin_meshes[i] != KILN_NONE && is_on_grid[skin_meshes[i]] &&
            !dequantize_in_binds(gltf, &scene->skins[i], grid_of(grids, skin_meshes[i]))) {
            return false;
        }
    }
    add_dequantization_nodes(gltf, scene, grids, mesh_nodes);
    gltf->scene = scene;
    gltf->mesh_nodes = mesh_nodes;
    gltf->is_on_grid = is_on_grid;
    return !gltf->failed;
}
