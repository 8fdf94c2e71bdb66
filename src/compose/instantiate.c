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
    return kiln_import_elements(ctx, scene, model, KILN_ELEMENT_IMAGE, &out->remap) &&
           kiln_import_elements(ctx, scene, model, KILN_ELEMENT_MATERIAL, &out->remap) &&
           import_meshes(ctx, scene, out) &&
           (!kiln_runtime_of(model) || kiln_import_shadings(scene, model, &out->remap));
}

bool kiln_prototype_clip(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                         uint32_t clip, kiln_clip *out)
{
    kiln_playback playback = {.clip = prototype->model->clips[clip]};
    bool ok = kiln_own_playback(ctx, scene, prototype->model, &prototype->remap, &prototype->clips,
                                &playback);
    *out = playback.clip;
    return ok;
}

static bool is_lone_mesh(const kiln_scene *model)
{
    const kiln_runtime *runtime = kiln_runtime_of(model);
    if (model->node_count != 1 || model->clip_count || model->skin_count || model->nodes->hidden) {
        return false;
    }
    if (runtime && (runtime->duration > 0 || runtime->plays.count || runtime->movers.count ||
                    model->camera_count || model->light_count)) {
        return false;
    }
    kiln_matrix matrix = kiln_matrix_of_transform(&model->nodes->transform);
    return kiln_matrix_is_identity(&matrix);
}

bool kiln_instantiate(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                      uint32_t parent, uint32_t *first)
{
    const kiln_scene *model = prototype->model;
    kiln_remap remap = kiln_remap_after(scene);
    remap.offsets[KILN_ELEMENT_MESH] = kiln_first_of(prototype, KILN_ELEMENT_MESH);
    remap.offsets[KILN_ELEMENT_MATERIAL] = kiln_first_of(prototype, KILN_ELEMENT_MATERIAL);
    if (is_lone_mesh(model)) {
        scene->nodes[parent].mesh = kiln_remapped(&remap, KILN_ELEMENT_MESH, model->nodes->mesh);
        *first = parent;
        return true;
    }
    *first = scene->node_count;
    if (!kiln_import_elements(ctx, scene, model, KILN_ELEMENT_NODE, &remap) ||
        !kiln_import_elements(ctx, scene, model, KILN_ELEMENT_SKIN, &remap)) {
        return false;
    }
    bool is_scene = kiln_runtime_of(model) != NULL;
    for (kiln_node *node = scene->nodes + *first; node < scene->nodes + scene->node_count; node++) {
        node->parent = node->parent == KILN_NONE ? parent : node->parent;
        if (!is_scene) {
            node->camera = node->light = KILN_NONE;
        }
    }
    return !is_scene || (kiln_import_elements(ctx, scene, model, KILN_ELEMENT_CAMERA, &remap) &&
                         kiln_import_elements(ctx, scene, model, KILN_ELEMENT_LIGHT, &remap) &&
                         kiln_import_node_runtime(ctx, scene, model, &remap, &prototype->clips));
}
