#include "base/encoding.h"

#include "base/os/os.h"

#include <errno.h>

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

/* Returns 0 or an errno value. Invalid bytes become '?' if `lenient`. `text` becomes as much as
 * could be converted, with a terminator. */
static int convert(kiln_arena *arena, const char *encoding, bool lenient, kiln_span *text)
{
    size_t capacity = text->size * MAX_GROWTH;
    char *out = kiln_alloc(arena, text->size + 1, MAX_GROWTH);
    if (!out) {
        return ENOMEM;
    }
    size_t left = text->size;
    size_t room = capacity;
    int failure = 0;
    for (;;) {
        failure = kiln_os_to_utf8(encoding, kiln_span_end(*text) - left, &left,
                                  out + capacity - room, &room);
        if (failure != EILSEQ || !lenient || !room) {
            break;
        }
        out[capacity - room--] = '?';
        left--;
    }
    if (failure != ENOTSUP) {
        out[capacity - room] = '\0';
        *text = (kiln_span){out, capacity - room};
    }
    return failure;
}

bool kiln_is_encoding(const char *name)
{
    char out[1];

    /* An empty name would select the locale's encoding, and a suffix such as //IGNORE drops text.
     */
    return *name && !strchr(name, '/') &&
           kiln_os_to_utf8(name, "", &(size_t){0}, out, &(size_t){sizeof out}) != ENOTSUP;
}

static bool transcode(kiln_context *ctx, const char *file, const char *encoding, bool lenient,
                      kiln_span *text)
{
    int failure = convert(&ctx->scratch, encoding, lenient, text);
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

bool kiln_transcode(kiln_context *ctx, const char *file, const char *encoding, kiln_span *text)
{
    return transcode(ctx, file, encoding, !kiln_wide_encoding(*text), text);
}

kiln_span kiln_without_byte_order_mark(kiln_span text)
{
    return kiln_span_starts(text, "\xEF\xBB\xBF") ? kiln_span_from(text, 3) : text;
}

/* `encoding` applies to text that has no byte-order mark and is not UTF-16, and may be NULL. */
static bool decode(kiln_context *ctx, const char *file, const char *encoding, kiln_span *text)
{
    const char *wide = kiln_wide_encoding(*text);
    if (wide || kiln_without_byte_order_mark(*text).size < text->size) {
        encoding = wide;
    }
    if (encoding && !transcode(ctx, file, encoding, false, text)) {
        return false;
    }
    *text = kiln_without_byte_order_mark(*text);
    return true;
}

bool kiln_decode_text(kiln_context *ctx, const char *file, kiln_span *text)
{
    return decode(ctx, file, ctx->encoding, text);
}

void kiln_warn_not_utf8(kiln_context *ctx, kiln_place place)
{
    kiln_warn(ctx, KILN_WARNING_REPAIRED, place,
              "the text is not UTF-8, and is read as Windows-1252; if that is wrong, name its "
              "encoding with --encoding");
}

bool kiln_decode_utf8_text(kiln_context *ctx, const char *file, kiln_span *text)
{
    if (!decode(ctx, file, NULL, text)) {
        return false;
    }
    if (kiln_is_utf8(*text)) {
        return true;
    }
    if (ctx->encoding) {
        return transcode(ctx, file, ctx->encoding, false, text);
    }
    kiln_warn_not_utf8(ctx, kiln_in_file(file));
    return transcode(ctx, file, "WINDOWS-1252", true, text);
}

void kiln_check_name(kiln_context *ctx, kiln_place place, kiln_span name)
{
    if (!kiln_is_utf8(name)) {
        kiln_warn_not_utf8(ctx, place);
    }
}

bool kiln_decode_name(kiln_context *ctx, kiln_place place, kiln_span *name)
{
    if (!ctx->encoding) {
        kiln_check_name(ctx, place, *name);
        return true;
    }
    kiln_span converted = *name;
    int failure = convert(&ctx->scratch, ctx->encoding, false, &converted);
    if (failure) {
        return failure != ENOMEM && kiln_fail(ctx, KILN_ERROR_MALFORMED, place,
                                              "a name is not valid %.40s", ctx->encoding);
    }
    *name = converted;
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
