/* Which joints of the source move each joint of a humanoid target. */
#include "anim/retarget/links.h"
#include "anim/skeleton.h"

typedef struct linker {
    const kiln_merger *m;
    kiln_links *links;
    const kiln_body *source, *target;
    bool failed;
} linker;

static kiln_vec3 rest_position(const kiln_body *body, uint32_t node)
{
    return kiln_unrotate(body->heading, kiln_world_position(&body->rest[node]));
}

/* Returns the new link; or `anchor` if the target lacks the joint, so that chains close up. */
static uint32_t add_link(linker *l, uint32_t node, uint32_t anchor, kiln_link link)
{
    const kiln_body *target = l->target;
    kiln_links *links = l->links;
    if (node == KILN_NONE || l->failed || links->of_node[node] != KILN_NONE) {
        return anchor;
    }
    link.node = node;
    link.anchor = anchor;
    link.rest = kiln_quat_relative(
        target->heading, kiln_quat_multiply(target->rest[node].rotation, target->frames[node]));
    if (anchor != KILN_NONE) {
        const kiln_link *above = &links->list.items[anchor];
        link.offset = kiln_unrotate(above->rest, kiln_subtract(rest_position(target, node),
                                                               rest_position(target, above->node)));
    }
    l->failed = !KILN_APPEND(&l->m->ctx->scratch, &links->list, link);
    if (l->failed) {
        return anchor;
    }
    links->of_node[node] = (uint32_t)links->list.count - 1;
    return links->of_node[node];
}

static kiln_link following(uint32_t source)
{
    return (kiln_link){.sources = {source, source}};
}

static uint32_t link_bone(linker *l, size_t bone, uint32_t anchor)
{
    return add_link(l, l->target->joints[bone], anchor, following(l->source->joints[bone]));
}

/* Spreads the bend of the source's chain over the target's, so that both end alike. `base` is the
 * source's joint below its chain. */
static uint32_t link_chain(linker *l, const kiln_chain *own, const kiln_chain *given, uint32_t base,
                           uint32_t anchor)
{
    for (size_t i = 0; i < own->count; i++) {
        size_t below = (size_t)((uint64_t)(i + 1) * given->count / own->count);
        size_t remainder = (i + 1) * given->count % own->count;
        kiln_link link = following(below ? given->nodes[below - 1] : base);
        if (remainder) {
            link.sources[1] = given->nodes[below];
            link.blend = (double)remainder / (double)own->count;
        }
        anchor = add_link(l, own->nodes[i], anchor, link);
    }
    return anchor;
}

/* A finger that the source lacks moves as its nearest neighbour does; the thumb has none. */
static size_t finger_to_follow(const uint32_t *fingers, size_t kind)
{
    for (size_t step = 0; kind && step < KILN_FINGER_COUNT; step++) {
        if (step < kind && fingers[3 * (kind - step)] != KILN_NONE) {
            return kind - step;
        }
        if (kind + step < KILN_FINGER_COUNT && fingers[3 * (kind + step)] != KILN_NONE) {
            return kind + step;
        }
    }
    return kind;
}

static void link_fingers(linker *l, size_t side, uint32_t hand)
{
    const uint32_t *own = l->target->joints + kiln_on_side(KILN_BONE_LEFT_THUMB, side);
    const uint32_t *given = l->source->joints + kiln_on_side(KILN_BONE_LEFT_THUMB, side);
    for (size_t kind = 0; kind < KILN_FINGER_COUNT; kind++) {
        uint32_t anchor = hand;
        for (size_t i = 0; i < 3; i++) {
            anchor = add_link(l, own[3 * kind + i], anchor,
                              following(given[3 * finger_to_follow(given, kind) + i]));
        }
    }
}

/* Twist joints along the forearm take their share of the hand's roll, which spares the wrist. */
static void link_twist_joints(linker *l, size_t side, uint32_t forearm)
{
    const kiln_body *target = l->target;
    const uint32_t *own = target->joints + kiln_on_side(KILN_BONE_LEFT_LOWER_ARM, side);
    const uint32_t *given = l->source->joints + kiln_on_side(KILN_BONE_LEFT_LOWER_ARM, side);
    if (own[1] == KILN_NONE || given[1] == KILN_NONE) {
        return;
    }
    kiln_vec3 bone = kiln_subtract(rest_position(target, own[1]), rest_position(target, own[0]));
    for (uint32_t n = own[0] + 1; n < target->scene->node_count; n++) {
        if (!target->nodes[n].deforms || target->nodes[n].is_end ||
            !kiln_is_within(target, n, own[0]) || kiln_is_within(target, n, own[1])) {
            continue;
        }
        kiln_vec3 offset = kiln_subtract(rest_position(target, n), rest_position(target, own[0]));
        double along = kiln_dot(offset, bone) / kiln_dot(bone, bone);
        if (along > 0.2 && along < 1.05 && kiln_cosine_between(offset, bone) > 0.99) {
            add_link(l, n, forearm,
                     (kiln_link){
                         .sources = {given[0], given[1]}, .blend = fmin(along, 1), .twists = true});
        }
    }
}

static void link_anatomy(linker *l)
{
    const kiln_body *source = l->source;
    const kiln_body *target = l->target;
    uint32_t hips =
        add_link(l, target->joints[KILN_BONE_HIPS], KILN_NONE, following(source->pelvis));
    for (size_t side = 0; side < 2; side++) {
        l->links->legs[side] = (uint32_t)l->links->list.count;
        for (uint32_t i = 0, anchor = hips; i < 3; i++) {
            anchor = link_bone(l, kiln_on_side(KILN_BONE_LEFT_UPPER_LEG + i, side), anchor);
        }
    }
    uint32_t chest = link_chain(l, &target->spine, &source->spine, source->pelvis, hips);
    uint32_t given_chest =
        source->spine.count ? source->spine.nodes[source->spine.count - 1] : source->pelvis;
    link_chain(l, &target->neck, &source->neck, given_chest, chest);
    for (size_t side = 0; side < 2; side++) {
        uint32_t anchor = chest;
        for (size_t bone = KILN_BONE_LEFT_SHOULDER; bone <= KILN_BONE_LEFT_LOWER_ARM; bone++) {
            anchor = link_bone(l, kiln_on_side(bone, side), anchor);
        }
        link_fingers(l, side, link_bone(l, kiln_on_side(KILN_BONE_LEFT_HAND, side), anchor));
        link_twist_joints(l, side, anchor);
        link_bone(l, kiln_on_side(KILN_BONE_LEFT_TOES, side), l->links->legs[side] + 2);
    }
}

static uint32_t link_above(const linker *l, uint32_t node)
{
    const kiln_node *nodes = l->target->scene->nodes;
    do {
        node = nodes[node].parent;
    } while (node != KILN_NONE && l->links->of_node[node] == KILN_NONE);
    return node == KILN_NONE ? KILN_NONE : l->links->of_node[node];
}

/* A strap or a scabbard goes with the torso, unless it lies at a hand or a foot. */
static uint32_t nearest_link(const linker *l, uint32_t node)
{
    const kiln_body *target = l->target;
    uint32_t candidates[1 + 2 * KILN_MAX_CHAIN + 4] = {
        target->joints[KILN_BONE_LEFT_HAND], target->joints[KILN_BONE_RIGHT_HAND],
        target->joints[KILN_BONE_LEFT_FOOT], target->joints[KILN_BONE_RIGHT_FOOT],
        target->joints[KILN_BONE_HIPS]};
    memcpy(candidates + 5, target->spine.nodes, target->spine.count * sizeof *candidates);
    memcpy(candidates + 5 + target->spine.count, target->neck.nodes,
           target->neck.count * sizeof *candidates);
    uint32_t best = 0;
    double nearest = INFINITY;
    for (size_t i = 0; i < 5 + target->spine.count + target->neck.count; i++) {
        if (candidates[i] == KILN_NONE) {
            continue;
        }
        double gap = kiln_length(
            kiln_subtract(rest_position(target, node), rest_position(target, candidates[i])));
        if (gap < nearest && (i >= 4 || gap < 0.25 * target->leg_length)) {
            nearest = gap;
            best = l->links->of_node[candidates[i]];
        }
    }
    return best;
}

/* The source's joint for one that is no humanoid bone, such as a tail's; or KILN_NONE. */
static uint32_t namesake_of(const linker *l, uint32_t node)
{
    const kiln_merger *m = l->m;
    uint32_t partner = m->target.partners[node];
    if (partner == KILN_NONE || !l->source->nodes[partner].is_animated ||
        l->links->is_sampled[partner]) {
        return KILN_NONE;
    }
    uint32_t parent = l->target->scene->nodes[node].parent;
    uint32_t given_parent = l->source->scene->nodes[partner].parent;
    uint32_t link = l->links->of_node[parent];
    bool hangs_alike = m->target.partners[parent] == given_parent ||
                       (link != KILN_NONE && l->links->list.items[link].sources[0] == given_parent);
    return hangs_alike ? partner : KILN_NONE;
}

static void mark_sampled(const linker *l, uint32_t node)
{
    for (; node != KILN_NONE && !l->links->is_sampled[node];
         node = l->source->scene->nodes[node].parent) {
        l->links->is_sampled[node] = true;
    }
}

static void mark_sources(const linker *l)
{
    for (size_t i = 0; i < 2 * l->links->list.count; i++) {
        mark_sampled(l, l->links->list.items[i / 2].sources[i % 2]);
    }
}

/* Links what the map pairs, what shares its name and place with a moving joint of the source, and
 * the skin's joints that would be left behind because they do not hang from the body. */
static void link_other_joints(linker *l, const bool *is_in_skin, uint32_t *above,
                              bool *is_above_link)
{
    const kiln_body *target = l->target;
    const kiln_scene *scene = target->scene;
    for (size_t i = 0; i < l->links->list.count; i++) {
        for (uint32_t n = l->links->list.items[i].node; n != KILN_NONE && !is_above_link[n];
             n = scene->nodes[n].parent) {
            is_above_link[n] = true;
        }
    }
    for (uint32_t n = 0; n < scene->node_count && !l->failed; n++) {
        uint32_t parent = scene->nodes[n].parent;
        uint32_t anchor = parent == KILN_NONE ? KILN_NONE : above[parent];
        uint32_t partner = l->m->target.partners[n];
        uint32_t *link = &l->links->of_node[n];
        bool is_mapped = partner != KILN_NONE && l->m->mapped[partner] == n;
        if (is_mapped && *link != KILN_NONE) {
            kiln_link *changed = &l->links->list.items[*link];
            changed->sources[0] = changed->sources[1] = partner;
            changed->blend = 0;
        } else if (anchor != KILN_NONE && !is_above_link[n]) {
            partner = is_mapped ? partner : namesake_of(l, n);
            add_link(l, partner == KILN_NONE ? KILN_NONE : n, anchor, following(partner));
        } else if (!is_above_link[n] && is_in_skin[n] && target->nodes[n].deforms &&
                   target->nodes[n].in_skinned_tree &&
                   target->nodes[n].root == target->nodes[target->joints[KILN_BONE_HIPS]].root) {
            add_link(l, n, nearest_link(l, n), following(KILN_NONE));
        }
        above[n] = *link == KILN_NONE ? anchor : *link;
    }
}

bool kiln_link_bodies(const kiln_merger *m, kiln_links *out)
{
    kiln_arena *scratch = &m->ctx->scratch;
    uint32_t count = m->target.scene->node_count;
    *out = (kiln_links){
        .source = m->source.body,
        .target = m->target.body,
        .of_node = kiln_alloc(scratch, count, sizeof *out->of_node),
        .is_sampled =
            kiln_alloc_zeroed(scratch, m->source.scene->node_count, sizeof *out->is_sampled),
    };
    const bool *is_in_skin = kiln_skin_joints(scratch, m->target.scene);
    uint32_t *above = kiln_alloc(scratch, count, sizeof *above);
    bool *is_above_link = kiln_alloc_zeroed(scratch, count, sizeof *is_above_link);
    if (!out->of_node || !out->is_sampled || !is_in_skin || !above || !is_above_link) {
        return false;
    }
    memset(out->of_node, 0xFF, count * sizeof *out->of_node);
    linker l = {m, out, out->source, out->target, false};
    link_anatomy(&l);
    mark_sources(&l);
    link_other_joints(&l, is_in_skin, above, is_above_link);
    mark_sources(&l);
    for (size_t i = 0; i < 6; i++) { /* the gait needs the legs, whatever the map says */
        mark_sampled(&l,
                     out->source->joints[kiln_on_side(KILN_BONE_LEFT_UPPER_LEG + i / 2, i % 2)]);
    }
    for (size_t i = 0; i < out->list.count; i++) {
        out->list.items[i].carrier = link_above(&l, out->list.items[i].node);
    }
    return !l.failed;
}
