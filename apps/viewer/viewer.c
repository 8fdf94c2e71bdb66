/* The view command: its window, and a loop that sleeps unless something changes. */
#include "viewer.h"

#include "common/console.h"
#include "common/inputs.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* After a stall, the camera should not leap. */
static const double LONGEST_STEP = 0.5;

/* Between frames while only the caret or the timeline moves. */
static const double SLOW_FRAME_SECONDS = 0.2;

static const uint32_t DEFAULT_SIZE[] = {1100, 720};

enum { DEFAULT_PANEL_WIDTH = 300 };

static void wake_window(void)
{
    glfwPostEmptyEvent();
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
    const uint32_t *size = self->given->size[0] ? self->given->size : DEFAULT_SIZE;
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
    self->panel_width = DEFAULT_PANEL_WIDTH * self->scale;
    listen_to_window(self);
    ui_start(self->window, self->scale);
    return true;
}

static void update_title(viewer *self)
{
    const world *all = &self->world;
    const char *name = kiln_path_file_name(kiln_span_of(document_name(&all->document))).data;
    char title[sizeof self->title];
    if (!all->document.path && all->outline->entities.count) {
        name = all->scene->nodes[entity_at(all, 0)->node].name;
    }
    snprintf(title, sizeof title, "%s%.1000s - meshkiln",
             has_unsaved_changes(&all->document) ? "*" : "", name);
    if (kiln_runtime_of(all->scene)->environment.title && !all->document.path) {
        snprintf(title, sizeof title, "%s", kiln_runtime_of(all->scene)->environment.title);
    }
    if (strcmp(title, self->title) != 0) {
        memcpy(self->title, title, sizeof title);
        glfwSetWindowTitle(self->window, title);
    }
}

/* The panels come first, since they may edit the scene. */
static void draw_frame(viewer *self)
{
    lay_out_window(self);
    frame_arrivals(self);
    self->drawn_revision = self->world.revision;
    ui_begin_frame();
    draw_panels(self);
    run_waiting_command(self);
    show_picture(self);
    draw_markers(self);
    draw_gizmo(self);
    if (self->screenshot == OF_THE_PICTURE) {
        save_screenshot(self);
    }
    self->frames_due += ui_end_frame();
    if (self->screenshot == OF_THE_WINDOW) {
        save_screenshot(self);
    }
    if (self->focus_frames) {
        self->focus_frames = ui_is_typing() ? 0 : self->focus_frames - 1;
        self->frames_due++;
    }
    glfwSwapBuffers(self->window);
    update_title(self);
    if (self->given->prints_state) {
        print_state(self);
    }
}

/* Returns whether anything is in motion. */
static bool advance(viewer *self, double seconds)
{
    if (self->dialog == PAUSE_DIALOG) {
        return false;
    }
    if (self->spins) {
        spin_camera(&self->camera, fmin(seconds, LONGEST_STEP));
    }
    bool is_held = apply_held_keys(self, fmin(seconds, LONGEST_STEP));
    return advance_world(&self->world, seconds) || is_held || self->spins;
}

static void wait_for_events(double seconds)
{
    if (seconds <= 0) {
        glfwPollEvents();
    } else if (isfinite(seconds)) {
        glfwWaitEventsTimeout(seconds);
    } else {
        glfwWaitEvents();
    }
}

static void run_loop(viewer *self)
{
    world *all = &self->world;
    bool has_clock_run = false;
    bool was_idle = false;
    for (double last = 0; !self->should_quit;) {
        double patience = update_world(all);
        double now = kiln_os_seconds();
        bool is_shown = !glfwGetWindowAttrib(self->window, GLFW_ICONIFIED);
        bool moves = advance(self, has_clock_run ? now - last : 0) && is_shown;
        bool is_playing =
            all->is_playing && world_duration(all) > 0 && self->dialog != PAUSE_DIALOG;
        bool is_slow = ui_is_typing() || is_playing;
        bool has_changed = all->revision != self->drawn_revision || is_idle(all) != was_idle;
        has_clock_run = moves || is_playing;
        last = now;
        was_idle = is_idle(all);
        if (is_shown && (moves || is_slow || has_changed || self->frames_due)) {
            self->frames_due =
                has_changed && self->frames_due < 2 ? 1 : self->frames_due - (self->frames_due > 0);
            draw_frame(self);
        }
        update_sound(self);
        bool has_work =
            is_shown && (moves || self->frames_due || all->revision != self->drawn_revision);
        wait_for_events(has_work || (!all->load && !all->has_preview && !is_idle(all))
                            ? 0
                            : fmin(patience, is_slow ? SLOW_FRAME_SECONDS : INFINITY));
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

typedef struct opening {
    viewer *viewer;
    size_t count;
    bool clips_only;
} opening;

static bool open_input(void *user, const char *path)
{
    opening *at = user;
    if (at->count++ || at->clips_only) {
        import_file(&at->viewer->world, path, at->clips_only, true);
    } else {
        open_document(&at->viewer->world, path, true);
        add_recent_file(&at->viewer->recent, path);
    }
    return true;
}

/* Wildcards arrive as they are from Windows's shells. */
static void open_words(viewer *self, const word_list *words, bool clips_only)
{
    opening at = {self, 0, clips_only};
    for (size_t i = 0; i < words->count; i++) {
        const size_t count = at.count;
        if (!kiln_os_is_file(words->words[i])) {
            kiln_os_expand(words->words[i], open_input, &at);
        }
        if (at.count == count) {
            open_input(&at, words->words[i]);
        }
    }
}

static void open_inputs(viewer *self)
{
    const char *scene = self->given->common.inputs.count ? NULL : find_default_scene();
    read_recent_files(&self->recent);
    if (self->given->common.inputs.count) {
        open_words(self, &self->given->common.inputs, false);
    } else if (scene) {
        open_input(&(opening){.viewer = self}, scene);
    } else {
        open_document(&self->world, NULL, true);
    }
    open_words(self, &self->given->common.input->clip_files, true);
}

static bool run_viewer(viewer *self)
{
    const world_hooks hooks = {self,          wake_window,      print_line,
                               prepare_scene, discard_prepared, upload_scene};
    self->renderer = kiln_renderer_create(&self->ctx);
    bool ok = self->renderer && start_world(&self->world, hooks, &self->given->common.load);
    if (!ok) {
        print_line("meshkiln: the viewer cannot start: out of memory, threads or open files");
    }
    ok = ok && load_environment(self);
    if (ok) {
        open_inputs(self);
        run_loop(self);
    }
    finish_loading(&self->world);
    kiln_gpu_scene_free(self->uploaded);
    stop_world(&self->world);
    kiln_audio_close(self->audio);
    kiln_gpu_environment_free(self->environment);
    kiln_renderer_free(self->renderer);
    free_listing(&self->completions);
    free_listing(&self->browser.listing);
    kiln_arena_free(&self->arena);
    ui_stop();
    return ok;
}

static int run_view(const command *self, settings *given)
{
    static viewer state;
    if (((const view_settings *)given)->ground && ((const view_settings *)given)->no_ground) {
        return usage_error(self, "give either --ground or --no-ground, not both");
    }
    state = (viewer){
        .given = (const view_settings *)given,
        .budget.limit = kiln_limits_with_defaults(&given->load.limits).memory,
        .arena.budget = &state.budget,
        .display = {.ambient = 1,
                    .exposure = ((const view_settings *)given)->exposure,
                    .has_ambient = true,
                    .grid = true},
        .camera = start_camera(),
        .snap_steps = {[POSITION] = 0.25, [ROTATION] = 15, [SCALE] = 0.1},
        .shows_markers = true,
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
    {"--environment", 0, FOR_VIEW, "FILE", set_text, offsetof(view_settings, environment),
     "light it with this panorama: Radiance HDR, or any image"},
    {"--exposure", 0, FOR_VIEW, "EV", set_number, offsetof(view_settings, exposure),
     "brighten it by this many stops, or darken it if negative"},
    {"--ground", 0, FOR_VIEW, NULL, set_flag, offsetof(view_settings, ground),
     "add a soft shadow under it; the default for models in the studio"},
    {"--no-ground", 0, FOR_VIEW, NULL, set_flag, offsetof(view_settings, no_ground),
     "leave that shadow out"},
    {0},
};

const command view_command = {
    .name = "view",
    .mask = FOR_VIEW,
    .arguments = "[IN...]",
    .description =
        "Shows and edits models and scenes in a window, and reloads whatever you save. A "
        "file with only\n"
        "motion gives its clips to the model before it. In an Overkill project, no input "
        "means its default\n"
        "scene. H lists the keys.",
    .examples = "  meshkiln view hero.fbx clips/*.fbx\n"
                "  meshkiln view scene.yaml\n",
    .run = run_view,
    .options = OPTIONS,
    .defaults = &(const view_settings){.prints_state = false},
    .settings_size = sizeof(view_settings),
};
