/* What the WebAssembly module asks of its host, which bindings/javascript provides. Functions that
 * return an int return 0 or an errno value. What only `batch` and the renderer need of os.h is
 * left out. */
#ifndef KILN_BASE_OS_WASM_H
#define KILN_BASE_OS_WASM_H

#include "base/os/os.h"

/* Numbers are doubles, as they are in JavaScript. */
typedef struct kiln_host_status {
    double size;
    double modified_milliseconds;
    bool is_file;
    bool is_folder;
} kiln_host_status;

/* Describes the descriptor if `path` is NULL. */
int kiln_host_stat(const char *path, int descriptor, kiln_host_status *out);
bool kiln_host_is_terminal(int descriptor);

/* These give a string to be released with free(). The list's names each end with a slash. */
int kiln_host_real_path(const char *path, char **out);
int kiln_host_list(const char *folder, char **out);

int kiln_host_open(const char *path, int *descriptor);

/* What is written replaces the file at the commit, and is dropped by a release without one. */
int kiln_host_create(const char *path, int *descriptor);
int kiln_host_commit(const char *path);
int kiln_host_release(const char *path);

#endif
