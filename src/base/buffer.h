/* Growing text or binary output. */
#ifndef KILN_BASE_BUFFER_H
#define KILN_BASE_BUFFER_H

#include "base/span.h"

#include <stdint.h>

/* Start one as {.arena = arena}. Once an allocation has failed it ignores further data, so a
 * writer needs to check `failed` only at the end. */
typedef struct kiln_buffer {
    kiln_arena *arena;
    KILN_LIST(char) bytes;
    bool failed;
} kiln_buffer;

static inline void kiln_put_bytes(kiln_buffer *buffer, const void *data, size_t size)
{
    if (!size || buffer->failed) {
        return;
    }
    if (!KILN_RESERVE(buffer->arena, &buffer->bytes, size)) {
        buffer->failed = true;
        return;
    }
    memcpy(buffer->bytes.items + buffer->bytes.count, data, size);
    buffer->bytes.count += size;
}

static inline void kiln_put_char(kiln_buffer *buffer, char c)
{
    kiln_put_bytes(buffer, &c, 1);
}

void kiln_put_text(kiln_buffer *buffer, const char *text);
void kiln_put_integer(kiln_buffer *buffer, uint64_t value);
void kiln_put_float(kiln_buffer *buffer, float value);
void kiln_put_double(kiln_buffer *buffer, double value);
void kiln_put_base64(kiln_buffer *buffer, kiln_span bytes);

/* Skips spaces, and returns false at anything else that is not base64. */
bool kiln_put_decoded_base64(kiln_buffer *buffer, kiln_span text);

static inline kiln_span kiln_buffer_span(const kiln_buffer *buffer)
{
    return (kiln_span){buffer->bytes.items ? buffer->bytes.items : "", buffer->bytes.count};
}

#endif
