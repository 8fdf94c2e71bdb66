/* The options that find, attach and compress textures. */
#ifndef MESHKILN_APP_TEXTURES_H
#define MESHKILN_APP_TEXTURES_H

#include "common/options.h"

typedef struct texture_settings {
    word_list folders;
    word_list attached; /* each is "[MATERIAL:]ROLE=FILE" */
    word_list variants;
    const char *encoding;
    kiln_image_alpha alpha;
    bool guess;
    bool external;
    kiln_texture_opts compression; /* only the size, the format and the quality are set */
} texture_settings;

/* Applies --texture-size, --texture-format and --texture-quality, if any was given. */
bool compress_textures(kiln_scene *scene, const settings *given, kiln_format format,
                       kiln_error *err);

#endif
