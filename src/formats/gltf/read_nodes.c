/* The nodes, those of the default scene first, and the list of scenes. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/influences.h"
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

/* The scene keeps weights with the mesh, so the first node that shows it decides them. The block
 * keeps each node's own, for as long as the mesh's are not edited. */
static void apply_weights(gltf_block *block, gltf_item item, gltf_item mesh_item, uint32_t index)
{
    gltf_reader *gltf = block->gltf;
    const kiln_mesh *mesh = &gltf->scene->meshes[index];
    gltf_mesh_usage *usage = &gltf->mesh_usage[index];
    const kiln_json *own = kiln_json_member(item.json, "weights");
    bool is_first = !usage->is_shown;
    bool differs = !own && usage->has_node_weights;
    for (size_t i = 0; i < mesh->morph_count && i < kiln_json_length(own); i++) {
        float weight = (float)kiln_clamp(kiln_json_number(&own->items[i]), -1e30, 1e30);
        differs |= mesh->morphs[i].weight != weight;
        mesh->morphs[i].weight = is_first ? weight : mesh->morphs[i].weight;
    }
    if (is_first) {
        *usage = (gltf_mesh_usage){.joint_count = kiln_joints_used(mesh),
                                   .is_shown = true,
                                   .weights_fingerprint = kiln_gltf_weights_fingerprint(mesh),
                                   .has_node_weights = differs};
    }
    if (mesh->morph_count && (own || differs)) {
        kiln_json_integer(&block->json, "@fingerprint", usage->weights_fingerprint);
        kiln_json_put(&block->json, own ? "@weights" : "@meshWeights",
                      own ? own : kiln_gltf_inside(mesh_item, "weights").json);
        block->json.failed |= !kiln_gltf_count_keys(gltf, 1, mesh->morph_count);
    }
    kiln_warn_about(gltf->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(gltf->ctx->name), NULL,
                    differs && !is_first,
                    "nodes[%u] rests with the morph weights of its mesh's first node, except in "
                    "glTF output",
                    item.index);
}

static bool attach_contents(gltf_reader *gltf, gltf_item item, uint32_t index, bool is_outside)
{
    kiln_node *node = &gltf->scene->nodes[index];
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
        !kiln_gltf_read_mesh(gltf, mesh, &node->mesh) ||
        !kiln_gltf_read_camera(gltf, camera, &node->camera) ||
        !kiln_gltf_read_light(gltf, light, &node->light)) {
        return false;
    }
    gltf_block block = kiln_gltf_begin_block(gltf);
    if (node->mesh != KILN_NONE) {
        apply_weights(&block, item, mesh, node->mesh);
    }
    if (is_outside && node->hidden) {
        kiln_json_bool(&block.json, "@hidden", true);
    }
    return kiln_gltf_read_instances(&block, item, index) &&
           kiln_gltf_finish_element(&block, item, &gltf->scene->nodes[index].metadata);
}

/* Keeps its own stack, so that a raised depth limit cannot exhaust the thread's. */
static bool add_subtree(gltf_reader *gltf, uint32_t root, bool is_outside)
{
    uint32_t first = gltf->scene->node_count;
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
             attach_contents(gltf, item, *index, is_outside && *index == first) &&
             KILN_APPEND(gltf->scratch, &gltf->added_nodes, next.node);
        const kiln_json *children = kiln_json_member(item.json, "children");
        for (size_t i = kiln_json_length(children); ok && i-- > 0;) {
            uint32_t child = (uint32_t)kiln_json_number(kiln_json_at(children, i));
            ok = KILN_APPEND(gltf->scratch, &gltf->pending_nodes,
                             (gltf_pending_node){child, *index, next.depth + 1});
        }
    }
    if (ok && is_outside) {
        gltf->scene->nodes[first].hidden = true;
        gltf->scene->nodes[first].outside_scene = true;
    }
    return ok;
}

/* Checks every child's index. With at most one parent each, the nodes below a root are a tree. */
static bool find_parents(gltf_reader *gltf, uint32_t *parents)
{
    memset(parents, 0xFF, kiln_gltf_count(gltf, GLTF_NODES) * sizeof *parents);
    for (uint32_t n = 0; n < kiln_gltf_count(gltf, GLTF_NODES); n++) {
        gltf_item item = kiln_gltf_item(gltf, GLTF_NODES, n);
        const kiln_json *children = kiln_json_member(item.json, "children");
        for (size_t i = 0; i < kiln_json_length(children); i++) {
            gltf_item child;
            if (!kiln_gltf_resolve(gltf, item, kiln_json_at(children, i), GLTF_NODES, &child)) {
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
static bool add_tree(gltf_reader *gltf, const uint32_t *parents, gltf_item item, bool is_outside)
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
    return add_subtree(gltf, root, is_outside);
}

static bool add_listed_nodes(gltf_reader *gltf, const uint32_t *parents, gltf_item owner,
                             const char *key)
{
    const kiln_json *list = kiln_json_member(owner.json, key);
    for (size_t i = 0; i < kiln_json_length(list); i++) {
        gltf_item node;
        if (!kiln_gltf_resolve(gltf, owner, kiln_json_at(list, i), GLTF_NODES, &node) ||
            !add_tree(gltf, parents, node, false)) {
            return false;
        }
    }
    return true;
}

/* Sets `out->json` if the node has a skin that its mesh can use. */
static bool find_skin(gltf_reader *gltf, gltf_item item, gltf_item *out)
{
    uint32_t mesh = gltf->scene->nodes[gltf->remap[GLTF_NODES][item.index]].mesh;
    *out = (gltf_item){0};
    return mesh == KILN_NONE || !gltf->scene->meshes[mesh].influence_count ||
           kiln_gltf_follow(gltf, item, "skin", GLTF_SKINS, out);
}

/* The joints of a shown skin are shown too. They can bring in further skins, so the list grows. */
static bool add_joints(gltf_reader *gltf, const uint32_t *parents)
{
    bool *is_added =
        kiln_alloc_zeroed(gltf->scratch, kiln_gltf_count(gltf, GLTF_SKINS), sizeof(bool));
    bool ok = is_added != NULL;
    for (size_t i = 0; ok && i < gltf->added_nodes.count; i++) {
        gltf_item skin;
        ok = find_skin(gltf, kiln_gltf_item(gltf, GLTF_NODES, gltf->added_nodes.items[i]), &skin);
        if (ok && skin.json && !is_added[skin.index]) {
            is_added[skin.index] = true;
            ok = add_listed_nodes(gltf, parents, skin, "joints");
        }
    }
    return ok;
}

static bool read_skins(gltf_reader *gltf)
{
    uint32_t *skins = gltf->remap[GLTF_SKINS];
    for (size_t i = 0; i < gltf->added_nodes.count; i++) {
        gltf_item item = kiln_gltf_item(gltf, GLTF_NODES, gltf->added_nodes.items[i]);
        uint32_t node = gltf->remap[GLTF_NODES][item.index];
        gltf_item skin;
        if (!find_skin(gltf, item, &skin) || (skin.json && skins[skin.index] == KILN_NONE &&
                                              !kiln_gltf_read_skin(gltf, skin, node))) {
            return false;
        }
        gltf->scene->nodes[node].skin = skin.json ? skins[skin.index] : KILN_NONE;
    }
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_SKINS); i++) {
        if (skins[i] == KILN_NONE &&
            !kiln_gltf_read_skin(gltf, kiln_gltf_item(gltf, GLTF_SKINS, i), KILN_NONE)) {
            return false;
        }
    }
    return true;
}

static bool add_all_nodes(gltf_reader *gltf, const uint32_t *parents, bool is_outside)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < kiln_gltf_count(gltf, GLTF_NODES); i++) {
        ok = add_tree(gltf, parents, kiln_gltf_item(gltf, GLTF_NODES, i), is_outside);
    }
    return ok;
}

/* A file with no scene is a library, of nodes or else of meshes, and shows all of it. */
static bool show_library(gltf_reader *gltf, const uint32_t *parents)
{
    if (kiln_gltf_count(gltf, GLTF_NODES)) {
        return add_all_nodes(gltf, parents, false);
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < kiln_gltf_count(gltf, GLTF_MESHES); i++) {
        gltf_item mesh = kiln_gltf_item(gltf, GLTF_MESHES, i);
        uint32_t node = KILN_NONE;
        ok = kiln_append_node(gltf->ctx, gltf->scene, kiln_gltf_text(mesh, "name"), KILN_NONE,
                              &node) &&
             kiln_gltf_read_mesh(gltf, mesh, &gltf->scene->nodes[node].mesh);
    }
    return ok;
}

static bool read_subscene(gltf_reader *gltf, gltf_item item)
{
    const kiln_json *nodes = kiln_gltf_inside(item, "nodes").json;
    uint32_t count = (uint32_t)kiln_json_length(nodes);
    uint32_t index = kiln_add_subscene(gltf->scene, kiln_gltf_text(item, "name"), count);
    if (index == KILN_NONE) {
        return false;
    }
    kiln_subscene *subscene = &gltf->scene->subscenes[index];
    for (size_t i = 0; i < count; i++) {
        gltf_item node;
        if (!kiln_gltf_resolve(gltf, item, &nodes->items[i], GLTF_NODES, &node)) {
            return false;
        }
        subscene->nodes[i] = gltf->remap[GLTF_NODES][node.index];
    }
    gltf_block block = kiln_gltf_begin_block(gltf);
    return kiln_gltf_finish_element(&block, item, &subscene->metadata);
}

static gltf_item default_scene(const gltf_reader *gltf)
{
    double chosen = kiln_gltf_number((gltf_item){.json = gltf->document}, "scene", 0);
    gltf_item scene = kiln_gltf_item(gltf, GLTF_SCENES, (uint32_t)kiln_clamp(chosen, 0, INT32_MAX));
    kiln_warn_about(gltf->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(gltf->ctx->name), NULL,
                    !scene.json && kiln_json_member(gltf->document, "scene"),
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
    gltf_item shown = default_scene(gltf);
    if (!parents || !gltf->mesh_usage || !find_parents(gltf, parents) ||
        !add_listed_nodes(gltf, parents, shown, "nodes")) {
        return false;
    }
    bool has_choice = shown.json && kiln_gltf_count(gltf, GLTF_SCENES) > 1;
    if (!gltf->scene->node_count && !has_choice && !show_library(gltf, parents)) {
        return false;
    }
    bool ok = add_joints(gltf, parents) && add_all_nodes(gltf, parents, true) && read_skins(gltf);
    for (uint32_t i = 0; ok && i < kiln_gltf_count(gltf, GLTF_SCENES); i++) {
        ok = read_subscene(gltf, kiln_gltf_item(gltf, GLTF_SCENES, i));
    }
    gltf->scene->default_subscene = shown.json ? shown.index : 0;
    return ok;
}
