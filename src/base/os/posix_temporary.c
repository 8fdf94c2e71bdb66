/* Temporary files, named .meshkiln-PROCESS-hHOST-NUMBER.tmp so that a later run can tell whether
 * their process is still alive. */
#include "base/os/posix.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".meshkiln-"
#define SUFFIX ".tmp"

enum {
    NAME_SIZE = 64,
    NAME_ATTEMPTS = 100000,
    SMALL_FOLDER_BYTES = 64 << 10,
    FOREIGN_LIFETIME_SECONDS = 24 * 60 * 60
};

static kiln_os_temporary *named_files;
static atomic_flag list_lock = ATOMIC_FLAG_INIT;
static sigset_t mask_before_lock;

/* A spin lock, since a signal handler takes it too. Its holder blocks those signals, so a handler
 * only ever waits for another thread. */
void kiln_os_defer_interrupts(void)
{
    sigset_t signals;
    sigset_t before;
    kiln_os_interrupt_signals(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    while (atomic_flag_test_and_set(&list_lock)) {
        sched_yield();
    }
    mask_before_lock = before;
}

void kiln_os_resume_interrupts(void)
{
    sigset_t before = mask_before_lock;
    atomic_flag_clear(&list_lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void kiln_os_remove_own_temporaries(void)
{
    kiln_os_defer_interrupts();
    for (const kiln_os_temporary *file = named_files; file; file = file->next) {
        unlink(file->path);
    }
}

static void add_to_list(kiln_os_temporary *file)
{
    file->has_name = true;
    file->previous = NULL;
    file->next = named_files;
    if (named_files) {
        named_files->previous = file;
    }
    named_files = file;
}

static void remove_from_list(kiln_os_temporary *file)
{
    file->has_name = false;
    *(file->previous ? &file->previous->next : &named_files) = file->next;
    if (file->next) {
        file->next->previous = file->previous;
    }
}

static char host_tag[sizeof "-h01234567-"];

/* Process numbers mean something only on one machine, and in one container. */
static void compute_host_tag(void)
{
    char identity[256] = "";
    gethostname(identity, sizeof identity / 2);
    if (readlink("/proc/self/ns/pid", identity + sizeof identity / 2, sizeof identity / 2) < 0) {
        identity[sizeof identity / 2] = '\0';
    }
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (size_t i = 0; i < sizeof identity; i++) {
        hash = (hash ^ (unsigned char)identity[i]) * 16777619U;
    }
    snprintf(host_tag, sizeof host_tag, "-h%08x-", (unsigned)hash);
}

static const char *own_host_tag(void)
{
    static atomic_bool is_computed;
    kiln_os_once(&is_computed, compute_host_tag);
    return host_tag;
}

/* Names the file behind `descriptor`, or creates one if that is negative. Returns its descriptor,
 * or -1 with errno set. */
static int claim_name(kiln_os_temporary *file, int descriptor)
{
    static atomic_uint next_number;
    char link[NAME_SIZE];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    int failure = EEXIST;
    int result = -1;
    for (unsigned attempt = 0; failure == EEXIST && attempt < NAME_ATTEMPTS; attempt++) {
        snprintf(file->path + file->folder_size, NAME_SIZE, PREFIX "%ld%s%u" SUFFIX, (long)getpid(),
                 own_host_tag(), atomic_fetch_add(&next_number, 1));
        kiln_os_defer_interrupts();
        result = descriptor < 0
                     ? open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, KILN_OS_FILE_MODE)
                     : linkat(AT_FDCWD, link, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW);
        failure = result < 0 ? errno : 0;
        if (!failure) {
            add_to_list(file);
        }
        kiln_os_resume_interrupts();
    }
    errno = failure;
    return failure || descriptor < 0 ? result : descriptor;
}

size_t kiln_os_folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

int kiln_os_temporary_open(const char *target, kiln_os_temporary **out)
{
    size_t folder_size = kiln_os_folder_size(target);
    kiln_os_temporary *file = *out = calloc(1, sizeof *file + folder_size + NAME_SIZE);
    if (!file) {
        errno = ENOMEM;
        return -1;
    }
    file->folder_size = folder_size;
    memcpy(file->path, target, folder_size);
    file->path[folder_size] = '.';

#ifdef O_TMPFILE
    /* A file without a name leaves nothing behind when the process is killed. */
    int descriptor = access("/proc/self/fd", X_OK) == 0
                         ? open(file->path, O_TMPFILE | O_WRONLY | O_CLOEXEC, KILN_OS_FILE_MODE)
                         : -1;
    if (descriptor >= 0) {
        return descriptor;
    }
#endif
    return claim_name(file, -1);
}

int kiln_os_temporary_name(kiln_os_temporary *temporary, int descriptor)
{
    return temporary->has_name || claim_name(temporary, descriptor) >= 0 ? 0 : errno;
}

int kiln_os_temporary_rename(kiln_os_temporary *temporary, const char *target)
{
    if (rename(temporary->path, target) != 0) {
        return errno;
    }
    remove_from_list(temporary);
    return 0;
}

void kiln_os_temporary_release(kiln_os_temporary *temporary)
{
    if (temporary && temporary->has_name) {
        kiln_os_defer_interrupts();
        unlink(temporary->path);
        remove_from_list(temporary);
        kiln_os_resume_interrupts();
    }
    free(temporary);
}

/* A name with no host tag is from the first release, and is taken to be from this machine. */
static bool is_stale(const char *path, const char *name)
{
    char *rest = NULL;
    long process = strtol(name + strlen(PREFIX), &rest, 10);
    if (process <= 0 || process > INT32_MAX || *rest != '-') {
        return false;
    }
    if (rest[1] != 'h' || strncmp(rest, own_host_tag(), strlen(own_host_tag())) == 0) {
        return kill((pid_t)process, 0) != 0 && errno == ESRCH;
    }
    struct stat file;
    return lstat(path, &file) == 0 && file.st_mtime < time(NULL) - FOREIGN_LIFETIME_SECONDS;
}

static bool remove_if_stale(void *folder, const char *name)
{
    char path[FILENAME_MAX];
    bool is_temporary = strncmp(name, PREFIX, strlen(PREFIX)) == 0 &&
                        strcmp(name + strlen(name) - strlen(SUFFIX), SUFFIX) == 0;
    if (is_temporary &&
        snprintf(path, sizeof path, "%s/%s", (const char *)folder, name) < (int)sizeof path &&
        is_stale(path, name)) {
        unlink(path);
    }
    return true;
}

void kiln_os_remove_stale_temporaries(const char *path, bool only_if_small)
{
    char folder[FILENAME_MAX];
    struct stat info;
    snprintf(folder, sizeof folder, "%.*s.", (int)kiln_os_folder_size(path), path);
    if (!only_if_small || (stat(folder, &info) == 0 && info.st_size <= SMALL_FOLDER_BYTES)) {
        kiln_os_list_folder(folder, remove_if_stale, folder);
    }
}
