/* The commands that need OpenGL. `meshkiln` executes this program, and so itself starts
 * quickly and runs anywhere. */
#include "common/batch/batch.h"
#include "render_command.h"
#include "viewer.h"

int main(int argc, char **argv)
{
    const command *const makers[] = {&render_command, NULL};
    int status = -1;
    if (argc > 1 && strcmp(argv[1], render_command.name) == 0) {
        status = run_command(&render_command, argv + 2, (size_t)argc - 2);
    } else if (argc > 1 && strcmp(argv[1], view_command.name) == 0) {
        status = run_command(&view_command, argv + 2, (size_t)argc - 2);
    } else if (argc > 1 && strcmp(argv[1], "batch") == 0) {
        status = run_batch(makers, argv + 2, (size_t)argc - 2);
    }
    return status >= 0
               ? status
               : usage_error(NULL, "this program is started by meshkiln, to render or view");
}
