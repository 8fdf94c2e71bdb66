#include "base/os/win32.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

static const struct {
    DWORD code;
    int error_number;
} ERRORS[] = {
    {ERROR_FILE_NOT_FOUND, ENOENT},      {ERROR_PATH_NOT_FOUND, ENOENT},
    {ERROR_INVALID_DRIVE, ENOENT},       {ERROR_BAD_NETPATH, ENOENT},
    {ERROR_BAD_NET_NAME, ENOENT},        {ERROR_INVALID_NAME, EILSEQ},
    {ERROR_BAD_PATHNAME, EILSEQ},        {ERROR_DIRECTORY, ENOTDIR},
    {ERROR_ACCESS_DENIED, EACCES},       {ERROR_WRITE_PROTECT, EROFS},
    {ERROR_SHARING_VIOLATION, EBUSY},    {ERROR_LOCK_VIOLATION, EBUSY},
    {ERROR_USER_MAPPED_FILE, EBUSY},     {ERROR_UNABLE_TO_REMOVE_REPLACED, EBUSY},
    {ERROR_FILE_EXISTS, EEXIST},         {ERROR_ALREADY_EXISTS, EEXIST},
    {ERROR_DISK_FULL, ENOSPC},           {ERROR_HANDLE_DISK_FULL, ENOSPC},
    {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},   {ERROR_OUTOFMEMORY, ENOMEM},
    {ERROR_TOO_MANY_OPEN_FILES, EMFILE}, {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
    {ERROR_BAD_EXE_FORMAT, ENOEXEC},     {ERROR_BROKEN_PIPE, EPIPE},
};

int kiln_os_last_error(void)
{
    DWORD code = GetLastError();
    for (size_t i = 0; i < sizeof ERRORS / sizeof *ERRORS; i++) {
        if (ERRORS[i].code == code) {
            return ERRORS[i].error_number;
        }
    }
    return EIO;
}

/* The C library's own words for these, such as "Resource device", would help nobody. */
const char *kiln_os_error_text(int error_number)
{
    if (error_number == EBUSY) {
        return "Another program has the file open";
    }
    return error_number == EILSEQ ? "Windows does not allow this name" : strerror(error_number);
}

uint32_t kiln_os_core_count(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)__builtin_popcountll(allowed) : 1;
}

double kiln_os_seconds(void)
{
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return (double)ticks.QuadPart / (double)rate.QuadPart;
}

/* Windows counts tenths of microseconds from 1601. Unsigned, since a file may have any date. */
int64_t kiln_os_nanoseconds(FILETIME time)
{
    const uint64_t start_of_1970 = UINT64_C(116444736000000000);
    return (int64_t)((((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) - start_of_1970) *
                     100);
}

int64_t kiln_os_clock(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return kiln_os_nanoseconds(now);
}

/* A console that prints escape sequences as they are does not count. */
bool kiln_os_is_terminal(FILE *stream)
{
    DWORD mode = 0;
    return GetConsoleMode(kiln_os_handle_of(stream), &mode) &&
           mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING;
}

typedef struct kept_value {
    struct kept_value *next;
    char *text;
} kept_value;

/* Each value is converted once and kept, since callers do not release it. */
const char *kiln_os_get_env(const char *name)
{
    static kept_value *values;
    kiln_os_wide wide;
    const wchar_t *value = kiln_os_widen(name, &wide) ? _wgetenv(wide.text) : NULL;
    char *text = value ? kiln_os_narrow(value) : NULL;
    if (!text) {
        return NULL;
    }
    kiln_os_lock();
    kept_value *kept = values;
    while (kept && strcmp(kept->text, text) != 0) {
        kept = kept->next;
    }
    if (!kept && (kept = malloc(sizeof *kept))) {
        *kept = (kept_value){values, text};
        values = kept;
        text = NULL;
    }
    kiln_os_unlock();
    free(text);
    return kept ? kept->text : NULL;
}

void kiln_os_set_default_env(const char *name, const char *value)
{
    kiln_os_wide wide[2];
    if (kiln_os_widen(name, &wide[0]) && kiln_os_widen(value, &wide[1]) &&
        !_wgetenv(wide[0].text)) {
        _wputenv_s(wide[0].text, wide[1].text);
    }
}

/* msvcrt.dll has one locale for all threads, so it is changed only if numbers would differ. */
void kiln_os_run_in_c_locale(void (*work)(void *user), void *user)
{
    char before[256] = "";
    if (strcmp(localeconv()->decimal_point, ".") != 0) {
        snprintf(before, sizeof before, "%s", setlocale(LC_NUMERIC, NULL));
        setlocale(LC_NUMERIC, "C");
    }
    work(user);
    if (*before) {
        setlocale(LC_NUMERIC, before);
    }
}

/* The current folder, which may hold a stranger's files, is not searched. */
void *kiln_os_open_library(const char *name)
{
    kiln_os_wide wide;
    return kiln_os_widen(name, &wide)
               ? LoadLibraryExW(wide.text, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
               : NULL;
}

void *kiln_os_open_module(const char *name)
{
    static const wchar_t marker = 0;
    HMODULE own = NULL;
    kiln_os_wide binary = {0};
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                           GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       &marker, &own);
    GetModuleFileNameW(own, binary.text, FILENAME_MAX - 1);
    char *own_path = kiln_os_narrow(binary.text);
    if (!own_path) {
        return NULL;
    }
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%.*s%s.dll", (int)kiln_os_folder_size(own_path), own_path, name);
    free(own_path);
    return kiln_os_open_library(path);
}

kiln_os_function *kiln_os_find_function(void *library, const char *name)
{
    return (kiln_os_function *)GetProcAddress(library, name);
}

size_t kiln_os_memory_size(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : SIZE_MAX;
}

/* Large pages need a privilege, so the heap is used as it is. */
void kiln_os_tune_heap(void)
{
}

void *kiln_os_alloc(size_t size)
{
    return malloc(size);
}
