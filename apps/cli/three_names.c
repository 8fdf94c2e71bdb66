#include "three_names.h"

#include "base/table.h"

typedef struct namer {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_table uses;
    uint32_t *first_parts; /* by node: the first new node for its primitives; 0 if it has none */
} namer;

/* The loader compares names without the characters that it removes, and numbers repeats from 1. */
static const char *unique_name(namer *n, const char *name)
{
    char *key = kiln_span_copy(&n->ctx->scratch, kiln_span_of(name));
    size_t size = 0;
    for (const char *at = name; key && *at; at++) {
        key[size] = (char)(kiln_is_space(*at) ? '_' : *at);
        size += !strchr("[].:/", *at);
    }
    uint32_t *repeats =
        key ? kiln_table_at(&n->ctx->scratch, &n->uses, (kiln_span){key, size}) : NULL;
    if (!repeats) {
        return NULL;
    }
    *repeats = *repeats == KILN_NONE ? 0 : *repeats + 1;
    return *repeats ? kiln_format_text(&n->ctx->scratch, "%s_%u", name, *repeats) : name;
}

/* The nodes in the order of a depth-first walk; NULL without memory. */
static const uint32_t *walk_order(const namer *n)
{
    const kiln_scene *scene = n->scene;
    uint32_t *sizes = kiln_alloc_zeroed(&n->ctx->scratch, scene->node_count, sizeof *sizes);
    uint32_t *next =
        kiln_alloc_zeroed(&n->ctx->scratch, (size_t)scene->node_count + 1, sizeof *next);
    uint32_t *order = kiln_alloc(&n->ctx->scratch, scene->node_count, sizeof *order);
    if (!sizes || !next || !order) {
        return NULL;
    }
    for (uint32_t i = scene->node_count; i-- > 0;) {
        sizes[i]++;
        if (scene->nodes[i].parent != KILN_NONE) {
            sizes[scene->nodes[i].parent] += sizes[i];
        }
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        uint32_t *place =
            &next[scene->nodes[i].parent == KILN_NONE ? scene->node_count : scene->nodes[i].parent];
        order[*place] = i;
        next[i] = *place + 1;
        *place += sizes[i];
    }
    return order;
}

static bool rename_node(namer *n, kiln_node *node)
{
    const char *name = *node->name ? unique_name(n, node->name) : node->name;
    if (!name || name == node->name) {
        return name != NULL;
    }
    char *copy = kiln_scene_alloc(n->scene, strlen(name) + 1, 1);
    node->name = copy ? memcpy(copy, name, strlen(name) + 1) : node->name;
    return copy != NULL;
}

/* Each primitive takes its mesh's name. A lone one is the node itself, whose own name wins. */
static bool name_primitives(namer *n, uint32_t node)
{
    kiln_scene *scene = n->scene;
    uint32_t index = scene->nodes[node].mesh;
    const kiln_mesh *mesh = &scene->meshes[index];
    const char *wanted =
        *mesh->name ? mesh->name : kiln_format_text(&n->ctx->scratch, "mesh_%u", index);
    bool is_split = mesh->morph_count && mesh->primitive_count > 1;
    n->first_parts[node] = is_split ? scene->node_count : 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const char *name = wanted ? unique_name(n, wanted) : NULL;
        uint32_t part = name && is_split ? kiln_add_node(scene, name, node) : node;
        if (!name || part == KILN_NONE) {
            return false;
        }
        scene->nodes[part].mesh = index;
        if (!*scene->nodes[node].name && mesh->primitive_count == 1 && *mesh->name &&
            name == wanted) {
            scene->nodes[node].name = name;
        }
    }
    return true;
}

static bool share_morph_tracks(const namer *n, uint32_t clip)
{
    kiln_scene *scene = n->scene;
    for (uint32_t i = 0, count = scene->clips[clip].track_count; i < count; i++) {
        kiln_track track = scene->clips[clip].tracks[i];
        uint32_t first = n->first_parts[track.node];
        if (track.property != KILN_MORPH_WEIGHTS || !first) {
            continue;
        }
        uint32_t parts = scene->meshes[scene->nodes[track.node].mesh].primitive_count;
        scene->clips[clip].tracks[i].node = first;
        for (track.node = first + 1; track.node < first + parts; track.node++) {
            if (kiln_add_track(scene, clip, &track) == KILN_NONE) {
                return false;
            }
        }
    }
    return true;
}

bool name_as_gltf_loader(kiln_context *ctx, kiln_scene *scene)
{
    uint32_t count = scene->node_count;
    namer n = {.ctx = ctx,
               .scene = scene,
               .first_parts = kiln_alloc_zeroed(&ctx->scratch, count, sizeof *n.first_parts)};
    const uint32_t *order = walk_order(&n);
    bool ok = n.first_parts && order;
    if (ok && scene->subscene_count && *scene->subscenes[0].name) {
        ok = unique_name(&n, scene->subscenes[0].name);
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = rename_node(&n, &scene->nodes[order[i]]);
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = scene->nodes[order[i]].mesh == KILN_NONE || name_primitives(&n, order[i]);
    }
    for (uint32_t clip = 0; ok && clip < scene->clip_count; clip++) {
        ok = share_morph_tracks(&n, clip);
    }
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        scene->meshes[i].primitive_count = scene->meshes[i].primitive_count > 0;
    }
    return ok;
}
