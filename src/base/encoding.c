#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>

/* One byte of any encoding becomes at most this many of UTF-8. */
enum { MAX_GROWTH = 3 };

size_t kiln_utf8_length(kiln_span text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;
    unsigned lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    size_t length = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    if (lead < 0xC2 || lead > 0xF4 || text.size < length) {
        return 0;
    }
    uint32_t code = lead & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < lowest[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}

bool kiln_is_utf8(kiln_span text)
{
    for (size_t length = 0; text.size; text = kiln_span_from(text, length)) {
        uint64_t word = UINT64_MAX;
        if (text.size >= sizeof word) {
            memcpy(&word, text.data, sizeof word);
        }
        length = word & 0x8080808080808080U ? kiln_utf8_length(text) : sizeof word;
        if (!length) {
            return false;
        }
    }
    return true;
}

int kiln_control_code(kiln_span character)
{
    const unsigned char *bytes = (const unsigned char *)character.data;
    int code = character.size == 1 ? bytes[0] : bytes[0] & 0x7F >> character.size;
    for (size_t i = 1; i < character.size; i++) {
        code = code << 6 | (bytes[i] & 0x3F);
    }
    bool is_layout = code == 0x061C || code == 0x200E || code == 0x200F ||
                     (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < ' ' || (code >= 0x7F && code < 0xA0) || is_layout ? code : -1;
}

void kiln_make_printable(char *text)
{
    size_t size = strlen(text);
    for (size_t i = 0, length = 0; i < size; i += length) {
        length = kiln_utf8_length((kiln_span){text + i, size - i});
        if (!length || kiln_control_code((kiln_span){text + i, length}) >= 0) {
            length += !length;
            memset(text + i, '?', length);
        }
    }
}

const char *kiln_wide_encoding(kiln_span bytes)
{
    if (bytes.size < 4) {
        return NULL;
    }
    const char *b = bytes.data;
    if (kiln_span_starts(bytes, "\xFF\xFE") || (b[0] && !b[1] && b[2] && !b[3])) {
        return "UTF-16LE";
    }
    if (kiln_span_starts(bytes, "\xFE\xFF") || (!b[0] && b[1] && !b[2] && b[3])) {
        return "UTF-16BE";
    }
    return NULL;
}

/* Returns 0 or an errno value. Bytes that mean nothing become '?' if `lenient`. `text` becomes as
 * much as could be converted, with a terminator. */
static int convert(kiln_arena *arena, const char *encoding, bool lenient, kiln_span *text)
{
    size_t room = text->size * MAX_GROWTH;
    char *start = kiln_alloc(arena, room + 1, 1);
    if (!start) {
        return ENOMEM;
    }
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return ENOTSUP;
    }
    char *in = (char *)text->data;
    size_t left = text->size;
    char *out = start;
    int failure = 0;
    while (!failure && iconv(converter, &in, &left, &out, &room) == (size_t)-1) {
        if (lenient && errno == EILSEQ && room) {
            *out++ = '?';
            room--;
            in++;
            left--;
        } else {
            failure = errno;
        }
    }
    iconv_close(converter);
    *out = '\0';
    *text = kiln_span_between(start, out);
    return failure;
}

bool kiln_transcode(kiln_context *ctx, const char *file, const char *encoding, kiln_span *text)
{
    int failure = convert(&ctx->scratch, encoding, !kiln_wide_encoding(*text), text);
    if (failure == ENOTSUP) {
        return kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(file),
                         "the text encoding \"%s\" is unknown; save the file as UTF-8", encoding);
    }
    if (failure && failure != ENOMEM) {
        return kiln_fail(ctx, failure == EINVAL ? KILN_ERROR_TRUNCATED : KILN_ERROR_MALFORMED,
                         kiln_in_text(file, *text, kiln_span_end(*text)),
                         "a character is cut short or is not valid %s", encoding);
    }
    return !failure;
}

kiln_span kiln_without_byte_order_mark(kiln_span text)
{
    return kiln_span_starts(text, "\xEF\xBB\xBF") ? kiln_span_from(text, 3) : text;
}

bool kiln_decode_text(kiln_context *ctx, const char *file, kiln_span *text)
{
    const char *wide = kiln_wide_encoding(*text);
    if (wide && !kiln_transcode(ctx, file, wide, text)) {
        return false;
    }
    *text = kiln_without_byte_order_mark(*text);
    return true;
}

char *kiln_copy_as_utf8(kiln_arena *arena, kiln_span text)
{
    if (kiln_is_utf8(text)) {
        return kiln_span_copy(arena, text);
    }
    int failure = convert(arena, "WINDOWS-1252", true, &text);
    if (failure != ENOTSUP) {
        return failure == ENOMEM ? NULL : (char *)text.data;
    }
    char *copy = kiln_span_copy(arena, text);
    if (copy) {
        kiln_make_printable(copy);
    }
    return copy;
}
