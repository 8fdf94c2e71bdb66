#include "version.h"

#include "common/formats.h"

/* cmake/Version.cmake defines the two MESHKILN macros. */
void print_version(void)
{
    puts("meshkiln " KILN_VERSION);
    printf("Reads:      %s\n", list_formats(READABLE_NAMES).text);
    printf("Writes:     %s\n", list_formats(WRITABLE_NAMES).text);
    printf("Renderer:   %s\n", MESHKILN_HAS_RENDERER ? "OpenGL 3.3" : "none");
    puts("Built with: " MESHKILN_BUILT_WITH);
    puts("This software is based in part on the work of the Independent JPEG Group.");
}
