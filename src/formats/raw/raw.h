/* game-file-converter's meshes and animations, which docs/raw.md describes. */
#ifndef KILN_FORMATS_RAW_RAW_H
#define KILN_FORMATS_RAW_RAW_H

#include "io/writer.h"

bool kiln_raw_write_mesh(kiln_writer *writer);
bool kiln_raw_write_clip(kiln_writer *writer);

#endif
