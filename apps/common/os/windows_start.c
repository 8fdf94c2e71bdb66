/* Where the programs start on Windows. main() gets UTF-8 arguments and binary standard streams. */
#include "base/os/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

int main(int argc, char **argv);
int wmain(int count, wchar_t **wide);

static UINT earlier_code_page; /* 0 without a console */

static void restore_console(void)
{
    SetConsoleOutputCP(earlier_code_page);
}

/* The first handler to be added is the last to run. */
static BOOL WINAPI exit_on_interrupt(DWORD event)
{
    (void)event;
    restore_console();
    ExitProcess(CONTROL_C_EXIT);
}

static void prepare_console(void)
{
    earlier_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    SetConsoleCtrlHandler(exit_on_interrupt, TRUE);
    DWORD mode = 0;
    if (GetConsoleMode(kiln_os_handle_of(stderr), &mode)) {
        SetConsoleMode(kiln_os_handle_of(stderr), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
}

static void borrow_variable(const char *name, const char *windows_name)
{
    const char *value = kiln_os_get_env(windows_name);
    if (value) {
        kiln_os_set_default_env(name, value);
    }
}

int wmain(int count, wchar_t **wide)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    setvbuf(stderr, NULL, _IONBF, 0); /* Windows buffers it when it is redirected */
    prepare_console();
    borrow_variable("HOME", "USERPROFILE");
    borrow_variable("XDG_STATE_HOME", "LOCALAPPDATA");

    static char **arguments;
    arguments = calloc((size_t)count + 1, sizeof *arguments);
    bool ok = arguments != NULL;
    for (int i = 0; ok && i < count; i++) {
        arguments[i] = kiln_os_narrow(wide[i]);
        ok = arguments[i] != NULL;
    }
    if (!ok) {
        fputs("meshkiln: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    return main(count, arguments);
}
