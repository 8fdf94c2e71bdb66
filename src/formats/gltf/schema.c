#include "formats/gltf/schema.h"

const char *const kiln_gltf_extensions[GLTF_EXTENSION_COUNT] = {
    [GLTF_LIGHTS] = "KHR_lights_punctual",
    [GLTF_ANISOTROPY] = "KHR_materials_anisotropy",
    [GLTF_CLEARCOAT] = "KHR_materials_clearcoat",
    [GLTF_EMISSIVE_STRENGTH] = "KHR_materials_emissive_strength",
    [GLTF_IOR] = "KHR_materials_ior",
    [GLTF_SHEEN] = "KHR_materials_sheen",
    [GLTF_SPECULAR] = "KHR_materials_specular",
    [GLTF_UNLIT] = "KHR_materials_unlit",
    [GLTF_VISIBILITY] = "KHR_node_visibility",
    [GLTF_TEXTURE_TRANSFORM] = "KHR_texture_transform",
    [GLTF_VARIANTS] = "KHR_materials_variants",
    [GLTF_INSTANCING] = "EXT_mesh_gpu_instancing",
    [GLTF_POINTER] = "KHR_animation_pointer",
    [GLTF_QUANTIZATION] = "KHR_mesh_quantization",
    [GLTF_MESHOPT] = "EXT_meshopt_compression",
};

const char *const kiln_gltf_codecs[] = {"ATTRIBUTES", "TRIANGLES", "INDICES"};
const char *const kiln_gltf_filters[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL",
                                         "COLOR"};
const char *const kiln_gltf_paths[] = {"translation", "rotation", "scale", "weights"};
const char *const kiln_gltf_alpha_modes[] = {"OPAQUE", "BLEND", "MASK"};
const char *const kiln_gltf_light_types[] = {"point", "spot", "directional"};
const char *const kiln_gltf_instance_names[] = {"TRANSLATION", "ROTATION", "SCALE"};
const uint32_t kiln_gltf_min_filters[] = {0, 9728, 9729, 9984, 9985, 9986, 9987};
const uint32_t kiln_gltf_wraps[] = {10497, 33071, 33648};

const char *kiln_gltf_pointer_prefix(kiln_element_kind kind)
{
    static const char *const prefixes[] = {[KILN_ELEMENT_NODE] = "/nodes/",
                                           [KILN_ELEMENT_MESH] = "/meshes/",
                                           [KILN_ELEMENT_MATERIAL] = "/materials/",
                                           [KILN_ELEMENT_CAMERA] = "/cameras/",
                                           [KILN_ELEMENT_LIGHT] =
                                               "/extensions/KHR_lights_punctual/lights/"};
    return kind < KILN_COUNT_OF(prefixes) ? prefixes[kind] : NULL;
}

bool kiln_gltf_is_numbered(kiln_attribute_kind kind)
{
    return kind == KILN_ATTRIBUTE_COLOR || kind == KILN_ATTRIBUTE_UV ||
           kind == KILN_ATTRIBUTE_JOINTS || kind == KILN_ATTRIBUTE_WEIGHTS;
}

const char *kiln_gltf_type(size_t width)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    return width <= 16 ? types[width] : NULL;
}

size_t kiln_gltf_component_size(gltf_component component)
{
    if (component == GLTF_FLOAT || component == GLTF_UNSIGNED_INT) {
        return 4;
    }
    if (component == GLTF_SHORT || component == GLTF_UNSIGNED_SHORT) {
        return 2;
    }
    return component == GLTF_BYTE || component == GLTF_UNSIGNED_BYTE;
}
