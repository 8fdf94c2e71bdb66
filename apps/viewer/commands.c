/* One table of commands gives the keys, the menus and the help. */
#include "viewer.h"

enum { FRAMES_TO_FOCUS = 4, CTRL = GLFW_MOD_CONTROL, SHIFT = GLFW_MOD_SHIFT };

void finish_leaving(viewer *self)
{
    self->should_quit = self->leaving == QUIT;
    if (self->leaving == START_NEW || self->leaving == OPEN_FILE) {
        open_document(&self->world, self->leaving == OPEN_FILE ? self->next_path : NULL, false);
    }
    if (self->leaving == OPEN_FILE) {
        add_recent_file(&self->recent, self->next_path);
    }
    self->leaving = STAY;
}

void leave_document(viewer *self, leave_action action, const char *path)
{
    finish_loading(&self->world);
    self->leaving = action;
    snprintf(self->next_path, sizeof self->next_path, "%s", path);
    if (has_unsaved_changes(&self->world.document)) {
        open_dialog(self, UNSAVED_DIALOG);
    } else {
        finish_leaving(self);
    }
}

void save_or_ask(viewer *self)
{
    if (!self->world.document.path) {
        open_dialog(self, SAVE_DIALOG);
    } else if (save_document(&self->world, NULL)) {
        finish_leaving(self);
    } else {
        self->leaving = STAY;
    }
}

void add_file(viewer *self, const char *path)
{
    const world *all = &self->world;
    if (!all->document.path && !all->outline->entities.count && is_idle(all) &&
        !has_unsaved_changes(&all->document)) {
        leave_document(self, OPEN_FILE, path);
    } else {
        import_file(&self->world, path, false, false);
    }
}

static void leave(viewer *self, int action)
{
    leave_document(self, (leave_action)action, "");
}

static void show_dialog(viewer *self, int kind)
{
    open_dialog(self, (dialog_kind)kind);
}

typedef enum simple_action {
    SAVE,
    CONVERT,
    UNDO,
    REDO,
    DUPLICATE,
    DELETE,
    DESELECT,
    ADD_KEYFRAME,
    FRAME,
    NEXT_CAMERA,
    FREELOOK,
    PLAY,
    RESTART
} simple_action;

static void act(viewer *self, int action)
{
    world *all = &self->world;
    switch ((simple_action)action) {
    case SAVE:
        save_or_ask(self);
        break;
    case CONVERT:
        convert_overkill_scene(all);
        break;
    case UNDO:
        undo_edit(all);
        break;
    case REDO:
        redo_edit(all);
        break;
    case DUPLICATE:
        self->shows_gizmo |= duplicate_selection(all);
        break;
    case DELETE:
        delete_selection(all);
        break;
    case DESELECT:
        select_entity(all, KILN_NONE, KILN_NONE);
        break;
    case ADD_KEYFRAME:
        add_keyframe(all);
        break;
    case FRAME:
        frame_selection(self);
        break;
    case NEXT_CAMERA:
        next_camera(self);
        break;
    case FREELOOK:
        self->is_freelook = !self->is_freelook && !swap_steering_mode(self);
        capture_pointer(self);
        break;
    case PLAY:
        all->is_playing = !all->is_playing;
        break;
    case RESTART:
        all->steerings.count = 0;
        seek_world(all, 0);
        break;
    }
}

/* `field` is the offset of a flag in the viewer. */
static void toggle(viewer *self, int field)
{
    bool *flag = (bool *)((char *)self + field);
    *flag = !*flag;
}

static void focus_box(viewer *self, int field)
{
    *(bool *)((char *)self + field) = true;
    self->focus_frames = FRAMES_TO_FOCUS;
    self->hides_panel = false;
}

static void renew(viewer *self, int renewals)
{
    self->world.renewals |= (unsigned)renewals;
    self->world.is_stale = true;
}

static void change_ambient(viewer *self, int steps)
{
    self->display.ambient = kiln_clamp(self->display.ambient + 0.25 * steps, 0, 4);
    self->display.has_ambient = true;
}

static void step(viewer *self, int frames)
{
    step_frames(&self->world, frames);
}

/* The rest pose, KILN_NONE, is one of the choices. */
static void change_clip(viewer *self, int direction)
{
    const kiln_entity *entity = selected_entity(&self->world);
    uint32_t choices = entity->model->clip_count + 1;
    choose_clip(&self->world, (entity->clip + 1 + (direction > 0 ? 1 : choices - 1)) % choices - 1);
}

static void take_screenshot(viewer *self, int kind)
{
    self->screenshot = (screenshot)kind;
}

static void toggle_full_screen(viewer *self, int unused)
{
    (void)unused;
    int *old = self->windowed;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode *mode = monitor ? glfwGetVideoMode(monitor) : NULL;
    if (glfwGetWindowMonitor(self->window)) {
        glfwSetWindowMonitor(self->window, NULL, old[0], old[1], old[2], old[3], GLFW_DONT_CARE);
    } else if (mode) {
        glfwGetWindowPos(self->window, &old[0], &old[1]);
        glfwGetWindowSize(self->window, &old[2], &old[3]);
        glfwSetWindowMonitor(self->window, monitor, 0, 0, mode->width, mode->height,
                             mode->refreshRate);
    }
}

static bool has_selection(const viewer *self)
{
    return self->world.selected != KILN_NONE;
}

static bool has_clips(const viewer *self)
{
    return has_selection(self) && selected_entity(&self->world)->model &&
           selected_entity(&self->world)->model->clip_count;
}

static bool can_undo(const viewer *self)
{
    return self->world.document.last_done != NULL;
}

static bool can_redo(const viewer *self)
{
    return self->world.document.last_undone != NULL;
}

static bool can_convert(const viewer *self)
{
    return find_overkill_scene(&self->world) != NULL;
}

typedef struct window_command {
    const char *menu;  /* NULL for a second key of a command */
    const char *label; /* NULL for a separator */
    const char *keys; /* as shown; a single character is matched as typed, on any keyboard layout */
    int key, modifiers;
    void (*run)(viewer *self, int argument);
    int argument;
    bool (*is_enabled)(const viewer *self); /* NULL: always */
} window_command;

#define FLAG(field) ((int)offsetof(viewer, field))

/* clang-format off */
static const window_command COMMANDS[] = {
    {"File", "New", "Ctrl+N", 'N', CTRL, leave, START_NEW, NULL},
    {"File", "Open...", "Ctrl+O", 'O', CTRL, show_dialog, OPEN_DIALOG, NULL},
    {"File", "Import...", "Ctrl+I", 'I', CTRL, show_dialog, IMPORT_DIALOG, NULL},
    {"File", "Import by path", "I", 0, 0, focus_box, FLAG(wants_path), NULL},
    {.menu = "File"},
    {"File", "Save", "Ctrl+S", 'S', CTRL, act, SAVE, NULL},
    {"File", "Save as...", "Ctrl+Shift+S", 'S', CTRL | SHIFT, show_dialog, SAVE_DIALOG, NULL},
    {"File", "Export a model...", "Ctrl+E", 'E', CTRL, show_dialog, EXPORT_DIALOG, NULL},
    {"File", "Convert the Overkill scene", "Ctrl+K", 'K', CTRL, act, CONVERT, can_convert},
    {"File", "Save the picture", "F12", GLFW_KEY_F12, 0, take_screenshot, OF_THE_PICTURE, NULL},
    {"File", "Save a picture of the window", "Shift+F12", GLFW_KEY_F12, SHIFT, take_screenshot,
     OF_THE_WINDOW, NULL},
    {.menu = "File"},
    {"File", "Reload shaders", "1", '1', 0, renew, RENEW_SHADERS, NULL},
    {"File", "Reload textures", "2", '2', 0, renew, RENEW_TEXTURES, NULL},
    {"File", "Reload models", "3", '3', 0, renew, RENEW_MODELS, NULL},
    {.menu = "File"},
    {"File", "Quit", "Ctrl+Q", 'Q', CTRL, leave, QUIT, NULL},

    {"Edit", "Undo", "Ctrl+Z", 'Z', CTRL, act, UNDO, can_undo},
    {"Edit", "Redo", "Ctrl+Shift+Z", 'Z', CTRL | SHIFT, act, REDO, can_redo},
    {NULL, "", "Ctrl+Y", 'Y', CTRL, act, REDO, can_redo},
    {.menu = "Edit"},
    {"Edit", "Duplicate", "Ctrl+D", 'D', CTRL, act, DUPLICATE, has_selection},
    {"Edit", "Delete", "Delete", GLFW_KEY_DELETE, 0, act, DELETE, has_selection},
    {"Edit", "Rename", "F2", GLFW_KEY_F2, 0, focus_box, FLAG(wants_name), has_selection},
    {"Edit", "Select nothing", "Ctrl+Shift+A", 'A', CTRL | SHIFT, act, DESELECT, has_selection},
    {.menu = "Edit"},
    {"Edit", "Snap", "X", 0, 0, toggle, FLAG(snaps), NULL},

    {"View", "Frame the selection", "F", 0, 0, act, FRAME, NULL},
    {"View", "Next camera", "Tab", GLFW_KEY_TAB, 0, act, NEXT_CAMERA, NULL},
    {"View", "Freelook, with W A S D Q E", "Space", GLFW_KEY_SPACE, 0, act, FREELOOK, NULL},
    {"View", "Spin", "R", 0, 0, toggle, FLAG(spins), NULL},
    {.menu = "View"},
    {"View", "Wireframe", "Z", 0, 0, toggle, FLAG(display.wireframe), NULL},
    {"View", "Skeleton", "B", 0, 0, toggle, FLAG(display.skeleton), NULL},
    {"View", "Normals", "N", 0, 0, toggle, FLAG(display.normals), NULL},
    {"View", "Grid", "G", 0, 0, toggle, FLAG(display.grid), NULL},
    {"View", "Ground shadow", "O", 0, 0, toggle, FLAG(display.ground), NULL},
    {"View", "Light and camera markers", "M", 0, 0, toggle, FLAG(shows_markers), NULL},
    {"View", "Ambient light", "L", 0, 0, toggle, FLAG(display.has_ambient), NULL},
    {"View", "More ambient light", "+", 0, 0, change_ambient, 1, NULL},
    {NULL, "", "=", 0, 0, change_ambient, 1, NULL},
    {"View", "Less ambient light", "-", 0, 0, change_ambient, -1, NULL},
    {.menu = "View"},
    {"View", "Hide the panel", "T", 0, 0, toggle, FLAG(hides_panel), NULL},
    {"View", "Full screen", "F11", GLFW_KEY_F11, 0, toggle_full_screen, 0, NULL},

    {"Play", "Play or pause", "P", 0, 0, act, PLAY, NULL},
    {"Play", "Previous frame", ",", 0, 0, step, -1, NULL},
    {"Play", "Next frame", ".", 0, 0, step, 1, NULL},
    {"Play", "Restart", "4", '4', 0, act, RESTART, NULL},
    {"Play", "Mute", "U", 0, 0, toggle, FLAG(is_muted), NULL},
    {.menu = "Play"},
    {"Play", "Previous clip", "[", 0, 0, change_clip, -1, has_clips},
    {"Play", "Next clip", "]", 0, 0, change_clip, 1, has_clips},
    {"Play", "Add a keyframe", "K", 0, 0, act, ADD_KEYFRAME, has_selection},

    {"Help", "Keys and mouse", "H", 0, 0, toggle, FLAG(shows_help), NULL},
    {NULL, "", "F1", GLFW_KEY_F1, 0, toggle, FLAG(shows_help), NULL},
};
/* clang-format on */

static bool is_enabled(const viewer *self, const window_command *each)
{
    return !each->is_enabled || each->is_enabled(self);
}

static void run(viewer *self, const window_command *each)
{
    /* A load that ends now may change the selection, on which the command depends. */
    if (each->is_enabled) {
        finish_loading(&self->world);
    }
    if (is_enabled(self, each)) {
        each->run(self, each->argument);
    }
}

void run_key_command(viewer *self, int key, int modifiers)
{
    for (const window_command *each = COMMANDS; each < COMMANDS + KILN_COUNT_OF(COMMANDS); each++) {
        if (each->run && each->key && each->key == key && each->modifiers == modifiers) {
            run(self, each);
        }
    }
}

void run_character_command(viewer *self, unsigned character)
{
    for (const window_command *each = COMMANDS; each < COMMANDS + KILN_COUNT_OF(COMMANDS); each++) {
        if (each->run && !each->key && (unsigned)kiln_lower(each->keys[0]) == character) {
            run(self, each);
        }
    }
}

void draw_command_menu(viewer *self, const char *menu)
{
    for (const window_command *each = COMMANDS; each < COMMANDS + KILN_COUNT_OF(COMMANDS); each++) {
        if (!each->menu || strcmp(each->menu, menu) != 0) {
            continue;
        }
        bool is_checked = each->run == toggle && *(bool *)((char *)self + each->argument);
        if (!each->label) {
            ui_separator();
        } else if (ui_menu_item(each->label, each->keys, is_checked, is_enabled(self, each))) {
            run(self, each);
        }
    }
}
