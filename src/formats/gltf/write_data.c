/* Buffer views and accessors. */
#include "formats/gltf/writer.h"

void *kiln_gltf_alloc(gltf_writer *gltf, size_t count, size_t size)
{
    void *items = kiln_alloc(gltf->scratch, count, size);
    gltf->failed |= !items;
    return items;
}

void *kiln_gltf_alloc_zeroed(gltf_writer *gltf, size_t count, size_t size)
{
    void *items = kiln_alloc_zeroed(gltf->scratch, count, size);
    gltf->failed |= !items;
    return items;
}

/* Vertices and indices follow each other directly. Other pieces start at multiples of 4 bytes. */
static size_t extend_view(gltf_writer *gltf, uint32_t index, const void *data, size_t size)
{
    if (gltf->failed) {
        return 0;
    }
    gltf_view *view = &gltf->views.items[index];
    size_t padding = view->target ? 0 : (0 - view->size) % 4;
    size_t offset = view->size + padding;
    view->size = offset + size;
    gltf->failed |=
        padding && !KILN_APPEND(gltf->scratch, &view->pieces, (kiln_span){"\0\0", padding});
    gltf->failed |= !KILN_APPEND(gltf->scratch, &view->pieces, (kiln_span){data, size});
    return offset;
}

/* Returns the next reserved accessor or view if `index` is its own. */
static gltf_kept take_reserved(gltf_kept list, size_t *next, size_t index)
{
    list.json = kiln_json_at(list.json, *next);
    if (!list.json || (size_t)kiln_gltf_kept_number(list, "index") != index) {
        return (gltf_kept){0};
    }
    ++*next;
    return list;
}

static void add_reserved_views(gltf_writer *gltf)
{
    while (!gltf->failed) {
        gltf_kept kept =
            take_reserved(gltf->reserved_views, &gltf->next_reserved_view, gltf->views.count);
        if (!kept.json) {
            return;
        }
        kiln_span bytes = kiln_gltf_kept_bytes(kept, "bytes");
        gltf_view view = {.stride = (uint32_t)kiln_gltf_kept_number(kept, "byteStride"),
                          .target = (uint32_t)kiln_gltf_kept_number(kept, "target"),
                          .counted_size = &gltf->sizes.other,
                          .is_reserved = true,
                          .kept = kept};
        gltf->failed |= !KILN_APPEND(gltf->scratch, &gltf->views, view);
        bytes = bytes.size ? bytes : (kiln_span){"", 1}; /* a view may not be empty */
        extend_view(gltf, (uint32_t)gltf->views.count - 1, bytes.data, bytes.size);
    }
}

static void add_reserved_accessors(gltf_writer *gltf)
{
    for (;; gltf->accessors.count++) {
        gltf_kept kept = take_reserved(gltf->reserved_accessors, &gltf->next_reserved_accessor,
                                       gltf->accessors.count);
        if (!kept.json) {
            return;
        }
        kiln_gltf_put_verbatim(gltf, &gltf->accessors.json, NULL,
                               kiln_gltf_kept(kept, "accessor").json);
    }
}

static uint32_t start_view(gltf_writer *gltf, size_t stride, uint32_t target)
{
    add_reserved_views(gltf);
    gltf_view view = {
        .stride = (uint32_t)stride, .target = target, .counted_size = gltf->counted_size};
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

void kiln_gltf_add_reserved_data(gltf_writer *gltf)
{
    gltf_accessor filler = kiln_gltf_accessor_of(KILN_NONE, 0, kiln_gltf_float_array(NULL, 1), 1);
    add_reserved_accessors(gltf);
    while (gltf->next_reserved_accessor < kiln_json_length(gltf->reserved_accessors.json)) {
        kiln_gltf_begin_accessor(gltf, filler);
        kiln_json_end_object(&gltf->accessors.json);
        add_reserved_accessors(gltf);
    }
    add_reserved_views(gltf);
    while (!gltf->failed &&
           gltf->next_reserved_view < kiln_json_length(gltf->reserved_views.json)) {
        kiln_gltf_add_view(gltf, "", 1, 0, 0);
        add_reserved_views(gltf);
    }
}

gltf_slice kiln_gltf_add_to_pool(gltf_writer *gltf, gltf_pool pool, const void *data, size_t size)
{
    uint32_t *view = kiln_table_at_copy(gltf->scratch, &gltf->pools, KILN_KEY_OF(pool));
    gltf->failed |= !view;
    if (!view) {
        return (gltf_slice){0};
    }
    if (*view == KILN_NONE) {
        bool has_vertices = pool.use >= GLTF_MORPH_POOL;
        uint32_t target = pool.use == GLTF_INDEX_POOL ? GLTF_INDEX_BUFFER : 0;
        *view = start_view(gltf, has_vertices ? pool.stride : 0,
                           has_vertices ? GLTF_VERTEX_BUFFER : target);
        kiln_gltf_set_compression(gltf, *view,
                                  (gltf_compression){pool.stride, pool.codec, pool.filter});
    }
    return (gltf_slice){*view, extend_view(gltf, *view, data, size)};
}

gltf_slice kiln_gltf_add_array(gltf_writer *gltf, gltf_pool_use use, gltf_array array, size_t count)
{
    gltf_pool pool = {.use = use};
    if (gltf->compresses && array.stride % 4 == 0) {
        pool = (gltf_pool){use, (uint32_t)array.stride, GLTF_ATTRIBUTE_CODEC, array.filter};
    }
    return kiln_gltf_add_to_pool(gltf, pool, array.data, count * array.stride);
}

static gltf_slice add_to_pool_once(gltf_writer *gltf, gltf_pool pool, const void *data, size_t size)
{
    uint32_t *index =
        gltf->failed ? NULL
                     : kiln_table_at(gltf->scratch, &gltf->slices_by_data, (kiln_span){data, size});
    gltf->failed |= !index;
    if (!index) {
        return (gltf_slice){0};
    }
    if (*index != KILN_NONE) {
        gltf_slice known = gltf->slices.items[*index];
        if (known.view == kiln_table_get(&gltf->pools, KILN_KEY_OF(pool))) {
            return known;
        }
    }
    gltf_slice slice = kiln_gltf_add_to_pool(gltf, pool, data, size);
    *index = (uint32_t)gltf->slices.count;
    gltf->failed |= !KILN_APPEND(gltf->scratch, &gltf->slices, slice);
    return slice;
}

gltf_slice kiln_gltf_add_vertices(gltf_writer *gltf, uint32_t use, gltf_array array, size_t count,
                                  bool states_stride)
{
    size_t size = count * array.stride;
    if (gltf->is_for_web) {
        gltf_pool pool = {use, (uint32_t)array.stride, GLTF_ATTRIBUTE_CODEC, array.filter};
        return add_to_pool_once(gltf, pool, array.data, size);
    }
    uint32_t view = kiln_gltf_add_view(gltf, array.data, size, states_stride ? array.stride : 0,
                                       GLTF_VERTEX_BUFFER);
    kiln_gltf_set_compression(gltf, view,
                              (gltf_compression){array.stride, GLTF_ATTRIBUTE_CODEC, array.filter});
    return (gltf_slice){view, 0};
}

gltf_slice kiln_gltf_add_indices(gltf_writer *gltf, const void *indices, size_t count, size_t size,
                                 gltf_codec codec)
{
    if (gltf->is_for_web) {
        gltf_pool pool = {GLTF_INDEX_POOL, (uint32_t)size, codec, GLTF_NO_FILTER};
        return add_to_pool_once(gltf, pool, indices, count * size);
    }
    uint32_t view = kiln_gltf_add_view(gltf, indices, count * size, 0, GLTF_INDEX_BUFFER);
    kiln_gltf_set_compression(gltf, view, (gltf_compression){size, codec, GLTF_NO_FILTER});
    return (gltf_slice){view, 0};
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

gltf_accessor kiln_gltf_accessor_of(uint32_t view, size_t offset, gltf_array array, size_t count)
{
    return (gltf_accessor){.view = view,
                           .offset = offset,
                           .component = array.component,
                           .width = array.width,
                           .count = count,
                           .normalized = array.normalized};
}

static void put_accessor(gltf_writer *gltf, kiln_buffer *json, gltf_accessor accessor)
{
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
    kiln_gltf_put_attachments(gltf, json, accessor.kept);
    gltf_kept view = kiln_gltf_kept(accessor.kept, "@view");
    if (view.json && accessor.view != KILN_NONE && !gltf->failed) {
        gltf->views.items[accessor.view].kept = view;
    }
}

uint32_t kiln_gltf_begin_accessor(gltf_writer *gltf, gltf_accessor accessor)
{
    add_reserved_accessors(gltf);
    put_accessor(gltf, &gltf->accessors.json, accessor);
    return gltf->accessors.count++;
}

uint32_t kiln_gltf_add_accessor(gltf_writer *gltf, gltf_accessor accessor)
{
    add_reserved_accessors(gltf);
    kiln_buffer *json = gltf->is_for_web ? &gltf->element : &gltf->accessors.json;
    put_accessor(gltf, json, accessor);
    kiln_json_end_object(json);
    return gltf->is_for_web
               ? kiln_gltf_intern(gltf, &gltf->accessors_by_text, &gltf->accessors, false)
               : gltf->accessors.count++;
}

uint32_t kiln_gltf_intern(gltf_writer *gltf, kiln_table *table, gltf_section *section,
                          bool is_forced)
{
    kiln_span text = kiln_buffer_span(&gltf->element);
    uint32_t *index = kiln_table_at_copy(gltf->scratch, table, text);
    gltf->failed |= !index || gltf->element.failed;
    if (index && (is_forced || *index == KILN_NONE)) {
        kiln_json_key(&section->json, NULL);
        kiln_put_bytes(&section->json, text.data, text.size);
        *index = *index == KILN_NONE ? section->count : *index;
        section->count++;
    }
    gltf->element.bytes.count = 0;
    return index ? *index : 0;
}

void kiln_gltf_put_section(gltf_writer *gltf, const char *key, const gltf_section *section)
{
    gltf->failed |= section->json.failed;
    kiln_json_array(&gltf->json, key);
    kiln_put_bytes(&gltf->json, section->json.bytes.items, section->json.bytes.count);
    kiln_json_end_optional(&gltf->json, ']');
}

void kiln_gltf_begin_extension(gltf_writer *gltf, gltf_extension extension)
{
    gltf->uses[extension] = true;
    kiln_json_object(&gltf->json, kiln_gltf_extensions[extension]);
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
