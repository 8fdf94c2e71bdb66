/* Key reduction. Each track may err by a share of the tolerance, weighed by how far its node's
 * motion reaches. Errors down a chain mostly cancel, so the share is searched for, and the result
 * of every share is measured in world space: that measurement is the guarantee. */
#include "anim/editing.h"
#include "anim/frames.h"
#include "anim/keys.h"
#include "base/maths.h"
#include "scene/morphs.h"
#include "scene/store.h"

static const double SHELL_RADIUS = 0.03; /* metres */

enum { SEARCH_STEPS = 7, MAX_GRID_FRAMES = 1 << 20 };

typedef struct reducer {
    kiln_context *ctx;
    kiln_scene *scene;
    const kiln_clip *source;
    kiln_clip trial;  /* its tracks have room for all of the source's keys */
    double tolerance; /* this and all other lengths are in the scene's units */
    double radius;
    KILN_LIST(float) times;
    const kiln_node_tracks *tracks[2]; /* of the source and of the trial */
    kiln_matrix *worlds[2];
    double *reaches; /* by node: to the furthest point that it moves */
    double *sizes;   /* by node: its largest scale in the world */
    uint32_t *pending;
} reducer;

static bool list_times(reducer *r)
{
    kiln_frames frames = kiln_find_frames(r->source);
    bool ok = true;
    for (const kiln_track *track = r->source->tracks;
         track < r->source->tracks + r->source->track_count; track++) {
        bool repeats = track > r->source->tracks && track->key_count == track[-1].key_count &&
                       memcmp(track->times, track[-1].times, track->key_count * sizeof(float)) == 0;
        for (size_t i = 0; ok && !repeats && i < track->key_count; i++) {
            ok = KILN_APPEND(&r->ctx->scratch, &r->times, track->times[i]);
        }
    }
    for (size_t frame = 0; ok && frames.count <= MAX_GRID_FRAMES && (double)frame < frames.count;
         frame++) {
        ok = KILN_APPEND(&r->ctx->scratch, &r->times,
                         (float)(frames.start + (double)frame / frames.rate));
    }
    if (ok && r->times.count) {
        kiln_sort_times(r->times.items, r->times.count);
        size_t kept = 1;
        for (size_t i = 1; i < r->times.count; i++) {
            r->times.items[kept] = r->times.items[i];
            kept += r->times.items[i] != r->times.items[kept - 1];
        }
        r->times.count = kept;
    }
    return ok;
}

/* Every node is posed at every frame, so two keys that are hours apart need a limit.
 */
static bool check_size(const reducer *r)
{
    return (uint64_t)r->times.count * r->scene->node_count <= r->ctx->limits.keys ||
           kiln_fail(r->ctx, KILN_ERROR_LIMIT, kiln_in_file(r->ctx->name),
                     "measuring %u nodes at %zu times is past the limit of %u keys",
                     r->scene->node_count, r->times.count, r->ctx->limits.keys);
}

static void pose_nodes(const reducer *r, size_t which, double time)
{
    kiln_matrix *worlds = r->worlds[which];
    for (uint32_t n = 0; n < r->scene->node_count; n++) {
        const kiln_node *node = &r->scene->nodes[n];
        kiln_transform transform = kiln_sample_node(node, &r->tracks[which][n], time);
        kiln_matrix local = kiln_matrix_of_transform(&transform);
        worlds[n] =
            node->parent == KILN_NONE ? local : kiln_matrix_multiply(&worlds[node->parent], &local);
    }
}

/* The most that the matrix stretches any vector: the root of the largest eigenvalue of its Gram
 * matrix, in closed form (Smith, "Eigenvalues of a symmetric 3 x 3 matrix"). */
static double largest_stretch(const kiln_matrix *matrix)
{
    kiln_matrix gram = kiln_matrix_identity();
    double mean = 0;
    for (size_t i = 0; i < 9; i++) {
        gram.m[i / 3 * 4 + i % 3] =
            kiln_dot(kiln_column(matrix, i / 3), kiln_column(matrix, i % 3));
        mean += i % 4 == 0 ? gram.m[i / 3 * 4 + i % 3] / 3 : 0;
    }
    double spread = 0;
    for (size_t i = 0; i < 3; i++) {
        gram.m[5 * i] -= mean;
        spread += kiln_dot(kiln_column(&gram, i), kiln_column(&gram, i)) / 6;
    }
    spread = sqrt(spread);
    double cosine =
        kiln_clamp(kiln_matrix_determinant(&gram) / (2 * spread * spread * spread), -1, 1);
    return sqrt(mean + 2 * spread * cos(acos(cosine) / 3));
}

/* A bound on how far any point within `radius` of a node has moved; or `worst` if below it. */
static double point_error(const kiln_matrix *right, const kiln_matrix *reduced, double radius,
                          double worst)
{
    kiln_matrix difference;
    for (size_t i = 0; i < 16; i++) {
        difference.m[i] = reduced->m[i] - right->m[i];
    }
    double offset = kiln_length(kiln_column(&difference, 3));
    kiln_matrix inverse = kiln_matrix_inverse(right);
    difference = kiln_matrix_multiply(&difference, &inverse);
    double bound = 0; /* quicker, and nearly always shows that this is not the worst */
    for (size_t i = 0; i < 3; i++) {
        bound += kiln_dot(kiln_column(&difference, i), kiln_column(&difference, i));
    }
    return offset + radius * sqrt(bound) <= worst ? worst
                                                  : offset + radius * largest_stretch(&difference);
}

/* Stops early once the tolerance is passed. */
static double measure(const reducer *r)
{
    double worst = 0;
    for (size_t i = 0; i < r->times.count && worst <= r->tolerance; i++) {
        pose_nodes(r, 0, r->times.items[i]);
        pose_nodes(r, 1, r->times.items[i]);
        for (uint32_t n = 0; n < r->scene->node_count; n++) {
            double error = point_error(&r->worlds[0][n], &r->worlds[1][n], r->radius, worst);
            worst = error <= worst ? worst : error;
        }
    }
    return worst;
}

static void find_reaches(const reducer *r)
{
    const kiln_matrix *worlds = r->worlds[0];
    for (size_t i = 0; i < r->times.count; i += r->times.count / 16 + 1) {
        pose_nodes(r, 0, r->times.items[i]);
        for (uint32_t n = r->scene->node_count; n-- > 0;) {
            uint32_t parent = r->scene->nodes[n].parent;
            r->sizes[n] = fmax(r->sizes[n], largest_stretch(&worlds[n]));
            r->reaches[n] = fmax(r->reaches[n], r->radius);
            if (parent != KILN_NONE) {
                double length = kiln_length(
                    kiln_subtract(kiln_column(&worlds[n], 3), kiln_column(&worlds[parent], 3)));
                r->reaches[parent] = fmax(r->reaches[parent], r->reaches[n] + length);
            }
        }
    }
}

/* The sum of how far each morph moves any vertex. */
static double morph_reach(const kiln_mesh *mesh)
{
    double sum = 0;
    for (uint32_t m = 0; m < mesh->morph_count; m++) {
        double furthest = 0;
        for (size_t v = 0; v < kiln_delta_count(mesh, &mesh->morphs[m]); v++) {
            furthest =
                fmax(furthest,
                     kiln_length(kiln_vec3_of_floats(mesh->morphs[m].position_deltas + 3 * v)));
        }
        sum += furthest;
    }
    return sum;
}

/* How much a track's values may err for a share of the tolerance. Morphs get all of it: they move
 * no node. */
static double allowance_of(const reducer *r, const kiln_track *track, double share)
{
    const kiln_node *node = &r->scene->nodes[track->node];
    double outer_size = node->parent == KILN_NONE ? 1 : r->sizes[node->parent];
    switch (track->property) {
    case KILN_TRANSLATION:
        return share * r->tolerance / outer_size;
    case KILN_ROTATION:
        return share * r->tolerance / r->reaches[track->node];
    case KILN_SCALE:
        return share * r->tolerance / r->reaches[track->node] * r->sizes[track->node] / outer_size;
    default:
        return r->tolerance / (morph_reach(&r->scene->meshes[node->mesh]) * r->sizes[track->node]);
    }
}

/* How far a key lies from the interpolation between `from` and `to`. */
static double error_of(const kiln_track *track, size_t width, uint32_t from, uint32_t to,
                       uint32_t key)
{
    double t = ((double)track->times[key] - track->times[from]) /
               ((double)track->times[to] - track->times[from]);
    const float *a = track->values + from * width;
    const float *b = track->interpolation == KILN_STEP ? a : track->values + to * width;
    const float *value = track->values + key * width;
    if (track->property == KILN_ROTATION) {
        return kiln_quat_angle_between(
            kiln_quat_slerp(kiln_quat_of_floats(a), kiln_quat_of_floats(b), t),
            kiln_quat_of_floats(value));
    }
    double squared = 0;
    for (size_t i = 0; i < width; i++) {
        double error = a[i] + ((double)b[i] - a[i]) * t - value[i];
        squared += error * error;
    }
    return sqrt(squared);
}

/* The key at which a range must be split, or KILN_NONE. A long one is halved, which bounds the
 * work; and steps are kept from the first that shows. */
static uint32_t find_split(const kiln_track *track, size_t width, uint32_t from, uint32_t to,
                           double allowance)
{
    enum { LONGEST_SEARCHED = 1024 };
    uint32_t split = KILN_NONE;
    for (uint32_t key = from + 1; key < to; key++) {
        double error = error_of(track, width, from, to, key);
        if (error > allowance &&
            (track->interpolation == KILN_STEP || to - from > LONGEST_SEARCHED)) {
            return track->interpolation == KILN_STEP ? key : from + (to - from) / 2;
        }
        split = error > allowance ? key : split;
        allowance = fmax(allowance, error);
    }
    return split;
}

/* Ramer, Douglas and Peucker's method, with a stack of the keys that are still to be kept. */
static void reduce_track(const reducer *r, const kiln_track *track, double allowance,
                         kiln_track *out)
{
    size_t width = kiln_track_width(r->scene, track);
    size_t depth = 0;
    r->pending[depth++] = track->key_count - 1;
    r->pending[depth] = 0;
    depth += track->key_count > 1;
    out->key_count = 0;
    for (uint32_t from = 0; depth;) {
        uint32_t to = r->pending[depth - 1];
        uint32_t split = find_split(track, width, from, to, allowance);
        if (split != KILN_NONE) {
            r->pending[depth++] = split;
            continue;
        }
        out->times[out->key_count] = track->times[to];
        memcpy(out->values + out->key_count++ * width, track->values + to * width,
               width * sizeof(float));
        from = to;
        depth--;
    }
}

static double try_share(const reducer *r, double share)
{
    for (uint32_t i = 0; i < r->source->track_count; i++) {
        const kiln_track *track = &r->source->tracks[i];
        reduce_track(r, track, share > 0 ? allowance_of(r, track, share) : -1, &r->trial.tracks[i]);
    }
    return measure(r);
}

/* Leaves the best result in the trial, and returns its error. A share of 0 keeps every key. */
static double search(const reducer *r)
{
    double low = -9; /* powers of two */
    double high = 1;
    double best = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (low + high) / 2;
        bool holds = try_share(r, exp2(middle)) <= r->tolerance;
        best = holds ? exp2(middle) : best;
        *(holds ? &low : &high) = middle;
    }
    return try_share(r, best);
}

static size_t bytes_of(const kiln_scene *scene, const kiln_clip *clip)
{
    size_t bytes = 0;
    for (uint32_t i = 0; i < clip->track_count; i++) {
        bytes += clip->tracks[i].key_count *
                 (1 + (size_t)kiln_track_width(scene, &clip->tracks[i])) * sizeof(float);
    }
    return bytes;
}

static bool prepare(reducer *r)
{
    kiln_arena *scratch = &r->ctx->scratch;
    uint32_t node_count = r->scene->node_count;
    size_t max_keys = 0;
    r->trial = *r->source;
    r->trial.tracks =
        kiln_duplicate(scratch, r->source->tracks, r->source->track_count, sizeof *r->trial.tracks);
    for (uint32_t i = 0; r->trial.tracks && i < r->trial.track_count; i++) {
        kiln_track *track = &r->trial.tracks[i];
        max_keys = track->key_count > max_keys ? track->key_count : max_keys;
        track->times = kiln_alloc(scratch, track->key_count, sizeof(float));
        track->values = kiln_alloc(scratch, track->key_count,
                                   kiln_track_width(r->scene, track) * sizeof(float));
        if (!track->times || !track->values) {
            return false;
        }
    }
    r->tracks[0] = kiln_index_tracks(scratch, r->scene, r->source);
    r->tracks[1] = r->trial.tracks ? kiln_index_tracks(scratch, r->scene, &r->trial) : NULL;
    r->worlds[0] = kiln_alloc(scratch, node_count, sizeof(kiln_matrix));
    r->worlds[1] = kiln_alloc(scratch, node_count, sizeof(kiln_matrix));
    r->reaches = kiln_alloc_zeroed(scratch, node_count, sizeof(double));
    r->sizes = kiln_alloc_zeroed(scratch, node_count, sizeof(double));
    r->pending = kiln_alloc(scratch, max_keys + 1, sizeof *r->pending);
    return r->tracks[0] && r->tracks[1] && r->worlds[0] && r->worlds[1] && r->reaches && r->sizes &&
           r->pending && list_times(r) && check_size(r);
}

bool kiln_reduce_clip(kiln_scene *scene, uint32_t clip, double metres, kiln_reduction *out,
                      kiln_error *err)
{
    kiln_context ctx;
    double unit = scene->space.metres_per_unit;
    if (!kiln_start_edit(&ctx, scene, clip) ||
        !(metres >= 0 || kiln_fail(&ctx, KILN_ERROR_INVALID, kiln_in_file(ctx.name),
                                   "the tolerance must be at least 0"))) {
        return kiln_context_finish(&ctx, false, err);
    }
    reducer r = {.ctx = &ctx,
                 .scene = scene,
                 .source = &scene->clips[clip],
                 .tolerance = metres / unit,
                 .radius = SHELL_RADIUS / unit};
    if (!kiln_report_progress(&ctx, "reducing keys", 0) || !prepare(&r)) {
        return kiln_context_finish(&ctx, false, err);
    }
    find_reaches(&r);
    double worst = search(&r);
    if (out) {
        *out = (kiln_reduction){bytes_of(scene, r.source), bytes_of(scene, &r.trial), worst * unit};
    }
    for (uint32_t i = 0; i < r.trial.track_count; i++) {
        const kiln_track *reduced = &r.trial.tracks[i];
        kiln_track *track = &scene->clips[clip].tracks[i];
        kiln_uncount_keys(scene, track->key_count - reduced->key_count);
        track->key_count = reduced->key_count;
        memcpy(track->times, reduced->times, reduced->key_count * sizeof(float));
        memcpy(track->values, reduced->values,
               (size_t)reduced->key_count * kiln_track_width(scene, track) * sizeof(float));
        kiln_align_rotations(track);
    }
    return kiln_context_finish(&ctx, true, err);
}
