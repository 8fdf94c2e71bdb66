/* Temporary files, named as in posix_temporary.c, so that machines can share a folder. */
#include "base/os/win32.h"

#include <errno.h>
#include <stdlib.h>

#define PREFIX ".meshkiln-"
#define SUFFIX ".tmp"

enum {
    NAME_SIZE = 64,
    NAME_ATTEMPTS = 100000,
    SMALL_FOLDER_ENTRIES = 2000,
    RENAME_ATTEMPTS = 20,
    RENAME_PAUSE_MILLISECONDS = 50
};

static const int64_t FOREIGN_LIFETIME = INT64_C(1000000000) * 24 * 60 * 60;

static kiln_os_temporary *files;

/* Ctrl-C is handled on a thread of its own, so a lock is enough to make it wait. */
static SRWLOCK list_lock = SRWLOCK_INIT;

void kiln_os_defer_interrupts(void)
{
    AcquireSRWLockExclusive(&list_lock);
}

void kiln_os_resume_interrupts(void)
{
    ReleaseSRWLockExclusive(&list_lock);
}

void kiln_os_remove_own_temporaries(void)
{
    kiln_os_defer_interrupts();
    for (const kiln_os_temporary *file = files; file; file = file->next) {
        kiln_os_remove(file->path);
    }
}

static void add_to_list(kiln_os_temporary *file)
{
    file->exists = true;
    file->next = files;
    if (files) {
        files->previous = file;
    }
    files = file;
}

static void remove_from_list(kiln_os_temporary *file)
{
    file->exists = false;
    *(file->previous ? &file->previous->next : &files) = file->next;
    if (file->next) {
        file->next->previous = file->previous;
    }
}

static char host_tag[sizeof "-h01234567-"];

static void compute_host_tag(void)
{
    wchar_t name[MAX_COMPUTERNAME_LENGTH + 1] = L"";
    GetComputerNameW(name, &(DWORD){MAX_COMPUTERNAME_LENGTH + 1});
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const wchar_t *c = name; *c; c++) {
        hash = (hash ^ *c) * 16777619U;
    }
    snprintf(host_tag, sizeof host_tag, "-h%08x-", (unsigned)hash);
}

static const char *own_host_tag(void)
{
    static atomic_bool is_computed;
    kiln_os_once(&is_computed, compute_host_tag);
    return host_tag;
}

int kiln_os_temporary_open(const char *target, kiln_os_temporary **out, FILE **stream)
{
    static atomic_uint next_number;
    size_t folder_size = kiln_os_folder_size(target);
    kiln_os_temporary *file = *out = calloc(1, sizeof *file + folder_size + NAME_SIZE);
    if (!file) {
        return ENOMEM;
    }
    int failure = EEXIST;
    for (unsigned attempt = 0; failure == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(file->path, folder_size + NAME_SIZE, "%.*s" PREFIX "%lu%s%u" SUFFIX,
                 (int)folder_size, target, GetCurrentProcessId(), own_host_tag(),
                 atomic_fetch_add(&next_number, 1));
        kiln_os_defer_interrupts();
        failure = kiln_os_create(file->path, true, stream);
        if (!failure) {
            add_to_list(file);
        }
        kiln_os_resume_interrupts();
    }
    return failure;
}

/* A move is atomic, but fails if the target is open at all. ReplaceFile() works if whoever has it
 * open allows its deletion. */
static int replace(const wchar_t *source, const wchar_t *target)
{
    if (MoveFileExW(source, target, MOVEFILE_REPLACE_EXISTING)) {
        return 0;
    }
    int failure = kiln_os_last_error();
    if (failure != EACCES && failure != EBUSY) {
        return failure;
    }
    /* This asks first, since a ReplaceFile() that fails may leave a file of its own behind. */
    HANDLE old = CreateFileW(target, DELETE, KILN_OS_SHARE_ALL, NULL, OPEN_EXISTING, 0, NULL);
    if (old == INVALID_HANDLE_VALUE) {
        return kiln_os_last_error() == EBUSY ? EBUSY : failure;
    }
    CloseHandle(old);
    return ReplaceFileW(target, source, NULL, REPLACEFILE_IGNORE_MERGE_ERRORS, NULL, NULL)
               ? 0
               : kiln_os_last_error();
}

int kiln_os_temporary_rename(kiln_os_temporary *temporary, const char *target)
{
    kiln_os_wide paths[2];
    if (kiln_os_wide_path(temporary->path, &paths[0]) || kiln_os_wide_path(target, &paths[1])) {
        return ENAMETOOLONG;
    }
    /* Virus scanners, indexers and programs that reload the file hold it for a moment. */
    int failure = replace(paths[0].text, paths[1].text);
    for (int i = 0; (failure == EBUSY || failure == EACCES) && i < RENAME_ATTEMPTS; i++) {
        Sleep(RENAME_PAUSE_MILLISECONDS);
        failure = replace(paths[0].text, paths[1].text);
    }
    if (!failure) {
        remove_from_list(temporary);
    }
    return failure;
}

void kiln_os_temporary_release(kiln_os_temporary *temporary)
{
    if (temporary && temporary->exists) {
        kiln_os_defer_interrupts();
        kiln_os_remove(temporary->path);
        remove_from_list(temporary);
        kiln_os_resume_interrupts();
    }
    free(temporary);
}

static bool has_ended(DWORD process_id)
{
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, process_id);
    if (!process) {
        return GetLastError() == ERROR_INVALID_PARAMETER;
    }
    bool ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return ended;
}

static bool is_stale(const char *path, const char *name)
{
    char *rest = NULL;
    DWORD process_id = strtoul(name + strlen(PREFIX), &rest, 10);
    if (!process_id || *rest != '-') {
        return false;
    }
    return strncmp(rest, own_host_tag(), strlen(own_host_tag())) == 0
               ? has_ended(process_id)
               : kiln_os_state_of(path).modified < kiln_os_clock() - FOREIGN_LIFETIME;
}

typedef struct stale_search {
    char folder[FILENAME_MAX];
    size_t entries_left;
} stale_search;

static bool remove_if_stale(void *user, const char *name)
{
    stale_search *search = user;
    char path[FILENAME_MAX];
    bool is_temporary = strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
                        strcmp(name + strlen(name) - strlen(SUFFIX), SUFFIX) == 0;
    if (is_temporary && snprintf(path, sizeof path, "%s/%s", search->folder, name) < FILENAME_MAX &&
        is_stale(path, name)) {
        kiln_os_remove(path);
    }
    return --search->entries_left != 0;
}

void kiln_os_remove_stale_temporaries(const char *path, bool only_if_small)
{
    stale_search search = {.entries_left = only_if_small ? SMALL_FOLDER_ENTRIES : SIZE_MAX};
    snprintf(search.folder, sizeof search.folder, "%.*s.", (int)kiln_os_folder_size(path), path);
    kiln_os_list_folder(search.folder, remove_if_stale, &search);
}
