#include "world/watcher.h"

#include "base/os/os.h"

#include <stdlib.h>
#include <uv.h>

typedef struct watch {
    uv_fs_event_t handle;
    struct watch *next;
    char folder[];
} watch;

struct watcher {
    uv_loop_t loop;
    uv_async_t request;
    uv_thread_t thread;
    void (*wake)(void);
    watch *watches;
    _Atomic(char *) wanted; /* paths, up to an empty one */
    atomic_bool should_stop;
    atomic_uint news;
};

static void post_news(watcher *self, unsigned news)
{
    self->news |= news;
    self->wake();
}

static void on_event(uv_fs_event_t *handle, const char *name, int events, int status)
{
    (void)name, (void)events, (void)status;
    post_news(handle->loop->data, SAW_CHANGE);
}

static void free_watch(uv_handle_t *handle)
{
    free(handle);
}

/* Watches the nearest folder above `path` that exists. */
static bool add_watch(watcher *self, const char *path)
{
    watch *added = calloc(1, sizeof *added + strlen(path) + 2);
    if (!added) {
        return false;
    }
    size_t size = strlen(path) + 1;
    do {
        size = kiln_path_folder((kiln_span){path, size - 1}).size;
        snprintf(added->folder, size + 2, "%.*s.", (int)size, path);
    } while (size && !kiln_os_is_folder(added->folder));
    for (const watch *each = self->watches; each; each = each->next) {
        if (strcmp(each->folder, added->folder) == 0) {
            free(added);
            return true;
        }
    }
    added->next = self->watches;
    self->watches = added;
    uv_fs_event_init(&self->loop, &added->handle);
    return uv_fs_event_start(&added->handle, on_event, added->folder, 0) == 0;
}

/* The new watches start before the old ones end, so that there is no gap. */
static void apply_request(uv_async_t *request)
{
    watcher *self = request->loop->data;
    char *wanted = atomic_exchange(&self->wanted, NULL);
    bool should_stop = self->should_stop;
    if (!wanted && !should_stop) {
        return;
    }
    watch *old = self->watches;
    bool ok = true;
    self->watches = NULL;
    for (const char *path = wanted; !should_stop && *path; path += strlen(path) + 1) {
        uv_fs_t real; /* a save through a link happens in its target's folder */
        ok = add_watch(self, path) && ok;
        ok = (uv_fs_realpath(&self->loop, &real, path, NULL) != 0 || add_watch(self, real.ptr)) &&
             ok;
        uv_fs_req_cleanup(&real);
    }
    free(wanted);
    for (; old; old = old->next) {
        uv_close((uv_handle_t *)&old->handle, free_watch);
    }
    if (should_stop) {
        uv_close((uv_handle_t *)request, NULL);
    } else {
        post_news(self, BEGAN_WATCHING | (ok ? 0 : CANNOT_WATCH));
    }
}

static void run_loop(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

watcher *start_watcher(void (*wake)(void))
{
    watcher *self = calloc(1, sizeof *self);
    if (!self || uv_loop_init(&self->loop) != 0) {
        free(self);
        return NULL;
    }
    self->wake = wake;
    self->loop.data = self;
    if (uv_async_init(&self->loop, &self->request, apply_request) == 0) {
        if (uv_thread_create(&self->thread, run_loop, &self->loop) == 0) {
            return self;
        }
        uv_close((uv_handle_t *)&self->request, NULL);
        run_loop(&self->loop);
    }
    uv_loop_close(&self->loop);
    free(self);
    return NULL;
}

void stop_watcher(watcher *self)
{
    if (self) {
        self->should_stop = true;
        uv_async_send(&self->request);
        uv_thread_join(&self->thread);
        uv_loop_close(&self->loop);
        free(self->wanted);
        free(self);
    }
}

bool watch_files(watcher *self, kiln_span paths)
{
    char *copy = calloc(paths.size + 1, 1);
    if (!copy) {
        return false;
    }
    memcpy(copy, paths.data, paths.size);
    free(atomic_exchange(&self->wanted, copy));
    return uv_async_send(&self->request) == 0;
}

unsigned take_news(watcher *self)
{
    return atomic_exchange(&self->news, 0);
}
