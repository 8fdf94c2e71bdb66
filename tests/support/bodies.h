/* Humanoid skeletons in many conventions, and clips for them. */
#ifndef KILN_TESTS_BODIES_H
#define KILN_TESTS_BODIES_H

#include "support/rigs.h"

#include <meshkiln/humanoid.h>

typedef enum name_family { MIXAMO, UNREAL, BIPED, POSER, SMPL, NAMELESS, FAMILY_COUNT } name_family;

/* Zero gives a Mixamo skeleton in a T pose, 1.7 high, that faces +Z. */
typedef struct body_desc {
    name_family family;
    uint64_t seed;      /* if not 0, every joint has random axes */
    double size;        /* 0: 1 */
    double knee_shift;  /* moves the knees up */
    double hip_width;   /* is added to each side */
    double arms_down;   /* degrees */
    double facing;      /* degrees about +Y */
    bool detached_feet; /* they hang from the root */
    bool twist_joints;  /* in the forearms */
    bool lacks_collars_and_toes;
    bool short_spine;
    bool swapped_names;
    bool skinned;
} body_desc;

typedef struct body {
    body_desc desc;
    kiln_scene *scene; /* nothing releases it, so that it can be merged */
    uint32_t joints[KILN_BONE_COUNT];
} body;

body new_body(body_desc desc);

/* Adds a clip of a second, in which the body squats on planted feet, and swings its left arm and
 * bends that elbow and index finger. It needs a T pose, even legs and attached feet. */
body with_squat(body source);

/* The world position of a bone's joint. */
const double *bone_at(const body *owner, uint32_t clip, size_t bone, double seconds);

/* In degrees, between the directions from one bone's joint to another's in the last clips of two
 * bodies, each seen from its own front. */
double angle_between_bones(const body *a, const body *b, size_t from, size_t to, double seconds);

#endif
