/* Euler angles, in degrees. `order` is a rotation order as FBX numbers them, where 0 is X, then Y,
 * then Z. */
#ifndef KILN_ANIM_EULER_H
#define KILN_ANIM_EULER_H

#include "base/maths.h"

enum { KILN_EULER_ORDER_COUNT = 6 };

kiln_quat kiln_euler_rotation(const double degrees[3], uint32_t order);
void kiln_euler_angles(kiln_quat rotation, uint32_t order, double degrees[3]);

/* A rotation has two sets of angles in order 0, each up to whole turns. Gives the one nearest to
 * `previous`, which may be `out`. */
void kiln_nearest_euler_angles(kiln_quat rotation, const double previous[3], double out[3]);

#endif
