#include "common/values.h"

#include "base/context.h"
#include "base/numbers.h"
#include "base/sizes.h"

#include <meshkiln/io.h>

#include <math.h>

enum { LONGEST_SIDE = 8192 };

static kiln_budget argument_budget = {.limit = SIZE_MAX};
static kiln_arena argument_arena = {.budget = &argument_budget};

void *allocate_for_arguments(size_t size)
{
    return kiln_alloc_zeroed(&argument_arena, 1, size);
}

void free_argument_memory(void)
{
    kiln_arena_free(&argument_arena);
}

const char *set_flag(const char *value, void *field)
{
    (void)value;
    *(bool *)field = true;
    return NULL;
}

const char *set_text(const char *value, void *field)
{
    *(const char **)field = value;
    return *value ? NULL : "a name";
}

const char *add_text(const char *value, void *field)
{
    word_list *list = field;

    /* The capacity is the count rounded up to a power of two. */
    if ((list->count & (list->count - 1)) == 0) {
        size_t capacity = list->count ? 2 * list->count : 1;
        const char **words = allocate_for_arguments(capacity * sizeof *words);
        if (!words) {
            return "more memory than is free";
        }
        for (size_t i = 0; i < list->count; i++) {
            words[i] = list->words[i];
        }
        list->words = words;
    }
    list->words[list->count++] = value;
    return NULL;
}

const char *set_count(const char *value, void *field)
{
    int64_t count = 0;
    if (!kiln_word_to_integer(kiln_span_of(value), &count) || count < 1 || count >= UINT32_MAX) {
        return "a whole number from 1 up";
    }
    *(uint32_t *)field = (uint32_t)count;
    return NULL;
}

const char *set_positive(const char *value, void *field)
{
    double *number = field;
    bool had_comma = false;
    bool ok = kiln_word_to_double(kiln_span_of(value), number, &had_comma) && !had_comma;
    return ok && *number > 0 && isfinite(*number) ? NULL : "a number above 0, such as 0.01";
}

const char *set_axis(const char *value, void *field)
{
    static const char *const names[] = {"x +x", "y +y", "z +z", "-x", "-y", "-z"};
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_is_among(kiln_span_of(value), names[i])) {
            *(kiln_axis *)field = (kiln_axis)(KILN_AXIS_X + i);
            return NULL;
        }
    }
    return "x, y, z, -x, -y or -z";
}

const char *set_limit(const char *value, void *field)
{
    kiln_limits *limits = field;
    uint32_t mebibytes = 0;
    const char *const names[] = {"memory", "depth",     "nodes",    "keys",
                                 "pixels", "instanced", "expansion"};
    uint32_t *const fields[] = {&mebibytes,        &limits->depth,  &limits->nodes,
                                &limits->keys,     &limits->pixels, &limits->instanced,
                                &limits->expansion};
    kiln_span rest = kiln_span_of(value);
    kiln_span name = kiln_take_until(&rest, '=');
    for (size_t i = 0; i < KILN_COUNT_OF(names); i++) {
        if (kiln_span_is(name, names[i]) && !set_count(rest.data, fields[i])) {
            limits->memory =
                mebibytes ? kiln_saturated_size((uint64_t)mebibytes << 20) : limits->memory;
            return limits->depth <= KILN_MAX_DEPTH ? NULL : "a depth of at most 10000";
        }
    }
    return "memory or expansion (in MiB), depth, nodes, keys, pixels or instanced, then = and a "
           "number";
}

const char *set_number(const char *value, void *field)
{
    bool had_comma = false;
    bool ok = kiln_word_to_double(kiln_span_of(value), field, &had_comma) && !had_comma;
    return ok && isfinite((float)*(double *)field) ? NULL : "a number, such as 1.5";
}

const char *set_triple(const char *value, void *field)
{
    kiln_span rest = kiln_span_of(value);
    for (size_t i = 0; i < 3; i++) {
        double *number = (double *)field + i;
        bool had_comma = false;
        kiln_span word = kiln_span_trim(i < 2 ? kiln_take_until(&rest, ',') : rest);
        if (!kiln_word_to_double(word, number, &had_comma) || had_comma ||
            !isfinite((float)*number)) {
            return "three numbers with commas between them, such as 20,-30,0";
        }
    }
    return NULL;
}

const char *set_size(const char *value, void *field)
{
    kiln_span rest = kiln_span_of(value);
    bool has_height = kiln_span_find(rest, "x");
    kiln_span sides[2] = {kiln_take_until(&rest, 'x')};
    sides[1] = has_height ? rest : sides[0];
    for (size_t i = 0; i < 2; i++) {
        int64_t side = 0;
        if (!kiln_word_to_integer(sides[i], &side) || side < 1 || side > LONGEST_SIDE) {
            return "a width and a height from 1 to 8192, such as 800x600";
        }
        ((uint32_t *)field)[i] = (uint32_t)side;
    }
    return NULL;
}

const char *set_color(const char *value, void *field)
{
    static const char *const named[][2] = {{"transparent none", "00000000"},
                                           {"white", "ffffff"},
                                           {"black", "000000"},
                                           {"grey gray", "808080"}};
    const char *const wanted = "white, black, grey, transparent, or a colour such as #20242c";
    const char *digits = value + (*value == '#');
    for (size_t i = 0; i < KILN_COUNT_OF(named); i++) {
        digits = kiln_is_among(kiln_span_of(value), named[i][0]) ? named[i][1] : digits;
    }
    size_t length = strlen(digits);
    size_t width = length == 3 ? 1 : 2;
    float *color = field;
    color[3] = 1;
    if (length != 3 && length != 6 && length != 8) {
        return wanted;
    }
    for (size_t i = 0; i < length / width; i++) {
        int high = kiln_hex_digit(digits[i * width]);
        int low = kiln_hex_digit(digits[i * width + width - 1]);
        if (high < 0 || low < 0) {
            return wanted;
        }
        color[i] = (float)(16 * high + low) / UINT8_MAX;
    }
    return NULL;
}
