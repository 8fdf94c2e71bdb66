/* Radix sort. */
#ifndef KILN_VECTOR_SORT_H
#define KILN_VECTOR_SORT_H

#include "base/arena.h"

#include <stdint.h>

typedef struct kiln_keyed {
    uint64_t key;
    size_t index;
} kiln_keyed;

/* A stable sort by ascending key. */
bool kiln_sort_keyed(kiln_arena *arena, kiln_keyed *items, size_t count);

#endif
