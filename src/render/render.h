/* Drawing posed scenes with OpenGL 3.3 core. The caller keeps one context current until it has
 * freed everything that it created here. */
#ifndef KILN_RENDER_RENDER_H
#define KILN_RENDER_RENDER_H

#include "base/maths.h"
#include "image/image.h"

#include <meshkiln/pose.h>
#include <meshkiln/render.h>

/* A scene's meshes and textures on the GPU. The scene must outlive it, and gain no elements. */
typedef struct kiln_gpu_scene kiln_gpu_scene;

/* A panorama, prefiltered for lighting. */
typedef struct kiln_gpu_environment kiln_gpu_environment;

/* What built-in materials show: their lit colour, or one of their inputs. */
typedef enum kiln_render_channel {
    KILN_SHOW_LIT,
    KILN_SHOW_BASE_COLOR,
    KILN_SHOW_METALLIC,
    KILN_SHOW_ROUGHNESS,
    KILN_SHOW_NORMAL,
    KILN_SHOW_OCCLUSION,
    KILN_SHOW_EMISSIVE,
    KILN_SHOW_ALPHA,
    KILN_SHOW_VERTEX_COLOR,
    KILN_SHOW_UV0,
    KILN_SHOW_UV1,
    KILN_SHOW_COUNT
} kiln_render_channel;

extern const char *const kiln_render_channel_names[KILN_SHOW_COUNT];

typedef struct kiln_render_view {
    kiln_matrix camera_to_world; /* the camera looks along its -Z */
    kiln_camera camera;
    kiln_vec3 centre; /* of the bounding sphere */
    double radius;
    uint32_t size[2];
    float background[4];    /* sRGB and alpha */
    double ambient;         /* multiplies the light of the environment */
    bool uses_scene_lights; /* of the first instance; a scene file's lights are always on */
    bool hides_sky;
    const kiln_gpu_environment *environment; /* NULL: a scene's sky, or the studio */
    double exposure;                         /* in stops */
    bool has_ground; /* an invisible one, with a contact shadow in the sphere */
    double ground_height;
    kiln_render_channel channel;

    /* Uses the camera's aspect ratio at any size, and gives custom shaders `local_eye` as the view
     * position. Overkill's cameras do this. */
    bool keeps_aspect;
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

typedef struct kiln_render_stats {
    size_t made[KILN_ASSET_KIND_COUNT]; /* uploaded or compiled since the renderer was created */
    size_t draw_count;                  /* of the last frame */
} kiln_render_stats;

kiln_render_stats kiln_renderer_stats(const kiln_renderer *renderer);

/* `data` is an image file. Returns NULL with an error if it is broken or too large. */
kiln_gpu_environment *kiln_gpu_environment_create(kiln_renderer *renderer, const char *name,
                                                  const void *data, size_t size);
void kiln_gpu_environment_free(kiln_gpu_environment *environment);

/* Whether a material or a shader needs tangents that a mesh lacks, and adding those. */
bool kiln_render_needs_tangents(const kiln_scene *scene);
bool kiln_render_add_tangents(kiln_scene *scene);

/* A scene's textures, decoded ahead of their upload. */
typedef struct kiln_decoded_images kiln_decoded_images;

/* Lets a reloaded scene keep the GPU objects whose data has not changed. */
typedef struct kiln_reuse {
    const kiln_gpu_scene *model;        /* NULL at first */
    bool renews[KILN_ASSET_KIND_COUNT]; /* these kinds are recreated even if unchanged */
} kiln_reuse;

/* Calls no OpenGL, so any thread may call it with its own `ctx`. It skips what `reuse->model` has,
 * which must not be freed meanwhile. Returns NULL on failure. */
kiln_decoded_images *kiln_decoded_images_create(kiln_context *ctx, const kiln_scene *scene,
                                                const kiln_reuse *reuse);
void kiln_decoded_images_free(kiln_decoded_images *images);

/* `reuse` may be NULL. A shader that does not compile gets a warning, and an error shader. */
kiln_gpu_scene *kiln_gpu_scene_create(kiln_renderer *renderer, const kiln_scene *scene,
                                      const kiln_reuse *reuse);

/* The same for the scene whose images these are. The caller still frees them. */
kiln_gpu_scene *kiln_gpu_scene_create_decoded(kiln_renderer *renderer, kiln_decoded_images *images,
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

/* Line segments as pairs of world-space points, or the edges of `triangles` if that is set. */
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
