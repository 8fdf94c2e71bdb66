/* The runtime's part in visiting, moving and copying a scene's elements. */
#ifndef KILN_SCENE_RUNTIME_COPY_H
#define KILN_SCENE_RUNTIME_COPY_H

#include "base/table.h"
#include "scene/references.h"
#include "scene/runtime.h"

/* `runtime` may be NULL. Motion whose node the visitor sets to KILN_NONE is removed. */
void kiln_visit_runtime(kiln_runtime *runtime, const kiln_visitor *visitor);

/* Call it before elements move as kiln_move_elements() describes. It reorders the runtime's lists
 * that run parallel to them. It does nothing for a scene without a runtime. */
bool kiln_move_runtime_lists(kiln_scene *scene, kiln_element_kind kind, const uint32_t *places);

/* The clips that have been copied from one scene, so that playbacks share them. Start one zeroed.
 */
typedef struct kiln_clip_copies {
    kiln_table by_tracks;
    KILN_LIST(kiln_clip) clips;
} kiln_clip_copies;

/* Makes a playback of `from` one of `scene`, whose indices `remap` gives by offsets. */
bool kiln_import_playback(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                          const kiln_remap *remap, kiln_clip_copies *copies,
                          kiln_playback *playback);

/* The bytes that each such import of the clip copies, because it cannot share them. */
uint64_t kiln_unshared_size(const kiln_clip *clip);

/* These two copy from the runtime of `from` to that of `scene`, and both must have one. `remap` has
 * only offsets. The first copies what belongs to materials, and the second what belongs to nodes.
 */
bool kiln_import_shadings(kiln_scene *scene, const kiln_scene *from, const kiln_remap *remap);
bool kiln_import_node_runtime(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                              const kiln_remap *remap, kiln_clip_copies *copies);

/* Copies all of the runtime, if `from` has one. The environment is copied only to a scene that had
 * no runtime. */
bool kiln_import_runtime(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                         const kiln_remap *remap);

#endif
