/* The window of `meshkiln view`, and its parts. */
#ifndef MESHKILN_VIEWER_VIEWER_H
#define MESHKILN_VIEWER_VIEWER_H

#include "common/options.h"
#include "render/render.h"
#include "ui.h"
#include "world/camera.h"
#include "world/world.h"

#include <epoxy/gl.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

enum { PANEL_WIDTH = 300 };

typedef struct view_settings {
    settings common;
    uint32_t size[2];
    bool prints_state;
} view_settings;

/* Besides the world and the camera, all that the picture depends on. */
typedef struct look {
    double ambient;
    bool has_ambient;
    bool wireframe, skeleton, normals, grid;
} look;

typedef enum screenshot { NO_SCREENSHOT, OF_THE_PICTURE, OF_THE_WINDOW } screenshot;

typedef struct viewer {
    const view_settings *given;
    GLFWwindow *window;
    float scale;       /* of the panels */
    int size[2];       /* of the window, in its own units */
    float panel_width; /* likewise */

    kiln_budget budget;
    kiln_context ctx; /* the renderer's, which lasts for one upload or one frame */
    kiln_renderer *renderer;
    world world;
    look look;
    kiln_render_view view; /* of the last picture */
    look shown_look;
    uint64_t shown_revision;

    camera camera;
    uint32_t scene_camera; /* counted from 1 over all models; 0: the viewer's own */
    bool is_freelook, spins;
    uint32_t framed_arrivals;
    bool has_met_scene; /* a scene file has set the camera, the grid and the window */

    bool is_paused, shows_help, hides_panel;
    bool wants_path;  /* the import box is to take the keyboard */
    int focus_frames; /* until it has; keys are meant for it already */
    char import_path[FILENAME_MAX], export_path[FILENAME_MAX];
    screenshot screenshot;

    int drag_button; /* or -1 */
    bool drag_shifts, has_dragged;
    double pointer[2]; /* NaN after a jump */
    double pressed_at[2];
    int frames_due; /* panels take a few frames to settle after an event */
} viewer;

extern const command view_command;

/* controls.c */
void listen_to_window(viewer *self);
void set_paused(viewer *self, bool is_paused);

/* Returns whether any key that moves something is held. */
bool apply_held_keys(viewer *self, double seconds);

/* viewpoint.c */
kiln_render_view view_of(viewer *self, const uint32_t size[2]);
void frame_selection(viewer *self);
void greet_arrivals(viewer *self);
void next_camera(viewer *self);
void leave_scene_camera(viewer *self);
void select_at(viewer *self, const double pointer[2]);

/* The model whose camera is in use, and that camera's number in it; or NULL. */
actor *find_camera(const viewer *self, uint32_t *number);

/* steering.c: these return false, and do nothing, unless the camera in use is Overkill's. Drags
 * are in pixels, and `way` is right, up and forward. */
bool turn_overkill_camera(viewer *self, double right, double down);
bool move_overkill_camera(viewer *self, kiln_vec3 way, double seconds);
bool swap_overkill_mode(viewer *self);

/* stage.c: draws the picture if it has changed, and puts it in the window. */
void show_picture(viewer *self);
void *upload_scene(void *user, const actor *owner, kiln_scene *scene, kiln_error *err);

/* overlays.c */
bool draw_overlays(viewer *self);

/* panels.c and inspector.c */
void draw_panels(viewer *self);
void draw_inspector(viewer *self, actor *shown);

/* snapshot.c */
void save_screenshot(viewer *self);
void print_state(viewer *self);

#endif
