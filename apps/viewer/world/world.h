/* The document, the scene that it loads as, and the selection. It knows no window and no OpenGL. */
#ifndef MESHKILN_VIEWER_WORLD_H
#define MESHKILN_VIEWER_WORLD_H

#include "compose/model_cache.h"
#include "compose/outline.h"
#include "document/document.h"
#include "document/yaml_edit.h"
#include "world/watcher.h"

#include <meshkiln/meshkiln.h>

/* What a load is to make afresh, whether or not its files have changed. */
enum { RENEW_SHADERS = 1, RENEW_TEXTURES = 2, RENEW_MODELS = 4 };

typedef struct world_hooks {
    void *user;
    void (*wake)(void); /* from any thread: update_world() has work */
    void (*print)(const char *format, ...) __attribute__((format(printf, 1, 2)));

    /* May be NULL. Does the part of `upload` that needs no window, on the loading thread. When that
     * load has ended, with or without an upload, `discard` is called. */
    bool (*prepare)(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err);
    void (*discard)(void *user);

    /* May be NULL. Makes ready to show `scene` in place of the last one, which is freed afterwards.
     * It may add warnings. On failure it fills `err`, and the last scene stays. */
    bool (*upload)(void *user, kiln_scene *scene, unsigned renewals, kiln_error *err);
} world_hooks;

typedef struct import_request {
    char path[FILENAME_MAX];
    bool takes_only_clips; /* even if it has meshes */
    bool may_wait;         /* after a failure it is tried again whenever its folder changes */
    bool is_due;
    kiln_os_state state; /* when it was last tried */
    kiln_error error;
} import_request;

typedef struct watched_file {
    const char *path;
    kiln_os_state state;
} watched_file;

/* A change of a node's transform in its parent's space. */
typedef struct transform_delta {
    kiln_vec3 offset;
    kiln_quat rotation;
    kiln_vec3 factors;
} transform_delta;

#define NO_DELTA ((transform_delta){.rotation.w = 1, .factors = {1, 1, 1}})

/* What the user has added to the kinematics of a steerable camera. */
typedef struct steering {
    kiln_vec3 position, degrees;
    bool swaps_mode;
} steering;

/* Do not move one. */
typedef struct world {
    world_hooks hooks;
    kiln_load_opts opts;
    kiln_budget budget;
    kiln_arena arena;
    document document;
    kiln_model_cache cache; /* a load has it to itself while it runs */

    kiln_scene *scene; /* the last good one; never NULL once the world has started */
    const kiln_outline *outline;
    kiln_pose *pose;
    kiln_aabb *mesh_bounds;
    kiln_aabb bounds;     /* of all of its motion */
    kiln_error error;     /* why the last load failed */
    uint32_t empty_count; /* of the files that `scene` was read from */

    yaml_path selection;    /* empty for none */
    uint32_t selected;      /* the entity that it leads to, or KILN_NONE */
    uint32_t selected_node; /* one of that entity's model, or KILN_NONE for the whole */

    double time, speed;
    bool is_playing;
    bool has_preview;
    transform_delta preview;       /* of the selection, during a drag */
    KILN_LIST(steering) steerings; /* by camera */

    uint64_t revision;      /* rises whenever anything in the window would change */
    uint64_t pose_count;    /* rises whenever the picture would change */
    uint64_t scene_count;   /* of the scenes that have been shown */
    uint32_t load_count;    /* of those, since the document was opened */
    uint32_t open_count;    /* of documents */
    uint32_t arrival_count; /* of the loads that brought a document, a model or a clip */
    size_t read_count;      /* of models */
    char notice[1100];      /* the last message that is not about the scene's state */

    KILN_LIST(import_request) imports;
    bool is_stale, is_newly_opened, saw_change;
    unsigned renewals;
    struct load *load; /* the one that is running */

    watcher *watcher;
    kiln_arena file_arena;
    KILN_LIST(watched_file) files;
    kiln_os_state document_state;
    double check_time; /* when a change that was seen has settled; 0: there is none */
} world;

/* world.c. Call stop_world() even if starting fails. */
bool start_world(world *self, world_hooks hooks, const kiln_load_opts *opts);
void stop_world(world *self);
void post_notice(world *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Posts the error unless `ok`, and returns `ok`. */
bool report_failure(world *self, bool ok, const kiln_error *err);
void start_world_context(world *self, kiln_context *ctx, const char *name);

/* Replaces the document, without asking. A scene file becomes the document, and any other file the
 * first model of an untitled one. `path` may be NULL. */
void open_document(world *self, const char *path, bool may_wait);

/* The file becomes a model. If it has only motion, the model that is selected by then gets its
 * clips. */
void import_file(world *self, const char *path, bool takes_only_clips, bool may_wait);

/* Whether the document is a scene file or has one among its models, as opposed to plain models. */
bool shows_scene_file(const world *self);

/* Whether the warning tells of a placeholder, and so belongs on screen. */
bool is_fault(const world *self, const kiln_warning *warning);

/* reload.c. Takes in finished loads and starts new ones. Returns the seconds after which it needs
 * calling even if nothing wakes it, or infinity. */
double update_world(world *self);
void finish_loading(world *self);
bool is_idle(const world *self);

/* Loads scene text as if it were the document's. Only one thread may do so at a time. */
kiln_scene *load_scene_text(world *self, kiln_span text, kiln_error *err);

/* Loads the document as a plain model. */
kiln_scene *load_for_export(world *self, kiln_error *err);

/* Loads the document and shows it before returning. */
void reload_now(world *self);

/* Loads `text` and shows it. If it cannot be shown, fills `err` and changes nothing. */
bool show_text(world *self, kiln_span text, kiln_error *err);

/* swap.c. Takes over `scene`, and frees it if it cannot be shown. */
bool swap_scene(world *self, kiln_scene *scene, unsigned renewals, kiln_error *err);

/* For plain models, a file that was sound and is now cut short or gone keeps the last version on
 * screen. Returns whether `scene` has such a file, and then fills `err`. */
bool has_spoilt_file(const world *self, const kiln_scene *scene, kiln_error *err);

/* saving.c */

/* Takes in changes to the document's file. Returns false if it is there and cannot be read. */
bool sync_with_disk(world *self);

/* `path` may be NULL for the document's own. */
bool save_document(world *self, const char *path);
void take_conflicting_file(world *self);

/* Writes the scene as one model, in the format that the extension names. */
bool export_model(world *self, const char *path);

/* Returns the path of the Overkill scene that an untitled document shows alone, or NULL. */
const char *find_overkill_scene(const world *self);

/* Converts that scene to a new .yaml file beside it, and opens that. */
bool convert_overkill_scene(world *self);

/* selection.c. `entity` may be KILN_NONE. */
const kiln_entity *entity_at(const world *self, uint32_t entity);
const kiln_entity *selected_entity(const world *self);
yaml_path path_of_entity(const kiln_outline *outline, uint32_t entity);
void select_entity(world *self, uint32_t entity, uint32_t node);

/* Finds `selected` again from `selection`. */
void resolve_selection(world *self);

/* Where the selection will be once the document has `text`, which someone else has edited. */
yaml_path follow_selection(world *self, kiln_span text);

/* The node that a transform would change, or KILN_NONE. */
uint32_t selected_transform_node(const world *self);

/* A click on a part of a prefab's instance selects the instance, and a further click the part. */
void select_by_click(world *self, uint32_t entity);

/* pick.c. Returns the entity of the nearest triangle along the ray, or KILN_NONE. */
uint32_t pick_entity(world *self, kiln_vec3 origin, kiln_vec3 direction);

/* playback.c */
void update_pose(world *self);
void measure_world(world *self);

/* Of the entity and its children in the current pose. KILN_NONE gives the whole scene's. */
kiln_aabb entity_bounds(const world *self, uint32_t entity);
double world_duration(const world *self);

/* The timeline shows the time wrapped into its length. */
double timeline_length(const world *self);
double timeline_time(const world *self);
double frame_rate(const world *self);
void seek_world(world *self, double seconds);
void step_frames(world *self, int count);

/* Returns whether the picture is in motion. */
bool advance_world(world *self, double seconds);

/* NULL unless the camera of that number is steerable. */
steering *find_steering(world *self, uint32_t camera);
kiln_kinematics steered_kinematics(const world *self, uint32_t camera);

void apply_delta(kiln_transform *transform, const transform_delta *delta);

#endif
