/* Which nodes are joints, and how they are related. */
#include "anim/humanoid/body.h"

/* A tree with fewer nodes that move vertices is a bare skeleton, perhaps with a few props. */
enum { MIN_DEFORMING_NODES = 6 };

static void mark_deforming(const kiln_scene *scene, kiln_skeleton_node *nodes, uint32_t *last_skins)
{
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        if (node->mesh == KILN_NONE) {
            continue;
        }
        if (node->skin == KILN_NONE) {
            /* A mesh directly below a plain node is that node's rigid part. */
            bool is_part = node->parent != KILN_NONE && nodes[n].size == 1 &&
                           scene->nodes[node->parent].mesh == KILN_NONE;
            nodes[is_part ? node->parent : n].deforms = true;
            continue;
        }
        const kiln_skin *skin = &scene->skins[node->skin];
        const kiln_mesh *mesh = &scene->meshes[node->mesh];
        size_t count = (size_t)mesh->vertex_count * mesh->influence_count;
        if (last_skins[node->mesh]) { /* one pass over a mesh serves all its instances */
            count = 0;
            for (uint32_t i = 0; last_skins[node->mesh] != node->skin + 1 && i < skin->joint_count;
                 i++) {
                nodes[skin->joints[i]].deforms = true;
            }
        }
        last_skins[node->mesh] = node->skin + 1;
        for (size_t i = 0; i < count; i++) {
            if (mesh->weights[i] > 0) {
                nodes[skin->joints[mesh->joints[i]]].deforms = true;
            }
        }
    }
}

static void number_nodes(const kiln_scene *scene, kiln_skeleton_node *nodes, uint32_t *next_orders)
{
    for (uint32_t n = scene->node_count; n-- > 0;) {
        nodes[n].size++;
        if (scene->nodes[n].parent != KILN_NONE) {
            nodes[scene->nodes[n].parent].size += nodes[n].size;
        }
    }
    uint32_t next_root_order = 0;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        uint32_t *next = parent == KILN_NONE ? &next_root_order : &next_orders[parent];
        nodes[n].root = parent == KILN_NONE ? n : nodes[parent].root;
        nodes[n].first_child = nodes[n].next_sibling = KILN_NONE;
        nodes[n].order = *next;
        next_orders[n] = *next + 1;
        *next += nodes[n].size;
    }
}

static void link_joints(const kiln_body *body)
{
    const kiln_scene *scene = body->scene;
    kiln_skeleton_node *nodes = body->nodes;
    for (uint32_t n = scene->node_count; n-- > 0;) {
        const kiln_node *node = &scene->nodes[n];
        kiln_skeleton_node *own = &nodes[n];
        bool is_plain =
            node->mesh == KILN_NONE && node->camera == KILN_NONE && node->light == KILN_NONE;
        bool hangs_from_joint = node->parent != KILN_NONE && nodes[node->parent].deforms;
        own->is_joint =
            (body->root == KILN_NONE || own->root == body->root) &&
            (own->deforms || own->first_child != KILN_NONE || (is_plain && hangs_from_joint));
        own->is_end = own->first_child == KILN_NONE &&
                      !(own->in_skinned_tree ? own->deforms : own->is_animated);
        own->words = own->is_joint ? kiln_joint_words(node->name) : 0;
        own->is_end |= own->first_child == KILN_NONE && (own->words & KILN_WORD_END);
        if (own->is_joint && node->parent != KILN_NONE) {
            own->next_sibling = nodes[node->parent].first_child;
            nodes[node->parent].first_child = n;
        }
    }
}

bool kiln_survey_skeleton(kiln_body *body)
{
    const kiln_scene *scene = body->scene;
    kiln_skeleton_node *nodes = kiln_alloc_zeroed(body->arena, scene->node_count, sizeof *nodes);
    uint32_t *counts = kiln_alloc(body->arena, scene->node_count, sizeof *counts);
    uint32_t *last_skins = kiln_alloc_zeroed(body->arena, scene->mesh_count, sizeof *last_skins);
    body->nodes = nodes;
    body->rest = kiln_alloc(body->arena, scene->node_count, sizeof *body->rest);
    body->pose = kiln_alloc(body->arena, scene->node_count, sizeof *body->pose);
    if (!nodes || !counts || !last_skins || !body->rest || !body->pose) {
        return false;
    }
    number_nodes(scene, nodes, counts);
    mark_deforming(scene, nodes, last_skins);
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            nodes[scene->clips[c].tracks[i].node].is_animated = true;
        }
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        counts[n] = 0;
        counts[nodes[n].root] += nodes[n].deforms;
        kiln_update_world(body->rest, scene, NULL, n, 0);
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        nodes[n].in_skinned_tree = counts[nodes[n].root] >= MIN_DEFORMING_NODES;
        nodes[n].deforms |= !nodes[n].in_skinned_tree && scene->nodes[n].mesh == KILN_NONE;
    }
    link_joints(body);
    return true;
}

void kiln_measure_reaches(kiln_body *body)
{
    for (uint32_t n = body->scene->node_count; n-- > 0;) {
        kiln_skeleton_node *node = &body->nodes[n];
        node->reach = 0;
        node->longest = node->first_child;
        for (uint32_t child = node->first_child; child != KILN_NONE;
             child = body->nodes[child].next_sibling) {
            double reach =
                body->nodes[child].reach + kiln_length(kiln_between_joints(body, n, child));
            if (reach > node->reach) {
                node->reach = reach;
                node->longest = child;
            }
        }
    }
}

bool kiln_is_within(const kiln_body *body, uint32_t node, uint32_t top)
{
    return node != KILN_NONE && top != KILN_NONE &&
           body->nodes[node].order - body->nodes[top].order < body->nodes[top].size;
}

uint32_t kiln_common_ancestor(const kiln_body *body, uint32_t a, uint32_t b)
{
    while (a != KILN_NONE && !kiln_is_within(body, b, a)) {
        a = body->scene->nodes[a].parent;
    }
    return a;
}

kiln_vec3 kiln_centre_of(const kiln_body *body, const kiln_world *pose, size_t bone)
{
    return kiln_midpoint(kiln_world_position(&pose[body->joints[bone]]),
                         kiln_world_position(&pose[body->joints[kiln_on_side(bone, 1)]]));
}

kiln_vec3 kiln_span_across(const kiln_body *body, const kiln_world *pose, size_t bone)
{
    return kiln_subtract(kiln_world_position(&pose[body->joints[bone]]),
                         kiln_world_position(&pose[body->joints[kiln_on_side(bone, 1)]]));
}
