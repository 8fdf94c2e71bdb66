#include "base/os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

/* Where a path leads once its links are followed. */
typedef struct link_target {
    char path[FILENAME_MAX];
    int descriptor; /* not negative if the path names one of the process's open files */
} link_target;

static int descriptor_named_by(const char *path)
{
    char folder[FILENAME_MAX];
    size_t size = kiln_os_folder_size(path);
    size_t digits = strspn(path + size, "0123456789");
    if (!digits || digits > 9 || path[size + digits]) {
        return -1;
    }
    snprintf(folder, sizeof folder, "%.*s.", (int)size, path);
    bool is_open_file =
        kiln_os_same_file(folder, "/dev/fd") || kiln_os_same_file(folder, "/proc/self/fd");
    return is_open_file ? (int)strtol(path + size, NULL, 10) : -1;
}

/* Unlike realpath(), this reaches a file that does not exist yet, and stops at a descriptor. */
static int follow_links(const char *path, link_target *out)
{
    char next[FILENAME_MAX];
    out->descriptor = -1;
    if (snprintf(out->path, sizeof out->path, "%s", path) >= (int)sizeof out->path) {
        return ENAMETOOLONG;
    }
    for (int i = 0; i < MAX_LINKS; i++) {
        out->descriptor = descriptor_named_by(out->path);
        ssize_t size = out->descriptor < 0 ? readlink(out->path, next, sizeof next) : -1;
        if (size <= 0) {
            return 0;
        }
        size_t kept = next[0] == '/' ? 0 : kiln_os_folder_size(out->path);
        if (kept + (size_t)size >= sizeof out->path) {
            return ENAMETOOLONG;
        }
        memcpy(out->path + kept, next, (size_t)size);
        out->path[kept + (size_t)size] = '\0';
    }
    return ELOOP;
}

bool kiln_os_is_stream_target(const char *path)
{
    link_target target;
    return kiln_os_is_special(path) || (!follow_links(path, &target) && target.descriptor >= 0);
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
           (strcmp(a + kiln_os_folder_size(a), b + kiln_os_folder_size(b)) == 0 &&
            kiln_os_same_file(folders[0], folders[1]));
}

int kiln_os_make_folders_for(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash || slash == path) {
        return 0;
    }
    char *folder = strndup(path, (size_t)(slash - path));
    int failure = folder ? 0 : ENOMEM;
    if (folder && !kiln_os_is_folder(folder)) {
        failure = kiln_os_make_folders_for(folder);
        if (!failure && mkdir(folder, 0777) != 0 && errno != EEXIST) {
            failure = errno;
        }
    }
    free(folder);
    return failure;
}

/* Takes over the descriptor, which is -1 if opening failed. */
static int open_stream(int descriptor, FILE **out)
{
    *out = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    int failure = *out ? 0 : errno;
    if (!*out && descriptor >= 0) {
        close(descriptor);
    }
    return failure;
}

int kiln_os_create(const char *path, bool is_exclusive, FILE **out)
{
    link_target target;
    if (!is_exclusive && !follow_links(path, &target) && target.descriptor >= 0) {
        /* Opening the path again would truncate a log that the shell opened for appending. */
        return open_stream(fcntl(target.descriptor, F_DUPFD_CLOEXEC, 0), out);
    }
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY | (is_exclusive ? O_EXCL : O_TRUNC);
    return open_stream(open(path, flags, KILN_OS_FILE_MODE), out);
}

void kiln_os_remove(const char *path)
{
    unlink(path);
}

int kiln_os_output_open(const char *path, kiln_os_output *out)
{
    *out = (kiln_os_output){0};
    link_target target;
    int failure = follow_links(path, &target);
    if (failure) {
        return failure;
    }
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    bool is_direct = target.descriptor >= 0 || (exists && !S_ISREG(existing.st_mode));
    out->target = strdup(is_direct ? path : target.path);
    if (!out->target) {
        return ENOMEM;
    }
    if (is_direct) {
        return kiln_os_create(path, false, &out->stream);
    }
    if (exists && access(path, W_OK) != 0) {
        return errno;
    }
    int descriptor = kiln_os_temporary_open(out->target, &out->temporary);
    if (descriptor >= 0 && exists) {
        fchmod(descriptor, existing.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    return open_stream(descriptor, &out->stream);
}

const char *kiln_os_output_path(const kiln_os_output *output)
{
    return output->temporary ? output->temporary->path : output->target;
}

void kiln_os_output_expect(kiln_os_output *output, size_t size)
{
    /* Only a hint: a disk that is too full also fails the writes that follow. */
#ifdef FALLOC_FL_KEEP_SIZE
    if (output->temporary) {
        fallocate(fileno(output->stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
    }
#else
    (void)output, (void)size;
#endif
}

int kiln_os_output_close(kiln_os_output *output)
{
    int failure = fflush(output->stream) == 0 ? 0 : errno;
    if (!failure && output->temporary) {
        failure = kiln_os_temporary_name(output->temporary, fileno(output->stream));
    }
    if (fclose(output->stream) != 0 && !failure) {
        failure = errno;
    }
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
