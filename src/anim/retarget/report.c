/* Telling the caller which joints were paired, and which were not. */
#include "anim/retarget/merge.h"
#include "anim/skeleton.h"

enum { MAX_NAMES_SHOWN = 8 };

bool kiln_warn_of_unmatched(const kiln_merger *m, const kiln_scene *scene, const bool *is_unmatched,
                            const char *whose)
{
    const char *names = "";
    size_t count = 0;
    for (uint32_t n = 0; names && n < scene->node_count; n++) {
        if (is_unmatched[n] && count++ <= MAX_NAMES_SHOWN) {
            names = kiln_format_text(&m->ctx->scratch, "%s%s%.60s", names, *names ? ", " : "",
                                     count > MAX_NAMES_SHOWN ? "and more" : scene->nodes[n].name);
        }
    }
    kiln_warn_about(m->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(m->ctx->name), whose,
                    names && count, "no match for %zu of %s joints: %s", count, whose,
                    names ? names : "");
    return names != NULL;
}

/* Whether the name would be read back from a line of a joint map. */
static bool fits_in_map(const char *name)
{
    kiln_span whole = kiln_span_of(name);
    return *name && !strchr("#@", *name) && !strpbrk(name, "=\r\n") &&
           kiln_span_trim(whole).size == whole.size;
}

static bool list_map_names(kiln_arena *arena, kiln_rig *rig)
{
    const kiln_scene *scene = rig->scene;
    kiln_table firsts = {0};
    rig->map_names = kiln_alloc_zeroed(arena, scene->node_count, sizeof *rig->map_names);
    for (uint32_t n = 0; rig->map_names && n < scene->node_count; n++) {
        const char *name = scene->nodes[n].name;
        uint32_t *first = kiln_table_at(arena, &firsts, kiln_span_of(name));
        if (!first) {
            return false;
        }
        *first = *first == KILN_NONE ? n : *first;
        rig->map_names[*first] = *first == n && fits_in_map(name) ? name : NULL;
    }
    return rig->map_names != NULL;
}

bool kiln_start_reporting_pairs(kiln_merger *m)
{
    return !m->opts->report_pair || (list_map_names(&m->ctx->scratch, &m->source) &&
                                     list_map_names(&m->ctx->scratch, &m->target));
}

static const char *map_name(const kiln_merger *m, const kiln_rig *rig, uint32_t node)
{
    return rig->map_names[node] ? rig->map_names[node]
                                : kiln_format_text(&m->ctx->scratch, "@%u", node);
}

bool kiln_report_pair(const kiln_merger *m, uint32_t source_node, uint32_t target_node)
{
    if (!m->opts->report_pair) {
        return true;
    }
    kiln_joint_pair pair = {map_name(m, &m->source, source_node),
                            map_name(m, &m->target, target_node)};
    return pair.from && pair.to && m->opts->report_pair(m->opts->report_user, &pair);
}

/* Motion above a matched node is not lost, and a joint at the end of a limb has none to lose. */
bool kiln_report_name_matches(const kiln_merger *m)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const kiln_scene *source = m->source.scene;
    const kiln_scene *target = m->target.scene;
    const bool *is_above = kiln_find_wrappers(scratch, source, m->source.is_matched);
    bool *is_lost = kiln_alloc_zeroed(scratch, source->node_count, sizeof *is_lost);
    bool *is_idle = kiln_skin_joints(scratch, target);
    bool *has_child = kiln_alloc_zeroed(scratch, target->node_count, sizeof *has_child);
    if (!is_above || !is_lost || !is_idle || !has_child) {
        return false;
    }
    kiln_mark_moved_nodes(source, is_lost);
    bool moves_joints = false; /* rather than only morphs */
    for (uint32_t n = 0; n < source->node_count; n++) {
        moves_joints |= is_lost[n];
        is_lost[n] &= !is_above[n] && !m->source.is_matched[n];
        if (m->source.is_matched[n] && !kiln_report_pair(m, n, m->source.partners[n])) {
            return false;
        }
    }
    for (uint32_t n = target->node_count; n-- > 0;) {
        is_idle[n] &= has_child[n] && moves_joints && !m->target.is_matched[n];
        if (target->nodes[n].parent != KILN_NONE) {
            has_child[target->nodes[n].parent] = true;
        }
    }
    return kiln_warn_of_unmatched(m, source, is_lost, "this file's") &&
           kiln_warn_of_unmatched(m, target, is_idle, "the model's");
}
