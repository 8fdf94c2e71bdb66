#include "base/input.h"

#include "base/os/os.h"

#include <errno.h>

/* Below this size, a read costs less than setting up a mapping. */
enum { SMALLEST_MAPPED = 256 << 10, READ_SIZE = 64 << 10 };

static int read_stream(kiln_context *ctx, FILE *stream, size_t expected_size, kiln_input *out)
{
    KILN_LIST(char) bytes = {0};
    *out = (kiln_input){0};
    for (size_t wanted = expected_size + 1; !feof(stream); wanted = READ_SIZE) {
        if (!KILN_RESERVE(&ctx->scratch, &bytes, wanted)) {
            return ENOMEM;
        }
        if (!kiln_check_cancel(ctx)) {
            return ECANCELED;
        }
        errno = 0;
        bytes.count += fread(bytes.items + bytes.count, 1, bytes.capacity - bytes.count, stream);
        if (ferror(stream)) {
            return errno ? errno : EIO;
        }
    }
    out->bytes = (kiln_span){bytes.items ? bytes.items : "", bytes.count};
    return 0;
}

static int read_unchanged(kiln_context *ctx, const char *name, FILE *stream, size_t expected_size,
                          kiln_input *out)
{
    kiln_os_state before = kiln_os_state_of_stream(stream);
    int failure = read_stream(ctx, stream, expected_size, out);
    kiln_os_state after = kiln_os_state_of_stream(stream);
    if (!failure && (after.size != before.size || after.modified != before.modified)) {
        kiln_input_close(ctx, out);
        kiln_set_error(ctx, KILN_ERROR_IO, kiln_in_file(name), KILN_CHANGED_MESSAGE);
        return EAGAIN;
    }
    return failure;
}

int kiln_input_read(kiln_context *ctx, FILE *stream, size_t expected_size, kiln_input *out)
{
    return read_unchanged(ctx, ctx->name, stream, expected_size, out);
}

int kiln_input_open(kiln_context *ctx, const char *path, bool regular_only, kiln_input *out)
{
    kiln_os_input file;
    *out = (kiln_input){0};
    int failure = kiln_os_open(path, regular_only, &file);
    if (failure) {
        return failure;
    }
    const char *mapping = file.size >= SMALLEST_MAPPED ? kiln_os_map(&file, path) : NULL;
    if (mapping) {
        *out = (kiln_input){{mapping, file.size}, true};
    } else {
        failure = read_unchanged(ctx, path, file.stream, file.size, out);
    }
    fclose(file.stream);
    return failure;
}

void kiln_input_close(kiln_context *ctx, kiln_input *input)
{
    if (input->mapped) {
        kiln_os_unmap(input->bytes.data);
    } else {
        kiln_release(&ctx->scratch, (char *)input->bytes.data, input->bytes.size);
    }
    *input = (kiln_input){0};
}

void kiln_input_evict(kiln_span bytes)
{
    kiln_os_evict(bytes.data, bytes.size);
}
