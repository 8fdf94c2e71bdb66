/* An .md5mesh: joints in model space, and vertices that are sums of weights. */
#include "formats/md5/reader.h"
#include "scene/skins.h"
#include "scene/store.h"

typedef struct md5_vertex {
    const char *at;
    uint32_t first_weight;
    uint32_t weight_count;
    uint32_t first_equal; /* the first vertex with the same weight range; may be this one */
} md5_vertex;

typedef struct md5_weight {
    uint32_t joint;
    float bias;
    float point[3]; /* in the bind pose */
} md5_weight;

typedef struct mesh_reader {
    kiln_reader *reader;
    kiln_arena *scratch;
    md5_tokens *tokens;
    KILN_LIST(kiln_joint) joints;
    KILN_LIST(kiln_matrix) binds;
    uint32_t mesh_count;

    /* All of the file's meshes become one. */
    KILN_LIST(float) positions;
    KILN_LIST(kiln_influence) influences;
    KILN_LIST(kiln_primitive_desc) primitives;
    kiln_table materials_by_shader;
    size_t inconsistent_count;
} mesh_reader;

/* One "mesh" block. */
typedef struct block {
    kiln_span shader;
    md5_vertex *vertices;
    float *uvs;
    uint32_t *corners; /* a position and a vertex each */
    md5_weight *weights;
    uint32_t vertex_count, triangle_count, weight_count;
} block;

static bool read_joint(mesh_reader *r)
{
    md5_tokens *tokens = r->tokens;
    kiln_joint joint;
    uint32_t parent = KILN_NONE;
    double numbers[6];
    if (!kiln_md5_string(tokens, &joint.name) ||
        !kiln_md5_integer(tokens, "a joint's parent", -1, (int64_t)r->joints.count, &parent) ||
        !kiln_md5_tuple(tokens, numbers, 3) || !kiln_md5_tuple(tokens, numbers + 3, 3)) {
        return false;
    }
    const char *name = kiln_span_copy(r->scratch, joint.name);
    if (!name || !kiln_md5_add_joint(tokens, r->reader->scene, name, parent, &joint.node)) {
        return false;
    }
    kiln_transform world = kiln_md5_transform(numbers);
    kiln_matrix bind = kiln_matrix_of_transform(&world);
    kiln_matrix local = parent == KILN_NONE
                            ? bind
                            : kiln_matrix_multiply(&r->joints.items[parent].inverse_bind, &bind);
    kiln_matrix_decompose(&local, &r->reader->scene->nodes[joint.node].transform);
    joint.inverse_bind = kiln_matrix_inverse(&bind);
    return KILN_APPEND(r->scratch, &r->joints, joint) && KILN_APPEND(r->scratch, &r->binds, bind);
}

static bool read_joints(mesh_reader *r)
{
    bool ok = kiln_md5_expect(r->tokens, "{");
    while (ok && !kiln_md5_accept(r->tokens, "}")) {
        ok = read_joint(r);
    }
    return ok && kiln_check_joint_count(r->tokens->ctx, kiln_md5_place(r->tokens), r->joints.count);
}

/* The engine uses the order of items, and ignores the index after the keyword. */
static bool start_item(md5_tokens *tokens, const char *keyword)
{
    return kiln_md5_expect(tokens, keyword) &&
           kiln_md5_integer(tokens, "an index", 0, INT32_MAX, &(uint32_t){0});
}

static bool read_vertices(mesh_reader *r, block *b)
{
    bool ok = kiln_md5_count(r->tokens, "numverts", &b->vertex_count);
    b->vertices = ok ? kiln_alloc(r->scratch, b->vertex_count, sizeof *b->vertices) : NULL;
    b->uvs = ok ? kiln_alloc(r->scratch, b->vertex_count, 2 * sizeof *b->uvs) : NULL;
    ok = b->vertices && b->uvs;
    for (size_t i = 0; ok && i < b->vertex_count; i++) {
        md5_vertex *vertex = &b->vertices[i];
        double uv[2] = {0};
        ok = start_item(r->tokens, "vert") && kiln_md5_tuple(r->tokens, uv, 2) &&
             kiln_md5_integer(r->tokens, "a vertex's first weight", 0, INT32_MAX,
                              &vertex->first_weight) &&
             kiln_md5_integer(r->tokens, "a vertex's weight count", 1, INT32_MAX,
                              &vertex->weight_count);
        vertex->at = r->tokens->newest;
        b->uvs[2 * i] = (float)uv[0];
        b->uvs[2 * i + 1] = (float)uv[1];
    }
    return ok;
}

/* Front faces are clockwise. */
static bool read_triangles(mesh_reader *r, block *b)
{
    if (!kiln_md5_count(r->tokens, "numtris", &b->triangle_count)) {
        return false;
    }
    b->corners = kiln_alloc(r->scratch, b->triangle_count, 6 * sizeof *b->corners);
    bool ok = b->corners != NULL;
    for (size_t i = 0; ok && i < b->triangle_count; i++) {
        ok = start_item(r->tokens, "tri");
        for (size_t corner = 0; ok && corner < 3; corner++) {
            ok = kiln_md5_integer(r->tokens, "a triangle's vertex index", 0, b->vertex_count,
                                  &b->corners[6 * i + 2 * ((3 - corner) % 3) + 1]);
        }
    }
    return ok;
}

static bool read_weights(mesh_reader *r, block *b)
{
    if (!kiln_md5_count(r->tokens, "numweights", &b->weight_count)) {
        return false;
    }
    b->weights = kiln_alloc(r->scratch, b->weight_count, sizeof *b->weights);
    for (size_t i = 0; b->weights && i < b->weight_count; i++) {
        md5_weight *weight = &b->weights[i];
        double bias = 0;
        double offset[3];
        if (!start_item(r->tokens, "weight") ||
            !kiln_md5_integer(r->tokens, "a weight's joint index", 0, (int64_t)r->joints.count,
                              &weight->joint) ||
            !kiln_md5_numbers(r->tokens, &bias, 1) || !kiln_md5_tuple(r->tokens, offset, 3)) {
            return false;
        }
        weight->bias = (float)bias;
        kiln_vec3_store_floats(
            kiln_transform_point(&r->binds.items[weight->joint], kiln_vec3_of(offset)),
            weight->point);
    }
    return b->weights != NULL;
}

static bool add_position(mesh_reader *r, const md5_weight *weights, size_t count)
{
    if (!KILN_RESERVE(r->scratch, &r->positions, 3)) {
        return false;
    }
    kiln_vec3 sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum = kiln_add(sum, kiln_scaled(kiln_vec3_of_floats(weights[i].point), weights[i].bias));
        r->influences.items[r->influences.count++] =
            (kiln_influence){(uint32_t)(r->positions.count / 3), weights[i].joint, weights[i].bias};
    }
    bool is_inconsistent = false;
    for (size_t i = 0; i < count; i++) {
        double distance = kiln_length(kiln_subtract(kiln_vec3_of_floats(weights[i].point), sum));
        is_inconsistent |= distance * weights[i].bias > 0.01 * (1 + kiln_length(sum));
    }
    r->inconsistent_count += is_inconsistent;
    kiln_vec3_store_floats(sum, r->positions.items + r->positions.count);
    r->positions.count += 3;
    return true;
}

/* Weight ranges may overlap, so a small file could produce any number of influences. */
static bool check_weight_ranges(mesh_reader *r, const block *b)
{
    kiln_table known = {0};
    const size_t max_shared = 256; /* weights per vertex */
    uint64_t total = 0;
    for (uint32_t i = 0; i < b->vertex_count; i++) {
        md5_vertex *vertex = &b->vertices[i];
        const uint32_t run[] = {vertex->first_weight, vertex->weight_count};
        if ((uint64_t)vertex->first_weight + vertex->weight_count > b->weight_count) {
            return kiln_fail(
                r->tokens->ctx, KILN_ERROR_MALFORMED,
                kiln_in_text(r->tokens->file, r->tokens->text, vertex->at),
                "vertex %u uses %u weights from number %u on, but the mesh has only %u", i,
                vertex->weight_count, vertex->first_weight, b->weight_count);
        }
        uint32_t *first_equal = kiln_table_at_copy(r->scratch, &known, KILN_KEY_OF(run));
        if (!first_equal) {
            return false;
        }
        total += *first_equal == KILN_NONE ? vertex->weight_count : 0;
        vertex->first_equal = *first_equal = *first_equal == KILN_NONE ? i : *first_equal;
    }
    if (total > b->weight_count + (uint64_t)max_shared * b->vertex_count) {
        return kiln_fail(
            r->tokens->ctx, KILN_ERROR_LIMIT, kiln_md5_place(r->tokens),
            "the runs of weights overlap and give %u vertices %llu weights, but can give "
            "at most %zu each",
            b->vertex_count, (unsigned long long)total, max_shared);
    }
    return total <= PTRDIFF_MAX && KILN_RESERVE(r->scratch, &r->influences, (size_t)total);
}

/* Vertices with equal weights share a position, and so a normal: UV seams must not show. */
static bool assign_positions(mesh_reader *r, const block *b, uint32_t *positions)
{
    kiln_table known = {0};
    for (size_t i = 0; i < b->vertex_count; i++) {
        const md5_vertex *vertex = &b->vertices[i];
        if (vertex->first_equal < i) {
            positions[i] = positions[vertex->first_equal];
            continue;
        }
        const md5_weight *weights = b->weights + vertex->first_weight;
        uint32_t *position = kiln_table_at(
            r->scratch, &known,
            (kiln_span){(const char *)weights, vertex->weight_count * sizeof *weights});
        if (position && *position == KILN_NONE) {
            *position = (uint32_t)(r->positions.count / 3);
            if (!add_position(r, weights, vertex->weight_count)) {
                return false;
            }
        }
        if (!position) {
            return false;
        }
        positions[i] = *position;
    }
    return true;
}

static bool add_primitive(mesh_reader *r, const block *b)
{
    uint32_t *positions = kiln_alloc(r->scratch, b->vertex_count, sizeof *positions);
    kiln_face_run *run = kiln_duplicate(
        r->scratch, &(kiln_face_run){b->corners, NULL, 3, b->triangle_count, 1}, 1, sizeof *run);
    uint32_t *material = kiln_table_at(r->scratch, &r->materials_by_shader, b->shader);
    if (!positions || !run || !material || !check_weight_ranges(r, b) ||
        !assign_positions(r, b, positions) ||
        (*material == KILN_NONE &&
         !kiln_md5_material(r->reader,
                            kiln_in_text(r->tokens->file, r->tokens->text, b->shader.data),
                            b->shader, material))) {
        return false;
    }
    for (size_t i = 0; i < 3 * (size_t)b->triangle_count; i++) {
        b->corners[2 * i] = positions[b->corners[2 * i + 1]];
    }
    return KILN_APPEND(r->scratch, &r->primitives,
                       (kiln_primitive_desc){.material = *material,
                                             .slot_count = 2,
                                             .uvs = {{b->uvs, 2, 1}},
                                             .runs = run,
                                             .run_count = 1});
}

static bool read_block(mesh_reader *r)
{
    md5_tokens *tokens = r->tokens;
    block b = {.shader = {tokens->newest, 0}};
    bool ok = kiln_md5_expect(tokens, "{");
    while (ok && !kiln_md5_accept(tokens, "numverts")) {
        kiln_span keyword = kiln_md5_take(tokens);
        ok = kiln_span_is(keyword, "shader") ? kiln_md5_string(tokens, &b.shader)
                                             : kiln_md5_skip_unknown(tokens, keyword);
    }
    r->mesh_count++;
    return ok && read_vertices(r, &b) && kiln_md5_expect(tokens, "numtris") &&
           read_triangles(r, &b) && kiln_md5_expect(tokens, "numweights") && read_weights(r, &b) &&
           kiln_md5_expect(tokens, "}") && (!b.triangle_count || add_primitive(r, &b));
}

static bool build(mesh_reader *r)
{
    kiln_context *ctx = r->tokens->ctx;
    kiln_scene *scene = r->reader->scene;
    kiln_span stem = r->reader->external_files.search.stem;
    kiln_mesh_desc desc = {
        .name = stem.size ? stem : kiln_span_of("mesh"),
        .place = kiln_in_file(ctx->name),
        .positions = r->positions.items,
        .position_stride = 3,
        .position_count = (uint32_t)(r->positions.count / 3),
        .parts = r->primitives.items,
        .part_count = r->primitives.count,
    };
    kiln_warn_about(
        ctx, KILN_WARNING_APPROXIMATED, desc.place, NULL, r->inconsistent_count,
        "the weights of a vertex do not meet in one point, so it moves a little differently");
    uint32_t mesh = KILN_NONE;
    uint32_t node = KILN_NONE;
    if (!kiln_build_influence_table(r->scratch, r->influences.items, r->influences.count,
                                    desc.position_count, (uint16_t)r->joints.count,
                                    &desc.influences) ||
        !kiln_build_mesh(&r->reader->builder, &desc, &mesh)) {
        return false;
    }
    if (mesh == KILN_NONE) {
        return true;
    }
    if (!kiln_append_node(ctx, scene, scene->meshes[mesh].name, KILN_NONE, &node)) {
        return false;
    }
    scene->nodes[node].mesh = mesh;
    kiln_skin_desc skin = {scene->nodes[node].name, r->joints.items, (uint32_t)r->joints.count,
                           kiln_matrix_identity()};
    return kiln_attach_skin(ctx, scene, node, &skin);
}

bool kiln_md5_read_mesh(kiln_reader *reader, md5_tokens *tokens)
{
    mesh_reader r = {.reader = reader, .scratch = &reader->ctx->scratch, .tokens = tokens};
    uint32_t joint_count = 0;
    uint32_t mesh_count = 0;
    bool ok = true;
    for (kiln_span keyword = kiln_md5_take(tokens); ok && keyword.size;
         keyword = kiln_md5_take(tokens)) {
        if (kiln_span_is(keyword, "numJoints")) {
            ok = kiln_md5_count(tokens, "numJoints", &joint_count);
        } else if (kiln_span_is(keyword, "numMeshes")) {
            ok = kiln_md5_count(tokens, "numMeshes", &mesh_count);
        } else if (kiln_span_is(keyword, "joints")) {
            ok = read_joints(&r);
        } else {
            ok = kiln_span_is(keyword, "mesh") ? read_block(&r)
                                               : kiln_md5_skip_unknown(tokens, keyword);
        }
    }
    if (ok && (!r.joints.count || r.joints.count != joint_count || r.mesh_count < mesh_count)) {
        bool is_truncated = !r.joints.count || r.mesh_count < mesh_count;
        return kiln_fail(tokens->ctx, is_truncated ? KILN_ERROR_TRUNCATED : KILN_ERROR_MALFORMED,
                         kiln_md5_place(tokens),
                         "the file ends with %zu joints and %u meshes, but declares %u and %u, and "
                         "needs a joint",
                         r.joints.count, r.mesh_count, joint_count, mesh_count);
    }
    return ok && (!r.primitives.count || build(&r));
}
