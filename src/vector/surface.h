/* The colours of a surface, from its material, its textures and its vertices. */
#ifndef KILN_VECTOR_SURFACE_H
#define KILN_VECTOR_SURFACE_H

#include "image/image.h"

/* Linear colours. */
typedef struct kiln_surface_color {
    float diffuse[3];  /* multiplied by the light */
    float emissive[3]; /* added regardless of the light */
} kiln_surface_color;

typedef struct kiln_surface_map {
    const kiln_texture *texture; /* NULL if there is no usable texture */
    const kiln_pixels *pixels;
    const float *uvs;
    double cosine, sine; /* of the texture's rotation */
} kiln_surface_map;

/* The decoded images of a scene, which stay in scratch memory. */
typedef struct kiln_texture_cache {
    kiln_context *ctx;
    const kiln_scene *scene;
    bool has_one_color;
    float color[3];                    /* linear */
    uint64_t pixel_count, stored_size; /* of the images that were decoded */
    float linear_of_byte[256];
    struct kiln_decoded_image *images;
} kiln_texture_cache;

/* How one primitive is coloured. Any number of threads may read it. */
typedef struct kiln_surface {
    const kiln_texture_cache *cache;
    const kiln_mesh *mesh;
    const kiln_material *material; /* or NULL */
    bool is_triangle;
    kiln_surface_map base, emissive, opacity;
    kiln_channel opacity_channel;
} kiln_surface;

/* `color`, in sRGB, replaces all materials. It may be NULL. */
kiln_texture_cache *kiln_create_texture_cache(kiln_context *ctx, const kiln_scene *scene,
                                              const float *color);

bool kiln_resolve_surface(kiln_texture_cache *cache, const kiln_mesh *mesh,
                          const kiln_primitive *primitive, kiln_surface *out);

/* Whether the colour can vary across a face. */
bool kiln_surface_varies(const kiln_surface *surface);

/* These take a triangle of the mesh. The first writes its mean colour and returns its mean opacity.
 * The second returns the colour at the barycentric coordinates (1 - s - t, s, t).
 */
double kiln_mean_color(const kiln_surface *surface, const uint32_t vertices[3],
                       kiln_surface_color *out);
kiln_surface_color kiln_color_at(const kiln_surface *surface, const uint32_t vertices[3], double s,
                                 double t);

static inline void kiln_accumulate_color(kiln_surface_color *sum,
                                         const kiln_surface_color *unshaded, float fraction)
{
    for (size_t k = 0; k < 3; k++) {
        sum->diffuse[k] += fraction * unshaded->diffuse[k];
        sum->emissive[k] += fraction * unshaded->emissive[k];
    }
}

/* 0xRRGGBB in sRGB. */
uint32_t kiln_shade(const kiln_surface_color *unshaded, double light);

#endif
