#include "version.h"

#include "formats/format.h"

static void print_formats(const char *label, bool written)
{
    fputs(label, stdout);
    const char *separator = "";
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_format_entry_of(format); format++) {
        const kiln_format_entry *entry = kiln_format_entry_of(format);
        if (written ? entry->write != NULL : entry->read != NULL) {
            printf("%s%s", separator, entry->name);
            separator = ", ";
        }
    }
    putchar('\n');
}

/* cmake/Version.cmake defines the two MESHKILN macros. */
void print_version(void)
{
    puts("meshkiln " KILN_VERSION);
    print_formats("Reads:      ", false);
    print_formats("Writes:     ", true);
    printf("Renderer:   %s\n", MESHKILN_HAS_RENDERER ? "OpenGL 3.3 through EGL" : "none");
    puts("Built with: " MESHKILN_BUILT_WITH);
    puts("This software is based in part on the work of the Independent JPEG Group.");
}
