/* All that the viewer shows and keeps up to date. It knows no window and no OpenGL. */
#ifndef MESHKILN_VIEWER_WORLD_H
#define MESHKILN_VIEWER_WORLD_H

#include "actor.h"
#include "watcher.h"

typedef struct world_hooks {
    void *user;
    void (*wake)(void); /* from any thread: update_world() has work */
    void (*print)(const char *format, ...) __attribute__((format(printf, 1, 2)));

    /* These may be NULL. A failed upload returns NULL, and fills `err`. */
    void *(*upload)(void *user, const actor *owner, kiln_scene *scene, kiln_error *err);
    void (*release)(void *uploaded);
} world_hooks;

typedef struct world {
    world_hooks hooks;
    kiln_load_opts opts;
    kiln_budget budget;
    kiln_arena arena;
    KILN_LIST(actor *) actors;
    actor *selected;                /* may be NULL */
    uint32_t selected_node;         /* or KILN_NONE for the whole */
    uint64_t revision;              /* rises whenever the picture would change */
    uint32_t arrival_count;         /* of models and clips that have loaded for the first time */
    char notice[1100];              /* the last message that is no model's own */
    char replaceable[FILENAME_MAX]; /* the path that was last exported to, or asked about */

    watcher *watcher;
    double check_time; /* when a change that was seen has settled; 0: there is none */
    struct load *load; /* the one that is running */
} world;

/* world.c */
bool start_world(world *self, world_hooks hooks, const kiln_load_opts *opts);
void stop_world(world *self);

/* The file becomes a model; or if it has only motion, clips of the model selected by then. */
void import_file(world *self, const char *path);
void add_shape(world *self, kiln_shape_kind shape);
void remove_actor(world *self, actor *gone);
void select_actor(world *self, actor *chosen, uint32_t node);
void post_notice(world *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

void renew_world(world *self, renewal what);

/* The first model that is one, whose sky and background hold; or NULL. */
actor *find_scene_file(const world *self);

/* Whether the warning tells of a stand-in in a scene file, and so belongs on screen. */
bool is_fault(const kiln_scene *scene, const kiln_warning *warning);

/* Returns whether anything is playing. */
bool advance_world(world *self, double seconds);
kiln_aabb world_reach(const world *self);

/* reload.c: takes in finished loads and starts new ones. Returns the seconds after which it needs
 * calling even if nothing wakes it, or infinity. */
double update_world(world *self);
void finish_loading(world *self);

/* Loads a model afresh. `failed` gets the index of the path that is at fault. With `parts`, a scene
 * file is loaded to be shown. */
kiln_scene *load_sources(const actor *owner, kiln_model_cache *parts, const kiln_load_opts *opts,
                         size_t *failed, kiln_error *err);

/* swap.c: shows `scene` if it is sound, and otherwise frees it and fills `err`. */
bool swap_scene(world *self, actor *owner, kiln_scene *scene, kiln_error *err);
void release_scene(const world *self, actor *owner);

/* pick.c: selects the nearest triangle's model, or nothing. */
void select_along(world *self, kiln_vec3 origin, kiln_vec3 way);

/* export.c: replaces a file that it did not just write only when called for it a second time. */
bool export_world(world *self, const char *path, const kiln_matrix *eye);

/* scene_file.c: writes ctx->name. `eye`, which may be NULL, places a camera. */
bool save_as_scene(kiln_context *ctx, const world *self, const kiln_matrix *eye);

#endif
