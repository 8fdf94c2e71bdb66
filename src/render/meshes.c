/* Meshes on the GPU. A vertex is packed, and has only what its mesh has. Skin weights and morph
 * deltas are in buffer textures, so their number is not limited by attributes. */
#include "render/renderer.h"

typedef struct attribute {
    const float *values; /* NULL if the mesh lacks it */
    size_t width;
    GLenum type;
    size_t offset;
} attribute;

void kiln_render_fill_buffer(GLuint *buffer, GLenum target, const void *data, size_t size)
{
    if (!*buffer) {
        glGenBuffers(1, buffer);
    }
    glBindBuffer(target, *buffer);
    glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
}

void kiln_render_fill_buffer_texture(render_buffer_texture *table, GLenum format, const void *data,
                                     size_t size)
{
    if (!table->texture) {
        glGenTextures(1, &table->texture);
    }
    kiln_render_fill_buffer(&table->buffer, GL_TEXTURE_BUFFER, data, size);
    glBindTexture(GL_TEXTURE_BUFFER, table->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, table->buffer);
}

void kiln_render_free_buffer_texture(render_buffer_texture *table)
{
    glDeleteTextures(1, &table->texture);
    glDeleteBuffers(1, &table->buffer);
}

static uint32_t pack(const attribute *source, const float *value)
{
    uint32_t packed = 0;
    for (size_t i = 0; i < source->width; i++) {
        if (source->type == GL_UNSIGNED_BYTE) {
            packed |= (uint32_t)lrintf(value[i] * UINT8_MAX) << (8 * i);
        } else {
            packed |=
                ((uint32_t)lrintf(fminf(fmaxf(value[i], -1), 1) * (i < 3 ? 511.0F : 1.0F)) & 0x3FFU)
                << (10 * i);
        }
    }
    return packed;
}

static bool upload_vertices(kiln_arena *arena, const kiln_mesh *mesh, render_mesh *out)
{
    attribute attributes[RENDER_MODEL_MATRIX] = {
        [RENDER_POSITION] = {mesh->positions, 3, GL_FLOAT, 0},
        [RENDER_VERTEX_NORMAL] = {mesh->normals, 3, GL_INT_2_10_10_10_REV, 0},
        [RENDER_COLOR] = {mesh->colors, 4, GL_UNSIGNED_BYTE, 0},
        [RENDER_TANGENT] = {mesh->tangents, 4, GL_INT_2_10_10_10_REV, 0},
    };
    for (size_t i = 0; i < mesh->uv_set_count && i < RENDER_UV_SETS; i++) {
        attributes[i ? RENDER_SECOND_UV + i - 1 : RENDER_FIRST_UV] =
            (attribute){mesh->uvs[i], 2, GL_FLOAT, 0};
    }
    size_t stride = 0;
    for (size_t i = 0; i < RENDER_MODEL_MATRIX; i++) {
        attribute *each = &attributes[i];
        each->offset = stride;
        stride += each->values ? sizeof(float) * (each->type == GL_FLOAT ? each->width : 1) : 0;
    }
    char *bytes = kiln_alloc(arena, mesh->vertex_count, stride);
    out->stride = (GLsizei)stride;
    glGenBuffers(1, &out->vertices);
    glBindBuffer(GL_ARRAY_BUFFER, out->vertices);
    for (GLuint i = 0; bytes && i < RENDER_MODEL_MATRIX; i++) {
        const attribute *each = &attributes[i];
        bool is_packed = each->type != GL_FLOAT;
        for (size_t v = 0; each->values && v < mesh->vertex_count; v++) {
            const float *value = each->values + v * each->width;
            uint32_t packed = is_packed ? pack(each, value) : 0;
            memcpy(bytes + v * stride + each->offset, is_packed ? (const void *)&packed : value,
                   is_packed ? sizeof packed : each->width * sizeof *value);
        }
        if (each->values) {
            glEnableVertexAttribArray(i);
            glVertexAttribPointer(i, is_packed ? 4 : (GLint)each->width, each->type, is_packed,
                                  (GLsizei)stride, kiln_render_offset(each->offset));
        }
    }
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertex_count * stride), bytes, GL_STATIC_DRAW);
    return bytes != NULL;
}

void kiln_render_restore_vertices(const render_mesh *mesh)
{
    glBindBuffer(GL_ARRAY_BUFFER, mesh->vertices);
    glVertexAttribPointer(RENDER_POSITION, 3, GL_FLOAT, GL_FALSE, mesh->stride, NULL);
    glVertexAttribPointer(RENDER_VERTEX_NORMAL, 4, GL_INT_2_10_10_10_REV, GL_TRUE, mesh->stride,
                          kiln_render_offset(3 * sizeof(float)));
}

/* The strongest weight absorbs the rounding error, so that the weights still add up to 1. */
static bool upload_influences(kiln_arena *arena, const kiln_mesh *mesh,
                              render_buffer_texture *table)
{
    size_t width = mesh->influence_count;
    uint32_t *packed = kiln_alloc(arena, mesh->vertex_count, width * sizeof *packed);
    for (size_t first = 0; packed && first < mesh->vertex_count * width; first += width) {
        uint32_t left = UINT16_MAX;
        for (size_t i = first + width; i-- > first;) {
            uint32_t weight = i > first ? (uint32_t)(mesh->weights[i] * UINT16_MAX) : left;
            packed[i] = weight << 16 | mesh->joints[i];
            left -= weight;
        }
    }
    kiln_render_fill_buffer_texture(table, GL_R32UI, packed,
                                    mesh->vertex_count * width * sizeof *packed);
    return packed != NULL;
}

static bool upload_deltas(kiln_arena *arena, const kiln_mesh *mesh, render_buffer_texture *table)
{
    size_t count = (size_t)mesh->morph_count * mesh->vertex_count;
    float(*texels)[2][4] = kiln_alloc_zeroed(arena, count, sizeof *texels);
    for (size_t i = 0; texels && i < count; i++) {
        const kiln_morph *morph = &mesh->morphs[i / mesh->vertex_count];
        size_t first = 3 * (i % mesh->vertex_count);
        memcpy(texels[i][0], morph->position_deltas + first, 3 * sizeof(float));
        if (morph->normal_deltas) {
            memcpy(texels[i][1], morph->normal_deltas + first, 3 * sizeof(float));
        }
    }
    kiln_render_fill_buffer_texture(table, GL_RGBA32F, texels, texels ? count * sizeof *texels : 0);
    return texels != NULL;
}

static kiln_vec3 centre_of(const kiln_mesh *mesh, const kiln_primitive *primitive)
{
    kiln_vec3 sum = {0};
    for (size_t i = 0; i < primitive->index_count; i++) {
        sum = kiln_add(sum,
                       kiln_vec3_of_floats(mesh->positions +
                                           3 * (size_t)mesh->indices[primitive->first_index + i]));
    }
    return kiln_scaled(sum, 1.0 / primitive->index_count);
}

/* OpenGL gives no error for a buffer texture that is too long, but reads zeros past its limit. */
static bool check_buffer_texture_size(kiln_context *ctx, const kiln_mesh *mesh)
{
    GLint most = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most);
    return mesh->vertex_count * fmax(mesh->influence_count, 2.0 * mesh->morph_count) <= most ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "the mesh \"%.200s\" has more weights or morphs than the OpenGL driver holds",
                     mesh->name);
}

static bool upload_mesh(kiln_renderer *renderer, const kiln_mesh *mesh, render_mesh *out)
{
    kiln_arena arena = {.budget = renderer->ctx->scratch.budget};
    glGenVertexArrays(1, &out->vertex_array);
    glBindVertexArray(out->vertex_array);
    kiln_render_fill_buffer(&out->indices, GL_ELEMENT_ARRAY_BUFFER, mesh->indices,
                            mesh->index_count * sizeof *mesh->indices);
    for (GLuint i = RENDER_MODEL_MATRIX; i < RENDER_MODEL_MATRIX + 4; i++) {
        glEnableVertexAttribArray(i);
        glVertexAttribDivisor(i, 1);
    }
    bool ok = check_buffer_texture_size(renderer->ctx, mesh) &&
              upload_vertices(&arena, mesh, out) &&
              (!mesh->influence_count || upload_influences(&arena, mesh, &out->influences)) &&
              (!mesh->morph_count || upload_deltas(&arena, mesh, &out->deltas));
    kiln_arena_free(&arena);
    return ok && kiln_render_check(renderer, "hold a mesh");
}

static uint64_t key_of(const kiln_gpu_scene *model, const kiln_mesh *mesh)
{
    const size_t size = mesh->vertex_count * sizeof(float);
    uint64_t key = kiln_render_key(model, 0, mesh->indices, mesh->index_count * sizeof(uint32_t));
    key = kiln_render_key(model, key, mesh->positions, 3 * size);
    key = kiln_render_key(model, key, mesh->normals, 3 * size);
    key = kiln_render_key(model, key, mesh->tangents, 4 * size);
    key = kiln_render_key(model, key, mesh->colors, 4 * size);
    key = kiln_render_key(model, key, mesh->joints, mesh->influence_count * size / 2);
    key = kiln_render_key(model, key, mesh->weights, mesh->influence_count * size);
    for (size_t i = 0; i < mesh->uv_set_count; i++) {
        key = kiln_render_key(model, key, mesh->uvs[i], 2 * size);
    }
    for (size_t i = 0; i < mesh->morph_count; i++) {
        key = kiln_render_key(model, key, mesh->morphs[i].position_deltas, 3 * size);
        key = kiln_render_key(model, key, mesh->morphs[i].normal_deltas, 3 * size);
    }
    return key;
}

static bool prepare_mesh(kiln_gpu_scene *model, const kiln_mesh *mesh, render_mesh_info *out)
{
    bool is_new = false;
    render_asset *asset = kiln_render_asset(model, KILN_MESH_ASSET, key_of(model, mesh), &is_new);
    out->centres = kiln_alloc(&model->arena, mesh->primitive_count, sizeof *out->centres);
    if (!asset || !out->centres) {
        return false;
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        out->centres[i] = centre_of(mesh, &mesh->primitives[i]);
    }
    out->uploaded = &asset->mesh;
    out->box = kiln_mesh_aabb(mesh);
    return !is_new || upload_mesh(model->renderer, mesh, &asset->mesh);
}

/* Meshes that share their positions differ only in their materials. */
bool kiln_render_upload_meshes(kiln_gpu_scene *model)
{
    const kiln_scene *scene = model->scene;
    kiln_table by_positions = {0};
    model->meshes = kiln_alloc_zeroed(&model->arena, scene->mesh_count, sizeof *model->meshes);
    bool ok = model->meshes != NULL;
    for (uint32_t n = 0; ok && n < scene->node_count; n++) {
        uint32_t m = scene->nodes[n].mesh;
        if (m == KILN_NONE || model->meshes[m].node_count++) {
            continue;
        }
        uint32_t *first_user = kiln_table_at(&model->renderer->ctx->scratch, &by_positions,
                                             KILN_KEY_OF(scene->meshes[m].positions));
        ok = first_user && (*first_user != KILN_NONE ||
                            prepare_mesh(model, &scene->meshes[m], &model->meshes[m]));
        if (ok) {
            *first_user = *first_user == KILN_NONE ? m : *first_user;
            model->meshes[m] = model->meshes[*first_user];
            model->meshes[m].node_count = 1;
        }
    }
    return ok;
}

void kiln_render_free_mesh(render_mesh *mesh)
{
    glDeleteVertexArrays(1, &mesh->vertex_array);
    glDeleteBuffers(1, &mesh->vertices);
    glDeleteBuffers(1, &mesh->indices);
    kiln_render_free_buffer_texture(&mesh->influences);
    kiln_render_free_buffer_texture(&mesh->deltas);
}
