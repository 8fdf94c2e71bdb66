#include "base/numbers.h"

#include "base/decimal.h"

#include <math.h>
#include <stdio.h>

static const char *skip_plus(const char *text, const char *end)
{
    return end - text > 1 && text[0] == '+' && text[1] != '-' ? text + 1 : text;
}

static char decimal_mark(const char *text, const char *end)
{
    const char *at = text + (text < end && *text == '-');
    while (at < end && kiln_is_digit(*at)) {
        at++;
    }
    return end - at > 1 && at[0] == ',' && (kiln_is_digit(at[1]) || at[1] == '#') ? ',' : '.';
}

/* Microsoft's C library printed 1.#INF00, -1.#IND00 and 1.#QNAN0. `at` follows the "1.". */
static const char *finish_special(const char *at, const char *end, double *value)
{
    kiln_span rest = kiln_span_between(at, end);
    if (kiln_span_starts(rest, "#INF")) {
        *value = copysign(INFINITY, *value);
    } else if (kiln_span_starts(rest, "#IND") || kiln_span_starts(rest, "#QNAN") ||
               kiln_span_starts(rest, "#SNAN")) {
        *value = NAN;
    } else {
        return at;
    }
    return kiln_span_end(kiln_take_word(&rest));
}

const char *kiln_parse_double(const char *text, const char *end, double *out, bool *had_comma)
{
    text = skip_plus(text, end);
    char mark = decimal_mark(text, end);
    const char *stop = kiln_decimal_to_double(text, end, mark, out);
    *had_comma |= stop && mark == ',';
    return stop && stop < end && *stop == '#' ? finish_special(stop, end, out) : stop;
}

const char *kiln_parse_any_float(const char *text, const char *end, float *out, bool *had_comma)
{
    text = skip_plus(text, end);
    char mark = decimal_mark(text, end);
    const char *stop = kiln_decimal_to_float(text, end, mark, out);
    *had_comma |= stop && mark == ',';
    if (stop && stop < end && *stop == '#') {
        double special = *out;
        stop = finish_special(stop, end, &special);
        *out = (float)special;
    }
    return stop;
}

const char *kiln_parse_any_integer(const char *text, const char *end, int64_t *out)
{
    bool negative = text < end && *text == '-';
    text += text < end && (*text == '-' || *text == '+');
    const char *at = text;
    int64_t value = 0;
    for (; at < end && kiln_is_digit(*at); at++) {
        int digit = *at - '0';
        value = value > (INT64_MAX - digit) / 10 ? INT64_MAX : value * 10 + digit;
    }
    *out = negative ? -value : value;
    return at == text ? NULL : at;
}

bool kiln_word_to_double(kiln_span word, double *out, bool *had_comma)
{
    const char *end = kiln_span_end(word);
    return word.size && kiln_parse_double(word.data, end, out, had_comma) == end;
}

bool kiln_word_to_integer(kiln_span word, int64_t *out)
{
    const char *end = kiln_span_end(word);
    return word.size && kiln_parse_any_integer(word.data, end, out) == end;
}

size_t kiln_print_integer(char *out, uint64_t value)
{
    char reversed[20];
    size_t length = 0;
    do {
        reversed[length++] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    for (size_t i = 0; i < length; i++) {
        out[i] = reversed[length - 1 - i];
    }
    return length;
}

/* Plain notation where it is not much longer, since not every OBJ reader knows exponents. */
static size_t print_decimal(char *out, bool negative, kiln_decimal decimal)
{
    enum { MAX_LEADING_ZEROS = 8, MAX_WHOLE_DIGITS = 15 };
    char *at = out;
    if (negative) {
        *at++ = '-';
    }
    size_t count = kiln_print_integer(at, decimal.digits);
    int whole = (int)count + decimal.exponent;
    if (whole < -MAX_LEADING_ZEROS || whole > MAX_WHOLE_DIGITS) {
        at += count;
        *at++ = 'e';
        if (decimal.exponent < 0) {
            *at++ = '-';
        }
        int size = decimal.exponent < 0 ? -decimal.exponent : decimal.exponent;
        at += kiln_print_integer(at, (uint64_t)size);
    } else if (decimal.exponent >= 0) {
        memset(at + count, '0', (size_t)decimal.exponent);
        at += whole;
    } else if (whole > 0) {
        memmove(at + whole + 1, at + whole, count - (size_t)whole);
        at[whole] = '.';
        at += count + 1;
    } else {
        size_t prefix = 2 + (size_t)-whole;
        memmove(at + prefix, at, count);
        memset(at, '0', prefix);
        at[1] = '.';
        at += prefix + count;
    }
    return (size_t)(at - out);
}

size_t kiln_print_float(char *out, float value)
{
    return value == 0 ? kiln_print_integer(out, 0)
                      : print_decimal(out, value < 0, kiln_decimal_of_float(fabsf(value)));
}

size_t kiln_print_double(char *out, double value)
{
    return value == 0 ? kiln_print_integer(out, 0)
                      : print_decimal(out, value < 0, kiln_decimal_of_double(fabs(value)));
}

size_t kiln_print_six_decimals(char *out, float value)
{
    enum { MILLION = 1000000, DECIMALS = 6 };
    char *at = out;
    if (signbit(value)) {
        *at++ = '-';
    }
    double size = fabs((double)value);
    uint64_t millionths = 0;
    if (size < 1e12) {
        /* A float times a million is exact in a double, so this rounds as printf does. */
        millionths = (uint64_t)nearbyint(size * MILLION);
        at += kiln_print_integer(at, millionths / MILLION);
    } else {
        at += snprintf(at, KILN_NUMBER_TEXT_SIZE - DECIMALS - 2, "%.0f", size);
    }
    kiln_print_integer(at, MILLION + millionths % MILLION);
    *at = '.';
    return (size_t)(at - out) + 1 + DECIMALS;
}
