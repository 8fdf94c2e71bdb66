/* Joining scenes. After a failure the scene is still valid, but may be partly edited. */
#ifndef MESHKILN_MERGE_H
#define MESHKILN_MERGE_H

#include <meshkiln/scene.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A joint is given by its name, or as "@N" by its node's index. */
typedef struct kiln_joint_pair {
    const char *from; /* in the scene that is added */
    const char *to;
} kiln_joint_pair;

/* Zero selects the default in every field, so NULL and {0} mean the same. */
typedef struct kiln_merge_opts {
    const char *name;           /* shown in messages; NULL: "<scene>" */
    const char *clip_name;      /* for the added scene's clip, if it has only one; NULL: its own */
    const kiln_joint_pair *map; /* overrides the pairs that would be found */
    size_t map_count;
    const char *map_path; /* the file that `map` came from, to list in the scene's files; or NULL */
    bool clips_only;      /* add only the clips, even of a scene that has meshes and other joints */

    /* Told of each pair of joints that is used, as `map` would state it. The pair lasts for the
     * call. Returning false fails the merge, as a lack of memory does. May be NULL. */
    bool (*report_pair)(void *user, const kiln_joint_pair *pair);
    void *report_user;
} kiln_merge_opts;

/* Adds `other` to `scene`, in the latter's units and axes. If it has only motion, if its joints
 * match by name, or with `clips_only`, only its clips are added, fitted to the skeleton of `scene`.
 * That takes two humanoids (see humanoid.h) or matching names, and fails otherwise. Any other
 * scene is placed as a model of its own. Warnings go to `scene`.
 * Always releases `other`. */
KILN_API bool kiln_merge(kiln_scene *scene, kiln_scene *other, const kiln_merge_opts *opts,
                         kiln_error *err);

/* Adds all of `other` to `scene` as it is: nothing is converted, renamed or retargeted. Its
 * warnings and files are added too. Always releases `other`. */
KILN_API bool kiln_append(kiln_scene *scene, kiln_scene *other, kiln_error *err);

/* One of several inputs. Set one of `path`, `stream` and `data`. */
typedef struct kiln_load_input {
    const char *name; /* shown in messages; NULL: the path, "<stream>" or "<memory>" */
    const char *path;
    FILE *stream; /* the files that it names are looked for in the current folder by default */
    const void *data;
    size_t size;
    bool keep_runtime; /* a scene file keeps its endless motion, shaders and sky, for rendering */
    bool clips_only;   /* as in kiln_merge_opts, for this input */
} kiln_load_input;

struct kiln_load_opts;

/* Loads `count` inputs, at least one, in parallel. The caller releases each of `scenes`. On failure
 * all are NULL, and `err` is that of the first input that failed. */
KILN_API bool kiln_load_inputs(const kiln_load_input *inputs, size_t count,
                               const struct kiln_load_opts *opts, kiln_scene **scenes,
                               kiln_error *err);

/* Adds each later scene to the first as kiln_merge() does, in time linear in their total size. A
 * file's only clip is named after the file, so `name` and `clip_name` of `opts` are not used.
 * Releases the later scenes, and on failure the first too, and sets their entries to NULL. */
KILN_API bool kiln_merge_inputs(const kiln_load_input *inputs, size_t count, kiln_scene **scenes,
                                const kiln_merge_opts *opts, kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
