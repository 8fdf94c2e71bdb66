/* An instance of an entity's model, with its materials, its clip and what the entity overrides. */
#include "formats/yaml/reader.h"
#include "scene/copy.h"
#include "scene/store.h"

typedef struct instance {
    scene_reader *reader;
    scene_entity *entity;
    kiln_prototype *prototype;
    size_t first_kinematics, first_playback; /* of the motion that a nested scene brings along */
    uint32_t first_own_mesh;
    kiln_playback playback; /* of the entity's own clip */
} instance;

static bool remove_tracks(instance *in, uint32_t node, bool removes_weights)
{
    scene_reader *r = in->reader;
    kiln_clip *clip = &in->playback.clip;
    const kiln_clip whole = *clip;
    r->generated += whole.track_count * sizeof *clip->tracks;
    clip->tracks = kiln_alloc(kiln_scene_arena(r->scene), whole.track_count, sizeof *clip->tracks);
    clip->track_count = 0;
    for (uint32_t i = 0; clip->tracks && i < whole.track_count; i++) {
        const kiln_track *track = &whole.tracks[i];
        if (in->playback.first_node + track->node != node ||
            (track->property == KILN_MORPH_WEIGHTS) != removes_weights) {
            clip->tracks[clip->track_count++] = *track;
        }
    }
    return clip->tracks != NULL;
}

static void stop_kinematics(const instance *in, uint32_t node)
{
    kiln_runtime *runtime = in->reader->runtime;
    const kiln_vec3 position = kiln_vec3_of(in->reader->scene->nodes[node].transform.translation);
    for (size_t i = in->first_kinematics; i < runtime->kinematics.count; i++) {
        if (runtime->kinematics.items[i].node == node) {
            runtime->kinematics.items[i] =
                (kiln_kinematics){node, KILN_SPIN_FROM_REST, .position = position};
        }
    }
}

/* A node that is set here no longer follows the clip. */
static bool override_nodes(instance *in)
{
    static const char *const names[] = {"position", "rotation", "scale", NULL};
    scene_reader *r = in->reader;
    const kiln_scene *model = in->prototype->model;
    const tree_entry nodes = in->entity->keys[ENTITY_NODES];
    bool ok = kiln_tree_is(&r->file, nodes, TREE_MAP, "a map, with a node's name before each");
    for (size_t i = 0; ok && i < kiln_tree_size(nodes.value); i++) {
        tree_entry entry = kiln_tree_entry(nodes.value, i);
        tree_entry given[3] = {0};
        uint32_t node = KILN_YAML_FIND(r, entry.key, "node", model->nodes, model->node_count);
        ok = kiln_yaml_charge(r, entry.key, 0) &&
             kiln_tree_pick(&r->file, entry, "a node", names, given);
        if (ok && node != KILN_NONE) {
            const tree_entry keys[ENTITY_KEY_COUNT] = {[ENTITY_POSITION] = given[0],
                                                       [ENTITY_ROTATION] = given[1],
                                                       [ENTITY_SCALE] = given[2]};
            node += in->entity->first_node;
            ok = kiln_yaml_read_transform(r, keys, &r->scene->nodes[node].transform) &&
                 remove_tracks(in, node, false);
            stop_kinematics(in, node);
        }
    }
    return ok;
}

/* The node gets a mesh of its own, since weights at rest belong to the mesh. */
static bool set_morph(instance *in, uint32_t node, const char *name, double weight, bool *is_found)
{
    scene_reader *r = in->reader;
    kiln_scene *scene = r->scene;
    const uint32_t count = kiln_node_morph_count(scene, node);
    r->generated += count;
    for (uint32_t m = 0; m < count; m++) {
        uint32_t *mesh = &scene->nodes[node].mesh;
        if (strcmp(scene->meshes[*mesh].morphs[m].name, name) != 0) {
            continue;
        }
        if (*mesh < in->first_own_mesh) {
            r->generated += count * sizeof(kiln_morph);
            if ((*mesh = kiln_share_mesh(scene, *mesh)) == KILN_NONE ||
                !remove_tracks(in, node, true)) {
                return false;
            }
        }
        scene->meshes[*mesh].morphs[m].weight = (float)weight;
        *is_found = true;
    }
    return true;
}

static bool override_morphs(instance *in)
{
    scene_reader *r = in->reader;
    const tree_entry morphs = in->entity->keys[ENTITY_MORPHS];
    bool ok =
        kiln_tree_is(&r->file, morphs, TREE_MAP, "a map, with a morph's name before each weight");
    in->first_own_mesh = r->scene->mesh_count;
    for (size_t i = 0; ok && i < kiln_tree_size(morphs.value); i++) {
        const tree_entry entry = kiln_tree_entry(morphs.value, i);
        double weight = 0;
        bool is_found = false;
        ok = kiln_tree_number(&r->file, entry, -100, 100, &weight) &&
             kiln_yaml_charge(r, entry.key, in->entity->node_count);
        for (uint32_t n = 0; ok && n < in->entity->node_count; n++) {
            ok = set_morph(in, in->entity->first_node + n, entry.key->text, weight, &is_found);
        }
        kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, entry.key),
                        entry.key->text, ok && !is_found, "the model has no morph \"%.200s\"",
                        entry.key->text);
    }
    return ok;
}

static bool read_playback(instance *in)
{
    scene_reader *r = in->reader;
    const tree_entry *keys = in->entity->keys;
    const kiln_scene *model = in->prototype->model;
    kiln_playback *out = &in->playback;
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
    in->entity->clip =
        name ? KILN_YAML_FIND(r, name, "clip", model->clips, model->clip_count) : KILN_NONE;
    if (in->entity->clip == KILN_NONE) {
        return true;
    }
    out->length = kiln_clip_duration(&model->clips[in->entity->clip]);
    r->generated += kiln_unshared_size(&model->clips[in->entity->clip]);
    return kiln_play_prototype_clip(r->ctx, r->scene, in->prototype, in->entity->clip, out);
}

/* The entity's speed and offset also apply to all the motion of a nested scene. */
static void retime(const instance *in)
{
    scene_reader *r = in->reader;
    const kiln_playback *timing = &in->playback;
    for (size_t i = in->first_kinematics; i < r->runtime->kinematics.count; i++) {
        kiln_kinematics *each = &r->runtime->kinematics.items[i];
        kiln_retime_kinematics(each, &r->scene->nodes[each->node].transform, timing->speed,
                               timing->offset);
    }
    for (size_t i = in->first_playback; i < r->runtime->playbacks.count; i++) {
        kiln_playback *each = &r->runtime->playbacks.items[i];
        each->offset += each->speed * timing->offset;
        each->speed *= timing->speed;
    }
}

static bool apply_materials(const instance *in)
{
    scene_reader *r = in->reader;
    const scene_entity *entity = in->entity;
    const kiln_scene *model = in->prototype->model;
    const tree_entry by_name = entity->keys[ENTITY_MATERIALS];
    bool ok =
        kiln_tree_is(&r->file, by_name, TREE_MAP, "a map, with a material's name before each");
    for (size_t i = 0; ok && i < kiln_tree_size(by_name.value); i++) {
        const tree_node *name = kiln_tree_entry(by_name.value, i).key;
        KILN_YAML_FIND(r, name, "material", model->materials, model->material_count);
        ok = kiln_yaml_charge(r, name, entity->node_count);
    }
    for (uint32_t n = entity->first_node; ok && n < entity->first_node + entity->node_count; n++) {
        ok = r->scene->nodes[n].mesh == KILN_NONE ||
             kiln_yaml_apply_materials(r, entity, &r->scene->nodes[n].mesh);
    }
    return ok;
}

/* Models that were opened on their own are exported with all their clips, and none is baked. */
static bool keep_clips(const instance *in)
{
    scene_reader *r = in->reader;
    const uint32_t first = r->scene->clip_count;
    const tree_node *nodes = in->entity->keys[ENTITY_NODES].value;
    if (!kiln_import_elements(r->ctx, r->scene, in->prototype->model, KILN_ELEMENT_CLIP,
                              &in->prototype->remap)) {
        return false;
    }
    /* As on screen, a node that the entity sets leaves the clips. */
    for (uint32_t c = first; nodes && c < r->scene->clip_count; c++) {
        kiln_clip *clip = &r->scene->clips[c];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < clip->track_count; i++) {
            const kiln_track track = clip->tracks[i];
            clip->tracks[kept] = track;
            kept += track.property == KILN_MORPH_WEIGHTS ||
                    !kiln_tree_get(nodes, r->scene->nodes[track.node].name);
        }
        clip->track_count = kept;
    }
    return true;
}

bool kiln_yaml_place_model(scene_reader *r, scene_entity *entity)
{
    const tree_entry *keys = entity->keys;
    if (!keys[ENTITY_MODEL].value && !keys[ENTITY_SHAPE].value && !keys[ENTITY_MESH].value) {
        return true;
    }
    loaded_model *loaded = kiln_yaml_find_model(r, entity);
    if (!loaded || !loaded->prototype.model) {
        return loaded && kiln_use_error_word(&r->library, &r->scene->nodes[entity->node].mesh);
    }
    const kiln_scene *model = loaded->prototype.model;
    instance in = {.reader = r,
                   .entity = entity,
                   .prototype = &loaded->prototype,
                   .first_kinematics = r->runtime->kinematics.count,
                   .first_playback = r->runtime->playbacks.count,
                   .playback = {.speed = 1, .loops = true}};
    uint32_t parent = entity->node;
    entity->summary = loaded->summary;
    entity->node_count = model->node_count;
    in.prototype->keeps_cameras = r->mode.loose_model_opts != NULL;
    in.prototype->keeps_lights = in.prototype->keeps_cameras && !r->outline;

    /* Otherwise the model's only node could be the entity's, whose transform would be lost. */
    if (keys[ENTITY_NODES].value && model->node_count == 1 &&
        !kiln_append_node(r->ctx, r->scene, model->nodes->name, parent, &parent)) {
        return false;
    }
    if (!kiln_yaml_charge(r, keys[ENTITY_MODEL].key, loaded->instance_cost) ||
        !kiln_instantiate(r->ctx, r->scene, in.prototype, parent, &entity->first_node) ||
        !apply_materials(&in) || !read_playback(&in)) {
        return false;
    }
    retime(&in);
    if (!override_nodes(&in) || !override_morphs(&in)) {
        return false;
    }
    if (in.prototype->keeps_lights) {
        return keep_clips(&in);
    }
    return !(in.playback.clip.track_count + in.playback.clip.pointer_track_count) ||
           KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->playbacks, in.playback);
}
