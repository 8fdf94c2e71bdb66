/* Root motion: removing a clip's travel from the hips, or moving it to a new joint above them. */
#include "anim/editing.h"
#include "anim/keys.h"
#include "anim/skeleton.h"
#include "base/table.h"
#include "scene/references.h"
#include "scene/skins.h"
#include "scene/space.h"
#include "scene/store.h"

static const double MIN_TRAVEL = 1e-7; /* metres; less is rounding */

typedef struct extractor {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_root_motion mode;
    bool *is_joint;
    bool *in_root_chain;
    uint32_t *hips;  /* by node of a root chain: the lowest node of that chain */
    uint32_t *roots; /* by node */
    bool *has_child;
} extractor;

/* One clip, while its travel is removed. Each array is by node, and its lengths are the world's.
 */
typedef struct clip_travel {
    uint32_t clip;
    double duration;
    kiln_arena arena;
    kiln_node_tracks *tracks;
    kiln_vec3 *removed;     /* from the node and its ancestors */
    bool *is_end;           /* the node's descendants need no change */
    kiln_matrix *worlds[2]; /* at the start and the end, for the nodes that are no end */
} clip_travel;

typedef struct tree_travel {
    uint32_t clip;
    float duration;
    uint32_t root;
    kiln_vec3 travel;
} tree_travel;

/* Without a skin, whatever moves counts as a joint. */
static bool find_bodies(extractor *m)
{
    const kiln_scene *scene = m->scene;
    m->is_joint = kiln_skin_joints(&m->ctx->scratch, scene);
    for (uint32_t c = 0; m->is_joint && !scene->skin_count && c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            m->is_joint[scene->clips[c].tracks[i].node] |=
                scene->clips[c].tracks[i].property != KILN_MORPH_WEIGHTS;
        }
    }
    m->in_root_chain =
        m->is_joint ? kiln_find_root_chains(&m->ctx->scratch, scene, m->is_joint) : NULL;
    m->hips = kiln_alloc_zeroed(&m->ctx->scratch, scene->node_count, sizeof *m->hips);
    m->has_child = kiln_alloc_zeroed(&m->ctx->scratch, scene->node_count, sizeof *m->has_child);
    m->roots = kiln_alloc(&m->ctx->scratch, scene->node_count, sizeof *m->roots);
    if (!m->in_root_chain || !m->hips || !m->has_child || !m->roots) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        m->roots[n] = scene->nodes[n].parent == KILN_NONE ? n : m->roots[scene->nodes[n].parent];
    }
    for (uint32_t n = scene->node_count; n-- > 0;) {
        uint32_t parent = scene->nodes[n].parent;
        m->hips[n] = m->hips[n] > n ? m->hips[n] : n;
        if (parent != KILN_NONE) {
            m->has_child[parent] = true;
            m->hips[parent] = m->in_root_chain[n] ? m->hips[n] : m->hips[parent];
        }
    }
    return true;
}

/* At the clip's start or end. `known` is above the node and has its `worlds`, or is KILN_NONE. */
static kiln_matrix world_at(const extractor *m, const clip_travel *c, uint32_t node, uint32_t known,
                            bool at_end)
{
    const kiln_node *nodes = m->scene->nodes;
    kiln_matrix world = kiln_matrix_identity();
    for (; node != known; node = nodes[node].parent) {
        kiln_transform transform =
            kiln_sample_node(&nodes[node], &c->tracks[node], at_end ? c->duration : 0);
        kiln_matrix local = kiln_matrix_of_transform(&transform);
        world = kiln_matrix_multiply(&local, &world);
    }
    return known == KILN_NONE ? world : kiln_matrix_multiply(&c->worlds[at_end][known], &world);
}

static bool moves(const extractor *m, const clip_travel *c, uint32_t node, kiln_property property)
{
    const kiln_track *track = c->tracks[node].of[property];
    return track && !kiln_track_is_constant(m->scene, track);
}

/* Adds a steady move by `shift` over the clip. The track first gets keys at both ends of it. To
 * cancel a new joint's steady move, steps become lines with a jump between them. */
static bool add_drift(extractor *m, kiln_track *track, kiln_vec3 shift, double duration)
{
    bool splits = track->interpolation == KILN_STEP && m->mode == KILN_ROOT_MOTION_ROOT;
    kiln_key_list keys;
    bool ok = kiln_start_keys(&keys, m->ctx, m->scene, track) &&
              (track->times[0] <= 0 || kiln_put_key(&keys, 0, track->values));
    for (size_t i = 0; ok && i < track->key_count; i++) {
        float before = nextafterf(track->times[i], 0);
        ok = (!splits || !i || before <= track->times[i - 1] ||
              kiln_put_key(&keys, before, track->values + 3 * (i - 1))) &&
             kiln_put_key(&keys, track->times[i], track->values + 3 * i);
    }
    ok = ok && (track->times[track->key_count - 1] >= duration ||
                kiln_put_sample(&keys, duration, track, duration));
    for (size_t i = 0; ok && i < keys.times.count; i++) {
        float *value = keys.values.items + 3 * i;
        kiln_vec3_store_floats(kiln_add(kiln_vec3_of_floats(value),
                                        kiln_scaled(shift, keys.times.items[i] / duration)),
                               value);
    }
    ok = ok && kiln_finish_keys(&keys, track);
    track->interpolation = ok && splits ? KILN_LINEAR : track->interpolation;
    return ok;
}

/* Subtracts a world-space travel from a node whose ancestors do not rotate. */
static bool remove_travel(extractor *m, clip_travel *c, uint32_t node, kiln_vec3 travel)
{
    kiln_scene *scene = m->scene;
    if (kiln_length(travel) * scene->space.metres_per_unit <= MIN_TRAVEL) {
        return true;
    }
    kiln_track *track = c->tracks[node].of[KILN_TRANSLATION];
    if (!track) {
        float rest[3];
        kiln_vec3_store_floats(kiln_vec3_of(scene->nodes[node].transform.translation), rest);
        kiln_track still = {node, KILN_TRANSLATION, KILN_LINEAR, 1, &(float){0}, rest};
        const kiln_clip *clip = &scene->clips[c->clip];
        bool is_full = clip->track_count == scene->store->track_capacities.items[c->clip];
        if (!kiln_append_track(m->ctx, scene, c->clip, &still)) {
            return false;
        }
        track = &clip->tracks[clip->track_count - 1];
        for (kiln_track *each = is_full ? clip->tracks : track; each <= track; each++) {
            c->tracks[each->node].of[each->property] = each; /* a full list has moved */
        }
    }
    uint32_t parent = scene->nodes[node].parent;
    kiln_matrix space = parent == KILN_NONE ? kiln_matrix_identity() : c->worlds[0][parent];
    kiln_matrix inverse = kiln_matrix_inverse(&space);
    c->removed[node] = kiln_add(c->removed[node], travel);
    return add_drift(m, track, kiln_transform_vector(&inverse, kiln_scaled(travel, -1)),
                     c->duration);
}

/* Each node of a root chain loses its own travel. Below a node that rotates, a straight path would
 * curve, so that node loses all the remaining travel of the hips. */
static bool remove_from_root_chains(extractor *m, clip_travel *c)
{
    kiln_vec3 up = kiln_axis_vector(m->scene->space.up);
    bool ok = true;
    for (uint32_t n = 0; ok && n < m->scene->node_count; n++) {
        uint32_t parent = m->scene->nodes[n].parent;
        c->removed[n] = parent == KILN_NONE ? (kiln_vec3){0} : c->removed[parent];
        c->is_end[n] = !m->in_root_chain[n] || m->hips[n] == n || moves(m, c, n, KILN_ROTATION) ||
                       moves(m, c, n, KILN_SCALE);
        if (!m->in_root_chain[n] || (parent != KILN_NONE && c->is_end[parent])) {
            c->is_end[n] = true;
            continue;
        }
        uint32_t watched = c->is_end[n] ? m->hips[n] : n;
        kiln_matrix start = world_at(m, c, watched, parent, false);
        kiln_matrix end = world_at(m, c, watched, parent, true);
        kiln_vec3 travel = kiln_subtract(kiln_column(&end, 3), kiln_column(&start, 3));
        ok = remove_travel(m, c, n, kiln_subtract(travel, kiln_scaled(up, kiln_dot(travel, up))));
        c->worlds[0][n] = start;
        c->worlds[1][n] = world_at(m, c, n, parent, true);
    }
    return ok;
}

/* A new joint moves its whole tree, so branches above the hips must lose as much travel as the hips
 * did. In place, only joints that move with the body do so, such as IK targets.
 */
static bool remove_from_branches(extractor *m, clip_travel *c)
{
    const kiln_scene *scene = m->scene;
    bool ok = true;
    for (uint32_t n = 0; ok && n < scene->node_count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        if (parent == KILN_NONE || c->is_end[parent] || !c->is_end[n]) {
            continue;
        }
        bool has_root = m->mode == KILN_ROOT_MOTION_ROOT;
        bool follows =
            has_root ? scene->nodes[n].skin == KILN_NONE || m->has_child[n]
                     : m->is_joint[n] && !m->in_root_chain[n] && moves(m, c, n, KILN_TRANSLATION);
        uint32_t hips = m->hips[m->roots[n]];
        ok = !follows || (m->in_root_chain[n] && m->hips[n] == hips) ||
             remove_travel(m, c, n, kiln_subtract(c->removed[hips], c->removed[n]));
    }
    return ok;
}

static bool needs_root(const extractor *m, uint32_t node)
{
    return m->in_root_chain[node] && m->roots[node] == node;
}

/* Appends a node for each tree that needs a root joint, named from the last tree back. */
static bool append_roots(extractor *m)
{
    kiln_scene *scene = m->scene;
    kiln_arena *scratch = &m->ctx->scratch;
    kiln_table names = {0};
    const char *wanted = "Root";
    for (uint32_t n = 0; n < scene->node_count; n++) {
        kiln_span name = kiln_span_of(scene->nodes[n].name);
        wanted = kiln_span_is_nocase(name, "Root") ? "RootMotion" : wanted;
        if (kiln_span_starts(name, "Root") && kiln_table_get(&names, name) == KILN_NONE &&
            !kiln_unique_name(scratch, &names, name.data)) {
            return false;
        }
    }
    for (uint32_t n = scene->node_count; n-- > 0;) {
        const char *name = needs_root(m, n) ? kiln_unique_name(scratch, &names, wanted) : "";
        if (!name || (*name && !kiln_append_node(m->ctx, scene, name, KILN_NONE, &(uint32_t){0}))) {
            return false;
        }
    }
    return true;
}

/* Puts a new node just before each tree that needs a root joint, as its parent. Returns the new
 * index of each old node; or NULL, and then the scene is as it was. */
static const uint32_t *insert_roots(extractor *m)
{
    kiln_scene *scene = m->scene;
    uint32_t count = scene->node_count;
    uint32_t *remap = kiln_alloc(&m->ctx->scratch, 2 * (size_t)count, sizeof *remap);
    bool ok = remap && append_roots(m);
    for (uint32_t n = 0, next = 0, added = scene->node_count; ok && n < count; n++) {
        if (needs_root(m, n)) {
            remap[--added] = next++;
        }
        remap[n] = next++;
    }
    if (!ok || !kiln_move_elements(m->ctx, scene, KILN_ELEMENT_NODE, remap)) {
        scene->node_count = count;
        return NULL;
    }
    for (uint32_t n = 0; n < count; n++) {
        if (needs_root(m, n)) {
            scene->nodes[remap[n]].parent = remap[n] - 1;
        }
    }
    return remap;
}

/* The joint holds no weights, and is bound where the skin's first joint is. */
static bool add_to_skin(kiln_scene *scene, kiln_skin *skin, uint32_t joint)
{
    size_t count = skin->joint_count;
    kiln_skin longer = *skin;
    longer.joint_count++;
    longer.joints = kiln_scene_alloc(scene, count + 1, sizeof *skin->joints);
    longer.inverse_binds = kiln_scene_alloc(scene, count + 1, sizeof *skin->inverse_binds);
    longer.joint_names = kiln_scene_alloc(scene, count + 1, sizeof(char *));
    if (!longer.joints || !longer.inverse_binds || !longer.joint_names) {
        return false;
    }
    for (size_t i = 0; i <= count; i++) {
        longer.joints[i] = i < count ? skin->joints[i] : joint;
        longer.inverse_binds[i] = skin->inverse_binds[i < count ? i : 0];
        longer.joint_names[i] = i < count && skin->joint_names
                                    ? skin->joint_names[i]
                                    : scene->nodes[longer.joints[i]].name;
    }
    kiln_matrix first = kiln_rest_matrix(scene, skin->joints[0]);
    longer.inverse_binds[count] = kiln_matrix_multiply(&first, &skin->inverse_binds[0]);
    *skin = longer;
    return true;
}

/* A clip that does not travel gets a track too, so that playing it brings the joint back. */
static bool add_root_track(extractor *m, const tree_travel *tree, uint32_t joint)
{
    float times[] = {0, tree->duration};
    float values[6] = {0};
    kiln_vec3_store_floats(tree->travel, values + 3);
    return kiln_append_track(
        m->ctx, m->scene, tree->clip,
        &(kiln_track){joint, KILN_TRANSLATION, KILN_LINEAR, times[1] > 0 ? 2 : 1, times, values});
}

static bool add_roots(extractor *m, const tree_travel *travels, size_t count)
{
    kiln_scene *scene = m->scene;
    uint32_t *skin_roots = kiln_alloc(&m->ctx->scratch, scene->skin_count, sizeof *skin_roots);
    for (uint32_t s = 0; skin_roots && s < scene->skin_count; s++) {
        skin_roots[s] = m->roots[scene->skins[s].joints[0]];
    }
    const uint32_t *remap = skin_roots ? insert_roots(m) : NULL;
    bool ok = remap != NULL;
    for (uint32_t s = 0; ok && s < scene->skin_count; s++) {
        ok = !needs_root(m, skin_roots[s]) ||
             add_to_skin(scene, &scene->skins[s], remap[skin_roots[s]] - 1);
    }
    for (size_t i = count; ok && i-- > 0;) {
        ok = add_root_track(m, &travels[i], remap[travels[i].root] - 1);
    }
    return ok;
}

static bool move_travel(extractor *m)
{
    const kiln_scene *scene = m->scene;
    KILN_LIST(tree_travel) travels = {0};
    bool ok = find_bodies(m);
    for (uint32_t clip = 0; ok && clip < scene->clip_count; clip++) {
        clip_travel c = {.clip = clip,
                         .duration = kiln_clip_duration(&scene->clips[clip]),
                         .arena = {.budget = m->ctx->scratch.budget}};
        c.tracks = kiln_index_tracks(&c.arena, scene, &scene->clips[clip]);
        c.removed = kiln_alloc_zeroed(&c.arena, scene->node_count, sizeof *c.removed);
        c.is_end = kiln_alloc_zeroed(&c.arena, scene->node_count, sizeof *c.is_end);
        c.worlds[0] = kiln_alloc(&c.arena, scene->node_count, sizeof(kiln_matrix));
        c.worlds[1] = kiln_alloc(&c.arena, scene->node_count, sizeof(kiln_matrix));
        ok = kiln_report_progress(m->ctx, "root motion", (double)clip / scene->clip_count) &&
             c.tracks && c.removed && c.is_end && c.worlds[0] && c.worlds[1] &&
             remove_from_root_chains(m, &c) && remove_from_branches(m, &c);
        for (uint32_t n = 0; ok && m->mode == KILN_ROOT_MOTION_ROOT && n < scene->node_count; n++) {
            ok = !needs_root(m, n) ||
                 (kiln_check_key_limit(m->ctx, scene, travels.count) &&
                  KILN_APPEND(&m->ctx->scratch, &travels,
                              (tree_travel){clip, (float)c.duration, n, c.removed[m->hips[n]]}));
        }
        kiln_arena_free(&c.arena);
    }
    return ok && (m->mode != KILN_ROOT_MOTION_ROOT || add_roots(m, travels.items, travels.count));
}

bool kiln_set_root_motion(kiln_scene *scene, kiln_root_motion mode, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = ((unsigned)mode <= KILN_ROOT_MOTION_ROOT ||
               kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                         "the mode must be one of kiln_root_motion")) &&
              (mode == KILN_ROOT_MOTION_KEEP ||
               move_travel(&(extractor){.ctx = &ctx, .scene = scene, .mode = mode}));
    return kiln_context_finish(&ctx, ok, err);
}
