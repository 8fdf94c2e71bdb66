#include "formats/bundle/encoder.h"

#include "base/json.h"

#include <cbor.h>
#include <math.h>

enum { MAX_HEAD_SIZE = 9 };

static void put_head(kiln_buffer *out, size_t (*encode)(size_t, unsigned char *, size_t),
                     size_t count)
{
    unsigned char head[MAX_HEAD_SIZE];
    kiln_put_bytes(out, head, encode(count, head, sizeof head));
}

static void put_string(kiln_buffer *out, const char *text)
{
    if (text) {
        put_head(out, cbor_encode_string_start, strlen(text));
        kiln_put_text(out, text);
    }
}

void kiln_bundle_map(bundle_encoder *encoder, const char *key, size_t count)
{
    if (encoder->is_json) {
        kiln_json_object(&encoder->out, key);
    } else {
        put_string(&encoder->out, key);
        put_head(&encoder->out, cbor_encode_map_start, count);
    }
}

void kiln_bundle_array(bundle_encoder *encoder, const char *key, size_t count)
{
    if (encoder->is_json) {
        kiln_json_array(&encoder->out, key);
    } else {
        put_string(&encoder->out, key);
        put_head(&encoder->out, cbor_encode_array_start, count);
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
    unsigned char bytes[MAX_HEAD_SIZE];
    size_t size = 0;
    if (!(fabsf(value) <= UINT16_MAX) || value != (float)(int32_t)value) {
        size = cbor_encode_single(value, bytes, sizeof bytes);
    } else if (value < 0) {
        size = cbor_encode_negint((uint64_t)(-1 - value), bytes, sizeof bytes);
    } else {
        size = cbor_encode_uint((uint64_t)value, bytes, sizeof bytes);
    }
    put_string(&encoder->out, key);
    kiln_put_bytes(&encoder->out, bytes, size);
}
