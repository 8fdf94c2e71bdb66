/* The side panel, and what floats over the picture: errors, the help and the menu. */
#include "viewer.h"

#include <stdlib.h>

enum { MAX_SHOWN_FAULTS = 3 };

static const char HELP[] = "Left drag         orbit\n"
                           "Shift + left drag pan\n"
                           "Wheel             zoom\n"
                           "F                 frame the selection\n"
                           "R                 spin around it\n"
                           "Space             freelook: mouse, W A S D, Q E\n"
                           "Tab               the scene's cameras\n\n"
                           "Click             select\n"
                           "Right drag        move it; with Shift, up and down\n"
                           "Arrows, Page keys move it\n"
                           "Delete            remove it\n"
                           "I                 type a path to import\n\n"
                           "P                 play or pause\n"
                           ", .               step a frame\n"
                           "[ ]               change the clip\n\n"
                           "1 2 3 4           reload shaders, materials, models, scene\n"
                           "Z B N G           wireframe, bones, normals, grid\n"
                           "L + -             ambient light\n"
                           "T                 hide the panel\n"
                           "F12               screenshot; with Shift, the window\n"
                           "Esc               menu";

/* Paths are often pasted with the quotes that a file manager put around them. */
static const char *plain_path(const char *typed, char out[FILENAME_MAX])
{
    kiln_span path = kiln_span_trim(kiln_span_of(typed));
    if (path.size > 1 && strchr("\"'", path.data[0]) && path.data[path.size - 1] == path.data[0]) {
        path = (kiln_span){path.data + 1, path.size - 2};
    }
    const char *home = kiln_span_starts(path, "~/") ? getenv("HOME") : NULL;
    path = kiln_span_from(path, home != NULL);
    snprintf(out, FILENAME_MAX, "%s%.*s", home ? home : "", (int)path.size, path.data);
    return out;
}

static void draw_models(viewer *self)
{
    world *all = &self->world;
    char path[FILENAME_MAX];
    if (ui_path_box("Import", self->import_path, sizeof self->import_path, self->wants_path)) {
        import_file(all, plain_path(self->import_path, path));
        self->import_path[0] = '\0';
    }
    self->wants_path = false;
    if (ui_path_box("Export", self->export_path, sizeof self->export_path, false)) {
        /* A scene opens with its first camera by itself. */
        export_world(all, plain_path(self->export_path, path),
                     self->scene_camera == 1 && find_scene_file(all) ? NULL
                                                                     : &self->view.placement);
    }
    for (kiln_shape_kind shape = 0; shape < KILN_SHAPE_COUNT; shape++) {
        if (shape % 3) {
            ui_same_line();
        }
        snprintf(path, sizeof path, "+ %s", kiln_shape_name(shape));
        if (ui_button(path)) {
            add_shape(all, shape);
        }
    }
    for (size_t i = 0; i < all->actors.count; i++) {
        actor *each = all->actors.items[i];
        const char *waiting = each->scene ? "" : " (loading)";
        snprintf(path, sizeof path, "%s%s", each->name, each->error.status ? " (error)" : waiting);
        if (!each->is_removed && ui_choice(i, path, each == all->selected)) {
            select_actor(all, each, KILN_NONE);
        }
    }
}

static void draw_look(viewer *self)
{
    ui_checkbox("wireframe", &self->look.wireframe);
    ui_same_line();
    ui_checkbox("skeleton", &self->look.skeleton);
    ui_same_line();
    ui_checkbox("normals", &self->look.normals);
    ui_checkbox("grid", &self->look.grid);
    ui_same_line();
    ui_checkbox("spin", &self->spins);
    ui_same_line();
    ui_checkbox("ambient light", &self->look.has_ambient);
    ui_slider("ambient", &self->look.ambient, 0, 4, "%.2f");
}

static void draw_messages(const viewer *self, ui_area area)
{
    const world *all = &self->world;
    ui_begin_panel("messages", area, false);
    for (size_t i = 0; i < all->actors.count; i++) {
        const actor *each = all->actors.items[i];
        if (each->error.status && !each->is_removed) {
            ui_text(UI_ERROR, "%s", each->error.message);
        }
        for (uint32_t k = 0, shown = 0; each->scene && k < each->scene->warning_count; k++) {
            const kiln_warning *warning = &each->scene->warnings[k];
            if (is_fault(each->scene, warning) && shown++ < MAX_SHOWN_FAULTS) {
                ui_text(UI_ERROR, "%s: %s", warning->place, warning->text);
            }
        }
    }
    if (all->notice[0]) {
        ui_text(UI_WARNING, "%s", all->notice);
    }
    const char *hint = all->actors.count ? "H lists the keys."
                                         : "Drop a model here, or press I and type its path.";
    ui_text(UI_FAINT, "%s%s", all->load ? "Loading... " : "",
            self->is_freelook ? "Freelook. Space gives the pointer back." : hint);
    ui_end_panel();
}

static void draw_menu(viewer *self, ui_area area)
{
    ui_begin_panel("menu", area, true);
    ui_text(UI_PLAIN, "Paused");
    if (ui_button("Resume")) {
        set_paused(self, false);
    }
    ui_same_line();
    if (ui_button(" Exit ")) {
        glfwSetWindowShouldClose(self->window, GLFW_TRUE);
    }
    ui_end_panel();
}

void draw_panels(viewer *self)
{
    float left = self->panel_width;
    float width = (float)self->size[0] - left;
    float height = (float)self->size[1];
    if (left > 0) {
        ui_begin_panel("side", (ui_area){.width = left, .height = height}, true);
        draw_models(self);
        if (ui_section("View", false)) {
            draw_look(self);
        }
        if (self->world.selected && self->world.selected->scene) {
            draw_inspector(self, self->world.selected);
        }
        ui_end_panel();
    }
    draw_messages(self, (ui_area){left, height, width, 0, {0, 1}});
    if (self->is_paused) {
        draw_menu(self,
                  (ui_area){left + width / 2, height / 2, 124 * self->scale, 0, {0.5F, 0.5F}});
    } else if (self->shows_help) {
        float help_width = fminf(430 * self->scale, left + width);
        ui_begin_panel("help", (ui_area){left + width, 0, help_width, 0, {1, 0}}, false);
        ui_text(UI_PLAIN, "%s", HELP);
        ui_end_panel();
    }
}
