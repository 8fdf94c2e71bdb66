/* Deep copies of elements, from one scene into another. */
#ifndef KILN_SCENE_COPY_H
#define KILN_SCENE_COPY_H

#include "scene/references.h"

/* Replaces everything that `element` points to by a copy in the memory of `scene`. `from` is the
 * scene that its indices refer to. A failure leaves the element half copied. */
bool kiln_own_element(kiln_scene *scene, const kiln_scene *from, kiln_element_kind kind,
                      void *element);

/* Appends a deep copy of one element of `from`, which may be `scene` itself, with its indices put
 * through `remap`. Returns its index, or KILN_NONE. A limit that stops it is named in the error. */
uint32_t kiln_import_element(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                             kiln_element_kind kind, uint32_t index, const kiln_remap *remap);

/* The same for all elements of a kind. */
bool kiln_import_elements(kiln_context *ctx, kiln_scene *scene, const kiln_scene *from,
                          kiln_element_kind kind, const kiln_remap *remap);

#endif
