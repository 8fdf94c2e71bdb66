#include "compose/compose.h"
#include "scene/copy.h"
#include "scene/store.h"

/* Meshes that share their streams in the model share them in the scene too. */
static bool import_meshes(kiln_context *ctx, kiln_scene *scene, const kiln_prototype *prototype)
{
    const kiln_scene *model = prototype->model;
    kiln_table copies = {0};
    for (uint32_t i = 0; i < model->mesh_count; i++) {
        const kiln_mesh *mesh = &model->meshes[i];
        uint32_t *copy = kiln_table_at(&ctx->scratch, &copies, KILN_KEY_OF(mesh->positions));
        if (!copy) {
            return false;
        }
        *copy = *copy == KILN_NONE ? kiln_import_element(ctx, scene, model, KILN_ELEMENT_MESH, i,
                                                         &prototype->remap)
                                   : kiln_share_mesh(scene, *copy);
        if (*copy == KILN_NONE) {
            return false;
        }
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            scene->meshes[*copy].primitives[k].material = kiln_remapped(
                &prototype->remap, KILN_ELEMENT_MATERIAL, mesh->primitives[k].material);
        }
        for (uint32_t k = 0; k < mesh->morph_count; k++) {
            scene->meshes[*copy].morphs[k].weight = mesh->morphs[k].weight;
        }
    }
    return true;
}

bool kiln_add_prototype(kiln_context *ctx, kiln_scene *scene, const kiln_scene *model,
                        kiln_prototype *out)
{
    *out = (kiln_prototype){.model = model, .remap = kiln_remap_after(scene)};
    bool ok = kiln_import_elements(ctx, scene, model, KILN_ELEMENT_IMAGE, &out->remap) &&
              kiln_import_elements(ctx, scene, model, KILN_ELEMENT_MATERIAL, &out->remap) &&
              kiln_import_elements(ctx, scene, model, KILN_ELEMENT_VARIANT, &out->remap) &&
              import_meshes(ctx, scene, out);
    if (kiln_runtime_of(model)) {
        return ok && kiln_import_shadings(scene, model, &out->remap);
    }
    for (uint32_t i = 0; ok && i < model->material_count; i++) {
        ok = kiln_set_culled(scene, kiln_first_of(out, KILN_ELEMENT_MATERIAL) + i,
                             kiln_is_single_sided(model, i));
    }
    return ok;
}

bool kiln_play_prototype_clip(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                              uint32_t clip, kiln_playback *playback)
{
    playback->clip = prototype->model->clips[clip];
    playback->first_node = 0;
    if (!kiln_import_playback(ctx, scene, prototype->model, &prototype->remap, &prototype->clips,
                              playback)) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < playback->clip.pointer_track_count; i++) {
        const kiln_pointer_track track = playback->clip.pointer_tracks[i];
        playback->clip.pointer_tracks[kept] = track;
        kept += (track.kind != KILN_ELEMENT_CAMERA || prototype->keeps_cameras) &&
                (track.kind != KILN_ELEMENT_LIGHT || prototype->keeps_lights);
    }
    playback->clip.pointer_track_count = kept;
    return true;
}

static bool is_lone_mesh(const kiln_scene *model)
{
    const kiln_runtime *runtime = kiln_runtime_of(model);
    if (model->node_count != 1 || model->clip_count || model->skin_count || model->nodes->hidden) {
        return false;
    }
    if (runtime &&
        (runtime->duration > 0 || runtime->playbacks.count || runtime->kinematics.count ||
         runtime->sounds.count || model->camera_count || model->light_count)) {
        return false;
    }
    kiln_matrix matrix = kiln_matrix_of_transform(&model->nodes->transform);
    return kiln_matrix_is_identity(&matrix);
}

/* Baking converts a scene file's intensities to glTF's, so a model's are first converted back. */
static bool add_cameras_and_lights(kiln_context *ctx, kiln_scene *scene,
                                   const kiln_prototype *prototype, uint32_t first)
{
    const kiln_scene *model = prototype->model;
    bool ok = (!prototype->keeps_cameras ||
               kiln_import_elements(ctx, scene, model, KILN_ELEMENT_CAMERA, &prototype->remap)) &&
              (!prototype->keeps_lights ||
               kiln_import_elements(ctx, scene, model, KILN_ELEMENT_LIGHT, &prototype->remap));
    for (uint32_t i = kiln_first_of(prototype, KILN_ELEMENT_LIGHT); i < scene->light_count; i++) {
        scene->lights[i].intensity /= (float)KILN_PI;
    }
    for (uint32_t n = first; ok && n < scene->node_count; n++) {
        kiln_node *node = &scene->nodes[n];
        node->camera = prototype->keeps_cameras ? node->camera : KILN_NONE;
        node->light = prototype->keeps_lights ? node->light : KILN_NONE;
        ok = node->camera == KILN_NONE ||
             KILN_APPEND(kiln_scene_arena(scene), &kiln_runtime_of(scene)->viewpoints,
                         (kiln_viewpoint){n, KILN_NONE});
    }
    return ok;
}

bool kiln_instantiate(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                      uint32_t parent, uint32_t *first)
{
    static const kiln_element_kind own_kinds[] = {KILN_ELEMENT_NODE, KILN_ELEMENT_SKIN,
                                                  KILN_ELEMENT_CAMERA, KILN_ELEMENT_LIGHT};
    const kiln_scene *model = prototype->model;
    const kiln_remap *remap = &prototype->remap;
    for (size_t i = 0; i < KILN_COUNT_OF(own_kinds); i++) {
        prototype->remap.offsets[own_kinds[i]] = kiln_element_count(scene, own_kinds[i]);
    }
    if (is_lone_mesh(model)) {
        scene->nodes[parent].mesh = kiln_remapped(remap, KILN_ELEMENT_MESH, model->nodes->mesh);
        *first = parent;
        return true;
    }
    *first = scene->node_count;
    if (!kiln_import_elements(ctx, scene, model, KILN_ELEMENT_NODE, remap) ||
        !kiln_import_elements(ctx, scene, model, KILN_ELEMENT_SKIN, remap)) {
        return false;
    }
    for (kiln_node *node = scene->nodes + *first; node < scene->nodes + scene->node_count; node++) {
        node->parent = node->parent == KILN_NONE ? parent : node->parent;
        node->outside_scene = false; /* only a root can be, and it stays hidden */
    }
    if (!kiln_runtime_of(model)) {
        return add_cameras_and_lights(ctx, scene, prototype, *first);
    }
    return kiln_import_elements(ctx, scene, model, KILN_ELEMENT_CAMERA, remap) &&
           kiln_import_elements(ctx, scene, model, KILN_ELEMENT_LIGHT, remap) &&
           kiln_import_node_runtime(ctx, scene, model, remap, &prototype->clips);
}
