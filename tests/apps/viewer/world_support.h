/* A world with real files and no window. */
#ifndef MESHKILN_TESTS_WORLD_SUPPORT_H
#define MESHKILN_TESTS_WORLD_SUPPORT_H

#include "support/support.h"
#include "world/edits.h"

#include <unistd.h>

static world seen;

static inline void ignore_wake(void)
{
}

__attribute__((format(printf, 1, 2))) static inline void ignore_line(const char *format, ...)
{
    (void)format;
}

static inline void wait_a_moment(int turn)
{
    assert_true(turn < 30000);
    usleep(1000);
    update_world(&seen);
}

#define await(condition)                                                                           \
    for (int turn = 0; !(is_idle(&seen) && (condition)); turn++)                                   \
    wait_a_moment(turn)

static inline void open_world(const char *path)
{
    assert_true(start_world(&seen, (world_hooks){.wake = ignore_wake, .print = ignore_line},
                            &(kiln_load_opts){0}));
    open_document(&seen, path, true);
    await(true);
}

static inline const char *name_of(uint32_t entity)
{
    return seen.scene->nodes[entity_at(&seen, entity)->node].name;
}

static inline const double *position_of(uint32_t entity)
{
    return seen.pose->world[entity_at(&seen, entity)->node].m + 12;
}

static inline bool move_by(double x, double y, double z)
{
    transform_delta delta = NO_DELTA;
    delta.offset = (kiln_vec3){x, y, z};
    return change_transform(&seen, &delta, 0);
}

#endif
