#include "common/inputs.h"

#include "base/input.h"
#include "base/os/os.h"
#include "common/joint_map.h"

#include <errno.h>

static bool add_path(void *user, const char *path)
{
    input_set *inputs = user;
    const char *copy = kiln_span_copy(&inputs->ctx->scratch, kiln_span_of(path));
    return copy && KILN_APPEND(&inputs->ctx->scratch, &inputs->origins,
                               (kiln_load_input){.name = copy, .path = copy});
}

static bool add_word(input_set *inputs, const char *word)
{
    size_t count = inputs->origins.count;
    if (strcmp(word, "-") == 0) {
        for (size_t i = 0; i < count; i++) {
            if (inputs->origins.items[i].stream) {
                return kiln_fail(inputs->ctx, KILN_ERROR_INVALID, kiln_in_file("<stdin>"),
                                 "is given twice, but can be read only once");
            }
        }
        return KILN_APPEND(&inputs->ctx->scratch, &inputs->origins,
                           (kiln_load_input){.name = "<stdin>", .stream = stdin});
    }
    if (!strpbrk(word, "*?[") || kiln_os_is_file(word)) {
        return add_path(inputs, word);
    }
    return kiln_os_expand(word, add_path, inputs) &&
           (inputs->origins.count > count ||
            kiln_fail(inputs->ctx, KILN_ERROR_IO, kiln_in_file(word),
                      "cannot read: no file matches"));
}

bool load_inputs(input_set *inputs, const settings *given, console *screen)
{
    for (size_t i = 0; i < given->inputs.count; i++) {
        if (!add_word(inputs, given->inputs.words[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < inputs->origins.count; i++) {
        inputs->origins.items[i].keep_runtime = i < given->shown_count;
    }
    kiln_load_opts opts = given->load;
    opts.progress = progress_on(screen);
    inputs->scenes =
        kiln_alloc_zeroed(&inputs->ctx->scratch, inputs->origins.count, sizeof(kiln_scene *));
    return inputs->scenes && kiln_load_inputs(inputs->origins.items, inputs->origins.count, &opts,
                                              inputs->scenes, &inputs->ctx->error);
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

bool merge_inputs(input_set *inputs, const settings *given)
{
    joint_map pairs = {0};
    if (given->input->map &&
        !read_map(inputs->ctx, given->input->map, given->load.confine, &pairs)) {
        return false;
    }
    kiln_merge_opts opts = {
        .map = pairs.items, .map_count = pairs.count, .map_path = given->input->map};
    return kiln_merge_inputs(inputs->origins.items, inputs->origins.count, inputs->scenes, &opts,
                             &inputs->ctx->error);
}

void free_inputs(input_set *inputs)
{
    for (size_t i = 0; inputs->scenes && i < inputs->origins.count; i++) {
        kiln_scene_free(inputs->scenes[i]);
    }
}

#define FIELD(name) offsetof(input_settings, name)

static const option_spec OPTIONS[] = {
    {"--map", 0, FOR_MODELS, "FILE", set_text, FIELD(map),
     "lines of \"CLIP'S JOINT = MODEL'S JOINT\" for later inputs"},
    {0},
};

const option_group input_options = {.options = OPTIONS, .settings_size = sizeof(input_settings)};
