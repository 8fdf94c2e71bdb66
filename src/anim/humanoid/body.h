/* A humanoid as retargeting and mirroring need it: its joints, and how each one's axes lie in the
 * anatomy. Body space has +X to the character's left, +Y up and +Z to its front. A joint's
 * anatomical rotation is the identity in body space when the character stands in a T pose, with
 * its palms down. */
#ifndef KILN_ANIM_HUMANOID_BODY_H
#define KILN_ANIM_HUMANOID_BODY_H

#include "anim/humanoid/names.h"
#include "anim/world.h"

#include <meshkiln/humanoid.h>

#include <string.h>

enum {
    KILN_BONES_PER_SIDE = KILN_BONE_RIGHT_SHOULDER - KILN_BONE_LEFT_SHOULDER,
    KILN_FINGER_COUNT = 5,
    KILN_MAX_CHAIN = 16
};

/* `bone` is a left one, and `side` is 0 for the left or 1 for the right. */
static inline size_t kiln_on_side(size_t bone, size_t side)
{
    return bone + side * KILN_BONES_PER_SIDE;
}

typedef struct kiln_skeleton_node {
    uint32_t words;
    uint32_t root;
    uint32_t first_child, next_sibling; /* of those that are joints */
    uint32_t order, size; /* its place in a depth-first walk, and its subtree's size */
    uint32_t longest;     /* the child on the longest path down from it */
    double reach;         /* the length of that path */
    bool deforms;  /* it moves vertices; true of every node of a tree that has no skin or meshes */
    bool is_joint; /* it deforms, or is above one that does, or is the end of such a joint */
    bool is_end;   /* it only marks where its parent's bone ends */
    bool is_animated;
    bool in_skinned_tree;
} kiln_skeleton_node;

typedef struct kiln_chain {
    uint32_t nodes[KILN_MAX_CHAIN];
    size_t count;
} kiln_chain;

typedef enum kiln_pose_source { KILN_REST_POSE, KILN_BIND_POSE, KILN_CLIP_POSE } kiln_pose_source;

typedef struct kiln_body {
    const kiln_scene *scene;
    kiln_arena *arena;
    uint32_t root; /* of the only tree to search; or KILN_NONE */
    kiln_skeleton_node *nodes;
    kiln_world *rest;
    kiln_world *pose; /* in the end, the most neutral one that the file has */
    kiln_pose_source pose_source;

    bool found;
    bool has_swapped_names; /* its names call the right side the left */
    uint32_t joints[KILN_BONE_COUNT];
    uint32_t pelvis;  /* the joint that rotates the legs: the hips, or one below them */
    kiln_chain spine; /* from above the hips to the chest */
    kiln_chain neck;  /* from above the chest to the head, which is included */

    kiln_quat heading; /* from body space to the scene's */
    kiln_quat *frames; /* by node: its world rotation times this is its anatomical rotation */
    kiln_vec3 origin;  /* in body space: below the hips, at the height of the ankles */
    kiln_vec3 toes[2]; /* from the ankle, in the foot's anatomical space */
    double leg_length;
    bool stands_on_floor; /* so that `origin.y` is the height of a standing ankle */
} kiln_body;

/* find.c */

/* Searches one tree, or all for KILN_NONE. `given` may be NULL, and otherwise has a node or
 * KILN_NONE for each bone, which overrides what would be found. Returns false without memory. */
bool kiln_find_body(kiln_arena *arena, const kiln_scene *scene, uint32_t root,
                    const uint32_t *given, kiln_body *out);

/* For a message: what keeps the skeleton from being a humanoid. NULL without memory. */
const char *kiln_describe_missing_bones(const kiln_body *body);

/* skeleton.c */

bool kiln_survey_skeleton(kiln_body *body);
void kiln_measure_reaches(kiln_body *body);
uint32_t kiln_common_ancestor(const kiln_body *body, uint32_t a, uint32_t b);

/* Whether `node` is `top` or below it. False if either is KILN_NONE. */
bool kiln_is_within(const kiln_body *body, uint32_t node, uint32_t top);

static inline kiln_vec3 kiln_joint_position(const kiln_body *body, uint32_t node)
{
    return kiln_world_position(&body->pose[node]);
}

static inline kiln_vec3 kiln_between_joints(const kiln_body *body, uint32_t from, uint32_t to)
{
    return kiln_subtract(kiln_joint_position(body, to), kiln_joint_position(body, from));
}

/* The point between a left bone's joint and its twin. */
kiln_vec3 kiln_centre_of(const kiln_body *body, const kiln_world *pose, size_t bone);

/* From the right twin to the left. */
kiln_vec3 kiln_span_across(const kiln_body *body, const kiln_world *pose, size_t bone);

/* poses.c */

enum { KILN_CANDIDATE_POSES = 50 };

/* Puts one of the file's poses in `body->pose`: the rest pose, the bind pose, then frames of its
 * clips. Sets `*exists` if there is such a pose. Returns false without memory. */
bool kiln_take_pose(kiln_body *body, size_t index, bool *exists);

/* 0 for limbs that stand straight and symmetric, and infinite for ones that are no humanoid's. */
double kiln_pose_cost(const kiln_body *body, const kiln_world *pose);

/* Takes the most neutral pose, and sets `found` if there is one that a humanoid can have. */
bool kiln_choose_pose(kiln_body *body);

/* From body space to the scene's, as the limbs stand in a pose. */
kiln_quat kiln_body_rotation(const kiln_body *body, const kiln_world *pose);

/* limbs_by_name.c and limbs_by_shape.c fill in the arms and legs that `joints` lacks. */

void kiln_find_limbs_by_name(kiln_body *body);
bool kiln_find_limbs_by_shape(kiln_body *body); /* in the current pose; false if there are none */

/* How far the toes point to the front that the limbs' sides imply, in leg lengths. */
double kiln_facing_of_toes(const kiln_body *body);
void kiln_swap_sides(uint32_t joints[KILN_BONE_COUNT]);

/* The joint that shows which way a foot points, or KILN_NONE. */
uint32_t kiln_toe_of(const kiln_body *body, size_t side);

/* torso.c and fingers.c fill in the other bones. */

void kiln_find_torso(kiln_body *body);
void kiln_find_fingers(kiln_body *body, size_t side);

/* calibrate.c: sets `heading` and all that follows it. */
bool kiln_calibrate_body(kiln_body *body);

#endif
