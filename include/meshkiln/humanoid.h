/* Finding the humanoid in a skeleton. kiln_merge() does this by itself. */
#ifndef MESHKILN_HUMANOID_H
#define MESHKILN_HUMANOID_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The bones of VRM 1.0, without the eyes and the jaw. Left and right are the character's own. A
 * finger is three bones in a row, from the knuckle outwards. */
typedef enum kiln_bone {
    KILN_BONE_HIPS,
    KILN_BONE_SPINE,
    KILN_BONE_CHEST,
    KILN_BONE_UPPER_CHEST,
    KILN_BONE_NECK,
    KILN_BONE_HEAD,

    KILN_BONE_LEFT_SHOULDER, /* the collar bone */
    KILN_BONE_LEFT_UPPER_ARM,
    KILN_BONE_LEFT_LOWER_ARM,
    KILN_BONE_LEFT_HAND,
    KILN_BONE_LEFT_THUMB,
    KILN_BONE_LEFT_INDEX = KILN_BONE_LEFT_THUMB + 3,
    KILN_BONE_LEFT_MIDDLE = KILN_BONE_LEFT_INDEX + 3,
    KILN_BONE_LEFT_RING = KILN_BONE_LEFT_MIDDLE + 3,
    KILN_BONE_LEFT_LITTLE = KILN_BONE_LEFT_RING + 3,
    KILN_BONE_LEFT_UPPER_LEG = KILN_BONE_LEFT_LITTLE + 3,
    KILN_BONE_LEFT_LOWER_LEG,
    KILN_BONE_LEFT_FOOT,
    KILN_BONE_LEFT_TOES,

    KILN_BONE_RIGHT_SHOULDER,
    KILN_BONE_RIGHT_UPPER_ARM,
    KILN_BONE_RIGHT_LOWER_ARM,
    KILN_BONE_RIGHT_HAND,
    KILN_BONE_RIGHT_THUMB,
    KILN_BONE_RIGHT_INDEX = KILN_BONE_RIGHT_THUMB + 3,
    KILN_BONE_RIGHT_MIDDLE = KILN_BONE_RIGHT_INDEX + 3,
    KILN_BONE_RIGHT_RING = KILN_BONE_RIGHT_MIDDLE + 3,
    KILN_BONE_RIGHT_LITTLE = KILN_BONE_RIGHT_RING + 3,
    KILN_BONE_RIGHT_UPPER_LEG = KILN_BONE_RIGHT_LITTLE + 3,
    KILN_BONE_RIGHT_LOWER_LEG,
    KILN_BONE_RIGHT_FOOT,
    KILN_BONE_RIGHT_TOES,

    KILN_BONE_COUNT
} kiln_bone;

typedef struct kiln_humanoid {
    bool found; /* it has hips, and on both sides an upper and lower arm and leg, and a foot */
    uint32_t joints[KILN_BONE_COUNT]; /* nodes; KILN_NONE for a bone that it lacks */
    double up[3];                     /* unit vectors in the scene's space */
    double front[3];
} kiln_humanoid;

/* Finds the scene's first humanoid: from a VRM's table, then from the joints' names, then from the
 * skeleton's shape. Finding none is no failure: `found` is then false, and there are no joints.
 * Returns false only without memory. */
KILN_API bool kiln_find_humanoid(const kiln_scene *scene, kiln_humanoid *out, kiln_error *err);

/* VRM 1.0's name, such as "leftUpperArm"; or NULL if `bone` is none. */
KILN_API const char *kiln_bone_name(kiln_bone bone);

#ifdef __cplusplus
}
#endif

#endif
