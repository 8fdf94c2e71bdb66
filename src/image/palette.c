#include "image/palette.h"

#include <math.h>

enum { CELL_BITS = 6, CELL_COUNT = 1 << 3 * CELL_BITS, OPAQUE_ALPHA = 128, FIRST_CHOSEN = 2 };

/* The pixels whose colours fall in one cell. */
typedef struct cell {
    double count;
    double sums[3];
} cell;

/* A range of cells, with the axis along which its colours spread most. */
typedef struct box {
    cell *cells;
    size_t count;
    double mean[3];
    size_t axis;
    double spread;
} box;

static size_t cell_of(const uint8_t color[3])
{
    const unsigned shift = 8 - CELL_BITS;
    return (size_t)(color[0] >> shift) << 2 * CELL_BITS | (size_t)(color[1] >> shift) << CELL_BITS |
           (size_t)(color[2] >> shift);
}

/* A cell weighs the square root of its pixel count, so that a small, vivid area still gets colours.
 */
static box measure(cell *cells, size_t count)
{
    box result = {.cells = cells, .count = count};
    double total = 0;
    double squares[3] = {0};
    for (const cell *each = cells; each < cells + count; each++) {
        total += sqrt(each->count);
        for (size_t i = 0; i < 3; i++) {
            double value = each->sums[i] / each->count;
            result.mean[i] += sqrt(each->count) * value;
            squares[i] += sqrt(each->count) * value * value;
        }
    }
    for (size_t i = 0; count && i < 3; i++) {
        result.mean[i] /= total;
        double spread = count > 1 ? squares[i] - total * result.mean[i] * result.mean[i] : 0;
        result.axis = spread > result.spread ? i : result.axis;
        result.spread = fmax(spread, result.spread);
    }
    return result;
}

/* Leaves the cells below the mean in `whole`, and returns the others. */
static box split(box *whole)
{
    size_t lower = 0;
    for (size_t i = 0; i < whole->count; i++) {
        cell each = whole->cells[i];
        if (each.sums[whole->axis] / each.count < whole->mean[whole->axis]) {
            whole->cells[i] = whole->cells[lower];
            whole->cells[lower++] = each;
        }
    }
    box upper = measure(whole->cells + lower, whole->count - lower);
    *whole = measure(whole->cells, lower);
    return upper;
}

static size_t count_colors(const kiln_pixels *frames, size_t count, cell *cells)
{
    for (const kiln_pixels *frame = frames; frame < frames + count; frame++) {
        for (const uint8_t *pixel = frame->rgba;
             pixel < frame->rgba + (size_t)frame->width * frame->height * 4; pixel += 4) {
            if (pixel[3] >= OPAQUE_ALPHA && memcmp(pixel, frames->rgba, 4) != 0) {
                cell *own = &cells[cell_of(pixel)];
                *own = (cell){
                    own->count + 1,
                    {own->sums[0] + pixel[0], own->sums[1] + pixel[1], own->sums[2] + pixel[2]}};
            }
        }
    }
    size_t used = 0;
    for (size_t i = 0; i < CELL_COUNT; i++) {
        cells[used] = cells[i];
        used += cells[i].count > 0;
    }
    return used;
}

bool kiln_choose_palette(kiln_arena *arena, const kiln_pixels *frames, size_t count,
                         kiln_palette *out)
{
    box boxes[KILN_COUNT_OF(out->colors) - FIRST_CHOSEN];
    cell *cells = kiln_alloc_zeroed(arena, CELL_COUNT, sizeof *cells);
    *out = (kiln_palette){.nearest = kiln_alloc_zeroed(arena, CELL_COUNT, 1)};
    if (!cells || !out->nearest) {
        return false;
    }
    boxes[0] = measure(cells, count_colors(frames, count, cells));
    size_t box_count = 1;
    for (; box_count < KILN_COUNT_OF(boxes); box_count++) {
        box *widest = boxes;
        for (box *each = boxes; each < boxes + box_count; each++) {
            widest = each->spread > widest->spread ? each : widest;
        }
        if (widest->spread < 1e-3) {
            break;
        }
        boxes[box_count] = split(widest);
    }
    memcpy(out->colors[1], frames->rgba, 3);
    out->count = FIRST_CHOSEN + box_count;
    for (size_t i = 0; i < 3 * box_count; i++) {
        out->colors[FIRST_CHOSEN + i / 3][i % 3] = (uint8_t)lrint(boxes[i / 3].mean[i % 3]);
    }
    kiln_release(arena, cells, CELL_COUNT * sizeof *cells);
    return true;
}

static uint8_t find_nearest(const kiln_palette *palette, const uint8_t color[3])
{
    size_t best = 1;
    int least = INT32_MAX;
    for (size_t i = 1; i < palette->count; i++) {
        int distance = 0;
        for (size_t k = 0; k < 3; k++) {
            distance += (color[k] - palette->colors[i][k]) * (color[k] - palette->colors[i][k]);
        }
        best = distance < least ? i : best;
        least = distance < least ? distance : least;
    }
    return (uint8_t)best;
}

void kiln_apply_palette(kiln_palette *palette, const kiln_pixels *frame, uint8_t *indices)
{
    static const int dither[2][2] = {{-3, 1}, {3, -1}};
    for (size_t i = 0; i < (size_t)frame->width * frame->height; i++) {
        const uint8_t *pixel = frame->rgba + 4 * i;
        if (pixel[3] < OPAQUE_ALPHA || memcmp(pixel, palette->colors[1], 3) == 0) {
            indices[i] = pixel[3] >= OPAQUE_ALPHA;
            continue;
        }
        uint8_t color[3];
        for (size_t k = 0; k < 3; k++) {
            int value = pixel[k] + dither[i / frame->width % 2][i % frame->width % 2];
            value = value < 0 ? 0 : value;
            color[k] = (uint8_t)(value > UINT8_MAX ? UINT8_MAX : value);
        }
        uint8_t *nearest = &palette->nearest[cell_of(color)];
        indices[i] = *nearest = *nearest ? *nearest : find_nearest(palette, color);
    }
}
