/* Rendering without a window. These functions are in a second library, libmeshkiln-render, which
 * needs OpenGL 3.3 through EGL at run time. A software driver such as Mesa's llvmpipe will do. */
#ifndef MESHKILN_RENDER_H
#define MESHKILN_RENDER_H

#include <meshkiln/image.h>
#include <meshkiln/pose.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An OpenGL context and its compiled shaders. Opening one costs more than most pictures do, so
 * reuse it. One thread at a time may use it. Each call restores the thread's current EGL context
 * before it returns. */
typedef struct kiln_renderer kiln_renderer;

/* An invisible floor under the model, which shows only a soft contact shadow. */
typedef enum kiln_ground {
    KILN_GROUND_AUTO, /* for a model, unless `environment`, `scene_lights` or `camera` is set */
    KILN_GROUND_ON,
    KILN_GROUND_OFF
} kiln_ground;

/* Zero selects the default in every field, so NULL and {0} mean the same. */
typedef struct kiln_render_opts {
    uint32_t width; /* in pixels; 0: the size that a scene file states, or 512 */
    uint32_t height;
    const float *background; /* sRGB and alpha, 0 to 1; NULL: a scene file's own, or the default */

    /* The name of a camera or its node, or its number from 1. NULL: a scene file's first camera, or
     * one that frames the model. */
    const char *camera;
    const double
        *rotation; /* of the model, in degrees about X, Y and Z; NULL: a three-quarter view */
    double zoom;   /* 0: 1 */

    /* An equirectangular panorama that lights the model, with +Y at its top and +X in its middle.
     * Only its name, data and size are read. NULL: a scene file's sky, or the built-in studio. */
    const kiln_image *environment;
    bool scene_lights; /* use a model's own lights */
    double exposure;   /* in stops from -60 to 60, before Khronos PBR Neutral tone mapping */
    kiln_ground ground;

    /* A clip's index plus 1. 0: the rest pose, or with `time` or `animate` the first clip that
     * moves. */
    uint32_t clip;
    const double *time;   /* holds the clip at these seconds; NULL: it starts at 0 */
    bool animate;         /* play the clip once, or spin a model that does not move */
    bool turntable;       /* spin the model once */
    double fps;           /* of either; 0: 25 */
    uint32_t frame_count; /* of either, at most 10,000; 0: as `fps` gives */

    const char *name; /* shown in messages; NULL: "<scene>" */

    /* Told of what cannot be shown, such as a broken texture. The warning lasts for the call. */
    void (*warn)(void *user, const kiln_warning *warning);
    void *warn_user;
    uint32_t jobs; /* threads that decode textures; 0: one per core */
    kiln_limits limits;
    kiln_progress progress;
    kiln_cancel cancel;
} kiln_render_opts;

typedef struct kiln_frame {
    kiln_pixels
        pixels;     /* sRGB with straight alpha; valid during the callback, which may edit them */
    uint32_t index; /* from 0 */
    uint32_t count;
    double duration;       /* of all frames together, in seconds; 0 for a still */
    double time;           /* in the clip or the scene, in seconds */
    const kiln_pose *pose; /* at that time; it may be of a copy of the scene, with more elements */
    kiln_matrix camera_to_world;
} kiln_frame;

/* On failure returns NULL, and `err` names the missing package. */
KILN_API kiln_renderer *kiln_renderer_open(kiln_error *err);

/* NULL is allowed. */
KILN_API void kiln_renderer_close(kiln_renderer *renderer);

/* Chooses the scene that the calls below draw, and releases the previous one's GPU memory. The
 * scene must be valid, and stay unchanged until it is replaced; NULL replaces it with none. It is
 * uploaded when it is first drawn. */
KILN_API void kiln_renderer_set_scene(kiln_renderer *renderer, const kiln_scene *scene);

/* Draws a still or an animation, and passes each frame to `receive` in order. If that returns
 * false, this stops and fails with KILN_ERROR_IO. A scene with nothing to show gives
 * KILN_ERROR_UNSUPPORTED. The renderer stays usable after a failure. */
KILN_API bool kiln_render_frames(kiln_renderer *renderer, const kiln_render_opts *opts,
                                 bool (*receive)(void *user, const kiln_frame *frame), void *user,
                                 kiln_error *err);

/* The same with `animate` set, encoded as a looping GIF of at most 50 frames a second, whose bytes
 * go to `write`. All frames are held in memory first, because they share one palette. */
KILN_API bool kiln_render_gif(kiln_renderer *renderer, const kiln_render_opts *opts,
                              bool (*write)(void *user, const void *data, size_t size), void *user,
                              kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
