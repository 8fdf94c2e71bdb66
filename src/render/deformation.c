/* What mesh.vert needs to skin and morph a node. Morphs are summed here, so the GPU holds one delta
 * a vertex however many morphs there are, and a sparse morph costs only its own vertices. */
#include "render/frame.h"
#include "scene/morphs.h"

static bool list_joints(kiln_arena *arena, render_texel_list *texels, const kiln_pose *pose,
                        const kiln_skin *skin)
{
    if (!KILN_RESERVE(arena, texels, 3 * (size_t)skin->joint_count)) {
        return false;
    }
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_matrix matrix =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
        for (const double *row = matrix.m; row < matrix.m + 3; row++) {
            texels->items[texels->count++] =
                (render_texel){{(float)row[0], (float)row[4], (float)row[8], (float)row[12]}};
        }
    }
    return true;
}

/* `sums` has a position and a normal for each vertex. */
static void add_morph(const kiln_mesh *mesh, const kiln_morph *morph, float weight,
                      render_texel *sums)
{
    for (size_t i = 0; i < kiln_delta_count(mesh, morph); i++) {
        render_texel *sum = &sums[2 * kiln_delta_vertex(morph, i)];
        for (size_t k = 0; k < 3; k++) {
            sum[0].values[k] += weight * morph->position_deltas[3 * i + k];
            sum[1].values[k] += morph->normal_deltas ? weight * morph->normal_deltas[3 * i + k] : 0;
        }
    }
}

static kiln_aabb morphed_box(const kiln_mesh *mesh, const render_texel *sums)
{
    kiln_aabb box = kiln_aabb_empty();
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        kiln_vec3 point = kiln_add(kiln_vec3_of_floats(mesh->positions + 3 * v),
                                   kiln_vec3_of_floats(sums[2 * v].values));
        box = kiln_aabb_union(box, (kiln_aabb){point, point});
    }
    return box;
}

static bool list_morphs(kiln_arena *arena, render_texel_list *texels, render_item *item)
{
    const kiln_pose *pose = item->instance->pose;
    const kiln_mesh *mesh = &pose->scene->meshes[item->mesh];
    const size_t count = 2 * (size_t)mesh->vertex_count;
    render_texel *sums = NULL;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        float weight = pose->morph_weights[item->node][i];
        if (weight == 0) {
            continue;
        }
        if (!sums) {
            if (!KILN_RESERVE(arena, texels, count)) {
                return false;
            }
            sums = memset(texels->items + texels->count, 0, count * sizeof *sums);
            texels->count += count;
        }
        add_morph(mesh, &mesh->morphs[i], weight, sums);
    }
    if (sums) {
        item->deformed_by |= WITH_MORPHS;
        item->box = morphed_box(mesh, sums);
    }
    return true;
}

bool kiln_render_list_deformation(kiln_arena *arena, render_texel_list *texels, render_item *item)
{
    const kiln_pose *pose = item->instance->pose;
    const uint32_t skin = pose->scene->nodes[item->node].skin;
    item->box = item->instance->model->meshes[item->mesh].box;
    item->deformation[0] = (GLint)texels->count;
    item->deformation[1] = (GLint)pose->scene->meshes[item->mesh].influence_count;
    item->deformed_by = skin == KILN_NONE ? 0 : WITH_SKIN;
    if (skin != KILN_NONE && !list_joints(arena, texels, pose, &pose->scene->skins[skin])) {
        return false;
    }
    item->deformation[2] = (GLint)texels->count;
    if (!list_morphs(arena, texels, item)) {
        return false;
    }
    item->box = kiln_posed_aabb(pose, item->node, item->box);
    return true;
}
