/* The scene's arrays, addressed by kind, for code that treats them all alike. */
#ifndef KILN_SCENE_ELEMENTS_H
#define KILN_SCENE_ELEMENTS_H

#include "base/context.h"

#include <meshkiln/scene.h>

#define KILN_ELEMENT_KIND_COUNT (KILN_ELEMENT_SUBSCENE + 1)

/* Has room for an element of any kind. Each starts with its name. */
typedef union kiln_any_element {
    const char *name;
    kiln_node node;
    kiln_mesh mesh;
    kiln_skin skin;
    kiln_material material;
    kiln_image image;
    kiln_camera camera;
    kiln_light light;
    kiln_clip clip;
    kiln_variant variant;
    kiln_subscene subscene;
} kiln_any_element;

/* "node", "mesh" and so on. */
const char *kiln_element_noun(kiln_element_kind kind);
size_t kiln_element_size(kiln_element_kind kind);

uint32_t kiln_element_count(const kiln_scene *scene, kiln_element_kind kind);
void *kiln_element_at(const kiln_scene *scene, kiln_element_kind kind, uint32_t index);
const char *kiln_element_name(const kiln_scene *scene, kiln_element_kind kind, uint32_t index);
kiln_metadata *kiln_metadata_of(kiln_element_kind kind, void *element);

/* Makes room for `more` elements, so that adding them cannot fail. */
bool kiln_reserve_elements(kiln_scene *scene, kiln_element_kind kind, size_t more);

/* Appends the struct as it is, so it must point only to the scene's memory. Returns its index, or
 * KILN_NONE without memory. */
uint32_t kiln_push_element(kiln_scene *scene, kiln_element_kind kind, const void *element);

/* The part of kiln_move_elements() that moves the structs. It changes no index. `old` is a copy
 * of the array. */
void kiln_permute_elements(kiln_scene *scene, kiln_element_kind kind, const void *old,
                           const uint32_t *places);

#endif
