#include "compose/compose.h"
#include "scene/store.h"

static uint32_t shifted(uint32_t index, uint32_t by)
{
    return index == KILN_NONE ? KILN_NONE : index + by;
}

/* `text` may point to NULL. */
static bool own_text(kiln_scene *scene, const char **text)
{
    return !*text || (*text = kiln_span_copy(kiln_scene_arena(scene), kiln_span_of(*text)));
}

static bool stock_materials(kiln_scene *scene, const kiln_prototype *prototype)
{
    const kiln_scene *model = prototype->model;
    for (uint32_t i = 0; i < model->image_count; i++) {
        const kiln_image *image = &model->images[i];
        if (kiln_add_image(scene, image->name, image->data, image->size) == KILN_NONE) {
            return false;
        }
    }
    for (uint32_t i = 0; i < model->material_count; i++) {
        kiln_material material = model->materials[i];
        for (size_t k = 0; k < KILN_MAP_COUNT; k++) {
            material.maps[k].image = shifted(material.maps[k].image, prototype->first_image);
        }
        if (kiln_copy_material(scene, &material) == KILN_NONE) {
            return false;
        }
    }
    return true;
}

static bool stock_shaders(kiln_scene *scene, const kiln_prototype *prototype,
                          const kiln_runtime *from)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_runtime *runtime = kiln_runtime_of(scene);
    uint32_t first_shader = (uint32_t)runtime->shaders.count;
    bool ok = true;
    for (size_t i = 0; ok && i < from->shaders.count; i++) {
        kiln_shader shader = from->shaders.items[i];
        for (size_t k = 0; k < KILN_STAGE_COUNT; k++) {
            ok = ok && own_text(scene, &shader.stages[k]);
        }
        ok = ok && own_text(scene, &shader.name) && KILN_APPEND(arena, &runtime->shaders, shader);
    }
    for (uint32_t i = 0; ok && i < from->shadings.count; i++) {
        kiln_shading shading = from->shadings.items[i];
        shading.shader = shifted(shading.shader, first_shader);
        shading.uniforms =
            kiln_duplicate(arena, shading.uniforms, shading.uniform_count, sizeof(kiln_uniform));
        ok = shading.uniforms && kiln_set_shading(scene, prototype->first_material + i, shading);
        for (uint32_t k = 0; ok && k < shading.uniform_count; k++) {
            shading.uniforms[k].image = shifted(shading.uniforms[k].image, prototype->first_image);
            ok = own_text(scene, &shading.uniforms[k].name);
        }
    }
    return ok;
}

/* Meshes that share their streams in the model go on doing so. */
static bool stock_meshes(kiln_context *ctx, kiln_scene *scene, const kiln_prototype *prototype)
{
    kiln_table copies = {0};
    for (uint32_t i = 0; i < prototype->model->mesh_count; i++) {
        const kiln_mesh *mesh = &prototype->model->meshes[i];
        uint32_t *copy = kiln_table_at(&ctx->scratch, &copies, KILN_KEY_OF(mesh->positions));
        if (copy) {
            *copy =
                *copy == KILN_NONE ? kiln_copy_mesh(scene, mesh) : kiln_share_mesh(scene, *copy);
        }
        if (!copy || *copy == KILN_NONE) {
            return false;
        }
        for (uint32_t k = 0; k < mesh->primitive_count; k++) {
            scene->meshes[*copy].primitives[k].material =
                shifted(mesh->primitives[k].material, prototype->first_material);
        }
    }
    return true;
}

bool kiln_add_prototype(kiln_context *ctx, kiln_scene *scene, const kiln_scene *model,
                        kiln_prototype *out)
{
    const kiln_runtime *runtime = kiln_runtime_of(model);
    *out = (kiln_prototype){
        model, scene->mesh_count, scene->material_count, scene->image_count,
        kiln_alloc_zeroed(&ctx->scratch, model->clip_count + (runtime ? runtime->plays.count : 0),
                          sizeof(kiln_clip))};
    return out->clips && stock_materials(scene, out) && stock_meshes(ctx, scene, out) &&
           (!runtime || stock_shaders(scene, out, runtime));
}

/* `first_node` is where the clip's nodes start in the model. */
static bool copy_clip(kiln_scene *scene, const kiln_scene *model, uint32_t first_node,
                      const kiln_clip *clip, kiln_clip *out)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_track *tracks = kiln_duplicate(arena, clip->tracks, clip->track_count, sizeof *tracks);
    bool ok = tracks != NULL;
    for (uint32_t i = 0; ok && i < clip->track_count; i++) {
        kiln_track placed = tracks[i];
        placed.node += first_node;
        tracks[i].times = kiln_duplicate(arena, placed.times, placed.key_count, sizeof(float));
        tracks[i].values = kiln_duplicate(arena, placed.values, placed.key_count,
                                          kiln_track_width(model, &placed) * sizeof(float));
        ok = tracks[i].times && tracks[i].values;
    }
    *out = (kiln_clip){"", clip->track_count, tracks};
    return ok;
}

const kiln_clip *kiln_prototype_clip(kiln_scene *scene, kiln_prototype *prototype, uint32_t clip)
{
    kiln_clip *copy = &prototype->clips[clip];
    return copy->name || copy_clip(scene, prototype->model, 0, &prototype->model->clips[clip], copy)
               ? copy
               : NULL;
}

static bool place_skin(kiln_scene *scene, const kiln_skin *skin, uint32_t first_node)
{
    uint32_t index = kiln_add_skin(scene, skin->name, skin->joint_count);
    for (uint32_t i = 0; index != KILN_NONE && i < skin->joint_count; i++) {
        scene->skins[index].joints[i] = first_node + skin->joints[i];
        scene->skins[index].inverse_binds[i] = skin->inverse_binds[i];
    }
    return index != KILN_NONE;
}

static bool place_optics(kiln_scene *scene, const kiln_scene *model)
{
    for (uint32_t i = 0; i < model->camera_count; i++) {
        kiln_camera camera = model->cameras[i];
        uint32_t index = kiln_add_camera(scene, camera.name);
        if (index == KILN_NONE) {
            return false;
        }
        camera.name = scene->cameras[index].name;
        scene->cameras[index] = camera;
    }
    for (uint32_t i = 0; i < model->light_count; i++) {
        kiln_light light = model->lights[i];
        uint32_t index = kiln_add_light(scene, light.name);
        if (index == KILN_NONE ||
            !kiln_set_attenuation(scene, index, kiln_attenuation_of(model, i))) {
            return false;
        }
        light.name = scene->lights[index].name;
        scene->lights[index] = light;
    }
    return true;
}

static bool place_staging(kiln_scene *scene, kiln_prototype *prototype, uint32_t first)
{
    kiln_arena *arena = kiln_scene_arena(scene);
    kiln_runtime *to = kiln_runtime_of(scene);
    const kiln_runtime *from = kiln_runtime_of(prototype->model);
    bool ok = place_optics(scene, prototype->model);
    for (size_t i = 0; ok && i < from->viewpoints.count; i++) {
        kiln_viewpoint each = from->viewpoints.items[i];
        each = (kiln_viewpoint){first + each.node, shifted(each.mover, (uint32_t)to->movers.count)};
        ok = KILN_APPEND(arena, &to->viewpoints, each);
    }
    for (size_t i = 0; ok && i < from->movers.count; i++) {
        kiln_mover mover = from->movers.items[i];
        mover.node += first;
        ok = KILN_APPEND(arena, &to->movers, mover);
    }
    for (size_t i = 0; ok && i < from->plays.count; i++) {
        kiln_playback play = from->plays.items[i];
        kiln_clip *copy = &prototype->clips[prototype->model->clip_count + i];
        ok = copy->name || copy_clip(scene, prototype->model, play.first_node, &play.clip, copy);
        play.clip = *copy;
        play.first_node += first;
        ok = ok && KILN_APPEND(arena, &to->plays, play);
    }
    for (uint32_t i = 0; ok && i < from->draw_orders.count; i++) {
        ok = kiln_set_draw_order(scene, first + i, first + from->draw_orders.items[i]);
    }
    return ok;
}

static bool is_lone_mesh(const kiln_scene *model)
{
    const kiln_runtime *runtime = kiln_runtime_of(model);
    if (model->node_count != 1 || model->clip_count || model->skin_count || model->nodes->hidden ||
        (runtime && (runtime->duration > 0 || runtime->plays.count || runtime->movers.count ||
                     model->camera_count || model->light_count))) {
        return false;
    }
    kiln_matrix matrix = kiln_matrix_of_transform(&model->nodes->transform);
    return kiln_matrix_is_identity(&matrix);
}

bool kiln_instantiate(kiln_context *ctx, kiln_scene *scene, kiln_prototype *prototype,
                      uint32_t parent, uint32_t *first)
{
    const kiln_scene *model = prototype->model;
    bool is_staged = kiln_runtime_of(model) != NULL;
    if (is_lone_mesh(model)) {
        scene->nodes[parent].mesh = shifted(model->nodes->mesh, prototype->first_mesh);
        *first = parent;
        return true;
    }
    *first = scene->node_count;
    for (uint32_t i = 0; i < model->node_count; i++) {
        const kiln_node *from = &model->nodes[i];
        uint32_t index = 0;
        if (!kiln_append_node(ctx, scene, from->name,
                              from->parent == KILN_NONE ? parent : *first + from->parent, &index)) {
            return false;
        }
        kiln_node *to = &scene->nodes[index];
        to->transform = from->transform;
        to->hidden = from->hidden;
        to->mesh = shifted(from->mesh, prototype->first_mesh);
        to->skin = shifted(from->skin, scene->skin_count);
        to->camera = is_staged ? shifted(from->camera, scene->camera_count) : KILN_NONE;
        to->light = is_staged ? shifted(from->light, scene->light_count) : KILN_NONE;
    }
    for (uint32_t i = 0; i < model->skin_count; i++) {
        if (!place_skin(scene, &model->skins[i], *first)) {
            return false;
        }
    }
    return !is_staged || place_staging(scene, prototype, *first);
}
