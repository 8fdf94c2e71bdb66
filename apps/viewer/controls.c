/* What the mouse and the keys do. */
#include "viewer.h"

enum { FRAMES_TO_FOCUS = 4 };

static const double CLICK_SLACK = 3;
static const double KEY_SPEED = 0.4; /* heights of the picture a second */

static const double NOTCH_SECONDS = 0.1; /* of a held key that the wheel stands for */

static viewer *wake_viewer(GLFWwindow *window)
{
    viewer *self = glfwGetWindowUserPointer(window);
    self->frames_due = 3;
    return self;
}

static bool is_typing(const viewer *self)
{
    return ui_is_typing() || self->focus_frames;
}

static void capture_pointer(viewer *self)
{
    bool captures = self->is_freelook && !self->is_paused;
    ui_ignore_mouse(captures);
    glfwSetInputMode(self->window, GLFW_CURSOR,
                     captures ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
    glfwGetCursorPos(self->window, &self->pointer[0], &self->pointer[1]);
    self->drag_button = -1;
}

void set_paused(viewer *self, bool is_paused)
{
    self->is_paused = is_paused;
    capture_pointer(self);
}

static void move_selection(viewer *self, kiln_vec3 way)
{
    actor *moved = self->world.selected;
    if (moved && moved->scene) {
        kiln_vec3_store(
            kiln_add(kiln_vec3_of(moved->place.position), ground_move(&self->camera, way)),
            moved->place.position);
        pose_actor(moved);
        self->world.revision++;
    }
}

static void drag(viewer *self, double right, double down)
{
    if (self->drag_button == GLFW_MOUSE_BUTTON_RIGHT) {
        move_selection(self,
                       self->drag_shifts ? (kiln_vec3){0, -down, 0} : (kiln_vec3){right, 0, -down});
        return;
    }
    bool pans = self->drag_shifts || self->drag_button == GLFW_MOUSE_BUTTON_MIDDLE;
    if (!pans && turn_overkill_camera(self, right * self->size[1], down * self->size[1])) {
        return;
    }
    leave_scene_camera(self);
    (pans ? pan_camera : orbit_camera)(&self->camera, right, down);
}

static void on_move(GLFWwindow *window, double x, double y)
{
    viewer *self = wake_viewer(window);
    double right = (x - self->pointer[0]) / self->size[1];
    double down = (y - self->pointer[1]) / self->size[1];
    self->pointer[0] = x;
    self->pointer[1] = y;
    if (!isfinite(right + down) || self->is_paused) {
        return;
    }
    if (self->is_freelook) {
        leave_scene_camera(self);
        turn_camera_head(&self->camera, right, down);
    } else if (self->drag_button >= 0) {
        self->has_dragged |= hypot(x - self->pressed_at[0], y - self->pressed_at[1]) > CLICK_SLACK;
        if (self->has_dragged) {
            drag(self, right, down);
        }
    }
}

/* The panels learn where the pointer is only with the next frame, so its place decides. */
static bool points_at_picture(const viewer *self)
{
    return self->pointer[0] >= self->panel_width && !self->is_paused;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    viewer *self = wake_viewer(window);
    if (action == GLFW_PRESS && self->drag_button < 0 && !self->is_freelook &&
        points_at_picture(self)) {
        self->drag_button = button;
        self->drag_shifts = (modifiers & GLFW_MOD_SHIFT) != 0;
        self->has_dragged = false;
        memcpy(self->pressed_at, self->pointer, sizeof self->pressed_at);
    } else if (action == GLFW_RELEASE && button == self->drag_button) {
        self->drag_button = -1;
        if (button == GLFW_MOUSE_BUTTON_LEFT && !self->has_dragged) {
            select_at(self, self->pointer);
        }
    }
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    viewer *self = wake_viewer(window);
    if ((points_at_picture(self) || (self->is_freelook && !self->is_paused)) &&
        !move_overkill_camera(self, (kiln_vec3){0, 0, 1}, notches * NOTCH_SECONDS)) {
        leave_scene_camera(self);
        zoom_camera(&self->camera, notches);
    }
}

static void on_drop(GLFWwindow *window, int count, const char **paths)
{
    viewer *self = wake_viewer(window);
    for (int i = 0; i < count; i++) {
        import_file(&self->world, paths[i]);
    }
}

/* By the character, so that these work on any keyboard layout. */
static void control_playing(viewer *self, unsigned character)
{
    actor *played = self->world.selected;
    if (!played || !played->scene) {
        return;
    }
    uint32_t choices = played->scene->clip_count + 1; /* the rest pose, KILN_NONE, is one */
    if (character == 'p') {
        toggle_playing(played);
    } else if (character == ',' || character == '.') {
        step_frames(played, character == ',' ? -1 : 1);
    } else if (character == '[' || character == ']') {
        choose_clip(played,
                    (played->clip + 1 + (character == ']' ? 1 : choices - 1)) % choices - 1);
    } else {
        return;
    }
    self->world.revision++;
}

static bool *switch_for(viewer *self, unsigned character)
{
    static const char characters[] = "zbnglhtr";
    bool *const switches[] = {
        &self->look.wireframe,   &self->look.skeleton, &self->look.normals, &self->look.grid,
        &self->look.has_ambient, &self->shows_help,    &self->hides_panel,  &self->spins};
    const char *found = character < 128 ? strchr(characters, (int)character) : NULL;
    return found && *found ? switches[found - characters] : NULL;
}

static void on_character(GLFWwindow *window, unsigned character)
{
    viewer *self = wake_viewer(window);
    if (is_typing(self) || self->is_paused) {
        return;
    }
    character = character < 128 ? (unsigned)kiln_lower((char)character) : character;
    bool *toggled = switch_for(self, character);
    if (toggled) {
        *toggled = !*toggled;
    } else if (character == 'f') {
        frame_selection(self);
    } else if (character == ' ') {
        self->is_freelook = !self->is_freelook && !swap_overkill_mode(self);
        capture_pointer(self);
    } else if (character == 'i') {
        self->wants_path = true;
        self->focus_frames = FRAMES_TO_FOCUS;
        self->hides_panel = false;
    } else if (character == '+' || character == '=' || character == '-') {
        self->look.ambient =
            kiln_clamp(self->look.ambient + (character == '-' ? -0.25 : 0.25), 0, 4);
        self->look.has_ambient = true;
    } else {
        control_playing(self, character);
    }
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    viewer *self = wake_viewer(window);
    if (action != GLFW_PRESS || is_typing(self)) {
        return;
    }
    if (key == GLFW_KEY_ESCAPE) {
        set_paused(self, !self->is_paused);
    } else if (key == GLFW_KEY_F12) {
        self->screenshot = modifiers & GLFW_MOD_SHIFT ? OF_THE_WINDOW : OF_THE_PICTURE;
    } else if (self->is_paused) {
        return;
    } else if (key == GLFW_KEY_TAB && !(modifiers & GLFW_MOD_ALT)) {
        next_camera(self);
    } else if (key >= GLFW_KEY_1 && key <= GLFW_KEY_4) {
        renew_world(&self->world, (renewal){key == GLFW_KEY_1, key == GLFW_KEY_2, key == GLFW_KEY_3,
                                            key == GLFW_KEY_4});
    } else if (key == GLFW_KEY_DELETE && self->world.selected) {
        remove_actor(&self->world, self->world.selected);
    }
    self->shows_help ^= key == GLFW_KEY_F1;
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
    glfwGetCursorPos(self->window, &self->pointer[0], &self->pointer[1]);
}

static double axis(const viewer *self, int less, int more)
{
    return is_typing(self) ? 0 : glfwGetKey(self->window, more) - glfwGetKey(self->window, less);
}

bool apply_held_keys(viewer *self, double seconds)
{
    kiln_vec3 flight = {axis(self, GLFW_KEY_A, GLFW_KEY_D), axis(self, GLFW_KEY_Q, GLFW_KEY_E),
                        axis(self, GLFW_KEY_S, GLFW_KEY_W)};
    kiln_vec3 push = {axis(self, GLFW_KEY_LEFT, GLFW_KEY_RIGHT),
                      axis(self, GLFW_KEY_PAGE_DOWN, GLFW_KEY_PAGE_UP),
                      axis(self, GLFW_KEY_DOWN, GLFW_KEY_UP)};
    bool flies = self->is_freelook && kiln_length(flight) > 0;
    bool is_steered =
        !flies && kiln_length(flight) > 0 && move_overkill_camera(self, flight, seconds);
    if (flies) {
        leave_scene_camera(self);
        fly_camera(&self->camera, flight, seconds);
    }
    if (kiln_length(push) > 0) {
        move_selection(self, kiln_scaled(push, KEY_SPEED * seconds));
    }
    return flies || is_steered || kiln_length(push) > 0;
}
