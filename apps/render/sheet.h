/* A contact sheet: pictures of one size in a grid, each with a label below it. */
#ifndef MESHKILN_APP_SHEET_H
#define MESHKILN_APP_SHEET_H

#include "base/context.h"

#include <meshkiln/image.h>

typedef struct sheet {
    kiln_pixels pixels;
    uint32_t cell[2];
    uint32_t columns;
    uint32_t text_scale;
    uint32_t filled;
} sheet;

bool start_sheet(kiln_context *ctx, size_t count, const uint32_t cell[2], sheet *out);

/* Copies a picture of the cell's size into the current cell. */
void draw_cell(sheet *page, const kiln_pixels *picture);

/* Labels the current cell, and moves to the next. A label that is too long loses its start. */
void finish_cell(sheet *page, const char *label);

#endif
