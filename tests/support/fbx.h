/* Pieces of FBX documents, so that a test shows only what it is about. In all of them, a single
 * quote stands for a double one.
 *
 * Properties are given as "Lcl Translation=1,2,3;Visibility=0". Links are given as
 * "2>1;3>1:DiffuseColor": an object, its owner, and perhaps the owner's property. */
#ifndef KILN_TESTS_FBX_H
#define KILN_TESTS_FBX_H

#include "support/files.h"

#define FBX_TICKS_PER_SECOND 46186158000.0

/* Version 7400 in ASCII, in metres with Y up at 30 frames a second. */
#define fbx_document(links, ...) fbx_document_of(links, (const char *const[]){__VA_ARGS__, NULL})
const char *fbx_document_of(const char *links, const char *const *objects);
const char *fbx_with_settings(const char *document, const char *properties);
const char *fbx_with_section(const char *document, const char *section);
const char *fbx_from_blender(const char *document);

/* Version 6100 in ASCII, in metres. Each argument is the inside of a section. */
const char *fbx_old_document(const char *objects, const char *connections, const char *takes);

const char *fbx_object(const char *class_name, int id, const char *name, const char *type,
                       const char *properties, const char *body);
const char *fbx_model(int id, const char *name, const char *properties);
const char *fbx_array(const char *name, const char *values);

/* The geometry 2. The triangle is (0, 0, 0), (1, 0, 0) and (0, 1, 0). */
const char *fbx_geometry(const char *positions, const char *polygons, const char *layers);
const char *fbx_triangle(const char *layers);

/* `kind` is "Normal", "UV" or the like. Without `indices`, the values are direct. */
const char *fbx_layer(const char *kind, const char *mapping, const char *values,
                      const char *indices);

/* The stack 90, called "take", and its layer 91. A `stop` of 0 declares no span. */
#define FBX_TAKE_LINKS "91>90;"
const char *fbx_take(double start, double stop);

enum {
    FBX_KEY_STEP = 0x2,
    FBX_KEY_STEP_NEXT = 0x102,
    FBX_KEY_LINEAR = 0x4,
    FBX_KEY_AUTO = 0x2108,
    FBX_KEY_TCB = 0x208,
    FBX_KEY_USER = 0xC08,
    FBX_KEY_WEIGHTED = 0x3000C08
};

/* Every key has the same flags and data. */
typedef struct fbx_keys {
    const char *seconds;
    const char *values;
    int flags;        /* 0: linear */
    float data[3];    /* the slopes after a key and before the next; or tension, continuity, bias */
    float weights[2]; /* of those two slopes */
    const char *more; /* further records, or NULL */
} fbx_keys;

/* The curve node `id`, and the curve `id + 1`. */
const char *fbx_curve(int id, fbx_keys keys);

typedef struct fbx_encoding {
    uint32_t version; /* offsets are wide from 7500 on */
    bool is_big_endian;
    bool deflates;
} fbx_encoding;

/* The same document in binary, with no footer. The value @PATH stands for a file's bytes. */
blob fbx_binary(const char *document, fbx_encoding encoding);

#endif
