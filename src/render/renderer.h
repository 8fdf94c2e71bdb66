/* The parts of the renderer. */
#ifndef KILN_RENDER_RENDERER_H
#define KILN_RENDER_RENDERER_H

#include "render/render.h"

#include <epoxy/gl.h>

enum { RENDER_COLOR_ATTRIBUTE = 3, RENDER_UV_SETS = 4, RENDER_MOST_LIGHTS = 16 };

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
    FOR_LINES = WITH_NORMALS << 6, /* goes with no other bit */
    VARIANT_COUNT
};

/* A buffer that shaders read as a texture. */
typedef struct render_table {
    GLuint buffer, texture;
} render_table;

typedef struct render_mesh {
    GLuint layout, vertices, indices;
    render_table influences, deltas;
    kiln_vec3 *centres; /* by primitive, to sort by */
} render_mesh;

typedef struct render_material {
    const kiln_material *source;
    uint32_t variant;
    GLuint textures[RENDER_MAP_COUNT];
    GLuint samplers[RENDER_MAP_COUNT];
    float placements[RENDER_MAP_COUNT][8];
    float channels[RENDER_MAP_COUNT][4];
} render_material;

struct kiln_model {
    const kiln_scene *scene;
    kiln_arena arena;
    render_mesh *meshes;
    render_material *materials; /* the one after the scene's is for primitives that have none */
    kiln_material plain;
    struct render_image *images;
    const bool *hidden;
};

typedef struct render_frame {
    uint32_t size[2];
    GLuint sampled, resolved; /* framebuffers */
    GLuint storage[3];        /* their colour, depth, and colour */
} render_frame;

struct kiln_renderer {
    kiln_context *ctx;
    GLuint programs[VARIANT_COUNT];
    GLuint samplers[KILN_WRAP_MIRROR + 1][KILN_WRAP_MIRROR + 1][2];
    render_table pose;
    render_frame frame;
    GLuint shadow_frame, shadow_map;
    GLsizei shadow_size;
};

/* The lights as shade.frag takes them. */
typedef struct render_lighting {
    float sky[3], ground[3], up[3];
    int count;
    float lights[RENDER_MOST_LIGHTS][12];
    bool has_sun; /* the first light is directional, and casts shadows */
} render_lighting;

/* OpenGL takes an offset in a buffer as a pointer. */
static inline const void *kiln_render_offset(size_t bytes)
{
    return (const void *)bytes; /* NOLINT(performance-no-int-to-ptr) */
}

/* programs.c: returns 0 with an error. */
GLuint kiln_render_program(kiln_renderer *renderer, uint32_t variant);

/* passes.c: fills `out` with the lens's projection after the inverse of its placement. */
void kiln_render_project(const kiln_matrix *placement, const kiln_camera *lens, double aspect,
                         float out[16]);

/* targets.c */
bool kiln_render_check(kiln_renderer *renderer, const char *action);
bool kiln_render_bind_frame(kiln_renderer *renderer, const uint32_t size[2]);
bool kiln_render_bind_shadow_map(kiln_renderer *renderer, GLsizei size);

/* meshes.c */
void kiln_render_fill_table(render_table *table, GLenum format, const void *data, size_t size);
void kiln_render_free_table(render_table *table);
bool kiln_render_upload_mesh(kiln_renderer *renderer, kiln_model *model, uint32_t index);
void kiln_render_free_mesh(render_mesh *mesh);

/* mipmaps.c: overwrites the pixels. */
GLuint kiln_render_upload_texture(kiln_pixels pixels, bool is_color);

/* materials.c */
bool kiln_render_upload_materials(kiln_renderer *renderer, kiln_model *model);
void kiln_render_free_materials(kiln_model *model);

/* lights.c: `first` may be NULL. */
render_lighting kiln_render_lighting(kiln_context *ctx, const kiln_figure *first,
                                     const kiln_view *view);

#endif
