/* The command line of batch: its own options, and the rest for the command that makes each file. */
#include "common/batch/batch.h"

#include "base/buffer.h"
#include "base/numbers.h"
#include "cli/commands.h"
#include "common/formats.h"

#include <stdlib.h>

static const char *set_shard(const char *value, void *field)
{
    kiln_span rest = kiln_span_of(value);
    int64_t index = 0;
    int64_t count = 0;
    if (!kiln_word_to_integer(kiln_take_until(&rest, '/'), &index) ||
        !kiln_word_to_integer(rest, &count) || index < 1 || index > count || count > UINT32_MAX) {
        return "I/N, with I from 1 to N";
    }
    uint32_t *shard = field;
    shard[0] = (uint32_t)index;
    shard[1] = (uint32_t)count;
    return NULL;
}

#define FIELD(name) offsetof(batch_settings, name)

static const option_spec OPTIONS[] = {
    {"--output", 'o', FOR_BATCH, "DIR", set_text, FIELD(common.output),
     "the folder for the outputs"},
    {"--to", 0, FOR_BATCH, "FORMAT", set_text, FIELD(common.format),
     "any that convert writes, or png, gif, mp4, webm, svg or jgr; glb by default"},
    {"--files-from", 0, FOR_BATCH, "FILE", set_text, FIELD(files_from),
     "inputs, a line each; - is standard input"},
    {"--shard", 0, FOR_BATCH, "I/N", set_shard, FIELD(shard), "do only part I of N"},
    {"--report", 0, FOR_BATCH, "FILE", set_text, FIELD(report),
     "write a line of JSON for each input"},
    {"--force", 0, FOR_BATCH, NULL, set_flag, FIELD(force), "also redo what is up to date"},
    {"--jobs", 'j', FOR_BATCH, "N", set_count, FIELD(common.load.jobs),
     "files at once; one per core by default"},
    {"--help", 'h', FOR_BATCH, NULL, set_flag, FIELD(common.help), "print this"},
    {0},
};

const command batch_command = {
    .name = "batch",
    .mask = FOR_BATCH,
    .arguments = "DIR|FILE... -o DIR",
    .summary = "convert or picture whole folders of models",
    .description =
        "Makes an output for each model, mirroring the folders. Skips what is up to date, and "
        "carries on\n"
        "past a bad file. Other options are those of convert, or for pictures of render or draw.",
    .examples =
        "  meshkiln batch assets -o web --to glb --normals\n"
        "  meshkiln batch assets -o thumbnails --to png --size 256x256\n"
        "  meshkiln batch --files-from models.txt -o web --shard 3/8 --report part3.jsonl\n",
    .options = OPTIONS,
};

static path_text path_below(const batch *self, const char *subfolder, const char *name,
                            const char *suffix)
{
    path_text path;
    int size =
        snprintf(path.text, sizeof path.text, "%s%s%s%s", self->folder, subfolder, name, suffix);
    if (size >= (int)sizeof path.text) {
        path.text[0] = '\0';
    }
    return path;
}

path_text output_path(const batch *self, const char *name)
{
    return path_below(self, "", name, "");
}

path_text record_path(const batch *self, const char *name, const char *suffix)
{
    return path_below(self, ".meshkiln/", name, suffix);
}

static bool describe_options(batch *self)
{
    kiln_buffer signature = {.arena = &self->ctx.scratch};
    const word_list *inputs = &self->passed->inputs;
    kiln_put_text(&signature, "meshkiln " KILN_VERSION);
    for (size_t i = 0, input = 0; i < self->argument_count; i++) {
        if (input < inputs->count && inputs->words[input] == self->arguments[i]) {
            input++;
        } else {
            kiln_put_char(&signature, '\n');
            kiln_put_integer(&signature, strlen(self->arguments[i])); /* it may hold line ends */
            kiln_put_char(&signature, ' ');
            kiln_put_text(&signature, self->arguments[i]);
        }
    }
    kiln_put_char(&signature, '\0');
    self->signature = kiln_buffer_span(&signature);
    return !signature.failed;
}

static int run_parsed(const command *converter, settings *passed)
{
    batch *self = (batch *)converter;
    const settings *given = &self->given->common;
    if (!given->output || !*given->output || (!passed->inputs.count && !self->given->files_from)) {
        return usage_error(converter,
                           "batch needs folders or files, then -o and a folder for the outputs");
    }
    if (passed->depfile) {
        return usage_error(
            converter,
            "batch itself tracks what each output was made from, and takes no --depfile");
    }
    kiln_limits limits = kiln_limits_with_defaults(&(kiln_limits){0});
    kiln_budget budget = {.limit = limits.memory};
    kiln_arena *scratch = &self->ctx.scratch;
    kiln_context_start(&self->ctx, given->output, limits, &budget);
    self->passed = passed;
    self->folder = kiln_path_as_folder(scratch, kiln_span_of(given->output));
    self->extension = kiln_format_from_name(given->format) == KILN_FORMAT_SCENE
                          ? "yaml"
                          : kiln_span_copy_lower(scratch, kiln_span_of(given->format));
    passed->load.folder_cache = kiln_folder_cache_create();
    self->setup.arena = scratch;
    bool ok = self->folder && self->extension && describe_options(self);
    if (ok) {
        serve_batch_if_worker(self);
        ok = find_inputs(self) && assign_outputs(self);
    }
    int status = ok ? run_tasks(self) : EXIT_BAD_INPUT;
    kiln_folder_cache_free(passed->load.folder_cache);
    kiln_error err;
    if (!kiln_context_finish(&self->ctx, ok && !self->ctx.error.status, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_BAD_INPUT;
    }
    return status;
}

static const command *find_converter(const command *const *converters, const char *format)
{
    const char *name =
        kiln_is_among(kiln_span_of(format), "png gif mp4 webm") ? "render" : "convert";
    name = kiln_is_among(kiln_span_of(format), "svg jgr") ? "draw" : name;
    while (*converters && !((*converters)->run && strcmp((*converters)->name, name) == 0)) {
        converters++;
    }
    return *converters;
}

/* Takes batch's own options out of `arguments`. */
static int run_on_copy(const command *const *converters, char **arguments, size_t count)
{
    batch_settings given = {.common.format = "glb", .shard = {1, 1}};
    int status = take_options(&batch_command, arguments, &count, &given.common);
    if (status || given.common.help) {
        return status;
    }
    if (!is_writable(kiln_format_from_name(given.common.format)) &&
        !kiln_is_among(kiln_span_of(given.common.format), "png gif mp4 webm svg jgr")) {
        return usage_error(&batch_command, "\"%s\" is no format that can be written",
                           given.common.format);
    }
    const command *converter = find_converter(converters, given.common.format);
    if (!converter) {
        return -1;
    }
    batch self = {.converter = *converter,
                  .convert_one = converter->run,
                  .given = &given,
                  .arguments = arguments,
                  .argument_count = count};
    self.converter.name = batch_command.name;
    self.converter.run = run_parsed;
    return run_command(&self.converter, arguments, count);
}

int run_batch(const command *const *converters, char **arguments, size_t count)
{
    char **copy = calloc(count + 1, sizeof *copy);
    if (!copy) {
        fputs("meshkiln: out of memory\n", stderr);
        return EXIT_BAD_INPUT;
    }
    memcpy((void *)copy, (void *)arguments, count * sizeof *copy);
    int status = run_on_copy(converters, copy, count);
    free((void *)copy);
    return status;
}
