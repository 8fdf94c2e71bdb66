#include "compose/model_cache.h"

#include "base/buffer.h"
#include "mesh/tangents.h"
#include "scene/append.h"
#include "scene/runtime.h"
#include "scene/store.h"

enum { MAX_SCENE_NESTING = 16 };

typedef struct kiln_cached_model {
    kiln_scene *model;     /* NULL if it is broken, or has been freed */
    kiln_os_state *states; /* of its files; NULL if they cannot be trusted */
    kiln_error error;      /* why it is broken */
    uint32_t generation;   /* of the load that last used it */
} kiln_cached_model;

static void drop(kiln_model_cache *cache, kiln_cached_model *entry)
{
    cache->held_size -= entry->model ? entry->model->store->budget.used : 0;
    kiln_scene_free(entry->model);
    *entry = (kiln_cached_model){0};
}

void kiln_model_cache_evict(kiln_model_cache *cache, bool frees_all)
{
    for (size_t i = 0; i < cache->entries.count; i++) {
        if (frees_all || cache->entries.items[i].generation != cache->generation) {
            drop(cache, &cache->entries.items[i]);
        }
    }
    cache->generation++;
}

void kiln_model_cache_free(kiln_model_cache *cache)
{
    for (size_t i = 0; i < cache->entries.count; i++) {
        drop(cache, &cache->entries.items[i]);
    }
    kiln_arena_free(&cache->arena);
    *cache = (kiln_model_cache){0};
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

static bool check_nesting(const kiln_reader *reader, kiln_model_request request)
{
    size_t depth = 0;
    for (const kiln_origin *outer = reader->origin; outer; outer = outer->outer, depth++) {
        const char *path =
            outer->path || outer->outer ? outer->path : outer->model_cache->document.path;
        for (size_t i = 0; path && i < request.count; i++) {
            if (kiln_fs_same_file(reader->opts->files, path, request.paths[i])) {
                return kiln_fail(reader->ctx, KILN_ERROR_MALFORMED, request.place,
                                 "\"%.200s\" would contain itself", request.paths[i]);
            }
        }
    }
    return depth < MAX_SCENE_NESTING ||
           kiln_fail(reader->ctx, KILN_ERROR_LIMIT, request.place,
                     "scenes lie over %d deep in others", MAX_SCENE_NESTING);
}

/* All models together keep within the scene's memory limit. */
static kiln_scene *read_model(const kiln_reader *reader, kiln_model_request request,
                              kiln_error *err)
{
    kiln_context *ctx = reader->ctx;
    kiln_model_cache *cache = reader->origin->model_cache;
    kiln_load_opts opts = {.texture_paths = reader->opts->texture_paths,
                           .texture_path_count = reader->opts->texture_path_count,
                           .confine = reader->opts->confine,
                           .files = reader->opts->files,
                           .normals = reader->builder.wants_normals,
                           .jobs = ctx->jobs,
                           .encoding = reader->opts->encoding,
                           .guess_textures = reader->opts->guess_textures,
                           .alpha = reader->opts->alpha,
                           .sparse_morphs = reader->opts->sparse_morphs,
                           .cancel = reader->opts->cancel,
                           .limits = ctx->limits};
    if (request.opts) {
        opts.keep_units = request.opts->keep_units;
        opts.keep_axes = request.opts->keep_axes;
        opts.scale = request.opts->scale;
        opts.up = request.opts->up;
        opts.textures = request.opts->textures;
        opts.texture_count = request.opts->texture_count;
        opts.variants = request.opts->variants;
        opts.variant_count = request.opts->variant_count;
        opts.drop_hidden = request.opts->drop_hidden;
    }
    size_t used = ctx->scratch.budget->used + cache->held_size;
    opts.limits.memory = used < opts.limits.memory ? opts.limits.memory - used : 1;
    opts.limits.depth = request.depth < opts.limits.depth ? opts.limits.depth - request.depth : 1;
    kiln_origin *origins = kiln_alloc(&ctx->scratch, request.count, sizeof *origins);
    kiln_scene **scenes = kiln_alloc_zeroed(&ctx->scratch, request.count, sizeof(kiln_scene *));
    for (size_t i = 0; origins && i < request.count; i++) {
        origins[i] = (kiln_origin){.name = request.paths[i],
                                   .path = request.paths[i],
                                   .keep_runtime = i == 0,
                                   .names_materials_only = request.names_materials_only,
                                   .model_cache = i ? NULL : cache,
                                   .outer = reader->origin};
    }
    return origins && scenes ? reader->load_nested(origins, request.count, &opts, scenes, err)
                             : NULL;
}

static uint32_t find_entry(const kiln_reader *reader, kiln_model_request request)
{
    kiln_model_cache *cache = reader->origin->model_cache;
    kiln_buffer key = {.arena = &reader->ctx->scratch};
    cache->budget.limit = SIZE_MAX;
    cache->arena.budget = &cache->budget;
    kiln_put_char(&key, (char)request.names_materials_only);
    kiln_put_char(&key, (char)(request.opts != NULL));
    for (size_t i = 0; i < request.count; i++) {
        kiln_put_bytes(&key, request.paths[i], strlen(request.paths[i]) + 1);
    }
    uint32_t *index =
        key.failed ? NULL
                   : kiln_table_at_copy(&cache->arena, &cache->by_paths, kiln_buffer_span(&key));
    if (index && *index == KILN_NONE &&
        KILN_APPEND(&cache->arena, &cache->entries, (kiln_cached_model){0})) {
        *index = (uint32_t)cache->entries.count - 1;
    }
    return index ? *index : KILN_NONE;
}

/* A limit ends the whole load, since a placeholder would hide it. */
static bool report_failure(kiln_reader *reader, kiln_model_request request, const kiln_error *err)
{
    if (err->status == KILN_OK || err->status == KILN_ERROR_LIMIT ||
        err->status == KILN_ERROR_CANCELLED) {
        reader->ctx->error = *err;
        return false;
    }
    kiln_warn_about(reader->ctx, KILN_WARNING_BROKEN_REFERENCE, request.place, request.paths[0], 1,
                    "an error model stands in, because %.500s", err->message);
    bool ok = true;
    for (size_t i = 0; ok && i < request.count; i++) {
        ok = kiln_add_file_use(reader->scene, request.paths[i], true);
    }
    return ok;
}

bool kiln_load_cached_model(kiln_reader *reader, kiln_model_request request, const kiln_scene **out,
                            const kiln_error **cause)
{
    kiln_model_cache *cache = reader->origin->model_cache;
    uint32_t index = check_nesting(reader, request) ? find_entry(reader, request) : KILN_NONE;
    *out = NULL;
    if (index == KILN_NONE) {
        return false;
    }
    kiln_cached_model *entry = &cache->entries.items[index];
    bool is_known = entry->generation == cache->generation ? entry->model || entry->error.status
                                                           : is_current(entry);
    if (!is_known) {
        kiln_cached_model fresh = {0};
        int64_t started = kiln_os_clock();
        drop(cache, entry);
        fresh.model = read_model(reader, request, &fresh.error);
        if (fresh.model && cache->document.keeps_outline &&
            !kiln_build_tangents(fresh.model, KILN_TANGENTS_WHERE_DRAWN)) {
            kiln_scene_free(fresh.model);
            return false;
        }

        /* A nested scene is put together for each load, which keeps its own models in the cache. */
        bool is_plain = fresh.model && !kiln_runtime_of(fresh.model);
        cache->read_count += is_plain;
        fresh.states = is_plain && !reader->opts->files ? states_of(fresh.model, started) : NULL;
        entry = &cache->entries.items[index]; /* a scene among the models may have moved it */
        *entry = fresh;
        cache->held_size += fresh.model ? fresh.model->store->budget.used : 0;
    }
    entry->generation = cache->generation;
    *out = entry->model;
    *cause = entry->model ? NULL : &entry->error;
    return entry->model ? kiln_append_records(reader->scene, entry->model)
                        : report_failure(reader, request, &entry->error);
}
