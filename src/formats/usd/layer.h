/* One USD layer in memory. Text and crate files are read into this form, and written from it.
 * Tokens and paths are interned, so they are compared as pointers. */
#ifndef KILN_FORMATS_USD_LAYER_H
#define KILN_FORMATS_USD_LAYER_H

#include "base/buffer.h"
#include "base/context.h"
#include "base/table.h"

typedef enum usd_path_kind { USD_PRIM, USD_PROPERTY, USD_VARIANT } usd_path_kind;

typedef struct usd_path {
    const struct usd_path *parent; /* NULL for the root */
    const char *name;              /* "SET=SELECTION" for a variant */
    uint32_t kind;
    uint32_t depth;               /* of prim names */
    uint32_t index;               /* 0 for the root, and then in the order of creation */
    const struct usd_path *plain; /* the same path without variant selections */
} usd_path;

typedef KILN_LIST(const usd_path *) usd_path_list;

/* The tokens and paths of all layers of a stage. Start one with kiln_usd_start_pool(). */
typedef struct usd_pool {
    kiln_context *ctx;
    kiln_table token_table, path_table;
    KILN_LIST(const char *) tokens;
    usd_path_list paths;
    usd_path root;
    kiln_buffer text; /* temporary */
} usd_pool;

typedef enum usd_list_op {
    USD_EXPLICIT,
    USD_ADD,
    USD_PREPEND,
    USD_APPEND,
    USD_DELETE,
    USD_REORDER
} usd_list_op;

/* An entry of a list of references, sublayers, paths, names or variant selections. */
typedef struct usd_item {
    usd_list_op op;
    const char *text;      /* an asset path or a name; may be empty */
    const char *selection; /* of the variant set `text` */
    const usd_path *path;  /* may be NULL */
    double offset, scale;  /* of time */
} usd_item;

typedef enum usd_value_kind {
    USD_BLOCKED, /* "None", which hides weaker opinions */
    USD_IGNORED, /* a type that nothing here uses */
    USD_FLOATS,
    USD_DOUBLES,
    USD_INTS,
    USD_TOKENS,
    USD_ITEMS,
    USD_SAMPLES
} usd_value_kind;

/* Quaternions are x, y, z, w. Matrices are row by row for row vectors, which is kiln_matrix's
 * layout. */
typedef struct usd_value {
    usd_value_kind kind;
    uint16_t width;   /* numbers per element */
    bool is_explicit; /* a list that replaces the weaker ones */
    size_t count;     /* of elements; 1 for a scalar */
    union {
        const void *data;
        const float *floats;
        const double *doubles;
        const int32_t *ints;
        const char *const *tokens;
        const usd_item *items;
        const struct usd_sample *samples; /* by increasing time */
    };
} usd_value;

typedef struct usd_sample {
    double time;
    size_t order; /* in the file */
    usd_value value;
} usd_sample;

/* The fields that are kept. Readers skip all others. */
typedef enum usd_key {
    USD_TYPE_NAME,
    USD_DEFAULT,
    USD_TIME_SAMPLES,
    USD_SPLINE,
    USD_CONNECTIONS,
    USD_TARGETS,
    USD_INTERPOLATION,
    USD_ELEMENT_SIZE,
    USD_WEIGHT,
    USD_BINDING_STRENGTH,
    USD_ACTIVE,
    USD_INSTANCEABLE,
    USD_API_SCHEMAS,
    USD_DISPLAY_NAME,
    USD_REFERENCES,
    USD_PAYLOADS,
    USD_INHERITS,
    USD_SPECIALIZES,
    USD_VARIANT_SETS,
    USD_VARIANT_SELECTIONS,
    USD_INACTIVE_IDS,
    USD_CLIPS,
    USD_RELOCATES,
    USD_SUBLAYERS,
    USD_DEFAULT_PRIM,
    USD_DOCUMENTATION,
    USD_UP_AXIS,
    USD_METERS_PER_UNIT,
    USD_START_TIME,
    USD_END_TIME,
    USD_TIME_CODES_PER_SECOND,
    USD_FRAMES_PER_SECOND,
    USD_KEY_COUNT
} usd_key;

typedef struct usd_key_info {
    const char *text_name; /* empty if the text format has syntax of its own for it */
    const char *crate_name;
    const char *type; /* a value type; or for a list "arcs", "paths", "names" or "selections" */
} usd_key_info;

extern const usd_key_info kiln_usd_keys[USD_KEY_COUNT];

typedef struct usd_field {
    struct usd_field *next;
    usd_key key;
    usd_value value;
} usd_field;

typedef enum usd_specifier { USD_DEF, USD_OVER, USD_CLASS } usd_specifier;

/* A layer's opinions on one prim, variant or property. */
typedef struct usd_spec {
    const usd_path *path;
    usd_specifier specifier;
    bool is_uniform; /* an attribute that cannot be animated */
    const char *at;  /* in the layer's bytes, for messages; may be NULL */
    usd_field *fields;
    usd_path_list children, properties;
} usd_spec;

typedef struct usd_layer {
    usd_pool *pool;
    const char *name;
    const char *folder;          /* on disk, or in its package */
    struct usd_package *package; /* may be NULL */
    kiln_span bytes;
    bool is_binary;
    kiln_table spec_table;
    KILN_LIST(usd_spec *) specs; /* the root's comes first */
} usd_layer;

/* The numbers that crate files use for the types of values. */
typedef enum usd_crate_type {
    CRATE_BOOL = 1,
    CRATE_INT = 3,
    CRATE_FLOAT = 8,
    CRATE_STRING = 10,
    CRATE_TOKEN = 11,
    CRATE_ASSET = 12,
    CRATE_TOKEN_LIST_OP = 32,
    CRATE_STRING_LIST_OP = 33,
    CRATE_PATH_LIST_OP = 34,
    CRATE_REFERENCE_LIST_OP = 35,
    CRATE_INT64_LIST_OP = 37,
    CRATE_TOKEN_VECTOR = 41,
    CRATE_SPECIFIER = 42,
    CRATE_VARIABILITY = 44,
    CRATE_SELECTION_MAP = 45,
    CRATE_TIME_SAMPLES = 46,
    CRATE_PAYLOAD = 47,
    CRATE_DOUBLE_VECTOR = 48,
    CRATE_OFFSET_VECTOR = 49,
    CRATE_STRING_VECTOR = 50,
    CRATE_BLOCK = 51,
    CRATE_PAYLOAD_LIST_OP = 55
} usd_crate_type;

typedef enum usd_scalar {
    USD_UINT8,
    USD_INT32,
    USD_UINT32,
    USD_INT64,
    USD_UINT64,
    USD_HALF,
    USD_FLOAT,
    USD_DOUBLE,
    USD_TEXT
} usd_scalar;

typedef struct usd_type {
    const char *names; /* with spaces between them */
    uint32_t crate_type;
    usd_scalar scalar;
    uint8_t width;
    uint8_t rows; /* of a matrix; otherwise 0 */
    bool is_quaternion;
} usd_type;

/* layer.c. Functions that return a pointer return NULL without memory, unless they are look-ups. */

void kiln_usd_start_pool(usd_pool *pool, kiln_context *ctx);
const char *kiln_usd_token(usd_pool *pool, kiln_span text);

/* The token that names a variant in a path. */
const char *kiln_usd_variant_name(usd_pool *pool, const char *set, const char *selection);

/* `parent` and `name` may be NULL, which gives NULL. `name` is a token. */
const usd_path *kiln_usd_path(usd_pool *pool, const usd_path *parent, usd_path_kind kind,
                              const char *name);

/* Looks a path up. If it is not there, then no layer has a spec for it. */
const usd_path *kiln_usd_find_path(const usd_pool *pool, const usd_path *parent, usd_path_kind kind,
                                   const char *name);
const char *kiln_usd_find_token(const usd_pool *pool, const char *text);

/* Writes the path as in "/World/Cube.size", without variant selections. */
void kiln_usd_put_path(kiln_buffer *text, const usd_path *path);

/* The same for a message. The text lasts until the next call, and is never NULL. */
const char *kiln_usd_path_text(usd_pool *pool, const usd_path *path);

usd_layer *kiln_usd_create_layer(usd_pool *pool, const char *name);
usd_spec *kiln_usd_find_spec(const usd_layer *layer, const usd_path *path);

/* Returns the spec at `path`, which may be NULL. A new one is listed in `owner` if there is one. */
usd_spec *kiln_usd_add_spec(usd_layer *layer, usd_spec *owner, const usd_path *path);

const usd_value *kiln_usd_field(const usd_spec *spec, usd_key key);
bool kiln_usd_set_field(usd_layer *layer, usd_spec *spec, usd_key key, usd_value value);
bool kiln_usd_set_token(usd_layer *layer, usd_spec *spec, usd_key key, kiln_span text);

/* The first element of a value, which may be NULL, if it is of that kind. */
const char *kiln_usd_text_of(const usd_value *value, const char *fallback);
double kiln_usd_number_of(const usd_value *value, double fallback);

kiln_place kiln_usd_place(const usd_layer *layer, const char *at);

/* Sorts samples by time. Of those at the same time, the last one stays. Returns the new count. */
size_t kiln_usd_sort_samples(usd_sample *samples, size_t count);

/* types.c. The look-ups return NULL for a type that is not kept. */

const usd_type *kiln_usd_type_named(kiln_span name); /* a "[]" at its end is ignored */
const usd_type *kiln_usd_type_numbered(unsigned crate_type);
usd_value_kind kiln_usd_kind_of(const usd_type *type);

static inline size_t kiln_usd_scalar_size(usd_value_kind kind)
{
    if (kind == USD_TOKENS) {
        return sizeof(const char *);
    }
    return kind == USD_DOUBLES ? sizeof(double) : sizeof(float);
}

static inline bool kiln_usd_is_numeric(const usd_value *value)
{
    return value->kind == USD_FLOATS || value->kind == USD_DOUBLES || value->kind == USD_INTS;
}

/* One of the `count` * `width` numbers of a numeric value. */
static inline double kiln_usd_number(const usd_value *value, size_t index)
{
    if (value->kind == USD_FLOATS) {
        return value->floats[index];
    }
    return value->kind == USD_DOUBLES ? value->doubles[index] : value->ints[index];
}

static inline void kiln_usd_store(usd_value_kind kind, void *numbers, size_t index, double number)
{
    if (kind == USD_FLOATS) {
        ((float *)numbers)[index] = (float)number;
    } else if (kind == USD_DOUBLES) {
        ((double *)numbers)[index] = number;
    } else {
        ((int32_t *)numbers)[index] = (int32_t)number;
    }
}

/* The two readers fill a new layer from its `bytes`, which must last as long as it does. */
bool kiln_usd_parse_text(usd_layer *layer);
bool kiln_usd_parse_crate(usd_layer *layer);

/* These write the kinds of spec and field that the exporter makes. */
void kiln_usd_write_text(const usd_layer *layer, kiln_buffer *text);
void kiln_usd_write_crate(const usd_layer *layer, kiln_buffer *bytes);

#endif
