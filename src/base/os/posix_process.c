#include "base/os/os.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_KEPT_BLOCK = 16 << 20, MAX_KEPT_MEMORY = 32 << 20 };

static bool send_all(int line, const void *data, size_t size)
{
    return TEMP_FAILURE_RETRY(send(line, data, size, MSG_NOSIGNAL)) == (ssize_t)size;
}

static bool receive_all(int line, void *data, size_t size)
{
    return TEMP_FAILURE_RETRY(recv(line, data, size, MSG_WAITALL)) == (ssize_t)size;
}

/* Ends when the line does, and so never outlives the parent by more than a task. */
__attribute__((noreturn)) static void serve(const kiln_os_worker *self, int line)
{
    /* Memory that went back to the system would be faulted in again for each task. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, MAX_KEPT_MEMORY);
    bool ok = dup2(fileno(self->messages), STDERR_FILENO) >= 0;
    for (size_t task = 0; ok && receive_all(line, &task, sizeof task);) {
        int status = self->work(self->user, task);
        ok = send_all(line, &status, sizeof status);
    }
    /* _exit() leaves what the parent has buffered for the parent to write. */
    _exit(1);
}

static int start_process(kiln_os_worker *worker)
{
    int ends[2];
    worker->messages = worker->messages ? worker->messages : tmpfile();
    if (!worker->messages || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return errno;
    }
    pid_t child = fork();
    int failure = child < 0 ? errno : 0;
    if (child == 0) {
        close(ends[0]);
        serve(worker, ends[1]);
    }
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    worker->process = child;
    worker->line = ends[0];
    return 0;
}

/* Returns the exit status, which is never 0, or minus the signal. */
static int end_process(kiln_os_worker *worker)
{
    int outcome = 0;
    shutdown(worker->line, SHUT_RDWR); /* later workers hold copies of this end */
    close(worker->line);
    TEMP_FAILURE_RETRY(waitpid((pid_t)worker->process, &outcome, 0));
    worker->process = 0;
    if (WIFSIGNALED(outcome)) {
        return -WTERMSIG(outcome);
    }
    return WEXITSTATUS(outcome) ? WEXITSTATUS(outcome) : 1;
}

int kiln_os_give_task(kiln_os_worker *worker, size_t task)
{
    if (worker->messages && ftell(worker->messages) != 0 &&
        (ftruncate(fileno(worker->messages), 0) != 0 || fseek(worker->messages, 0, SEEK_SET))) {
        return errno;
    }
    if (worker->process && !send_all(worker->line, &task, sizeof task)) {
        end_process(worker); /* it was killed between tasks */
    }
    if (!worker->process) {
        int failure = start_process(worker);
        if (failure) {
            return failure;
        }
        send_all(worker->line, &task, sizeof task); /* a failure shows in the wait */
    }
    worker->is_busy = true;
    return 0;
}

int kiln_os_wait_for_task(kiln_os_worker *workers, size_t count, size_t *which, int *status)
{
    struct pollfd lines[KILN_OS_MAX_WORKERS] = {0};
    for (size_t i = 0; i < count; i++) {
        lines[i] = (struct pollfd){workers[i].is_busy ? workers[i].line : -1, POLLIN, 0};
    }
    if (TEMP_FAILURE_RETRY(poll(lines, count, -1)) < 0) {
        return errno;
    }
    /* In turn, so that none waits on quicker ones. */
    do {
        *which = *which + 1 < count ? *which + 1 : 0;
    } while (!lines[*which].revents);
    kiln_os_worker *worker = &workers[*which];
    worker->is_busy = false;
    if (!receive_all(worker->line, status, sizeof *status)) {
        *status = end_process(worker);
    }
    rewind(worker->messages);
    return 0;
}

void kiln_os_stop_worker(kiln_os_worker *worker)
{
    if (worker->process) {
        end_process(worker);
    }
    if (worker->messages) {
        fclose(worker->messages);
    }
    *worker = (kiln_os_worker){.work = worker->work, .user = worker->user};
}
