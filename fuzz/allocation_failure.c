#include "allocation_failure.h"

#include <errno.h>

static size_t countdown; /* 0 if no failure is planned */
static bool has_failed;

/* GLU is linked statically, and leaks when its own malloc fails. */
static unsigned malloc_exemptions;

void fail_allocation_after(size_t count)
{
    countdown = count + 1;
    has_failed = false;
}

bool stop_failing_allocations(void)
{
    countdown = 0;
    return has_failed;
}

static bool fails(void)
{
    if (!countdown || --countdown) {
        return false;
    }
    has_failed = true;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAP(result, name, parameters)                                                             \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters

WRAP(void *, kiln_os_alloc, (size_t size))
{
    malloc_exemptions++;
    void *block = fails() ? NULL : __real_kiln_os_alloc(size);
    malloc_exemptions--;
    return block;
}

WRAP(void *, malloc, (size_t size))
{
    return !malloc_exemptions && fails() ? NULL : __real_malloc(size);
}

WRAP(void *, realloc, (void *block, size_t size))
{
    return !malloc_exemptions && fails() ? NULL : __real_realloc(block, size);
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return fails() ? NULL : __real_calloc(count, size);
}

WRAP(char *, strdup, (const char *text))
{
    return fails() ? NULL : __real_strdup(text);
}

WRAP(char *, strndup, (const char *text, size_t size))
{
    return fails() ? NULL : __real_strndup(text, size);
}

WRAP(void *, gluNewTess, (void))
{
    void *tess = __real_gluNewTess();
    malloc_exemptions += tess != NULL;
    return tess;
}

WRAP(void, gluDeleteTess, (void *tess))
{
    __real_gluDeleteTess(tess);
    malloc_exemptions--;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
