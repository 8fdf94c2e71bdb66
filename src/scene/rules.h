/* What the two halves of validation share. The loops accumulate their result without branching, so
 * that they are vectorised. */
#ifndef KILN_SCENE_RULES_H
#define KILN_SCENE_RULES_H

#include "base/context.h"

#include <meshkiln/scene.h>

#include <float.h>
#include <math.h>

/* What glTF's validator allows, with a margin. */
#define UNIT_TOLERANCE 2e-3F

static inline bool all_within(const float *values, size_t count, float low, float high)
{
    int outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= !(values[i] >= low) | !(values[i] <= high);
    }
    return !outside;
}

static inline bool all_finite(const float *values, size_t count)
{
    return all_within(values, count, -FLT_MAX, FLT_MAX);
}

static inline bool all_unit_length(const float *values, size_t count, size_t width)
{
    int wrong = 0;
    for (size_t i = 0; i < count; i++, values += width) {
        float squared = 0;
        for (size_t k = 0; k < width; k++) {
            squared += values[k] * values[k];
        }
        wrong |= !(fabsf(squared - 1) <= UNIT_TOLERANCE);
    }
    return !wrong;
}

static inline bool all_below(const uint32_t *values, size_t count, uint32_t limit)
{
    int outside = 0;
    for (size_t i = 0; i < count; i++) {
        outside |= values[i] >= limit;
    }
    return !outside;
}

/* Returns the rule that the mesh breaks, or NULL. Its indices of materials are checked elsewhere.
 */
const char *kiln_mesh_fault(kiln_context *ctx, const kiln_mesh *mesh);

#endif
