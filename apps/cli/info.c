#include "commands.h"
#include "common/job.h"

#include <meshkiln/info.h>

/* main() reports a failure to write standard output. */
static bool write_to_stream(void *stream, const char *text, size_t size)
{
    fwrite(text, 1, size, stream);
    return true;
}

static bool describe(job *self, kiln_format format)
{
    (void)format;
    const settings *given = self->given;
    if (!merge_inputs(&self->inputs, given)) {
        return false;
    }
    const kiln_scene *scene = self->inputs.scenes[0];
    const kiln_info_opts opts = {.name = self->inputs.origins.items[0].name,
                                 .as_text = !given->json};
    clear_progress(&self->screen);
    return kiln_write_info(scene, &opts, write_to_stream, stdout, &self->ctx.error) &&
           (!given->strict || accept_warnings(self, scene));
}

static int run_info(const command *self, settings *given)
{
    return given->inputs.count ? run_job(given, describe, KILN_FORMAT_UNKNOWN)
                               : usage_error(self, "info needs an input file");
}

const command info_command = {
    .name = "info",
    .mask = FOR_INFO,
    .arguments = "IN...",
    .summary = "describe a model",
    .description = "Prints a model's counts, bounds, tree, materials, textures, clips and "
                   "warnings, as convert\n"
                   "sees them with the same options. IN may be - for standard input.",
    .examples = "  meshkiln info hero.dae\n"
                "  meshkiln info hero.dae --json | jq '.clips[].name'\n",
    .run = run_info,
};
