/* What a joint's name says, in any of the usual naming families. */
#ifndef KILN_ANIM_HUMANOID_NAMES_H
#define KILN_ANIM_HUMANOID_NAMES_H

#include "base/arena.h"

#include <stdint.h>

enum {
    KILN_WORD_LEFT = 1 << 0,
    KILN_WORD_RIGHT = 1 << 1,
    KILN_WORD_UPPER = 1 << 2,
    KILN_WORD_LOWER = 1 << 3,
    KILN_WORD_HIP = 1 << 4,
    KILN_WORD_NECK = 1 << 5,
    KILN_WORD_HEAD = 1 << 6,
    KILN_WORD_COLLAR = 1 << 7,
    KILN_WORD_SHOULDER = 1 << 8, /* the collar in some families, and the upper arm in others */
    KILN_WORD_ARM = 1 << 9,
    KILN_WORD_HAND = 1 << 10,
    KILN_WORD_LEG = 1 << 11,
    KILN_WORD_FOOT = 1 << 12,
    KILN_WORD_TOE = 1 << 13,
    KILN_WORD_THUMB = 1 << 14, /* the five fingers are in order */
    KILN_WORD_INDEX = 1 << 15,
    KILN_WORD_MIDDLE = 1 << 16,
    KILN_WORD_RING = 1 << 17,
    KILN_WORD_LITTLE = 1 << 18,
    KILN_WORD_FINGER = 1 << 19,
    KILN_WORD_TWIST = 1 << 20,
    KILN_WORD_CONTROL = 1 << 21,
    KILN_WORD_END = 1 << 22,

    KILN_WORDS_SIDE = KILN_WORD_LEFT | KILN_WORD_RIGHT,
    KILN_WORDS_FINGER = KILN_WORD_THUMB | KILN_WORD_INDEX | KILN_WORD_MIDDLE | KILN_WORD_RING |
                        KILN_WORD_LITTLE | KILN_WORD_FINGER
};

/* The KILN_WORD bits of a name. */
uint32_t kiln_joint_words(const char *name);

/* A key that is equal for names that differ only in their side; or NULL without memory. */
const char *kiln_name_without_side(kiln_arena *arena, const char *name);

#endif
