/* Writing OBJ: the rest pose in world space, an object for each node that has a mesh. */
#include "anim/pose.h"
#include "base/buffer.h"
#include "base/numbers.h"
#include "formats/obj/obj.h"
#include "formats/obj/write_library.h"
#include "io/georeference.h"
#include "mesh/control_points.h"
#include "scene/hierarchy.h"
#include "scene/instances.h"
#include "scene/material.h"
#include "scene/morphs.h"
#include "scene/outlines.h"
#include "scene/store.h"

#include <math.h>

typedef struct obj_writer {
    kiln_writer *writer;
    kiln_pose *pose;
    kiln_buffer text;
    KILN_LIST(float) world;     /* one node's world positions and normals */
    double origin[3];           /* that those positions are relative to */
    kiln_control_points points; /* of that node's mesh; without arrays, each vertex is its own */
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

static void put_position(obj_writer *obj, const float position[3], const float *color)
{
    kiln_buffer *text = &obj->text;
    kiln_put_char(text, 'v');
    for (size_t i = 0; i < 3; i++) {
        kiln_put_char(text, ' ');
        if (obj->origin[i] == 0) {
            kiln_put_float(text, position[i]);
        } else { /* Rounding to millionths drops the float's noise. */
            kiln_put_double(text, nearbyint((obj->origin[i] + position[i]) * 1e6) / 1e6);
        }
    }
    for (size_t i = 0; color && i < 3; i++) {
        kiln_put_char(text, ' ');
        kiln_put_float(text, (float)(nearbyint(kiln_to_srgb(color[i]) * 1e6) / 1e6));
    }
    kiln_put_char(text, '\n');
}

/* Positions far from the origin are computed relative to their node, and added to it as doubles. */
static void choose_origin(obj_writer *obj, uint32_t node)
{
    const kiln_scene *scene = obj->writer->scene;
    const kiln_matrix *world = &obj->pose->world[node];
    kiln_vec3 anchor = kiln_column(world, 3);
    if (scene->nodes[node].skin != KILN_NONE) {
        const kiln_skin *skin = &scene->skins[scene->nodes[node].skin];
        anchor = kiln_transform_point(&obj->pose->world[skin->joints[0]],
                                      kiln_column(&skin->inverse_binds[0], 3));
    }
    kiln_vec3_store(anchor, obj->origin);
    for (size_t i = 0; i < 3; i++) {
        bool is_far = fabs(obj->origin[i]) >= kiln_far_distance(scene->space) &&
                      isfinite((float)obj->origin[i]);
        obj->origin[i] = is_far ? obj->origin[i] : 0;
    }
}

static bool put_vertices(obj_writer *obj, const kiln_mesh *mesh, const float *positions,
                         const float *normals)
{
    kiln_buffer *text = &obj->text;
    bool ok = true;
    for (size_t point = 0; ok && point < obj->points.count; point++) {
        size_t v = obj->points.vertices ? obj->points.vertices[point] : point;
        put_position(obj, positions + 3 * v, mesh->colors ? mesh->colors + 4 * v : NULL);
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
    uint32_t point = obj->points.of_vertex ? obj->points.of_vertex[vertex] : vertex;
    kiln_put_char(text, ' ');
    kiln_put_integer(text, obj->position_count + point + 1);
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
    bool ok = true;
    for (size_t i = 0; ok && i < primitive->index_count;) {
        kiln_face face = kiln_face_at(mesh, primitive, i, UINT32_MAX);
        i += face.index_count;
        kiln_put_char(&obj->text, "flp"[primitive->topology]);
        for (uint32_t k = 0; k < face.size; k++) {
            put_corner(obj, kiln_face_corner(&face, k, is_mirrored),
                       mesh->uv_set_count && face.size > 1, mesh->normals && face.size > 2);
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
    choose_origin(obj, index);
    if (!kiln_pose_vertices_from(obj->pose, index, obj->origin, floats, floats + float_count) ||
        !kiln_check_float_range(obj->writer->ctx, node, floats, float_count)) {
        return false;
    }
    kiln_obj_put_name(&obj->text, "o", *node->name ? node->name : "default");

    /* Polygons are kept for modelling, which also needs them connected across seams. */
    kiln_arena arena = {.budget = scratch->budget};
    obj->points = (kiln_control_points){.count = mesh->vertex_count};
    bool ok = (!mesh->outlines || kiln_find_control_points(&arena, mesh, true, &obj->points)) &&
              put_vertices(obj, mesh, floats, floats + float_count);
    for (uint32_t i = 0; ok && i < mesh->primitive_count; i++) {
        ok =
            put_primitive(obj, mesh, &mesh->primitives[i], kiln_pose_is_mirrored(obj->pose, index));
    }
    kiln_arena_free(&arena);
    obj->position_count += obj->points.count;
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
    enum {
        CLIP,
        SKIN,
        CAMERA,
        LIGHT,
        MORPH,
        UV_SET,
        HIDDEN_MESH,
        VERTEX_ALPHA,
        UNLIT,
        CUTOFF,
        DOUBLE_SIDED,
        VARIANT,
        ATTRIBUTE,
        EXTRAS
    };
    struct {
        const char *what;
        size_t count;
    } losses[] = {
        [CLIP] = {"a clip", scene->clip_count},
        [SKIN] = {"a skin", scene->skin_count},
        [CAMERA] = {"a camera", scene->camera_count},
        [LIGHT] = {"a light", scene->light_count},
        [MORPH] = {"a morph", 0},
        [UV_SET] = {"a second UV set", 0},
        [HIDDEN_MESH] = {"a hidden mesh", 0},
        [VERTEX_ALPHA] = {"the alpha of vertex colours", 0},
        [UNLIT] = {"unlit shading", 0},
        [CUTOFF] = {"an alpha cutoff", 0},
        [DOUBLE_SIDED] = {"double-sidedness", 0},
        [VARIANT] = {"a material variant", scene->variant_count},
        [ATTRIBUTE] = {"a custom vertex attribute", 0},
        [EXTRAS] = {"user data (extras)", 0},
    };
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        losses[MORPH].count += scene->meshes[i].morph_count;
        losses[UV_SET].count += scene->meshes[i].uv_set_count > 1;
        losses[ATTRIBUTE].count += scene->meshes[i].attribute_count;
        losses[EXTRAS].count += scene->meshes[i].metadata.extras != NULL;
        losses[VERTEX_ALPHA].count += has_vertex_alpha(&scene->meshes[i]);
    }
    for (uint32_t i = 0; i < scene->material_count; i++) {
        losses[EXTRAS].count += scene->materials[i].metadata.extras != NULL;
        losses[UNLIT].count += scene->materials[i].unlit;
        losses[CUTOFF].count += scene->materials[i].alpha_mode == KILN_ALPHA_MASK;
        losses[DOUBLE_SIDED].count += scene->materials[i].double_sided;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        losses[EXTRAS].count += scene->nodes[i].metadata.extras != NULL;
        losses[HIDDEN_MESH].count += hidden[i] && scene->nodes[i].mesh != KILN_NONE;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(losses); i++) {
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), losses[i].what,
                        losses[i].count, "OBJ has no place for %s, which is left out",
                        losses[i].what);
    }
}

static uint64_t cost_of_instance(const obj_writer *obj, const kiln_mesh *mesh)
{
    uint64_t cost = 1 + (uint64_t)mesh->morph_count;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        cost += mesh->morphs[i].weight != 0 ? kiln_delta_count(mesh, &mesh->morphs[i]) : 0;
    }
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        uint32_t material = mesh->primitives[i].material;
        cost += material == KILN_NONE ? 1 : strlen(obj->writer->scene->materials[material].name);
    }
    return cost;
}

/* OBJ has no instancing, so a small scene could fill the disk, with its meshes or with their names.
 * Morphs are applied for each instance too. */
static bool check_size(obj_writer *obj, const bool *hidden)
{
    kiln_context *ctx = obj->writer->ctx;
    const kiln_scene *scene = obj->writer->scene;
    uint64_t *costs = kiln_alloc_zeroed(&ctx->scratch, scene->mesh_count, sizeof *costs);
    uint64_t repeated = 0;
    if (!costs || !kiln_check_scene_instanced(ctx, scene)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].mesh == KILN_NONE || hidden[i]) {
            continue;
        }
        const kiln_mesh *mesh = &scene->meshes[scene->nodes[i].mesh];
        uint64_t *cost = &costs[scene->nodes[i].mesh];
        repeated += strlen(scene->nodes[i].name) + *cost;
        *cost = *cost ? *cost : cost_of_instance(obj, mesh);
        if (!kiln_check_expansion(ctx, kiln_in_file(ctx->name),
                                  "the names and morphs of the instances", repeated, 0)) {
            return false;
        }
    }
    return true;
}

static bool write_model(obj_writer *obj)
{
    kiln_writer *writer = obj->writer;
    const kiln_scene *scene = writer->scene;
    const bool *hidden = kiln_hidden_nodes(&writer->ctx->scratch, scene);
    const char *library = NULL;
    if (!hidden || !check_size(obj, hidden) ||
        !kiln_obj_write_library(writer, &library, &obj->material_names) ||
        !kiln_output_begin(writer->out, NULL, 0)) {
        return false;
    }
    warn_of_losses(writer->ctx, scene, hidden);
    kiln_put_text(&obj->text, OBJ_SIGNATURE "\n");
    if (scene->copyright) {
        kiln_obj_put_name(&obj->text, "# Copyright:", scene->copyright);
    }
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
