#include "world.h"

#include "base/encoding.h"

#include <stdlib.h>

bool start_world(world *self, world_hooks hooks, const kiln_load_opts *opts)
{
    *self = (world){.hooks = hooks,
                    .opts = *opts,
                    .budget.limit = SIZE_MAX,
                    .arena.budget = &self->budget,
                    .selected_node = KILN_NONE,
                    .watcher = start_watcher(hooks.wake)};
    return self->watcher != NULL;
}

void stop_world(world *self)
{
    finish_loading(self);
    stop_watcher(self->watcher);
    while (self->actors.count) {
        remove_actor(self, self->actors.items[self->actors.count - 1]);
    }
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

static actor *add_actor(world *self)
{
    actor *added = calloc(1, sizeof *added);
    if (!added || !KILN_APPEND(&self->arena, &self->actors, added)) {
        free(added);
        post_notice(self, "meshkiln: out of memory");
        return NULL;
    }
    *added = (actor){.arena.budget = &self->budget,
                     .file_arena.budget = &self->budget,
                     .is_stale = true,
                     .place.scale = {1, 1, 1},
                     .clip = KILN_NONE,
                     .speed = 1,
                     .loops = true};
    self->notice[0] = '\0';
    return added;
}

void import_file(world *self, const char *path)
{
    actor *added = *path ? add_actor(self) : NULL;
    if (!added) {
        return;
    }
    const char *copy = kiln_span_copy(&added->arena, kiln_span_of(path));
    added->name = kiln_copy_as_utf8(&added->arena, kiln_path_file_name(kiln_span_of(path)));
    if (!copy || !added->name || !KILN_APPEND(&added->arena, &added->paths, copy)) {
        remove_actor(self, added);
        post_notice(self, "%s: out of memory", path);
    }
}

void add_shape(world *self, kiln_shape_kind shape)
{
    actor *added = add_actor(self);
    if (added) {
        added->shape = shape;
        added->name = kiln_shape_name(shape);
    }
}

void remove_actor(world *self, actor *gone)
{
    self->revision++;
    if (self->selected == gone) {
        select_actor(self, NULL, KILN_NONE);
    }
    release_scene(self, gone);
    gone->is_removed = true;
    if (self->load) {
        return; /* which may be reading its paths; the end of the load sweeps up */
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->actors.count; i++) {
        self->actors.items[kept] = self->actors.items[i];
        kept += self->actors.items[i] != gone;
    }
    self->actors.count = kept;
    kiln_model_cache_free(&gone->parts);
    kiln_arena_free(&gone->arena);
    kiln_arena_free(&gone->file_arena);
    free(gone);
}

void select_actor(world *self, actor *chosen, uint32_t node)
{
    self->selected = chosen;
    self->selected_node = node;
    self->revision++;
}

void renew_world(world *self, renewal what)
{
    for (size_t i = 0; i < self->actors.count; i++) {
        actor *each = self->actors.items[i];
        each->wanted = (renewal){
            each->wanted.shaders || what.shaders, each->wanted.materials || what.materials,
            each->wanted.models || what.models, each->wanted.scene || what.scene};
        each->is_stale = true;
    }
}

actor *find_scene_file(const world *self)
{
    for (size_t i = 0; i < self->actors.count; i++) {
        if (self->actors.items[i]->scene && kiln_runtime_of(self->actors.items[i]->scene)) {
            return self->actors.items[i];
        }
    }
    return NULL;
}

bool is_fault(const kiln_scene *scene, const kiln_warning *warning)
{
    return kiln_runtime_of(scene) && warning->kind <= KILN_WARNING_BROKEN_REFERENCE;
}

bool advance_world(world *self, double seconds)
{
    bool moves = false;
    for (size_t i = 0; i < self->actors.count; i++) {
        actor *each = self->actors.items[i];
        if (each->scene && each->is_playing) {
            advance_actor(each, seconds);
            moves = true;
        }
    }
    self->revision += moves;
    return moves;
}

kiln_aabb world_reach(const world *self)
{
    kiln_aabb all = kiln_aabb_empty();
    for (size_t i = 0; i < self->actors.count; i++) {
        const actor *each = self->actors.items[i];
        all = each->scene ? kiln_aabb_union(all, actor_reach(each)) : all;
    }
    return all;
}
