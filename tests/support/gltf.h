/* Pieces of glTF documents, so that a test shows only what it is about. In all of them, a single
 * quote stands for a double one. Views and accessors are numbered in the order that they are added.
 */
#ifndef KILN_TESTS_GLTF_H
#define KILN_TESTS_GLTF_H

#include "support/expect.h"
#include "support/files.h"

enum { AS_BYTE = 5120, AS_UBYTE, AS_SHORT, AS_USHORT, AS_UINT = 5125, AS_FLOAT };

/* The members of a document whose node "n" shows a mesh of one primitive. */
#define GLTF_MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}]"
#define GLTF_SHOWING(primitive) "'nodes':[{'name':'n','mesh':0}]," GLTF_MESH(primitive)
#define GLTF_CORNERS "'attributes':{'POSITION':0}"
#define GLTF_TRIANGLE GLTF_SHOWING(GLTF_CORNERS)

typedef struct gltf_draft gltf_draft;

/* View 0 and accessor 0 hold (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
gltf_draft *gltf_start(void);

/* `more` is further members, each after a comma. */
void gltf_add_view(gltf_draft *draft, blob bytes, const char *more);
void gltf_add_accessor(gltf_draft *draft, const char *members);

/* Adds a view and its accessor: gltf_add(draft, AS_FLOAT, "VEC2", "", 0, 0, 1, 1). */
#define gltf_add(draft, component, type, more, ...)                                                \
    gltf_add_numbers(draft, component, type, more, NUMBERS(__VA_ARGS__))
#define gltf_add_floats(draft, type, ...) gltf_add(draft, AS_FLOAT, type, "", __VA_ARGS__)
void gltf_add_numbers(gltf_draft *draft, int component, const char *type, const char *more,
                      const double *numbers, size_t count);

blob gltf_buffer(const gltf_draft *draft);
const char *data_uri_of(blob bytes);

/* The whole document, with its buffer in a data URI, at `uri`, or in a chunk. */
const char *gltf_text(const gltf_draft *draft, const char *members);
const char *gltf_text_with_uri(const gltf_draft *draft, const char *uri, const char *members);
blob gltf_binary(const gltf_draft *draft, const char *members);

#endif
