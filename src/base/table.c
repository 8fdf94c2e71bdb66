#include "base/table.h"

enum { FIRST_CAPACITY = 16 };

typedef struct kiln_table_slot {
    kiln_span key; /* `data` is NULL in a free slot */
    uint32_t hash;
    uint32_t value;
} kiln_table_slot;

static uint64_t mix(uint64_t state)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    state = (state ^ state >> 32) * golden_ratio;
    return (state ^ state >> 29) * golden_ratio;
}

uint64_t kiln_hash(const void *data, size_t size)
{
    static const char moved_by_address_randomisation = 0;
    const char *bytes = data;
    uint64_t state = (uint64_t)(uintptr_t)&moved_by_address_randomisation + size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state ^ word);
    }
    for (word = 0; size; size--) {
        word = word << 8 | (unsigned char)bytes[size - 1];
    }
    state = mix(state ^ word);
    return state ^ state >> 32;
}

static kiln_table_slot *find_slot(const kiln_table *table, kiln_span key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        kiln_table_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->key.data || (slot->hash == hash && kiln_span_equal(slot->key, key))) {
            return slot;
        }
    }
}

static bool grow(kiln_arena *arena, kiln_table *table)
{
    kiln_table larger = {.capacity = table->capacity ? table->capacity * 2 : FIRST_CAPACITY,
                         .count = table->count};
    larger.slots = kiln_alloc_zeroed(arena, larger.capacity, sizeof *larger.slots);
    if (!larger.slots) {
        return false;
    }
    for (size_t i = 0; i < table->capacity; i++) {
        const kiln_table_slot *slot = &table->slots[i];
        if (slot->key.data) {
            *find_slot(&larger, slot->key, slot->hash) = *slot;
        }
    }
    kiln_release(arena, table->slots, table->capacity * sizeof *table->slots);
    *table = larger;
    return true;
}

uint32_t kiln_table_get(const kiln_table *table, kiln_span key)
{
    if (!table->count) {
        return KILN_NONE;
    }
    const kiln_table_slot *slot = find_slot(table, key, (uint32_t)kiln_hash(key.data, key.size));
    return slot->key.data ? slot->value : KILN_NONE;
}

static uint32_t *place_key(kiln_arena *arena, kiln_table *table, kiln_span key, bool copy)
{
    if (table->count >= table->capacity / 2 && !grow(arena, table)) {
        return NULL;
    }
    uint32_t hash = (uint32_t)kiln_hash(key.data, key.size);
    kiln_table_slot *slot = find_slot(table, key, hash);
    if (!slot->key.data) {
        const char *data = copy || !key.data ? kiln_span_copy(arena, key) : key.data;
        if (!data) {
            return NULL;
        }
        *slot = (kiln_table_slot){{data, key.size}, hash, KILN_NONE};
        table->count++;
    }
    return &slot->value;
}

uint32_t *kiln_table_at(kiln_arena *arena, kiln_table *table, kiln_span key)
{
    return place_key(arena, table, key, false);
}

uint32_t *kiln_table_at_copy(kiln_arena *arena, kiln_table *table, kiln_span key)
{
    return place_key(arena, table, key, true);
}

const char *kiln_unique_name(kiln_arena *arena, kiln_table *taken, const char *name)
{
    /* A name's value is the last number tried after it. */
    for (const char *candidate = name; candidate;) {
        uint32_t *seen = kiln_table_at(arena, taken, kiln_span_of(candidate));
        if (seen && *seen == KILN_NONE) {
            *seen = 1;
            return candidate;
        }
        uint32_t *number = seen ? kiln_table_at(arena, taken, kiln_span_of(name)) : NULL;
        candidate = number ? kiln_format_text(arena, "%s_%u", name, ++*number) : NULL;
    }
    return NULL;
}
