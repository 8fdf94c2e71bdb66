/* Correctly rounded number parsing that ignores the locale and needs no terminator.
 * Each parser returns where the number ends, or NULL if none starts at `text`. */
#ifndef KILN_BASE_NUMBERS_H
#define KILN_BASE_NUMBERS_H

#include "base/span.h"

#include <stdint.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "digits and binary formats are handled as little-endian words"
#endif

/* These also take a leading '+', NaN and infinity in C's and Microsoft's spellings, and a decimal
 * comma, for which they set `*had_comma`. */
const char *kiln_parse_double(const char *text, const char *end, double *out, bool *had_comma);
const char *kiln_parse_any_float(const char *text, const char *end, float *out, bool *had_comma);

/* A value too large for the type saturates. */
const char *kiln_parse_any_integer(const char *text, const char *end, int64_t *out);

/* These accept only a word that is one number. */
bool kiln_word_to_double(kiln_span word, double *out, bool *had_comma);
bool kiln_word_to_integer(kiln_span word, int64_t *out);

/* Converts the digits among the next eight bytes at once, and returns how many there are. */
KILN_INLINED unsigned kiln_leading_digits(const char *text, uint64_t *value)
{
    uint64_t word = 0;
    memcpy(&word, text, sizeof word);
    word ^= 0x3030303030303030U;
    uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
    unsigned count = others ? (unsigned)__builtin_ctzll(others) / 8 : 8;

    /* Two shifts, because one by 64 bits is undefined. Then pairs, fours and eights are joined. */
    word = word << (32 - 4 * count) << (32 - 4 * count);
    word = (word * (10 * 0x100 + 1) >> 8) & 0x00FF00FF00FF00FFU;
    word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000FFFF0000FFFFU;
    *value = word * (10000 * 0x100000000U + 1) >> 32;
    return count;
}

/* The fast paths read this many bytes ahead, and leave the end of a text to the general ones. */
enum { KILN_NUMBER_LOOKAHEAD = 32 };

KILN_INLINED const char *kiln_parse_integer(const char *text, const char *end, int64_t *out)
{
    if (end - text >= KILN_NUMBER_LOOKAHEAD) {
        uint64_t value = 0;
        unsigned count = kiln_leading_digits(text, &value);
        if (count - 1 < 7) {
            *out = (int64_t)value;
            return text + count;
        }
    }
    return kiln_parse_any_integer(text, end, out);
}

/* A plain decimal of up to 15 digits is an exact double over an exact power of ten, so one division
 * rounds it correctly (Clinger, "How to read floating point numbers accurately"). Rounding again to
 * float errs only when the quotient lies exactly between two floats. */
KILN_INLINED const char *kiln_parse_float(const char *text, const char *end, float *out,
                                          bool *had_comma)
{
    static const uint32_t shifts[] = {1,      10,      100,      1000,     10000,
                                      100000, 1000000, 10000000, 100000000};
    static const double powers[] = {1e0, 1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7, 1e8,
                                    1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
    if (end - text < KILN_NUMBER_LOOKAHEAD) {
        return kiln_parse_any_float(text, end, out, had_comma);
    }
    bool negative = *text == '-';
    const char *at = text + negative;
    uint64_t digits = 0;
    unsigned whole_count = kiln_leading_digits(at, &digits);
    unsigned fraction_count = 0;
    at += whole_count;
    if (*at == '.') {
        uint64_t fraction = 0;
        fraction_count = kiln_leading_digits(++at, &fraction);
        digits = digits * shifts[fraction_count] + fraction;
        at += fraction_count;
        if (kiln_is_digit(*at)) {
            unsigned more = kiln_leading_digits(at, &fraction);
            digits = digits * shifts[more] + fraction;
            fraction_count += more;
            at += more;
        }
    }
    double value = (double)(int64_t)digits / powers[fraction_count];
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bool is_halfway = (bits & 0x1FFFFFFF) == 0x10000000;
    if (!kiln_is_space(*at) || whole_count + fraction_count - 1 >= 15 || is_halfway) {
        return kiln_parse_any_float(text, end, out, had_comma);
    }
    bits |= (uint64_t)negative << 63;
    memcpy(&value, &bits, sizeof value);
    *out = (float)value;
    return at;
}

enum { KILN_NUMBER_TEXT_SIZE = 64 };

/* These write to a buffer of KILN_NUMBER_TEXT_SIZE, with no terminator, and return the length.
 * The first two give the shortest text that reads back as the same finite value. */
size_t kiln_print_float(char *out, float value);
size_t kiln_print_double(char *out, double value);
size_t kiln_print_integer(char *out, uint64_t value);
size_t kiln_print_six_decimals(char *out, float value); /* as "%f" does in the C locale */

#endif
