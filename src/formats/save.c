/* Saving: validate, write beside the target, report, and only then put the files in place. */
#include "formats/format.h"
#include "scene/store.h"
#include "scene/validate.h"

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
    if ((writer->opts->quantize || writer->opts->compress) && !entry->info.can_quantize) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(ctx->name),
                         "is %s, but only glTF can be quantized or compressed", entry->info.name);
    }
    return kiln_check_scene(ctx, writer->scene, KILN_ERROR_INVALID) &&
           kiln_protect_inputs(writer->out, writer->scene) && entry->write(writer) &&
           report_warnings(ctx, writer->opts) && kiln_output_commit(writer->out);
}

static bool save(const kiln_scene *scene, kiln_output out, const kiln_save_opts *opts,
                 kiln_error *err)
{
    static const kiln_save_opts defaults = {0};
    opts = opts ? opts : &defaults;
    kiln_limits limits = kiln_limits_with_defaults(&opts->limits);
    kiln_budget budget = {.limit = limits.memory};
    const char *name = out.path ? out.path : "<stream>";
    kiln_format format = out.path ? kiln_format_from_path(out.path) : KILN_FORMAT_GLB;

    kiln_context ctx;
    kiln_context_start(&ctx, opts->name ? opts->name : name, limits, &budget);
    ctx.jobs = opts->jobs ? opts->jobs : kiln_os_core_count();
    ctx.progress = opts->progress;
    out.ctx = &ctx;
    bool ok =
        write_scene(&(kiln_writer){&ctx, scene, opts, opts->format ? opts->format : format, &out});
    kiln_output_release(&out);
    return kiln_context_finish(&ctx, ok, err);
}

bool kiln_save_file(const kiln_scene *scene, const char *path, const kiln_save_opts *opts,
                    kiln_error *err)
{
    return save(scene, (kiln_output){.path = path}, opts, err);
}

bool kiln_save_stream(const kiln_scene *scene, FILE *stream, const kiln_save_opts *opts,
                      kiln_error *err)
{
    return save(scene, (kiln_output){.stream = stream}, opts, err);
}
