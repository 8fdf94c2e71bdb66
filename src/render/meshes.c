/* Meshes on the GPU. A vertex is packed, and has only what its mesh has. Skin weights are in a
 * buffer texture, so their number is not limited by attributes. */
#include "render/renderer.h"
#include "scene/attributes.h"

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

/* OpenGL gives no error for a buffer texture that is too long, but reads zeros past its limit. */
bool kiln_render_fill_buffer_texture(kiln_context *ctx, render_buffer_texture *texture,
                                     GLenum format, const void *texels, size_t count)
{
    GLint max_count = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &max_count);
    if (count > (size_t)max_count) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "has more skinned or morphed vertices than the OpenGL driver holds");
    }
    if (!texture->texture) {
        glGenTextures(1, &texture->texture);
    }
    kiln_render_fill_buffer(&texture->buffer, GL_TEXTURE_BUFFER, texels,
                            count * (format == GL_RGBA32F ? 16 : 4));
    glBindTexture(GL_TEXTURE_BUFFER, texture->texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, texture->buffer);
    return true;
}

void kiln_render_free_buffer_texture(render_buffer_texture *texture)
{
    glDeleteTextures(1, &texture->texture);
    glDeleteBuffers(1, &texture->buffer);
}

/* Returns where mesh.vert takes a stream, or KILN_NONE if that is not as an attribute. */
static uint32_t location_of(const kiln_stream *stream)
{
    switch (stream->kind) {
    case KILN_ATTRIBUTE_POSITION:
        return RENDER_POSITION;
    case KILN_ATTRIBUTE_NORMAL:
        return RENDER_VERTEX_NORMAL;
    case KILN_ATTRIBUTE_TANGENT:
        return RENDER_TANGENT;
    case KILN_ATTRIBUTE_COLOR:
        return RENDER_COLOR;
    case KILN_ATTRIBUTE_UV:
        if (stream->set >= RENDER_UV_SETS) {
            return KILN_NONE;
        }
        return stream->set ? RENDER_SECOND_UV + stream->set - 1 : RENDER_FIRST_UV;
    default:
        return KILN_NONE;
    }
}

static GLenum packed_type_of(kiln_attribute_kind kind)
{
    if (kiln_attributes[kind].is_unit) {
        return GL_INT_2_10_10_10_REV;
    }
    return kind == KILN_ATTRIBUTE_COLOR ? GL_UNSIGNED_BYTE : GL_FLOAT;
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
    attribute attributes[RENDER_MODEL_MATRIX] = {0};
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        uint32_t location = location_of(&stream);
        if (location != KILN_NONE) {
            attributes[location] =
                (attribute){stream.data, stream.width, packed_type_of(stream.kind), 0};
        }
    }
    size_t stride = 0;
    for (size_t i = 0; i < RENDER_MODEL_MATRIX; i++) {
        attribute *each = &attributes[i];
        each->offset = stride;
        stride += each->values ? sizeof(float) * (each->type == GL_FLOAT ? each->width : 1) : 0;
    }
    char *bytes = kiln_alloc(arena, mesh->vertex_count, stride);
    out->stride = (GLsizei)stride;
    out->tangent_offset = attributes[RENDER_TANGENT].offset;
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
    glVertexAttribPointer(RENDER_TANGENT, 4, GL_INT_2_10_10_10_REV, GL_TRUE, mesh->stride,
                          kiln_render_offset(mesh->tangent_offset));
}

/* The strongest weight absorbs the rounding error, so that the weights still add up to 1. */
static bool upload_influences(kiln_context *ctx, kiln_arena *arena, const kiln_mesh *mesh,
                              render_buffer_texture *out)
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
    return packed &&
           kiln_render_fill_buffer_texture(ctx, out, GL_R32UI, packed, mesh->vertex_count * width);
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

/* On average, a surface shows half of its area. */
static float layers_of(const kiln_mesh *mesh, const kiln_primitive *primitive, double radius)
{
    const uint32_t *indices = mesh->indices + primitive->first_index;
    double area = 0;
    for (size_t i = 0; primitive->topology == KILN_TRIANGLES && i < primitive->index_count;
         i += 3) {
        area += kiln_length(kiln_triangle_normal(
                    kiln_vec3_of_floats(mesh->positions + 3 * (size_t)indices[i]),
                    kiln_vec3_of_floats(mesh->positions + 3 * (size_t)indices[i + 1]),
                    kiln_vec3_of_floats(mesh->positions + 3 * (size_t)indices[i + 2]))) /
                2;
    }
    return (float)(area / 2 / (KILN_PI * radius * radius));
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
    bool ok = upload_vertices(&arena, mesh, out) &&
              (!mesh->influence_count ||
               upload_influences(renderer->ctx, &arena, mesh, &out->influences));
    kiln_arena_free(&arena);
    return ok && kiln_render_check(renderer, "hold a mesh");
}

static uint64_t key_of(const kiln_gpu_scene *model, const kiln_mesh *mesh)
{
    uint64_t key =
        kiln_render_key(model->reuse, 0, mesh->indices, mesh->index_count * sizeof(uint32_t));
    for (kiln_stream stream = {0}; kiln_next_stream(mesh, &stream);) {
        if (location_of(&stream) != KILN_NONE || stream.kind == KILN_ATTRIBUTE_JOINTS ||
            stream.kind == KILN_ATTRIBUTE_WEIGHTS) {
            key = kiln_render_key(model->reuse, key + stream.kind, stream.data,
                                  mesh->vertex_count * stream.size);
        }
    }
    return key;
}

static bool prepare_mesh(kiln_gpu_scene *model, const kiln_mesh *mesh, render_mesh_info *out)
{
    bool is_new = false;
    render_asset *asset = kiln_render_asset(model, KILN_MESH_ASSET, key_of(model, mesh), &is_new);
    out->centres = kiln_alloc(&model->arena, mesh->primitive_count, sizeof *out->centres);
    out->layers = kiln_alloc(&model->arena, mesh->primitive_count, sizeof *out->layers);
    if (!asset || !out->centres || !out->layers) {
        return false;
    }
    out->uploaded = &asset->mesh;
    out->box = kiln_mesh_aabb(mesh);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        out->centres[i] = centre_of(mesh, &mesh->primitives[i]);
        out->layers[i] = layers_of(mesh, &mesh->primitives[i], kiln_aabb_radius(out->box));
    }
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
}
