#include "world/paths.h"

#include "base/os/conventions.h"
#include "base/output.h"

#include <meshkiln/io.h>

#include <stdlib.h>

const char *plain_path(const char *typed, char out[FILENAME_MAX])
{
    kiln_span path = kiln_span_trim(kiln_span_of(typed));
    if (path.size > 1 && strchr("\"'", path.data[0]) && path.data[path.size - 1] == path.data[0]) {
        path = (kiln_span){path.data + 1, path.size - 2};
    }
    const char *home = kiln_span_starts(path, "~/") ? kiln_os_get_env("HOME") : NULL;
    path = kiln_span_from(path, home != NULL);
    snprintf(out, FILENAME_MAX, "%s%.*s", home ? home : "", (int)path.size, path.data);
    return out;
}

typedef struct name_search {
    folder_listing *listing;
    const char *folder;
    const char *start;
} name_search;

static bool add_name(void *user, const char *name)
{
    const name_search *search = user;
    char path[2 * FILENAME_MAX];
    if (!kiln_span_starts_nocase(kiln_span_of(name), search->start) ||
        (*name == '.' && *search->start != '.')) {
        return true;
    }
    snprintf(path, sizeof path, "%s%s", search->folder, name);
    const bool is_folder = kiln_os_is_folder(path);
    const kiln_format_info *format = kiln_get_format_info(kiln_format_from_path(name));
    if (!is_folder && !(format && format->readable)) {
        return true;
    }
    const char *copy =
        kiln_format_text(&search->listing->arena, "%s%s", name, is_folder ? "/" : "");
    return copy && KILN_APPEND(&search->listing->arena, &search->listing->names, copy);
}

static int folders_first(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    const int order = (b[strlen(b) - 1] == '/') - (a[strlen(a) - 1] == '/');
    while (*a && kiln_lower(*a) == kiln_lower(*b)) {
        a++;
        b++;
    }
    return order ? order : (unsigned char)kiln_lower(*a) - (unsigned char)kiln_lower(*b);
}

void free_listing(folder_listing *listing)
{
    kiln_arena_free(&listing->arena);
    *listing = (folder_listing){0};
}

void list_completions(folder_listing *listing, const char *typed)
{
    char path[FILENAME_MAX];
    if (listing->typed && strcmp(listing->typed, typed) == 0) {
        return;
    }
    free_listing(listing);
    listing->budget.limit = SIZE_MAX;
    listing->arena.budget = &listing->budget;
    listing->typed = kiln_span_copy(&listing->arena, kiln_span_of(typed));
    const kiln_span whole = kiln_span_of(plain_path(typed, path));
    name_search search = {listing, kiln_span_copy(&listing->arena, kiln_path_folder(whole)),
                          kiln_path_file_name(whole).data};
    if (search.folder) {
        kiln_os_list_folder(*search.folder ? search.folder : ".", add_name, &search);
    }
    if (listing->names.count) {
        qsort((void *)listing->names.items, listing->names.count, sizeof(char *), folders_first);
    }
}

void choose_completion(char *typed, size_t size, const char *name)
{
    size_t kept = kiln_path_folder(kiln_span_of(typed)).size;
    const kiln_span last = kiln_path_file_name((kiln_span){typed, kept - (kept > 0)});
    const bool is_root = kept == kiln_os_drive_size(typed) + 1;
    if (strcmp(name, "../") == 0 && kept && (is_root || !kiln_is_among(last, ". .. ~"))) {
        kept = is_root ? kept : (size_t)(last.data - typed);
        name = "";
    }
    snprintf(typed + kept, size - kept, "%s", name);
}

void complete_path(char *typed, size_t size)
{
    folder_listing listing = {0};
    list_completions(&listing, typed);
    const char *const *names = listing.names.items;
    size_t common = listing.names.count ? strlen(names[0]) : 0;
    for (size_t i = 1; i < listing.names.count; i++) {
        size_t length = 0;
        while (length < common && kiln_lower(names[0][length]) == kiln_lower(names[i][length])) {
            length++;
        }
        common = length;
    }
    while (common && (names[0][common] & 0xC0) == 0x80) {
        common--; /* to the start of a UTF-8 character */
    }
    const char *start =
        common ? kiln_span_copy(&listing.arena, (kiln_span){names[0], common}) : NULL;
    if (start) {
        choose_completion(typed, size, start);
    }
    free_listing(&listing);
}

static bool find_recent_list(char out[FILENAME_MAX])
{
    const char *state = kiln_os_get_env("XDG_STATE_HOME");
    const char *home = kiln_os_get_env("HOME");
    bool has_state = state && *state;
    if (has_state || home) {
        snprintf(out, FILENAME_MAX, "%s%s/meshkiln/recent", has_state ? state : home,
                 has_state ? "" : "/.local/state");
    }
    return has_state || home;
}

void read_recent_files(recent_files *out)
{
    char list[FILENAME_MAX];
    kiln_os_input file;
    out->count = 0;
    if (!find_recent_list(list) || kiln_os_open(list, true, &file) != 0) {
        return;
    }
    while (out->count < MAX_RECENT_FILES &&
           fgets(out->paths[out->count], FILENAME_MAX, file.stream)) {
        char *path = out->paths[out->count];
        path[strcspn(path, "\n")] = '\0';
        out->count += kiln_os_is_file(path);
    }
    fclose(file.stream);
}

/* The list is a convenience, so a failure to write it is not reported. */
static void write_recent_files(const recent_files *recent)
{
    char list[FILENAME_MAX];
    if (!find_recent_list(list) || kiln_os_make_folders_for(list) != 0) {
        return;
    }
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_context ctx;
    kiln_context_start(&ctx, list, kiln_limits_with_defaults(&(kiln_limits){0}), &budget);
    kiln_buffer text = {.arena = &ctx.scratch};
    for (size_t i = 0; i < recent->count; i++) {
        kiln_put_text(&text, recent->paths[i]);
        kiln_put_char(&text, '\n');
    }
    kiln_output out = {.ctx = &ctx, .path = list};
    bool ok = !text.failed && kiln_output_file_of(&out, NULL, kiln_buffer_span(&text)) &&
              kiln_output_commit(&out);
    kiln_output_release(&out);
    kiln_context_finish(&ctx, ok, NULL);
}

void add_recent_file(recent_files *recent, const char *path)
{
    char *real = kiln_os_is_file(path) ? kiln_os_real_path(path) : NULL;
    if (!real) {
        return;
    }
    read_recent_files(recent); /* another window may have added to it */
    size_t old = 0;
    while (old < recent->count && old < MAX_RECENT_FILES - 1 &&
           strcmp(recent->paths[old], real) != 0) {
        old++;
    }
    recent->count += old == recent->count;
    memmove(recent->paths + 1, recent->paths, old * sizeof *recent->paths);
    snprintf(recent->paths[0], FILENAME_MAX, "%s", real);
    free(real);
    write_recent_files(recent);
}
