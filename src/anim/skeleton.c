#include "anim/skeleton.h"

#include <stdlib.h>

void kiln_mark_moved_nodes(const kiln_scene *scene, bool *is_moved)
{
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            is_moved[track->node] |= track->property != KILN_MORPH_WEIGHTS;
        }
    }
}

static int lowest_first(const void *left, const void *right)
{
    return (*(const uint32_t *)left > *(const uint32_t *)right) -
           (*(const uint32_t *)left < *(const uint32_t *)right);
}

size_t kiln_sort_unique_nodes(uint32_t *nodes, size_t count)
{
    if (!count) {
        return 0;
    }
    qsort(nodes, count, sizeof *nodes, lowest_first);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++) {
        nodes[kept] = nodes[i];
        kept += nodes[i] != nodes[kept - 1];
    }
    return kept;
}

bool *kiln_skin_joints(kiln_arena *arena, const kiln_scene *scene)
{
    bool *is_joint = kiln_alloc_zeroed(arena, scene->node_count, sizeof *is_joint);
    for (uint32_t s = 0; is_joint && s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            is_joint[scene->skins[s].joints[i]] = true;
        }
    }
    return is_joint;
}

bool *kiln_joints_or_moved_nodes(kiln_arena *arena, const kiln_scene *scene)
{
    bool *is_joint = kiln_skin_joints(arena, scene);
    if (is_joint && !scene->skin_count) {
        kiln_mark_moved_nodes(scene, is_joint);
    }
    return is_joint;
}

const char *kiln_normalize_joint_name(kiln_arena *arena, const char *name)
{
    for (const char *at = name; *at; at++) {
        name = (*at == ':' || *at == '|') && at[1] ? at + 1 : name;
    }
    char *plain = kiln_alloc_zeroed(arena, strlen(name) + 1, 1);
    for (char *out = plain; out && *name; name++) {
        *out = kiln_lower(*name);
        out += !strchr(" _.-", *name);
        *out = '\0';
    }
    /* Where a format allows no colon, the prefix is joined on. */
    static const char *const prefixes[] = {"armature", "mixamorig"};
    for (size_t i = 0; plain && i < KILN_COUNT_OF(prefixes); i++) {
        if (kiln_span_starts(kiln_span_of(plain), prefixes[i])) {
            char *rest = plain + strlen(prefixes[i]);
            rest += strspn(rest, "0123456789");
            plain = *rest ? rest : plain;
        }
    }
    return plain;
}

static bool names_hips(const char *plain)
{
    kiln_span name = kiln_span_of(plain);
    return kiln_span_is(name, "hip") || kiln_span_find(name, "hips") ||
           kiln_span_find(name, "pelvis");
}

typedef struct branching {
    uint32_t limb_count; /* children that have members in or below them */
    uint32_t limb;       /* one of those */
    uint32_t hips;       /* the first member in or below it that is named like hips */
} branching;

static branching *find_branchings(kiln_arena *arena, const kiln_scene *scene, const bool *members)
{
    branching *below = kiln_alloc(arena, scene->node_count, sizeof *below);
    for (uint32_t n = 0; below && n < scene->node_count; n++) {
        below[n] = (branching){0, KILN_NONE, KILN_NONE};
    }
    for (uint32_t n = scene->node_count; below && n-- > 0;) {
        const char *plain =
            members[n] ? kiln_normalize_joint_name(arena, scene->nodes[n].name) : "";
        uint32_t parent = scene->nodes[n].parent;
        if (!plain) {
            return NULL;
        }
        below[n].hips = names_hips(plain) ? n : below[n].hips;
        if (parent != KILN_NONE && (members[n] || below[n].limb_count)) {
            below[parent] = (branching){below[parent].limb_count + 1, n,
                                        below[n].hips < below[parent].hips ? below[n].hips
                                                                           : below[parent].hips};
        }
    }
    return below;
}

/* In a chain with no branches, the first member counts as the hips. */
static uint32_t find_hips(const branching *below, const bool *members, uint32_t root)
{
    if (below[root].hips != KILN_NONE) {
        return below[root].hips;
    }
    uint32_t hips = root;
    uint32_t first_member = KILN_NONE;
    for (; below[hips].limb_count == 1; hips = below[hips].limb) {
        first_member = first_member == KILN_NONE && members[hips] ? hips : first_member;
    }
    return !below[hips].limb_count && first_member != KILN_NONE ? first_member : hips;
}

bool *kiln_find_root_chains(kiln_arena *arena, const kiln_scene *scene, const bool *members)
{
    bool *in_root_chain = kiln_alloc_zeroed(arena, scene->node_count, sizeof *in_root_chain);
    const branching *below = find_branchings(arena, scene, members);
    if (!in_root_chain || !below) {
        return NULL;
    }
    for (uint32_t root = 0; root < scene->node_count; root++) {
        if (scene->nodes[root].parent != KILN_NONE || !(members[root] || below[root].limb_count)) {
            continue;
        }
        for (uint32_t n = find_hips(below, members, root); n != KILN_NONE;
             n = scene->nodes[n].parent) {
            in_root_chain[n] = true;
        }
    }
    /* Where the branching is above all members, each topmost member is the hips of a body. */
    for (uint32_t n = 0; n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        in_root_chain[n] |= members[n] && parent != KILN_NONE && in_root_chain[parent] &&
                            !members[parent] && below[parent].hips == KILN_NONE;
    }
    return in_root_chain;
}
