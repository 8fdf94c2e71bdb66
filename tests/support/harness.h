/* Defining and running tests. Each runs in an empty temporary folder of its own, and whatever a
 * helper returns lasts until the test ends, so tests neither build paths nor free anything. */
#ifndef KILN_TESTS_HARNESS_H
#define KILN_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct source_line {
    const char *file;
    int line;
} source_line;

#define HERE ((source_line){__FILE__, __LINE__})

typedef struct test_entry {
    const char *name;
    void (*body)(void);
    source_line where;
    struct test_entry *next;
} test_entry;

/* Defines a test, which registers itself: TEST(the_promise_that_it_keeps) { ... } */
#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        static test_entry entry = {#name, name, {__FILE__, __LINE__}, NULL};                       \
        register_test(&entry);                                                                     \
    }                                                                                              \
    static void name(void)

void register_test(test_entry *entry);

/* The tests are linked in the order of their files and lines. */
test_entry *first_test(void);

typedef enum test_outcome { TEST_FAILED, TEST_PASSED, TEST_SKIPPED } test_outcome;

test_outcome run_one_test(test_entry *entry);

__attribute__((format(printf, 2, 3), noreturn)) void fail_at(source_line where, const char *format,
                                                             ...);
#define fail_with(...) fail_at(HERE, __VA_ARGS__)

/* Returns `thing`, which must not be NULL, and releases it when the test ends, pass or fail. */
void *keep(void *thing, void (*release)(void *));

void *allocate(size_t count, size_t size); /* zeroed */

__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* `text` with every `old` replaced. There must be one. */
char *replaced(const char *text, const char *old, const char *replacement);
char *repeated(const char *text, size_t count);

/* Copies of `text` with their number for '@', and the next one's for '^'. The second puts commas
 * between them. */
char *numbered(const char *text, size_t count);
char *numbered_list(const char *text, size_t count);

#endif
