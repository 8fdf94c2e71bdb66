/* The options that find, attach and compress textures. */
#ifndef MESHKILN_APP_TEXTURES_H
#define MESHKILN_APP_TEXTURES_H

#include "common/options.h"

typedef struct texture_settings {
    word_list folders;
} texture_settings;

#endif
