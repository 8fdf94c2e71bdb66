/* Finding line ends and spaces with vector instructions, chosen at run time. */
#ifndef KILN_BASE_SCAN_H
#define KILN_BASE_SCAN_H

#include "base/span.h"

#include <stdint.h>

enum { KILN_SCAN_BLOCK = 4096, KILN_SCAN_MASKS = KILN_SCAN_BLOCK / 64 };

typedef enum kiln_scan_kind {
    KILN_SCAN_LINE_ENDS,  /* LF and CR */
    KILN_SCAN_WORD_STARTS /* bytes that follow a space, or start the text, and are no space */
} kiln_scan_kind;

/* Walks the matching bytes of a text. Start one with kiln_scan_start(). */
typedef struct kiln_scanner {
    kiln_span rest;
    kiln_scan_kind kind;
    bool after_space;
    const char *block; /* what `masks` describe, one bit a byte */
    size_t mask_count;
    uint64_t masks[KILN_SCAN_MASKS];
} kiln_scanner;

void kiln_scan_start(kiln_scanner *scanner, kiln_span text, kiln_scan_kind kind);

/* Fills `masks` for the next block. Returns false at the end of the text. */
bool kiln_scan_block(kiln_scanner *scanner);

size_t kiln_count_words(kiln_span text);

/* The byte for the lowest set bit of `mask`, which holds the unvisited bits of masks[index]. */
static inline const char *kiln_scan_match(const kiln_scanner *scanner, size_t index, uint64_t mask)
{
    return scanner->block + index * 64 + (size_t)__builtin_ctzll(mask);
}

/* The kernels, for tests to compare. Each marks `count` groups of 64 bytes: their line ends, or
 * their spaces. */
void kiln_mark_portably(const char *text, size_t count, bool spaces, uint64_t *masks);
void kiln_mark_quickly(const char *text, size_t count, bool spaces, uint64_t *masks);

#endif
