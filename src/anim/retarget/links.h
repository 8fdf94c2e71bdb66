/* Retargeting between two humanoids. Every joint of the target that moves is a link, which takes
 * the anatomical rotation of one or two joints of the source. All is computed in body space. */
#ifndef KILN_ANIM_RETARGET_LINKS_H
#define KILN_ANIM_RETARGET_LINKS_H

#include "anim/retarget/merge.h"

typedef struct kiln_link {
    uint32_t node;
    uint32_t sources[2]; /* KILN_NONE: it stays rigid with its anchor */
    double blend;        /* from the first source to the second */
    bool twists;         /* only the rotation about the bone is blended */

    /* These are links. They differ for a joint that the rig does not parent to its limb. */
    uint32_t anchor;  /* the one that it hangs from in the anatomy; KILN_NONE for the hips */
    uint32_t carrier; /* the nearest above it in the scene; may be KILN_NONE */

    kiln_quat rest;   /* its anatomical rotation */
    kiln_vec3 offset; /* from its anchor, in that one's anatomical space */
} kiln_link;

typedef struct kiln_links {
    const kiln_body *source, *target;
    KILN_LIST(kiln_link) list; /* each comes after its anchor, so the hips are first */
    uint32_t *of_node;         /* by node of the target: its link, or KILN_NONE */
    uint32_t legs[2];          /* the thigh's link; the shin's and the foot's follow it */
    bool *is_sampled;          /* by node of the source: a link needs its world transform */
} kiln_links;

/* links.c */
bool kiln_link_bodies(const kiln_merger *m, kiln_links *out);

/* feet.c */

typedef struct kiln_foot_frame {
    kiln_vec3 wanted[2]; /* the source's ankle and toes, scaled to the target */
    kiln_vec3 posed[2];  /* the target's, as the source's rotations place them */
    kiln_vec3 thigh;     /* the top of the target's leg */
    kiln_vec3 goal;      /* the result: where the ankle must be */
    bool is_planted;
} kiln_foot_frame;

/* Heights count from where that point is when the character stands on the floor. */
typedef struct kiln_gait_frame {
    kiln_vec3 hips; /* between the thighs */
    kiln_foot_frame feet[2];
} kiln_gait_frame;

typedef struct kiln_gait {
    kiln_gait_frame *frames;
    const float *times;
    size_t count;
    double leg_length;
} kiln_gait;

/* The height at which the source's feet stand, as the clip shows it. */
bool kiln_estimate_floor(kiln_arena *arena, const kiln_gait *gait, double *out);

/* Moves the hips, and sets the goals that keep feet on the floor and planted feet in place. */
void kiln_plant_feet(const kiln_gait *gait, double floor_height);

/* Two-bone IK. `rotations` are the thigh's and the shin's anatomical ones, `bones` are in those
 * spaces, and `reach` is from the top of the leg to the goal. */
void kiln_solve_leg(kiln_quat rotations[2], const kiln_vec3 bones[2], kiln_vec3 reach);

#endif
