/* A bundle of three.js AnimationClips, as CBOR or JSON; docs/animation.md describes it. */
#ifndef KILN_FORMATS_BUNDLE_BUNDLE_H
#define KILN_FORMATS_BUNDLE_BUNDLE_H

#include "io/writer.h"

bool kiln_bundle_write(kiln_writer *writer);

#endif
