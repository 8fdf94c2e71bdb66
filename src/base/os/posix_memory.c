#include "base/os/os.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    HUGE_PAGE = 2 << 20,
    HEAP_STEP = 16 << 20,
    LARGEST_HEAP_BLOCK = 4 << 20,
    SMALL_WORKLOAD = 512 << 10,
    LINE_SIZE = 1024
};

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* A file that is missing, or that says "max", sets no limit. */
static uint64_t read_limit(const char *path)
{
    char text[32];
    FILE *file = fopen(path, "re");
    if (!file) {
        return UINT64_MAX;
    }
    uint64_t limit = fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
    fclose(file);
    return limit ? limit : UINT64_MAX;
}

/* Every ancestor's limit applies. A container may see only the end of its group's path. */
static uint64_t lowest_limit(const char *root, const char *controller, char *group,
                             const char *file)
{
    uint64_t limit = UINT64_MAX;
    for (char *end = group + (strcmp(group, "/") ? strlen(group) : 0); end;
         end = strrchr(group, '/')) {
        char path[2 * LINE_SIZE];
        *end = '\0';
        snprintf(path, sizeof path, "%s%s%s/%s", root, controller, group, file);
        limit = smaller(limit, read_limit(path));
    }
    return limit;
}

uint64_t kiln_os_cgroup_memory_limit(const char *membership, const char *root)
{
    static const char version_1[] = ":memory:";
    static const char version_2[] = "0::";
    char line[LINE_SIZE];
    uint64_t limit = UINT64_MAX;
    FILE *file = fopen(membership, "re");
    if (!file) {
        return limit;
    }
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        char *group = strstr(line, version_1);
        if (group) {
            group += strlen(version_1);
            limit = smaller(limit, lowest_limit(root, "/memory", group, "memory.limit_in_bytes"));
        } else if (strncmp(line, version_2, strlen(version_2)) == 0) {
            limit = smaller(limit, lowest_limit(root, "", line + strlen(version_2), "memory.max"));
        }
    }
    fclose(file);
    return limit;
}

static uint64_t machine_memory;

static void measure_machine(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);
    long page_size = sysconf(_SC_PAGESIZE);
    machine_memory =
        smaller(pages > 0 && page_size > 0 ? (uint64_t)pages * (uint64_t)page_size : UINT64_MAX,
                kiln_os_cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

size_t kiln_os_memory_size(void)
{
    static atomic_bool is_measured;
    kiln_os_once(&is_measured, measure_machine);
    uint64_t size = smaller(machine_memory, SIZE_MAX);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0) {
        size = smaller(size, limit.rlim_cur);
    }
    if (getrlimit(RLIMIT_DATA, &limit) == 0) {
        size = smaller(size, limit.rlim_cur);
    }
    return (size_t)size;
}

#ifndef MADV_HUGEPAGE

void kiln_os_tune_heap(void)
{
}

void *kiln_os_alloc(size_t size)
{
    return malloc(size);
}

#else

static bool owns_heap;

void kiln_os_tune_heap(void)
{
#ifdef __GLIBC__
    mallopt(M_TOP_PAD, HEAP_STEP);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_STEP);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_BLOCK);
    owns_heap = true;
#endif
}

/* Asks for huge pages in this thread's heap, from the block to a little past it. A small conversion
 * would spend longer clearing one than it saves. */
static void advise_heap(char *block, size_t size)
{
    static _Thread_local size_t allocated;
    static _Thread_local uintptr_t advised_until;
    allocated += size;
    if (allocated > SMALL_WORKLOAD && (uintptr_t)block + size + HUGE_PAGE > advised_until) {
        char *start = block + (HUGE_PAGE - (uintptr_t)block % HUGE_PAGE);
        size_t length = (size / HUGE_PAGE + 3) * HUGE_PAGE;

        /* This fails in part near the heap's end, and must be repeated once the heap has grown. */
        if (madvise(start, length, MADV_HUGEPAGE) == 0 || errno != ENOMEM) {
            advised_until = (uintptr_t)start + length;
        }
    }
}

void *kiln_os_alloc(size_t size)
{
    if (size < (owns_heap ? LARGEST_HEAP_BLOCK : HUGE_PAGE)) {
        char *small = malloc(size);
        if (small && owns_heap) {
            advise_heap(small, size);
        }
        return small;
    }
    /* Faulting in small pages would take longer than parsing the numbers that fill them. */
    void *block = NULL;
    if (size > LARGEST_HEAP_BLOCK && size % HUGE_PAGE > HUGE_PAGE / 4) {
        size += HUGE_PAGE - size % HUGE_PAGE; /* so that the end gets one too */
    }
    if (posix_memalign(&block, HUGE_PAGE, size) != 0) {
        return NULL;
    }
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

#endif
