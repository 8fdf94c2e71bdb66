/* Finding what a mistyped word was meant to be. */
#ifndef KILN_BASE_SUGGEST_H
#define KILN_BASE_SUGGEST_H

#include <stddef.h>

/* Start one as {.typed = word}, then offer it every word that would have been right. */
typedef struct kiln_suggestion {
    const char *typed;
    size_t distance;
    char text[96]; /* "; did you mean ...?", or empty */
} kiln_suggestion;

void kiln_offer(kiln_suggestion *best, const char *candidate);

#endif
