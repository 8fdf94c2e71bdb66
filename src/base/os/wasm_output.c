/* Outputs. The host keeps the temporary files, by their targets' paths. */
#include "base/os/wasm.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

static const char *folder_of(const char *path, char out[FILENAME_MAX])
{
    snprintf(out, FILENAME_MAX, "%.*s.", (int)folder_size(path), path);
    return out;
}

bool kiln_os_same_target(const char *a, const char *b)
{
    char folders[2][FILENAME_MAX];
    return kiln_os_same_file(a, b) ||
           (strcmp(a + folder_size(a), b + folder_size(b)) == 0 &&
            kiln_os_same_file(folder_of(a, folders[0]), folder_of(b, folders[1])));
}

bool kiln_os_is_stream_target(const char *path)
{
    return kiln_os_is_special(path);
}

int kiln_os_output_open(const char *path, kiln_os_output *out)
{
    *out = (kiln_os_output){.target = strdup(path)};
    int descriptor = -1;
    int failure = out->target ? kiln_host_create(path, &descriptor) : ENOMEM;
    if (failure) {
        return failure;
    }
    out->stream = fdopen(descriptor, "wb");
    if (!out->stream) {
        close(descriptor);
    }
    return out->stream ? 0 : ENOMEM;
}

void kiln_os_output_expect(kiln_os_output *output, size_t size)
{
    (void)output;
    (void)size;
}

int kiln_os_output_close(kiln_os_output *output)
{
    int failure = fclose(output->stream) == 0 ? 0 : errno;
    output->stream = NULL;
    return failure;
}

int kiln_os_output_commit(kiln_os_output *output)
{
    return kiln_host_commit(output->target);
}

void kiln_os_output_release(kiln_os_output *output)
{
    if (output->stream) {
        fclose(output->stream);
    }
    if (output->target) {
        kiln_host_release(output->target);
    }
    free(output->target);
    *output = (kiln_os_output){0};
}

/* The host does this when it creates a temporary file. */
void kiln_os_remove_stale_temporaries(const char *path, bool only_if_small)
{
    (void)path;
    (void)only_if_small;
}
