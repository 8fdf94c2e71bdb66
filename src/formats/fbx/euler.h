/* FBX's Euler angles, in degrees. `order` is its rotation order, where 0 is X, then Y, then Z. */
#ifndef KILN_FORMATS_FBX_EULER_H
#define KILN_FORMATS_FBX_EULER_H

#include "base/maths.h"

enum { FBX_ORDER_COUNT = 6 };

kiln_quat kiln_fbx_rotation(const double degrees[3], uint32_t order);
void kiln_fbx_angles(kiln_quat rotation, uint32_t order, double degrees[3]);

#endif
