/* The visual scene, with every <instance_node> expanded. */
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "scene/store.h"

const dae_indices *kiln_dae_nodes_named(const dae_node_lists *lists, kiln_span name)
{
    uint32_t index = kiln_table_get(&lists->by_name, name);
    return index == KILN_NONE ? NULL : &lists->lists.items[index];
}

static bool index_name(dae_reader *dae, dae_node_lists *lists, const char *name, uint32_t node)
{
    if (!*name) {
        return true;
    }
    uint32_t *index = kiln_table_at(dae->scratch, &lists->by_name, kiln_span_of(name));
    if (index && *index == KILN_NONE) {
        *index = (uint32_t)lists->lists.count;
        if (!KILN_APPEND(dae->scratch, &lists->lists, (dae_indices){0})) {
            return false;
        }
    }
    return index && KILN_APPEND(dae->scratch, &lists->lists.items[*index], node);
}

static bool add_node(dae_reader *dae, const char *name, uint32_t parent, uint32_t *out)
{
    return kiln_append_node(dae->ctx, dae->scene, name, parent, out) &&
           KILN_APPEND(dae->scratch, &dae->subtree_ends, *out + 1);
}

/* Shear needs a helper parent node, which is exact only if the node is not animated. */
static bool add_transformed(dae_reader *dae, const xml_element *element, const dae_node *node,
                            uint32_t parent, uint32_t *out)
{
    const char *name = kiln_dae_name(element);
    kiln_transform transform;
    kiln_matrix matrix;
    if (!kiln_dae_compose(node->ops.items, node->ops.count, &transform, &matrix) &&
        !node->is_animated) {
        const char *helper = kiln_format_text(dae->scratch, "%s shear", name);
        if (!helper || !add_node(dae, helper, parent, &parent)) {
            return false;
        }
        kiln_matrix_decompose_sheared(&matrix, &dae->scene->nodes[parent].transform, &transform);
    }
    if (!add_node(dae, name, parent, out)) {
        return false;
    }
    dae->scene->nodes[*out].transform = transform;
    return true;
}

/* A node holds one mesh, camera and light; any further one gets a child. */
static bool add_instance(dae_reader *dae, xml_element *instance, uint32_t node)
{
    const kiln_node *holder = &dae->scene->nodes[node];
    bool is_camera = kiln_xml_is(instance, "instance_camera");
    bool is_light = kiln_xml_is(instance, "instance_light");
    uint32_t taken = is_camera ? holder->camera : holder->mesh;
    if ((is_light ? holder->light : taken) != KILN_NONE) {
        const char *name = kiln_xml_attribute(instance, "name");
        if (!add_node(dae, *name ? name : holder->name, node, &node)) {
            return false;
        }
    }
    if (is_camera) {
        return kiln_dae_camera(dae, instance, &dae->scene->nodes[node].camera);
    }
    return is_light ? kiln_dae_light(dae, instance, &dae->scene->nodes[node].light)
                    : kiln_dae_add_mesh(dae, instance, node);
}

/* A <node> or <visual_scene> whose children are being added. */
typedef struct open_node {
    const xml_element *element;
    xml_element *next_child;
    uint32_t first; /* its helper node if it has one, or else `index` */
    uint32_t index; /* KILN_NONE for the scene */
} open_node;

typedef KILN_LIST(open_node) node_stack;

static bool push_node(dae_reader *dae, node_stack *stack, xml_element *element)
{
    if (stack->count > dae->ctx->limits.depth) {
        return kiln_fail(dae->ctx, KILN_ERROR_LIMIT, kiln_dae_place(dae, element),
                         "nodes are nested past the depth limit of %u", dae->ctx->limits.depth);
    }
    dae_node *node = kiln_dae_node(dae, element);
    uint32_t parent = stack->items[stack->count - 1].index;
    uint32_t first = dae->scene->node_count;
    uint32_t index = KILN_NONE;
    if (!node || !kiln_dae_charge(dae, element, (double)node->cost) ||
        !add_transformed(dae, element, node, parent, &index) ||
        !KILN_APPEND(dae->scratch, &node->instances, index) ||
        !index_name(dae, &dae->by_sid, kiln_xml_attribute(element, "sid"), index) ||
        !index_name(dae, &dae->by_node_id, kiln_xml_attribute(element, "id"), index) ||
        !index_name(dae, &dae->by_node_name, kiln_xml_attribute(element, "name"), index)) {
        return false;
    }
    const xml_element *visibility = kiln_xml_find(kiln_xml_child(element, "extra"), "visibility");
    dae->scene->nodes[index].hidden = kiln_dae_setting(dae, visibility, 1) == 0;
    dae->scene->nodes[index].metadata.extras = node->extras;
    dae->has_joints |= strcmp(kiln_xml_attribute(element, "type"), "JOINT") == 0;
    node->is_open = true;
    return KILN_APPEND(dae->scratch, stack,
                       (open_node){element, element->first_child, first, index});
}

static void pop_node(dae_reader *dae, node_stack *stack)
{
    const open_node *top = &stack->items[--stack->count];
    if (top->index != KILN_NONE) {
        ((dae_node *)top->element->cache)->is_open = false;
        dae->subtree_ends.items[top->first] = dae->scene->node_count;
        dae->subtree_ends.items[top->index] = dae->scene->node_count;
    }
}

static bool push_instance_node(dae_reader *dae, node_stack *stack, const xml_element *instance)
{
    xml_element *target = kiln_dae_resolve(dae, instance, "url", "node");
    if (!target) {
        dae->broken_instance = dae->broken_instance ? dae->broken_instance : instance;
        return true;
    }
    if (target->cache && ((const dae_node *)target->cache)->is_open) {
        return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, instance),
                         "the node \"%.200s\" holds an instance of itself, which makes a cycle",
                         kiln_xml_attribute(target, "id"));
    }
    return push_node(dae, stack, target);
}

/* The stack is explicit because the file controls the depth. */
static bool add_visual_scene(dae_reader *dae, const xml_element *scene)
{
    static const char instances[] =
        "instance_geometry instance_controller instance_camera instance_light";
    node_stack stack = {0};
    bool ok = KILN_APPEND(dae->scratch, &stack,
                          (open_node){scene, scene->first_child, KILN_NONE, KILN_NONE});
    while (ok && stack.count) {
        open_node *top = &stack.items[stack.count - 1];
        xml_element *child = top->next_child;
        if (!child) {
            pop_node(dae, &stack);
            continue;
        }
        top->next_child = child->next;
        if (kiln_xml_is(child, "node")) {
            ok = push_node(dae, &stack, child);
        } else if (kiln_xml_is(child, "instance_node")) {
            ok = push_instance_node(dae, &stack, child);
        } else if (top->index != KILN_NONE && kiln_is_among(kiln_span_of(child->name), instances)) {
            ok = add_instance(dae, child, top->index);
        }
    }
    return ok;
}

/* A file with no scene may still have geometry in its libraries. */
static bool add_all_geometry(dae_reader *dae)
{
    for (size_t i = 0; i < dae->identified.count; i++) {
        xml_element *element = dae->identified.items[i];
        uint32_t node = KILN_NONE;
        if (kiln_xml_is(element, "geometry") &&
            !(add_node(dae, kiln_dae_name(element), KILN_NONE, &node) &&
              kiln_dae_add_geometry(dae, element, node))) {
            return false;
        }
    }
    kiln_warn_about(dae->ctx, KILN_WARNING_REPAIRED, kiln_in_file(dae->xml.name), NULL,
                    dae->scene->node_count > 0,
                    "the file has no <visual_scene>, so each geometry is placed at the origin");
    return true;
}

bool kiln_dae_add_nodes(dae_reader *dae)
{
    const xml_element *instance = kiln_xml_child(dae->xml.root, "scene/instance_visual_scene");
    const xml_element *scene =
        kiln_dae_find(dae, kiln_span_of(kiln_xml_attribute(instance, "url")), "visual_scene", NULL);
    if (!scene) {
        scene = kiln_xml_child(dae->xml.root, "library_visual_scenes/visual_scene");
        dae->broken_instance = scene ? NULL : instance;
        if (instance && scene) {
            kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, instance),
                      "the file has no <visual_scene> \"%.200s\", so its first is used",
                      kiln_xml_attribute(instance, "url"));
        }
    }
    return scene ? add_visual_scene(dae, scene) : add_all_geometry(dae);
}
