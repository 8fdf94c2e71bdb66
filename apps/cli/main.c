#include "base/encoding.h"
#include "base/input.h"
#include "base/os/os.h"
#include "base/suggest.h"
#include "commands.h"
#include "common/batch/batch.h"
#include "common/os/process.h"
#include "version.h"

#include <string.h>

/* These run in meshkiln-view, the only program that links OpenGL. */
static const command render_command = {.name = "render",
                                       .summary = "make a PNG, a GIF or a contact sheet"};
static const command view_command = {
    .name = "view", .summary = "open models in a window, and reload them as they are saved"};

static const command *const COMMANDS[] = {&convert_command, &bake_command, &batch_command,
                                          &info_command,    &draw_command, &render_command,
                                          &view_command,    &make_command, NULL};

static void print_overview(FILE *stream)
{
    fputs("Usage: meshkiln COMMAND [ARGUMENT]...\n\nConverts 3D models and "
          "animations.\n\nCommands:\n",
          stream);
    for (const command *const *c = COMMANDS; *c; c++) {
        fprintf(stream, "  %-9s %s\n", (*c)->name, (*c)->summary);
    }
    fputs(
        "\nExample:\n  meshkiln convert hero.dae -o hero.glb\n\n"
        "\"meshkiln COMMAND --help\" lists a command's options, and --version gives the version.\n"
        "Exit status: 0 done, 1 bad input or I/O, 2 wrong usage.\n",
        stream);
}

/* `arguments` starts with the command's name, has room for one before it, and ends with NULL. */
static int start(const command *chosen, char **arguments, size_t count)
{
    if (chosen->run) {
        return run_command(chosen, arguments + 1, count - 1);
    }
#ifdef __EMSCRIPTEN__
    fprintf(stderr, "meshkiln: %s needs the native meshkiln, and is not in the npm package\n",
            chosen->name);
    return EXIT_BAD_INPUT;
#else
    int status = chosen == &batch_command ? run_batch(COMMANDS, arguments + 1, count - 1) : -1;
    if (status >= 0) {
        return status;
    }
    int failure = exec_sibling("meshkiln-view", arguments - 1);
    fprintf(stderr, "meshkiln: %s needs the program meshkiln-view beside this one: %s\n",
            chosen->name, strerror(failure));
    return EXIT_BAD_INPUT;
#endif
}

static int dispatch(char **arguments, size_t count)
{
    if (!count) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    bool wants_help = !strcmp(arguments[0], "help") || !strcmp(arguments[0], "--help") ||
                      !strcmp(arguments[0], "-h");
    if (wants_help && count == 1) {
        print_overview(stdout);
        return 0;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        print_version();
        return 0;
    }
    kiln_suggestion best = {.typed = arguments[wants_help]};
    for (const command *const *c = COMMANDS; *c; c++) {
        if (strcmp(best.typed, (*c)->name) == 0) {
            char *help[] = {"meshkiln", arguments[wants_help], "--help", NULL};
            return wants_help ? start(*c, help + 1, 2) : start(*c, arguments, count);
        }
        kiln_offer(&best, (*c)->name);
    }
    kiln_offer(&best, "--help");
    kiln_offer(&best, "--version");
    if (!*best.text && kiln_format_from_path(best.typed)) {
        return usage_error(NULL, "a command comes first, as in \"meshkiln convert %s -o OUT\"",
                           best.typed);
    }
    return usage_error(NULL, "there is no command \"%s\"%s", best.typed, best.text);
}

static void exit_on_changed_input(const char *path)
{
    char name[FILENAME_MAX] = "";
    size_t size = strlen(path);
    memcpy(name, path, size < sizeof name ? size : sizeof name - 1);
    kiln_make_printable(name);
    kiln_os_exit_with_message((const char *[]){name, ": " KILN_CHANGED_MESSAGE "\n", NULL},
                              EXIT_BAD_INPUT);
}

int main(int argc, char **argv)
{
    kiln_os_tune_heap();
    kiln_os_allow_mapping(exit_on_changed_input);
    return dispatch(argv + 1, argc > 1 ? (size_t)argc - 1 : 0);
}
