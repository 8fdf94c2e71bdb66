/* An entity's model or shape, and the clip that it plays. */
#include "base/suggest.h"
#include "compose/model_cache.h"
#include "formats/yaml/reader.h"
#include "scene/store.h"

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
    if (!r->shapes[shape]) {
        r->shapes[shape] = kiln_make_shape((kiln_shape_kind)shape, 1, 0, NULL);
    }
    return (*out = r->shapes[shape]) != NULL;
}

static size_t count_paths(const tree_node *value)
{
    return value->kind == TREE_LIST ? value->items.count : 1;
}

static const tree_node *path_at(const tree_node *value, size_t index)
{
    return value->kind == TREE_LIST ? value->items.items[index] : value;
}

/* The model still loads if one of its clip files is missing. */
static bool load_model(scene_reader *r, const scene_entity *entity, const kiln_scene **out)
{
    tree_entry entry = entity->keys[ENTITY_MODEL];
    const char **paths = kiln_alloc(&r->ctx->scratch, count_paths(entry.value), sizeof *paths);
    kiln_model_request request = {paths, .depth = entity->depth,
                                  .place = kiln_tree_place(&r->file, entry.key)};
    bool ok = paths != NULL;
    for (size_t i = 0; ok && i < count_paths(entry.value) && (!i || request.count); i++) {
        ok = kiln_yaml_find_file(r, path_at(entry.value, i), i ? "clip" : "model",
                                 &paths[request.count]);
        request.count += ok && paths[request.count];
    }
    for (kiln_shape_kind each = 0; !request.count && each < KILN_SHAPE_COUNT; each++) {
        kiln_warn_about(r->ctx, KILN_WARNING_MISSING_FILE, request.place, NULL,
                        strcmp(entry.value->text, kiln_shape_name(each)) == 0,
                        "a built-in shape is written \"shape: %s\"", entry.value->text);
    }
    return ok && (!request.count || kiln_load_cached_model(r->reader, request, out));
}

static bool name_model(scene_reader *r, const scene_entity *entity, kiln_buffer *name)
{
    bool is_shape = entity->keys[ENTITY_SHAPE].value != NULL;
    tree_entry entry = entity->keys[is_shape ? ENTITY_SHAPE : ENTITY_MODEL];
    bool is_valid = count_paths(entry.value) > 0;
    kiln_put_char(name, (char)is_shape);
    for (size_t i = 0; i < count_paths(entry.value); i++) {
        const tree_node *path = path_at(entry.value, i);
        is_valid &= path->kind == TREE_TEXT;
        kiln_put_bytes(name, path->text, strlen(path->text) + 1);
    }
    return (is_shape || is_valid ||
            kiln_tree_refuse(&r->file, entry, "a path, or a list of a model's and its clips'")) &&
           !name->failed;
}

static void inherit_environment(scene_reader *r, const kiln_prototype *prototype)
{
    const kiln_runtime *nested = kiln_runtime_of(prototype->model);
    if (!nested || r->has_nested_environment) {
        return;
    }
    const kiln_environment *from = &nested->environment;
    if (from->has_background || from->sky || from->has_ambient || prototype->model->camera_count) {
        r->has_nested_environment = true;
        r->runtime->environment = *from;
        r->runtime->environment.sky_image += kiln_first_of(prototype, KILN_ELEMENT_IMAGE);
        r->runtime->environment.title = NULL;
    }
}

static bool load_prototype(scene_reader *r, const scene_entity *entity)
{
    const kiln_scene *model = NULL;
    kiln_prototype prototype = {0};
    bool ok = entity->keys[ENTITY_SHAPE].value ? make_shape(r, entity->keys[ENTITY_SHAPE], &model)
                                               : load_model(r, entity, &model);
    ok = ok && (!model || kiln_add_prototype(r->ctx, r->scene, model, &prototype));
    if (ok && model) {
        inherit_environment(r, &prototype);
    }
    return ok && KILN_APPEND(&r->ctx->scratch, &r->prototypes, prototype);
}

static kiln_prototype *find_prototype(scene_reader *r, const scene_entity *entity)
{
    kiln_buffer name = {.arena = &r->ctx->scratch};
    if (!name_model(r, entity, &name)) {
        return NULL;
    }
    uint32_t *known = kiln_table_at(name.arena, &r->prototypes_by_name, kiln_buffer_span(&name));
    if (known && *known == KILN_NONE) {
        *known = (uint32_t)r->prototypes.count;
        if (!load_prototype(r, entity)) {
            return NULL;
        }
    }
    return known ? &r->prototypes.items[*known] : NULL;
}

/* `names` is the first name of an array of elements that are `stride` bytes apart. */
static const char *name_at(const void *names, size_t stride, uint32_t index)
{
    const char *name = NULL;
    memcpy(&name, (const char *)names + index * stride, sizeof name);
    return name;
}

static uint32_t find_named(scene_reader *r, const tree_node *name, const char *what,
                           const void *names, size_t stride, uint32_t count)
{
    enum { MAX_OFFERED = 1000 };
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(name_at(names, stride, i), name->text) == 0) {
            return i;
        }
    }
    kiln_suggestion best = {.typed = name->text};
    for (uint32_t i = 0; i < count && i < MAX_OFFERED; i++) {
        kiln_offer(&best, name_at(names, stride, i));
    }
    kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, name),
                    name->text, 1, "the model has no %s \"%.200s\"%s", what, name->text, best.text);
    return KILN_NONE;
}

/* Each of these structs starts with its name. */
#define FIND_NAMED(r, name, what, array, count)                                                    \
    find_named(r, name, what, array, sizeof *(array), count)

static bool remove_transform_tracks(kiln_scene *scene, kiln_clip *clip, uint32_t node)
{
    const kiln_clip whole = *clip;
    clip->tracks = kiln_alloc(kiln_scene_arena(scene), whole.track_count, sizeof *clip->tracks);
    clip->track_count = 0;
    for (uint32_t i = 0; clip->tracks && i < whole.track_count; i++) {
        if (whole.tracks[i].node != node || whole.tracks[i].property == KILN_MORPH_WEIGHTS) {
            clip->tracks[clip->track_count++] = whole.tracks[i];
        }
    }
    return clip->tracks != NULL;
}

static void stop_kinematics(kiln_runtime *runtime, size_t first, uint32_t node,
                            const kiln_transform *at)
{
    for (size_t i = first; i < runtime->movers.count; i++) {
        if (runtime->movers.items[i].node == node) {
            runtime->movers.items[i] =
                (kiln_mover){node, KILN_SPIN_FROM_REST, .position = kiln_vec3_of(at->translation)};
        }
    }
}

/* A node that is set here no longer follows the clip. */
static bool override_nodes(scene_reader *r, tree_entry nodes, const kiln_scene *model,
                           kiln_playback *play, size_t first_kinematics)
{
    static const char *const names[] = {"position", "rotation", "scale", NULL};
    bool ok = kiln_tree_is(&r->file, nodes, TREE_MAP, "a map, with a node's name before each");
    for (size_t i = 0; ok && i < kiln_tree_size(nodes.value); i++) {
        tree_entry entry = kiln_tree_entry(nodes.value, i);
        tree_entry given[3] = {0};
        uint32_t node = FIND_NAMED(r, entry.key, "node", model->nodes, model->node_count);
        ok = kiln_tree_pick(&r->file, entry, "a node", names, given);
        if (ok && node != KILN_NONE) {
            const tree_entry keys[ENTITY_KEY_COUNT] = {[ENTITY_POSITION] = given[0],
                                                       [ENTITY_ROTATION] = given[1],
                                                       [ENTITY_SCALE] = given[2]};
            kiln_transform *own = &r->scene->nodes[play->first_node + node].transform;
            ok = kiln_yaml_read_transform(r, keys, own) &&
                 remove_transform_tracks(r->scene, &play->clip, node);
            stop_kinematics(r->runtime, first_kinematics, play->first_node + node, own);
        }
    }
    return ok;
}

static bool read_playback(scene_reader *r, const tree_entry *keys, kiln_prototype *prototype,
                          kiln_playback *out)
{
    const kiln_scene *model = prototype->model;
    if (!kiln_tree_is(&r->file, keys[ENTITY_CLIP], TREE_TEXT, "a clip's name") ||
        !kiln_tree_number(&r->file, keys[ENTITY_SPEED], 0, INFINITY, &out->speed) ||
        !kiln_tree_number(&r->file, keys[ENTITY_OFFSET], -INFINITY, INFINITY, &out->offset) ||
        !kiln_tree_flag(&r->file, keys[ENTITY_LOOP], &out->loops)) {
        return false;
    }
    const tree_node *name = keys[ENTITY_CLIP].value;
    const tree_node *timing = keys[keys[ENTITY_SPEED].key ? ENTITY_SPEED : ENTITY_OFFSET].key;
    if (kiln_runtime_of(model) && (!name || strcmp(name->text, KILN_SCENE_CLIP) == 0)) {
        return true;
    }
    if (timing && !name) {
        kiln_warn(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, timing),
                  "\"%s\" does nothing on an entity without a \"clip\"", timing->text);
    }
    uint32_t index =
        name ? FIND_NAMED(r, name, "clip", model->clips, model->clip_count) : KILN_NONE;
    if (index != KILN_NONE &&
        !kiln_prototype_clip(r->ctx, r->scene, prototype, index, &out->clip)) {
        return false;
    }
    out->length = kiln_clip_duration(&out->clip);
    return true;
}

/* The entity's speed and offset also apply to all the motion of a nested scene. */
static void retime(scene_reader *r, const kiln_playback *timing, size_t first_kinematics,
                   size_t first_playback)
{
    for (size_t i = first_kinematics; i < r->runtime->movers.count; i++) {
        kiln_mover *mover = &r->runtime->movers.items[i];
        kiln_retime_kinematics(mover, &r->scene->nodes[mover->node].transform, timing->speed,
                               timing->offset);
    }
    for (size_t i = first_playback; i < r->runtime->plays.count; i++) {
        kiln_playback *play = &r->runtime->plays.items[i];
        play->offset += play->speed * timing->offset;
        play->speed *= timing->speed;
    }
}

static bool apply_materials(scene_reader *r, const scene_entity *entity, const kiln_scene *model,
                            uint32_t first)
{
    tree_entry by_name = entity->keys[ENTITY_MATERIALS];
    bool ok =
        kiln_tree_is(&r->file, by_name, TREE_MAP, "a map, with a material's name before each");
    for (size_t i = 0; ok && i < kiln_tree_size(by_name.value); i++) {
        FIND_NAMED(r, kiln_tree_entry(by_name.value, i).key, "material", model->materials,
                   model->material_count);
    }
    for (uint32_t n = first; ok && n < first + model->node_count; n++) {
        ok = r->scene->nodes[n].mesh == KILN_NONE ||
             kiln_yaml_apply_materials(r, entity, &r->scene->nodes[n].mesh);
    }
    return ok;
}

bool kiln_yaml_place_model(scene_reader *r, const scene_entity *entity)
{
    const tree_entry *keys = entity->keys;
    kiln_playback play = {.speed = 1, .loops = true};
    size_t first_kinematics = r->runtime->movers.count;
    size_t first_playback = r->runtime->plays.count;
    uint32_t parent = entity->node;
    if (!keys[ENTITY_MODEL].value && !keys[ENTITY_SHAPE].value) {
        return true;
    }
    kiln_prototype *prototype = find_prototype(r, entity);
    if (!prototype || !prototype->model) {
        return prototype && kiln_use_error_word(&r->library, &r->scene->nodes[entity->node].mesh);
    }
    /* Otherwise the model's only node could be the entity's, whose transform would be lost. */
    if (keys[ENTITY_NODES].value && prototype->model->node_count == 1 &&
        !kiln_append_node(r->ctx, r->scene, prototype->model->nodes->name, parent, &parent)) {
        return false;
    }
    if (!kiln_instantiate(r->ctx, r->scene, prototype, parent, &play.first_node) ||
        !apply_materials(r, entity, prototype->model, play.first_node) ||
        !read_playback(r, keys, prototype, &play)) {
        return false;
    }
    retime(r, &play, first_kinematics, first_playback);
    return override_nodes(r, keys[ENTITY_NODES], prototype->model, &play, first_kinematics) &&
           (!play.clip.track_count ||
            KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->plays, play));
}
