#include "anim/keys.h"
#include "base/encoding.h"
#include "base/maths.h"
#include "base/numbers.h"
#include "formats/bvh/bvh.h"
#include "scene/space.h"
#include "scene/store.h"

enum { MAX_CHANNELS = 9 };

/* Three of each property, in the order of kiln_property, and then by axis. */
static const char *const CHANNEL_NAMES[MAX_CHANNELS] = {"Xposition", "Yposition", "Zposition",
                                                        "Xrotation", "Yrotation", "Zrotation",
                                                        "Xscale",    "Yscale",    "Zscale"};

typedef struct joint {
    uint32_t node;
    size_t first_column;
    size_t channel_count;
    uint8_t channels[MAX_CHANNELS];
} joint;

typedef struct bvh_reader {
    kiln_context *ctx;
    kiln_scene *scene;
    kiln_span text, rest;
    KILN_LIST(joint) joints; /* those that have channels */
    size_t column_count;
    KILN_LIST(float) values; /* frame by frame */
    double frame_time;
    bool had_comma;
} bvh_reader;

static kiln_place place_of(const bvh_reader *r, kiln_span word)
{
    return kiln_in_text(r->ctx->name, r->text, word.size ? word.data : kiln_span_end(r->text));
}

/* Braces and colons end a word, and a brace is a word of its own. */
static kiln_span take_token(kiln_span *rest)
{
    while (rest->size && (kiln_is_space(*rest->data) || *rest->data == ':')) {
        *rest = kiln_span_from(*rest, 1);
    }
    size_t size = rest->size && (*rest->data == '{' || *rest->data == '}');
    bool is_brace = size;
    while (!is_brace && size < rest->size && !kiln_is_space(rest->data[size]) &&
           !strchr("{}:", rest->data[size])) {
        size++;
    }
    kiln_span token = {rest->data, size};
    *rest = kiln_span_from(*rest, size);
    return token;
}

static bool fail_at(const bvh_reader *r, kiln_span token, const char *expected)
{
    if (!token.size) {
        return kiln_fail(r->ctx, KILN_ERROR_TRUNCATED, place_of(r, token),
                         "the file ends where %s should be", expected);
    }
    return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place_of(r, token),
                     "expected %s, but found \"%.*s\"", expected, KILN_SHOW(token));
}

static bool expect(bvh_reader *r, const char *word)
{
    kiln_span token = take_token(&r->rest);
    return kiln_span_is_nocase(token, word) || fail_at(r, token, word);
}

static bool read_number(bvh_reader *r, double *out)
{
    kiln_span token = take_token(&r->rest);
    return (kiln_word_to_double(token, out, &r->had_comma) && isfinite((float)*out)) ||
           fail_at(r, token, "a finite number");
}

/* A name runs to the end of its line or to the brace, and may have spaces. */
static bool open_joint(bvh_reader *r, bool is_end_site, uint32_t *node)
{
    size_t size = 0;
    while (size < r->rest.size && r->rest.data[size] != '{' && r->rest.data[size] != '\n' &&
           r->rest.data[size] != '\r') {
        size++;
    }
    kiln_span name = kiln_span_trim((kiln_span){r->rest.data, size});
    r->rest = kiln_span_from(r->rest, size);
    kiln_check_name(r->ctx, place_of(r, name), name);
    const char *text =
        is_end_site ? kiln_format_text(&r->ctx->scratch, "%.200s_end", r->scene->nodes[*node].name)
                    : kiln_span_copy(&r->ctx->scratch, name);
    return text && expect(r, "{") && kiln_append_node(r->ctx, r->scene, text, *node, node);
}

static bool read_channels(bvh_reader *r, uint32_t node)
{
    kiln_span token = take_token(&r->rest);
    int64_t count = 0;
    if (!kiln_word_to_integer(token, &count) || count < 0 || count > MAX_CHANNELS) {
        return fail_at(r, token, "a channel count from 0 to 9");
    }
    if (r->joints.count && r->joints.items[r->joints.count - 1].node >= node) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place_of(r, token),
                         "\"%.200s\" must list its channels once, before its children",
                         r->scene->nodes[node].name);
    }
    joint added = {.node = node, .first_column = r->column_count, .channel_count = (size_t)count};
    for (size_t i = 0; i < added.channel_count; i++) {
        token = take_token(&r->rest);
        while (added.channels[i] < MAX_CHANNELS &&
               !kiln_span_is_nocase(token, CHANNEL_NAMES[added.channels[i]])) {
            added.channels[i]++;
        }
        if (added.channels[i] == MAX_CHANNELS) {
            return fail_at(r, token, "a channel such as Xposition or Zrotation");
        }
    }
    r->column_count += added.channel_count;
    return KILN_APPEND(&r->ctx->scratch, &r->joints, added);
}

/* Stops after MOTION, or at the end of a file that has only a skeleton. */
static bool read_hierarchy(bvh_reader *r, bool *has_motion)
{
    uint32_t node = KILN_NONE;
    uint32_t depth = 0;
    bool ok = expect(r, "HIERARCHY");
    while (ok) {
        kiln_span token = take_token(&r->rest);
        bool is_end_site = depth && kiln_span_is_nocase(token, "End");
        *has_motion = kiln_span_is_nocase(token, "MOTION");
        if (!depth && r->scene->node_count && (*has_motion || !token.size)) {
            return true;
        }
        if (is_end_site || kiln_is_among(token, "ROOT JOINT")) {
            if (depth++ == r->ctx->limits.depth) {
                return kiln_fail(r->ctx, KILN_ERROR_LIMIT, place_of(r, token),
                                 "joints are nested past the depth limit of %u",
                                 r->ctx->limits.depth);
            }
            ok = open_joint(r, is_end_site, &node);
        } else if (!depth) {
            return fail_at(r, token, r->scene->node_count ? "ROOT or MOTION" : "ROOT");
        } else if (kiln_span_is_nocase(token, "OFFSET")) {
            double *offset = r->scene->nodes[node].transform.translation;
            ok = read_number(r, offset) && read_number(r, offset + 1) && read_number(r, offset + 2);
        } else if (kiln_span_is_nocase(token, "CHANNELS")) {
            ok = read_channels(r, node);
        } else if (kiln_span_is(token, "}")) {
            node = r->scene->nodes[node].parent;
            depth--;
        } else {
            return fail_at(r, token, "OFFSET, CHANNELS, JOINT, End Site or }");
        }
    }
    return false;
}

/* A frame may be wrapped over several lines, but must end with one. Otherwise the hierarchy and the
 * data disagree, and every later value would go to the wrong channel. */
static bool read_frame(bvh_reader *r, size_t frame)
{
    const char *at = r->rest.data;
    const char *end = kiln_span_end(r->rest);
    if (!KILN_RESERVE(&r->ctx->scratch, &r->values, r->column_count)) {
        return false;
    }
    for (size_t i = 0; i < r->column_count; i++) {
        while (at < end && kiln_is_space(*at)) {
            at++;
        }
        float *value = &r->values.items[r->values.count++];
        const char *next = at < end ? kiln_parse_float(at, end, value, &r->had_comma) : NULL;
        if (!next || !isfinite(*value) || (next < end && !kiln_is_space(*next))) {
            kiln_span rest = kiln_span_between(at, end);
            return fail_at(r, kiln_take_word(&rest), "a channel's finite value");
        }
        at = next;
    }
    r->rest = kiln_span_between(at, end);
    kiln_span extra = kiln_span_trim(kiln_take_line(&r->rest));
    return !extra.size ||
           kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place_of(r, extra),
                     "frame %zu does not end with its line, though the joints have %zu channels",
                     frame + 1, r->column_count);
}

static bool read_motion(bvh_reader *r, size_t *frame_count)
{
    enum { FRAMES_PER_REPORT = 4096 };
    double declared = 0;
    if (!expect(r, "Frames") || !read_number(r, &declared)) {
        return false;
    }
    kiln_place place = kiln_in_text(r->ctx->name, r->text, r->rest.data);
    if (!expect(r, "Frame") || !expect(r, "Time") || !read_number(r, &r->frame_time)) {
        return false;
    }
    for (r->rest = kiln_span_trim(r->rest); r->column_count && r->rest.size; ++*frame_count) {
        double done = 1 - (double)r->rest.size / (double)r->text.size;
        if (!(*frame_count % FRAMES_PER_REPORT || kiln_report_progress(r->ctx, "reading", done)) ||
            !read_frame(r, *frame_count)) {
            return false;
        }
    }
    if (*frame_count > 1 &&
        !((float)r->frame_time > 0 && isfinite((float)(r->frame_time * (double)*frame_count)))) {
        return kiln_fail(r->ctx, KILN_ERROR_MALFORMED, place,
                         "the frame time is %g, but must be above 0 and give a finite length",
                         r->frame_time);
    }
    kiln_warn_about(r->ctx, KILN_WARNING_REPAIRED, place, NULL,
                    r->column_count && declared != (double)*frame_count,
                    "declares %.0f frames but has %zu, which are all read", declared, *frame_count);
    return true;
}

/* Rotations apply in the order of their channels, the first outermost. A position channel replaces
 * that part of the offset. */
static void store_key(const bvh_reader *r, const joint *moved, const float *row,
                      kiln_property property, float *out)
{
    kiln_transform transform = r->scene->nodes[moved->node].transform;
    kiln_quat rotation = {0, 0, 0, 1};
    for (size_t i = 0; i < moved->channel_count; i++) {
        size_t axis = moved->channels[i] % 3;
        if (moved->channels[i] / 3 != (int)property) {
            continue;
        }
        if (property == KILN_ROTATION) {
            double half = kiln_radians(row[i]) / 2;
            double turn[4] = {0, 0, 0, cos(half)};
            turn[axis] = sin(half);
            rotation = kiln_quat_multiply(rotation, kiln_quat_of(turn));
        } else {
            kiln_property_of(&transform, property)[axis] = row[i];
        }
    }
    if (property == KILN_ROTATION) {
        kiln_quat_store_floats(rotation, out);
    } else {
        kiln_vec3_store_floats(kiln_vec3_of(kiln_property_of(&transform, property)), out);
    }
}

static bool has_property(const joint *moved, kiln_property property)
{
    bool found = false;
    for (size_t i = 0; i < moved->channel_count; i++) {
        found |= moved->channels[i] / 3 == (int)property;
    }
    return found;
}

static bool add_clip(const bvh_reader *r, size_t frame_count)
{
    kiln_arena *scratch = &r->ctx->scratch;
    const char *name = kiln_span_copy(scratch, kiln_path_stem(kiln_span_of(r->ctx->name)));
    uint32_t clip = name ? kiln_add_clip(r->scene, *name == '<' ? "motion" : name) : KILN_NONE;
    kiln_track track = {.key_count = (uint32_t)frame_count,
                        .times = kiln_alloc(scratch, frame_count, sizeof(float)),
                        .values = kiln_alloc(scratch, frame_count, 4 * sizeof(float))};
    if (clip == KILN_NONE || !track.times || !track.values ||
        !kiln_check_key_limit(r->ctx, r->scene, frame_count)) {
        return false;
    }
    for (size_t i = 0; i < frame_count; i++) {
        track.times[i] =
            i ? fmaxf((float)(r->frame_time * (double)i), nextafterf(track.times[i - 1], INFINITY))
              : 0;
    }
    for (size_t i = 0; i < 3 * r->joints.count; i++) {
        const joint *moved = &r->joints.items[i / 3];
        track.node = moved->node;
        track.property = (kiln_property)(i % 3);
        if (!has_property(moved, track.property)) {
            continue;
        }
        for (size_t frame = 0; frame < frame_count; frame++) {
            store_key(r, moved, r->values.items + frame * r->column_count + moved->first_column,
                      track.property,
                      track.values + frame * (track.property == KILN_ROTATION ? 4 : 3));
        }
        kiln_align_rotations(&track);
        if (!kiln_append_track(r->ctx, r->scene, clip, &track)) {
            return false;
        }
    }
    return true;
}

bool kiln_bvh_recognises(kiln_span start)
{
    start = kiln_without_byte_order_mark(start);
    return kiln_span_is_nocase(take_token(&start), "HIERARCHY");
}

bool kiln_bvh_read(kiln_reader *reader)
{
    bvh_reader r = {.ctx = reader->ctx, .scene = reader->scene, .text = reader->bytes};
    if (!kiln_decode_text(r.ctx, r.ctx->name, &r.text)) {
        return false;
    }
    r.rest = r.text;
    r.scene->source_space = kiln_space_with_up((kiln_space){.metres_per_unit = 1}, KILN_AXIS_Y);
    bool has_motion = false;
    size_t frame_count = 0;
    if (!read_hierarchy(&r, &has_motion) || (has_motion && !read_motion(&r, &frame_count))) {
        return false;
    }
    kiln_warn_about(r.ctx, KILN_WARNING_REPAIRED, kiln_in_file(r.ctx->name), NULL, !has_motion,
                    "has no MOTION section, so only its skeleton is read");
    kiln_warn_about(r.ctx, KILN_WARNING_REPAIRED, kiln_in_file(r.ctx->name), NULL, r.had_comma,
                    "has commas in its numbers, which are read as decimal points");
    return !frame_count || add_clip(&r, frame_count);
}
