/* Loading the document, on a thread unless an edit asks for it, and again when a file changes. */
#include "base/buffer.h"
#include "world/import.h"

#include <stdlib.h>
#include <uv.h>

/* A save is several events. */
static const double SETTLING_SECONDS = 0.015;

enum { STACK_SIZE = 8 << 20 };

/* The document does not change while one runs. */
typedef struct load {
    uv_thread_t thread;
    world *world;
    bool imports;
    importer importer;
    unsigned renewals;
    int64_t started;
    kiln_scene *scene;
    kiln_error error;
    atomic_bool is_done;
} load;

static kiln_scene *load_as(world *self, kiln_span text, bool is_shown, kiln_error *err)
{
    char folder[FILENAME_MAX] = "";
    if (self->document.path) {
        const kiln_span own = kiln_path_folder(kiln_span_of(self->document.path));
        snprintf(folder, sizeof folder, "%.*s", (int)own.size, own.data);
    }
    /* Options such as the scale are for the models of an untitled document, not for it as well. */
    kiln_load_opts opts = self->opts;
    opts.scale = 0;
    opts.up = KILN_AXIS_DEFAULT;
    opts.texture_count = opts.variant_count = 0;
    opts.format = KILN_FORMAT_SCENE;
    opts.name = document_name(&self->document);
    opts.folder = folder;
    opts.normals = true;
    opts.sparse_morphs = is_shown;
    opts.keep_runtime = is_shown;
    opts.model_cache = &self->cache;
    self->cache.document =
        (kiln_document_mode){.path = self->document.path,
                             .keeps_outline = is_shown,
                             .loose_model_opts = self->document.path ? NULL : &self->opts};
    return kiln_load_memory(text.data, text.size, &opts, err);
}

kiln_scene *load_scene_text(world *self, kiln_span text, kiln_error *err)
{
    return load_as(self, text, true, err);
}

kiln_scene *load_for_export(world *self, kiln_error *err)
{
    return load_as(self, self->document.text, false, err);
}

/* A file that was saved while it was being read needs reading again. */
static void note_file(world *self, const char *path, int64_t started)
{
    watched_file file = {kiln_span_copy(&self->file_arena, kiln_span_of(path)),
                         kiln_os_state_of(path)};
    if (file.path && KILN_APPEND(&self->file_arena, &self->files, file)) {
        self->is_stale |= kiln_changed_since(file.state, started);
    }
}

static void put_path(kiln_buffer *paths, const char *path)
{
    kiln_put_bytes(paths, path, strlen(path) + 1);
}

static void renew_watches(world *self)
{
    kiln_arena arena = {.budget = &self->budget};
    kiln_buffer paths = {.arena = &arena};
    if (self->document.path) {
        put_path(&paths, self->document.path);
    }
    for (size_t i = 0; i < self->files.count; i++) {
        put_path(&paths, self->files.items[i].path);
    }
    for (size_t i = 0; i < self->imports.count; i++) {
        put_path(&paths, self->imports.items[i].path);
    }
    if (paths.failed || !watch_files(self->watcher, kiln_buffer_span(&paths))) {
        post_notice(self, "meshkiln: out of memory, so saves may go unseen");
    }
    kiln_arena_free(&arena);
}

static void note_files(world *self, const kiln_scene *scene, int64_t started)
{
    kiln_arena_free(&self->file_arena);
    memset(&self->files, 0, sizeof self->files);
    for (uint32_t i = 0; i < scene->file_count; i++) {
        note_file(self, scene->files[i].path, started);
    }
    renew_watches(self);
}

/* An error is printed once, and so is its end. */
static void set_error(world *self, const kiln_error *error)
{
    if (error->status && strcmp(error->message, self->error.message) != 0) {
        self->hooks.print("%s", error->message);
    } else if (!error->status && self->error.status) {
        self->hooks.print("%s: is in order again", document_name(&self->document));
    }
    self->error = *error;
    self->revision++;
}

bool show_text(world *self, kiln_span text, kiln_error *err)
{
    const int64_t started = kiln_os_clock();
    kiln_model_cache_evict(&self->cache, false);
    kiln_scene *scene = load_scene_text(self, text, err);
    self->read_count = self->cache.read_count;
    if (!scene || !swap_scene(self, scene, 0, err)) {
        return false;
    }
    note_files(self, scene, started);
    set_error(self, &(kiln_error){0});
    return true;
}

void reload_now(world *self)
{
    kiln_error err;
    finish_loading(self);
    self->is_stale = false;
    if (!show_text(self, self->document.text, &err)) {
        set_error(self, &err);
    }
}

static void run_load(void *user)
{
    load *self = user;
    kiln_span text = self->world->document.text;
    if (self->imports) {
        run_import(&self->importer);
        text = self->importer.editor.failed ? text : self->importer.editor.file.text;
    }
    self->scene = load_scene_text(self->world, text, &self->error);
    const world_hooks *hooks = &self->world->hooks;
    if (self->scene && hooks->prepare &&
        !hooks->prepare(hooks->user, self->scene, self->renewals, &self->error)) {
        kiln_scene_free(self->scene);
        self->scene = NULL;
    }
    self->is_done = true;
    self->world->hooks.wake();
}

static bool has_due_import(const world *self)
{
    for (size_t i = 0; i < self->imports.count; i++) {
        if (self->imports.items[i].is_due) {
            return true;
        }
    }
    return false;
}

static void start_load(world *self)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_SIZE};
    load *started = calloc(1, sizeof *started);
    if (!started) {
        post_notice(self, "meshkiln: out of memory");
        return;
    }
    /* Imports wait for a load of the text as it is, since they look at what the scene has. */
    started->imports = !self->is_stale;
    started->world = self;
    started->renewals = self->renewals;
    started->started = kiln_os_clock();
    if (started->imports) {
        start_import(&started->importer, self);
    }
    kiln_model_cache_evict(&self->cache, self->renewals & RENEW_MODELS);
    self->is_stale = false;
    self->renewals = 0;
    self->load = started;
    if (uv_thread_create_ex(&started->thread, &options, run_load, started) != 0) {
        post_notice(self, "meshkiln: cannot start a thread to load the scene");
        if (started->imports) {
            yaml_finish(&started->importer.editor, NULL);
        }
        free(started);
        self->load = NULL;
    }
}

/* Opening models is not work that could be lost, so it leaves an untitled document unmodified. */
static bool take_imported_text(world *self, const importer *done)
{
    document *doc = &self->document;
    const kiln_span text = done->editor.file.text;
    bool was_unmodified = !doc->path && !has_unsaved_changes(doc);
    bool ok =
        self->is_newly_opened && was_unmodified
            ? reset_document(doc, text)
            : change_document(doc, text, (change_info){&self->selection, &done->selection, 0});
    self->selection = done->selection;
    self->selected_node = KILN_NONE;
    return ok && (!was_unmodified || set_owned_text(&doc->saved, text));
}

/* Returns whether the document has changed. */
static bool finish_import(world *self, importer *done, const load *result)
{
    kiln_error err;
    bool has_changed = !done->editor.failed && result->scene &&
                       !kiln_span_equal(done->editor.file.text, self->document.text);
    if (has_changed) {
        self->notice[0] = '\0';
        done->editor.failed = !take_imported_text(self, done);
    }
    for (size_t i = 0; i < done->requests.count; i++) {
        import_request *request = &done->requests.items[i];
        request->is_due = false;
        if (request->error.status && strcmp(request->error.message, self->notice) != 0) {
            post_notice(self, "%s", request->error.message);
        }
        if (request->error.status && request->may_wait) {
            done->editor.failed |= !KILN_APPEND(&self->arena, &self->imports, *request);
        }
    }
    report_failure(self, yaml_finish(&done->editor, &err), &err);
    report_failure(self, result->scene != NULL, &result->error);
    return has_changed;
}

static void take_result(world *self, load *done)
{
    bool has_imported = done->imports && finish_import(self, &done->importer, done);
    if (done->imports && !has_imported) {
        kiln_scene_free(done->scene);
        renew_watches(self);
        return;
    }
    note_files(self, done->scene ? done->scene : self->scene, done->started);
    if (done->scene && !has_imported && has_spoilt_file(self, done->scene, &done->error)) {
        kiln_scene_free(done->scene);
        done->scene = NULL;
    }
    bool ok = done->scene && swap_scene(self, done->scene, done->renewals, &done->error);
    set_error(self, ok ? &(kiln_error){0} : &done->error);
    if (ok && (has_imported || self->is_newly_opened)) {
        self->arrival_count++;
        self->is_newly_opened = false;
    }
}

void finish_loading(world *self)
{
    load *done = self->load;
    if (done) {
        uv_thread_join(&done->thread);
        self->load = NULL;
        self->read_count = self->cache.read_count;
        take_result(self, done);
        if (self->hooks.discard) {
            self->hooks.discard(self->hooks.user);
        }
        free(done);
        self->revision++;
    }
}

static bool has_changed(const char *path, kiln_os_state *known)
{
    const kiln_os_state now = kiln_os_state_of(path);
    const bool differs = now.size != known->size || now.modified != known->modified;
    *known = now;
    return differs;
}

/* A failed load does not post_news which files it wanted, so any change nearby earns it another
 * try. */
static void find_changes(world *self, bool saw_change)
{
    self->is_stale |= saw_change && self->error.status;
    for (size_t i = 0; i < self->files.count; i++) {
        self->is_stale |= has_changed(self->files.items[i].path, &self->files.items[i].state);
    }
    for (size_t i = 0; i < self->imports.count; i++) {
        import_request *each = &self->imports.items[i];
        each->is_due |= has_changed(each->path, &each->state);
    }
    if (self->document.path &&
        (has_changed(self->document.path, &self->document_state) || saw_change)) {
        sync_with_disk(self);
    }
}

bool is_idle(const world *self)
{
    return !self->load && !self->is_stale && !has_due_import(self);
}

double update_world(world *self)
{
    unsigned news = take_news(self->watcher);
    double now = kiln_os_seconds();
    if (news & CANNOT_WATCH && !self->notice[0]) {
        post_notice(self, "meshkiln: a folder cannot be watched, so saves may go unseen");
    }
    if (news & (SAW_CHANGE | BEGAN_WATCHING) && self->check_time == 0) {
        self->check_time = now + SETTLING_SECONDS;
    }
    self->saw_change |= (news & SAW_CHANGE) != 0;
    if (self->load && self->load->is_done) {
        finish_loading(self);
    }
    /* A drag holds indices into the scene, so that must stay until the drag ends. */
    if (self->load || self->has_preview) {
        return INFINITY;
    }
    if (self->check_time > 0 && now >= self->check_time) {
        self->check_time = 0;
        find_changes(self, self->saw_change);
        if (self->saw_change) {
            renew_watches(self); /* folders may have come or gone */
        }
        self->saw_change = false;
    }
    if (!is_idle(self)) {
        start_load(self);
    }
    return self->check_time > 0 ? self->check_time - now : INFINITY;
}
