/* The commands that need OpenGL. `meshkiln` executes this program, and so itself starts
 * quickly and runs anywhere. */
#include "cli/commands.h"
#include "common/batch/batch.h"
#include "render_command.h"
#include "viewer.h"

int main(int argc, char **argv)
{
    const command *const makers[] = {&render_command, NULL};
    const char *first = argc > 1 ? argv[1] : "";
    if (strcmp(first, render_command.name) == 0) {
        return run_command(&render_command, argv + 2, (size_t)argc - 2);
    }
    if (strcmp(first, batch_command.name) == 0) {
        int status = run_batch(makers, argv + 2, (size_t)argc - 2);
        return status >= 0 ? status : usage_error(NULL, "meshkiln-view makes only pictures");
    }
    /* A file manager passes only the files to open. */
    int skipped = (argc > 0) + (strcmp(first, view_command.name) == 0);
    return run_command(&view_command, argv + skipped, (size_t)(argc - skipped));
}
