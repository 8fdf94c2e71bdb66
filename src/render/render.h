/* Drawing a posed scene with OpenGL 3.3 core. The caller makes a context current, and keeps it so
 * until it has freed all that is made here. */
#ifndef KILN_RENDER_RENDER_H
#define KILN_RENDER_RENDER_H

#include "base/maths.h"
#include "image/image.h"

#include <meshkiln/pose.h>

typedef struct kiln_renderer kiln_renderer;

/* A scene's meshes and textures on the GPU. The scene must outlive it, and gain nothing. */
typedef struct kiln_gpu_scene kiln_gpu_scene;

typedef struct kiln_render_view {
    kiln_matrix placement; /* of the camera, which looks along its -Z */
    kiln_camera lens;
    kiln_vec3 centre; /* of a sphere around all that is drawn */
    double radius;
    uint32_t size[2];
    float background[4];    /* sRGB and alpha */
    double ambient;         /* multiplies the light from all around */
    bool uses_scene_lights; /* those of the first figure; a scene file's always shine */
    bool hides_sky;

    /* Overkill's cameras keep the lens's aspect in any picture, and tell shaders a local place. */
    bool is_overkills;
    kiln_vec3 local_eye;
} kiln_render_view;

/* Errors, warnings and memory go to `ctx`. */
kiln_renderer *kiln_renderer_create(kiln_context *ctx);
void kiln_renderer_free(kiln_renderer *renderer);

typedef enum kiln_asset_kind {
    KILN_MESH_ASSET,
    KILN_TEXTURE_ASSET,
    KILN_SHADER_ASSET,
    KILN_ASSET_KIND_COUNT
} kiln_asset_kind;

typedef struct kiln_work {
    size_t made[KILN_ASSET_KIND_COUNT]; /* uploaded or compiled, ever */
    size_t draw_count;                  /* of the last picture */
} kiln_work;

kiln_work kiln_renderer_work(const kiln_renderer *renderer);

/* For a model that is loaded again and again, and so is worth comparing with its last version. */
typedef struct kiln_reuse {
    const kiln_gpu_scene *model;        /* NULL at first */
    bool renews[KILN_ASSET_KIND_COUNT]; /* these are made afresh, changed or not */
} kiln_reuse;

/* `reuse` may be NULL. A shader that does not compile gets a warning, and an error shader. */
kiln_gpu_scene *kiln_gpu_scene_create(kiln_renderer *renderer, const kiln_scene *scene,
                                      const kiln_reuse *reuse);
void kiln_gpu_scene_free(kiln_gpu_scene *model);

bool kiln_gpu_scene_uses_material(const kiln_gpu_scene *model, uint32_t material);

/* OpenGL's name for an image of the model; or 0. */
unsigned kiln_gpu_scene_texture(const kiln_gpu_scene *model, uint32_t image);

typedef struct kiln_instance {
    const kiln_gpu_scene *model;
    const kiln_pose *pose;
    double time; /* for its shaders */
} kiln_instance;

/* Draws into the renderer's own multisampled frame. */
bool kiln_render(kiln_renderer *renderer, const kiln_instance *instances, size_t count,
                 const kiln_render_view *view);

/* Pairs of points in the world; or with `triangles`, the edges of those. */
typedef struct kiln_lines {
    const float *points;
    size_t point_count;
    const uint32_t *triangles;
    size_t index_count;
    float color[4]; /* sRGB and alpha */
    bool is_on_top;
} kiln_lines;

/* Adds to what kiln_render() has just drawn. */
bool kiln_render_lines(kiln_renderer *renderer, const kiln_render_view *view,
                       const kiln_lines *lines);

/* Copies the frame into the window, and leaves that bound. */
void kiln_show_frame(kiln_renderer *renderer, int left, bool has_changed);

/* `out` has the size of the view that was drawn last. */
bool kiln_read_frame(kiln_renderer *renderer, const kiln_pixels *out);

#endif
