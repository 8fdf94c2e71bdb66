/* One interface for writing both CBOR and JSON. `key` names a member of a map, and is NULL anywhere
 * else. */
#ifndef KILN_FORMATS_BUNDLE_ENCODER_H
#define KILN_FORMATS_BUNDLE_ENCODER_H

#include "base/buffer.h"

typedef struct bundle_encoder {
    kiln_buffer out;
    bool is_json;
} bundle_encoder;

/* CBOR gives a map's or an array's length first. */
void kiln_bundle_map(bundle_encoder *encoder, const char *key, size_t count);
void kiln_bundle_array(bundle_encoder *encoder, const char *key, size_t count);
void kiln_bundle_end(bundle_encoder *encoder, char bracket);

void kiln_bundle_text(bundle_encoder *encoder, const char *key, const char *text);
void kiln_bundle_number(bundle_encoder *encoder, const char *key, float value);

#endif
