/* Reads FBX 3000 to 7700, binary and ASCII, and writes binary 7400. */
#ifndef KILN_FORMATS_FBX_FBX_H
#define KILN_FORMATS_FBX_FBX_H

#include "io/reader.h"
#include "io/writer.h"

/* In the files that meshkiln writes, maps multiply their factors, as in glTF. */
#define FBX_CREATOR "meshkiln"

bool kiln_fbx_recognises(kiln_span start);
bool kiln_fbx_read(kiln_reader *reader);
bool kiln_fbx_write(kiln_writer *writer);

#endif
