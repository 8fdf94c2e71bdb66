/* Exports a scene as one layer, and writes that as text, as a crate or in a package. */
#include "anim/frames.h"
#include "formats/usd/exporter.h"
#include "formats/usd/usd.h"
#include "scene/hierarchy.h"

static bool choose_clip(usd_exporter *e)
{
    const kiln_scene *scene = e->scene;
    const char *name = e->writer->opts->clip;
    uint32_t index = name ? kiln_find_clip(scene, name) : 0;
    kiln_place place = kiln_in_file(e->ctx->name);
    if (index == KILN_NONE) {
        return kiln_fail(e->ctx, KILN_ERROR_UNSUPPORTED, place, "the model has no clip \"%.200s\"",
                         name);
    }
    e->clip = scene->clip_count ? &scene->clips[index] : NULL;
    e->tracks = kiln_index_tracks(&e->ctx->scratch, scene, e->clip ? e->clip : &(kiln_clip){0});
    if (!e->clip) {
        return e->tracks != NULL;
    }
    kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, place, NULL, !name && scene->clip_count > 1,
                    "USD holds one clip, so of the model's %u only \"%.200s\" is written",
                    scene->clip_count, e->clip->name);
    kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, place, NULL, e->clip->pointer_track_count,
                    "the animation of a material, camera, light or visibility is left out of USD");
    usd_spec *layer = e->layer->specs.items[0];
    e->rate = kiln_find_frames(e->clip).rate;
    kiln_usd_set_metadata(e, layer, USD_START_TIME, "", 0);
    kiln_usd_set_metadata(e, layer, USD_END_TIME, "",
                          round(kiln_clip_duration(e->clip) * e->rate * 1000) / 1000);
    kiln_usd_set_metadata(e, layer, USD_TIME_CODES_PER_SECOND, "", e->rate);
    return e->tracks != NULL;
}

static bool start_layer(usd_exporter *e)
{
    const kiln_scene *scene = e->scene;
    kiln_space space = scene->space;
    bool is_z_up = space.up == KILN_AXIS_Z;
    if (space.up != KILN_AXIS_Y && !is_z_up) {
        return kiln_fail(e->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(e->ctx->name),
                         "USD needs +Y or +Z as the up axis; leave out --keep-axes");
    }
    /* A crate marks a property by negating its name's index, so no name may have index 0. */
    kiln_usd_start_pool(&e->pool, e->ctx);
    if (!kiln_usd_token(&e->pool, kiln_span_of("")) ||
        !(e->layer = kiln_usd_create_layer(&e->pool, e->ctx->name))) {
        return false;
    }
    usd_spec *layer = e->layer->specs.items[0];
    e->root = kiln_usd_define(e, layer, "Xform", "Root");
    kiln_usd_set_metadata(e, layer, USD_DEFAULT_PRIM, "Root", 0);
    kiln_usd_set_metadata(e, layer, USD_METERS_PER_UNIT, "", space.metres_per_unit);
    kiln_usd_set_metadata(e, layer, USD_UP_AXIS, is_z_up ? "Z" : "Y", 0);
    if (scene->copyright) {
        kiln_usd_set_metadata(e, layer, USD_DOCUMENTATION, scene->copyright, 0);
    }
    e->materials = kiln_usd_alloc(e, scene->material_count, 2 * sizeof(const usd_spec *));
    e->images = kiln_usd_alloc(e, scene->image_count, 2 * sizeof *e->images);
    e->meshes = kiln_usd_alloc(e, scene->mesh_count, sizeof(const usd_spec *));
    e->joint_indices = kiln_usd_alloc(e, scene->node_count, sizeof *e->joint_indices);
    e->skins = kiln_usd_alloc(e, scene->skin_count, sizeof *e->skins);
    e->channels = kiln_usd_alloc(e, scene->node_count, sizeof *e->channels);
    return !e->failed;
}

/* Apertures and focal lengths are in tenths of the stage's unit. */
static void export_camera(usd_exporter *e, usd_spec *parent, const kiln_camera *camera)
{
    usd_spec *prim = kiln_usd_define(e, parent, "Camera", camera->name);
    double height = camera->orthographic ? 20.0 * camera->half_height : 24;
    kiln_usd_set_text(e, prim, "token", "projection",
                      camera->orthographic ? "orthographic" : "perspective");
    kiln_usd_set_numbers(e, prim, "float", "verticalAperture", &height);
    kiln_usd_set_numbers(e, prim, "float", "horizontalAperture",
                         &(double){height * (camera->aspect > 0 ? camera->aspect : 1)});
    if (!camera->orthographic) {
        kiln_usd_set_numbers(e, prim, "float", "focalLength",
                             &(double){height / 2 / tan(camera->vertical_fov / 2.0)});
    }
    kiln_usd_set_numbers(e, prim, "float2", "clippingRange",
                         (const double[]){camera->near_plane, fmin(camera->far_plane, 1e30)});
}

/* Joints are in the skeleton, and need a prim only to carry other things. */
static bool *find_needed_nodes(usd_exporter *e)
{
    bool *is_needed = kiln_usd_alloc(e, e->scene->node_count, sizeof *is_needed);
    for (uint32_t i = e->scene->node_count; is_needed && i--;) {
        const kiln_node *node = &e->scene->nodes[i];
        bool is_skinned = node->skin != KILN_NONE;
        bool has_content = (node->mesh != KILN_NONE && !is_skinned) || node->camera != KILN_NONE;
        is_needed[i] |= has_content || (e->joint_indices[i] == KILN_NONE && !is_skinned);
        if (node->parent != KILN_NONE) {
            is_needed[node->parent] |= is_needed[i];
        }
    }
    return is_needed;
}

static bool export_nodes(usd_exporter *e)
{
    const kiln_scene *scene = e->scene;
    const bool *is_needed = find_needed_nodes(e);
    const bool *hidden = kiln_hidden_nodes(&e->ctx->scratch, scene);
    usd_spec **prims = kiln_usd_alloc(e, scene->node_count, sizeof(usd_spec *));
    for (uint32_t i = 0; hidden && !e->failed && i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        if (is_needed[i]) {
            prims[i] = kiln_usd_define(e, node->parent == KILN_NONE ? e->root : prims[node->parent],
                                       "Xform", node->name);
            kiln_usd_export_transform(e, prims[i], i);
        }
        if (is_needed[i] && node->hidden) {
            kiln_usd_set_text(e, prims[i], "token", "visibility", "invisible");
        }
        if (node->mesh != KILN_NONE) {
            bool is_skinned = node->skin != KILN_NONE;
            kiln_usd_export_mesh(e, is_skinned ? e->root : prims[i], i, is_skinned && hidden[i]);
        }
        if (node->camera != KILN_NONE) {
            export_camera(e, prims[i], &scene->cameras[node->camera]);
        }
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL,
                        node->light != KILN_NONE, "the light of \"%.200s\" is left out of USD",
                        node->name);
        kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL,
                        node->metadata.extras != NULL,
                        "the extras of \"%.200s\" are left out of USD", node->name);
    }
    kiln_warn_about(e->ctx, KILN_WARNING_DROPPED, kiln_in_file(e->ctx->name), NULL,
                    scene->variant_count,
                    "material variants are left out of USD; --variant chooses one");
    return hidden && !e->failed;
}

bool kiln_usd_write(kiln_writer *writer)
{
    usd_exporter e = {.writer = writer, .ctx = writer->ctx, .scene = writer->scene};
    if (!start_layer(&e) || !choose_clip(&e) || !kiln_usd_export_skeletons(&e) ||
        !export_nodes(&e)) {
        return false;
    }
    kiln_buffer bytes = {.arena = &writer->ctx->scratch};
    (writer->format == KILN_FORMAT_USDA ? kiln_usd_write_text : kiln_usd_write_crate)(e.layer,
                                                                                      &bytes);
    if (bytes.failed) {
        return false;
    }
    if (writer->format == KILN_FORMAT_USDZ) {
        return kiln_usd_write_package(&e, kiln_buffer_span(&bytes));
    }
    for (size_t i = 0; i < 2 * (size_t)e.scene->image_count; i++) {
        if (e.images[i].name &&
            !kiln_output_file_of(writer->out, e.images[i].name, e.images[i].bytes)) {
            return false;
        }
    }
    return kiln_output_file_of(writer->out, NULL, kiln_buffer_span(&bytes));
}
