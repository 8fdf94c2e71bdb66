#include "vector/writer.h"

/* As in SVG, so that both pictures print at the same size. */
static const double PIXELS_PER_INCH = 96;
static const double POINTS_PER_INCH = 72;

static void put_axis(kiln_buffer *text, const char *name, uint32_t pixels)
{
    kiln_put_text(text, name);
    kiln_put_text(text, " min 0 max ");
    kiln_put_integer(text, pixels);
    kiln_put_text(text, " size ");
    kiln_put_rounded(text, pixels / PIXELS_PER_INCH, 6);
    kiln_put_text(text, " hash 0 nodraw\n");
}

static void put_color(kiln_buffer *text, const char *keyword, uint32_t color)
{
    kiln_put_text(text, keyword);
    for (int shift = 16; shift >= 0; shift -= 8) {
        kiln_put_char(text, ' ');
        kiln_put_rounded(text, (color >> shift & 0xFF) / 255.0, 3);
    }
}

static void put_shape(kiln_buffer *text, const kiln_shape_list *list,
                      const kiln_vector_shape *shape)
{
    kiln_put_text(text, "newline");
    if (shape->point_count > 2) {
        put_color(text, " poly pcfill", shape->color);
    }
    put_color(text, " color", shape->color);
    kiln_put_text(text, " linethickness ");
    kiln_put_rounded(text, kiln_stroke_width(list, shape) * POINTS_PER_INCH / PIXELS_PER_INCH, 3);
    kiln_put_text(text, " pts");

    /* A dot is a line of no length, which shows as its round caps. */
    for (size_t i = 0; i < shape->point_count || i < 2; i++) {
        kiln_point point = shape->points[i < shape->point_count ? i : 0];
        kiln_put_char(text, ' ');
        kiln_put_rounded(text, point.x, 2);
        kiln_put_char(text, ' ');
        kiln_put_rounded(text, point.y, 2);
    }
    kiln_put_char(text, '\n');
}

void kiln_write_jgraph(kiln_buffer *text, const kiln_shape_list *list)
{
    const uint32_t *size = list->opts->size;
    kiln_put_text(text, "newgraph\n");
    put_axis(text, "xaxis", size[0]);
    put_axis(text, "yaxis", size[1]);
    if (list->opts->background[3] > 0) {
        const kiln_point page[] = {{0, 0}, {size[0], 0}, {size[0], size[1]}, {0, size[1]}};
        put_shape(text, list, &(kiln_vector_shape){page, 4, .color = kiln_background_color(list)});
    }
    for (size_t i = 0; i < list->shapes.count; i++) {
        put_shape(text, list, &list->shapes.items[i]);
    }
}
