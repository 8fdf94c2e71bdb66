/* Loading on a thread, one model at a time, and again whenever one of its files changes. */
#include "base/buffer.h"
#include "formats/load.h"
#include "mesh/tangents.h"
#include "world.h"

#include <stdlib.h>
#include <uv.h>

/* A save is several events. */
static const double SETTLING_SECONDS = 0.015;

enum { STACK_SIZE = 8 << 20 };

/* The owner's paths do not change while it runs. */
typedef struct load {
    uv_thread_t thread;
    const world *world;
    actor *owner;
    int64_t started;
    kiln_scene *scene;
    size_t failed;
    kiln_error error;
    atomic_bool is_done;
} load;

kiln_scene *load_sources(const actor *owner, kiln_model_cache *parts, const kiln_load_opts *opts,
                         size_t *failed, kiln_error *err)
{
    const char *const *paths = owner->paths.items;
    const size_t count = owner->paths.count;
    *failed = 0;
    if (!count) {
        return kiln_make_shape(owner->shape, 1, 0, err);
    }
    kiln_origin pair[2] = {{.name = paths[0],
                            .path = paths[0],
                            .has_company = count > 1,
                            .is_shown = parts != NULL,
                            .parts = parts}};
    kiln_scene *scenes[2] = {kiln_load_origin(pair[0], opts, err)};
    while (scenes[0] && ++*failed < count) {
        pair[1] =
            (kiln_origin){.name = paths[*failed], .path = paths[*failed], .has_company = true};
        scenes[1] = kiln_load_origin(pair[1], opts, err);
        if (!scenes[1]) {
            kiln_scene_free(scenes[0]);
            return NULL;
        }
        scenes[0] = kiln_merge_loaded(pair, 2, scenes, NULL, err);
    }
    return scenes[0];
}

static void run_load(void *user)
{
    load *self = user;
    actor *owner = self->owner;
    kiln_load_opts opts = self->world->opts;
    opts.normals = true;
    if (owner->paths.count && kiln_os_is_special(owner->paths.items[0])) {
        self->error.status = KILN_ERROR_IO;
        snprintf(self->error.message, sizeof self->error.message,
                 "%s: is a pipe or a device, and the viewer needs a file", owner->paths.items[0]);
    } else {
        self->scene = load_sources(owner, &owner->parts, &opts, &self->failed, &self->error);
    }
    if (self->scene && !kiln_build_tangents(self->scene, true)) {
        kiln_report_no_memory(owner->name, opts.limits.memory, &self->error);
        kiln_scene_free(self->scene);
        self->scene = NULL;
    }
    self->is_done = true;
    self->world->hooks.wake();
}

static void start_load(world *self, actor *owner)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_SIZE};
    load *started = calloc(1, sizeof *started);
    owner->is_stale = false;
    owner->renewing = owner->wanted;
    owner->wanted = (renewal){0};
    kiln_model_cache_evict(&owner->parts, owner->renewing.models);
    if (started) {
        *started = (load){.world = self, .owner = owner, .started = kiln_os_clock()};
    }
    if (!started || uv_thread_create_ex(&started->thread, &options, run_load, started) != 0) {
        free(started);
        post_notice(self, "%s: cannot start a thread to load it", owner->name);
        return;
    }
    self->load = started;
}

/* A file that was saved while it was being read needs reading again. */
static void note_file(actor *owner, const char *path, int64_t started)
{
    watched_file file = {kiln_span_copy(&owner->file_arena, kiln_span_of(path)),
                         kiln_os_state_of(path)};
    if (file.path && KILN_APPEND(&owner->file_arena, &owner->files, file)) {
        owner->is_stale |= kiln_changed_since(file.state, started);
    }
}

/* `scene` may be NULL. */
static void note_files(actor *owner, const kiln_scene *scene, int64_t started)
{
    kiln_arena_free(&owner->file_arena);
    owner->files.items = NULL;
    owner->files.count = owner->files.capacity = 0;
    for (size_t i = 0; i < owner->paths.count; i++) {
        note_file(owner, owner->paths.items[i], started);
    }
    for (uint32_t i = 0; scene && i < scene->file_count; i++) {
        note_file(owner, scene->files[i].path, started);
    }
}

static void renew_watches(world *self)
{
    kiln_arena arena = {.budget = &self->budget};
    kiln_buffer paths = {.arena = &arena};
    for (size_t i = 0; i < self->actors.count; i++) {
        const actor *each = self->actors.items[i];
        for (size_t k = 0; k < each->files.count; k++) {
            kiln_put_bytes(&paths, each->files.items[k].path,
                           strlen(each->files.items[k].path) + 1);
        }
    }
    if (paths.failed || !watch_files(self->watcher, kiln_buffer_span(&paths))) {
        post_notice(self, "meshkiln: out of memory, so saves may go unseen");
    }
    kiln_arena_free(&arena);
}

static bool attach_clips(world *self, actor *clips, const kiln_scene *scene)
{
    actor *target = self->selected;
    if (clips->load_count || scene->mesh_count || !scene->clip_count || kiln_runtime_of(scene) ||
        !target || !target->scene || !target->paths.count) {
        return false;
    }
    const char *path = kiln_span_copy(&target->arena, kiln_span_of(clips->paths.items[0]));
    bool is_known = false;
    for (size_t i = 0; path && i < target->paths.count; i++) {
        is_known = is_known || kiln_os_same_file(path, target->paths.items[i]);
    }
    target->is_stale = true;
    return path && (is_known || KILN_APPEND(&target->arena, &target->paths, path));
}

/* An error is printed once, and so is its end. */
static void set_error(world *self, actor *owner, const kiln_error *error)
{
    if (error->status && strcmp(error->message, owner->error.message) != 0) {
        self->hooks.print("%s", error->message);
    } else if (!error->status && owner->error.status) {
        self->hooks.print("%s: is in order again", owner->name);
    }
    owner->error = *error;
}

static void take_result(world *self, load *done)
{
    actor *owner = done->owner;
    owner->read_count = owner->parts.read_count;
    if (owner->is_removed || (done->scene && attach_clips(self, owner, done->scene))) {
        kiln_scene_free(done->scene);
        owner->is_removed = true;
    } else if (!done->scene && done->failed && done->failed >= owner->accepted_count) {
        /* A clip that never fitted is turned away, and must not block the model's saves. */
        const char **paths = owner->paths.items + done->failed;
        memmove((void *)paths, (void *)(paths + 1),
                (--owner->paths.count - done->failed) * sizeof *paths);
        post_notice(self, "%s", done->error.message);
        owner->is_stale = true;
    } else {
        note_files(owner, done->scene ? done->scene : owner->scene, done->started);
        bool ok = done->scene && swap_scene(self, owner, done->scene, &done->error);
        set_error(self, owner, ok ? &(kiln_error){0} : &done->error);
    }
}

void finish_loading(world *self)
{
    load *done = self->load;
    if (!done) {
        return;
    }
    uv_thread_join(&done->thread);
    self->load = NULL;
    take_result(self, done);
    free(done);
    for (size_t i = self->actors.count; i-- > 0;) {
        if (self->actors.items[i]->is_removed) {
            remove_actor(self, self->actors.items[i]);
        }
    }
    renew_watches(self);
    self->revision++;
}

/* A failed load does not tell which files it wanted, so any change nearby earns it another try. */
static void find_stale(world *self, bool saw_change)
{
    for (size_t i = 0; i < self->actors.count; i++) {
        actor *each = self->actors.items[i];
        each->is_stale |= saw_change && each->error.status;
        for (size_t k = 0; k < each->files.count; k++) {
            watched_file *file = &each->files.items[k];
            kiln_os_state now = kiln_os_state_of(file->path);
            each->is_stale |= now.size != file->state.size || now.modified != file->state.modified;
            file->state = now;
        }
    }
}

/* New files go first and in their order, so that a model gets all its clips in one further load. */
static actor *next_to_load(const world *self)
{
    actor *next = NULL;
    for (size_t i = self->actors.count; i-- > 0;) {
        actor *each = self->actors.items[i];
        next = each->is_stale && (!next || !each->scene || next->scene) ? each : next;
    }
    return next;
}

double update_world(world *self)
{
    unsigned news = take_news(self->watcher);
    double now = kiln_os_seconds();
    if (news & CANNOT_WATCH && !self->notice[0]) {
        post_notice(self, "meshkiln: a folder cannot be watched, so saves may go unseen");
    }
    if (news & SAW_CHANGE && self->check_time == 0) {
        self->check_time = now + SETTLING_SECONDS;
    }
    if (self->load && self->load->is_done) {
        finish_loading(self);
    }
    if (self->check_time > 0 && now >= self->check_time) {
        self->check_time = 0;
        find_stale(self, true);
        renew_watches(self); /* folders may have come or gone */
    } else if (news & BEGAN_WATCHING && self->check_time == 0) {
        find_stale(self, false);
    }
    actor *next = self->load ? NULL : next_to_load(self);
    if (next) {
        start_load(self, next);
    }
    return self->check_time > 0 ? self->check_time - now : INFINITY;
}
