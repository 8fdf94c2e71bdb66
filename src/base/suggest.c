#include "base/suggest.h"

#include "base/span.h"

#include <stdio.h>

enum { LONGEST_WORD = 40 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours each count as one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t k = 0; k <= b_size; k++) {
            if (!i || !k) {
                cost[i][k] = i + k;
                continue;
            }
            cost[i][k] =
                smaller(smaller(cost[i - 1][k], cost[i][k - 1]) + 1,
                        cost[i - 1][k - 1] + (kiln_lower(a[i - 1]) != kiln_lower(b[k - 1])));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1]) {
                cost[i][k] = smaller(cost[i][k], cost[i - 2][k - 2] + 1);
            }
        }
    }
    return cost[a_size][b_size];
}

void kiln_offer(kiln_suggestion *best, const char *candidate)
{
    const char *typed = best->typed + strspn(best->typed, "-");
    const char *meant = candidate + strspn(candidate, "-");
    size_t typed_size = smaller(strlen(typed), LONGEST_WORD);
    size_t meant_size = smaller(strlen(meant), LONGEST_WORD);
    bool is_start = typed_size >= 3 && strncmp(typed, meant, typed_size) == 0;
    size_t distance = edit_distance(typed, typed_size, meant, meant_size);
    distance = is_start ? smaller(distance, 1) : distance;
    if (distance <= (meant_size + 2) / 4 && (!*best->text || distance < best->distance)) {
        best->distance = distance;
        snprintf(best->text, sizeof best->text, "; did you mean \"%s\"?", candidate);
    }
}
