/* Between the world and the disk: the document's file, exports and conversions. */
#include "document/rebase.h"
#include "world/world.h"

static const char *folder_of(kiln_arena *arena, const char *path)
{
    return kiln_span_copy(arena, kiln_path_folder(kiln_span_of(path ? path : "")));
}

/* The file's changes are a step of the history too, so they can be undone. */
static bool take_text(world *self, kiln_span text)
{
    if (self->is_newly_opened && !self->document.last_done && !self->load_count) {
        self->is_stale = true;
        return reset_document(&self->document, text);
    }
    const yaml_path selection = follow_selection(self, text);
    bool ok =
        change_document(&self->document, text, (change_info){&self->selection, &selection, 0});
    self->selection = selection;
    self->is_stale = true;
    return ok;
}

bool sync_with_disk(world *self)
{
    document *doc = &self->document;
    if (!doc->path || kiln_os_state_of(doc->path).size < 0) {
        return true; /* the text stays, and saving writes the file again */
    }
    kiln_context ctx;
    kiln_error err;
    disk_news news = DISK_UNCHANGED;
    kiln_span text;
    bool had_conflict = doc->conflict.data != NULL;
    start_world_context(self, &ctx, doc->path);
    bool ok = read_document_file(&ctx, doc, &news, &text);
    if (ok && (news == DISK_TAKEN || news == DISK_MERGED)) {
        ok = take_text(self, text);
    }
    if (!kiln_context_finish(&ctx, ok, &err)) {
        return strcmp(err.message, self->notice) != 0 && report_failure(self, false, &err);
    }
    if (news == DISK_MERGED) {
        post_notice(self, "%s: has changed on disk, and is merged with the unsaved edits",
                    doc->path);
    } else if (news == DISK_CONFLICT && !had_conflict) {
        post_notice(self, "%s: has changed on disk where there are unsaved edits", doc->path);
    } else if (had_conflict && !doc->conflict.data) {
        self->notice[0] = '\0';
        self->revision++;
    }
    return true;
}

void take_conflicting_file(world *self)
{
    kiln_context ctx;
    kiln_error err;
    kiln_span text;
    finish_loading(self);
    if (!self->document.conflict.data) {
        return;
    }
    start_world_context(self, &ctx, self->document.path);
    bool ok = accept_conflicting_file(&ctx, &self->document, &text) && take_text(self, text);
    if (report_failure(self, kiln_context_finish(&ctx, ok, &err), &err)) {
        post_notice(self, "Loaded %s from disk. Ctrl+Z brings the edits back.",
                    self->document.path);
    }
}

static bool is_in_use(const world *self, const char *path)
{
    for (uint32_t i = 0; i < self->scene->file_count; i++) {
        if (kiln_os_same_file(path, self->scene->files[i].path)) {
            return true;
        }
    }
    return false;
}

static bool write_text(world *self, kiln_context *ctx, kiln_span text)
{
    const char *backup = NULL;
    if (!write_document_file(ctx, &self->document, ctx->name, text, &backup)) {
        return false;
    }
    post_notice(self, "Saved %s%s%s", ctx->name, backup ? ", and kept the version on disk as " : "",
                backup ? backup : "");
    return true;
}

/* Earlier steps of the history have paths from the old folder, so they go if a path changes. */
static bool save_as(world *self, kiln_context *ctx)
{
    document *doc = &self->document;
    const char *folders[] = {folder_of(&ctx->scratch, doc->path),
                             folder_of(&ctx->scratch, ctx->name)};
    yaml_editor editor;
    bool ok =
        yaml_start(&editor, document_name(doc), doc->text) && folders[0] && folders[1] &&
        rebase_paths(&editor, folders[0], folders[1]) && write_text(self, ctx, editor.file.text) &&
        (kiln_span_equal(doc->text, editor.file.text) || reset_document(doc, editor.file.text));
    if (editor.failed) {
        ctx->error = editor.ctx.error;
    }
    yaml_finish(&editor, NULL);
    self->is_stale |= ok;
    return ok;
}

bool save_document(world *self, const char *path)
{
    kiln_context ctx;
    kiln_error err;
    char name[FILENAME_MAX];
    document *doc = &self->document;
    finish_loading(self);
    snprintf(name, sizeof name, "%s", path ? path : doc->path);
    if (is_in_use(self, name)) {
        post_notice(self, "%s: the scene uses it, and so needs another name", name);
        return false;
    }
    bool is_own = doc->path && (strcmp(name, doc->path) == 0 || kiln_os_same_file(name, doc->path));
    if (is_own) {
        snprintf(name, sizeof name, "%s", doc->path);
        if (!sync_with_disk(self)) {
            post_notice(self, "%s: cannot be read, and so is not replaced; save under another name",
                        name);
            return false;
        }
    }
    start_world_context(self, &ctx, name);
    bool ok = is_own ? write_text(self, &ctx, doc->text) : save_as(self, &ctx);
    return report_failure(self, kiln_context_finish(&ctx, ok, &err), &err);
}

static void print_loss(void *user, const kiln_warning *warning)
{
    world *self = user;
    self->hooks.print("%s: warning: %s", warning->place, warning->text);
}

bool export_model(world *self, const char *path)
{
    kiln_error err;
    finish_loading(self);
    if (is_in_use(self, path) ||
        (self->document.path && kiln_os_same_file(path, self->document.path))) {
        post_notice(self, "%s: the scene is made from it, so the export needs another name", path);
        return false;
    }
    kiln_scene *scene = load_for_export(self, &err);

    /* A format's name serves as an extension, for the raw layouts that have none. */
    const kiln_save_opts opts = {
        .format = kiln_format_from_name(kiln_path_extension(kiln_span_of(path)).data),
        .warn = print_loss,
        .warn_user = self};
    bool ok = scene && kiln_save_file(scene, path, &opts, &err);
    kiln_scene_free(scene);
    post_notice(self, "%s%s", ok ? "Wrote " : "", ok ? path : err.message);
    return ok;
}

const char *find_overkill_scene(const world *self)
{
    const kiln_entity *only = self->outline->entities.count == 1 ? entity_at(self, 0) : NULL;
    if (self->document.path || !only || !only->model ||
        only->model->format != KILN_FORMAT_OVERKILL || !only->model->has_cameras) {
        return NULL;
    }
    const tree_node *path = kiln_tree_get(only->keys, "model");
    return path->kind == TREE_TEXT ? path->text : NULL;
}

static void name_conversion(const char *source, char out[FILENAME_MAX])
{
    const int length = (int)(kiln_span_end(kiln_path_stem(kiln_span_of(source))) - source);
    snprintf(out, FILENAME_MAX, "%.*s.yaml", length, source);
    for (unsigned number = 2; kiln_os_state_of(out).size >= 0; number++) {
        snprintf(out, FILENAME_MAX, "%.*s-%u.yaml", length, source, number);
    }
}

bool convert_overkill_scene(world *self)
{
    char path[FILENAME_MAX];
    kiln_error err;
    finish_loading(self);
    const char *source = find_overkill_scene(self);
    if (!source) {
        return false;
    }
    name_conversion(source, path);
    kiln_load_opts opts = self->opts;
    opts.keep_runtime = true;
    kiln_scene *scene = kiln_load_file(source, &opts, &err);
    bool ok =
        scene &&
        kiln_save_file(scene, path, &(kiln_save_opts){.warn = print_loss, .warn_user = self}, &err);
    kiln_scene_free(scene);
    if (report_failure(self, ok, &err)) {
        open_document(self, path, false);
        post_notice(self, "Wrote %s, which is now open. The Overkill scene is unchanged.", path);
    }
    return ok;
}
