/* The window's events: the pointer, and the keys that are held or repeat. */
#include "viewer.h"

static const double CLICK_SLACK = 3;
static const double NOTCH_SECONDS = 0.1; /* of a held key that the wheel stands for */

static viewer *wake_viewer(GLFWwindow *window)
{
    viewer *self = glfwGetWindowUserPointer(window);
    self->frames_due = 3;
    return self;
}

/* Keys are then not commands. */
static bool is_typing(const viewer *self)
{
    return ui_is_typing() || self->focus_frames || self->dialog;
}

void capture_pointer(viewer *self)
{
    bool captures = self->is_freelook && !self->dialog;
    ui_ignore_mouse(captures);
    glfwSetInputMode(self->window, GLFW_CURSOR,
                     captures ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    glfwGetCursorPos(self->window, &self->pointer[0], &self->pointer[1]);
    end_gizmo_drag(self, false);
    self->drag_button = -1;
}

static bool is_control_held(const viewer *self)
{
    return glfwGetKey(self->window, GLFW_KEY_LEFT_CONTROL) ||
           glfwGetKey(self->window, GLFW_KEY_RIGHT_CONTROL);
}

static void start_drag(viewer *self)
{
    gizmo_handle handle = {NO_HANDLE, 0};
    if (self->drag_button == GLFW_MOUSE_BUTTON_RIGHT) {
        handle = (gizmo_handle){
            self->drag_modifiers & GLFW_MOD_SHIFT ? MOVE_ON_AXIS : MOVE_ON_GROUND, 1};
    } else if (self->drag_button == GLFW_MOUSE_BUTTON_LEFT &&
               !(self->drag_modifiers & GLFW_MOD_SHIFT)) {
        handle = handle_at(self, self->pressed_at);
    }
    if (handle.kind) {
        start_gizmo_drag(self, handle);
    }
    self->has_dragged = true;
}

static void drag(viewer *self, double right, double down)
{
    bool pans =
        self->drag_modifiers & GLFW_MOD_SHIFT || self->drag_button == GLFW_MOUSE_BUTTON_MIDDLE;
    if (self->gizmo.handle.kind) {
        continue_gizmo_drag(self, is_control_held(self));
    } else if (self->drag_button != GLFW_MOUSE_BUTTON_RIGHT &&
               (pans || !rotate_steered_camera(self, right * self->layout.height,
                                               down * self->layout.height))) {
        leave_scene_camera(self);
        (pans ? pan_camera : orbit_camera)(&self->camera, right, down);
    }
}

static void on_move(GLFWwindow *window, double x, double y)
{
    viewer *self = wake_viewer(window);
    double right = (x - self->pointer[0]) / self->layout.height;
    double down = (y - self->pointer[1]) / self->layout.height;
    self->pointer[0] = x;
    self->pointer[1] = y;
    if (!isfinite(right + down) || self->dialog) {
        return;
    }
    if (self->is_freelook) {
        leave_scene_camera(self);
        look_around(&self->camera, right, down);
        return;
    }
    if (self->drag_button >= 0 && !self->has_dragged &&
        hypot(x - self->pressed_at[0], y - self->pressed_at[1]) > CLICK_SLACK) {
        start_drag(self);
    }
    if (self->drag_button >= 0 && self->has_dragged) {
        drag(self, right, down);
    }
}

/* The panels learn where the pointer is only with the next frame, so its position decides. */
static bool points_at_picture(const viewer *self)
{
    const window_layout *layout = &self->layout;
    return !self->dialog && !ui_has_popup() && self->pointer[0] >= layout->left &&
           self->pointer[1] >= layout->top + layout->banner_height &&
           self->pointer[1] < layout->top + layout->height - layout->timeline_height;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    viewer *self = wake_viewer(window);
    if (action == GLFW_PRESS && self->drag_button < 0 && !self->is_freelook &&
        points_at_picture(self)) {
        self->drag_button = button;
        self->drag_modifiers = modifiers;
        self->has_dragged = false;
        memcpy(self->pressed_at, self->pointer, sizeof self->pressed_at);
    } else if (action == GLFW_RELEASE && button == self->drag_button) {
        self->drag_button = -1;
        end_gizmo_drag(self, true);

        /* A click that ends typing must not change the selection before the text has been taken. */
        if (button == GLFW_MOUSE_BUTTON_LEFT && !self->has_dragged && !self->pressed_while_typing) {
            select_at(self, self->pointer);
        }
    }
    self->pressed_while_typing = action == GLFW_PRESS && ui_is_typing();
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    viewer *self = wake_viewer(window);
    bool zooms = (points_at_picture(self) || (self->is_freelook && !self->dialog)) &&
                 !self->gizmo.handle.kind;
    if (zooms && !move_steered_camera(self, (kiln_vec3){0, 0, 1}, notches * NOTCH_SECONDS)) {
        leave_scene_camera(self);
        zoom_camera(&self->camera, notches);
    }
}

static void on_drop(GLFWwindow *window, int count, const char **paths)
{
    viewer *self = wake_viewer(window);
    for (int i = 0; i < count; i++) {
        add_file(self, paths[i]);
    }
}

static void on_character(GLFWwindow *window, unsigned character)
{
    viewer *self = wake_viewer(window);
    if (!is_typing(self) && !self->gizmo.handle.kind) {
        run_character_command(self,
                              character < 128 ? (unsigned)kiln_lower((char)character) : character);
    }
}

static bool nudge_by_key(viewer *self, int key)
{
    const kiln_vec3 direction = {(key == GLFW_KEY_RIGHT) - (key == GLFW_KEY_LEFT),
                                 (key == GLFW_KEY_PAGE_UP) - (key == GLFW_KEY_PAGE_DOWN),
                                 (key == GLFW_KEY_UP) - (key == GLFW_KEY_DOWN)};
    if (kiln_length(direction) > 0) {
        nudge_selection(self, direction);
    }
    return kiln_length(direction) > 0;
}

static void on_escape(viewer *self)
{
    if (self->gizmo.handle.kind) {
        end_gizmo_drag(self, false);
        self->drag_button = -1;
    } else if (self->dialog) {
        self->cancels_dialog = true;
    } else if (ui_has_popup()) {
        ui_close_popups();
    } else if (self->shows_help) {
        self->shows_help = false;
    } else if (!is_typing(self)) {
        open_dialog(self, PAUSE_DIALOG);
    }
}

/* GLFW names keys by their place on a US keyboard, and Ctrl+Z means the key that is marked Z. */
static int key_by_label(int key, int scancode)
{
    const char *name = key >= GLFW_KEY_SPACE && key <= GLFW_KEY_GRAVE_ACCENT
                           ? glfwGetKeyName(key, scancode)
                           : NULL;
    return name && name[0] >= 'a' && name[0] <= 'z' && !name[1] ? GLFW_KEY_A + name[0] - 'a' : key;
}

/* The field that is being typed in first takes its text. */
static void run_after_typing(viewer *self, int key, int modifiers)
{
    ui_stop_typing();
    self->waiting_key = key;
    self->waiting_modifiers = modifiers;
}

void run_waiting_command(viewer *self)
{
    const int key = self->waiting_key;
    if (key && !ui_is_about_to_stop_typing()) {
        self->waiting_key = 0;
        run_key_command(self, key, self->waiting_modifiers);
    }
}

/* The keys of the File menu, for which a text box has no use. */
static bool is_file_key(int key, int modifiers)
{
    return (modifiers & ~GLFW_MOD_SHIFT) == GLFW_MOD_CONTROL && key >= GLFW_KEY_A &&
           key <= GLFW_KEY_Z && strchr("EINOQS", key);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    viewer *self = wake_viewer(window);
    if (action == GLFW_RELEASE) {
        return;
    }
    self->nudge_group += action == GLFW_PRESS;
    modifiers &= GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT;
    key = key_by_label(key, scancode);
    if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS) {
        on_escape(self);
    } else if (self->dialog == UNSAVED_DIALOG) {
        self->dialog_key = key;
    } else if (ui_is_typing() && !self->dialog && is_file_key(key, modifiers)) {
        run_after_typing(self, key, modifiers);
    } else if (key == GLFW_KEY_F12 || (!is_typing(self) && !self->gizmo.handle.kind)) {
        bool may_repeat = modifiers & GLFW_MOD_CONTROL && (key == GLFW_KEY_Z || key == GLFW_KEY_Y);
        if (!nudge_by_key(self, key) && (action == GLFW_PRESS || may_repeat)) {
            run_key_command(self, key, modifiers);
        }
    }
}

static void on_refresh(GLFWwindow *window)
{
    wake_viewer(window);
}

static void on_resize(GLFWwindow *window, int width, int height)
{
    (void)width, (void)height;
    wake_viewer(window);
}

static void on_close(GLFWwindow *window)
{
    glfwSetWindowShouldClose(window, GLFW_FALSE);
    viewer *self = wake_viewer(window);
    if (ui_is_typing() && !self->dialog) {
        run_after_typing(self, GLFW_KEY_Q, GLFW_MOD_CONTROL);
    } else {
        leave_document(self, QUIT, "");
    }
    if (!self->should_quit && glfwGetWindowAttrib(window, GLFW_ICONIFIED)) {
        glfwRestoreWindow(window); /* to show the question */
    }
}

void listen_to_window(viewer *self)
{
    glfwSetWindowUserPointer(self->window, self);
    glfwSetCursorPosCallback(self->window, on_move);
    glfwSetMouseButtonCallback(self->window, on_button);
    glfwSetScrollCallback(self->window, on_wheel);
    glfwSetDropCallback(self->window, on_drop);
    glfwSetCharCallback(self->window, on_character);
    glfwSetKeyCallback(self->window, on_key);
    glfwSetWindowRefreshCallback(self->window, on_refresh);
    glfwSetFramebufferSizeCallback(self->window, on_resize);
    glfwSetWindowCloseCallback(self->window, on_close);
    glfwGetCursorPos(self->window, &self->pointer[0], &self->pointer[1]);
}

static double axis(const viewer *self, int less, int more)
{
    return glfwGetKey(self->window, more) - glfwGetKey(self->window, less);
}

bool apply_held_keys(viewer *self, double seconds)
{
    kiln_vec3 flight = {axis(self, GLFW_KEY_A, GLFW_KEY_D), axis(self, GLFW_KEY_Q, GLFW_KEY_E),
                        axis(self, GLFW_KEY_S, GLFW_KEY_W)};
    if (is_typing(self) || is_control_held(self) || kiln_length(flight) == 0) {
        return false;
    }
    if (!self->is_freelook) {
        return move_steered_camera(self, flight, seconds);
    }
    leave_scene_camera(self);
    fly_camera(&self->camera, flight, seconds);
    return true;
}
