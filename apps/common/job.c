#include "common/job.h"

#include "base/os/os.h"
#include "common/depfile.h"

int run_job(const settings *given, bool (*work)(job *self, kiln_format format), kiln_format format)
{
    job self = {.given = given,
                .screen = start_console(),
                .inputs = {.ctx = &self.ctx},
                .editor = {.ctx = &self.ctx, .given = given}};
    kiln_limits limits = kiln_limits_with_defaults(&given->load.limits);
    kiln_budget budget = {.limit = limits.memory};
    kiln_context_start(&self.ctx, given->inputs.words[0], limits, &budget);
    self.ctx.progress = progress_on(&self.screen);

    /* Batch does this once per folder. Only pictures leave many temporary files, and a build that
     * converts thousands of files into one folder must not list it for each. */
    if (given->output && !given->after_success) {
        kiln_os_remove_stale_temporaries(given->output, format != KILN_FORMAT_UNKNOWN);
    }
    bool ok = load_inputs(&self.inputs, given, &self.screen) && work(&self, format) &&
              (!given->after_success || given->after_success(&self, given->after_success_user));
    free_inputs(&self.inputs);
    clear_progress(&self.screen);
    kiln_error err;
    if (!kiln_context_finish(&self.ctx, ok, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_BAD_INPUT;
    }
    return 0;
}

bool note_input_file(job *self, const char *path)
{
    return KILN_APPEND(&self->ctx.scratch, &self->other_files, path);
}

static bool accept_count(job *self, size_t warning_count)
{
    return !self->given->strict || !warning_count ||
           kiln_fail(&self->ctx, KILN_ERROR_STRICT, kiln_in_file("meshkiln"),
                     "a warning counts as a failure with --strict");
}

bool accept_warnings(job *self, const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        print_warning(&self->screen, &scene->warnings[i]);
    }
    return accept_count(self, scene->warning_count);
}

bool accept_own_warnings(job *self, size_t first)
{
    for (size_t i = first; i < self->ctx.warnings.count; i++) {
        print_warning(&self->screen, &self->ctx.warnings.items[i].warning);
    }
    return accept_count(self, self->ctx.warnings.count - first);
}

bool save_scene(job *self, const kiln_scene *scene, kiln_format format)
{
    const settings *given = self->given;
    bool is_stream = strcmp(given->output, "-") == 0;
    kiln_save_opts opts = given->save;
    opts.format = format;
    opts.name = is_stream ? "<stdout>" : NULL;
    opts.size = &self->sizes.file;
    opts.warn = print_warning;
    opts.warn_user = &self->screen;
    opts.strict = given->strict;
    opts.jobs = given->load.jobs;
    opts.limits = given->load.limits;
    opts.progress = progress_on(&self->screen);
    kiln_error *err = &self->ctx.error;
    bool ok = accept_warnings(self, scene) && accept_own_warnings(self, 0) &&
              (!given->depfile || write_depfile(self)) &&
              (is_stream ? kiln_save_stream(scene, stdout, &opts, err)
                         : kiln_save_file(scene, given->output, &opts, err));
    clear_progress(&self->screen);
    if (ok) {
        print_reduction(&self->editor);
        print_sizes(&self->sizes);
    }
    return ok;
}

void keep_own_space(settings *given)
{
    given->load.keep_units = true;
    given->load.keep_axes |= !given->load.up;
}
