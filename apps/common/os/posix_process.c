#include "common/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
extern char **environ;
#else
#include <malloc.h>
#endif

/* Repeats a system call that a signal interrupted. */
#define RETRY(result, call)                                                                        \
    do {                                                                                           \
        (result) = (call);                                                                         \
    } while ((result) < 0 && errno == EINTR)

enum { LARGEST_KEPT_BLOCK = 16 << 20, MAX_KEPT_MEMORY = 32 << 20 };

int exec_sibling(const char *name, char **arguments)
{
    char own[PATH_MAX] = "/proc/self/exe";
    char path[PATH_MAX + NAME_MAX];
#ifdef __APPLE__
    _NSGetExecutablePath(own, &(uint32_t){sizeof own});
#endif
    if (!realpath(own, path)) {
        return errno;
    }
    memcpy(strrchr(path, '/') + 1, name, strlen(name) + 1);
    execv(path, arguments);
    return errno;
}

/* The running children, for stop_children(). Zero marks a free slot. */
static volatile sig_atomic_t children[MAX_WORKERS + 1];

static void replace_child(pid_t old, pid_t replacement)
{
    for (size_t i = 0; i <= MAX_WORKERS; i++) {
        if (children[i] == old) {
            children[i] = replacement;
            return;
        }
    }
}

/* Returns the exit status, or minus the signal. */
static int wait_for_child(pid_t child)
{
    int outcome = 0;
    pid_t ended = 0;
    RETRY(ended, waitpid(child, &outcome, 0));
    replace_child(child, 0);
    if (ended != child) {
        return 1;
    }
    return WIFSIGNALED(outcome) ? -WTERMSIG(outcome) : WEXITSTATUS(outcome);
}

/* Workers remove their own temporary files on the signal. A program may instead go on to finish its
 * output, or wait for more input, so it is killed. */
static volatile sig_atomic_t has_program;

void stop_children(int signal_number)
{
    for (size_t i = 0; i <= MAX_WORKERS; i++) {
        if (children[i]) {
            kill(children[i], has_program ? SIGKILL : signal_number);
        }
    }
    for (size_t i = 0; i <= MAX_WORKERS; i++) {
        if (children[i]) {
            waitpid(children[i], NULL, 0);
        }
    }
}

/* Only one thread starts processes, so none can start before this is done. */
static void close_on_exec(const int ends[2])
{
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static int spawn_with_input(char *const *arguments, int input, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) {
        return failure;
    }
    failure = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (!failure) {
        failure = posix_spawnp(child, arguments[0], &actions, NULL, arguments, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int start_program(char *const *arguments, program *out)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return errno;
    }
    close_on_exec(ends);
    pid_t child = 0;
    FILE *input = fdopen(ends[1], "wb");
    int failure = input ? spawn_with_input(arguments, ends[0], &child) : ENOMEM;
    close(ends[0]);
    if (!input) {
        close(ends[1]);
    } else if (failure) {
        fclose(input);
    } else {
        signal(SIGPIPE, SIG_IGN);
        has_program = true;
        replace_child(0, child);
        *out = (program){input, child};
    }
    return failure;
}

int finish_program(program *running)
{
    fclose(running->input);
    int status = wait_for_child((pid_t)running->process);
    has_program = false;
    *running = (program){0};
    return status;
}

static bool send_all(int channel, const void *data, size_t size)
{
    ssize_t sent = 0;
    RETRY(sent, send(channel, data, size, MSG_NOSIGNAL));
    return sent == (ssize_t)size;
}

static bool receive_all(int channel, void *data, size_t size)
{
    ssize_t received = 0;
    RETRY(received, recv(channel, data, size, MSG_WAITALL));
    return received == (ssize_t)size;
}

/* Exits when the parent closes the socket, so it outlives the parent by one task at most. */
__attribute__((noreturn)) static void serve(const worker_process *self, int channel)
{
#ifdef __GLIBC__
    /* Memory that went back to the system would be faulted in again for each task. */
    mallopt(M_MMAP_THRESHOLD, LARGEST_KEPT_BLOCK);
    mallopt(M_TRIM_THRESHOLD, MAX_KEPT_MEMORY);
#endif
    bool ok = dup2(fileno(self->messages), STDERR_FILENO) >= 0;
    for (size_t task = 0; ok && receive_all(channel, &task, sizeof task);) {
        int status = self->work(self->user, task);
        ok = send_all(channel, &status, sizeof status);
    }
    /* _exit() leaves what the parent has buffered for the parent to write. */
    _exit(1);
}

void serve_if_worker(const worker_process *self, worker_preparer *prepare)
{
    (void)self, (void)prepare;
}

static int start_process(worker_process *worker)
{
    int ends[2];
    worker->messages = worker->messages ? worker->messages : tmpfile();
    if (!worker->messages || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return errno;
    }
    close_on_exec(ends);
    pid_t child = fork();
    int failure = child < 0 ? errno : 0;
    if (child == 0) {
        for (size_t i = 0; i <= MAX_WORKERS; i++) {
            children[i] = 0;
        }
        close(ends[0]);
        serve(worker, ends[1]);
    }
    close(ends[1]);
    if (failure) {
        close(ends[0]);
        return failure;
    }
    replace_child(0, child);
    worker->process = child;
    worker->channel = ends[0];
    return 0;
}

/* Returns the exit status, which is never 0, or minus the signal. */
static int end_process(worker_process *worker)
{
    shutdown(worker->channel, SHUT_RDWR); /* later workers hold copies of this end */
    close(worker->channel);
    int status = wait_for_child((pid_t)worker->process);
    worker->process = 0;
    return status ? status : 1;
}

int give_task(worker_process *worker, size_t task)
{
    if (worker->messages && ftell(worker->messages) != 0 &&
        (ftruncate(fileno(worker->messages), 0) != 0 || fseek(worker->messages, 0, SEEK_SET))) {
        return errno;
    }
    if (worker->process && !send_all(worker->channel, &task, sizeof task)) {
        end_process(worker); /* it was killed between tasks */
    }
    if (!worker->process) {
        int failure = start_process(worker);
        if (failure) {
            return failure;
        }
        send_all(worker->channel, &task, sizeof task); /* a failure shows in the wait */
    }
    worker->is_busy = true;
    return 0;
}

int wait_for_task(worker_process *workers, size_t count, size_t *which, int *status)
{
    struct pollfd channels[MAX_WORKERS] = {0};
    for (size_t i = 0; i < count; i++) {
        channels[i] = (struct pollfd){workers[i].is_busy ? workers[i].channel : -1, POLLIN, 0};
    }
    int ready = 0;
    RETRY(ready, poll(channels, (nfds_t)count, -1));
    if (ready < 0) {
        return errno;
    }
    /* Round robin, so that quick workers cannot starve the others. */
    do {
        *which = *which + 1 < count ? *which + 1 : 0;
    } while (!channels[*which].revents);
    worker_process *worker = &workers[*which];
    worker->is_busy = false;
    if (!receive_all(worker->channel, status, sizeof *status)) {
        *status = end_process(worker);
    }
    rewind(worker->messages);
    return 0;
}

void stop_worker(worker_process *worker)
{
    if (worker->process) {
        end_process(worker);
    }
    if (worker->messages) {
        fclose(worker->messages);
        worker->messages = NULL;
    }
    worker->is_busy = false;
}
