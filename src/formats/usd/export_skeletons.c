/* Skins and morph weights as UsdSkel. Every skeleton has all joints of the scene and their
 * ancestors, so that one animation drives them all. Skins share a skeleton if their bind poses
 * agree. */
#include "formats/usd/exporter.h"
#include "scene/store.h"

/* Skins are compared with only this many skeletons, which keeps the work linear. */
enum { MAX_COMPARED = 8 };

typedef struct skeleton {
    usd_spec *prim;
    kiln_matrix *binds;
    bool *is_bound;
} skeleton;

typedef struct rig {
    usd_exporter *e;
    KILN_LIST(uint32_t) nodes; /* of the joints */
    const char **paths;
    kiln_matrix *rests, *worlds;
    KILN_LIST(skeleton) skeletons;
} rig;

static bool find_joints(rig *r)
{
    usd_exporter *e = r->e;
    const kiln_scene *scene = e->scene;
    memset(e->joint_indices, 0xFF, scene->node_count * sizeof *e->joint_indices);
    for (uint32_t s = 0; s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            uint32_t node = scene->skins[s].joints[i];
            for (; node != KILN_NONE && e->joint_indices[node]; node = scene->nodes[node].parent) {
                e->joint_indices[node] = 0;
            }
        }
    }
    for (uint32_t node = 0; node < scene->node_count; node++) {
        if (e->joint_indices[node] != KILN_NONE) {
            e->joint_indices[node] = (uint32_t)r->nodes.count;
            if (!KILN_APPEND(&e->ctx->scratch, &r->nodes, node)) {
                return false;
            }
        }
    }
    return true;
}

/* A skeleton that only carries blend shapes still needs one joint. */
static size_t joint_count(const rig *r)
{
    return r->nodes.count ? r->nodes.count : 1;
}

static bool describe_joints(rig *r)
{
    usd_exporter *e = r->e;
    r->paths = kiln_usd_alloc(e, joint_count(r), sizeof *r->paths);
    r->rests = kiln_usd_alloc(e, joint_count(r), sizeof *r->rests);
    r->worlds = kiln_usd_alloc(e, joint_count(r), sizeof *r->worlds);
    if (!r->paths || !r->rests || !r->worlds) {
        return false;
    }
    r->paths[0] = "root";
    r->rests[0] = r->worlds[0] = kiln_matrix_identity();
    for (size_t i = 0; i < r->nodes.count; i++) {
        const kiln_node *node = &e->scene->nodes[r->nodes.items[i]];
        r->paths[i] = kiln_usd_identifier(e, r->paths, node->name);
        r->rests[i] = r->worlds[i] = kiln_matrix_of_transform(&node->transform);
        if (node->parent != KILN_NONE) {
            uint32_t parent = e->joint_indices[node->parent];
            r->paths[i] =
                kiln_format_text(&e->ctx->scratch, "%s/%s", r->paths[parent], r->paths[i]);
            r->worlds[i] = kiln_matrix_multiply(&r->worlds[parent], &r->rests[i]);
        }
        if (!r->paths[i]) {
            return false;
        }
    }
    return true;
}

static bool add_skeleton(rig *r, const usd_spec *animation)
{
    usd_exporter *e = r->e;
    size_t count = joint_count(r);
    skeleton added = {kiln_usd_define(e, e->root, "Skeleton", ""),
                      kiln_duplicate(&e->ctx->scratch, r->worlds, count, sizeof *r->worlds),
                      kiln_usd_alloc(e, count, sizeof(bool))};
    const char **names = kiln_usd_alloc(e, count, sizeof *names);
    for (size_t i = 0; names && i < count; i++) {
        names[i] = r->nodes.count ? e->scene->nodes[r->nodes.items[i]].name : "root";
    }
    kiln_usd_append(e, added.prim, USD_API_SCHEMAS, NULL, "SkelBindingAPI");
    kiln_usd_set(e, added.prim, "uniform token[]", "joints", r->paths, count);
    kiln_usd_set(e, added.prim, "uniform token[]", "jointNames", names, count);
    kiln_usd_set(e, added.prim, "uniform matrix4d[]", "bindTransforms", added.binds, count);
    kiln_usd_set(e, added.prim, "uniform matrix4d[]", "restTransforms", r->rests, count);
    if (animation) {
        kiln_usd_relate(e, added.prim, "skel:animationSource", animation);
    }
    return added.binds && !e->failed && KILN_APPEND(&e->ctx->scratch, &r->skeletons, added);
}

static bool are_close(const kiln_matrix *a, const kiln_matrix *b)
{
    double size = 0;
    double difference = 0;
    for (size_t i = 0; i < 15; i++) {
        size = fmax(size, fabs(a->m[i]));
        difference = fmax(difference, fabs(a->m[i] - b->m[i]));
    }
    return difference <= 1e-5 * size;
}

/* USD skins a point with a joint's inverse bind transform times the mesh's bind transform. */
static bool try_binding(const rig *r, const skeleton *to, const kiln_skin *skin,
                        usd_skin_binding *out)
{
    const uint32_t *indices = r->e->joint_indices;
    bool has_shared_joint = false;
    *out = (usd_skin_binding){to->prim, kiln_matrix_identity()};
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t joint = indices[skin->joints[i]];
        kiln_matrix needed = kiln_matrix_multiply(&to->binds[joint], &skin->inverse_binds[i]);
        if (to->is_bound[joint] && has_shared_joint && !are_close(&needed, &out->mesh_bind)) {
            return false;
        }
        /* The first joint keeps its rest pose, unless another skin has bound one of the others. */
        if (to->is_bound[joint] ? !has_shared_joint : i == 0) {
            out->mesh_bind = needed;
        }
        has_shared_joint |= to->is_bound[joint];
    }
    if (kiln_matrix_determinant(&out->mesh_bind) == 0) {
        out->mesh_bind = kiln_matrix_identity();
    }
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t joint = indices[skin->joints[i]];
        kiln_matrix bind = kiln_matrix_inverse(&skin->inverse_binds[i]);
        if (!to->is_bound[joint]) {
            to->binds[joint] = kiln_matrix_multiply(&out->mesh_bind, &bind);
        }
        to->is_bound[joint] = true;
    }
    return true;
}

static bool bind_skin(rig *r, uint32_t index, const usd_spec *animation)
{
    const kiln_skin *skin = &r->e->scene->skins[index];
    usd_skin_binding *binding = &r->e->skins[index];
    for (size_t i = 0; i < r->skeletons.count && i < MAX_COMPARED; i++) {
        if (try_binding(r, &r->skeletons.items[i], skin, binding)) {
            return true;
        }
    }
    return add_skeleton(r, animation) &&
           try_binding(r, &r->skeletons.items[r->skeletons.count - 1], skin, binding);
}

static bool check_key_count(usd_exporter *e, size_t time_count, size_t width)
{
    return (uint64_t)time_count * width <= e->ctx->limits.keys ||
           kiln_fail(e->ctx, KILN_ERROR_LIMIT, kiln_in_file(e->ctx->name),
                     "the clip grows past the limit of %u keys, because USD samples all joints at "
                     "the same times; try --fps",
                     e->ctx->limits.keys);
}

static bool animate_joints(const rig *r, usd_spec *animation)
{
    static const char *const attributes[][2] = {[KILN_TRANSLATION] = {"float3[]", "translations"},
                                                [KILN_ROTATION] = {"quatf[]", "rotations"},
                                                [KILN_SCALE] = {"half3[]", "scales"}};
    usd_exporter *e = r->e;
    size_t count = r->nodes.count;
    kiln_usd_set(e, animation, "uniform token[]", "joints", r->paths, count);
    for (kiln_property property = KILN_TRANSLATION; property <= KILN_SCALE; property++) {
        usd_times times = {0};
        e->failed |= !KILN_APPEND(&e->ctx->scratch, &times, 0);
        for (size_t i = 0; i < count; i++) {
            kiln_usd_add_track_times(e, e->tracks[r->nodes.items[i]].of[property], &times);
        }
        kiln_usd_finish_times(&times);
        if (!check_key_count(e, times.count, count)) {
            return false;
        }
        size_t width = property == KILN_ROTATION ? 4 : 3;
        usd_spec *attribute =
            kiln_usd_set(e, animation, attributes[property][0], attributes[property][1], NULL, 0);
        float *out = kiln_usd_set_samples(e, attribute, times.items, times.count, count);
        for (size_t i = 0; out && i < times.count * count; i++) {
            uint32_t node = r->nodes.items[i % count];
            kiln_transform transform = e->scene->nodes[node].transform;
            double *values = kiln_property_of(&transform, property);
            if (e->tracks[node].of[property]) {
                kiln_sample_track(e->tracks[node].of[property], width, times.items[i / count],
                                  values);
            }
            for (size_t k = 0; k < width; k++) {
                *out++ = (float)values[k];
            }
        }
    }
    return true;
}

static void sample_weights(usd_exporter *e, double seconds, double *scratch, float *out)
{
    for (uint32_t node = 0; node < e->scene->node_count; node++) {
        uint32_t count = kiln_node_morph_count(e->scene, node);
        const kiln_track *track = e->tracks[node].of[KILN_MORPH_WEIGHTS];
        if (track) {
            kiln_sample_track(track, count, seconds, scratch);
        }
        for (uint32_t i = 0; i < count; i++) {
            *out++ = track ? (float)scratch[i]
                           : e->scene->meshes[e->scene->nodes[node].mesh].morphs[i].weight;
        }
    }
}

/* Each morph of each node is a channel of its own. */
static bool animate_morphs(usd_exporter *e, usd_spec *animation, size_t count)
{
    const kiln_scene *scene = e->scene;
    const char **names = kiln_usd_alloc(e, count, sizeof *names);
    usd_times times = {0};
    e->failed |= !KILN_APPEND(&e->ctx->scratch, &times, 0);
    for (uint32_t node = 0, first = 0; names && node < scene->node_count; node++) {
        e->channels[node] = names + first;
        for (uint32_t i = 0; i < kiln_node_morph_count(scene, node); i++) {
            names[first++] = kiln_usd_identifier(
                e, names, scene->meshes[scene->nodes[node].mesh].morphs[i].name);
        }
        kiln_usd_add_track_times(e, e->tracks[node].of[KILN_MORPH_WEIGHTS], &times);
    }
    kiln_usd_finish_times(&times);
    if (!check_key_count(e, times.count, count + scene->node_count)) {
        return false;
    }
    kiln_usd_set(e, animation, "uniform token[]", "blendShapes", names, count);
    usd_spec *attribute = kiln_usd_set(e, animation, "float[]", "blendShapeWeights", NULL, 0);
    double *scratch = kiln_usd_alloc(e, count, sizeof *scratch);
    float *out = kiln_usd_set_samples(e, attribute, times.items, times.count, count);
    for (size_t i = 0; out && i < times.count; i++) {
        sample_weights(e, times.items[i], scratch, out + i * count);
    }
    return true;
}

bool kiln_usd_export_skeletons(usd_exporter *e)
{
    const kiln_scene *scene = e->scene;
    rig r = {.e = e};
    size_t channel_count = 0;
    for (uint32_t node = 0; node < scene->node_count; node++) {
        channel_count += kiln_node_morph_count(scene, node);
    }
    if (!find_joints(&r) || !describe_joints(&r)) {
        return false;
    }
    if (!r.nodes.count && !channel_count) {
        return true;
    }
    kiln_usd_set_metadata(e, e->root, USD_TYPE_NAME, "SkelRoot", 0);
    bool moves_joints = e->clip && r.nodes.count;
    usd_spec *animation = NULL;
    if (moves_joints || channel_count) {
        animation = kiln_usd_define(e, e->root, "SkelAnimation", "Animation");
    }
    bool ok = (!moves_joints || animate_joints(&r, animation)) &&
              (!channel_count || animate_morphs(e, animation, channel_count)) &&
              add_skeleton(&r, animation);
    for (uint32_t i = 0; ok && i < scene->skin_count; i++) {
        ok = bind_skin(&r, i, animation);
    }
    e->first_skeleton = ok ? r.skeletons.items[0].prim : NULL;
    return ok;
}
