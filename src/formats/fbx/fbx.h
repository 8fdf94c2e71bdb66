/* FBX, binary and ASCII, from version 3000 to 7700. */
#ifndef KILN_FORMATS_FBX_FBX_H
#define KILN_FORMATS_FBX_FBX_H

#include "io/reader.h"

bool kiln_fbx_recognises(kiln_span start);
bool kiln_fbx_read(kiln_reader *reader);

#endif
