/* Our own scene files. docs/scenes.md describes them. */
#ifndef KILN_FORMATS_YAML_YAML_H
#define KILN_FORMATS_YAML_YAML_H

#include "io/reader.h"
#include "io/writer.h"

enum { KILN_SCENE_VERSION = 1 };

bool kiln_yaml_recognises(kiln_span start);
bool kiln_yaml_read(kiln_reader *reader);

/* Takes only an Overkill scene that has kept its runtime. */
bool kiln_yaml_write(kiln_writer *writer);

#endif
