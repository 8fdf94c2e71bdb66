/* Instances of geometry: a mesh is built once for each set of controllers and materials. */
#include "formats/collada/reader.h"
#include "scene/mesh_transform.h"

enum { PRIMITIVE_COST = 256, CORNER_COST = 32, JOINT_COST = 160 }; /* for kiln_dae_charge() */

/* The resolved contents of an instance element, which caches them. */
typedef struct dae_instance {
    xml_element *geometry;
    xml_element *skin_controller;
    xml_element *morph_controller;
    const dae_skin *skin;
    dae_morph *morph;
    kiln_matrix baked; /* into the vertices */
    kiln_vec3 offset;  /* the rest of that transform, for a node */
    uint32_t mesh;
} dae_instance;

static kiln_span address_key(const uintptr_t *address)
{
    return (kiln_span){(const char *)address, sizeof *address};
}

/* Blender instances the plain geometry, and leaves its morph controller in the library. */
bool kiln_dae_index_morphs(dae_reader *dae)
{
    for (size_t i = 0; i < dae->identified.count; i++) {
        const xml_element *element = dae->identified.items[i];
        const xml_element *morph =
            kiln_xml_is(element, "controller") ? kiln_xml_child(element, "morph") : NULL;
        if (morph) {
            uintptr_t base = (uintptr_t)kiln_dae_find(
                dae, kiln_span_of(kiln_xml_attribute(morph, "source")), "geometry", NULL);
            uint32_t *slot =
                kiln_table_at_copy(dae->scratch, &dae->morphs_by_geometry, address_key(&base));
            if (!slot) {
                return false;
            }
            *slot = (uint32_t)i;
        }
    }
    return true;
}

/* Leaves `use->geometry` NULL for a broken reference. */
static bool follow_controllers(dae_reader *dae, const xml_element *instance, dae_instance *use)
{
    xml_element *controller = kiln_dae_resolve(dae, instance, "url", "controller");
    while (controller) {
        const xml_element *skin = kiln_xml_child(controller, "skin");
        const xml_element *kind = skin ? skin : kiln_xml_child(controller, "morph");
        xml_element **slot = skin ? &use->skin_controller : &use->morph_controller;
        if (!kind || *slot) {
            return kiln_fail(
                dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, controller),
                "the controller \"%.200s\" %s; expected a <skin> and a <morph> at most, and "
                "then a <geometry>",
                kiln_dae_name(controller),
                kind ? "is part of a cycle or a long chain" : "is empty");
        }
        *slot = controller;
        kiln_span url = kiln_span_of(kiln_xml_attribute(kind, "source"));
        if (!kiln_dae_charge(dae, instance, (double)(controller->size - kind->size + url.size))) {
            return false;
        }
        use->geometry = kiln_dae_find(dae, url, "geometry", NULL);
        controller = use->geometry ? NULL : kiln_dae_find(dae, url, "controller", NULL);
        if (!controller && !use->geometry) {
            kiln_dae_resolve(dae, kind, "source", "geometry");
            dae->broken_instance = dae->broken_instance ? dae->broken_instance : kind;
        }
    }
    return true;
}

static bool index_bindings(kiln_arena *arena, const xml_element *instance, kiln_table *by_symbol,
                           const xml_element ***bindings)
{
    KILN_LIST(const xml_element *) list = {0};
    for (const xml_element *binding =
             kiln_xml_child(instance, "bind_material/technique_common/instance_material");
         binding; binding = kiln_xml_next(binding)) {
        uint32_t *index =
            kiln_table_at(arena, by_symbol, kiln_span_of(kiln_xml_attribute(binding, "symbol")));
        if (!index || !KILN_APPEND(arena, &list, binding)) {
            return false;
        }
        *index = *index == KILN_NONE ? (uint32_t)list.count - 1 : *index;
    }
    *bindings = list.items;
    return true;
}

/* Returns the primitive descriptions with the instance's materials, or NULL. */
static kiln_primitive_desc *describe_primitives(dae_reader *dae, kiln_arena *arena,
                                                const xml_element *instance,
                                                const dae_geometry *geometry)
{
    kiln_table by_symbol = {0};
    const xml_element **bindings = NULL;
    kiln_primitive_desc *descs = kiln_alloc(arena, geometry->primitives.count, sizeof *descs);
    if (!descs || !index_bindings(arena, instance, &by_symbol, &bindings)) {
        return NULL;
    }
    for (size_t i = 0; i < geometry->primitives.count; i++) {
        const dae_primitive *primitive = &geometry->primitives.items[i];
        uint32_t index = by_symbol.count == 1 && !*primitive->symbol
                             ? 0
                             : kiln_table_get(&by_symbol, kiln_span_of(primitive->symbol));
        descs[i] = primitive->desc;
        descs[i].runs = &primitive->run;
        descs[i].run_count = 1;
        const xml_element *binding = bindings && index != KILN_NONE ? bindings[index] : NULL;
        size_t cost = PRIMITIVE_COST + strlen(primitive->symbol) + (binding ? binding->size : 0);
        if (!kiln_dae_charge(dae, instance ? instance : geometry->element, (double)cost) ||
            !kiln_dae_material(dae, binding, geometry, primitive, &descs[i].material)) {
            return NULL;
        }
    }
    return descs;
}

static bool build(dae_reader *dae, const dae_geometry *geometry, const kiln_primitive_desc *descs,
                  dae_instance *use)
{
    kiln_mesh_desc desc = {
        .name = kiln_span_of(kiln_dae_name(geometry->element)),
        .place = kiln_dae_place(dae, geometry->element),
        .positions = geometry->positions.floats,
        .position_stride = geometry->positions.stride,
        .position_count = geometry->positions.count,
        .parts = descs,
        .part_count = geometry->primitives.count,
        .influences = use->skin ? use->skin->influences : (kiln_influence_table){0},
        .morphs = use->morph ? use->morph->targets.items : NULL,
        .morph_count = use->morph ? (uint32_t)use->morph->targets.count : 0,
        .uvs_point_up = true,
    };
    double copies = 1.0 + desc.influences.width / 4.0;
    double cost = copies * (double)geometry->element->size;
    for (size_t i = 0; i < desc.morph_count; i++) {
        cost += PRIMITIVE_COST + (double)desc.morphs[i].sparse_count * CORNER_COST;
    }
    for (size_t i = 0; i < geometry->primitives.count; i++) {
        cost += (double)geometry->primitives.items[i].corner_count * CORNER_COST;
    }
    if (!kiln_dae_charge(dae, geometry->element, cost) ||
        !kiln_build_mesh(&dae->reader->builder, &desc, &use->mesh)) {
        return false;
    }
    if (use->mesh != KILN_NONE) {
        kiln_transform_mesh(&dae->scene->meshes[use->mesh], &use->baked);
    }
    return true;
}

static bool find_mesh(dae_reader *dae, kiln_arena *arena, const xml_element *instance,
                      const dae_geometry *geometry, dae_instance *use)
{
    enum { ADDRESS_COUNT = 3 };
    size_t key_size = ADDRESS_COUNT + geometry->primitives.count;
    const kiln_primitive_desc *descs = describe_primitives(dae, arena, instance, geometry);
    uintptr_t *key = kiln_alloc(arena, key_size, sizeof *key);
    if (!descs || !key) {
        return false;
    }
    key[0] = (uintptr_t)geometry;
    key[1] = (uintptr_t)use->skin;
    key[2] = (uintptr_t)use->morph;
    for (size_t i = 0; i < geometry->primitives.count; i++) {
        key[ADDRESS_COUNT + i] = descs[i].material;
    }
    uint32_t *mesh = kiln_table_at_copy(dae->scratch, &dae->mesh_cache,
                                        (kiln_span){(const char *)key, key_size * sizeof *key});
    use->mesh = mesh ? *mesh : KILN_NONE;
    if (!mesh || (*mesh == KILN_NONE && !build(dae, geometry, descs, use))) {
        return false;
    }
    *mesh = use->mesh;
    return true;
}

static bool build_instance(dae_reader *dae, const xml_element *instance, dae_instance *use)
{
    uintptr_t base = (uintptr_t)use->geometry;
    uint32_t library_morph = kiln_table_get(&dae->morphs_by_geometry, address_key(&base));
    if (!use->morph_controller && library_morph != KILN_NONE) {
        use->morph_controller = dae->identified.items[library_morph];
    }
    const dae_geometry *geometry = kiln_dae_geometry(dae, use->geometry);
    if (geometry && use->morph_controller) {
        use->morph = kiln_dae_morph(dae, use->morph_controller, geometry);
        geometry = use->morph ? geometry : NULL;
    }
    if (geometry && use->skin_controller) {
        use->skin = kiln_dae_skin(dae, use->skin_controller, geometry->positions.count);
        geometry = use->skin ? geometry : NULL;
    }
    if (!geometry) {
        return false;
    }
    use->baked = use->skin ? use->skin->bind_shape : kiln_matrix_identity();
    use->offset = kiln_split_offset(&dae->geo, &use->baked, geometry->origin);
    kiln_arena arena = {.budget = dae->scratch->budget};
    bool ok = find_mesh(dae, &arena, instance, geometry, use);
    kiln_arena_free(&arena);
    return ok;
}

static bool assign_instance(dae_reader *dae, const xml_element *instance, const dae_instance *use,
                            uint32_t node)
{
    if (use->mesh == KILN_NONE) {
        return true;
    }
    uint32_t parent = node;
    if (!kiln_add_offset_node(&dae->geo, use->offset, &node)) {
        return false;
    }
    if (node != parent && !KILN_APPEND(dae->scratch, &dae->subtree_ends, node + 1)) {
        return false;
    }
    dae->scene->nodes[node].mesh = use->mesh;
    if (use->morph && !KILN_APPEND(dae->scratch, &use->morph->nodes, node)) {
        return false;
    }
    if (!use->skin) {
        return true;
    }
    return kiln_dae_charge(dae, instance, (double)use->skin->joints.count * JOINT_COST) &&
           KILN_APPEND(dae->scratch, &dae->skin_uses,
                       (dae_skin_use){node, instance, use->skin, use->offset});
}

bool kiln_dae_add_mesh(dae_reader *dae, xml_element *instance, uint32_t node)
{
    if (instance->cache) {
        return assign_instance(dae, instance, instance->cache, node);
    }
    dae_instance *use = kiln_dae_alloc_cache(dae, instance, sizeof *use);
    if (!use) {
        return false;
    }
    use->mesh = KILN_NONE;
    if (kiln_xml_is(instance, "instance_geometry")) {
        use->geometry = kiln_dae_resolve(dae, instance, "url", "geometry");
    } else if (!follow_controllers(dae, instance, use)) {
        return false;
    }
    if (!use->geometry) {
        dae->broken_instance = dae->broken_instance ? dae->broken_instance : instance;
        return true;
    }
    return build_instance(dae, instance, use) && assign_instance(dae, instance, use, node);
}

bool kiln_dae_add_geometry(dae_reader *dae, xml_element *geometry, uint32_t node)
{
    dae_instance use = {.geometry = geometry};
    return build_instance(dae, NULL, &use) && assign_instance(dae, NULL, &use, node);
}
