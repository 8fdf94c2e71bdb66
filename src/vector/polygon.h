/* Clipping and splitting convex polygons. */
#ifndef KILN_VECTOR_POLYGON_H
#define KILN_VECTOR_POLYGON_H

#include "vector/view.h"

enum { KILN_MAX_CORNERS = 16 };

typedef struct kiln_polygon {
    uint32_t count;
    kiln_point corners[KILN_MAX_CORNERS];
} kiln_polygon;

/* The points where a linear function is above 0. Those within `tolerance` of 0 lie on the border.
 */
typedef struct kiln_half_plane {
    kiln_point gradient;
    double offset;
    double tolerance;
} kiln_half_plane;

typedef enum kiln_side { KILN_OUTSIDE, KILN_INSIDE, KILN_ACROSS } kiln_side;

static inline double kiln_signed_distance(const kiln_half_plane *half, kiln_point at)
{
    return half->gradient.x * at.x + half->gradient.y * at.y + half->offset;
}

/* A polygon that only touches the half plane is outside. */
static inline kiln_side kiln_side_of(const kiln_polygon *polygon, const kiln_half_plane *half)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < polygon->count; i++) {
        double distance = kiln_signed_distance(half, polygon->corners[i]);
        lowest = kiln_min(lowest, distance);
        highest = kiln_max(highest, distance);
    }
    if (highest <= half->tolerance) {
        return KILN_OUTSIDE;
    }
    return lowest >= -half->tolerance ? KILN_INSIDE : KILN_ACROSS;
}

/* Splits a polygon that lies across the border. Each part has at most one corner more. */
void kiln_split_polygon(const kiln_polygon *whole, const kiln_half_plane *half,
                        kiln_polygon *inside, kiln_polygon *outside);

/* Keeps the part inside, and returns false if there is none. */
bool kiln_clip_polygon(kiln_polygon *polygon, const kiln_half_plane *half);

double kiln_polygon_area(const kiln_polygon *polygon);

#endif
