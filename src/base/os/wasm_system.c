/* A WebAssembly module has one thread, one locale, no signals and no mapped files. */
#include "base/os/wasm.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

uint32_t kiln_os_core_count(void)
{
    return 1;
}

/* This only paces the progress line, and Node takes milliseconds to load its monotonic clock. */
double kiln_os_seconds(void)
{
    return (double)kiln_os_clock() * 1e-9;
}

int64_t kiln_os_clock(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool kiln_os_is_terminal(FILE *stream)
{
    return kiln_host_is_terminal(fileno(stream));
}

void kiln_os_run_in_c_locale(void (*work)(void *user), void *user)
{
    work(user);
}

/* musl knows these encodings, but not by Windows's names. */
static const char *known_name(const char *encoding)
{
    static const char *const aliases[][2] = {
        {"CP932", "SJIS"}, {"WINDOWS-31J", "SJIS"}, {"CP936", "GBK"}};
    for (size_t i = 0; i < sizeof aliases / sizeof *aliases; i++) {
        if (strcasecmp(encoding, aliases[i][0]) == 0) {
            return aliases[i][1];
        }
    }
    return encoding;
}

int kiln_os_to_utf8(const char *encoding, const char *text, size_t *size, char *out, size_t *room)
{
    iconv_t converter = iconv_open("UTF-8", known_name(encoding));
    if ((intptr_t)converter == -1) {
        return errno == ENOMEM ? ENOMEM : ENOTSUP;
    }
    char *in = (char *)text;
    int failure = iconv(converter, &in, size, &out, room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    return failure;
}

size_t kiln_os_memory_size(void)
{
    return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

void kiln_os_tune_heap(void)
{
}

void *kiln_os_alloc(size_t size)
{
    return malloc(size);
}

void kiln_os_ignore_file_size_signal(void)
{
}

void kiln_os_handle_interrupts(void (*hook)(int signal_number))
{
    (void)hook;
}

void kiln_os_defer_interrupts(void)
{
}

void kiln_os_resume_interrupts(void)
{
}

void kiln_os_allow_mapping(void (*on_change)(const char *path))
{
    (void)on_change;
}

void kiln_os_exit_with_message(const char *const *texts, int status)
{
    while (*texts) {
        fputs(*texts++, stderr);
    }
    _Exit(status);
}

const char *kiln_os_map(const kiln_os_input *input, const char *path)
{
    (void)input;
    (void)path;
    return NULL;
}

void kiln_os_unmap(const char *data)
{
    (void)data;
}

void kiln_os_evict(const char *data, size_t size)
{
    (void)data;
    (void)size;
}

void kiln_os_once(atomic_bool *done, void (*work)(void))
{
    if (!*done) {
        work();
        *done = true;
    }
}

void kiln_os_run_threads(uint32_t count, void (*work)(void *shared, bool is_caller), void *shared)
{
    (void)count;
    work(shared, true);
}
