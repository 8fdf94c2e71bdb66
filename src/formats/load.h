/* Loading from any kind of origin, and from several at once. */
#ifndef KILN_FORMATS_LOAD_H
#define KILN_FORMATS_LOAD_H

#include "io/reader.h"

#include <meshkiln/io.h>

kiln_scene *kiln_load_origin(kiln_origin from, const kiln_load_opts *opts, kiln_error *err);

/* Fills `scenes`, in parallel; or frees them all and gives the error of the first that failed. */
bool kiln_load_origins(const kiln_origin *origins, size_t count, const kiln_load_opts *opts,
                       kiln_scene **scenes, kiln_error *err);

/* Joins the later scenes to the first, which it returns. Releases them all on failure. */
kiln_scene *kiln_merge_loaded(const kiln_origin *origins, size_t count, kiln_scene **scenes,
                              const kiln_merge_opts *merge, kiln_error *err);

#endif
