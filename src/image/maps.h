/* Converts a file's texture maps to those that metallic-roughness shading needs. */
#ifndef KILN_IMAGE_MAPS_H
#define KILN_IMAGE_MAPS_H

#include "image/image.h"

/* Copies one channel of `from`, stretched to fit, into channel `target` (0 to 3) of `to`. */
void kiln_copy_channel(const kiln_pixels *from, kiln_channel channel, bool inverted,
                       const kiln_pixels *to, size_t target);

/* Whether the pixels hold tangent-space normals, which are mostly blue, rather than heights. */
bool kiln_looks_like_normals(const kiln_pixels *pixels);

/* `to` has the size of `heights`. Both wrap around at their edges. */
void kiln_normals_from_heights(const kiln_pixels *heights, const kiln_pixels *to);

#endif
