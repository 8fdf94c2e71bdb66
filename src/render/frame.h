/* The state of one frame while it is drawn, and the steps that draw it. */
#ifndef KILN_RENDER_FRAME_H
#define KILN_RENDER_FRAME_H

#include "render/renderer.h"

/* In the order of drawing. */
typedef enum render_layer {
    OPAQUE_LAYER,       /* from near to far */
    INSTANCED_LAYER,    /* mesh by mesh, so that each is one draw */
    ORDERED_LAYER,      /* in the order of the file */
    TRANSMISSIVE_LAYER, /* this and the rest from far to near */
    BLENDED_LAYER,
    TOP_LAYER
} render_layer;

/* One primitive of one node. */
typedef struct render_item {
    const kiln_instance *instance;
    const render_material *material;
    const kiln_material *posed; /* the material's values at this time */
    uint32_t node, mesh, primitive;
    uint32_t rank;
    render_layer layer;
    uint32_t deformed_by; /* WITH_SKIN and WITH_MORPHS */
    GLint deformation[3]; /* as mesh.vert takes it */
    bool is_mirrored;
    double distance; /* along the view */
    kiln_aabb box;   /* of the node's mesh in the world */
} render_item;

/* Consecutive items that differ only in their model matrix. */
typedef struct render_batch {
    const render_item *first;
    size_t count;
} render_batch;

/* Five vec4s of shade.frag. */
typedef struct render_light {
    float position[3], is_local; /* a directional light has the direction to it */
    float color[3], cone_offset;
    float axis[3], softening; /* which is added to the squared distance */
    float right[3], inverse_range_squared;
    float first_tile, tile_zoom, near_plane; /* of its shadows; the zoom is 0 without any */
    float cone_scale;
} render_light;

typedef struct render_lighting {
    const kiln_gpu_environment *environment;
    float world_to_environment[9];
    float specular_tint[3], diffuse_tint[3]; /* multiply the environment */
    float ambient[3];                        /* is added to its diffuse light */
    render_light lights[RENDER_MAX_LIGHTS];
    uint32_t count;
    bool has_sun; /* the first light is directional */
    bool has_shadows;
} render_lighting;

enum { RENDER_MAX_CASCADES = 4 };

/* The uniforms of shadows.glsl. */
typedef struct render_shadows {
    uint32_t cascade_count;
    bool has_local;
    float world_to_sun[16];
    float cascades[RENDER_MAX_CASCADES][3];
    float cascade_side;
    float local_tiles[3];
    float texel_size[2];
} render_shadows;

/* As OK_Lights has it: a position or a direction, intensities, and for a point its attenuation. */
typedef struct render_phong_light {
    float values[12];
} render_phong_light;

/* What custom shaders get. They have one shadow map of their own, for the sun. */
typedef struct render_custom_lighting {
    KILN_LIST(render_phong_light) point_lights;
    render_phong_light sun;
    float world_to_shadow[16];
    float shadow_texel;
} render_custom_lighting;

/* A material as surface.glsl takes it. */
typedef struct render_surface {
    const kiln_material *source;
    bool is_for_depth;
    render_variant variant;
    float factors[RENDER_MAX_FACTORS][4];
    float slots[RENDER_MAX_SLOTS][8];
    float uv_transforms[RENDER_MAX_LOOKUPS][8];
    GLuint textures[RENDER_MAX_LOOKUPS], samplers[RENDER_MAX_LOOKUPS];
} render_surface;

typedef struct render_frame {
    kiln_renderer *renderer;
    kiln_instance *instances;
    size_t instance_count;
    const kiln_render_view *view;
    const kiln_instance *scene_file; /* the first with a runtime, whose settings hold; or NULL */
    kiln_arena arena;
    KILN_LIST(render_item) items;
    double triangle_count;
    bool supersamples;
    render_lighting lighting;
    render_shadows shadows;
    render_custom_lighting custom;
    float world_to_clip[16]; /* of the pass in progress */
    GLuint program;          /* in use, with this pass's uniforms; set it to 0 for a new pass */
    render_surface surface;  /* of the last draw */
} render_frame;

static inline GLint kiln_render_uniform(const render_frame *frame, const char *name)
{
    return glGetUniformLocation(frame->program, name);
}

static inline void kiln_render_switch(GLenum state, bool is_on)
{
    (is_on ? glEnable : glDisable)(state);
}

/* draw_list.c: sorts the items, and uploads their model matrices and poses. */
bool kiln_render_list_items(render_frame *frame);
render_batch kiln_render_batch_at(const render_frame *frame, size_t index);

/* Binds the batch's vertices, model matrices and pose. */
void kiln_render_bind_batch(const render_frame *frame, render_batch batch);
void kiln_render_draw_batch(const render_frame *frame, render_batch batch);

/* deformation.c: appends a node's joint matrices and morph deltas, and notes them in `item`. */
typedef struct render_texel {
    float values[4];
} render_texel;
typedef KILN_LIST(render_texel) render_texel_list;
bool kiln_render_list_deformation(kiln_arena *arena, render_texel_list *texels, render_item *item);

/* surfaces.c: draws with a built-in program. */
typedef enum render_pass {
    DEPTH_PASS,
    OPAQUE_PASS,
    BACK_GLASS_PASS,
    FRONT_GLASS_PASS,
    BLEND_PASS
} render_pass;
void kiln_render_start_pass(render_frame *frame, render_pass pass);
bool kiln_render_surface(render_frame *frame, render_batch batch, render_pass pass);

/* Selects a program that has no variants. */
bool kiln_render_use(render_frame *frame, render_program_kind kind);

/* cost.c: chooses the antialiasing, and fails if surfaces overlap too often. */
bool kiln_render_weigh_frame(render_frame *frame);

/* lights.c */
bool kiln_render_gather_lights(render_frame *frame);

/* shadows.c: the atlas for built-in materials, and the map for custom shaders. */
bool kiln_render_shadows(render_frame *frame);

/* Draws the depth of the items that `casts` accepts, through frame->world_to_clip. */
typedef bool render_filter(const render_item *item, const void *user);
bool kiln_render_depth(render_frame *frame, render_filter *casts, const void *user);
bool kiln_render_casts_shadow(const render_item *item, const void *unused);

/* ground.c: the first makes the shadow, and the second draws it into the bound frame. */
bool kiln_render_prepare_ground(render_frame *frame, float rectangle[4]);
bool kiln_render_ground(render_frame *frame, const float rectangle[4]);

/* custom_draw.c: changes the pass's state. */
bool kiln_render_custom(render_frame *frame, render_batch batch);

/* sky.c */
bool kiln_render_sky(render_frame *frame);

#endif
