/* Loading: find the format, read, validate, then bring the scene to what the caller asked for. */
#include "formats/load.h"
#include "base/encoding.h"
#include "compose/compose.h"
#include "compose/model_cache.h"
#include "formats/format.h"
#include "io/textures/textures.h"
#include "io/variants.h"
#include "mesh/tangents.h"
#include "scene/prune.h"
#include "scene/space.h"
#include "scene/store.h"
#include "scene/validate.h"

#include <errno.h>
#include <math.h>

enum { SNIFFED_SIZE = 16 << 10 };

void kiln_reader_drop_input(kiln_reader *reader)
{
    kiln_input_close(reader->ctx, &reader->input);
    reader->bytes = kiln_span_of("");
}

static bool check_options(kiln_context *ctx, const kiln_load_opts *opts)
{
    kiln_place place = kiln_in_file(ctx->name);
    if (!(opts->scale >= 0) || !isfinite(opts->scale) ||
        (unsigned)opts->up > KILN_AXIS_NEGATIVE_Z) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, place,
                         "the scale must be above 0, and the up axis one of kiln_axis");
    }
    if (opts->encoding && !kiln_is_encoding(opts->encoding)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, place, "iconv knows no encoding \"%.60s\"",
                         opts->encoding);
    }
    if (opts->files && (!opts->files->stat || !opts->files->read)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, place, "file callbacks need `stat` and `read`");
    }
    return !opts->confine || kiln_fs_is_folder(opts->files, opts->confine) ||
           kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(opts->confine),
                     "is not a folder, so reading cannot be confined to it");
}

static bool open_input(kiln_reader *reader, kiln_origin from, const kiln_load_opts *opts)
{
    kiln_context *ctx = reader->ctx;
    int failure = 0;
    if (from.path && opts->confine && !kiln_fs_is_inside(opts->files, from.path, opts->confine)) {
        return kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(ctx->name),
                         "is not a file in \"%.200s\", to which reading is confined",
                         opts->confine);
    }
    if (from.path) {
        failure = kiln_fs_open(opts->files, ctx, from.path, false, &reader->input);
    } else if (from.stream) {
        failure = kiln_input_read(ctx, from.stream, 0, &reader->input);
    }
    if (failure) {
        return failure != ENOMEM && kiln_fail_io(ctx, ctx->name, "read", failure);
    }
    reader->bytes = from.path || from.stream ? reader->input.bytes : from.memory;
    if (!kiln_span_trim(reader->bytes).size) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name), "the file is empty");
    }
    return !from.path || kiln_add_file_use(reader->scene, from.path, true);
}

/* The keywords that tell formats apart are ASCII, so for UTF-16 every other byte will do. */
static kiln_format sniff(kiln_span bytes)
{
    char narrowed[SNIFFED_SIZE / 2] = {0};
    const char *wide = kiln_wide_encoding(bytes);
    bytes.size = bytes.size < SNIFFED_SIZE ? bytes.size : SNIFFED_SIZE;
    if (wide) {
        bytes.size /= 2;
        for (size_t i = 0, odd = strcmp(wide, "UTF-16BE") == 0; i < bytes.size; i++) {
            narrowed[i] = bytes.data[2 * i + odd];
        }
        bytes.data = narrowed;
        bytes = kiln_span_from(bytes, narrowed[0] == '\xFF');
    }
    return kiln_format_from_content(kiln_without_byte_order_mark(bytes));
}

static bool fail_format(kiln_context *ctx)
{
    return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                     "is in none of the formats that can be read: %s",
                     kiln_list_formats(&ctx->scratch, false));
}

static bool sniff_file(kiln_context *ctx, kiln_format *format)
{
    char start[SNIFFED_SIZE];
    kiln_os_input file;
    int failure = kiln_os_open(ctx->name, true, &file);
    if (failure) {
        return kiln_fail_io(ctx, ctx->name, "read", failure);
    }
    *format = sniff((kiln_span){start, fread(start, 1, sizeof start, file.stream)});
    fclose(file.stream);
    return *format || fail_format(ctx);
}

kiln_format kiln_format_from_file(const char *path, kiln_error *err)
{
    kiln_budget budget = {.limit = SIZE_MAX};
    kiln_context ctx;
    kiln_format format = KILN_FORMAT_UNKNOWN;
    kiln_context_start(&ctx, path, (kiln_limits){.memory = SIZE_MAX}, &budget);
    kiln_context_finish(&ctx, sniff_file(&ctx, &format), err);
    return format;
}

static bool choose_format(kiln_reader *reader, kiln_format format)
{
    kiln_context *ctx = reader->ctx;
    format = format ? format : sniff(reader->bytes);
    format = format ? format : kiln_format_from_path(ctx->name);
    const kiln_format_entry *entry = kiln_format_entry_of(format);
    reader->scene->source_format = format;
    if (kiln_span_starts(reader->bytes, "version https://git-lfs")) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "is a Git LFS pointer, not the model; fetch it with \"git lfs pull\"");
    }
    return (entry && entry->read) || fail_format(ctx);
}

static bool adjust(kiln_context *ctx, kiln_scene *scene, const kiln_load_opts *opts,
                   bool keep_runtime)
{
    scene->space = scene->source_space;
    if (kiln_runtime_of(scene) && keep_runtime) {
        return true; /* the runtime's values are in the file's own units and axes */
    }
    if (kiln_runtime_of(scene) && !kiln_bake_runtime(ctx, scene)) {
        return false;
    }
    if (opts->up && opts->up != scene->space.up) {
        scene->space = kiln_space_with_up(scene->space, opts->up);
    }
    double scale = opts->scale != 0 ? opts->scale : 1;
    if (!opts->keep_units) {
        scale *= scene->space.metres_per_unit;
        scene->space.metres_per_unit = 1;
    }
    if (opts->max_weights) {
        kiln_limit_weights(scene, opts->max_weights);
    }
    if (opts->drop_hidden && !kiln_drop_hidden(ctx, scene)) {
        return false;
    }
    kiln_space space =
        opts->keep_axes ? scene->space : kiln_space_with_up(scene->space, KILN_AXIS_Y);
    return kiln_change_space(ctx, scene, scale, space);
}

static bool read_scene(kiln_reader *reader, kiln_origin from, const kiln_load_opts *opts)
{
    kiln_context *ctx = reader->ctx;
    kiln_scene *scene = reader->scene;
    if (!check_options(ctx, opts) || !open_input(reader, from, opts) ||
        !choose_format(reader, opts->format) ||
        !kiln_external_files_start(&reader->external_files, ctx, scene, from.path, opts)) {
        return false;
    }
    const kiln_format_entry *entry = kiln_format_entry_of(scene->source_format);
    if (!entry->read(reader) || !kiln_apply_variants(reader, entry->has_variant_sets)) {
        return false;
    }
    if (!kiln_finish_textures(&reader->external_files, opts, from.one_of_several) ||
        !adjust(ctx, scene, opts, from.keep_runtime) ||
        !kiln_check_scene(ctx, scene, KILN_ERROR_MALFORMED)) {
        return false;
    }
    if (!kiln_build_tangents(scene, opts->tangents ? KILN_TANGENTS_EVERYWHERE
                                                   : KILN_TANGENTS_WHERE_REQUIRED)) {
        return false;
    }
    return kiln_keep_warnings(scene, ctx);
}

static kiln_scene *load_nested(const kiln_origin *origins, size_t count, const kiln_load_opts *opts,
                               kiln_scene **scenes, kiln_error *err)
{
    if (!kiln_load_origins(origins, count, opts, scenes, err)) {
        return NULL;
    }
    return kiln_merge_loaded(origins, count, scenes, NULL, err);
}

kiln_scene *kiln_load_origin(kiln_origin from, const kiln_load_opts *opts, kiln_error *err)
{
    kiln_load_opts own_opts = opts ? *opts : (kiln_load_opts){0};
    opts = &own_opts;
    from.keep_runtime |= opts->keep_runtime;
    from.one_of_several |= opts->one_of_several;
    from.model_cache = from.model_cache ? from.model_cache : opts->model_cache;

    /* Several files load in parallel, and the cache has no lock. */
    own_opts.folder_cache = from.one_of_several ? NULL : opts->folder_cache;
    const char *name = opts->name ? opts->name : from.name;
    kiln_scene *scene = kiln_scene_create(&opts->limits);
    if (!scene) {
        kiln_report_no_memory(name, kiln_limits_with_defaults(&opts->limits).memory, err);
        return NULL;
    }
    kiln_context ctx;
    kiln_context_start_for(&ctx, name, scene);
    ctx.jobs = opts->jobs ? opts->jobs : kiln_os_core_count();
    ctx.progress = opts->progress;
    ctx.cancel = opts->cancel;
    ctx.encoding = opts->encoding;
    scene->store->keeps_sparse_morphs = opts->sparse_morphs;
    kiln_model_cache own_cache = {0};
    from.model_cache = from.model_cache ? from.model_cache : &own_cache;
    kiln_reader reader = {
        .ctx = &ctx,
        .scene = scene,
        .origin = &from,
        .opts = opts,
        .load_nested = load_nested,
        .is_alone = !from.one_of_several,
        .keeps_times = opts->keep_times,
        .builder = {.ctx = &ctx,
                    .scene = scene,
                    .wants_normals = opts->normals || opts->tangents,
                    .keeps_polygons = opts->keep_polygons},
    };
    bool ok = read_scene(&reader, from, opts);
    kiln_external_files_finish(&reader.external_files);
    kiln_reader_drop_input(&reader);
    kiln_model_cache_free(&own_cache);
    if (!kiln_context_finish(&ctx, ok, err)) {
        kiln_scene_free(scene);
        return NULL;
    }
    return scene;
}

kiln_scene *kiln_load_file(const char *path, const kiln_load_opts *opts, kiln_error *err)
{
    return kiln_load_origin((kiln_origin){.name = path, .path = path}, opts, err);
}

kiln_scene *kiln_load_memory(const void *data, size_t size, const kiln_load_opts *opts,
                             kiln_error *err)
{
    return kiln_load_origin((kiln_origin){.name = "<memory>", .memory = {size ? data : "", size}},
                            opts, err);
}

kiln_scene *kiln_load_stream(FILE *stream, const kiln_load_opts *opts, kiln_error *err)
{
    return kiln_load_origin((kiln_origin){.name = "<stream>", .stream = stream}, opts, err);
}
