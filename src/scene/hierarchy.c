#include "scene/hierarchy.h"

kiln_hierarchy *kiln_build_hierarchy(kiln_arena *arena, const kiln_scene *scene)
{
    kiln_hierarchy *links = kiln_alloc(arena, (size_t)scene->node_count + 1, sizeof *links);
    for (uint32_t i = 0; links && i <= scene->node_count; i++) {
        uint32_t parent = i < scene->node_count ? scene->nodes[i].parent : KILN_NONE;
        links[i] =
            (kiln_hierarchy){KILN_NONE, KILN_NONE, parent == KILN_NONE ? i : links[parent].root};
    }
    for (uint32_t i = scene->node_count; links && i-- > 0;) {
        uint32_t parent = scene->nodes[i].parent;
        kiln_hierarchy *parent_links = &links[parent == KILN_NONE ? scene->node_count : parent];
        links[i].next_sibling = parent_links->first_child;
        parent_links->first_child = i;
    }
    return links;
}

bool *kiln_hidden_nodes(kiln_arena *arena, const kiln_scene *scene)
{
    bool *hidden = kiln_alloc(arena, scene->node_count, sizeof *hidden);
    for (uint32_t i = 0; hidden && i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        hidden[i] = node->hidden || (node->parent != KILN_NONE && hidden[node->parent]);
    }
    return hidden;
}
