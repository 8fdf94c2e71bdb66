/* A hash table from byte strings to indices. */
#ifndef KILN_BASE_TABLE_H
#define KILN_BASE_TABLE_H

#include "base/span.h"

#include <meshkiln/common.h>

/* Start one zeroed. Keys are not copied, and must last as long as the table. */
typedef struct kiln_table {
    struct kiln_table_slot *slots;
    size_t capacity;
    size_t count;
} kiln_table;

/* Differs from run to run, so that a file cannot be made of keys that collide. Nothing that is
 * written may depend on it. */
uint64_t kiln_hash(const void *data, size_t size);

/* Returns KILN_NONE for a key that is not there. */
uint32_t kiln_table_get(const kiln_table *table, kiln_span key);

/* Returns a pointer to the key's value, which is KILN_NONE for a new key, or NULL without
 * memory. The pointer lasts until the next call. */
uint32_t *kiln_table_at(kiln_arena *arena, kiln_table *table, kiln_span key);

/* Like kiln_table_at(), but a new key is copied into the arena. */
uint32_t *kiln_table_at_copy(kiln_arena *arena, kiln_table *table, kiln_span key);

/* Returns `name`, or `name` with a number after it, such that no earlier call with this table
 * returned the same; or NULL without memory. */
const char *kiln_unique_name(kiln_arena *arena, kiln_table *taken, const char *name);

#define KILN_KEY_OF(value) ((kiln_span){(const char *)&(value), sizeof(value)})

#endif
