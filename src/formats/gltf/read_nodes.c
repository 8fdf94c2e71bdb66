/* The default scene's nodes, and their skins. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/influences.h"
#include "scene/skins.h"
#include "scene/store.h"

static bool add_transformed(gltf_reader *gltf, gltf_item item, uint32_t parent, uint32_t *out)
{
    kiln_transform transform = kiln_transform_identity();
    kiln_matrix matrix = kiln_matrix_identity();
    const char *name = kiln_gltf_text(item, "name");
    if (!kiln_gltf_numbers(gltf, item, "matrix", matrix.m, 16)) {
        return false;
    }
    if (!kiln_matrix_decompose(&matrix, &transform)) {
        const char *helper = kiln_format_text(gltf->scratch, "%s shear", name);
        if (!helper || !kiln_append_node(gltf->ctx, gltf->scene, helper, parent, &parent)) {
            return false;
        }
        kiln_matrix_decompose_sheared(&matrix, &gltf->scene->nodes[parent].transform, &transform);
    }
    if (!kiln_gltf_numbers(gltf, item, "translation", transform.translation, 3) ||
        !kiln_gltf_numbers(gltf, item, "rotation", transform.rotation, 4) ||
        !kiln_gltf_numbers(gltf, item, "scale", transform.scale, 3) ||
        !kiln_append_node(gltf->ctx, gltf->scene, name, parent, out)) {
        return false;
    }
    kiln_quat_store(kiln_quat_normalized(kiln_quat_of(transform.rotation)), transform.rotation);
    gltf->scene->nodes[*out].transform = transform;
    return true;
}

/* The scene keeps weights with the mesh, so the first node that shows it decides them. */
static void apply_weights(gltf_reader *gltf, gltf_item item, uint32_t index, bool is_first)
{
    const kiln_mesh *mesh = &gltf->scene->meshes[index];
    const gltf_json *own = kiln_gltf_json_member(item.json, "weights");
    bool differs = !own && gltf->mesh_usage[index].has_node_weights;
    for (size_t i = 0; i < mesh->morph_count && i < gltf_json_length(own); i++) {
        float weight = (float)kiln_clamp(kiln_gltf_json_number(gltf_json_at(own, i)), -1e30, 1e30);
        differs |= mesh->morphs[i].weight != weight;
        mesh->morphs[i].weight = is_first ? weight : mesh->morphs[i].weight;
    }
    gltf->mesh_usage[index].has_node_weights |= is_first && differs;
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                    differs && !is_first,
                    "nodes[%u] rests with the morph weights of its mesh's first node", item.index);
}

static bool attach_contents(gltf_reader *gltf, gltf_item item, uint32_t index)
{
    kiln_node *node = &gltf->scene->nodes[index];
    uint32_t mesh_count = gltf->scene->mesh_count;
    gltf_item mesh;
    gltf_item camera;
    gltf_item light;
    node->hidden =
        kiln_gltf_number(kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_VISIBILITY]),
                         "visible", 1) == 0;
    if (!kiln_gltf_follow(gltf, item, "mesh", GLTF_MESHES, &mesh) ||
        !kiln_gltf_follow(gltf, item, "camera", GLTF_CAMERAS, &camera) ||
        !kiln_gltf_follow(gltf, kiln_gltf_extension(item, kiln_gltf_extensions[GLTF_LIGHTS]),
                          "light", GLTF_LIGHT_LIST, &light) ||
        !kiln_gltf_read_mesh(gltf, mesh, &node->mesh)) {
        return false;
    }
    if (node->mesh == mesh_count) {
        gltf->mesh_usage[node->mesh].joint_count =
            kiln_joints_used(&gltf->scene->meshes[node->mesh]);
    }
    if (node->mesh != KILN_NONE) {
        apply_weights(gltf, item, node->mesh, node->mesh == mesh_count);
    }
    return kiln_gltf_read_camera(gltf, camera, &node->camera) &&
           kiln_gltf_read_light(gltf, light, &node->light);
}

/* Keeps its own stack, so that a raised depth limit cannot exhaust the thread's. */
static bool add_subtree(gltf_reader *gltf, uint32_t root)
{
    gltf->pending_nodes.count = 0;
    bool ok =
        KILN_APPEND(gltf->scratch, &gltf->pending_nodes, (gltf_pending_node){root, KILN_NONE, 0});
    while (ok && gltf->pending_nodes.count) {
        gltf_pending_node next = gltf->pending_nodes.items[--gltf->pending_nodes.count];
        gltf_item item = kiln_gltf_item(gltf, GLTF_NODES, next.node);
        uint32_t *index = &gltf->remap[GLTF_NODES][next.node];
        if (next.depth >= gltf->ctx->limits.depth) {
            return kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                             "nodes are nested past the depth limit of %u",
                             gltf->ctx->limits.depth);
        }
        ok = add_transformed(gltf, item, next.parent, index) &&
             attach_contents(gltf, item, *index) &&
             KILN_APPEND(gltf->scratch, &gltf->added_nodes, next.node);
        const gltf_json *children = kiln_gltf_json_member(item.json, "children");
        for (size_t i = gltf_json_length(children); ok && i-- > 0;) {
            uint32_t child = (uint32_t)kiln_gltf_json_number(gltf_json_at(children, i));
            ok = KILN_APPEND(gltf->scratch, &gltf->pending_nodes,
                             (gltf_pending_node){child, *index, next.depth + 1});
        }
    }
    return ok;
}

/* Checks every child's index. With at most one parent each, the nodes below a root are a tree. */
static bool find_parents(gltf_reader *gltf, uint32_t *parents)
{
    memset(parents, 0xFF, kiln_gltf_count(gltf, GLTF_NODES) * sizeof *parents);
    for (uint32_t n = 0; n < kiln_gltf_count(gltf, GLTF_NODES); n++) {
        gltf_item item = kiln_gltf_item(gltf, GLTF_NODES, n);
        const gltf_json *children = kiln_gltf_json_member(item.json, "children");
        for (size_t i = 0; i < gltf_json_length(children); i++) {
            gltf_item child;
            if (!kiln_gltf_resolve(gltf, item, gltf_json_at(children, i), GLTF_NODES, &child)) {
                return false;
            }
            if (parents[child.index] != KILN_NONE) {
                return kiln_gltf_fail(
                    gltf, child,
                    "is a child of both nodes[%u] and nodes[%u], but can have one parent",
                    parents[child.index], n);
            }
            parents[child.index] = n;
        }
    }
    return true;
}

/* Adds the whole tree that holds a node, unless it has been added. */
static bool add_tree(gltf_reader *gltf, const uint32_t *parents, gltf_item item)
{
    uint32_t root = item.index;
    if (gltf->remap[GLTF_NODES][root] != KILN_NONE) {
        return true;
    }
    for (uint32_t steps = 0; parents[root] != KILN_NONE; root = parents[root]) {
        if (++steps > kiln_gltf_count(gltf, GLTF_NODES)) {
            return kiln_gltf_fail(gltf, item, "has parents that make a cycle");
        }
    }
    return add_subtree(gltf, root);
}

static bool add_listed_nodes(gltf_reader *gltf, const uint32_t *parents, gltf_item owner,
                             const char *key)
{
    const gltf_json *list = kiln_gltf_json_member(owner.json, key);
    for (size_t i = 0; i < gltf_json_length(list); i++) {
        gltf_item node;
        if (!kiln_gltf_resolve(gltf, owner, gltf_json_at(list, i), GLTF_NODES, &node) ||
            !add_tree(gltf, parents, node)) {
            return false;
        }
    }
    return true;
}

/* Attaches the skin, whose joints have been added, to one of the scene's nodes. */
static bool read_skin(gltf_reader *gltf, gltf_item item, uint32_t node)
{
    const gltf_json *joints = kiln_gltf_json_member(item.json, "joints");
    uint32_t count = (uint32_t)gltf_json_length(joints);
    size_t bind_count = count;
    gltf_item accessor;
    if (!kiln_check_joint_count(gltf->ctx, kiln_in_file(gltf->ctx->name), count) ||
        !kiln_gltf_follow(gltf, item, "inverseBindMatrices", GLTF_ACCESSORS, &accessor)) {
        return false;
    }
    if (gltf->mesh_usage[gltf->scene->nodes[node].mesh].joint_count > count) {
        return kiln_gltf_fail(gltf, item, "has %u joints, but its mesh uses more", count);
    }
    const float *binds =
        accessor.json ? kiln_gltf_floats(gltf, gltf->scratch, accessor, 16, &bind_count) : NULL;
    if (accessor.json && !binds) {
        return false;
    }
    if (bind_count < count) {
        return kiln_gltf_fail(gltf, item, "has %u joints, but only %zu inverse bind matrices",
                              count, bind_count);
    }
    kiln_joint *list = kiln_alloc(gltf->scratch, count, sizeof *list);
    for (size_t i = 0; list && i < count; i++) {
        uint32_t joint =
            gltf->remap[GLTF_NODES][(size_t)kiln_gltf_json_number(gltf_json_at(joints, i))];
        list[i] = (kiln_joint){joint, kiln_matrix_identity(),
                               kiln_span_of(gltf->scene->nodes[joint].name)};
        for (size_t k = 0; binds && k < 16; k++) {
            list[i].inverse_bind.m[k] = binds[16 * i + k];
        }
    }
    kiln_skin_desc desc = {kiln_gltf_text(item, "name"), list, count, kiln_matrix_identity()};
    return list && kiln_attach_complete_skin(gltf->ctx, gltf->scene, node, &desc);
}

static bool attach_skin(gltf_reader *gltf, const uint32_t *parents, gltf_item item)
{
    uint32_t index = gltf->remap[GLTF_NODES][item.index];
    uint32_t mesh = gltf->scene->nodes[index].mesh;
    gltf_item skin;
    if (mesh == KILN_NONE || !gltf->scene->meshes[mesh].influence_count) {
        return true;
    }
    if (!kiln_gltf_follow(gltf, item, "skin", GLTF_SKINS, &skin) || !skin.json) {
        return !kiln_gltf_json_member(item.json, "skin");
    }
    uint32_t *placed = &gltf->remap[GLTF_SKINS][skin.index];
    if (*placed == KILN_NONE) {
        if (!add_listed_nodes(gltf, parents, skin, "joints") || !read_skin(gltf, skin, index)) {
            return false;
        }
        *placed = gltf->scene->nodes[index].skin;
    }
    gltf->scene->nodes[index].skin = *placed;
    return true;
}

/* A file with no scene is a library, of nodes or else of meshes, and shows all of it. */
static bool add_all_nodes(gltf_reader *gltf, const uint32_t *parents)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < kiln_gltf_count(gltf, GLTF_NODES); i++) {
        ok = add_tree(gltf, parents, kiln_gltf_item(gltf, GLTF_NODES, i));
    }
    for (uint32_t i = 0;
         ok && !kiln_gltf_count(gltf, GLTF_NODES) && i < kiln_gltf_count(gltf, GLTF_MESHES); i++) {
        gltf_item mesh = kiln_gltf_item(gltf, GLTF_MESHES, i);
        uint32_t node = KILN_NONE;
        ok = kiln_append_node(gltf->ctx, gltf->scene, kiln_gltf_text(mesh, "name"), KILN_NONE,
                              &node) &&
             kiln_gltf_read_mesh(gltf, mesh, &gltf->scene->nodes[node].mesh);
    }
    return ok;
}

static gltf_item default_scene(const gltf_reader *gltf)
{
    double chosen = kiln_gltf_number((gltf_item){.json = gltf->document}, "scene", 0);
    gltf_item scene = kiln_gltf_item(gltf, GLTF_SCENES, (uint32_t)kiln_clamp(chosen, 0, INT32_MAX));
    kiln_warn_about(gltf->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(gltf->ctx->name), NULL,
                    !scene.json && kiln_gltf_json_member(gltf->document, "scene"),
                    "the default scene, number %.15g, is not there, so every node is shown",
                    chosen);
    return scene;
}

bool kiln_gltf_read_nodes(gltf_reader *gltf)
{
    uint32_t count = kiln_gltf_count(gltf, GLTF_NODES);
    uint32_t *parents = kiln_alloc(gltf->scratch, count, sizeof *parents);
    gltf->mesh_usage = kiln_alloc_zeroed(gltf->scratch, kiln_gltf_count(gltf, GLTF_MESHES),
                                         sizeof *gltf->mesh_usage);
    bool ok = parents && gltf->mesh_usage && find_parents(gltf, parents) &&
              add_listed_nodes(gltf, parents, default_scene(gltf), "nodes") &&
              (gltf->scene->node_count || add_all_nodes(gltf, parents));
    size_t left_out = 0;
    /* A skin's joints can bring in further trees, which makes the list grow. */
    for (size_t i = 0; ok && i < gltf->added_nodes.count; i++) {
        ok = attach_skin(gltf, parents,
                         kiln_gltf_item(gltf, GLTF_NODES, gltf->added_nodes.items[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        left_out += gltf->remap[GLTF_NODES][i] == KILN_NONE;
    }
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL, left_out,
                    "a node is not in the file's default scene, and is left out");
    return ok;
}
