/* What the windows_*.c files share. Text is UTF-8 everywhere else, and UTF-16 only in them. */
#ifndef KILN_BASE_OS_WIN32_H
#define KILN_BASE_OS_WIN32_H

#include "base/os/conventions.h"
#include "base/os/os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* An open file must not keep another program from saving, replacing or removing it. */
enum { KILN_OS_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

typedef struct kiln_os_wide {
    wchar_t text[FILENAME_MAX];
} kiln_os_wide;

/* windows_text.c */

/* Text that is not UTF-8 is taken to be in the system's code page, which older programs pass.
 * Returns false if it is too long. */
bool kiln_os_widen(const char *text, kiln_os_wide *out);

/* Returns UTF-8, to be released with free(), or NULL. */
char *kiln_os_narrow(const wchar_t *text);

/* windows_paths.c */

/* Gives the absolute path, in a form that may be longer than MAX_PATH. */
int kiln_os_wide_path(const char *path, kiln_os_wide *out);

/* Whether such a path names a device or a pipe, as NUL and CON do in every folder. */
bool kiln_os_is_device(const kiln_os_wide *path);

size_t kiln_os_folder_size(const char *path); /* with the final separator */

/* windows_system.c */

int kiln_os_last_error(void); /* GetLastError() as an errno value, which is never 0 */
int64_t kiln_os_nanoseconds(FILETIME time);

/* windows_input.c */

/* Makes a binary stream that takes over `handle`, which is invalid if opening has just failed. */
int kiln_os_stream_of(HANDLE handle, const char *mode, FILE **out);
HANDLE kiln_os_handle_of(FILE *stream);

/* windows_temporary.c */

typedef struct kiln_os_temporary {
    struct kiln_os_temporary *previous;
    struct kiln_os_temporary *next;
    bool exists; /* then it is in the list that an interrupt removes */
    char path[];
} kiln_os_temporary;

/* Creates a file in the folder of `target`. Release `*out` even after a failure. */
int kiln_os_temporary_open(const char *target, kiln_os_temporary **out, FILE **stream);

/* Interrupts must be deferred. */
int kiln_os_temporary_rename(kiln_os_temporary *temporary, const char *target);

void kiln_os_temporary_release(kiln_os_temporary *temporary);

/* For a process that is about to end. No temporary file can be made afterwards. */
void kiln_os_remove_own_temporaries(void);

#endif
