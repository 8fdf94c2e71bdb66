/* The menu bar. Most of its items come from the table of commands. */
#include "compose/yaml_text.h"
#include "panels/panels.h"

static void draw_recent_files(viewer *self)
{
    char chosen[FILENAME_MAX] = "";
    if (!self->recent.count || !ui_begin_menu("Recent files")) {
        return;
    }
    for (size_t i = 0; i < self->recent.count; i++) {
        if (ui_menu_item(self->recent.paths[i], NULL, false, true)) {
            memcpy(chosen, self->recent.paths[i], sizeof chosen);
        }
    }
    ui_end_menu();
    if (*chosen) {
        leave_document(self, OPEN_FILE, chosen);
    }
}

/* On the ground below the middle of the view, at a round number. */
static kiln_vec3 place_to_add(const viewer *self)
{
    const double step = fmin(pow(10, floor(log10(self->camera.distance / 4))), 1) / 2;
    return (kiln_vec3){step * nearbyint(self->camera.target.x / step), 0,
                       step * nearbyint(self->camera.target.z / step)};
}

static void put_vector(kiln_buffer *keys, const char *key, kiln_vec3 value)
{
    const double rounded[] = {nearbyint(1000 * value.x) / 1000, nearbyint(1000 * value.y) / 1000,
                              nearbyint(1000 * value.z) / 1000};
    kiln_put_text(keys, ", ");
    kiln_put_text(keys, key);
    kiln_put_text(keys, ": ");
    kiln_put_yaml_numbers(keys, rounded, 3);
}

/* A new camera has the view that the user chose. */
static void show_added(viewer *self, bool is_added)
{
    self->shows_gizmo |= is_added;
    if (is_added && !kiln_tree_get(selected_entity(&self->world)->keys, "camera")) {
        reveal_selection(self);
    }
}

/* `value` is text, and `flow` is used if that is NULL. `degrees` may be NULL. */
static void add_placed(viewer *self, const char *flow, const char *value, kiln_vec3 position,
                       const kiln_vec3 *degrees)
{
    kiln_buffer keys = {.arena = &(kiln_arena){.budget = &self->budget}};
    kiln_put_text(&keys, flow);
    if (value) {
        kiln_put_yaml_text(&keys, value);
    }
    put_vector(&keys, "position", position);
    if (degrees) {
        put_vector(&keys, "rotation", *degrees);
    }
    kiln_put_char(&keys, '\0');
    const bool is_added = add_entity(&self->world, keys.failed ? NULL : keys.bytes.items);
    show_added(self, is_added);
    kiln_arena_free(keys.arena);
}

static void draw_add_menu(viewer *self)
{
    world *all = &self->world;
    const kiln_vec3 ground = place_to_add(self);
    const kiln_vec3 above = {ground.x, 3, ground.z};
    for (kiln_shape_kind shape = 0; kiln_shape_name(shape); shape++) {
        char label[32];
        snprintf(label, sizeof label, "%c%s", *kiln_shape_name(shape) - 'a' + 'A',
                 kiln_shape_name(shape) + 1);
        if (ui_menu_item(label, NULL, false, true)) {
            show_added(self, add_shape(all, kiln_shape_name(shape), ground));
        }
    }
    if (ui_menu_item("Model...", "Ctrl+I", false, true)) {
        open_dialog(self, IMPORT_DIALOG);
    }
    ui_separator();
    if (ui_menu_item("Point light", NULL, false, true)) {
        add_placed(self, "light: point", NULL, above, NULL);
    }
    if (ui_menu_item("Spot light", NULL, false, true)) {
        add_placed(self, "light: spot", NULL, above, &(kiln_vec3){-90, 0, 0});
    }
    if (ui_menu_item("Sun", NULL, false, true)) {
        add_placed(self, "light: sun", NULL, (kiln_vec3){-2, 4, 3}, NULL);
    }
    if (ui_menu_item("Camera, with this view", NULL, false, true)) {
        kiln_transform view;
        kiln_matrix_decompose(&self->view.camera_to_world, &view);
        const kiln_vec3 degrees = kiln_euler_degrees_of(kiln_quat_of(view.rotation));
        add_placed(self, "camera: {fov: 40}", NULL, kiln_vec3_of(view.translation), &degrees);
    }
    if (ui_menu_item("Group", NULL, false, true)) {
        add_placed(self, "name: group", NULL, ground, NULL);
    }
    const tree_node *prefabs = kiln_tree_get(all->outline->root, "prefabs");
    for (size_t i = 0; i < kiln_tree_size(prefabs); i++) {
        const char *name = kiln_tree_entry(prefabs, i).key->text;
        if (i == 0) {
            ui_separator();
        }
        if (ui_menu_item(name, "prefab", false, true)) {
            add_placed(self, "prefab: ", name, ground, NULL);
            break;
        }
    }
}

static void draw_snap_steps(viewer *self)
{
    static const char *const formats[] = {"move by %.3g m", "rotate by %.3g\xC2\xB0",
                                          "scale by %.3g"};
    for (size_t key = 0; key < TRANSFORM_KEY_COUNT; key++) {
        const ui_range range = {0.001, 1000, key == ROTATION ? 0.25 : 0.005};
        ui_small_number(formats[key], &self->snap_steps[key], range, 200 * self->scale);
    }
}

static void draw_channels(viewer *self)
{
    if (ui_begin_menu("Show")) {
        for (kiln_render_channel each = 0; each < KILN_SHOW_COUNT; each++) {
            if (ui_menu_item(kiln_render_channel_names[each], NULL, each == self->display.channel,
                             true)) {
                self->display.channel = each;
            }
        }
        ui_end_menu();
    }
    ui_small_number("exposure %+.1f", &self->display.exposure, (ui_range){-16, 16, 0.02},
                    200 * self->scale);
}

void draw_menus(viewer *self)
{
    static const struct {
        const char *label;
        void (*draw_rest)(viewer *self);
    } menus[] = {{"File", draw_recent_files},
                 {"Edit", draw_snap_steps},
                 {"Add", draw_add_menu},
                 {"View", draw_channels},
                 {"Play", NULL},
                 {"Help", NULL}};
    if (!ui_begin_menu_bar()) {
        return;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(menus); i++) {
        if (ui_begin_menu(menus[i].label)) {
            draw_command_menu(self, menus[i].label);
            if (menus[i].draw_rest) {
                menus[i].draw_rest(self);
            }
            ui_end_menu();
        }
    }
    ui_end_menu_bar();
}
