/* Finding arms and legs by their names. "Leg", "Shoulder" and "Hip" mean different joints in
 * different families, so a limb is found from its elbow or knee, and checked against the tree. */
#include "anim/humanoid/body.h"

typedef struct limb_words {
    size_t first_bone;
    uint32_t limb;   /* arm or leg */
    uint32_t socket; /* what the upper joint is called in families that name joints, not bones */
    uint32_t end;
} limb_words;

static const limb_words LIMBS[] = {
    {KILN_BONE_LEFT_UPPER_LEG, KILN_WORD_LEG, KILN_WORD_HIP, KILN_WORD_FOOT},
    {KILN_BONE_LEFT_UPPER_ARM, KILN_WORD_ARM, KILN_WORD_SHOULDER, KILN_WORD_HAND},
};

/* Whether the name has exactly these words. A control is still a candidate, for lack of better. */
static bool is_called(const kiln_body *body, uint32_t node, uint32_t words)
{
    return (body->nodes[node].words & ~(uint32_t)KILN_WORD_CONTROL) == words;
}

/* The highest of an unbroken run of ancestors with these words, since a bone may be in segments. */
static uint32_t ancestor_called(const kiln_body *body, uint32_t node, uint32_t words)
{
    enum { MAX_STEPS = 6 };
    uint32_t found = KILN_NONE;
    for (size_t step = 0; step < MAX_STEPS && body->scene->nodes[node].parent != KILN_NONE;
         step++) {
        node = body->scene->nodes[node].parent;
        if (is_called(body, node, words)) {
            found = node;
        } else if (found != KILN_NONE) {
            break;
        }
    }
    return found;
}

static uint32_t upper_joint_of(const kiln_body *body, const limb_words *limb, uint32_t side,
                               uint32_t middle)
{
    bool is_lower = is_called(body, middle, side | limb->limb | KILN_WORD_LOWER);
    if (!is_lower && !is_called(body, middle, side | limb->limb)) {
        return KILN_NONE;
    }
    uint32_t upper = ancestor_called(body, middle, side | limb->limb | KILN_WORD_UPPER);
    if (upper == KILN_NONE && is_lower) {
        upper = ancestor_called(body, middle, side | limb->limb);
    }
    if (upper == KILN_NONE && is_lower) {
        upper = body->scene->nodes[middle].parent;
        while (upper != KILN_NONE && (body->nodes[upper].words & KILN_WORD_TWIST)) {
            upper = body->scene->nodes[upper].parent;
        }
        return upper != KILN_NONE && is_called(body, upper, side | limb->socket) ? upper
                                                                                 : KILN_NONE;
    }
    return upper;
}

/* Rigs often have several chains for one limb, of which one deforms the mesh. */
static int rank_of(const kiln_body *body, uint32_t node)
{
    return 1 + 2 * body->nodes[node].deforms + !(body->nodes[node].words & KILN_WORD_CONTROL);
}

/* A foot or hand that is posed by IK may hang from the root, not from its limb. */
static uint32_t find_end(const kiln_body *body, uint32_t middle, uint32_t words)
{
    uint32_t best = KILN_NONE;
    int highest = 0;
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        const kiln_skeleton_node *node = &body->nodes[n];
        bool is_below = kiln_is_within(body, n, middle);
        bool is_ik_end =
            node->deforms && (node->in_skinned_tree || !(node->words & KILN_WORD_CONTROL));
        if (is_called(body, n, words) && node->root == body->nodes[middle].root &&
            (is_below || is_ik_end)) {
            int rank = 2 * rank_of(body, n) + is_below + 3 * (is_below && !node->is_end);
            best = rank > highest ? n : best;
            highest = rank > highest ? rank : highest;
        }
    }
    return best;
}

static void find_limb(kiln_body *body, const limb_words *limb, size_t side, uint32_t *root)
{
    uint32_t side_word = side ? KILN_WORD_RIGHT : KILN_WORD_LEFT;
    uint32_t *joints = body->joints + kiln_on_side(limb->first_bone, side);
    int highest = 0;
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        uint32_t upper = upper_joint_of(body, limb, side_word, n);
        if (upper == KILN_NONE || (*root != KILN_NONE && body->nodes[n].root != *root)) {
            continue;
        }
        /* The lower limb has the hand or foot below it, unlike a knee pad. */
        int rank = 2 * rank_of(body, n) + (body->nodes[n].first_child != KILN_NONE);
        if (rank > highest) {
            highest = rank;
            joints[0] = upper;
            joints[1] = n;
        }
    }
    if (highest) {
        *root = body->nodes[joints[1]].root;
        joints[2] = find_end(body, joints[1], side_word | limb->end);
        joints[2] = joints[2] == KILN_NONE ? body->nodes[joints[1]].longest : joints[2];
    }
}

void kiln_find_limbs_by_name(kiln_body *body)
{
    uint32_t root = KILN_NONE;
    for (size_t i = 0; i < 2 * KILN_COUNT_OF(LIMBS); i++) {
        find_limb(body, &LIMBS[i / 2], i % 2, &root);
    }
}
