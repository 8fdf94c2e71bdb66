/* Saving: validate, write beside the target, report, and only then put the files in place. */
#include "formats/format.h"
#include "scene/store.h"
#include "scene/validate.h"

#include <stdlib.h>

static bool report_warnings(kiln_context *ctx, const kiln_save_opts *opts)
{
    for (size_t i = 0; opts->warn && i < ctx->warnings.count; i++) {
        opts->warn(opts->warn_user, &ctx->warnings.items[i].warning);
    }
    if (opts->strict && ctx->warnings.count) {
        return kiln_fail(ctx, KILN_ERROR_STRICT, kiln_in_file(ctx->name),
                         "a warning counts as a failure in strict mode");
    }
    return ctx->error.status == KILN_OK;
}

static bool write_scene(kiln_writer *writer)
{
    kiln_context *ctx = writer->ctx;
    const kiln_format_entry *entry = kiln_format_entry_of(writer->format);
    if (!entry || !entry->write) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "is in none of the formats that can be written: %s",
                         kiln_list_formats(&ctx->scratch, true));
    }
    if ((writer->opts->quantize || writer->opts->compress || writer->opts->web) &&
        !entry->info.can_quantize) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "is %s, but only glTF can be quantized or compressed", entry->info.name);
    }
    if (writer->opts->external_textures && writer->format != KILN_FORMAT_FBX) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "is %s, but only FBX has a choice of external textures; .gltf and .obj "
                         "always have them",
                         entry->info.name);
    }
    if (writer->opts->separate_clips && writer->format != KILN_FORMAT_FBX) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "is %s, but only FBX can have its clips in separate files",
                         entry->info.name);
    }
    if (!kiln_check_scene(ctx, writer->scene, KILN_ERROR_INVALID)) {
        return false;
    }
    /* Flat maps expand greatly, which the model's other images make up for. */
    for (uint32_t i = 0; i < writer->scene->image_count; i++) {
        ctx->stored_image_bytes += writer->scene->images[i].size;
    }
    if (!kiln_protect_inputs(writer->out, writer->scene) || !entry->write(writer)) {
        return false;
    }
    return report_warnings(ctx, writer->opts) && kiln_output_commit(writer->out);
}

/* The public struct comes first, so that one pointer serves for both. */
typedef struct owned_files {
    kiln_saved_files list;
    kiln_budget budget;
    kiln_arena arena;
} owned_files;

/* The output has the main file last. */
static bool keep_files(const kiln_output *out, owned_files *kept)
{
    size_t count = out->files.count;
    kiln_saved_file *files = kiln_alloc(&kept->arena, count, sizeof *files);
    for (size_t i = 0; files && i < count; i++) {
        const kiln_output_file *from = &out->files.items[i];
        kiln_saved_file *to = &files[(i + 1) % count];
        to->path = kiln_span_copy(&kept->arena, kiln_span_of(from->path));
        to->size = from->bytes.bytes.count;
        to->data = kiln_move(&kept->arena, &out->ctx->scratch, from->bytes.bytes.items, to->size);
        if (!to->path || !to->data) {
            return false;
        }
    }
    kept->list = (kiln_saved_files){files, count};
    return files != NULL;
}

/* `kept` is NULL unless the output is in memory. */
static bool save(const kiln_scene *scene, kiln_output out, owned_files *kept,
                 const kiln_save_opts *opts, kiln_error *err)
{
    static const kiln_save_opts defaults = {0};
    opts = opts ? opts : &defaults;
    kiln_limits limits = kiln_limits_with_defaults(&opts->limits);
    kiln_budget own_budget = {0};
    kiln_budget *budget = kept ? &kept->budget : &own_budget;
    budget->limit = limits.memory;
    const char *name = out.path ? out.path : "<stream>";
    kiln_format format = out.path ? kiln_format_from_path(out.path) : KILN_FORMAT_GLB;

    kiln_context ctx;
    kiln_context_start(&ctx, opts->name ? opts->name : name, limits, budget);
    ctx.jobs = opts->jobs ? opts->jobs : kiln_os_core_count();
    ctx.progress = opts->progress;
    ctx.cancel = opts->cancel;
    out.ctx = &ctx;
    bool ok =
        write_scene(&(kiln_writer){&ctx, scene, opts, opts->format ? opts->format : format, &out});
    ok = ok && (!kept || keep_files(&out, kept));
    kiln_output_release(&out);
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_save_file(const kiln_scene *scene, const char *path, const kiln_save_opts *opts,
                    kiln_error *err)
{
    return save(scene, (kiln_output){.path = path}, NULL, opts, err);
}

bool kiln_save_stream(const kiln_scene *scene, FILE *stream, const kiln_save_opts *opts,
                      kiln_error *err)
{
    return save(scene, (kiln_output){.stream = stream}, NULL, opts, err);
}

kiln_saved_files *kiln_save_memory(const kiln_scene *scene, const char *path,
                                   const kiln_save_opts *opts, kiln_error *err)
{
    owned_files *kept = calloc(1, sizeof *kept);
    if (!kept) {
        kiln_report_no_memory(path, kiln_limits_with_defaults(opts ? &opts->limits : NULL).memory,
                              err);
        return NULL;
    }
    kept->arena.budget = &kept->budget;
    if (!save(scene, (kiln_output){.path = path, .in_memory = true}, kept, opts, err)) {
        kiln_saved_files_free(&kept->list);
        return NULL;
    }
    return &kept->list;
}

void kiln_saved_files_free(kiln_saved_files *files)
{
    owned_files *kept = (owned_files *)files;
    if (kept) {
        kiln_arena_free(&kept->arena);
        free(kept);
    }
}
