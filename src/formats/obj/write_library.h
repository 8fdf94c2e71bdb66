/* Writing an OBJ file's material library and images. */
#ifndef KILN_FORMATS_OBJ_WRITE_LIBRARY_H
#define KILN_FORMATS_OBJ_WRITE_LIBRARY_H

#include "base/buffer.h"
#include "io/writer.h"

/* The "usemtl" name for faces with no material. No real material gets this name. */
#define OBJ_NO_MATERIAL "(null)"

/* Gives the library's file name and a unique name for each material. Both stay NULL if there are no
 * materials, or if the output cannot have external files. */
bool kiln_obj_write_library(kiln_writer *writer, const char **file_name, const char ***names);

/* These write one line. Names are sanitised so that they cannot end or continue the line, and a
 * file name cannot be mistaken for an option or a comment. */
void kiln_obj_put_file_name(kiln_buffer *text, const char *keyword, const char *name);
void kiln_obj_put_name(kiln_buffer *text, const char *keyword, const char *name);
void kiln_obj_put_numbers(kiln_buffer *text, const char *keyword, const float *values,
                          size_t count);

#endif
