#include "sheet.h"

#include "label.h"

#include <math.h>

enum { MIN_LABEL_HEIGHT = 14, WIDTH_PER_LABEL_HEIGHT = 12, GAP = 2 };

static const uint8_t PAPER[4] = {28, 30, 35, UINT8_MAX};
static const uint8_t INK[4] = {236, 238, 242, UINT8_MAX};

bool start_sheet(kiln_context *ctx, size_t count, const uint32_t cell[2], sheet *out)
{
    const uint32_t label_height = cell[0] / WIDTH_PER_LABEL_HEIGHT;
    *out =
        (sheet){.ctx = ctx,
                .cell = {cell[0], cell[1]},
                .columns = (uint32_t)ceil(sqrt((double)count)),
                .label_height = label_height > MIN_LABEL_HEIGHT ? label_height : MIN_LABEL_HEIGHT};
    uint64_t rows = (count + out->columns - 1) / out->columns;
    uint64_t width = (uint64_t)out->columns * (cell[0] + GAP) - GAP;
    uint64_t height = rows * (cell[1] + out->label_height);
    if (width * height > ctx->limits.pixels) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "a sheet of %zu pictures of this size is past the limit of %u pixels",
                         count, ctx->limits.pixels);
    }
    out->pixels = (kiln_pixels){(uint32_t)width, (uint32_t)height,
                                kiln_alloc(&ctx->scratch, width * height, 4)};
    out->mask = kiln_alloc(&ctx->scratch, cell[0], out->label_height);
    for (size_t i = 0; out->pixels.rgba && i < width * height; i++) {
        memcpy(out->pixels.rgba + 4 * i, PAPER, sizeof PAPER);
    }
    return out->pixels.rgba && out->mask;
}

/* The start of a row of the current cell. */
static uint8_t *row_of(const sheet *page, size_t y)
{
    size_t left = (size_t)(page->filled % page->columns) * (page->cell[0] + GAP);
    size_t top = (size_t)(page->filled / page->columns) * (page->cell[1] + page->label_height);
    return page->pixels.rgba + 4 * ((top + y) * page->pixels.width + left);
}

void draw_cell(sheet *page, const kiln_pixels *picture)
{
    const size_t row_size = 4 * (size_t)page->cell[0];
    for (size_t y = 0; y < page->cell[1]; y++) {
        memcpy(row_of(page, y), picture->rgba + y * row_size, row_size);
    }
}

bool finish_cell(sheet *page, const char *label)
{
    const size_t width = page->cell[0];
    memset(page->mask, 0, width * page->label_height);
    if (!draw_label(page->ctx, label, page->cell[0], page->label_height, page->mask)) {
        return false;
    }
    for (size_t y = 0; y < page->label_height; y++) {
        uint8_t *row = row_of(page, page->cell[1] + y);
        for (size_t i = 0; i < 4 * width; i++) {
            row[i] +=
                (uint8_t)((INK[i % 4] - PAPER[i % 4]) * page->mask[y * width + i / 4] / UINT8_MAX);
        }
    }
    page->filled++;
    return true;
}
