/* Names take the shell's wildcards, as on the other systems. Paths take Windows's: only * and ?, in
 * any letter case, since a backslash separates and brackets are common in folder names. */
#include "base/os/win32.h"

#include <stdlib.h>

/* `set` follows a "[". Returns what follows the "]", or NULL if there is none. */
static const wchar_t *match_set(const wchar_t *set, wchar_t c, bool *is_match)
{
    bool is_negated = *set == '!' || *set == '^';
    bool is_member = false;
    set += is_negated;
    for (const wchar_t *first = set; *set && (*set != ']' || set == first); set++) {
        set += *set == '\\' && set[1];
        wchar_t low = *set;
        set += set[1] == '-' && set[2] && set[2] != ']' ? 2 : 0;
        is_member |= low <= c && c <= *set;
    }
    *is_match = is_member != is_negated;
    return *set ? set + 1 : NULL;
}

/* Returns the rest of the pattern if its first element matches `c`, or NULL. */
static const wchar_t *match_one(const wchar_t *pattern, wchar_t c, bool is_path)
{
    bool is_match = false;
    const wchar_t *rest = !is_path && *pattern == '[' ? match_set(pattern + 1, c, &is_match) : NULL;
    if (rest) {
        return is_match ? rest : NULL;
    }
    if (*pattern == '\\') {
        return pattern[1] == c ? pattern + 2 : NULL;
    }
    return *pattern == '?' || *pattern == c ? pattern + 1 : NULL;
}

static bool matches(const char *narrow_pattern, const char *narrow_text, bool is_path)
{
    kiln_os_wide wide[2];
    if (!kiln_os_widen(narrow_pattern, &wide[0]) || !kiln_os_widen(narrow_text, &wide[1])) {
        return false;
    }
    const wchar_t *pattern = is_path ? CharUpperW(wide[0].text) : wide[0].text;
    const wchar_t *text = is_path ? CharUpperW(wide[1].text) : wide[1].text;
    const wchar_t *after_star = NULL;
    const wchar_t *star_end = NULL; /* where the text that the last star took ends */
    while (*text) {
        const wchar_t *rest = match_one(pattern, *text, is_path);
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = text;
        } else if (rest) {
            pattern = rest;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return !pattern[wcsspn(pattern, L"*")];
}

bool kiln_os_matches(const char *pattern, const char *text)
{
    return matches(pattern, text, false);
}

typedef struct path_list {
    char **items;
    size_t count;
} path_list;

/* A pattern, split around the first of its names that has a wildcard. */
typedef struct expansion {
    path_list *found;
    const char *folder;
    const char *name;
    const char *rest;
} expansion;

static bool add_path(path_list *found, const char *path)
{
    if (!(found->count & (found->count + 1))) {
        char **items = realloc((void *)found->items, 2 * (found->count + 1) * sizeof *items);
        if (!items) {
            return false;
        }
        found->items = items;
    }
    found->items[found->count] = strdup(path);
    return found->items[found->count++] != NULL;
}

static bool expand(const char *pattern, path_list *found);

static bool expand_entry(void *user, const char *name)
{
    const expansion *self = user;
    char path[FILENAME_MAX];
    bool is_hidden = *name == '.' && (*self->name != '.' || !name[strspn(name, ".")]);
    return is_hidden || strpbrk(name, "*?") || !matches(self->name, name, true) ||
           snprintf(path, sizeof path, "%s%s%s", self->folder, name, self->rest) >= FILENAME_MAX ||
           expand(path, self->found);
}

static bool expand(const char *pattern, path_list *found)
{
    size_t prefix_size = strncmp(pattern, "\\\\?\\", 4) == 0 ? 4 : 0;
    const char *wildcard = strpbrk(pattern + prefix_size, "*?");
    if (!wildcard) {
        return kiln_os_state_of(pattern).size < 0 || add_path(found, pattern);
    }
    const char *rest = wildcard + strcspn(wildcard, KILN_OS_SEPARATORS);
    char folder[FILENAME_MAX];
    char name[FILENAME_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(rest - pattern), pattern);
    size_t folder_size = kiln_os_folder_size(folder);
    snprintf(name, sizeof name, "%s", folder + folder_size);
    folder[folder_size] = '\0';
    return kiln_os_list_folder(folder_size ? folder : ".", expand_entry,
                               &(expansion){found, folder, name, rest});
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user)
{
    path_list found = {0};
    bool ok = expand(pattern, &found);
    if (ok && found.count) {
        qsort((void *)found.items, found.count, sizeof *found.items, compare_paths);
    }
    for (size_t i = 0; i < found.count; i++) {
        ok = ok && visit(user, found.items[i]);
        free(found.items[i]);
    }
    free((void *)found.items);
    return ok;
}
