/* One clip as a matrix for each bone at each frame, as text or binary. */
#include "anim/frames.h"
#include "base/encoding.h"
#include "base/maths.h"
#include "formats/raw/bones.h"
#include "formats/raw/raw.h"
#include "formats/raw/text.h"

typedef struct clip_writer {
    kiln_writer *writer;
    kiln_pose *pose;
    uint32_t clip;
    raw_skeleton skeleton;
    kiln_frames frames;
    float *matrices; /* bone after bone, frame after frame, row after row */
    kiln_buffer buffer;
} clip_writer;

static bool choose_clip(clip_writer *w)
{
    kiln_context *ctx = w->writer->ctx;
    const kiln_scene *scene = w->writer->scene;
    const char *name = w->writer->opts->clip;
    w->clip = name ? kiln_find_clip(scene, name) : 0;
    if (!scene->clip_count) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "the model has no animation to write");
    }
    if (w->clip == KILN_NONE) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "the model has no clip \"%.200s\"; the first of its %u is \"%.200s\"",
                         name, scene->clip_count, scene->clips[0].name);
    }
    if (!name && scene->clip_count > 1) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "the file holds one clip, so of the model's %u only \"%.200s\" is written",
                  scene->clip_count, scene->clips[0].name);
    }
    return true;
}

static void store_rows(const kiln_matrix *matrix, float rows[16])
{
    for (size_t i = 0; i < 16; i++) {
        rows[i] =
            (float)matrix->m[i % 4 * 4 + i / 4] + 0.0F; /* rounding leaves zeros of either sign */
    }
}

static uint32_t parent_node(const raw_skeleton *skeleton, const raw_bone *bone)
{
    return bone->parent == KILN_NONE ? skeleton->origin : skeleton->bones.items[bone->parent].node;
}

static kiln_matrix relative_matrix(const clip_writer *w, const raw_bone *bone)
{
    uint32_t ancestor = parent_node(&w->skeleton, bone);
    if (ancestor == w->pose->scene->nodes[bone->node].parent) {
        return kiln_matrix_of_transform(&w->pose->local[bone->node]);
    }
    kiln_matrix inverse = ancestor == KILN_NONE ? kiln_matrix_identity()
                                                : kiln_matrix_inverse(&w->pose->world[ancestor]);
    return kiln_matrix_multiply(&inverse, &w->pose->world[bone->node]);
}

/* Files round their times, so a frame on a key takes the key's exact time. Just before it, a value
 * would be slightly off, and a step a whole frame late. Returns NULL without memory. */
static double *frame_times(kiln_arena *arena, const kiln_clip *clip, kiln_frames frames)
{
    size_t count = (size_t)frames.count;
    double *times = kiln_alloc(arena, count, sizeof *times);
    for (size_t frame = 0; times && frame < count; frame++) {
        times[frame] = NAN;
    }
    for (uint32_t i = 0; times && frames.fits_keys && i < clip->track_count; i++) {
        for (uint32_t key = 0; key < clip->tracks[i].key_count; key++) {
            double time = clip->tracks[i].times[key];
            size_t frame =
                (size_t)fmin(nearbyint((time - frames.start) * frames.rate), frames.count - 1);
            times[frame] = fmax(times[frame], time);
        }
    }
    for (size_t frame = 0; times && frame < count; frame++) {
        if (isnan(times[frame])) {
            times[frame] = frames.start + (double)frame / frames.rate;
        }
    }
    return times;
}

static bool sample_frames(clip_writer *w)
{
    kiln_context *ctx = w->writer->ctx;
    const kiln_clip *clip = &w->writer->scene->clips[w->clip];
    size_t bone_count = w->skeleton.bones.count;
    w->frames = kiln_find_frames(clip);
    /* Every node is posed at every frame, whether it is a bone or not. */
    if (w->frames.count * w->writer->scene->node_count > ctx->limits.keys) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "the clip \"%.200s\" grows past the limit of %u keys", clip->name,
                         ctx->limits.keys);
    }
    uint64_t stored = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        stored += (uint64_t)clip->tracks[i].key_count * sizeof(float);
    }
    uint64_t matrix_size = w->writer->format == KILN_FORMAT_RAW_ANIM ? 64 : 160;
    uint64_t generated = (uint64_t)w->frames.count * w->writer->scene->node_count * matrix_size;
    if (!kiln_check_expansion(ctx, kiln_in_file(ctx->name), "the clip's matrices", generated,
                              stored)) {
        return false;
    }
    kiln_warn_about(
        ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL, !w->frames.fits_keys,
        "the keys of \"%.200s\" are not evenly spaced, and are resampled at %u a second",
        clip->name, w->frames.rate);
    size_t count = (size_t)w->frames.count;
    const double *times = frame_times(&ctx->scratch, clip, w->frames);
    w->matrices =
        times ? kiln_alloc(&ctx->scratch, bone_count * count, 16 * sizeof *w->matrices) : NULL;
    for (size_t frame = 0; w->matrices && frame < count; frame++) {
        kiln_pose_sample(w->pose, w->clip, times[frame]);
        for (size_t b = 0; b < bone_count; b++) {
            kiln_matrix matrix = relative_matrix(w, &w->skeleton.bones.items[b]);
            if (!kiln_matrix_is_finite(&matrix)) {
                return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                                 "the bone \"%.200s\" moves further than a float can hold",
                                 w->skeleton.bones.items[b].name);
            }
            store_rows(&matrix, w->matrices + 16 * (b * count + frame));
        }
    }
    return w->matrices != NULL;
}

static bool write_binary(clip_writer *w)
{
    const raw_bone *bones = w->skeleton.bones.items;
    uint32_t bone_count = (uint32_t)w->skeleton.bones.count;
    uint32_t frame_count = (uint32_t)w->frames.count;
    kiln_put_bytes(&w->buffer, &bone_count, sizeof bone_count);
    for (uint32_t b = 0; b < bone_count; b++) {
        kiln_put_bytes(&w->buffer, bones[b].parent == KILN_NONE ? &b : &bones[b].parent, sizeof b);
    }
    for (uint32_t b = 0; b < bone_count; b++) {
        float rows[16];
        store_rows(&bones[b].inverse_bind, rows);
        kiln_put_bytes(&w->buffer, rows, sizeof rows);
    }
    kiln_put_bytes(&w->buffer, &frame_count, sizeof frame_count);
    return kiln_output_drain(w->writer->out, &w->buffer, true) &&
           kiln_output_write(w->writer->out, w->matrices,
                             (size_t)bone_count * frame_count * 16 * sizeof(float));
}

static bool moves_below(const kiln_scene *scene, const bool *moving, uint32_t node,
                        uint32_t ancestor)
{
    while (node != KILN_NONE && node != ancestor && !moving[node]) {
        node = scene->nodes[node].parent;
    }
    return node != KILN_NONE && node != ancestor;
}

static bool put_bone(clip_writer *w, size_t bone)
{
    kiln_buffer *text = &w->buffer;
    size_t count = (size_t)w->frames.count;
    char *name = kiln_span_copy(text->arena, kiln_span_of(w->skeleton.bones.items[bone].name));
    bool ok = name != NULL;
    if (ok) {
        kiln_make_printable(name);
        kiln_put_text(text, "\nname: ");
        kiln_put_text(text, name);
    }
    kiln_put_text(text, "\nkeyframes: ");
    kiln_put_integer(text, count);
    kiln_put_text(text, "\nframerate: ");
    kiln_put_integer(text, w->frames.rate);
    kiln_put_char(text, '\n');
    for (size_t row = 0; ok && row < 4 * count; row++) {
        kiln_raw_put_floats(text, "", w->matrices + 16 * bone * count + 4 * row, 4);
        kiln_put_text(text, row % 4 == 3 ? "\n\n" : "\n");
        ok = kiln_output_drain(w->writer->out, text, false);
    }
    return ok;
}

static bool write_text(clip_writer *w, const bool *moving)
{
    const raw_skeleton *skeleton = &w->skeleton;
    KILN_LIST(size_t) animated = {0};
    for (size_t b = 0; b < skeleton->bones.count; b++) {
        const raw_bone *bone = &skeleton->bones.items[b];
        if (moves_below(w->pose->scene, moving, bone->node, parent_node(skeleton, bone)) &&
            !KILN_APPEND(w->buffer.arena, &animated, b)) {
            return false;
        }
    }
    kiln_put_text(&w->buffer, "number of animated bones: ");
    kiln_put_integer(&w->buffer, animated.count);
    kiln_put_char(&w->buffer, '\n');
    for (size_t i = 0; i < animated.count; i++) {
        if (!put_bone(w, animated.items[i])) {
            return false;
        }
    }
    return kiln_output_drain(w->writer->out, &w->buffer, true);
}

static bool write_clip(clip_writer *w)
{
    kiln_context *ctx = w->writer->ctx;
    const kiln_scene *scene = w->writer->scene;
    if (!choose_clip(w)) {
        return false;
    }
    const bool *moving = kiln_raw_moving_nodes(&ctx->scratch, scene, w->clip);
    if (!moving || !kiln_raw_find_bones(ctx, w->pose, &w->skeleton) || !sample_frames(w)) {
        return false;
    }
    if (moves_below(scene, moving, w->skeleton.origin, KILN_NONE)) {
        kiln_warn(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name),
                  "\"%.200s\" lies above the bones, so its own motion is left out",
                  scene->nodes[w->skeleton.origin].name);
    }
    return kiln_output_begin(w->writer->out, NULL, 0) &&
           (w->writer->format == KILN_FORMAT_RAW_ANIM ? write_binary(w) : write_text(w, moving)) &&
           kiln_output_end(w->writer->out);
}

bool kiln_raw_write_clip(kiln_writer *writer)
{
    clip_writer w = {.writer = writer,
                     .pose = kiln_pose_create(writer->scene),
                     .buffer = {.arena = &writer->ctx->scratch}};
    bool ok = w.pose && write_clip(&w);
    kiln_pose_free(w.pose);
    return ok;
}
