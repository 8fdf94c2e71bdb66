#include "base/os/win32.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

typedef enum file_kind { MISSING, REGULAR, FOLDER, SPECIAL } file_kind;

typedef BY_HANDLE_FILE_INFORMATION file_info;

static file_kind describe_handle(HANDLE file, file_info *info)
{
    *info = (file_info){0};
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, info)) {
        return SPECIAL;
    }
    return info->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? FOLDER : REGULAR;
}

/* A device is not opened, since that would use up a pipe's connection. */
static file_kind describe(const char *path, file_info *info)
{
    kiln_os_wide wide;
    *info = (file_info){0};
    if (kiln_os_wide_path(path, &wide)) {
        return MISSING;
    }
    if (kiln_os_is_device(&wide)) {
        return SPECIAL;
    }
    HANDLE file = CreateFileW(wide.text, 0, KILN_OS_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return MISSING;
    }
    file_kind kind = describe_handle(file, info);
    CloseHandle(file);
    return kind;
}

static kiln_os_state state_from(const file_info *info)
{
    return (kiln_os_state){(int64_t)info->nFileSizeHigh << 32 | info->nFileSizeLow,
                           kiln_os_nanoseconds(info->ftLastWriteTime)};
}

int kiln_os_stream_of(HANDLE handle, const char *mode, FILE **out)
{
    *out = NULL;
    if (handle == INVALID_HANDLE_VALUE) {
        return kiln_os_last_error();
    }
    int descriptor = _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT);
    if (descriptor < 0) {
        CloseHandle(handle);
        return EMFILE;
    }
    *out = _fdopen(descriptor, mode);
    if (!*out) {
        _close(descriptor);
    }
    return *out ? 0 : EMFILE;
}

int kiln_os_open(const char *path, bool regular_only, kiln_os_input *out)
{
    *out = (kiln_os_input){0};
    kiln_os_wide wide;
    int failure = kiln_os_wide_path(path, &wide);
    if (failure || (regular_only && kiln_os_is_device(&wide))) {
        return failure ? failure : EINVAL;
    }
    HANDLE file = CreateFileW(wide.text, GENERIC_READ, KILN_OS_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_SEQUENTIAL_SCAN, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return kiln_os_last_error();
    }
    file_info info;
    file_kind kind = describe_handle(file, &info);
    if (kind == FOLDER || (regular_only && kind != REGULAR)) {
        CloseHandle(file);
        return kind == FOLDER ? EISDIR : EINVAL;
    }
    out->is_regular = kind == REGULAR;
    out->size = (size_t)state_from(&info).size;
    return kiln_os_stream_of(file, "rb", &out->stream);
}

bool kiln_os_is_file(const char *path)
{
    return describe(path, &(file_info){0}) == REGULAR;
}

bool kiln_os_is_folder(const char *path)
{
    return describe(path, &(file_info){0}) == FOLDER;
}

bool kiln_os_is_special(const char *path)
{
    return describe(path, &(file_info){0}) == SPECIAL;
}

bool kiln_os_same_file(const char *a, const char *b)
{
    file_info first;
    file_info second;
    file_kind kind = describe(a, &first);
    if ((kind != REGULAR && kind != FOLDER) || describe(b, &second) != kind) {
        return false;
    }
    if (first.nFileIndexHigh || first.nFileIndexLow) {
        return first.dwVolumeSerialNumber == second.dwVolumeSerialNumber &&
               first.nFileIndexHigh == second.nFileIndexHigh &&
               first.nFileIndexLow == second.nFileIndexLow;
    }
    /* Some network drives do not number their files. */
    return kiln_os_is_inside(a, b) && kiln_os_is_inside(b, a);
}

int kiln_os_check_readable(const char *path)
{
    kiln_os_wide wide;
    int failure = kiln_os_wide_path(path, &wide);
    if (failure || kiln_os_is_device(&wide)) {
        return failure;
    }
    HANDLE file = CreateFileW(wide.text, GENERIC_READ, KILN_OS_SHARE_ALL, NULL, OPEN_EXISTING,
                              FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return kiln_os_last_error();
    }
    CloseHandle(file);
    return 0;
}

kiln_os_state kiln_os_state_of(const char *path)
{
    file_info info;
    return describe(path, &info) == MISSING ? (kiln_os_state){.size = -1} : state_from(&info);
}

kiln_os_state kiln_os_state_of_stream(FILE *stream)
{
    file_info info;
    return describe_handle(kiln_os_handle_of(stream), &info) == REGULAR
               ? state_from(&info)
               : (kiln_os_state){.size = -1};
}

HANDLE kiln_os_handle_of(FILE *stream)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library returns a handle as an integer. */
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user)
{
    kiln_os_wide pattern;
    WIN32_FIND_DATAW entry;
    char text[FILENAME_MAX];
    if (!*path ||
        snprintf(text, sizeof text, "%s%s*", path, path[kiln_os_folder_size(path)] ? "/" : "") >=
            FILENAME_MAX ||
        kiln_os_wide_path(text, &pattern)) {
        return true;
    }
    HANDLE search = FindFirstFileExW(pattern.text, FindExInfoBasic, &entry, FindExSearchNameMatch,
                                     NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE) {
        return true;
    }
    bool ok = true;
    do {
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, text, sizeof text, NULL, NULL);
        ok = visit(user, text);
    } while (ok && FindNextFileW(search, &entry));
    FindClose(search);
    return ok;
}

/* Inputs are always read: no program could save over a file while it was mapped. */
const char *kiln_os_map(const kiln_os_input *input, const char *path)
{
    (void)input, (void)path;
    return NULL;
}

void kiln_os_allow_mapping(void (*on_change)(const char *path))
{
    (void)on_change;
}

void kiln_os_unmap(const char *data)
{
    (void)data;
}

void kiln_os_evict(const char *data, size_t size)
{
    (void)data, (void)size;
}
