/* Precomputed image-based lighting, by the split-sum approximation (Karis, "Real Shading in Unreal
 * Engine 4", 2013). It is computed on the CPU, which is quicker than compiling shaders for it. */
#ifndef KILN_RENDER_PREFILTER_H
#define KILN_RENDER_PREFILTER_H

#include "base/arena.h"

#include <stdint.h>

/* Writes the linear radiance that arrives from a unit direction. */
typedef void kiln_radiance_function(const void *user, const float direction[3], float rgb[3]);

typedef struct kiln_light_source {
    kiln_radiance_function *radiance;
    const void *user;
    uint32_t side;     /* of the sharpest level: a power of 2, from 64 */
    bool supersamples; /* for a source with details as small as a texel */
} kiln_light_source;

/* One RGB image that environment.glsl samples. From left to right it has eight octahedral maps,
 * filtered for roughness 0, 1/7, ... 1. The first four halve in size, and the rest are as large as
 * the fourth. Texel centres lie on the maps' edges, so that bilinear filtering needs no border.
 * The BRDF lookup table starts at (side, side / 2). */
typedef struct kiln_light_atlas {
    uint32_t width, height;
    float (*texels)[3];
} kiln_light_atlas;

/* Returns false without memory. */
bool kiln_prefilter(kiln_arena *arena, const kiln_light_source *source, kiln_light_atlas *out);

#endif
