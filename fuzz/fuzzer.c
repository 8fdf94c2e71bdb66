/* libFuzzer's entry. FUZZ_TARGET names the parser. */
#include "trial.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("FUZZ_TARGET");
    const trial_target *target = find_trial_target(name ? name : "");
    if (!target) {
        fputs("FUZZ_TARGET must name one of fuzz/targets.c\n", stderr);
        exit(2);
    }
    run_trial(target, (kiln_span){(const char *)data, size});
    return 0;
}
