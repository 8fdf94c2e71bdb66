/* Instances of geometry: a mesh is built once for each set of materials and geometric transform. */
#include "formats/fbx/materials.h"
#include "scene/mesh_transform.h"

/* The geometric transform applies to the mesh but not to child nodes, so it is baked into vertices.
 */
static kiln_matrix geometric_transform(const fbx_reader *fbx, const fbx_object *model)
{
    kiln_transform transform = kiln_transform_identity();
    double degrees[3] = {0};
    kiln_fbx_vector(fbx, model, "GeometricTranslation", transform.translation);
    kiln_fbx_vector(fbx, model, "GeometricRotation", degrees);
    kiln_fbx_vector(fbx, model, "GeometricScaling", transform.scale);
    kiln_quat_store(kiln_euler_rotation(degrees, 0), transform.rotation);
    return kiln_matrix_of_transform(&transform);
}

static fbx_geometry *read_geometry(fbx_reader *fbx, fbx_object *object)
{
    fbx_geometry *geometry =
        kiln_duplicate(fbx->scratch, &(fbx_geometry){.object = object}, 1, sizeof *geometry);
    if (!geometry || !kiln_fbx_read_geometry(fbx, geometry)) {
        return NULL;
    }
    return geometry;
}

/* Before version 7, the first model of a set of instances holds the mesh, and the rest name it. */
static bool find_own_geometry(fbx_reader *fbx, fbx_node *node)
{
    const fbx_record *record = node->object->record;
    kiln_span name = kiln_fbx_text(&fbx->tree, record, "NodeAttributeName");
    uint32_t holder = name.size ? kiln_table_get(&fbx->nodes_by_mesh_name, name) : KILN_NONE;
    bool has_own =
        kiln_fbx_child(record, "PolygonVertexIndex") || kiln_fbx_child(record, "PointsIndex");
    fbx_node *source = has_own || holder == KILN_NONE ? node : fbx->nodes.items[holder];
    if (!source->geometry && (has_own || source != node)) {
        source->geometry = read_geometry(fbx, source->object);
        if (!source->geometry) {
            return false;
        }
    }
    node->geometry = source->geometry;
    return true;
}

bool kiln_fbx_index_mesh_names(fbx_reader *fbx)
{
    for (size_t i = 0; fbx->tree.version < 7000 && i < fbx->nodes.count; i++) {
        const fbx_record *record = fbx->nodes.items[i]->object->record;
        if (kiln_fbx_child(record, "PolygonVertexIndex")) {
            uint32_t *holder =
                kiln_table_at(fbx->scratch, &fbx->nodes_by_mesh_name,
                              kiln_fbx_text(&fbx->tree, record, "NodeAttributeName"));
            if (!holder) {
                return false;
            }
            *holder = (uint32_t)i;
        }
    }
    return true;
}

static bool find_geometry(fbx_reader *fbx, fbx_node *node)
{
    fbx_object *object = kiln_fbx_source(node->object, "Geometry", "Mesh");
    object = object ? object : kiln_fbx_source(node->object, "Geometry", "Line");
    if (!object) {
        return find_own_geometry(fbx, node);
    }
    node->geometry = object->cache = object->cache ? object->cache : read_geometry(fbx, object);
    return node->geometry != NULL;
}

/* Returns the primitive descriptions with the model's materials, or NULL. */
static kiln_primitive_desc *describe_primitives(fbx_reader *fbx, kiln_arena *arena,
                                                const fbx_node *node)
{
    const fbx_geometry *geometry = node->geometry;
    fbx_material_slots slots = {0};
    if (!kiln_fbx_count_visits(fbx, geometry->object, geometry->primitives.count) ||
        !kiln_fbx_list_material_slots(arena, node->object, &slots)) {
        return NULL;
    }
    kiln_primitive_desc *descs = kiln_alloc(arena, geometry->primitives.count, sizeof *descs);
    for (size_t i = 0; descs && i < geometry->primitives.count; i++) {
        const fbx_primitive *primitive = &geometry->primitives.items[i];
        descs[i] = geometry->attributes;
        descs[i].topology = primitive->topology;
        descs[i].runs = primitive->runs.items;
        descs[i].run_count = primitive->runs.count;
        if (!kiln_fbx_material(fbx, geometry, primitive, &slots, &descs[i].material)) {
            return NULL;
        }
    }
    return descs;
}

/* Roughly what building takes. Each morph counts too, even if it moves nothing. */
static uint64_t size_of_mesh(const fbx_geometry *geometry)
{
    enum { CORNER_SIZE = 24, DELTA_SIZE = 24, MORPH_SIZE = 256 };
    uint64_t size = (uint64_t)geometry->corner_count * (CORNER_SIZE + geometry->influences.width);
    for (size_t i = 0; i < geometry->morphs.count; i++) {
        size += MORPH_SIZE + (uint64_t)geometry->morphs.items[i].sparse_count * DELTA_SIZE;
    }
    return size;
}

static bool build(fbx_reader *fbx, const fbx_node *node, const kiln_primitive_desc *descs,
                  const kiln_matrix *matrix, uint32_t *mesh)
{
    const fbx_geometry *geometry = node->geometry;
    const char *name = kiln_fbx_name(fbx, geometry->object->name);
    if (!name) {
        return false;
    }
    kiln_mesh_desc desc = {
        .name = kiln_span_of(*name ? name : fbx->scene->nodes[node->index].name),
        .place = kiln_fbx_place_of(fbx, geometry->object),
        .positions = geometry->positions,
        .position_stride = 3,
        .position_count = geometry->position_count,
        .parts = descs,
        .part_count = geometry->primitives.count,
        .influences = geometry->influences,
        .morphs = geometry->morphs.items,
        .morph_count = (uint32_t)geometry->morphs.count,
        .splits_shorter_diagonal = !fbx->is_from_blender && !fbx->is_from_meshkiln,
        .uvs_point_up = true,
    };
    if (!kiln_fbx_charge(fbx, "the meshes", size_of_mesh(geometry)) ||
        !kiln_build_mesh(&fbx->reader->builder, &desc, mesh)) {
        return false;
    }
    if (*mesh == KILN_NONE) {
        return true;
    }
    kiln_mesh *built = &fbx->scene->meshes[*mesh];
    kiln_transform_mesh(built, matrix);
    return kiln_fbx_is(geometry->object, "Model", NULL) ||
           kiln_fbx_read_extras(fbx, geometry->object, &built->metadata);
}

/* Returns the cache entry for the index of the model's mesh, or NULL. */
static uint32_t *mesh_slot(fbx_reader *fbx, kiln_arena *arena, const fbx_geometry *geometry,
                           const kiln_primitive_desc *descs, const kiln_matrix *matrix)
{
    kiln_buffer key = {.arena = arena};
    kiln_put_bytes(&key, &(uintptr_t){(uintptr_t)geometry}, sizeof(uintptr_t));
    kiln_put_bytes(&key, matrix, sizeof *matrix);
    for (size_t i = 0; i < geometry->primitives.count; i++) {
        kiln_put_bytes(&key, &descs[i].material, sizeof descs[i].material);
    }
    return key.failed ? NULL
                      : kiln_table_at_copy(fbx->scratch, &fbx->mesh_cache, kiln_buffer_span(&key));
}

static bool assign_mesh(fbx_reader *fbx, fbx_node *node, kiln_vec3 *offset)
{
    fbx_geometry *geometry = node->geometry;
    kiln_arena arena = {.budget = fbx->scratch->budget};
    kiln_matrix matrix = geometric_transform(fbx, node->object);
    *offset = kiln_split_offset(&fbx->geo, &matrix, geometry->origin);
    const kiln_primitive_desc *descs = describe_primitives(fbx, &arena, node);
    uint32_t *mesh = descs ? mesh_slot(fbx, &arena, geometry, descs, &matrix) : NULL;
    bool ok = mesh && kiln_add_offset_node(&fbx->geo, *offset, &node->mesh_node);
    if (ok && *mesh == KILN_NONE && !geometry->is_empty) {
        ok = build(fbx, node, descs, &matrix, mesh);
    }
    if (ok) {
        fbx->scene->nodes[node->mesh_node].mesh = *mesh;
        geometry->is_empty = *mesh == KILN_NONE;
    }
    kiln_arena_free(&arena);
    return ok;
}

static bool attach_skin(fbx_reader *fbx, const fbx_node *node, kiln_vec3 offset)
{
    const fbx_geometry *geometry = node->geometry;
    size_t count = geometry->joints.count;
    kiln_joint *joints = geometry->joints.items;
    if (!kiln_fbx_charge(fbx, "the skins", count * sizeof *joints + geometry->position_count)) {
        return false;
    }
    if (node->mesh_node != node->index) {
        joints = kiln_duplicate(fbx->scratch, joints, count, sizeof *joints);
        for (size_t i = 0; joints && i < count; i++) {
            kiln_prepend_offset(&joints[i].inverse_bind, offset);
        }
    }
    kiln_skin_desc skin = {kiln_fbx_name(fbx, geometry->skin_name), joints, (uint32_t)count,
                           kiln_matrix_identity()};
    return joints && skin.name && kiln_attach_skin(fbx->ctx, fbx->scene, node->mesh_node, &skin);
}

bool kiln_fbx_add_mesh(fbx_reader *fbx, fbx_node *node)
{
    node->mesh_node = node->index;
    if (!find_geometry(fbx, node)) {
        return false;
    }
    fbx_geometry *geometry = node->geometry;
    if (!geometry) {
        return true;
    }
    kiln_vec3 offset;
    if (!assign_mesh(fbx, node, &offset)) {
        return false;
    }
    node->next_instance = geometry->instances;
    geometry->instances = node;
    return geometry->is_empty || !geometry->joints.count || attach_skin(fbx, node, offset);
}
