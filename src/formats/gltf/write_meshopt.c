/* Encoding views with EXT_meshopt_compression. */
#include "formats/gltf/writer.h"

#include <meshoptimizer.h>

/* The extension fixes the versions of the codecs, which meshoptimizer keeps in globals. */
static void choose_versions(void)
{
    meshopt_encodeVertexVersion(0);
    meshopt_encodeIndexVersion(1);
}

/* The view in one piece, with short indices widened for the encoder. */
static char *gather(gltf_writer *gltf, const gltf_view *view, size_t size)
{
    char *whole = kiln_gltf_alloc(gltf, size, 1);
    char *next = whole;
    for (size_t i = 0; whole && i < view->pieces.count; i++) {
        kiln_span piece = view->pieces.items[i];
        if (size == view->size) {
            next = (char *)memcpy(next, piece.data, piece.size) + piece.size;
            continue;
        }
        const uint16_t *indices = (const void *)piece.data;
        for (size_t k = 0; k < piece.size / sizeof *indices; k++, next += sizeof(uint32_t)) {
            memcpy(next, &(uint32_t){indices[k]}, sizeof(uint32_t));
        }
    }
    return whole;
}

static size_t bound_of(gltf_compression compression, size_t count)
{
    size_t vertex_count = compression.stride == 2 ? UINT16_MAX : UINT32_MAX;
    if (compression.codec == GLTF_ATTRIBUTE_CODEC) {
        return meshopt_encodeVertexBufferBound(count, compression.stride);
    }
    return compression.codec == GLTF_TRIANGLE_CODEC
               ? meshopt_encodeIndexBufferBound(count, vertex_count)
               : meshopt_encodeIndexSequenceBound(count, vertex_count);
}

static size_t encode(gltf_compression compression, const void *data, size_t count, uint8_t *out,
                     size_t room)
{
    if (compression.codec == GLTF_ATTRIBUTE_CODEC) {
        return meshopt_encodeVertexBuffer(out, room, data, count, compression.stride);
    }
    return compression.codec == GLTF_TRIANGLE_CODEC
               ? meshopt_encodeIndexBuffer(out, room, data, count)
               : meshopt_encodeIndexSequence(out, room, data, count);
}

static void compress_view(gltf_writer *gltf, gltf_view *view)
{
    enum { JSON_COST = 130 }; /* bytes that the extension adds to a view */
    size_t count = view->size / view->compression.stride;
    size_t input_size = view->compression.stride == 2 ? 2 * view->size : view->size;
    size_t room = bound_of(view->compression, count);
    char *input = gather(gltf, view, input_size);
    uint8_t *output = kiln_gltf_alloc(gltf, room, 1);
    if (!input || !output) {
        return;
    }
    size_t size = encode(view->compression, input, count, output, room);

    /* Only decoding undoes a filter, so a filtered view has no choice. */
    if (view->compression.filter || size + JSON_COST < view->size) {
        const char *kept = kiln_duplicate(gltf->scratch, output, size, 1);
        gltf->failed |= !kept || !size;
        gltf->uses[GLTF_MESHOPT] = true;
        view->pieces.items[0] = (kiln_span){kept, size};
        view->pieces.count = 1;
        view->decoded_size = view->size;
        view->size = size;
    }
    kiln_release(gltf->scratch, output, room);
    kiln_release(gltf->scratch, input, input_size);
}

void kiln_gltf_compress_views(gltf_writer *gltf)
{
    static atomic_bool has_versions;
    kiln_os_once(&has_versions, choose_versions);
    for (size_t i = 0; !gltf->failed && i < gltf->views.count; i++) {
        gltf->failed |=
            !kiln_report_progress(gltf->ctx, "compressing", (double)i / (double)gltf->views.count);
        if (gltf->views.items[i].compression.stride) {
            compress_view(gltf, &gltf->views.items[i]);
        }
    }
}

void kiln_gltf_put_compression(kiln_buffer *json, const gltf_view *view, size_t offset)
{
    kiln_json_object(json, kiln_gltf_extensions[GLTF_MESHOPT]);
    kiln_json_integer(json, "buffer", 0);
    kiln_json_integer(json, "byteOffset", offset);
    kiln_json_integer(json, "byteLength", view->size);
    kiln_json_integer(json, "byteStride", view->compression.stride);
    kiln_json_integer(json, "count", view->decoded_size / view->compression.stride);
    kiln_json_string(json, "mode", kiln_gltf_codecs[view->compression.codec]);
    if (view->compression.filter) {
        kiln_json_string(json, "filter", kiln_gltf_filters[view->compression.filter]);
    }
    kiln_json_end_object(json);
}
