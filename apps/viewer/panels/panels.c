/* The window's layout: the side panel, the timeline, and what floats over the picture. */
#include "panels/panels.h"

enum { MAX_SHOWN_FAULTS = 3, MAX_SHOWN_COMPLETIONS = 6, MIN_PANEL_WIDTH = 200, MARGIN = 8 };

static const char *const MOUSE_HELP[][2] = {
    {"Drag", "Orbit; with Shift or the middle button, pan"},
    {"Wheel", "Zoom"},
    {"Click", "Select; again for a part of a prefab"},
    {"Gizmo", "Arrows move, rings rotate, squares scale"},
    {"Ctrl", "Snaps a drag; Esc cancels it"},
    {"Right drag", "Move along the ground; with Shift, up"},
    {"Arrow keys", "Move by a step; Page Up and Down lift"},
    {"Outline", "Drag a row onto its new parent, or a joint"},
    {"Numbers", "Drag, or Ctrl+click to type"},
    {"Keys", "Each menu item shows its key"}};

static bool has_banner(const viewer *self)
{
    return self->world.document.conflict.data ||
           (find_overkill_scene(&self->world) && !self->hides_panel && self->shows_gizmo);
}

static bool has_timeline(const viewer *self)
{
    const kiln_entity *entity = selected_entity(&self->world);
    return !self->hides_panel && (world_duration(&self->world) > 0 ||
                                  (entity && kiln_tree_get(entity->keys, "keyframes")));
}

void lay_out_window(viewer *self)
{
    const float bar = ui_row_height() + 2 * MARGIN * self->scale;
    glfwGetWindowSize(self->window, &self->size[0], &self->size[1]);
    self->panel_width =
        fmaxf(fminf(self->panel_width, 0.7F * (float)self->size[0]), MIN_PANEL_WIDTH * self->scale);
    window_layout *layout = &self->layout;
    layout->left = self->hides_panel ? 0 : nearbyintf(self->panel_width);
    layout->top = self->hides_panel ? 0 : nearbyintf(ui_row_height());
    layout->width = fmaxf((float)self->size[0] - layout->left, 1);
    layout->height = fmaxf((float)self->size[1] - layout->top, 1);
    layout->banner_height = has_banner(self) ? bar + ui_row_height() : 0;
    layout->timeline_height = has_timeline(self) ? bar : 0;
}

static void draw_import_box(viewer *self)
{
    char path[FILENAME_MAX];
    ui_path_box box = {.text = self->import_path,
                       .size = sizeof self->import_path,
                       .hint = "Import: type a path (I)",
                       .spare_width = 72 * self->scale,
                       .takes_focus = self->wants_path,
                       .complete = complete_path};
    self->wants_path = false;
    if (ui_edit_path(&box) && *plain_path(self->import_path, path)) {
        if (kiln_os_is_file(path)) {
            add_file(self, path);
            self->import_path[0] = '\0';
        } else {
            post_notice(&self->world, "%s: there is no such file", path);
        }
    }
    ui_same_line();
    if (ui_button("Browse")) {
        open_dialog(self, IMPORT_DIALOG);
    }
    if (!box.is_active || !self->import_path[0]) {
        free_listing(&self->completions);
        return;
    }
    list_completions(&self->completions, self->import_path);
    for (size_t i = 0; i < self->completions.names.count && i < MAX_SHOWN_COMPLETIONS; i++) {
        ui_inline_text(UI_FAINT, "%s%s", self->completions.names.items[i],
                       i ? "" : "   (Tab completes)");
    }
}

static void draw_side_panel(viewer *self)
{
    const window_layout *layout = &self->layout;
    outline_state *outline = &self->outline;
    ui_begin_panel("side", (ui_area){0, layout->top, layout->left, layout->height, {0, 0}},
                   UI_DOCKED);
    ui_edge_handle((ui_area){layout->left, layout->top, 5 * self->scale, layout->height, {0, 0}},
                   &self->panel_width);
    draw_import_box(self);
    outline->height = outline->height > 0 ? outline->height : layout->height / 4;
    outline->height = fmaxf(fminf(outline->height, 0.8F * layout->height), 2 * ui_row_height());
    ui_begin_region("outline", outline->height, true);
    draw_outline(self);
    ui_end_region();
    ui_divider(&outline->height);
    ui_begin_region("inspector", 0, false);
    draw_inspector(self);
    ui_end_region();
    ui_end_panel();
}

static void draw_timeline(viewer *self)
{
    world *all = &self->world;
    const window_layout *layout = &self->layout;
    const double rate = frame_rate(all);
    double time = timeline_time(all);
    char caption[96];
    ui_begin_panel(
        "timeline",
        (ui_area){
            layout->left, (float)self->size[1], layout->width, layout->timeline_height, {0, 1}},
        UI_DOCKED);
    all->is_playing ^= ui_icon_button(all->is_playing ? UI_PAUSE : UI_PLAY);
    for (int step = -1; step <= 1; step += 2) {
        ui_same_line();
        if (ui_icon_button(step < 0 ? UI_STEP_BACK : UI_STEP_FORWARD)) {
            step_frames(all, step);
        }
    }
    ui_same_line();
    snprintf(caption, sizeof caption, "frame %.0f of %.0f      %.2f s", floor(time * rate + 1e-6),
             nearbyint(world_duration(all) * rate), time);
    if (ui_timeline(&time, timeline_length(all), caption, -60 * self->scale)) {
        all->is_playing = false;
        seek_world(all, nearbyint(time * rate) / rate);
    }
    ui_same_line();
    ui_small_number("%.2f\xC3\x97", &all->speed, (ui_range){0.05, 4, 0.01}, -1);
    ui_tooltip("Speed of playing");
    ui_end_panel();
}

static void draw_banner(viewer *self)
{
    world *all = &self->world;
    const window_layout *layout = &self->layout;
    ui_begin_panel(
        "banner",
        (ui_area){layout->left, layout->top, layout->width, layout->banner_height, {0, 0}},
        UI_DOCKED);
    if (all->document.conflict.data) {
        ui_inline_text(UI_WARNING,
                       "The file has changed on disk, in lines that you have edited here.");
        if (ui_button("Save mine, and back up the file")) {
            save_document(all, NULL);
        }
        ui_same_line();
        if (ui_button("Load the file (can be undone)")) {
            take_conflicting_file(all);
        }
    } else {
        ui_inline_text(UI_PLAIN,
                       "The entities of an Overkill scene can be edited once it is converted.");
        if (ui_button("Convert to a .yaml scene beside it")) {
            convert_overkill_scene(all);
        }
    }
    ui_end_panel();
}

static const char *hint_of(const viewer *self)
{
    if (!is_idle(&self->world)) {
        return "Loading...";
    }
    if (self->is_freelook) {
        return "Freelook. Space gives the pointer back.";
    }
    return self->world.outline->entities.count
               ? ""
               : "Drop a model here, press Ctrl+O to open one, or use the Add menu.";
}

static void draw_messages(const viewer *self)
{
    const world *all = &self->world;
    const kiln_warning *faults[MAX_SHOWN_FAULTS];
    size_t count = 0;
    for (uint32_t i = 0; i < all->scene->warning_count && count < MAX_SHOWN_FAULTS; i++) {
        faults[count] = &all->scene->warnings[i];
        count += is_fault(all, faults[count]);
    }
    if (!count && !all->error.status && !all->notice[0] && !*hint_of(self)) {
        return;
    }
    const float margin = MARGIN * self->scale;
    const ui_area area = {self->layout.left + margin,
                          (float)self->size[1] - self->layout.timeline_height - margin,
                          fmaxf(self->layout.width - 2 * margin, 1),
                          0,
                          {0, 1}};
    ui_begin_panel("messages", area, UI_CAPTION);
    if (all->error.status) {
        ui_text(UI_ERROR, "%s", all->error.message);
    }
    for (size_t i = 0; i < count; i++) {
        ui_text(UI_ERROR, "%s: %s", faults[i]->place, faults[i]->text);
    }
    if (all->notice[0]) {
        ui_text(kiln_span_starts(kiln_span_of(all->notice), "Saved ") ||
                        kiln_span_starts(kiln_span_of(all->notice), "Wrote ")
                    ? UI_PLAIN
                    : UI_WARNING,
                "%s", all->notice);
    }
    if (*hint_of(self)) {
        ui_text(UI_FAINT, "%s", hint_of(self));
    }
    ui_end_panel();
}

static void draw_help(const viewer *self)
{
    const float margin = MARGIN * self->scale;
    ui_begin_panel(
        "help",
        (ui_area){
            (float)self->size[0] - margin, self->layout.top + margin, 460 * self->scale, 0, {1, 0}},
        UI_CAPTION);
    for (size_t i = 0; i < KILN_COUNT_OF(MOUSE_HELP); i++) {
        ui_value(MOUSE_HELP[i][0], "%s", MOUSE_HELP[i][1]);
    }
    ui_end_panel();
}

void draw_panels(viewer *self)
{
    if (self->layout.left > 0) {
        draw_menus(self);
        draw_side_panel(self);
    }
    if (self->layout.timeline_height > 0) {
        draw_timeline(self);
    }
    if (self->layout.banner_height > 0) {
        draw_banner(self);
    }
    draw_messages(self);
    if (self->shows_help) {
        draw_help(self);
    }
    draw_dialog(self);
}
