#include "base/os/posix.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

int kiln_os_open(const char *path, bool regular_only, kiln_os_input *out)
{
    *out = (kiln_os_input){0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (regular_only ? O_NONBLOCK : 0));
    if (descriptor < 0) {
        return errno;
    }
    struct stat info;
    int failure = 0;
    if (fstat(descriptor, &info) != 0) {
        failure = errno;
    } else if (S_ISDIR(info.st_mode)) {
        failure = EISDIR;
    } else if (regular_only && !S_ISREG(info.st_mode)) {
        failure = EINVAL;
    } else {
        out->is_regular = S_ISREG(info.st_mode);
        out->size = out->is_regular ? (size_t)info.st_size : 0;
        out->stream = fdopen(descriptor, "rb");
        failure = out->stream ? 0 : ENOMEM;
    }
    if (failure) {
        close(descriptor);
    }
    return failure;
}

bool kiln_os_is_file(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool kiln_os_is_folder(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool kiln_os_is_special(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && !S_ISREG(info.st_mode) && !S_ISDIR(info.st_mode);
}

bool kiln_os_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && (S_ISREG(first.st_mode) || S_ISDIR(first.st_mode)) &&
           stat(b, &second) == 0 && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

char *kiln_os_real_path(const char *path)
{
    return realpath(path, NULL);
}

int kiln_os_check_readable(const char *path)
{
    return access(path, kiln_os_is_folder(path) ? R_OK | X_OK : R_OK) == 0 ? 0 : errno;
}

static kiln_os_state state_from(const struct stat *file)
{
    /* Unsigned, since a file may have any date. */
    uint64_t modified =
        (uint64_t)file->st_mtim.tv_sec * 1000000000U + (uint64_t)file->st_mtim.tv_nsec;
    return (kiln_os_state){file->st_size, (int64_t)modified};
}

kiln_os_state kiln_os_state_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? state_from(&file) : (kiln_os_state){.size = -1};
}

kiln_os_state kiln_os_state_of_descriptor(int descriptor)
{
    struct stat file;
    bool is_regular = descriptor >= 0 && fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode);
    return is_regular ? state_from(&file) : (kiln_os_state){.size = -1};
}

kiln_os_state kiln_os_state_of_stream(FILE *stream)
{
    return kiln_os_state_of_descriptor(fileno(stream));
}

bool kiln_os_list_folder(const char *path, bool (*visit)(void *user, const char *name), void *user)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return true;
    }
    bool ok = true;
    for (const struct dirent *entry = readdir(folder); ok && entry; entry = readdir(folder)) {
        ok = visit(user, entry->d_name);
    }
    closedir(folder);
    return ok;
}

bool kiln_os_expand(const char *pattern, bool (*visit)(void *user, const char *path), void *user)
{
    glob_t found = {0};
    bool ok = glob(pattern, 0, NULL, &found) != GLOB_NOSPACE;
    for (size_t i = 0; ok && i < found.gl_pathc; i++) {
        ok = visit(user, found.gl_pathv[i]);
    }
    globfree(&found);
    return ok;
}

bool kiln_os_matches(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}
