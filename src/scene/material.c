#include "scene/material.h"

#include "base/maths.h"

kiln_texture kiln_texture_default(void)
{
    return (kiln_texture){.image = KILN_NONE, .scale = {1, 1}, .strength = 1};
}

/* Both conventions flip V as 1 - v, so the offset is where the top left corner goes. */
void kiln_texture_set_bottom_left_transform(kiln_texture *texture, const double offset[2],
                                            const double scale[2], double radians)
{
    texture->scale[0] = (float)scale[0];
    texture->scale[1] = (float)scale[1];
    texture->rotation = (float)radians;
    texture->offset[0] = (float)(offset[0] - sin(radians) * scale[1]);
    texture->offset[1] = (float)(1 - offset[1] - cos(radians) * scale[1]);
}

void kiln_texture_bottom_left_offset(const kiln_texture *texture, double offset[2])
{
    offset[0] = texture->offset[0] + sin((double)texture->rotation) * texture->scale[1];
    offset[1] = 1.0 - texture->offset[1] - cos((double)texture->rotation) * texture->scale[1];
}

/* Walter et al., "Microfacet models for refraction", give alpha; roughness is its square root. */
float kiln_roughness_of_shininess(double exponent)
{
    return (float)pow(2 / (kiln_clamp(exponent, 0, 1e6) + 2), 0.25);
}

bool kiln_has_image(const kiln_scene *scene, const kiln_material *material, kiln_map map)
{
    uint32_t image = material->maps[map].image;
    return image != KILN_NONE && scene->images[image].format != KILN_IMAGE_MISSING;
}

static bool is_grey(const float color[3])
{
    return fabsf(color[0] - color[1]) < 0.01F && fabsf(color[0] - color[2]) < 0.01F;
}

void kiln_reset_mapped_factors(const kiln_scene *scene, kiln_material *material)
{
    float *base = material->base_color;
    float *emissive = material->emissive;
    if (kiln_has_image(scene, material, KILN_MAP_BASE_COLOR) && is_grey(base)) {
        base[0] = base[1] = base[2] = 1;
    }
    if (kiln_has_image(scene, material, KILN_MAP_EMISSIVE) && is_grey(emissive) &&
        emissive[0] == 0) {
        emissive[0] = emissive[1] = emissive[2] = 1;
    }
    if (kiln_has_image(scene, material, KILN_MAP_OPACITY) && base[3] == 0) {
        base[3] = 1;
    }
}

double kiln_to_linear(double encoded)
{
    return encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
}

double kiln_to_srgb(double linear)
{
    return linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
