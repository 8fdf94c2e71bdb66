/* The syntax of FBX: a tree of named records with values, the same for both encodings. Values stay
 * in the file's bytes until they are asked for. */
#ifndef KILN_FORMATS_FBX_TREE_H
#define KILN_FORMATS_FBX_TREE_H

#include "base/context.h"

typedef enum fbx_type {
    FBX_FLOATS,
    FBX_DOUBLES,
    FBX_INTEGERS, /* int32_t */
    FBX_LONGS,    /* int64_t */
    FBX_BITS      /* floats, of which some are really packed integers */
} fbx_type;

typedef struct fbx_array {
    const void *values;
    size_t count;
    fbx_type type;
} fbx_array;

typedef struct fbx_record {
    kiln_span name; /* points into the source, which locates the record */
    kiln_span values;
    struct fbx_record *parent;
    struct fbx_record *first_child;
    struct fbx_record *next;
    const fbx_array *decoded;
    const struct fbx_index *index; /* of its children, if they are many */
} fbx_record;

typedef struct fbx_tree {
    kiln_context *ctx;
    kiln_span source;
    bool is_binary;
    bool is_big_endian;
    uint32_t version;
    fbx_record root;
    KILN_LIST(kiln_arena) arenas; /* of arrays that were decoded on other threads */
} fbx_tree;

typedef enum fbx_value_kind { FBX_NUMBER, FBX_TEXT, FBX_LETTER, FBX_ARRAY } fbx_value_kind;

typedef struct fbx_value {
    fbx_value_kind kind;
    double number;
    int64_t integer; /* also a letter, or an array's length */
    kiln_span text;  /* also an array's bytes */
    char element;    /* of an array */
    bool is_deflated;
} fbx_value;

/* binary.c and ascii.c. The `take` functions remove one value from the front of `rest`, and return
 * false if there is none. */
bool kiln_fbx_is_binary(kiln_span bytes);
bool kiln_fbx_parse_binary(fbx_tree *tree);
bool kiln_fbx_take_binary(const fbx_tree *tree, kiln_span *rest, fbx_value *out);
bool kiln_fbx_parse_ascii(fbx_tree *tree);
bool kiln_fbx_take_ascii(kiln_span *rest, fbx_value *out);

/* The size in bytes of a binary element type, or 0 if it is unknown. */
size_t kiln_fbx_element_size(char element);
void kiln_fbx_read_scalar(const fbx_tree *tree, char element, const char *bytes, fbx_value *out);

/* tree.c. The parsers check the depth before a record's children, and index them afterwards. */
bool kiln_fbx_check_depth(const fbx_tree *tree, const fbx_record *parent, uint32_t depth);
bool kiln_fbx_index_children(const fbx_tree *tree, fbx_record *parent);

/* All of these accept NULL for a missing record. */
kiln_place kiln_fbx_place(const fbx_tree *tree, const fbx_record *record);
fbx_record *kiln_fbx_child_named(const fbx_record *record, kiln_span name);
fbx_record *kiln_fbx_next(const fbx_record *record); /* sibling of the same name */
/* The record after `record` and its descendants in file order, or NULL at the end of `top`. */
fbx_record *kiln_fbx_skip(const fbx_record *record, const fbx_record *top);
size_t kiln_fbx_child_count(const fbx_record *record);
kiln_span kiln_fbx_values(const fbx_record *record);
bool kiln_fbx_take(const fbx_tree *tree, kiln_span *rest, fbx_value *out);
kiln_span kiln_fbx_take_text(const fbx_tree *tree, kiln_span *rest);      /* empty if it is none */
kiln_span kiln_fbx_label(const fbx_tree *tree, const fbx_record *record); /* its first text */

static inline fbx_record *kiln_fbx_child(const fbx_record *record, const char *name)
{
    return kiln_fbx_child_named(record, kiln_span_of(name));
}

/* If a property is listed twice, returns the last. */
const fbx_record *kiln_fbx_listed_property(const fbx_tree *tree, const fbx_record *list,
                                           kiln_span name);

/* The first value of a child. */
kiln_span kiln_fbx_text(const fbx_tree *tree, const fbx_record *record, const char *child);
double kiln_fbx_number(const fbx_tree *tree, const fbx_record *record, const char *child,
                       double fallback);

/* decimal_commas.c */

#define FBX_COMMA_ADVICE                                                                           \
    "; if the file has decimal commas, export it again as binary or with decimal points"

/* Fails if an ASCII file has numbers that only decimal commas explain. */
bool kiln_fbx_check_commas(const fbx_tree *tree);

/* Whether `list`, which may be NULL, is ASCII numbers with no decimal point. */
bool kiln_fbx_may_hide_commas(const fbx_tree *tree, const fbx_record *list);

/* FBX_COMMA_ADVICE for such a list, and otherwise "". */
const char *kiln_fbx_comma_advice(const fbx_tree *tree, const fbx_record *list);

/* Warns if such a list has more elements than are used. */
void kiln_fbx_warn_of_commas(const fbx_tree *tree, const fbx_record *list, size_t count,
                             size_t used);

/* arrays.c */

/* Decodes, on all cores, the arrays below `top` that are nearly always needed. */
bool kiln_fbx_predecode(fbx_tree *tree, fbx_record *top);

/* Decodes the numbers of a child record. A missing child gives an empty array. */
bool kiln_fbx_array(fbx_tree *tree, const fbx_record *record, const char *child, fbx_type type,
                    fbx_array *out);

void kiln_fbx_free_arrays(fbx_tree *tree);

#endif
