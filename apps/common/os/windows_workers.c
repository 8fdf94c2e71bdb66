/* Windows has no fork(), so a worker is this program run again with the same arguments. Its
 * standard input brings the setup and then the tasks, and its standard output returns their
 * statuses. */
#include "common/os/process.h"
#include "common/os/windows_spawn.h"

#include <errno.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>

#define WORKER_VARIABLE L"MESHKILN_IS_WORKER"

enum { CLEANUP_MILLISECONDS = 2000, MAX_TRANSFER = 1 << 20 };

typedef struct child {
    _Atomic(HANDLE) process; /* NULL marks a free slot */
    HANDLE tasks;
    HANDLE statuses;
    int status;
} child;

/* A worker's `channel` is an index into these. */
static child children[MAX_WORKERS];

/* Queues the children that have answered or ended, in that order. */
static HANDLE answers;

static atomic_bool is_interrupted;

static bool transfer(HANDLE pipe, void *data, size_t size, bool is_write)
{
    DWORD done = 0;
    for (char *at = data; size; at += done, size -= done) {
        DWORD part = size < MAX_TRANSFER ? (DWORD)size : MAX_TRANSFER;
        if (!(is_write ? WriteFile(pipe, at, part, &done, NULL)
                       : ReadFile(pipe, at, part, &done, NULL)) ||
            !done) {
            return false;
        }
    }
    return true;
}

static bool send_all(HANDLE pipe, const void *data, size_t size)
{
    return transfer(pipe, (void *)data, size, true);
}

static bool receive_all(HANDLE pipe, void *data, size_t size)
{
    return transfer(pipe, data, size, false);
}

/* Returns the stream's pipe, and leaves the stream with nothing to read or to disturb. */
static HANDLE take_pipe(FILE *stream, const char *mode)
{
    HANDLE pipe = NULL;
    DuplicateHandle(GetCurrentProcess(), kiln_os_handle_of(stream), GetCurrentProcess(), &pipe, 0,
                    FALSE, DUPLICATE_SAME_ACCESS);
    return freopen("NUL", mode, stream) ? pipe : NULL;
}

void serve_if_worker(const worker_process *self, worker_preparer *prepare)
{
    if (!GetEnvironmentVariableW(WORKER_VARIABLE, NULL, 0)) {
        return;
    }
    SetErrorMode(SEM_NOGPFAULTERRORBOX); /* a dialog about a crash would hold up the batch */
    HANDLE tasks = take_pipe(stdin, "rb");
    HANDLE statuses = take_pipe(stdout, "wb");
    size_t size = 0;
    char *setup = receive_all(tasks, &size, sizeof size) ? malloc(size) : NULL;
    bool ok = setup && receive_all(tasks, setup, size) && prepare(self->user, setup, size);
    for (size_t task = 0; ok && receive_all(tasks, &task, sizeof task);) {
        int status = self->work(self->user, task);
        ok = send_all(statuses, &status, sizeof status);
    }
    _exit(1);
}

static int open_messages(FILE **out)
{
    wchar_t folder[MAX_PATH + 1];
    wchar_t path[MAX_PATH];
    if (!GetTempPathW(MAX_PATH + 1, folder) || !GetTempFileNameW(folder, L"msh", 0, path)) {
        return kiln_os_last_error();
    }
    HANDLE file =
        CreateFileW(path, GENERIC_READ | GENERIC_WRITE, KILN_OS_SHARE_ALL, NULL, CREATE_ALWAYS,
                    FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    return kiln_os_stream_of(file, "w+b", out);
}

static int spawn_self(const HANDLE streams[3], HANDLE *process)
{
    kiln_os_wide path;
    find_own_program(&path);
    wchar_t *line = _wcsdup(GetCommandLineW());
    SetEnvironmentVariableW(WORKER_VARIABLE, L"1");
    int failure = line ? spawn(path.text, line, streams, process) : ENOMEM;
    SetEnvironmentVariableW(WORKER_VARIABLE, NULL);
    free(line);
    return failure;
}

static int start_process(worker_process *worker)
{
    child *slot = children;
    while (slot->process) {
        slot++;
    }
    HANDLE streams[] = {NULL, NULL, kiln_os_handle_of(worker->messages)};
    HANDLE process = NULL;
    answers = answers ? answers : CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 0);
    slot->tasks = slot->statuses = NULL;
    bool has_pipes = answers && CreatePipe(&streams[0], &slot->tasks, NULL, 0) &&
                     CreatePipe(&slot->statuses, &streams[1], NULL, 0);
    int failure = has_pipes ? spawn_self(streams, &process) : kiln_os_last_error();
    CloseHandle(streams[0]);
    CloseHandle(streams[1]);
    if (failure) {
        CloseHandle(slot->tasks);
        CloseHandle(slot->statuses);
        return failure;
    }
    slot->process = process;
    worker->process = (long)GetProcessId(process);
    worker->channel = (int)(slot - children);

    /* A failure to send shows in the wait. */
    send_all(slot->tasks, &worker->setup_size, sizeof worker->setup_size);
    send_all(slot->tasks, worker->setup, worker->setup_size);
    return 0;
}

/* Returns minus the signal that is nearest to how it ended. An exception's code has the top bit. */
static int end_process(worker_process *worker)
{
    child *slot = &children[worker->channel];
    CloseHandle(slot->tasks);
    CloseHandle(slot->statuses);
    worker->process = 0;
    return wait_for_exit(atomic_exchange(&slot->process, NULL)) > INT32_MAX ? -SIGSEGV : -SIGTERM;
}

/* Runs on a thread of the system's pool, since an anonymous pipe cannot be waited for. */
static DWORD WINAPI await_status(void *user)
{
    child *slot = user;
    bool has_status = receive_all(slot->statuses, &slot->status, sizeof slot->status);
    PostQueuedCompletionStatus(answers, has_status, (ULONG_PTR)(slot - children), NULL);
    return 0;
}

int give_task(worker_process *worker, size_t task)
{
    int failure = worker->messages ? 0 : open_messages(&worker->messages);
    if (failure) {
        return failure;
    }
    rewind(worker->messages);
    if (!SetEndOfFile(kiln_os_handle_of(worker->messages))) {
        return kiln_os_last_error();
    }
    if (worker->process && !send_all(children[worker->channel].tasks, &task, sizeof task)) {
        end_process(worker); /* it was killed between tasks */
    }
    if (!worker->process) {
        failure = start_process(worker);
        if (failure) {
            return failure;
        }
        send_all(children[worker->channel].tasks, &task, sizeof task);
    }
    worker->is_busy =
        QueueUserWorkItem(await_status, &children[worker->channel], WT_EXECUTELONGFUNCTION);
    return worker->is_busy ? 0 : kiln_os_last_error();
}

int wait_for_task(worker_process *workers, size_t count, size_t *which, int *status)
{
    DWORD has_status = 0;
    ULONG_PTR channel = 0;
    OVERLAPPED *unused = NULL;
    if (!GetQueuedCompletionStatus(answers, &has_status, &channel, &unused, INFINITE)) {
        return kiln_os_last_error();
    }
    for (size_t i = 0; i < count; i++) {
        *which = workers[i].is_busy && workers[i].channel == (int)channel ? i : *which;
    }
    if (is_interrupted) {
        Sleep(INFINITE); /* no task may start while the other thread ends the process */
    }
    worker_process *worker = &workers[*which];
    worker->is_busy = false;
    *status = has_status ? children[channel].status : end_process(worker);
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

void wait_for_workers(void)
{
    is_interrupted = true;
    for (size_t i = 0; i < MAX_WORKERS; i++) {
        HANDLE process = children[i].process;
        if (process && WaitForSingleObject(process, CLEANUP_MILLISECONDS) == WAIT_TIMEOUT) {
            return;
        }
    }
}
