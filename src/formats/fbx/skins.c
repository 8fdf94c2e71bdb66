/* A skin is a list of clusters. Each has a bone, vertex weights and an inverse bind matrix. */
#include "formats/fbx/geometry.h"

typedef KILN_LIST(kiln_influence) influence_list;
typedef KILN_LIST(fbx_node *) node_list;

static bool is_usable_matrix(fbx_array matrix)
{
    bool is_usable = matrix.count == 16;
    for (size_t i = 0; is_usable && i < matrix.count; i++) {
        is_usable = isfinite((float)((const double *)matrix.values)[i]);
    }
    return is_usable;
}

static bool is_cluster(const fbx_object *object)
{
    return kiln_fbx_is(object, "Deformer", "Cluster") || kiln_fbx_is(object, "Link", NULL);
}

static bool reserve_influences(fbx_reader *fbx, const fbx_object *skin, influence_list *influences)
{
    size_t count = 0;
    for (size_t i = 0; i < skin->sources.count; i++) {
        const fbx_object *source = skin->sources.items[i].object;
        const fbx_record *cluster = is_cluster(source) ? source->record : NULL;
        fbx_array indices;
        if (!kiln_fbx_count_visits(fbx, source, 1 + (cluster ? source->sources.count : 0)) ||
            !kiln_fbx_array(&fbx->tree, cluster, "Indexes", FBX_INTEGERS, &indices)) {
            return false;
        }
        count += indices.count;
    }
    return kiln_fbx_charge(fbx, "the skins", (uint64_t)count * sizeof(kiln_influence)) &&
           KILN_RESERVE(fbx->scratch, influences, count);
}

static bool read_cluster(fbx_reader *fbx, fbx_geometry *geometry, const fbx_object *cluster,
                         influence_list *influences, node_list *bones)
{
    const fbx_object *bone = kiln_fbx_source(cluster, "Model", NULL);
    fbx_array indices;
    fbx_array weights;
    fbx_array matrix;
    if (!kiln_fbx_array(&fbx->tree, cluster->record, "Indexes", FBX_INTEGERS, &indices) ||
        !kiln_fbx_array(&fbx->tree, cluster->record, "Weights", FBX_FLOATS, &weights) ||
        !kiln_fbx_array(&fbx->tree, cluster->record, "Transform", FBX_DOUBLES, &matrix) ||
        !kiln_fbx_count_visits(fbx, cluster, kiln_fbx_excess_indices(geometry, indices))) {
        return false;
    }
    bool has_matrix = is_usable_matrix(matrix);
    if (indices.count != weights.count || (!has_matrix && indices.count)) {
        return kiln_fail(
            fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place_of(fbx, cluster),
            "a cluster has %zu indices, %zu weights and a matrix of %zu numbers; "
            "expected a weight for each index, and 16 finite numbers%s",
            indices.count, weights.count, matrix.count,
            kiln_fbx_comma_advice(
                &fbx->tree, kiln_fbx_child(cluster->record, has_matrix ? "Weights" : "Transform")));
    }
    if (!bone || !bone->cache) {
        kiln_warn_about(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_fbx_place_of(fbx, cluster),
                        NULL, indices.count > 0,
                        "the cluster \"%.*s\" has no bone, so its weights are left out",
                        KILN_SHOW(cluster->name));
        return true;
    }
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t position = ((const uint32_t *)indices.values)[i];
        if (position < geometry->position_count) {
            influences->items[influences->count++] = (kiln_influence){
                position, (uint32_t)geometry->joints.count, ((const float *)weights.values)[i]};
        } else {
            kiln_warn(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_fbx_place_of(fbx, cluster),
                      "a weight is for the vertex %d, but the mesh has only %u", (int32_t)position,
                      geometry->position_count);
        }
    }
    uint32_t node = ((const fbx_node *)bone->cache)->index;
    kiln_joint joint = {node, kiln_matrix_identity(), kiln_span_of(fbx->scene->nodes[node].name)};
    for (size_t column = 0; has_matrix && column < 4; column++) {
        memcpy(joint.inverse_bind.m + 4 * column, (const double *)matrix.values + 4 * column,
               3 * sizeof(double));
    }
    return KILN_APPEND(fbx->scratch, &geometry->joints, joint) &&
           KILN_APPEND(fbx->scratch, bones, bone->cache);
}

static bool is_unweighted_bone(const fbx_node *node)
{
    const fbx_object *object = node ? node->object : NULL;
    return object && !node->is_extra_joint && kiln_is_among(object->type, "LimbNode Limb Root") &&
           !object->is_in_deformer;
}

static bool add_extra_joint(fbx_reader *fbx, fbx_geometry *geometry, node_list *bones,
                            size_t neighbour, fbx_node *bone)
{
    const kiln_joint *bound = &geometry->joints.items[neighbour];
    kiln_matrix world = kiln_rest_matrix(fbx->scene, bound->node);
    kiln_matrix inverse = kiln_rest_matrix(fbx->scene, bone->index);
    world = kiln_matrix_multiply(&world, &bound->inverse_bind);
    inverse = kiln_matrix_inverse(&inverse);
    kiln_joint joint = {bone->index, kiln_matrix_multiply(&inverse, &world),
                        kiln_span_of(fbx->scene->nodes[bone->index].name)};
    bone->is_extra_joint = true;
    return KILN_APPEND(fbx->scratch, &geometry->joints, joint) &&
           KILN_APPEND(fbx->scratch, bones, bone);
}

/* Bones with no cluster, such as fingertips, are added to a skin so that engines see them as bones.
 */
static bool add_unweighted_bones(fbx_reader *fbx, fbx_geometry *geometry, node_list *bones)
{
    for (size_t i = 0; i < bones->count; i++) {
        fbx_node *bone = bones->items[i];
        if (bone->neighbours_visited) {
            continue;
        }
        bone->neighbours_visited = true;
        if (is_unweighted_bone(bone->parent) &&
            !add_extra_joint(fbx, geometry, bones, i, bone->parent)) {
            return false;
        }
        for (size_t k = 0; k < bone->object->sources.count; k++) {
            const fbx_object *source = bone->object->sources.items[k].object;
            if (kiln_fbx_is(source, "Model", NULL) && is_unweighted_bone(source->cache) &&
                !add_extra_joint(fbx, geometry, bones, i, source->cache)) {
                return false;
            }
        }
    }
    return true;
}

static void warn_of_losses(fbx_reader *fbx, const fbx_object *mesh, const fbx_object *skin)
{
    kiln_span method =
        skin ? kiln_fbx_text(&fbx->tree, skin->record, "SkinningType") : kiln_span_of("");
    if (skin && kiln_is_among(method, "DualQuaternion Blend")) {
        kiln_warn(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, skin),
                  "a dual-quaternion skin becomes a linear one, which pinches at twisted joints");
    }
    for (size_t i = 0; i < mesh->sources.count; i++) {
        const fbx_object *source = mesh->sources.items[i].object;
        if (source != skin && kiln_fbx_is(source, "Deformer", "Skin")) {
            kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, source),
                      "a mesh has one skin, so a further one is left out");
        }
    }
}

bool kiln_fbx_read_skin(fbx_reader *fbx, fbx_geometry *geometry)
{
    const fbx_object *skin = kiln_fbx_source(geometry->object, "Deformer", "Skin");
    const fbx_object *holder =
        skin ? skin : geometry->object; /* before version 6, the mesh holds the clusters */
    influence_list influences = {0};
    node_list bones = {0};
    warn_of_losses(fbx, geometry->object, skin);
    geometry->skin_name = holder->name;
    if (!reserve_influences(fbx, holder, &influences)) {
        return false;
    }
    for (size_t i = 0; i < holder->sources.count; i++) {
        const fbx_object *cluster = holder->sources.items[i].object;
        if (is_cluster(cluster) && !read_cluster(fbx, geometry, cluster, &influences, &bones)) {
            return false;
        }
    }
    if (!influences.count) {
        geometry->joints.count = 0;
        return true;
    }
    bool ok =
        add_unweighted_bones(fbx, geometry, &bones) &&
        kiln_check_joint_count(fbx->ctx, kiln_fbx_place_of(fbx, holder), geometry->joints.count) &&
        kiln_build_influence_table(fbx->scratch, influences.items, influences.count,
                                   geometry->position_count, (uint16_t)geometry->joints.count,
                                   &geometry->influences);
    KILN_RELEASE_LIST(fbx->scratch, &influences);
    return ok;
}
