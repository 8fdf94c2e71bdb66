/* game-file-converter's calls for COLLADA files; docs/raw.md has the layouts. As in that library,
 * they return nothing, and a NULL name skips that output. Failures and warnings go to standard
 * error. */
#ifndef MESHKILN_COMPAT_COLLADA_CONVERTER_H
#define MESHKILN_COMPAT_COLLADA_CONVERTER_H

#include "../export.h"

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the `raw` and `raw-text` layouts. */
KILN_API void convert_collada(const char *path, const char *binary_name, const char *text_name);

/* Writes `raw-skin` and `raw-skin-text`, and `raw-anim-text` to "animations.txt" in the current
 * folder. */
KILN_API void convert_collada_anim(const char *path, const char *binary_name,
                                   const char *text_name);

/* Writes `raw-skin`, `raw-skin-text` and `raw-anim`. C++ also has it under the name above. */
KILN_API void convert_collada_anim_to(const char *path, const char *binary_name,
                                      const char *text_name, const char *anim_name);

#ifdef __cplusplus
}

inline void convert_collada_anim(const char *path, const char *binary_name, const char *text_name,
                                 const char *anim_name)
{
    convert_collada_anim_to(path, binary_name, text_name, anim_name);
}
#endif

#endif
