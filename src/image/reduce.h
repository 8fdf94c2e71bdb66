/* A box filter that takes an image one row at a time, so that the whole need never be in memory. */
#ifndef KILN_IMAGE_REDUCE_H
#define KILN_IMAGE_REDUCE_H

#include "image/image.h"

typedef struct kiln_reducer {
    uint32_t width; /* of the source */
    uint32_t height;
    uint32_t halvings;
    uint32_t next_row;
    bool is_color;
    float linear[256];
    float *sums; /* five for each column of the result: weighted RGB, alpha, and the count */
    kiln_pixels result;
} kiln_reducer;

/* The length of a side after halving, rounded up. */
uint32_t kiln_halved(uint32_t side, uint32_t halvings);

/* How often `side` must be halved to be at most `max_side`. */
uint32_t kiln_halvings_for(uint32_t side, uint32_t max_side);

/* Set the first three fields and `is_color` before this. It allocates `result`. */
bool kiln_reducer_start(kiln_reducer *reducer, kiln_arena *arena);
void kiln_reducer_add_row(kiln_reducer *reducer, const uint8_t *rgba);

float kiln_srgb_byte_to_linear(uint8_t value);
uint8_t kiln_linear_to_srgb_byte(float value); /* clamps */

#endif
