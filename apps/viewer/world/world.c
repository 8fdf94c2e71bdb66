#include "world/world.h"

#include "base/encoding.h"

bool start_world(world *self, world_hooks hooks, const kiln_load_opts *opts)
{
    *self = (world){.hooks = hooks,
                    .opts = *opts,
                    .budget.limit = SIZE_MAX,
                    .arena.budget = &self->budget,
                    .file_arena.budget = &self->budget,
                    .selected = KILN_NONE,
                    .selected_node = KILN_NONE,
                    .speed = 1,
                    .is_playing = true,
                    .watcher = start_watcher(hooks.wake)};
    return self->watcher && start_document(&self->document, NULL) &&
           show_text(self, self->document.text, &self->error);
}

void stop_world(world *self)
{
    finish_loading(self);
    stop_watcher(self->watcher);
    kiln_pose_free(self->pose);
    kiln_scene_free(self->scene);
    kiln_model_cache_free(&self->cache);
    close_document(&self->document);
    kiln_arena_free(&self->file_arena);
    kiln_arena_free(&self->arena);
}

void post_notice(world *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(self->notice, sizeof self->notice, format, arguments);
    va_end(arguments);
    kiln_make_printable(self->notice);
    self->hooks.print("%s", self->notice);
    self->revision++;
}

bool report_failure(world *self, bool ok, const kiln_error *err)
{
    if (!ok) {
        post_notice(self, "%s", err->message);
    }
    return ok;
}

void start_world_context(world *self, kiln_context *ctx, const char *name)
{
    kiln_context_start(ctx, name, kiln_limits_with_defaults(&self->opts.limits), &self->budget);
    ctx->encoding = self->opts.encoding;
}

/* A .yaml file that is broken or not written yet is still meant as a scene. */
static bool is_scene_file(const char *path)
{
    kiln_format format = kiln_format_from_file(path, NULL);
    return (format ? format : kiln_format_from_path(path)) == KILN_FORMAT_SCENE;
}

void open_document(world *self, const char *path, bool may_wait)
{
    document opened;
    bool is_scene = path && is_scene_file(path);
    finish_loading(self);
    if (path && !may_wait && !kiln_os_is_file(path)) {
        post_notice(self, "%s: there is no such file", path);
        return;
    }
    if (is_scene && self->opts.confine && !kiln_os_is_inside(path, self->opts.confine)) {
        post_notice(self, "%s: is not a file in \"%s\", to which reading is confined", path,
                    self->opts.confine);
        return;
    }
    if (!start_document(&opened, is_scene ? path : NULL)) {
        post_notice(self, "meshkiln: out of memory");
        return;
    }
    close_document(&self->document);
    self->document = opened;
    self->imports.count = self->steerings.count = 0;
    self->notice[0] = '\0';
    self->error = (kiln_error){0};
    self->time = 0;
    self->is_playing = self->is_newly_opened = true;
    self->open_count++;
    select_entity(self, KILN_NONE, KILN_NONE);
    kiln_error err;
    report_failure(self, show_text(self, self->document.text, &err), &err);
    self->load_count = 0;
    if (is_scene) {
        self->document_state = (kiln_os_state){-1, 0};
        sync_with_disk(self);
        self->is_stale = true;
        if (kiln_os_state_of(path).size < 0) {
            post_notice(self, "%s: is a new scene, which Ctrl+S will write", path);
        }
    } else if (path) {
        import_file(self, path, false, may_wait);
    } else {
        self->arrival_count++;
    }
}

void import_file(world *self, const char *path, bool takes_only_clips, bool may_wait)
{
    import_request request = {
        .takes_only_clips = takes_only_clips, .may_wait = may_wait, .is_due = true};
    snprintf(request.path, sizeof request.path, "%s", path);
    if (*path && !KILN_APPEND(&self->arena, &self->imports, request)) {
        post_notice(self, "%s: out of memory", path);
    }
}

bool shows_scene_file(const world *self)
{
    return self->document.path || self->outline->has_nested_scene;
}

bool is_fault(const world *self, const kiln_warning *warning)
{
    return shows_scene_file(self) && warning->kind <= KILN_WARNING_BROKEN_REFERENCE;
}
