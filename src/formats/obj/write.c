/* Writing OBJ: the rest pose in world space, an object for each node that has a mesh. */
#include "anim/pose.h"
#include "base/buffer.h"
#include "base/numbers.h"
#include "formats/obj/obj.h"
#include "formats/obj/write_library.h"
#include "scene/hierarchy.h"
#include "scene/store.h"

#include <math.h>

typedef struct obj_writer {
    kiln_writer *writer;
    kiln_pose *pose;
    kiln_buffer text;
    KILN_LIST(float) world; /* one node's world positions and normals */
    const char **material_names;
    uint32_t material;
    uint64_t position_count; /* written so far */
    uint64_t uv_count;
    uint64_t normal_count;
} obj_writer;

/* Flipping V and flipping it back leaves noise in the last digits. */
static float flip_v(float v)
{
    return (float)(nearbyint((1.0 - v) * 1e7) / 1e7);
}

static bool put_vertices(obj_writer *obj, const kiln_mesh *mesh, const float *positions,
                         const float *normals)
{
    kiln_buffer *text = &obj->text;
    bool ok = true;
    for (size_t v = 0; ok && v < mesh->vertex_count; v++) {
        float numbers[6];
        memcpy(numbers, positions + 3 * v, 3 * sizeof *numbers);
        if (mesh->colors) {
            memcpy(numbers + 3, mesh->colors + 4 * v, 3 * sizeof *numbers);
        }
        kiln_obj_put_numbers(text, "v", numbers, mesh->colors ? 6 : 3);
        ok = kiln_output_drain(obj->writer->out, &obj->text, false);
    }
    for (size_t v = 0; ok && mesh->uv_set_count && v < mesh->vertex_count; v++) {
        const float uv[] = {mesh->uvs[0][2 * v], flip_v(mesh->uvs[0][2 * v + 1])};
        kiln_obj_put_numbers(text, "vt", uv, 2);
        ok = kiln_output_drain(obj->writer->out, &obj->text, false);
    }
    for (size_t v = 0; ok && mesh->normals && v < mesh->vertex_count; v++) {
        kiln_obj_put_numbers(text, "vn", normals + 3 * v, 3);
        ok = kiln_output_drain(obj->writer->out, &obj->text, false);
    }
    return ok;
}

static void put_corner(obj_writer *obj, uint32_t vertex, bool with_uv, bool with_normal)
{
    kiln_buffer *text = &obj->text;
    kiln_put_char(text, ' ');
    kiln_put_integer(text, obj->position_count + vertex + 1);
    if (with_uv || with_normal) {
        kiln_put_char(text, '/');
    }
    if (with_uv) {
        kiln_put_integer(text, obj->uv_count + vertex + 1);
    }
    if (with_normal) {
        kiln_put_char(text, '/');
        kiln_put_integer(text, obj->normal_count + vertex + 1);
    }
}

static bool put_primitive(obj_writer *obj, const kiln_mesh *mesh, const kiln_primitive *primitive,
                          bool is_mirrored)
{
    if (obj->material_names && primitive->material != obj->material) {
        obj->material = primitive->material;
        kiln_obj_put_name(&obj->text, "usemtl",
                          obj->material == KILN_NONE ? OBJ_NO_MATERIAL
                                                     : obj->material_names[obj->material]);
    }
    size_t size = kiln_corners_per_element(primitive->topology);
    const uint32_t *index = mesh->indices + primitive->first_index;
    bool ok = true;
    for (size_t i = 0; ok && i < primitive->index_count; i += size) {
        kiln_put_char(&obj->text, "flp"[primitive->topology]);
        for (size_t k = 0; k < size; k++) {
            put_corner(obj, index[i + (is_mirrored ? size - 1 - k : k)],
                       mesh->uv_set_count && size > 1, mesh->normals && size == 3);
        }
        kiln_put_char(&obj->text, '\n');
        ok = kiln_output_drain(obj->writer->out, &obj->text, false);
    }
    return ok;
}

static bool put_object(obj_writer *obj, uint32_t index)
{
    kiln_arena *scratch = &obj->writer->ctx->scratch;
    const kiln_node *node = &obj->writer->scene->nodes[index];
    const kiln_mesh *mesh = &obj->writer->scene->meshes[node->mesh];
    size_t float_count = 3 * (size_t)mesh->vertex_count;
    if (!KILN_RESERVE(scratch, &obj->world, 2 * float_count + 1)) {
        return false;
    }
    float *floats = obj->world.items;
    if (!kiln_pose_vertices(obj->pose, index, floats, floats + float_count) ||
        !kiln_check_placed(obj->writer->ctx, node, floats, float_count)) {
        return false;
    }
    kiln_obj_put_name(&obj->text, "o", *node->name ? node->name : "default");
    bool ok = put_vertices(obj, mesh, floats, floats + float_count);
    for (uint32_t i = 0; ok && i < mesh->primitive_count; i++) {
        ok =
            put_primitive(obj, mesh, &mesh->primitives[i], kiln_pose_is_mirrored(obj->pose, index));
    }
    obj->position_count += mesh->vertex_count;
    obj->uv_count += mesh->uv_set_count ? mesh->vertex_count : 0;
    obj->normal_count += mesh->normals ? mesh->vertex_count : 0;
    return ok;
}

static bool has_vertex_alpha(const kiln_mesh *mesh)
{
    for (size_t v = 0; mesh->colors && v < mesh->vertex_count; v++) {
        if (mesh->colors[4 * v + 3] < 1) {
            return true;
        }
    }
    return false;
}

static void warn_of_losses(kiln_context *ctx, const kiln_scene *scene, const bool *hidden)
{
    struct {
        const char *what;
        size_t count;
    } losses[] = {
        {"a clip", scene->clip_count},
        {"a skin", scene->skin_count},
        {"a camera", scene->camera_count},
        {"a light", scene->light_count},
        {"a morph", 0},
        {"a second UV set", 0},
        {"a hidden mesh", 0},
        {"the alpha of vertex colours", 0},
        {"unlit shading", 0},
        {"an alpha cutoff", 0},
        {"double-sidedness", 0},
    };
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        losses[4].count += scene->meshes[i].morph_count;
        losses[5].count += scene->meshes[i].uv_set_count > 1;
        losses[7].count += has_vertex_alpha(&scene->meshes[i]);
    }
    for (uint32_t i = 0; i < scene->material_count; i++) {
        losses[8].count += scene->materials[i].unlit;
        losses[9].count += scene->materials[i].alpha_mode == KILN_ALPHA_MASK;
        losses[10].count += scene->materials[i].double_sided;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        losses[6].count += hidden[i] && scene->nodes[i].mesh != KILN_NONE;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(losses); i++) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), losses[i].what,
                        losses[i].count, "OBJ has no place for %s, which is left out",
                        losses[i].what);
    }
}

/* OBJ has no instancing, so a small scene could fill the disk. */
static bool check_size(kiln_context *ctx, const kiln_scene *scene, const bool *hidden)
{
    enum { VERTEX_TEXT = 32, CORNER_TEXT = 8 }; /* approximate minimum bytes */
    double size = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].mesh != KILN_NONE && !hidden[i]) {
            const kiln_mesh *mesh = &scene->meshes[scene->nodes[i].mesh];
            size +=
                (double)mesh->vertex_count * VERTEX_TEXT + (double)mesh->index_count * CORNER_TEXT;
        }
    }
    return size <= (double)ctx->limits.memory ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "with every instance written out, the OBJ would be larger than the memory "
                     "limit of %zu MiB; glTF keeps instances",
                     ctx->limits.memory >> 20);
}

static bool write_model(obj_writer *obj)
{
    kiln_writer *writer = obj->writer;
    const kiln_scene *scene = writer->scene;
    const bool *hidden = kiln_hidden_nodes(&writer->ctx->scratch, scene);
    const char *library = NULL;
    if (!hidden || !check_size(writer->ctx, scene, hidden) ||
        !kiln_obj_write_library(writer, &library, &obj->material_names) ||
        !kiln_output_begin(writer->out, NULL, 0)) {
        return false;
    }
    warn_of_losses(writer->ctx, scene, hidden);
    kiln_put_text(&obj->text, "# meshkiln\n");
    if (library) {
        kiln_obj_put_file_name(&obj->text, "mtllib", library);
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (!kiln_report_progress(writer->ctx, "writing", (double)i / scene->node_count)) {
            return false;
        }
        if (scene->nodes[i].mesh != KILN_NONE && !hidden[i] && !put_object(obj, i)) {
            return false;
        }
    }
    if (!obj->position_count) {
        return kiln_fail(writer->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(writer->ctx->name),
                         "the scene has no visible mesh, and OBJ holds nothing else");
    }
    return kiln_output_drain(writer->out, &obj->text, true) && kiln_output_end(writer->out);
}

bool kiln_obj_write(kiln_writer *writer)
{
    obj_writer obj = {
        .writer = writer,
        .pose = kiln_pose_create(writer->scene),
        .text = {.arena = &writer->ctx->scratch},
        .material = KILN_NONE,
    };
    bool ok = obj.pose && write_model(&obj);
    kiln_pose_free(obj.pose);
    return ok;
}
