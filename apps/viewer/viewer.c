/* The view command: its window, and a loop that sleeps unless something changes. */
#include "viewer.h"

#include "common/console.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* After a stall, nothing should leap. */
static const double LONGEST_STEP = 0.5;
static const double CARET_SECONDS = 0.2;

static const uint32_t USUAL_SIZE[] = {1100, 720};

static void wake_window(void)
{
    glfwPostEmptyEvent();
}

static void release_model(void *uploaded)
{
    kiln_gpu_scene_free(uploaded);
}

static bool open_window(viewer *self)
{
    const char *why = "";
    if (!glfwInit()) {
        glfwGetError(&why);
        print_line("meshkiln: there is no display to open a window on (%s). \"meshkiln render\" "
                   "makes pictures without one",
                   why ? why : "");
        return false;
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    const uint32_t *size = self->given->size[0] ? self->given->size : USUAL_SIZE;
    self->window = glfwCreateWindow((int)size[0], (int)size[1], "meshkiln", NULL, NULL);
    if (!self->window) {
        glfwGetError(&why);
        print_line("meshkiln: the viewer needs OpenGL 3.3 (%s); on Debian, install libgl1 and "
                   "libgl1-mesa-dri",
                   why ? why : "");
        return false;
    }
    glfwMakeContextCurrent(self->window);
    glfwSwapInterval(1);

    /* Some systems scale a window's units themselves, and the others leave it to us. */
    int pixels = 1;
    glfwGetWindowContentScale(self->window, &self->scale, NULL);
    glfwGetWindowSize(self->window, &self->size[0], &self->size[1]);
    glfwGetFramebufferSize(self->window, &pixels, NULL);
    self->scale = (float)kiln_clamp((double)self->scale * self->size[0] / pixels, 1, 4);
    listen_to_window(self);
    ui_start(self->window, self->scale);
    return true;
}

static void draw_frame(viewer *self)
{
    glfwGetWindowSize(self->window, &self->size[0], &self->size[1]);
    self->panel_width =
        self->hides_panel ? 0 : fminf(PANEL_WIDTH * self->scale, (float)self->size[0] / 2);
    greet_arrivals(self);
    ui_begin_frame();
    draw_panels(self);
    show_picture(self);
    if (self->screenshot == OF_THE_PICTURE) {
        save_screenshot(self);
    }
    ui_end_frame();
    if (self->screenshot == OF_THE_WINDOW) {
        save_screenshot(self);
    }
    if (self->focus_frames) {
        self->focus_frames = ui_is_typing() ? 0 : self->focus_frames - 1;
        self->frames_due++;
    }
    glfwSwapBuffers(self->window);
    if (self->given->prints_state) {
        print_state(self);
    }
}

/* Returns whether anything is in motion. */
static bool advance(viewer *self, double seconds)
{
    if (self->is_paused) {
        return false;
    }
    if (self->spins) {
        spin_camera(&self->camera, seconds);
    }
    bool is_held = apply_held_keys(self, seconds);
    return advance_world(&self->world, seconds) || is_held || self->spins;
}

static void run_loop(viewer *self)
{
    bool moves = false;
    bool was_loading = false;
    for (double last = 0; !glfwWindowShouldClose(self->window);) {
        double now = kiln_os_seconds();
        double patience = update_world(&self->world);
        bool is_loading = self->world.load != NULL;
        bool is_shown = !glfwGetWindowAttrib(self->window, GLFW_ICONIFIED);
        moves = advance(self, moves ? fmin(now - last, LONGEST_STEP) : 0) && is_shown;
        last = now;
        if (is_shown && (moves || self->frames_due || is_loading != was_loading || ui_is_typing() ||
                         self->world.revision != self->shown_revision)) {
            self->frames_due = self->world.revision == self->shown_revision
                                   ? self->frames_due - (self->frames_due > 0)
                                   : 1;
            draw_frame(self);
        }
        was_loading = is_loading;
        patience = fmin(patience, ui_is_typing() ? CARET_SECONDS : INFINITY);
        if (moves || (self->frames_due && is_shown)) {
            glfwPollEvents();
        } else if (isfinite(patience)) {
            glfwWaitEventsTimeout(patience);
        } else {
            glfwWaitEvents();
        }
    }
}

/* What Overkill opens when it is started in a project; or NULL. */
static const char *find_default_scene(void)
{
    static const char *const scenes[] = {"assets/scenes/demo1.yml", "assets/scenes/_default.yml"};
    for (size_t i = 0; kiln_os_is_file("config.yml") && i < KILN_COUNT_OF(scenes); i++) {
        if (kiln_os_is_file(scenes[i])) {
            return scenes[i];
        }
    }
    return NULL;
}

static bool run_viewer(viewer *self)
{
    const word_list *inputs = &self->given->common.inputs;
    const world_hooks hooks = {self, wake_window, print_line, upload_scene, release_model};
    self->renderer = kiln_renderer_create(&self->ctx);
    bool ok = self->renderer && start_world(&self->world, hooks, &self->given->common.load);
    for (size_t i = 0; ok && i < inputs->count; i++) {
        import_file(&self->world, inputs->words[i]);
    }
    if (ok && !inputs->count && find_default_scene()) {
        import_file(&self->world, find_default_scene());
    }
    if (ok) {
        run_loop(self);
        stop_world(&self->world);
    } else {
        print_line("meshkiln: the viewer cannot start: out of memory, threads or open files");
    }
    kiln_renderer_free(self->renderer);
    ui_stop();
    return ok;
}

static int run_view(const command *self, settings *given)
{
    (void)self;
    viewer state = {
        .given = (const view_settings *)given,
        .budget.limit = kiln_limits_with_defaults(&given->load.limits).memory,
        .look = {.ambient = 1, .has_ambient = true, .grid = true},
        .camera = start_camera(),
        .export_path = "world.glb",
        .drag_button = -1,
        .pointer = {NAN, NAN},
        .frames_due = 2,
    };
    bool ok = open_window(&state) && run_viewer(&state);
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check(); /* once Mesa is unloaded, its leaks cannot be told from ours */
#endif
    glfwTerminate();
    return ok ? 0 : EXIT_BAD_INPUT;
}

static const option_spec OPTIONS[] = {
    {"--size", 0, FOR_VIEW, "WxH", set_size, offsetof(view_settings, size),
     "of the window; 1100x720 by default"},
    {"--print-state", 0, FOR_VIEW, NULL, set_flag, offsetof(view_settings, prints_state),
     "print a line of JSON after each frame, for scripts"},
    {0},
};

const command view_command = {
    .name = "view",
    .mask = FOR_VIEW,
    .arguments = "[IN...]",
    .description = "Opens models and scenes in a window, and reloads whatever you save. A file "
                   "with only motion gives\n"
                   "its clips to the model before it. In an Overkill project, no input means its "
                   "default scene.\n"
                   "H lists the keys.",
    .examples = "  meshkiln view hero.fbx clips/*.fbx\n"
                "  meshkiln view scene.yaml\n",
    .run = run_view,
    .options = OPTIONS,
    .defaults = &(const view_settings){.prints_state = false},
    .settings_size = sizeof(view_settings),
};
