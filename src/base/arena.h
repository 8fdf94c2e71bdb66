/* Arena allocation: an arena counts its memory against a budget, and frees it all at once.
 * Every allocating function returns NULL or false when memory runs out, and records nothing:
 * kiln_context_finish() reports a failure that left no message as lack of memory. */
#ifndef KILN_BASE_ARENA_H
#define KILN_BASE_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#define KILN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Forces inlining, so that each caller gets a loop specialised for its constant arguments. */
#define KILN_INLINED __attribute__((always_inline)) static inline

/* May be shared by arenas on several threads. */
typedef struct kiln_budget {
    size_t limit;
    atomic_size_t used;
} kiln_budget;

/* For one thread at a time. Start one as {.budget = budget}. */
typedef struct kiln_arena {
    kiln_budget *budget;
    struct kiln_block *blocks;
    char *next;
    size_t left;
} kiln_arena;

void kiln_arena_free(kiln_arena *arena);

void *kiln_alloc(kiln_arena *arena, size_t count, size_t size);
void *kiln_alloc_zeroed(kiln_arena *arena, size_t count, size_t size);
void *kiln_duplicate(kiln_arena *arena, const void *items, size_t count, size_t size);

/* Frees a large allocation early. `bytes` must not exceed what was asked for. */
void kiln_release(kiln_arena *arena, void *items, size_t bytes);

/* Moves the first `bytes` of an allocation to an arena with the same budget, with no copy if it is
 * large. Returns where the data now is. */
void *kiln_move(kiln_arena *to, kiln_arena *from, void *items, size_t bytes);

/* Moves every allocation of `from` to `to`, which may have a different budget. */
bool kiln_arena_adopt(kiln_arena *to, kiln_arena *from);

/* A growing array. Start one zeroed, and always pass it the same arena. */
#define KILN_LIST(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* `items` is the address of the array's pointer. */
bool kiln_grow(kiln_arena *arena, void *items, size_t *capacity, size_t needed, size_t size);

#define KILN_ITEM_SIZE(list) sizeof((list)->items[0]) /* NOLINT(bugprone-sizeof-expression) */

#define KILN_RESERVE(arena, list, extra)                                                           \
    ((list)->capacity - (list)->count >= (size_t)(extra) ||                                        \
     kiln_grow((arena), &(list)->items, &(list)->capacity, (list)->count + (extra),                \
               KILN_ITEM_SIZE(list)))

#define KILN_APPEND(arena, list, ...)                                                              \
    (KILN_RESERVE(arena, list, 1) &&                                                               \
     ((list)->items[(list)->count] = (__VA_ARGS__), ++(list)->count))

#define KILN_RELEASE_LIST(arena, list)                                                             \
    (kiln_release((arena), (list)->items, (list)->capacity * KILN_ITEM_SIZE(list)),                \
     (list)->items = NULL, (list)->count = (list)->capacity = 0)

#endif
