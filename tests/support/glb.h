/* Reading JSON and glTF by the specification, with none of the library's code.
 * A path names members and indices: "meshes/0/primitives/0/attributes/POSITION". */
#ifndef KILN_TESTS_GLB_H
#define KILN_TESTS_GLB_H

#include "support/expect.h"
#include "support/files.h"

#include <meshkiln/scene.h>

#include <jansson.h>

json_t *parse_json(const char *text);

json_t *find_json(json_t *root, const char *path); /* or NULL */

/* These fail the test unless the path leads to such a value. */
double number_at(json_t *root, const char *path);
size_t index_at(json_t *root, const char *path);
const char *string_at(json_t *root, const char *path);

size_t length_at(json_t *root, const char *path); /* 0 for an array that is absent */

/* The path leads to one number, or to an array of exactly these. */
#define expect_json(root, path, ...) expect_json_at(HERE, root, path, NUMBERS(__VA_ARGS__))
void expect_json_at(source_line where, json_t *root, const char *path, const double *expected,
                    size_t count);

typedef struct glb {
    json_t *json;
    blob buffer;
} glb;

/* Checks the container: its lengths, chunk types and alignment. */
glb parse_glb(blob file);
glb glb_of(const kiln_scene *scene);

typedef struct accessor {
    size_t count;
    size_t width;
    double *values; /* normalised, and with sparse values in place */
} accessor;

/* The path leads to the index of an accessor, or of a texture. */
accessor read_accessor(glb file, const char *path);
blob read_texture(glb file, const char *path);

blob read_image(glb file, size_t index);

#endif
