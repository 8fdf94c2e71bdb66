/* A mesh: its primitives' indices and vertex sets, and the call of the builder. */
#include "formats/gltf/mesh_reader.h"
#include "scene/store.h"

static bool has_same_accessors(const kiln_json *a, const kiln_json *b)
{
    bool same = kiln_json_member_count(a) == kiln_json_member_count(b);
    for (size_t i = 0; same && i < kiln_json_member_count(a); i++) {
        const kiln_json *other = kiln_json_member(b, a->items[i].key);
        same = other && other->type == a->items[i].type &&
               kiln_json_number(other) == kiln_json_number(&a->items[i]);
    }
    return same;
}

static bool has_same_vertices(const kiln_json *a, const kiln_json *b)
{
    const kiln_json *targets = kiln_json_member(a, "targets");
    const kiln_json *others = kiln_json_member(b, "targets");
    bool same =
        kiln_json_length(targets) == kiln_json_length(others) &&
        has_same_accessors(kiln_json_member(a, "attributes"), kiln_json_member(b, "attributes"));
    for (size_t i = 0; same && i < kiln_json_length(targets); i++) {
        same = has_same_accessors(&targets->items[i], &others->items[i]);
    }
    return same;
}

static bool continues_last_set(const gltf_mesh_reader *r, const gltf_vertex_set *set)
{
    if (!r->sets.count || set->used.items || set->draco.attributes) {
        return false;
    }
    const gltf_vertex_set *last = &r->sets.items[r->sets.count - 1];
    return !last->used.items && !last->draco.attributes &&
           has_same_vertices(last->primitive.json, set->primitive.json);
}

/* Reads the primitive's indices, and finds the set that they point into. */
static bool add_primitive(gltf_mesh_reader *r, gltf_item primitive)
{
    gltf_vertex_set set = {.primitive = primitive, .first = r->vertex_count};
    gltf_primitive added = {.item = primitive};
    gltf_item positions;
    r->gltf->counted_size = &r->gltf->sizes.vertices;
    if (!kiln_gltf_decode_draco(r, primitive, &set.draco) ||
        !kiln_gltf_find_attribute(r, &set, kiln_gltf_inside(primitive, "attributes"), "POSITION",
                                  &positions) ||
        (positions.json &&
         !kiln_gltf_accessor_shape(r->gltf, positions, &(size_t){3}, &set.stored_count))) {
        return false;
    }
    if (!set.stored_count) {
        kiln_warn(r->gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(r->gltf->ctx->name),
                  "a primitive of meshes[%u] has no positions, and is left out", r->mesh.index);
        return true;
    }
    r->gltf->counted_size = &r->gltf->sizes.indices;
    if (!kiln_gltf_read_indices(r->gltf, &r->arena, primitive, set.draco.indices, set.stored_count,
                                &added.indices)) {
        return false;
    }
    set.used = added.indices.used;
    set.count = set.used.items ? set.used.count : set.stored_count;
    if (!continues_last_set(r, &set)) {
        /* Positions with no data have no use, and millions of equal ones are slow to optimize. */
        bool has_data = positions.decoded || kiln_gltf_inside(positions, "bufferView").json;
        r->vertex_count += set.count;
        if (!kiln_gltf_count_generated(r->gltf, has_data ? 0 : 500 * (uint64_t)set.count) ||
            !KILN_APPEND(&r->arena, &r->sets, set)) {
            return false;
        }
    }
    added.set = r->sets.count - 1;
    return KILN_APPEND(&r->arena, &r->primitives, added) &&
           (r->vertex_count < INT32_MAX ||
            kiln_gltf_fail(r->gltf, r->mesh, "has more than 2 billion vertices"));
}

static bool add_part(gltf_mesh_reader *r, const gltf_primitive *primitive)
{
    const gltf_vertex_set *set = &r->sets.items[primitive->set];
    kiln_primitive_desc part = set->attributes;
    gltf_item material;
    for (size_t i = 0; set->first && i < primitive->indices.count; i++) {
        primitive->indices.items[i] += (uint32_t)set->first;
    }
    return kiln_gltf_follow(r->gltf, primitive->item, "material", GLTF_MATERIALS, &material) &&
           kiln_gltf_read_material(r->gltf, material, &part.material) &&
           kiln_gltf_apply_mode(r->gltf, &r->arena, primitive->item, &primitive->indices, &part) &&
           KILN_APPEND(&r->arena, &r->parts, part);
}

/* Each primitive gets vertices of its own, even if it shares a set. */
static bool count_built_vertices(const gltf_mesh_reader *r)
{
    uint64_t count = 0;
    for (size_t i = 0; i < r->primitives.count; i++) {
        const gltf_primitive *primitive = &r->primitives.items[i];
        const gltf_vertex_set *set = &r->sets.items[primitive->set];
        bool gets_flat_normals = !set->attributes.normals.values &&
                                 (r->normals || r->gltf->reader->builder.wants_normals);
        bool is_split = gets_flat_normals || primitive->indices.count < set->count;
        count += is_split ? primitive->indices.count : set->count;
    }
    return kiln_gltf_count_generated(r->gltf, (uint64_t)count * r->vertex_size);
}

/* The morphs hold the names that "extras" has under "targetNames". */
static bool keep_mesh(gltf_mesh_reader *r, kiln_mesh *mesh)
{
    const kiln_json *extras = kiln_gltf_inside(r->mesh, "extras").json;
    kiln_json others = {.type = KILN_JSON_OBJECT};
    gltf_block block = kiln_gltf_begin_block(r->gltf);
    if (mesh->morph_count && kiln_json_member(extras, "targetNames")) {
        kiln_json *members = kiln_alloc(&r->arena, extras->size, sizeof *members);
        if (!members) {
            return false;
        }
        for (size_t i = 0; i < extras->size; i++) {
            if (strcmp(extras->items[i].key, "targetNames") != 0) {
                members[others.size++] = extras->items[i];
            }
        }
        others.items = members;
        extras = others.size ? &others : NULL;
    }
    kiln_gltf_keep_extensions(&block, r->mesh.json);
    return kiln_gltf_end_block(&block, extras, &mesh->metadata);
}

/* The builder keeps tangents only if all faces have them, so a set that lacks them gets filler. */
static void fill_tangents(const gltf_mesh_reader *r, gltf_vertex_set *set)
{
    static const float tangent[] = {1, 0, 0, 1};
    static const float bitangent[] = {0, 1, 0};
    for (size_t i = 0; !set->attributes.bitangents.values && i < set->count; i++) {
        memcpy(r->tangents + 4 * (set->first + i), tangent, sizeof tangent);
        memcpy(r->bitangents + 3 * (set->first + i), bitangent, sizeof bitangent);
    }
    set->attributes.tangents = (kiln_attribute_source){r->tangents, 4, 0};
    set->attributes.bitangents = (kiln_attribute_source){r->bitangents, 3, 0};
}

static bool read_parts(gltf_mesh_reader *r)
{
    const kiln_json *primitives = kiln_json_member(r->mesh.json, "primitives");
    bool ok = true;
    for (size_t i = 0; ok && i < kiln_json_length(primitives); i++) {
        gltf_item primitive = r->mesh;
        primitive.json = &primitives->items[i];
        ok = add_primitive(r, primitive);
    }
    r->gltf->counted_size = &r->gltf->sizes.vertices;
    for (size_t i = 0; ok && i < r->sets.count; i++) {
        ok = kiln_gltf_read_vertex_set(r, &r->sets.items[i]);
    }
    for (size_t i = 0; ok && r->bitangents && i < r->sets.count; i++) {
        fill_tangents(r, &r->sets.items[i]);
    }
    for (size_t i = 0; ok && i < r->primitives.count; i++) {
        ok = add_part(r, &r->primitives.items[i]);
    }
    r->gltf->counted_size = &r->gltf->sizes.morphs;
    return ok && kiln_gltf_read_morphs(r) && count_built_vertices(r);
}

/* Such an extension may hold vertex indices. Keeping their order costs a pass for each primitive.
 */
static bool has_carried_extension(const gltf_mesh_reader *r)
{
    enum { MAX_PRIMITIVES = 256 };
    bool has = false;
    for (size_t i = 0; r->primitives.count <= MAX_PRIMITIVES && i < r->primitives.count; i++) {
        const kiln_json *extensions =
            kiln_gltf_inside(r->primitives.items[i].item, "extensions").json;
        for (size_t k = 0; k < kiln_json_member_count(extensions); k++) {
            has |= kiln_gltf_extension_info(extensions->items[k].key).handling <= GLTF_CARRIED;
        }
    }
    return has;
}

static bool build(gltf_mesh_reader *r, uint32_t *out)
{
    gltf_reader *gltf = r->gltf;
    if (!read_parts(r)) {
        return false;
    }
    uint32_t *sources = NULL;
    kiln_mesh_desc desc = {
        .name = kiln_span_of(kiln_gltf_text(r->mesh, "name")),
        .place = kiln_in_file(gltf->ctx->name),
        .positions = r->positions,
        .position_stride = 3,
        .position_count = (uint32_t)r->vertex_count,
        .parts = r->parts.items,
        .part_count = r->parts.count,
        .morphs = r->morphs.items,
        .morph_count = (uint32_t)r->morphs.count,
        .keeps_vertex_order = has_carried_extension(r),
        .vertex_positions = &sources,
        .part_primitives = kiln_alloc(&r->arena, r->parts.count, sizeof(uint32_t)),
    };
    if (!desc.part_primitives ||
        (r->influences.count && !kiln_gltf_tabulate_influences(r, &desc.influences)) ||
        !kiln_build_mesh(&gltf->reader->builder, &desc, out)) {
        return false;
    }
    if (*out == KILN_NONE) {
        return true;
    }
    kiln_mesh *mesh = &gltf->scene->meshes[*out];
    bool ok = kiln_gltf_attach_custom(r, sources, mesh) &&
              kiln_gltf_finish_primitives(r, sources, desc.part_primitives, mesh) &&
              keep_mesh(r, mesh);
    kiln_release(gltf->scratch, sources, mesh->vertex_count * sizeof *sources);
    return ok;
}

bool kiln_gltf_read_mesh(gltf_reader *gltf, gltf_item mesh, uint32_t *out)
{
    uint32_t known = mesh.json ? gltf->remap[GLTF_MESHES][mesh.index] : GLTF_EMPTY;
    *out = known == GLTF_EMPTY ? KILN_NONE : known;
    if (known != KILN_NONE) {
        return true;
    }
    gltf_mesh_reader r = {.gltf = gltf, .arena = {.budget = gltf->scratch->budget}, .mesh = mesh};
    bool ok = build(&r, out);
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                    *out == KILN_NONE, "meshes[%u] has nothing to draw, and is left out",
                    mesh.index);
    gltf->remap[GLTF_MESHES][mesh.index] = *out == KILN_NONE ? GLTF_EMPTY : *out;
    kiln_arena_free(&r.arena);
    return ok;
}
