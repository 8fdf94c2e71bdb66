/* The window of `meshkiln view`, and its parts. */
#ifndef MESHKILN_VIEWER_VIEWER_H
#define MESHKILN_VIEWER_VIEWER_H

#include "audio/audio.h"
#include "common/options.h"
#include "render/render.h"
#include "ui/ui.h"
#include "world/camera.h"
#include "world/edits.h"
#include "world/paths.h"

#include <epoxy/gl.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

typedef struct view_settings {
    settings common;
    uint32_t size[2];
    bool prints_state;
    const char *environment;
    double exposure;
    bool ground, no_ground;
} view_settings;

/* Besides the world and the camera, all that the picture depends on. */
typedef struct display_options {
    double ambient;
    double exposure;
    kiln_render_channel channel;
    bool has_ambient;
    bool wireframe, skeleton, normals, grid, ground;
} display_options;

typedef enum screenshot { NO_SCREENSHOT, OF_THE_PICTURE, OF_THE_WINDOW } screenshot;

/* In the window's units, from its top left. A banner and the timeline cover the picture's edges. */
typedef struct window_layout {
    float left, top, width, height; /* of the picture */
    float banner_height, timeline_height;
} window_layout;

typedef enum gizmo_handle_kind {
    NO_HANDLE,
    MOVE_ON_AXIS,
    MOVE_ON_GROUND,
    ROTATE_ABOUT_AXIS,
    SCALE_ON_AXIS,
    SCALE_UNIFORMLY
} gizmo_handle_kind;

typedef struct gizmo_handle {
    gizmo_handle_kind kind;
    size_t axis;
} gizmo_handle;

/* Where the gizmo is in the world. */
typedef struct gizmo_frame {
    kiln_vec3 origin;
    kiln_vec3 own_axes[3]; /* of the node, for scaling */
    double size;
} gizmo_frame;

typedef struct gizmo_drag {
    gizmo_handle handle;
    gizmo_frame frame;
    euler_transform start;
    double angle; /* so far, which may pass a full turn */
    ui_point last;
    char caption[64];
} gizmo_drag;

typedef enum dialog_kind {
    NO_DIALOG,
    PAUSE_DIALOG,
    UNSAVED_DIALOG,
    OPEN_DIALOG,
    IMPORT_DIALOG,
    SAVE_DIALOG,
    EXPORT_DIALOG
} dialog_kind;

/* What is to happen once the user has said what becomes of unsaved edits. */
typedef enum leave_action { STAY, QUIT, START_NEW, OPEN_FILE } leave_action;

typedef struct file_browser {
    char path[FILENAME_MAX];
    char confirmed[FILENAME_MAX]; /* a file that the user has been told will be replaced */
    char message[256];
    int focus_frames;
    folder_listing listing;
} file_browser;

typedef struct outline_state {
    float height;
    KILN_LIST(uint64_t) open_rows; /* hashes of their paths */
    uint64_t revealed;             /* the selection that it last scrolled to */
} outline_state;

typedef enum field_action {
    SET_FLOW,
    SET_TEXT,
    SET_NUMBERS,
    REMOVE_KEY,
    UNSHARE_MATERIAL,
    SET_NAME,
    SET_PARENT,
    SET_TRANSFORM,
    SET_CLIP,
    SET_KEYFRAME
} field_action;

/* A change in the inspector, with the arguments of the function in edits.h that makes it. */
typedef struct field_edit {
    field_action action;
    yaml_path key;
    char text[FILENAME_MAX];
    double numbers[4];
    size_t count;
    euler_transform transform;
    uint32_t parent, joint, clip;
} field_edit;

typedef struct viewer {
    const view_settings *given;
    GLFWwindow *window;
    float scale; /* of the panels */
    int size[2]; /* of the window, in its own units */
    float panel_width;
    window_layout layout;
    int windowed[4]; /* the position and size to return to from full screen */
    char title[FILENAME_MAX + 32];

    kiln_budget budget;
    kiln_arena arena;
    kiln_context ctx; /* the renderer's, which lasts for one upload or one frame */
    kiln_renderer *renderer;
    kiln_gpu_scene *uploaded;
    kiln_gpu_environment *environment; /* NULL unless an option gives one */
    kiln_decoded_images *decoded;      /* by the loading thread */
    world world;
    display_options display, shown_display;
    kiln_render_view view; /* of the last picture */
    uint64_t shown_pose, drawn_revision;

    kiln_audio *audio;
    uint64_t heard_scene;

    camera camera;
    uint32_t scene_camera; /* counted from 1; 0: the viewer's own */
    uint32_t framed_arrivals, framed_document;

    uint32_t nudge_group;
    double snap_steps[TRANSFORM_KEY_COUNT];
    gizmo_drag gizmo;

    char import_path[FILENAME_MAX];
    folder_listing completions;
    outline_state outline;
    field_edit edits[2]; /* one click may end the typing in a field and change another */
    size_t edit_count;
    file_browser browser;
    recent_files recent;
    dialog_kind dialog;
    int dialog_key;                     /* pressed since the last frame, or 0 */
    int waiting_key, waiting_modifiers; /* a command that waits for a field to take its text */
    leave_action leaving;
    char next_path[FILENAME_MAX]; /* for OPEN_FILE */
    screenshot screenshot;

    double pointer[2]; /* NaN after a jump */
    double pressed_at[2];
    int drag_button; /* or -1 */
    int drag_modifiers;
    int frames_due;   /* panels take a few frames to settle after an event */
    int focus_frames; /* until a box has the keyboard; keys are meant for it already */

    bool has_dragged, pressed_while_typing;
    bool wants_path, wants_name; /* the import box or the name box is to take the keyboard */
    bool shows_gizmo; /* false while the selection is only the model that was opened last */
    bool shows_markers, shows_help, hides_panel;
    bool is_freelook, spins, snaps;
    bool has_tried_audio, is_muted;
    bool cancels_dialog, should_quit;
} viewer;

extern const command view_command;

static inline kiln_vec3 unit_axis(size_t axis)
{
    return (kiln_vec3){axis == 0, axis == 1, axis == 2};
}

/* controls.c */
void listen_to_window(viewer *self);
void capture_pointer(viewer *self);
void run_waiting_command(viewer *self);

/* Returns whether any key that moves something is held. */
bool apply_held_keys(viewer *self, double seconds);

/* commands.c */
void run_key_command(viewer *self, int key, int modifiers);
void run_character_command(viewer *self, unsigned character);
void draw_command_menu(viewer *self, const char *menu);

/* Imports a file, or opens it if nothing is open yet. */
void add_file(viewer *self, const char *path);

/* Asks about unsaved edits first. `path` is for OPEN_FILE. */
void leave_document(viewer *self, leave_action action, const char *path);

/* Does what was asked of leave_document(), without a further question. */
void finish_leaving(viewer *self);

/* Asks for a name if the document has none. */
void save_or_ask(viewer *self);

/* viewpoint.c */
kiln_render_view view_of(viewer *self, const uint32_t size[2]);
void frame_selection(viewer *self);

/* Widens the view to take in the selection, if its gizmo would be out of sight. */
void reveal_selection(viewer *self);
void frame_arrivals(viewer *self);
void next_camera(viewer *self);
void leave_scene_camera(viewer *self);

typedef struct pointer_ray {
    kiln_vec3 origin, direction;
} pointer_ray;

pointer_ray ray_at(const viewer *self, const double pointer[2]);

/* Returns false for a point behind the camera. */
bool project(const viewer *self, kiln_vec3 point, ui_point *out);

/* The length in the world that one of the window's units covers at a point. */
double unit_size_at(const viewer *self, kiln_vec3 point);

/* steering.c. These return false, and do nothing, unless the camera in use is steerable. Drags are
 * in pixels, and `direction` is right, up and forward. */
bool rotate_steered_camera(viewer *self, double right, double down);
bool move_steered_camera(viewer *self, kiln_vec3 direction, double seconds);
bool swap_steering_mode(viewer *self);

/* picture.c. Draws the picture if it has changed, and puts it in the window. */
void show_picture(viewer *self);
bool load_environment(viewer *self);
bool prepare_scene(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err);
void discard_prepared(void *user);
bool upload_scene(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err);

/* overlays.c */
bool draw_overlays(viewer *self);

/* markers.c */
void draw_markers(viewer *self);
void select_at(viewer *self, const double pointer[2]);

/* gizmo.c */
bool find_gizmo(const viewer *self, gizmo_frame *out);
gizmo_handle handle_at(const viewer *self, const double pointer[2]);
void draw_gizmo(viewer *self);

/* A point of the handle that is good to drag. */
bool locate_handle(const viewer *self, gizmo_handle handle, ui_point *out);

/* gizmo_drag.c. A drag previews the change, and its end makes one edit. */
void start_gizmo_drag(viewer *self, gizmo_handle handle);
void continue_gizmo_drag(viewer *self, bool inverts_snapping);
void end_gizmo_drag(viewer *self, bool commits);

/* Moves the selection by a step. `direction` is right, up and away. */
void nudge_selection(viewer *self, kiln_vec3 direction);

/* sound.c */
void update_sound(viewer *self);

/* panels/ */
void lay_out_window(viewer *self);
void draw_panels(viewer *self);
void open_dialog(viewer *self, dialog_kind kind);

/* snapshot.c */
void save_screenshot(viewer *self);
void print_state(viewer *self);

#endif
