#include "io/flatten.h"

#include "anim/pose.h"
#include "io/georeference.h"
#include "scene/instances.h"
#include "scene/store.h"

static bool take_pose(kiln_flattener *flat)
{
    const kiln_save_opts *opts = flat->writer->opts;
    const kiln_scene *scene = flat->writer->scene;
    kiln_context *ctx = flat->writer->ctx;
    flat->pose = kiln_pose_create(scene);
    if (!flat->pose || !opts->posed) {
        return flat->pose != NULL;
    }
    uint32_t clip = opts->clip ? kiln_find_clip(scene, opts->clip) : 0;
    if (clip >= scene->clip_count) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the scene has no clip%s%.200s to take a pose from", opts->clip ? " " : "",
                         opts->clip ? opts->clip : "");
    }
    if (!isfinite(opts->time)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "the time of the pose must be finite");
    }
    kiln_pose_sample(flat->pose, clip, opts->time);
    return true;
}

/* Where the mesh's own origin lies in the world. */
static kiln_vec3 anchor_of(const kiln_pose *pose, uint32_t node)
{
    if (pose->scene->nodes[node].skin == KILN_NONE) {
        return kiln_column(&pose->world[node], 3);
    }
    const kiln_skin *skin = &pose->scene->skins[pose->scene->nodes[node].skin];
    return kiln_transform_point(&pose->world[skin->joints[0]], kiln_column(skin->inverse_binds, 3));
}

static bool add_instance(kiln_flattener *flat, uint32_t node)
{
    const kiln_scene *scene = flat->writer->scene;
    const kiln_mesh *mesh = &scene->meshes[scene->nodes[node].mesh];
    flat->vertex_count += mesh->vertex_count;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        kiln_topology topology = mesh->primitives[i].topology;
        flat->element_counts[topology] +=
            mesh->primitives[i].index_count / kiln_corners_per_element(topology);
    }
    flat->is_far |= kiln_length(anchor_of(flat->pose, node)) >= kiln_far_distance(scene->space);
    return KILN_APPEND(&flat->writer->ctx->scratch, &flat->nodes, node);
}

static void warn_of_losses(const kiln_flattener *flat, size_t hidden_count)
{
    const kiln_scene *scene = flat->writer->scene;
    size_t morph_count = 0;
    size_t extras_count = scene->metadata.extras != NULL;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        morph_count += scene->meshes[i].morph_count;
    }
    for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
        for (uint32_t i = 0; i < kiln_element_count(scene, kind); i++) {
            extras_count += kiln_metadata_of(kind, kiln_element_at(scene, kind, i))->extras != NULL;
        }
    }
    /* A pose that was asked for is what the clip, skins and morphs were to give. */
    if (!flat->writer->opts->posed) {
        kiln_warn_left_out(flat, "a clip", scene->clip_count);
        kiln_warn_left_out(flat, "a skin", scene->skin_count);
        kiln_warn_left_out(flat, "a morph", morph_count);
    }
    kiln_warn_left_out(flat, "a camera", scene->camera_count);
    kiln_warn_left_out(flat, "a light", scene->light_count);
    kiln_warn_left_out(flat, "a hidden mesh", hidden_count);
    kiln_warn_left_out(flat, "a material variant", scene->variant_count);
    kiln_warn_left_out(flat, "user data (extras)", extras_count);
}

bool kiln_start_flattening(kiln_flattener *flat, kiln_writer *writer, const char *title)
{
    const kiln_scene *scene = writer->scene;
    *flat = (kiln_flattener){.writer = writer, .title = title};
    if (!kiln_check_scene_instanced(writer->ctx, scene) || !take_pose(flat)) {
        return false;
    }
    const bool *hidden = flat->pose->hidden;
    size_t hidden_count = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        hidden_count += node->mesh != KILN_NONE && hidden[i];
        if (node->mesh != KILN_NONE && !hidden[i] && !add_instance(flat, i)) {
            return false;
        }
    }
    warn_of_losses(flat, hidden_count);
    return flat->nodes.count ||
           kiln_fail(writer->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(writer->ctx->name),
                     "the scene has no visible mesh, and %s holds nothing else", title);
}

void kiln_finish_flattening(kiln_flattener *flat)
{
    kiln_pose_free(flat->pose);
}

bool kiln_place_instance(kiln_flattener *flat, size_t instance)
{
    kiln_context *ctx = flat->writer->ctx;
    uint32_t node = flat->nodes.items[instance];
    flat->mesh = kiln_instance_mesh(flat, instance);
    size_t float_count = 3 * (size_t)flat->mesh->vertex_count;
    if (!kiln_report_progress(ctx, "writing", (double)instance / (double)flat->nodes.count) ||
        !KILN_RESERVE(&ctx->scratch, &flat->buffer, 2 * float_count)) {
        return false;
    }
    float *positions = flat->buffer.items;
    float *normals = flat->mesh->normals ? positions + float_count : NULL;
    kiln_vec3_store(flat->is_far ? anchor_of(flat->pose, node) : (kiln_vec3){0}, flat->origin);
    flat->positions = positions;
    flat->normals = normals;
    flat->is_mirrored = kiln_pose_is_mirrored(flat->pose, node);
    float origin[3];
    kiln_vec3_store_floats(kiln_vec3_of(flat->origin), origin);
    return kiln_check_float_range(ctx, &flat->writer->scene->nodes[node], origin, 3) &&
           kiln_pose_vertices_from(flat->pose, node, flat->origin, positions, normals) &&
           kiln_check_float_range(ctx, &flat->writer->scene->nodes[node], positions, float_count);
}

void kiln_warn_left_out(const kiln_flattener *flat, const char *what, size_t count)
{
    kiln_context *ctx = flat->writer->ctx;
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), what, count,
                    "%s has no place for %s, which is left out", flat->title, what);
}
