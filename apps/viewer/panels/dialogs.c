/* The file browser, the question about unsaved work, and the pause menu. */
#include "panels/panels.h"

#include "base/os/conventions.h"

enum { FRAMES_TO_FOCUS = 3, BROWSER_WIDTH = 560, LISTED_ROWS = 11 };

static void start_browser(viewer *self, dialog_kind kind)
{
    file_browser *browser = &self->browser;
    const char *own = self->world.document.path;
    const kiln_span path = kiln_span_of(own ? own : "scene.yaml");
    const kiln_span stem = kiln_span_between(path.data, kiln_span_end(kiln_path_stem(path)));
    const kiln_span start =
        kind == OPEN_DIALOG || kind == IMPORT_DIALOG ? kiln_path_folder(path) : stem;
    const char *const endings[] = {[OPEN_DIALOG] = "",
                                   [IMPORT_DIALOG] = "",
                                   [SAVE_DIALOG] = ".yaml",
                                   [EXPORT_DIALOG] = ".glb"};
    free_listing(&browser->listing);
    *browser = (file_browser){.focus_frames = FRAMES_TO_FOCUS};
    snprintf(browser->path, sizeof browser->path, "%.*s%s", (int)start.size, start.data,
             endings[kind]);
}

void open_dialog(viewer *self, dialog_kind kind)
{
    if (kind >= OPEN_DIALOG) {
        start_browser(self, kind);
    }
    self->dialog = kind;
    self->cancels_dialog = false;
    self->dialog_key = 0;
    self->frames_due = FRAMES_TO_FOCUS + 1;
    capture_pointer(self);
}

static void close_dialog(viewer *self)
{
    open_dialog(self, NO_DIALOG);
}

static void cancel_dialog(viewer *self)
{
    self->leaving = STAY;
    close_dialog(self);
}

static void refuse_path(file_browser *browser, const char *message)
{
    snprintf(browser->message, sizeof browser->message, "%.255s", message);
    browser->focus_frames = FRAMES_TO_FOCUS;
}

static bool may_write(viewer *self, char path[FILENAME_MAX])
{
    file_browser *browser = &self->browser;
    const char *own = self->world.document.path;
    const kiln_span extension = kiln_path_extension(kiln_span_of(path));
    if (self->dialog == SAVE_DIALOG && !kiln_is_among(extension, "yaml yml")) {
        snprintf(path + strlen(path), FILENAME_MAX - strlen(path), ".yaml");
    }
    if (!kiln_os_is_file(path) || (own && kiln_os_same_file(own, path)) ||
        strcmp(path, browser->confirmed) == 0) {
        return true;
    }
    memcpy(browser->confirmed, path, sizeof browser->confirmed);
    refuse_path(browser, "That file exists. Confirm again to replace it.");
    return false;
}

/* Exporting to a scene file's extension is saving. */
static void write_file(viewer *self, const char *path)
{
    world *all = &self->world;
    bool saves = self->dialog == SAVE_DIALOG ||
                 kiln_is_among(kiln_path_extension(kiln_span_of(path)), "yaml");
    if (!(saves ? save_document(all, path) : export_model(all, path))) {
        refuse_path(&self->browser, all->notice);
        return;
    }
    close_dialog(self);
    if (saves) {
        add_recent_file(&self->recent, path);
        finish_leaving(self);
    }
}

static void accept_path(viewer *self)
{
    file_browser *browser = &self->browser;
    const dialog_kind kind = self->dialog;
    char path[FILENAME_MAX];
    plain_path(browser->path, path);
    if (!*path || kiln_os_is_folder(path)) {
        const size_t length = strlen(browser->path);
        snprintf(browser->path + length, sizeof browser->path - length, "%s",
                 length && !kiln_os_is_separator(browser->path[length - 1]) ? "/" : "");
        refuse_path(browser, "");
    } else if (kind == SAVE_DIALOG || kind == EXPORT_DIALOG) {
        if (may_write(self, path)) {
            write_file(self, path);
        }
    } else if (!kiln_os_is_file(path)) {
        refuse_path(browser, "There is no such file.");
    } else {
        close_dialog(self);
        if (kind == OPEN_DIALOG) {
            leave_document(self, OPEN_FILE, path);
        } else {
            import_file(&self->world, path, false, false);
            add_recent_file(&self->recent, path);
        }
    }
}

/* While a name is being chosen for a new file, the folder is listed whole. Returns whether a file
 * was double-clicked. */
static bool draw_listing(viewer *self)
{
    file_browser *browser = &self->browser;
    const bool writes = self->dialog == SAVE_DIALOG || self->dialog == EXPORT_DIALOG;
    const char *name = kiln_path_file_name(kiln_span_of(browser->path)).data;
    char typed[FILENAME_MAX];
    char kept[FILENAME_MAX];
    const bool lists_all = writes || kiln_os_is_file(plain_path(browser->path, typed));
    snprintf(kept, sizeof kept, "%s", writes ? name : "");
    snprintf(typed, sizeof typed, "%.*s",
             lists_all ? (int)(name - browser->path) : FILENAME_MAX - 1, browser->path);
    list_completions(&browser->listing, typed);
    size_t first = 0;
    size_t end = 0;
    bool accepts = false;
    ui_begin_rows(browser->listing.names.count + 1, &first, &end);
    for (size_t i = first; i < end; i++) {
        const char *each = i ? browser->listing.names.items[i - 1] : "../";
        const bool is_folder = each[strlen(each) - 1] == '/';
        const ui_row row = {.id = (uint32_t)i,
                            .text = each,
                            .note = "",
                            .is_selected = strcmp(each, name) == 0,
                            .is_faint = is_folder};
        const ui_row_event event = ui_tree_row(&row, NULL);
        if (event == UI_CLICKED) {
            choose_completion(browser->path, sizeof browser->path, each);
            if (is_folder) {
                choose_completion(browser->path, sizeof browser->path, kept);
            }
        }
        accepts |= event == UI_DOUBLE_CLICKED && row.is_selected;
    }
    ui_end_rows(browser->listing.names.count + 1);
    return accepts;
}

static bool draw_recent_files(viewer *self)
{
    bool is_chosen = false;
    if (self->dialog > IMPORT_DIALOG || !self->recent.count) {
        return false;
    }
    ui_text(UI_FAINT, "Recent files");
    for (size_t i = 0; i < self->recent.count && i < 5; i++) {
        const kiln_span path = kiln_span_of(self->recent.paths[i]);
        char folder[FILENAME_MAX];
        snprintf(folder, sizeof folder, "%.*s", (int)kiln_path_folder(path).size, path.data);
        if (ui_tree_row(&(ui_row){.id = (uint32_t)i,
                                  .text = kiln_path_file_name(path).data,
                                  .note = folder},
                        NULL)) {
            memcpy(self->browser.path, path.data, path.size + 1);
            is_chosen = true;
        }
    }
    return is_chosen;
}

static void draw_browser(viewer *self, const char *verb)
{
    file_browser *browser = &self->browser;
    ui_path_box box = {.text = browser->path,
                       .size = sizeof browser->path,
                       .hint = "A path; Tab completes it",
                       .takes_focus = browser->focus_frames > 0,
                       .complete = complete_path};
    bool accepts = ui_edit_path(&box);
    browser->focus_frames = box.is_active ? 0 : browser->focus_frames - (browser->focus_frames > 0);
    ui_begin_region("files", fminf(LISTED_ROWS * ui_row_height(), (float)self->size[1] / 3), true);
    accepts |= draw_listing(self);
    ui_end_region();
    accepts |= draw_recent_files(self);
    if (*browser->message) {
        ui_text(UI_WARNING, "%s", browser->message);
    }
    accepts |= ui_button(verb);
    ui_same_line();
    self->cancels_dialog |= ui_button("Cancel");
    if (accepts) {
        self->frames_due = FRAMES_TO_FOCUS + 1;
        accept_path(self);
    }
}

static void draw_unsaved_question(viewer *self)
{
    ui_text(UI_PLAIN, "%s has changes that are not saved.", document_name(&self->world.document));
    const bool saves = ui_button("Save (Enter)") || self->dialog_key == GLFW_KEY_ENTER;
    ui_same_line();
    const bool discards = ui_button("Discard (D)") || self->dialog_key == GLFW_KEY_D;
    ui_same_line();
    self->cancels_dialog |= ui_button("Cancel (Esc)");
    if (saves || discards) {
        close_dialog(self);
        (saves ? save_or_ask : finish_leaving)(self);
    }
}

static void draw_pause_menu(viewer *self)
{
    self->cancels_dialog |= ui_button("Resume");
    ui_same_line();
    if (ui_button("Exit")) {
        close_dialog(self);
        leave_document(self, QUIT, "");
    }
}

void draw_dialog(viewer *self)
{
    static const struct {
        const char *title;
        float width;
    } dialogs[] = {
        [PAUSE_DIALOG] = {"Paused", 130},        [UNSAVED_DIALOG] = {"Unsaved changes", 340},
        [OPEN_DIALOG] = {"Open", BROWSER_WIDTH}, [IMPORT_DIALOG] = {"Import", BROWSER_WIDTH},
        [SAVE_DIALOG] = {"Save", BROWSER_WIDTH}, [EXPORT_DIALOG] = {"Export", BROWSER_WIDTH}};
    const dialog_kind kind = self->dialog;
    if (!kind || !ui_begin_dialog(dialogs[kind].title, dialogs[kind].width * self->scale)) {
        return;
    }
    if (kind >= OPEN_DIALOG) {
        draw_browser(self, dialogs[kind].title);
    } else {
        (kind == PAUSE_DIALOG ? draw_pause_menu : draw_unsaved_question)(self);
    }
    if (self->cancels_dialog) {
        cancel_dialog(self);
    }
    ui_end_dialog(self->dialog != kind);
}
