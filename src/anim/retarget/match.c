/* Which joint of the source is which of the target. */
#include "anim/retarget/merge.h"
#include "anim/skeleton.h"
#include "base/numbers.h"
#include "scene/store.h"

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

/* The index in "@N", if it is below `count`; or KILN_NONE. */
static uint32_t index_in(const char *name, uint32_t count)
{
    int64_t index = 0;
    bool is_index = *name == '@' && kiln_word_to_integer(kiln_span_of(name + 1), &index);
    return is_index && index >= 0 && index < count ? (uint32_t)index : KILN_NONE;
}

static uint32_t find_target(const kiln_merger *m, const char *name, bool *failed)
{
    uint32_t index = index_in(name, m->target.scene->node_count);
    return index != KILN_NONE ? index : look_up(m, &m->run->node_names, name, failed);
}

uint32_t kiln_find_partner(const kiln_merger *m, uint32_t node, bool *failed)
{
    if (m->mapped[node] != KILN_NONE) {
        return m->mapped[node];
    }
    return look_up(m, &m->run->node_names, m->source.scene->nodes[node].name, failed);
}

static bool read_map(kiln_merger *m)
{
    const kiln_scene *source = m->source.scene;
    kiln_arena *scratch = &m->ctx->scratch;
    kiln_table names = {0};
    uint32_t *targets = kiln_alloc(scratch, m->opts->map_count, sizeof *targets);
    m->mapped = kiln_alloc(scratch, source->node_count, sizeof *m->mapped);
    bool failed = !targets || !m->mapped;
    for (uint32_t i = 0; !failed && i < m->opts->map_count; i++) {
        const kiln_joint_pair *pair = &m->opts->map[i];
        for (int is_normalized = 0; is_normalized < 2; is_normalized++) {
            uint32_t *first = slot_of(scratch, &names, pair->from, is_normalized);
            if (!first) {
                return false;
            }
            *first = *first == KILN_NONE ? i : *first;
        }
        targets[i] = find_target(m, pair->to, &failed);
        kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), NULL,
                        targets[i] == KILN_NONE,
                        "the joint map names \"%.200s\", which the model lacks", pair->to);
    }
    for (uint32_t n = 0; !failed && n < source->node_count; n++) {
        uint32_t pair = look_up(m, &names, source->nodes[n].name, &failed);
        m->mapped[n] = pair == KILN_NONE ? KILN_NONE : targets[pair];
    }
    for (size_t i = m->opts->map_count; !failed && i-- > 0;) {
        uint32_t node = index_in(m->opts->map[i].from, source->node_count);
        if (node != KILN_NONE) {
            m->mapped[node] = targets[i];
        }
    }
    return !failed;
}

bool *kiln_find_wrappers(kiln_arena *arena, const kiln_scene *scene, const bool *is_joint)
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
static size_t rank_of(const kiln_merger *m, uint32_t node, bool is_joint)
{
    kiln_span name = kiln_span_of(m->source.scene->nodes[node].name);
    size_t rank = is_joint ? 0 : RANK_COUNT / 2;
    if (m->mapped[node] != KILN_NONE) {
        return rank;
    }
    return rank + (kiln_table_get(&m->run->node_names, name) != KILN_NONE ? 1 : 2);
}

/* A wrapper holds an exporter's conventions, so unless both agree it is no partner: whatever motion
 * it has then goes to the joints below it. */
static void try_pair(kiln_merger *m, const bool *is_wrapper, uint32_t node, uint32_t partner)
{
    if (partner != KILN_NONE && !m->source.is_matched[node] && !m->target.is_matched[partner] &&
        m->target.scene->nodes[partner].skin == KILN_NONE &&
        (!is_wrapper[partner] ||
         rest_poses_agree(&m->source.worlds[node], &m->target.worlds[partner]))) {
        m->source.partners[node] = partner;
        m->target.partners[partner] = node;
        m->source.is_matched[node] = m->target.is_matched[partner] = true;
    }
}

/* The target's nodes whose name is not theirs alone. */
typedef struct namesakes {
    bool *is_shared;      /* by node */
    kiln_table by_parent; /* the first that is not yet paired, by its parent's index and its name */
    uint32_t *next;       /* by node: a later sibling of the same name */
} namesakes;

static uint32_t *sibling_slot(const kiln_merger *m, namesakes *shared, uint32_t parent,
                              const char *name)
{
    const char *key = kiln_format_text(&m->ctx->scratch, "%u %s", parent, name);
    return key ? kiln_table_at(&m->ctx->scratch, &shared->by_parent, kiln_span_of(key)) : NULL;
}

static bool find_namesakes(const kiln_merger *m, const bool *is_joint, namesakes *out)
{
    const kiln_scene *target = m->target.scene;
    *out = (namesakes){.is_shared = kiln_alloc_zeroed(&m->ctx->scratch, target->node_count,
                                                      sizeof *out->is_shared),
                       .next = kiln_alloc(&m->ctx->scratch, target->node_count, sizeof *out->next)};
    if (!out->is_shared || !out->next) {
        return false;
    }
    for (uint32_t n = 0; n < target->node_count; n++) {
        uint32_t first = kiln_table_get(&m->run->node_names, kiln_span_of(target->nodes[n].name));
        if (first != KILN_NONE && first != n && is_joint[first] == is_joint[n]) {
            out->is_shared[first] = out->is_shared[n] = true;
        }
    }
    for (uint32_t n = target->node_count; n-- > 0;) {
        uint32_t *slot = out->is_shared[n]
                             ? sibling_slot(m, out, target->nodes[n].parent, target->nodes[n].name)
                             : &(uint32_t){0};
        if (!slot) {
            return false;
        }
        out->next[n] = *slot;
        *slot = n;
    }
    return true;
}

/* Joints that share a name are told apart by their parents, and siblings by their order. */
static bool pair_namesakes(kiln_merger *m, const bool *is_wrapper, namesakes *shared,
                           const uint32_t *wanted)
{
    const kiln_scene *source = m->source.scene;
    for (uint32_t n = 0; n < source->node_count; n++) {
        if (wanted[n] == KILN_NONE || !shared->is_shared[wanted[n]] || m->source.is_matched[n]) {
            continue;
        }
        uint32_t parent = source->nodes[n].parent;
        uint32_t *slot =
            sibling_slot(m, shared, parent == KILN_NONE ? KILN_NONE : m->source.partners[parent],
                         m->target.scene->nodes[wanted[n]].name);
        if (!slot) {
            return false;
        }
        uint32_t partner = *slot;
        *slot = partner == KILN_NONE ? KILN_NONE : shared->next[partner];
        try_pair(m, is_wrapper, n, partner == KILN_NONE ? wanted[n] : partner);
    }
    return true;
}

static bool pair_nodes(kiln_merger *m, const bool *is_wrapper, const bool *is_joint,
                       const bool *is_source_joint)
{
    uint32_t count = m->source.scene->node_count;
    size_t *ranks = kiln_alloc(&m->ctx->scratch, count, sizeof *ranks);
    uint32_t *wanted = kiln_alloc(&m->ctx->scratch, count, sizeof *wanted);
    namesakes shared;
    bool failed = !ranks || !wanted || !find_namesakes(m, is_joint, &shared);
    for (uint32_t n = 0; !failed && n < count; n++) {
        ranks[n] = rank_of(m, n, is_source_joint[n]);
        wanted[n] = kiln_find_partner(m, n, &failed);
    }
    for (size_t rank = 0; !failed && rank < RANK_COUNT; rank++) {
        for (uint32_t n = 0; n < count; n++) {
            if (ranks[n] == rank && wanted[n] != KILN_NONE &&
                (m->mapped[n] != KILN_NONE || !shared.is_shared[wanted[n]])) {
                try_pair(m, is_wrapper, n, wanted[n]);
            }
        }
    }
    return !failed && pair_namesakes(m, is_wrapper, &shared, wanted);
}

/* The skins' joints, and whatever else the clips move. NULL without memory. */
static bool *find_source_joints(const kiln_merger *m)
{
    bool *is_joint = kiln_skin_joints(&m->ctx->scratch, m->source.scene);
    if (is_joint) {
        kiln_mark_moved_nodes(m->source.scene, is_joint);
    }
    return is_joint;
}

static bool count_morph_matches(kiln_merger *m)
{
    const kiln_scene *source = m->source.scene;
    bool *is_counted = kiln_alloc_zeroed(&m->ctx->scratch, source->node_count, sizeof *is_counted);
    bool failed = !is_counted;
    m->match_count = 0;
    for (uint32_t c = 0; !failed && c < source->clip_count; c++) {
        for (uint32_t i = 0; i < source->clips[c].track_count; i++) {
            const kiln_track *track = &source->clips[c].tracks[i];
            m->uses_map |= m->mapped[track->node] != KILN_NONE;
            if (track->property == KILN_MORPH_WEIGHTS && !is_counted[track->node]) {
                is_counted[track->node] = true;
                m->match_count +=
                    kiln_node_morph_count(m->target.scene,
                                          kiln_find_partner(m, track->node, &failed)) > 0;
            }
        }
    }
    return !failed;
}

bool kiln_has_enough_matches(const kiln_merger *m)
{
    const kiln_scene *target = m->target.scene;
    size_t target_joints = target->skin_count ? m->run->joint_count : target->node_count;
    return m->match_count &&
           (2 * m->match_count >= m->joint_count || 2 * m->match_count >= target_joints ||
            2 * m->target_match_count >= target_joints);
}

bool kiln_count_name_matches(kiln_merger *m)
{
    const bool *is_joint = find_source_joints(m);
    bool failed = !is_joint || !index_target(m->run) || !read_map(m) || !count_morph_matches(m);
    for (uint32_t n = 0; !failed && n < m->source.scene->node_count; n++) {
        m->joint_count += is_joint[n];
        m->match_count += is_joint[n] && kiln_find_partner(m, n, &failed) != KILN_NONE;
    }
    return !failed;
}

bool kiln_match_joints(kiln_merger *m)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const bool *is_source_joint = find_source_joints(m);
    const bool *is_joint = kiln_skin_joints(scratch, m->target.scene);
    const bool *is_wrapper =
        is_joint ? kiln_find_wrappers(scratch, m->target.scene, is_joint) : NULL;
    if (!is_source_joint || !is_wrapper || !start_rig(scratch, &m->source) ||
        !start_rig(scratch, &m->target) || !pair_nodes(m, is_wrapper, is_joint, is_source_joint) ||
        !count_morph_matches(m)) {
        return false;
    }
    for (uint32_t n = 0; n < m->source.scene->node_count; n++) {
        m->match_count +=
            is_source_joint[n] && m->source.is_matched[n] && !is_wrapper[m->source.partners[n]];
        m->target_match_count += m->source.is_matched[n] && is_joint[m->source.partners[n]];
    }
    return true;
}
