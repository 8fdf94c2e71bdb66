#include "base/os/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <iconv.h>
#include <locale.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <xlocale.h>
#else
#include <link.h>
#endif

#ifndef KILN_LIBDIR
#define KILN_LIBDIR "lib"
#endif

uint32_t kiln_os_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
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

int kiln_os_to_utf8(const char *encoding, const char *text, size_t *size, char *out, size_t *room)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return errno == ENOMEM ? ENOMEM : ENOTSUP;
    }
    char *in = (char *)text;

    /* The second call flushes a letter that was held back in case an accent follows. */
    bool ok = iconv(converter, &in, size, &out, room) != (size_t)-1 &&
              iconv(converter, NULL, NULL, &out, room) != (size_t)-1;
    int failure = ok ? 0 : errno;
    iconv_close(converter);
    return failure;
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
#ifdef __APPLE__
    return dladdr(&marker, &info) ? realpath(info.dli_fname, NULL) : NULL;
#else
    struct link_map *object = NULL;
    bool is_library = dladdr1(&marker, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    return realpath(is_library ? object->l_name : "/proc/self/exe", NULL);
#endif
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
