#include "vector/writer.h"

#include "base/maths.h"

double kiln_stroke_width(const kiln_shape_list *list, const kiln_vector_shape *shape)
{
    if (shape->point_count > 2) {
        return KILN_SEAM_WIDTH;
    }
    return list->opts->line_width * (shape->point_count == 1 ? KILN_DOT_WIDTH : 1);
}

void kiln_put_rounded(kiln_buffer *text, double value, unsigned decimals)
{
    for (unsigned i = 0; i < decimals; i++) {
        value *= 10;
    }
    uint64_t digits = (uint64_t)(kiln_clamp(value, 0, 1e15) + 0.5);
    for (; decimals && digits % 10 == 0; decimals--) {
        digits /= 10;
    }
    char room[32];
    char *at = room + sizeof room;
    for (unsigned place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (place && place == decimals) {
            *--at = '.';
        }
        *--at = (char)('0' + digits % 10);
    }
    kiln_put_bytes(text, at, (size_t)(room + sizeof room - at));
}

uint32_t kiln_background_color(const kiln_shape_list *list)
{
    uint32_t color = 0;
    for (size_t i = 0; i < 3; i++) {
        color = color << 8 | (uint32_t)lround(kiln_clamp(list->opts->background[i], 0, 1) * 255);
    }
    return color;
}
