/* Hidden models. Hiding a scene node hides its whole subtree, but FBX has three switches that
 * differ: "Visibility" is inherited unless a child opts out, "Show" is not inherited, and a display
 * layer is inherited in Maya but not in 3ds Max. */
#include "formats/fbx/reader.h"
#include "scene/store.h"

static bool is_in_hidden_layer(const fbx_reader *fbx, const fbx_object *model)
{
    for (size_t i = 0; i < model->destinations.count; i++) {
        const fbx_object *layer = model->destinations.items[i].object;
        if (kiln_span_is(layer->type, "DisplayLayer") &&
            kiln_fbx_scalar(fbx, layer, "Show", 1) == 0) {
            return true;
        }
    }
    return false;
}

/* Gives the mesh a child node, so that it can be hidden without the model's other children. */
static bool separate_mesh(fbx_reader *fbx, fbx_node *node)
{
    if (node->mesh_node != node->index) {
        return true;
    }
    const char *name =
        kiln_format_text(fbx->scratch, "%s mesh", fbx->scene->nodes[node->index].name);
    if (!name || !kiln_append_node(fbx->ctx, fbx->scene, name, node->index, &node->mesh_node)) {
        return false;
    }
    kiln_node *parent = &fbx->scene->nodes[node->index];
    kiln_node *child = &fbx->scene->nodes[node->mesh_node];
    child->mesh = parent->mesh;
    child->skin = parent->skin;
    parent->mesh = parent->skin = KILN_NONE;
    return true;
}

/* The node's children have been visited. */
static bool hide_node(fbx_reader *fbx, fbx_node *node)
{
    const fbx_object *model = node->object;
    bool is_layer_hidden = is_in_hidden_layer(fbx, model);
    bool is_from_max =
        is_layer_hidden && kiln_fbx_property(fbx, model, kiln_span_of("MaxHandle")).data;
    bool hides_subtree =
        kiln_fbx_scalar(fbx, model, "Visibility", 1) == 0 || (is_layer_hidden && !is_from_max);
    node->is_always_hidden = is_layer_hidden || kiln_fbx_scalar(fbx, model, "Show", 1) == 0;
    bool is_hidden = hides_subtree || node->is_always_hidden;
    bool has_mesh = fbx->scene->nodes[node->mesh_node].mesh != KILN_NONE;
    bool has_visible_below =
        node->has_independent_descendant || (node->has_visible_descendant && !hides_subtree);
    if (is_hidden && has_visible_below && has_mesh) {
        if (!separate_mesh(fbx, node)) {
            return false;
        }
        fbx->scene->nodes[node->mesh_node].hidden = true;
    }
    fbx->scene->nodes[node->index].hidden = is_hidden && !has_visible_below;
    if (node->parent && (has_visible_below || (has_mesh && !is_hidden))) {
        node->parent->has_visible_descendant = true;
        node->parent->has_independent_descendant |=
            node->has_independent_descendant ||
            kiln_fbx_scalar(fbx, model, "Visibility Inheritance", 1) == 0;
    }
    return true;
}

bool kiln_fbx_hide_nodes(fbx_reader *fbx)
{
    for (size_t i = fbx->nodes.count; i-- > 0;) {
        if (!hide_node(fbx, fbx->nodes.items[i])) {
            return false;
        }
    }
    return true;
}
