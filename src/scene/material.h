/* Helpers for readers and writers of materials. */
#ifndef KILN_SCENE_MATERIAL_H
#define KILN_SCENE_MATERIAL_H

#include <meshkiln/scene.h>

kiln_texture kiln_texture_default(void);
kiln_material kiln_material_default(void);

/* Sets a transform that was given for UVs with (0, 0) at the bottom left, and `radians`
 * counter-clockwise there. */
void kiln_texture_set_bottom_left_transform(kiln_texture *texture, const double offset[2],
                                            const double scale[2], double radians);
void kiln_texture_bottom_left_offset(const kiln_texture *texture, double offset[2]);

/* Convert one channel between sRGB and linear. */
double kiln_to_linear(double encoded);
double kiln_to_srgb(double linear);

/* The roughness whose highlight is as wide as that of a Blinn-Phong exponent. */
float kiln_roughness_of_shininess(double exponent);

/* Whether the map is set, and its image was found. */
bool kiln_has_image(const kiln_scene *scene, const kiln_material *material, kiln_map map);

/* In most authoring tools a map replaces its colour, which exporters then leave at a default grey
 * or black. Makes such colours white, and keeps those that have a tint. */
void kiln_reset_mapped_factors(const kiln_scene *scene, kiln_material *material);

#endif
