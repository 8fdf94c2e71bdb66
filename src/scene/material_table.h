/* The tables of a material's factors and texture slots. Defaults, validation, comparison, glTF,
 * `info`, the inspector and the renderer's uniforms all loop over them, so a new factor is a field
 * in scene.h and a row in material_table.c. */
#ifndef KILN_SCENE_MATERIAL_TABLE_H
#define KILN_SCENE_MATERIAL_TABLE_H

#include <meshkiln/scene.h>

/* Where glTF keeps a value: materials[i].extensions[extension][key], or for a core value
 * materials[i][object][key]. */
typedef struct kiln_gltf_location {
    const char *extension; /* NULL for a core value */
    const char *object;    /* NULL if the value lies directly in the material or its extension */
    const char *key;       /* NULL if glTF has no such value */
} kiln_gltf_location;

typedef struct kiln_material_factor {
    const char *name; /* of the field in kiln_material, of the uniform, and in `info` */
    size_t offset;
    uint32_t width; /* 1 to 4 floats; 3 or 4 are a linear colour */
    float initial;  /* the default of every component */
    float initial_values[4];
    bool is_derived; /* glTF has no such value, but parts that give it */
    bool is_part;    /* of a derived factor; other formats need only the latter */
    bool is_length;  /* changes with the scene's unit */
    float min, max;
    float gltf_default;
    kiln_gltf_location gltf;
} kiln_material_factor;

typedef struct kiln_texture_slot {
    const char *name;
    size_t offset;
    bool is_srgb;              /* otherwise the image holds linear data */
    bool uses_tangents;        /* the image holds directions in tangent space, or heights */
    kiln_channel gltf_channel; /* the one that glTF reads; KILN_CHANNEL_AUTO for all */
    kiln_gltf_location gltf;
    const char *gltf_strength_key; /* NULL if glTF has no strength for the slot */
} kiln_texture_slot;

extern const kiln_material_factor kiln_material_factors[];
extern const uint32_t kiln_material_factor_count;

/* The first KILN_MAP_COUNT rows are in the order of kiln_map. */
extern const kiln_texture_slot kiln_texture_slots[];
extern const uint32_t kiln_texture_slot_count;

/* `factor` and `slot` are row numbers. The second of each pair is for editing. */
const float *kiln_factor_of(const kiln_material *material, uint32_t factor);
float *kiln_factor_in(kiln_material *material, uint32_t factor);
const kiln_texture *kiln_texture_of(const kiln_material *material, uint32_t slot);
kiln_texture *kiln_texture_in(kiln_material *material, uint32_t slot);

bool kiln_factor_is_default(const kiln_material *material, uint32_t factor);

/* Returns a copy whose parts give its derived factors. Where they did not, the parts are changed,
 * so that an edit of `emissive`, `specular` or `sheen` always wins. */
kiln_material kiln_split_factors(const kiln_material *material);

/* Sets the derived factors from their parts. */
void kiln_combine_factors(kiln_material *material);

#endif
