/* All of a scene's triangles as one mesh, with or without bones, as text or binary. */
#include "anim/pose.h"
#include "base/maths.h"
#include "formats/raw/bones.h"
#include "formats/raw/raw.h"
#include "formats/raw/text.h"
#include "scene/hierarchy.h"
#include "scene/influences.h"
#include "scene/instances.h"
#include "scene/mesh_transform.h"

enum { INFLUENCES = 3 };

typedef struct raw_vertex {
    float position[3];
    float normal[3];
    float weights[INFLUENCES];
    uint32_t bones[INFLUENCES];
} raw_vertex;

typedef struct merger {
    kiln_writer *writer;
    kiln_arena *scratch;
    const kiln_pose *pose;
    bool has_bones;
    raw_skeleton skeleton;
    KILN_LIST(raw_vertex) vertices;
    KILN_LIST(uint32_t) indices;
    size_t trimmed_count;
} merger;

/* One node's mesh, transformed for the output. */
typedef struct mesh_instance {
    kiln_arena arena;
    uint32_t node;
    kiln_mesh mesh;
    bool is_mirrored;
    uint32_t *merged; /* by the mesh's vertex */
    kiln_table by_value;
} mesh_instance;

/* Skinned meshes stay in their bind shape. The rest go to world space, or if they are to have a
 * bone, to where its inverse bind matrix expects them. */
static bool transform_instance(merger *m, mesh_instance *p)
{
    const kiln_node *node = &m->writer->scene->nodes[p->node];
    const kiln_mesh *mesh = &m->writer->scene->meshes[node->mesh];
    size_t count = 3 * (size_t)mesh->vertex_count;
    kiln_mesh transformed = {.vertex_count = mesh->vertex_count};
    transformed.positions = kiln_duplicate(&p->arena, mesh->positions, count, sizeof(float));
    transformed.normals =
        mesh->normals ? kiln_duplicate(&p->arena, mesh->normals, count, sizeof(float)) : NULL;
    if (!transformed.positions || (mesh->normals && !transformed.normals)) {
        return false;
    }
    kiln_matrix matrix =
        node->skin == KILN_NONE ? m->pose->world[p->node] : m->skeleton.by_skin[node->skin];
    if (node->skin == KILN_NONE && m->has_bones) {
        const raw_bone *bone = &m->skeleton.bones.items[m->skeleton.by_node[p->node]];
        kiln_matrix skinning =
            kiln_matrix_multiply(&m->pose->world[bone->node], &bone->inverse_bind);
        skinning = kiln_matrix_inverse(&skinning);
        matrix = kiln_matrix_multiply(&skinning, &matrix);
    }
    kiln_transform_mesh(&transformed, &matrix);
    p->is_mirrored = kiln_matrix_determinant(&matrix) < 0;
    p->mesh = *mesh;
    p->mesh.positions = transformed.positions;
    p->mesh.normals = transformed.normals;
    return kiln_check_float_range(m->writer->ctx, node, transformed.positions, count);
}

static void bind_vertex(merger *m, const mesh_instance *p, size_t index, raw_vertex *vertex)
{
    const kiln_scene *scene = m->writer->scene;
    uint32_t skin = scene->nodes[p->node].skin;
    if (skin == KILN_NONE) {
        vertex->weights[0] = 1;
        vertex->bones[0] = m->skeleton.by_node[p->node];
        return;
    }
    size_t width = p->mesh.influence_count;
    const float *weights = p->mesh.weights + index * width;
    for (size_t i = 0; i < INFLUENCES && i < width && weights[i] > 0; i++) {
        vertex->weights[i] = weights[i];
        vertex->bones[i] =
            m->skeleton.by_node[scene->skins[skin].joints[p->mesh.joints[index * width + i]]];
    }
    kiln_rescale_weights(vertex->weights, INFLUENCES);
    m->trimmed_count += width > INFLUENCES && weights[INFLUENCES] > 0;
}

/* Vertices that differed only in what is not written become one. Returns KILN_NONE on failure. */
static uint32_t merge_vertex(merger *m, mesh_instance *p, const uint32_t *triangle, size_t corner)
{
    const kiln_mesh *mesh = &p->mesh;
    size_t index = triangle[corner];
    raw_vertex vertex = {0};
    memcpy(vertex.position, mesh->positions + 3 * index, sizeof vertex.position);
    if (mesh->normals) {
        memcpy(vertex.normal, mesh->normals + 3 * index, sizeof vertex.normal);
    } else {
        kiln_vec3 face =
            kiln_triangle_normal(kiln_vec3_of_floats(mesh->positions + 3 * (size_t)triangle[0]),
                                 kiln_vec3_of_floats(mesh->positions + 3 * (size_t)triangle[1]),
                                 kiln_vec3_of_floats(mesh->positions + 3 * (size_t)triangle[2]));
        face = kiln_add(face, (kiln_vec3){0}); /* so that no zero is negative */
        kiln_vec3_store_floats(kiln_normalized(face, (kiln_vec3){0, 1, 0}), vertex.normal);
    }
    if (m->has_bones) {
        bind_vertex(m, p, index, &vertex);
    }
    uint32_t own = KILN_NONE;
    bool may_repeat =
        mesh->uv_set_count || mesh->colors || mesh->primitive_count > 1 || !mesh->normals;
    uint32_t *merged =
        may_repeat ? kiln_table_at_copy(&p->arena, &p->by_value, KILN_KEY_OF(vertex)) : &own;
    if (merged && *merged == KILN_NONE && KILN_APPEND(m->scratch, &m->vertices, vertex)) {
        *merged = (uint32_t)m->vertices.count - 1;
    }
    return merged ? *merged : KILN_NONE;
}

static bool merge_triangles(merger *m, mesh_instance *p, const kiln_primitive *primitive)
{
    for (size_t i = 0; i < primitive->index_count; i += 3) {
        const uint32_t *given = p->mesh.indices + primitive->first_index + i;
        const uint32_t triangle[] = {given[0], given[1 + p->is_mirrored],
                                     given[2 - p->is_mirrored]};
        for (size_t corner = 0; corner < 3; corner++) {
            uint32_t *merged = &p->merged[triangle[corner]];
            if (*merged == KILN_NONE || !p->mesh.normals) {
                *merged = merge_vertex(m, p, triangle, corner);
            }
            if (*merged == KILN_NONE) {
                return false;
            }
            m->indices.items[m->indices.count++] = *merged;
        }
    }
    return true;
}

static bool merge_node(merger *m, uint32_t node)
{
    kiln_context *ctx = m->writer->ctx;
    mesh_instance p = {.arena = {.budget = m->scratch->budget}, .node = node};
    if (transform_instance(m, &p)) {
        p.merged = kiln_alloc(&p.arena, p.mesh.vertex_count, sizeof *p.merged);
    }
    bool ok = p.merged != NULL;
    if (ok) {
        memset(p.merged, 0xFF, p.mesh.vertex_count * sizeof *p.merged);
    }
    for (uint32_t i = 0; ok && i < p.mesh.primitive_count; i++) {
        bool has_faces = p.mesh.primitives[i].topology == KILN_TRIANGLES;
        ok = !has_faces || merge_triangles(m, &p, &p.mesh.primitives[i]);
        kiln_warn_about(
            ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL, !has_faces,
            "the raw formats hold only triangles, so lines or points of \"%.200s\" are left out",
            p.mesh.name);
    }
    kiln_arena_free(&p.arena);
    return ok;
}

/* Reserves all indices first, so that too many instances are refused before any work is done. */
static bool reserve_indices(merger *m, const bool *hidden)
{
    kiln_context *ctx = m->writer->ctx;
    const kiln_scene *scene = m->writer->scene;
    size_t *by_mesh = kiln_alloc_zeroed(m->scratch, scene->mesh_count, sizeof *by_mesh);
    if (!by_mesh) {
        return false;
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        for (uint32_t k = 0; k < scene->meshes[i].primitive_count; k++) {
            const kiln_primitive *primitive = &scene->meshes[i].primitives[k];
            by_mesh[i] += primitive->topology == KILN_TRIANGLES ? primitive->index_count : 0;
        }
    }
    size_t count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        count += scene->nodes[i].mesh == KILN_NONE || hidden[i] ? 0 : by_mesh[scene->nodes[i].mesh];
    }
    if (!count || count > INT32_MAX) {
        return kiln_fail(
            ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
            "the scene has %zu visible triangles, but a raw mesh needs 1 to 715 million",
            count / 3);
    }
    return KILN_RESERVE(m->scratch, &m->indices, count);
}

static bool merge_scene(merger *m)
{
    kiln_context *ctx = m->writer->ctx;
    const kiln_scene *scene = m->writer->scene;
    const bool *hidden = kiln_hidden_nodes(m->scratch, scene);
    if (!hidden || !kiln_check_scene_instanced(ctx, scene) || !reserve_indices(m, hidden) ||
        !kiln_raw_find_bones(ctx, m->pose, &m->skeleton)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].mesh != KILN_NONE && !hidden[i] && !merge_node(m, i)) {
            return false;
        }
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                        scene->nodes[i].mesh != KILN_NONE && hidden[i],
                        "the hidden mesh \"%.200s\" is left out", scene->nodes[i].name);
    }
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL, m->trimmed_count,
                    "a vertex has more than three joints, and keeps the strongest three");
    return true;
}

static void put_vertex_line(const merger *m, kiln_buffer *text, const raw_vertex *vertex)
{
    kiln_raw_put_floats(text, "v ", vertex->position, 3);
    kiln_raw_put_floats(text, " n ", vertex->normal, 3);
    if (m->has_bones) {
        kiln_raw_put_floats(text, " w ", vertex->weights, INFLUENCES);
        kiln_put_text(text, " b");
        for (size_t i = 0; i < INFLUENCES; i++) {
            kiln_put_text(text, vertex->bones[i] < 10 ? " 0" : " ");
            kiln_put_integer(text, vertex->bones[i]);
        }
    }
    kiln_put_char(text, '\n');
}

static bool write_text(const merger *m, kiln_buffer *text)
{
    bool ok = true;
    kiln_put_text(text, "v: ");
    kiln_put_integer(text, m->vertices.count);
    kiln_put_text(text, " f: ");
    kiln_put_integer(text, m->indices.count / 3);
    kiln_put_char(text, '\n');
    for (size_t v = 0; ok && v < m->vertices.count; v++) {
        put_vertex_line(m, text, &m->vertices.items[v]);
        ok = kiln_output_drain(m->writer->out, text, false);
    }
    for (size_t i = 0; ok && i < m->indices.count; i++) {
        kiln_put_text(text, i % 3 ? " " : "f ");
        kiln_put_integer(text, m->indices.items[i]);
        kiln_put_text(text, i % 3 == 2 ? "\n" : "");
        ok = kiln_output_drain(m->writer->out, text, false);
    }
    return ok && kiln_output_drain(m->writer->out, text, true);
}

/* A static mesh interleaves its two fields, and a skinned one has a block for each of its four. */
static bool write_binary(const merger *m, kiln_buffer *bytes)
{
    const uint32_t header[] = {(uint32_t)m->vertices.count,
                               (uint32_t)m->indices.count / (m->has_bones ? 1 : 3)};
    const size_t field = 3 * sizeof(float);
    bool ok = true;
    kiln_put_bytes(bytes, header, sizeof header);
    for (size_t offset = 0; offset < (m->has_bones ? sizeof(raw_vertex) : field); offset += field) {
        for (size_t v = 0; ok && v < m->vertices.count; v++) {
            kiln_put_bytes(bytes, (const char *)&m->vertices.items[v] + offset,
                           m->has_bones ? field : 2 * field);
            ok = kiln_output_drain(m->writer->out, bytes, false);
        }
    }
    return ok && kiln_output_drain(m->writer->out, bytes, true) &&
           kiln_output_write(m->writer->out, m->indices.items, m->indices.count * sizeof(uint32_t));
}

bool kiln_raw_write_mesh(kiln_writer *writer)
{
    kiln_format format = writer->format;
    kiln_pose *pose = kiln_pose_create(writer->scene);
    merger m = {
        .writer = writer,
        .scratch = &writer->ctx->scratch,
        .pose = pose,
        .has_bones = format == KILN_FORMAT_RAW_SKIN || format == KILN_FORMAT_RAW_SKIN_TEXT,
    };
    kiln_buffer buffer = {.arena = m.scratch};
    bool is_text = format == KILN_FORMAT_RAW_TEXT || format == KILN_FORMAT_RAW_SKIN_TEXT;
    bool ok = pose && merge_scene(&m) && kiln_output_begin(writer->out, NULL, 0) &&
              (is_text ? write_text : write_binary)(&m, &buffer) && kiln_output_end(writer->out);
    kiln_pose_free(pose);
    return ok;
}
