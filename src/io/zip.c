#include "io/zip.h"

#include "base/sizes.h"

#include <minizip/unzip.h>

enum { MAX_PATH_SIZE = 4096, DEFLATE_BEST_RATIO = 1032, READ_SIZE = 1 << 24 };

/* Models shrink 3 to 30 times, and parsed text can take 20 times the memory of its bytes. */
enum { PLAUSIBLE_RATIO = 100, MEMORY_DIVISOR = 256 };

static voidpf open_memory(voidpf archive, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return archive;
}

static uLong read_memory(voidpf user, voidpf stream, void *out, uLong size)
{
    (void)stream;
    kiln_zip *archive = user;
    size_t left = archive->bytes.size - archive->position;
    size = size < left ? size : (uLong)left;
    memcpy(out, archive->bytes.data + archive->position, size);
    archive->position += size;
    return size;
}

static ZPOS64_T tell_memory(voidpf archive, voidpf stream)
{
    (void)stream;
    return ((kiln_zip *)archive)->position;
}

static long seek_memory(voidpf user, voidpf stream, ZPOS64_T offset, int origin)
{
    (void)stream;
    kiln_zip *archive = user;
    offset += origin == ZLIB_FILEFUNC_SEEK_CUR ? archive->position : 0;
    offset += origin == ZLIB_FILEFUNC_SEEK_END ? archive->bytes.size : 0;
    if (offset > archive->bytes.size) {
        return -1;
    }
    archive->position = (size_t)offset;
    return 0;
}

static int do_nothing(voidpf archive, voidpf stream)
{
    (void)archive;
    (void)stream;
    return 0;
}

bool kiln_is_zip(kiln_span bytes)
{
    return kiln_span_starts(bytes, "PK\3\4");
}

static bool fail_damaged(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERROR_TRUNCATED, kiln_in_file(ctx->name),
                     "the ZIP archive is cut short or damaged: its list of files cannot be read");
}

static bool list_entry(kiln_context *ctx, kiln_zip *archive)
{
    char path[MAX_PATH_SIZE] = "";
    unz_file_info64 info;
    unz64_file_pos position;
    if (unzGetCurrentFileInfo64(archive->zip, &info, path, sizeof path - 1, NULL, 0, NULL, 0) !=
            UNZ_OK ||
        unzGetFilePos64(archive->zip, &position) != UNZ_OK) {
        return fail_damaged(ctx);
    }
    if (!kiln_path_file_name(kiln_span_of(path)).size) {
        return true;
    }
    /* Entries that share their bytes would multiply what the archive can unpack to. */
    if (info.compressed_size > archive->bytes.size - archive->packed_size) {
        return fail_damaged(ctx);
    }
    archive->packed_size += info.compressed_size;
    kiln_zip_entry entry = {kiln_path_with_slashes(&ctx->scratch, kiln_span_of(path)),
                            info.uncompressed_size, info.compressed_size,
                            position.pos_in_zip_directory, position.num_of_file};
    return entry.path && KILN_APPEND(&ctx->scratch, &archive->entries, entry);
}

bool kiln_zip_open(kiln_context *ctx, kiln_span bytes, kiln_zip *out)
{
    *out = (kiln_zip){.bytes = bytes};
    zlib_filefunc64_def access = {open_memory, read_memory, NULL,       tell_memory,
                                  seek_memory, do_nothing,  do_nothing, out};
    out->zip = unzOpen2_64("", &access);
    int status = out->zip ? unzGoToFirstFile(out->zip) : UNZ_BADZIPFILE;
    for (; status == UNZ_OK; status = unzGoToNextFile(out->zip)) {
        if (!list_entry(ctx, out)) {
            return false;
        }
    }
    return status == UNZ_END_OF_LIST_OF_FILE || fail_damaged(ctx);
}

static bool unpack(void *zip, char *out, uint64_t size)
{
    if (unzOpenCurrentFile(zip) != UNZ_OK) {
        return false;
    }
    for (int got = 1; size && got > 0;) {
        got = unzReadCurrentFile(zip, out, size < READ_SIZE ? (unsigned)size : READ_SIZE);
        out += got > 0 ? got : 0;
        size -= got > 0 ? (unsigned)got : 0;
    }
    return unzCloseCurrentFile(zip) == UNZ_OK && !size; /* closing checks the CRC */
}

static bool check_inflation(kiln_context *ctx, kiln_zip *archive, const kiln_zip_entry *entry)
{
    archive->unpacked_size += entry->size;
    return archive->unpacked_size / PLAUSIBLE_RATIO <= archive->bytes.size ||
           archive->unpacked_size <= ctx->limits.memory / MEMORY_DIVISOR ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "with \"%.200s\", the archive unpacks to over %d times its size, and to over "
                     "a %dth of the memory limit of %zu MiB",
                     entry->path, PLAUSIBLE_RATIO, MEMORY_DIVISOR, ctx->limits.memory >> 20);
}

bool kiln_zip_read(kiln_context *ctx, kiln_zip *archive, size_t index, kiln_span *out)
{
    const kiln_zip_entry *entry = &archive->entries.items[index];
    bool plausible = entry->size / DEFLATE_BEST_RATIO <= entry->packed_size;
    if (plausible && !check_inflation(ctx, archive, entry)) {
        return false;
    }
    size_t size = kiln_saturated_size(entry->size);
    char *data = plausible ? kiln_alloc(&ctx->scratch, size, 1) : NULL;
    if (plausible && !data) {
        return false;
    }
    *out = (kiln_span){data, size};
    unz64_file_pos position = {entry->directory_offset, entry->number};
    return (data && unzGoToFilePos64(archive->zip, &position) == UNZ_OK &&
            unpack(archive->zip, data, entry->size)) ||
           kiln_fail(ctx, KILN_ERROR_MALFORMED, kiln_in_file(ctx->name),
                     "\"%.200s\" in the archive is damaged, encrypted, or packed with something "
                     "other than deflate",
                     entry->path);
}

void kiln_zip_close(kiln_zip *archive)
{
    if (archive->zip) {
        unzClose(archive->zip);
        archive->zip = NULL;
    }
}
