/* Edits of the selection's position, rotation and scale. */
#include "world/edits.h"

const char *const TRANSFORM_KEYS[] = {"position", "rotation", "scale"};

/* A key this near to the current time is changed, and no other added. */
static const double KEY_TIME_TOLERANCE = 0.02;

euler_transform euler_transform_of(const kiln_transform *transform)
{
    euler_transform out;
    memcpy(out.values[POSITION], transform->translation, sizeof transform->translation);
    memcpy(out.values[SCALE], transform->scale, sizeof transform->scale);
    kiln_vec3_store(kiln_euler_degrees_of(kiln_quat_of(transform->rotation)), out.values[ROTATION]);
    return out;
}

/* The list of the selection's keyframes, and its path from the entity. */
static const tree_node *find_keyframes(const world *self, yaml_path *path)
{
    const tree_node *keyframes = kiln_tree_get(selected_entity(self)->keys, "keyframes");
    bool is_map = keyframes && keyframes->kind == TREE_MAP;
    *path = is_map ? PATH_OF("keyframes", "keys") : PATH_OF("keyframes");
    return is_map ? kiln_tree_get(keyframes, "keys") : keyframes;
}

bool is_keyed(const world *self, size_t key)
{
    yaml_path path;
    const tree_node *list = find_keyframes(self, &path);
    for (size_t i = 0; self->selected_node == KILN_NONE && list && i < list->items.count; i++) {
        if (kiln_tree_get(list->items.items[i], TRANSFORM_KEYS[key])) {
            return true;
        }
    }
    return false;
}

/* What a clip or keyframes animate is edited from the current pose, and the rest from the file. */
static kiln_transform edited_transform(const world *self)
{
    const uint32_t node = selected_transform_node(self);
    const kiln_transform *posed = &self->pose->local[node];
    kiln_transform out =
        self->selected_node == KILN_NONE ? self->scene->nodes[node].transform : *posed;
    if (is_keyed(self, POSITION)) {
        memcpy(out.translation, posed->translation, sizeof out.translation);
    }
    if (is_keyed(self, ROTATION)) {
        memcpy(out.rotation, posed->rotation, sizeof out.rotation);
    }
    if (is_keyed(self, SCALE)) {
        memcpy(out.scale, posed->scale, sizeof out.scale);
    }
    return out;
}

/* Angles are shown as they are written, since several sets of them give the same rotation. */
euler_transform selected_transform(const world *self)
{
    const kiln_transform transform = edited_transform(self);
    euler_transform out = euler_transform_of(&transform);
    const tree_node *keys = selected_entity(self)->keys;
    if (self->selected_node != KILN_NONE) {
        keys = kiln_tree_get(kiln_tree_get(keys, "nodes"),
                             self->scene->nodes[self->selected_node].name);
    }
    double written[4];
    if (!is_keyed(self, ROTATION) &&
        kiln_tree_numbers(kiln_tree_get(keys, "rotation"), written) == 3) {
        memcpy(out.values[ROTATION], written, sizeof out.values[ROTATION]);
    }
    return out;
}

void round_off_noise(size_t key, double values[3])
{
    /* The scale of a joint comes from floats. */
    static const double NOISE[] = {[POSITION] = 1e-7, [ROTATION] = 1e-5, [SCALE] = 2e-5};
    const double size = kiln_length(kiln_vec3_of(values));
    for (size_t i = 0; i < 3; i++) {
        const double rounded = nearbyint(1000 * values[i]) / 1000 + 0.0; /* never -0 */
        const double unit = key == ROTATION ? 1 : key == SCALE ? fabs(values[i]) : fmin(size, 1);
        values[i] = fabs(rounded - values[i]) <= NOISE[key] * unit ? rounded : values[i];
    }
}

void write_transform_key(yaml_editor *editor, const yaml_path *path, size_t key,
                         const double values[3])
{
    const yaml_path target = path_with_key(path, TRANSFORM_KEYS[key]);
    const double tolerance = 1e-6 * fabs(values[0]);
    bool is_uniform = key == SCALE && fabs(values[0] - values[1]) <= tolerance &&
                      fabs(values[0] - values[2]) <= tolerance;
    if (key == ROTATION) {
        const yaml_path look_at = path_with_key(path, "look_at");
        yaml_remove(editor, &look_at);
    }
    yaml_set(editor, &target, yaml_numbers(editor, values, is_uniform ? 1 : 3));
}

/* Returns the path of the selection's list of keyframes, which is copied if it is a prefab's. */
static yaml_path own_keyframes(world *self, yaml_editor *editor)
{
    yaml_path relative;
    const kiln_entity *entity = selected_entity(self);
    const tree_node *list = find_keyframes(self, &relative);
    const yaml_path whole = path_with_key(&self->selection, "keyframes");
    if (list && !yaml_find(editor->file.root, &whole)) {
        yaml_set(editor, &whole, yaml_flow(editor, kiln_tree_get(entity->keys, "keyframes")));
    }
    return path_joined(&self->selection, &relative);
}

/* Fills in a scale that is one number. */
static bool read_three(const tree_node *map, const char *key, double out[4])
{
    const size_t count = kiln_tree_numbers(kiln_tree_get(map, key), out);
    if (count == 1) {
        out[1] = out[2] = out[0];
    }
    return count > 0;
}

static bool differs_after_rounding(size_t key, const double old[3], kiln_vec3 new, double out[3])
{
    kiln_vec3_store(new, out);
    round_off_noise(key, out);
    return kiln_length(kiln_subtract(kiln_vec3_of(old), kiln_vec3_of(out))) > 0;
}

void write_motion_in(world *self, yaml_editor *editor, const kiln_matrix *change,
                     const double growth[3])
{
    yaml_path relative;
    const tree_node *list = find_keyframes(self, &relative);
    double old[4];
    double new[3];
    if (read_three(selected_entity(self)->keys, "velocity", old) &&
        differs_after_rounding(POSITION, old, kiln_transform_vector(change, kiln_vec3_of(old)),
                               new)) {
        const yaml_path velocity = path_with_key(&self->selection, "velocity");
        yaml_set(editor, &velocity, yaml_numbers(editor, new, 3));
    }
    for (uint32_t i = 0; list && i < list->items.count; i++) {
        for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
            if (key == ROTATION || !read_three(list->items.items[i], TRANSFORM_KEYS[key], old)) {
                continue;
            }
            const kiln_vec3 moved =
                key == POSITION
                    ? kiln_transform_point(change, kiln_vec3_of(old))
                    : (kiln_vec3){old[0] * growth[0], old[1] * growth[1], old[2] * growth[2]};
            if (differs_after_rounding(key, old, moved, new)) {
                const yaml_path keys = own_keyframes(self, editor);
                const yaml_path path = path_with_index(&keys, i);
                write_transform_key(editor, &path, key, new);
            }
        }
    }
}

/* Returns the path of the selection's keyframe at the current time, which is added if need be. */
static yaml_path own_keyframe(world *self, yaml_editor *editor)
{
    const yaml_path path = own_keyframes(self, editor);
    const double time = timeline_time(self);
    const tree_node *list = yaml_find(editor->file.root, &path);
    const uint32_t count = list ? (uint32_t)list->items.count : 0;
    uint32_t previous = KILN_NONE;
    for (uint32_t i = 0; i < count; i++) {
        double each[4] = {0};
        kiln_tree_numbers(kiln_tree_get(list->items.items[i], "time"), each);
        if (fabs(each[0] - time) < KEY_TIME_TOLERANCE) {
            return path_with_index(&path, i);
        }
        previous = each[0] < time ? i : previous;
    }
    const char *seconds = yaml_numbers(editor, &(double){nearbyint(time * 1000) / 1000}, 1);
    yaml_insert(
        editor, &path, previous,
        (yaml_item){.flow = seconds ? kiln_format_text(&editor->ctx.scratch, "{time: %s}", seconds)
                                    : NULL});
    return path_with_index(&path, previous == KILN_NONE ? count : previous + 1);
}

/* A node that the file sets leaves the clip, so all of its pose is written. */
static void write_node_transform(world *self, yaml_editor *editor, const euler_transform *wanted)
{
    const kiln_entity *entity = selected_entity(self);
    const char *name = self->scene->nodes[self->selected_node].name;
    const tree_node *inherited = kiln_tree_get(entity->keys, "nodes");
    const yaml_path nodes = path_with_key(&self->selection, "nodes");
    const yaml_path path = path_with_key(&nodes, name);
    for (uint32_t n = entity->first_node; n < self->selected_node; n++) {
        if (strcmp(self->scene->nodes[n].name, name) == 0) {
            yaml_refuse(
                editor,
                "an earlier node of the model has the same name, so a scene cannot set this one");
        }
    }
    if (inherited && !yaml_find(editor->file.root, &nodes)) {
        yaml_set(editor, &nodes, yaml_flow(editor, inherited));
    }
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        write_transform_key(editor, &path, key, wanted->values[key]);
    }
}

static void write_transform(world *self, yaml_editor *editor, const euler_transform *wanted)
{
    const euler_transform old = selected_transform(self);
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        if (kiln_length(kiln_subtract(kiln_vec3_of(old.values[key]),
                                      kiln_vec3_of(wanted->values[key]))) == 0) {
            continue;
        }
        if (self->selected_node != KILN_NONE) {
            write_node_transform(self, editor, wanted);
            return;
        }
        const yaml_path path = is_keyed(self, key) ? own_keyframe(self, editor) : self->selection;
        self->is_playing &= !is_keyed(self, key);
        write_transform_key(editor, &path, key, wanted->values[key]);
    }
}

bool set_transform(world *self, const euler_transform *wanted, uint32_t group)
{
    yaml_editor editor;
    if (begin_edit(self, &editor) && self->selected != KILN_NONE) {
        write_transform(self, &editor, wanted);
    }
    return commit_edit(self, &editor, NULL, group);
}

bool change_transform(world *self, const transform_delta *delta, uint32_t group)
{
    const transform_delta change = *delta;
    yaml_editor editor;
    self->has_preview = false;
    update_pose(self);
    if (begin_edit(self, &editor) && self->selected != KILN_NONE) {
        kiln_transform transform = edited_transform(self);
        apply_delta(&transform, &change);
        euler_transform wanted = euler_transform_of(&transform);
        if (change.rotation.w == 1) {
            const euler_transform old = selected_transform(self);
            memcpy(wanted.values[ROTATION], old.values[ROTATION], sizeof old.values[ROTATION]);
        }
        write_transform(self, &editor, &wanted);
    }
    return commit_edit(self, &editor, NULL, group);
}

bool add_keyframe(world *self)
{
    yaml_editor editor;
    self->is_playing = false;
    if (begin_edit(self, &editor) && self->selected != KILN_NONE) {
        const kiln_entity *entity = selected_entity(self);
        const euler_transform now = euler_transform_of(&self->pose->local[entity->node]);
        const yaml_path path = own_keyframe(self, &editor);
        for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
            if (key != ROTATION || !kiln_tree_get(entity->keys, "look_at")) {
                write_transform_key(&editor, &path, key, now.values[key]);
            }
        }
    }
    return commit_edit(self, &editor, NULL, 0);
}
