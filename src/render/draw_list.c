/* The draw list of one frame: sorting, batching and drawing its items. */
#include "render/frame.h"

#include <stdlib.h>

/* A skinned primitive is sorted by its centre, as the strongest joint of its first vertex moves it.
 */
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
    bool blends = item->posed->alpha_mode == KILN_ALPHA_BLEND;
    if (!shader && item->posed->transmission > 0 && !item->posed->unlit) {
        return TRANSMISSIVE_LAYER;
    }
    if (shader && (shader->quirks.file_order || shader->ignores_depth)) {
        return shader->quirks.file_order ? ORDERED_LAYER : TOP_LAYER;
    }
    if (shader && shader->blend != KILN_BLEND_DEFAULT) {
        blends = shader->blend >= KILN_BLEND_ALPHA;
    }
    if (blends) {
        return BLENDED_LAYER;
    }
    bool is_shared = item->instance->model->meshes[item->mesh].node_count > 1;
    return is_shared && !item->deformed_by ? INSTANCED_LAYER : OPAQUE_LAYER;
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
    return a->layer >= TRANSMISSIVE_LAYER ? furthest_first : -furthest_first;
}

static bool list_node(render_frame *frame, render_texel_list *texels, const kiln_instance *instance,
                      uint32_t node)
{
    const kiln_gpu_scene *model = instance->model;
    const kiln_scene *scene = model->scene;
    render_item each = {.instance = instance,
                        .node = node,
                        .mesh = scene->nodes[node].mesh,
                        .rank = kiln_draw_order_of(scene, node),
                        .is_mirrored = kiln_matrix_determinant(&instance->pose->world[node]) < 0};
    const kiln_mesh *mesh = &scene->meshes[each.mesh];
    if (!kiln_render_list_deformation(&frame->arena, texels, &each) ||
        !KILN_RESERVE(&frame->arena, &frame->items, mesh->primitive_count)) {
        return false;
    }
    for (; each.primitive < mesh->primitive_count; each.primitive++) {
        uint32_t material = kiln_render_material_of(scene, &mesh->primitives[each.primitive]);
        each.material = &model->materials[material];
        each.posed = material < scene->material_count ? &instance->pose->materials[material]
                                                      : &model->default_material;
        each.distance = distance_of(frame->view, &each);
        each.layer = layer_of(&each);
        frame->items.items[frame->items.count++] = each;
    }
    frame->triangle_count += mesh->index_count / 3.0;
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
    render_texel_list texels = {0};
    for (size_t i = 0; i < frame->instance_count; i++) {
        const kiln_instance *instance = &frame->instances[i];
        for (uint32_t n = 0; n < instance->model->scene->node_count; n++) {
            bool is_shown =
                instance->model->scene->nodes[n].mesh != KILN_NONE && !instance->pose->hidden[n];
            if (is_shown && !list_node(frame, &texels, instance, n)) {
                return false;
            }
        }
    }
    if (frame->items.count) {
        qsort(frame->items.items, frame->items.count, sizeof *frame->items.items, drawing_order);
    }
    glActiveTexture(GL_TEXTURE0 + POSE_UNIT);
    return kiln_render_fill_buffer_texture(frame->renderer->ctx, &frame->renderer->pose, GL_RGBA32F,
                                           texels.items, texels.count) &&
           upload_model_matrices(frame);
}

/* A blended item's back and front are two draws, between which no other may come. */
static bool can_be_instanced(const render_item *item)
{
    if (item->deformed_by) {
        return false;
    }
    const render_material *material = item->material;
    return material->shader ? material->program->model_matrix < 0 : item->layer != BLENDED_LAYER;
}

render_batch kiln_render_batch_at(const render_frame *frame, size_t index)
{
    render_batch batch = {&frame->items.items[index], 1};
    const size_t room = can_be_instanced(batch.first) ? frame->items.count - index : 1;
    while (batch.count < room && !batch.first[batch.count].deformed_by &&
           order_by_mesh(batch.first, batch.first + batch.count) == 0) {
        batch.count++;
    }
    return batch;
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
    glVertexAttrib4f(RENDER_TANGENT, 1, 0, 0, 1);
    glFrontFace(item->is_mirrored && item->layer != ORDERED_LAYER ? GL_CW : GL_CCW);
    if (item->deformed_by) {
        glUniform3iv(kiln_render_uniform(frame, "deformation"), 1, item->deformation);
        glActiveTexture(GL_TEXTURE0 + INFLUENCE_UNIT);
        glBindTexture(GL_TEXTURE_BUFFER, mesh->influences.texture);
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
