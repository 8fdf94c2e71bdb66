/* Lists of numbers: packed arrays, perhaps deflated; or in ASCII and before version 7, values. */
#include "base/decimal.h"
#include "base/numbers.h"
#include "base/sizes.h"
#include "formats/fbx/tree.h"

#include <libdeflate.h>
#include <stdlib.h>

enum {
    MAX_DEFLATE_RATIO = 1032,
    MIN_PREDECODED_SIZE = 65,
    BATCH_SIZE = 32 << 10,
    FIRST_VERSION_WITH_BITS = 7200
};

#define SPAN(text)                                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static const struct {
    kiln_span name;
    fbx_type type;
} COMMON_ARRAYS[] = {
    {SPAN("KeyTime"), FBX_LONGS},
    {SPAN("KeyValueFloat"), FBX_FLOATS},
    {SPAN("Vertices"), FBX_FLOATS},
    {SPAN("Normals"), FBX_FLOATS},
    {SPAN("NormalsIndex"), FBX_INTEGERS},
    {SPAN("PolygonVertexIndex"), FBX_INTEGERS},
    {SPAN("UV"), FBX_FLOATS},
    {SPAN("UVIndex"), FBX_INTEGERS},
    {SPAN("Materials"), FBX_INTEGERS},
    {SPAN("Indexes"), FBX_INTEGERS},
    {SPAN("Weights"), FBX_FLOATS},
};

/* The state of one decoding thread. */
typedef struct decoder {
    const fbx_tree *tree;
    kiln_arena *arena;
    struct libdeflate_decompressor *inflater;
    const char *error; /* NULL for a lack of memory */
} decoder;

static size_t size_of(fbx_type type)
{
    return type == FBX_DOUBLES || type == FBX_LONGS ? 8 : 4;
}

static void store(void *values, size_t index, fbx_type type, const fbx_value *value)
{
    if (type == FBX_DOUBLES) {
        ((double *)values)[index] = value->number;
    } else if (type == FBX_LONGS) {
        ((int64_t *)values)[index] = value->integer;
    } else if (type == FBX_INTEGERS) {
        ((uint32_t *)values)[index] = (uint32_t)value->integer;
    } else {
        ((float *)values)[index] = (float)value->number;
    }
}

static bool fail_with(decoder *d, const char *error)
{
    d->error = error;
    return false;
}

/* `to` may be `from` if its elements are no larger. */
static void convert(const fbx_tree *tree, char element, const char *from, size_t count,
                    fbx_type type, void *to)
{
    static const char native[] = {[FBX_FLOATS] = 'f',
                                  [FBX_DOUBLES] = 'd',
                                  [FBX_INTEGERS] = 'i',
                                  [FBX_LONGS] = 'l',
                                  [FBX_BITS] = 'f'};
    size_t size = kiln_fbx_element_size(element);
    if (!tree->is_big_endian && element == native[type]) {
        memmove(to, from, to == from ? 0 : count * size);
    } else if (!tree->is_big_endian && element == 'd' && type == FBX_FLOATS) {
        for (size_t i = 0; i < count; i++) {
            double wide = 0;
            memcpy(&wide, from + i * sizeof wide, sizeof wide);
            memcpy((float *)to + i, &(float){(float)wide}, sizeof(float));
        }
    } else {
        bool copies_bits = type == FBX_BITS && element == 'f';
        for (size_t i = 0; i < count; i++) {
            fbx_value value;
            kiln_fbx_read_scalar(tree, (char)(copies_bits ? 'i' : element), from + i * size,
                                 &value);
            store(to, i, copies_bits ? FBX_INTEGERS : type, &value);
        }
    }
}

static uint64_t declared_size(const fbx_value *packed)
{
    return (uint64_t)packed->integer * kiln_fbx_element_size(packed->element);
}

static bool can_hold_its_size(const fbx_value *packed)
{
    return declared_size(packed) / (packed->is_deflated ? MAX_DEFLATE_RATIO : 1) <=
           packed->text.size;
}

/* If the record is a compressed array, adds its inflated size to `*total`. */
static bool count_inflation(const fbx_tree *tree, const fbx_record *record, uint64_t *total)
{
    kiln_span rest = record->values;
    fbx_value packed;
    if (tree->is_binary && kiln_fbx_take(tree, &rest, &packed) && packed.is_deflated &&
        can_hold_its_size(&packed)) {
        *total += declared_size(&packed);
    }
    return *total <= tree->ctx->limits.memory ||
           kiln_fail(
               tree->ctx, KILN_ERROR_LIMIT, kiln_fbx_place(tree, record),
               "with \"%.*s\", the compressed arrays inflate past the memory limit of %zu MiB",
               KILN_SHOW(record->name), tree->ctx->limits.memory >> 20);
}

static bool decode_packed(decoder *d, const fbx_value *packed, fbx_array *out)
{
    size_t element_size = kiln_fbx_element_size(packed->element);
    out->count = (size_t)packed->integer;
    size_t size = kiln_saturated_size(declared_size(packed));
    if (!can_hold_its_size(packed)) {
        return fail_with(d, "declares more elements than its bytes can hold");
    }
    const char *bytes = packed->text.data;
    void *values = NULL;
    if (packed->is_deflated && size) {
        d->inflater = d->inflater ? d->inflater : libdeflate_alloc_decompressor();
        char *inflated = kiln_alloc(d->arena, size, 1);
        if (!inflated || !d->inflater) {
            return false;
        }
        if (libdeflate_zlib_decompress(d->inflater, bytes, packed->text.size, inflated, size,
                                       NULL) != LIBDEFLATE_SUCCESS) {
            return fail_with(d, "is damaged, and does not inflate to its declared size");
        }
        bytes = inflated;
        values = element_size >= size_of(out->type) ? inflated : NULL;
    }
    out->values = values = values ? values : kiln_alloc(d->arena, out->count, size_of(out->type));
    if (values) {
        convert(d->tree, packed->element, bytes, out->count, out->type, values);
    }
    return values != NULL;
}

/* Fast path for a plain number followed by a comma. */
static bool take_plain_number(kiln_span *rest, fbx_type type, void *values, size_t index)
{
    const char *end = kiln_span_end(*rest);
    const char *stop = NULL;
    if (type == FBX_FLOATS) {
        stop = kiln_decimal_to_float(rest->data, end, '.', (float *)values + index);
    } else if (type == FBX_INTEGERS) {
        fbx_value value;
        stop = kiln_parse_integer(rest->data, end, &value.integer);
        store(values, index, type, &value);
    }
    if (!stop || stop == end || *stop != ',') {
        return false;
    }
    *rest = kiln_span_between(stop + 1, end);
    return true;
}

static size_t max_value_count(const fbx_tree *tree, kiln_span values)
{
    size_t count = 1;
    for (size_t i = 0; !tree->is_binary && i < values.size; i++) {
        count += values.data[i] == ',';
    }
    return tree->is_binary ? values.size / 2 : count;
}

static bool decode_values(decoder *d, kiln_span rest, fbx_array *out)
{
    const fbx_tree *tree = d->tree;
    bool has_bits =
        out->type == FBX_BITS && !tree->is_binary && tree->version >= FIRST_VERSION_WITH_BITS;
    fbx_type type = has_bits ? FBX_INTEGERS : out->type;
    size_t capacity = max_value_count(tree, rest);
    void *values = kiln_alloc(d->arena, capacity + 1, size_of(type));
    for (out->values = values; values; out->count++) {
        fbx_value value;
        if (!tree->is_binary && out->count < capacity &&
            take_plain_number(&rest, type, values, out->count)) {
            continue;
        }
        if (!kiln_fbx_take(tree, &rest, &value)) {
            return true;
        }
        if (value.kind != FBX_NUMBER || out->count == capacity) {
            return fail_with(d, "holds something other than numbers with commas between them");
        }
        store(values, out->count, type, &value);
    }
    return false;
}

/* In ASCII, "Name: *3 { a: 1,2,3 }" declares its length. */
static bool decode(decoder *d, fbx_record *record, fbx_type type)
{
    fbx_array *array = kiln_duplicate(d->arena, &(fbx_array){.type = type}, 1, sizeof *array);
    kiln_span rest = record->values;
    fbx_value first = {.kind = FBX_NUMBER};
    kiln_fbx_take(d->tree, &rest, &first);
    int64_t declared = 0;
    bool is_declared = !d->tree->is_binary && first.kind == FBX_TEXT &&
                       kiln_span_starts(first.text, "*") &&
                       kiln_word_to_integer(kiln_span_from(first.text, 1), &declared);
    kiln_span values = kiln_fbx_values(is_declared ? record->first_child : record);
    if (!array) {
        return false;
    }
    bool ok =
        first.kind == FBX_ARRAY ? decode_packed(d, &first, array) : decode_values(d, values, array);
    if (!ok) {
        return false;
    }
    if (is_declared && (uint64_t)declared > array->count) {
        return fail_with(d, "has fewer numbers than it declares");
    }
    bool has_fractions = type == FBX_FLOATS || type == FBX_DOUBLES;
    if (is_declared && has_fractions && (uint64_t)declared < array->count &&
        kiln_fbx_may_hide_commas(d->tree, record->first_child)) {
        return fail_with(d, "has more numbers than it declares" FBX_COMMA_ADVICE);
    }
    record->decoded = array;
    return true;
}

bool kiln_fbx_array(fbx_tree *tree, const fbx_record *record, const char *child, fbx_type type,
                    fbx_array *out)
{
    fbx_record *holder = kiln_fbx_child(record, child);
    *out = (fbx_array){.type = type};
    if (holder && !(holder->decoded && holder->decoded->type == type)) {
        decoder d = {tree, &tree->ctx->scratch, NULL, NULL};
        bool is_small = holder->values.size < MIN_PREDECODED_SIZE;
        bool ok =
            (is_small || count_inflation(tree, holder, &(uint64_t){0})) && decode(&d, holder, type);
        if (d.inflater) {
            libdeflate_free_decompressor(d.inflater);
        }
        if (d.error) {
            return kiln_fail(tree->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(tree, holder),
                             "the array \"%s\" %s", child, d.error);
        }
        if (!ok) {
            return false;
        }
    }
    *out = holder ? *holder->decoded : *out;
    return true;
}

typedef struct wanted_array {
    fbx_record *record;
    fbx_type type;
    size_t size;
} wanted_array;

typedef struct predecode_job {
    fbx_tree *tree;
    KILN_LIST(wanted_array) wanted;
    KILN_LIST(size_t) batch_ends;
    uint64_t inflated_size;
} predecode_job;

static bool list_wanted(predecode_job *job, fbx_record *parent, size_t levels)
{
    for (fbx_record *record = parent->first_child; record; record = record->next) {
        size_t size =
            record->values.size + (record->first_child ? record->first_child->values.size : 0);
        for (size_t i = 0; size >= MIN_PREDECODED_SIZE && i < KILN_COUNT_OF(COMMON_ARRAYS); i++) {
            if (kiln_span_equal(record->name, COMMON_ARRAYS[i].name) &&
                (!count_inflation(job->tree, record, &job->inflated_size) ||
                 !KILN_APPEND(&job->tree->ctx->scratch, &job->wanted,
                              (wanted_array){record, COMMON_ARRAYS[i].type, size}))) {
                return false;
            }
        }
        if (levels && record->first_child && !kiln_span_starts(record->name, "Properties") &&
            !list_wanted(job, record, levels - 1)) {
            return false;
        }
    }
    return true;
}

static int largest_first(const void *left, const void *right)
{
    size_t a = ((const wanted_array *)left)->size;
    size_t b = ((const wanted_array *)right)->size;
    return (a < b) - (a > b);
}

/* An array that fails stays undecoded. Its error is reported only if it is needed later. */
static void decode_batch(void *shared, size_t batch)
{
    const predecode_job *job = shared;
    decoder d = {job->tree, &job->tree->arenas.items[batch], NULL, NULL};
    for (size_t i = batch ? job->batch_ends.items[batch - 1] : 0; i < job->batch_ends.items[batch];
         i++) {
        decode(&d, job->wanted.items[i].record, job->wanted.items[i].type);
    }
    libdeflate_free_decompressor(d.inflater);
}

bool kiln_fbx_predecode(fbx_tree *tree, fbx_record *top)
{
    kiln_arena *scratch = &tree->ctx->scratch;
    predecode_job job = {.tree = tree};
    if (!list_wanted(&job, top, 2)) {
        return false;
    }
    if (job.wanted.count) {
        qsort(job.wanted.items, job.wanted.count, sizeof *job.wanted.items, largest_first);
    }
    for (size_t i = 0, size = 0; i < job.wanted.count; i++) {
        size += job.wanted.items[i].size;
        if (size >= BATCH_SIZE || i + 1 == job.wanted.count) {
            size = 0;
            if (!KILN_APPEND(scratch, &job.batch_ends, i + 1) ||
                !KILN_APPEND(scratch, &tree->arenas, (kiln_arena){.budget = scratch->budget})) {
                return false;
            }
        }
    }
    return kiln_run_tasks(tree->ctx, "reading", job.batch_ends.count, decode_batch, &job);
}

void kiln_fbx_free_arrays(fbx_tree *tree)
{
    for (size_t i = 0; i < tree->arenas.count; i++) {
        kiln_arena_free(&tree->arenas.items[i]);
    }
}
