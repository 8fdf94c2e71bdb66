/* The fuzzers' seeds, and the inputs that once broke something. A trial aborts on a fault. */
#include "support/support.h"
#include "trial.h"

#include <glob.h>

static size_t replay(const char *kind, bool must_load)
{
    size_t count = 0;
    for (size_t t = 0; trial_target_at(t); t++) {
        const trial_target *target = trial_target_at(t);
        glob_t found = {0};
        glob(text_of(PROJECT_FOLDER "/fuzz/%s/%s/*", kind, target->name), 0, NULL, &found);
        for (size_t i = 0; i < found.gl_pathc; i++, count++) {
            blob input = read_blob(found.gl_pathv[i]);
            if (!run_trial(target, (kiln_span){input.data, input.size}) && must_load) {
                fail_with("%s does not load", found.gl_pathv[i]);
            }
        }
        globfree(&found);
    }
    return count;
}

TEST(every_fuzzing_seed_loads)
{
    assert_true(replay("seeds", true) > 0);
}

TEST(no_fuzzing_finding_breaks_a_rule_any_more)
{
    assert_true(replay("findings", false) > 0);
}
