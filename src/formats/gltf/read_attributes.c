/* Vertex attributes: the standard ones, skin influences, and all others as custom attributes. */
#include "base/maths.h"
#include "formats/gltf/mesh_reader.h"
#include "scene/attributes.h"
#include "scene/store.h"

bool kiln_gltf_find_attribute(gltf_mesh_reader *r, const gltf_vertex_set *set, gltf_item holder,
                              const char *name, gltf_item *out)
{
    const kiln_json *member = kiln_json_member(holder.json, name);
    if (!kiln_gltf_resolve(r->gltf, holder, member, GLTF_ACCESSORS, out)) {
        return false;
    }
    if (member && set->draco.attributes && holder.json->key) {
        const gltf_decoded *decoded = &set->draco.attributes[member - holder.json->items];
        out->decoded = decoded->data ? decoded : NULL;
    }
    return true;
}

float *kiln_gltf_alloc_stream(gltf_mesh_reader *r, size_t width)
{
    r->vertex_size += width * sizeof(float);
    return kiln_gltf_count_generated(r->gltf, (uint64_t)r->vertex_count * width * sizeof(float))
               ? kiln_alloc_zeroed(&r->arena, r->vertex_count, width * sizeof(float))
               : NULL;
}

bool kiln_gltf_read_stream(gltf_mesh_reader *r, const gltf_vertex_set *set, gltf_item holder,
                           const char *name, size_t width, float **stream,
                           kiln_attribute_source *out)
{
    gltf_item accessor;
    size_t count = 0;
    size_t stride = width ? width : 4;
    if (!kiln_gltf_find_attribute(r, set, holder, name, &accessor)) {
        return false;
    }
    if (!accessor.json) {
        return true;
    }
    if (!kiln_gltf_accessor_shape(r->gltf, accessor, &width, &count)) {
        return false;
    }
    if (count != set->stored_count || width > stride || width + 1 < stride) {
        return kiln_gltf_fail(r->gltf, holder, "has %zu of %s as its %.100s, but %zu positions",
                              count, kiln_gltf_type(width), name, set->stored_count);
    }
    *stream = *stream ? *stream : kiln_gltf_alloc_stream(r, stride);
    if (!*stream) {
        return false;
    }
    if (out) {
        *out = (kiln_attribute_source){*stream, (uint32_t)stride, 0};
    }
    for (size_t i = 0; width < stride && i < set->count; i++) {
        (*stream)[(set->first + i) * stride + width] = 1;
    }
    return kiln_gltf_unpack(r->gltf, accessor, set->used, true, *stream + set->first * stride,
                            stride);
}

static bool derive_bitangents(gltf_mesh_reader *r, gltf_vertex_set *set)
{
    r->bitangents =
        r->bitangents ? r->bitangents : kiln_alloc(&r->arena, r->vertex_count, 3 * sizeof(float));
    for (size_t v = set->first; r->bitangents && v < set->first + set->count; v++) {
        kiln_vec3 bitangent = kiln_cross(kiln_vec3_of_floats(r->normals + 3 * v),
                                         kiln_vec3_of_floats(r->tangents + 4 * v));
        kiln_vec3_store_floats(kiln_scaled(bitangent, r->tangents[4 * v + 3]),
                               r->bitangents + 3 * v);
    }
    set->attributes.bitangents = (kiln_attribute_source){r->bitangents, 3, 0};
    return r->bitangents != NULL;
}

static bool find_influence_accessor(gltf_mesh_reader *r, const gltf_vertex_set *set,
                                    const char *semantic, uint32_t number, gltf_item *out)
{
    gltf_item attributes = kiln_gltf_inside(set->primitive, "attributes");
    size_t count = set->stored_count;
    char name[32];
    snprintf(name, sizeof name, "%s_%u", semantic, number);
    if (!kiln_gltf_find_attribute(r, set, attributes, name, out) ||
        (out->json && !kiln_gltf_accessor_shape(r->gltf, *out, &(size_t){4}, &count))) {
        return false;
    }
    return count == set->stored_count ||
           kiln_gltf_fail(r->gltf, attributes, "has %zu elements in its %s, but %zu positions",
                          count, name, set->stored_count);
}

static bool add_influences(gltf_mesh_reader *r, const gltf_vertex_set *set, gltf_item joint_data,
                           gltf_item weight_data)
{
    size_t count = 4 * set->count;
    if (!kiln_gltf_count_generated(r->gltf, 4 * (uint64_t)set->count * sizeof(kiln_influence))) {
        return false;
    }
    uint32_t *joints = kiln_alloc(&r->arena, count, sizeof *joints);
    float *weights = kiln_alloc(&r->arena, count, sizeof *weights);
    if (!joints || !weights ||
        !kiln_gltf_unpack(r->gltf, weight_data, set->used, true, weights, 4) ||
        !kiln_gltf_unpack(r->gltf, joint_data, set->used, false, joints, 4) ||
        !KILN_RESERVE(&r->arena, &r->influences, count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t joint = joints[i] < UINT16_MAX ? joints[i] : UINT16_MAX;
        r->influences.items[r->influences.count++] =
            (kiln_influence){(uint32_t)(set->first + i / 4), joint, weights[i]};
    }
    kiln_release(&r->arena, joints, count * sizeof *joints);
    kiln_release(&r->arena, weights, count * sizeof *weights);
    return true;
}

static bool read_influences(gltf_mesh_reader *r, gltf_vertex_set *set)
{
    for (uint32_t number = 0;; number++) {
        gltf_item joints;
        gltf_item weights;
        if (!find_influence_accessor(r, set, "JOINTS", number, &joints) ||
            !find_influence_accessor(r, set, "WEIGHTS", number, &weights)) {
            return false;
        }
        if (!joints.json || !weights.json) {
            kiln_warn_about(
                r->gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(r->gltf->ctx->name), NULL,
                joints.json || weights.json,
                "meshes[%u] has only one of JOINTS_%u and WEIGHTS_%u, which is left out",
                r->mesh.index, number, number);
            return true;
        }
        if (number == r->influence_set_count) {
            r->influence_set_count++;
            r->vertex_size += 4 * (sizeof(uint16_t) + sizeof(float));
        }
        set->streams |= KILN_MISSING_INFLUENCES;
        if (!add_influences(r, set, joints, weights)) {
            return false;
        }
    }
}

/* Sets of influences that have no weight are kept, as spare slots. */
static bool widen_influences(gltf_mesh_reader *r, kiln_influence_table *table)
{
    kiln_influence_table wide = {.width = 4 * r->influence_set_count - 3};
    if (table->width >= wide.width) {
        return true;
    }
    wide.joints = kiln_alloc_zeroed(&r->arena, r->vertex_count, wide.width * sizeof *wide.joints);
    wide.weights = kiln_alloc_zeroed(&r->arena, r->vertex_count, wide.width * sizeof *wide.weights);
    if (!wide.joints || !wide.weights) {
        return false;
    }
    for (size_t i = 0; i < r->vertex_count * table->width; i++) {
        size_t slot = i / table->width * wide.width + i % table->width;
        wide.joints[slot] = table->joints[i];
        wide.weights[slot] = table->weights[i];
    }
    *table = wide;
    return true;
}

bool kiln_gltf_tabulate_influences(gltf_mesh_reader *r, kiln_influence_table *out)
{
    float *sums = kiln_alloc_zeroed(&r->arena, r->vertex_count, sizeof *sums);
    if (!sums) {
        return false;
    }
    for (size_t i = 0; i < r->influences.count; i++) {
        sums[r->influences.items[i].position] += r->influences.items[i].weight;
    }
    size_t uneven = 0;
    for (size_t v = 0; v < r->vertex_count; v++) {
        uneven += !(fabsf(sums[v] - 1) < 0.02F);
    }
    kiln_warn_about(
        r->gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(r->gltf->ctx->name), NULL, uneven,
        "the weights of a vertex of meshes[%u] do not add up to 1, and are scaled to do so",
        r->mesh.index);
    return kiln_build_influence_table(&r->arena, r->influences.items, r->influences.count,
                                      (uint32_t)r->vertex_count, 0, out) &&
           widen_influences(r, out);
}

static bool has_own_field(const char *semantic, bool is_target)
{
    for (size_t kind = 0; kind < KILN_ATTRIBUTE_COUNT; kind++) {
        const kiln_attribute_desc *row = &kiln_attributes[kind];
        if (!row->gltf_name || (row->holder == KILN_IN_MORPH) != is_target ||
            !kiln_span_starts(kiln_span_of(semantic), row->gltf_name)) {
            continue;
        }
        const char *suffix = semantic + strlen(row->gltf_name);
        if (!kiln_gltf_is_numbered((kiln_attribute_kind)kind)) {
            return !*suffix;
        }
        int set_count = row->holder == KILN_IN_UV_SET ? KILN_MAX_UV_SETS : 1;
        bool is_held = suffix[0] == '_' && suffix[1] >= '0' && suffix[1] < '0' + set_count;
        return !row->width || (is_held && !suffix[2]);
    }
    return false;
}

/* Primitives share an attribute if it has the same name and width. Returns NULL on failure. */
static kiln_attribute *find_custom(gltf_mesh_reader *r, gltf_item accessor, kiln_attribute wanted)
{
    const char *key =
        kiln_format_text(&r->arena, "%u %u %s", wanted.morph, wanted.width, wanted.name);
    uint32_t *index = key ? kiln_table_at(&r->arena, &r->custom_by_key, kiln_span_of(key)) : NULL;
    if (!index) {
        return NULL;
    }
    uint32_t component = (uint32_t)kiln_gltf_number(accessor, "componentType", 0);
    wanted.component_type = component == GLTF_FLOAT ? 0 : component;
    wanted.normalized = wanted.component_type && kiln_gltf_number(accessor, "normalized", 0) != 0;
    if (*index == KILN_NONE) {
        *index = (uint32_t)r->custom.count;
        if (!KILN_APPEND(&r->arena, &r->custom, wanted)) {
            return NULL;
        }
    }
    kiln_attribute *found = &r->custom.items[*index];
    if (found->component_type != wanted.component_type || found->normalized != wanted.normalized) {
        found->component_type = 0;
        found->normalized = false;
    }
    return found;
}

bool kiln_gltf_read_custom(gltf_mesh_reader *r, gltf_vertex_set *set, gltf_item holder,
                           uint32_t morph)
{
    gltf_reader *gltf = r->gltf;
    for (size_t i = 0; i < kiln_json_member_count(holder.json); i++) {
        const char *name = holder.json->items[i].key;
        gltf_item accessor;
        size_t width = 0;
        if (has_own_field(name, morph != KILN_NONE)) {
            continue;
        }
        if (!kiln_gltf_find_attribute(r, set, holder, name, &accessor)) {
            return false;
        }
        if (!*name || kiln_span_starts(kiln_span_of(kiln_gltf_text(accessor, "type")), "MAT")) {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "the attribute \"%.100s\" is a matrix or has no name, and is left out", name);
            continue;
        }
        if (!kiln_gltf_accessor_shape(gltf, accessor, &width, &(size_t){0})) {
            return false;
        }
        kiln_attribute *custom = find_custom(
            r, accessor, (kiln_attribute){.name = name, .width = (uint32_t)width, .morph = morph});
        if (!custom || !kiln_gltf_read_stream(r, set, holder, name, width, &custom->values, NULL)) {
            return false;
        }
        uint32_t index = (uint32_t)(custom - r->custom.items);
        uint64_t bit = KILN_MISSING_ATTRIBUTE(index);
        set->streams |= bit;
    }
    return true;
}

bool kiln_gltf_read_vertex_set(gltf_mesh_reader *r, gltf_vertex_set *set)
{
    gltf_item holder = kiln_gltf_inside(set->primitive, "attributes");
    kiln_primitive_desc *part = &set->attributes;
    *part = (kiln_primitive_desc){.slot_count = 1, .colors_have_alpha = true};
    if (!kiln_gltf_read_stream(r, set, holder, "POSITION", 3, &r->positions, NULL) ||
        !kiln_gltf_read_stream(r, set, holder, "NORMAL", 3, &r->normals, &part->normals) ||
        !kiln_gltf_read_stream(r, set, holder, "TANGENT", 4, &r->tangents, &part->tangents) ||
        !kiln_gltf_read_stream(r, set, holder, "COLOR_0", 0, &r->colors, &part->colors)) {
        return false;
    }
    if (part->normals.values && part->tangents.values && !derive_bitangents(r, set)) {
        return false;
    }
    set->streams = (part->normals.values ? KILN_MISSING_NORMALS : 0) |
                   (part->bitangents.values ? KILN_MISSING_TANGENTS : 0) |
                   (part->colors.values ? KILN_MISSING_COLORS : 0);
    for (size_t i = 0; i < KILN_MAX_UV_SETS; i++) {
        char name[] = "TEXCOORD_0";
        name[sizeof name - 2] = (char)('0' + i);
        if (!kiln_gltf_read_stream(r, set, holder, name, 2, &r->uvs[i], &part->uvs[i])) {
            return false;
        }
        set->streams |= part->uvs[i].values ? KILN_MISSING_UVS(i) : 0;
    }
    return read_influences(r, set) && kiln_gltf_read_custom(r, set, holder, KILN_NONE);
}

static void gather_custom(gltf_mesh_reader *r, const kiln_attribute *from, const uint32_t *sources,
                          size_t count, float *out)
{
    const float last_exact_integer = 0x1p24F;
    size_t not_finite = 0;
    size_t rounded = 0;
    for (size_t i = 0; i < count * from->width; i++) {
        float value =
            from->values[(size_t)sources[i / from->width] * from->width + i % from->width];
        out[i] = isfinite(value) ? value : 0;
        not_finite += isfinite(value) ? 0 : 1;
        rounded += from->component_type && value > last_exact_integer;
    }
    kiln_context *ctx = r->gltf->ctx;
    kiln_warn_about(ctx, KILN_WARNING_REPAIRED, kiln_in_file(ctx->name), NULL, not_finite,
                    "a value of %.100s is infinite or not a number, and is set to 0", from->name);
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL, rounded,
                    "an integer of %.100s is rounded to a float", from->name);
}

bool kiln_gltf_attach_custom(gltf_mesh_reader *r, const uint32_t *sources, kiln_mesh *mesh)
{
    kiln_scene *scene = r->gltf->scene;
    kiln_arena *arena = kiln_scene_arena(scene);
    if (!r->custom.count) {
        return true;
    }
    mesh->attributes =
        kiln_duplicate(arena, r->custom.items, r->custom.count, sizeof(kiln_attribute));
    for (size_t i = 0; mesh->attributes && i < r->custom.count; i++) {
        kiln_attribute *attribute = &mesh->attributes[i];
        attribute->name = kiln_scene_text(scene, kiln_span_of(attribute->name));
        attribute->values = kiln_alloc(arena, mesh->vertex_count, attribute->width * sizeof(float));
        if (!attribute->name || !attribute->values) {
            return false;
        }
        gather_custom(r, &r->custom.items[i], sources, mesh->vertex_count, attribute->values);
        mesh->attribute_count++;
    }
    return mesh->attributes != NULL;
}
