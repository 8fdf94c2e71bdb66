#include "base/os/posix.h"

#include <string.h>
#include <unistd.h>

static const int INTERRUPTS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGXCPU};

/* Reading past the end of a truncated mapping raises SIGBUS. Bytes that change between a parser's
 * passes can cause the others. */
static const int FAULTS[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE};

enum {
    INTERRUPT_COUNT = sizeof INTERRUPTS / sizeof *INTERRUPTS,
    FAULT_COUNT = sizeof FAULTS / sizeof *FAULTS
};

static void (*interrupt_hook)(int signal_number);
static struct sigaction earlier_actions[FAULT_COUNT];

void kiln_os_ignore_file_size_signal(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

void kiln_os_interrupt_signals(sigset_t *signals)
{
    sigemptyset(signals);
    for (size_t i = 0; i < INTERRUPT_COUNT; i++) {
        sigaddset(signals, INTERRUPTS[i]);
    }
}

static void handle_interrupt(int signal_number)
{
    if (interrupt_hook) {
        interrupt_hook(signal_number);
    }
    kiln_os_remove_own_temporaries();

    /* Ending by the signal tells a shell to stop its script too. */
    sigset_t own;
    sigemptyset(&own);
    sigaddset(&own, signal_number);
    signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &own, NULL);
    raise(signal_number);
    _exit(128 + signal_number); /* a container's first process ignores the default action */
}

void kiln_os_handle_interrupts(void (*hook)(int signal_number))
{
    struct sigaction action = {.sa_handler = handle_interrupt};
    kiln_os_interrupt_signals(&action.sa_mask);
    interrupt_hook = hook;
    for (size_t i = 0; i < INTERRUPT_COUNT; i++) {
        /* A signal that is ignored, as under nohup, stays ignored. */
        struct sigaction earlier;
        if (sigaction(INTERRUPTS[i], NULL, &earlier) == 0 && earlier.sa_handler == SIG_DFL) {
            sigaction(INTERRUPTS[i], &action, NULL);
        }
    }
}

static void handle_fault(int signal_number, siginfo_t *info, void *context)
{
    (void)context;
    kiln_os_check_mappings(signal_number == SIGBUS ? info->si_addr : NULL);
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        sigaction(FAULTS[i], &earlier_actions[i], NULL);
    }
    /* A real fault happens again on return, but a signal that was sent does not. */
    if (info->si_code <= 0 || info->si_code == SI_USER) {
        raise(signal_number);
    }
}

void kiln_os_allow_mapping(void (*on_change)(const char *path))
{
    struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    kiln_os_interrupt_signals(&action.sa_mask);
    for (size_t i = 0; i < FAULT_COUNT; i++) {
        sigaction(FAULTS[i], &action, &earlier_actions[i]);
    }
    kiln_os_set_change_handler(on_change);
}

void kiln_os_exit_with_message(const char *const *texts, int status)
{
    /* Of several threads that get here, only the first returns from this call. */
    kiln_os_remove_own_temporaries();
    while (*texts && write(STDERR_FILENO, *texts, strlen(*texts)) >= 0) {
        texts++;
    }
    _exit(status);
}
