/* Buffers, from a data URI, a file or the binary chunk, and the views into them. */
#include "base/encoding.h"
#include "formats/gltf/reader.h"

bool kiln_gltf_decode_uri(gltf_reader *gltf, gltf_item item, kiln_span *out)
{
    kiln_span rest = kiln_span_of(kiln_gltf_text(item, "uri"));
    gltf->sizes.json -= rest.size < gltf->sizes.json ? rest.size : 0;
    kiln_span header = kiln_take_until(&rest, ',');
    if (kiln_span_find(rest, "%") && !kiln_percent_decode_bytes(gltf->scratch, &rest)) {
        return false;
    }
    bool is_base64 = false;
    while (header.size) {
        is_base64 = kiln_span_is_nocase(kiln_take_until(&header, ';'), "base64");
    }
    kiln_buffer decoded = {.arena = gltf->scratch};
    if (is_base64 && !kiln_put_decoded_base64(&decoded, rest)) {
        return kiln_gltf_fail(gltf, item, "has a data URI that is not base64");
    }
    *out = is_base64 ? kiln_buffer_span(&decoded) : rest;
    return !decoded.failed;
}

static bool open_buffer(gltf_reader *gltf, gltf_item buffer, kiln_span *out)
{
    const char *uri = kiln_gltf_text(buffer, "uri");
    kiln_input *input = &gltf->buffers[buffer.index];
    size_t size = 0;
    bool is_data = kiln_span_starts_nocase(kiln_span_of(uri), "data:");
    bool is_new_file = *uri && !is_data && !input->bytes.data;
    if (!kiln_gltf_size(gltf, buffer, "byteLength", &size) ||
        (*uri && !input->bytes.data &&
         !(is_data ? kiln_gltf_decode_uri(gltf, buffer, &input->bytes)
                   : kiln_open_buffer_file(&gltf->reader->external_files, uri, input)))) {
        return false;
    }
    gltf->stored_size += is_new_file ? input->bytes.size : 0;
    *out = *uri ? input->bytes : gltf->binary_chunk;
    return out->size >= size ||
           kiln_fail(gltf->ctx, KILN_ERROR_TRUNCATED, kiln_in_file(gltf->ctx->name),
                     "buffers[%u] \"%.200s\" is cut short: it has %zu of its %zu bytes",
                     buffer.index, is_data ? "data:" : uri, out->size, size);
}

void kiln_gltf_close_buffers(gltf_reader *gltf)
{
    for (size_t i = 0; gltf->buffers && i < kiln_gltf_count(gltf, GLTF_BUFFERS); i++) {
        if (gltf->buffers[i].mapped) {
            kiln_input_close(gltf->ctx, &gltf->buffers[i]);
        }
    }
}

bool kiln_gltf_stored_bytes(gltf_reader *gltf, gltf_item range, kiln_span *out)
{
    gltf_item buffer;
    size_t offset = 0;
    size_t size = 0;
    kiln_span bytes = kiln_span_of("");
    if (!kiln_gltf_follow(gltf, range, "buffer", GLTF_BUFFERS, &buffer) ||
        !kiln_gltf_size(gltf, range, "byteOffset", &offset) ||
        !kiln_gltf_size(gltf, range, "byteLength", &size) ||
        (buffer.json && !open_buffer(gltf, buffer, &bytes))) {
        return false;
    }
    if (offset + size > bytes.size) {
        return kiln_gltf_fail(gltf, range, "reaches to byte %zu, but its buffer has only %zu",
                              offset + size, bytes.size);
    }
    *out = (kiln_span){bytes.data + offset, size};
    return true;
}

bool kiln_gltf_view_bytes(gltf_reader *gltf, gltf_item view, kiln_span *out)
{
    gltf_item packed = kiln_gltf_extension(view, kiln_gltf_extensions[GLTF_MESHOPT]);
    packed = packed.json ? packed : kiln_gltf_extension(view, GLTF_KHR_MESHOPT);
    if (gltf->remap[GLTF_VIEWS][view.index] == KILN_NONE) {
        gltf->remap[GLTF_VIEWS][view.index] = GLTF_USED_BY_SCENE;
    }
    if (!packed.json) {
        return kiln_gltf_stored_bytes(gltf, view, out);
    }
    kiln_span *decoded = &gltf->decoded_views[view.index];
    bool ok = decoded->data || kiln_gltf_decompress(gltf, packed, decoded);
    *out = *decoded;
    return ok;
}
