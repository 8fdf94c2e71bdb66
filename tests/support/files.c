#include "support/files.h"

#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define CORPUS_FOLDER PROJECT_FOLDER "/../shared/corpus"

blob blob_of(const char *text)
{
    return (blob){text, strlen(text)};
}

blob encoded(const char *text, const char *encoding)
{
    size_t left = strlen(text);
    size_t room = 2 * left + 2;
    char *in = (char *)text;
    char *start = allocate(room, 1);
    char *out = start;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    assert_int_equal(iconv(converter, &in, &left, &out, &room), 0);
    iconv_close(converter);
    return (blob){start, (size_t)(out - start)};
}

const char *write_blob(const char *path, blob content)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        mkdir(text_of("%.*s", (int)(slash - path), path), 0777);
    }
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file)) {
        fail_with("cannot write %s: %s", path, strerror(errno));
    }
    return path;
}

const char *write_text(const char *path, const char *text)
{
    return write_blob(path, blob_of(text));
}

blob read_blob(const char *path)
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 ? fopen(path, "rb") : NULL;
    if (!file) {
        fail_with("cannot read %s: %s", path, strerror(errno));
    }
    char *data = allocate((size_t)status.st_size + 1, 1);
    size_t size = fread(data, 1, (size_t)status.st_size, file);
    fclose(file);
    return (blob){data, size};
}

const char *read_text(const char *path)
{
    return read_blob(path).data;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *list_folder(const char *path)
{
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0) {
        fail_with("cannot list %s: %s", path, strerror(errno));
    }
    const char *names = "";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0) {
            names = text_of("%s%s%s", names, *names ? " " : "", name);
        }
        free(entries[i]);
    }
    free(entries);
    return names;
}

void expect_same_bytes_at(source_line where, blob a, blob b)
{
    if (a.size != b.size || memcmp(a.data, b.data, a.size) != 0) {
        fail_at(where, "%zu bytes differ from the %zu that they should equal", a.size, b.size);
    }
}

const char *case_path(const char *name)
{
    return text_of(PROJECT_FOLDER "/tests/cases/%s", name);
}

const char *corpus_path(const char *name)
{
    if (!file_exists(CORPUS_FOLDER)) {
        print_message("skipped: there is no %s\n", CORPUS_FOLDER);
        skip();
    }
    return text_of(CORPUS_FOLDER "/%s", name);
}
