/* An entity's node: its transform, its motion, and what it looks at. */
#include "base/suggest.h"
#include "formats/yaml/reader.h"
#include "scene/store.h"

static bool looks_at_entity(const tree_entry *keys)
{
    return keys[ENTITY_LOOK_AT].value && keys[ENTITY_LOOK_AT].value->kind == TREE_TEXT;
}

bool kiln_yaml_read_transform(scene_reader *r, const tree_entry *keys, kiln_transform *out)
{
    const tree_file *file = &r->file;
    bool is_uniform = keys[ENTITY_SCALE].value && keys[ENTITY_SCALE].value->kind == TREE_TEXT;
    kiln_vec3 position = kiln_vec3_of(out->translation);
    kiln_vec3 scale = kiln_vec3_of(out->scale);
    kiln_vec3 degrees = {0};
    kiln_vec3 target = {0};
    if (!kiln_tree_vector(file, keys[ENTITY_POSITION], &position) ||
        !kiln_tree_vector(file, keys[ENTITY_ROTATION], &degrees) ||
        (!looks_at_entity(keys) && !kiln_tree_vector(file, keys[ENTITY_LOOK_AT], &target)) ||
        !(is_uniform ? kiln_tree_number(file, keys[ENTITY_SCALE], -INFINITY, INFINITY, &scale.x)
                     : kiln_tree_vector(file, keys[ENTITY_SCALE], &scale))) {
        return false;
    }
    if (keys[ENTITY_LOOK_AT].value) {
        kiln_quat_store(kiln_quat_facing(position, target, (kiln_vec3){0, 1, 0}), out->rotation);
    } else if (keys[ENTITY_ROTATION].value) {
        kiln_quat_store(kiln_quat_from_euler_degrees(degrees), out->rotation);
    }
    kiln_vec3_store(position, out->translation);
    kiln_vec3_store(is_uniform ? (kiln_vec3){scale.x, scale.x, scale.x} : scale, out->scale);
    return true;
}

static bool read_motion(scene_reader *r, const scene_entity *entity)
{
    kiln_kinematics mover = {entity->node, KILN_SPIN_FROM_REST,
                             .position =
                                 kiln_vec3_of(r->scene->nodes[entity->node].transform.translation)};
    return kiln_tree_vector(&r->file, entity->keys[ENTITY_VELOCITY], &mover.velocity) &&
           kiln_tree_vector(&r->file, entity->keys[ENTITY_SPIN], &mover.spin) &&
           (kiln_length(mover.velocity) + kiln_length(mover.spin) == 0 ||
            KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->kinematics, mover));
}

const char *kiln_yaml_entity_name(const tree_entry *keys)
{
    static const entity_key sources[] = {ENTITY_NAME, ENTITY_PREFAB, ENTITY_SHAPE, ENTITY_MODEL};
    for (size_t i = 0; i < KILN_COUNT_OF(sources); i++) {
        const tree_node *value = keys[sources[i]].value;
        if (value && *value->text) {
            return sources[i] == ENTITY_MODEL ? kiln_path_file_name(kiln_span_of(value->text)).data
                                              : value->text;
        }
    }
    const tree_node *other = keys[keys[ENTITY_CAMERA].value ? ENTITY_CAMERA : ENTITY_LIGHT].key;
    return other ? other->text : "entity";
}

static void warn_of_unused_keys(scene_reader *r, const tree_entry *keys)
{
    static const entity_key needs[][2] = {
        {ENTITY_MATERIAL, ENTITY_MODEL}, {ENTITY_MATERIALS, ENTITY_MODEL},
        {ENTITY_SHADER, ENTITY_MODEL},   {ENTITY_CLIP, ENTITY_MODEL},
        {ENTITY_NODES, ENTITY_MODEL},    {ENTITY_SPEED, ENTITY_MODEL},
        {ENTITY_OFFSET, ENTITY_MODEL},   {ENTITY_MORPHS, ENTITY_MODEL},
        {ENTITY_LOOP, ENTITY_CLIP}};
    for (size_t i = 0; i < KILN_COUNT_OF(needs); i++) {
        const tree_node *key = keys[needs[i][0]].key;
        bool is_met = keys[needs[i][1]].key || (needs[i][1] == ENTITY_MODEL &&
                                                (keys[ENTITY_SHAPE].key || keys[ENTITY_MESH].key));
        if (key && !is_met) {
            kiln_warn_about(r->ctx, KILN_WARNING_DROPPED, kiln_tree_place(&r->file, key), key->text,
                            1, "\"%s\" does nothing on an entity without a \"%s\"", key->text,
                            kiln_yaml_entity_keys[needs[i][1]]);
        }
    }
}

/* An entity that keyframes move goes on facing its point. */
static bool add_aim(scene_reader *r, const scene_entity *entity)
{
    const tree_entry *keys = entity->keys;
    kiln_aim aim = {.node = entity->node, .target = KILN_NONE};
    if (looks_at_entity(keys) && keys[ENTITY_SPIN].value) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED,
                         kiln_tree_place(&r->file, keys[ENTITY_SPIN].key),
                         "\"spin\" does not go with looking at an entity; give it to a child");
    }
    if (looks_at_entity(keys)) {
        return KILN_APPEND(&r->ctx->scratch, &r->aims,
                           (pending_aim){entity->node, keys[ENTITY_LOOK_AT].value});
    }
    if (!keys[ENTITY_LOOK_AT].value || !keys[ENTITY_KEYFRAMES].value || keys[ENTITY_SPIN].value) {
        return true;
    }
    return kiln_tree_vector(&r->file, keys[ENTITY_LOOK_AT], &aim.point) &&
           KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->aims, aim);
}

bool kiln_yaml_add_entity(scene_reader *r, scene_entity *entity, uint32_t parent)
{
    const tree_entry *keys = entity->keys;
    entity->clip = KILN_NONE;
    if (!kiln_tree_is(&r->file, keys[ENTITY_NAME], TREE_TEXT, "a word") ||
        !kiln_append_node(r->ctx, r->scene, kiln_yaml_entity_name(keys), parent, &entity->node)) {
        return false;
    }
    warn_of_unused_keys(r, keys);
    return kiln_tree_flag(&r->file, keys[ENTITY_HIDDEN], &r->scene->nodes[entity->node].hidden) &&
           kiln_yaml_read_transform(r, keys, &r->scene->nodes[entity->node].transform) &&
           (!keys[ENTITY_CAMERA].value || kiln_yaml_add_camera(r, entity)) &&
           (!keys[ENTITY_LIGHT].value || kiln_yaml_add_light(r, entity)) &&
           kiln_yaml_add_sound(r, keys[ENTITY_SOUND], entity->node) && read_motion(r, entity) &&
           add_aim(r, entity) && kiln_yaml_place_model(r, entity) &&
           (!keys[ENTITY_KEYFRAMES].value || kiln_yaml_add_keyframes(r, entity));
}

static void warn_of_missing_target(scene_reader *r, const tree_node *name)
{
    enum { MAX_OFFERED = 1000, OFFER_COST = 64 };
    kiln_suggestion best = {.typed = name->text};
    for (size_t i = 0; i < r->entity_nodes.count && i < MAX_OFFERED; i++) {
        kiln_offer(&best, r->scene->nodes[r->entity_nodes.items[i]].name);
        r->generated += OFFER_COST;
    }
    kiln_warn_about(r->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_tree_place(&r->file, name),
                    name->text, 1, "there is no entity \"%.200s\" to look at%s", name->text,
                    best.text);
}

/* Keys are a parent and a name. The parent KILN_NONE has the first entity of each name as well. */
static uint32_t *name_slot(scene_reader *r, kiln_table *names, uint32_t parent, const char *name)
{
    const char *key = kiln_format_text(&r->ctx->scratch, "%u %s", parent, name);
    return key ? kiln_table_at(&r->ctx->scratch, names, kiln_span_of(key)) : NULL;
}

static bool index_names(scene_reader *r, kiln_table *names)
{
    const size_t count = r->entity_nodes.count;
    for (size_t i = 0; i < 2 * count; i++) {
        const uint32_t node = r->entity_nodes.items[i < count ? i : i - count];
        const kiln_node *each = &r->scene->nodes[node];
        uint32_t *slot = name_slot(r, names, i < count ? each->parent : KILN_NONE, each->name);
        if (!slot) {
            return false;
        }
        *slot = *slot == KILN_NONE ? node : *slot;
    }
    return true;
}

/* A sibling wins over other entities of its name, so each instance of a prefab finds its own. */
static bool resolve_aim(scene_reader *r, kiln_table *names, pending_aim pending)
{
    kiln_aim aim = {.node = pending.node, .target = KILN_NONE};
    for (size_t i = 0; i < 2 && aim.target == KILN_NONE; i++) {
        const uint32_t *slot = name_slot(r, names, i ? KILN_NONE : r->scene->nodes[aim.node].parent,
                                         pending.target->text);
        if (!slot) {
            return false;
        }
        aim.target = *slot == aim.node ? KILN_NONE : *slot;
    }
    if (aim.target == KILN_NONE) {
        warn_of_missing_target(r, pending.target);
        return kiln_yaml_charge(r, pending.target, 0);
    }
    return KILN_APPEND(kiln_scene_arena(r->scene), &r->runtime->aims, aim);
}

bool kiln_yaml_resolve_aims(scene_reader *r)
{
    kiln_table names = {0};
    bool ok = !r->aims.count || index_names(r, &names);
    for (size_t i = 0; ok && i < r->aims.count; i++) {
        ok = resolve_aim(r, &names, r->aims.items[i]);
    }
    if (!ok || !r->runtime->aims.count) {
        return ok;
    }
    /* The rest pose faces where the targets start. */
    kiln_pose *pose =
        kiln_yaml_charge(r, NULL, kiln_aiming_cost(r->scene)) ? kiln_pose_create(r->scene) : NULL;
    if (!pose) {
        return false;
    }
    kiln_aim_nodes(r->runtime, pose);
    for (size_t i = 0; i < r->runtime->aims.count; i++) {
        const uint32_t node = r->runtime->aims.items[i].node;
        memcpy(r->scene->nodes[node].transform.rotation, pose->local[node].rotation,
               sizeof pose->local->rotation);
    }
    kiln_pose_free(pose);
    return true;
}
