#include "compose/model_cache.h"

#include "base/buffer.h"
#include "scene/append.h"
#include "scene/store.h"

enum { DEEPEST_SCENE = 16 };

typedef struct kiln_cached_model {
    kiln_scene *model;     /* NULL if it is broken, or has been freed */
    kiln_os_state *states; /* of its files; NULL if they cannot be trusted */
    kiln_error error;      /* why it is broken */
    uint32_t round;        /* in which it was last used */
} kiln_cached_model;

static void drop(kiln_model_cache *parts, kiln_cached_model *entry)
{
    parts->held_size -= entry->model ? entry->model->store->budget.used : 0;
    kiln_scene_free(entry->model);
    *entry = (kiln_cached_model){0};
}

void kiln_model_cache_evict(kiln_model_cache *parts, bool frees_all)
{
    for (size_t i = 0; i < parts->entries.count; i++) {
        if (frees_all || parts->entries.items[i].round != parts->round) {
            drop(parts, &parts->entries.items[i]);
        }
    }
    parts->round++;
}

void kiln_model_cache_free(kiln_model_cache *parts)
{
    for (size_t i = 0; i < parts->entries.count; i++) {
        drop(parts, &parts->entries.items[i]);
    }
    kiln_arena_free(&parts->arena);
    *parts = (kiln_model_cache){0};
}

static bool is_current(const kiln_cached_model *entry)
{
    bool same = entry->states != NULL;
    for (uint32_t i = 0; same && i < entry->model->file_count; i++) {
        kiln_os_state now = kiln_os_state_of(entry->model->files[i].path);
        same = now.size == entry->states[i].size && now.modified == entry->states[i].modified;
    }
    return same;
}

bool kiln_changed_since(kiln_os_state state, int64_t time)
{
    const int64_t lag = 10000000; /* of the clock that dates files, in nanoseconds */
    return state.modified > time - lag && state.modified <= kiln_os_clock();
}

static kiln_os_state *states_of(kiln_scene *model, int64_t started)
{
    kiln_os_state *states = kiln_scene_alloc(model, model->file_count, sizeof *states);
    for (uint32_t i = 0; states && i < model->file_count; i++) {
        states[i] = kiln_os_state_of(model->files[i].path);
        states = kiln_changed_since(states[i], started) ? NULL : states;
    }
    return states;
}

static bool check_nesting(const kiln_reader *reader, kiln_model_request order)
{
    size_t depth = 0;
    for (const kiln_origin *outer = reader->origin; outer; outer = outer->outer, depth++) {
        for (size_t i = 0; outer->path && i < order.count; i++) {
            if (kiln_os_same_file(outer->path, order.paths[i])) {
                return kiln_fail(reader->ctx, KILN_ERROR_MALFORMED, order.place,
                                 "\"%.200s\" would contain itself", order.paths[i]);
            }
        }
    }
    return depth < DEEPEST_SCENE || kiln_fail(reader->ctx, KILN_ERROR_LIMIT, order.place,
                                              "scenes lie over %d deep in others", DEEPEST_SCENE);
}

/* All models together keep within the scene's memory limit. */
static kiln_scene *read_model(const kiln_reader *reader, kiln_model_request order, kiln_error *err)
{
    kiln_context *ctx = reader->ctx;
    kiln_model_cache *parts = reader->origin->parts;
    kiln_load_opts opts = {.texture_paths = reader->opts->texture_paths,
                           .texture_path_count = reader->opts->texture_path_count,
                           .confine = reader->opts->confine,
                           .normals = reader->builder.wants_normals,
                           .jobs = ctx->jobs,
                           .limits = ctx->limits};
    size_t used = ctx->scratch.budget->used + parts->held_size;
    opts.limits.memory = used < opts.limits.memory ? opts.limits.memory - used : 1;
    opts.limits.depth = order.depth < opts.limits.depth ? opts.limits.depth - order.depth : 1;
    kiln_origin *origins = kiln_alloc(&ctx->scratch, order.count, sizeof *origins);
    kiln_scene **scenes = kiln_alloc_zeroed(&ctx->scratch, order.count, sizeof(kiln_scene *));
    for (size_t i = 0; origins && i < order.count; i++) {
        origins[i] = (kiln_origin){.name = order.paths[i],
                                   .path = order.paths[i],
                                   .is_shown = i == 0,
                                   .is_bare = order.is_bare,
                                   .parts = i ? NULL : parts,
                                   .outer = reader->origin};
    }
    parts->read_count++;
    return origins && scenes ? reader->load_nested(origins, order.count, &opts, scenes, err) : NULL;
}

static uint32_t find_entry(const kiln_reader *reader, kiln_model_request order)
{
    kiln_model_cache *parts = reader->origin->parts;
    kiln_buffer key = {.arena = &reader->ctx->scratch};
    parts->budget.limit = SIZE_MAX;
    parts->arena.budget = &parts->budget;
    kiln_put_char(&key, (char)order.is_bare);
    for (size_t i = 0; i < order.count; i++) {
        kiln_put_bytes(&key, order.paths[i], strlen(order.paths[i]) + 1);
    }
    uint32_t *index =
        key.failed ? NULL
                   : kiln_table_at_copy(&parts->arena, &parts->by_paths, kiln_buffer_span(&key));
    if (index && *index == KILN_NONE &&
        KILN_APPEND(&parts->arena, &parts->entries, (kiln_cached_model){0})) {
        *index = (uint32_t)parts->entries.count - 1;
    }
    return index ? *index : KILN_NONE;
}

/* A limit ends the whole load, since a stand-in would hide it. */
static bool report_failure(kiln_reader *reader, kiln_model_request order, const kiln_error *err)
{
    if (err->status == KILN_OK || err->status == KILN_ERROR_LIMIT) {
        reader->ctx->error = *err;
        return false;
    }
    kiln_warn_about(reader->ctx, KILN_WARNING_BROKEN_REFERENCE, order.place, order.paths[0], 1,
                    "an error model stands in, because %.500s", err->message);
    bool ok = true;
    for (size_t i = 0; ok && i < order.count; i++) {
        ok = kiln_note_file(reader->scene, order.paths[i], true);
    }
    return ok;
}

bool kiln_load_cached_model(kiln_reader *reader, kiln_model_request order, const kiln_scene **out)
{
    kiln_model_cache *parts = reader->origin->parts;
    uint32_t index = check_nesting(reader, order) ? find_entry(reader, order) : KILN_NONE;
    *out = NULL;
    if (index == KILN_NONE) {
        return false;
    }
    kiln_cached_model *entry = &parts->entries.items[index];
    bool is_known =
        entry->round == parts->round ? entry->model || entry->error.status : is_current(entry);
    if (!is_known) {
        kiln_cached_model fresh = {0};
        int64_t started = kiln_os_clock();
        drop(parts, entry);
        fresh.model = read_model(reader, order, &fresh.error);
        fresh.states = fresh.model ? states_of(fresh.model, started) : NULL;
        entry = &parts->entries.items[index]; /* a scene among the models may have moved it */
        *entry = fresh;
        parts->held_size += fresh.model ? fresh.model->store->budget.used : 0;
    }
    entry->round = parts->round;
    *out = entry->model;
    return entry->model ? kiln_append_records(reader->scene, entry->model)
                        : report_failure(reader, order, &entry->error);
}
