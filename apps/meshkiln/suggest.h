/* Finding what a mistyped word was meant to be. */
#ifndef MESHKILN_APP_SUGGEST_H
#define MESHKILN_APP_SUGGEST_H

#include <stddef.h>

/* Start one as {.typed = word}, then offer it every word that would have been right. */
typedef struct suggestion {
    const char *typed;
    size_t distance;
    char text[96]; /* "; did you mean ...?", or empty */
} suggestion;

void offer(suggestion *best, const char *candidate);

#endif
