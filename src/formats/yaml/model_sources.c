/* The models, shapes and listed meshes that entities name. Each is loaded or made once. */
#include "anim/frames.h"
#include "formats/yaml/reader.h"
#include "mesh/shapes.h"
#include "scene/store.h"

/* Estimates of what each instance adds to an output, in bytes. */
enum { NODE_COST = 1024, NAME_COST = 4, JOINT_COST = 256 };

/* A file of this many bytes could have held the node or key, which the expansion limit allows for.
 */
enum { STORED_NODE_SIZE = 8, STORED_KEY_SIZE = 2 };

static bool keep_made_model(scene_reader *r, kiln_scene *model)
{
    if (model && !KILN_APPEND(&r->ctx->scratch, &r->made_models, model)) {
        kiln_scene_free(model);
        return false;
    }
    return model != NULL;
}

static bool make_shape(scene_reader *r, tree_entry entry, const kiln_scene **out)
{
    const char *names[KILN_SHAPE_COUNT + 1] = {0};
    size_t shape = 0;
    for (kiln_shape_kind each = 0; each < KILN_SHAPE_COUNT; each++) {
        names[each] = kiln_shape_name(each);
    }
    if (!kiln_tree_choice(&r->file, entry, names, &shape)) {
        return false;
    }
    kiln_scene *model = kiln_make_shape((kiln_shape_kind)shape, 1, 0, NULL);
    *out = model;
    return keep_made_model(r, model);
}

static bool make_mesh(scene_reader *r, tree_entry entry, const kiln_scene **out)
{
    kiln_scene *model = kiln_scene_create(&r->ctx->limits);
    *out = model;
    return keep_made_model(r, model) && kiln_yaml_read_mesh(r, entry, model);
}

static size_t count_paths(const tree_node *value)
{
    return value->kind == TREE_LIST ? value->items.count : 1;
}

static const tree_node *path_at(const tree_node *value, size_t index)
{
    return value->kind == TREE_LIST ? value->items.items[index] : value;
}

static void note_model_error(scene_reader *r, const tree_node *name, const kiln_error *cause)
{
    kiln_error *first = r->outline ? &r->outline->model_error : NULL;
    if (first && !first->status && cause) {
        *first = *cause;
    } else if (first && !first->status) {
        first->status = KILN_ERROR_IO;
        snprintf(first->message, sizeof first->message, "%.900s: is missing, or may not be read",
                 name->text);
    }
}

/* The model still loads if one of its clip files is missing. */
static bool load_model(scene_reader *r, const scene_entity *entity, const kiln_scene **out)
{
    const tree_entry entry = entity->keys[ENTITY_MODEL];
    const size_t count = count_paths(entry.value);
    const char **paths = kiln_alloc(&r->ctx->scratch, count, sizeof *paths);
    kiln_model_request request = {.paths = paths,
                                  .depth = entity->depth,
                                  .place = kiln_tree_place(&r->file, entry.key),
                                  .opts = r->mode.loose_model_opts};
    bool ok = paths != NULL;
    for (size_t i = 0; ok && i < count && (!i || request.count); i++) {
        const tree_node *name = path_at(entry.value, i);
        ok = kiln_yaml_find_file(r, name, i ? "clip" : "model", &paths[request.count]);
        if (ok && !paths[request.count]) {
            note_model_error(r, name, NULL);
        }
        request.count += ok && paths[request.count];
    }
    for (kiln_shape_kind each = 0; !request.count && each < KILN_SHAPE_COUNT; each++) {
        kiln_warn_about(r->ctx, KILN_WARNING_MISSING_FILE, request.place, NULL,
                        strcmp(entry.value->text, kiln_shape_name(each)) == 0,
                        "a built-in shape is written \"shape: %s\"", entry.value->text);
    }
    const kiln_error *cause = NULL;
    ok = ok && (!request.count || kiln_load_cached_model(r->reader, request, out, &cause));
    if (ok && cause) {
        note_model_error(r, NULL, cause);
    }
    return ok;
}

/* Entities with the same key share their model. */
static bool make_key(scene_reader *r, const scene_entity *entity, kiln_buffer *key)
{
    const uintptr_t mesh = (uintptr_t)entity->keys[ENTITY_MESH].value;
    const bool is_shape = entity->keys[ENTITY_SHAPE].value != NULL;
    const tree_entry entry = entity->keys[is_shape ? ENTITY_SHAPE : ENTITY_MODEL];
    if (mesh) {
        kiln_put_char(key, 'm');
        kiln_put_bytes(key, &mesh, sizeof mesh);
        return !key->failed;
    }
    bool is_valid = count_paths(entry.value) > 0;
    kiln_put_char(key, is_shape ? 's' : 'f');
    for (size_t i = 0; i < count_paths(entry.value); i++) {
        const tree_node *path = path_at(entry.value, i);
        is_valid &= path->kind == TREE_TEXT;
        kiln_put_bytes(key, path->text, strlen(path->text) + 1);
    }
    return (is_shape || is_valid ||
            kiln_tree_refuse(&r->file, entry, "a path, or a list of a model's and its clips'")) &&
           !key->failed;
}

static bool inherit_environment(scene_reader *r, const kiln_prototype *prototype)
{
    const kiln_runtime *nested = kiln_runtime_of(prototype->model);
    if (!nested || r->has_nested_environment) {
        return true;
    }
    const kiln_environment *from = &nested->environment;
    kiln_environment *to = &r->runtime->environment;
    if (!from->has_background && !from->sky && !from->has_ambient &&
        !prototype->model->camera_count) {
        return true;
    }
    r->has_nested_environment = true;
    *to = *from;
    to->sky_image = kiln_remapped(&prototype->remap, KILN_ELEMENT_IMAGE, from->sky_image);
    to->title = NULL;
    return !from->title || !r->mode.loose_model_opts ||
           (to->title = kiln_scene_text(r->scene, kiln_span_of(from->title)));
}

/* The first node may be the entity's own, which has been paid for. */
static uint64_t instance_cost(const kiln_scene *model)
{
    const kiln_runtime *runtime = kiln_runtime_of(model);
    uint64_t cost = 0;
    for (uint32_t i = 0; i < model->node_count; i++) {
        cost += (i ? NODE_COST : 0) + NAME_COST * strlen(model->nodes[i].name);
    }
    for (uint32_t i = 0; i < model->skin_count; i++) {
        cost += (uint64_t)JOINT_COST * model->skins[i].joint_count;
    }
    for (size_t i = 0; runtime && i < runtime->playbacks.count; i++) {
        cost += kiln_unshared_size(&runtime->playbacks.items[i].clip);
    }
    return cost;
}

static kiln_model_summary *summarise(scene_reader *r, const kiln_prototype *prototype)
{
    const kiln_scene *model = prototype->model;
    kiln_model_summary summary = {
        .format = model->source_format,
        .is_scene = kiln_runtime_of(model) != NULL,
        .has_meshes = model->mesh_count > 0,
        .has_cameras = model->camera_count > 0,
        .clip_count = model->clip_count,
        .clips = kiln_scene_alloc(r->scene, model->clip_count, sizeof(kiln_clip_summary)),
        .first_material = kiln_first_of(prototype, KILN_ELEMENT_MATERIAL),
        .material_count = model->material_count};
    bool ok = summary.clips != NULL;
    for (uint32_t i = 0; ok && i < model->clip_count; i++) {
        const kiln_clip *clip = &model->clips[i];
        summary.clips[i] =
            (kiln_clip_summary){kiln_scene_text(r->scene, kiln_span_of(clip->name)),
                                kiln_clip_duration(clip), kiln_find_frames(clip).rate};
        ok = summary.clips[i].name != NULL;
    }
    r->outline->has_nested_scene |= summary.is_scene;
    return ok ? kiln_duplicate(kiln_scene_arena(r->scene), &summary, 1, sizeof summary) : NULL;
}

static bool add_model(scene_reader *r, const scene_entity *entity)
{
    const tree_entry *keys = entity->keys;
    const kiln_scene *model = NULL;
    loaded_model loaded = {0};
    bool ok = false;
    if (keys[ENTITY_MESH].value) {
        ok = make_mesh(r, keys[ENTITY_MESH], &model);
    } else {
        ok = keys[ENTITY_SHAPE].value ? make_shape(r, keys[ENTITY_SHAPE], &model)
                                      : load_model(r, entity, &model);
    }
    if (ok && model) {
        const kiln_runtime *nested = kiln_runtime_of(model);
        r->runtime->stored_size += nested ? nested->stored_size
                                          : (uint64_t)STORED_NODE_SIZE * model->node_count +
                                                STORED_KEY_SIZE * model->store->key_count;
        loaded.instance_cost = instance_cost(model);
        ok = kiln_add_prototype(r->ctx, r->scene, model, &loaded.prototype) &&
             inherit_environment(r, &loaded.prototype) &&
             (!r->outline || (loaded.summary = summarise(r, &loaded.prototype)));
    }
    return ok && KILN_APPEND(&r->ctx->scratch, &r->models, loaded);
}

loaded_model *kiln_yaml_find_model(scene_reader *r, const scene_entity *entity)
{
    kiln_buffer key = {.arena = &r->ctx->scratch};
    if (!make_key(r, entity, &key)) {
        return NULL;
    }
    uint32_t *known = kiln_table_at(key.arena, &r->models_by_name, kiln_buffer_span(&key));
    if (known && *known == KILN_NONE) {
        *known = (uint32_t)r->models.count;
        if (!add_model(r, entity)) {
            return NULL;
        }
    }
    return known ? &r->models.items[*known] : NULL;
}
