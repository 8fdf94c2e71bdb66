/* The commands that need OpenGL. `meshkiln` hands over to this program, and so itself starts
 * quickly and runs anywhere. */
#include "render_command.h"

int main(int argc, char **argv)
{
    if (argc < 2 || strcmp(argv[1], render_command.name) != 0) {
        return usage_error(NULL, "this program is started by \"meshkiln render\"");
    }
    return run_command(&render_command, argv + 2, (size_t)argc - 2);
}
