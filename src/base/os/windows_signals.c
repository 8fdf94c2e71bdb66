#include "base/os/win32.h"

#include <signal.h>

static void (*interrupt_hook)(int signal_number);

/* Windows has no limit on a file's size, and no signal for it. */
void kiln_os_ignore_file_size_signal(void)
{
}

/* Returning false leaves it to the next handler, and the last one ends the process. */
static BOOL WINAPI handle_interrupt(DWORD event)
{
    static atomic_flag is_handled = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_handled)) {
        return TRUE;
    }
    if (interrupt_hook) {
        interrupt_hook(event == CTRL_C_EVENT ? SIGINT : SIGTERM);
    }
    kiln_os_remove_own_temporaries();
    return FALSE;
}

void kiln_os_handle_interrupts(void (*hook)(int signal_number))
{
    interrupt_hook = hook;
    SetConsoleCtrlHandler(handle_interrupt, FALSE); /* a second call must not add it twice */
    SetConsoleCtrlHandler(handle_interrupt, TRUE);
}

void kiln_os_exit_with_message(const char *const *texts, int status)
{
    kiln_os_remove_own_temporaries();
    while (*texts && fputs(*texts, stderr) >= 0) {
        texts++;
    }
    ExitProcess((UINT)status);
}
