#include "base/os/os.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { TEMPORARY_NAME_SIZE = 64, NAME_ATTEMPTS = 100000, DEFAULT_MODE = 0666 };

static size_t folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

static void set_temporary_name(kiln_os_output *output, unsigned attempt)
{
    snprintf(output->temporary + folder_length(output->target), TEMPORARY_NAME_SIZE,
             ".meshkiln-%ld-%lx-%u.tmp", (long)getpid(), (unsigned long)(uintptr_t)output->target,
             attempt);
}

/* A file without a name leaves nothing behind when the process is killed. */
static int open_unnamed(kiln_os_output *output)
{
    if (access("/proc/self/fd", X_OK) != 0) {
        return -1;
    }
    memcpy(output->temporary + folder_length(output->target), ".", sizeof ".");
    return open(output->temporary, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFAULT_MODE);
}

/* Names the file behind `descriptor`, or creates one if that is negative. Returns its descriptor.
 */
static int claim_name(kiln_os_output *output, int descriptor)
{
    char link[TEMPORARY_NAME_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    for (unsigned attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        set_temporary_name(output, attempt);
        int result =
            descriptor < 0
                ? open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFAULT_MODE)
                : linkat(AT_FDCWD, link, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW);
        if (result >= 0) {
            output->has_name = true;
            return descriptor < 0 ? result : descriptor;
        }
        if (errno != EEXIST) {
            break;
        }
    }
    return -1;
}

bool kiln_os_same_target(const char *a, const char *b)
{
    const char *const paths[] = {a, b};
    char folders[2][FILENAME_MAX];
    for (size_t i = 0; i < 2; i++) {
        snprintf(folders[i], sizeof folders[i], "%.*s.", (int)folder_length(paths[i]), paths[i]);
    }
    return kiln_os_same_file(a, b) || (strcmp(a + folder_length(a), b + folder_length(b)) == 0 &&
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

int kiln_os_output_open(const char *path, kiln_os_output *out)
{
    *out = (kiln_os_output){0};
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && !S_ISREG(existing.st_mode)) {
        out->stream = fopen(path, "wbe");
        return out->stream ? 0 : errno;
    }
    if (exists && access(path, W_OK) != 0) {
        return errno;
    }
    /* Replace what a link points to, and keep the link. */
    out->target = exists ? realpath(path, NULL) : strdup(path);
    if (!out->target) {
        return errno;
    }
    out->temporary = malloc(folder_length(out->target) + TEMPORARY_NAME_SIZE);
    if (!out->temporary) {
        return ENOMEM;
    }
    memcpy(out->temporary, out->target, folder_length(out->target));

    int descriptor = open_unnamed(out);
    if (descriptor < 0) {
        descriptor = claim_name(out, -1);
    }
    if (descriptor < 0) {
        return errno;
    }
    if (exists) {
        fchmod(descriptor, existing.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
    }
    out->stream = fdopen(descriptor, "wb");
    if (!out->stream) {
        close(descriptor);
        return ENOMEM;
    }
    return 0;
}

void kiln_os_output_expect(kiln_os_output *output, size_t size)
{
    /* Only a hint: a disk that is too full also fails the writes that follow. */
    if (output->temporary) {
        fallocate(fileno(output->stream), FALLOC_FL_KEEP_SIZE, 0, (off_t)size);
    }
}

int kiln_os_output_close(kiln_os_output *output)
{
    int failure = fflush(output->stream) == 0 ? 0 : errno;
    if (!failure && output->temporary && !output->has_name &&
        claim_name(output, fileno(output->stream)) < 0) {
        failure = errno;
    }
    if (fclose(output->stream) != 0 && !failure) {
        failure = errno;
    }
    output->stream = NULL;
    return failure;
}

int kiln_os_output_commit(kiln_os_output *output)
{
    if (output->temporary && rename(output->temporary, output->target) != 0) {
        return errno;
    }
    output->has_name = false;
    return 0;
}

void kiln_os_output_release(kiln_os_output *output)
{
    if (output->stream) {
        fclose(output->stream);
    }
    if (output->has_name) {
        unlink(output->temporary);
    }
    free(output->target);
    free(output->temporary);
    *output = (kiln_os_output){0};
}
