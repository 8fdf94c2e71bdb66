/* Writing an OBJ file's material library and images. */
#ifndef KILN_FORMATS_OBJ_WRITE_LIBRARY_H
#define KILN_FORMATS_OBJ_WRITE_LIBRARY_H

#include "base/buffer.h"
#include "io/writer.h"

/* What "usemtl" is given for faces that have none. No material gets this name. */
#define OBJ_NO_MATERIAL "(null)"

/* Gives the library's file name and a distinct name for each material; or NULL for both, if there
 * are no materials or the output cannot have companions. */
bool kiln_obj_write_library(kiln_writer *writer, const char **file_name, const char ***names);

/* These write one line. A name can neither end its line nor continue it, and a file's name cannot
 * pass for an option or a comment. */
void kiln_obj_put_file_name(kiln_buffer *text, const char *keyword, const char *name);
void kiln_obj_put_name(kiln_buffer *text, const char *keyword, const char *name);
void kiln_obj_put_numbers(kiln_buffer *text, const char *keyword, const float *values,
                          size_t count);

#endif
