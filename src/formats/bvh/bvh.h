/* Biovision Hierarchy: a skeleton and one clip of motion capture. */
#ifndef KILN_FORMATS_BVH_BVH_H
#define KILN_FORMATS_BVH_BVH_H

#include "io/reader.h"
#include "io/writer.h"

bool kiln_bvh_recognises(kiln_span start);
bool kiln_bvh_read(kiln_reader *reader);
bool kiln_bvh_write(kiln_writer *writer);

#endif
