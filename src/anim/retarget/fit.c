/* How the target's joints lie in the source's. Rigs of one convention point their bones along the
 * same local axes, whatever their rest poses, and then rotations carry over as they are. Only
 * for rigs of different conventions do the rest poses have to tell. */
#include "anim/editing.h"
#include "anim/retarget/merge.h"
#include "anim/skeleton.h"
#include "scene/space.h"

static const kiln_quat IDENTITY = {0, 0, 0, 1};

/* The mean cosine between bones at and above which two rigs share a convention. */
static const double SAME_CONVENTION = 0.9;

/* How far a bone may differ in one body, as a share of its length plus that of the mean bone. */
static const double SAME_BONE = 0.01;

typedef struct bone {
    uint32_t joint;
    kiln_vec3 offsets[2]; /* from the parent, along its axes but in world lengths: source, target */
} bone;

typedef KILN_LIST(bone) bone_list;

double kiln_world_size(const kiln_rig *rig, uint32_t node)
{
    double size = node == KILN_NONE ? 1 : cbrt(fabs(kiln_matrix_determinant(&rig->worlds[node])));
    return isnormal(size) ? size : 1;
}

static kiln_vec3 offset_of(const kiln_rig *rig, uint32_t node)
{
    return kiln_scaled(kiln_vec3_of(rig->scene->nodes[node].transform.translation),
                       kiln_world_size(rig, rig->scene->nodes[node].parent));
}

static kiln_vec3 position_of(const kiln_rig *rig, uint32_t node)
{
    return kiln_column(&rig->worlds[node], 3);
}

/* The bones that join the same two joints in both rigs, below the hips. */
static bool list_bones(const kiln_merger *m, bone_list *bones)
{
    for (uint32_t n = 0; n < m->target.scene->node_count; n++) {
        uint32_t parent = m->target.scene->nodes[n].parent;
        uint32_t partner = m->target.partners[n];
        if (partner != KILN_NONE && parent != KILN_NONE && !m->fits[n].in_root_chain &&
            m->target.is_matched[parent] &&
            m->source.scene->nodes[partner].parent == m->target.partners[parent] &&
            !KILN_APPEND(&m->ctx->scratch, bones,
                         (bone){n, {offset_of(&m->source, partner), offset_of(&m->target, n)}})) {
            return false;
        }
    }
    return true;
}

/* From -1 to 1: how well the bones' directions agree if the target's axes are `frame`. */
static double agreement(const bone_list *bones, kiln_quat frame)
{
    double sum = 0;
    double total = 0;
    for (size_t i = 0; i < bones->count; i++) {
        const bone *each = &bones->items[i];
        if (kiln_length(each->offsets[0]) > 0) {
            sum += kiln_dot(kiln_normalized(each->offsets[0], each->offsets[0]),
                            kiln_quat_rotate(frame, each->offsets[1]));
            total += kiln_length(each->offsets[1]);
        }
    }
    return total > 0 ? sum / total : 1;
}

/* From 0 to 1: how well the rest poses agree, which tells the roll of bones that all lie in line.
 */
static double rest_similarity(const kiln_merger *m, kiln_quat frame)
{
    double sum = 0;
    double count = 0;
    for (uint32_t n = 0; n < m->target.scene->node_count; n++) {
        if (m->target.is_matched[n]) {
            sum += fabs(
                kiln_quat_dot(kiln_quat_multiply(m->source.rotations[m->target.partners[n]], frame),
                              m->target.rotations[n]));
            count++;
        }
    }
    return count > 0 ? sum / count : 0;
}

/* Converting a file's axes relabels those of every joint, so each of the 24 axis permutations is
 * tried. */
static kiln_quat best_frame(const kiln_merger *m, const bone_list *bones)
{
    kiln_quat best = IDENTITY;
    double highest = agreement(bones, best) + 0.1 * rest_similarity(m, best) + 0.01;
    for (size_t i = 0; bones->count && i < 36; i++) {
        kiln_vec3 x = kiln_axis_vector((kiln_axis)(KILN_AXIS_X + i / 6));
        kiln_vec3 y = kiln_axis_vector((kiln_axis)(KILN_AXIS_X + i % 6));
        kiln_matrix axes = kiln_matrix_of_columns(x, y, kiln_cross(x, y), (kiln_vec3){0});
        kiln_transform parts;
        kiln_matrix_decompose(&axes, &parts);
        kiln_quat frame = kiln_quat_of(parts.rotation);
        double score = agreement(bones, frame) + 0.1 * rest_similarity(m, frame);
        if (kiln_dot(x, y) == 0 && score > highest) {
            highest = score;
            best = frame;
        }
    }
    return best;
}

static kiln_quat shortest_arc(kiln_vec3 from, kiln_vec3 to)
{
    kiln_vec3 axis = kiln_cross(from, to);
    return kiln_quat_from_axis_angle(
        kiln_normalized(axis, kiln_perpendicular(kiln_normalized(from, from))),
        atan2(kiln_length(axis), kiln_dot(from, to)));
}

/* Swings each of the target's limbs onto the source's, so that an A pose can meet a T pose. A joint
 * with several limbs or none follows its parent. */
static bool frames_from_rest_poses(kiln_merger *m)
{
    uint32_t count = m->target.scene->node_count;
    kiln_quat *swings = kiln_alloc(&m->ctx->scratch, count, sizeof *swings);
    uint32_t *limb_counts = kiln_alloc_zeroed(&m->ctx->scratch, count, sizeof *limb_counts);
    uint32_t *limbs = kiln_alloc(&m->ctx->scratch, count, sizeof *limbs);
    if (!swings || !limb_counts || !limbs) {
        return false;
    }
    for (uint32_t n = 0; n < count; n++) {
        if (m->target.is_matched[n] && m->fits[n].above != KILN_NONE) {
            limb_counts[m->fits[n].above]++;
            limbs[m->fits[n].above] = n;
        }
    }
    for (uint32_t n = 0; n < count; n++) {
        uint32_t partner = m->target.partners[n];
        swings[n] = m->fits[n].above == KILN_NONE ? IDENTITY : swings[m->fits[n].above];
        if (limb_counts[n] == 1 && !m->fits[n].in_root_chain) {
            kiln_vec3 own =
                kiln_quat_rotate(swings[n], kiln_subtract(position_of(&m->target, limbs[n]),
                                                          position_of(&m->target, n)));
            kiln_vec3 wanted = kiln_subtract(position_of(&m->source, m->target.partners[limbs[n]]),
                                             position_of(&m->source, partner));
            swings[n] = kiln_quat_multiply(shortest_arc(own, wanted), swings[n]);
        }
        if (partner != KILN_NONE) {
            m->fits[n].frame =
                kiln_quat_multiply(kiln_quat_inverse(m->source.rotations[partner]),
                                   kiln_quat_multiply(swings[n], m->target.rotations[n]));
        }
    }
    return true;
}

/* Marks the joints whose offsets are no fixed lengths: those that the source's clips slide, and
 * those at the end of a limb, such as a prop's. */
static bool *find_loose_joints(const kiln_merger *m)
{
    const kiln_scene *source = m->source.scene;
    uint32_t count = m->target.scene->node_count;
    bool *is_loose = kiln_alloc(&m->ctx->scratch, count, sizeof *is_loose);
    for (uint32_t n = 0; is_loose && n < count; n++) {
        is_loose[n] = true;
        if (m->target.is_matched[n] && m->fits[n].above != KILN_NONE) {
            is_loose[m->fits[n].above] = false;
        }
    }
    for (uint32_t c = 0; is_loose && c < source->clip_count; c++) {
        for (uint32_t i = 0; i < source->clips[c].track_count; i++) {
            const kiln_track *track = &source->clips[c].tracks[i];
            if (track->property == KILN_TRANSLATION && m->source.is_matched[track->node] &&
                !kiln_track_is_constant(source, track)) {
                is_loose[m->source.partners[track->node]] = true;
            }
        }
    }
    return is_loose;
}

/* Up to a third of the bones may differ, if their joints are loose. */
static bool offsets_agree(const kiln_merger *m, const bone_list *bones, const bool *is_loose)
{
    double mean = 0;
    size_t differing = 0;
    for (size_t i = 0; i < bones->count; i++) {
        const bone *each = &bones->items[i];
        mean += kiln_length(each->offsets[1]) / (double)bones->count;
    }
    for (size_t i = 0; i < bones->count; i++) {
        const bone *each = &bones->items[i];
        kiln_vec3 own =
            kiln_quat_rotate(m->fits[m->fits[each->joint].above].frame, each->offsets[1]);
        if (kiln_length(kiln_subtract(own, each->offsets[0])) >
            SAME_BONE * (kiln_length(own) + mean)) {
            differing += is_loose[each->joint] ? 1 : bones->count;
        }
    }
    return 3 * differing <= bones->count;
}

/* Overwrites the bones' offsets with the nodes' local translations. */
static bool compare_bodies(kiln_merger *m, bone_list *bones, bool has_same_axes)
{
    const bool *is_loose = find_loose_joints(m);
    if (!is_loose) {
        return false;
    }
    m->is_same_body = offsets_agree(m, bones, is_loose);
    for (size_t i = 0; i < bones->count; i++) {
        bone *each = &bones->items[i];
        uint32_t partner = m->target.partners[each->joint];
        each->offsets[0] = kiln_vec3_of(m->source.scene->nodes[partner].transform.translation);
        each->offsets[1] = kiln_vec3_of(m->target.scene->nodes[each->joint].transform.translation);
    }
    m->is_same_rig = m->is_same_body && has_same_axes && offsets_agree(m, bones, is_loose);
    return true;
}

/* The ratio of hip heights; or of the legs' lengths, where a rig does not rest on the ground. */
static double find_travel_scale(const kiln_merger *m)
{
    kiln_vec3 up = kiln_axis_vector(m->target.scene->space.up);
    uint32_t hips = KILN_NONE;
    uint32_t lowest = KILN_NONE;
    for (uint32_t n = 0; n < m->target.scene->node_count; n++) {
        if (m->target.is_matched[n] && m->fits[n].in_root_chain) {
            hips = hips == KILN_NONE || m->fits[n].above == hips ? n : hips;
        } else if (m->target.is_matched[n] && m->fits[n].above != KILN_NONE &&
                   (lowest == KILN_NONE || kiln_dot(kiln_subtract(position_of(&m->target, n),
                                                                  position_of(&m->target, lowest)),
                                                    up) < 0)) {
            lowest = n;
        }
    }
    double legs[2] = {0};
    for (uint32_t n = lowest;
         n != KILN_NONE && !m->fits[n].in_root_chain && m->fits[n].above != KILN_NONE;
         n = m->fits[n].above) {
        const uint32_t *partners = m->target.partners;
        legs[0] += kiln_length(kiln_subtract(position_of(&m->source, partners[n]),
                                             position_of(&m->source, partners[m->fits[n].above])));
        legs[1] += kiln_length(
            kiln_subtract(position_of(&m->target, n), position_of(&m->target, m->fits[n].above)));
    }
    double by_legs = legs[0] > 0 && legs[1] > 0 ? legs[1] / legs[0] : 1;
    double by_hips = hips == KILN_NONE
                         ? 0
                         : kiln_dot(position_of(&m->target, hips), up) /
                               kiln_dot(position_of(&m->source, m->target.partners[hips]), up);
    return by_hips > by_legs / 1.3 && by_hips < by_legs * 1.3 ? by_hips : by_legs;
}

bool kiln_fit_skeleton(kiln_merger *m)
{
    const kiln_scene *target = m->target.scene;
    const bool *in_root_chain =
        kiln_find_root_chains(&m->ctx->scratch, target, m->target.is_matched);
    m->fits = kiln_alloc(&m->ctx->scratch, target->node_count, sizeof *m->fits);
    for (uint32_t n = 0; in_root_chain && m->fits && n < target->node_count; n++) {
        uint32_t parent = target->nodes[n].parent;
        m->fits[n] = (kiln_fit){
            parent == KILN_NONE || m->target.is_matched[parent] ? parent : m->fits[parent].above,
            IDENTITY, in_root_chain[n]};
    }
    bone_list bones = {0};
    if (!in_root_chain || !m->fits || !list_bones(m, &bones)) {
        return false;
    }
    /* An .md5anim has no rest pose to compare, and the format means it to be played as it is. */
    m->is_same_body = target->source_format == KILN_FORMAT_MD5 &&
                      m->source.scene->source_format == KILN_FORMAT_MD5;
    m->travel_scale = 1;
    if (m->is_same_body) {
        m->is_same_rig = true;
        return true;
    }
    kiln_quat frame = best_frame(m, &bones);
    for (uint32_t n = 0; n < target->node_count; n++) {
        m->fits[n].frame = frame;
    }
    bool shares_convention = agreement(&bones, frame) >= SAME_CONVENTION;
    if ((!shares_convention && !frames_from_rest_poses(m)) ||
        !compare_bodies(m, &bones, shares_convention && frame.w == 1)) {
        return false;
    }
    m->travel_scale = m->is_same_body ? 1 : find_travel_scale(m);
    return true;
}
