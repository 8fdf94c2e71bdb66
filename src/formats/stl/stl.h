/* STL: read as text or binary, and written as binary. */
#ifndef KILN_FORMATS_STL_H
#define KILN_FORMATS_STL_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_stl_recognises(kiln_span start);
bool kiln_stl_read(kiln_reader *reader);
bool kiln_stl_write(kiln_writer *writer);

#endif
