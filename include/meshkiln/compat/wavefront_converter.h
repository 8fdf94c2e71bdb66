/* game-file-converter's call for OBJ files; docs/raw.md has the layouts. As in that library, it
 * returns nothing, and a NULL name skips that output. Failures and warnings go to standard error.
 */
#ifndef MESHKILN_COMPAT_WAVEFRONT_CONVERTER_H
#define MESHKILN_COMPAT_WAVEFRONT_CONVERTER_H

#include "../export.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the `raw` and `raw-text` layouts. */
KILN_API void convert_wavefront(const char *path, const char *binary_name, const char *text_name);

#ifdef __cplusplus
}

/* UVs are never written, so the last argument changes nothing. */
inline void convert_wavefront(const char *path, const char *binary_name, const char *text_name,
                              bool /* force_no_textures */)
{
    convert_wavefront(path, binary_name, text_name);
}
#endif

#endif
