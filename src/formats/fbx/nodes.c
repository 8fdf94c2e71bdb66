/* Models become nodes. */
#include "formats/fbx/reader.h"
#include "scene/store.h"

/* Older files list the editor's own viewpoints among the models. */
static bool is_scene_model(const fbx_object *object)
{
    return kiln_fbx_is(object, "Model", NULL) && !kiln_span_is(object->type, "CameraSwitcher") &&
           !(kiln_span_is(object->type, "Camera") && kiln_span_starts(object->name, "Producer "));
}

/* Of several parents, the last one counts. */
static fbx_object *parent_of(const fbx_object *object)
{
    for (size_t i = object->owners.count; i-- > 0;) {
        if (!object->owners.items[i].property.size &&
            is_scene_model(object->owners.items[i].object)) {
            return object->owners.items[i].object;
        }
    }
    return NULL;
}

/* Returns the new node, or NULL. */
static fbx_node *list_node(fbx_reader *fbx, fbx_object *object, fbx_node *parent)
{
    uint32_t depth = parent ? parent->depth + 1 : 0;
    if (depth >= fbx->ctx->limits.depth) {
        kiln_set_error(fbx->ctx, KILN_ERROR_LIMIT, kiln_fbx_place_of(fbx, object),
                       "nodes are nested past the depth limit of %u", fbx->ctx->limits.depth);
        return NULL;
    }
    fbx_node *node = kiln_fbx_remember(fbx, object, sizeof *node);
    if (!node || !KILN_APPEND(fbx->scratch, &fbx->nodes, node)) {
        return NULL;
    }
    *node = (fbx_node){.object = object,
                       .parent = parent,
                       .depth = depth,
                       .aim = {0, 0, 0, 1},
                       .helper = KILN_NONE};
    kiln_fbx_read_transform(fbx, node);
    if (parent && node->inheritance != FBX_SCALES_AS_MATRIX) {
        node->next_follower = parent->followers;
        parent->followers = node;
    }
    return node;
}

static bool list_subtree(fbx_reader *fbx, fbx_object *root)
{
    for (fbx_node *node = list_node(fbx, root, NULL); node;) {
        const fbx_object *object = node->object;
        if (node->parts_listed < object->parts.count) {
            fbx_object *part = object->parts.items[node->parts_listed++].object;
            node = part->parent == object && !part->memo ? list_node(fbx, part, node) : node;
        } else if (node->parent) {
            node = node->parent;
        } else {
            return true;
        }
    }
    return false;
}

bool kiln_fbx_list_nodes(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->objects.count; i++) {
        fbx_object *object = fbx->objects.items[i];
        object->parent = is_scene_model(object) ? parent_of(object) : NULL;
    }
    for (size_t i = 0; i < fbx->objects.count; i++) {
        fbx_object *object = fbx->objects.items[i];
        if (is_scene_model(object) && !object->parent && !list_subtree(fbx, object)) {
            return false;
        }
    }
    for (size_t i = 0; i < fbx->objects.count; i++) {
        const fbx_object *object = fbx->objects.items[i];
        if (is_scene_model(object) && !object->memo) {
            return kiln_fail(
                fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place_of(fbx, object),
                "the parents of \"%.*s\" make a cycle, and never reach the scene's root",
                KILN_SHOW(object->name));
        }
    }
    return true;
}

static bool ever_turns(const fbx_node *node)
{
    kiln_transform own;
    kiln_fbx_evaluate_node(node, 0, false, &own, &(kiln_transform){0});
    return node->is_turned_by_take || fabs(own.rotation[3]) < 1 - 1e-12;
}

static bool carries_nothing_else(const fbx_object *object)
{
    return !object->is_in_deformer && !kiln_fbx_part(object, "Model", NULL) &&
           !kiln_fbx_part(object, "Geometry", NULL);
}

static bool place_node(fbx_reader *fbx, fbx_node *node)
{
    const char *name = kiln_fbx_name(fbx, node->object->name);
    uint32_t parent = node->parent ? node->parent->index : KILN_NONE;
    bool undoes_uneven =
        node->parent && node->inheritance != FBX_SCALES_AS_MATRIX && node->parent->has_uneven_scale;
    node->has_uneven_scale |= kiln_fbx_is_uneven(node->scale) || undoes_uneven;
    if (name && undoes_uneven && ever_turns(node)) {
        const char *helper = kiln_format_text(fbx->scratch, "%s unscale", name);
        if (!helper || !kiln_append_node(fbx->ctx, fbx->scene, helper, parent, &node->helper)) {
            return false;
        }
        parent = node->helper;
    }
    if (!name || !kiln_append_node(fbx->ctx, fbx->scene, name, parent, &node->index)) {
        return false;
    }
    /* A camera or light takes the turn to glTF's direction itself if nothing else gets it. */
    if (!node->has_uneven_scale && carries_nothing_else(node->object)) {
        node->aim = kiln_fbx_aim(node);
    }
    kiln_node *placed = &fbx->scene->nodes[node->index];
    kiln_transform unused;
    kiln_fbx_evaluate_node(node, 0, false, &placed->transform,
                           node->helper == KILN_NONE ? &unused
                                                     : &fbx->scene->nodes[node->helper].transform);
    placed->hidden = kiln_fbx_scalar(fbx, node->object, "Visibility", 1) == 0 ||
                     kiln_fbx_scalar(fbx, node->object, "Show", 1) == 0;
    return true;
}

/* In a scene, hiding takes all that is below along. "Show" does not, nor does "Visibility" if a
 * child declines it. So a hidden bone that carries a shown prop must not be marked. */
static void uncover_shown_meshes(fbx_reader *fbx)
{
    for (size_t i = fbx->nodes.count; i-- > 0;) {
        const fbx_node *node = fbx->nodes.items[i];
        kiln_node *placed = &fbx->scene->nodes[node->index];
        bool is_invisible =
            placed->hidden && kiln_fbx_scalar(fbx, node->object, "Visibility", 1) == 0;
        bool leads_to_shown = node->carries_independent || (node->carries_shown && !is_invisible);
        placed->hidden = placed->hidden && !(leads_to_shown && placed->mesh == KILN_NONE);
        if (node->parent && !placed->hidden && (leads_to_shown || placed->mesh != KILN_NONE)) {
            node->parent->carries_shown = true;
            node->parent->carries_independent |=
                node->carries_independent ||
                kiln_fbx_scalar(fbx, node->object, "Visibility Inheritance", 1) == 0;
        }
    }
}

bool kiln_fbx_place_nodes(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        if (!place_node(fbx, fbx->nodes.items[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        if (!kiln_fbx_place_mesh(fbx, fbx->nodes.items[i]) ||
            !kiln_fbx_place_optics(fbx, fbx->nodes.items[i])) {
            return false;
        }
    }
    uncover_shown_meshes(fbx);
    return true;
}
