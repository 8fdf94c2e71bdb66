/* Reading a ZIP archive that lies in memory. Entries are never written to disk. */
#ifndef KILN_IO_ZIP_H
#define KILN_IO_ZIP_H

#include "base/context.h"

typedef struct kiln_zip_entry {
    const char *path; /* with forward slashes */
    uint64_t size;
    uint64_t packed_size;
    uint64_t directory_offset;
    uint64_t number;
} kiln_zip_entry;

/* Must not move while it is open. */
typedef struct kiln_zip {
    kiln_span bytes;
    size_t position;
    uint64_t packed_size;   /* of all entries */
    uint64_t unpacked_size; /* of those read so far */
    void *zip;
    KILN_LIST(kiln_zip_entry) entries; /* without folders */
} kiln_zip;

bool kiln_is_zip(kiln_span bytes);
bool kiln_zip_open(kiln_context *ctx, kiln_span bytes, kiln_zip *out);

/* Unpacks into scratch memory. All that is read may be 100 times the archive's size, or a 256th of
 * the memory limit if that is more. */
bool kiln_zip_read(kiln_context *ctx, kiln_zip *archive, size_t index, kiln_span *out);

/* A zeroed archive may be closed too. */
void kiln_zip_close(kiln_zip *archive);

#endif
