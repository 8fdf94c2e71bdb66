/* How paths and error messages differ between Windows and the other systems. */
#ifndef KILN_BASE_OS_CONVENTIONS_H
#define KILN_BASE_OS_CONVENTIONS_H

#include <stdbool.h>
#include <string.h>

#ifdef _WIN32

#define KILN_OS_SEPARATORS "/\\"

/* The size of the "C:" that starts a path such as "C:/models", or 0. */
size_t kiln_os_drive_size(const char *path);

/* Like strcmp(), but names that the file system takes for the same are equal. */
int kiln_os_compare_names(const char *a, const char *b);

const char *kiln_os_error_text(int error_number);

#else

#define KILN_OS_SEPARATORS "/"

static inline size_t kiln_os_drive_size(const char *path)
{
    (void)path;
    return 0;
}

static inline int kiln_os_compare_names(const char *a, const char *b)
{
#ifdef __APPLE__
    return strcasecmp(a, b);
#else
    return strcmp(a, b);
#endif
}

static inline const char *kiln_os_error_text(int error_number)
{
    return strerror(error_number);
}

#endif

static inline bool kiln_os_is_separator(char c)
{
    return c && strchr(KILN_OS_SEPARATORS, c);
}

static inline bool kiln_os_is_absolute(const char *path)
{
    return kiln_os_is_separator(path[kiln_os_drive_size(path)]);
}

#endif
