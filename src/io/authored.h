/* Conventions that FBX, COLLADA and OBJ have in common, because the same tools write them. */
#ifndef KILN_IO_AUTHORED_H
#define KILN_IO_AUTHORED_H

#include "base/context.h"

#include <meshkiln/scene.h>

/* Converts sRGB vertex colours to linear RGBA. They are `stride` floats apart, have alpha if
 * `width` is at least 4, and may be bytes. `out` may be `colors` if `stride` is 4. */
void kiln_linearise_vertex_colors(const float *colors, size_t count, uint32_t stride,
                                  uint32_t width, float *out);

/* Material colours are linear. One whose components are whole numbers up to 255 can only be sRGB
 * bytes, so this converts it, with a warning. */
void kiln_repair_byte_color(kiln_context *ctx, kiln_place place, double color[3]);

/* Warns if every material has an opacity of 0. Some exporters write that for "opaque". */
void kiln_warn_if_invisible(kiln_context *ctx, const kiln_scene *scene);

/* The opacity map to write for a material. These formats have no alpha mode: readers blend where
 * there is an opacity map, and otherwise ignore the base colour map's alpha. */
kiln_texture kiln_opacity_map_of(const kiln_scene *scene, const kiln_material *material);

/* Blender's Specular input is 0.5 for the physical amount. */
void kiln_set_blender_specular(kiln_material *material, double specular);

/* Converts the power of a light from Blender 2.8 or later to glTF's candela or lux, as Blender's
 * own glTF exporter does. */
double kiln_intensity_of_watts(kiln_light_kind kind, double watts);

#endif
