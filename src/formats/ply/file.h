/* PLY's syntax: a header that declares elements and their properties, then a row for each. */
#ifndef KILN_FORMATS_PLY_FILE_H
#define KILN_FORMATS_PLY_FILE_H

#include "base/context.h"

typedef enum ply_type {
    PLY_NO_TYPE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT,
    PLY_INT64,
    PLY_UINT64,
    PLY_DOUBLE
} ply_type;

typedef enum ply_encoding { PLY_TEXT, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_encoding;

/* What becomes of a property's values. */
typedef enum ply_use {
    PLY_SKIPPED,
    PLY_COLUMN,  /* a scalar, stored in `column` */
    PLY_INDICES, /* vertex indices: a list, or scalars that together form one */
    PLY_STRIPS,  /* a list of them in which -1 separates triangle strips */
    PLY_UVS      /* a list of two floats for each index */
} ply_use;

typedef struct ply_property {
    kiln_span name;
    ply_type type;
    ply_type count_type; /* PLY_NO_TYPE unless it is a list */

    /* Set before decoding. */
    ply_use use;
    float *column;
    size_t stride;
    double origin; /* subtracted before a value is rounded to a float */
} ply_property;

/* Consecutive rows, with the lists that they hold. */
typedef struct ply_chunk {
    kiln_span bytes;
    size_t first_row, row_count;
    size_t expected_indices; /* 0 if unknown */
    kiln_arena arena;
    KILN_LIST(uint32_t) indices;
    KILN_LIST(uint32_t) sizes; /* of each row's list of indices */
    KILN_LIST(float) uvs;      /* zeros for a row whose list does not fit its indices */

    size_t long_row_count, unfitting_uv_count, rounded_count;
    bool failed;
    const char *fault_at; /* NULL if memory ran out */
    const ply_property *fault_property;
    bool is_bad_index;
    double bad_index;
} ply_chunk;

typedef struct ply_element {
    kiln_span name;
    size_t count;
    KILN_LIST(ply_property) properties;
    KILN_LIST(ply_chunk) chunks;
    bool is_decoded;
} ply_element;

typedef struct ply_file {
    kiln_context *ctx;
    kiln_span bytes;
    kiln_span body;
    ply_encoding encoding;
    KILN_LIST(ply_element) elements;
    KILN_LIST(kiln_span) texture_names;
    kiln_span copyright;
    uint32_t vertex_count; /* that indices must be below; set before decoding */
} ply_file;

extern const size_t kiln_ply_type_sizes[PLY_DOUBLE + 1];

/* Start the file zeroed, with `ctx` and `bytes`. */
bool kiln_ply_parse_header(ply_file *file);

/* Finds where every element's chunks lie, and so checks the counts against the file's size. */
bool kiln_ply_find_rows(ply_file *file);

/* Decodes an element's chunks in parallel, as the `use` of its properties says. */
bool kiln_ply_decode(const ply_file *file, ply_element *element);

void kiln_ply_free(ply_file *file);

kiln_place kiln_ply_place(const ply_file *file, const char *at);

#endif
