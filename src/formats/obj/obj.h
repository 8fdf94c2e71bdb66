/* Wavefront OBJ, with its MTL material libraries. */
#ifndef KILN_FORMATS_OBJ_OBJ_H
#define KILN_FORMATS_OBJ_OBJ_H

#include "io/reader.h"
#include "io/writer.h"

/* The first line of the files that meshkiln writes. */
#define OBJ_SIGNATURE "# meshkiln"

bool kiln_obj_recognises(kiln_span start);
bool kiln_obj_read(kiln_reader *reader);
bool kiln_obj_write(kiln_writer *writer);

#endif
