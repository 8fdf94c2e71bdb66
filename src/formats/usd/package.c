/* A USDZ package: a ZIP archive without compression, whose files start at multiples of 64 bytes. */
#include "formats/usd/exporter.h"

#include <libdeflate.h>

enum { ALIGNMENT = 64, LOCAL_HEADER_SIZE = 30, EXTRA_HEADER_SIZE = 4, PADDING_FIELD = 0x1986 };

typedef struct package_writer {
    kiln_output *out;
    kiln_buffer directory;
    uint64_t offset, count;
} package_writer;

static void put_uint(kiln_buffer *buffer, uint64_t value, size_t size)
{
    kiln_put_bytes(buffer, &value, size);
}

/* The part that both of a file's headers have. Every file is dated 1 January 1980. */
static void put_description(kiln_buffer *header, uint32_t checksum, size_t size, const char *name)
{
    put_uint(header, 10, 8); /* version 1.0, no flags, no compression, midnight */
    put_uint(header, 0x21, 2);
    put_uint(header, checksum, 4);
    put_uint(header, size, 4);
    put_uint(header, size, 4);
    put_uint(header, strlen(name), 2);
}

static bool add_file(package_writer *w, const char *name, kiln_span bytes)
{
    static const char zeros[ALIGNMENT] = {0};
    kiln_buffer header = {.arena = w->directory.arena};
    uint32_t checksum = libdeflate_crc32(0, bytes.data, bytes.size);
    uint64_t unpadded = w->offset + LOCAL_HEADER_SIZE + strlen(name) + EXTRA_HEADER_SIZE;
    size_t padding = (ALIGNMENT - unpadded % ALIGNMENT) % ALIGNMENT;
    if (unpadded + padding + bytes.size >= UINT32_MAX || w->count == UINT16_MAX - 1) {
        return kiln_fail(w->out->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(w->out->ctx->name),
                         "a USDZ package holds at most 4 GiB in 65,534 files");
    }
    kiln_put_text(&header, "PK\3\4");
    put_description(&header, checksum, bytes.size, name);
    put_uint(&header, EXTRA_HEADER_SIZE + padding, 2);
    kiln_put_text(&header, name);
    put_uint(&header, PADDING_FIELD, 2);
    put_uint(&header, padding, 2);
    kiln_put_bytes(&header, zeros, padding);

    kiln_put_text(&w->directory, "PK\1\2");
    put_uint(&w->directory, 10, 2);
    put_description(&w->directory, checksum, bytes.size, name);
    kiln_put_bytes(&w->directory, zeros, 12); /* no extra field, comment or attributes */
    put_uint(&w->directory, w->offset, 4);
    kiln_put_text(&w->directory, name);
    w->offset = unpadded + padding + bytes.size;
    w->count++;
    return kiln_output_drain(w->out, &header, true) &&
           kiln_output_write(w->out, bytes.data, bytes.size);
}

bool kiln_usd_write_package(usd_exporter *e, kiln_span layer)
{
    package_writer w = {e->writer->out, .directory.arena = &e->ctx->scratch};
    bool ok = kiln_output_begin(w.out, NULL, 0) && add_file(&w, "model.usdc", layer);
    for (size_t i = 0; ok && i < 2 * (size_t)e->scene->image_count; i++) {
        ok = !e->images[i].name || add_file(&w, e->images[i].name, e->images[i].bytes);
    }
    size_t size = w.directory.bytes.count;
    kiln_put_text(&w.directory, "PK\5\6");
    put_uint(&w.directory, 0, 4);
    put_uint(&w.directory, w.count, 2);
    put_uint(&w.directory, w.count, 2);
    put_uint(&w.directory, size, 4);
    put_uint(&w.directory, w.offset, 4);
    put_uint(&w.directory, 0, 2);
    return ok && kiln_output_drain(w.out, &w.directory, true) && kiln_output_end(w.out);
}
