#include "sheet.h"

#include <math.h>
#include <stb/stb_easy_font.h>

enum { LABEL_HEIGHT = 14, GAP = 2, LONGEST_LABEL = 120, QUADS_PER_LETTER = 16 };

static const uint8_t PAPER[4] = {28, 30, 35, UINT8_MAX};
static const uint8_t INK[4] = {230, 232, 236, UINT8_MAX};

static void fill(const kiln_pixels *pixels, size_t left, size_t top, size_t width, size_t height,
                 const uint8_t color[4])
{
    for (size_t y = top; y < top + height && y < pixels->height; y++) {
        for (size_t x = left; x < left + width && x < pixels->width; x++) {
            memcpy(pixels->rgba + 4 * (y * pixels->width + x), color, 4);
        }
    }
}

bool start_sheet(kiln_context *ctx, size_t count, const uint32_t cell[2], sheet *out)
{
    *out = (sheet){.cell = {cell[0], cell[1]},
                   .columns = (uint32_t)ceil(sqrt((double)count)),
                   .text_scale = cell[0] / 384 + 1};
    uint64_t rows = (count + out->columns - 1) / out->columns;
    uint64_t width = (uint64_t)out->columns * (cell[0] + GAP) - GAP;
    uint64_t height = rows * (cell[1] + (uint64_t)LABEL_HEIGHT * out->text_scale);
    if (width * height > ctx->limits.pixels) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "a sheet of %zu pictures of this size is past the limit of %u pixels",
                         count, ctx->limits.pixels);
    }
    out->pixels = (kiln_pixels){(uint32_t)width, (uint32_t)height,
                                kiln_alloc(&ctx->scratch, width * height, 4)};
    if (!out->pixels.rgba) {
        return false;
    }
    fill(&out->pixels, 0, 0, width, height, PAPER);
    return true;
}

static void write_label(const sheet *page, size_t left, size_t top, const char *label)
{
    struct corner {
        float x, y, z;
        uint8_t color[4];
    } quads[LONGEST_LABEL * QUADS_PER_LETTER][4];
    char plain[LONGEST_LABEL + 1] = "";
    size_t length = 0;
    label += strlen(label) > LONGEST_LABEL ? strlen(label) - LONGEST_LABEL : 0;
    for (; *label; label++) {
        plain[length] = (char)(*label >= ' ' && *label <= '~' ? *label : '?');
        length += (*label & 0xC0) != 0x80; /* one mark for all the bytes of a character */
        plain[length] = '\0';
    }
    char *text = plain;
    size_t scale = page->text_scale;
    while (*text && (size_t)stb_easy_font_width(text) * scale > page->cell[0]) {
        text++;
    }
    left += (page->cell[0] - (size_t)stb_easy_font_width(text) * scale) / 2;
    int count = stb_easy_font_print(0, 3, text, NULL, quads, sizeof quads);
    for (int i = 0; i < count; i++) {
        const struct corner *from = &quads[i][0];
        const struct corner *to = &quads[i][2];
        fill(&page->pixels, left + (size_t)from->x * scale, top + (size_t)from->y * scale,
             (size_t)(to->x - from->x) * scale, (size_t)(to->y - from->y) * scale, INK);
    }
}

static size_t cell_left(const sheet *page)
{
    return (size_t)(page->filled % page->columns) * (page->cell[0] + GAP);
}

static size_t cell_top(const sheet *page)
{
    return (size_t)(page->filled / page->columns) *
           (page->cell[1] + LABEL_HEIGHT * page->text_scale);
}

void draw_cell(sheet *page, const kiln_pixels *picture)
{
    size_t row_size = 4 * (size_t)page->cell[0];
    for (size_t y = 0; y < page->cell[1]; y++) {
        memcpy(page->pixels.rgba +
                   4 * ((cell_top(page) + y) * page->pixels.width + cell_left(page)),
               picture->rgba + y * row_size, row_size);
    }
}

void finish_cell(sheet *page, const char *label)
{
    write_label(page, cell_left(page), cell_top(page) + page->cell[1], label);
    page->filled++;
}
