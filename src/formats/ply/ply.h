/* PLY: read as text or in either byte order, and written as little-endian binary. */
#ifndef KILN_FORMATS_PLY_H
#define KILN_FORMATS_PLY_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_ply_recognises(kiln_span start);
bool kiln_ply_read(kiln_reader *reader);
bool kiln_ply_write(kiln_writer *writer);

#endif
