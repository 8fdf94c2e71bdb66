/* The Overkill Scene Editor's scenes and models. */
#ifndef KILN_FORMATS_OVERKILL_OVERKILL_H
#define KILN_FORMATS_OVERKILL_OVERKILL_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_overkill_recognises(kiln_span start);
bool kiln_overkill_read(kiln_reader *reader);
bool kiln_overkill_write(kiln_writer *writer);

#endif
