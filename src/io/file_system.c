#include "io/file_system.h"

#include "base/os/os.h"

#include <errno.h>

enum { MAX_PATH_SIZE = 4096 };

kiln_span kiln_normalize_path(char *path, size_t size)
{
    size_t root = size && path[0] == '/';
    size_t kept = root;
    size_t depth = 0;
    for (kiln_span rest = {path, size}; rest.size;) {
        kiln_span name = kiln_take_until(&rest, '/');
        bool is_parent = kiln_span_is(name, "..");
        if (is_parent && depth) {
            depth--;
            kept = kiln_path_folder((kiln_span){path, kept}).size;
            kept -= kept > root;
        } else if (name.size && !kiln_span_is(name, ".")) {
            depth += !is_parent;
            if (kept > root) {
                path[kept++] = '/';
            }
            memmove(path + kept, name.data, name.size);
            kept += name.size;
        }
    }
    return (kiln_span){path, kept};
}

/* Callbacks get every path in one spelling. Returns false if the path is too long. */
static bool normalize_into(const char *path, char out[MAX_PATH_SIZE])
{
    size_t size = strlen(path);
    if (size >= MAX_PATH_SIZE) {
        return false;
    }
    memcpy(out, path, size + 1);
    out[kiln_normalize_path(out, size).size] = '\0';
    return true;
}

bool kiln_fs_is_file(const kiln_file_callbacks *files, const char *path)
{
    if (!files) {
        return kiln_os_is_file(path);
    }
    char normal[MAX_PATH_SIZE];
    size_t size = 0;
    return normalize_into(path, normal) && files->stat(files->user, normal, &size);
}

typedef struct folder_visit {
    bool (*visit)(void *user, const char *name);
    void *user;
    bool ok;
} folder_visit;

static void visit_entry(void *listing, const char *name)
{
    folder_visit *self = listing;
    self->ok = self->ok && self->visit(self->user, name);
}

bool kiln_fs_list_folder(const kiln_file_callbacks *files, const char *path,
                         bool (*visit)(void *user, const char *name), void *user)
{
    if (!files) {
        return kiln_os_list_folder(path, visit, user);
    }
    char normal[MAX_PATH_SIZE];
    folder_visit listing = {visit, user, true};
    if (files->list && normalize_into(path, normal)) {
        files->list(files->user, normal, visit_entry, &listing);
    }
    return listing.ok;
}

static bool stop_at_first(void *user, const char *name)
{
    (void)user;
    (void)name;
    return false;
}

bool kiln_fs_is_folder(const kiln_file_callbacks *files, const char *path)
{
    if (!files) {
        return kiln_os_is_folder(path);
    }
    return !files->list || !kiln_fs_list_folder(files, path, stop_at_first, NULL);
}

bool kiln_fs_is_inside(const kiln_file_callbacks *files, const char *path, const char *folder)
{
    if (!files) {
        return kiln_os_is_inside(path, folder);
    }
    char inner[MAX_PATH_SIZE];
    char outer[MAX_PATH_SIZE];
    if (!normalize_into(path, inner) || !normalize_into(folder, outer) ||
        (inner[0] == '/') != (outer[0] == '/') || !kiln_span_starts(kiln_span_of(inner), outer)) {
        return false;
    }
    size_t size = strlen(outer);
    kiln_span rest = kiln_span_of(inner + size);
    if (size && outer[size - 1] != '/' && kiln_take_until(&rest, '/').size) {
        return false; /* "pack-two" is not in "pack" */
    }
    return !kiln_span_is(kiln_take_until(&rest, '/'), "..");
}

bool kiln_fs_same_file(const kiln_file_callbacks *files, const char *a, const char *b)
{
    if (!files) {
        return kiln_os_same_file(a, b);
    }
    char first[MAX_PATH_SIZE];
    char second[MAX_PATH_SIZE];
    return normalize_into(a, first) && normalize_into(b, second) && strcmp(first, second) == 0;
}

int kiln_fs_open(const kiln_file_callbacks *files, kiln_context *ctx, const char *path,
                 bool regular_only, kiln_input *out)
{
    if (!files) {
        return kiln_input_open(ctx, path, regular_only, out);
    }
    char normal[MAX_PATH_SIZE];
    size_t size = 0;
    *out = (kiln_input){0};
    if (!normalize_into(path, normal) || !files->stat(files->user, normal, &size)) {
        return ENOENT;
    }
    char *data = kiln_alloc(&ctx->scratch, size ? size : 1, 1);
    if (!data) {
        return ENOMEM;
    }
    if (!files->read(files->user, normal, data, size)) {
        kiln_release(&ctx->scratch, data, size);
        return EIO;
    }
    out->bytes = (kiln_span){data, size};
    return 0;
}
