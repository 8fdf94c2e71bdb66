#include "base/os/os.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, MAX_THREADS = 256 };

size_t kiln_os_memory_size(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    long page_size = sysconf(_SC_PAGESIZE);
    if (pages <= 0 || page_size <= 0 || (size_t)pages > SIZE_MAX / (size_t)page_size) {
        return SIZE_MAX;
    }
    return (size_t)pages * (size_t)page_size;
}

uint32_t kiln_os_core_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

double kiln_os_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int64_t kiln_os_clock(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

bool kiln_os_is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) != 0;
}

void *kiln_os_alloc(size_t size)
{
    if (size < HUGE_PAGE) {
        return malloc(size);
    }
    /* Faulting in small pages would take longer than parsing the numbers that fill them. */
    void *block = NULL;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0) {
        return NULL;
    }
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

int kiln_os_exec(const char *program, char **arguments)
{
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - strlen(program) - 1) < 0) {
        return errno;
    }
    memcpy(strrchr(path, '/') + 1, program, strlen(program) + 1);
    execv(path, arguments);
    return errno;
}

typedef struct thread_job {
    void (*work)(void *shared, bool is_caller);
    void *shared;
} thread_job;

static void *run_job(void *argument)
{
    const thread_job *job = argument;
    job->work(job->shared, false);
    return NULL;
}

void kiln_os_run_threads(uint32_t count, void (*work)(void *shared, bool is_caller), void *shared)
{
    pthread_t threads[MAX_THREADS];
    thread_job job = {work, shared};
    uint32_t started = 0;

    /* A thread that cannot start leaves its share to the others. */
    while (started + 1 < count && started < MAX_THREADS &&
           pthread_create(&threads[started], NULL, run_job, &job) == 0) {
        started++;
    }
    work(shared, true);
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}
