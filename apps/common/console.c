#include "common/console.h"

#include "base/encoding.h"
#include "base/os/os.h"

static const double QUIET_SECONDS = 0.3; /* short work shows no progress */
static const double UPDATE_SECONDS = 0.1;

console start_console(void)
{
    return (console){kiln_os_is_terminal(stderr), false, kiln_os_seconds() + QUIET_SECONDS};
}

static void show_progress(void *user, const char *stage, double fraction)
{
    static const char bar[] = "####################";
    const int width = (int)sizeof bar - 1;
    console *screen = user;
    double now = kiln_os_seconds();
    if (now >= screen->next_update) {
        screen->next_update = now + UPDATE_SECONDS;
        screen->shows_progress = true;
        fprintf(stderr, "\r[%-*.*s] %3.0f%% %s\033[K", width, (int)(fraction * width), bar,
                100 * fraction, stage);
    }
}

kiln_progress progress_on(console *screen)
{
    return (kiln_progress){screen->is_terminal ? show_progress : NULL, screen};
}

void clear_progress(console *screen)
{
    if (screen->shows_progress) {
        fputs("\r\033[K", stderr);
        screen->shows_progress = false;
    }
}

void print_warning(void *screen, const kiln_warning *warning)
{
    char count[48] = "";
    if (warning->count > 1) {
        snprintf(count, sizeof count, " (%zu in all)", warning->count);
    }
    clear_progress(screen);
    fprintf(stderr, "%s: warning: %s%s\n", warning->place, warning->text, count);
}

void print_line(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    kiln_make_printable(text);
    fprintf(stderr, "%s\n", text);
}
