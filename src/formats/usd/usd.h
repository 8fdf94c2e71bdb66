#ifndef KILN_FORMATS_USD_H
#define KILN_FORMATS_USD_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_usd_recognises(kiln_span start);
bool kiln_usdc_recognises(kiln_span start);
bool kiln_usdz_recognises(kiln_span start);
bool kiln_usd_read(kiln_reader *reader);
bool kiln_usd_write(kiln_writer *writer);

#endif
