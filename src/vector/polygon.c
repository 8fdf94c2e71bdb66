#include "vector/polygon.h"

/* Rounding can make a polygon slightly concave, so that a line seems to cross it more than twice.
 */
static void add_corner(kiln_polygon *polygon, kiln_point corner)
{
    if (polygon->count < KILN_MAX_CORNERS) {
        polygon->corners[polygon->count++] = corner;
    }
}

void kiln_split_polygon(const kiln_polygon *whole, const kiln_half_plane *half,
                        kiln_polygon *inside, kiln_polygon *outside)
{
    inside->count = outside->count = 0;
    double tolerance = half->tolerance;
    kiln_point from = whole->corners[whole->count - 1];
    double from_distance = kiln_signed_distance(half, from);
    for (size_t i = 0; i < whole->count; i++) {
        kiln_point to = whole->corners[i];
        double distance = kiln_signed_distance(half, to);
        if ((from_distance > tolerance && distance < -tolerance) ||
            (from_distance < -tolerance && distance > tolerance)) {
            double fraction = from_distance / (from_distance - distance);
            kiln_point crossing = {from.x + fraction * (to.x - from.x),
                                   from.y + fraction * (to.y - from.y)};
            add_corner(inside, crossing);
            add_corner(outside, crossing);
        }
        if (distance >= -tolerance) {
            add_corner(inside, to);
        }
        if (distance <= tolerance) {
            add_corner(outside, to);
        }
        from = to;
        from_distance = distance;
    }
}

bool kiln_clip_polygon(kiln_polygon *polygon, const kiln_half_plane *half)
{
    kiln_side side = kiln_side_of(polygon, half);
    if (side == KILN_ACROSS) {
        kiln_polygon whole = *polygon;
        kiln_polygon outside;
        kiln_split_polygon(&whole, half, polygon, &outside);
    }
    return side != KILN_OUTSIDE;
}

double kiln_polygon_area(const kiln_polygon *polygon)
{
    const kiln_point *at = polygon->corners;
    double twice = 0;
    for (size_t i = 2; i < polygon->count; i++) {
        twice +=
            (at[i - 1].x - at->x) * (at[i].y - at->y) - (at[i - 1].y - at->y) * (at[i].x - at->x);
    }
    return twice / 2;
}
