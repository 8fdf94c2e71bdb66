/* A WebAssembly module starts no processes, so it has none of the commands that need them. */
#include "common/os/process.h"

void stop_children(int signal_number)
{
    (void)signal_number;
}
