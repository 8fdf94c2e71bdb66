/* The document's images. Files that glTF can hold pass through undecoded; anything else is decoded,
 * rearranged and written as PNG. */
#include "formats/gltf/writer.h"

#include <meshkiln/io.h>

/* Finds a file that is in the output already, under another name. */
typedef struct stored_key {
    const void *data;
    size_t size;
} stored_key;

static const char *extension_for(kiln_image_format format)
{
    const gltf_image_extension *each = kiln_gltf_image_extensions;
    while (each->name && each->format != format) {
        each++;
    }
    return each->name;
}

static bool put_location(gltf_writer *gltf, kiln_span stem, kiln_image_format format,
                         kiln_span file, gltf_image *added)
{
    kiln_buffer *json = &gltf->images.json;
    stored_key key = {file.data, file.size};
    uint32_t *first = kiln_table_at_copy(gltf->scratch, &gltf->images_by_data, KILN_KEY_OF(key));
    if (!first) {
        return false;
    }
    bool is_new = *first == KILN_NONE;
    if (is_new) {
        *first = gltf->images.count;
        gltf->sizes.images += gltf->is_binary ? 0 : file.size;
        gltf->image_file_size += gltf->is_binary ? 0 : file.size;
    } else {
        *added = gltf->added_images.items[*first];
    }
    if (gltf->is_binary) {
        added->view = is_new ? kiln_gltf_add_view(gltf, file.data, file.size, 0, 0) : added->view;
        kiln_json_integer(json, "bufferView", added->view);
    } else if (!kiln_output_has_folder(gltf->out)) {
        kiln_gltf_put_data_uri(json, kiln_image_mime_type(format), file);
    } else {
        if (is_new) {
            added->file_name = kiln_output_companion_name(
                gltf->out, stem.size ? stem : kiln_span_of("image"), kiln_image_extension(format));
        }
        if (!added->file_name ||
            (is_new && !kiln_output_file_of(gltf->out, added->file_name, file))) {
            return false;
        }
        kiln_gltf_put_file_uri(json, added->file_name);
    }
    return true;
}

/* `source` gives the name and the metadata. */
static bool add_file(gltf_writer *gltf, const kiln_image *source, kiln_image_format format,
                     kiln_span file, uint32_t *index)
{
    kiln_buffer *json = &gltf->images.json;
    gltf_kept kept = kiln_gltf_open_block(gltf, source->metadata.preserved);
    kiln_span stem = kiln_path_stem(kiln_span_of(source->name));
    const char *file_name = kiln_json_text(kiln_gltf_kept(kept, "@file").json);
    const char *label = *file_name && kiln_span_equal(kiln_path_stem(kiln_span_of(file_name)), stem)
                            ? kiln_json_text(kiln_gltf_kept(kept, "@name").json)
                            : kiln_span_copy(gltf->scratch, stem);
    gltf_image added = {.extension = extension_for(format)};
    if (!label) {
        return false;
    }
    kiln_json_object(json, NULL);
    kiln_gltf_put_name(json, label);
    kiln_json_string(json, "mimeType", kiln_image_mime_type(format));
    if (!put_location(gltf, stem, format, file, &added)) {
        return false;
    }
    if (added.extension) {
        kiln_gltf_use_extension(gltf, added.extension, false);
    }
    kiln_gltf_end_element(gltf, json, kept, source->metadata.extras);
    *index = gltf->images.count++;
    return KILN_APPEND(gltf->scratch, &gltf->added_images, added);
}

/* Releases the pixels. A damaged image has none, and adds nothing. */
static bool add_pixels(gltf_writer *gltf, const kiln_image *source, kiln_pixels *pixels,
                       uint32_t *index)
{
    kiln_span file;
    bool ok = !pixels->rgba || (kiln_encode_png(gltf->scratch, pixels, &file) &&
                                add_file(gltf, source, KILN_IMAGE_PNG, file, index));
    kiln_pixels_release(gltf->scratch, pixels);
    return ok;
}

static bool passes_through(const gltf_writer *gltf, const kiln_image *image)
{
    kiln_format source = gltf->scene->source_format;
    bool is_from_gltf = source && kiln_get_format_info(source)->can_quantize;
    if (image->format == KILN_IMAGE_PNG || image->format == KILN_IMAGE_JPEG) {
        return is_from_gltf || kiln_image_is_portable(image);
    }
    return extension_for(image->format) && (is_from_gltf || image->format != KILN_IMAGE_DDS);
}

static bool add_image(gltf_writer *gltf, const kiln_derivation *derivation, uint32_t *index)
{
    const kiln_image *image = &gltf->scene->images[derivation->image];
    kiln_pixels pixels = {0};
    bool is_unchanged = false;
    if (!kiln_derive_image(gltf->ctx, gltf->scene, derivation, &pixels, &is_unchanged)) {
        return false;
    }
    if (is_unchanged && passes_through(gltf, image)) {
        return add_file(gltf, image, image->format,
                        (kiln_span){(const char *)image->data, image->size}, index);
    }
    return (!is_unchanged || kiln_image_decode(gltf->ctx, image, &pixels)) &&
           add_pixels(gltf, image, &pixels, index);
}

bool kiln_gltf_find_or_add_image(gltf_writer *gltf, const kiln_derivation *derivation,
                                 uint32_t *index)
{
    *index = KILN_NONE;
    if (derivation->image == KILN_NONE || (derivation->kind != KILN_DERIVATION_PACKED &&
                                           !gltf->scene->images[derivation->image].data)) {
        return true;
    }
    uint32_t *known =
        kiln_table_at_copy(gltf->scratch, &gltf->images_by_derivation, KILN_KEY_OF(*derivation));
    bool ok = known != NULL;
    if (ok && *known == KILN_NONE) {
        *known = KILN_NONE - 1; /* stays if the image is damaged */
        ok = add_image(gltf, derivation, known);
    }
    *index = ok && *known < gltf->images.count ? *known : KILN_NONE;
    return ok;
}

bool kiln_gltf_add_whole_image(gltf_writer *gltf, uint32_t image, uint32_t *index)
{
    const uint32_t *ordered = gltf->orders[KILN_ELEMENT_IMAGE].indices;
    if (image != KILN_NONE && ordered[image] < gltf->images.count) {
        *index = ordered[image];
        return true;
    }
    kiln_derivation derivation = {.kind = KILN_DERIVATION_UNCHANGED, .image = image};
    return kiln_gltf_find_or_add_image(gltf, &derivation, index);
}

/* A white pixel keeps the index of an image that is missing. */
bool kiln_gltf_write_ordered_images(gltf_writer *gltf)
{
    const gltf_order *order = &gltf->orders[KILN_ELEMENT_IMAGE];
    for (uint32_t i = 0; i < order->count; i++) {
        uint32_t index = KILN_NONE;
        kiln_pixels white;
        if (!kiln_gltf_add_whole_image(gltf, order->elements[i], &index)) {
            return false;
        }
        if (index != KILN_NONE) {
            continue;
        }
        if (!kiln_pixels_create(gltf->scratch, 1, 1, &white)) {
            return false;
        }
        memset(white.rgba, UINT8_MAX, 4);
        if (!add_pixels(gltf, &gltf->scene->images[order->elements[i]], &white, &index)) {
            return false;
        }
    }
    return true;
}

bool kiln_gltf_write_unused_images(gltf_writer *gltf)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < gltf->scene->image_count; i++) {
        gltf_kept kept = kiln_gltf_open_block(gltf, gltf->scene->images[i].metadata.preserved);
        ok = !kiln_gltf_kept(kept, "@unused").json ||
             kiln_gltf_add_whole_image(gltf, i, &(uint32_t){0});
    }
    return ok;
}
