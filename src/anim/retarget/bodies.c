/* Finding the humanoids of both scenes, with what the joint map says about either. */
#include "anim/retarget/merge.h"

/* The angle within which two rigs' joints count as having the same axes. A rolled bone is off by a
 * quarter turn or more. */
static const double SAME_AXES_DEGREES = 45;

/* The run keeps the target's humanoid, since finding it reads every skin weight. */
static const kiln_body *target_body(const kiln_merger *m, uint32_t root)
{
    kiln_merge_run *run = m->run;
    if (run->body_node_count != run->scene->node_count || !run->body.scene ||
        run->body.root != root) {
        kiln_arena_free(&run->body_arena);
        run->body_node_count = 0;
        if (!kiln_find_body(&run->body_arena, run->scene, root, NULL, &run->body)) {
            return NULL;
        }
        run->body_node_count = run->scene->node_count;
    }
    return &run->body;
}

/* Of several characters, the one whose names match is meant. */
static uint32_t root_of_matches(const kiln_merger *m)
{
    const kiln_body *source = m->source.body;
    uint32_t node =
        source->found ? m->source.partners[source->joints[KILN_BONE_LEFT_LOWER_LEG]] : KILN_NONE;
    while (node != KILN_NONE && m->target.scene->nodes[node].parent != KILN_NONE) {
        node = m->target.scene->nodes[node].parent;
    }
    return node;
}

/* Searches again if `given` differs from what was found. */
static bool correct_body(const kiln_merger *m, kiln_rig *rig, uint32_t root, const uint32_t *given)
{
    bool differs = false;
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        differs |= given[bone] != KILN_NONE && given[bone] != rig->body->joints[bone];
    }
    if (!differs) {
        return true;
    }
    kiln_body *corrected = kiln_alloc(&m->ctx->scratch, 1, sizeof *corrected);
    rig->body = corrected;
    return corrected && kiln_find_body(&m->ctx->scratch, rig->scene, root, given, corrected);
}

/* A pair whose source joint is a known bone says which joint of the target is that bone. Any other
 * says which joint of the source is the target's bone. */
static bool apply_map(kiln_merger *m, uint32_t root)
{
    uint32_t given[KILN_BONE_COUNT];
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        uint32_t joint = m->source.body->joints[bone];
        given[bone] = joint == KILN_NONE || !m->source.body->found ? KILN_NONE : m->mapped[joint];
    }
    if (!correct_body(m, &m->target, root, given)) {
        return false;
    }
    for (size_t bone = 0; bone < KILN_BONE_COUNT; bone++) {
        uint32_t joint = m->target.body->joints[bone];
        uint32_t partner = joint == KILN_NONE ? KILN_NONE : m->target.partners[joint];
        bool is_torso = bone > KILN_BONE_HIPS && bone < KILN_BONE_HEAD; /* paired by position */
        given[bone] =
            partner != KILN_NONE && m->mapped[partner] == joint && !is_torso ? partner : KILN_NONE;
    }
    return correct_body(m, &m->source, KILN_NONE, given);
}

bool kiln_find_bodies(kiln_merger *m)
{
    kiln_body *source = kiln_alloc(&m->ctx->scratch, 1, sizeof *source);
    m->source.body = source;
    if (!source || !kiln_find_body(&m->ctx->scratch, m->source.scene, KILN_NONE, NULL, source)) {
        return false;
    }
    uint32_t root = root_of_matches(m);
    m->target.body = target_body(m, root);
    return m->target.body && (!m->uses_map || apply_map(m, root));
}

bool kiln_limbs_match_by_name(const kiln_merger *m)
{
    static const kiln_bone limbs[] = {KILN_BONE_LEFT_UPPER_ARM, KILN_BONE_LEFT_LOWER_ARM,
                                      KILN_BONE_LEFT_UPPER_LEG, KILN_BONE_LEFT_LOWER_LEG,
                                      KILN_BONE_LEFT_FOOT};
    const kiln_body *source = m->source.body;
    const kiln_body *target = m->target.body;
    for (size_t i = 0; i < 2 * KILN_COUNT_OF(limbs); i++) {
        size_t bone = kiln_on_side(limbs[i / 2], i % 2);
        if (m->source.partners[source->joints[bone]] != target->joints[bone]) {
            return false;
        }
    }
    return m->source.is_matched[source->joints[KILN_BONE_HIPS]];
}

bool kiln_limb_axes_agree(const kiln_merger *m)
{
    const kiln_body *source = m->source.body;
    const kiln_body *target = m->target.body;
    if (source->pose_source == KILN_CLIP_POSE || target->pose_source == KILN_CLIP_POSE ||
        source->scene->source_format == KILN_FORMAT_MD5) {
        return true; /* a frame of a clip, which is all that an .md5anim has, is too rough to tell
                      */
    }
    for (size_t i = 0; i < 8; i++) {
        size_t bone = kiln_on_side(
            (i < 4 ? KILN_BONE_LEFT_UPPER_ARM : KILN_BONE_LEFT_UPPER_LEG) + i / 2 % 2, i % 2);
        uint32_t own = target->joints[bone];
        kiln_quat frame = kiln_quat_multiply(m->fits[own].frame, target->frames[own]);
        if (kiln_quat_angle_between(frame, source->frames[source->joints[bone]]) >
            kiln_radians(SAME_AXES_DEGREES)) {
            return false;
        }
    }
    return true;
}
