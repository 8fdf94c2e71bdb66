#include "base/buffer.h"

#include "base/numbers.h"

static const char BASE64_DIGITS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Returns where `size` more bytes, at least one, can go; or NULL. */
static char *make_room(kiln_buffer *buffer, size_t size)
{
    buffer->failed = buffer->failed || !KILN_RESERVE(buffer->arena, &buffer->bytes, size);
    return buffer->failed ? NULL : buffer->bytes.items + buffer->bytes.count;
}

void kiln_put_text(kiln_buffer *buffer, const char *text)
{
    kiln_put_bytes(buffer, text, strlen(text));
}

void kiln_put_integer(kiln_buffer *buffer, uint64_t value)
{
    char *at = make_room(buffer, KILN_NUMBER_TEXT_SIZE);
    buffer->bytes.count += at ? kiln_print_integer(at, value) : 0;
}

void kiln_put_float(kiln_buffer *buffer, float value)
{
    char *at = make_room(buffer, KILN_NUMBER_TEXT_SIZE);
    buffer->bytes.count += at ? kiln_print_float(at, value) : 0;
}

void kiln_put_double(kiln_buffer *buffer, double value)
{
    char *at = make_room(buffer, KILN_NUMBER_TEXT_SIZE);
    buffer->bytes.count += at ? kiln_print_double(at, value) : 0;
}

void kiln_put_base64(kiln_buffer *buffer, kiln_span bytes)
{
    for (size_t i = 0; i < bytes.size; i += 3) {
        size_t count = bytes.size - i < 3 ? bytes.size - i : 3;
        uint32_t bits = 0;
        for (size_t k = 0; k < count; k++) {
            bits |= (uint32_t)(unsigned char)bytes.data[i + k] << (16 - 8 * k);
        }
        char group[4] = {'=', '=', '=', '='};
        for (size_t k = 0; k <= count; k++) {
            group[k] = BASE64_DIGITS[bits >> (18 - 6 * k) & 63];
        }
        kiln_put_bytes(buffer, group, sizeof group);
    }
}

bool kiln_put_decoded_base64(kiln_buffer *buffer, kiln_span text)
{
    uint8_t values[256] = {0}; /* one above each digit's */
    for (size_t i = 0; BASE64_DIGITS[i]; i++) {
        values[(unsigned char)BASE64_DIGITS[i]] = (uint8_t)(i + 1);
    }
    char *out = make_room(buffer, text.size / 4 * 3 + 3);
    uint32_t bits = 0;
    for (size_t i = 0, bit_count = 0; out && i < text.size; i++) {
        uint32_t value = values[(unsigned char)text.data[i]];
        if (!value && text.data[i] != '=' && !kiln_is_space(text.data[i])) {
            return false;
        }
        bits = value ? bits << 6 | (value - 1) : bits;
        bit_count = text.data[i] == '=' ? 0 : bit_count + (value ? 6 : 0);
        if (bit_count >= 8) {
            bit_count -= 8;
            *out++ = (char)(bits >> bit_count);
            buffer->bytes.count++;
        }
    }
    return true;
}
