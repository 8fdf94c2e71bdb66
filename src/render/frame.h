/* The parts that draw one picture. */
#ifndef KILN_RENDER_FRAME_H
#define KILN_RENDER_FRAME_H

#include "render/renderer.h"

/* In the order of drawing. */
typedef enum render_layer {
    OPAQUE_LAYER,      /* from near to far */
    INSTANCED_LAYER,   /* mesh by mesh, so that each is one draw */
    ORDERED_LAYER,     /* as an Overkill file has them */
    TRANSPARENT_LAYER, /* this and the next from far to near */
    TOP_LAYER
} render_layer;

/* One primitive of one node. */
typedef struct render_item {
    const kiln_instance *instance;
    uint32_t node, mesh, primitive;
    uint32_t rank;
    render_layer layer;
    bool is_mirrored, is_deformed;
    const render_material *material;
    GLint deformation[4];
    double distance;
} render_item;

/* Consecutive items that differ only in their placement. */
typedef struct render_batch {
    const render_item *first;
    size_t count;
} render_batch;

/* The lights as shade.frag takes them. */
typedef struct render_lighting {
    float sky[3], ground[3], up[3];
    int count;
    float lights[RENDER_MAX_LIGHTS][12];
    bool has_sun; /* the first light is directional, and casts shadows */
} render_lighting;

/* As OK_Lights has it: a place or a direction, intensities, and for a point its attenuation. */
typedef struct render_phong_light {
    float values[12];
} render_phong_light;

typedef struct render_frame {
    kiln_renderer *renderer;
    kiln_instance *instances;
    size_t instance_count;
    const kiln_render_view *view;
    const kiln_instance
        *scene_file; /* the first with a staging, whose environment holds; may be NULL */
    kiln_arena arena;
    KILN_LIST(render_item) items;
    render_lighting lighting;
    KILN_LIST(render_phong_light) point_lights;
    render_phong_light sun;
    float world_to_clip[16];
    float world_to_shadow[16];
    float shadow_texel;
    GLuint program;
} render_frame;

/* items.c: sorts them, and sends their placements and poses to the GPU. */
bool kiln_render_list_items(render_frame *frame);
render_batch kiln_render_batch_at(const render_frame *frame, size_t index);
bool kiln_render_casts_shadow(const render_item *item);
kiln_aabb kiln_render_shadow_box(const render_frame *frame);

/* Binds the batch's vertices, placements and pose. */
void kiln_render_bind_batch(const render_frame *frame, render_batch batch);
void kiln_render_draw_batch(const render_frame *frame, render_batch batch);
uint32_t kiln_render_deformation_variant(const render_item *item);

/* lights.c */
bool kiln_render_gather_lights(render_frame *frame);

/* custom.c: leaves the state as it likes. */
bool kiln_render_custom(render_frame *frame, render_batch batch);

/* sky.c */
bool kiln_render_sky(render_frame *frame);

#endif
