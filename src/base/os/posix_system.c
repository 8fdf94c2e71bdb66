#include "base/os/os.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef KILN_LIBDIR
#define KILN_LIBDIR "lib"
#endif

enum { HUGE_PAGE = 2 << 20 };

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

const char *kiln_os_get_env(const char *name)
{
    return getenv(name);
}

void kiln_os_set_default_env(const char *name, const char *value)
{
    setenv(name, value, 0);
}

void kiln_os_run_in_c_locale(void (*work)(void *user), void *user)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    work(user);
    uselocale(before);
    if (plain) {
        freelocale(plain);
    }
}

void kiln_os_ignore_file_size_signal(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

void *kiln_os_open_library(const char *name)
{
    return dlopen(name, RTLD_LAZY);
}

/* Returns the path of the program or shared library that holds this code, to be freed, or NULL. */
static char *own_binary(void)
{
    static const char marker = 0;
    Dl_info info;
    struct link_map *object = NULL;
    bool is_library = dladdr1(&marker, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    return realpath(is_library ? object->l_name : "/proc/self/exe", NULL);
}

void *kiln_os_open_module(const char *name)
{
    static const char *const subfolders[] = {"", "../" KILN_LIBDIR "/"};
    char path[FILENAME_MAX];
    char *binary = own_binary();
    void *module = NULL;
    for (size_t i = 0; binary && !module && i < sizeof subfolders / sizeof *subfolders; i++) {
        int folder_size = (int)(strrchr(binary, '/') + 1 - binary);
        snprintf(path, sizeof path, "%.*s%s%s.so", folder_size, binary, subfolders[i], name);
        module = kiln_os_open_library(path);
    }
    free(binary);
    snprintf(path, sizeof path, "%s.so", name);
    return module ? module : kiln_os_open_library(path);
}

kiln_os_function *kiln_os_find_function(void *library, const char *name)
{
    /* ISO C has no cast from an object pointer to a function pointer. */
    void *symbol = dlsym(library, name);
    kiln_os_function *function = NULL;
    memcpy((void *)&function, (void *)&symbol, sizeof function);
    return function;
}
