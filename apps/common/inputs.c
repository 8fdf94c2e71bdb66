#include "common/inputs.h"

#include "base/input.h"
#include "base/os/os.h"
#include "common/joint_map.h"

#include <errno.h>

typedef struct listing {
    kiln_context *ctx;
    input_list *list;
    bool has_stdin;
} listing;

static bool add_path(void *user, const char *path)
{
    const listing *l = user;
    const char *copy = kiln_span_copy(&l->ctx->scratch, kiln_span_of(path));
    return copy &&
           KILN_APPEND(&l->ctx->scratch, l->list, (kiln_load_input){.name = copy, .path = copy});
}

static bool add_word(listing *l, const char *word)
{
    size_t count = l->list->count;
    if (strcmp(word, "-") == 0) {
        if (l->has_stdin) {
            return kiln_fail(l->ctx, KILN_ERROR_INVALID, kiln_in_file("<stdin>"),
                             "is given twice, but can be read only once");
        }
        l->has_stdin = true;
        return KILN_APPEND(&l->ctx->scratch, l->list,
                           (kiln_load_input){.name = "<stdin>", .stream = stdin});
    }
    if (!strpbrk(word, "*?[") || kiln_os_is_file(word)) {
        return add_path(l, word);
    }
    return kiln_os_expand(word, add_path, l) &&
           (l->list->count > count ||
            kiln_fail(l->ctx, KILN_ERROR_IO, kiln_in_file(word), "cannot read: no file matches"));
}

static bool list_inputs(input_set *inputs, const settings *given)
{
    listing l = {inputs->ctx, &inputs->origins, false};
    bool ok = true;
    for (size_t i = 0; ok && i < given->inputs.count; i++) {
        ok = add_word(&l, given->inputs.words[i]);
    }
    l.list = &inputs->clip_files;
    for (size_t i = 0; ok && i < given->input->clip_files.count; i++) {
        ok = add_word(&l, given->input->clip_files.words[i]);
    }
    for (size_t i = 0; i < inputs->origins.count; i++) {
        inputs->origins.items[i].keep_runtime = i < given->shown_count;
    }
    for (size_t i = 0; i < inputs->clip_files.count; i++) {
        inputs->clip_files.items[i].clips_only = true;
    }
    return ok;
}

/* `count` origins from `first` on, and then the clip files. NULL without memory. */
static kiln_load_input *with_clip_files(const input_set *inputs, size_t first, size_t count)
{
    kiln_load_input *all =
        kiln_alloc(&inputs->ctx->scratch, count + inputs->clip_files.count, sizeof *all);
    for (size_t i = 0; all && i < count + inputs->clip_files.count; i++) {
        all[i] = i < count ? inputs->origins.items[first + i] : inputs->clip_files.items[i - count];
    }
    return all;
}

bool load_inputs(input_set *inputs, const settings *given, console *screen)
{
    if (!list_inputs(inputs, given)) {
        return false;
    }
    size_t count = inputs->origins.count + inputs->clip_files.count;
    const kiln_load_input *all = with_clip_files(inputs, 0, inputs->origins.count);
    kiln_load_opts opts = given->load;
    opts.progress = progress_on(screen);
    inputs->scenes = kiln_alloc_zeroed(&inputs->ctx->scratch, count, sizeof(kiln_scene *));
    if (!all || !inputs->scenes) {
        return false;
    }
    if (given->shown_count == SIZE_MAX && inputs->origins.count > 1) {
        return true;
    }
    if (!kiln_load_inputs(all, count, &opts, inputs->scenes, &inputs->ctx->error)) {
        return false;
    }
    kiln_scene_set_progress(inputs->scenes[0], &opts.progress, &opts.cancel);
    return true;
}

static bool read_map(kiln_context *ctx, const char *path, const char *confine, joint_map *pairs)
{
    if (confine && !kiln_os_is_inside(path, confine)) {
        return kiln_fail(ctx, KILN_ERROR_IO, kiln_in_file(path),
                         "is not a file in \"%.200s\", to which reading is confined", confine);
    }
    kiln_input input;
    int failure = kiln_input_open(ctx, path, false, &input);
    if (failure) {
        return failure != ENOMEM && kiln_fail_io(ctx, path, "read", failure);
    }
    bool ok = parse_joint_map(ctx, path, input.bytes, pairs);
    kiln_input_close(ctx, &input);
    return ok;
}

static bool merge_scenes(const input_set *inputs, const settings *given, const kiln_load_input *all,
                         size_t count, kiln_scene **scenes, map_writer *writer, kiln_error *err)
{
    const char *path = given->input->map;
    joint_map pairs = {0};
    if (path && !read_map(inputs->ctx, path, given->load.confine, &pairs)) {
        *err = inputs->ctx->error;
        return false;
    }
    kiln_merge_opts opts = {.map = pairs.items,
                            .map_count = pairs.count,
                            .map_path = path,
                            .report_pair = writer ? add_joint_pair : NULL,
                            .report_user = writer};
    return kiln_merge_inputs(all, count, scenes, &opts, err);
}

kiln_scene *load_input(input_set *inputs, const settings *given, size_t index, kiln_error *err)
{
    size_t count = 1 + inputs->clip_files.count;
    const kiln_load_input *all = with_clip_files(inputs, index, 1);
    kiln_scene **scenes = kiln_alloc_zeroed(&inputs->ctx->scratch, count, sizeof(kiln_scene *));
    if (!all || !scenes) {
        kiln_report_no_memory(inputs->origins.items[index].name, inputs->ctx->limits.memory, err);
        return NULL;
    }
    if (kiln_load_inputs(all, count, &given->load, scenes, err) &&
        merge_scenes(inputs, given, all, count, scenes, NULL, err)) {
        return scenes[0];
    }
    for (size_t i = 0; i < count; i++) {
        kiln_scene_free(scenes[i]);
    }
    return NULL;
}

bool merge_inputs(input_set *inputs, const settings *given)
{
    kiln_context *ctx = inputs->ctx;
    const char *path = given->input->saved_map;
    const kiln_load_input *all = with_clip_files(inputs, 0, inputs->origins.count);
    map_writer writer = {.text = {.arena = &ctx->scratch}};
    if (!all || !merge_scenes(inputs, given, all, inputs->origins.count + inputs->clip_files.count,
                              inputs->scenes, path ? &writer : NULL, &ctx->error)) {
        return false;
    }
    if (path && given->output && kiln_os_same_target(path, given->output)) {
        return kiln_fail(ctx, KILN_ERROR_INVALID, kiln_in_file(path),
                         "is the output, and cannot be the joint map too");
    }
    return !path || save_joint_map(ctx, &writer, inputs->scenes[0], path);
}

void free_inputs(input_set *inputs)
{
    for (size_t i = 0; inputs->scenes && i < inputs->origins.count + inputs->clip_files.count;
         i++) {
        kiln_scene_free(inputs->scenes[i]);
    }
}

static int check_options(const command *self, settings *given)
{
    if (given->input->saved_map && strcmp(self->name, "batch") == 0) {
        return usage_error(self, "--save-map names one file, so it is for convert, not batch");
    }
    return 0;
}

#define FIELD(name) offsetof(input_settings, name)

static const option_spec OPTIONS[] = {
    {"--clips-from", 0, FOR_MODELS | FOR_VIEW, "FILE", add_text, FIELD(clip_files),
     "take only this file's clips, fitted to the model; may be repeated"},
    {"--map", 0, FOR_MODELS | FOR_BAKE, "FILE", set_text, FIELD(map),
     "correct joint pairs, with lines of \"CLIP'S JOINT = MODEL'S JOINT\""},
    {"--save-map", 0, FOR_CONVERT, "FILE", set_text, FIELD(saved_map),
     "write the joint pairs that were used, as --map reads them"},
    {0},
};

const option_group input_options = {
    .options = OPTIONS, .settings_size = sizeof(input_settings), .finish = check_options};
