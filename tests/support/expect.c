#include "support/expect.h"

#include <math.h>
#include <string.h>

void expect_within_at(source_line where, const char *what, double actual, double expected,
                      double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance * fmax(1, fabs(expected)))) {
        fail_at(where, "%s is %.9g, but should be %.9g", what, actual, expected);
    }
}

void expect_floats_at(source_line where, const char *what, const float *actual,
                      const double *expected, size_t count)
{
    double *widened = actual ? allocate(count, sizeof *widened) : NULL;
    for (size_t i = 0; widened && i < count; i++) {
        widened[i] = actual[i];
    }
    expect_doubles_at(where, what, widened, expected, count);
}

void expect_doubles_at(source_line where, const char *what, const double *actual,
                       const double *expected, size_t count)
{
    if (!actual) {
        fail_at(where, "%s is NULL", what);
    }
    for (size_t i = 0; i < count; i++) {
        expect_within_at(where, text_of("number %zu of %s", i, what), actual[i], expected[i],
                         USUAL_TOLERANCE);
    }
}

void expect_contains_at(source_line where, const char *text, const char *words, bool wanted)
{
    if (!text || (strcasestr(text, words) != NULL) != wanted) {
        fail_at(where, "\"%s\" should %sbe in:\n%.800s", words, wanted ? "" : "not ",
                text ? text : "(NULL)");
    }
}
