/* Adding files to scene text as models or clips. This runs on the loading thread. */
#ifndef MESHKILN_VIEWER_IMPORT_H
#define MESHKILN_VIEWER_IMPORT_H

#include "world/world.h"

typedef struct importer {
    world *world; /* of which only the document's path, the options and the cache are used */
    yaml_editor editor;
    yaml_path selection;
    const tree_node *selected_model; /* the selection's value of "model", even if inherited */
    KILN_LIST(kiln_aabb) occupied;   /* by what is in the scene already */
    KILN_LIST(import_request) requests;
} importer;

/* Call it on the window's thread. It takes the world's requests that are due. */
void start_import(importer *self, world *from);

/* Edits the text and moves the selection. A request that fails is left with its error. */
void run_import(importer *self);

/* How far along +X something must move to stand beside things of its own size that it overlaps.
 * Two characters stand side by side, while a chair stays in its room. */
double shift_to_free_place(kiln_aabb own, const kiln_aabb *others, size_t count);

#endif
