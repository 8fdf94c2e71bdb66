/* Runs every test as one group. An argument keeps those whose name or file name contains it, and
 * may hold the wildcards * and ?. */
#include "support/harness.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc > 2) {
        fprintf(stderr, "Usage: %s [PATTERN]\n", argv[0]);
        return 2;
    }
    return run_tests_matching(argc == 2 ? argv[1] : "") ? 0 : 1;
}
