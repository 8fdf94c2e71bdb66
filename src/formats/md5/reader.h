/* Shared declarations of the MD5 reader. Both kinds of file are token streams, in which line ends
 * are ordinary white space. */
#ifndef KILN_FORMATS_MD5_READER_H
#define KILN_FORMATS_MD5_READER_H

#include "base/maths.h"
#include "io/reader.h"

typedef struct md5_tokens {
    kiln_context *ctx;
    const char *file;
    kiln_span text;
    kiln_span rest;
    const char *newest; /* where the last token that was taken starts */
} md5_tokens;

/* tokens.c */

/* Checks the version. */
bool kiln_md5_start(kiln_context *ctx, const char *file, kiln_span bytes, md5_tokens *out);

/* The place of the last token that was taken. */
kiln_place kiln_md5_place(const md5_tokens *tokens);

/* The status for a bad value in that token. At the end of the file, the token may be truncated. */
kiln_status kiln_md5_error_status(const md5_tokens *tokens);

/* A string keeps its quotes. The token is empty at the end. */
kiln_span kiln_md5_take(md5_tokens *tokens);
kiln_span kiln_md5_peek(const md5_tokens *tokens);

/* Takes the next token if it is this one. */
bool kiln_md5_accept(md5_tokens *tokens, const char *word);

/* On failure, the error quotes the token that was found. */
bool kiln_md5_expect(md5_tokens *tokens, const char *word);
bool kiln_md5_string(md5_tokens *tokens, kiln_span *out);
bool kiln_md5_numbers(md5_tokens *tokens, double *out, size_t count);
bool kiln_md5_tuple(md5_tokens *tokens, double *out, size_t count); /* in brackets */

/* `what` names the number, which must lie from `min` to below `limit`. */
bool kiln_md5_integer(md5_tokens *tokens, const char *what, int64_t min, int64_t limit,
                      uint32_t *out);

/* Reads a count of items, and checks that the rest of the file could hold that many tokens. */
bool kiln_md5_count(md5_tokens *tokens, const char *what, uint32_t *out);

/* Skips the values of a keyword that some game has added, with a warning. */
bool kiln_md5_skip_unknown(md5_tokens *tokens, kiln_span keyword);

/* Six numbers: a position, and a quaternion without its w. */
kiln_transform kiln_md5_transform(const double numbers[6]);

/* read.c, mesh.c, textures.c and anim.c */

bool kiln_md5_add_joint(const md5_tokens *tokens, kiln_scene *scene, const char *name,
                        uint32_t parent, uint32_t *node);

bool kiln_md5_read_mesh(kiln_reader *reader, md5_tokens *tokens);
bool kiln_md5_material(kiln_reader *reader, kiln_place place, kiln_span shader, uint32_t *material);

/* Animates the scene's joints, which must match the file's in order. An empty scene gets the
 * joints. */
bool kiln_md5_read_anim(kiln_scene *scene, md5_tokens *tokens);

#endif
