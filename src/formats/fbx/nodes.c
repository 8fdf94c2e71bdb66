/* Models become nodes. */
#include "formats/fbx/reader.h"
#include "scene/store.h"

/* Older files list the editor's viewport cameras among the models. */
static bool is_scene_model(const fbx_object *object)
{
    return kiln_fbx_is(object, "Model", NULL) && !kiln_span_is(object->type, "CameraSwitcher") &&
           !(kiln_span_is(object->type, "Camera") && kiln_span_starts(object->name, "Producer "));
}

/* If a model has several parents, the last one is used. */
static fbx_object *parent_of(const fbx_object *object)
{
    for (size_t i = object->destinations.count; i-- > 0;) {
        if (!object->destinations.items[i].property.size &&
            is_scene_model(object->destinations.items[i].object)) {
            return object->destinations.items[i].object;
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
    fbx_node *node = kiln_fbx_alloc_cache(fbx, object, sizeof *node);
    if (!node || !KILN_APPEND(fbx->scratch, &fbx->nodes, node)) {
        return NULL;
    }
    *node = (fbx_node){.object = object,
                       .parent = parent,
                       .depth = depth,
                       .axis_correction = {0, 0, 0, 1},
                       .helper = KILN_NONE};
    kiln_fbx_read_transform(fbx, node);
    if (parent && node->inheritance != FBX_SCALES_AS_MATRIX) {
        node->next_scale_dependent = parent->scale_dependents;
        parent->scale_dependents = node;
    }
    return node;
}

static bool list_subtree(fbx_reader *fbx, fbx_object *root)
{
    for (fbx_node *node = list_node(fbx, root, NULL); node;) {
        const fbx_object *object = node->object;
        if (node->sources_listed < object->sources.count) {
            fbx_object *source = object->sources.items[node->sources_listed++].object;
            if (source->parent == object && !source->cache) {
                node = list_node(fbx, source, node);
            }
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
        if (is_scene_model(object) && !object->cache) {
            return kiln_fail(
                fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place_of(fbx, object),
                "the parents of \"%.*s\" make a cycle, and never reach the scene's root",
                KILN_SHOW(object->name));
        }
    }
    return true;
}

static bool is_ever_rotated(const fbx_node *node)
{
    kiln_transform own;
    kiln_fbx_evaluate_node(node, 0, false, &own, &(kiln_transform){0});
    return node->has_animated_rotation || fabs(own.rotation[3]) < 1 - 1e-12;
}

static bool has_no_dependents(const fbx_object *object)
{
    return !object->is_in_deformer && !kiln_fbx_source(object, "Model", NULL) &&
           !kiln_fbx_source(object, "Geometry", NULL);
}

static bool add_node(fbx_reader *fbx, fbx_node *node)
{
    const char *name = kiln_fbx_name(fbx, node->object->name);
    uint32_t parent = node->parent ? node->parent->index : KILN_NONE;
    bool cancels_nonuniform = node->parent && node->inheritance != FBX_SCALES_AS_MATRIX &&
                              node->parent->has_nonuniform_scale;
    node->has_nonuniform_scale |= kiln_fbx_is_nonuniform(node->scale) || cancels_nonuniform;
    if (name && cancels_nonuniform && is_ever_rotated(node)) {
        const char *helper = kiln_format_text(fbx->scratch, "%s unscale", name);
        if (!helper || !kiln_append_node(fbx->ctx, fbx->scene, helper, parent, &node->helper)) {
            return false;
        }
        parent = node->helper;
    }
    if (!name || !kiln_append_node(fbx->ctx, fbx->scene, name, parent, &node->index)) {
        return false;
    }
    /* The axis correction can go on the node itself only if it would affect nothing else. */
    if (!node->has_nonuniform_scale && has_no_dependents(node->object)) {
        node->axis_correction = kiln_fbx_axis_correction(node);
    }
    kiln_node *scene_node = &fbx->scene->nodes[node->index];
    kiln_transform unused;
    kiln_fbx_evaluate_node(node, 0, false, &scene_node->transform,
                           node->helper == KILN_NONE ? &unused
                                                     : &fbx->scene->nodes[node->helper].transform);
    return kiln_fbx_read_extras(fbx, node->object, &scene_node->metadata);
}

bool kiln_fbx_add_nodes(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        if (!add_node(fbx, fbx->nodes.items[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        if (!kiln_fbx_add_mesh(fbx, fbx->nodes.items[i]) ||
            !kiln_fbx_add_camera_or_light(fbx, fbx->nodes.items[i])) {
            return false;
        }
    }
    return kiln_fbx_hide_nodes(fbx);
}
