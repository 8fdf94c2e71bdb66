/* Mapped inputs. They are kept in a fixed table, which a signal handler can search. */
#include "base/os/posix.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_MAPPINGS = 64, PATH_SIZE = 400 };

/* A file that was written this recently may still be being written, within one tick of its clock.
 */
static const int64_t SETTLING_NANOSECONDS = 20000000;

typedef struct mapping {
    _Atomic(const char *) data; /* set once the other fields are */
    atomic_size_t size;
    kiln_os_state state;
    int descriptor;
    atomic_bool is_taken;
    char path[PATH_SIZE];
} mapping;

static mapping mappings[MAX_MAPPINGS];
static void (*change_handler)(const char *path);

void kiln_os_set_change_handler(void (*on_change)(const char *path))
{
    change_handler = on_change;
}

static mapping *find_mapping(const void *address)
{
    for (size_t i = 0; change_handler && i < MAX_MAPPINGS; i++) {
        const char *data = mappings[i].data;
        if (data && (uintptr_t)address - (uintptr_t)data < mappings[i].size) {
            return &mappings[i];
        }
    }
    return NULL;
}

static mapping *take_slot(void)
{
    for (size_t i = 0; i < MAX_MAPPINGS; i++) {
        if (!atomic_exchange(&mappings[i].is_taken, true)) {
            return &mappings[i];
        }
    }
    return NULL;
}

const char *kiln_os_map(const kiln_os_input *input, const char *path)
{
    kiln_os_state state = kiln_os_state_of_stream(input->stream);
    uint64_t age = (uint64_t)kiln_os_clock() - (uint64_t)state.modified;
    bool is_settled = state.size == (int64_t)input->size && age > (uint64_t)SETTLING_NANOSECONDS;
    mapping *slot = change_handler && is_settled ? take_slot() : NULL;
    if (!slot) {
        return NULL;
    }
    int descriptor = fcntl(fileno(input->stream), F_DUPFD_CLOEXEC, 0);
    void *data = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) {
        if (descriptor >= 0) {
            close(descriptor);
        }
        slot->is_taken = false;
        return NULL;
    }
    slot->descriptor = descriptor;
    slot->state = state;
    slot->size = input->size;
    snprintf(slot->path, sizeof slot->path, "%s", path);
    slot->data = data;
    return data;
}

static void check_mapping(const mapping *slot)
{
    kiln_os_state now = kiln_os_state_of_descriptor(slot->descriptor);
    if (now.size != slot->state.size || now.modified != slot->state.modified) {
        change_handler(slot->path);
    }
}

void kiln_os_unmap(const char *data)
{
    mapping *slot = find_mapping(data);
    if (slot) {
        check_mapping(slot);
        slot->data = NULL;
        munmap((void *)data, slot->size);
        close(slot->descriptor);
        slot->is_taken = false;
    }
}

void kiln_os_check_mappings(const void *fault)
{
    const mapping *faulted = find_mapping(fault);
    if (faulted) {
        change_handler(faulted->path);
    }
    for (size_t i = 0; i < MAX_MAPPINGS; i++) {
        if (mappings[i].data) {
            check_mapping(&mappings[i]);
        }
    }
}

void kiln_os_evict(const char *data, size_t size)
{
    const mapping *slot = size ? find_mapping(data) : NULL;
    if (slot && slot == find_mapping(data + size - 1)) {
        size_t into_page = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
        madvise((void *)(data - into_page), size + into_page, MADV_DONTNEED);
    }
}
