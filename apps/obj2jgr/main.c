/* A replacement for the original obj2jgr. It writes the same numbers in the same order. */
#include "base/input.h"
#include "base/numbers.h"
#include "plot.h"

enum { EXIT_BAD_INPUT = 1, EXIT_USAGE = 2 };

static const char USAGE[] =
    "Usage: obj2jgr XROT YROT ZOOM < model.obj > model.jgr\n"
    "\n"
    "Draws an OBJ model for jgraph, turned by XROT and YROT degrees, and seen from ZOOM units\n"
    "away. Faces are drawn in the file's order; \"meshkiln draw\" hides the far ones.\n"
    "\n"
    "Example:\n"
    "  obj2jgr 45 45 3 < cube.obj | jgraph > cube.eps\n";

static bool parse_arguments(char **arguments, double numbers[3])
{
    static const char *const names[] = {"XROT", "YROT", "ZOOM"};
    for (size_t i = 0; i < 3; i++) {
        bool had_comma = false;
        if (!kiln_word_to_double(kiln_span_of(arguments[i]), &numbers[i], &had_comma) ||
            had_comma || !isfinite((float)numbers[i])) {
            fprintf(stderr, "obj2jgr: %s must be a number, such as -22.5\n", names[i]);
            return false;
        }
    }
    return true;
}

static bool convert(kiln_context *ctx, const double numbers[3])
{
    kiln_input input;
    int failure = kiln_input_read(ctx, stdin, 0, &input);
    if (failure) {
        return kiln_fail_io(ctx, ctx->name, "read", failure);
    }
    obj_model model;
    if (!read_obj_model(ctx, input.bytes, &model)) {
        return false;
    }
    ctx->name = "<stdout>";
    kiln_output out = {.ctx = ctx, .stream = stdout};
    return plot(&out, &model, (viewpoint){numbers[0], numbers[1], numbers[2]});
}

int main(int argc, char **argv)
{
    if (argc == 2 && kiln_is_among(kiln_span_of(argv[1]), "--help -h")) {
        return fputs(USAGE, stdout) < 0 || fflush(stdout) != 0 ? EXIT_BAD_INPUT : 0;
    }
    double numbers[3];
    if (argc != 4 || !parse_arguments(argv + 1, numbers)) {
        fputs(USAGE, stderr);
        return EXIT_USAGE;
    }

    kiln_os_ignore_file_size_signal();
    kiln_limits limits = kiln_limits_with_defaults(&(kiln_limits){0});
    kiln_budget budget = {.limit = limits.memory};
    kiln_context ctx;
    kiln_context_start(&ctx, "<stdin>", limits, &budget);
    kiln_error err;
    if (!kiln_context_finish(&ctx, convert(&ctx, numbers), &err)) {
        fprintf(stderr, "%s\n", err.message);
        return EXIT_BAD_INPUT;
    }
    return 0;
}
