#include "base/os/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

#define LONG_PREFIX L"\\\\?\\"
#define SHARE_PREFIX LONG_PREFIX L"UNC"
#define DEVICE_PREFIX L"\\\\.\\"

/* A folder's path must leave room for a short file name. */
enum { MAX_PLAIN_PATH = MAX_PATH - 12 };

static bool starts_with(const wchar_t *text, const wchar_t *start)
{
    return wcsncmp(text, start, wcslen(start)) == 0;
}

size_t kiln_os_drive_size(const char *path)
{
    bool is_letter = (*path >= 'A' && *path <= 'Z') || (*path >= 'a' && *path <= 'z');
    return is_letter && path[1] == ':' && kiln_os_is_separator(path[2]) ? 2 : 0;
}

size_t kiln_os_folder_size(const char *path)
{
    size_t size = strlen(path);
    while (size && !kiln_os_is_separator(path[size - 1])) {
        size--;
    }
    return !size && *path && path[1] == ':' ? 2 : size;
}

int kiln_os_compare_names(const char *a, const char *b)
{
    kiln_os_wide first;
    kiln_os_wide second;
    return kiln_os_widen(a, &first) && kiln_os_widen(b, &second)
               ? CompareStringOrdinal(first.text, -1, second.text, -1, TRUE) - CSTR_EQUAL
               : strcmp(a, b);
}

bool kiln_os_is_device(const kiln_os_wide *path)
{
    return starts_with(path->text, DEVICE_PREFIX);
}

int kiln_os_wide_path(const char *path, kiln_os_wide *out)
{
    kiln_os_wide given;
    if (!kiln_os_widen(path, &given)) {
        return ENAMETOOLONG;
    }
    size_t size = GetFullPathNameW(given.text, FILENAME_MAX, out->text, NULL);
    if (!size || size + wcslen(SHARE_PREFIX) >= FILENAME_MAX) {
        return size ? ENAMETOOLONG : ENOENT;
    }
    if (size >= MAX_PLAIN_PATH && !starts_with(out->text, LONG_PREFIX) && !kiln_os_is_device(out)) {
        size_t dropped = out->text[0] == '\\'; /* one of the two that start a network path */
        const wchar_t *prefix = dropped ? SHARE_PREFIX : LONG_PREFIX;
        wmemmove(out->text + wcslen(prefix), out->text + dropped, size + 1 - dropped);
        wmemcpy(out->text, prefix, wcslen(prefix));
    }
    return 0;
}

/* The result has forward slashes, as the paths in a scene file do. */
char *kiln_os_real_path(const char *path)
{
    kiln_os_wide wide;
    if (kiln_os_wide_path(path, &wide) || kiln_os_is_device(&wide)) {
        return NULL;
    }
    HANDLE file = CreateFileW(wide.text, 0, KILN_OS_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return NULL;
    }
    DWORD size = GetFinalPathNameByHandleW(file, wide.text, FILENAME_MAX, 0);
    CloseHandle(file);

    /* Some virtual drives cannot name an open file. They have no links to resolve. */
    if (size >= FILENAME_MAX || (!size && kiln_os_wide_path(path, &wide))) {
        return NULL;
    }
    wchar_t *start = wide.text;
    if (starts_with(start, SHARE_PREFIX)) {
        start += wcslen(SHARE_PREFIX) - 1;
        *start = '\\';
    } else if (starts_with(start, LONG_PREFIX)) {
        start += wcslen(LONG_PREFIX);
    }
    for (wchar_t *at = wcschr(start, '\\'); at; at = wcschr(at, '\\')) {
        *at = '/';
    }
    return kiln_os_narrow(start);
}
