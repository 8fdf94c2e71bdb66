#include "image/reduce.h"

#include <math.h>

enum { SUM_COUNT = 5 };

float kiln_srgb_byte_to_linear(uint8_t value)
{
    float encoded = (float)value / UINT8_MAX;
    return encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
}

uint8_t kiln_linear_to_srgb_byte(float value)
{
    if (value >= 1) {
        return UINT8_MAX;
    }
    float encoded = value <= 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
    return encoded > 0 ? (uint8_t)lrintf(encoded * UINT8_MAX) : 0;
}

uint32_t kiln_halved(uint32_t side, uint32_t halvings)
{
    return (uint32_t)(((uint64_t)side - 1) >> halvings) + 1;
}

uint32_t kiln_halvings_for(uint32_t side, uint32_t max_side)
{
    uint32_t halvings = 0;
    while (max_side && halvings < 31 && kiln_halved(side, halvings) > max_side) {
        halvings++;
    }
    return halvings;
}

bool kiln_reducer_start(kiln_reducer *reducer, kiln_arena *arena)
{
    for (size_t i = 0; i < KILN_COUNT_OF(reducer->linear); i++) {
        reducer->linear[i] = reducer->is_color ? kiln_srgb_byte_to_linear((uint8_t)i) : (float)i;
    }
    uint32_t width = kiln_halved(reducer->width, reducer->halvings);
    uint32_t height = kiln_halved(reducer->height, reducer->halvings);
    reducer->sums = kiln_alloc_zeroed(arena, width, SUM_COUNT * sizeof(float));
    return reducer->sums && kiln_pixels_create(arena, width, height, &reducer->result);
}

/* Colour is weighted by alpha plus one, so that a fully transparent area keeps its colour too. */
static void finish_row(kiln_reducer *reducer, uint8_t *out)
{
    float *sum = reducer->sums;
    for (size_t x = 0; x < reducer->result.width; x++, sum += SUM_COUNT, out += 4) {
        float weight = reducer->is_color ? sum[3] + sum[4] : sum[4];
        for (size_t i = 0; i < 3; i++) {
            float mean = sum[i] / weight;
            out[i] = reducer->is_color ? kiln_linear_to_srgb_byte(mean)
                                       : (uint8_t)fminf(mean + 0.5F, UINT8_MAX);
        }
        out[3] = (uint8_t)fminf(sum[3] / sum[4] + 0.5F, UINT8_MAX);
    }
    memset(reducer->sums, 0, (size_t)reducer->result.width * SUM_COUNT * sizeof(float));
}

void kiln_reducer_add_row(kiln_reducer *reducer, const uint8_t *rgba)
{
    const float *linear = reducer->linear;
    for (size_t x = 0; x < reducer->width; x++, rgba += 4) {
        float *sum = reducer->sums + SUM_COUNT * (x >> reducer->halvings);
        float alpha = rgba[3];
        float weight = reducer->is_color ? alpha + 1 : 1;
        sum[0] += weight * linear[rgba[0]];
        sum[1] += weight * linear[rgba[1]];
        sum[2] += weight * linear[rgba[2]];
        sum[3] += alpha;
        sum[4] += 1;
    }
    size_t row = reducer->next_row++ >> reducer->halvings;
    if (reducer->next_row == reducer->height || reducer->next_row >> reducer->halvings != row) {
        finish_row(reducer, reducer->result.rgba + 4 * row * reducer->result.width);
    }
}
