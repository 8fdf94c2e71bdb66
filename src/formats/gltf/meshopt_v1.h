/* Decoders for the parts of KHR_meshopt_compression that meshoptimizer before 1.0 lacks. */
#ifndef KILN_FORMATS_GLTF_MESHOPT_V1_H
#define KILN_FORMATS_GLTF_MESHOPT_V1_H

#include "base/span.h"

#include <stdint.h>

#define GLTF_ATTRIBUTES_V1_HEADER "\xA1"

/* `stride` is a multiple of 4, from 4 to 256. Returns false for damaged data. */
bool kiln_gltf_decode_attributes_v1(kiln_span encoded, size_t count, size_t stride, char *out);

/* `stride` is 4 or 8. */
void kiln_gltf_decode_color_filter(void *data, size_t count, size_t stride);

#endif
