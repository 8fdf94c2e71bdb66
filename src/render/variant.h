/* What a built-in program is specialised for. On llvmpipe, a program that does only what its
 * material needs compiles and runs several times faster than a general one. */
#ifndef KILN_RENDER_VARIANT_H
#define KILN_RENDER_VARIANT_H

#include <stdint.h>

enum {
    RENDER_MAX_LOOKUPS = 11, /* the texture units that the other samplers leave of OpenGL's 16 */
    RENDER_MAX_SLOTS = 32,   /* room for the rows of the material tables */
    RENDER_MAX_FACTORS = 64
};

typedef enum render_program_kind {
    SHADING_PROGRAM,
    DEPTH_PROGRAM,
    CAPTURE_PROGRAM, /* deforms vertices for a custom shader */
    LINE_PROGRAM,
    SKY_PROGRAM,
    GROUND_PROGRAM,
    BACKDROP_PROGRAM
} render_program_kind;

/* Each is a macro of the shaders; programs.c has their names in this order. */
enum {
    WITH_NORMALS = 1 << 0,
    WITH_TANGENTS = 1 << 1,
    WITH_SKIN = 1 << 2,
    WITH_MORPHS = 1 << 3,
    WITH_ALPHA_TEST = 1 << 4,
    WITHOUT_LIGHT = 1 << 5,
    WITH_CLEARCOAT = 1 << 6,
    WITH_SHEEN = 1 << 7,
    WITH_ANISOTROPY = 1 << 8,
    WITH_IRIDESCENCE = 1 << 9,
    WITH_TRANSMISSION = 1 << 10,
    WITH_DISPERSION = 1 << 11,
    WITH_DIFFUSE_TRANSMISSION = 1 << 12,
    WITH_ONLY_SUN = 1 << 13,
    WITH_LIGHTS = 1 << 14,
    WITH_LOCAL_SHADOWS = 1 << 15,
    WITH_EXACT_COLOR = 1 << 16
};

/* It is a hash key, so it has no padding. */
typedef struct render_variant {
    uint32_t features;
    uint8_t kind; /* a render_program_kind */
    uint8_t channel;
    uint8_t cascade_count;
    uint8_t lookup_count;
    uint8_t uv_sets[RENDER_MAX_LOOKUPS + 1]; /* by lookup */
    uint8_t lookups[RENDER_MAX_SLOTS];       /* by texture slot, from 1; 0 without a map */
} render_variant;

#endif
