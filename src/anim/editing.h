/* What the clip edits share. */
#ifndef KILN_ANIM_EDITING_H
#define KILN_ANIM_EDITING_H

#include "base/context.h"

#include <meshkiln/edit.h>

/* Starts a context that is named after the clip. Returns false, with an error, if there is none. */
bool kiln_start_edit(kiln_context *ctx, kiln_scene *scene, uint32_t clip);

/* New keys for one track. Start one with kiln_start_keys(). */
typedef struct kiln_key_list {
    kiln_context *ctx;
    kiln_scene *scene;
    size_t width;
    KILN_LIST(float) times;
    KILN_LIST(float) values;
    double *sample;
} kiln_key_list;

bool kiln_start_keys(kiln_key_list *keys, kiln_context *ctx, kiln_scene *scene, size_t width);

/* A time that is not past the last key's is moved to the next larger float. */
bool kiln_put_key(kiln_key_list *keys, double time, const float *values);
bool kiln_put_sample(kiln_key_list *keys, double time, const kiln_track *source,
                     double source_time);

/* Gives the keys to the track, in place of its own. */
bool kiln_finish_keys(kiln_key_list *keys, kiln_track *track);

/* Keys that are gone no longer count against the scene's limit. */
void kiln_uncount_keys(kiln_scene *scene, size_t count);

bool kiln_keys_are_constant(const kiln_track *track, size_t width);
bool kiln_track_is_constant(const kiln_scene *scene, const kiln_track *track);

/* Edits of timing treat a clip's tracks and then its pointer tracks as one list. */
size_t kiln_count_all_tracks(const kiln_clip *clip);
kiln_track kiln_get_any_track(const kiln_scene *scene, const kiln_clip *clip, size_t index,
                              size_t *width);
void kiln_set_any_track(kiln_clip *clip, size_t index, const kiln_track *keys);

#endif
