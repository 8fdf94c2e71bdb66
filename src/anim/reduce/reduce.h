/* Key reduction. Each track is first simplified by itself. The clip is then measured in world
 * space at every frame, and wherever a point is too far off, the track that is most to blame gets a
 * key back. That measurement is the guarantee. */
#ifndef KILN_ANIM_REDUCE_REDUCE_H
#define KILN_ANIM_REDUCE_REDUCE_H

#include "anim/frames.h"
#include "anim/keys.h"
#include "base/maths.h"

/* Two numbers that are computed at once. */
typedef double kiln_pair __attribute__((vector_size(16), aligned(8)));

typedef struct kiln_reduced_track {
    const kiln_track *source;
    size_t width;
    double allowance; /* for the first simplification, in the track's own units */
    uint32_t *kept;   /* indices of the source's keys, which include the first and the last */
    uint32_t kept_count;
    atomic_uchar *requests; /* by key: what the measurement asks of the segment that starts there */
} kiln_reduced_track;

enum { KILN_SPLIT_SEGMENT = 1, KILN_RESTORE_SEGMENT = 2 };

/* A node that the clip moves, directly or from above. */
typedef struct kiln_moved_node {
    uint32_t node;
    uint32_t parent;    /* among the moved nodes; KILN_NONE if its parent is still */
    uint32_t tracks[3]; /* by property; KILN_NONE where it has none */
    double extent;      /* of the descendants that are not measured one by one, in its own space */
    bool is_conformal;  /* its world matrix has no shear or uneven scale */
} kiln_moved_node;

typedef struct kiln_clip_reducer {
    const kiln_scene *scene;
    const kiln_matrix *rest_worlds;
    double tolerance; /* this and all other lengths are in the scene's units */
    double radius;    /* around each node, within which points are measured */
    kiln_reduced_track *tracks;
    uint32_t track_count;
    KILN_LIST(kiln_moved_node) nodes; /* parents first */
    kiln_times times;
    double *errors;   /* by time; negative where it must be measured again */
    bool is_thorough; /* a failure restores all keys that could be to blame */
} kiln_clip_reducer;

/* nodes.c */

typedef struct kiln_subtree {
    uint32_t first_child, next_sibling;
    uint32_t size;
    double extent;     /* bounds the distance to its descendants at rest, in its own space */
    double scale;      /* bounds its world scale at rest */
    double unevenness; /* of the scales from the root down to it */
} kiln_subtree;

/* What all clips share. */
typedef struct kiln_reduction_hierarchy {
    kiln_matrix *worlds; /* at rest */
    kiln_subtree *nodes;
    double *morph_reaches; /* by mesh */
} kiln_reduction_hierarchy;

bool kiln_survey_hierarchy(kiln_arena *arena, const kiln_scene *scene,
                           kiln_reduction_hierarchy *out);

/* Fills `r->nodes`, and sets each track's allowance. */
bool kiln_list_moved_nodes(kiln_clip_reducer *r, kiln_arena *arena,
                           const kiln_reduction_hierarchy *hierarchy);

/* simplify.c */

/* The weights of slerp's two quaternions at `t`, given their dot product, which is not negative. */
KILN_INLINED kiln_pair kiln_slerp_weights(double cosine, double t, double precision)
{
    /* The series of sin(t a) / sin(a) in cos(a) - 1 (Eberly, "A fast and accurate algorithm for
     * computing SLERP"). Each term is less than half of the one before. */
    kiln_pair ts = {1 - t, t};
    kiln_pair term = ts;
    kiln_pair sum = ts;
    double bound = cosine > 1 - 1e-6 ? 0 : (1 - cosine) / 2; /* as kiln_quat_slerp() does */
    double size = bound;
    double i = 1;
    while (size > precision) {
        term *= (ts * ts - i * i) * ((cosine - 1) / (i * (2 * i + 1)));
        sum += term;
        size *= bound;
        i++;
    }
    return sum;
}

void kiln_simplify_track(kiln_reduced_track *track);

/* Adds the keys that were asked for, and marks the times whose error that changes. Returns whether
 * there were any. */
bool kiln_refine_track(const kiln_clip_reducer *r, kiln_reduced_track *track);

/* measure.c */

/* The most that the matrix stretches any vector. */
double kiln_largest_stretch(const kiln_matrix *matrix);

/* Measures the marked times in a range, and asks for keys where the tolerance is passed. Ranges may
 * be measured on several threads. Returns false without memory. */
bool kiln_measure_errors(const kiln_clip_reducer *r, kiln_arena *arena, size_t first, size_t end);

#endif
