/* The renderer's GPU objects, shared between its source files. */
#ifndef KILN_RENDER_RENDERER_H
#define KILN_RENDER_RENDERER_H

#include "base/table.h"
#include "render/render.h"
#include "scene/aabb.h"
#include "scene/runtime.h"

#include <epoxy/gl.h>

enum { RENDER_UV_SETS = 4, RENDER_MAX_LIGHTS = 16, RENDER_NAME_SIZE = 128 };

/* The attributes' locations. The first four are those that scenes' shaders know. */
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

/* In the order of surface.glsl's maps, whose texture units they are. */
typedef enum render_map {
    RENDER_BASE,
    RENDER_OPACITY,
    RENDER_METALLIC,
    RENDER_ROUGHNESS,
    RENDER_NORMAL,
    RENDER_OCCLUSION,
    RENDER_EMISSIVE,
    RENDER_MAP_COUNT
} render_map;

enum { SHADOW_UNIT = RENDER_MAP_COUNT, POSE_UNIT, INFLUENCE_UNIT, DELTA_UNIT };

/* What a program's variant is made for. The lowest bits are those of the maps. */
enum {
    WITH_NORMALS = 1 << RENDER_MAP_COUNT,
    WITH_SKIN = WITH_NORMALS << 1,
    WITH_MORPHS = WITH_NORMALS << 2,
    WITH_ALPHA_TEST = WITH_NORMALS << 3,
    WITHOUT_LIGHT = WITH_NORMALS << 4,
    FOR_SHADOWS = WITH_NORMALS << 5,
    FOR_CAPTURE = WITH_NORMALS << 6,
    FOR_LINES = WITH_NORMALS << 7,
    FOR_SKY = WITH_NORMALS << 8
};

/* A buffer that shaders read as a texture. */
typedef struct render_buffer_texture {
    GLuint buffer, texture;
} render_buffer_texture;

typedef struct render_mesh {
    GLuint vertex_array, vertices, indices;
    GLsizei stride;
    render_buffer_texture influences, deltas;
} render_mesh;

typedef enum render_use { AS_COLOR, AS_DATA, AS_OPAQUE_DATA, AS_BUMP, USE_COUNT } render_use;

typedef struct render_texture {
    GLuint name; /* a placeholder if it is broken */
    bool is_broken, has_alpha;
} render_texture;

/* A uniform of a custom shader. It is a sampler if its width is 0. */
typedef struct render_uniform {
    char name[RENDER_NAME_SIZE];
    GLint location;
    GLenum type;
    uint32_t width;
    float values[4];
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
    const kiln_material *source;
    uint32_t variant;
    GLuint textures[RENDER_MAP_COUNT];
    GLuint samplers[RENDER_MAP_COUNT];
    float placements[RENDER_MAP_COUNT][8];
    float channels[RENDER_MAP_COUNT][4];

    const kiln_shader *shader; /* NULL for a plain one, like the next two */
    const render_shader *program;
    render_uniform *uniforms;
    bool has_broken_texture;
} render_material;

typedef struct render_mesh_info {
    const render_mesh *uploaded;
    kiln_vec3 *centres; /* by primitive, to sort by */
    kiln_aabb box;
    uint32_t node_count;
} render_mesh_info;

struct kiln_gpu_scene {
    const kiln_scene *scene;
    kiln_renderer *renderer;
    const kiln_reuse *reuse; /* while it is being made */
    kiln_arena arena;
    KILN_LIST(render_asset *) assets;
    kiln_table assets_by_key;
    render_mesh_info *meshes;
    render_material *materials; /* the one after the scene's is for primitives that have none */
    kiln_material plain;
    const render_texture *(*textures)[USE_COUNT]; /* by image */
    const render_texture *sky;                    /* may be NULL */
    const bool *hidden;
    const bool *is_used; /* by material */
};

typedef struct render_target {
    uint32_t size[2];
    GLuint sampled, resolved; /* framebuffers */
    GLuint storage[3];        /* their colour, depth, and colour */
} render_target;

struct kiln_renderer {
    kiln_context *ctx;
    kiln_arena arena;
    kiln_budget budget;
    KILN_LIST(GLuint) programs;
    kiln_table programs_by_variant;
    GLuint samplers[KILN_WRAP_MIRROR + 1][KILN_WRAP_MIRROR + 1][2][2];
    GLuint blank_textures[2];
    GLuint model_matrices, captured, blocks[BLOCK_COUNT]; /* buffers */
    render_buffer_texture pose;
    kiln_render_stats stats;
    render_target target;
    GLuint shadow_frame, shadow_map;
    GLsizei shadow_size;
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

static inline double kiln_render_aspect(const kiln_render_view *view)
{
    return view->keeps_aspect ? view->camera.aspect : (double)view->size[0] / view->size[1];
}

/* renderer.c: for a renderer that is part of a larger struct. */
void kiln_renderer_start(kiln_renderer *renderer, kiln_context *ctx);
void kiln_renderer_release(kiln_renderer *renderer);

/* programs.c: returns 0 with an error. */
GLuint kiln_render_program(kiln_renderer *renderer, uint32_t variant);

/* passes.c: fills `out` with the camera's projection after the inverse of its placement. */
void kiln_render_project(const kiln_matrix *placement, const kiln_camera *camera, double aspect,
                         float out[16]);

/* targets.c */
bool kiln_render_check(kiln_renderer *renderer, const char *action);
bool kiln_render_bind_frame(kiln_renderer *renderer, const uint32_t size[2]);
bool kiln_render_bind_shadow_map(kiln_renderer *renderer, GLsizei size);

/* assets.c: mixes `data`, which may be NULL, into a cache key. */
uint64_t kiln_render_key(const kiln_gpu_scene *model, uint64_t key, const void *data, size_t size);

/* A new asset is zeroed, for the caller to fill. NULL without memory. */
render_asset *kiln_render_asset(kiln_gpu_scene *model, kiln_asset_kind kind, uint64_t key,
                                bool *is_new);
void kiln_render_release_assets(kiln_gpu_scene *model);

/* meshes.c. The buffer is made if it is 0, and stays bound. */
void kiln_render_fill_buffer(GLuint *buffer, GLenum target, const void *data, size_t size);
void kiln_render_fill_buffer_texture(render_buffer_texture *table, GLenum format, const void *data,
                                     size_t size);
void kiln_render_free_buffer_texture(render_buffer_texture *table);
bool kiln_render_upload_meshes(kiln_gpu_scene *model);
void kiln_render_free_mesh(render_mesh *mesh);

/* Points the bound vertex_array at the mesh's own positions and normals again. */
void kiln_render_restore_vertices(const render_mesh *mesh);

/* mipmaps.c: overwrites the pixels. */
GLuint kiln_render_upload_texture(kiln_pixels pixels, bool is_color);

/* textures.c: NULL with an error. */
const render_texture *kiln_render_texture(kiln_gpu_scene *model, uint32_t index, render_use use);
GLuint kiln_render_blank_texture(kiln_renderer *renderer, bool is_normal_map);
GLuint kiln_render_sampler(kiln_renderer *renderer, const kiln_texture *map, bool has_mipmaps);

/* materials.c and shadings.c */
bool kiln_render_upload_materials(kiln_gpu_scene *model);
bool kiln_render_upload_shading(kiln_gpu_scene *model, const kiln_shading *shading,
                                render_material *out);
bool kiln_render_use_error_texture(kiln_gpu_scene *model, render_material *out);

/* compile.c */
void kiln_render_compile(kiln_arena *scratch, const kiln_shader *shader, render_shader *out);
void kiln_render_free_shader(render_shader *shader);

#endif
