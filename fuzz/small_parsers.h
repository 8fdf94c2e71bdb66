/* The library's parsers that are no model format's. */
#ifndef MESHKILN_FUZZ_SMALL_PARSERS_H
#define MESHKILN_FUZZ_SMALL_PARSERS_H

#include "base/span.h"

void try_shader(kiln_span input);

/* Recognises an image, decodes it whole, reduced or as a panorama, and encodes it again. */
void try_image(kiln_span input);

#endif
