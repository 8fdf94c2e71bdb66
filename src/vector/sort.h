/* Sorting in linear time. */
#ifndef KILN_VECTOR_SORT_H
#define KILN_VECTOR_SORT_H

#include "base/arena.h"

#include <stdint.h>

typedef struct kiln_keyed {
    uint64_t key;
    size_t index;
} kiln_keyed;

/* Puts the lowest key first, and keeps the order of equal ones. */
bool kiln_sort_keyed(kiln_arena *arena, kiln_keyed *items, size_t count);

#endif
