#include "base/os.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

int kiln_os_start_child(int (*work)(void *user), void *user, FILE *messages, long *child)
{
    int descriptor = fileno(messages);
    if (ftruncate(descriptor, 0) != 0 || fseek(messages, 0, SEEK_SET) != 0) {
        return errno;
    }
    *child = fork();
    if (*child == 0) {
        /* _exit() leaves what the parent has buffered for the parent to write. */
        _exit(dup2(descriptor, STDERR_FILENO) < 0 ? 1 : work(user));
    }
    return *child < 0 ? errno : 0;
}

int kiln_os_wait_for_child(long *child, int *status)
{
    int outcome = 0;
    while ((*child = wait(&outcome)) < 0) {
        if (errno != EINTR) {
            return errno;
        }
    }
    *status = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -WTERMSIG(outcome);
    return 0;
}
