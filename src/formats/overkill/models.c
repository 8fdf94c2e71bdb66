/* The models that a scene names, each loaded once. */
#include "compose/compose.h"
#include "compose/model_cache.h"
#include "formats/overkill/reader.h"
#include "scene/store.h"

/* A group has the material of its first face throughout. */
static bool assign_obj_materials(overkill_project *project, const kiln_prototype *prototype,
                                 kiln_place place)
{
    kiln_scene *scene = project->scene;
    uint32_t plain = kiln_add_material(scene, "");
    for (uint32_t m = kiln_first_of(prototype, KILN_ELEMENT_MESH); m < scene->mesh_count; m++) {
        kiln_primitive *primitives = scene->meshes[m].primitives;
        for (uint32_t i = 0; i < scene->meshes[m].primitive_count; i++) {
            primitives[i].material =
                primitives->material == KILN_NONE ? plain : primitives->material;
        }
    }
    return plain != KILN_NONE &&
           kiln_overkill_shade_obj(project, prototype->model,
                                   kiln_first_of(prototype, KILN_ELEMENT_MATERIAL), place);
}

static bool assign_model_materials(overkill_project *project, const kiln_prototype *prototype,
                                   const char *path)
{
    const kiln_mesh *mesh = &project->scene->meshes[kiln_first_of(prototype, KILN_ELEMENT_MESH)];
    bool ok = true;
    for (uint32_t i = 0; ok && i < mesh->primitive_count; i++) {
        ok = kiln_overkill_use_material(project, kiln_in_file(path), &mesh->primitives[i].material);
    }
    return ok;
}

/* Leaves `out->model` NULL if the model is missing or broken. */
static bool load_prototype(overkill_project *project, kiln_span tag, kiln_place place,
                           kiln_prototype *out)
{
    overkill_kind kind = kiln_span_starts(tag, "obj/") ? OVERKILL_OBJ : OVERKILL_MODEL;
    const char *path = NULL;
    const kiln_scene *model = NULL;
    tag = kiln_span_from(tag, kind == OVERKILL_OBJ ? strlen("obj/") : 0);
    if (!kiln_overkill_find_asset(project, kind, tag, &path)) {
        return false;
    }
    if (!path) {
        if (!kiln_span_is(tag, "_default")) {
            kiln_overkill_warn_missing(project, kind, tag, place);
        }
        return true;
    }
    const kiln_model_request request = {
        .paths = &path, .count = 1, .names_materials_only = true, .place = place};
    if (!kiln_load_cached_model(project->reader, request, &model, &(const kiln_error *){NULL})) {
        return false;
    }
    if (model && (kiln_runtime_of(model) ||
                  (kind == OVERKILL_MODEL && model->source_format != KILN_FORMAT_OVERKILL))) {
        kiln_warn_about(project->ctx, KILN_WARNING_BROKEN_REFERENCE, place, path, 1,
                        "an error model stands in, because %.200s is no Overkill model", path);
        return true;
    }
    return !model || (kiln_add_prototype(project->ctx, project->scene, model, out) &&
                      (kind == OVERKILL_OBJ ? assign_obj_materials(project, out, place)
                                            : assign_model_materials(project, out, path)));
}

static bool find_model(overkill_project *project, kiln_span tag, kiln_place place,
                       kiln_prototype **out)
{
    kiln_arena *scratch = &project->ctx->scratch;
    uint32_t *known = kiln_table_at(scratch, &project->models, tag);
    if (known && *known == KILN_NONE) {
        kiln_prototype prototype = {0};
        *known = (uint32_t)project->prototypes.count;
        if (!load_prototype(project, tag, place, &prototype) ||
            !KILN_APPEND(scratch, &project->prototypes, prototype)) {
            return false;
        }
    }
    *out = known ? &project->prototypes.items[*known] : NULL;
    return known != NULL;
}

/* A missing model is linked by the path where it belongs. */
static bool add_link(overkill_project *project, kiln_span tag, const kiln_prototype *prototype,
                     uint32_t node, uint32_t first_node)
{
    kiln_scene *scene = project->scene;
    kiln_arena *arena = kiln_scene_arena(scene);
    const kiln_scene *model = prototype->model;
    const char *folder = project->folders[OVERKILL_MODEL].path;
    kiln_model_link link = {node, first_node, scene->node_count, .shader = KILN_NONE};
    if (!project->reader->origin->keep_runtime) {
        return true;
    }
    link.path = model ? kiln_span_copy(arena, kiln_span_of(model->files->path))
                      : kiln_format_text(arena, "%s%.*s.yml", folder ? folder : "", KILN_SHOW(tag));
    if (!model && kiln_span_starts(tag, "obj/")) {
        tag = kiln_span_from(tag, strlen("obj/"));
        folder = project->folders[OVERKILL_OBJ].path;
        link.path = kiln_format_text(arena, "%s%.*s/%.*s.obj", folder ? folder : "", KILN_SHOW(tag),
                                     KILN_SHOW(tag));
    }
    if (model && model->source_format == KILN_FORMAT_OBJ) {
        const kiln_shading *shading =
            kiln_shading_of(scene, kiln_first_of(prototype, KILN_ELEMENT_MATERIAL));
        link.shader = shading ? shading->shader : KILN_NONE;
    }
    return link.path && KILN_APPEND(arena, &kiln_runtime_of(scene)->links, link);
}

bool kiln_overkill_place_model(overkill_project *project, kiln_span tag, kiln_place place,
                               uint32_t node)
{
    kiln_scene *scene = project->scene;
    kiln_prototype *prototype = NULL;
    uint32_t first = node;
    const uint32_t node_count = scene->node_count;
    if (!find_model(project, tag, place, &prototype)) {
        return false;
    }
    const kiln_prototype named = *prototype;
    if (!named.model && !find_model(project, kiln_span_of("_default"), place, &prototype)) {
        return false;
    }
    if (!prototype->model) {
        return kiln_use_error_word(&project->library, &scene->nodes[node].mesh) &&
               add_link(project, tag, &named, node, node_count);
    }
    bool ok = kiln_instantiate(project->ctx, scene, prototype, node, &first) &&
              add_link(project, tag, &named, node, node_count);
    for (uint32_t n = first; ok && first != node && n < scene->node_count; n++) {
        ok = kiln_set_draw_order(scene, n, kiln_draw_order_of(scene, node));
    }
    return ok;
}
