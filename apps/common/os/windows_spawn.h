/* Starting child processes, which end when this one does. */
#ifndef MESHKILN_APP_WINDOWS_SPAWN_H
#define MESHKILN_APP_WINDOWS_SPAWN_H

#include "base/os/win32.h"

void find_own_program(kiln_os_wide *out);

/* `streams` are the child's standard input, output and error. Returns 0 or an errno value. */
int spawn(const wchar_t *path, wchar_t *command_line, const HANDLE streams[3], HANDLE *process);

/* Waits, closes the handle and returns the exit code. */
DWORD wait_for_exit(HANDLE process);

/* Gives the workers a moment to remove their temporary files, after Ctrl-C has reached them too. */
void wait_for_workers(void);

#endif
