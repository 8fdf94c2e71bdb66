/* The kinds of value that options take. */
#ifndef MESHKILN_APP_VALUES_H
#define MESHKILN_APP_VALUES_H

#include <stddef.h>

typedef struct word_list {
    const char **words;
    size_t count;
} word_list;

/* Returns zeroed memory, or NULL. It lasts until the command has run, as do the word lists. */
void *allocate_for_arguments(size_t size);
void free_argument_memory(void);

/* Stores a value in a field of the settings, and returns NULL, or describes the valid values. */
typedef const char *value_parser(const char *value, void *field);

value_parser set_flag;     /* bool */
value_parser set_text;     /* const char * */
value_parser add_text;     /* word_list */
value_parser set_count;    /* uint32_t */
value_parser set_number;   /* double */
value_parser set_positive; /* double */
value_parser set_axis;     /* kiln_axis */
value_parser set_limit;    /* kiln_limits */
value_parser set_triple;   /* double[3] */
value_parser set_size;     /* uint32_t[2], in pixels */
value_parser set_color;    /* float[4]: sRGB and alpha */

#endif
