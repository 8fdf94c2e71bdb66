/* Constants and names from the glTF specification. */
#ifndef KILN_FORMATS_GLTF_SCHEMA_H
#define KILN_FORMATS_GLTF_SCHEMA_H

#include "scene/attributes.h"

enum { GLB_MAGIC = 0x46546C67, GLB_JSON_CHUNK = 0x4E4F534A, GLB_BINARY_CHUNK = 0x004E4942 };
enum {
    GLTF_NEAREST = 9728,
    GLTF_LINEAR = 9729,
    GLTF_VERTEX_BUFFER = 34962,
    GLTF_INDEX_BUFFER = 34963
};

typedef enum gltf_component {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE = 5121,
    GLTF_SHORT = 5122,
    GLTF_UNSIGNED_SHORT = 5123,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT = 5126
} gltf_component;

typedef enum gltf_mode {
    GLTF_POINTS,
    GLTF_LINES,
    GLTF_LINE_LOOP,
    GLTF_LINE_STRIP,
    GLTF_TRIANGLES,
    GLTF_TRIANGLE_STRIP,
    GLTF_TRIANGLE_FAN
} gltf_mode;

typedef enum gltf_extension {
    GLTF_LIGHTS,
    GLTF_ANISOTROPY,
    GLTF_CLEARCOAT,
    GLTF_EMISSIVE_STRENGTH,
    GLTF_IOR,
    GLTF_SHEEN,
    GLTF_SPECULAR,
    GLTF_UNLIT,
    GLTF_VISIBILITY,
    GLTF_TEXTURE_TRANSFORM,
    GLTF_VARIANTS,
    GLTF_INSTANCING,
    GLTF_POINTER,
    GLTF_QUANTIZATION, /* from here on, a file that uses one cannot be read without it */
    GLTF_MESHOPT,
    GLTF_EXTENSION_COUNT
} gltf_extension;

/* The modes and filters of EXT_meshopt_compression. */
typedef enum gltf_codec {
    GLTF_ATTRIBUTE_CODEC,
    GLTF_TRIANGLE_CODEC,
    GLTF_INDEX_CODEC,
    GLTF_CODEC_COUNT
} gltf_codec;

typedef enum gltf_filter {
    GLTF_NO_FILTER,
    GLTF_OCTAHEDRAL,
    GLTF_QUATERNION,
    GLTF_EXPONENTIAL,
    GLTF_COLOR_FILTER, /* only in KHR_meshopt_compression */
    GLTF_FILTER_COUNT
} gltf_filter;

/* What the scene holds for glTF's index of refraction of 0, which stands for infinity. */
enum { GLTF_NEARLY_INFINITE_IOR = 1000 };

/* What the scene holds for a perspective camera that has no far plane. */
#define GLTF_INFINITE_FAR_PLANE 1e9F

#define GLTF_KHR_MESHOPT "KHR_meshopt_compression"
#define GLTF_DRACO "KHR_draco_mesh_compression"
#define GLTF_SPECULAR_GLOSSINESS "KHR_materials_pbrSpecularGlossiness"

extern const char *const kiln_gltf_extensions[GLTF_EXTENSION_COUNT];
extern const char *const kiln_gltf_codecs[GLTF_CODEC_COUNT];
extern const char *const kiln_gltf_filters[GLTF_FILTER_COUNT];
extern const char *const kiln_gltf_paths[KILN_MORPH_WEIGHTS + 1];
extern const char *const kiln_gltf_alpha_modes[KILN_ALPHA_MASK + 1];
extern const char *const kiln_gltf_light_types[KILN_LIGHT_DIRECTIONAL + 1];
extern const char *const kiln_gltf_instance_names[KILN_SCALE + 1];
extern const uint32_t kiln_gltf_min_filters[KILN_FILTER_LINEAR_MIPMAP_LINEAR + 1];
extern const uint32_t kiln_gltf_wraps[KILN_WRAP_MIRROR + 1];

/* The JSON pointer of the array that holds a kind of element, with a slash at each end; or NULL. */
const char *kiln_gltf_pointer_prefix(kiln_element_kind kind);

/* Whether the attribute's name ends in the number of a set, as in COLOR_0. */
bool kiln_gltf_is_numbered(kiln_attribute_kind kind);

/* The accessor type with this many components, or NULL. */
const char *kiln_gltf_type(size_t width);

/* 0 for a number that is no component type. */
size_t kiln_gltf_component_size(gltf_component component);

#endif
