/* Measuring a reduced clip against its source. Both are posed at once: the first number of every
 * pair is the source's, and the second the reduced clip's. */
#include "anim/reduce/reduce.h"

typedef struct cursor {
    uint32_t key;     /* the source's last one at or before the time */
    uint32_t segment; /* likewise, as an index into `kept` */
} cursor;

typedef struct posed_node {
    kiln_pair local[3][4]; /* by property */
    kiln_pair world[4][3]; /* by column */
} posed_node;

typedef struct measurer {
    const kiln_clip_reducer *r;
    cursor *cursors;
    posed_node *nodes;
} measurer;

/* The root of the largest eigenvalue of the Gram matrix, in closed form (Smith, "Eigenvalues of a
 * symmetric 3 x 3 matrix"). */
double kiln_largest_stretch(const kiln_matrix *matrix)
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

/* As kiln_sample_track() does between two keys, except that a rotation is not normalized. */
KILN_INLINED void interpolate(const kiln_track *track, size_t width, uint32_t from, uint32_t to,
                              float time, double out[4])
{
    const float *a = track->values + from * width;
    const float *b = track->values + to * width;
    if (to == from || time <= track->times[from] || track->interpolation == KILN_STEP) {
        for (size_t i = 0; i < width; i++) {
            out[i] = a[i];
        }
        return;
    }
    double t =
        ((double)time - track->times[from]) / ((double)track->times[to] - track->times[from]);
    kiln_pair weights = {1 - t, t};
    if (width == 4) {
        double dot =
            (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2] + (double)a[3] * b[3];
        weights = kiln_slerp_weights(fabs(dot), t, 1e-12);
        weights[1] = dot < 0 ? -weights[1] : weights[1];
    }
    for (size_t i = 0; i < width; i++) {
        out[i] = weights[0] * a[i] + weights[1] * b[i];
    }
}

KILN_INLINED void sample(const kiln_reduced_track *track, size_t width, cursor *at, float time,
                         kiln_pair out[4])
{
    const kiln_track *source = track->source;
    while (at->key + 1 < source->key_count && source->times[at->key + 1] <= time) {
        at->key++;
    }
    while (at->segment + 1 < track->kept_count && track->kept[at->segment + 1] <= at->key) {
        at->segment++;
    }
    double exact[4];
    double reduced[4];
    interpolate(source, width, at->key, at->key + (at->key + 1 < source->key_count), time, exact);
    interpolate(source, width, track->kept[at->segment],
                track->kept[at->segment + (at->segment + 1 < track->kept_count)], time, reduced);
    for (size_t i = 0; i < width; i++) {
        out[i] = (kiln_pair){exact[i], reduced[i]};
    }
}

KILN_INLINED void compose(posed_node *node, kiln_pair parent[4][3])
{
    const kiln_pair *q = node->local[KILN_ROTATION];
    kiln_pair x = q[0];
    kiln_pair y = q[1];
    kiln_pair z = q[2];
    kiln_pair w = q[3];
    kiln_pair s = 2 / (x * x + y * y + z * z + w * w);
    const kiln_pair axes[3][3] = {
        {1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
        {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
        {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)},
    };
    const kiln_pair *offset = node->local[KILN_TRANSLATION];
    for (size_t row = 0; row < 3; row++) {
        kiln_pair a = parent[0][row];
        kiln_pair b = parent[1][row];
        kiln_pair c = parent[2][row];
        for (size_t column = 0; column < 3; column++) {
            node->world[column][row] =
                (a * axes[column][0] + b * axes[column][1] + c * axes[column][2]) *
                node->local[KILN_SCALE][column];
        }
        node->world[3][row] = a * offset[0] + b * offset[1] + c * offset[2] + parent[3][row];
    }
}

static void pose_node(const measurer *m, size_t index, float time)
{
    const kiln_clip_reducer *r = m->r;
    const kiln_moved_node *moved = &r->nodes.items[index];
    posed_node *node = &m->nodes[index];
    for (size_t property = 0; property <= KILN_SCALE; property++) {
        uint32_t track = moved->tracks[property];
        if (track != KILN_NONE && property == KILN_ROTATION) {
            sample(&r->tracks[track], 4, &m->cursors[track], time, node->local[property]);
        } else if (track != KILN_NONE) {
            sample(&r->tracks[track], 3, &m->cursors[track], time, node->local[property]);
        }
    }
    if (moved->parent != KILN_NONE) {
        compose(node, m->nodes[moved->parent].world);
        return;
    }
    uint32_t parent = r->scene->nodes[moved->node].parent;
    kiln_matrix still = parent == KILN_NONE ? kiln_matrix_identity() : r->rest_worlds[parent];
    kiln_pair columns[4][3];
    for (size_t i = 0; i < 12; i++) {
        columns[i / 3][i % 3] = (kiln_pair){1, 1} * still.m[i / 3 * 4 + i % 3];
    }
    compose(node, columns);
}

static double general_error(const kiln_clip_reducer *r, const kiln_moved_node *moved,
                            const posed_node *node)
{
    kiln_matrix exact = kiln_matrix_identity();
    kiln_matrix difference = exact;
    for (size_t i = 0; i < 9; i++) {
        kiln_pair both = node->world[i / 3][i % 3];
        exact.m[i / 3 * 4 + i % 3] = both[0];
        difference.m[i / 3 * 4 + i % 3] = both[1] - both[0];
    }
    double far_error = moved->extent > 0 ? moved->extent * kiln_largest_stretch(&difference) : 0;
    kiln_matrix inverse = kiln_matrix_inverse(&exact);
    difference = kiln_matrix_multiply(&difference, &inverse);
    return far_error + r->radius * kiln_largest_stretch(&difference);
}

/* A bound on how far any point within the radius of the node has moved. Between two rotations with
 * even scales, no vector moves by more than the Frobenius norm of the difference over root 2; the
 * small terms cover the rounding that a conformal node may have. */
static double error_of(const kiln_clip_reducer *r, const kiln_moved_node *moved,
                       const posed_node *node)
{
    double squares[4] = {0};
    double size = 0;
    for (size_t column = 0; column < 4; column++) {
        for (size_t row = 0; row < 3; row++) {
            kiln_pair both = node->world[column][row];
            squares[column] += (both[1] - both[0]) * (both[1] - both[0]);
            size += column == 0 ? both[0] * both[0] : 0;
        }
    }
    double linear = squares[0] + squares[1] + squares[2];
    if (linear == 0) {
        return sqrt(squares[3]);
    }
    if (!moved->is_conformal || moved->extent > 0 || !(size > 0)) {
        return sqrt(squares[3]) + general_error(r, moved, node);
    }
    double norm = sqrt(linear / size);
    return sqrt(squares[3]) + r->radius * (0.708 * norm + (norm < 3e-4 ? 0.3 * norm : 1e-4));
}

static kiln_vec3 source_column(const posed_node *node, size_t column)
{
    return (kiln_vec3){node->world[column][0][0], node->world[column][1][0],
                       node->world[column][2][0]};
}

/* Roughly how far a track's error moves a point at a distance of `lever` from its node. */
static double blame_of(const posed_node *node, kiln_property property, double lever)
{
    const kiln_pair *values = node->local[property];
    kiln_pair squares = {0, 0}; /* the second is for a quaternion that is negated */
    for (size_t i = 0; i < (property == KILN_ROTATION ? 4 : 3); i++) {
        kiln_pair difference = values[i][0] + (kiln_pair){-values[i][1], values[i][1]};
        squares += difference * difference;
    }
    if (property == KILN_ROTATION) {
        return 2 * lever * sqrt(fmin(squares[0], squares[1]));
    }
    double scale = fabs(node->local[KILN_SCALE][0][0]) + 1e-9;
    return sqrt(squares[0]) / scale *
           (property == KILN_SCALE ? lever : kiln_length(source_column(node, 0)));
}

static void ask_for_keys(const measurer *m, uint32_t failed)
{
    const kiln_clip_reducer *r = m->r;
    kiln_vec3 point = source_column(&m->nodes[failed], 3);
    double radius = r->radius + r->nodes.items[failed].extent *
                                    kiln_length(source_column(&m->nodes[failed], 0));
    atomic_uchar *worst = NULL;
    double highest = 0;
    for (uint32_t n = failed; n != KILN_NONE; n = r->nodes.items[n].parent) {
        double lever = radius + kiln_length(kiln_subtract(point, source_column(&m->nodes[n], 3)));
        for (size_t property = 0; property <= KILN_SCALE; property++) {
            uint32_t index = r->nodes.items[n].tracks[property];
            if (index == KILN_NONE) {
                continue;
            }
            const kiln_reduced_track *track = &r->tracks[index];
            const uint32_t *segment = track->kept + m->cursors[index].segment;
            if (segment + 1 == track->kept + track->kept_count || segment[1] - segment[0] < 2) {
                continue;
            }
            double blame = blame_of(&m->nodes[n], (kiln_property)property, lever);
            if (r->is_thorough) {
                atomic_store_explicit(&track->requests[*segment], KILN_RESTORE_SEGMENT,
                                      memory_order_relaxed);
            } else if (!worst || blame > highest) {
                highest = blame;
                worst = &track->requests[*segment];
            }
        }
    }
    if (worst) {
        atomic_store_explicit(worst, KILN_SPLIT_SEGMENT, memory_order_relaxed);
    }
}

static double measure_time(const measurer *m, float time)
{
    const kiln_clip_reducer *r = m->r;
    double worst = 0;
    for (uint32_t n = 0; n < r->nodes.count; n++) {
        pose_node(m, n, time);
        double error = error_of(r, &r->nodes.items[n], &m->nodes[n]);
        worst = error > worst ? error : worst;
        if (!(error <= r->tolerance)) {
            ask_for_keys(m, n);
        }
    }
    return worst;
}

static void start_measuring(const measurer *m, float time)
{
    const kiln_clip_reducer *r = m->r;
    for (uint32_t i = 0; i < r->track_count; i++) {
        const kiln_reduced_track *track = &r->tracks[i];
        cursor *at = &m->cursors[i];
        *at = (cursor){kiln_find_key(track->source, time), 0};
        for (uint32_t high = track->kept_count; high - at->segment > 1;) {
            uint32_t middle = at->segment + (high - at->segment) / 2;
            *(track->kept[middle] <= at->key ? &at->segment : &high) = middle;
        }
    }
    for (size_t n = 0; n < r->nodes.count; n++) {
        kiln_transform rest = r->scene->nodes[r->nodes.items[n].node].transform;
        for (size_t property = 0; property <= KILN_SCALE; property++) {
            for (size_t i = 0; i < (property == KILN_ROTATION ? 4 : 3); i++) {
                m->nodes[n].local[property][i] =
                    (kiln_pair){1, 1} * kiln_property_of(&rest, (kiln_property)property)[i];
            }
        }
    }
}

bool kiln_measure_errors(const kiln_clip_reducer *r, kiln_arena *arena, size_t first, size_t end)
{
    while (first < end && r->errors[first] >= 0) {
        first++;
    }
    if (first == end) {
        return true;
    }
    measurer m = {r, kiln_alloc(arena, r->track_count, sizeof *m.cursors),
                  kiln_alloc(arena, r->nodes.count, sizeof *m.nodes)};
    if (!m.cursors || !m.nodes) {
        return false;
    }
    start_measuring(&m, r->times.items[first]);
    for (size_t i = first; i < end; i++) {
        r->errors[i] = r->errors[i] < 0 ? measure_time(&m, r->times.items[i]) : r->errors[i];
    }
    return true;
}
