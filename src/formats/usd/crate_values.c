/* The values of a crate file: scalars, arrays, time samples and lists. */
#include "base/sizes.h"
#include "formats/usd/crate.h"

#include <math.h>

static const uint8_t STORED_SIZES[] = {
    [USD_UINT8] = 1, [USD_INT32] = 4, [USD_UINT32] = 4, [USD_INT64] = 8, [USD_UINT64] = 8,
    [USD_HALF] = 2,  [USD_FLOAT] = 4, [USD_DOUBLE] = 8, [USD_TEXT] = 4};

static uint64_t payload_of(uint64_t representation)
{
    return representation & ((UINT64_C(1) << CRATE_PAYLOAD_BITS) - 1);
}

static unsigned type_of(uint64_t representation)
{
    return representation >> CRATE_PAYLOAD_BITS & 0xFF;
}

static void seek(usd_crate *crate, uint64_t offset)
{
    crate->offset = kiln_saturated_size(offset);
}

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 0x1F);
    double fraction = (double)(bits & 0x3FF);
    double size = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 0x1F) {
        size = fraction != 0 ? NAN : INFINITY;
    }
    return bits & 0x8000 ? -size : size;
}

static double stored_number(const char *data, usd_scalar scalar, size_t index)
{
    union {
        uint64_t bits;
        float single;
        double number;
    } value = {0};
    memcpy(&value, data + index * STORED_SIZES[scalar], STORED_SIZES[scalar]);
    switch (scalar) {
    case USD_INT32:
        return (int32_t)value.bits;
    case USD_INT64:
        return (double)(int64_t)value.bits;
    case USD_HALF:
        return from_half(value.bits);
    case USD_FLOAT:
        return value.single;
    case USD_DOUBLE:
        return value.number;
    default:
        return (double)value.bits;
    }
}

static void *allocate_value(usd_crate *crate, usd_value *value)
{
    void *data = kiln_alloc(&crate->ctx->scratch, value->count,
                            value->width * kiln_usd_scalar_size(value->kind));
    value->data = data;
    return data;
}

/* Gives `value` its numbers from `data`. Aligned data of the right type is used where it is. */
static bool convert(usd_crate *crate, const char *data, usd_scalar scalar, usd_value *value)
{
    size_t size = kiln_usd_scalar_size(value->kind);
    bool is_same_type = (scalar == USD_FLOAT && value->kind == USD_FLOATS) ||
                        (scalar == USD_DOUBLE && value->kind == USD_DOUBLES) ||
                        (scalar == USD_INT32 && value->kind == USD_INTS);
    if (is_same_type && (uintptr_t)data % size == 0) {
        value->data = data;
        return data != NULL;
    }
    void *numbers = data ? allocate_value(crate, value) : NULL;
    for (size_t i = 0; numbers && i < value->count * value->width; i++) {
        kiln_usd_store(value->kind, numbers, i, stored_number(data, scalar, i));
    }
    return numbers != NULL;
}

static bool read_texts(usd_crate *crate, bool are_tokens, usd_value *value)
{
    const char *data = kiln_usd_crate_take(crate, value->count, sizeof(uint32_t));
    const char **texts = data ? allocate_value(crate, value) : NULL;
    for (size_t i = 0; texts && i < value->count; i++) {
        uint64_t index = (uint64_t)stored_number(data, USD_UINT32, i);
        texts[i] = (are_tokens ? kiln_usd_crate_token : kiln_usd_crate_string)(crate, index);
    }
    return texts && !crate->failed;
}

static bool read_plain(usd_crate *crate, const usd_type *type, usd_value *value)
{
    if (type->scalar == USD_TEXT) {
        return read_texts(crate, type->crate_type == CRATE_TOKEN, value);
    }
    size_t size = (size_t)type->width * STORED_SIZES[type->scalar];
    return convert(crate, kiln_usd_crate_take(crate, value->count, size), type->scalar, value);
}

/* Floats are compressed as integers, or as indices into a table. */
static bool read_compressed_floats(usd_crate *crate, usd_scalar scalar, usd_value *value)
{
    uint64_t method = kiln_usd_crate_uint(crate, 1);
    if (method == 'i') {
        return convert(crate, kiln_usd_crate_integers(crate, value->count, 4), USD_INT32, value);
    }
    if (method != 't') {
        return kiln_usd_crate_fail(crate, "an array of floats has an unknown compression");
    }
    uint64_t table_size = kiln_usd_crate_uint(crate, 4);
    const char *table = kiln_usd_crate_take(crate, table_size, STORED_SIZES[scalar]);
    const uint32_t *indices = table ? kiln_usd_crate_integers(crate, value->count, 4) : NULL;
    void *numbers = indices ? allocate_value(crate, value) : NULL;
    for (size_t i = 0; numbers && i < value->count; i++) {
        if (indices[i] >= table_size) {
            return kiln_usd_crate_fail(crate, "an array of floats has an index past its table");
        }
        kiln_usd_store(value->kind, numbers, i, stored_number(table, scalar, indices[i]));
    }
    return numbers != NULL;
}

static bool read_array(usd_crate *crate, const usd_type *type, bool is_compressed, usd_value *value)
{
    kiln_usd_crate_take(crate, crate->version < 5, sizeof(uint32_t)); /* the rank */
    uint64_t count = kiln_usd_crate_uint(crate, crate->version < 7 ? 4 : 8);
    if (count > UINT32_MAX) {
        return kiln_usd_crate_fail(crate, "an array has more than 4 billion elements");
    }
    value->count = (size_t)count;
    if (!is_compressed || count < CRATE_MIN_COMPRESSED_COUNT) {
        return read_plain(crate, type, value);
    }
    if (type->width > 1 || type->scalar == USD_TEXT || type->scalar == USD_UINT8) {
        return kiln_usd_crate_fail(crate, "an array is compressed, but its type cannot be");
    }
    if (type->scalar >= USD_HALF) {
        return read_compressed_floats(crate, type->scalar, value);
    }
    const char *integers = kiln_usd_crate_integers(crate, count, STORED_SIZES[type->scalar]);
    return convert(crate, integers, type->scalar, value);
}

/* A value of up to four bytes is inlined as it is. Wider scalars are narrowed, and a vector or a
 * matrix's diagonal has one signed byte for each number. */
static bool read_inlined(usd_crate *crate, const usd_type *type, uint64_t bits, usd_value *value)
{
    static const usd_scalar narrowed[] = {
        [USD_UINT8] = USD_UINT8,   [USD_INT32] = USD_INT32, [USD_UINT32] = USD_UINT32,
        [USD_INT64] = USD_INT32,   [USD_HALF] = USD_HALF,   [USD_FLOAT] = USD_FLOAT,
        [USD_UINT64] = USD_UINT32, [USD_DOUBLE] = USD_FLOAT};
    void *numbers = allocate_value(crate, value);
    if (numbers && type->scalar == USD_TEXT) {
        bool is_string = type->crate_type == CRATE_STRING;
        *(const char **)numbers =
            (is_string ? kiln_usd_crate_string : kiln_usd_crate_token)(crate, bits);
        return !crate->failed;
    }
    for (size_t i = 0; numbers && i < type->width; i++) {
        double number = 0;
        if (type->width == 1 || (type->width == 2 && type->scalar == USD_HALF)) {
            number = stored_number((const char *)&bits, narrowed[type->scalar], i);
        } else if (!type->rows || i % (type->rows + 1U) == 0) {
            number = (int8_t)(bits >> 8 * (i / (type->rows + 1U)));
        }
        kiln_usd_store(value->kind, numbers, i, number);
    }
    return numbers != NULL;
}

static bool read_typed(usd_crate *crate, const usd_type *type, uint64_t representation,
                       usd_value *out)
{
    *out = (usd_value){kiln_usd_kind_of(type), .width = type->width, .count = 1};
    if (representation & CRATE_IS_ARRAY) {
        out->count = 0;
        return !payload_of(representation) ||
               read_array(crate, type, representation & CRATE_IS_COMPRESSED, out);
    }
    if (representation & CRATE_IS_INLINED) {
        return read_inlined(crate, type, payload_of(representation), out);
    }
    return read_plain(crate, type, out);
}

/* A nested value starts with the distance to what follows its data. */
static void skip_nested_data(usd_crate *crate)
{
    size_t start = crate->offset;
    uint64_t distance = kiln_usd_crate_uint(crate, 8);
    if (distance < 8 || distance > crate->layer->bytes.size) {
        kiln_usd_crate_fail(crate, "a nested value has a wrong size");
    }
    seek(crate, start + distance);
}

static bool read_samples(usd_crate *crate, usd_value *out)
{
    skip_nested_data(crate);
    uint64_t times_representation = kiln_usd_crate_uint(crate, 8);
    skip_nested_data(crate);
    size_t count = kiln_usd_crate_count(crate, 8);
    size_t first = crate->offset;
    usd_value times = {0};
    if (type_of(times_representation) != CRATE_TIME_SAMPLES &&
        !kiln_usd_crate_value(crate, times_representation, &times)) {
        return false;
    }
    if (times.kind != USD_DOUBLES || times.count != count) {
        return kiln_usd_crate_fail(crate, "time samples do not have one time for each value");
    }
    usd_sample *samples = kiln_alloc(&crate->ctx->scratch, count, sizeof *samples);
    for (size_t i = 0; samples && i < count; i++) {
        crate->offset = first + 8 * i;
        uint64_t representation = kiln_usd_crate_uint(crate, 8);
        samples[i].time = times.doubles[i];
        if (type_of(representation) == CRATE_TIME_SAMPLES || !isfinite(samples[i].time)) {
            return kiln_usd_crate_fail(crate, "a time sample has no finite time or no plain value");
        }
        if (!kiln_usd_crate_value(crate, representation, &samples[i].value)) {
            return false;
        }
    }
    *out = (usd_value){USD_SAMPLES, .count = samples ? kiln_usd_sort_samples(samples, count) : 0,
                       .samples = samples};
    return samples != NULL;
}

static void skip_dictionary(usd_crate *crate)
{
    for (size_t count = kiln_usd_crate_count(crate, 20); count && !crate->failed; count--) {
        kiln_usd_crate_uint(crate, 4);
        skip_nested_data(crate);
        kiln_usd_crate_uint(crate, 8);
    }
}

static usd_item read_item(usd_crate *crate, unsigned type, usd_list_op op)
{
    usd_item item = {op, "", .scale = 1};
    bool is_payload = type == CRATE_PAYLOAD || type == CRATE_PAYLOAD_LIST_OP;
    bool is_arc = is_payload || type == CRATE_REFERENCE_LIST_OP;
    if (type == CRATE_TOKEN_LIST_OP) {
        item.text = kiln_usd_crate_token(crate, kiln_usd_crate_uint(crate, 4));
    } else if (type != CRATE_PATH_LIST_OP) {
        item.text = kiln_usd_crate_string(crate, kiln_usd_crate_uint(crate, 4));
    }
    if (type == CRATE_SELECTION_MAP) {
        item.selection = kiln_usd_crate_string(crate, kiln_usd_crate_uint(crate, 4));
    }
    if (is_arc || type == CRATE_PATH_LIST_OP) {
        item.path = kiln_usd_crate_path(crate, kiln_usd_crate_uint(crate, 4));
    }
    if (is_arc && (!is_payload || crate->version >= 8)) {
        item.offset = kiln_usd_crate_double(crate);
        item.scale = kiln_usd_crate_double(crate);
    }
    if (type == CRATE_REFERENCE_LIST_OP) {
        skip_dictionary(crate);
    }
    return item;
}

static bool read_items(usd_crate *crate, unsigned type, usd_value *out)
{
    KILN_LIST(usd_item) items = {0};
    bool has_header = type != CRATE_PAYLOAD && type != CRATE_SELECTION_MAP;
    uint64_t header = has_header ? kiln_usd_crate_uint(crate, 1) : 1U | CRATE_LISTS[0].bit;
    for (size_t i = 0; i < KILN_COUNT_OF(CRATE_LISTS); i++) {
        if (!(header & CRATE_LISTS[i].bit)) {
            continue;
        }
        size_t count = type == CRATE_PAYLOAD ? 1 : kiln_usd_crate_count(crate, 4);
        for (; count && !crate->failed; count--) {
            if (!KILN_APPEND(&crate->ctx->scratch, &items,
                             read_item(crate, type, CRATE_LISTS[i].op))) {
                return false;
            }
        }
    }
    *out = (usd_value){USD_ITEMS, .is_explicit = header & 1, .count = items.count,
                       .items = items.items};
    return !crate->failed;
}

static bool read_vector(usd_crate *crate, unsigned type, usd_value *out)
{
    if (type == CRATE_TOKEN_VECTOR || type == CRATE_STRING_VECTOR) {
        *out = (usd_value){USD_TOKENS, .width = 1, .count = kiln_usd_crate_count(crate, 4)};
        return read_texts(crate, type == CRATE_TOKEN_VECTOR, out);
    }
    *out = (usd_value){USD_DOUBLES, .width = type == CRATE_OFFSET_VECTOR ? 2 : 1,
                       .count = kiln_usd_crate_count(crate, 8)};
    const char *data = kiln_usd_crate_take(crate, out->count, out->width * sizeof(double));
    return convert(crate, data, type == CRATE_INT64_LIST_OP ? USD_INT64 : USD_DOUBLE, out);
}

static bool decode(usd_crate *crate, uint64_t representation, usd_value *out)
{
    unsigned type = type_of(representation);
    const usd_type *known = kiln_usd_type_numbered(type);
    if (!(representation & CRATE_IS_INLINED)) {
        seek(crate, payload_of(representation));
    }
    if (representation & CRATE_IS_ARRAY_EDIT) {
        return kiln_usd_crate_fail(crate, "an array is stored as edits, which are not supported");
    }
    *out = (usd_value){.kind = type == CRATE_BLOCK ? USD_BLOCKED : USD_IGNORED};
    switch (type) {
    case CRATE_TIME_SAMPLES:
        return read_samples(crate, out);
    case CRATE_TOKEN_LIST_OP:
    case CRATE_STRING_LIST_OP:
    case CRATE_PATH_LIST_OP:
    case CRATE_REFERENCE_LIST_OP:
    case CRATE_PAYLOAD_LIST_OP:
    case CRATE_PAYLOAD:
    case CRATE_SELECTION_MAP:
        return read_items(crate, type, out);
    case CRATE_INT64_LIST_OP:
        /* Only inactive instances have this type, and their first list is the one that adds. */
        return !(kiln_usd_crate_uint(crate, 1) & 0x66) || read_vector(crate, type, out);
    case CRATE_TOKEN_VECTOR:
    case CRATE_STRING_VECTOR:
    case CRATE_DOUBLE_VECTOR:
    case CRATE_OFFSET_VECTOR:
        return read_vector(crate, type, out);
    default:
        return !known || read_typed(crate, known, representation, out);
    }
}

bool kiln_usd_crate_value(usd_crate *crate, uint64_t representation, usd_value *out)
{
    kiln_arena *scratch = &crate->ctx->scratch;
    uint32_t index = kiln_table_get(&crate->decoded_table, KILN_KEY_OF(representation));
    if (index != KILN_NONE) {
        *out = crate->decoded.items[index];
        return true;
    }
    if (!decode(crate, representation, out) || crate->failed ||
        !KILN_APPEND(scratch, &crate->decoded, *out)) {
        return false;
    }
    uint32_t *slot =
        kiln_table_at_copy(scratch, &crate->decoded_table, KILN_KEY_OF(representation));
    if (slot) {
        *slot = (uint32_t)crate->decoded.count - 1;
    }
    return slot != NULL;
}
