/* The parsers that belong to a command rather than to the library. */
#ifndef MESHKILN_FUZZ_COMMAND_PARSERS_H
#define MESHKILN_FUZZ_COMMAND_PARSERS_H

#include "base/span.h"

/* Takes the input as obj2jgr's model, through to the plot, and then as a joint map. */
void try_command_parsers(kiln_span input);

#endif
