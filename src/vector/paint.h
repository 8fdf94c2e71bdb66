/* The colours of a surface, from its material, its textures and its vertices. */
#ifndef KILN_VECTOR_PAINT_H
#define KILN_VECTOR_PAINT_H

#include "image/image.h"

/* Linear colours. */
typedef struct kiln_tint {
    float color[3]; /* what the light falls on */
    float glow[3];  /* what shows without light */
} kiln_tint;

typedef struct kiln_paint_layer {
    const kiln_texture *texture; /* NULL: there is none that can be used */
    const kiln_pixels *pixels;
    const float *uvs;
    double cosine, sine; /* of the texture's rotation */
} kiln_paint_layer;

/* What the primitives of a scene share. Decoded images stay in scratch memory. */
typedef struct kiln_palette {
    kiln_context *ctx;
    const kiln_scene *scene;
    bool grey;
    float linear_of_byte[256];
    struct kiln_decoded_image *images;
} kiln_palette;

/* How one primitive is coloured. Any number of threads may read it. */
typedef struct kiln_paint {
    const kiln_palette *palette;
    const kiln_mesh *mesh;
    const kiln_material *material; /* or NULL */
    bool is_surface;
    kiln_paint_layer base, emissive, opacity;
    kiln_channel opacity_channel;
} kiln_paint;

kiln_palette *kiln_create_palette(kiln_context *ctx, const kiln_scene *scene, bool grey);

bool kiln_mix_paint(kiln_palette *palette, const kiln_mesh *mesh, const kiln_primitive *primitive,
                    kiln_paint *out);

/* Whether the colour can differ from place to place on a face. */
bool kiln_paint_varies(const kiln_paint *paint);

/* These take three of the mesh's vertices. The first writes the mean between them and returns its
 * opacity. The second gives the place that is `s` of the way to the second, and `t` to the third.
 */
double kiln_mean_tint(const kiln_paint *paint, const uint32_t vertices[3], kiln_tint *out);
kiln_tint kiln_tint_at(const kiln_paint *paint, const uint32_t vertices[3], double s, double t);

static inline void kiln_add_tint(kiln_tint *sum, const kiln_tint *tint, float share)
{
    for (size_t k = 0; k < 3; k++) {
        sum->color[k] += share * tint->color[k];
        sum->glow[k] += share * tint->glow[k];
    }
}

/* 0xRRGGBB in sRGB. */
uint32_t kiln_color_in_light(const kiln_tint *tint, double light);

#endif
