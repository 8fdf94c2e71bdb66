#include "base/decimal.h"

#include <dragonbox/dragonbox.h>
#include <fast_float/fast_float.h>

namespace
{

template <typename Real> const char *parse(const char *text, const char *end, char point, Real *out)
{
    const fast_float::parse_options options(fast_float::chars_format::general, point);
    const auto result = fast_float::from_chars_advanced(text, end, *out, options);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

template <typename Real> kiln_decimal shortest(Real value)
{
    const auto decimal = jkj::dragonbox::to_decimal(value);
    return {decimal.significand, decimal.exponent};
}

} // namespace

const char *kiln_decimal_to_float(const char *text, const char *end, char point, float *out)
{
    return parse(text, end, point, out);
}

const char *kiln_decimal_to_double(const char *text, const char *end, char point, double *out)
{
    return parse(text, end, point, out);
}

kiln_decimal kiln_decimal_of_float(float value)
{
    return shortest(value);
}

kiln_decimal kiln_decimal_of_double(double value)
{
    return shortest(value);
}
