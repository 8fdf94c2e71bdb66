/* The nodes of 3ds Max's shader graphs. They are Texture objects with no file of their own, and
 * keep their settings in parameters. */
#include "formats/fbx/materials.h"
#include "scene/material.h"

kiln_span kiln_fbx_shader_file(const fbx_reader *fbx, const fbx_object *node)
{
    return kiln_fbx_parameter_text(fbx, node, "Filename HDRIMapName");
}

/* These are layers, the selector of an output, and the nodes that mark a bump or normal map. */
bool kiln_fbx_passes_through(const fbx_reader *fbx, const fbx_object *node)
{
    return kiln_fbx_is(node, "LayeredTexture", NULL) || !node->properties ||
           kiln_fbx_parameter_vector(
               fbx, node, "outputChannelIndex bump_height mult_spin tangent_space", (double[3]){0});
}

/* The outputs of OSL's bitmaps are the colour, red, green, blue, alpha, and two kinds of grey. */
kiln_channel kiln_fbx_output_channel(const fbx_reader *fbx, const fbx_object *node)
{
    double index = kiln_fbx_parameter(fbx, node, "outputChannelIndex", 0);
    return index >= KILN_CHANNEL_RED && index <= KILN_CHANNEL_ALPHA ? (kiln_channel)index
                                                                    : KILN_CHANNEL_AUTO;
}

static void read_arnold_mapping(const fbx_reader *fbx, const fbx_object *node, kiln_texture *map)
{
    enum { BLACK = 1, CLAMP, MIRROR };
    double offset[2];
    double scale[2];
    for (size_t i = 0; i < 2; i++) {
        scale[i] = kiln_fbx_parameter(fbx, node, i ? "tscale" : "sscale", 1);
        offset[i] = kiln_clamp(
            kiln_fbx_parameter(fbx, node, i ? "toffset" : "soffset", 0) * scale[i], -1e30, 1e30);
        if (kiln_fbx_parameter(fbx, node, i ? "tflip" : "sflip", 0) != 0) {
            scale[i] = -scale[i];
            offset[i] = 1 - offset[i];
        }
        double wrap = kiln_fbx_parameter(fbx, node, i ? "twrap" : "swrap", 0);
        map->wrap[i] = wrap == MIRROR ? KILN_WRAP_MIRROR : KILN_WRAP_REPEAT;
        map->wrap[i] = wrap == BLACK || wrap == CLAMP ? KILN_WRAP_CLAMP : map->wrap[i];
    }
    kiln_texture_set_bottom_left_transform(map, offset, scale, 0);
    kiln_warn_about(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, node), NULL,
                    kiln_fbx_parameter(fbx, node, "swap_st", 0) != 0,
                    "the image \"%.*s\" swaps U and V, which is left out", KILN_SHOW(node->name));
}

/* OSL's bitmaps subtract the offset, rotate about a centre, and then scale. */
static void read_osl_mapping(const fbx_reader *fbx, const fbx_object *node, kiln_texture *map)
{
    double scale[] = {1, 1, 1};
    double shift[3] = {0};
    double centre[] = {0.5, 0.5, 0};
    kiln_fbx_parameter_vector(fbx, node, "Tiling", scale);
    kiln_fbx_parameter_vector(fbx, node, "Offset", shift);
    kiln_fbx_parameter_vector(fbx, node, "RotCenter", centre);
    double angle = kiln_radians(kiln_fbx_parameter(fbx, node, "Rotate", 0));
    double u = -shift[0] - centre[0];
    double v = -shift[1] - centre[1];
    double offset[] = {cos(angle) * u - sin(angle) * v + centre[0],
                       sin(angle) * u + cos(angle) * v + centre[1]};
    for (size_t i = 0; i < 2; i++) {
        double size = kiln_fbx_parameter(fbx, node, "Scale", 1);
        if (kiln_fbx_parameter(fbx, node, "RealWorld", 0) != 0) {
            size *= kiln_fbx_parameter(fbx, node, i ? "RealHeight" : "RealWidth", 1);
        }
        scale[i] = kiln_clamp(size != 0 ? scale[i] / size : scale[i], -1e15, 1e15);
        offset[i] = kiln_clamp(offset[i] * scale[i], -1e30, 1e30);
    }
    kiln_texture_set_bottom_left_transform(map, offset, scale, angle);
    kiln_warn_about(fbx->ctx, KILN_WARNING_APPROXIMATED, kiln_fbx_place_of(fbx, node), NULL,
                    scale[0] != scale[1] && fabs(sin(angle)) > 1e-6,
                    "the image \"%.*s\" is rotated and then stretched, but is stretched first here",
                    KILN_SHOW(node->name));
    kiln_span wrap = kiln_fbx_parameter_text(fbx, node, "WrapMode");
    map->wrap[0] = kiln_is_among(wrap, "mirror") ? KILN_WRAP_MIRROR : KILN_WRAP_REPEAT;
    map->wrap[1] = map->wrap[0] =
        kiln_is_among(wrap, "clamp black") ? KILN_WRAP_CLAMP : map->wrap[0];
}

bool kiln_fbx_read_shader_mapping(fbx_reader *fbx, fbx_texture *texture)
{
    const fbx_object *node = texture->bitmap;
    if (kiln_fbx_parameter_vector(fbx, node, "sscale", (double[3]){0})) {
        read_arnold_mapping(fbx, node, &texture->map);
    } else {
        read_osl_mapping(fbx, node, &texture->map);
    }
    double channel = kiln_fbx_parameter(fbx, node, "UVSet", 0);
    if (channel < 1 || channel > 99) {
        return true;
    }
    const char *name = kiln_format_text(fbx->scratch, "UVChannel_%d", (int)channel);
    if (name) {
        texture->uv_name = kiln_span_of(name);
    }
    return name != NULL;
}
