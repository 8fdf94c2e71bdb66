/* The values of the selection, or of the scene while nothing is selected. */
#include "panels/panels.h"

enum { MAX_LISTED = 1000 };

static const float WHITE[4] = {1, 1, 1, 1};

static const char *entity_name(const world *all, uint32_t entity)
{
    return all->scene->nodes[entity_at(all, entity)->node].name;
}

static const tree_node *own_value(const viewer *self, const char *key)
{
    return kiln_tree_get(selected_entity(&self->world)->keys, key);
}

static void draw_name(viewer *self)
{
    const char *typed =
        ui_text_box("name", entity_name(&self->world, self->world.selected), "", self->wants_name);
    if (typed) {
        queue_text(self, SET_NAME, (yaml_path){0}, typed);
    }
}

static void draw_parent(viewer *self)
{
    const world *all = &self->world;
    const kiln_entity *entity = selected_entity(all);
    uint32_t chosen = entity->parent;
    if (entity->part || all->outline->entities.count < 2 ||
        !ui_begin_choice(
            "parent", entity->parent == KILN_NONE ? "(none)" : entity_name(all, entity->parent))) {
        return;
    }
    chosen = ui_option(KILN_NONE, "(none)", entity->parent == KILN_NONE) ? KILN_NONE : chosen;
    for (uint32_t i = 0; i < all->outline->entities.count && i < MAX_LISTED; i++) {
        if ((i < all->selected || i >= entity->end) &&
            ui_option(i, entity_name(all, i), i == entity->parent)) {
            chosen = i;
        }
    }
    ui_end_choice();
    if (chosen != entity->parent) {
        queue_edit(self, &(field_edit){.action = SET_PARENT, .parent = chosen, .joint = KILN_NONE});
    }
}

static void draw_joint(viewer *self)
{
    const world *all = &self->world;
    const kiln_entity *entity = selected_entity(all);
    const kiln_entity *parent = entity_at(all, entity->parent);
    const uint32_t current =
        own_value(self, "joint") ? all->scene->nodes[entity->node].parent : KILN_NONE;
    if (!parent || parent->node_count < 2 ||
        !ui_begin_choice("joint",
                         current == KILN_NONE ? "(none)" : own_value(self, "joint")->text)) {
        return;
    }
    uint32_t chosen = ui_option(KILN_NONE, "(none)", current == KILN_NONE) ? KILN_NONE : current;
    for (uint32_t n = parent->first_node;
         n < parent->first_node + parent->node_count && n < parent->first_node + MAX_LISTED; n++) {
        chosen = ui_option(n, all->scene->nodes[n].name, n == current) ? n : chosen;
    }
    ui_end_choice();
    if (chosen != current) {
        queue_edit(self,
                   &(field_edit){.action = SET_PARENT, .parent = entity->parent, .joint = chosen});
    }
}

static void draw_transform(viewer *self)
{
    const world *all = &self->world;
    const double speeds[] = {[POSITION] = pow(10, floor(log10(self->camera.distance / 400))),
                             [ROTATION] = 0.5,
                             [SCALE] = 0.005};
    euler_transform value = selected_transform(all);
    bool has_changed = false;
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        has_changed |= ui_numbers(TRANSFORM_KEYS[key], value.values[key], 3,
                                  (ui_range){-1e12, 1e12, speeds[key]});
    }
    if (has_changed) {
        queue_edit(self, &(field_edit){.action = SET_TRANSFORM, .transform = value});
    }
}

/* By node, because a scene file keeps meshes that its entities have replaced. */
static void draw_statistics(const world *all)
{
    const kiln_entity *entity = selected_entity(all);
    const kiln_scene *scene = all->scene;
    const kiln_aabb bounds = entity_bounds(all, all->selected);
    const kiln_vec3 size = kiln_subtract(bounds.max, bounds.min);
    const uint32_t end = entity && entity->end < all->outline->entities.count
                             ? entity_at(all, entity->end)->node
                             : scene->node_count;
    size_t vertices = 0;
    size_t triangles = 0;
    for (uint32_t n = entity ? entity->node : 0; n < end; n++) {
        const kiln_mesh *mesh = scene->nodes[n].mesh == KILN_NONE
                                    ? &(kiln_mesh){0}
                                    : &scene->meshes[scene->nodes[n].mesh];
        vertices += mesh->vertex_count;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            triangles += mesh->primitives[i].topology == KILN_TRIANGLES
                             ? mesh->primitives[i].index_count / 3
                             : 0;
        }
    }
    if (vertices && !kiln_aabb_is_empty(bounds)) {
        ui_value("size", "%.3g \xC3\x97 %.3g \xC3\x97 %.3g m", size.x, size.y, size.z);
        ui_value("triangles", "%zu, of %zu vertices", triangles, vertices);
    }
}

static void draw_placement(viewer *self)
{
    const tree_node *look_at = own_value(self, "look_at");
    draw_transform(self);
    draw_statistics(&self->world);
    if (look_at && look_at->kind == TREE_LIST) {
        vector_field(self, "look_at", PATH_OF("look_at"), 0.01);
    } else if (look_at || own_value(self, "camera") || own_value(self, "light")) {
        text_field(self, "look_at", PATH_OF("look_at"), "an entity's name");
    }
}

static void draw_light(viewer *self)
{
    static const char *const types[] = {"point", "spot", "sun", NULL};
    const kiln_scene *scene = self->world.scene;
    const kiln_light_kind kind =
        scene->lights[scene->nodes[selected_entity(&self->world)->node].light].kind;
    choice_field(self, "type", PATH_OF("light", "type"), types[kind], types);
    color_field(self, "color", PATH_OF("light", "color"), WHITE);
    number_field(self, "intensity", PATH_OF("light", "intensity"), 1, POSITIVE_RANGE(0.01));
    if (kind != KILN_LIGHT_DIRECTIONAL) {
        number_field(self, "reach", PATH_OF("light", "reach"), 10, (ui_range){0.001, 1e9, 0.05});
    }
    if (kind == KILN_LIGHT_SPOT) {
        number_field(self, "angle", PATH_OF("light", "angle"), 60, (ui_range){1, 180, 0.25});
    }
}

static void draw_camera(viewer *self)
{
    if (kiln_tree_get(own_value(self, "camera"), "height")) {
        number_field(self, "height", PATH_OF("camera", "height"), 1, (ui_range){0.001, 1e9, 0.02});
    } else {
        number_field(self, "fov", PATH_OF("camera", "fov"), 45, (ui_range){1, 179, 0.25});
    }
    number_field(self, "near", PATH_OF("camera", "near"), 0.1, (ui_range){0.001, 1e9, 0.005});
    number_field(self, "far", PATH_OF("camera", "far"), 1000, (ui_range){0.001, 1e9, 1});
}

static void draw_clips(viewer *self)
{
    const kiln_entity *entity = selected_entity(&self->world);
    const kiln_clip_summary *clips = entity->model->clips;
    uint32_t chosen = entity->clip;
    if (ui_begin_choice("clip", chosen == KILN_NONE ? "(rest pose)" : clips[chosen].name)) {
        chosen = ui_option(KILN_NONE, "(rest pose)", chosen == KILN_NONE) ? KILN_NONE : chosen;
        for (uint32_t i = 0; i < entity->model->clip_count; i++) {
            chosen = ui_option(i, *clips[i].name ? clips[i].name : "(no name)", i == entity->clip)
                         ? i
                         : chosen;
        }
        ui_end_choice();
    }
    if (chosen != entity->clip) {
        queue_edit(self, &(field_edit){.action = SET_CLIP, .clip = chosen});
    }
    if (chosen == KILN_NONE) {
        return;
    }
    ui_value("length", "%.2f s, %.0f frames at %.0f fps", clips[chosen].duration,
             clips[chosen].duration * clips[chosen].frame_rate, clips[chosen].frame_rate);
    number_field(self, "speed", PATH_OF("speed"), 1, POSITIVE_RANGE(0.01));
    number_field(self, "offset", PATH_OF("offset"), 0, (ui_range){-1e6, 1e6, 0.01});
    flag_field(self, "loop", PATH_OF("loop"), true);
}

/* Several meshes may have a morph of one name, and one slider sets them all. */
static void draw_morphs(viewer *self)
{
    const world *all = &self->world;
    const kiln_entity *entity = selected_entity(all);
    kiln_arena arena = {.budget = &self->budget};
    kiln_table seen = {0};
    for (uint32_t node = entity->first_node; node < entity->first_node + entity->node_count;
         node++) {
        const uint32_t mesh = all->scene->nodes[node].mesh;
        for (uint32_t m = 0; mesh != KILN_NONE && m < all->scene->meshes[mesh].morph_count; m++) {
            const char *name = all->scene->meshes[mesh].morphs[m].name;
            uint32_t *mark = kiln_table_at(&arena, &seen, kiln_span_of(name));
            if (mark && *mark == KILN_NONE) {
                *mark = 0;
                number_field(self, name, PATH_OF("morphs", name), all->pose->morph_weights[node][m],
                             UNIT_RANGE);
            }
        }
    }
    kiln_arena_free(&arena);
}

static bool has_morphs(const world *all)
{
    const kiln_entity *entity = selected_entity(all);
    for (uint32_t i = 0; i < entity->node_count; i++) {
        const uint32_t mesh = all->scene->nodes[entity->first_node + i].mesh;
        if (mesh != KILN_NONE && all->scene->meshes[mesh].morph_count) {
            return true;
        }
    }
    return false;
}

static void draw_motion(viewer *self)
{
    world *all = &self->world;
    const tree_node *keyframes = own_value(self, "keyframes");
    const tree_node *keys =
        keyframes && keyframes->kind == TREE_MAP ? kiln_tree_get(keyframes, "keys") : keyframes;
    const yaml_path path = keys == keyframes ? PATH_OF("keyframes") : PATH_OF("keyframes", "keys");
    static const char *const easings[] = {"linear", "step", "in", "out", "in_out", NULL};
    if (!keyframes) {
        vector_field(self, "velocity", PATH_OF("velocity"), 0.01);
        vector_field(self, "spin", PATH_OF("spin"), 0.5);
    }
    for (uint32_t i = 0; keys && i < keys->items.count; i++) {
        const yaml_path key = path_with_index(&path, i);
        const tree_node *ease = kiln_tree_get(keys->items.items[i], "ease");
        double time[4] = {0};
        kiln_tree_numbers(kiln_tree_get(keys->items.items[i], "time"), time);
        ease = ease ? ease : kiln_tree_get(keyframes, "ease");
        ui_push_id(i);
        number_field(self, "key at", path_with_key(&key, "time"), 0, (ui_range){0, 3600, 0.01});
        choice_field(self, "then ease", path_with_key(&key, "ease"), ease ? ease->text : "linear",
                     easings);
        if (ui_button("Go to it")) {
            all->is_playing = false;
            seek_world(all, time[0]);
        }
        ui_same_line();
        if (ui_button("Remove")) {
            queue_edit(self,
                       &(field_edit){.action = REMOVE_KEY,
                                     .key = keys->items.count == 1 ? PATH_OF("keyframes") : key});
        }
        ui_separator();
        ui_pop_id();
    }
    if (ui_button("Add a keyframe at this time")) {
        queue_edit(self, &(field_edit){.action = SET_KEYFRAME});
    }
}

/* `key` is "sound" or "music". */
static void draw_sound(viewer *self, const char *key)
{
    const yaml_path whole = PATH_OF(key);
    const tree_node *value = selected_value(&self->world, &whole);
    const tree_node *file = value && value->kind == TREE_MAP ? kiln_tree_get(value, "file") : value;
    const char *typed =
        ui_text_box(key, file ? file->text : "", "a .wav, .ogg or .mp3 file", false);
    if (typed) {
        queue_text(self, *typed ? SET_TEXT : REMOVE_KEY,
                   *typed && file != value ? PATH_OF(key, "file") : whole, typed);
    }
    if (value) {
        number_field(self, "volume", PATH_OF(key, "volume"), 1, (ui_range){0, 10, 0.005});
        flag_field(self, "repeat", PATH_OF(key, "loop"), true);
    }
    if (value && strcmp(key, "sound") == 0) {
        number_field(self, "heard within", PATH_OF(key, "reach"), 10, (ui_range){0.001, 1e9, 0.05});
    }
}

static void draw_source(viewer *self)
{
    const char *shapes[16] = {0};
    const tree_node *model = own_value(self, "model");
    const yaml_path key = PATH_OF("model");
    for (size_t i = 0; i + 1 < KILN_COUNT_OF(shapes) && (!i || shapes[i - 1]); i++) {
        shapes[i] = kiln_shape_name((kiln_shape_kind)i);
    }
    if (own_value(self, "prefab")) {
        ui_value("prefab", "%s", own_value(self, "prefab")->text);
    }
    if (own_value(self, "shape")) {
        choice_field(self, "shape", PATH_OF("shape"), own_value(self, "shape")->text, shapes);
    } else if (model) {
        text_field(self, "model", model->kind == TREE_LIST ? path_with_index(&key, 0) : key, "");
    }
}

static void draw_entity_sound(viewer *self)
{
    draw_sound(self, "sound");
}

static void draw_entity(viewer *self)
{
    const kiln_model_summary *model = selected_entity(&self->world)->model;
    const struct {
        const char *label;
        void (*draw)(viewer *self);
        bool applies, starts_open;
    } sections[] = {{"Transform", draw_placement, true, true},
                    {"Light", draw_light, own_value(self, "light") != NULL, true},
                    {"Camera", draw_camera, own_value(self, "camera") != NULL, true},
                    {"Animation", draw_clips, model && model->clip_count, true},
                    {"Morphs", draw_morphs, has_morphs(&self->world), true},
                    {"Material", draw_materials, model && model->has_meshes, true},
                    {"Motion and keyframes", draw_motion, true, false},
                    {"Sound", draw_entity_sound, true, false}};
    draw_name(self);
    draw_source(self);
    draw_parent(self);
    draw_joint(self);
    flag_field(self, "hidden", PATH_OF("hidden"), false);
    for (size_t i = 0; i < KILN_COUNT_OF(sections); i++) {
        if (sections[i].applies && ui_section(sections[i].label, sections[i].starts_open)) {
            ui_push_id(i); /* a light and a material both have a "color" */
            sections[i].draw(self);
            ui_pop_id();
        }
    }
    draw_textures(self);
}

static void draw_node(viewer *self)
{
    const world *all = &self->world;
    const char *name = all->scene->nodes[all->selected_node].name;
    const yaml_path key = PATH_OF("nodes", name);
    ui_value("node", "%s", name);
    draw_transform(self);
    if (selected_value(all, &key) && ui_button("Follow the model again")) {
        queue_edit(self, &(field_edit){.action = REMOVE_KEY, .key = key});
    }
}

static void draw_sky(viewer *self)
{
    static const char *const bands[] = {"top", "horizon", "bottom"};
    const kiln_environment *environment = &kiln_runtime_of(self->world.scene)->environment;
    const yaml_path key = PATH_OF("sky");
    bool has_sky = selected_value(&self->world, &key) != NULL;
    if (ui_checkbox("sky", &has_sky)) {
        queue_text(self, has_sky ? SET_FLOW : REMOVE_KEY, key, "{}");
    }
    if (!has_sky) {
        color_field(self, "background", PATH_OF("background"), self->view.background);
        return;
    }
    for (size_t i = 0; environment->sky == KILN_GRADIENT_SKY && i < KILN_COUNT_OF(bands); i++) {
        const float *rgb = environment->sky_colors[i];
        color_field(self, bands[i], PATH_OF("sky", bands[i]), (float[]){rgb[0], rgb[1], rgb[2], 1});
    }
    text_field(self, "panorama", key, "an image's path");
}

static void draw_scene(viewer *self)
{
    draw_statistics(&self->world);
    draw_sky(self);
    flag_field(self, "shadows", PATH_OF("shadows"), true);
    number_field(self, "duration", PATH_OF("duration"), world_duration(&self->world),
                 (ui_range){0.1, 3600, 0.02});
    draw_sound(self, "music");
}

static void draw_warnings(const kiln_scene *scene)
{
    if (scene->warning_count && ui_section("Warnings", true)) {
        for (uint32_t i = 0; i < scene->warning_count; i++) {
            ui_text(UI_WARNING, "%s", scene->warnings[i].text);
        }
    }
}

void draw_inspector(viewer *self)
{
    const world *all = &self->world;
    if (all->selected != KILN_NONE) {
        (all->selected_node == KILN_NONE ? draw_entity : draw_node)(self);
    } else if (ui_section("Scene", true)) {
        draw_scene(self);
    }
    self->wants_name = false;
    draw_warnings(all->scene);
    make_queued_edits(self);
}
