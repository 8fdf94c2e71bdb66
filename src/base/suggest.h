/* Spelling suggestions for mistyped words. */
#ifndef KILN_BASE_SUGGEST_H
#define KILN_BASE_SUGGEST_H

#include <stddef.h>

/* Start one as {.typed = word}, then offer it every valid word. */
typedef struct kiln_suggestion {
    const char *typed;
    size_t distance;
    char text[96]; /* "; did you mean ...?", or empty */
} kiln_suggestion;

void kiln_offer(kiln_suggestion *best, const char *candidate);

#endif
