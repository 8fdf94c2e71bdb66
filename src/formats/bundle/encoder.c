#include "formats/bundle/encoder.h"

#include "base/json.h"

#include <math.h>

/* The first byte of an item holds its type in the top three bits (RFC 8949). */
enum { UNSIGNED = 0x00, NEGATIVE = 0x20, TEXT = 0x60, ARRAY = 0x80, MAP = 0xA0, FLOAT32 = 0xFA };

static inline void put_item(kiln_buffer *out, unsigned first, uint64_t argument, unsigned size)
{
    uint8_t bytes[1 + sizeof argument] = {(uint8_t)first};
    for (unsigned i = size; i; i--, argument >>= 8) {
        bytes[i] = (uint8_t)argument;
    }
    kiln_put_bytes(out, bytes, 1 + size);
}

/* An argument below 24 is in the first byte. 24 to 27 there mean that 1, 2, 4 or 8 bytes follow. */
static void put_head(kiln_buffer *out, unsigned type, uint64_t argument)
{
    enum { ONE_BYTE_FOLLOWS = 24 };
    if (argument < ONE_BYTE_FOLLOWS) {
        put_item(out, type | (unsigned)argument, 0, 0);
        return;
    }
    unsigned power = argument > UINT32_MAX ? 3 : argument > UINT16_MAX ? 2 : argument > UINT8_MAX;
    put_item(out, type | (ONE_BYTE_FOLLOWS + power), argument, 1U << power);
}

static void put_string(kiln_buffer *out, const char *text)
{
    if (text) {
        put_head(out, TEXT, strlen(text));
        kiln_put_text(out, text);
    }
}

void kiln_bundle_map(bundle_encoder *encoder, const char *key, size_t count)
{
    if (encoder->is_json) {
        kiln_json_object(&encoder->out, key);
    } else {
        put_string(&encoder->out, key);
        put_head(&encoder->out, MAP, count);
    }
}

void kiln_bundle_array(bundle_encoder *encoder, const char *key, size_t count)
{
    if (encoder->is_json) {
        kiln_json_array(&encoder->out, key);
    } else {
        put_string(&encoder->out, key);
        put_head(&encoder->out, ARRAY, count);
    }
}

void kiln_bundle_end(bundle_encoder *encoder, char bracket)
{
    kiln_put_bytes(&encoder->out, &bracket, encoder->is_json);
}

void kiln_bundle_text(bundle_encoder *encoder, const char *key, const char *text)
{
    if (encoder->is_json) {
        kiln_json_string(&encoder->out, key, text);
    } else {
        put_string(&encoder->out, key);
        put_string(&encoder->out, text);
    }
}

/* A small whole number is shorter as an integer. */
void kiln_bundle_number(bundle_encoder *encoder, const char *key, float value)
{
    if (encoder->is_json) {
        kiln_json_float(&encoder->out, key, value);
        return;
    }
    put_string(&encoder->out, key);
    if (!(fabsf(value) <= UINT16_MAX) || value != (float)(int32_t)value) {
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_item(&encoder->out, FLOAT32, bits, sizeof bits);
    } else if (value < 0) {
        put_head(&encoder->out, NEGATIVE, (uint64_t)(-1 - value));
    } else {
        put_head(&encoder->out, UNSIGNED, (uint64_t)value);
    }
}
