/* Pointer tracks: what their paths name, and setting that value in an element. */
#ifndef KILN_SCENE_POINTERS_H
#define KILN_SCENE_POINTERS_H

#include "base/context.h"

#include <meshkiln/scene.h>

#define KILN_VISIBILITY_PATH "extensions/KHR_node_visibility/visible"

typedef enum kiln_pointer_rule {
    KILN_POINTER_FLOATS,      /* the values are the field's */
    KILN_POINTER_FACTOR,      /* likewise, but a material's derived factors must follow */
    KILN_POINTER_PACKED_MAPS, /* of the metallic map and the roughness map, which glTF packs */
    KILN_POINTER_VISIBILITY,  /* the opposite of kiln_node.hidden */
    KILN_POINTER_XMAG,        /* an orthographic camera's half width */
    KILN_POINTER_YMAG         /* its half height, which leaves the half width as it was */
} kiln_pointer_rule;

typedef struct kiln_pointer_target {
    kiln_pointer_rule rule;
    size_t offset; /* of the field in the element */
    uint32_t width;
    float min, max;
    bool is_length; /* the values change with the scene's unit */
} kiln_pointer_target;

/* Returns false for a path that the model has no field for. Such a track is only carried along. */
bool kiln_resolve_pointer(kiln_element_kind kind, const char *path, kiln_pointer_target *out);

/* Sets `target->width` values in a node, material, camera or light, clamped to their range. */
void kiln_apply_pointer(const kiln_pointer_target *target, void *element, const float *values);

/* Copies the track, its path and its keys into a clip. A limit that stops it is named in the
 * error. */
bool kiln_append_pointer_track(kiln_context *ctx, kiln_scene *scene, uint32_t clip,
                               const kiln_pointer_track *track);

#endif
