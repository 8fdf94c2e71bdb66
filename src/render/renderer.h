/* The renderer's GPU objects, shared between its source files. */
#ifndef KILN_RENDER_RENDERER_H
#define KILN_RENDER_RENDERER_H

#include "base/table.h"
#include "render/prefilter.h"
#include "render/render.h"
#include "render/variant.h"
#include "scene/aabb.h"
#include "scene/runtime.h"

#include <epoxy/gl.h>

enum { RENDER_UV_SETS = 4, RENDER_MAX_LIGHTS = 16, RENDER_NAME_SIZE = 128 };

/* The attributes' locations. Custom shaders know the first six. */
enum {
    RENDER_POSITION,
    RENDER_VERTEX_NORMAL,
    RENDER_FIRST_UV,
    RENDER_COLOR,
    RENDER_TANGENT,
    RENDER_SECOND_UV,
    RENDER_MODEL_MATRIX = RENDER_SECOND_UV + RENDER_UV_SETS - 1
};

enum { MATRIX_BLOCK, LIGHT_BLOCK, OTHER_BLOCKS, BLOCK_COUNT };

/* Texture units. A material's maps come first, and the last is OpenGL 3.3's sixteenth. */
enum {
    SHADOW_UNIT = RENDER_MAX_LOOKUPS,
    POSE_UNIT,
    INFLUENCE_UNIT,
    ENVIRONMENT_UNIT,
    BACKDROP_UNIT
};
_Static_assert(BACKDROP_UNIT < 16, "OpenGL 3.3 promises only 16 texture units");

/* Larger images take longer to decode than a picture is worth. */
enum { RENDER_MAX_PIXELS = 8192 * 8192 };

/* A buffer that shaders read as a texture. */
typedef struct render_buffer_texture {
    GLuint buffer, texture;
} render_buffer_texture;

typedef struct render_mesh {
    GLuint vertex_array, vertices, indices;
    GLsizei stride;
    size_t tangent_offset;
    render_buffer_texture influences;
} render_mesh;

typedef enum render_use {
    AS_COLOR,
    AS_DATA,
    AS_OPAQUE_DATA,
    AS_BUMP,
    AS_LIGHT,
    USE_COUNT,
    UNUSED = USE_COUNT
} render_use;

struct kiln_gpu_environment {
    GLuint texture; /* a kiln_light_atlas */
    uint32_t width, height;
};

typedef struct render_texture {
    GLuint name; /* a placeholder if it is broken */
    bool is_broken, has_alpha;
    kiln_gpu_environment light; /* in place of those, for AS_LIGHT */
} render_texture;

/* One use of an image, ready to upload. */
typedef struct render_decoded {
    uint32_t image;
    render_use use;
    bool is_reducible, is_ready;
    kiln_arena arena;
    kiln_pixels pixels; /* `rgba` is NULL if the image cannot be shown */
    kiln_light_atlas atlas;
} render_decoded;

struct kiln_decoded_images {
    const kiln_scene *scene;
    kiln_budget budget;
    kiln_arena arena;
    KILN_LIST(render_decoded) items;
    uint32_t (*numbers)[USE_COUNT]; /* by image: an index in `items` plus 1, or 0 */
    uint32_t max_side;              /* of those that are reducible */
};

typedef struct render_upload_opts {
    const kiln_reuse *reuse;      /* may be NULL */
    kiln_decoded_images *decoded; /* NULL: they are decoded first */
    double texel_budget;          /* the largest maps are halved until all fit it; 0: the default */
} render_upload_opts;

/* A uniform of a custom shader. It is a sampler if its width is 0. */
typedef struct render_uniform {
    char name[RENDER_NAME_SIZE];
    GLint location;
    GLenum type;
    uint32_t width;
    float values[4];
    bool has_initialiser;
    bool is_unsettable; /* of a type that no material can give, such as a matrix */
    GLuint unit, texture, sampler;
} render_uniform;

typedef struct render_shader {
    GLuint program;        /* 0 if it does not compile or link */
    GLint model_matrix;    /* the uniform m2w, or -1 if it is an attribute */
    GLenum geometry_input; /* plus 1, so that 0 is no such stage */
    GLint block_sizes[BLOCK_COUNT];
    render_uniform *uniforms;
    size_t uniform_count;
    uint32_t error_line; /* 0 if it is not known */
    char error[300];
    char other_block[RENDER_NAME_SIZE]; /* the name of one that we cannot fill, or empty */
} render_shader;

/* Shared between a scene and its reloaded version. */
typedef struct render_asset {
    kiln_asset_kind kind;
    size_t reference_count;
    union {
        render_shader shader;
        render_mesh mesh;
        render_texture texture;
    };
} render_asset;

typedef struct render_material {
    const render_texture *textures[RENDER_MAX_SLOTS]; /* by texture slot; may be NULL */
    bool is_single_sided;

    const kiln_shader *shader; /* NULL for a built-in material, like the next two */
    const render_shader *program;
    render_uniform *uniforms;
    bool has_broken_texture;
} render_material;

typedef struct render_mesh_info {
    const render_mesh *uploaded;
    kiln_vec3 *centres; /* by primitive, to sort by */
    float
        *layers; /* by primitive: how often its triangles cover the outline of the mesh's sphere */
    kiln_aabb box;
    uint32_t node_count;
} render_mesh_info;

struct kiln_gpu_scene {
    const kiln_scene *scene;
    kiln_renderer *renderer;
    const kiln_reuse *reuse; /* this and the next only while it is being made */
    kiln_decoded_images *decoded;
    kiln_arena arena;
    KILN_LIST(render_asset *) assets;
    kiln_table assets_by_key;
    render_mesh_info *meshes;
    render_material *materials; /* the one after the scene's is for primitives that have none */
    kiln_material default_material;
    const render_texture *(*textures)[USE_COUNT]; /* by image */
    const render_texture *sky;                    /* may be NULL */
    const kiln_gpu_environment *sky_light;        /* may be NULL */
    const bool *is_used;                          /* by material */
};

typedef struct render_target {
    uint32_t size[2];
    bool supersamples;        /* `sampled` has twice that size, in place of multisampling */
    GLuint sampled, resolved; /* framebuffers */
    GLuint storage[2];        /* the first one's colour and depth */
    GLuint resolved_color;    /* a texture, like the next */
    GLuint backdrop;          /* what transmissive materials show, with mipmaps */
    GLuint backdrop_frame;
} render_target;

typedef enum render_depth_map_kind {
    SHADOW_ATLAS,
    CUSTOM_SHADOW_MAP,
    GROUND_DEPTH_MAP,
    DEPTH_MAP_COUNT
} render_depth_map_kind;

typedef struct render_depth_map {
    GLuint frame, texture;
    GLsizei width, height;
} render_depth_map;

struct kiln_renderer {
    kiln_context *ctx;
    kiln_arena arena;
    kiln_budget budget;
    KILN_LIST(GLuint) programs;
    kiln_table programs_by_variant;
    GLuint samplers[KILN_WRAP_MIRROR + 1][KILN_WRAP_MIRROR + 1][2]
                   [KILN_FILTER_LINEAR_MIPMAP_LINEAR + 1];
    GLuint blank_textures[2];
    GLuint model_matrices, captured, blocks[BLOCK_COUNT]; /* buffers */
    render_buffer_texture pose;
    kiln_render_stats stats;
    render_target target;
    render_depth_map depth_maps[DEPTH_MAP_COUNT];
    kiln_gpu_environment studio;
    GLuint ground_shadow; /* a texture */
    GLuint no_vertices;   /* a vertex array */
};

/* OpenGL takes an offset in a buffer as a pointer. */
static inline const void *kiln_render_offset(size_t bytes)
{
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void kiln_render_floats(const kiln_matrix *matrix, float out[16])
{
    for (size_t i = 0; i < 16; i++) {
        out[i] = (float)matrix->m[i];
    }
}

/* A primitive without a material has the index after the scene's last. */
static inline uint32_t kiln_render_material_of(const kiln_scene *scene,
                                               const kiln_primitive *primitive)
{
    return primitive->material == KILN_NONE ? scene->material_count : primitive->material;
}

static inline double kiln_render_aspect(const kiln_render_view *view)
{
    return view->keeps_aspect ? view->camera.aspect : (double)view->size[0] / view->size[1];
}

/* Half the height of the view, at a distance from the camera. */
static inline double kiln_render_half_height(const kiln_render_view *view, double distance)
{
    return view->camera.orthographic ? view->camera.half_height
                                     : distance * tan(view->camera.vertical_fov / 2.0);
}

/* cost.c: fails if the scene repeats its meshes past the instanced limit. */
bool kiln_render_check_repeats(kiln_context *ctx, const kiln_scene *scene);

/* renderer.c: the first two are for a renderer that is part of a larger struct. */
void kiln_renderer_start(kiln_renderer *renderer, kiln_context *ctx);
void kiln_renderer_release(kiln_renderer *renderer);
kiln_gpu_scene *kiln_render_upload_scene(kiln_renderer *renderer, const kiln_scene *scene,
                                         const render_upload_opts *opts);

/* programs.c: returns 0 with an error. */
GLuint kiln_render_program(kiln_renderer *renderer, const render_variant *variant);

/* passes.c: fills `out` with the matrix from the world to clip space. */
void kiln_render_project(const kiln_matrix *camera_to_world, const kiln_camera *camera,
                         double aspect, float out[16]);

/* targets.c. The backdrop is bound once the frame has been resolved into `resolved_color`. */
bool kiln_render_check(kiln_renderer *renderer, const char *action);
bool kiln_render_bind_frame(kiln_renderer *renderer, const uint32_t size[2], bool supersamples);
bool kiln_render_bind_backdrop(kiln_renderer *renderer);
bool kiln_render_clear_depth_map(kiln_renderer *renderer, render_depth_map_kind kind, GLsizei width,
                                 GLsizei height);
void kiln_render_free_targets(kiln_renderer *renderer);

/* Draws a triangle strip that the vertex shader makes up, without depth or culling. */
void kiln_render_draw_unbuffered(kiln_renderer *renderer, GLsizei vertex_count);

/* assets.c: mixes `data`, which may be NULL, into a cache key. With `reuse`, its content counts. */
uint64_t kiln_render_key(const kiln_reuse *reuse, uint64_t key, const void *data, size_t size);

/* Whether the earlier version of a scene has this texture already. It calls no OpenGL. */
bool kiln_render_keeps_texture(const kiln_reuse *reuse, const kiln_image *image, render_use use);

/* A new asset is zeroed, for the caller to fill. NULL without memory. */
render_asset *kiln_render_asset(kiln_gpu_scene *model, kiln_asset_kind kind, uint64_t key,
                                bool *is_new);
void kiln_render_release_assets(kiln_gpu_scene *model);

/* meshes.c. The buffer is made if it is 0, and stays bound. */
void kiln_render_fill_buffer(GLuint *buffer, GLenum target, const void *data, size_t size);
bool kiln_render_fill_buffer_texture(kiln_context *ctx, render_buffer_texture *texture,
                                     GLenum format, const void *texels, size_t count);
void kiln_render_free_buffer_texture(render_buffer_texture *texture);
bool kiln_render_upload_meshes(kiln_gpu_scene *model);
void kiln_render_free_mesh(render_mesh *mesh);

/* Points the bound vertex array at the mesh's own positions, normals and tangents again. */
void kiln_render_restore_vertices(const render_mesh *mesh);

/* decode.c. The list of materials has one more entry, for primitives that have none. */
bool *kiln_render_used_materials(kiln_arena *arena, const kiln_scene *scene);
render_use kiln_render_use_of_slot(const kiln_scene *scene, const kiln_material *material,
                                   uint32_t slot);
render_use kiln_render_use_in_shader(const kiln_shader *shader, const kiln_image *image);
kiln_decoded_images *kiln_render_decode_images(kiln_context *ctx, const kiln_scene *scene,
                                               const render_upload_opts *opts);

/* Fills the pixels or the atlas of `out`, in scratch memory. */
bool kiln_render_decode(kiln_context *ctx, const kiln_image *image, render_use use,
                        uint32_t max_side, render_decoded *out);

/* mipmaps.c: overwrites the pixels. */
GLuint kiln_render_upload_texture(kiln_pixels pixels, bool is_color);

/* textures.c: NULL with an error. */
const render_texture *kiln_render_texture(kiln_gpu_scene *model, uint32_t index, render_use use);
GLuint kiln_render_blank_texture(kiln_renderer *renderer, bool is_normal_map);
GLuint kiln_render_sampler(kiln_renderer *renderer, const kiln_texture *map, bool has_mipmaps);
void kiln_render_bind_texture(GLuint unit, GLuint texture, GLuint sampler);

/* Binds a clamped texture to unit 0, and first makes it if it is 0. */
void kiln_render_start_texture(GLuint *texture, GLint min_filter);

/* environment.c. The studio is made when it is first needed; NULL without memory. */
const kiln_gpu_environment *kiln_render_studio(kiln_renderer *renderer);
bool kiln_render_prefilter_panorama(kiln_context *ctx, const kiln_image *image,
                                    kiln_light_atlas *out);
void kiln_render_upload_environment(const kiln_light_atlas *atlas, kiln_gpu_environment *out);
bool kiln_render_upload_gradient(kiln_context *ctx, const kiln_environment *sky,
                                 kiln_gpu_environment *out);

/* materials.c */
bool kiln_render_upload_materials(kiln_gpu_scene *model);

/* custom_materials.c */
bool kiln_render_upload_shading(kiln_gpu_scene *model, const kiln_shading *shading,
                                render_material *out);
bool kiln_render_use_error_texture(kiln_gpu_scene *model, render_material *out);

/* custom_programs.c */
void kiln_render_compile(kiln_arena *scratch, const kiln_shader *shader, render_shader *out);
void kiln_render_free_shader(render_shader *shader);

#endif
