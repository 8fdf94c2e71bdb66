#include "base/arena.h"

#include "base/os/os.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* An allocation of OWN_BLOCK_SIZE or more has a block to itself, so that it can be released or
 * moved. Under a sanitizer all do, so that it sees overruns. */
#ifdef KILN_SANITIZED
enum { OWN_BLOCK_SIZE = 1 };
#else
enum { OWN_BLOCK_SIZE = 8 << 10 };
#endif
enum { SHARED_BLOCK_SIZE = 32 << 10, ALIGNMENT = alignof(max_align_t), FIRST_CAPACITY = 4 };

typedef struct kiln_block {
    alignas(max_align_t) struct kiln_block *previous;
    struct kiln_block *next;
    size_t size;
} kiln_block;

static void link_block(kiln_arena *arena, kiln_block *block)
{
    block->previous = NULL;
    block->next = arena->blocks;
    if (block->next) {
        block->next->previous = block;
    }
    arena->blocks = block;
}

static void unlink_block(kiln_arena *arena, const kiln_block *block)
{
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    if (block->next) {
        block->next->previous = block->previous;
    }
}

static void free_block(kiln_arena *arena, kiln_block *block)
{
    atomic_fetch_sub(&arena->budget->used, block->size);
    free(block);
}

static void *add_block(kiln_arena *arena, size_t bytes)
{
    kiln_budget *budget = arena->budget;
    size_t size = sizeof(kiln_block) + bytes;
    if (size > budget->limit) {
        return NULL;
    }
    bool allowed = atomic_fetch_add(&budget->used, size) <= budget->limit - size;
    kiln_block *block = allowed ? kiln_os_alloc(size) : NULL;
    if (!block) {
        atomic_fetch_sub(&budget->used, size);
        return NULL;
    }
    block->size = size;
    link_block(arena, block);
    return block + 1;
}

void kiln_arena_free(kiln_arena *arena)
{
    for (kiln_block *block = arena->blocks, *next = NULL; block; block = next) {
        next = block->next;
        free_block(arena, block);
    }
    *arena = (kiln_arena){.budget = arena->budget};
}

void *kiln_alloc(kiln_arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2) {
        return NULL;
    }
    if (bytes >= OWN_BLOCK_SIZE) {
        return add_block(arena, bytes);
    }
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!arena->next || bytes > arena->left) {
        char *fresh = add_block(arena, SHARED_BLOCK_SIZE);
        if (!fresh) {
            return NULL;
        }
        arena->next = fresh;
        arena->left = SHARED_BLOCK_SIZE;
    }
    void *result = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return result;
}

void *kiln_alloc_zeroed(kiln_arena *arena, size_t count, size_t size)
{
    void *items = kiln_alloc(arena, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

void *kiln_duplicate(kiln_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = kiln_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

void kiln_release(kiln_arena *arena, void *items, size_t bytes)
{
    if (items && bytes >= OWN_BLOCK_SIZE) {
        kiln_block *block = (kiln_block *)items - 1;
        unlink_block(arena, block);
        free_block(arena, block);
    }
}

void *kiln_move(kiln_arena *to, kiln_arena *from, void *items, size_t bytes)
{
    if (bytes < OWN_BLOCK_SIZE) {
        return kiln_duplicate(to, items, bytes, 1);
    }
    kiln_block *block = (kiln_block *)items - 1;
    unlink_block(from, block);
    link_block(to, block);
    return items;
}

bool kiln_arena_adopt(kiln_arena *to, kiln_arena *from)
{
    for (kiln_block *block = from->blocks; block; block = from->blocks) {
        unlink_block(from, block);
        link_block(to, block);
        atomic_fetch_sub(&from->budget->used, block->size);
        atomic_fetch_add(&to->budget->used, block->size);
    }
    *from = (kiln_arena){.budget = from->budget};
    return to->budget->used <= to->budget->limit;
}

bool kiln_grow(kiln_arena *arena, void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity) {
        return true;
    }
    size_t wanted = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    wanted = wanted < needed ? needed : wanted;
    void *fresh = kiln_alloc(arena, wanted, size);
    if (!fresh) {
        return false;
    }
    void *old = NULL;
    memcpy(&old, items, sizeof old);
    if (*capacity) {
        memcpy(fresh, old, *capacity * size);
        kiln_release(arena, old, *capacity * size);
    }
    memcpy(items, &fresh, sizeof fresh);
    *capacity = wanted;
    return true;
}
