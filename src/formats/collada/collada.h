/* COLLADA 1.4 and 1.5, also inside a .zae or .kmz archive. */
#ifndef KILN_FORMATS_COLLADA_COLLADA_H
#define KILN_FORMATS_COLLADA_COLLADA_H

#include "io/reader.h"

bool kiln_collada_recognises(kiln_span start);
bool kiln_collada_read(kiln_reader *reader);

#endif
