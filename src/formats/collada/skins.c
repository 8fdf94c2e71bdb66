/* A <skin> controller: reads its weights and resolves its joint names to scene nodes. */
#include "scene/skins.h"
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "scene/store.h"

enum { POSITION_COST = 32 }; /* for kiln_dae_charge() */

typedef struct weight_lists {
    const xml_element *element;
    dae_source weights;
    kiln_number_list sizes;
    kiln_number_list indices;
    uint32_t joint_slot;
    uint32_t weight_slot;
    size_t slot_count;
} weight_lists;

static bool read_weight_lists(dae_reader *dae, weight_lists *lists)
{
    const xml_element *weight_input = kiln_dae_input(lists->element, "WEIGHT");
    if (!kiln_dae_source(dae, weight_input, 1, &lists->weights) ||
        !kiln_dae_count(dae, kiln_dae_input(lists->element, "JOINT"), "offset",
                        &lists->joint_slot) ||
        !kiln_dae_count(dae, weight_input, "offset", &lists->weight_slot) ||
        !kiln_dae_list(dae, kiln_xml_child(lists->element, "vcount"), KILN_INDICES,
                       &lists->sizes) ||
        !kiln_dae_list(dae, kiln_xml_child(lists->element, "v"), KILN_INDICES, &lists->indices)) {
        return false;
    }
    lists->slot_count =
        (size_t)(lists->joint_slot > lists->weight_slot ? lists->joint_slot : lists->weight_slot) +
        1;
    uint64_t sum = 0;
    for (size_t i = 0; i < lists->sizes.count; i++) {
        sum += ((const uint32_t *)lists->sizes.values)[i];
    }
    return sum <= lists->indices.count / lists->slot_count ||
           kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, lists->element),
                     "<vcount> adds up to %llu weights, but <v> has the indices of only %zu",
                     (unsigned long long)sum, lists->indices.count / lists->slot_count);
}

/* The joint index -1 means the bind shape. It is stored as one past the last joint. */
static bool read_influences(dae_reader *dae, const xml_element *element, uint32_t position_count,
                            dae_skin *skin)
{
    weight_lists lists = {.element = kiln_xml_child(element, "vertex_weights"), .weight_slot = 1};
    if (!read_weight_lists(dae, &lists)) {
        return false;
    }
    size_t capacity = lists.indices.count / lists.slot_count;
    kiln_influence *influences = kiln_alloc(dae->scratch, capacity, sizeof *influences);
    const uint32_t *sizes = lists.sizes.values;
    const uint32_t *indices = lists.indices.values;
    size_t count = 0;
    for (uint32_t p = 0; influences && p < position_count && p < lists.sizes.count; p++) {
        for (uint32_t i = 0; i < sizes[p]; i++, indices += lists.slot_count) {
            uint32_t joint = indices[lists.joint_slot];
            uint32_t weight = indices[lists.weight_slot];
            if (joint + 1 > skin->joints.count || weight >= lists.weights.count) {
                return kiln_fail(
                    dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, lists.element),
                    "vertex %u has the joint index %d and the weight index %d, but there "
                    "are %u joints and %u weights",
                    p, (int32_t)joint, (int32_t)weight, skin->joints.count, lists.weights.count);
            }
            influences[count++] =
                (kiln_influence){p, joint == KILN_NONE ? skin->joints.count : joint,
                                 lists.weights.floats[(size_t)weight * lists.weights.stride]};
        }
    }
    bool ok =
        influences && kiln_build_influence_table(dae->scratch, influences, count, position_count,
                                                 (uint16_t)skin->joints.count, &skin->influences);
    kiln_release(dae->scratch, influences, capacity * sizeof *influences);
    return ok;
}

const dae_skin *kiln_dae_skin(dae_reader *dae, xml_element *controller, uint32_t position_count)
{
    xml_element *element = kiln_xml_child(controller, "skin");
    if (element->cache) {
        return element->cache;
    }
    dae_skin *skin = kiln_dae_alloc_cache(dae, element, sizeof *skin);
    const xml_element *joints = kiln_xml_child(element, "joints");
    double rows[16] = {[0] = 1, [5] = 1, [10] = 1};
    if (!skin ||
        !kiln_dae_numbers(dae, kiln_xml_child(element, "bind_shape_matrix"), 16, 16, rows) ||
        !kiln_dae_source(dae, kiln_dae_input(joints, "JOINT"), 0, &skin->joints) ||
        !kiln_dae_source(dae, kiln_dae_input(joints, "INV_BIND_MATRIX"), 16,
                         &skin->inverse_binds) ||
        !kiln_dae_far_values(dae, &skin->inverse_binds, 16, &skin->far_inverse_binds) ||
        !kiln_check_joint_count(dae->ctx, kiln_dae_place(dae, element), skin->joints.count)) {
        return NULL;
    }
    if (skin->inverse_binds.count < skin->joints.count) {
        kiln_set_error(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, joints),
                       "the skin has %u joint names, but only %u inverse bind matrices",
                       skin->joints.count, skin->inverse_binds.count);
        return NULL;
    }
    skin->controller = controller;
    skin->names_are_ids = kiln_xml_child(skin->joints.element, "IDREF_array");
    skin->bind_shape = kiln_matrix_of_rows(rows);
    uint64_t cost = (uint64_t)position_count * POSITION_COST +
                    (skin->joints.element ? skin->joints.element->size : 0);
    bool ok = kiln_dae_charge(dae, element, (double)cost) &&
              read_influences(dae, element, position_count, skin);
    return ok ? skin : NULL;
}

static uint32_t first_below(const dae_reader *dae, const dae_indices *nodes, uint32_t top)
{
    size_t low = 0;
    for (size_t high = nodes ? nodes->count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        low = nodes->items[middle] < top ? middle + 1 : low;
        high = nodes->items[middle] < top ? high : middle;
    }
    return nodes && low < nodes->count && nodes->items[low] < dae->subtree_ends.items[top]
               ? nodes->items[low]
               : KILN_NONE;
}

/* If a character is instanced twice, each copy's mesh must find its own joints. */
static uint32_t nearest(const dae_reader *dae, const dae_indices *nodes, uint32_t from)
{
    for (; nodes && nodes->count > 1 && from != KILN_NONE; from = dae->scene->nodes[from].parent) {
        uint32_t found = first_below(dae, nodes, from);
        if (found != KILN_NONE) {
            return found;
        }
    }
    return nodes ? nodes->items[0] : KILN_NONE;
}

/* A joint name should be a sid below a <skeleton>, but exporters also use ids and names from
 * anywhere. Adds the cost of the search to `cost`. */
static uint32_t find_joint(dae_reader *dae, const dae_skin_use *use, kiln_span name, uint64_t *cost)
{
    const dae_indices *by_sid = kiln_dae_nodes_named(&dae->by_sid, name);
    const dae_indices *by_id = kiln_dae_nodes_named(&dae->by_node_id, name);
    if (by_id && (use->skin->names_are_ids || !by_sid)) {
        return nearest(dae, by_id, use->node);
    }
    const xml_element *skeleton = by_sid && by_sid->count > 1 ? use->instance->first_child : NULL;
    for (; skeleton; skeleton = skeleton->next) {
        *cost += skeleton->size;
        if (!kiln_xml_is(skeleton, "skeleton")) {
            continue;
        }
        kiln_span id = kiln_xml_text(skeleton);
        id = kiln_span_from(id, kiln_span_starts(id, "#"));
        uint32_t root = nearest(dae, kiln_dae_nodes_named(&dae->by_node_id, id), use->node);
        uint32_t found = root == KILN_NONE ? KILN_NONE : first_below(dae, by_sid, root);
        if (found != KILN_NONE) {
            return found;
        }
    }
    return nearest(dae, by_sid ? by_sid : kiln_dae_nodes_named(&dae->by_node_name, name),
                   use->node);
}

static bool bind_skin(dae_reader *dae, const dae_skin_use *use, kiln_joint *joints)
{
    const dae_skin *skin = use->skin;
    uint32_t count = skin->joints.count;
    for (size_t i = 0; i < count; i++) {
        kiln_span name = skin->joints.names[i * skin->joints.stride];
        double rows[12];
        for (size_t k = 0; k < KILN_COUNT_OF(rows); k++) {
            rows[k] = skin->far_inverse_binds
                          ? skin->far_inverse_binds[16 * i + k]
                          : skin->inverse_binds.floats[i * skin->inverse_binds.stride + k];
        }
        uint64_t cost = name.size;
        joints[i] =
            (kiln_joint){find_joint(dae, use, name, &cost), kiln_matrix_of_rows(rows), name};
        kiln_prepend_offset(&joints[i].inverse_bind, use->offset);
        if (!kiln_dae_charge(dae, use->instance, (double)cost)) {
            return false;
        }
        if (joints[i].node == KILN_NONE) {
            kiln_warn(
                dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, use->instance),
                "the joint \"%.*s\" is not in the scene, so what it holds stays in the bind pose",
                KILN_SHOW(name));
        }
    }
    /* The bind shape is in world space. */
    kiln_matrix world = kiln_rest_matrix(dae->scene, use->node);
    kiln_skin_desc desc = {kiln_dae_name(skin->controller), joints, count,
                           kiln_matrix_inverse(&world)};
    kiln_prepend_offset(&desc.unbound, use->offset);
    const kiln_mesh *mesh = &dae->scene->meshes[dae->scene->nodes[use->node].mesh];
    double cost = (double)mesh->vertex_count * mesh->influence_count + (double)strlen(desc.name);
    return kiln_dae_charge(dae, use->instance, cost) &&
           kiln_attach_skin(dae->ctx, dae->scene, use->node, &desc);
}

bool kiln_dae_bind_skins(dae_reader *dae)
{
    KILN_LIST(kiln_joint) joints = {0};
    for (size_t i = 0; i < dae->skin_uses.count; i++) {
        const dae_skin_use *use = &dae->skin_uses.items[i];
        if (!KILN_RESERVE(dae->scratch, &joints, use->skin->joints.count + 1) ||
            !bind_skin(dae, use, joints.items)) {
            return false;
        }
    }
    return true;
}
