/* The private part of kiln_metadata: what a reader keeps for the writer of the same format. */
#ifndef KILN_SCENE_PRESERVED_H
#define KILN_SCENE_PRESERVED_H

#include <meshkiln/scene.h>

/* An index that the data holds. It is renumbered with the scene. */
typedef struct kiln_preserved_ref {
    kiln_element_kind kind;
    uint32_t index; /* KILN_NONE once the element has been removed */
    bool pins;      /* the element counts as used, and is not merged with an equal one */
} kiln_preserved_ref;

/* Edits that may have made the data wrong. */
enum {
    KILN_CHANGED_SPACE = 1,   /* the scene's units or axes */
    KILN_CHANGED_VERTICES = 2 /* the numbering of the vertices of the mesh that has the data */
};

/* Lives in the scene's memory. Several objects may point to the same one. */
typedef struct kiln_preserved {
    const void *data; /* never edited, and holds no pointer */
    size_t size;
    kiln_preserved_ref *refs;
    uint32_t ref_count;
    uint32_t changes;
    struct kiln_preserved *next; /* of a scene: the data of one that was appended to it */
    size_t stamp;                /* see kiln_visitor */
} kiln_preserved;

typedef void kiln_metadata_visitor(void *user, kiln_metadata *metadata);

/* Visits the metadata of an element and of its parts, where it is not empty. */
void kiln_visit_metadata(kiln_element_kind kind, void *element, kiln_metadata_visitor *visit,
                         void *user);

/* These add bits to `changes`. */
void kiln_mark_element_changed(kiln_element_kind kind, void *element, uint32_t changes);
void kiln_mark_scene_changed(kiln_scene *scene, uint32_t changes);

#endif
