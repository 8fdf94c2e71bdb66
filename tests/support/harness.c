#include "support/harness.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct kept {
    void *thing;
    void (*release)(void *);
    struct kept *next;
} kept;

static test_entry *registered;
static bool body_returned;
static kept *kept_things;
static char test_folder[PATH_MAX];

static bool comes_before(const test_entry *a, const test_entry *b)
{
    int order = strcmp(a->where.file, b->where.file);
    return order ? order < 0 : a->where.line < b->where.line;
}

/* Constructors run in no promised order. */
void register_test(test_entry *entry)
{
    test_entry **link = &registered;
    while (*link && comes_before(*link, entry)) {
        link = &(*link)->next;
    }
    entry->next = *link;
    *link = entry;
}

static int enter_folder(void **state)
{
    (void)state;
    const char *parent = getenv("TMPDIR");
    snprintf(test_folder, sizeof test_folder, "%s/meshkiln-test-XXXXXX",
             parent && *parent == '/' ? parent : "/tmp");
    if (!mkdtemp(test_folder) || chdir(test_folder) != 0) {
        return -1;
    }
    /* Textures are sought up to two folders above a model, where other programs' files lie. */
    return mkdir("a", 0700) || mkdir("a/b", 0700) ? -1 : chdir("a/b");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static int clean_up(void **state)
{
    (void)state;
    while (kept_things) {
        kept *newest = kept_things;
        kept_things = newest->next;
        newest->release(newest->thing);
        free(newest);
    }
    return chdir("/") || nftw(test_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) ? -1 : 0;
}

static void run_body(void **state)
{
    ((const test_entry *)*state)->body();
    body_returned = true;
}

test_entry *first_test(void)
{
    return registered;
}

test_outcome run_one_test(test_entry *entry)
{
    const struct CMUnitTest test = {entry->name, run_body, enter_folder, clean_up, entry};
    body_returned = false;
    if (_cmocka_run_group_tests("meshkiln", &test, 1, NULL, NULL) != 0) {
        return TEST_FAILED;
    }
    return body_returned ? TEST_PASSED : TEST_SKIPPED;
}

void fail_at(source_line where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vprint_error(format, arguments);
    va_end(arguments);
    print_error("\n");
    _fail(where.file, where.line);
    abort();
}

void *keep(void *thing, void (*release)(void *))
{
    kept *newest = thing ? malloc(sizeof *newest) : NULL;
    if (!newest) {
        fail_with("out of memory, or a NULL to keep");
    }
    *newest = (kept){thing, release, kept_things};
    kept_things = newest;
    return thing;
}

void *allocate(size_t count, size_t size)
{
    return keep(calloc(count ? count : 1, size), free);
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&text, format, arguments);
    va_end(arguments);
    return keep(size < 0 ? NULL : text, free);
}

/* AddressSanitizer's strstr() measures the whole text at each call, which is quadratic. */
static const char *find_word(const char *text, const char *word)
{
    size_t size = strlen(word);
    while (*text && (*text != *word || strncmp(text, word, size) != 0)) {
        text++;
    }
    return *text ? text : NULL;
}

char *replaced(const char *text, const char *old, const char *replacement)
{
    size_t count = 0;
    for (const char *at = find_word(text, old); at; at = find_word(at + strlen(old), old)) {
        count++;
    }
    if (!count) {
        fail_with("there is no \"%s\" to replace", old);
    }
    char *result = allocate(strlen(text) + count * strlen(replacement) + 1, 1);
    char *end = result;
    for (const char *at = find_word(text, old); at; at = find_word(text, old)) {
        end = stpcpy(mempcpy(end, text, (size_t)(at - text)), replacement);
        text = at + strlen(old);
    }
    stpcpy(end, text);
    return result;
}

char *repeated(const char *text, size_t count)
{
    char *result = allocate(strlen(text) * count + 1, 1);
    for (char *end = result; count; count--) {
        end = stpcpy(end, text);
    }
    return result;
}

char *numbered(const char *text, size_t count)
{
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    assert_non_null(stream);
    for (size_t i = 0; i < count; i++) {
        for (const char *at = text; *at;) {
            at += fwrite(at, 1, strcspn(at, "@^"), stream);
            if (*at) {
                fprintf(stream, "%zu", i + (*at++ == '^'));
            }
        }
    }
    assert_int_equal(fclose(stream), 0);
    return keep(result, free);
}

char *numbered_list(const char *text, size_t count)
{
    char *list = numbered(text_of(",%s", text), count);
    return count ? list + 1 : list;
}
