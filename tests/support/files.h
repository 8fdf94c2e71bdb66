/* Files in the test's own folder, and the project's inputs. */
#ifndef KILN_TESTS_FILES_H
#define KILN_TESTS_FILES_H

#include "support/harness.h"

/* `data` is followed by a zero, so it is also a string. */
typedef struct blob {
    const char *data;
    size_t size;
} blob;

blob blob_of(const char *text);

/* UTF-8 text in an encoding that iconv knows. For a byte order mark, start it with "\uFEFF". */
blob encoded(const char *text, const char *encoding);

/* These make the folders that the path needs, and return the path. */
const char *write_blob(const char *path, blob content);
const char *write_text(const char *path, const char *text);

blob read_blob(const char *path);
const char *read_text(const char *path);
bool file_exists(const char *path);

/* The sorted names in a folder, hidden ones too, with a space between them. */
const char *list_folder(const char *path);

#define expect_same_bytes(a, b) expect_same_bytes_at(HERE, a, b)
void expect_same_bytes_at(source_line where, blob a, blob b);

/* A file of tests/cases. */
const char *case_path(const char *name);

/* A file of ../shared/corpus, which is no part of the repository. Without it, skips the test. */
const char *corpus_path(const char *name);

#endif
