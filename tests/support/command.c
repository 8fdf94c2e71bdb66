#include "support/command.h"

#include "support/expect.h"

#include <fcntl.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CANNOT_START = 127, SECONDS_BEFORE_A_HANG = 120 };

#ifdef KILN_SANITIZED
enum { BYTES_PER_LIMITED_MEBIBYTE = 0, SLOWNESS = 10 };
#else
enum { BYTES_PER_LIMITED_MEBIBYTE = 1 << 20, SLOWNESS = 1 };
#endif

static bool set_limit(unsigned resource, size_t most)
{
    return !most || setrlimit(resource, &(struct rlimit){most, most}) == 0;
}

__attribute__((noreturn)) static void become(run_setup setup, const char *const *arguments, int out,
                                             int err)
{
    int in = open(setup.input ? setup.input : "/dev/null", O_RDONLY);
    out = setup.output ? open(setup.output, O_WRONLY | O_CREAT | O_TRUNC, 0666) : out;
    if (dup2(in, STDIN_FILENO) >= 0 && dup2(out, STDOUT_FILENO) >= 0 &&
        dup2(err, STDERR_FILENO) >= 0 && set_limit(RLIMIT_FSIZE, setup.file_size_limit) &&
        set_limit(RLIMIT_AS, setup.memory_limit * BYTES_PER_LIMITED_MEBIBYTE) &&
        set_limit(RLIMIT_CPU, (size_t)setup.cpu_limit * SLOWNESS)) {
        alarm(SECONDS_BEFORE_A_HANG);
        execvp(arguments[0], (char *const *)arguments);
    }
    _exit(CANNOT_START);
}

static blob take_capture(int file)
{
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    char *data = allocate(size + 1, 1);
    assert_int_equal(pread(file, data, size, 0), size);
    close(file);
    return (blob){data, size};
}

/* Until all who hold the terminal's other end have gone. */
static void copy_from_terminal(int terminal, int file)
{
    char bytes[4096];
    for (ssize_t size = 0; (size = read(terminal, bytes, sizeof bytes)) > 0;) {
        assert_int_equal(write(file, bytes, (size_t)size), size);
    }
    close(terminal);
}

/* Captures are kept in memory, so that the folder holds only what the program wrote. */
run_result run_program(run_setup setup, const char *const *arguments)
{
    int out = memfd_create("stdout", MFD_CLOEXEC);
    int err = memfd_create("stderr", MFD_CLOEXEC);
    int terminal = -1;
    int screen = err;
    assert_true(!setup.has_terminal || openpty(&terminal, &screen, NULL, NULL, NULL) == 0);
    pid_t child = out < 0 || err < 0 ? -1 : fork();
    if (child == 0) {
        become(setup, arguments, out, screen);
    }
    if (setup.has_terminal) {
        close(screen);
        copy_from_terminal(terminal, err);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        fail_with("cannot run %s", arguments[0]);
    }
    return (run_result){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                        take_capture(out), take_capture(err).data};
}

run_result expect_exit_at(source_line where, run_result result, int status, const char *words)
{
    if (result.status != status) {
        fail_at(where, "the exit status is %d, but should be %d:\n%.800s", result.status, status,
                result.err);
    }
    expect_contains_at(where, result.err, words, true);

    /* A sanitizer's report also ends with status 1. */
    expect_contains_at(where, result.err, "Sanitizer", false);
    expect_contains_at(where, result.err, "runtime error:", false);
    return result;
}

void set_time(const char *path, long seconds)
{
    const struct timespec times[] = {{.tv_sec = seconds}, {.tv_sec = seconds}};
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}
