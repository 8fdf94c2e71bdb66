/* A contact sheet: pictures of one size in a grid, each with a label below it. */
#ifndef MESHKILN_VIEW_SHEET_H
#define MESHKILN_VIEW_SHEET_H

#include "image/image.h"

typedef struct sheet {
    kiln_pixels pixels;
    uint32_t cell[2];
    uint32_t columns;
    uint32_t text_scale;
    uint32_t filled;
} sheet;

bool start_sheet(kiln_context *ctx, size_t count, const uint32_t cell[2], sheet *out);

/* A NULL picture leaves its cell empty. The font has ASCII alone. A label that is too long loses
 * its start. */
void add_to_sheet(sheet *page, const kiln_pixels *picture, const char *label);

#endif
