#include "console.h"

#include "base/os.h"

#include <string.h>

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

int print_error(console *screen, const kiln_error *err)
{
    clear_progress(screen);
    fprintf(stderr, "%s\n", err->message);
    return EXIT_BAD_INPUT;
}

kiln_scene *load_input(console *screen, const settings *given, const char *path)
{
    kiln_load_opts opts = given->load;
    kiln_error err;
    bool is_stream = strcmp(path, "-") == 0;
    opts.progress = progress_on(screen);
    opts.name = is_stream ? "<stdin>" : NULL;
    opts.folder = is_stream ? "" : NULL;
    kiln_scene *scene =
        is_stream ? kiln_load_stream(stdin, &opts, &err) : kiln_load_file(path, &opts, &err);
    clear_progress(screen);
    if (!scene) {
        print_error(screen, &err);
    }
    return scene;
}

bool accept_warnings(console *screen, const settings *given, const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        print_warning(screen, &scene->warnings[i]);
    }
    if (given->strict && scene->warning_count) {
        fputs("meshkiln: a warning counts as a failure with --strict\n", stderr);
        return false;
    }
    return true;
}
