/* id Tech 4's .md5mesh and .md5anim, version 10. */
#ifndef KILN_FORMATS_MD5_MD5_H
#define KILN_FORMATS_MD5_MD5_H

#include "io/reader.h"

bool kiln_md5_recognises(kiln_span start);
bool kiln_md5_read(kiln_reader *reader);

#endif
