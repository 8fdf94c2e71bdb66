#include "command_parsers.h"

#include "base/encoding.h"
#include "common/joint_map.h"
#include "obj2jgr/plot.h"
#include "trial.h"

#include <stdlib.h>

static void require(bool holds, const char *rule)
{
    if (!holds) {
        fprintf(stderr, "broken rule: %s\n", rule);
        abort();
    }
}

/* The input's size chooses the viewpoint. */
static bool try_plot(kiln_context *ctx, kiln_span input)
{
    static const viewpoint views[] = {{0, 0, 2}, {45, 45, 3}, {-90, 180, 0}, {1e30, 25, -1e30}};
    obj_model model;
    if (!read_obj_model(ctx, input, &model)) {
        return false;
    }
    char *text = NULL;
    size_t size = 0;
    kiln_output out = {.ctx = ctx, .stream = open_memstream(&text, &size)};
    require(out.stream && plot(&out, &model, views[input.size % KILN_COUNT_OF(views)]),
            "a model that is read can be plotted");
    fclose(out.stream);
    require(!strstr(text, "nan") && !strstr(text, "inf"), "a plot has only finite numbers");
    free(text);
    return true;
}

static bool is_name(const char *name)
{
    return *name && kiln_is_utf8(kiln_span_of(name));
}

static bool try_joint_map(kiln_context *ctx, kiln_span input)
{
    joint_map map = {0};
    bool ok = parse_joint_map(ctx, ctx->name, input, &map);
    for (size_t i = 0; i < map.count; i++) {
        require(is_name(map.items[i].from) && is_name(map.items[i].to), "a pair has two names");
    }
    return ok;
}

void try_command_parsers(kiln_span input)
{
    try_parser(try_plot, input);
    try_parser(try_joint_map, input);
}
