/* Finding arms and legs without names. Limbs are twin chains that start at one joint, each with two
 * long bones of similar length. The legs are the pair that points away from the other pair. */
#include "anim/humanoid/body.h"
#include "scene/space.h"

enum { MAX_PAIRS = 24, MAX_SIBLINGS = 32 };

typedef struct limb {
    uint32_t joints[3]; /* the last may be KILN_NONE */
    double score;       /* a log-likelihood, up to a constant */
} limb;

typedef struct limb_pair {
    uint32_t tops[2];
    double reach;
    limb sides[2];
} limb_pair;

typedef struct pair_list {
    limb_pair items[MAX_PAIRS]; /* longest first */
    size_t count;
} pair_list;

static double distance(const kiln_body *body, uint32_t a, uint32_t b)
{
    return kiln_length(kiln_between_joints(body, a, b));
}

static bool are_similar(double a, double b, double tolerance)
{
    return fabs(a - b) <= tolerance * fmax(a, b);
}

static void add_pair(pair_list *pairs, limb_pair pair)
{
    size_t at = pairs->count;
    pairs->count += pairs->count < MAX_PAIRS;
    for (; at > 0 && pairs->items[at - 1].reach < pair.reach; at--) {
        if (at < MAX_PAIRS) {
            pairs->items[at] = pairs->items[at - 1];
        }
    }
    if (at < MAX_PAIRS) {
        pairs->items[at] = pair;
    }
}

/* A prop in one hand makes that arm reach further, so twins may differ by much. */
static void list_twin_children(const kiln_body *body, uint32_t parent, pair_list *pairs)
{
    const kiln_skeleton_node *nodes = body->nodes;
    uint32_t children[MAX_SIBLINGS] = {0};
    size_t count = 0;
    for (uint32_t n = nodes[parent].first_child; n != KILN_NONE && count < MAX_SIBLINGS;
         n = nodes[n].next_sibling) {
        for (size_t i = 0; nodes[n].reach > 0 && i < count; i++) {
            uint32_t twin = children[i];
            double reach = fmin(nodes[n].reach, nodes[twin].reach);
            if (are_similar(nodes[n].reach, nodes[twin].reach, 0.5) &&
                fabs(distance(body, parent, n) - distance(body, parent, twin)) < 0.1 * reach) {
                add_pair(pairs, (limb_pair){.tops = {twin, n}, .reach = reach});
            }
        }
        children[count] = n;
        count += nodes[n].reach > 0;
    }
}

/* How many children have children of their own, as fingers do. */
static size_t count_branches(const kiln_body *body, uint32_t node)
{
    size_t count = 0;
    size_t seen = 0;
    for (uint32_t n = body->nodes[node].first_child; n != KILN_NONE && seen++ < MAX_SIBLINGS;
         n = body->nodes[n].next_sibling) {
        count += body->nodes[n].first_child != KILN_NONE;
    }
    return count;
}

/* The cost of taking the joints between two of a chain for twist joints, which lie on their bone.
 */
static double skipping_cost(const kiln_body *body, const kiln_chain *chain, size_t from, size_t to)
{
    kiln_vec3 bone = kiln_between_joints(body, chain->nodes[from], chain->nodes[to]);
    double length = kiln_length(bone);
    double cost = 0;
    for (size_t i = from + 1; i < to; i++) {
        kiln_vec3 offset = kiln_between_joints(body, chain->nodes[from], chain->nodes[i]);
        double deviation = kiln_length(kiln_reject(offset, kiln_direction_of(bone))) / length;
        if (kiln_length(offset) < 0.01 * length) {
            cost -= 0.01; /* of joints at one place, the first moves them all */
        } else {
            cost += 0.33 + fmin(25 * deviation, 1.5) + (count_branches(body, chain->nodes[i]) > 1);
        }
    }
    return cost;
}

static double score_limb(const kiln_body *body, const kiln_chain *chain, size_t top, size_t middle,
                         size_t end)
{
    double upper = distance(body, chain->nodes[top], chain->nodes[middle]);
    if (end == chain->count) {
        return 2 * log(upper) - 1.2 - skipping_cost(body, chain, top, middle);
    }
    double lower = distance(body, chain->nodes[middle], chain->nodes[end]);
    double imbalance = log(upper / lower);
    double bend =
        1 - kiln_cosine_between(kiln_between_joints(body, chain->nodes[top], chain->nodes[middle]),
                                kiln_between_joints(body, chain->nodes[middle], chain->nodes[end]));
    return log(upper * lower) - 1.5 * imbalance * imbalance - bend / 2 -
           skipping_cost(body, chain, top, middle) - skipping_cost(body, chain, middle, end) +
           0.7 * (count_branches(body, chain->nodes[end]) > 1);
}

static limb best_limb(const kiln_body *body, uint32_t first)
{
    kiln_chain chain = {0};
    for (uint32_t n = first; n != KILN_NONE && chain.count < KILN_MAX_CHAIN;
         n = body->nodes[n].longest) {
        chain.nodes[chain.count++] = n;
    }
    limb best = {{KILN_NONE, KILN_NONE, KILN_NONE}, -INFINITY};
    for (size_t top = 0; top < chain.count; top++) {
        for (size_t middle = top + 1; middle < chain.count; middle++) {
            /* Only a limb that stops at its middle joint goes without an end. */
            size_t stop = chain.count + (middle + 1 == chain.count);
            for (size_t end = middle + 1; end < stop; end++) {
                double score = score_limb(body, &chain, top, middle, end);
                if (score > best.score) {
                    best = (limb){{chain.nodes[top], chain.nodes[middle],
                                   end < chain.count ? chain.nodes[end] : KILN_NONE},
                                  score};
                }
            }
        }
    }
    return best;
}

static bool are_twins(const kiln_body *body, const limb_pair *pair)
{
    const uint32_t *a = pair->sides[0].joints;
    const uint32_t *b = pair->sides[1].joints;
    return a[0] != KILN_NONE && b[0] != KILN_NONE && (a[2] == KILN_NONE) == (b[2] == KILN_NONE) &&
           are_similar(distance(body, a[0], a[1]), distance(body, b[0], b[1]), 0.15) &&
           (a[2] == KILN_NONE ||
            are_similar(distance(body, a[1], a[2]), distance(body, b[1], b[2]), 0.15));
}

static kiln_vec3 centre_of_pair(const kiln_body *body, const limb_pair *pair)
{
    return kiln_midpoint(kiln_joint_position(body, pair->sides[0].joints[0]),
                         kiln_joint_position(body, pair->sides[1].joints[0]));
}

static kiln_vec3 across_pair(const kiln_body *body, const limb_pair *pair)
{
    return kiln_between_joints(body, pair->sides[1].joints[0], pair->sides[0].joints[0]);
}

static double score_body(const kiln_body *body, const limb_pair *legs, const limb_pair *arms)
{
    kiln_vec3 down = kiln_subtract(centre_of_pair(body, legs), centre_of_pair(body, arms));
    kiln_vec3 across = across_pair(body, legs);
    double alignment = fabs(kiln_cosine_between(across, across_pair(body, arms)));
    double score = 4 * alignment;
    if (body->nodes[legs->tops[0]].root != body->nodes[arms->tops[0]].root || alignment < 0.7 ||
        fabs(kiln_cosine_between(across, down)) > 0.4) {
        return -INFINITY;
    }
    for (size_t i = 0; i < 4; i++) {
        if (kiln_is_within(body, legs->tops[i / 2], arms->tops[i % 2]) ||
            kiln_is_within(body, arms->tops[i / 2], legs->tops[i % 2])) {
            return -INFINITY;
        }
    }
    for (size_t side = 0; side < 2; side++) {
        const uint32_t *leg = legs->sides[side].joints;
        double uprightness = kiln_cosine_between(
            down, kiln_between_joints(body, leg[0], leg[leg[2] == KILN_NONE ? 1 : 2]));
        if (!(uprightness > 0.7)) {
            return -INFINITY;
        }
        score += 2 * uprightness + legs->sides[side].score + arms->sides[side].score;
    }
    return score;
}

/* A foot that is posed by IK hangs from the root, and lies where the shin ends. */
static uint32_t find_detached_foot(const kiln_body *body, const uint32_t leg[3])
{
    kiln_vec3 thigh = kiln_between_joints(body, leg[0], leg[1]);
    kiln_vec3 ankle = leg[2] == KILN_NONE ? kiln_add(kiln_joint_position(body, leg[1]), thigh)
                                          : kiln_joint_position(body, leg[2]);
    double nearest = kiln_length(thigh) * (leg[2] == KILN_NONE ? 0.9 : 0.1);
    uint32_t foot = leg[2];
    if (foot != KILN_NONE && !body->nodes[foot].is_end) {
        return foot;
    }
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        double gap = kiln_length(kiln_subtract(kiln_joint_position(body, n), ankle));
        if (gap < nearest && body->nodes[n].deforms && !body->nodes[n].is_end &&
            body->nodes[n].root == body->nodes[leg[0]].root && !kiln_is_within(body, n, leg[0]) &&
            !kiln_is_within(body, leg[0], n)) {
            nearest = gap;
            foot = n;
        }
    }
    return foot;
}

/* How far the limb's middle joint lies along `front` from the line of the limb, in bone lengths. */
static double bulge_of(const kiln_body *body, size_t bone, kiln_vec3 front)
{
    const uint32_t *joints = body->joints + bone;
    if (joints[2] == KILN_NONE) {
        return 0;
    }
    kiln_vec3 line = kiln_direction_of(kiln_between_joints(body, joints[0], joints[2]));
    return kiln_dot(
        front,
        kiln_reject(kiln_direction_of(kiln_between_joints(body, joints[0], joints[1])), line));
}

/* Toes point to the front, as do knees, and elbows to the back. Most characters face the scene's
 * front, which settles it for the rest. */
static bool faces_forward(const kiln_body *body)
{
    kiln_vec3 front = kiln_quat_rotate(kiln_body_rotation(body, body->pose), (kiln_vec3){0, 0, 1});
    double evidence = 4 * kiln_facing_of_toes(body) +
                      0.02 * kiln_dot(front, kiln_axis_vector(body->scene->space.front));
    for (size_t side = 0; side < 2; side++) {
        evidence += bulge_of(body, kiln_on_side(KILN_BONE_LEFT_UPPER_LEG, side), front) / 2 -
                    bulge_of(body, kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, side), front) / 4;
    }
    return evidence >= 0;
}

static bool take_limbs(kiln_body *body, const limb_pair *legs, const limb_pair *arms)
{
    size_t crossed = kiln_dot(across_pair(body, legs), across_pair(body, arms)) < 0;
    for (size_t side = 0; side < 2; side++) {
        uint32_t *leg = body->joints + kiln_on_side(KILN_BONE_LEFT_UPPER_LEG, side);
        memcpy(leg, legs->sides[side].joints, sizeof legs->sides[side].joints);
        memcpy(body->joints + kiln_on_side(KILN_BONE_LEFT_UPPER_ARM, side),
               arms->sides[side ^ crossed].joints, sizeof arms->sides[side].joints);
        leg[2] = find_detached_foot(body, leg);
        if (leg[2] == KILN_NONE) {
            return false;
        }
    }
    if (!faces_forward(body)) {
        kiln_swap_sides(body->joints);
    }
    return true;
}

bool kiln_find_limbs_by_shape(kiln_body *body)
{
    pair_list pairs = {0};
    kiln_measure_reaches(body);
    for (uint32_t n = 0; n < body->scene->node_count; n++) {
        list_twin_children(body, n, &pairs);
    }
    size_t count = 0;
    for (size_t i = 0; i < pairs.count; i++) {
        limb_pair pair = pairs.items[i];
        pair.sides[0] = best_limb(body, pair.tops[0]);
        pair.sides[1] = best_limb(body, pair.tops[1]);
        pairs.items[count] = pair;
        count += are_twins(body, &pair);
    }
    size_t best = 0;
    double highest = -INFINITY;
    for (size_t i = 0; i < count * count; i++) {
        double score = score_body(body, &pairs.items[i / count], &pairs.items[i % count]);
        best = score > highest ? i : best;
        highest = fmax(highest, score);
    }
    return count && highest > -INFINITY &&
           take_limbs(body, &pairs.items[best / count], &pairs.items[best % count]);
}
