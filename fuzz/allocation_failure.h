/* Making one allocation of the library fail. The linker redirects the library's calls here, but not
 * those of the shared libraries that it uses. For one thread. */
#ifndef MESHKILN_FUZZ_ALLOCATION_FAILURE_H
#define MESHKILN_FUZZ_ALLOCATION_FAILURE_H

#include <stdbool.h>
#include <stddef.h>

/* Fails the allocation that comes after `count` others. */
void fail_allocation_after(size_t count);

/* Returns whether an allocation was made to fail. */
bool stop_failing_allocations(void);

#endif
