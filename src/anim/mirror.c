/* Mirroring a clip. Every node takes the motion of its twin on the other side, reflected in the
 * plane between the two. With each node's axes measured against the body, that is a fixed change of
 * every key, so the keys keep their times. */
#include "anim/editing.h"
#include "anim/humanoid/body.h"
#include "base/table.h"
#include "scene/space.h"
#include "scene/store.h"

enum { MAX_SIBLINGS_COMPARED = 64 };

static const kiln_vec3 REFLECTION = {-1, 1, 1};

typedef struct mirror {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_body body;
    kiln_world *rest;
    kiln_quat heading; /* from a space whose X axis is reflected, to the scene's */
    kiln_quat *frames; /* by node: likewise, to the node's own space */
    uint32_t *twins;   /* a node on the midline is its own; KILN_NONE if it has none */
    uint32_t *first_children, *next_siblings;
    bool *is_in_moved_tree;
} mirror;

static uint32_t side_of(const char *name)
{
    uint32_t side = kiln_joint_words(name) & KILN_WORDS_SIDE;
    return side == KILN_WORDS_SIDE ? 0 : side;
}

/* Equal for a name and, with `flipped`, for its twin. NULL without memory. */
static const char *key_of(kiln_arena *arena, uint32_t parent, const char *name, bool flipped)
{
    const char *rest = kiln_name_without_side(arena, name);
    uint32_t side = side_of(name);
    return rest ? kiln_format_text(arena, "%u %u %s", parent,
                                   flipped && side ? side ^ KILN_WORDS_SIDE : side, rest)
                : NULL;
}

static kiln_vec3 offset_of(const mirror *m, uint32_t node)
{
    uint32_t parent = m->scene->nodes[node].parent;
    if (parent == KILN_NONE) {
        return kiln_unrotate(m->heading, kiln_world_position(&m->rest[node]));
    }
    kiln_vec3 offset =
        kiln_subtract(kiln_world_position(&m->rest[node]), kiln_world_position(&m->rest[parent]));
    return kiln_unrotate(kiln_quat_multiply(m->rest[parent].rotation, m->frames[parent]), offset);
}

static kiln_vec3 reflected(kiln_vec3 v)
{
    return (kiln_vec3){-v.x, v.y, v.z};
}

/* The child of `parent` that lies where the node's mirror image does; or KILN_NONE. */
static uint32_t twin_by_position(const mirror *m, uint32_t node, uint32_t parent)
{
    kiln_vec3 wanted = reflected(offset_of(m, node));
    double nearest = 0.1 * kiln_length(wanted) + 1e-9;
    uint32_t best = KILN_NONE;
    size_t seen = 0;
    for (uint32_t n = m->first_children[parent]; n != KILN_NONE && seen++ < MAX_SIBLINGS_COMPARED;
         n = m->next_siblings[n]) {
        double gap = kiln_length(kiln_subtract(offset_of(m, n), wanted));
        if (m->twins[n] == KILN_NONE && (gap < nearest || (gap == nearest && n == node))) {
            nearest = gap;
            best = n;
        }
    }
    return best;
}

static void pair(const mirror *m, uint32_t a, uint32_t b)
{
    if (a != KILN_NONE && b != KILN_NONE && m->twins[a] == KILN_NONE && m->twins[b] == KILN_NONE) {
        m->twins[a] = b;
        m->twins[b] = a;
    }
}

/* Pairs a humanoid's bones, and the joints between them. */
static void pair_bones(const mirror *m)
{
    const kiln_node *nodes = m->scene->nodes;
    for (size_t bone = 0; m->body.found && bone < KILN_BONE_RIGHT_SHOULDER; bone++) {
        uint32_t a = m->body.joints[bone];
        uint32_t b = m->body.joints[kiln_on_side(bone, bone >= KILN_BONE_LEFT_SHOULDER)];
        for (; a != KILN_NONE && b != KILN_NONE && m->twins[a] == KILN_NONE;
             a = nodes[a].parent, b = nodes[b].parent) {
            pair(m, a, b);
        }
    }
}

static bool pair_nodes(const mirror *m)
{
    const kiln_scene *scene = m->scene;
    kiln_arena *scratch = &m->ctx->scratch;
    kiln_table by_key = {0};
    for (uint32_t n = scene->node_count; n-- > 0;) {
        const kiln_node *node = &scene->nodes[n];
        const char *key =
            m->is_in_moved_tree[n] ? key_of(scratch, node->parent, node->name, false) : "";
        uint32_t *slot = key ? kiln_table_at(scratch, &by_key, kiln_span_of(key)) : NULL;
        if (!slot) {
            return false;
        }
        *slot = n;
    }
    pair_bones(m);
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const kiln_node *node = &scene->nodes[n];
        uint32_t parent = node->parent == KILN_NONE ? KILN_NONE : m->twins[node->parent];
        if (!m->is_in_moved_tree[n] || m->twins[n] != KILN_NONE ||
            (parent == KILN_NONE && node->parent != KILN_NONE)) {
            continue;
        }
        const char *key = key_of(scratch, parent, node->name, true);
        if (!key) {
            return false;
        }
        uint32_t named = kiln_table_get(&by_key, kiln_span_of(key));
        pair(m, n, named != n && *node->name ? named : KILN_NONE);
        pair(m, n, parent == KILN_NONE ? KILN_NONE : twin_by_position(m, n, parent));
        pair(m, n, parent == node->parent && !side_of(node->name) ? n : KILN_NONE);
    }
    return true;
}

static bool survey(mirror *m, const kiln_clip *clip)
{
    const kiln_scene *scene = m->scene;
    kiln_arena *scratch = &m->ctx->scratch;
    uint32_t count = scene->node_count;
    m->rest = kiln_alloc(scratch, count, sizeof *m->rest);
    m->frames = kiln_alloc(scratch, count, sizeof *m->frames);
    m->twins = kiln_alloc(scratch, count, 3 * sizeof *m->twins);
    m->is_in_moved_tree = kiln_alloc_zeroed(scratch, count, sizeof *m->is_in_moved_tree);
    if (!m->rest || !m->frames || !m->twins || !m->is_in_moved_tree) {
        return false;
    }
    memset(m->twins, 0xFF, 3 * (size_t)count * sizeof *m->twins);
    m->first_children = m->twins + count;
    m->next_siblings = m->first_children + count;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        m->is_in_moved_tree[clip->tracks[i].node] = true;
    }
    for (uint32_t n = count; n-- > 0;) {
        uint32_t parent = scene->nodes[n].parent;
        if (parent != KILN_NONE) {
            m->is_in_moved_tree[parent] |= m->is_in_moved_tree[n];
            m->next_siblings[n] = m->first_children[parent];
            m->first_children[parent] = n;
        }
    }
    uint32_t root = clip->tracks[clip->track_count / 2].node;
    while (scene->nodes[root].parent != KILN_NONE) {
        root = scene->nodes[root].parent;
    }
    if (!kiln_find_body(scratch, scene, root, NULL, &m->body)) {
        return false;
    }
    m->heading = m->body.found ? m->body.heading
                               : kiln_quat_of_axes(kiln_axis_vector(scene->space.right),
                                                   kiln_axis_vector(scene->space.up));
    for (uint32_t n = 0; n < count; n++) {
        uint32_t parent = scene->nodes[n].parent;
        m->is_in_moved_tree[n] |=
            parent == KILN_NONE ? side_of(scene->nodes[n].name) != 0 : m->is_in_moved_tree[parent];
        kiln_update_world(m->rest, scene, NULL, n, 0);
        bool is_measured = false;
        for (size_t bone = 0; m->body.found && bone <= KILN_BONES_PER_SIDE;
             bone += KILN_BONES_PER_SIDE) {
            is_measured |= kiln_is_within(&m->body, n, m->body.joints[KILN_BONE_HIPS]) ||
                           kiln_is_within(&m->body, n, m->body.joints[KILN_BONE_LEFT_FOOT + bone]);
        }
        m->frames[n] =
            is_measured ? m->body.frames[n] : kiln_quat_relative(m->rest[n].rotation, m->heading);
    }
    return pair_nodes(m);
}

/* What takes a twin's reflected space to the node's. For KILN_NONE, that is the scene's space. */
static kiln_quat frame_of(const mirror *m, uint32_t node)
{
    return node == KILN_NONE ? m->heading : m->frames[node];
}

static kiln_vec3 signs_of(const mirror *m, uint32_t node)
{
    return node == KILN_NONE ? (kiln_vec3){1, 1, 1} : m->rest[node].signs;
}

static kiln_vec3 times_each(kiln_vec3 a, kiln_vec3 b)
{
    return (kiln_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* The node's transform for one of its twin's. Translation and scale carry over as changes from the
 * rest pose, so that both sides keep their own lengths. */
static kiln_transform mirrored(const mirror *m, uint32_t node, const kiln_transform *given)
{
    uint32_t twin = m->twins[node];
    const kiln_node *own = &m->scene->nodes[node];
    const kiln_node *other = &m->scene->nodes[twin];
    kiln_transform result = own->transform;

    kiln_quat rotation =
        kiln_quat_mirrored(kiln_quat_of(given->rotation), signs_of(m, other->parent));
    rotation = kiln_quat_relative(frame_of(m, other->parent),
                                  kiln_quat_multiply(rotation, m->frames[twin]));
    rotation = kiln_quat_multiply(kiln_quat_mirrored(rotation, REFLECTION),
                                  kiln_quat_inverse(m->frames[node]));
    rotation = kiln_quat_multiply(frame_of(m, own->parent), rotation);
    kiln_quat_store(kiln_quat_mirrored(kiln_quat_normalized(rotation), signs_of(m, own->parent)),
                    result.rotation);

    kiln_vec3 change =
        kiln_subtract(kiln_vec3_of(given->translation), kiln_vec3_of(other->transform.translation));
    change = reflected(
        kiln_unrotate(frame_of(m, other->parent), times_each(change, signs_of(m, other->parent))));
    change =
        times_each(kiln_quat_rotate(frame_of(m, own->parent), change), signs_of(m, own->parent));
    kiln_vec3_store(kiln_add(kiln_vec3_of(result.translation), change), result.translation);

    for (size_t i = 0; i < 3; i++) {
        kiln_vec3 axis = kiln_unrotate(m->frames[node], (kiln_vec3){i == 0, i == 1, i == 2});
        axis = kiln_nearest_axis(kiln_quat_rotate(m->frames[twin], reflected(axis)));
        size_t from = (size_t)(fabs(axis.y) + 2 * fabs(axis.z));
        result.scale[i] *= other->transform.scale[from] != 0
                               ? given->scale[from] / other->transform.scale[from]
                               : 1;
    }
    return result;
}

/* A property that the twin leaves at rest takes a key if the rest pose is not symmetric. */
static bool add_mirrored_track(const mirror *m, uint32_t clip, uint32_t node,
                               kiln_property property, const kiln_track *given)
{
    size_t width = property == KILN_ROTATION ? 4 : 3;
    kiln_transform transform = m->scene->nodes[m->twins[node]].transform;
    kiln_transform result = mirrored(m, node, &transform);
    if (!given &&
        (property != KILN_ROTATION || m->scene->nodes[node].mesh != KILN_NONE ||
         kiln_quat_angle_between(kiln_quat_of(result.rotation),
                                 kiln_quat_of(m->scene->nodes[node].transform.rotation)) < 1e-4)) {
        return true;
    }
    kiln_track track =
        given ? *given : (kiln_track){.property = property, .key_count = 1, .times = &(float){0}};
    track.node = node;
    track.values = kiln_alloc(&m->ctx->scratch, track.key_count, width * sizeof(float));
    for (size_t key = 0; track.values && key < track.key_count; key++) {
        for (size_t i = 0; given && i < width; i++) {
            kiln_property_of(&transform, property)[i] = given->values[key * width + i];
        }
        result = mirrored(m, node, &transform);
        for (size_t i = 0; i < width; i++) {
            track.values[key * width + i] = (float)kiln_property_of(&result, property)[i];
        }
    }
    return track.values && kiln_append_track(m->ctx, m->scene, clip, &track);
}

/* Swaps the weights of morphs such as "blink_L" and "blink_R". */
static bool swap_morphs(const mirror *m, const kiln_track *track)
{
    kiln_arena *scratch = &m->ctx->scratch;
    const kiln_mesh *mesh = &m->scene->meshes[m->scene->nodes[track->node].mesh];
    kiln_table by_key = {0};
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        const char *own = key_of(scratch, 0, mesh->morphs[i].name, false);
        const char *wanted = key_of(scratch, 0, mesh->morphs[i].name, true);
        uint32_t *slot = own && wanted ? kiln_table_at(scratch, &by_key, kiln_span_of(own)) : NULL;
        if (!slot) {
            return false;
        }
        *slot = i;
        uint32_t twin = kiln_table_get(&by_key, kiln_span_of(wanted));
        for (size_t key = 0; twin != KILN_NONE && key < track->key_count; key++) {
            float *weights = track->values + key * mesh->morph_count;
            float weight = weights[i];
            weights[i] = weights[twin];
            weights[twin] = weight;
        }
    }
    return true;
}

/* The new tracks are appended, and then take the place of the old. */
static bool mirror_tracks(const mirror *m, uint32_t index)
{
    kiln_scene *scene = m->scene;
    kiln_clip *clip = &scene->clips[index];
    kiln_clip old = *clip;
    old.tracks =
        kiln_duplicate(&m->ctx->scratch, clip->tracks, clip->track_count, sizeof *old.tracks);
    const kiln_node_tracks *tracks =
        old.tracks ? kiln_index_tracks(&m->ctx->scratch, scene, &old) : NULL;
    bool ok = tracks != NULL;
    for (uint32_t n = 0; ok && n < scene->node_count; n++) {
        for (size_t property = 0; ok && m->twins[n] != KILN_NONE && property <= KILN_SCALE;
             property++) {
            ok = add_mirrored_track(m, index, n, (kiln_property)property,
                                    tracks[m->twins[n]].of[property]);
        }
    }
    for (uint32_t i = 0; ok && i < old.track_count; i++) {
        ok = old.tracks[i].property != KILN_MORPH_WEIGHTS || swap_morphs(m, &old.tracks[i]);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        bool is_replaced = i < old.track_count && track->property != KILN_MORPH_WEIGHTS &&
                           m->twins[track->node] != KILN_NONE;
        if (ok ? is_replaced : i >= old.track_count) {
            kiln_uncount_keys(scene, track->key_count);
        } else {
            clip->tracks[kept++] = *track;
        }
    }
    clip->track_count = kept;
    return ok;
}

bool kiln_mirror_clip(kiln_scene *scene, uint32_t clip, kiln_error *err)
{
    kiln_context ctx;
    mirror m = {.ctx = &ctx, .scene = scene};
    bool ok = kiln_start_edit(&ctx, scene, clip) &&
              (!scene->clips[clip].track_count ||
               (survey(&m, &scene->clips[clip]) && mirror_tracks(&m, clip)));
    return kiln_context_finish(&ctx, ok, err);
}
