/* Describing a scene, as `meshkiln info` does. */
#ifndef MESHKILN_INFO_H
#define MESHKILN_INFO_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero selects the default in every field, so NULL and {0} mean the same. */
typedef struct kiln_info_opts {
    const char *name; /* of the scene's file; NULL: "<scene>" */
    bool as_text;     /* for people to read, in a layout that may change; otherwise JSON */
} kiln_info_opts;

/* Receives the next piece of UTF-8 text, which is not terminated. Returning false stops the work
 * with KILN_ERROR_IO. */
typedef bool kiln_text_writer(void *user, const char *text, size_t size);

/* Describes a valid scene, in pieces, through `write`. docs/info.md lists the members of the JSON.
 * Returns false and fills `err` on failure, in which case part of the text may have been written.
 */
KILN_API bool kiln_write_info(const kiln_scene *scene, const kiln_info_opts *opts,
                              kiln_text_writer *write, void *user, kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
