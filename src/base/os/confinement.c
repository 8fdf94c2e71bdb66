/* The check behind --confine, which is the same on every platform. */
#include "base/os/os.h"

#include <stdlib.h>
#include <string.h>

bool kiln_os_is_inside(const char *path, const char *folder)
{
    char *real_path = kiln_os_real_path(path);
    char *real_folder = kiln_os_real_path(folder);
    bool inside = false;
    if (real_path && real_folder) {
        size_t length = strlen(real_folder);
        length -= real_folder[length - 1] == '/';
        inside = strncmp(real_path, real_folder, length) == 0 &&
                 (real_path[length] == '/' || real_path[length] == '\0');
    }
    free(real_path);
    free(real_folder);
    return inside;
}
