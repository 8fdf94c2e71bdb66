#include "anim/euler.h"

#include <string.h>

/* The axes of each order, the first applied first. */
static const uint8_t AXES[KILN_EULER_ORDER_COUNT][3] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                        {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};

/* The product of the three axis rotations, written out, since every sample needs one. */
kiln_quat kiln_euler_rotation(const double degrees[3], uint32_t order)
{
    const uint8_t *axes = AXES[order];
    double c[3] = {1, 1, 1};
    double s[3] = {0};
    for (size_t i = 0; i < 3; i++) {
        if (degrees[axes[i]] != 0) {
            c[i] = cos(kiln_radians(degrees[axes[i]]) / 2);
            s[i] = sin(kiln_radians(degrees[axes[i]]) / 2);
        }
    }
    double sign = (axes[0] + 1) % 3 == axes[1] ? 1 : -1;
    double q[4];
    q[axes[0]] = c[2] * (c[1] * s[0]) - sign * s[2] * (s[1] * c[0]);
    q[axes[1]] = c[2] * (s[1] * c[0]) + sign * s[2] * (c[1] * s[0]);
    q[axes[2]] = s[2] * (c[1] * c[0]) - sign * c[2] * (s[1] * s[0]);
    q[3] = c[2] * (c[1] * c[0]) + sign * s[2] * (s[1] * s[0]);
    return kiln_quat_of(q);
}

void kiln_euler_angles(kiln_quat rotation, uint32_t order, double degrees[3])
{
    kiln_transform transform = kiln_transform_identity();
    kiln_quat_store(rotation, transform.rotation);
    kiln_matrix matrix = kiln_matrix_of_transform(&transform);
    size_t a = AXES[order][0];
    size_t b = AXES[order][1];
    size_t c = AXES[order][2];
    const double *first = matrix.m + 4 * a;
    const double *second = matrix.m + 4 * b;
    const double *third = matrix.m + 4 * c;
    double sign = (a + 1) % 3 == b ? 1 : -1;
    double cosine = hypot(first[a], first[b]);
    bool is_locked = cosine < 1e-9;
    degrees[a] = is_locked ? atan2(-sign * third[b], second[b]) : atan2(sign * second[c], third[c]);
    degrees[b] = atan2(-sign * first[c], cosine);
    degrees[c] = is_locked ? 0 : atan2(sign * first[b], first[a]);
    for (size_t i = 0; i < 3; i++) {
        degrees[i] /= kiln_radians(1);
    }
}

void kiln_nearest_euler_angles(kiln_quat rotation, const double previous[3], double out[3])
{
    double sets[2][3];
    double distances[2] = {0};
    kiln_euler_angles(rotation, 0, sets[0]);
    kiln_vec3_store((kiln_vec3){sets[0][0] + 180, 180 - sets[0][1], sets[0][2] + 180}, sets[1]);
    for (size_t set = 0; set < 2; set++) {
        for (size_t i = 0; i < 3; i++) {
            sets[set][i] += 360 * nearbyint((previous[i] - sets[set][i]) / 360);
            distances[set] += fabs(sets[set][i] - previous[i]);
        }
    }
    memcpy(out, sets[distances[1] < distances[0]], sizeof *sets);
}
