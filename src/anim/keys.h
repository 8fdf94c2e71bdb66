/* Reading a track's keys. */
#ifndef KILN_ANIM_KEYS_H
#define KILN_ANIM_KEYS_H

#include "base/arena.h"

#include <meshkiln/scene.h>

void kiln_sort_times(float *times, size_t count);

/* The last key at or before `seconds`, or the first. */
uint32_t kiln_find_key(const kiln_track *track, double seconds);

/* Writes the track's `width` values at a time. Its first and last keys hold outside it. */
void kiln_sample_track(const kiln_track *track, size_t width, double seconds, double *out);

/* A pointer track's keys, as a track that is interpolated number by number. Its node is none. */
static inline kiln_track kiln_keys_of_pointer(const kiln_pointer_track *track)
{
    return (kiln_track){KILN_NONE,        KILN_MORPH_WEIGHTS, track->interpolation,
                        track->key_count, track->times,       track->values};
}

/* The numbers of a transform that a property other than morph weights sets. */
double *kiln_property_of(kiln_transform *transform, kiln_property property);

/* Negates quaternions into the hemisphere of the key before, for players that do not check.
 */
void kiln_align_rotations(const kiln_track *track);

/* A node's tracks in one clip, by property; NULL where it has none. */
typedef struct kiln_node_tracks {
    kiln_track *of[KILN_MORPH_WEIGHTS + 1];
} kiln_node_tracks;

/* An entry for each node; or NULL without memory. */
kiln_node_tracks *kiln_index_tracks(kiln_arena *arena, const kiln_scene *scene,
                                    const kiln_clip *clip);

/* These reuse one index for clip after clip, in time linear in the tracks. */
void kiln_enter_tracks(kiln_node_tracks *index, const kiln_clip *clip);
void kiln_clear_tracks(kiln_node_tracks *index, const kiln_clip *clip);

kiln_transform kiln_sample_node(const kiln_node *node, const kiln_node_tracks *tracks,
                                double seconds);

#endif
