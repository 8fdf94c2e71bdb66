/* A contact sheet: pictures of one size in a grid, each with a label below it. */
#ifndef MESHKILN_APP_SHEET_H
#define MESHKILN_APP_SHEET_H

#include "base/context.h"

#include <meshkiln/image.h>

typedef struct sheet {
    kiln_context *ctx;
    kiln_pixels pixels;
    uint8_t *mask; /* of one label */
    uint32_t cell[2];
    uint32_t columns;
    uint32_t label_height;
    uint32_t filled;
} sheet;

bool start_sheet(kiln_context *ctx, size_t count, const uint32_t cell[2], sheet *out);

/* Copies a picture of the cell's size into the current cell. */
void draw_cell(sheet *page, const kiln_pixels *picture);

/* Labels the current cell, and moves to the next. Returns false without memory. */
bool finish_cell(sheet *page, const char *label);

#endif
