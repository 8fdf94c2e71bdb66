/* The first stage of reading OBJ: numbers into arrays and statements into lists, on all cores. */
#ifndef KILN_FORMATS_OBJ_SYNTAX_H
#define KILN_FORMATS_OBJ_SYNTAX_H

#include "io/georeference.h"
#include "mesh/builder.h"

typedef enum obj_attribute { OBJ_POSITION, OBJ_UV, OBJ_NORMAL, OBJ_ATTRIBUTE_COUNT } obj_attribute;

/* One statement; or consecutive faces, lines or points. */
typedef struct obj_item {
    kiln_span text; /* of the statement, or of the first of the elements */
    bool is_elements;
    kiln_topology topology;
    bool has[OBJ_ATTRIBUTE_COUNT];
    size_t first_index; /* in the chunk's `indices` */
    const uint32_t *sizes;
    size_t ring_count;
    bool is_uniform;
} obj_item;

/* Occurrences of a tolerated error, for a warning. */
typedef struct obj_defect {
    const char *first;
    size_t count;
} obj_defect;

/* Whole lines, which one task parses. */
typedef struct obj_chunk {
    kiln_span text;
    kiln_arena arena;
    size_t counts[OBJ_ATTRIBUTE_COUNT]; /* its own count, later that of all chunks before it */
    size_t ring_count;
    size_t first_ring_size;
    bool has_continuation;

    uint32_t *sizes;
    KILN_LIST(uint32_t) indices; /* starts as a slice of a shared block outside `arena` */
    KILN_LIST(obj_item) items;
    obj_defect commas;
    obj_defect absent[OBJ_ATTRIBUTE_COUNT];

    bool failed;
    const char *error_at; /* NULL for a lack of memory */
    char error[320];
} obj_chunk;

typedef struct obj_file {
    kiln_context *ctx;
    kiln_span source; /* for line numbers */
    kiln_span text;   /* the same, or a copy with continued lines joined */
    KILN_LIST(obj_chunk) chunks;

    size_t counts[OBJ_ATTRIBUTE_COUNT];
    float *values[OBJ_ATTRIBUTE_COUNT]; /* xyz, uv, xyz */
    float *colors;                      /* rgba by position, or NULL */
    atomic_bool needs_colors;
    float far_distance;
    atomic_bool has_far_positions;
    double *precise_positions; /* only with far positions */

    /* A corner has an index for each attribute of which the file has any. */
    uint32_t slot_count;
    uint32_t slots[OBJ_ATTRIBUTE_COUNT];
} obj_file;

/* Set `ctx`, `source` and `far_distance`, and zero the rest. Free `file` even after a failure. */
bool kiln_obj_parse(obj_file *file);
void kiln_obj_free(obj_file *file);

/* Gives every position a colour, which starts as white. */
bool kiln_obj_add_colors(obj_file *file);

kiln_place kiln_obj_place(const obj_file *file, const char *at);

/* lines.c: the two passes over a chunk. The first counts, so that the second can write in place. */
void kiln_obj_count_chunk(obj_chunk *chunk);
void kiln_obj_parse_chunk(obj_file *file, obj_chunk *chunk);

/* A third pass, over a chunk that has parsed, which fills `precise_positions`. */
void kiln_obj_parse_precisely(const obj_file *file, const obj_chunk *chunk);

#endif
