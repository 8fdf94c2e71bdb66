/* A skin is a list of clusters: each has a bone, its weights, and the way from the mesh to it. */
#include "formats/fbx/geometry.h"

typedef KILN_LIST(kiln_influence) influence_list;

static bool read_cluster(fbx_reader *fbx, fbx_geometry *geometry, const fbx_object *cluster,
                         influence_list *influences)
{
    const fbx_object *bone = kiln_fbx_part(cluster, "Model", NULL);
    fbx_array indices;
    fbx_array weights;
    fbx_array matrix;
    if (!kiln_fbx_array(&fbx->tree, cluster->record, "Indexes", FBX_INTEGERS, &indices) ||
        !kiln_fbx_array(&fbx->tree, cluster->record, "Weights", FBX_FLOATS, &weights) ||
        !kiln_fbx_array(&fbx->tree, cluster->record, "Transform", FBX_DOUBLES, &matrix) ||
        !KILN_RESERVE(fbx->scratch, influences, indices.count)) {
        return false;
    }
    if (indices.count != weights.count || (matrix.count != 16 && indices.count)) {
        return kiln_fail(fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place_of(fbx, cluster),
                         "a cluster has %zu indices, %zu weights and a matrix of %zu numbers; "
                         "expected a weight for "
                         "each index, and 16 numbers",
                         indices.count, weights.count, matrix.count);
    }
    if (!bone || !bone->memo) {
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
    uint32_t node = ((const fbx_node *)bone->memo)->index;
    kiln_joint joint = {node, kiln_matrix_identity(), kiln_span_of(fbx->scene->nodes[node].name)};
    for (size_t column = 0; matrix.count == 16 && column < 4; column++) {
        memcpy(joint.inverse_bind.m + 4 * column, (const double *)matrix.values + 4 * column,
               3 * sizeof(double));
    }
    return KILN_APPEND(fbx->scratch, &geometry->joints, joint);
}

static void warn_of_losses(fbx_reader *fbx, const fbx_object *mesh, const fbx_object *skin)
{
    kiln_span method =
        skin ? kiln_fbx_text(&fbx->tree, skin->record, "SkinningType") : kiln_span_of("");
    if (skin && kiln_is_among(method, "DualQuaternion Blend")) {
        kiln_warn(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, skin),
                  "a dual-quaternion skin becomes a linear one, which pinches at twisted joints");
    }
    for (size_t i = 0; i < mesh->parts.count; i++) {
        const fbx_object *part = mesh->parts.items[i].object;
        if (part != skin && kiln_fbx_is(part, "Deformer", "Skin")) {
            kiln_warn(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, part),
                      "a mesh has one skin, so a further one is left out");
        }
    }
}

bool kiln_fbx_read_skin(fbx_reader *fbx, fbx_geometry *geometry)
{
    const fbx_object *skin = kiln_fbx_part(geometry->object, "Deformer", "Skin");
    const fbx_object *holder =
        skin ? skin : geometry->object; /* before version 6 it has the links itself */
    influence_list influences = {0};
    warn_of_losses(fbx, geometry->object, skin);
    geometry->skin_name = holder->name;
    for (size_t i = 0; i < holder->parts.count; i++) {
        const fbx_object *cluster = holder->parts.items[i].object;
        if ((kiln_fbx_is(cluster, "Deformer", "Cluster") || kiln_fbx_is(cluster, "Link", NULL)) &&
            !read_cluster(fbx, geometry, cluster, &influences)) {
            return false;
        }
    }
    geometry->joints.count = influences.count ? geometry->joints.count : 0;
    bool ok =
        !influences.count ||
        (kiln_check_joint_count(fbx->ctx, kiln_fbx_place_of(fbx, holder), geometry->joints.count) &&
         kiln_tabulate_influences(fbx->scratch, influences.items, influences.count,
                                  geometry->position_count, (uint16_t)geometry->joints.count,
                                  &geometry->influences));
    KILN_RELEASE_LIST(fbx->scratch, &influences);
    return ok;
}
