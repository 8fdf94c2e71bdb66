/* Comparisons of numbers and text. Unlike cmocka's, these fail on NaN. */
#ifndef KILN_TESTS_EXPECT_H
#define KILN_TESTS_EXPECT_H

#include "support/harness.h"

/* Absolute up to a size of 1, and relative beyond. */
#define USUAL_TOLERANCE 1e-5

#define expect_within(actual, expected, tolerance)                                                 \
    expect_within_at(HERE, #actual, (double)(actual), (double)(expected), tolerance)
#define expect_near(actual, expected) expect_within(actual, expected, USUAL_TOLERANCE)

#define NUMBERS(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))

/* Compares the start of an array of floats or doubles: expect_numbers(color, 1, 0, 0). */
#define expect_numbers(actual, ...)                                                                \
    _Generic(*(actual), float                                                                      \
             : expect_floats_at, double                                                            \
             : expect_doubles_at)(HERE, #actual, actual, NUMBERS(__VA_ARGS__))

/* Letter case does not count. */
#define expect_contains(text, words) expect_contains_at(HERE, text, words, true)
#define expect_lacks(text, words) expect_contains_at(HERE, text, words, false)

void expect_within_at(source_line where, const char *what, double actual, double expected,
                      double tolerance);
void expect_floats_at(source_line where, const char *what, const float *actual,
                      const double *expected, size_t count);
void expect_doubles_at(source_line where, const char *what, const double *actual,
                       const double *expected, size_t count);
void expect_contains_at(source_line where, const char *text, const char *words, bool wanted);

#endif
