#include "scene/attributes.h"

#define MESH(field) .name = #field, .offset = offsetof(kiln_mesh, field)
#define MORPH(field) .name = #field, .offset = offsetof(kiln_morph, field), .holder = KILN_IN_MORPH

const kiln_attribute_desc kiln_attributes[KILN_ATTRIBUTE_COUNT] = {
    [KILN_ATTRIBUTE_POSITION] = {MESH(positions), .gltf_name = "POSITION", .width = 3,
                                 .transform = KILN_AS_POINT},
    [KILN_ATTRIBUTE_NORMAL] = {MESH(normals), .gltf_name = "NORMAL", .width = 3,
                               .transform = KILN_AS_NORMAL, .is_unit = true},
    [KILN_ATTRIBUTE_TANGENT] = {MESH(tangents), .gltf_name = "TANGENT", .width = 4,
                                .transform = KILN_AS_VECTOR, .is_unit = true},
    [KILN_ATTRIBUTE_COLOR] = {MESH(colors), .gltf_name = "COLOR", .width = 4},
    [KILN_ATTRIBUTE_UV] = {MESH(uvs), .holder = KILN_IN_UV_SET, .gltf_name = "TEXCOORD",
                           .width = 2},
    [KILN_ATTRIBUTE_JOINTS] = {MESH(joints), .gltf_name = "JOINTS", .is_integer = true},
    [KILN_ATTRIBUTE_WEIGHTS] = {MESH(weights), .gltf_name = "WEIGHTS"},
    [KILN_ATTRIBUTE_POSITION_DELTA] = {MORPH(position_deltas), .gltf_name = "POSITION", .width = 3,
                                       .transform = KILN_AS_VECTOR},
    [KILN_ATTRIBUTE_NORMAL_DELTA] = {MORPH(normal_deltas), .gltf_name = "NORMAL", .width = 3,
                                     .transform = KILN_AS_NORMAL},
};

/* Returns the address of the stream's pointer, or NULL past the attribute's last set. */
static const char *field_of(const kiln_mesh *mesh, const kiln_attribute_desc *attribute,
                            uint32_t set)
{
    const char *in_mesh = (const char *)mesh + attribute->offset;
    switch (attribute->holder) {
    case KILN_IN_UV_SET:
        return set < mesh->uv_set_count ? in_mesh + set * sizeof(float *) : NULL;
    case KILN_IN_MORPH:
        return set < mesh->morph_count ? (const char *)&mesh->morphs[set] + attribute->offset
                                       : NULL;
    default:
        return set == 0 ? in_mesh : NULL;
    }
}

bool kiln_next_stream(const kiln_mesh *mesh, kiln_stream *stream)
{
    stream->set += stream->field != NULL;
    for (; stream->kind < KILN_ATTRIBUTE_COUNT; stream->kind++, stream->set = 0) {
        const kiln_attribute_desc *attribute = &kiln_attributes[stream->kind];
        stream->width = attribute->width ? attribute->width : mesh->influence_count;
        stream->size = stream->width * (attribute->is_integer ? sizeof(uint16_t) : sizeof(float));
        for (; (stream->field = (void *)field_of(mesh, attribute, stream->set)); stream->set++) {
            memcpy(&stream->data, stream->field, sizeof stream->data);
            if (stream->data && stream->width) {
                return true;
            }
        }
    }
    return false;
}

bool kiln_copy_mesh_lists(kiln_arena *arena, kiln_mesh *mesh)
{
    mesh->primitives =
        kiln_duplicate(arena, mesh->primitives, mesh->primitive_count, sizeof *mesh->primitives);
    mesh->morphs = kiln_duplicate(arena, mesh->morphs, mesh->morph_count, sizeof *mesh->morphs);
    return mesh->primitives && mesh->morphs;
}

bool kiln_gather_vertices(kiln_arena *arena, kiln_mesh *mesh, const uint32_t *sources,
                          uint32_t count)
{
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        const char *from = stream.data;
        size_t size = stream.size;
        char *to = kiln_alloc(arena, count, size);
        if (!to) {
            return false;
        }
        if (!sources) {
            memcpy(to, from, count * size);
        }
        for (size_t v = 0; sources && v < count; v++) {
            memcpy(to + v * size, from + sources[v] * size, size);
        }
        kiln_set_stream(&stream, to);
    }
    mesh->vertex_count = count;
    return true;
}
