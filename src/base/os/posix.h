/* What the posix_*.c files share. */
#ifndef KILN_BASE_OS_POSIX_H
#define KILN_BASE_OS_POSIX_H

#include "base/os/os.h"

#include <signal.h>

enum { KILN_OS_FILE_MODE = 0666 };

/* While it has a name, a temporary file is in a list, from which a signal handler removes it. */
typedef struct kiln_os_temporary {
    struct kiln_os_temporary *previous;
    struct kiln_os_temporary *next;
    bool has_name;
    size_t folder_size;
    char path[];
} kiln_os_temporary;

size_t kiln_os_folder_size(const char *path); /* with the final slash */

/* Creates a file in the folder of `target`, with no name if the file system allows. Returns its
 * descriptor, or -1 with errno set. Release `*out` in either case. */
int kiln_os_temporary_open(const char *target, kiln_os_temporary **out);

/* These return 0 or an errno value. Interrupts must be deferred for the second. */
int kiln_os_temporary_name(kiln_os_temporary *temporary, int descriptor);
int kiln_os_temporary_rename(kiln_os_temporary *temporary, const char *target);

void kiln_os_temporary_release(kiln_os_temporary *temporary);

/* Fills `signals` with those that kiln_os_handle_interrupts() handles. */
void kiln_os_interrupt_signals(sigset_t *signals);

/* For a process that is about to end. No temporary file can be made afterwards. */
void kiln_os_remove_own_temporaries(void);

kiln_os_state kiln_os_state_of_descriptor(int descriptor);
void kiln_os_set_change_handler(void (*on_change)(const char *path));

/* Calls the change handler if a mapped file has changed, or holds `fault`, which may be NULL. */
void kiln_os_check_mappings(const void *fault);

#endif
