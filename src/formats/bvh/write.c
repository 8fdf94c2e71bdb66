/* Writing BVH. Its joints have no rotation or scale at rest, so the offsets are the rest pose in
 * world space, and each frame has how far a joint has rotated from there. */
#include "anim/euler.h"
#include "anim/frames.h"
#include "anim/rotations.h"
#include "anim/skeleton.h"
#include "base/encoding.h"
#include "formats/bvh/bvh.h"
#include "scene/store.h"

#include <meshkiln/pose.h>

enum { MIN_RATE = 24, MAX_INDENT = 64, POSED_NODE_COST = 256 };

static const double SCALE_TOLERANCE = 1e-3;
static const double POSITION_TOLERANCE = 1e-5; /* of the longest offset */

/* The first joint stands for the world. It is written only if the skeleton has several roots. */
typedef struct joint {
    uint32_t node;
    uint32_t parent, first_child, next_sibling; /* joints, or KILN_NONE */
    bool is_end_site;
    bool is_in_root_chain; /* the hips, or above them */
    bool has_position;
    kiln_vec3 offset;
    kiln_matrix inverse_rest;

    /* In the current frame. The rotation is from rest, in world space. */
    kiln_vec3 position;
    kiln_quat rotation;
    double angles[3];
} joint;

typedef struct bvh_writer {
    kiln_writer *writer;
    kiln_context *ctx;
    const kiln_scene *scene;
    kiln_pose *pose;
    uint32_t clip; /* or KILN_NONE */
    size_t frame_count;
    double rate;
    KILN_LIST(joint) joints;
    KILN_LIST(uint32_t) columns; /* the joints that have channels, in the file's order */
    uint32_t *joint_above;       /* by node: its own joint, or else that of its nearest ancestor */
    uint32_t root;
    kiln_table names;
    kiln_buffer text;
} bvh_writer;

static bool choose_clip(bvh_writer *w)
{
    const char *name = w->writer->opts->clip;
    w->clip = w->scene->clip_count ? 0 : KILN_NONE;
    w->clip = name ? kiln_find_clip(w->scene, name) : w->clip;
    return !name || w->clip != KILN_NONE ||
           kiln_fail(w->ctx, KILN_ERROR_INVALID, kiln_in_file(w->ctx->name),
                     "the scene has no clip \"%.200s\"", name);
}

/* Sparse keys get frames between them, because readers interpolate the angles. */
static bool choose_frames(bvh_writer *w)
{
    const kiln_clip *clip = w->clip == KILN_NONE ? &(kiln_clip){0} : &w->scene->clips[w->clip];
    kiln_frames frames = kiln_find_frames(clip);
    double subframes = ceil((double)MIN_RATE / frames.rate);
    w->rate = frames.rate * subframes;
    double count = 1 + (frames.count - 1) * subframes + nearbyint(frames.start * w->rate);
    double work = w->scene->node_count + (double)clip->pointer_track_count;
    uint64_t stored = 0;
    for (uint32_t i = 0; i < w->scene->node_count; i++) {
        work += kiln_node_morph_count(w->scene, i) / 16.0;
    }
    for (uint32_t i = 0; i < clip->track_count; i++) {
        stored += (uint64_t)clip->tracks[i].key_count * sizeof(float[4]);
    }
    if (count * (double)w->joints.count > (double)w->ctx->limits.keys) {
        return kiln_fail(w->ctx, KILN_ERROR_LIMIT, kiln_in_file(w->ctx->name),
                         "%.6g frames for every joint are past the limit on keys", count);
    }
    w->frame_count = (size_t)count;
    return kiln_check_expansion(w->ctx, kiln_in_file(w->ctx->name), "the frames",
                                (uint64_t)fmin(count * work * POSED_NODE_COST, 1e18), stored);
}

static bool add_joint(bvh_writer *w, uint32_t node, uint32_t parent)
{
    const kiln_matrix *rest = &w->pose->world[node];
    kiln_vec3 position = kiln_column(rest, 3);
    joint added = {
        .node = node,
        .parent = parent,
        .first_child = KILN_NONE,
        .offset = kiln_subtract(position, w->joints.items[parent].position),
        .inverse_rest = kiln_matrix_inverse(rest),
        .position = position,
    };
    w->joint_above[node] = (uint32_t)w->joints.count;
    return KILN_APPEND(&w->ctx->scratch, &w->joints, added);
}

/* The empty nodes below a joint belong to the skeleton too, as do all of a file that has no other
 * kind. */
static bool list_joints(bvh_writer *w, const bool *is_joint)
{
    const kiln_scene *scene = w->scene;
    const joint world = {.node = KILN_NONE,
                         .parent = KILN_NONE,
                         .first_child = KILN_NONE,
                         .rotation = KILN_NO_ROTATION};
    bool is_bare = !scene->mesh_count && !scene->camera_count && !scene->light_count &&
                   !scene->skin_count && !scene->clip_count;
    bool ok = KILN_APPEND(&w->ctx->scratch, &w->joints, world);
    for (uint32_t i = 0; ok && i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        uint32_t parent = node->parent == KILN_NONE ? 0 : w->joint_above[node->parent];
        bool is_empty =
            node->mesh == KILN_NONE && node->camera == KILN_NONE && node->light == KILN_NONE;
        w->joint_above[i] = parent;
        ok = !(is_joint[i] || is_bare || (is_empty && parent)) || add_joint(w, i, parent);
    }
    return ok && (w->joints.count > 1 ||
                  kiln_fail(w->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(w->ctx->name),
                            "the scene has no skin and nothing that moves, and BVH holds only a "
                            "skeleton and its motion"));
}

static void link_joints(bvh_writer *w, const bool *is_joint, const bool *is_moved)
{
    joint *joints = w->joints.items;
    for (uint32_t i = (uint32_t)w->joints.count - 1; i; i--) {
        joints[i].next_sibling = joints[joints[i].parent].first_child;
        joints[joints[i].parent].first_child = i;
    }
    for (uint32_t i = 1; i < w->joints.count; i++) {
        joint *each = &joints[i];
        bool is_only_child = each->parent && joints[each->parent].first_child == i &&
                             each->next_sibling == KILN_NONE;
        each->is_end_site = is_only_child && each->first_child == KILN_NONE &&
                            !is_joint[each->node] && !is_moved[each->node];
    }
    w->root = joints[joints->first_child].next_sibling == KILN_NONE ? joints->first_child : 0;
    joints[w->root].has_position = true;
    joints[w->root].is_in_root_chain = true;
}

static bool find_skeleton(bvh_writer *w)
{
    kiln_arena *scratch = &w->ctx->scratch;
    const bool *is_joint = kiln_joints_or_moved_nodes(scratch, w->scene);
    bool *is_moved = kiln_alloc_zeroed(scratch, w->scene->node_count, sizeof *is_moved);
    w->joint_above = kiln_alloc(scratch, w->scene->node_count, sizeof *w->joint_above);
    if (!is_joint || !is_moved || !w->joint_above || !list_joints(w, is_joint)) {
        return false;
    }
    const bool *in_root_chain = kiln_find_root_chains(scratch, w->scene, is_joint);
    if (!in_root_chain) {
        return false;
    }
    for (size_t i = 1; i < w->joints.count; i++) {
        w->joints.items[i].is_in_root_chain = in_root_chain[w->joints.items[i].node];
    }
    kiln_mark_moved_nodes(w->scene, is_moved);
    link_joints(w, is_joint, is_moved);
    return true;
}

/* Returns whether a joint is scaled or sheared, which BVH cannot show. */
static bool take_frame(bvh_writer *w, size_t frame)
{
    bool is_scaled = false;
    kiln_pose_sample(w->pose, w->clip, (double)frame / w->rate);
    for (size_t i = 1; i < w->joints.count; i++) {
        joint *each = &w->joints.items[i];
        const kiln_matrix *world = &w->pose->world[each->node];
        kiln_matrix change = kiln_matrix_multiply(world, &each->inverse_rest);
        kiln_transform parts;
        kiln_matrix_decompose(&change, &parts);
        each->position = kiln_column(world, 3);
        each->rotation = kiln_quat_normalized(kiln_quat_of(parts.rotation));
        for (size_t k = 0; k < 3; k++) {
            is_scaled |= fabs(parts.scale[k] - 1) > SCALE_TOLERANCE;
        }
    }
    return is_scaled;
}

static const joint *parent_of(const bvh_writer *w, const joint *child)
{
    return child->parent == KILN_NONE ? child : &w->joints.items[child->parent];
}

static kiln_vec3 local_position(const bvh_writer *w, const joint *child)
{
    const joint *parent = parent_of(w, child);
    return kiln_unrotate(parent->rotation, kiln_subtract(child->position, parent->position));
}

static void warn_of_loss(const bvh_writer *w, const char *what, size_t count)
{
    kiln_warn_about(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name), what, count,
                    "BVH has no place for %s, which is left out", what);
}

/* Only the joints that leave their offsets get position channels. */
static bool find_moving_joints(bvh_writer *w)
{
    double longest = 0;
    for (size_t i = 0; i < w->joints.count; i++) {
        longest = fmax(longest, i == w->root ? 0 : kiln_length(w->joints.items[i].offset));
    }
    bool is_scaled = false;
    for (size_t frame = 0; frame < w->frame_count; frame++) {
        is_scaled |= take_frame(w, frame);
        for (size_t i = 1; i < w->joints.count; i++) {
            joint *each = &w->joints.items[i];
            each->has_position |=
                kiln_length(kiln_subtract(local_position(w, each), each->offset)) >
                POSITION_TOLERANCE * longest;
            each->is_end_site &= !each->has_position;
        }
        if (!kiln_report_progress(w->ctx, "posing", (double)frame / (double)w->frame_count)) {
            return false;
        }
    }
    warn_of_loss(w, "a change in the scale of a joint", is_scaled);
    return true;
}

static bool warn_of_losses(const bvh_writer *w)
{
    const kiln_scene *scene = w->scene;
    warn_of_loss(w, "a mesh", scene->mesh_count);
    warn_of_loss(w, "a camera", scene->camera_count);
    warn_of_loss(w, "a light", scene->light_count);
    if (w->clip == KILN_NONE) {
        return true;
    }
    warn_of_loss(w, "a second clip", w->writer->opts->clip ? 0 : scene->clip_count - 1);
    bool *moves_joints = kiln_alloc_zeroed(&w->ctx->scratch, scene->node_count, sizeof(bool));
    if (!moves_joints) {
        return false;
    }
    for (uint32_t i = scene->node_count; i--;) {
        moves_joints[i] |= w->joints.items[w->joint_above[i]].node == i;
        if (scene->nodes[i].parent != KILN_NONE) {
            moves_joints[scene->nodes[i].parent] |= moves_joints[i];
        }
    }
    const kiln_clip *clip = &scene->clips[w->clip];
    size_t other_tracks = clip->pointer_track_count;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        other_tracks += track->property == KILN_MORPH_WEIGHTS || !moves_joints[track->node];
    }
    warn_of_loss(w, "a track that moves no joint", other_tracks);
    return true;
}

static bool put_number(bvh_writer *w, double value, double precision)
{
    float rounded = (float)(nearbyint(value / precision) * precision + 0.0);
    kiln_put_float(&w->text, rounded);
    return isfinite(rounded) ||
           kiln_fail(w->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(w->ctx->name),
                     "a joint is too far from the origin for a float");
}

/* Rounding to billionths drops the noise in numbers that should be zero. */
static bool put_position(bvh_writer *w, kiln_vec3 position)
{
    double values[3];
    kiln_vec3_store(position, values);
    bool ok = true;
    for (size_t i = 0; ok && i < 3; i++) {
        kiln_put_text(&w->text, i ? " " : "");
        ok = put_number(w, values[i], 1e-9);
    }
    return ok;
}

static void start_line(bvh_writer *w, size_t depth, const char *text)
{
    kiln_put_char(&w->text, '\n');
    for (size_t i = 0; i < depth && i < MAX_INDENT; i++) {
        kiln_put_char(&w->text, '\t');
    }
    kiln_put_text(&w->text, text);
}

/* Readers split a line at spaces and braces, and find joints by name. */
static bool put_name(bvh_writer *w, const joint *named)
{
    const char *given = named->node == KILN_NONE ? "skeleton" : w->scene->nodes[named->node].name;
    char *word = kiln_span_copy(&w->ctx->scratch, kiln_span_of(*given ? given : "joint"));
    if (!word) {
        return false;
    }
    kiln_make_printable(word);
    for (char *at = word; *at; at++) {
        *at = (char)(kiln_is_space(*at) || *at == '{' || *at == '}' ? '_' : *at);
    }
    const char *unique = kiln_unique_name(&w->ctx->scratch, &w->names, word);
    kiln_put_text(&w->text, unique ? unique : "");
    return unique != NULL;
}

static bool open_block(bvh_writer *w, size_t depth, kiln_vec3 offset)
{
    start_line(w, depth, "{");
    start_line(w, depth + 1, "OFFSET ");
    return put_position(w, offset);
}

static bool put_end_site(bvh_writer *w, size_t depth, kiln_vec3 offset)
{
    start_line(w, depth, "End Site");
    bool ok = open_block(w, depth, offset);
    start_line(w, depth, "}");
    return ok;
}

/* Also writes the end site that readers expect below a joint with no other child. */
static bool open_joint(bvh_writer *w, uint32_t index, size_t depth)
{
    joint *each = &w->joints.items[index];

    /* A position replaces the offset, but three.js adds the two. The joints that move the whole
     * body can do without an offset, which suits every reader. */
    bool has_offset = !(each->is_in_root_chain && each->has_position);
    start_line(w, depth, depth ? "JOINT " : "ROOT ");
    if (!put_name(w, each) || !open_block(w, depth, has_offset ? each->offset : (kiln_vec3){0}) ||
        !KILN_APPEND(&w->ctx->scratch, &w->columns, index)) {
        return false;
    }
    start_line(w, depth + 1,
               each->has_position ? "CHANNELS 6 Xposition Yposition Zposition" : "CHANNELS 3");
    kiln_put_text(&w->text, " Zrotation Yrotation Xrotation");
    const joint *child =
        each->first_child == KILN_NONE ? NULL : &w->joints.items[each->first_child];
    if (child && !child->is_end_site) {
        return true;
    }
    each->first_child = KILN_NONE;
    return put_end_site(w, depth + 1, child ? child->offset : (kiln_vec3){0});
}

static bool put_hierarchy(bvh_writer *w)
{
    const joint *joints = w->joints.items;
    kiln_put_text(&w->text, "HIERARCHY");
    uint32_t index = w->root;
    for (size_t depth = 0;;) {
        if (!open_joint(w, index, depth) || !kiln_output_drain(w->writer->out, &w->text, false)) {
            return false;
        }
        if (joints[index].first_child != KILN_NONE) {
            index = joints[index].first_child;
            depth++;
            continue;
        }
        start_line(w, depth, "}");
        while (depth && joints[index].next_sibling == KILN_NONE) {
            index = joints[index].parent;
            start_line(w, --depth, "}");
        }
        if (!depth) {
            return true;
        }
        index = joints[index].next_sibling;
    }
}

static bool put_frame(bvh_writer *w)
{
    bool ok = true;
    for (size_t i = 0; ok && i < w->columns.count; i++) {
        joint *each = &w->joints.items[w->columns.items[i]];
        if (each->has_position) {
            kiln_put_text(&w->text, i ? " " : "");
            ok = put_position(w, local_position(w, each));
        }
        kiln_nearest_euler_angles(kiln_quat_relative(parent_of(w, each)->rotation, each->rotation),
                                  each->angles, each->angles);
        for (size_t axis = 3; ok && axis--;) {
            kiln_put_char(&w->text, ' ');
            ok = put_number(w, each->angles[axis], 1e-4);
        }
    }
    kiln_put_char(&w->text, '\n');
    return ok && kiln_output_drain(w->writer->out, &w->text, false);
}

static bool put_motion(bvh_writer *w)
{
    kiln_put_text(&w->text, "\nMOTION\nFrames: ");
    kiln_put_integer(&w->text, w->frame_count);
    kiln_put_text(&w->text, "\nFrame Time: ");
    kiln_put_float(&w->text, (float)(1 / w->rate));
    kiln_put_char(&w->text, '\n');
    bool ok = true;
    for (size_t frame = 0; ok && frame < w->frame_count; frame++) {
        take_frame(w, frame);
        ok = put_frame(w) &&
             kiln_report_progress(w->ctx, "writing", (double)frame / (double)w->frame_count);
    }
    return ok;
}

bool kiln_bvh_write(kiln_writer *writer)
{
    bvh_writer w = {
        .writer = writer,
        .ctx = writer->ctx,
        .scene = writer->scene,
        .pose = kiln_pose_create(writer->scene),
        .text = {.arena = &writer->ctx->scratch},
    };
    bool ok = w.pose && choose_clip(&w) && find_skeleton(&w) && choose_frames(&w) &&
              warn_of_losses(&w) && find_moving_joints(&w) &&
              kiln_output_begin(writer->out, NULL, 0) && put_hierarchy(&w) && put_motion(&w) &&
              kiln_output_drain(writer->out, &w.text, true) && kiln_output_end(writer->out);
    kiln_pose_free(w.pose);
    return ok;
}
