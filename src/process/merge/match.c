/* Which joint of the source is which of the target. */
#include "process/merge/merge.h"
#include "process/skeleton.h"
#include "scene/store.h"

enum { MOST_NAMES_SHOWN = 8 };

static bool start_rig(kiln_arena *arena, kiln_rig *rig)
{
    const kiln_scene *scene = rig->scene;
    rig->partners = kiln_alloc(arena, scene->node_count, sizeof *rig->partners);
    rig->is_matched = kiln_alloc_zeroed(arena, scene->node_count, sizeof *rig->is_matched);
    rig->worlds = kiln_alloc(arena, scene->node_count, sizeof *rig->worlds);
    rig->turns = kiln_alloc(arena, scene->node_count, sizeof *rig->turns);
    if (!rig->partners || !rig->is_matched || !rig->worlds || !rig->turns) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        kiln_matrix local = kiln_matrix_of_transform(&node->transform);
        kiln_quat turn = kiln_quat_of(node->transform.rotation);
        rig->partners[n] = KILN_NONE;
        rig->worlds[n] = node->parent == KILN_NONE
                             ? local
                             : kiln_matrix_multiply(&rig->worlds[node->parent], &local);
        rig->turns[n] =
            node->parent == KILN_NONE ? turn : kiln_quat_multiply(rig->turns[node->parent], turn);
    }
    return true;
}

static const char *plain_key(kiln_arena *arena, const char *name)
{
    const char *plain = kiln_plain_joint_name(arena, name);
    return plain ? kiln_format_text(arena, "\n%s", plain) : NULL;
}

/* Of nodes with one name, a joint comes first: a mesh is often named like its root. */
static bool index_names(kiln_merger *m, const bool *is_joint)
{
    const kiln_scene *scene = m->target.scene;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const char *keys[] = {scene->nodes[n].name,
                              plain_key(&m->ctx->scratch, scene->nodes[n].name)};
        for (size_t i = 0; *keys[0] && i < KILN_COUNT_OF(keys); i++) {
            uint32_t *node =
                keys[i] ? kiln_table_at(&m->ctx->scratch, &m->target_names, kiln_span_of(keys[i]))
                        : NULL;
            if (!node) {
                return false;
            }
            *node = *node == KILN_NONE || (is_joint[n] && !is_joint[*node]) ? n : *node;
        }
    }
    return true;
}

static uint32_t find_named(const kiln_merger *m, const char *name, bool *failed)
{
    uint32_t node = kiln_table_get(&m->target_names, kiln_span_of(name));
    const char *key = node == KILN_NONE && *name ? plain_key(&m->ctx->scratch, name) : "";
    *failed |= !key;
    return key && *key ? kiln_table_get(&m->target_names, kiln_span_of(key)) : node;
}

/* What the map calls a name, or NULL. */
static const char *mapped(const kiln_merger *m, const char *name, bool *failed)
{
    for (size_t i = 0; i < m->opts->map_count; i++) {
        if (strcmp(name, m->opts->map[i].from) == 0) {
            return m->opts->map[i].to;
        }
    }
    const char *plain = m->opts->map_count ? kiln_plain_joint_name(&m->ctx->scratch, name) : "";
    for (size_t i = 0; plain && i < m->opts->map_count; i++) {
        if (strcmp(plain, m->plain_map[i]) == 0) {
            return m->opts->map[i].to;
        }
    }
    *failed |= !plain;
    return NULL;
}

uint32_t kiln_find_partner(const kiln_merger *m, const char *name, bool *failed)
{
    const char *other = mapped(m, name, failed);
    return find_named(m, other ? other : name, failed);
}

static bool read_map(kiln_merger *m)
{
    m->plain_map = kiln_alloc(&m->ctx->scratch, m->opts->map_count, sizeof *m->plain_map);
    bool failed = !m->plain_map;
    for (size_t i = 0; !failed && i < m->opts->map_count; i++) {
        const kiln_joint_pair *pair = &m->opts->map[i];
        m->plain_map[i] = kiln_plain_joint_name(&m->ctx->scratch, pair->from);
        failed = !m->plain_map[i];
        kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), NULL,
                        find_named(m, pair->to, &failed) == KILN_NONE,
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

static bool rests_alike(const kiln_matrix *a, const kiln_matrix *b)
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
    return rank + (kiln_table_get(&m->target_names, kiln_span_of(name)) != KILN_NONE ? 1 : 2);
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
                 rests_alike(&m->source.worlds[n], &m->target.worlds[partner]))) {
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
        if (counts[n] && !rig->is_matched[n] && count++ <= MOST_NAMES_SHOWN) {
            names =
                kiln_format_text(&m->ctx->scratch, "%s%s%.60s", names, *names ? ", " : "",
                                 count > MOST_NAMES_SHOWN ? "and more" : rig->scene->nodes[n].name);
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

bool kiln_match_joints(kiln_merger *m, bool *matches)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const kiln_scene *source = m->source.scene;
    const kiln_scene *target = m->target.scene;
    bool *is_joint = kiln_skin_joints(scratch, target);
    const bool *is_wrapper = is_joint ? find_wrappers(scratch, target, is_joint) : NULL;
    bool *is_source_joint = kiln_skin_joints(scratch, source);
    bool *is_moved = find_moved(scratch, source, false);
    const bool *is_morphed = find_moved(scratch, source, true);
    if (!is_wrapper || !is_source_joint || !is_moved || !is_morphed) {
        return false;
    }
    for (uint32_t n = 0; n < source->node_count; n++) {
        is_source_joint[n] |= is_moved[n];
    }
    if (!start_rig(scratch, &m->source) || !start_rig(scratch, &m->target) ||
        !index_names(m, is_joint) || !read_map(m) || !pair_nodes(m, is_wrapper, is_source_joint)) {
        return false;
    }
    bool failed = false;
    size_t matched = 0;
    size_t joint_counts[2] = {0};
    for (uint32_t n = 0; n < source->node_count; n++) {
        joint_counts[0] += is_source_joint[n];
        matched +=
            is_source_joint[n] && m->source.is_matched[n] && !is_wrapper[m->source.partners[n]];
        matched +=
            is_morphed[n] &&
            kiln_node_morph_count(target, kiln_find_partner(m, source->nodes[n].name, &failed));
    }
    for (uint32_t n = 0; n < target->node_count; n++) {
        joint_counts[1] += is_joint[n] || !target->skin_count;
    }
    /* Two models may well share a "Root", so one with meshes must share half of its joints. */
    *matches =
        matched &&
        (!source->mesh_count ||
         2 * matched >= (joint_counts[0] < joint_counts[1] ? joint_counts[0] : joint_counts[1]));
    return !failed && (!*matches || report(m, is_moved, is_joint));
}
