/* Turning the animated properties of a camera, light, material or node into pointer tracks. A
 * reader only says what the whole element is like at a time, which reuses its code for the rest
 * state. */
#ifndef KILN_IO_PROPERTY_TRACKS_H
#define KILN_IO_PROPERTY_TRACKS_H

#include "anim/sampler.h"

typedef union kiln_element_state {
    kiln_node node; /* only `hidden` is animated */
    kiln_material material;
    kiln_camera camera;
    kiln_light light;
} kiln_element_state;

typedef struct kiln_property_motion {
    kiln_element_kind kind;
    uint32_t index;

    /* Updates `state`, which holds the rest state. With `before`, gives the limit from the left. */
    void (*evaluate)(void *source, double time, bool before, kiln_element_state *state);
    void *source;

    double frame_rate;        /* or 0 */
    kiln_key_time *key_times; /* sorted and distinct */
    size_t key_time_count;
} kiln_property_motion;

/* Adds a track for each value that leaves its rest state. */
bool kiln_add_property_tracks(kiln_context *ctx, kiln_scene *scene, kiln_clip_span span,
                              const kiln_property_motion *motion);

#endif
