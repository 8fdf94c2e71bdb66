/* What `info` finds out about a scene, and its two ways to print that. */
#ifndef MESHKILN_APP_INFO_H
#define MESHKILN_APP_INFO_H

#include "base/arena.h"

#include <meshkiln/meshkiln.h>

typedef struct element_counts {
    uint64_t vertices;
    uint64_t elements[KILN_POINTS + 1]; /* by topology */
} element_counts;

typedef struct scene_facts {
    const char *path;
    const kiln_scene *scene;
    kiln_arena *arena;
    element_counts *by_mesh;
    element_counts placed; /* with every instance counted */
    bool *is_joint;
    uint32_t joint_count;
    bool has_bounds;
    double min[3], max[3];
} scene_facts;

extern const char *const axis_names[KILN_AXIS_NEGATIVE_Z + 1];
extern const char *const map_names[KILN_MAP_COUNT];
extern const char *const element_names[KILN_POINTS + 1];

/* These return false without memory. */
bool print_facts(const scene_facts *facts);
bool print_facts_as_json(const scene_facts *facts);

#endif
