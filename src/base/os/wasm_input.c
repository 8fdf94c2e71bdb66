#include "base/os/wasm.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int kiln_os_open(const char *path, bool regular_only, kiln_os_input *out)
{
    *out = (kiln_os_input){0};
    kiln_host_status status;
    int failure = kiln_host_stat(path, -1, &status);
    if (failure) {
        return failure;
    }
    if (status.is_folder || (regular_only && !status.is_file)) {
        return status.is_folder ? EISDIR : EINVAL;
    }
    if (status.size > (double)PTRDIFF_MAX) {
        return EFBIG;
    }
    int descriptor = -1;
    failure = kiln_host_open(path, &descriptor);
    if (failure) {
        return failure;
    }
    *out = (kiln_os_input){fdopen(descriptor, "rb"), status.is_file,
                           status.is_file ? (size_t)status.size : 0};
    if (!out->stream) {
        close(descriptor);
    }
    return out->stream ? 0 : ENOMEM;
}

bool kiln_os_is_file(const char *path)
{
    kiln_host_status status;
    return !kiln_host_stat(path, -1, &status) && status.is_file;
}

bool kiln_os_is_folder(const char *path)
{
    kiln_host_status status;
    return !kiln_host_stat(path, -1, &status) && status.is_folder;
}

bool kiln_os_is_special(const char *path)
{
    kiln_host_status status;
    return !kiln_host_stat(path, -1, &status) && !status.is_file && !status.is_folder;
}

char *kiln_os_real_path(const char *path)
{
    char *real = NULL;
    return kiln_host_real_path(path, &real) ? NULL : real;
}

/* Hard links count as different files, which is safe because an output is renamed into place. */
bool kiln_os_same_file(const char *a, const char *b)
{
    char *first = kiln_os_real_path(a);
    char *second = first ? kiln_os_real_path(b) : NULL;
    bool is_same = second && strcmp(first, second) == 0 && !kiln_os_is_special(a);
    free(first);
    free(second);
    return is_same;
}

static kiln_os_state state_from(const kiln_host_status *status)
{
    /* Unsigned, since a file may have any date. */
    uint64_t modified = (uint64_t)(int64_t)(status->modified_milliseconds * 1000) * 1000;
    return (kiln_os_state){(int64_t)status->size, (int64_t)modified};
}

kiln_os_state kiln_os_state_of(const char *path)
{
    kiln_host_status status;
    return kiln_host_stat(path, -1, &status) ? (kiln_os_state){.size = -1} : state_from(&status);
}

kiln_os_state kiln_os_state_of_stream(FILE *stream)
{
    kiln_host_status status;
    bool is_file = !kiln_host_stat(NULL, fileno(stream), &status) && status.is_file;
    return is_file ? state_from(&status) : (kiln_os_state){.size = -1};
}

bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user)
{
    char *names = NULL;
    int failure = kiln_host_list(path, &names);
    if (failure) {
        return failure != ENOMEM;
    }
    bool ok = true;
    for (char *name = names; ok && *name; name += strlen(name) + 1) {
        *strchr(name, '/') = '\0';
        ok = visit(user, name);
    }
    free(names);
    return ok;
}

typedef struct expansion {
    const char *folder;  /* empty, or with a final slash */
    const char *pattern; /* what follows the folder */
    bool (*visit)(void *user, const char *path);
    void *user;
} expansion;

static bool expand_from(expansion *from);

static bool expand_entry(void *user, const char *name)
{
    const expansion *from = user;
    char path[FILENAME_MAX];
    size_t size = strcspn(from->pattern, "/");
    snprintf(path, sizeof path, "%.*s", (int)size, from->pattern);
    if (fnmatch(path, name, FNM_PERIOD) != 0 ||
        snprintf(path, sizeof path, "%s%s%s", from->folder, name, from->pattern[size] ? "/" : "") >=
            (int)sizeof path) {
        return true;
    }
    return from->pattern[size]
               ? expand_from(&(expansion){path, from->pattern + size + 1, from->visit, from->user})
               : from->visit(from->user, path);
}

/* The host lists names in the order of their bytes. */
static bool expand_from(expansion *from)
{
    char path[FILENAME_MAX];
    size_t plain = strcspn(from->pattern, "*?[\\");
    bool has_wildcard = from->pattern[plain];
    while (has_wildcard && plain && from->pattern[plain - 1] != '/') {
        plain--;
    }
    if (snprintf(path, sizeof path, "%s%.*s", from->folder, (int)plain, from->pattern) >=
        (int)sizeof path) {
        return true;
    }
    if (!has_wildcard) {
        return kiln_os_state_of(path).size < 0 || from->visit(from->user, path);
    }
    return kiln_os_list_folder(*path ? path : ".", expand_entry,
                               &(expansion){path, from->pattern + plain, from->visit, from->user});
}

bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user)
{
    return expand_from(&(expansion){"", pattern, visit, user});
}

bool kiln_os_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}
