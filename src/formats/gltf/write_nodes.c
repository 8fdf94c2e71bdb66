/* Nodes, scenes and skins. */
#include "base/maths.h"
#include "formats/gltf/writer.h"

/* glTF wants all joints of a skin in one tree. */
static bool needs_common_root(const kiln_scene *scene, const kiln_hierarchy *links)
{
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        const kiln_skin *skin = &scene->skins[i];
        for (uint32_t k = 1; k < skin->joint_count; k++) {
            if (links[skin->joints[k]].root != links[skin->joints[0]].root) {
                return true;
            }
        }
    }
    return false;
}

static void put_index(kiln_buffer *json, const char *key, uint32_t index)
{
    if (index != KILN_NONE) {
        kiln_json_integer(json, key, index);
    }
}

static void put_transform(kiln_buffer *json, const kiln_transform *transform)
{
    const double *t = transform->translation;
    const double *s = transform->scale;
    double r[4];
    kiln_quat_store(kiln_quat_normalized(kiln_quat_of(transform->rotation)), r);
    if (t[0] != 0 || t[1] != 0 || t[2] != 0) {
        kiln_json_doubles(json, "translation", t, 3);
    }
    if (r[0] != 0 || r[1] != 0 || r[2] != 0) {
        kiln_json_doubles(json, "rotation", r, 4);
    }
    if (s[0] != 1 || s[1] != 1 || s[2] != 1) {
        kiln_json_doubles(json, "scale", s, 3);
    }
}

/* A node's own morph weights hold while those of its mesh are as the reader left them. */
static void put_weights(gltf_writer *gltf, uint32_t mesh_index, gltf_kept kept)
{
    if (mesh_index == KILN_NONE || !kiln_gltf_kept(kept, "@fingerprint").json) {
        return;
    }
    const kiln_mesh *mesh = &gltf->scene->meshes[mesh_index];
    const kiln_json *weights = kiln_gltf_kept(kept, "@weights").json;
    weights = weights ? weights : kiln_gltf_kept(kept, "@meshWeights").json;
    if (kiln_gltf_is_unedited(kept, kiln_gltf_weights_fingerprint(mesh))) {
        kiln_json_array(&gltf->json, "weights");
        for (uint32_t i = 0; i < mesh->morph_count; i++) {
            double weight = kiln_json_number(kiln_json_at(weights, i));
            kiln_json_float(&gltf->json, NULL, (float)kiln_clamp(weight, -1e30, 1e30));
        }
        kiln_json_end_array(&gltf->json);
    }
}

static void put_node_extensions(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t index,
                                gltf_kept kept)
{
    kiln_buffer *json = &gltf->json;
    const kiln_node *node = &gltf->scene->nodes[index];
    const char *visibility = kiln_gltf_extensions[GLTF_VISIBILITY];
    uint32_t light = kiln_gltf_index_of(gltf, KILN_ELEMENT_LIGHT, node->light);
    bool is_hidden = node->hidden && (!node->outside_scene || kiln_gltf_kept(kept, "@hidden").json);
    kiln_json_object(json, "extensions");
    if (light != KILN_NONE) {
        kiln_gltf_begin_extension(gltf, GLTF_LIGHTS);
        kiln_json_integer(json, "light", light);
        kiln_gltf_end_extension(gltf, kept, kiln_gltf_extensions[GLTF_LIGHTS]);
    }
    if (is_hidden || kiln_gltf_kept_extension(kept, visibility).json ||
        kiln_gltf_is_animated(gltf, KILN_ELEMENT_NODE, index, visibility)) {
        kiln_gltf_begin_extension(gltf, GLTF_VISIBILITY);
        kiln_json_bool(json, "visible", !is_hidden);
        kiln_gltf_end_extension(gltf, kept, visibility);
    }
    kiln_gltf_put_instances(gltf, links, index, kept);
    kiln_gltf_put_carried(gltf, json, kept, NULL);
    kiln_json_end_optional(json, '}');
}

static void put_node(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t index)
{
    kiln_buffer *json = &gltf->json;
    const kiln_node *node = &gltf->scene->nodes[index];
    gltf_kept kept = kiln_gltf_open_block(gltf, node->metadata.preserved);
    uint32_t mesh = node->mesh;
    for (uint32_t i = links[index].first_child; gltf->instance_counts[index] && mesh == KILN_NONE;
         i = links[i].next_sibling) {
        mesh = gltf->scene->nodes[i].is_instance ? gltf->scene->nodes[i].mesh : KILN_NONE;
    }
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, node->name);
    put_transform(json, &node->transform);
    put_index(json, "mesh", kiln_gltf_index_of(gltf, KILN_ELEMENT_MESH, mesh));
    put_index(json, "skin", kiln_gltf_index_of(gltf, KILN_ELEMENT_SKIN, node->skin));
    put_index(json, "camera", kiln_gltf_index_of(gltf, KILN_ELEMENT_CAMERA, node->camera));
    put_weights(gltf, mesh, kept);
    kiln_json_array(json, "children");
    for (uint32_t i = links[index].first_child; i != KILN_NONE; i = links[i].next_sibling) {
        put_index(json, NULL, kiln_gltf_index_of(gltf, KILN_ELEMENT_NODE, i));
    }
    kiln_json_end_optional(json, ']');
    put_node_extensions(gltf, links, index, kept);
    kiln_gltf_put_extras(gltf, json, node->metadata.extras);
    kiln_json_end_object(json);
}

static void put_shown_roots(gltf_writer *gltf, const kiln_hierarchy *links)
{
    const kiln_scene *scene = gltf->scene;
    for (uint32_t i = links[scene->node_count].first_child; i != KILN_NONE;
         i = links[i].next_sibling) {
        if (!scene->nodes[i].outside_scene) {
            put_index(&gltf->json, NULL, kiln_gltf_index_of(gltf, KILN_ELEMENT_NODE, i));
        }
    }
}

/* `last_scenes` has one above the last scene that listed each of the document's nodes. */
static void put_listed_roots(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t index,
                             uint32_t common_root, uint32_t *last_scenes)
{
    const kiln_subscene *subscene = &gltf->scene->subscenes[index];
    for (uint32_t i = 0; i < subscene->node_count; i++) {
        if (subscene->nodes[i] == KILN_NONE) {
            continue;
        }
        uint32_t root = links[subscene->nodes[i]].root;
        bool is_wrapped = common_root != KILN_NONE && !gltf->scene->nodes[root].outside_scene;
        root = is_wrapped ? common_root : kiln_gltf_index_of(gltf, KILN_ELEMENT_NODE, root);
        if (last_scenes[root] != index + 1) {
            last_scenes[root] = index + 1;
            put_index(&gltf->json, NULL, root);
        }
    }
}

static void put_scenes(gltf_writer *gltf, const kiln_hierarchy *links, uint32_t common_root)
{
    static const kiln_subscene unnamed = {.name = ""};
    const kiln_scene *scene = gltf->scene;
    kiln_buffer *json = &gltf->json;
    uint32_t *last_scenes =
        kiln_gltf_alloc_zeroed(gltf, scene->node_count + 1ULL, sizeof(uint32_t));
    kiln_json_integer(json, "scene", scene->default_subscene);
    kiln_json_array(json, "scenes");
    for (uint32_t i = 0; last_scenes && (!i || i < scene->subscene_count); i++) {
        const kiln_subscene *subscene = scene->subscene_count ? &scene->subscenes[i] : &unnamed;
        kiln_json_object(json, NULL);
        kiln_gltf_put_name(json, subscene->name);
        kiln_json_array(json, "nodes");
        if (i != scene->default_subscene) {
            put_listed_roots(gltf, links, i, common_root, last_scenes);
        } else if (common_root != KILN_NONE) {
            put_index(json, NULL, common_root);
        } else {
            put_shown_roots(gltf, links);
        }
        kiln_json_end_optional(json, ']');
        kiln_gltf_end_element(gltf, json, kiln_gltf_open_block(gltf, subscene->metadata.preserved),
                              subscene->metadata.extras);
    }
    kiln_json_end_array(json);
}

static void put_tree(gltf_writer *gltf, const kiln_hierarchy *links)
{
    kiln_buffer *json = &gltf->json;
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_NODE];
    bool adds_root = needs_common_root(gltf->scene, links);
    put_scenes(gltf, links, adds_root ? order->count : KILN_NONE);
    kiln_json_array(json, "nodes");
    for (uint32_t i = 0; i < order->count; i++) {
        put_node(gltf, links, order->elements[i]);
    }
    if (adds_root) {
        kiln_json_object(json, NULL);
        kiln_gltf_put_name(json, "Root");
        kiln_json_array(json, "children");
        put_shown_roots(gltf, links);
        kiln_json_end_optional(json, ']');
        kiln_json_end_object(json);
    }
    kiln_json_end_optional(json, ']');
}

/* An edit may have added a joint above the source's skeleton root. */
static uint32_t skeleton_root(const kiln_scene *scene, const kiln_skin *skin, gltf_kept kept)
{
    uint32_t root = kiln_gltf_kept_index(kiln_gltf_kept(kept, "@skeleton"));
    for (uint32_t i = 0; root != KILN_NONE && i < skin->joint_count; i++) {
        uint32_t node = skin->joints[i];
        while (node != KILN_NONE && node > root) {
            node = scene->nodes[node].parent;
        }
        root = node == root ? root : KILN_NONE;
    }
    return root;
}

static void put_skin(gltf_writer *gltf, const kiln_skin *skin)
{
    kiln_buffer *json = &gltf->json;
    gltf_kept kept = kiln_gltf_open_block(gltf, skin->metadata.preserved);
    float *binds = kiln_gltf_alloc(gltf, skin->joint_count, 16 * sizeof *binds);
    for (size_t i = 0; binds && i < 16 * (size_t)skin->joint_count; i++) {
        binds[i] =
            i % 4 == 3 ? (float)(i % 16 == 15) : (float)skin->inverse_binds[i / 16].m[i % 16];
    }
    gltf_array array = kiln_gltf_float_array(binds, 16);
    gltf_slice slice = kiln_gltf_add_array(gltf, GLTF_BIND_POOL, array, skin->joint_count);
    gltf_accessor accessor =
        kiln_gltf_accessor_of(slice.view, slice.offset, array, skin->joint_count);
    accessor.kept = kiln_gltf_kept(kept, "inverseBindMatrices");
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, skin->name);
    kiln_json_integer(json, "inverseBindMatrices", kiln_gltf_add_accessor(gltf, accessor));
    put_index(json, "skeleton",
              kiln_gltf_index_of(gltf, KILN_ELEMENT_NODE, skeleton_root(gltf->scene, skin, kept)));
    kiln_json_array(json, "joints");
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        put_index(json, NULL, kiln_gltf_index_of(gltf, KILN_ELEMENT_NODE, skin->joints[i]));
    }
    kiln_json_end_array(json);
    kiln_gltf_end_element(gltf, json, kept, skin->metadata.extras);
}

void kiln_gltf_write_nodes(gltf_writer *gltf)
{
    const gltf_order *skins = &gltf->orders[KILN_ELEMENT_SKIN];
    const kiln_hierarchy *links = kiln_build_hierarchy(gltf->scratch, gltf->scene);
    gltf->failed |= !links;
    if (links) {
        put_tree(gltf, links);
    }
    gltf->counted_size = &gltf->sizes.animation;
    kiln_json_array(&gltf->json, "skins");
    for (uint32_t i = 0; i < skins->count; i++) {
        put_skin(gltf, &gltf->scene->skins[skins->elements[i]]);
    }
    kiln_json_end_optional(&gltf->json, ']');
}
