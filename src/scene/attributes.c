#include "scene/attributes.h"

#include "scene/morphs.h"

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
    [KILN_ATTRIBUTE_TANGENT_DELTA] = {MORPH(tangent_deltas), .gltf_name = "TANGENT", .width = 3,
                                      .transform = KILN_AS_VECTOR},
    [KILN_ATTRIBUTE_CUSTOM] = {.name = "attributes",
                               .offset = offsetof(kiln_attribute, values),
                               .holder = KILN_IN_ATTRIBUTE},
};

/* Fills in the stream for its kind and set. Returns false past the kind's last set. */
static bool locate(const kiln_mesh *mesh, kiln_stream *stream)
{
    const kiln_attribute_desc *attribute = &kiln_attributes[stream->kind];
    const uint32_t set_counts[] = {[KILN_IN_MESH] = 1,
                                   [KILN_IN_UV_SET] = mesh->uv_set_count,
                                   [KILN_IN_MORPH] = mesh->morph_count,
                                   [KILN_IN_ATTRIBUTE] = mesh->attribute_count};
    if (stream->set >= set_counts[attribute->holder]) {
        return false;
    }
    const char *holder = (const char *)mesh;
    stream->width = attribute->width ? attribute->width : mesh->influence_count;
    stream->count = mesh->vertex_count;
    stream->vertices = NULL;
    if (attribute->holder == KILN_IN_UV_SET) {
        holder += stream->set * sizeof(float *);
    } else if (attribute->holder == KILN_IN_MORPH) {
        const kiln_morph *morph = &mesh->morphs[stream->set];
        holder = (const char *)morph;
        stream->count = kiln_delta_count(mesh, morph);
        stream->vertices = morph->sparse_vertices;
    } else if (attribute->holder == KILN_IN_ATTRIBUTE) {
        holder = (const char *)&mesh->attributes[stream->set];
        stream->width = mesh->attributes[stream->set].width;
    }
    stream->size = stream->width * (attribute->is_integer ? sizeof(uint16_t) : sizeof(float));
    stream->field = (void *)(holder + attribute->offset);
    memcpy(&stream->data, stream->field, sizeof stream->data);
    return true;
}

bool kiln_next_stream(const kiln_mesh *mesh, kiln_stream *stream)
{
    stream->set += stream->field != NULL;
    for (; stream->kind < KILN_ATTRIBUTE_COUNT; stream->kind++, stream->set = 0) {
        for (; locate(mesh, stream); stream->set++) {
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
    mesh->attributes =
        kiln_duplicate(arena, mesh->attributes, mesh->attribute_count, sizeof *mesh->attributes);
    if (!mesh->primitives || !mesh->morphs || !mesh->attributes) {
        return false;
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        kiln_primitive *primitive = &mesh->primitives[i];
        if (primitive->variant_count) {
            primitive->variants = kiln_duplicate(
                arena, primitive->variants, primitive->variant_count, sizeof(kiln_variant_mapping));
            if (!primitive->variants) {
                return false;
            }
        }
    }
    return true;
}

static bool copy_streams(kiln_arena *arena, kiln_mesh *mesh)
{
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        kiln_set_stream(&stream, kiln_duplicate(arena, stream.data, stream.count, stream.size));
        if (!stream.data) {
            return false;
        }
    }
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        kiln_morph *morph = &mesh->morphs[i];
        if (morph->sparse_vertices) {
            morph->sparse_vertices = kiln_duplicate(arena, morph->sparse_vertices,
                                                    morph->sparse_count, sizeof(uint32_t));
            if (!morph->sparse_vertices) {
                return false;
            }
        }
    }
    return true;
}

bool kiln_gather_vertices(kiln_arena *arena, kiln_mesh *mesh, const uint32_t *sources,
                          uint32_t count)
{
    if (!sources) {
        return copy_streams(arena, mesh);
    }
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        if (stream.vertices) {
            continue;
        }
        const char *from = stream.data;
        size_t size = stream.size;
        char *to = kiln_alloc(arena, count, size);
        if (!to) {
            return false;
        }
        for (size_t v = 0; v < count; v++) {
            memcpy(to + v * size, from + sources[v] * size, size);
        }
        kiln_set_stream(&stream, to);
    }
    uint32_t old_count = mesh->vertex_count;
    mesh->vertex_count = count;
    return kiln_renumber_sparse_morphs(arena, mesh->morphs, mesh->morph_count, old_count, sources,
                                       count, true);
}
