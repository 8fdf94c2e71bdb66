/* Finding the hips, spine, neck, head, collars and toes, once the limbs are known. */
#include "anim/humanoid/body.h"

typedef struct torso {
    kiln_body *body;
    kiln_vec3 left, up, front;
    kiln_vec3 hips, shoulders; /* between the thighs' joints, and between the upper arms' */
    double half_width;         /* of the shoulders */
    double height;
} torso;

static uint32_t parent_of(const torso *t, uint32_t node)
{
    return t->body->scene->nodes[node].parent;
}

static kiln_vec3 offset_from(const torso *t, kiln_vec3 point, uint32_t node)
{
    return kiln_subtract(kiln_joint_position(t->body, node), point);
}

static bool is_on_midline(const torso *t, uint32_t node)
{
    return !(t->body->nodes[node].words & KILN_WORDS_SIDE) &&
           fabs(kiln_dot(offset_from(t, t->shoulders, node), t->left)) < 0.2 * t->half_width;
}

static bool is_near_hips(const torso *t, uint32_t node)
{
    return node != KILN_NONE &&
           kiln_length(offset_from(t, t->hips, node)) < 0.55 * t->body->leg_length;
}

static bool is_in_limb(const torso *t, uint32_t node)
{
    for (size_t side = 0; side < 2; side++) {
        if (kiln_is_within(t->body, node,
                           t->body->joints[kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, side)]) ||
            kiln_is_within(t->body, node,
                           t->body->joints[kiln_on_side(KILN_BONE_LEFT_UPPER_LEG, side)])) {
            return true;
        }
    }
    return false;
}

/* The deforming joint on the midline that is nearest to a point, and no higher than `ceiling` above
 * it. This serves rigs whose limbs do not hang from the joints that deform the torso. */
static uint32_t nearest_on_midline(const torso *t, kiln_vec3 point, double ceiling)
{
    const kiln_body *body = t->body;
    uint32_t root = body->nodes[body->joints[KILN_BONE_LEFT_UPPER_LEG]].root;
    uint32_t best = KILN_NONE;
    double nearest = t->height;
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        const kiln_skeleton_node *node = &body->nodes[n];
        kiln_vec3 offset = offset_from(t, point, n);
        if (node->deforms && node->root == root && !node->is_end && kiln_length(offset) < nearest &&
            kiln_dot(offset, t->up) <= ceiling &&
            !(node->words & (KILN_WORD_CONTROL | KILN_WORD_NECK | KILN_WORD_HEAD)) &&
            is_on_midline(t, n) && !is_in_limb(t, n)) {
            nearest = kiln_length(offset);
            best = n;
        }
    }
    return best;
}

static bool has_deforming_spine(const torso *t, uint32_t top)
{
    uint32_t thigh = t->body->joints[KILN_BONE_LEFT_UPPER_LEG];
    while (top != KILN_NONE && !t->body->nodes[top].deforms &&
           !kiln_is_within(t->body, thigh, top)) {
        top = parent_of(t, top);
    }
    return top != KILN_NONE && t->body->nodes[top].deforms;
}

static uint32_t find_chest(const torso *t, bool *is_apart)
{
    const kiln_body *body = t->body;
    uint32_t chest = kiln_common_ancestor(body, body->joints[KILN_BONE_LEFT_UPPER_ARM],
                                          body->joints[KILN_BONE_RIGHT_UPPER_ARM]);
    *is_apart = chest == KILN_NONE || !has_deforming_spine(t, chest) ||
                kiln_length(offset_from(t, t->shoulders, chest)) > 1.2 * t->height;
    if (*is_apart) {
        return nearest_on_midline(t, t->shoulders, 0);
    }
    /* A Biped's collars hang from its neck. */
    while ((body->nodes[chest].words & KILN_WORD_NECK) && parent_of(t, chest) != KILN_NONE) {
        chest = parent_of(t, chest);
    }
    return chest;
}

static void find_hips(const torso *t, uint32_t chest, bool is_apart)
{
    kiln_body *body = t->body;
    uint32_t *hips = &body->joints[KILN_BONE_HIPS];
    uint32_t pelvis = kiln_common_ancestor(body, body->joints[KILN_BONE_LEFT_UPPER_LEG],
                                           body->joints[KILN_BONE_RIGHT_UPPER_LEG]);
    /* A Biped's thighs hang from its spine, below its pelvis. */
    for (uint32_t n = pelvis; is_near_hips(t, n); n = parent_of(t, n)) {
        if (body->nodes[n].words == KILN_WORD_HIP) {
            pelvis = n;
            break;
        }
    }
    if (!is_near_hips(t, pelvis) || (is_apart && !body->nodes[pelvis].deforms)) {
        uint32_t nearest = nearest_on_midline(t, t->hips, t->height);
        pelvis = nearest == KILN_NONE ? pelvis : nearest;
    }
    if (*hips == KILN_NONE && pelvis != KILN_NONE) {
        uint32_t common = kiln_common_ancestor(body, pelvis, chest);
        *hips = is_near_hips(t, common) ? common : pelvis;
    }
    body->pelvis = kiln_is_within(body, pelvis, *hips) ? pelvis : *hips;
}

/* Lists the joints down to `last`, from below the first that is `outside` or above it. */
static kiln_chain chain_to(const torso *t, uint32_t last, uint32_t outside, uint32_t also_outside)
{
    kiln_chain chain = {0};
    for (uint32_t n = last;
         n != KILN_NONE && chain.count < KILN_MAX_CHAIN && !kiln_is_within(t->body, outside, n) &&
         !kiln_is_within(t->body, also_outside, n);
         n = parent_of(t, n)) {
        memmove(chain.nodes + 1, chain.nodes, chain.count++ * sizeof *chain.nodes);
        chain.nodes[0] = n;
    }
    return chain;
}

static uint32_t find_named_head(const torso *t, uint32_t chest)
{
    const kiln_body *body = t->body;
    uint32_t best = KILN_NONE;
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        const kiln_skeleton_node *node = &body->nodes[n];
        if (node->words == KILN_WORD_HEAD && node->root == body->nodes[chest].root &&
            (node->deforms || kiln_is_within(body, n, chest)) && !kiln_is_within(body, chest, n) &&
            (best == KILN_NONE ||
             (node->deforms && !body->nodes[best].deforms &&
              body->nodes[n].order > body->nodes[best].order + body->nodes[best].size))) {
            best = n;
        }
    }
    return best;
}

/* Follows the midline up from the chest, to the joint that has eyes or hair, or the last. */
static uint32_t find_head_by_shape(const torso *t, uint32_t chest)
{
    enum { MAX_STEPS = 4 };
    const kiln_body *body = t->body;
    uint32_t head = KILN_NONE;
    for (uint32_t step = 0, at = chest; step < MAX_STEPS; step++, at = head) {
        uint32_t next = KILN_NONE;
        size_t count = 0;
        double steepest = 0.5;
        for (uint32_t n = body->nodes[at].first_child; n != KILN_NONE;
             n = body->nodes[n].next_sibling) {
            const kiln_skeleton_node *child = &body->nodes[n];
            if (child->is_end ||
                kiln_is_within(body, body->joints[KILN_BONE_LEFT_UPPER_ARM], n) !=
                    kiln_is_within(body, body->joints[KILN_BONE_RIGHT_UPPER_ARM], n)) {
                continue;
            }
            count++;
            kiln_vec3 bone = kiln_between_joints(body, at, n);
            if (kiln_length(bone) < 0.01 * t->height && child->longest != KILN_NONE) {
                bone = kiln_between_joints(body, at, child->longest);
            }
            double steepness = kiln_cosine_between(bone, t->up);
            if (steepness > steepest && is_on_midline(t, n)) {
                steepest = steepness;
                next = n;
            }
        }
        /* A last joint above a neck and a head marks the top of the head. */
        if (next == KILN_NONE || (step && count > 1) ||
            (step > 1 && body->nodes[next].first_child == KILN_NONE)) {
            break;
        }
        head = next;
    }
    return head;
}

static uint32_t find_collar(const torso *t, size_t side, uint32_t chest)
{
    const kiln_body *body = t->body;
    uint32_t arm = body->joints[kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, side)];
    kiln_chain chain = chain_to(t, parent_of(t, arm), chest,
                                body->joints[kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, !side)]);
    for (size_t i = 0; i < chain.count; i++) {
        if (body->nodes[chain.nodes[i]].deforms) {
            return chain.nodes[i];
        }
    }
    uint32_t side_word = body->nodes[arm].words & KILN_WORDS_SIDE;
    for (uint32_t n = 0; side_word && n < body->scene->node_count; n++) {
        const kiln_skeleton_node *node = &body->nodes[n];
        bool is_named = node->words == (side_word | KILN_WORD_COLLAR) ||
                        node->words == (side_word | KILN_WORD_SHOULDER);
        if (is_named && node->deforms && node->root == body->nodes[arm].root && !is_in_limb(t, n) &&
            fabs(kiln_dot(offset_from(t, t->shoulders, n), t->left)) < 0.7 * t->half_width) {
            return n;
        }
    }
    return chain.count ? chain.nodes[0] : KILN_NONE;
}

static void fill(uint32_t *joint, uint32_t node)
{
    *joint = *joint == KILN_NONE ? node : *joint;
}

/* A spine joint from a table or a map decides where the spine ends. */
static uint32_t given_chest(const kiln_body *body, uint32_t chest)
{
    for (size_t bone = KILN_BONE_UPPER_CHEST; bone >= KILN_BONE_SPINE; bone--) {
        uint32_t given = body->joints[bone];
        if (given != KILN_NONE) {
            return bone == KILN_BONE_UPPER_CHEST || !kiln_is_within(body, chest, given) ? given
                                                                                        : chest;
        }
    }
    return chest;
}

static void name_spine_joints(kiln_body *body)
{
    const kiln_chain *spine = &body->spine;
    if (spine->count && body->joints[KILN_BONE_SPINE] == KILN_NONE) {
        body->joints[KILN_BONE_SPINE] = spine->nodes[0];
        if (spine->count > 1) {
            fill(&body->joints[KILN_BONE_CHEST], spine->nodes[spine->count / 2]);
        }
        if (spine->count > 2) {
            fill(&body->joints[KILN_BONE_UPPER_CHEST], spine->nodes[spine->count - 1]);
        }
    }
}

void kiln_find_torso(kiln_body *body)
{
    uint32_t *joints = body->joints;
    kiln_quat rotation = kiln_body_rotation(body, body->pose);
    torso t = {
        .body = body,
        .left = kiln_direction_of(kiln_span_across(body, body->pose, KILN_BONE_LEFT_UPPER_ARM)),
        .up = kiln_quat_rotate(rotation, (kiln_vec3){0, 1, 0}),
        .front = kiln_quat_rotate(rotation, (kiln_vec3){0, 0, 1}),
        .hips = kiln_centre_of(body, body->pose, KILN_BONE_LEFT_UPPER_LEG),
        .shoulders = kiln_centre_of(body, body->pose, KILN_BONE_LEFT_UPPER_ARM),
        .half_width = kiln_length(kiln_span_across(body, body->pose, KILN_BONE_LEFT_UPPER_ARM)) / 2,
    };
    t.height = kiln_length(kiln_subtract(t.shoulders, t.hips));
    bool is_apart = false;
    uint32_t chest = given_chest(body, find_chest(&t, &is_apart));
    find_hips(&t, chest, is_apart);
    if (joints[KILN_BONE_HIPS] == KILN_NONE) {
        return;
    }
    body->spine = chain_to(&t, chest, joints[KILN_BONE_HIPS], joints[KILN_BONE_LEFT_UPPER_LEG]);
    chest = body->spine.count ? chest : joints[KILN_BONE_HIPS];
    name_spine_joints(body);
    fill(&joints[KILN_BONE_HEAD], find_named_head(&t, chest));
    fill(&joints[KILN_BONE_HEAD], find_head_by_shape(&t, chest));
    body->neck = chain_to(&t, joints[KILN_BONE_HEAD], chest, joints[KILN_BONE_HIPS]);
    fill(&joints[KILN_BONE_NECK], body->neck.count > 1 ? body->neck.nodes[0] : KILN_NONE);
    for (size_t side = 0; side < 2; side++) {
        fill(&joints[kiln_on_side(KILN_BONE_LEFT_SHOULDER, side)], find_collar(&t, side, chest));
        uint32_t foot = joints[kiln_on_side(KILN_BONE_LEFT_FOOT, side)];
        uint32_t toe = kiln_toe_of(body, side);
        if (toe != KILN_NONE && !body->nodes[toe].is_end &&
            kiln_dot(kiln_between_joints(body, foot, toe), t.front) > 0) {
            fill(&joints[kiln_on_side(KILN_BONE_LEFT_TOES, side)], toe);
        }
    }
}
