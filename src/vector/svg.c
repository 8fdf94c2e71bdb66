#include "vector/writer.h"

/* SVG readers limit both the length of an attribute and the number of elements. */
enum { MAX_SHAPES_IN_PATH = 256 };

static void put_color(kiln_buffer *svg, const char *attribute, uint32_t color)
{
    char value[] = "=\"#000000\"";
    for (size_t i = 0; i < 6; i++) {
        value[8 - i] = "0123456789abcdef"[color >> 4 * i & 0xF];
    }
    kiln_put_text(svg, attribute);
    kiln_put_text(svg, value);
}

static void put_number(kiln_buffer *svg, const char *attribute, double value)
{
    kiln_put_text(svg, attribute);
    kiln_put_text(svg, "=\"");
    kiln_put_rounded(svg, value, 3);
    kiln_put_char(svg, '"');
}

static void put_header(kiln_buffer *svg, const kiln_shape_list *list)
{
    const kiln_draw_opts *opts = list->opts;
    kiln_put_text(svg, "<svg xmlns=\"http://www.w3.org/2000/svg\"");
    put_number(svg, " width", opts->size[0]);
    put_number(svg, " height", opts->size[1]);
    kiln_put_text(svg, " viewBox=\"0 0 ");
    kiln_put_integer(svg, opts->size[0]);
    kiln_put_char(svg, ' ');
    kiln_put_integer(svg, opts->size[1]);
    put_number(svg, "\" stroke-width", KILN_SEAM_WIDTH);
    kiln_put_text(svg, " stroke-linejoin=\"round\" stroke-linecap=\"round\">\n");
    if (opts->background[3] > 0) {
        put_number(svg, "<rect width", opts->size[0]);
        put_number(svg, " height", opts->size[1]);
        put_color(svg, " fill", kiln_background_color(list));
        if (opts->background[3] < 1) {
            put_number(svg, " fill-opacity", opts->background[3]);
        }
        kiln_put_text(svg, "/>\n");
    }
}

/* A closed path of one point shows as the round cap of its stroke. */
static void put_outline(kiln_buffer *svg, const kiln_vector_shape *shape, double height)
{
    for (size_t i = 0; i < shape->point_count; i++) {
        kiln_put_char(svg, i ? ' ' : 'M');
        kiln_put_rounded(svg, shape->points[i].x, 2);
        kiln_put_char(svg, ',');
        kiln_put_rounded(svg, height - shape->points[i].y, 2);
    }
    if (shape->point_count != 2) {
        kiln_put_char(svg, 'z');
    }
}

static bool have_same_style(const kiln_vector_shape *a, const kiln_vector_shape *b)
{
    return a->color == b->color &&
           (a->point_count == b->point_count || (a->point_count > 2 && b->point_count > 2));
}

/* Writes the shapes from `first` on that share a style as one path. Returns the next index. */
static size_t put_path(kiln_buffer *svg, const kiln_shape_list *list, size_t first)
{
    const kiln_vector_shape *shapes = list->shapes.items;
    double width = kiln_stroke_width(list, &shapes[first]);
    kiln_put_text(svg, "<path");
    if (shapes[first].point_count > 2) {
        put_color(svg, " fill", shapes[first].color);
    }
    put_color(svg, " stroke", shapes[first].color);
    if (width != KILN_SEAM_WIDTH) {
        put_number(svg, " stroke-width", width);
    }
    kiln_put_text(svg, " d=\"");
    size_t next = first;
    do {
        put_outline(svg, &shapes[next++], list->opts->size[1]);
    } while (next < list->shapes.count && next - first < MAX_SHAPES_IN_PATH &&
             have_same_style(&shapes[first], &shapes[next]));
    kiln_put_text(svg, "\"/>\n");
    return next;
}

void kiln_write_svg(kiln_buffer *svg, const kiln_shape_list *list)
{
    put_header(svg, list);
    for (size_t next = 0; next < list->shapes.count;) {
        next = put_path(svg, list, next);
    }
    kiln_put_text(svg, "</svg>\n");
}
