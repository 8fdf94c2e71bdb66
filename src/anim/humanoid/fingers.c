/* Finding a hand's fingers: by their names if they have any, and otherwise by their order across
 * the hand. A mitten's one finger counts as the middle finger. */
#include "anim/humanoid/body.h"

enum { MAX_CHAINS = 8, MAX_DEPTH_IN_HAND = 4, MIDDLE = 2 };

typedef struct finger {
    uint32_t first;
    uint32_t words;
    kiln_vec3 tip; /* from the wrist */
    size_t kind;   /* from 0 for the thumb; KILN_FINGER_COUNT while unknown */
} finger;

typedef struct hand {
    kiln_body *body;
    uint32_t wrist;
    finger fingers[MAX_CHAINS];
    size_t count;
} hand;

/* The next joint of a finger, or KILN_NONE. A named finger does not go on into a prop. */
static uint32_t next_joint(const kiln_body *body, uint32_t node)
{
    uint32_t next = body->nodes[node].longest;
    if (next != KILN_NONE && (body->nodes[node].words & KILN_WORDS_FINGER) &&
        !body->nodes[next].is_end && !(body->nodes[next].words & KILN_WORDS_FINGER)) {
        return KILN_NONE;
    }
    return next;
}

/* Whether several joints below the node have children, or are named as fingers. */
static bool splits(const kiln_body *body, uint32_t node)
{
    for (size_t depth = 0; node != KILN_NONE && depth < MAX_DEPTH_IN_HAND;
         depth++, node = body->nodes[node].longest) {
        size_t count = 0;
        for (uint32_t n = body->nodes[node].first_child; n != KILN_NONE;
             n = body->nodes[n].next_sibling) {
            count += !body->nodes[n].is_end && (body->nodes[n].first_child != KILN_NONE ||
                                                (body->nodes[n].words & KILN_WORDS_FINGER));
        }
        if (count > 1) {
            return true;
        }
    }
    return false;
}

static void add_finger(hand *h, uint32_t first)
{
    finger added = {.first = first, .kind = KILN_FINGER_COUNT};
    size_t steps = 0;
    for (uint32_t n = first; n != KILN_NONE && steps++ < KILN_MAX_CHAIN;
         n = next_joint(h->body, n)) {
        added.words |= h->body->nodes[n].words;
        added.tip = kiln_between_joints(h->body, h->wrist, n);
    }
    for (size_t kind = KILN_FINGER_COUNT; kind-- > 0;) {
        added.kind = added.words & ((uint32_t)KILN_WORD_THUMB << kind) ? kind : added.kind;
    }
    if (h->count < MAX_CHAINS) {
        h->fingers[h->count++] = added;
    }
}

/* Recurses no deeper than MAX_DEPTH_IN_HAND. */
static void list_fingers(hand *h, uint32_t parent, size_t depth, bool by_name)
{
    const kiln_skeleton_node *nodes = h->body->nodes;
    for (uint32_t n = nodes[parent].first_child; n != KILN_NONE && depth < MAX_DEPTH_IN_HAND;
         n = nodes[n].next_sibling) {
        bool is_candidate =
            by_name ? (nodes[n].words & KILN_WORDS_FINGER) != 0 : nodes[n].first_child != KILN_NONE;
        if (nodes[n].is_end || (nodes[n].words & KILN_WORD_TWIST)) {
            continue;
        }
        if (is_candidate && !(nodes[n].words & KILN_WORD_CONTROL) && !splits(h->body, n)) {
            add_finger(h, n);
        } else {
            list_fingers(h, n, depth + 1, by_name);
        }
    }
}

static const finger *finger_of_kind(const hand *h, size_t kind)
{
    for (size_t i = 0; i < h->count; i++) {
        if (h->fingers[i].kind == kind) {
            return &h->fingers[i];
        }
    }
    return NULL;
}

/* The thumb reaches least far along the hand, and the others follow it across the hand. */
static void order_by_shape(hand *h)
{
    kiln_vec3 along = {0};
    for (size_t i = 0; i < h->count; i++) {
        along = kiln_add(along, h->fingers[i].tip);
    }
    along = kiln_direction_of(along);
    const finger *thumb = finger_of_kind(h, 0);
    if (!thumb) {
        finger *shortest = h->fingers;
        for (finger *each = h->fingers; each < h->fingers + h->count; each++) {
            shortest =
                kiln_dot(each->tip, along) < kiln_dot(shortest->tip, along) ? each : shortest;
        }
        shortest->kind = 0;
        thumb = shortest;
    }
    kiln_vec3 across = kiln_reject(thumb->tip, along);
    for (finger *each = h->fingers; each < h->fingers + h->count; each++) {
        size_t nearer = 0;
        for (const finger *other = h->fingers; other < h->fingers + h->count; other++) {
            nearer += other != thumb && kiln_dot(other->tip, across) > kiln_dot(each->tip, across);
        }
        each->kind = each == thumb ? 0 : 1 + nearer;
    }
}

/* Metacarpals, which start near the wrist, are passed over. The thumb's is its first bone. */
static void take_finger(const hand *h, const finger *given, uint32_t *joints)
{
    const kiln_body *body = h->body;
    uint32_t n = given->first;
    for (uint32_t next = next_joint(body, n);
         given->kind && next != KILN_NONE && !body->nodes[next].is_end;
         next = next_joint(body, n)) {
        if (kiln_length(kiln_between_joints(body, h->wrist, n)) >
            0.5 * kiln_length(kiln_between_joints(body, h->wrist, next))) {
            break;
        }
        n = next;
    }
    for (size_t i = 0; i < 3 && n != KILN_NONE && !body->nodes[n].is_end;
         i++, n = next_joint(body, n)) {
        joints[i] = joints[i] == KILN_NONE ? n : joints[i];
    }
}

void kiln_find_fingers(kiln_body *body, size_t side)
{
    hand h = {.body = body, .wrist = body->joints[kiln_on_side(KILN_BONE_LEFT_HAND, side)]};
    if (h.wrist == KILN_NONE) {
        return;
    }
    list_fingers(&h, h.wrist, 0, true);
    if (!h.count) {
        list_fingers(&h, h.wrist, 0, false);
        h.count = h.count > 1 ? h.count : 0; /* a lone chain is more often a prop's */
    }
    if (h.count > 1 && finger_of_kind(&h, KILN_FINGER_COUNT) && !finger_of_kind(&h, 1)) {
        order_by_shape(&h);
    }
    bool is_mitten = h.count - (finger_of_kind(&h, 0) != NULL) == 1;
    for (finger *each = h.fingers; each < h.fingers + h.count; each++) {
        each->kind = is_mitten && each->kind ? MIDDLE : each->kind;
    }
    for (size_t kind = 0; kind < KILN_FINGER_COUNT; kind++) {
        const finger *found = finger_of_kind(&h, kind);
        if (found) {
            take_finger(&h, found,
                        body->joints + kiln_on_side(KILN_BONE_LEFT_THUMB + 3 * kind, side));
        }
    }
}
