/* Opens the layers of a stage, from files or from its USDZ package, and stacks their sublayers. */
#include "formats/usd/crate.h"
#include "formats/usd/stage.h"

enum { MAX_SUBLAYER_DEPTH = 64, STEPS_PER_NODE = 32 };

bool kiln_usd_charge(usd_stage *stage, uint64_t steps)
{
    stage->work += steps;
    if (stage->work > (uint64_t)STEPS_PER_NODE * stage->ctx->limits.nodes) {
        stage->failed = true;
        return kiln_fail(stage->ctx, KILN_ERROR_LIMIT, kiln_in_file(stage->ctx->name),
                         "composing the stage takes more work than the limit of %u nodes allows",
                         stage->ctx->limits.nodes);
    }
    return !stage->failed;
}

double kiln_usd_layer_number(const usd_layer *layer, usd_key key, double fallback)
{
    double number = kiln_usd_number_of(kiln_usd_field(layer->specs.items[0], key), fallback);
    return isfinite(number) ? number : fallback;
}

double kiln_usd_time_codes_per_second(const usd_layer *layer)
{
    double frames = kiln_usd_layer_number(layer, USD_FRAMES_PER_SECOND, 24);
    double rate = kiln_usd_layer_number(layer, USD_TIME_CODES_PER_SECOND, frames);
    return rate > 0 ? rate : 24;
}

usd_time_map kiln_usd_arc_time(const usd_item *item, const usd_layer *outer, const usd_layer *inner)
{
    double units = kiln_usd_time_codes_per_second(outer) / kiln_usd_time_codes_per_second(inner);
    bool is_valid = isfinite(item->offset) && isfinite(item->scale) && item->scale != 0;
    return is_valid ? (usd_time_map){item->offset, item->scale * units} : (usd_time_map){0, units};
}

/* Returns the entry for a layer, or NULL without memory. */
static usd_open_layer *find_or_add(usd_stage *stage, const char *name, bool *is_new)
{
    kiln_arena *scratch = &stage->ctx->scratch;
    uint32_t *slot = kiln_table_at(scratch, &stage->layer_table, kiln_span_of(name));
    *is_new = slot && *slot == KILN_NONE;
    if (*is_new) {
        usd_open_layer *entry = kiln_alloc_zeroed(scratch, 1, sizeof *entry);
        if (!entry || !KILN_APPEND(scratch, &stage->layers, entry)) {
            return NULL;
        }
        *slot = (uint32_t)stage->layers.count - 1;
    }
    return slot ? stage->layers.items[*slot] : NULL;
}

static bool parse_layer(usd_stage *stage, usd_open_layer *entry, const char *name,
                        const char *location, kiln_span bytes)
{
    usd_layer *layer = kiln_usd_create_layer(&stage->pool, name);
    if (!layer || !location) {
        return false;
    }
    kiln_span folder = kiln_path_folder(kiln_span_of(location));
    layer->folder = kiln_span_copy(&stage->ctx->scratch, folder);
    layer->bytes = bytes;
    entry->layer = layer;
    return layer->folder && (kiln_span_starts(bytes, CRATE_MAGIC) ? kiln_usd_parse_crate
                                                                  : kiln_usd_parse_text)(layer);
}

/* A layer of a package is called "PACKAGE[PATH]", as in USD. */
static usd_open_layer *open_packaged(usd_stage *stage, usd_package *package, size_t index)
{
    const char *path = package->zip.entries.items[index].path;
    const char *name = kiln_format_text(&stage->ctx->scratch, "%s[%s]", package->name, path);
    bool is_new = false;
    usd_open_layer *entry = name ? find_or_add(stage, name, &is_new) : NULL;
    kiln_span bytes = {0};
    if (!entry || !is_new) {
        return entry;
    }
    if (!kiln_zip_read(stage->ctx, &package->zip, index, &bytes) ||
        !parse_layer(stage, entry, name, path, bytes)) {
        return NULL;
    }
    entry->layer->package = package;
    return entry;
}

/* The first file of a package is its root layer. */
static bool open_package(usd_stage *stage, usd_open_layer *entry, const char *name, kiln_span bytes)
{
    kiln_arena *scratch = &stage->ctx->scratch;
    usd_package *package = entry->package = kiln_alloc_zeroed(scratch, 1, sizeof *package);
    if (!package || !kiln_zip_open(stage->ctx, bytes, &package->zip)) {
        return false;
    }
    package->name = name;
    for (size_t i = 0; i < package->zip.entries.count; i++) {
        uint32_t *slot = kiln_table_at(scratch, &package->entries,
                                       kiln_span_of(package->zip.entries.items[i].path));
        if (!slot) {
            return false;
        }
        *slot = (uint32_t)i;
    }
    if (!package->zip.entries.count) {
        return kiln_fail(stage->ctx, KILN_ERROR_FORMAT, kiln_in_file(name), "the package is empty");
    }
    const usd_open_layer *root = open_packaged(stage, package, 0);
    entry->layer = root ? root->layer : NULL;
    return root != NULL;
}

static bool parse_file(usd_stage *stage, usd_open_layer *entry, const char *name,
                       const char *location, kiln_span bytes)
{
    return kiln_is_zip(bytes) ? open_package(stage, entry, name, bytes)
                              : parse_layer(stage, entry, name, location, bytes);
}

bool kiln_usd_find_packaged(usd_stage *stage, const usd_layer *layer, const char *asset,
                            uint32_t *index)
{
    *index = KILN_NONE;
    const char *folders[] = {layer->folder, ""};
    for (size_t i = 0; layer->package && *index == KILN_NONE && i < KILN_COUNT_OF(folders); i++) {
        char *path = kiln_format_text(&stage->ctx->scratch, "%s%s", folders[i], asset);
        if (!path) {
            return false;
        }
        *index = kiln_table_get(&layer->package->entries, kiln_normalize_path(path, strlen(path)));
    }
    return true;
}

const char *kiln_usd_disk_folder(const usd_stage *stage, const usd_layer *layer)
{
    const char *model_folder = stage->reader->external_files.search.folder;
    return layer->package || !model_folder ? model_folder : layer->folder;
}

/* Unlike a texture, a layer is not searched for by its file name, which many layers share. */
static bool find_on_disk(usd_stage *stage, const usd_layer *from, const char *asset,
                         const char **path)
{
    kiln_path_search *search = &stage->reader->external_files.search;
    const char *written = kiln_path_with_slashes(search->arena, kiln_span_of(asset));
    const char *folders[] = {kiln_usd_disk_folder(stage, from), search->folder};
    *path = NULL;
    for (size_t i = 0; written && !*path && search->folder && i < KILN_COUNT_OF(folders); i++) {
        *path = kiln_resolve_path(search, *written == '/' ? "" : folders[i], kiln_span_of(written));
        if (*written == '.') {
            break;
        }
    }
    return written && !search->failed;
}

/* Sets `*out` to NULL, with a warning, if the layer is missing. */
static bool open_layer(usd_stage *stage, const usd_opinion *from, const char *asset,
                       usd_open_layer **out)
{
    kiln_external_files *files = &stage->reader->external_files;
    kiln_place place = kiln_usd_opinion_place(from);
    const char *path = NULL;
    uint32_t index = KILN_NONE;
    *out = NULL;
    if (kiln_is_among(kiln_path_extension(kiln_span_of(asset)), "mtlx abc")) {
        kiln_warn_about(stage->ctx, KILN_WARNING_DROPPED, place, asset, 1,
                        "\"%.200s\" is left out, because MaterialX and Alembic are not read",
                        asset);
        return true;
    }
    if (!kiln_usd_find_packaged(stage, from->layer, asset, &index)) {
        return false;
    }
    if (index != KILN_NONE) {
        return (*out = open_packaged(stage, from->layer->package, index)) != NULL;
    }
    if (!find_on_disk(stage, from->layer, asset, &path)) {
        return false;
    }
    if (!path) {
        return kiln_note_missing(files, place, "layer", kiln_span_of(asset));
    }
    bool is_new = false;
    usd_open_layer *entry = find_or_add(stage, path, &is_new);
    if (!entry || (is_new && !kiln_open_external_file(files, path, &entry->input))) {
        return false;
    }
    if (is_new && entry->input.bytes.data &&
        !parse_file(stage, entry, path, path, entry->input.bytes)) {
        return false;
    }
    *out = entry->layer ? entry : NULL;
    return true;
}

static bool stack_layer(usd_stage *stage, usd_stack *stack, usd_open_layer *entry,
                        usd_time_map time, unsigned depth)
{
    const usd_opinion root = {entry->layer->specs.items[0], .layer = entry->layer};
    if (entry->is_being_stacked || depth > MAX_SUBLAYER_DEPTH) {
        kiln_warn(stage->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_in_file(entry->layer->name),
                  "is a sublayer of itself, so that use of it is left out");
        return true;
    }
    bool ok =
        kiln_usd_charge(stage, STEPS_PER_NODE) &&
        KILN_APPEND(&stage->ctx->scratch, &stack->layers, (usd_layer_use){entry->layer, time});
    const usd_value *sublayers = kiln_usd_field(root.spec, USD_SUBLAYERS);
    entry->is_being_stacked = true;
    for (size_t i = 0; ok && sublayers && sublayers->kind == USD_ITEMS && i < sublayers->count;
         i++) {
        usd_open_layer *sublayer = NULL;
        ok = kiln_usd_charge(stage, STEPS_PER_NODE) &&
             open_layer(stage, &root, sublayers->items[i].text, &sublayer);
        if (ok && sublayer) {
            usd_time_map own =
                kiln_usd_arc_time(&sublayers->items[i], entry->layer, sublayer->layer);
            ok = stack_layer(stage, stack, sublayer, kiln_usd_chain_times(time, own), depth + 1);
        }
    }
    entry->is_being_stacked = false;
    return ok;
}

static usd_stack *stack_of(usd_stage *stage, usd_open_layer *entry)
{
    if (!entry->stack) {
        entry->stack = kiln_alloc_zeroed(&stage->ctx->scratch, 1, sizeof *entry->stack);
        stage->failed |=
            !entry->stack || !stack_layer(stage, entry->stack, entry, (usd_time_map){0, 1}, 0);
    }
    return stage->failed ? NULL : entry->stack;
}

usd_stack *kiln_usd_open_stack(usd_stage *stage, const usd_entry *arc)
{
    /* Many prims name the same asset, and finding its file is slow. */
    const void *key[] = {arc->from.layer, arc->item.text};
    kiln_arena *scratch = &stage->ctx->scratch;
    uint32_t known = kiln_table_get(&stage->asset_table, KILN_KEY_OF(key));
    if (known != KILN_NONE) {
        return stage->assets.items[known];
    }
    usd_open_layer *entry = NULL;
    stage->failed |= !open_layer(stage, &arc->from, arc->item.text, &entry);
    usd_stack *stack = entry && !stage->failed ? stack_of(stage, entry) : NULL;
    uint32_t *slot = kiln_table_at_copy(scratch, &stage->asset_table, KILN_KEY_OF(key));
    if (!slot || !KILN_APPEND(scratch, &stage->assets, stack)) {
        stage->failed = true;
        return NULL;
    }
    *slot = (uint32_t)stage->assets.count - 1;
    return stack;
}

bool kiln_usd_open_stage(usd_stage *stage, kiln_reader *reader)
{
    stage->reader = reader;
    stage->ctx = reader->ctx;
    stage->temporary.budget = reader->ctx->scratch.budget;
    kiln_usd_start_pool(&stage->pool, reader->ctx);
    const char *folder = reader->external_files.search.folder;
    const char *path = reader->origin->path ? reader->origin->path : stage->ctx->name;
    bool is_new = false;
    usd_open_layer *entry = find_or_add(stage, path, &is_new);
    if (!entry ||
        !parse_file(stage, entry, stage->ctx->name, folder ? folder : "", reader->bytes)) {
        return false;
    }
    stage->root_stack = stack_of(stage, entry);
    return stage->root_stack != NULL;
}

void kiln_usd_close_stage(usd_stage *stage)
{
    kiln_arena_free(&stage->temporary);
    for (size_t i = 0; i < stage->layers.count; i++) {
        usd_open_layer *entry = stage->layers.items[i];
        if (entry->package) {
            kiln_zip_close(&entry->package->zip);
        }
        kiln_input_close(stage->ctx, &entry->input);
    }
}
