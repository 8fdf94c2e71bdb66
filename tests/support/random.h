/* A seeded generator (SplitMix64), so that a failure repeats on every machine. */
#ifndef KILN_TESTS_RANDOM_H
#define KILN_TESTS_RANDOM_H

#include <stdint.h>

typedef struct generator {
    uint64_t state;
} generator;

static inline uint64_t random_bits(generator *source)
{
    uint64_t bits = source->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

static inline uint32_t random_below(generator *source, uint32_t limit)
{
    return (uint32_t)(random_bits(source) % limit);
}

static inline double random_between(generator *source, double low, double high)
{
    return low + (high - low) * (double)(random_bits(source) >> 11) * 0x1p-53;
}

#endif
