/* Loading and saving, where the wrong outcome fails the test. Options may be NULL. */
#ifndef KILN_TESTS_SCENES_H
#define KILN_TESTS_SCENES_H

#include "support/files.h"

#include <meshkiln/meshkiln.h>

/* Text is loaded from memory, and finds its companions in the test's folder. */
#define load_text(text) load_text_with(text, NULL)
#define load_text_with(text, opts) load_blob_at(HERE, blob_of(text), opts)
#define load_blob(content, opts) load_blob_at(HERE, content, opts)
#define load_path(path, opts) load_path_at(HERE, path, opts)
#define load_case(name) load_path(case_path(name), NULL)
kiln_scene *load_blob_at(source_line where, blob content, const kiln_load_opts *opts);
kiln_scene *load_path_at(source_line where, const char *path, const kiln_load_opts *opts);

/* These expect the load to fail, and return why. */
#define refusal_of_text(text) refusal_of_blob(blob_of(text), NULL)
#define refusal_of_blob(content, opts) refusal_of_blob_at(HERE, content, opts)
#define refusal_of_path(path, opts) refusal_of_path_at(HERE, path, opts)
const kiln_error *refusal_of_blob_at(source_line where, blob content, const kiln_load_opts *opts);
const kiln_error *refusal_of_path_at(source_line where, const char *path,
                                     const kiln_load_opts *opts);

#define expect_error(err, status, words) expect_error_at(HERE, err, status, words)
void expect_error_at(source_line where, const kiln_error *err, kiln_status status,
                     const char *words);

/* Looks for the words in "place: text", and returns the warning. */
#define expect_warning(scene, kind, words) expect_warning_at(HERE, scene, kind, words)
#define expect_no_warnings(scene) expect_no_warnings_at(HERE, scene)
const kiln_warning *expect_warning_at(source_line where, const kiln_scene *scene,
                                      kiln_warning_kind kind, const char *words);
void expect_no_warnings_at(source_line where, const kiln_scene *scene);

/* Returns the warnings of the save, one to a line. KILN_FORMAT_UNKNOWN goes by the extension. */
#define save_as(scene, path, format) save_as_at(HERE, scene, path, format)
#define save_scene(scene, path) save_as(scene, path, KILN_FORMAT_UNKNOWN)
const char *save_as_at(source_line where, const kiln_scene *scene, const char *path,
                       kiln_format format);

kiln_scene *empty_scene(void);
kiln_scene *keep_scene(kiln_scene *scene);

/* These fail the test if there is none. */
uint32_t node_named(const kiln_scene *scene, const char *name);
const kiln_mesh *mesh_of(const kiln_scene *scene, const char *node_name);
const kiln_material *material_named(const kiln_scene *scene, const char *name);

#endif
