/* What JavaScript calls, apart from the command's main(). */
#include <meshkiln/io.h>

#include <stdio.h>
#include <string.h>

const char *kiln_readable_extensions(void);

/* Separated by spaces. */
const char *kiln_readable_extensions(void)
{
    static char list[1024];
    list[0] = '\0';
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_get_format_info(format); format++) {
        const kiln_format_info *info = kiln_get_format_info(format);
        size_t size = strlen(list);
        snprintf(list + size, sizeof list - size, "%s ", info->readable ? info->extensions : "");
    }
    return list;
}
