/* Decoding EXT_ and KHR_meshopt_compression. meshoptimizer checks the data, but only asserts that
 * the counts and strides suit it, so those are checked here. */
#include "formats/gltf/meshopt_v1.h"
#include "formats/gltf/reader.h"

#include <meshoptimizer.h>

static size_t index_of(const char *name, const char *const *names, size_t count)
{
    size_t index = 0;
    while (index < count && strcmp(name, names[index]) != 0) {
        index++;
    }
    return index;
}

/* Returns the rule that is broken, or NULL. */
static const char *broken_rule(size_t codec, size_t filter, size_t count, size_t stride)
{
    if (codec == GLTF_CODEC_COUNT) {
        return "its \"mode\" must be ATTRIBUTES, TRIANGLES or INDICES";
    }
    if (filter == GLTF_FILTER_COUNT) {
        return "its \"filter\" must be NONE, OCTAHEDRAL, QUATERNION, EXPONENTIAL or COLOR";
    }
    if (!count || (codec == GLTF_TRIANGLE_CODEC && count % 3)) {
        return "its \"count\" must be above 0, and for TRIANGLES a multiple of 3";
    }
    if (codec != GLTF_ATTRIBUTE_CODEC) {
        return filter == GLTF_NO_FILTER && (stride == 2 || stride == 4)
                   ? NULL
                   : "indices need a \"byteStride\" of 2 or 4, and no filter";
    }
    if (!stride || stride % 4 || stride > 256) {
        return "its \"byteStride\" must be a multiple of 4, from 4 to 256";
    }
    if (((filter == GLTF_OCTAHEDRAL || filter == GLTF_COLOR_FILTER) && stride > 8) ||
        (filter == GLTF_QUATERNION && stride != 8)) {
        return "its \"byteStride\" must be 4 or 8 for OCTAHEDRAL and COLOR, and 8 for QUATERNION";
    }
    return NULL;
}

/* At best, 16 bytes of attributes take two bits, and a triangle or an index takes a byte.
 * Version 1 of the attribute codec can be 16 times smaller still. */
static uint64_t min_encoded_size(size_t codec, uint64_t count, size_t stride)
{
    if (codec == GLTF_ATTRIBUTE_CODEC) {
        return count * stride / 64;
    }
    return codec == GLTF_TRIANGLE_CODEC ? count / 3 : count;
}

bool kiln_gltf_decompress(gltf_reader *gltf, gltf_item packed, kiln_span *out)
{
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void *, size_t, size_t) = {
        NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat, meshopt_decodeFilterExp,
        kiln_gltf_decode_color_filter};
    const char *filter_name = kiln_gltf_text(packed, "filter");
    size_t filter =
        *filter_name ? index_of(filter_name, kiln_gltf_filters, GLTF_FILTER_COUNT) : GLTF_NO_FILTER;
    size_t codec = index_of(kiln_gltf_text(packed, "mode"), kiln_gltf_codecs, GLTF_CODEC_COUNT);
    size_t count = 0;
    size_t stride = 0;
    kiln_span stored;
    if (!kiln_gltf_size(gltf, packed, "count", &count) ||
        !kiln_gltf_size(gltf, packed, "byteStride", &stride) ||
        !kiln_gltf_stored_bytes(gltf, packed, &stored)) {
        return false;
    }
    const char *fault = broken_rule(codec, filter, count, stride);
    if (fault) {
        return kiln_gltf_fail(gltf, packed, "is compressed, so %s", fault);
    }
    bool is_v1 =
        codec == GLTF_ATTRIBUTE_CODEC && kiln_span_starts(stored, GLTF_ATTRIBUTES_V1_HEADER);
    if (stored.size < min_encoded_size(codec, count, stride) / (is_v1 ? 16 : 1)) {
        return kiln_gltf_fail(gltf, packed, "has %zu compressed bytes, too few for %zu elements",
                              stored.size, count);
    }
    if (!kiln_gltf_count_generated(gltf, (uint64_t)count * stride)) {
        return false;
    }
    char *decoded = kiln_alloc(gltf->scratch, count, stride);
    if (!decoded) {
        return false;
    }
    bool ok = is_v1 ? kiln_gltf_decode_attributes_v1(stored, count, stride, decoded)
                    : decoders[codec](decoded, count, stride, (const unsigned char *)stored.data,
                                      stored.size) == 0;
    if (!ok) {
        return kiln_gltf_fail(gltf, packed, "has compressed data that is damaged");
    }
    if (filters[filter]) {
        filters[filter](decoded, count, stride);
    }
    *out = (kiln_span){decoded, count * stride};
    return true;
}
