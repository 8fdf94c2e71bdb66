#include "scene/influences.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct ranked_joint {
    uint32_t order;
    uint32_t joint;
    double weight;
} ranked_joint;

static bool is_effective(const kiln_influence *influence)
{
    return influence->weight > 0 && isfinite(influence->weight);
}

static int strongest_first(const void *left, const void *right)
{
    const ranked_joint *a = left;
    const ranked_joint *b = right;
    if (a->weight != b->weight) {
        return a->weight > b->weight ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

/* Nearly every list is so short that calling qsort() would cost more than sorting it. */
static void sort_by_weight(ranked_joint *list, uint32_t count)
{
    enum { MAX_INSERTION_SORT_COUNT = 16 };
    if (count > MAX_INSERTION_SORT_COUNT) {
        qsort(list, count, sizeof *list, strongest_first);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        const ranked_joint moved = list[i];
        uint32_t place = i;
        for (; place && list[place - 1].weight < moved.weight; place--) {
            list[place] = list[place - 1];
        }
        list[place] = moved;
    }
}

/* Returns how many joints are left. `slots` has an entry per joint, of any content. */
static uint32_t merge_and_rank(ranked_joint *list, size_t count, uint32_t *slots)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t *slot = &slots[list[i].joint];
        if (*slot < kept && list[*slot].joint == list[i].joint) {
            list[*slot].weight += list[i].weight;
        } else {
            *slot = kept;
            list[kept] = (ranked_joint){kept, list[i].joint, list[i].weight};
            kept++;
        }
    }
    sort_by_weight(list, kept);
    return kept;
}

void kiln_rescale_weights(float *weights, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
    }
    for (size_t i = 0; i < count; i++) {
        weights[i] = (float)(weights[i] / sum);
    }
}

static void fill_row(const ranked_joint *list, uint32_t count, uint16_t *joints, float *weights)
{
    double sum = 0;
    for (uint32_t k = 0; k < count; k++) {
        sum += list[k].weight;
    }
    for (uint32_t k = 0; k < count; k++) {
        weights[k] = (float)(list[k].weight / sum);
        joints[k] = weights[k] > 0 ? (uint16_t)list[k].joint : 0;
    }
}

bool kiln_build_influence_table(kiln_arena *arena, const kiln_influence *influences, size_t count,
                                uint32_t position_count, uint16_t fallback_joint,
                                kiln_influence_table *out)
{
    size_t *starts = kiln_alloc_zeroed(arena, (size_t)position_count + 1, sizeof *starts);
    uint32_t *sizes = kiln_alloc_zeroed(arena, position_count, sizeof *sizes);
    ranked_joint *lists = kiln_alloc(arena, count, sizeof *lists);
    size_t joint_count = 0;
    for (size_t i = 0; starts && i < count; i++) {
        starts[influences[i].position + 1] += is_effective(&influences[i]);
        joint_count = influences[i].joint < joint_count ? joint_count : influences[i].joint + 1;
    }
    uint32_t *slots = kiln_alloc_zeroed(arena, joint_count, sizeof *slots);
    if (!starts || !sizes || !lists || !slots) {
        return false;
    }
    for (size_t p = 0; p < position_count; p++) {
        starts[p + 1] += starts[p];
    }
    for (size_t i = 0; i < count; i++) {
        const kiln_influence *influence = &influences[i];
        if (is_effective(influence)) {
            lists[starts[influence->position] + sizes[influence->position]++] =
                (ranked_joint){.joint = influence->joint, .weight = influence->weight};
        }
    }
    out->width = 1;
    for (size_t p = 0; p < position_count; p++) {
        sizes[p] = merge_and_rank(lists + starts[p], sizes[p], slots);
        out->width = sizes[p] > out->width ? sizes[p] : out->width;
    }
    out->joints = kiln_alloc_zeroed(arena, position_count, out->width * sizeof *out->joints);
    out->weights = kiln_alloc_zeroed(arena, position_count, out->width * sizeof *out->weights);
    if (!out->joints || !out->weights) {
        return false;
    }
    const ranked_joint fallback = {.joint = fallback_joint, .weight = 1};
    for (size_t p = 0; p < position_count; p++) {
        fill_row(sizes[p] ? lists + starts[p] : &fallback, sizes[p] ? sizes[p] : 1,
                 out->joints + p * out->width, out->weights + p * out->width);
    }
    kiln_release(arena, lists, count * sizeof *lists);
    return true;
}

uint32_t kiln_joints_used(const kiln_mesh *mesh)
{
    uint16_t highest = 0;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * mesh->influence_count; i++) {
        highest = mesh->joints[i] > highest ? mesh->joints[i] : highest;
    }
    return mesh->influence_count ? highest + 1U : 0;
}
