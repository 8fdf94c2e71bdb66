/* Taking a clip's travel out of the hips, and perhaps giving it to a new joint above them. */
#include "process/editing.h"
#include "process/skeleton.h"
#include "scene/keys.h"
#include "scene/skinning.h"
#include "scene/store.h"

typedef struct mover {
    kiln_context *ctx;
    kiln_scene *scene;
    bool *is_joint;
    bool *is_trunk;
} mover;

typedef struct tree_travel {
    uint32_t clip;
    uint32_t root;
    kiln_vec3 travel;
} tree_travel;

/* Without a skin, whatever moves counts as a joint. */
static bool survey(mover *m)
{
    const kiln_scene *scene = m->scene;
    m->is_joint = kiln_skin_joints(&m->ctx->scratch, scene);
    for (uint32_t c = 0; m->is_joint && !scene->skin_count && c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            m->is_joint[scene->clips[c].tracks[i].node] |=
                scene->clips[c].tracks[i].property != KILN_MORPH_WEIGHTS;
        }
    }
    m->is_trunk = m->is_joint ? kiln_find_trunks(&m->ctx->scratch, scene, m->is_joint) : NULL;
    return m->is_trunk != NULL;
}

static uint32_t root_of(const kiln_scene *scene, uint32_t node)
{
    while (scene->nodes[node].parent != KILN_NONE) {
        node = scene->nodes[node].parent;
    }
    return node;
}

/* The matrix above a node as the clip starts. */
static kiln_matrix space_of(const kiln_scene *scene, const kiln_node_tracks *tracks, uint32_t node)
{
    kiln_matrix world = kiln_matrix_identity();
    for (node = scene->nodes[node].parent; node != KILN_NONE; node = scene->nodes[node].parent) {
        kiln_transform transform = kiln_sample_node(&scene->nodes[node], &tracks[node], 0);
        kiln_matrix local = kiln_matrix_of_transform(&transform);
        world = kiln_matrix_multiply(&local, &world);
    }
    return world;
}

static kiln_vec3 to_local(const kiln_matrix *space, kiln_vec3 travel)
{
    kiln_matrix undo = kiln_matrix_inverse(space);
    return kiln_apply_to_vector(&undo, travel);
}

/* Adds a steady move by `shift` over the clip. The track first gets keys at both ends of it. */
static bool add_drift(mover *m, kiln_track *track, kiln_vec3 shift, double duration)
{
    kiln_key_list keys;
    bool ok = kiln_start_keys(&keys, m->ctx, m->scene, track) &&
              (track->times[0] <= 0 || kiln_put_key(&keys, 0, track->values));
    for (size_t i = 0; ok && i < track->key_count; i++) {
        ok = kiln_put_key(&keys, track->times[i], track->values + 3 * i);
    }
    ok = ok && (track->times[track->key_count - 1] >= duration ||
                kiln_put_sample(&keys, duration, track, duration));
    for (size_t i = 0; ok && i < keys.times.count; i++) {
        float *value = keys.values.items + 3 * i;
        kiln_vec3_store_floats(kiln_add(kiln_vec3_of_floats(value),
                                        kiln_scaled(shift, keys.times.items[i] / duration)),
                               value);
    }
    return ok && kiln_finish_keys(&keys, track);
}

/* Removes the travel of each trunk node, and adds it up in `travels`, by the root of its tree. */
static bool take_travel(mover *m, uint32_t clip, const kiln_node_tracks *tracks, kiln_vec3 *travels)
{
    const kiln_scene *scene = m->scene;
    kiln_vec3 up = kiln_axis_vector(scene->space.up);
    double duration = kiln_clip_duration(&scene->clips[clip]);
    for (uint32_t n = 0; duration > 0 && n < scene->node_count; n++) {
        kiln_track *track = m->is_trunk[n] ? tracks[n].of[KILN_TRANSLATION] : NULL;
        if (!track) {
            continue;
        }
        kiln_matrix space = space_of(scene, tracks, n);
        kiln_vec3 end = kiln_vec3_of_floats(track->values + 3 * ((size_t)track->key_count - 1));
        kiln_vec3 travel =
            kiln_apply_to_vector(&space, kiln_subtract(end, kiln_vec3_of_floats(track->values)));
        travel = kiln_subtract(travel, kiln_scaled(up, kiln_dot(travel, up)));
        if (kiln_length(travel) > 0 &&
            !add_drift(m, track, to_local(&space, kiln_scaled(travel, -1)), duration)) {
            return false;
        }
        uint32_t root = root_of(scene, n);
        travels[root] = kiln_add(travels[root], travel);
    }
    return true;
}

static void shift_index(uint32_t *index, uint32_t from)
{
    *index += *index != KILN_NONE && *index >= from;
}

/* Puts a new node at the index of a root, with that root as its child. */
static bool insert_above(mover *m, uint32_t root, const char *name)
{
    kiln_scene *scene = m->scene;
    uint32_t last = KILN_NONE;
    if (!kiln_append_node(m->ctx, scene, name, KILN_NONE, &last)) {
        return false;
    }
    kiln_node added = scene->nodes[last];
    memmove(scene->nodes + root + 1, scene->nodes + root, (last - root) * sizeof *scene->nodes);
    scene->nodes[root] = added;
    for (uint32_t n = root + 1; n <= last; n++) {
        shift_index(&scene->nodes[n].parent, root);
    }
    scene->nodes[root + 1].parent = root;
    for (uint32_t s = 0; s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            shift_index(&scene->skins[s].joints[i], root);
        }
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            shift_index(&scene->clips[c].tracks[i].node, root);
        }
    }
    return true;
}

/* The joint holds no weights, and is bound where the skin's first joint is. */
static bool join_skin(kiln_scene *scene, kiln_skin *skin, uint32_t joint)
{
    size_t count = skin->joint_count;
    kiln_skin longer = {skin->name, skin->joint_count + 1,
                        kiln_scene_alloc(scene, count + 1, sizeof *skin->joints),
                        kiln_scene_alloc(scene, count + 1, sizeof *skin->inverse_binds),
                        kiln_scene_alloc(scene, count + 1, sizeof(char *))};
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
static bool give_travel(mover *m, uint32_t clip, uint32_t joint, kiln_vec3 travel)
{
    float times[] = {0, (float)kiln_clip_duration(&m->scene->clips[clip])};
    float values[6] = {0};
    kiln_vec3_store_floats(travel, values + 3);
    return kiln_append_track(
        m->ctx, m->scene, clip,
        &(kiln_track){joint, KILN_TRANSLATION, KILN_LINEAR, times[1] > 0 ? 2 : 1, times, values});
}

static bool add_roots(mover *m, const tree_travel *travels, size_t count)
{
    kiln_scene *scene = m->scene;
    bool is_taken = false;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        is_taken = is_taken || kiln_span_is_loosely(kiln_span_of(scene->nodes[n].name), "Root");
    }
    /* From the last node back, so that the indices of those still to come stay as they are. */
    for (uint32_t root = scene->node_count; root-- > 0;) {
        if (!m->is_trunk[root] || scene->nodes[root].parent != KILN_NONE) {
            continue;
        }
        bool ok = insert_above(m, root, is_taken ? "RootMotion" : "Root");
        for (uint32_t s = 0; ok && s < scene->skin_count; s++) {
            ok = root_of(scene, scene->skins[s].joints[0]) != root ||
                 join_skin(scene, &scene->skins[s], root);
        }
        for (size_t i = 0; ok && i < count; i++) {
            ok =
                travels[i].root != root || give_travel(m, travels[i].clip, root, travels[i].travel);
        }
        if (!ok) {
            return false;
        }
    }
    return true;
}

static bool move_travel(mover *m, kiln_root_motion mode)
{
    const kiln_scene *scene = m->scene;
    KILN_LIST(tree_travel) travels = {0};
    bool ok = survey(m);
    for (uint32_t c = 0; ok && c < scene->clip_count; c++) {
        kiln_arena arena = {.budget = m->ctx->scratch.budget};
        const kiln_node_tracks *tracks = kiln_index_tracks(&arena, scene, &scene->clips[c]);
        kiln_vec3 *by_root = kiln_alloc_zeroed(&arena, scene->node_count, sizeof *by_root);
        ok = tracks && by_root && take_travel(m, c, tracks, by_root);
        for (uint32_t n = 0; ok && n < scene->node_count; n++) {
            ok = !m->is_trunk[n] || scene->nodes[n].parent != KILN_NONE ||
                 KILN_APPEND(&m->ctx->scratch, &travels, (tree_travel){c, n, by_root[n]});
        }
        kiln_arena_free(&arena);
    }
    return ok && (mode != KILN_ROOT_MOTION_ROOT || add_roots(m, travels.items, travels.count));
}

bool kiln_set_root_motion(kiln_scene *scene, kiln_root_motion mode, kiln_error *err)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "<scene>", scene);
    bool ok =
        mode == KILN_ROOT_MOTION_KEEP || move_travel(&(mover){.ctx = &ctx, .scene = scene}, mode);
    return kiln_context_finish(&ctx, ok, err);
}
