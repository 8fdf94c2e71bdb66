/* What the names in texture packs mean: "T_Brick_Wall_Normal_2K.png" is the normal map of the set
 * "brick wall", and belongs to the material "M_BrickWall". */
#ifndef KILN_IO_TEXTURES_NAMES_H
#define KILN_IO_TEXTURES_NAMES_H

#include "io/textures/textures.h"

typedef struct kiln_texture_name {
    const char *set;               /* the key of the words before the role */
    const char *whole;             /* the key of all the words */
    const kiln_texture_role *role; /* NULL if the name has none */
    bool is_initial;               /* the role is a single letter, which may mean something else */
    bool is_other;                 /* a preview, a later UDIM tile, or a map that has no slot */
} kiln_texture_name;

/* A key is the name's words in lower case, each after a space, without those that only say
 * "texture" or "material" or give a size. NULL without memory. */
const char *kiln_name_key(kiln_arena *arena, kiln_span name);

/* `stem` is a file name without its extension. */
bool kiln_parse_texture_name(kiln_arena *arena, kiln_span stem, kiln_texture_name *out);

/* Whether `key` ends with the words of `end`, however they are divided. Returns the rest's length
 * in `*rest_size`. An empty `end` matches nothing. */
bool kiln_key_ends_with(kiln_span key, const char *end, size_t *rest_size);
bool kiln_keys_equal(kiln_span key, const char *other);

#endif
