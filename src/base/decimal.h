/* The C interface to fast_float and dragonbox. */
#ifndef KILN_BASE_DECIMAL_H
#define KILN_BASE_DECIMAL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These return where the number ends, or NULL if none starts at `text`. */
const char *kiln_decimal_to_float(const char *text, const char *end, char point, float *out);
const char *kiln_decimal_to_double(const char *text, const char *end, char point, double *out);

/* digits * 10^exponent */
typedef struct kiln_decimal {
    uint64_t digits;
    int exponent;
} kiln_decimal;

/* The fewest digits that read back as `value`, which is finite and above 0. */
kiln_decimal kiln_decimal_of_float(float value);
kiln_decimal kiln_decimal_of_double(double value);

#ifdef __cplusplus
}
#endif

#endif
