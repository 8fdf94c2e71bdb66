/* The parts of the .usda parser. */
#ifndef KILN_FORMATS_USD_TEXT_PARSER_H
#define KILN_FORMATS_USD_TEXT_PARSER_H

#include "formats/usd/layer.h"

typedef struct usd_parser {
    kiln_context *ctx;
    usd_layer *layer;
    const char *at, *end;
    kiln_buffer buffer; /* the elements of the value that is being read */
    kiln_buffer string;
} usd_parser;

/* text_lexer.c. Each of these first skips spaces and comments. */

/* The next character, or 0 at the end. */
char kiln_usd_peek(usd_parser *p);
bool kiln_usd_accept(usd_parser *p, char c);
bool kiln_usd_expect(usd_parser *p, char c);

/* Fails with a message that says what was found, and that `expected` should be there. */
bool kiln_usd_unexpected(usd_parser *p, const char *expected);

/* An identifier, which may have namespaces. It is empty if none comes next. */
kiln_span kiln_usd_word(usd_parser *p);
bool kiln_usd_accept_word(usd_parser *p, const char *word);

/* A quoted string or an @asset path@, as a token. */
bool kiln_usd_string(usd_parser *p, const char **out);
bool kiln_usd_double(usd_parser *p, double *out);

/* A <path>, which may be relative to the prim `anchor`. An empty one gives NULL. */
bool kiln_usd_path_literal(usd_parser *p, const usd_path *anchor, const usd_path **out);
bool kiln_usd_skip_value(usd_parser *p);

/* text_values.c. `type` may be NULL, which skips the value. */

bool kiln_usd_parse_value(usd_parser *p, const usd_type *type, usd_value *out);
bool kiln_usd_parse_samples(usd_parser *p, const usd_type *type, usd_value *out);

/* Adds a list of arcs, paths or names to a field of the spec. */
bool kiln_usd_parse_items(usd_parser *p, usd_spec *spec, usd_key key, usd_list_op op);
bool kiln_usd_parse_selections(usd_parser *p, usd_spec *spec);

#endif
