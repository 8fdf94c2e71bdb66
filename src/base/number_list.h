/* Long lists of numbers with spaces between them, parsed on all cores. */
#ifndef KILN_BASE_NUMBER_LIST_H
#define KILN_BASE_NUMBER_LIST_H

#include "base/context.h"

typedef enum kiln_number_type {
    KILN_FLOATS,
    KILN_DOUBLES,
    KILN_INDICES /* uint32_t, with -1 as KILN_NONE */
} kiln_number_type;

typedef struct kiln_number_list {
    void *values; /* in scratch memory */
    size_t count;
    bool had_comma;
    kiln_span bad_word; /* the first word that is no such number, if any */
} kiln_number_list;

/* Returns false for a bad word, without memory, or when cancelled. */
bool kiln_parse_number_list(kiln_context *ctx, kiln_span text, kiln_number_type type,
                            kiln_number_list *out);

#endif
