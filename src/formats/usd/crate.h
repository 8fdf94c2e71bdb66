/* The parts of the reader of crate (.usdc) files. A crate has tables of tokens, strings, paths,
 * fields and specs. A field's value is 64 bits: its type, flags, and the value or its offset. */
#ifndef KILN_FORMATS_USD_CRATE_H
#define KILN_FORMATS_USD_CRATE_H

#include "formats/usd/layer.h"

#define CRATE_MAGIC "PXR-USDC"
#define CRATE_IS_ARRAY (UINT64_C(1) << 63)
#define CRATE_IS_INLINED (UINT64_C(1) << 62)
#define CRATE_IS_COMPRESSED (UINT64_C(1) << 61)
#define CRATE_IS_ARRAY_EDIT (UINT64_C(1) << 60)

enum { CRATE_PAYLOAD_BITS = 48, CRATE_SECTION_NAME_SIZE = 16, CRATE_MIN_COMPRESSED_COUNT = 16 };

typedef enum crate_spec_type {
    CRATE_ATTRIBUTE = 1,
    CRATE_PRIM = 6,
    CRATE_ROOT = 7,
    CRATE_RELATIONSHIP = 8,
    CRATE_VARIANT = 10
} crate_spec_type;

/* The bit of a list operation's header for each of its lists, in the order in which they follow. */
static const struct {
    uint8_t bit;
    usd_list_op op;
} CRATE_LISTS[] = {{0x02, USD_EXPLICIT}, {0x04, USD_ADD},    {0x20, USD_PREPEND},
                   {0x40, USD_APPEND},   {0x08, USD_DELETE}, {0x10, USD_REORDER}};

/* After a failed read, the error is set and all further reads give zeros. */
typedef struct usd_crate {
    kiln_context *ctx;
    usd_layer *layer;
    unsigned version; /* the minor number; the major one is 0 */
    size_t offset;
    bool failed;

    const char **tokens;
    const char **strings;
    const usd_path **paths;
    size_t token_count, string_count, path_count;

    /* Equal values are stored once, and so are decoded once. */
    kiln_table decoded_table;
    KILN_LIST(usd_value) decoded;
} usd_crate;

/* crate_bytes.c */

/* Records an error at the current offset, and returns false. */
bool kiln_usd_crate_fail(usd_crate *crate, const char *problem);

/* Returns the next `count` * `size` bytes, or NULL if the file ends first. */
const char *kiln_usd_crate_take(usd_crate *crate, uint64_t count, size_t size);
uint64_t kiln_usd_crate_uint(usd_crate *crate, size_t size);
double kiln_usd_crate_double(usd_crate *crate);

/* Reads a 64-bit count of elements that follow, each of at least `size` bytes. */
size_t kiln_usd_crate_count(usd_crate *crate, size_t size);

/* These read a size and compressed data, and return scratch memory or NULL. The first needs from
 * `min_size` to `*size` bytes, and sets `*size`. */
char *kiln_usd_crate_unpack(usd_crate *crate, uint64_t min_size, uint64_t *size);
void *kiln_usd_crate_integers(usd_crate *crate, uint64_t count, size_t size);

/* An index that is out of range fails, and gives an empty token or a NULL path. */
const char *kiln_usd_crate_token(usd_crate *crate, uint64_t index);
const char *kiln_usd_crate_string(usd_crate *crate, uint64_t index);
const usd_path *kiln_usd_crate_path(usd_crate *crate, uint64_t index);

/* crate_values.c */

bool kiln_usd_crate_value(usd_crate *crate, uint64_t representation, usd_value *out);

#endif
