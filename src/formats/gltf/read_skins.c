#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/skins.h"

static kiln_joint *list_joints(gltf_reader *gltf, gltf_item item, size_t count)
{
    const kiln_json *joints = kiln_json_member(item.json, "joints");
    size_t bind_count = count;
    gltf_item accessor;
    if (!kiln_gltf_follow(gltf, item, "inverseBindMatrices", GLTF_ACCESSORS, &accessor)) {
        return NULL;
    }
    float *binds =
        accessor.json ? kiln_gltf_floats(gltf, gltf->scratch, accessor, 16, &bind_count) : NULL;
    if (accessor.json && !binds) {
        return NULL;
    }
    if (bind_count < count) {
        kiln_gltf_set_error(gltf, item, "has %zu joints, but only %zu inverse bind matrices", count,
                            bind_count);
        return NULL;
    }
    kiln_joint *list = kiln_alloc(gltf->scratch, count, sizeof *list);
    for (size_t i = 0; list && i < count; i++) {
        gltf_item joint;
        if (!kiln_gltf_resolve(gltf, item, &joints->items[i], GLTF_NODES, &joint)) {
            return NULL;
        }
        uint32_t node = gltf->remap[GLTF_NODES][joint.index];
        list[i] =
            (kiln_joint){node, kiln_matrix_identity(), kiln_span_of(gltf->scene->nodes[node].name)};
        for (size_t k = 0; binds && k < 16; k++) {
            list[i].inverse_bind.m[k] = binds[16 * i + k];
        }
    }
    kiln_release(gltf->scratch, binds, 16 * bind_count * sizeof *binds);
    return list;
}

static bool keep_skin(gltf_reader *gltf, gltf_item item, kiln_skin *skin)
{
    gltf_block block = kiln_gltf_begin_block(gltf);
    double root = kiln_gltf_number(item, "skeleton", -1);
    if (root >= 0 && root < kiln_gltf_count(gltf, GLTF_NODES)) {
        kiln_gltf_keep_ref(&block, "@skeleton", KILN_ELEMENT_NODE,
                           gltf->remap[GLTF_NODES][(size_t)root], false);
    }
    kiln_gltf_keep_accessor(&block, "inverseBindMatrices",
                            kiln_gltf_inside(item, "inverseBindMatrices").json);
    return kiln_gltf_finish_element(&block, item, &skin->metadata);
}

bool kiln_gltf_read_skin(gltf_reader *gltf, gltf_item item, uint32_t node)
{
    kiln_scene *scene = gltf->scene;
    size_t count = kiln_json_length(kiln_json_member(item.json, "joints"));
    if (!kiln_check_joint_count(gltf->ctx, kiln_in_file(gltf->ctx->name), count)) {
        return false;
    }
    if (node != KILN_NONE && gltf->mesh_usage[scene->nodes[node].mesh].joint_count > count) {
        return kiln_gltf_fail(gltf, item, "has %zu joints, but its mesh uses more", count);
    }
    if (!count) {
        return true;
    }
    gltf->counted_size = &gltf->sizes.animation;
    kiln_joint *joints = list_joints(gltf, item, count);
    if (!joints) {
        return false;
    }
    /* A skin can only be added to a node, so its first joint holds it for a moment. */
    uint32_t holder = joints[0].node;
    uint32_t own_skin = scene->nodes[holder].skin;
    kiln_skin_desc desc = {kiln_gltf_text(item, "name"), joints, (uint32_t)count,
                           kiln_matrix_identity()};
    if (!kiln_attach_complete_skin(gltf->ctx, scene, holder, &desc)) {
        return false;
    }
    uint32_t skin = gltf->remap[GLTF_SKINS][item.index] = scene->nodes[holder].skin;
    scene->nodes[holder].skin = own_skin;
    return keep_skin(gltf, item, &scene->skins[skin]);
}
