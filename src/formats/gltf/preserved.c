#include "formats/gltf/preserved.h"

#include "base/table.h"
#include "formats/gltf/schema.h"
#include "scene/material_table.h"

/* Meshes are included, because their UVs must stay for the extension's textures. */
#define TEXTURES (GLTF_NEEDS(IMAGE) | GLTF_NEEDS(MATERIAL) | GLTF_NEEDS(MESH))
#define AVATAR (TEXTURES | GLTF_NEEDS(NODE) | GLTF_NEEDS_ROOT)

/* A name that ends in an underscore is a prefix. The first match counts. */
static const gltf_extension_info EXTENSIONS[] = {
    {"KHR_mesh_quantization", GLTF_STORAGE, 0},
    {"EXT_meshopt_compression", GLTF_STORAGE, 0},
    {GLTF_KHR_MESHOPT, GLTF_STORAGE, 0},
    {GLTF_DRACO, GLTF_STORAGE, 0},
    {"EXT_mesh_manifold", GLTF_DROPPED, 0},
    {"EXT_mesh_primitive_restart", GLTF_DROPPED, 0},
    {GLTF_SPECULAR_GLOSSINESS, GLTF_CARRIED, TEXTURES},
    {"KHR_materials_", GLTF_CARRIED, TEXTURES},
    {"ADOBE_materials_", GLTF_CARRIED, TEXTURES},
    {"KHR_node_selectability", GLTF_CARRIED, 0},
    {"KHR_node_hoverability", GLTF_CARRIED, 0},
    {"KHR_xmp", GLTF_CARRIED, GLTF_NEEDS_ROOT},
    {"KHR_xmp_json_ld", GLTF_CARRIED, GLTF_NEEDS_ROOT},
    {"KHR_interactivity", GLTF_CARRIED, GLTF_NEEDS_ORDER | GLTF_NEEDS_ROOT | GLTF_NEEDS_SPACE},
    {"EXT_structural_metadata", GLTF_CARRIED, TEXTURES | GLTF_NEEDS_DATA | GLTF_NEEDS_ROOT},
    {"EXT_mesh_features", GLTF_CARRIED, TEXTURES | GLTF_NEEDS_ROOT},
    {"EXT_instance_features", GLTF_CARRIED, GLTF_NEEDS_ROOT},
    {"EXT_lights_image_based", GLTF_CARRIED, GLTF_NEEDS(IMAGE) | GLTF_NEEDS_ROOT},
    {"CESIUM_primitive_outline", GLTF_CARRIED, GLTF_NEEDS_DATA | GLTF_NEEDS_VERTICES},
    {"FB_ngon_encoding", GLTF_CARRIED, GLTF_NEEDS_VERTICES},
    {"VRM", GLTF_CARRIED, AVATAR | GLTF_NEEDS_SPACE},
    {"VRMC_materials_", GLTF_CARRIED, TEXTURES},
    {"VRMC_", GLTF_CARRIED, AVATAR | GLTF_NEEDS_SPACE},
};

const gltf_image_extension kiln_gltf_image_extensions[] = {
    {"EXT_texture_webp", KILN_IMAGE_WEBP},
    {"KHR_texture_basisu", KILN_IMAGE_KTX2},
    {"EXT_texture_avif", KILN_IMAGE_AVIF},
    {"MSFT_texture_dds", KILN_IMAGE_DDS},
    {0},
};

static bool is_at(kiln_gltf_location location, const char *extension, const char *key)
{
    return location.extension && strcmp(location.extension, extension) == 0 &&
           (!key || strcmp(location.key, key) == 0);
}

bool kiln_gltf_is_in_material_tables(const char *extension, const char *key)
{
    bool found = false;
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        found = found || is_at(kiln_material_factors[i].gltf, extension, key);
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        found = found || is_at(kiln_texture_slots[i].gltf, extension, key);
    }
    return found;
}

static bool is_read(const char *name)
{
    bool found = false;
    for (size_t i = 0; i < GLTF_QUANTIZATION; i++) {
        found = found || strcmp(name, kiln_gltf_extensions[i]) == 0;
    }
    for (const gltf_image_extension *each = kiln_gltf_image_extensions; each->name; each++) {
        found = found || strcmp(name, each->name) == 0;
    }
    return found || kiln_gltf_is_in_material_tables(name, NULL);
}

gltf_extension_info kiln_gltf_extension_info(const char *name)
{
    if (is_read(name)) {
        return (gltf_extension_info){name, GLTF_READ, 0};
    }
    for (size_t i = 0; i < KILN_COUNT_OF(EXTENSIONS); i++) {
        size_t size = strlen(EXTENSIONS[i].name);
        bool is_prefix = EXTENSIONS[i].name[size - 1] == '_';
        if (strncmp(name, EXTENSIONS[i].name, size + !is_prefix) == 0) {
            return (gltf_extension_info){name, EXTENSIONS[i].handling, EXTENSIONS[i].needs};
        }
    }
    return (gltf_extension_info){name, GLTF_UNKNOWN, GLTF_NEEDS_ANYTHING};
}

/* The position of the member's value among `values`, or 0. */
static size_t enumerator_of(const kiln_json *sampler, const char *key, const uint32_t *values,
                            size_t count)
{
    double value = kiln_json_number(kiln_json_member(sampler, key));
    size_t index = count - 1;
    while (index && values[index] != value) {
        index--;
    }
    return index;
}

void kiln_gltf_read_sampler(const kiln_json *sampler, kiln_texture *texture)
{
    const size_t wrap_count = KILN_COUNT_OF(kiln_gltf_wraps);
    texture->wrap[0] = (kiln_wrap)enumerator_of(sampler, "wrapS", kiln_gltf_wraps, wrap_count);
    texture->wrap[1] = (kiln_wrap)enumerator_of(sampler, "wrapT", kiln_gltf_wraps, wrap_count);
    texture->min_filter = (kiln_filter)enumerator_of(sampler, "minFilter", kiln_gltf_min_filters,
                                                     KILN_COUNT_OF(kiln_gltf_min_filters));
    texture->pixelated = kiln_json_number(kiln_json_member(sampler, "magFilter")) == GLTF_NEAREST;
}

static uint64_t extended(uint64_t fingerprint, const void *data, size_t size)
{
    const uint64_t pair[] = {fingerprint, kiln_hash(data, size)};
    return kiln_hash(pair, sizeof pair) >> 11;
}

/* Many textures may share a large image, so only its size and its last bytes count. A PNG has the
 * checksum of all its pixels there. */
uint64_t kiln_gltf_image_fingerprint(const kiln_image *image)
{
    size_t size = image->size < 1024 ? image->size : 1024;
    return extended(image->size, image->data + image->size - size, size);
}

uint64_t kiln_gltf_keys_fingerprint(const float *times, const float *values, size_t key_count,
                                    size_t width)
{
    return extended(kiln_hash(times, key_count * sizeof *times), values,
                    key_count * width * sizeof *values);
}

uint64_t kiln_gltf_weights_fingerprint(const kiln_mesh *mesh)
{
    uint64_t fingerprint = 0;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        fingerprint = extended(fingerprint, &mesh->morphs[i].weight, sizeof(float));
    }
    return fingerprint;
}

uint64_t kiln_gltf_pbr_fingerprint(const kiln_material *material)
{
    const float factors[] = {material->metallic, material->roughness};
    uint64_t fingerprint = extended(kiln_hash(factors, sizeof factors), material->base_color,
                                    sizeof material->base_color);
    for (size_t i = KILN_MAP_BASE_COLOR; i <= KILN_MAP_ROUGHNESS; i++) {
        const kiln_texture *map = &material->maps[i];
        const float mapping[] = {(float)map->uv_set,  map->offset[0],     map->offset[1],
                                 map->scale[0],       map->scale[1],      map->rotation,
                                 (float)map->wrap[0], (float)map->wrap[1]};
        fingerprint = extended(fingerprint, mapping, map->image == KILN_NONE ? 0 : sizeof mapping);
    }
    return fingerprint;
}
