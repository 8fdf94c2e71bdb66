/* The state of reading one animation. */
#ifndef KILN_FORMATS_GLTF_CLIP_READER_H
#define KILN_FORMATS_GLTF_CLIP_READER_H

#include "formats/gltf/reader.h"

/* A channel's target and keys. It is a node's track unless `path` is set. */
typedef struct gltf_channel {
    gltf_item item;
    gltf_item sampler;
    kiln_element_kind kind;
    const char *path;
    bool is_pointer; /* the file names the target with KHR_animation_pointer */
    bool is_spline;  /* every value then has a tangent on each side */
    size_t width;
    kiln_track track; /* `node` is the index of the element of any kind */
} gltf_channel;

/* read_splines.c. Adds the spline to the clip as linear keys. */
bool kiln_gltf_add_spline(gltf_reader *gltf, kiln_arena *arena, uint32_t clip,
                          const gltf_channel *channel);

/* read_clips.c. Adds linear or stepped keys to the clip, as a track of the channel's kind. */
bool kiln_gltf_add_keys(gltf_reader *gltf, uint32_t clip, const gltf_channel *channel,
                        const kiln_track *keys);

#endif
