/* The text of the scene that is being edited, its history, and its file. */
#ifndef MESHKILN_VIEWER_DOCUMENT_H
#define MESHKILN_VIEWER_DOCUMENT_H

#include "document/yaml_path.h"

/* Every span is terminated, and owned by the document. A zeroed document is closed. */
typedef struct document {
    char *path;                 /* NULL while it is untitled */
    kiln_span text;             /* UTF-8, without a byte order mark */
    kiln_span saved;            /* the text that the file had when it was last read or written */
    kiln_span read, read_bytes; /* as it was last read, and the same in the file's own encoding */
    kiln_span conflict; /* bytes of the file that could not be merged; `data` is NULL if none */

    struct change *last_done, *last_undone;
} document;

/* What goes with a change of the text. */
typedef struct change_info {
    const yaml_path *selection_before, *selection_after;
    uint32_t group; /* changes in a row with the same group, other than 0, are undone together */
} change_info;

/* Starts with an empty scene, which counts as saved. `path` may be NULL, and is not read. */
bool start_document(document *self, const char *path);
void close_document(document *self);

const char *document_name(const document *self);
bool has_unsaved_changes(const document *self);

/* These return false without memory, and then change nothing. */
bool change_document(document *self, kiln_span text, change_info info);

/* Replaces the text as if it had always been so: it counts as saved, and the history is dropped. */
bool reset_document(document *self, kiln_span text);

/* These return false if there is nothing to do. They set `*selection` to what went with the text.
 */
bool undo_change(document *self, yaml_path *selection);
bool redo_change(document *self, yaml_path *selection);

/* document_file.c. Each leaves its error in `ctx`. */

typedef enum disk_news { DISK_UNCHANGED, DISK_TAKEN, DISK_MERGED, DISK_CONFLICT } disk_news;

/* Reads the file, and gives the text that the document should now have. Unless there is a conflict,
 * that version of the file counts as the saved one. The caller makes the change. */
bool read_document_file(kiln_context *ctx, document *self, disk_news *news, kiln_span *text);

/* Ends a conflict in favour of the file, and gives its text as read_document_file() does. */
bool accept_conflicting_file(kiln_context *ctx, document *self, kiln_span *text);

/* Writes `text` to `path`, which becomes the document's. A conflicting version of the file is first
 * copied to `*backup`, which is otherwise NULL. */
bool write_document_file(kiln_context *ctx, document *self, const char *path, kiln_span text,
                         const char **backup);

/* Replaces an owned span by a copy of `text`. Returns false without memory. */
bool set_owned_text(kiln_span *owned, kiln_span text);

#endif
