#include "formats/bundle/bundle.h"
#include "formats/bundle/encoder.h"
#include "scene/store.h"

#include <stdlib.h>

enum { NORMAL_BLENDING = 2500, DISCRETE_INTERPOLATION = 2300 };

typedef struct bundle_writer {
    kiln_context *ctx;
    const kiln_scene *scene;
    bundle_encoder encoder;
} bundle_writer;

/* Stable from run to run, unlike kiln_hash(). */
static uint64_t digest(uint64_t state, const void *data, size_t size)
{
    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const char *)data + done,
               size - done < sizeof word ? size - done : sizeof word);
        state = (state ^ word) * 0x9E3779B97F4A7C15U;
        state ^= state >> 29;
    }
    return state;
}

/* A mixer tells clips apart by uuid alone. This one follows from the clip's name and keys, so that
 * it also differs between bundles, and ends with its place in this one. */
static void put_uuid(bundle_writer *w, uint32_t index)
{
    const kiln_clip *clip = &w->scene->clips[index];
    uint64_t name = digest(1, clip->name, strlen(clip->name));
    uint64_t keys = name;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        const kiln_track *track = &clip->tracks[i];
        keys = digest(keys, track->times, track->key_count * sizeof(float));
        keys = digest(keys, track->values,
                      (size_t)track->key_count * kiln_track_width(w->scene, track) * sizeof(float));
    }
    char uuid[sizeof "12345678-1234-1234-1234-123456789012"];
    snprintf(uuid, sizeof uuid, "%08x-%04x-8%03x-8%03x-%04x%08x", (unsigned)(keys >> 32),
             (unsigned)(keys >> 16 & 0xFFFF), (unsigned)(keys & 0xFFF), (unsigned)(name >> 52),
             (unsigned)(name >> 36 & 0xFFFF), index);
    kiln_bundle_text(&w->encoder, "uuid", uuid);
}

/* The bytes of a character that JavaScript takes for white space, or 0. */
static size_t space_size(const char *text)
{
    static const char *const wide[] = {"\xC2\xA0",     "\xE1\x9A\x80", "\xE2\x80\xA8",
                                       "\xE2\x80\xA9", "\xE2\x80\xAF", "\xE2\x81\x9F",
                                       "\xE3\x80\x80", "\xEF\xBB\xBF"};
    if ((unsigned char)*text < 0x80) {
        return kiln_is_space(*text);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(wide); i++) {
        if (strncmp(text, wide[i], strlen(wide[i])) == 0) {
            return strlen(wide[i]);
        }
    }
    bool is_typographic = strncmp(text, "\xE2\x80", 2) == 0 && (unsigned char)text[2] >= 0x80 &&
                          (unsigned char)text[2] <= 0x8A;
    return is_typographic ? 3 : 0;
}

/* As three.js's loaders name their nodes. */
static char *binding_name(kiln_arena *arena, const char *name)
{
    char *copy = kiln_alloc_zeroed(arena, strlen(name) + 1, 1);
    for (char *out = copy; out && *name; name++) {
        size_t space = space_size(name);
        if (space) {
            *out++ = '_';
            name += space - 1;
        } else if (!strchr("[].:/", *name)) {
            *out++ = *name;
        }
    }
    return copy;
}

/* Writes the `width` values of each key from `first` on, since every morph is a track to itself. */
static bool put_track(bundle_writer *w, const kiln_track *track, const char *node, size_t first,
                      size_t width)
{
    static const char *const properties[] = {"position", "quaternion", "scale"};
    static const char *const types[] = {"vector", "quaternion", "vector", "number"};
    bundle_encoder *encoder = &w->encoder;
    size_t stride = kiln_track_width(w->scene, track);
    const char *name =
        track->property == KILN_MORPH_WEIGHTS
            ? kiln_format_text(&w->ctx->scratch, "%s.morphTargetInfluences[%zu]", node, first)
            : kiln_format_text(&w->ctx->scratch, "%s.%s", node, properties[track->property]);
    if (!name) {
        return false;
    }
    kiln_bundle_map(encoder, NULL, track->interpolation == KILN_STEP ? 5 : 4);
    kiln_bundle_text(encoder, "name", name);
    kiln_bundle_text(encoder, "type", types[track->property]);
    kiln_bundle_array(encoder, "times", track->key_count);
    for (size_t key = 0; key < track->key_count; key++) {
        kiln_bundle_number(encoder, NULL, track->times[key]);
    }
    kiln_bundle_end(encoder, ']');
    kiln_bundle_array(encoder, "values", track->key_count * width);
    for (size_t key = 0; key < track->key_count; key++) {
        for (size_t i = 0; i < width; i++) {
            kiln_bundle_number(encoder, NULL, track->values[key * stride + first + i]);
        }
    }
    kiln_bundle_end(encoder, ']');
    if (track->interpolation == KILN_STEP) {
        kiln_bundle_number(encoder, "interpolation", DISCRETE_INTERPOLATION);
    }
    kiln_bundle_end(encoder, '}');
    return true;
}

static int by_node_and_property(const void *left, const void *right)
{
    const kiln_track *a = left;
    const kiln_track *b = right;
    if (a->node != b->node) {
        return a->node < b->node ? -1 : 1;
    }
    return (int)a->property - (int)b->property;
}

/* GLTFLoader makes an object of each primitive, and the node's own then has no morphs. */
static void warn_if_split(const bundle_writer *w, const kiln_track *track)
{
    const kiln_node *node = &w->scene->nodes[track->node];
    bool is_gltf =
        w->scene->source_format == KILN_FORMAT_GLB || w->scene->source_format == KILN_FORMAT_GLTF;
    if (is_gltf && track->property == KILN_MORPH_WEIGHTS &&
        w->scene->meshes[node->mesh].primitive_count > 1) {
        kiln_warn(w->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->ctx->name),
                  "three.js splits the mesh of \"%.200s\" by material, so its morph tracks will "
                  "not bind; bake names the parts",
                  node->name);
    }
}

static bool put_tracks(bundle_writer *w, const kiln_track *tracks, size_t count)
{
    kiln_table nodes_by_name = {0};
    for (size_t t = 0; t < count; t++) {
        const kiln_track *track = &tracks[t];
        const char *name = binding_name(&w->ctx->scratch, w->scene->nodes[track->node].name);
        uint32_t *node =
            name ? kiln_table_at(&w->ctx->scratch, &nodes_by_name, kiln_span_of(name)) : NULL;
        if (!node) {
            return false;
        }
        kiln_warn_about(w->ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(w->ctx->name), NULL,
                        *node != track->node && (!*name || *node != KILN_NONE),
                        "three.js finds nodes by name, but \"%.200s\" is empty or belongs to two",
                        name);
        *node = track->node;
        warn_if_split(w, track);
        size_t width = kiln_track_width(w->scene, track);
        size_t step = track->property == KILN_MORPH_WEIGHTS ? 1 : width;
        for (size_t first = 0; first < width; first += step) {
            if (!put_track(w, track, name, first, step)) {
                return false;
            }
        }
    }
    return true;
}

static bool put_clip(bundle_writer *w, uint32_t index)
{
    const kiln_clip *clip = &w->scene->clips[index];
    bundle_encoder *encoder = &w->encoder;
    kiln_track *tracks =
        kiln_duplicate(&w->ctx->scratch, clip->tracks, clip->track_count, sizeof *tracks);
    if (!tracks) {
        return false;
    }
    qsort(tracks, clip->track_count, sizeof *tracks, by_node_and_property);
    size_t count = 0;
    for (size_t i = 0; i < clip->track_count; i++) {
        count +=
            tracks[i].property == KILN_MORPH_WEIGHTS ? kiln_track_width(w->scene, &tracks[i]) : 1;
    }
    kiln_warn_about(w->ctx, KILN_WARNING_DROPPED, kiln_in_file(w->ctx->name), NULL,
                    clip->pointer_track_count,
                    "a bundle holds only transforms and morphs, so the animation of %.200s is left "
                    "out; glTF keeps it",
                    clip->pointer_track_count ? clip->pointer_tracks[0].path : "");
    kiln_bundle_map(encoder, NULL, 5);
    kiln_bundle_text(encoder, "name", clip->name);
    put_uuid(w, index);
    kiln_bundle_array(encoder, "tracks", count);
    bool ok = put_tracks(w, tracks, clip->track_count);
    kiln_bundle_end(encoder, ']');
    kiln_bundle_number(encoder, "duration", (float)kiln_clip_duration(clip));
    kiln_bundle_number(encoder, "blendMode", NORMAL_BLENDING);
    kiln_bundle_end(encoder, '}');
    return ok;
}

bool kiln_bundle_write(kiln_writer *writer)
{
    const kiln_scene *scene = writer->scene;
    bundle_writer w = {
        writer->ctx,
        scene,
        {{.arena = &writer->ctx->scratch}, writer->format == KILN_FORMAT_BUNDLE_JSON}};
    if (!scene->clip_count) {
        return kiln_fail(w.ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(w.ctx->name),
                         "the model has no animation to write");
    }
    kiln_bundle_map(&w.encoder, NULL, 1);
    kiln_bundle_array(&w.encoder, "animations", scene->clip_count);
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        if (!kiln_report_progress(w.ctx, "writing", (double)i / scene->clip_count) ||
            !put_clip(&w, i)) {
            return false;
        }
    }
    kiln_bundle_end(&w.encoder, ']');
    kiln_bundle_end(&w.encoder, '}');
    kiln_bundle_end(&w.encoder, '\n');
    return !w.encoder.out.failed &&
           kiln_output_file_of(writer->out, NULL, kiln_buffer_span(&w.encoder.out));
}
