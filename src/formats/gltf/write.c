/* The glTF document, and the files that hold it. */
#include "formats/gltf/gltf.h"
#include "formats/gltf/writer.h"

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

/* EXT_structural_metadata wants its views at multiples of 8 bytes. */
static size_t start_of(const gltf_view *view, size_t offset)
{
    return view->is_reserved ? (offset + 7) / 8 * 8 : offset;
}

/* Returns the size of the buffer. Compressed views lie in a second one, which has no data. */
static size_t put_views(gltf_writer *gltf, size_t *decoded_size)
{
    kiln_buffer *json = &gltf->json;
    size_t offset = 0;
    kiln_json_array(json, "bufferViews");
    for (size_t i = 0; i < gltf->views.count; i++) {
        const gltf_view *view = &gltf->views.items[i];
        offset = start_of(view, offset);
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
        kiln_json_object(json, "extensions");
        if (view->decoded_size) {
            kiln_gltf_put_compression(json, view, offset);
        }
        kiln_gltf_put_carried(gltf, json, view->kept, NULL);
        kiln_json_end_optional(json, '}');
        kiln_json_put(json, "extras", kiln_gltf_kept(view->kept, "extras").json);
        kiln_json_end_object(json);
        *decoded_size += padded(view->decoded_size);
        offset += padded(view->size);
        *view->counted_size += view->size;
    }
    kiln_json_end_optional(json, ']');
    return offset;
}

/* Writes to `copy`, or if that is NULL to the open file. */
static bool write_bytes(const gltf_writer *gltf, kiln_buffer *copy, const void *data, size_t size)
{
    if (!copy) {
        return kiln_output_write(gltf->out, data, size);
    }
    kiln_put_bytes(copy, data, size);
    return !copy->failed;
}

static bool write_buffer(const gltf_writer *gltf, size_t size, kiln_buffer *copy)
{
    static const char zeros[8] = {0};
    size_t done = 0;
    bool ok = true;
    for (size_t v = 0; ok && v < gltf->views.count; v++) {
        const gltf_view *view = &gltf->views.items[v];
        ok = kiln_report_progress(gltf->ctx, "writing", (double)done / (double)size) &&
             write_bytes(gltf, copy, zeros, start_of(view, done) - done);
        for (size_t i = 0; ok && i < view->pieces.count; i++) {
            ok = write_bytes(gltf, copy, view->pieces.items[i].data, view->pieces.items[i].size);
        }
        ok = ok && write_bytes(gltf, copy, zeros, padded(view->size) - view->size);
        done = start_of(view, done) + padded(view->size);
    }
    return ok;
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
    if (gltf->reserved_views.json && json->bytes.count % 8 == 0) {
        kiln_put_text(json, "    "); /* the binary chunk's data then starts at a multiple of 8 */
    }
    uint32_t header[] = {GLB_MAGIC, 2, 0, (uint32_t)json->bytes.count, GLB_JSON_CHUNK};
    uint32_t chunk[] = {(uint32_t)buffer_size, GLB_BINARY_CHUNK};
    size_t chunk_size = buffer_size ? sizeof chunk : 0;
    uint64_t size = (uint64_t)sizeof header + json->bytes.count + chunk_size + buffer_size;
    if (size > UINT32_MAX) {
        return kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                         "would be larger than the 4 GiB that GLB allows; write .gltf instead");
    }
    header[2] = (uint32_t)size;
    *file_size = header[2];
    kiln_output *out = gltf->out;
    return !json->failed && kiln_output_begin(out, NULL, *file_size) &&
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

/* The first file's own attachments, where several files have some. */
static gltf_kept first_kept(const gltf_writer *gltf, const char *key)
{
    for (uint32_t i = 0; i < gltf->document_count; i++) {
        gltf_kept kept = kiln_gltf_kept(gltf->documents[i].kept, key);
        if (kept.json) {
            return kept;
        }
    }
    return (gltf_kept){0};
}

static void put_asset(gltf_writer *gltf)
{
    kiln_buffer *json = &gltf->json;
    gltf_kept kept = first_kept(gltf, "asset");
    kiln_json_object(json, "asset");
    kiln_json_string(json, "version", "2.0");
    kiln_json_string(json, "generator", "meshkiln");
    if (gltf->scene->copyright) {
        kiln_json_string(json, "copyright", gltf->scene->copyright);
    }
    kiln_gltf_end_element(gltf, json, kept, NULL);
    for (uint32_t i = 0; i < gltf->document_count; i++) {
        const kiln_json *other = kiln_gltf_kept(gltf->documents[i].kept, "asset").json;
        kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL,
                        other && other != kept.json,
                        "a later input's extras and extensions of \"asset\" are left out");
    }
}

static void put_variants(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_VARIANT];
    kiln_buffer *json = &gltf->json;
    kiln_gltf_begin_extension(gltf, GLTF_VARIANTS);
    kiln_json_array(json, "variants");
    for (uint32_t i = 0; i < order->count; i++) {
        const kiln_variant *variant = &gltf->scene->variants[order->elements[i]];
        kiln_json_object(json, NULL);
        kiln_json_string(json, "name", variant->name);
        kiln_gltf_end_element(gltf, json, kiln_gltf_open_block(gltf, variant->metadata.preserved),
                              variant->metadata.extras);
    }
    kiln_json_end_array(json);
}

static void put_root_extensions(gltf_writer *gltf)
{
    gltf_kept root = gltf->document_count ? gltf->documents[0].kept : (gltf_kept){0};
    kiln_json_object(&gltf->json, "extensions");
    if (kiln_gltf_begin_lights(gltf)) {
        kiln_gltf_end_extension(gltf, root, kiln_gltf_extensions[GLTF_LIGHTS]);
    }
    if (gltf->scene->variant_count) {
        put_variants(gltf);
        kiln_gltf_end_extension(gltf, root, kiln_gltf_extensions[GLTF_VARIANTS]);
    }
    for (uint32_t i = 0; i < gltf->document_count; i++) {
        gltf_document *document = &gltf->documents[i];
        if (document->met & GLTF_NEEDS_ROOT) {
            kiln_gltf_put_carried(gltf, &gltf->json, document->kept, NULL);
        } else {
            kiln_warn(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name),
                      "a later input's extensions at the root are left out, because an earlier "
                      "input has one of them too");
        }
    }
    kiln_json_end_optional(&gltf->json, '}');
    kiln_gltf_put_extras(gltf, &gltf->json, gltf->scene->metadata.extras);
}

static bool put_materials_and_textures(gltf_writer *gltf)
{
    gltf->counted_size = &gltf->sizes.images;
    bool ok = kiln_gltf_write_ordered_images(gltf) &&
              kiln_gltf_write_kept_textures(gltf, gltf->ordered_textures, true) &&
              kiln_gltf_write_materials(gltf);
    for (uint32_t i = 0; ok && !gltf->is_for_web && i < gltf->document_count; i++) {
        gltf_kept document = gltf->documents[i].kept;
        ok = document.json == gltf->ordered_textures.json ||
             kiln_gltf_write_kept_textures(gltf, document, false);
    }
    return ok && kiln_gltf_write_unused_images(gltf);
}

static bool put_content(gltf_writer *gltf)
{
    gltf->counted_size = &gltf->sizes.other;
    put_asset(gltf);
    put_root_extensions(gltf);
    kiln_gltf_write_nodes(gltf);
    kiln_gltf_write_cameras(gltf);
    if (gltf->failed || !put_materials_and_textures(gltf)) {
        return false;
    }
    kiln_gltf_write_meshes(gltf);
    gltf->counted_size = &gltf->sizes.animation;
    kiln_gltf_write_clips(gltf);
    gltf->counted_size = &gltf->sizes.other;
    kiln_gltf_add_reserved_data(gltf);
    kiln_gltf_put_section(gltf, "textures", &gltf->textures);
    kiln_gltf_put_section(gltf, "samplers", &gltf->samplers);
    kiln_gltf_put_section(gltf, "images", &gltf->images);
    kiln_gltf_put_section(gltf, "accessors", &gltf->accessors);
    if (gltf->compresses) {
        kiln_gltf_compress_views(gltf);
    }
    /* Views and buffers come after the lists, so their extensions are declared here. */
    kiln_gltf_put_attachments(gltf, &gltf->element, first_kept(gltf, "@buffer"));
    for (size_t i = 0; i < gltf->views.count; i++) {
        kiln_gltf_put_attachments(gltf, &gltf->element, gltf->views.items[i].kept);
    }
    kiln_gltf_put_extension_lists(gltf);
    return !gltf->failed;
}

static bool has_avatar(const gltf_writer *gltf)
{
    static const char *const names[] = {"VRM", "VRMC_vrm"};
    bool has = false;
    for (uint32_t i = 0; i < gltf->document_count; i++) {
        gltf_kept document = gltf->documents[i].kept;
        for (size_t k = 0; k < KILN_COUNT_OF(names); k++) {
            has |= kiln_gltf_kept_extension(document, names[k]).json &&
                   kiln_gltf_can_carry(document, names[k]);
        }
    }
    return has;
}

/* Decides which elements are written, in which order, and with which precision. */
static bool plan(gltf_writer *gltf, kiln_format format)
{
    if (gltf->is_for_web && !kiln_gltf_drop_rest_tracks(gltf)) {
        return false;
    }
    kiln_gltf_open_documents(gltf);
    kiln_gltf_count_instances(gltf);
    kiln_gltf_find_animated(gltf);
    if (gltf->failed) {
        return false;
    }
    if (format == KILN_FORMAT_VRM && !has_avatar(gltf)) {
        return kiln_fail(gltf->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(gltf->ctx->name),
                         "needs a VRM avatar as its input, with all of its nodes, meshes and "
                         "materials; write .glb instead");
    }
    if (gltf->quantizes) {
        gltf->rotation_bits = kiln_gltf_choose_rotation_bits(gltf);
        if (!kiln_gltf_quantize_positions(gltf)) {
            return false;
        }
    }
    kiln_gltf_complete_orders(gltf);
    return !gltf->failed;
}

static bool write_files(gltf_writer *gltf, const kiln_save_opts *opts, size_t buffer_size)
{
    kiln_buffer *json = &gltf->json;
    bool embeds = !gltf->is_binary && !kiln_output_has_folder(gltf->out);
    size_t size = 0;
    bool ok = false;
    if (gltf->is_binary) {
        ok = write_glb(gltf, buffer_size, &size);
    } else {
        kiln_put_char(json, '\n');
        size = json->bytes.count + (embeds ? 0 : buffer_size);
        ok = !json->failed && kiln_output_file_of(gltf->out, NULL, kiln_buffer_span(json));
    }
    if (opts->size) {
        *opts->size = size;
    }
    if (ok && opts->sizes) {
        uint64_t embedded = embeds ? (buffer_size + gltf->image_file_size) / 3 * 4 : 0;
        gltf->sizes.json = json->bytes.count - embedded;
        kiln_gltf_set_other_size(&gltf->sizes, size + (embeds ? 0 : gltf->image_file_size));
        *opts->sizes = gltf->sizes;
    }
    return ok;
}

bool kiln_gltf_write(kiln_writer *writer)
{
    kiln_buffer empty = {.arena = &writer->ctx->scratch};
    gltf_writer gltf = {
        .ctx = writer->ctx,
        .scratch = empty.arena,
        .scene = writer->scene,
        .out = writer->out,
        .is_binary = writer->format != KILN_FORMAT_GLTF,
        .is_for_web = writer->opts->web,
        .quantizes = writer->opts->quantize || writer->opts->web,
        .compresses = writer->opts->compress || writer->opts->web,
        .json = empty,
        .element = empty,
        .accessors = {empty, 0},
        .images = {empty, 0},
        .samplers = {empty, 0},
        .textures = {empty, 0},
    };
    kiln_buffer *json = &gltf.json;
    kiln_json_object(json, NULL);
    if (!plan(&gltf, writer->format) || !put_content(&gltf)) {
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
        kiln_gltf_end_element(&gltf, json, first_kept(&gltf, "@buffer"), NULL);
        if (decoded_size) {
            put_fallback_buffer(&gltf, decoded_size);
        }
        kiln_json_end_array(json);
    }
    kiln_json_end_object(json);
    return !gltf.failed && write_files(&gltf, writer->opts, buffer_size);
}
