/* One model in the viewer: where it comes from, where it stands, and what it plays. */
#ifndef MESHKILN_VIEWER_ACTOR_H
#define MESHKILN_VIEWER_ACTOR_H

#include "base/context.h"
#include "base/maths.h"
#include "base/os/os.h"
#include "compose/model_cache.h"
#include "mesh/shapes.h"
#include "scene/aabb.h"
#include "scene/runtime.h"

#include <meshkiln/meshkiln.h>

/* A transform as people edit it. It turns about X, then Y, then Z. */
typedef struct placing {
    double position[3], degrees[3], scale[3];
} placing;

/* It outlasts a reload by its name, and overrides any clip. */
typedef struct node_edit {
    const char *name;
    uint32_t node; /* KILN_NONE while the scene has no such node */
    placing value;
} node_edit;

/* What the user has added to the numbers of one of Overkill's cameras. */
typedef struct steering {
    kiln_vec3 position, degrees;
    bool swaps_mode;
} steering;

/* What a load is to do afresh, whether or not its files have changed. */
typedef struct renewal {
    bool shaders, materials, models, scene;
} renewal;

typedef struct watched_file {
    const char *path;
    kiln_os_state state;
} watched_file;

typedef struct actor {
    kiln_arena arena;
    const char *name;
    KILN_LIST(const char *) paths; /* the model, then its clips; none for a shape */
    size_t accepted_count;         /* of those, that have been loaded together */
    kiln_shape_kind shape;

    kiln_scene *scene; /* the last good one; NULL before that */
    kiln_pose *pose;   /* in the world */
    void *uploaded;
    kiln_aabb reach; /* of the whole clip, before `place` */
    uint32_t load_count;
    uint32_t empty_count; /* of the files that `scene` was read from */
    kiln_error error;     /* of the last load */

    kiln_arena file_arena;
    KILN_LIST(watched_file) files;
    bool is_stale;
    bool is_removed;          /* during its load */
    kiln_model_cache parts;   /* a load's own while it runs */
    size_t read_count;        /* of those, as the last load left it */
    renewal wanted, renewing; /* of the next load, and of the one that runs */

    placing place;
    KILN_LIST(node_edit) edits;
    KILN_LIST(steering) steerings; /* by camera */

    uint32_t clip;
    double time, speed;
    bool is_playing, loops;
} actor;

kiln_transform transform_of(const placing *value);
placing placing_of(const kiln_transform *transform);

/* These need a scene. */

/* Makes `pose` follow the clip, the edits and the place. */
void pose_actor(actor *self);
void measure_actor(actor *self);
kiln_aabb actor_reach(const actor *self);  /* in the world */
kiln_aabb actor_bounds(const actor *self); /* of the present pose */

double actor_duration(const actor *self);
void choose_clip(actor *self, uint32_t clip);
void toggle_playing(actor *self);
void advance_actor(actor *self, double seconds);

/* Pauses on one of the clip's own frames. */
void step_frames(actor *self, int count);

/* A scene file moves by itself, and without end. */
bool runs_endlessly(const actor *self);

/* NULL unless the camera of that number is one of Overkill's. */
steering *find_steering(actor *self, uint32_t camera);
kiln_mover steered_mover(const actor *self, uint32_t camera);

/* NULL if the node has none. */
node_edit *find_edit(const actor *self, uint32_t node);
bool edit_node(actor *self, uint32_t node, placing value);

#endif
