#include "base/encoding.h"
#include "base/numbers.h"
#include "formats/ply/file.h"
#include "formats/ply/ply.h"

const size_t kiln_ply_type_sizes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8};

bool kiln_ply_recognises(kiln_span start)
{
    return kiln_span_is_nocase(kiln_take_word(&start), "ply");
}

static kiln_place place_of(const ply_file *file, kiln_span word)
{
    return kiln_in_text(file->ctx->name, file->bytes, word.data);
}

static bool parse_type(const ply_file *file, kiln_span word, ply_type *type)
{
    static const char *const names[] = {"",
                                        "char int8",
                                        "uchar uint8",
                                        "short int16",
                                        "ushort uint16",
                                        "int int32",
                                        "uint uint32",
                                        "float float32",
                                        "int64",
                                        "uint64",
                                        "double float64"};
    for (*type = PLY_INT8; *type <= PLY_DOUBLE; ++*type) {
        if (kiln_is_among(word, names[*type])) {
            return true;
        }
    }
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place_of(file, word),
                     "\"%.*s\" is no type, such as uchar, int or float", KILN_SHOW(word));
}

static bool parse_property(ply_file *file, kiln_span line)
{
    ply_property property = {0};
    kiln_span word = kiln_take_word(&line);
    if (!file->elements.count) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place_of(file, word),
                         "a property comes before any element");
    }
    if (kiln_span_is_nocase(word, "list")) {
        if (!parse_type(file, kiln_take_word(&line), &property.count_type)) {
            return false;
        }
        word = kiln_take_word(&line);
    }
    property.name = kiln_span_trim(line);
    ply_element *element = &file->elements.items[file->elements.count - 1];
    return parse_type(file, word, &property.type) &&
           KILN_APPEND(&file->ctx->scratch, &element->properties, property);
}

static bool parse_element(ply_file *file, kiln_span line)
{
    ply_element element = {.name = kiln_take_word(&line)};
    kiln_span word = kiln_take_word(&line);
    int64_t count = 0;
    if (!kiln_word_to_integer(word, &count) || count < 0 || count >= KILN_NONE) {
        return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place_of(file, element.name),
                         "the element \"%.*s\" has the count \"%.*s\", but needs 0 to 4 billion",
                         KILN_SHOW(element.name), KILN_SHOW(word));
    }
    element.count = (size_t)count;
    return KILN_APPEND(&file->ctx->scratch, &file->elements, element);
}

static bool parse_format(ply_file *file, kiln_span line)
{
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    kiln_span word = kiln_take_word(&line);
    for (file->encoding = PLY_TEXT; file->encoding <= PLY_BIG_ENDIAN; file->encoding++) {
        if (kiln_span_is_nocase(word, names[file->encoding])) {
            return true;
        }
    }
    return kiln_fail(file->ctx, KILN_ERROR_MALFORMED, place_of(file, word),
                     "the format is \"%.*s\", but must be ascii, binary_little_endian or "
                     "binary_big_endian",
                     KILN_SHOW(word));
}

static bool parse_comment(ply_file *file, kiln_span line)
{
    kiln_span key = kiln_take_word(&line);
    if (kiln_span_is(key, "Copyright:")) {
        file->copyright = kiln_span_trim(line);
    }
    return !kiln_span_is_nocase(key, "TextureFile") ||
           KILN_APPEND(&file->ctx->scratch, &file->texture_names, kiln_span_trim(line));
}

/* Binary data may start with a line feed, so after a lone carriage return it belongs to the data if
 * the header's other lines end in one too. */
static void find_body(ply_file *file, kiln_span keyword)
{
    const char *end = kiln_span_end(file->bytes);
    const char *at = kiln_span_end(keyword);
    bool has_line_feeds = memchr(file->bytes.data, '\n', (size_t)(at - file->bytes.data));
    while (at < end && (*at == ' ' || *at == '\t')) {
        at++;
    }
    bool has_return = at < end && *at == '\r';
    at += has_return;
    at += at < end && *at == '\n' && (has_line_feeds || !has_return);
    file->body = kiln_span_between(at, end);
}

bool kiln_ply_parse_header(ply_file *file)
{
    kiln_context *ctx = file->ctx;
    kiln_span rest = kiln_without_byte_order_mark(file->bytes);
    if (!kiln_span_is_nocase(kiln_take_word(&rest), "ply")) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "is not PLY, since it does not start with \"ply\"");
    }
    bool has_format = false;
    bool ok = true;
    while (ok && rest.size) {
        kiln_span line = kiln_take_line(&rest);
        kiln_span keyword = kiln_take_word(&line);
        if (kiln_span_is_nocase(keyword, "end_header")) {
            find_body(file, keyword);
            return has_format || kiln_fail(ctx, KILN_ERROR_MALFORMED, place_of(file, keyword),
                                           "the header has no \"format\" line");
        }
        if (!rest.size) {
            break;
        }
        /* Any other line counts as a comment, since some exporters leave out the keyword. */
        if (kiln_span_is_nocase(keyword, "format")) {
            ok = has_format = parse_format(file, line);
        } else if (kiln_span_is_nocase(keyword, "element")) {
            ok = parse_element(file, line);
        } else if (kiln_span_is_nocase(keyword, "property")) {
            ok = parse_property(file, line);
        } else if (kiln_span_is_nocase(keyword, "comment")) {
            ok = parse_comment(file, line);
        }
    }
    return ok && kiln_fail(ctx, KILN_ERROR_TRUNCATED,
                           kiln_in_bytes(ctx->name, file->bytes, kiln_span_end(file->bytes)),
                           "is cut short: the header has no \"end_header\"");
}
