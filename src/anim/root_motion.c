/* Root motion: removing a clip's travel from the hips, or moving it to a new joint above them. The
 * work for a clip is in proportion to its tracks, and to those that it gains. */
#include "anim/root_motion.h"

#include "anim/skeleton.h"
#include "base/table.h"
#include "scene/references.h"
#include "scene/skins.h"
#include "scene/store.h"

typedef kiln_root_extractor extractor;

/* One new joint's motion in one clip. */
typedef struct root_motion {
    uint32_t clip;
    uint32_t root;
    float duration;
    const kiln_root_keys *keys; /* NULL if the clip does not move that tree */
} root_motion;

static bool allocate(extractor *m)
{
    kiln_arena *scratch = &m->ctx->scratch;
    size_t count = m->scene->node_count;
    m->is_joint = kiln_joints_or_moved_nodes(scratch, m->scene);
    m->in_root_chain = m->is_joint ? kiln_find_root_chains(scratch, m->scene, m->is_joint) : NULL;
    m->hips = kiln_alloc_zeroed(scratch, count, 5 * sizeof(uint32_t));
    m->tracks = kiln_alloc_zeroed(scratch, count, sizeof *m->tracks);
    m->keys = kiln_alloc_zeroed(scratch, count, sizeof(kiln_root_keys *));
    m->removed = kiln_alloc(scratch, count, sizeof *m->removed);
    m->is_end = kiln_alloc(scratch, count, sizeof *m->is_end);
    m->worlds[0] = kiln_alloc(scratch, count, 2 * sizeof(kiln_matrix));
    if (!m->in_root_chain || !m->hips || !m->tracks || !m->keys || !m->removed || !m->is_end ||
        !m->worlds[0]) {
        return false;
    }
    m->roots = m->hips + count;
    m->first_children = m->roots + count;
    m->next_siblings = m->first_children + count;
    m->listed_in = m->next_siblings + count;
    m->worlds[1] = m->worlds[0] + count;
    return true;
}

static void find_bodies(const extractor *m)
{
    const kiln_scene *scene = m->scene;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        m->roots[n] = scene->nodes[n].parent == KILN_NONE ? n : m->roots[scene->nodes[n].parent];
        m->first_children[n] = KILN_NONE;
    }
    for (uint32_t n = scene->node_count; n-- > 0;) {
        uint32_t parent = scene->nodes[n].parent;
        m->hips[n] = m->hips[n] > n ? m->hips[n] : n;
        if (parent != KILN_NONE) {
            m->next_siblings[n] = m->first_children[parent];
            m->first_children[parent] = n;
            m->hips[parent] = m->in_root_chain[n] ? m->hips[n] : m->hips[parent];
        }
    }
}

bool kiln_property_changes(const extractor *m, uint32_t node, kiln_property property)
{
    const kiln_track *track = m->tracks[node].of[property];
    return track && !kiln_track_is_constant(m->scene, track);
}

kiln_track *kiln_require_track(extractor *m, uint32_t node, kiln_property property)
{
    if (m->tracks[node].of[property]) {
        return m->tracks[node].of[property];
    }
    const kiln_clip *clip = &m->scene->clips[m->clip];
    const kiln_track *before = clip->tracks;
    float rest[4] = {0};
    for (size_t i = 0; i < (property == KILN_ROTATION ? 4 : 3); i++) {
        rest[i] = (float)kiln_property_of(&m->scene->nodes[node].transform, property)[i];
    }
    if (!kiln_append_track(m->ctx, m->scene, m->clip,
                           &(kiln_track){node, property, KILN_LINEAR, 1, &(float){0}, rest})) {
        return NULL;
    }
    if (clip->tracks != before) {
        kiln_enter_tracks(m->tracks, clip);
    }
    return m->tracks[node].of[property] = &clip->tracks[clip->track_count - 1];
}

bool kiln_follows_hips(const extractor *m, uint32_t node)
{
    if (m->mode == KILN_ROOT_MOTION_ROOT) {
        return m->scene->nodes[node].skin == KILN_NONE || m->first_children[node] != KILN_NONE;
    }
    return m->is_joint[node] && !m->in_root_chain[node] &&
           kiln_property_changes(m, node, KILN_TRANSLATION);
}

static bool list_chain(extractor *m, uint32_t node)
{
    for (; node != KILN_NONE && m->in_root_chain[node] && m->listed_in[node] != m->clip + 1;
         node = m->scene->nodes[node].parent) {
        m->listed_in[node] = m->clip + 1;
        if (!KILN_APPEND(&m->arena, &m->chains, node)) {
            return false;
        }
    }
    return true;
}

static bool extract_from_clip(extractor *m, uint32_t index)
{
    const kiln_clip *clip = &m->scene->clips[index];
    m->clip = index;
    m->duration = kiln_clip_duration(clip);
    m->arena = (kiln_arena){.budget = m->ctx->scratch.budget};
    m->chains = (kiln_node_list){0};
    kiln_enter_tracks(m->tracks, clip);
    bool ok = kiln_report_progress(m->ctx, "root motion", (double)index / m->scene->clip_count);
    for (uint32_t i = 0; ok && i < clip->track_count; i++) {
        ok = list_chain(m, clip->tracks[i].node) &&
             list_chain(m, m->hips[m->roots[clip->tracks[i].node]]);
    }
    m->chains.count = kiln_sort_unique_nodes(m->chains.items, m->chains.count);
    ok = ok && (m->follows_path ? kiln_remove_paths(m) : kiln_remove_straight_travel(m));
    kiln_clear_tracks(m->tracks, clip);
    kiln_arena_free(&m->arena);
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
static bool add_root_tracks(const extractor *m, const root_motion *motion, uint32_t joint)
{
    float times[] = {0, motion->duration};
    float origin[6] = {0};
    float no_rotation[] = {0, 0, 0, 1};
    kiln_root_keys keys = {
        {joint, KILN_TRANSLATION, KILN_LINEAR, times[1] > 0 ? 2 : 1, times, origin},
        {joint, KILN_ROTATION, KILN_LINEAR, 1, times, no_rotation}};
    keys = motion->keys ? *motion->keys : keys;
    keys.translation.node = keys.rotation.node = joint;
    return kiln_append_track(m->ctx, m->scene, motion->clip, &keys.translation) &&
           (!m->follows_path || kiln_append_track(m->ctx, m->scene, motion->clip, &keys.rotation));
}

static bool add_roots(extractor *m, const root_motion *motions, size_t count)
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
        ok = add_root_tracks(m, &motions[i], remap[motions[i].root] - 1);
    }
    return ok;
}

static bool extract(extractor *m)
{
    const kiln_scene *scene = m->scene;
    kiln_arena *scratch = &m->ctx->scratch;
    kiln_node_list roots = {0};
    KILN_LIST(root_motion) motions = {0};
    if (!allocate(m)) {
        return false;
    }
    find_bodies(m);
    bool ok = true;
    for (uint32_t n = 0; ok && m->mode == KILN_ROOT_MOTION_ROOT && n < scene->node_count; n++) {
        ok = !needs_root(m, n) || KILN_APPEND(scratch, &roots, n);
    }
    uint64_t new_tracks = (uint64_t)roots.count * scene->clip_count;
    ok = ok && kiln_check_key_limit(m->ctx, scene,
                                    (size_t)(new_tracks < UINT32_MAX ? new_tracks : UINT32_MAX));
    for (uint32_t clip = 0; ok && clip < scene->clip_count; clip++) {
        ok = extract_from_clip(m, clip);
        for (size_t i = 0; ok && i < roots.count; i++) {
            uint32_t root = roots.items[i];
            ok = KILN_APPEND(scratch, &motions,
                             (root_motion){clip, root, (float)m->duration, m->keys[root]});
            m->keys[root] = NULL;
        }
    }
    return ok && (m->mode != KILN_ROOT_MOTION_ROOT || add_roots(m, motions.items, motions.count));
}

static bool set_root_motion(kiln_scene *scene, kiln_root_motion mode, bool follows_path,
                            kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok = true;
    if ((unsigned)mode > KILN_ROOT_MOTION_ROOT) {
        ok = kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                       "the mode must be one of kiln_root_motion");
    } else if (mode != KILN_ROOT_MOTION_KEEP) {
        ok = extract(
            &(extractor){.ctx = &ctx, .scene = scene, .mode = mode, .follows_path = follows_path});
    }
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_set_root_motion(kiln_scene *scene, kiln_root_motion mode, kiln_error *err)
{
    return set_root_motion(scene, mode, false, err);
}

bool kiln_set_root_path(kiln_scene *scene, kiln_root_motion mode, kiln_error *err)
{
    return set_root_motion(scene, mode, true, err);
}
