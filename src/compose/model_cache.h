/* The models that a scene file names. Each is loaded once, and a caller who loads the scene again
 * can keep them, so that only those whose files have changed are read. */
#ifndef KILN_COMPOSE_MODEL_CACHE_H
#define KILN_COMPOSE_MODEL_CACHE_H

#include "base/os/os.h"
#include "base/table.h"
#include "io/reader.h"

/* How an editor wants the scene that it loads from memory. It does not apply to nested scenes. */
typedef struct kiln_document_mode {
    const char *path;   /* of the file that the text stands for; may be NULL */
    bool keeps_outline; /* see outline.h */

    /* If not NULL, the scene only holds models that were opened on their own. They are loaded with
     * these options and keep their cameras. Without an outline they keep their lights and clips
     * too. */
    const kiln_load_opts *loose_model_opts;
} kiln_document_mode;

/* Start one zeroed, and do not move it afterwards. */
typedef struct kiln_model_cache {
    kiln_document_mode document;
    kiln_budget budget;
    kiln_arena arena;
    kiln_table by_paths;
    KILN_LIST(struct kiln_cached_model) entries;
    uint32_t generation;
    size_t held_size;  /* the memory of all its models */
    size_t read_count; /* of all models read since the start */
} kiln_model_cache;

/* Call it between loads: frees the models that the last one did not use, or all. */
void kiln_model_cache_evict(kiln_model_cache *cache, bool frees_all);

/* Leaves it zeroed. */
void kiln_model_cache_free(kiln_model_cache *cache);

/* Whether a file may have been saved after a time of kiln_os_clock(), and so while it was read. */
bool kiln_changed_since(kiln_os_state state, int64_t time);

typedef struct kiln_model_request {
    const char *const *paths; /* a model, then its clips */
    size_t count;
    const kiln_load_opts *opts; /* for units, axes and hidden nodes; NULL: the defaults */
    bool names_materials_only;  /* as in kiln_origin */
    uint32_t depth;             /* of the entity that names the model */
    kiln_place place;
} kiln_model_request;

/* Passes the model's files and warnings on to the reader's scene. One that is broken gets a warning
 * and gives NULL and `*cause`. The model lasts until the load ends. */
bool kiln_load_cached_model(kiln_reader *reader, kiln_model_request request, const kiln_scene **out,
                            const kiln_error **cause);

#endif
