/* Choosing variants by name. */
#ifndef KILN_IO_VARIANTS_H
#define KILN_IO_VARIANTS_H

#include "io/reader.h"

/* Gives primitives the materials of the variants that the options name. A "SET=NAME" is left to the
 * reader if the format `has_sets`, and otherwise gets a warning. */
bool kiln_apply_variants(kiln_reader *reader, bool has_sets);

#endif
