/* The glTF document, and the files that hold it. */
#include "formats/gltf/gltf.h"
#include "formats/gltf/writer.h"

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

static void put_section(gltf_writer *gltf, const char *key, const gltf_section *section)
{
    gltf->failed |= section->json.failed;
    kiln_json_array(&gltf->json, key);
    kiln_put_bytes(&gltf->json, section->json.bytes.items, section->json.bytes.count);
    kiln_json_end_optional(&gltf->json, ']');
}

/* Returns the size of the buffer. Compressed views lie in a second one, which has no data. */
static size_t put_views(gltf_writer *gltf, size_t *decoded_size)
{
    kiln_buffer *json = &gltf->json;
    size_t offset = 0;
    kiln_json_array(json, "bufferViews");
    for (size_t i = 0; i < gltf->views.count; i++) {
        const gltf_view *view = &gltf->views.items[i];
        kiln_json_object(json, NULL);
        kiln_json_integer(json, "buffer", view->decoded_size != 0);
        kiln_json_integer(json, "byteOffset", view->decoded_size ? *decoded_size : offset);
        kiln_json_integer(json, "byteLength", view->decoded_size ? view->decoded_size : view->size);
        if (view->stride) {
            kiln_json_integer(json, "byteStride", view->stride);
        }
        if (view->target) {
            kiln_json_integer(json, "target", view->target);
        }
        if (view->decoded_size) {
            kiln_gltf_put_compression(json, view, offset);
        }
        kiln_json_end_object(json);
        *decoded_size += padded(view->decoded_size);
        offset += padded(view->size);
    }
    kiln_json_end_optional(json, ']');
    return offset;
}

/* Writes the buffer to `copy`, or if that is NULL to the open file. */
static bool write_buffer(const gltf_writer *gltf, size_t size, kiln_buffer *copy)
{
    static const char zeros[3] = {0};
    size_t done = 0;
    for (size_t v = 0; v < gltf->views.count; v++) {
        const gltf_view *view = &gltf->views.items[v];
        if (!kiln_report_progress(gltf->ctx, "writing", (double)done / (double)size)) {
            return false;
        }
        done += view->size;
        for (size_t i = 0; i < view->pieces.count; i++) {
            kiln_span piece = view->pieces.items[i];
            size_t padding = padded(piece.size) - piece.size;
            if (copy) {
                kiln_put_bytes(copy, piece.data, piece.size);
                kiln_put_bytes(copy, zeros, padding);
            } else if (!kiln_output_write(gltf->out, piece.data, piece.size) ||
                       !kiln_output_write(gltf->out, zeros, padding)) {
                return false;
            }
        }
    }
    return !copy || !copy->failed;
}

static bool put_buffer_uri(gltf_writer *gltf, size_t size)
{
    if (!kiln_output_has_folder(gltf->out)) {
        kiln_buffer copy = {.arena = gltf->scratch};
        bool ok = KILN_RESERVE(gltf->scratch, &copy.bytes, size) && write_buffer(gltf, size, &copy);
        kiln_gltf_put_data_uri(&gltf->json, "application/octet-stream", kiln_buffer_span(&copy));
        KILN_RELEASE_LIST(gltf->scratch, &copy.bytes);
        return ok;
    }
    const char *name = kiln_output_companion_name(gltf->out, kiln_span_of(""), "bin");
    kiln_gltf_put_file_uri(&gltf->json, name ? name : "");
    return name && kiln_output_begin(gltf->out, name, size) && write_buffer(gltf, size, NULL) &&
           kiln_output_end(gltf->out);
}

static bool write_glb(gltf_writer *gltf, size_t buffer_size, size_t *file_size)
{
    kiln_buffer *json = &gltf->json;
    kiln_put_bytes(json, "   ", padded(json->bytes.count) - json->bytes.count);
    uint32_t header[] = {GLB_MAGIC, 2, 0, (uint32_t)json->bytes.count, GLB_JSON_CHUNK};
    uint32_t chunk[] = {(uint32_t)buffer_size, GLB_BINARY_CHUNK};
    size_t chunk_size = buffer_size ? sizeof chunk : 0;
    uint64_t size = (uint64_t)sizeof header + json->bytes.count + chunk_size + buffer_size;
    if (size > UINT32_MAX) {
        return kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                         "would be larger than the 4 GiB that GLB allows; write .gltf instead");
    }
    header[2] = (uint32_t)size;
    *file_size = size;
    kiln_output *out = gltf->out;
    return !json->failed && kiln_output_begin(out, NULL, size) &&
           kiln_output_write(out, header, sizeof header) &&
           kiln_output_write(out, json->bytes.items, json->bytes.count) &&
           kiln_output_write(out, chunk, chunk_size) && write_buffer(gltf, buffer_size, NULL) &&
           kiln_output_end(out);
}

static void put_fallback_buffer(gltf_writer *gltf, size_t size)
{
    kiln_buffer *json = &gltf->json;
    kiln_json_object(json, NULL);
    kiln_json_integer(json, "byteLength", size);
    kiln_json_object(json, "extensions");
    kiln_gltf_begin_extension(gltf, GLTF_MESHOPT);
    kiln_json_bool(json, "fallback", true);
    kiln_json_end_object(json);
    kiln_json_end_object(json);
    kiln_json_end_object(json);
}

static void put_extensions(gltf_writer *gltf, const char *key, size_t first)
{
    kiln_json_array(&gltf->json, key);
    for (size_t i = first; i < GLTF_EXTENSION_COUNT; i++) {
        if (gltf->uses[i]) {
            kiln_json_string(&gltf->json, NULL, kiln_gltf_extensions[i]);
        }
    }
    for (size_t i = 0; !first && i < gltf->other_extensions.count; i++) {
        kiln_json_string(&gltf->json, NULL, gltf->other_extensions.items[i]);
    }
    kiln_json_end_optional(&gltf->json, ']');
}

static bool put_content(gltf_writer *gltf)
{
    kiln_buffer *json = &gltf->json;
    kiln_json_object(json, "asset");
    kiln_json_string(json, "version", "2.0");
    kiln_json_string(json, "generator", "meshkiln");
    kiln_json_end_object(json);
    kiln_gltf_write_nodes(gltf);
    if (!kiln_gltf_write_materials(gltf)) {
        return false;
    }
    kiln_gltf_write_meshes(gltf);
    kiln_gltf_write_clips(gltf);
    put_section(gltf, "textures", &gltf->textures);
    put_section(gltf, "samplers", &gltf->samplers);
    put_section(gltf, "images", &gltf->images);
    put_section(gltf, "accessors", &gltf->accessors);
    if (gltf->compresses) {
        kiln_gltf_compress_views(gltf);
    }
    put_extensions(gltf, "extensionsUsed", 0);
    put_extensions(gltf, "extensionsRequired", GLTF_QUANTIZATION);
    return !gltf->failed;
}

bool kiln_gltf_write(kiln_writer *writer)
{
    kiln_buffer empty = {.arena = &writer->ctx->scratch};
    gltf_writer gltf = {
        .ctx = writer->ctx,
        .scratch = empty.arena,
        .scene = writer->scene,
        .out = writer->out,
        .is_binary = writer->format == KILN_FORMAT_GLB,
        .quantizes = writer->opts->quantize,
        .compresses = writer->opts->compress,
        .json = empty,
        .accessors = {empty, 0},
        .images = {empty, 0},
        .samplers = {empty, 0},
        .textures = {empty, 0},
    };
    memset(gltf.pools, 0xFF, sizeof gltf.pools);
    kiln_buffer *json = &gltf.json;
    kiln_json_object(json, NULL);
    if (gltf.quantizes) {
        gltf.rotation_bits = kiln_gltf_choose_rotation_bits(&gltf);
    }
    if ((gltf.quantizes && !kiln_gltf_quantize_positions(&gltf)) || !put_content(&gltf)) {
        return false;
    }
    size_t decoded_size = 0;
    size_t buffer_size = put_views(&gltf, &decoded_size);
    if (buffer_size) {
        kiln_json_array(json, "buffers");
        kiln_json_object(json, NULL);
        kiln_json_integer(json, "byteLength", buffer_size);
        if (!gltf.is_binary && !put_buffer_uri(&gltf, buffer_size)) {
            return false;
        }
        kiln_json_end_object(json);
        if (decoded_size) {
            put_fallback_buffer(&gltf, decoded_size);
        }
        kiln_json_end_array(json);
    }
    kiln_json_end_object(json);
    size_t unwanted = 0;
    size_t *size = writer->opts->size ? writer->opts->size : &unwanted;
    if (gltf.is_binary) {
        return write_glb(&gltf, buffer_size, size);
    }
    kiln_put_char(json, '\n');
    *size = json->bytes.count + (kiln_output_has_folder(gltf.out) ? buffer_size : 0);
    return !json->failed && kiln_output_file_of(gltf.out, NULL, kiln_buffer_span(json));
}
