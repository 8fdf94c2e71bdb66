/* Buffer views and accessors. */
#include "formats/gltf/writer.h"

void *kiln_gltf_alloc(gltf_writer *gltf, size_t count, size_t size)
{
    void *items = kiln_alloc(gltf->scratch, count, size);
    gltf->failed |= !items;
    return items;
}

static size_t extend_view(gltf_writer *gltf, uint32_t index, const void *data, size_t size)
{
    if (gltf->failed) {
        return 0;
    }
    gltf_view *view = &gltf->views.items[index];
    size_t offset = (view->size + 3) / 4 * 4;
    view->size = offset + size;
    gltf->failed |= !KILN_APPEND(gltf->scratch, &view->pieces, (kiln_span){data, size});
    return offset;
}

static uint32_t start_view(gltf_writer *gltf, size_t stride, uint32_t target)
{
    gltf_view view = {.stride = (uint32_t)stride, .target = target};
    gltf->failed |= !KILN_APPEND(gltf->scratch, &gltf->views, view);
    return (uint32_t)gltf->views.count - 1;
}

uint32_t kiln_gltf_add_view(gltf_writer *gltf, const void *data, size_t size, size_t stride,
                            uint32_t target)
{
    uint32_t index = start_view(gltf, stride, target);
    extend_view(gltf, index, data, size);
    return index;
}

size_t kiln_gltf_add_to_pool(gltf_writer *gltf, gltf_pool pool, const void *data, size_t size)
{
    if (gltf->pools[pool] == KILN_NONE) {
        gltf->pools[pool] = start_view(gltf, 0, 0);
    }
    return extend_view(gltf, gltf->pools[pool], data, size);
}

void kiln_gltf_set_compression(gltf_writer *gltf, uint32_t view, gltf_compression compression)
{
    if (!gltf->failed) {
        gltf->views.items[view].compression = compression;
    }
}

gltf_array kiln_gltf_float_array(const float *values, size_t width)
{
    return (gltf_array){values, GLTF_FLOAT, false, width, width * sizeof *values, GLTF_NO_FILTER};
}

uint32_t kiln_gltf_begin_accessor(gltf_writer *gltf, gltf_accessor accessor)
{
    kiln_buffer *json = &gltf->accessors.json;
    kiln_json_object(json, NULL);
    if (accessor.view != KILN_NONE) {
        kiln_json_integer(json, "bufferView", accessor.view);
    }
    if (accessor.offset) {
        kiln_json_integer(json, "byteOffset", accessor.offset);
    }
    kiln_json_integer(json, "componentType", accessor.component);
    if (accessor.normalized) {
        kiln_json_bool(json, "normalized", true);
    }
    kiln_json_integer(json, "count", accessor.count);
    kiln_json_string(json, "type", kiln_gltf_type(accessor.width));
    if (accessor.bounds) {
        kiln_json_floats(json, "min", accessor.bounds, accessor.width);
        kiln_json_floats(json, "max", accessor.bounds + accessor.width, accessor.width);
    }
    return gltf->accessors.count++;
}

uint32_t kiln_gltf_add_accessor(gltf_writer *gltf, gltf_accessor accessor)
{
    uint32_t index = kiln_gltf_begin_accessor(gltf, accessor);
    kiln_json_end_object(&gltf->accessors.json);
    return index;
}

uint32_t kiln_gltf_add_pooled(gltf_writer *gltf, gltf_pool pool, gltf_array array, size_t count,
                              const float *bounds)
{
    size_t offset = kiln_gltf_add_to_pool(gltf, pool, array.data, count * array.stride);
    kiln_gltf_set_compression(gltf, gltf->pools[pool],
                              (gltf_compression){array.stride, GLTF_ATTRIBUTE_CODEC, array.filter});
    return kiln_gltf_add_accessor(gltf,
                                  (gltf_accessor){gltf->pools[pool], offset, array.component,
                                                  array.width, count, bounds, array.normalized});
}

void kiln_gltf_begin_extension(gltf_writer *gltf, gltf_extension extension)
{
    gltf->uses[extension] = true;
    kiln_json_object(&gltf->json, kiln_gltf_extensions[extension]);
}

void kiln_gltf_begin_named_extension(gltf_writer *gltf, const char *name)
{
    for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++) {
        if (strcmp(name, kiln_gltf_extensions[i]) == 0) {
            kiln_gltf_begin_extension(gltf, (gltf_extension)i);
            return;
        }
    }
    bool is_listed = false;
    for (size_t i = 0; i < gltf->other_extensions.count; i++) {
        is_listed = is_listed || strcmp(name, gltf->other_extensions.items[i]) == 0;
    }
    gltf->failed |= !is_listed && !KILN_APPEND(gltf->scratch, &gltf->other_extensions, name);
    kiln_json_object(&gltf->json, name);
}

void kiln_gltf_put_name(kiln_buffer *json, const char *name)
{
    if (*name) {
        kiln_json_string(json, "name", name);
    }
}

void kiln_gltf_put_data_uri(kiln_buffer *json, const char *media_type, kiln_span bytes)
{
    kiln_json_key(json, "uri");
    kiln_put_text(json, "\"data:");
    kiln_put_text(json, media_type);
    kiln_put_text(json, ";base64,");
    kiln_put_base64(json, bytes);
    kiln_put_char(json, '"');
}

void kiln_gltf_put_file_uri(kiln_buffer *json, const char *name)
{
    static const char digits[] = "0123456789ABCDEF";
    kiln_json_key(json, "uri");
    kiln_put_char(json, '"');
    for (const char *at = name; *at; at++) {
        char lower = kiln_lower(*at);
        unsigned byte = (unsigned char)*at;
        if (kiln_is_digit(lower) || (lower >= 'a' && lower <= 'z') || strchr("-._~", lower)) {
            kiln_put_char(json, *at);
        } else {
            kiln_put_bytes(json, (const char[]){'%', digits[byte / 16], digits[byte % 16]}, 3);
        }
    }
    kiln_put_char(json, '"');
}

uint32_t kiln_gltf_add_vertex_view(gltf_writer *gltf, gltf_array array, size_t count, size_t stride)
{
    uint32_t view =
        kiln_gltf_add_view(gltf, array.data, count * array.stride, stride, GLTF_VERTEX_BUFFER);
    kiln_gltf_set_compression(gltf, view,
                              (gltf_compression){array.stride, GLTF_ATTRIBUTE_CODEC, array.filter});
    return view;
}

/* Twelve floats at a time, which the compiler turns into vector instructions. */
void kiln_gltf_find_bounds(const float *points, size_t count, float bounds[6])
{
    enum { LANES = 12 };
    float low[LANES];
    float high[LANES];
    for (size_t k = 0; k < LANES; k++) {
        low[k] = high[k] = points[k % 3];
    }
    size_t done = 0;
    for (; done + LANES <= 3 * count; done += LANES) {
#pragma GCC unroll 1
        for (size_t k = 0; k < LANES; k++) {
            low[k] = points[done + k] < low[k] ? points[done + k] : low[k];
            high[k] = points[done + k] > high[k] ? points[done + k] : high[k];
        }
    }
    for (size_t k = 0; done + k < 3 * count; k++) {
        low[k] = points[done + k] < low[k] ? points[done + k] : low[k];
        high[k] = points[done + k] > high[k] ? points[done + k] : high[k];
    }
    for (size_t k = 0; k < LANES; k++) {
        bounds[k % 3] = k < 3 || low[k] < bounds[k % 3] ? low[k] : bounds[k % 3];
        bounds[3 + k % 3] = k < 3 || high[k] > bounds[3 + k % 3] ? high[k] : bounds[3 + k % 3];
    }
}
