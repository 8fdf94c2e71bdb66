#include "base/os/win32.h"

#include <errno.h>
#include <stdlib.h>

bool kiln_os_is_stream_target(const char *path)
{
    return kiln_os_is_special(path);
}

bool kiln_os_same_target(const char *a, const char *b)
{
    const char *const paths[] = {a, b};
    char folders[2][FILENAME_MAX];
    for (size_t i = 0; i < 2; i++) {
        snprintf(folders[i], sizeof folders[i], "%.*s.", (int)kiln_os_folder_size(paths[i]),
                 paths[i]);
    }
    return kiln_os_same_file(a, b) ||
           (kiln_os_compare_names(a + kiln_os_folder_size(a), b + kiln_os_folder_size(b)) == 0 &&
            kiln_os_same_file(folders[0], folders[1]));
}

int kiln_os_make_folders_for(const char *path)
{
    char folder[FILENAME_MAX];
    size_t size = kiln_os_folder_size(path);
    if (snprintf(folder, sizeof folder, "%.*s", (int)size, path) >= FILENAME_MAX) {
        return ENAMETOOLONG;
    }
    if (!size || kiln_os_is_folder(folder) || kiln_os_is_special(path)) {
        return 0;
    }
    if (folder[size - 1] == ':' || size == kiln_os_drive_size(folder) + 1) {
        return ENOENT; /* there is no such drive */
    }
    folder[size - 1] = '\0';
    kiln_os_wide wide;
    int failure = kiln_os_make_folders_for(folder);
    failure = failure ? failure : kiln_os_wide_path(folder, &wide);
    if (!failure && !CreateDirectoryW(wide.text, NULL)) {
        failure = kiln_os_last_error();
    }
    return failure == EEXIST ? 0 : failure;
}

int kiln_os_create(const char *path, bool is_exclusive, FILE **out)
{
    kiln_os_wide wide;
    *out = NULL;
    int failure = kiln_os_wide_path(path, &wide);
    if (failure) {
        return failure;
    }
    DWORD disposition = is_exclusive ? CREATE_NEW : CREATE_ALWAYS;
    HANDLE file = CreateFileW(wide.text, GENERIC_WRITE, KILN_OS_SHARE_ALL, NULL,
                              kiln_os_is_device(&wide) ? OPEN_EXISTING : disposition, 0, NULL);
    return kiln_os_stream_of(file, "wb", out);
}

void kiln_os_remove(const char *path)
{
    kiln_os_wide wide;
    if (!kiln_os_wide_path(path, &wide)) {
        DeleteFileW(wide.text);
    }
}

int kiln_os_output_open(const char *path, kiln_os_output *out)
{
    kiln_os_wide wide;
    *out = (kiln_os_output){0};
    int failure = kiln_os_wide_path(path, &wide);
    if (failure) {
        return failure;
    }
    out->target = kiln_os_real_path(path);
    out->target = out->target ? out->target : strdup(path);
    if (!out->target) {
        return ENOMEM;
    }
    if (kiln_os_is_device(&wide)) {
        return kiln_os_create(path, false, &out->stream);
    }
    DWORD attributes = GetFileAttributesW(wide.text);
    if (attributes != INVALID_FILE_ATTRIBUTES &&
        attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY)) {
        return attributes & FILE_ATTRIBUTE_DIRECTORY ? EISDIR : EACCES;
    }
    return kiln_os_temporary_open(out->target, &out->temporary, &out->stream);
}

const char *kiln_os_output_path(const kiln_os_output *output)
{
    return output->temporary ? output->temporary->path : output->target;
}

void kiln_os_output_expect(kiln_os_output *output, size_t size)
{
    /* Only a hint: a disk that is too full also fails the writes that follow. */
    FILE_ALLOCATION_INFO allocation = {.AllocationSize.QuadPart = (LONGLONG)size};
    if (output->temporary && _ftelli64(output->stream) == 0) {
        SetFileInformationByHandle(kiln_os_handle_of(output->stream), FileAllocationInfo,
                                   &allocation, sizeof allocation);
    }
}

int kiln_os_output_close(kiln_os_output *output)
{
    int failure = fclose(output->stream) == 0 ? 0 : errno;
    output->stream = NULL;
    return failure;
}

int kiln_os_output_commit(kiln_os_output *output)
{
    return output->temporary ? kiln_os_temporary_rename(output->temporary, output->target) : 0;
}

void kiln_os_output_release(kiln_os_output *output)
{
    if (output->stream) {
        fclose(output->stream);
    }
    kiln_os_temporary_release(output->temporary);
    free(output->target);
    *output = (kiln_os_output){0};
}
