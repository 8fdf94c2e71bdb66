/* Skins with their bind poses, and blend shapes. */
#include "formats/fbx/writer.h"
#include "scene/morphs.h"

enum { JOINT_COST = 1024, POSE_NODE_COST = 200 }; /* for kiln_fbx_charge_output() */

static void put_matrix(fbx_writer *w, const char *name, kiln_matrix matrix)
{
    kiln_vec3_store(kiln_scaled(kiln_column(&matrix, 3), w->scale), matrix.m + 12);
    kiln_fbx_put_array(w, name, 'd', matrix.m, 16);
}

/* The weights, sorted by joint. Those of joint j run from starts[j] to starts[j + 1]. */
typedef struct cluster_lists {
    size_t *starts;
    uint32_t *points;
    double *weights;
} cluster_lists;

static bool list_clusters(kiln_arena *arena, const kiln_mesh *mesh,
                          const kiln_control_points *points, uint32_t joint_count,
                          cluster_lists *out)
{
    size_t width = mesh->influence_count;
    size_t *ends = kiln_alloc_zeroed(arena, (size_t)joint_count + 2, sizeof *ends);
    *out = (cluster_lists){ends, kiln_alloc(arena, points->count, width * sizeof(uint32_t)),
                           kiln_alloc(arena, points->count, width * sizeof(double))};
    if (!ends || !out->points || !out->weights) {
        return false;
    }
    for (size_t i = 0; i < points->count * width; i++) {
        size_t at = points->vertices[i / width] * width + i % width;
        ends[mesh->joints[at] + 2] += mesh->weights[at] > 0;
    }
    for (size_t joint = 0; joint < joint_count; joint++) {
        ends[joint + 2] += ends[joint + 1];
    }
    for (size_t i = 0; i < points->count * width; i++) {
        size_t at = points->vertices[i / width] * width + i % width;
        if (mesh->weights[at] <= 0) {
            continue;
        }
        size_t *end = &ends[mesh->joints[at] + 1];
        out->points[*end] = (uint32_t)(i / width);
        out->weights[(*end)++] = mesh->weights[at];
    }
    return true;
}

/* A vertex may list a joint twice, but importers would keep only one of a point's two weights.
 * Returns the new count. */
static size_t merge_repeats(uint32_t *points, double *weights, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (kept && points[kept - 1] == points[i]) {
            weights[kept - 1] += weights[i];
        } else {
            points[kept] = points[i];
            weights[kept++] = weights[i];
        }
    }
    return kept;
}

static bool leaves_rest(const kiln_track *track, kiln_vec3 rest, double distance)
{
    bool leaves = false;
    for (size_t key = 0; !leaves && key < track->key_count; key++) {
        leaves = kiln_length(kiln_subtract(kiln_vec3_of_floats(track->values + 3 * key), rest)) >
                 distance;
    }
    return leaves;
}

double *kiln_fbx_find_bind_shifts(kiln_arena *arena, const kiln_scene *scene)
{
    const double fraction = 1e-4;
    double *shifts = kiln_alloc_zeroed(arena, scene->node_count, sizeof *shifts);
    for (uint32_t c = 0; shifts && c < scene->clip_count; c++) {
        for (uint32_t t = 0; t < scene->clips[c].track_count; t++) {
            const kiln_track *track = &scene->clips[c].tracks[t];
            kiln_vec3 rest = kiln_vec3_of(scene->nodes[track->node].transform.translation);
            double shift = fraction * rest.y;
            if (track->property == KILN_TRANSLATION && hypot(rest.x, rest.z) < shift &&
                leaves_rest(track, rest, shift)) {
                shifts[track->node] = shift;
            }
        }
    }

    /* Neighbours in a chain shift to opposite sides. */
    for (uint32_t i = 0; shifts && i < scene->node_count; i++) {
        uint32_t parent = scene->nodes[i].parent;
        shifts[i] *= parent != KILN_NONE && shifts[parent] > 0 ? -1 : 1;
    }
    return shifts;
}

static kiln_matrix bind_matrix_of(const fbx_writer *w, const kiln_matrix *mesh_bind,
                                  const kiln_skin *skin, uint32_t joint)
{
    kiln_matrix bind = kiln_matrix_inverse(&skin->inverse_binds[joint]);
    kiln_vec3 shift = {w->bind_shifts[skin->joints[joint]], 0, 0};
    kiln_vec3_store(kiln_transform_point(&bind, shift), bind.m + 12);
    return kiln_matrix_multiply(mesh_bind, &bind);
}

static void put_pose_node(fbx_writer *w, fbx_id model, kiln_matrix matrix)
{
    kiln_fbx_begin(w, "PoseNode", "");
    kiln_fbx_put(w, "Node", "l", model);
    put_matrix(w, "Matrix", matrix);
    kiln_fbx_end(w);
}

static void put_bind_pose(fbx_writer *w, const kiln_skin *skin, fbx_id mesh_model,
                          const kiln_matrix *mesh_bind)
{
    kiln_fbx_begin_object(w, FBX_POSE, skin->name, "Pose", "BindPose");
    kiln_fbx_put(w, "Type", "s", "BindPose");
    kiln_fbx_put(w, "Version", "i", 100);
    kiln_fbx_put(w, "NbPoseNodes", "i", (int)skin->joint_count + (mesh_model != 0));
    if (mesh_model) {
        put_pose_node(w, mesh_model, *mesh_bind);
    }
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        put_pose_node(w, w->nodes[skin->joints[i]].model, bind_matrix_of(w, mesh_bind, skin, i));
    }
    kiln_fbx_end(w);
}

/* FBX wants the world matrices of the mesh and the joints when they were bound, where the scene has
 * only their ratios. Taking the topmost joint to have been at rest gives the rest pose of all the
 * joints, if that is the bind pose. */
static kiln_matrix mesh_bind_of(const fbx_writer *w, const kiln_skin *skin)
{
    uint32_t top = 0;
    for (uint32_t i = 1; i < skin->joint_count; i++) {
        top = skin->joints[i] < skin->joints[top] ? i : top;
    }
    kiln_matrix bind =
        kiln_matrix_multiply(&w->world[skin->joints[top]], &skin->inverse_binds[top]);
    return isnormal(kiln_matrix_determinant(&bind)) ? bind : kiln_matrix_identity();
}

bool kiln_fbx_write_bind_poses(fbx_writer *w)
{
    for (uint32_t i = 0; i < w->scene->skin_count; i++) {
        const kiln_skin *skin = &w->scene->skins[i];
        if (!kiln_fbx_charge_output(w, (uint64_t)skin->joint_count * POSE_NODE_COST)) {
            return false;
        }
        kiln_matrix mesh_bind = mesh_bind_of(w, skin);
        put_bind_pose(w, skin, 0, &mesh_bind);
    }
    return true;
}

bool kiln_fbx_write_skin(fbx_writer *w, kiln_arena *arena, uint32_t node,
                         const kiln_control_points *points, fbx_id geometry)
{
    const kiln_node *skinned = &w->scene->nodes[node];
    if (skinned->skin == KILN_NONE) {
        return true;
    }
    const kiln_skin *skin = &w->scene->skins[skinned->skin];
    cluster_lists lists;
    if (!kiln_fbx_charge_output(w, (uint64_t)skin->joint_count * JOINT_COST) ||
        !list_clusters(arena, &w->scene->meshes[skinned->mesh], points, skin->joint_count,
                       &lists)) {
        return false;
    }
    kiln_matrix mesh_bind = mesh_bind_of(w, skin);
    put_bind_pose(w, skin, w->nodes[node].mesh_model, &mesh_bind);
    fbx_id deformer = kiln_fbx_begin_object(w, FBX_DEFORMER, skin->name, "Deformer", "Skin");
    kiln_fbx_put(w, "Version", "i", 101);
    kiln_fbx_put(w, "Link_DeformAcuracy", "d", 50.0);
    kiln_fbx_end(w);
    kiln_fbx_link(w, deformer, geometry, NULL);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        size_t first = lists.starts[i];
        size_t count =
            merge_repeats(lists.points + first, lists.weights + first, lists.starts[i + 1] - first);
        fbx_id cluster = kiln_fbx_begin_object(w, FBX_DEFORMER, "", "SubDeformer", "Cluster");
        kiln_fbx_put(w, "Version", "i", 100);
        kiln_fbx_put(w, "UserData", "ss", "", "");
        if (count) {
            kiln_fbx_put_array(w, "Indexes", 'i', lists.points + first, count);
            kiln_fbx_put_array(w, "Weights", 'd', lists.weights + first, count);
        }
        put_matrix(w, "Transform", skin->inverse_binds[i]);
        put_matrix(w, "TransformLink", bind_matrix_of(w, &mesh_bind, skin, i));
        kiln_fbx_end(w);
        kiln_fbx_link(w, cluster, deformer, NULL);
        kiln_fbx_link(w, w->nodes[skin->joints[i]].model, cluster, NULL);
    }
    return true;
}

static bool is_zero(const float *deltas, size_t index)
{
    return !deltas ||
           (deltas[3 * index] == 0 && deltas[3 * index + 1] == 0 && deltas[3 * index + 2] == 0);
}

/* `listed` has indices into `deltas`. */
static void put_deltas(fbx_writer *w, const char *name, const float *deltas, const uint32_t *listed,
                       size_t count, double scale)
{
    double *values = kiln_fbx_doubles(w, 3 * count + 3);
    for (size_t i = 0; values && i < 3 * (count ? count : 1); i++) {
        values[i] = deltas && count ? deltas[3 * (size_t)listed[i / 3] + i % 3] * scale : 0;
    }
    kiln_fbx_put_array(w, name, 'd', values, 3 * (count ? count : 1));
}

/* `listed` and `indices` have room for every control point. Importers drop a shape that lists
 * nothing, so that one lists a delta of zero. */
static fbx_id put_shape(fbx_writer *w, const kiln_mesh *mesh, const kiln_morph *morph,
                        const kiln_control_points *points, uint32_t *listed, uint32_t *indices)
{
    size_t count = 0;
    indices[0] = 0;
    for (uint32_t i = 0; i < kiln_delta_count(mesh, morph); i++) {
        size_t vertex = kiln_delta_vertex(morph, i);
        uint32_t point = points->of_vertex[vertex];
        if (points->vertices[point] == vertex &&
            !(is_zero(morph->position_deltas, i) && is_zero(morph->normal_deltas, i))) {
            listed[count] = i;
            indices[count++] = point;
        }
    }
    fbx_id id = kiln_fbx_begin_object(w, FBX_GEOMETRY, morph->name, "Geometry", "Shape");
    kiln_fbx_put(w, "Version", "i", 100);
    kiln_fbx_put_array(w, "Indexes", 'i', indices, count ? count : 1);
    put_deltas(w, "Vertices", morph->position_deltas, listed, count, w->scale);
    put_deltas(w, "Normals", morph->normal_deltas, listed, count, 1);
    kiln_fbx_end(w);
    return id;
}

bool kiln_fbx_write_blend_shapes(fbx_writer *w, kiln_arena *arena, uint32_t node,
                                 const kiln_control_points *points, fbx_id geometry)
{
    const kiln_mesh *mesh = &w->scene->meshes[w->scene->nodes[node].mesh];
    if (!mesh->morph_count) {
        return true;
    }
    fbx_id *channels = kiln_alloc(w->scratch, mesh->morph_count, sizeof *channels);
    uint32_t *listed = kiln_alloc(arena, points->count, 2 * sizeof *listed);
    if (!channels || !listed) {
        return false;
    }
    w->nodes[node].blend_channels = channels;
    fbx_id deformer = kiln_fbx_begin_object(w, FBX_DEFORMER, mesh->name, "Deformer", "BlendShape");
    kiln_fbx_put(w, "Version", "i", 100);
    kiln_fbx_end(w);
    kiln_fbx_link(w, deformer, geometry, NULL);
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        /* Importers find blend shapes by name. */
        kiln_morph morph = mesh->morphs[i];
        morph.name = *morph.name ? morph.name : kiln_format_text(arena, "morph%u", i);
        if (!morph.name) {
            return false;
        }
        fbx_id shape = put_shape(w, mesh, &morph, points, listed, listed + points->count);
        channels[i] =
            kiln_fbx_begin_object(w, FBX_DEFORMER, morph.name, "SubDeformer", "BlendShapeChannel");
        kiln_fbx_put(w, "Version", "i", 100);
        kiln_fbx_begin(w, "Properties70", "");
        kiln_fbx_put_number(w, "DeformPercent", "Number", 100.0 * morph.weight);
        kiln_fbx_end(w);
        kiln_fbx_put(w, "DeformPercent", "d", 100.0 * morph.weight);
        kiln_fbx_put_array(w, "FullWeights", 'd', &(double){100}, 1);
        kiln_fbx_end(w);
        kiln_fbx_link(w, channels[i], deformer, NULL);
        kiln_fbx_link(w, shape, channels[i], NULL);
    }
    return true;
}
