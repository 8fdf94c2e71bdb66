/* glTF 2.0, as .gltf and as .glb. */
#ifndef KILN_FORMATS_GLTF_GLTF_H
#define KILN_FORMATS_GLTF_GLTF_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_glb_recognises(kiln_span start);
bool kiln_gltf_recognises(kiln_span start);
bool kiln_gltf_read(kiln_reader *reader);
bool kiln_gltf_write(kiln_writer *writer);

/* The names of the extensions that the scene carries unread, in `arena`. A name may repeat. */
bool kiln_gltf_list_carried(kiln_arena *arena, const kiln_scene *scene, const char ***names,
                            size_t *count);

#endif
