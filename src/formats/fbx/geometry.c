/* A mesh's positions and faces, grouped into primitives. */
#include "formats/fbx/geometry.h"

static bool read_faces(fbx_reader *fbx, fbx_geometry *geometry, bool has_lines)
{
    const fbx_record *record = geometry->object->record;
    const char *name = has_lines ? "PointsIndex" : "PolygonVertexIndex";
    fbx_array indices;
    if (!kiln_fbx_array(&fbx->tree, record, name, FBX_INTEGERS, &indices)) {
        return false;
    }
    geometry->polygons = indices.values;
    geometry->corner_count = indices.count;
    /* These loops have no branch, since they see every corner of the file. */
    uint32_t highest = 0;
    size_t face_count = 0;
    for (size_t i = 0; i < indices.count; i++) {
        uint32_t position = kiln_fbx_position_of(geometry, i);
        highest = position > highest ? position : highest;
        face_count += geometry->polygons[i] < 0;
    }
    if (indices.count && highest >= geometry->position_count) {
        return kiln_fail(fbx->ctx, KILN_ERROR_MALFORMED,
                         kiln_fbx_place(&fbx->tree, kiln_fbx_child(record, name)),
                         "a face uses the index %u, but the mesh has only %u vertices", highest,
                         geometry->position_count);
    }
    if (indices.count >= KILN_HOLE - 1 ||
        !kiln_fbx_charge(fbx, "the meshes", 4 * (uint64_t)face_count) ||
        !KILN_RESERVE(fbx->scratch, &geometry->sizes, face_count + 1)) {
        return false;
    }
    const int32_t *polygons = geometry->polygons;
    uint32_t *sizes = geometry->sizes.items;
    uint32_t size = 0;
    for (size_t i = 0, face = 0; i < indices.count; i++) {
        sizes[face] = ++size;
        face += polygons[i] < 0;
        size = polygons[i] < 0 ? 0 : size;
    }
    geometry->sizes.count = face_count + (size > 0);
    return true;
}

static fbx_primitive *primitive_for(fbx_reader *fbx, fbx_geometry *geometry, kiln_table *known,
                                    fbx_primitive wanted)
{
    const uint32_t key[] = {wanted.material_slot, wanted.texture_slot, wanted.topology};
    uint32_t *index = kiln_table_at_copy(fbx->scratch, known, KILN_KEY_OF(key));
    if (index && *index == KILN_NONE) {
        *index = (uint32_t)geometry->primitives.count;
        if (!KILN_APPEND(fbx->scratch, &geometry->primitives, wanted)) {
            return NULL;
        }
    }
    return index ? &geometry->primitives.items[*index] : NULL;
}

/* Blender writes loose edges as faces of two corners. */
static kiln_topology topology_of(uint32_t size, bool has_lines)
{
    if (size == 1) {
        return KILN_POINTS;
    }
    return size == 2 || has_lines ? KILN_LINES : KILN_TRIANGLES;
}

/* Reads a per-face slot layer. An "AllSame" layer is cut to its first value. */
static bool read_slots(fbx_reader *fbx, const fbx_record *layer, const char *name, fbx_array *out)
{
    bool ok = kiln_fbx_array(&fbx->tree, layer, name, FBX_INTEGERS, out);
    if (kiln_span_is(kiln_fbx_text(&fbx->tree, layer, "MappingInformationType"), "AllSame")) {
        out->count = out->count > 0;
    }
    return ok;
}

static uint32_t slot_of(fbx_array slots, size_t face)
{
    return slots.count ? ((const uint32_t *)slots.values)[face < slots.count ? face : 0] : 0;
}

static bool sort_faces(fbx_reader *fbx, fbx_geometry *geometry, bool has_lines)
{
    const fbx_record *record = geometry->object->record;
    const fbx_record *layer = kiln_fbx_child(record, "LayerElementMaterial");
    fbx_array materials;
    fbx_array textures;
    if (!read_slots(fbx, layer ? layer : record, "Materials", &materials) ||
        !read_slots(fbx, kiln_fbx_child(record, "LayerElementTexture"), "TextureId", &textures)) {
        return false;
    }
    const uint32_t *corners = geometry->corners;
    kiln_table known = {0};
    fbx_primitive *primitive = NULL;
    for (size_t face = 0; face < geometry->sizes.count; face++) {
        const uint32_t *size = &geometry->sizes.items[face];
        fbx_primitive wanted = {slot_of(materials, face),
                                slot_of(textures, face),
                                topology_of(*size, has_lines),
                                face,
                                {0}};
        if (!primitive || primitive->material_slot != wanted.material_slot ||
            primitive->texture_slot != wanted.texture_slot ||
            primitive->topology != wanted.topology) {
            primitive = primitive_for(fbx, geometry, &known, wanted);
            if (!primitive ||
                !KILN_APPEND(fbx->scratch, &primitive->runs,
                             (kiln_face_run){corners, size, 0, 0, KILN_SHADE_BY_ANGLE})) {
                return false;
            }
        }
        primitive->runs.items[primitive->runs.count - 1].ring_count++;
        corners += (size_t)*size * geometry->attributes.slot_count;
    }
    return true;
}

static bool recentre_if_far(fbx_reader *fbx, fbx_geometry *geometry, const char *name)
{
    if (!kiln_has_far_values(geometry->positions, 3 * (size_t)geometry->position_count,
                             kiln_far_distance(fbx->scene->source_space))) {
        return true;
    }
    fbx_array precise;
    if (!kiln_fbx_array(&fbx->tree, geometry->object->record, name, FBX_DOUBLES, &precise)) {
        return false;
    }
    geometry->positions =
        kiln_recentre(&fbx->geo, kiln_fbx_place_of(fbx, geometry->object), precise.values,
                      geometry->position_count, &geometry->origin);
    return geometry->positions != NULL;
}

bool kiln_fbx_read_geometry(fbx_reader *fbx, fbx_geometry *geometry)
{
    const fbx_record *record = geometry->object->record;
    bool has_lines = kiln_fbx_child(record, "PointsIndex");
    const char *name = has_lines ? "Points" : "Vertices";
    fbx_array positions;
    if (!kiln_fbx_array(&fbx->tree, record, name, FBX_FLOATS, &positions)) {
        return false;
    }
    if (positions.count % 3 || positions.count / 3 >= KILN_HOLE) {
        return kiln_fail(fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place_of(fbx, geometry->object),
                         "a mesh has %zu coordinates, but needs three for each vertex%s",
                         positions.count,
                         kiln_fbx_comma_advice(&fbx->tree, kiln_fbx_child(record, name)));
    }
    geometry->positions = positions.values;
    geometry->position_count = (uint32_t)(positions.count / 3);
    const fbx_record *holes = kiln_fbx_child(record, "LayerElementHole");
    kiln_warn_about(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(&fbx->tree, holes), NULL,
                    holes != NULL, "faces that are marked as holes are kept like any other");
    return recentre_if_far(fbx, geometry, name) && read_faces(fbx, geometry, has_lines) &&
           kiln_fbx_read_attributes(fbx, geometry) && sort_faces(fbx, geometry, has_lines) &&
           kiln_fbx_read_skin(fbx, geometry) && kiln_fbx_read_shapes(fbx, geometry);
}
