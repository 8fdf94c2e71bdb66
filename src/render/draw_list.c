/* The draw list of one frame: sorting, batching and drawing its items. */
#include "render/frame.h"

#include <stdlib.h>

typedef struct texel {
    float values[4];
} texel;

typedef KILN_LIST(texel) texel_list;

static bool list_deformation(kiln_arena *arena, texel_list *texels, render_item *out)
{
    const kiln_pose *pose = out->instance->pose;
    const kiln_node *node = &pose->scene->nodes[out->node];
    const kiln_mesh *mesh = &pose->scene->meshes[node->mesh];
    const kiln_skin *skin = node->skin == KILN_NONE ? NULL : &pose->scene->skins[node->skin];
    out->is_deformed = skin || mesh->morph_count;
    out->deformation[0] = (GLint)texels->count;
    out->deformation[1] = (GLint)mesh->influence_count;
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        kiln_matrix matrix =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
        for (const double *row = matrix.m; row < matrix.m + 3; row++) {
            const texel part = {{(float)row[0], (float)row[4], (float)row[8], (float)row[12]}};
            if (!KILN_APPEND(arena, texels, part)) {
                return false;
            }
        }
    }
    out->deformation[2] = (GLint)texels->count;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        float weight = pose->morph_weights[out->node][i];
        if (weight != 0 && !KILN_APPEND(arena, texels, (texel){{(float)i, weight}})) {
            return false;
        }
    }
    out->deformation[3] = (GLint)texels->count - out->deformation[2];
    return true;
}

/* A skinned primitive is taken to lie where its first vertex's strongest joint puts its middle. */
static double distance_of(const kiln_render_view *view, const render_item *item)
{
    const kiln_pose *pose = item->instance->pose;
    const kiln_node *node = &pose->scene->nodes[item->node];
    const kiln_mesh *mesh = &pose->scene->meshes[item->mesh];
    kiln_matrix matrix = pose->world[item->node];
    if (node->skin != KILN_NONE) {
        const kiln_skin *skin = &pose->scene->skins[node->skin];
        uint16_t joint =
            mesh->joints[(size_t)mesh->indices[mesh->primitives[item->primitive].first_index] *
                         mesh->influence_count];
        matrix =
            kiln_matrix_multiply(&pose->world[skin->joints[joint]], &skin->inverse_binds[joint]);
    }
    kiln_vec3 centre = kiln_transform_point(
        &matrix, item->instance->model->meshes[item->mesh].centres[item->primitive]);
    double distance = kiln_dot(kiln_subtract(kiln_column(&view->camera_to_world, 3), centre),
                               kiln_column(&view->camera_to_world, 2));
    return isnan(distance) ? 0 : distance;
}

static render_layer layer_of(const render_item *item)
{
    const kiln_shader *shader = item->material->shader;
    if (shader && (shader->quirks.file_order || shader->ignores_depth)) {
        return shader->quirks.file_order ? ORDERED_LAYER : TOP_LAYER;
    }
    if (shader && shader->blend != KILN_BLEND_DEFAULT
            ? shader->blend >= KILN_BLEND_ALPHA
            : item->material->source->alpha_mode == KILN_ALPHA_BLEND) {
        return TRANSPARENT_LAYER;
    }
    return item->instance->model->meshes[item->mesh].node_count > 1 && !item->is_deformed
               ? INSTANCED_LAYER
               : OPAQUE_LAYER;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int order_by_node(const render_item *a, const render_item *b)
{
    int order = ORDER(a->instance, b->instance);
    order = order ? order : ORDER(a->rank, b->rank);
    order = order ? order : ORDER(a->node, b->node);
    return order ? order : ORDER(a->primitive, b->primitive);
}

/* 0 for items that can share a draw. */
static int order_by_mesh(const render_item *a, const render_item *b)
{
    int order = ORDER(a->instance, b->instance);
    order = order ? order : ORDER(a->mesh, b->mesh);
    order = order ? order : ORDER(a->primitive, b->primitive);
    return order ? order : ORDER(a->is_mirrored, b->is_mirrored);
}

static int drawing_order(const void *left, const void *right)
{
    const render_item *a = left;
    const render_item *b = right;
    int order = ORDER(a->layer, b->layer);
    order = order || a->layer != INSTANCED_LAYER ? order : order_by_mesh(a, b);
    if (order || a->layer == ORDERED_LAYER) {
        return order ? order : order_by_node(a, b);
    }
    int furthest_first =
        a->distance != b->distance ? ORDER(b->distance, a->distance) : order_by_node(a, b);
    return a->layer >= TRANSPARENT_LAYER ? furthest_first : -furthest_first;
}

static bool list_instance(render_frame *frame, texel_list *texels, const kiln_instance *instance)
{
    const kiln_scene *scene = instance->model->scene;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (scene->nodes[n].mesh == KILN_NONE || instance->model->hidden[n]) {
            continue;
        }
        render_item each = {instance, n, scene->nodes[n].mesh, .rank = kiln_draw_order_of(scene, n),
                            .is_mirrored = kiln_matrix_determinant(&instance->pose->world[n]) < 0};
        const kiln_mesh *mesh = &scene->meshes[each.mesh];
        if (!list_deformation(&frame->arena, texels, &each) ||
            !KILN_RESERVE(&frame->arena, &frame->items, mesh->primitive_count)) {
            return false;
        }
        for (; each.primitive < mesh->primitive_count; each.primitive++) {
            uint32_t material = mesh->primitives[each.primitive].material;
            each.material =
                &instance->model
                     ->materials[material == KILN_NONE ? scene->material_count : material];
            each.distance = distance_of(frame->view, &each);
            each.layer = layer_of(&each);
            frame->items.items[frame->items.count++] = each;
        }
    }
    return true;
}

static bool upload_model_matrices(render_frame *frame)
{
    float(*matrices)[16] = kiln_alloc(&frame->arena, frame->items.count, sizeof *matrices);
    for (size_t i = 0; matrices && i < frame->items.count; i++) {
        const render_item *each = &frame->items.items[i];
        kiln_render_floats(&each->instance->pose->world[each->node], matrices[i]);
    }
    kiln_render_fill_buffer(&frame->renderer->model_matrices, GL_ARRAY_BUFFER, matrices,
                            matrices ? frame->items.count * sizeof *matrices : 0);
    return matrices != NULL;
}

bool kiln_render_list_items(render_frame *frame)
{
    texel_list texels = {0};
    for (size_t i = 0; i < frame->instance_count; i++) {
        if (!list_instance(frame, &texels, &frame->instances[i])) {
            return false;
        }
    }
    if (frame->items.count) {
        qsort(frame->items.items, frame->items.count, sizeof *frame->items.items, drawing_order);
    }
    glActiveTexture(GL_TEXTURE0 + POSE_UNIT);
    kiln_render_fill_buffer_texture(&frame->renderer->pose, GL_RGBA32F, texels.items,
                                    texels.count * sizeof(texel));
    return upload_model_matrices(frame);
}

/* A plain see-through item is drawn in two steps, between which no other may come. */
render_batch kiln_render_batch_at(const render_frame *frame, size_t index)
{
    render_batch batch = {&frame->items.items[index], 1};
    const render_material *material = batch.first->material;
    bool can_share =
        !batch.first->is_deformed && (material->shader ? material->program->model_matrix < 0
                                                       : batch.first->layer != TRANSPARENT_LAYER);
    while (can_share && index + batch.count < frame->items.count &&
           !batch.first[batch.count].is_deformed &&
           order_by_mesh(batch.first, batch.first + batch.count) == 0) {
        batch.count++;
    }
    return batch;
}

bool kiln_render_casts_shadow(const render_item *item)
{
    const kiln_shader *shader = item->material->shader;
    return !shader || (item->layer < TRANSPARENT_LAYER && !kiln_is_sky_shader(shader));
}

/* A floor shades nothing, and is often so large that it would blur every shadow. */
kiln_aabb kiln_render_shadow_box(const render_frame *frame)
{
    kiln_aabb solid = kiln_aabb_empty();
    kiln_aabb floor = kiln_aabb_empty();
    for (size_t i = 0; i < frame->items.count; i++) {
        const render_item *each = &frame->items.items[i];
        if (!kiln_render_casts_shadow(each)) {
            continue;
        }
        kiln_aabb box = kiln_posed_aabb(each->instance->pose, each->node,
                                        each->instance->model->meshes[each->mesh].box);
        if (box.max.y == box.min.y && box.min.y <= floor.min.y) {
            solid = box.min.y < floor.min.y ? kiln_aabb_union(solid, floor) : solid;
            floor = box.min.y < floor.min.y ? box : kiln_aabb_union(floor, box);
        } else {
            solid = kiln_aabb_union(solid, box);
        }
    }
    return floor.min.y < kiln_aabb_centre(solid).y ? solid : kiln_aabb_union(solid, floor);
}

uint32_t kiln_render_deformation_variant(const render_item *item)
{
    const kiln_scene *scene = item->instance->model->scene;
    return (scene->nodes[item->node].skin == KILN_NONE ? 0U : WITH_SKIN) |
           (scene->meshes[item->mesh].morph_count ? WITH_MORPHS : 0U);
}

void kiln_render_bind_batch(const render_frame *frame, render_batch batch)
{
    const render_item *item = batch.first;
    const render_mesh *mesh = item->instance->model->meshes[item->mesh].uploaded;
    const size_t column = 4 * sizeof(float);
    glBindVertexArray(mesh->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, frame->renderer->model_matrices);
    for (GLuint i = 0; i < 4; i++) {
        glVertexAttribPointer(
            RENDER_MODEL_MATRIX + i, 4, GL_FLOAT, GL_FALSE, (GLsizei)(4 * column),
            kiln_render_offset((4 * (size_t)(item - frame->items.items) + i) * column));
    }
    glVertexAttrib4f(RENDER_COLOR, 1, 1, 1, 1);
    glFrontFace(item->is_mirrored && item->layer != ORDERED_LAYER ? GL_CW : GL_CCW);
    if (item->is_deformed) {
        glUniform4iv(glGetUniformLocation(frame->program, "deformation"), 1, item->deformation);
        glUniform1i(glGetUniformLocation(frame->program, "vertex_count"),
                    (GLint)item->instance->model->scene->meshes[item->mesh].vertex_count);
        glActiveTexture(GL_TEXTURE0 + INFLUENCE_UNIT);
        glBindTexture(GL_TEXTURE_BUFFER, mesh->influences.texture);
        glActiveTexture(GL_TEXTURE0 + DELTA_UNIT);
        glBindTexture(GL_TEXTURE_BUFFER, mesh->deltas.texture);
    }
}

void kiln_render_draw_batch(const render_frame *frame, render_batch batch)
{
    static const GLenum modes[] = {GL_TRIANGLES, GL_LINES, GL_POINTS};
    const render_item *item = batch.first;
    const kiln_primitive *primitive =
        &item->instance->model->scene->meshes[item->mesh].primitives[item->primitive];
    const render_shader *program = item->material->program;
    GLenum mode = modes[primitive->topology];
    if (program && program->program == frame->program && program->geometry_input &&
        program->geometry_input != mode + 1) {
        return;
    }
    glDrawElementsInstanced(mode, (GLsizei)primitive->index_count, GL_UNSIGNED_INT,
                            kiln_render_offset(primitive->first_index * sizeof(uint32_t)),
                            (GLsizei)batch.count);
    frame->renderer->stats.draw_count++;
}
