/* Making one allocation of the library fail. The linker leads its calls here, but not those of the
 * shared libraries that it uses. For one thread. */
#ifndef MESHKILN_FUZZ_SHORTAGE_H
#define MESHKILN_FUZZ_SHORTAGE_H

#include <stdbool.h>
#include <stddef.h>

/* Fails the allocation that comes after `count` others. */
void plan_shortage(size_t count);

/* Returns whether it came to that. */
bool end_shortage(void);

#endif
