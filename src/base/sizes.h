/* Sizes that a file declares have 64 bits, but a size_t may have only 32. */
#ifndef KILN_BASE_SIZES_H
#define KILN_BASE_SIZES_H

#include <stddef.h>
#include <stdint.h>

/* A size that does not fit becomes one that no allocation or limit accepts. */
static inline size_t kiln_saturated_size(uint64_t size)
{
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

#endif
