#include "formats/raw/bones.h"
#include "scene/hierarchy.h"

#include "base/maths.h"

#include <stdlib.h>

typedef struct bone_finder {
    kiln_arena *scratch;
    const kiln_pose *rest;
    const kiln_scene *scene;
    raw_skeleton *out;
    uint32_t *depths;
} bone_finder;

bool *kiln_raw_moving_nodes(kiln_arena *arena, const kiln_scene *scene, uint32_t clip)
{
    bool *moves = kiln_alloc_zeroed(arena, scene->node_count, sizeof *moves);
    for (uint32_t c = 0; moves && c < scene->clip_count; c++) {
        for (uint32_t i = 0; (clip == KILN_NONE || clip == c) && i < scene->clips[c].track_count;
             i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            moves[track->node] |= track->property != KILN_MORPH_WEIGHTS;
        }
    }
    return moves;
}

static bool add_bone(bone_finder *f, const char *name, uint32_t node, kiln_matrix inverse_bind)
{
    uint32_t order = f->out->by_node[node] = (uint32_t)f->out->bones.count;
    return KILN_APPEND(f->scratch, &f->out->bones,
                       (raw_bone){name, node, KILN_NONE, inverse_bind, f->depths[node], order});
}

/* Skins may bind one joint in different spaces, so each skin gets a correction into the space of
 * the earlier ones. */
static bool add_joints(bone_finder *f, uint32_t index)
{
    const kiln_skin *skin = &f->scene->skins[index];
    kiln_matrix *correction = &f->out->by_skin[index];
    *correction = kiln_matrix_identity();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t bone = f->out->by_node[skin->joints[i]];
        if (bone != KILN_NONE) {
            kiln_matrix bind = kiln_matrix_inverse(&f->out->bones.items[bone].inverse_bind);
            *correction = kiln_matrix_multiply(&bind, &skin->inverse_binds[i]);
            break;
        }
    }
    kiln_matrix inverse = kiln_matrix_inverse(correction);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        uint32_t node = skin->joints[i];
        const char *name = skin->joint_names ? skin->joint_names[i] : f->scene->nodes[node].name;
        if (f->out->by_node[node] == KILN_NONE &&
            !add_bone(f, name, node, kiln_matrix_multiply(&skin->inverse_binds[i], &inverse))) {
            return false;
        }
    }
    return true;
}

static int shallowest_first(const void *left, const void *right)
{
    const raw_bone *a = left;
    const raw_bone *b = right;
    if (a->depth != b->depth) {
        return a->depth < b->depth ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

static void sort_bones(raw_skeleton *out)
{
    if (out->bones.count) {
        qsort(out->bones.items, out->bones.count, sizeof *out->bones.items, shallowest_first);
    }
    for (size_t i = 0; i < out->bones.count; i++) {
        out->by_node[out->bones.items[i].node] = (uint32_t)i;
    }
}

/* Parents come before their children, so the later of two nodes is never their common ancestor. */
static uint32_t common_ancestor(const kiln_scene *scene, const raw_skeleton *out)
{
    uint32_t common = out->bones.count ? scene->nodes[out->bones.items[0].node].parent : KILN_NONE;
    for (size_t i = 1; i < out->bones.count; i++) {
        uint32_t other = scene->nodes[out->bones.items[i].node].parent;
        while (common != other && common != KILN_NONE && other != KILN_NONE) {
            uint32_t *later = common > other ? &common : &other;
            *later = scene->nodes[*later].parent;
        }
        common = common == other ? common : KILN_NONE;
    }
    return common;
}

static bool add_rigid_bones(bone_finder *f)
{
    const kiln_scene *scene = f->scene;
    raw_skeleton *out = f->out;
    bool *moves_freely =
        kiln_raw_moving_nodes(f->scratch, scene, KILN_NONE); /* relative to its bone */
    const bool *hidden = kiln_hidden_nodes(f->scratch, scene);
    for (uint32_t i = 0; moves_freely && hidden && i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        uint32_t ancestor = node->parent == KILN_NONE ? KILN_NONE : out->by_node[node->parent];
        bool is_rigid = node->mesh != KILN_NONE && node->skin == KILN_NONE && !hidden[i];
        moves_freely[i] |= node->parent != KILN_NONE && moves_freely[node->parent];
        bool needs_bone = is_rigid ? moves_freely[i] || ancestor == KILN_NONE
                                   : moves_freely[i] && !scene->skin_count;
        if (out->by_node[i] == KILN_NONE && needs_bone &&
            !add_bone(f, node->name, i, kiln_matrix_inverse(&f->rest->world[i]))) {
            return false;
        }
        uint32_t own = out->by_node[i];
        if (own == KILN_NONE) {
            out->by_node[i] = ancestor;
        } else {
            out->bones.items[own].parent = ancestor < own ? ancestor : KILN_NONE;
            moves_freely[i] = false;
        }
    }
    return moves_freely && hidden;
}

bool kiln_raw_find_bones(kiln_context *ctx, const kiln_pose *rest, raw_skeleton *out)
{
    const kiln_scene *scene = rest->scene;
    *out = (raw_skeleton){
        .by_node = kiln_alloc(&ctx->scratch, scene->node_count, sizeof *out->by_node),
        .by_skin = kiln_alloc(&ctx->scratch, scene->skin_count, sizeof *out->by_skin),
    };
    bone_finder f = {&ctx->scratch, rest, scene, out,
                     kiln_alloc(&ctx->scratch, scene->node_count, sizeof *f.depths)};
    if (!out->by_node || !out->by_skin || !f.depths) {
        return false;
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        uint32_t parent = scene->nodes[i].parent;
        f.depths[i] = parent == KILN_NONE ? 0 : f.depths[parent] + 1;
        out->by_node[i] = KILN_NONE;
    }
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        if (!add_joints(&f, i)) {
            return false;
        }
    }
    sort_bones(out);
    out->origin = common_ancestor(scene, out);
    return add_rigid_bones(&f);
}
