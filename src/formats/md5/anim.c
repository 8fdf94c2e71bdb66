/* An .md5anim: a base pose, and frames that replace some of its numbers. */
#include "anim/keys.h"
#include "base/encoding.h"
#include "base/sizes.h"
#include "formats/md5/reader.h"
#include "scene/store.h"

enum { COMPONENT_COUNT = 6, POSITION_FLAGS = 7, ROTATION_FLAGS = 56 };

typedef struct anim_joint {
    kiln_span name;
    uint32_t parent;
    uint32_t flags;
    uint32_t first_component;
    double base[COMPONENT_COUNT];
} anim_joint;

typedef struct anim_reader {
    md5_tokens *tokens;
    kiln_arena *scratch;
    kiln_scene *scene;
    uint32_t frame_count, joint_count, component_count;
    double rate;
    KILN_LIST(anim_joint) joints;
    bool has_base;
    KILN_LIST(double) components; /* frame after frame */
    uint32_t frames_read;
} anim_reader;

static bool read_hierarchy(anim_reader *r)
{
    md5_tokens *tokens = r->tokens;
    bool ok = kiln_md5_expect(tokens, "{");
    while (ok && !kiln_md5_accept(tokens, "}")) {
        anim_joint joint = {0};
        ok = kiln_md5_string(tokens, &joint.name) &&
             kiln_md5_integer(tokens, "a joint's parent", -1, (int64_t)r->joints.count,
                              &joint.parent) &&
             kiln_md5_integer(tokens, "a joint's flags", 0, 1 << COMPONENT_COUNT, &joint.flags);
        int used = __builtin_popcount(joint.flags);
        int64_t limit = used ? (int64_t)r->component_count - used + 1 : INT32_MAX;
        if (ok && limit <= 0) {
            return kiln_fail(tokens->ctx, kiln_md5_error_status(tokens), kiln_md5_place(tokens),
                             "a joint animates %d components, but a frame has only %u", used,
                             r->component_count);
        }
        ok = ok &&
             kiln_md5_integer(tokens, "a joint's first component", joint.flags ? 0 : -1, limit,
                              &joint.first_component) &&
             KILN_APPEND(r->scratch, &r->joints, joint);
    }
    return ok;
}

static bool read_base(anim_reader *r)
{
    bool ok = kiln_md5_expect(r->tokens, "{");
    for (size_t i = 0; ok && i < r->joints.count; i++) {
        ok = kiln_md5_tuple(r->tokens, r->joints.items[i].base, 3) &&
             kiln_md5_tuple(r->tokens, r->joints.items[i].base + 3, 3);
    }
    r->has_base = true;
    return ok && kiln_md5_expect(r->tokens, "}");
}

static bool read_frame(anim_reader *r)
{
    md5_tokens *tokens = r->tokens;
    bool ok = kiln_md5_integer(tokens, "the frame's number", r->frames_read,
                               (int64_t)r->frames_read + 1, &(uint32_t){0}) &&
              kiln_md5_expect(tokens, "{");
    for (uint32_t i = 0; ok && i < r->component_count; i++) {
        double value = 0;
        ok = kiln_md5_numbers(tokens, &value, 1) && KILN_APPEND(r->scratch, &r->components, value);
    }
    r->frames_read++;
    return ok && kiln_md5_expect(tokens, "}");
}

static bool read_statement(anim_reader *r, kiln_span keyword)
{
    md5_tokens *tokens = r->tokens;
    if (kiln_is_among(keyword, "numFrames numJoints")) {
        bool is_frames = kiln_is_among(keyword, "numFrames");
        return kiln_md5_count(tokens, is_frames ? "numFrames" : "numJoints",
                              is_frames ? &r->frame_count : &r->joint_count);
    }
    if (kiln_span_is(keyword, "numAnimatedComponents") && !r->joints.count && !r->frames_read) {
        return kiln_md5_count(tokens, "numAnimatedComponents", &r->component_count);
    }
    if (kiln_span_is(keyword, "frameRate")) {
        if (!kiln_md5_numbers(tokens, &r->rate, 1)) {
            return false;
        }
        return (r->rate >= 1e-3 && r->rate <= 1e4) ||
               kiln_fail(tokens->ctx, kiln_md5_error_status(tokens), kiln_md5_place(tokens),
                         "the frame rate must be above 0, and at most 10000");
    }
    if (kiln_span_is(keyword, "hierarchy")) {
        return read_hierarchy(r);
    }
    if (kiln_span_is(keyword, "baseframe")) {
        return read_base(r);
    }
    return kiln_span_is(keyword, "frame") ? read_frame(r) : kiln_md5_skip_unknown(tokens, keyword);
}

static kiln_transform pose_of(const anim_reader *r, const anim_joint *joint, size_t frame)
{
    double numbers[COMPONENT_COUNT];
    size_t next = frame * r->component_count + joint->first_component;
    for (size_t i = 0; i < COMPONENT_COUNT; i++) {
        numbers[i] = joint->flags >> i & 1 ? r->components.items[next++] : joint->base[i];
    }
    return kiln_md5_transform(numbers);
}

/* A property that no frame animates gets only a first and a last key. */
static bool add_track(const anim_reader *r, const anim_joint *joint, kiln_track track,
                      uint32_t clip)
{
    bool is_rotation = track.property == KILN_ROTATION;
    uint32_t last = r->frames_read - 1;
    uint32_t step =
        joint->flags & (is_rotation ? ROTATION_FLAGS : POSITION_FLAGS) || !last ? 1 : last;
    for (uint32_t frame = 0; frame <= last; frame += step, track.key_count++) {
        kiln_transform pose = pose_of(r, joint, frame);
        track.times[track.key_count] = (float)(frame / r->rate);
        if (is_rotation) {
            kiln_quat_store_floats(kiln_quat_of(pose.rotation),
                                   track.values + 4 * (size_t)track.key_count);
        } else {
            kiln_vec3_store_floats(kiln_vec3_of(pose.translation),
                                   track.values + 3 * (size_t)track.key_count);
        }
    }
    kiln_align_rotations(&track);
    return kiln_append_track(r->tokens->ctx, r->scene, clip, &track);
}

static bool find_node(const anim_reader *r, size_t index, bool has_mesh, uint32_t *node)
{
    const anim_joint *joint = &r->joints.items[index];
    kiln_check_name(r->tokens->ctx, kiln_in_file(r->tokens->file), joint->name);
    const char *name = kiln_copy_as_utf8(r->scratch, joint->name);
    if (name && !has_mesh) {
        if (!kiln_md5_add_joint(r->tokens, r->scene, name, joint->parent, node)) {
            return false;
        }
        r->scene->nodes[*node].transform = pose_of(r, joint, 0);
        return true;
    }
    *node = (uint32_t)index;
    if (!name) {
        return false;
    }
    bool matches = index < r->scene->node_count && strcmp(r->scene->nodes[index].name, name) == 0 &&
                   r->scene->nodes[index].parent == joint->parent;
    return matches ||
           kiln_fail(r->tokens->ctx, KILN_ERROR_MALFORMED,
                     kiln_in_text(r->tokens->file, r->tokens->text, joint->name.data),
                     "joint %zu, \"%.200s\", is not that of the mesh; give the two files as "
                     "separate inputs to match joints by name",
                     index, name);
}

/* Joints may share components, so a file can hold far fewer numbers than it makes keys. */
static bool check_key_count(const anim_reader *r)
{
    size_t moving = 0;
    for (size_t i = 0; i < r->joints.count; i++) {
        moving += (r->joints.items[i].flags & POSITION_FLAGS) != 0;
        moving += (r->joints.items[i].flags & ROTATION_FLAGS) != 0;
    }
    return kiln_check_key_limit(r->tokens->ctx, r->scene,
                                kiln_saturated_size((uint64_t)moving * r->frames_read));
}

static bool add_clip(const anim_reader *r)
{
    bool has_mesh = r->scene->node_count > 0;
    const char *name = kiln_span_copy(r->scratch, kiln_path_stem(kiln_span_of(r->tokens->file)));
    uint32_t clip = name ? kiln_add_clip(r->scene, name) : KILN_NONE;
    float *times = kiln_alloc(r->scratch, r->frames_read, sizeof *times);
    float *values = kiln_alloc(r->scratch, r->frames_read, 4 * sizeof *values);
    bool ok = clip != KILN_NONE && times && values;
    for (size_t i = 0; ok && i < r->joints.count; i++) {
        uint32_t node = KILN_NONE;
        ok = find_node(r, i, has_mesh, &node) &&
             add_track(r, &r->joints.items[i],
                       (kiln_track){node, KILN_TRANSLATION, KILN_LINEAR, 0, times, values}, clip) &&
             add_track(r, &r->joints.items[i],
                       (kiln_track){node, KILN_ROTATION, KILN_LINEAR, 0, times, values}, clip);
    }
    return ok;
}

bool kiln_md5_read_anim(kiln_scene *scene, md5_tokens *tokens)
{
    anim_reader r = {.tokens = tokens, .scratch = &tokens->ctx->scratch, .scene = scene};
    for (kiln_span keyword = kiln_md5_take(tokens); keyword.size; keyword = kiln_md5_take(tokens)) {
        if (!read_statement(&r, keyword)) {
            return false;
        }
    }
    if (!r.frames_read || r.frames_read < r.frame_count) {
        return kiln_fail(tokens->ctx, KILN_ERROR_TRUNCATED, kiln_md5_place(tokens),
                         "the file is cut short after %u of its %u frames", r.frames_read,
                         r.frame_count);
    }
    if (!r.joints.count || r.joints.count != r.joint_count || !r.has_base || r.rate == 0) {
        return kiln_fail(
            tokens->ctx, KILN_ERROR_MALFORMED, kiln_in_file(tokens->file),
            "has %zu of its %u joints; expected all of them, a frameRate and a baseframe",
            r.joints.count, r.joint_count);
    }
    return check_key_count(&r) && add_clip(&r);
}
