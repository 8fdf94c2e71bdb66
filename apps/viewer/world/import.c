#include "world/import.h"

#include "compose/yaml_text.h"

/* Shorter clips are poses, and are not played unasked. */
static const double SHORTEST_PLAYED = 0.1;

/* What a trial load tells of a model, or of a model with its clips. */
typedef struct probe {
    bool has_only_motion;
    uint32_t clip_count;
    const char *clip; /* the first one worth playing from `first_clip` on, in flow style; or NULL */
    kiln_aabb bounds;
} probe;

double shift_to_free_place(kiln_aabb own, const kiln_aabb *others, size_t count)
{
    double right = -INFINITY;
    bool collides = false;
    for (size_t i = 0; i < count; i++) {
        const double radii[] = {kiln_aabb_radius(own), kiln_aabb_radius(others[i])};
        const double smaller = fmin(radii[0], radii[1]);
        if (!kiln_aabb_is_empty(others[i]) && 4 * smaller > fmax(radii[0], radii[1])) {
            right = fmax(right, others[i].max.x);
            collides |= kiln_length(kiln_subtract(kiln_aabb_centre(own),
                                                  kiln_aabb_centre(others[i]))) < 1.1 * smaller;
        }
    }
    double shift = right - own.min.x + 0.2 * kiln_aabb_radius(own);
    double step = pow(10, floor(log10(kiln_aabb_radius(own))) - 1);
    return collides && isfinite(shift) ? step * ceil(shift / step) : 0;
}

void start_import(importer *self, world *from)
{
    *self = (importer){.world = from, .selection = from->selection};
    kiln_arena *scratch = &self->editor.ctx.scratch;
    bool ok = yaml_start(&self->editor, document_name(&from->document), from->document.text);
    size_t kept = 0;
    for (size_t i = 0; i < from->imports.count; i++) {
        const import_request *each = &from->imports.items[i];
        if (each->is_due) {
            ok = KILN_APPEND(scratch, &self->requests, *each) && ok;
        } else {
            from->imports.items[kept++] = *each;
        }
    }
    from->imports.count = kept;
    for (uint32_t i = 0; ok && i < from->outline->entities.count; i = entity_at(from, i)->end) {
        ok = KILN_APPEND(scratch, &self->occupied, entity_bounds(from, i));
    }
    if (selected_entity(from)) {
        self->selected_model = kiln_tree_get(selected_entity(from)->keys, "model");
    }
    self->editor.failed |= !ok;
}

static kiln_aabb bounds_at_rest(kiln_scene *scene)
{
    kiln_pose *pose = kiln_pose_create(scene);
    const kiln_aabb *meshes = kiln_measure_meshes(scene);
    kiln_aabb bounds =
        pose && meshes ? kiln_measure_nodes(pose, meshes, 0, scene->node_count) : kiln_aabb_empty();
    kiln_pose_free(pose);
    return bounds;
}

/* The cache keeps the model for the load that follows. */
static bool try_model(importer *self, const char *model, uint32_t first_clip, probe *out,
                      kiln_error *err)
{
    const char *text =
        kiln_format_text(&self->editor.ctx.scratch, "meshkiln: 1\nentities:\n- model: %s\n", model);
    self->editor.failed |= !text;
    kiln_scene *scene = text ? load_scene_text(self->world, kiln_span_of(text), err) : NULL;
    const kiln_outline *outline = scene ? kiln_outline_of(scene) : NULL;
    const kiln_model_summary *summary = outline ? outline->entities.items->model : NULL;
    if (outline && !summary) {
        *err = outline->model_error;
    }
    if (summary) {
        *out = (probe){.has_only_motion =
                           !scene->mesh_count && summary->clip_count && !summary->is_scene,
                       .clip_count = summary->clip_count,
                       .bounds = summary->is_scene ? kiln_aabb_empty() : bounds_at_rest(scene)};
        for (uint32_t i = summary->clip_count; i-- > first_clip;) {
            const kiln_clip_summary *clip = &summary->clips[i];
            out->clip = clip->duration >= SHORTEST_PLAYED ? yaml_string(&self->editor, clip->name)
                                                          : out->clip;
        }
    }
    kiln_scene_free(scene);
    return summary != NULL;
}

/* Returns the path from the document's folder, in flow style. */
static const char *written_path(importer *self, const char *path)
{
    kiln_arena *scratch = &self->editor.ctx.scratch;
    const char *own = self->world->document.path;
    const char *folder = own ? kiln_span_copy(scratch, kiln_path_folder(kiln_span_of(own))) : NULL;
    const char *relative = folder ? kiln_relative_path(scratch, folder, path) : NULL;
    return yaml_string(&self->editor, relative ? relative : path);
}

static bool check_file(importer *self, import_request *request, probe *out)
{
    const char *own = self->world->document.path;
    const char *cause = NULL;
    if (kiln_os_is_special(request->path)) {
        cause = "is a pipe or a device, and the viewer needs a file";
    } else if (!kiln_os_is_file(request->path)) {
        cause = kiln_os_is_folder(request->path) ? "is a folder" : "there is no such file";
    } else if (own && kiln_os_same_file(own, request->path)) {
        cause = "is the scene that is open";
    }
    request->state = kiln_os_state_of(request->path);
    request->error = (kiln_error){.status = cause ? KILN_ERROR_IO : KILN_OK};
    if (cause) {
        snprintf(request->error.message, sizeof request->error.message, "%.900s: %s", request->path,
                 cause);
        return false;
    }
    const char *path = written_path(self, request->path);
    return path && try_model(self, path, 0, out, &request->error);
}

static void set_selected_key(importer *self, const char *key, const char *value)
{
    const yaml_path path = path_with_key(&self->selection, key);
    if (value) {
        yaml_set(&self->editor, &path, value);
    }
}

static void note_selected_model(importer *self)
{
    self->selected_model =
        kiln_tree_get(yaml_find(self->editor.file.root, &self->selection), "model");
}

static void add_model(importer *self, const import_request *request, probe found)
{
    yaml_editor *editor = &self->editor;
    const yaml_path list = PATH_OF("entities");
    const char *path = written_path(self, request->path);
    const yaml_item item = {
        .flow = path ? kiln_format_text(&editor->ctx.scratch, "{model: %s}", path) : NULL};
    if (!yaml_insert(editor, &list, KILN_NONE, item)) {
        return;
    }
    self->selection =
        path_with_index(&list, (uint32_t)yaml_find(editor->file.root, &list)->items.count - 1);
    const double position[3] = {
        shift_to_free_place(found.bounds, self->occupied.items, self->occupied.count)};
    found.bounds.min.x += position[0];
    found.bounds.max.x += position[0];
    editor->failed |= !KILN_APPEND(&editor->ctx.scratch, &self->occupied, found.bounds);
    set_selected_key(self, "clip", found.clip);
    set_selected_key(self, "position", position[0] != 0 ? yaml_numbers(editor, position, 3) : NULL);
    note_selected_model(self);
}

/* The selected model's list of files with the requests' added, in flow style. */
static const char *list_with_clips(importer *self, import_request *const *requests, size_t count)
{
    const tree_node *model = self->selected_model;
    const char *files = yaml_flow(&self->editor, model);
    kiln_buffer list = {.arena = &self->editor.ctx.scratch};
    if (!files) {
        return NULL;
    }
    kiln_put_text(&list, model->kind == TREE_LIST ? "" : "[");
    kiln_put_bytes(&list, files, strlen(files) - (model->kind == TREE_LIST));
    for (size_t i = 0; i < count; i++) {
        const char *path = written_path(self, requests[i]->path);
        const char *entry = kiln_format_text(list.arena, ", %s", path ? path : "");
        const char *known = entry ? strstr(files, entry) : NULL;
        list.failed |= !entry;
        if (entry && !(known && strchr(",]", known[strlen(entry)]))) {
            kiln_put_text(&list, entry);
        }
    }
    kiln_put_bytes(&list, "]", 2);
    return list.failed ? NULL : list.bytes.items;
}

static bool try_clips(importer *self, import_request *const *requests, size_t count)
{
    probe before = {0};
    probe after = {0};
    const char *old = yaml_flow(&self->editor, self->selected_model);
    const char *list = list_with_clips(self, requests, count);
    kiln_error err = {0};
    bool ok = old && list && try_model(self, old, 0, &before, &err) &&
              try_model(self, list, before.clip_count, &after, &err);
    if (ok) {
        set_selected_key(self, "model", list);
        set_selected_key(self, "clip", after.clip);
        note_selected_model(self);
    } else if (count == 1) {
        requests[0]->error = err;
        requests[0]->may_wait = false; /* a clip that does not fit will not come to */
    }
    return ok;
}

/* All go in with one load, unless one of them does not fit. */
static void add_clips(importer *self, import_request *const *requests, size_t count)
{
    if (count && !try_clips(self, requests, count) && count > 1) {
        for (size_t i = 0; i < count; i++) {
            try_clips(self, requests + i, 1);
        }
    }
}

void run_import(importer *self)
{
    import_request **clips =
        kiln_alloc(&self->editor.ctx.scratch, self->requests.count, sizeof(import_request *));
    size_t clip_count = 0;
    self->editor.failed |= !clips;
    for (size_t i = 0; clips && !self->editor.failed && i < self->requests.count; i++) {
        import_request *request = &self->requests.items[i];
        probe found = {0};
        if (!check_file(self, request, &found)) {
            continue;
        }
        if (self->selected_model && (found.has_only_motion || request->takes_only_clips)) {
            clips[clip_count++] = request;
        } else {
            add_clips(self, clips, clip_count);
            clip_count = 0;
            add_model(self, request, found);
        }
    }
    add_clips(self, clips, self->editor.failed ? 0 : clip_count);
}
