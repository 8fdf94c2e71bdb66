/* One colour for each element, from its material, its textures and its vertices. */
#ifndef KILN_DRAW_PAINT_H
#define KILN_DRAW_PAINT_H

#include "draw/model.h"
#include "image/image.h"

typedef struct kiln_paint_layer {
    const kiln_texture *texture; /* NULL: there is none that can be used */
    const kiln_pixels *pixels;
    const float *uvs;
    double cosine, sine; /* of the texture's rotation */
} kiln_paint_layer;

typedef struct kiln_painter {
    kiln_context *ctx;
    const kiln_scene *scene;
    bool grey;
    float linear_of_byte[256];
    struct kiln_decoded_image *images;
    size_t translucent_count;

    /* For the primitive at hand. */
    const kiln_mesh *mesh;
    const kiln_material *material; /* or NULL */
    bool is_surface;
    kiln_paint_layer base, emissive, opacity;
    kiln_channel opacity_channel;
} kiln_painter;

bool kiln_start_painter(kiln_painter *painter, kiln_context *ctx, const kiln_scene *scene,
                        bool grey);

/* Warns of what was approximated, and releases the decoded images. */
void kiln_finish_painter(kiln_painter *painter);

bool kiln_choose_paint(kiln_painter *painter, const kiln_mesh *mesh,
                       const kiln_primitive *primitive);

/* Colours an element whose vertices are the mesh's. False if it is too transparent to draw. */
bool kiln_paint(kiln_painter *painter, kiln_element *element);

/* 0xRRGGBB in sRGB. */
uint32_t kiln_pack_linear(const double color[3]);

#endif
