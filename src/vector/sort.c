#include "vector/sort.h"

#include <string.h>

enum { DIGIT_BITS = 11, DIGIT_VALUES = 1 << DIGIT_BITS };

static void sort_by_digit(const kiln_keyed *from, kiln_keyed *to, size_t count, unsigned shift)
{
    size_t starts[DIGIT_VALUES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from[i].key >> shift) % DIGIT_VALUES + 1]++;
    }
    for (size_t digit = 1; digit < DIGIT_VALUES; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
    }
}

bool kiln_sort_keyed(kiln_arena *arena, kiln_keyed *items, size_t count)
{
    kiln_keyed *spare = kiln_alloc(arena, count, sizeof *spare);
    if (!spare) {
        return false;
    }
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++) {
        varying |= items[i].key ^ items[0].key;
    }
    kiln_keyed *sides[2] = {items, spare};
    size_t side = 0;
    while (varying) {
        unsigned shift = (unsigned)__builtin_ctzll(varying);
        sort_by_digit(sides[side], sides[!side], count, shift);
        side = !side;
        varying &= ~((uint64_t)(DIGIT_VALUES - 1) << shift);
    }
    if (side) {
        memcpy(items, spare, count * sizeof *items);
    }
    kiln_release(arena, spare, count * sizeof *spare);
    return true;
}
