/* The words, strings, numbers and paths of a .usda file. */
#include "base/decimal.h"
#include "formats/usd/text_parser.h"

static kiln_span rest_of(const usd_parser *p)
{
    return kiln_span_between(p->at, p->end);
}

static bool skip_comment(usd_parser *p)
{
    kiln_span rest = rest_of(p);
    if (*p->at == '#' || kiln_span_starts(rest, "//")) {
        kiln_take_line(&rest);
        p->at = p->end - rest.size;
        return true;
    }
    if (kiln_span_starts(rest, "/*")) {
        const char *close = kiln_span_find(kiln_span_from(rest, 2), "*/");
        p->at = close ? close + 2 : p->end;
        return true;
    }
    return false;
}

char kiln_usd_peek(usd_parser *p)
{
    while (p->at < p->end) {
        char c = *p->at;
        if (kiln_is_space(c)) {
            p->at++;
        } else if ((c != '#' && c != '/') || !skip_comment(p)) {
            return c;
        }
    }
    return '\0';
}

bool kiln_usd_accept(usd_parser *p, char c)
{
    bool found = kiln_usd_peek(p) == c;
    p->at += found;
    return found;
}

bool kiln_usd_unexpected(usd_parser *p, const char *expected)
{
    if (!kiln_usd_peek(p)) {
        return kiln_fail(p->ctx, KILN_ERROR_TRUNCATED, kiln_usd_place(p->layer, p->at),
                         "the file ends where %s should be", expected);
    }
    kiln_span rest = rest_of(p);
    kiln_span found = kiln_take_word(&rest);
    return kiln_fail(p->ctx, KILN_ERROR_MALFORMED, kiln_usd_place(p->layer, p->at),
                     "found \"%.*s\" where %s should be", KILN_SHOW(found), expected);
}

bool kiln_usd_expect(usd_parser *p, char c)
{
    return kiln_usd_accept(p, c) || kiln_usd_unexpected(p, (const char[]){'"', c, '"', '\0'});
}

static bool is_sign_or_point(char c)
{
    return c == '+' || c == '-' || c == '.';
}

static bool is_name_character(char c)
{
    char lower = kiln_lower(c);
    return (lower >= 'a' && lower <= 'z') || kiln_is_digit(c) || c == '_' || c == ':' ||
           (unsigned char)c >= 0x80;
}

kiln_span kiln_usd_word(usd_parser *p)
{
    kiln_usd_peek(p);
    const char *start = p->at;
    while (p->at < p->end && is_name_character(*p->at)) {
        p->at++;
    }
    return kiln_span_between(start, p->at);
}

bool kiln_usd_accept_word(usd_parser *p, const char *word)
{
    kiln_span found = kiln_usd_word(p);
    bool matches = kiln_span_is(found, word);
    p->at = matches ? p->at : found.data;
    return matches;
}

/* Reads what follows a backslash. */
static char read_escape(usd_parser *p)
{
    static const char letters[] = "abfnrtv";
    const char *letter = memchr(letters, *p->at, sizeof letters - 1);
    if (letter) {
        p->at++;
        return "\a\b\f\n\r\t\v"[letter - letters];
    }
    int base = *p->at == 'x' ? 16 : 8;
    const char *first = p->at + (base == 16);
    const char *at = first;
    int code = 0;
    for (; at < p->end && at < p->at + 3; at++) {
        int digit = kiln_hex_digit(*at);
        if (digit < 0 || digit >= base) {
            break;
        }
        code = code * base + digit;
    }
    if (at == first) {
        return *p->at++;
    }
    p->at = at;
    return (char)code;
}

/* Leaves the string's content in `p->string`. */
static bool read_string(usd_parser *p)
{
    char quote = kiln_usd_peek(p);
    if (quote != '"' && quote != '\'' && quote != '@') {
        return kiln_usd_unexpected(p, "a string");
    }
    const char triple[] = {quote, quote, quote, '\0'};
    const char *delimiter = kiln_span_starts(rest_of(p), triple) ? triple : triple + 2;
    const char *start = p->at;
    p->at += strlen(delimiter);
    p->string.bytes.count = 0;
    while (p->at < p->end && !kiln_span_starts(rest_of(p), delimiter)) {
        char c = *p->at++;
        if (c == '\n' && delimiter != triple) {
            return kiln_fail(p->ctx, KILN_ERROR_MALFORMED, kiln_usd_place(p->layer, start),
                             "a string has no closing %c on its line", quote);
        }
        /* In an asset path, a backslash only escapes the closing delimiter. */
        if (c == '\\' && quote == '@' && kiln_span_starts(rest_of(p), triple)) {
            kiln_put_text(&p->string, "@@");
            p->at += 3;
            c = '@';
        } else if (c == '\\' && quote != '@' && p->at < p->end) {
            c = read_escape(p);
        }
        kiln_put_char(&p->string, c);
    }
    if (p->at == p->end) {
        return kiln_usd_unexpected(p, "the end of a string");
    }
    p->at += strlen(delimiter);
    return !p->string.failed;
}

bool kiln_usd_string(usd_parser *p, const char **out)
{
    if (!read_string(p)) {
        return false;
    }
    *out = kiln_usd_token(p->layer->pool,
                          p->string.bytes.count ? kiln_buffer_span(&p->string) : kiln_span_of(""));
    return *out != NULL;
}

bool kiln_usd_double(usd_parser *p, double *out)
{
    kiln_usd_peek(p);
    const char *end = kiln_decimal_to_double(p->at, p->end, '.', out);
    if (!end) {
        return kiln_usd_unexpected(p, "a number");
    }
    p->at = end;
    return true;
}

/* Appends one name of a path, with any variant selections and property that follow it. */
static const usd_path *append_element(usd_pool *pool, const usd_path *path, kiln_span element)
{
    if (kiln_span_is(element, "..")) {
        return path->parent ? path->parent : path;
    }
    kiln_span prims = kiln_take_until(&element, '.');
    while (prims.size) {
        kiln_span name = kiln_take_until(&prims, '{');
        path = name.size ? kiln_usd_path(pool, path, USD_PRIM, kiln_usd_token(pool, name)) : path;
        kiln_take_until(&prims, '}');
    }
    return element.size ? kiln_usd_path(pool, path, USD_PROPERTY, kiln_usd_token(pool, element))
                        : path;
}

bool kiln_usd_path_literal(usd_parser *p, const usd_path *anchor, const usd_path **out)
{
    if (!kiln_usd_expect(p, '<')) {
        return false;
    }
    const char *start = p->at;
    while (p->at < p->end && *p->at != '>' && *p->at != '\n') {
        p->at++;
    }
    kiln_span text = kiln_span_between(start, p->at);
    *out = NULL;
    if (!kiln_usd_expect(p, '>')) {
        return false;
    }
    if (!text.size) {
        return true;
    }
    usd_pool *pool = p->layer->pool;
    *out = *start == '/' ? &pool->root : anchor->plain;
    while (*out && text.size) {
        *out = append_element(pool, *out, kiln_take_until(&text, '/'));
    }
    return *out != NULL;
}

bool kiln_usd_skip_value(usd_parser *p)
{
    size_t depth = 0;
    do {
        char c = kiln_usd_peek(p);
        const usd_path *unused = NULL;
        if (!c || (!depth && strchr(")]}", c))) {
            return kiln_usd_unexpected(p, depth ? "a closing bracket" : "a value");
        }
        if (strchr("\"'@", c)) {
            if (!read_string(p)) {
                return false;
            }
        } else if (c == '<') {
            if (!kiln_usd_path_literal(p, &p->layer->pool->root, &unused)) {
                return false;
            }
        } else if (strchr("([{}])", c)) {
            depth = strchr("([{", c) ? depth + 1 : depth - 1;
            p->at++;
        } else {
            do {
                p->at++;
            } while (p->at < p->end && (is_name_character(*p->at) || is_sign_or_point(*p->at)));
        }
    } while (depth);
    return true;
}
