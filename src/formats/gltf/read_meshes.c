/* A mesh's primitives go to the builder as parts of one list of vertices. */
#include "base/maths.h"
#include "formats/gltf/reader.h"
#include "scene/store.h"

/* The vertices of one or more primitives that have the same attributes. */
typedef struct vertex_set {
    gltf_item primitive;
    size_t stored_count; /* of each accessor */
    gltf_selection used;
    size_t first;
    size_t count;
    kiln_primitive_desc attributes;
} vertex_set;

typedef struct indexed_primitive {
    gltf_item primitive;
    size_t set;
    gltf_indices indices;
} indexed_primitive;

typedef struct mesh_reader {
    gltf_reader *gltf;
    kiln_arena arena;
    gltf_item mesh;
    KILN_LIST(vertex_set) sets;
    KILN_LIST(indexed_primitive) primitives;
    size_t vertex_count;
    float *positions, *normals, *tangents, *bitangents, *colors, *uvs[KILN_MAX_UV_SETS];
    KILN_LIST(kiln_influence) influences;
    KILN_LIST(kiln_morph) morphs;
    KILN_LIST(kiln_primitive_desc) parts;
} mesh_reader;

/* Unpacks an attribute, if the holder has it, into its set's range of a stream, which is made on
 * first use. `width` may be 0 for colours, which have three or four components. */
static bool read_stream(mesh_reader *r, const vertex_set *set, gltf_item holder, const char *name,
                        size_t width, float **stream, kiln_source *out)
{
    gltf_item accessor;
    size_t count = 0;
    size_t stride = width ? width : 4;
    if (!kiln_gltf_follow(r->gltf, holder, name, GLTF_ACCESSORS, &accessor) || !accessor.json) {
        return !kiln_gltf_json_member(holder.json, name);
    }
    if (!kiln_gltf_accessor_shape(r->gltf, accessor, &width, &count)) {
        return false;
    }
    if (count != set->stored_count || width > stride || width + 1 < stride) {
        return kiln_gltf_fail(r->gltf, holder, "has %zu of %s as its %s, but %zu positions", count,
                              kiln_gltf_type(width), name, set->stored_count);
    }
    *stream =
        *stream ? *stream : kiln_alloc_zeroed(&r->arena, r->vertex_count, stride * sizeof **stream);
    *out = (kiln_source){*stream, (uint32_t)stride, 0};
    for (size_t i = 0; *stream && width < stride && i < set->count; i++) {
        (*stream)[(set->first + i) * stride + width] = 1;
    }
    return *stream && kiln_gltf_unpack(r->gltf, accessor, set->used, true,
                                       *stream + set->first * stride, stride);
}

static bool derive_bitangents(mesh_reader *r, vertex_set *set)
{
    r->bitangents =
        r->bitangents ? r->bitangents : kiln_alloc(&r->arena, r->vertex_count, 3 * sizeof(float));
    for (size_t v = set->first; r->bitangents && v < set->first + set->count; v++) {
        kiln_vec3 bitangent = kiln_cross(kiln_vec3_of_floats(r->normals + 3 * v),
                                         kiln_vec3_of_floats(r->tangents + 4 * v));
        kiln_vec3_store_floats(kiln_scaled(bitangent, r->tangents[4 * v + 3]),
                               r->bitangents + 3 * v);
    }
    set->attributes.bitangents = (kiln_source){r->bitangents, 3, 0};
    return r->bitangents != NULL;
}

/* Sets `*found` if the attributes have the set of four with this number. */
static bool read_influences(mesh_reader *r, const vertex_set *set, gltf_item attributes,
                            size_t number, bool *found)
{
    char names[2][32];
    gltf_item accessors[2];
    snprintf(names[0], sizeof names[0], "JOINTS_%zu", number);
    snprintf(names[1], sizeof names[1], "WEIGHTS_%zu", number);
    for (size_t i = 0; i < 2; i++) {
        size_t count = set->stored_count;
        if (!kiln_gltf_follow(r->gltf, attributes, names[i], GLTF_ACCESSORS, &accessors[i]) ||
            (accessors[i].json &&
             !kiln_gltf_accessor_shape(r->gltf, accessors[i], &(size_t){4}, &count))) {
            return false;
        }
        if (count != set->stored_count) {
            return kiln_gltf_fail(r->gltf, attributes,
                                  "has %zu elements in its %s, but %zu positions", count, names[i],
                                  set->stored_count);
        }
    }
    *found = accessors[0].json && accessors[1].json;
    uint32_t *joints = *found ? kiln_alloc(&r->arena, set->count, 4 * sizeof *joints) : NULL;
    float *weights = joints ? kiln_alloc(&r->arena, set->count, 4 * sizeof *weights) : NULL;
    if (!weights || !kiln_gltf_unpack(r->gltf, accessors[1], set->used, true, weights, 4) ||
        !kiln_gltf_unpack(r->gltf, accessors[0], set->used, false, joints, 4) ||
        !KILN_RESERVE(&r->arena, &r->influences, 4 * set->count)) {
        return !*found;
    }
    for (size_t i = 0; i < 4 * set->count; i++) {
        uint32_t joint = joints[i] < UINT16_MAX ? joints[i] : UINT16_MAX;
        r->influences.items[r->influences.count++] =
            (kiln_influence){(uint32_t)(set->first + i / 4), joint, weights[i]};
    }
    return true;
}

static bool read_targets(mesh_reader *r, const vertex_set *set)
{
    gltf_item target = set->primitive;
    const gltf_json *targets = kiln_gltf_json_member(target.json, "targets");
    const gltf_json *names =
        kiln_gltf_json_member(kiln_gltf_json_member(r->mesh.json, "extras"), "targetNames");
    for (size_t i = 0; i < gltf_json_length(targets); i++) {
        if (i == r->morphs.count) {
            const char *name = gltf_json_string(gltf_json_at(names, i));
            double weight = kiln_gltf_json_number(
                gltf_json_at(kiln_gltf_json_member(r->mesh.json, "weights"), i));
            kiln_morph morph = {.name = kiln_scene_text(r->gltf->scene, kiln_span_of(name)),
                                .weight = (float)kiln_clamp(weight, -1e30, 1e30),
                                .position_deltas = kiln_alloc_zeroed(&r->arena, r->vertex_count,
                                                                     3 * sizeof(float))};
            if (!morph.name || !morph.position_deltas ||
                !KILN_APPEND(&r->arena, &r->morphs, morph)) {
                return false;
            }
        }
        kiln_morph *morph = &r->morphs.items[i];
        kiln_source unused;
        target.json = gltf_json_at(targets, i);
        if (!read_stream(r, set, target, "POSITION", 3, &morph->position_deltas, &unused) ||
            !read_stream(r, set, target, "NORMAL", 3, &morph->normal_deltas, &unused)) {
            return false;
        }
    }
    return true;
}

static bool is_kept(const char *semantic, bool is_target)
{
    kiln_span name = kiln_span_of(semantic);
    bool is_uv = kiln_span_starts(name, "TEXCOORD_") && name.size == sizeof "TEXCOORD_" &&
                 name.data[name.size - 1] < '0' + KILN_MAX_UV_SETS;
    return kiln_is_among(name, "POSITION NORMAL") ||
           (!is_target &&
            (is_uv || kiln_is_among(name, "TANGENT COLOR_0") || kiln_span_starts(name, "JOINTS_") ||
             kiln_span_starts(name, "WEIGHTS_")));
}

static void warn_of_others(const mesh_reader *r, const gltf_json *attributes, bool is_target)
{
    for (size_t i = 0; i < gltf_json_member_count(attributes); i++) {
        const char *name = attributes->items[i].key;
        kiln_warn_about(r->gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(r->gltf->ctx->name), name,
                        !is_kept(name, is_target), "the attribute %.100s of a %s is left out", name,
                        is_target ? "morph" : "mesh");
    }
}

static bool read_set(mesh_reader *r, vertex_set *set)
{
    gltf_item attributes = kiln_gltf_inside(set->primitive, "attributes");
    kiln_primitive_desc *part = &set->attributes;
    *part = (kiln_primitive_desc){.slot_count = 1, .colors_have_alpha = true};
    bool ok = read_stream(r, set, attributes, "POSITION", 3, &r->positions, &(kiln_source){0}) &&
              read_stream(r, set, attributes, "NORMAL", 3, &r->normals, &part->normals) &&
              read_stream(r, set, attributes, "TANGENT", 4, &r->tangents, &part->tangents) &&
              read_stream(r, set, attributes, "COLOR_0", 0, &r->colors, &part->colors) &&
              (!part->normals.values || !part->tangents.values || derive_bitangents(r, set));
    for (size_t i = 0; ok && i < KILN_MAX_UV_SETS; i++) {
        char name[32];
        snprintf(name, sizeof name, "TEXCOORD_%zu", i);
        ok = read_stream(r, set, attributes, name, 2, &r->uvs[i], &part->uvs[i]);
    }
    bool found = true;
    for (size_t number = 0; ok && found; number++) {
        ok = read_influences(r, set, attributes, number, &found);
    }
    warn_of_others(r, kiln_gltf_json_member(set->primitive.json, "attributes"), false);
    const gltf_json *targets = kiln_gltf_json_member(set->primitive.json, "targets");
    for (size_t i = 0; i < gltf_json_length(targets); i++) {
        warn_of_others(r, gltf_json_at(targets, i), true);
    }
    return ok && read_targets(r, set);
}

static bool has_same_accessors(const gltf_json *a, const gltf_json *b)
{
    bool same = gltf_json_member_count(a) == gltf_json_member_count(b);
    for (size_t i = 0; same && i < gltf_json_member_count(a); i++) {
        const gltf_json *other = kiln_gltf_json_member(b, a->items[i].key);
        same = other && other->type == a->items[i].type &&
               kiln_gltf_json_number(other) == kiln_gltf_json_number(&a->items[i]);
    }
    return same;
}

static bool has_same_vertices(const gltf_json *a, const gltf_json *b)
{
    const gltf_json *targets = kiln_gltf_json_member(a, "targets");
    const gltf_json *others = kiln_gltf_json_member(b, "targets");
    bool same = gltf_json_length(targets) == gltf_json_length(others) &&
                has_same_accessors(kiln_gltf_json_member(a, "attributes"),
                                   kiln_gltf_json_member(b, "attributes"));
    for (size_t i = 0; same && i < gltf_json_length(targets); i++) {
        same = has_same_accessors(&targets->items[i], &others->items[i]);
    }
    return same;
}

static bool continues_last_set(const mesh_reader *r, const vertex_set *set)
{
    if (!r->sets.count || set->used.items) {
        return false;
    }
    const vertex_set *last = &r->sets.items[r->sets.count - 1];
    return !last->used.items && has_same_vertices(last->primitive.json, set->primitive.json);
}

/* Reads the primitive's indices, and finds the set that they point into. */
static bool add_primitive(mesh_reader *r, gltf_item primitive)
{
    vertex_set set = {.primitive = primitive, .first = r->vertex_count};
    indexed_primitive added = {.primitive = primitive};
    gltf_item positions;
    if (!kiln_gltf_follow(r->gltf, kiln_gltf_inside(primitive, "attributes"), "POSITION",
                          GLTF_ACCESSORS, &positions) ||
        (positions.json &&
         !kiln_gltf_accessor_shape(r->gltf, positions, &(size_t){3}, &set.stored_count))) {
        return false;
    }
    if (!set.stored_count) {
        kiln_warn(r->gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(r->gltf->ctx->name),
                  "a primitive of meshes[%u] has no positions, and is left out", r->mesh.index);
        return true;
    }
    if (!kiln_gltf_read_indices(r->gltf, &r->arena, primitive, set.stored_count, &added.indices)) {
        return false;
    }
    set.used = added.indices.used;
    set.count = set.used.items ? set.used.count : set.stored_count;
    if (!continues_last_set(r, &set)) {
        r->vertex_count += set.count;
        if (!KILN_APPEND(&r->arena, &r->sets, set)) {
            return false;
        }
    }
    added.set = r->sets.count - 1;
    return KILN_APPEND(&r->arena, &r->primitives, added) &&
           (r->vertex_count < INT32_MAX ||
            kiln_gltf_fail(r->gltf, r->mesh, "has more than 2 billion vertices"));
}

static bool add_part(mesh_reader *r, const indexed_primitive *primitive)
{
    const vertex_set *set = &r->sets.items[primitive->set];
    kiln_primitive_desc part = set->attributes;
    gltf_item material;
    for (size_t i = 0; set->first && i < primitive->indices.count; i++) {
        primitive->indices.items[i] += (uint32_t)set->first;
    }
    return kiln_gltf_follow(r->gltf, primitive->primitive, "material", GLTF_MATERIALS, &material) &&
           kiln_gltf_read_material(r->gltf, material, &part.material) &&
           kiln_gltf_apply_mode(r->gltf, &r->arena, primitive->primitive, &primitive->indices,
                                &part) &&
           KILN_APPEND(&r->arena, &r->parts, part);
}

static bool tabulate(mesh_reader *r, kiln_influence_table *out)
{
    float *sums = kiln_alloc_zeroed(&r->arena, r->vertex_count, sizeof *sums);
    size_t uneven = 0;
    for (size_t i = 0; sums && i < r->influences.count; i++) {
        sums[r->influences.items[i].position] += r->influences.items[i].weight;
    }
    for (size_t v = 0; sums && v < r->vertex_count; v++) {
        uneven += !(fabsf(sums[v] - 1) < 0.02F);
    }
    kiln_warn_about(
        r->gltf->ctx, KILN_WARNING_REPAIRED, kiln_in_file(r->gltf->ctx->name), NULL, uneven,
        "the weights of a vertex of meshes[%u] do not add up to 1, and are scaled to do so",
        r->mesh.index);
    return sums && kiln_tabulate_influences(&r->arena, r->influences.items, r->influences.count,
                                            (uint32_t)r->vertex_count, 0, out);
}

static bool build(mesh_reader *r, uint32_t *out)
{
    const gltf_json *primitives = kiln_gltf_json_member(r->mesh.json, "primitives");
    bool ok = true;
    for (size_t i = 0; ok && i < gltf_json_length(primitives); i++) {
        ok = add_primitive(r, (gltf_item){gltf_json_at(primitives, i), GLTF_MESHES, r->mesh.index});
    }
    for (size_t i = 0; ok && i < r->sets.count; i++) {
        ok = read_set(r, &r->sets.items[i]);
    }
    for (size_t i = 0; ok && i < r->primitives.count; i++) {
        ok = add_part(r, &r->primitives.items[i]);
    }
    kiln_mesh_desc desc = {
        .name = kiln_span_of(kiln_gltf_text(r->mesh, "name")),
        .place = kiln_in_file(r->gltf->ctx->name),
        .positions = r->positions,
        .position_stride = 3,
        .position_count = (uint32_t)r->vertex_count,
        .parts = r->parts.items,
        .part_count = r->parts.count,
        .morphs = r->morphs.items,
        .morph_count = (uint32_t)r->morphs.count,
    };
    return ok && (!r->influences.count || tabulate(r, &desc.influences)) &&
           kiln_build_mesh(&r->gltf->reader->builder, &desc, out);
}

bool kiln_gltf_read_mesh(gltf_reader *gltf, gltf_item mesh, uint32_t *out)
{
    const uint32_t empty = KILN_NONE - 1; /* so that it is not read again for each node */
    uint32_t placed = mesh.json ? gltf->remap[GLTF_MESHES][mesh.index] : empty;
    *out = placed == empty ? KILN_NONE : placed;
    if (placed != KILN_NONE) {
        return true;
    }
    mesh_reader r = {.gltf = gltf, .arena = {.budget = gltf->scratch->budget}, .mesh = mesh};
    bool ok = build(&r, out);
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                    *out == KILN_NONE, "meshes[%u] has nothing to draw, and is left out",
                    mesh.index);
    gltf->remap[GLTF_MESHES][mesh.index] = *out == KILN_NONE ? empty : *out;
    kiln_arena_free(&r.arena);
    return ok;
}
