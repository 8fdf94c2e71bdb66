/* Runs the tests in one process per core, or in $JOBS. Each argument selects the tests whose name
 * or path contains it, and may hold the wildcards * and ?. A test's output is shown unless it
 * passes. */
#include "support/harness.h"

#include "base/os/os.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORKERS = 64, SLOW_SECONDS = 5 };

/* Shared by the workers. A test that crashes its worker stays TEST_FAILED. */
typedef struct test_queue {
    atomic_size_t next;
    size_t count;
    struct {
        test_entry *entry;
        test_outcome outcome;
    } tests[];
} test_queue;

static bool is_selected(const test_entry *entry, char **patterns)
{
    const char *path = strstr(entry->where.file, "tests/");
    bool selected = !*patterns;
    for (; *patterns && !selected; patterns++) {
        char wildcard[256];
        snprintf(wildcard, sizeof wildcard, "*%s*", *patterns);
        selected = fnmatch(wildcard, entry->name, 0) == 0 ||
                   fnmatch(wildcard, path ? path : entry->where.file, 0) == 0;
    }
    return selected;
}

static test_queue *select_tests(char **patterns)
{
    test_queue *queue = NULL;
    size_t size = sizeof *queue;
    for (const test_entry *entry = first_test(); entry; entry = entry->next) {
        size += sizeof *queue->tests;
    }
    queue = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (queue == MAP_FAILED) {
        return NULL;
    }
    for (test_entry *entry = first_test(); entry; entry = entry->next) {
        if (is_selected(entry, patterns)) {
            queue->tests[queue->count++].entry = entry;
        }
    }
    return queue;
}

static bool copy_log(int log, int to)
{
    char text[1 << 16];
    ssize_t size = pread(log, text, sizeof text, 0);
    return size >= 0 && write(to, text, (size_t)size) == size;
}

static int run_worker(test_queue *queue, int log)
{
    int report = dup(STDERR_FILENO);
    bool ok = report >= 0 && dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0;
    for (size_t i = 0; ok && (i = atomic_fetch_add(&queue->next, 1)) < queue->count;) {
        double start = kiln_os_seconds();
        test_outcome outcome = run_one_test(queue->tests[i].entry);
        double seconds = kiln_os_seconds() - start;
        queue->tests[i].outcome = outcome;
        if (seconds > SLOW_SECONDS) {
            dprintf(report, "slow: %s took %.0f s\n", queue->tests[i].entry->name, seconds);
        }
        fflush(NULL);
        ok = (outcome == TEST_PASSED || copy_log(log, report)) && ftruncate(log, 0) == 0 &&
             lseek(log, 0, SEEK_SET) == 0;
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Returns false if a worker could not start, crashed, or failed a sanitizer's check at its exit. */
static bool run_workers(test_queue *queue, size_t count)
{
    pid_t workers[MAX_WORKERS];
    int logs[MAX_WORKERS];
    for (size_t i = 0; i < count; i++) {
        logs[i] = memfd_create("log", MFD_CLOEXEC);
        workers[i] = logs[i] < 0 ? -1 : fork();
        if (workers[i] == 0) {
            exit(run_worker(queue, logs[i]));
        }
    }
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        int status = 0;
        if (workers[i] < 0 || waitpid(workers[i], &status, 0) < 0 || status != 0) {
            copy_log(logs[i], STDERR_FILENO);
            fprintf(stderr, "A test process failed, with wait status %d.\n", status);
            ok = false;
        }
    }
    return ok;
}

int main(int argc, char **argv)
{
    (void)argc;
    test_queue *queue = select_tests(argv + 1);
    if (!queue || !queue->count) {
        fprintf(stderr, "No test matches.\nUsage: %s [PATTERN]...\n", argv[0]);
        return 2;
    }
    const char *jobs = getenv("JOBS");
    size_t count = jobs ? strtoul(jobs, NULL, 10) : 0;
    count = count ? count : kiln_os_core_count();
    bool ok = run_workers(queue, count < MAX_WORKERS ? count : MAX_WORKERS);

    size_t totals[TEST_SKIPPED + 1] = {0};
    for (size_t i = 0; i < queue->count; i++) {
        totals[queue->tests[i].outcome]++;
        if (queue->tests[i].outcome == TEST_FAILED) {
            printf("FAILED %s\n", queue->tests[i].entry->name);
        }
    }
    printf("%zu passed, %zu failed, %zu skipped\n", totals[TEST_PASSED], totals[TEST_FAILED],
           totals[TEST_SKIPPED]);
    return ok && !totals[TEST_FAILED] ? EXIT_SUCCESS : EXIT_FAILURE;
}
