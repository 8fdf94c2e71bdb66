/* Errors, warnings, limits and the small types that every other header uses. */
#ifndef MESHKILN_COMMON_H
#define MESHKILN_COMMON_H

#include <meshkiln/export.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION "0.1.0"

/* An index that refers to nothing. */
#define KILN_NONE UINT32_MAX

typedef enum kiln_status {
    KILN_OK,
    KILN_ERROR_IO,          /* a file could not be read or written */
    KILN_ERROR_FORMAT,      /* empty, or not a format that we read or write */
    KILN_ERROR_MALFORMED,   /* the right format, with wrong content */
    KILN_ERROR_TRUNCATED,   /* the file ends too early */
    KILN_ERROR_UNSUPPORTED, /* the file or the output format needs what we or the scene lack */
    KILN_ERROR_LIMIT,       /* out of memory, or past one of kiln_limits */
    KILN_ERROR_INVALID,     /* the caller's arguments or scene break a rule of these headers */
    KILN_ERROR_STRICT,      /* there was a warning, and kiln_save_opts.strict was set */
    KILN_ERROR_CANCELLED    /* a kiln_cancel callback asked to stop */
} kiln_status;

/* Every function that takes a kiln_error also accepts NULL. */
typedef struct kiln_error {
    kiln_status status;
    char message[1024]; /* "file:line: what was found, and what would be right" */
} kiln_error;

typedef enum kiln_warning_kind {
    KILN_WARNING_MISSING_FILE,
    KILN_WARNING_BROKEN_REFERENCE,
    KILN_WARNING_REPAIRED, /* the file breaks its format's rules, but its meaning is clear */
    KILN_WARNING_APPROXIMATED,
    KILN_WARNING_DROPPED
} kiln_warning_kind;

/* A fault that occurs many times gives one warning, which describes the first occurrence. */
typedef struct kiln_warning {
    kiln_warning_kind kind;
    const char *place; /* "file", "file:line" or "file:byte offset" */
    const char *text;
    size_t count;
} kiln_warning;

/* Zero selects the default in every field. */
typedef struct kiln_limits {
    size_t memory;   /* bytes, scene plus scratch; 0: three quarters of the usable memory */
    uint32_t depth;  /* nesting of elements, nodes and references; 0: 2,048. At most 10,000 */
    uint32_t nodes;  /* with instances expanded; 0: 2 million */
    uint32_t keys;   /* animation keys, with curves resampled; 0: 100 million */
    uint32_t pixels; /* of one image that must be decoded; 0: 16,384 squared */

    /* Vertices plus triangles that repeated meshes add, where instances must be flattened or
     * rasterised; 0: 10 million. A mesh's first instance is not counted. */
    uint32_t instanced;

    /* MiB that an input may generate without storing them, beyond 200 times its size; 0: 256 */
    uint32_t expansion;
} kiln_limits;

/* Reports on long work, always from the calling thread. `fraction` runs from 0 to 1 per stage. */
typedef struct kiln_progress {
    void (*report)(void *user, const char *stage, double fraction);
    void *user;
} kiln_progress;

/* Stops long work. `requested` is polled between steps, possibly from several of the library's
 * threads at once. When it returns true, the call fails with KILN_ERROR_CANCELLED and leaves what
 * any other failure would leave. NULL never cancels. */
typedef struct kiln_cancel {
    bool (*requested)(void *user);
    void *user;
} kiln_cancel;

/* Scales, then rotates, then translates. */
typedef struct kiln_transform {
    double translation[3];
    double rotation[4]; /* unit quaternion: x, y, z, w */
    double scale[3];
} kiln_transform;

/* Column by column, for column vectors: the translation is m[12], m[13], m[14]. */
typedef struct kiln_matrix {
    double m[16];
} kiln_matrix;

#endif
