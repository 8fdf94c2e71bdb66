/* Which joint of the source is which of the target. */
#include "anim/retarget/merge.h"
#include "anim/skeleton.h"
#include "scene/store.h"

enum { MAX_NAMES_SHOWN = 8 };

static bool start_rig(kiln_arena *arena, kiln_rig *rig)
{
    const kiln_scene *scene = rig->scene;
    rig->partners = kiln_alloc(arena, scene->node_count, sizeof *rig->partners);
    rig->is_matched = kiln_alloc_zeroed(arena, scene->node_count, sizeof *rig->is_matched);
    rig->worlds = kiln_alloc(arena, scene->node_count, sizeof *rig->worlds);
    rig->rotations = kiln_alloc(arena, scene->node_count, sizeof *rig->rotations);
    if (!rig->partners || !rig->is_matched || !rig->worlds || !rig->rotations) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        kiln_matrix local = kiln_matrix_of_transform(&node->transform);
        kiln_quat rotation = kiln_quat_of(node->transform.rotation);
        rig->partners[n] = KILN_NONE;
        rig->worlds[n] = node->parent == KILN_NONE
                             ? local
                             : kiln_matrix_multiply(&rig->worlds[node->parent], &local);
        rig->rotations[n] = node->parent == KILN_NONE
                                ? rotation
                                : kiln_quat_multiply(rig->rotations[node->parent], rotation);
    }
    return true;
}

static const char *normalized_key(kiln_arena *arena, const char *name)
{
    const char *plain = kiln_normalize_joint_name(arena, name);
    return plain ? kiln_format_text(arena, "\n%s", plain) : NULL;
}

/* The table slot of a name, exact or normalized. NULL without memory. */
static uint32_t *slot_of(kiln_arena *arena, kiln_table *table, const char *name, bool is_normalized)
{
    const char *key = is_normalized ? normalized_key(arena, name) : name;
    return key ? kiln_table_at(arena, table, kiln_span_of(key)) : NULL;
}

static uint32_t look_up(const kiln_merger *m, const kiln_table *table, const char *name,
                        bool *failed)
{
    uint32_t found = kiln_table_get(table, kiln_span_of(name));
    const char *key =
        found == KILN_NONE && *name && table->count ? normalized_key(&m->ctx->scratch, name) : "";
    *failed |= !key;
    return key && *key ? kiln_table_get(table, kiln_span_of(key)) : found;
}

/* Indexes the nodes that the target has gained. Of nodes with one name, a joint comes first: a mesh
 * is often named like its root. */
static bool index_target(kiln_merge_run *run)
{
    const kiln_scene *scene = run->scene;
    uint32_t first = (uint32_t)run->is_joint.count;
    while (run->is_joint.count < scene->node_count) {
        if (!KILN_APPEND(&run->arena, &run->is_joint, false)) {
            return false;
        }
    }
    bool *is_joint = run->is_joint.items;
    for (; is_joint && run->skin_count < scene->skin_count; run->skin_count++) {
        const kiln_skin *skin = &scene->skins[run->skin_count];
        for (uint32_t i = 0; i < skin->joint_count; i++) {
            run->joint_count += !is_joint[skin->joints[i]];
            is_joint[skin->joints[i]] = true;
        }
    }
    for (uint32_t n = first; is_joint && n < scene->node_count; n++) {
        for (int is_normalized = 0; *scene->nodes[n].name && is_normalized < 2; is_normalized++) {
            uint32_t *node =
                slot_of(&run->arena, &run->node_names, scene->nodes[n].name, is_normalized);
            if (!node) {
                return false;
            }
            *node = *node == KILN_NONE || (is_joint[n] && !is_joint[*node]) ? n : *node;
        }
    }
    return true;
}

/* What the map calls a name, or NULL. */
static const char *mapped(const kiln_merger *m, const char *name, bool *failed)
{
    uint32_t pair = look_up(m, &m->map_names, name, failed);
    return pair == KILN_NONE ? NULL : m->opts->map[pair].to;
}

uint32_t kiln_find_partner(const kiln_merger *m, const char *name, bool *failed)
{
    const char *other = mapped(m, name, failed);
    return look_up(m, &m->run->node_names, other ? other : name, failed);
}

static bool read_map(kiln_merger *m)
{
    bool failed = false;
    for (uint32_t i = 0; !failed && i < m->opts->map_count; i++) {
        const kiln_joint_pair *pair = &m->opts->map[i];
        for (int is_normalized = 0; is_normalized < 2; is_normalized++) {
            uint32_t *first = slot_of(&m->ctx->scratch, &m->map_names, pair->from, is_normalized);
            if (!first) {
                return false;
            }
            *first = *first == KILN_NONE ? i : *first;
        }
        kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), NULL,
                        look_up(m, &m->run->node_names, pair->to, &failed) == KILN_NONE,
                        "the joint map names \"%.200s\", which the model lacks", pair->to);
    }
    return !failed;
}

/* Marks the nodes above the joints that are none themselves, such as Blender's armature object. */
static bool *find_wrappers(kiln_arena *arena, const kiln_scene *scene, const bool *is_joint)
{
    bool *is_wrapper = kiln_alloc_zeroed(arena, scene->node_count, sizeof *is_wrapper);
    for (uint32_t n = scene->node_count; is_wrapper && n-- > 0;) {
        if (scene->nodes[n].parent != KILN_NONE) {
            is_wrapper[scene->nodes[n].parent] |= is_joint[n] || is_wrapper[n];
        }
    }
    for (uint32_t n = 0; is_wrapper && n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        is_wrapper[n] &= !is_joint[n] && (parent == KILN_NONE || is_wrapper[parent]);
    }
    return is_wrapper;
}

static bool rest_poses_agree(const kiln_matrix *a, const kiln_matrix *b)
{
    double size = kiln_length(kiln_column(a, 0));
    for (size_t i = 0; i < 4; i++) {
        if (kiln_length(kiln_subtract(kiln_column(a, i), kiln_column(b, i))) > 1e-4 * size) {
            return false;
        }
    }
    return true;
}

enum { RANK_COUNT = 6 };

/* When nodes want one partner, a joint beats a mesh; then a mapped name wins, then an exact one. */
static size_t rank_of(const kiln_merger *m, const char *name, bool is_joint, bool *failed)
{
    size_t rank = is_joint ? 0 : RANK_COUNT / 2;
    if (mapped(m, name, failed)) {
        return rank;
    }
    return rank + (kiln_table_get(&m->run->node_names, kiln_span_of(name)) != KILN_NONE ? 1 : 2);
}

/* A wrapper holds an exporter's conventions, so unless both agree it is no partner: whatever motion
 * it has then goes to the joints below it. */
static bool pair_nodes(kiln_merger *m, const bool *is_wrapper, const bool *is_source_joint)
{
    const kiln_scene *source = m->source.scene;
    size_t *ranks = kiln_alloc(&m->ctx->scratch, source->node_count, sizeof *ranks);
    bool failed = !ranks;
    for (uint32_t n = 0; ranks && n < source->node_count; n++) {
        ranks[n] = rank_of(m, source->nodes[n].name, is_source_joint[n], &failed);
    }
    for (size_t rank = 0; ranks && rank < RANK_COUNT; rank++) {
        for (uint32_t n = 0; n < source->node_count; n++) {
            uint32_t partner =
                ranks[n] == rank ? kiln_find_partner(m, source->nodes[n].name, &failed) : KILN_NONE;
            if (partner != KILN_NONE && !m->target.is_matched[partner] &&
                m->target.scene->nodes[partner].skin == KILN_NONE &&
                (!is_wrapper[partner] ||
                 rest_poses_agree(&m->source.worlds[n], &m->target.worlds[partner]))) {
                m->source.partners[n] = partner;
                m->target.partners[partner] = n;
                m->source.is_matched[n] = m->target.is_matched[partner] = true;
            }
        }
    }
    return !failed;
}

static bool report_unmatched(kiln_merger *m, const kiln_rig *rig, const bool *counts,
                             const char *whose)
{
    const char *names = "";
    size_t count = 0;
    for (uint32_t n = 0; names && n < rig->scene->node_count; n++) {
        if (counts[n] && !rig->is_matched[n] && count++ <= MAX_NAMES_SHOWN) {
            names =
                kiln_format_text(&m->ctx->scratch, "%s%s%.60s", names, *names ? ", " : "",
                                 count > MAX_NAMES_SHOWN ? "and more" : rig->scene->nodes[n].name);
        }
    }
    kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), whose,
                    names && count, "no match for %zu of %s joints: %s", count, whose,
                    names ? names : "");
    return names != NULL;
}

/* Motion above a matched node is not lost, and a joint at the end of a limb has none to lose. */
static bool report(kiln_merger *m, bool *is_moved, bool *is_joint)
{
    const kiln_scene *source = m->source.scene;
    const kiln_scene *target = m->target.scene;
    const bool *is_above = find_wrappers(&m->ctx->scratch, source, m->source.is_matched);
    bool *has_child = kiln_alloc_zeroed(&m->ctx->scratch, target->node_count, sizeof *has_child);
    bool moves_joints = false; /* rather than only morphs */
    for (uint32_t n = 0; is_above && n < source->node_count; n++) {
        moves_joints |= is_moved[n];
        is_moved[n] &= !is_above[n];
    }
    for (uint32_t n = target->node_count; has_child && n-- > 0;) {
        is_joint[n] &= has_child[n] && moves_joints;
        if (target->nodes[n].parent != KILN_NONE) {
            has_child[target->nodes[n].parent] = true;
        }
    }
    return is_above && has_child && report_unmatched(m, &m->source, is_moved, "this file's") &&
           report_unmatched(m, &m->target, is_joint, "the model's");
}

/* Marks the nodes that a clip moves, or with `morphs`, whose morphs it does. NULL without memory.
 */
static bool *find_moved(kiln_arena *arena, const kiln_scene *scene, bool morphs)
{
    bool *is_moved = kiln_alloc_zeroed(arena, scene->node_count, sizeof *is_moved);
    for (uint32_t c = 0; is_moved && c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            is_moved[track->node] |= (track->property == KILN_MORPH_WEIGHTS) == morphs;
        }
    }
    return is_moved;
}

/* Two models may well share a "Root", so one with meshes must share half of its joints. */
static bool are_enough(const kiln_merger *m, size_t matched, size_t source_joints)
{
    const kiln_scene *target = m->target.scene;
    size_t target_joints = target->skin_count ? m->run->joint_count : target->node_count;
    return matched && (!m->source.scene->mesh_count || 2 * matched >= source_joints ||
                       2 * matched >= target_joints);
}

bool kiln_match_joints(kiln_merger *m, bool *matches)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const kiln_scene *source = m->source.scene;
    const kiln_scene *target = m->target.scene;
    bool *is_source_joint = kiln_skin_joints(scratch, source);
    bool *is_moved = find_moved(scratch, source, false);
    const bool *is_morphed = find_moved(scratch, source, true);
    if (!is_source_joint || !is_moved || !is_morphed || !index_target(m->run) || !read_map(m)) {
        return false;
    }
    bool failed = false;
    size_t joint_count = 0;
    size_t name_matches = 0;
    size_t matched = 0;
    for (uint32_t n = 0; n < source->node_count; n++) {
        uint32_t partner = kiln_find_partner(m, source->nodes[n].name, &failed);
        is_source_joint[n] |= is_moved[n];
        joint_count += is_source_joint[n];
        name_matches += is_source_joint[n] && partner != KILN_NONE;
        matched += is_morphed[n] && kiln_node_morph_count(target, partner);
    }
    /* So far the cost is the source's alone, however large the target has grown. */
    *matches = false;
    if (failed || !are_enough(m, matched + name_matches, joint_count)) {
        return !failed;
    }
    bool *is_joint = kiln_skin_joints(scratch, target);
    const bool *is_wrapper = is_joint ? find_wrappers(scratch, target, is_joint) : NULL;
    if (!is_wrapper || !start_rig(scratch, &m->source) || !start_rig(scratch, &m->target) ||
        !pair_nodes(m, is_wrapper, is_source_joint)) {
        return false;
    }
    for (uint32_t n = 0; n < source->node_count; n++) {
        matched +=
            is_source_joint[n] && m->source.is_matched[n] && !is_wrapper[m->source.partners[n]];
    }
    *matches = are_enough(m, matched, joint_count);
    return !*matches || report(m, is_moved, is_joint);
}
