#include "formats/raw/text.h"

#include "base/numbers.h"

void kiln_raw_put_floats(kiln_buffer *text, const char *before, const float *values, size_t count)
{
    enum { WIDTH = 9 };
    for (size_t i = 0; i < count; i++) {
        char digits[KILN_NUMBER_TEXT_SIZE];
        size_t size = kiln_print_six_decimals(digits, values[i]);
        kiln_put_text(text, i ? " " : before);
        kiln_put_text(text, size < WIDTH ? "0" : "");
        kiln_put_bytes(text, digits, size);
    }
}
