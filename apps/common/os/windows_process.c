#include "common/os/process.h"
#include "common/os/windows_spawn.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_COMMAND_LINE = 32767 };

void find_own_program(kiln_os_wide *out)
{
    out->text[GetModuleFileNameW(NULL, out->text, FILENAME_MAX - 1)] = '\0';
}

/* Windows ends a job's processes when its last handle closes, however this process ends. */
static void add_to_job(HANDLE process)
{
    static HANDLE job;
    if (!job) {
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                           JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
        job = CreateJobObjectW(NULL, NULL);
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    }
    AssignProcessToJobObject(job, process);
}

int spawn(const wchar_t *path, wchar_t *command_line, const HANDLE streams[3], HANDLE *process)
{
    HANDLE copies[3] = {0}; /* only these can be inherited, and only for the length of this call */
    for (size_t i = 0; i < 3; i++) {
        if (streams[i] != INVALID_HANDLE_VALUE) {
            DuplicateHandle(GetCurrentProcess(), streams[i], GetCurrentProcess(), &copies[i], 0,
                            TRUE, DUPLICATE_SAME_ACCESS);
        }
    }
    STARTUPINFOW start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = copies[0],
                          .hStdOutput = copies[1],
                          .hStdError = copies[2]};
    PROCESS_INFORMATION child;
    bool ok = CreateProcessW(path, command_line, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child);
    int failure = ok ? 0 : kiln_os_last_error();
    for (size_t i = 0; i < 3; i++) {
        CloseHandle(copies[i]);
    }
    if (ok) {
        add_to_job(child.hProcess);
        CloseHandle(child.hThread);
        *process = child.hProcess;
    }
    return failure;
}

DWORD wait_for_exit(HANDLE process)
{
    DWORD code = 1;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &code);
    CloseHandle(process);
    return code;
}

/* Writes a word so that the child's C library reads it back as it is: backslashes are doubled
 * before a quote, and a quote gets one more. It takes at most twice the size, and two. */
static char *put_word(char *out, const char *word)
{
    bool needs_quotes = !*word || strpbrk(word, " \t\n\v\"");
    size_t backslashes = 0;
    if (!needs_quotes) {
        return out + sprintf(out, "%s", word);
    }
    *out++ = '"';
    for (; *word; word++) {
        size_t added = *word == '"' ? backslashes + 1 : 0;
        memset(out, '\\', added);
        out += added;
        *out++ = *word;
        backslashes = *word == '\\' ? backslashes + 1 : 0;
    }
    memset(out, '\\', backslashes);
    out[backslashes] = '"';
    return out + backslashes + 1;
}

static int spawn_with_input(const wchar_t *path, char *const *arguments, HANDLE input,
                            HANDLE *process)
{
    size_t size = 1;
    for (char *const *word = arguments; *word; word++) {
        size += 2 * strlen(*word) + 3;
    }
    char *line = calloc(size, 1);
    if (!line) {
        return ENOMEM;
    }
    for (char *end = line; *arguments; arguments++) {
        end = put_word(end, *arguments);
        *end++ = arguments[1] ? ' ' : '\0';
    }
    static wchar_t wide[MAX_COMMAND_LINE];
    bool fits = MultiByteToWideChar(CP_UTF8, 0, line, -1, wide, MAX_COMMAND_LINE);
    free(line);
    const HANDLE streams[] = {input, GetStdHandle(STD_OUTPUT_HANDLE),
                              GetStdHandle(STD_ERROR_HANDLE)};
    return fits ? spawn(path, wide, streams, process) : E2BIG;
}

static BOOL WINAPI leave_interrupt_to_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

/* Windows cannot replace a process, so this one waits and passes on the exit code. */
int exec_sibling(const char *name, char **arguments)
{
    kiln_os_wide path;
    char text[FILENAME_MAX];
    find_own_program(&path);
    char *own = kiln_os_narrow(path.text);
    if (!own) {
        return ENOMEM;
    }
    snprintf(text, sizeof text, "%.*s%s.exe", (int)kiln_os_folder_size(own), own, name);
    free(own);
    HANDLE process = NULL;
    int failure = kiln_os_wide_path(text, &path);
    if (!failure) {
        failure = spawn_with_input(path.text, arguments, GetStdHandle(STD_INPUT_HANDLE), &process);
    }
    if (failure) {
        return failure;
    }
    SetConsoleCtrlHandler(leave_interrupt_to_child, TRUE);
    exit((int)wait_for_exit(process));
}

static _Atomic(HANDLE) running_program;

/* The PATH is searched here, since CreateProcess() would look in the current folder first. */
int start_program(char *const *arguments, program *out)
{
    kiln_os_wide name;
    kiln_os_wide path;
    const wchar_t *folders = _wgetenv(L"PATH");
    DWORD size = folders && kiln_os_widen(arguments[0], &name)
                     ? SearchPathW(folders, name.text, L".exe", FILENAME_MAX, path.text, NULL)
                     : 0;
    if (!size || size >= FILENAME_MAX) {
        return ENOENT;
    }
    HANDLE ends[2];
    HANDLE process = NULL;
    FILE *input = NULL;
    if (!CreatePipe(&ends[0], &ends[1], NULL, 0)) {
        return kiln_os_last_error();
    }
    int failure = kiln_os_stream_of(ends[1], "wb", &input);
    failure = failure ? failure : spawn_with_input(path.text, arguments, ends[0], &process);
    CloseHandle(ends[0]);
    if (!failure) {
        running_program = process;
        *out = (program){input, (long)GetProcessId(process)};
    } else if (input) {
        fclose(input);
    }
    return failure;
}

int finish_program(program *running)
{
    fclose(running->input);
    *running = (program){0};
    WaitForSingleObject(running_program, INFINITE);
    return (int)wait_for_exit(atomic_exchange(&running_program, NULL));
}

/* A program may go on to finish its output, or wait for more input, so it is killed. */
void stop_children(int signal_number)
{
    HANDLE process = running_program;
    if (process && TerminateProcess(process, 128U + (UINT)signal_number)) {
        WaitForSingleObject(process, INFINITE);
    }
    wait_for_workers();
}
