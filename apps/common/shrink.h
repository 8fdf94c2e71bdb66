/* The small-file options, and the sizes that they print. */
#ifndef MESHKILN_APP_SHRINK_H
#define MESHKILN_APP_SHRINK_H

#include "common/options.h"

#include <meshkiln/sizes.h>

typedef struct shrink_settings {
    double simplify; /* 0: no */
    bool optimize, quantize, compress, web;

    kiln_sizes written; /* filled by saving */
} shrink_settings;

typedef struct scene_size {
    size_t vertices;
    size_t triangles;
    size_t bytes; /* of vertices, indices, keys and images */
} scene_size;

typedef struct size_report {
    bool is_wanted;
    scene_size before;
    scene_size after;
    size_t file; /* 0 unless it is glTF */

    kiln_sizes source; /* these two are for --web */
    const kiln_sizes *written;
} size_report;

/* For the breakdown of --web. Call it before any edit; otherwise shrink() does. */
void note_source_sizes(const kiln_scene *scene, const settings *given, size_report *sizes);

bool shrink(kiln_scene *scene, const settings *given, size_report *sizes, kiln_error *err);
void print_sizes(const size_report *sizes);

#endif
