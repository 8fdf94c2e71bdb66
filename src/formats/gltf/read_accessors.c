/* Accessors of any component type, stride and sparseness. */
#include "base/maths.h"
#include "formats/gltf/reader.h"

/* The location and format of an accessor's elements. */
typedef struct gltf_layout {
    const char *data; /* NULL for zeros */
    gltf_component component;
    size_t width;
    size_t stride;
    size_t count;
    uint32_t view;
    bool is_normalized;
    const kiln_json *sparse;
} layout;

/* `holder` has the view and the offset: an accessor, or a part of its sparse data. */
static bool find_elements(gltf_reader *gltf, gltf_item holder, layout *out)
{
    gltf_item view;
    kiln_span bytes;
    size_t offset = 0;
    size_t size = out->width * kiln_gltf_component_size(out->component);
    if (!size) {
        return kiln_gltf_fail(gltf, holder, "has an unknown \"componentType\"");
    }
    if (!kiln_gltf_follow(gltf, holder, "bufferView", GLTF_VIEWS, &view) ||
        !kiln_gltf_size(gltf, holder, "byteOffset", &offset) ||
        !kiln_gltf_size(gltf, view, "byteStride", &out->stride) ||
        (view.json && !kiln_gltf_view_bytes(gltf, view, &bytes))) {
        return false;
    }
    out->stride = out->stride ? out->stride : size;
    if (view.json && out->count &&
        (out->stride < size || offset + size > bytes.size ||
         out->count - 1 > (bytes.size - offset - size) / out->stride)) {
        return kiln_gltf_fail(gltf, holder,
                              "has %zu elements of %zu bytes, %zu apart from byte %zu on, but its "
                              "view has only %zu bytes",
                              out->count, size, out->stride, offset, bytes.size);
    }
    out->view = view.index;
    out->data = view.json && out->count ? bytes.data + offset : NULL;
    return true;
}

static gltf_component component_of(gltf_item item)
{
    double number = kiln_gltf_number(item, "componentType", 0);
    return number >= GLTF_BYTE && number <= GLTF_FLOAT ? (gltf_component)number : (gltf_component)0;
}

/* Zeros take no room in the file, so a few bytes could ask for gigabytes of them. A long accessor
 * of zeros is legitimate only as a morph target, which is read after its positions. */
static bool check_count(gltf_reader *gltf, gltf_item accessor, const layout *found)
{
    const size_t harmless_count = (size_t)1 << 22;
    if (found->data && found->count > gltf->longest_accessor) {
        gltf->longest_accessor = found->count;
    }
    if (found->count > gltf->longest_accessor && found->count > harmless_count) {
        return kiln_gltf_fail(gltf, accessor,
                              "has %zu elements, but no data; it needs a \"bufferView\"",
                              found->count);
    }
    return found->count < INT32_MAX ||
           kiln_gltf_fail(gltf, accessor, "has more than 2 billion elements");
}

/* 0 for a type that is not supported. */
static size_t width_of(const char *type)
{
    static const size_t widths[] = {1, 3, 4, 2, 16};
    for (size_t i = 0; i < KILN_COUNT_OF(widths); i++) {
        if (strcmp(kiln_gltf_type(widths[i]), type) == 0) {
            return widths[i];
        }
    }
    return 0;
}

/* An accessor in a compressed view counts for its share of the compressed bytes. */
static void count_stored(gltf_reader *gltf, const layout *found)
{
    double element = (double)(found->width * kiln_gltf_component_size(found->component));
    double size = found->data ? (double)found->count * element : 0;
    if (found->data && gltf->decoded_views[found->view].size) {
        gltf_item view = kiln_gltf_item(gltf, GLTF_VIEWS, found->view);
        gltf_item packed = kiln_gltf_extension(view, kiln_gltf_extensions[GLTF_MESHOPT]);
        packed = packed.json ? packed : kiln_gltf_extension(view, GLTF_KHR_MESHOPT);
        size *= fmin((double)found->stride, 4 * ceil(element / 4)) / element *
                kiln_gltf_number(packed, "byteLength", 0) /
                (double)gltf->decoded_views[found->view].size;
    }
    double sparse = kiln_gltf_number((gltf_item){.json = found->sparse}, "count", 0);
    *gltf->counted_size +=
        (uint64_t)(size + kiln_clamp(sparse, 0, (double)found->count) * (element + 2));
}

static bool parse_accessor(gltf_reader *gltf, gltf_item accessor, layout *out)
{
    *out = (layout){.component = component_of(accessor),
                    .width = width_of(kiln_gltf_text(accessor, "type")),
                    .is_normalized = kiln_gltf_number(accessor, "normalized", 0) != 0,
                    .sparse = kiln_gltf_inside(accessor, "sparse").json};
    if (!out->width) {
        return kiln_gltf_fail(
            gltf, accessor, "has the type \"%.50s\", but expected SCALAR, VEC2, VEC3, VEC4 or MAT4",
            kiln_gltf_text(accessor, "type"));
    }
    bool is_new = gltf->remap[GLTF_ACCESSORS][accessor.index] == KILN_NONE;
    if (is_new) {
        gltf->remap[GLTF_ACCESSORS][accessor.index] = GLTF_USED_BY_SCENE;
    }
    if (accessor.decoded) {
        out->data = accessor.decoded->data;
        out->count = accessor.decoded->count;
        out->stride = out->width * kiln_gltf_component_size(out->component);
        return out->stride ? check_count(gltf, accessor, out)
                           : kiln_gltf_fail(gltf, accessor, "has an unknown \"componentType\"");
    }
    if (!kiln_gltf_size(gltf, accessor, "count", &out->count) ||
        !find_elements(gltf, accessor, out)) {
        return false;
    }
    if (is_new) {
        count_stored(gltf, out);
    }
    return check_count(gltf, accessor, out);
}

/* Clips use the same accessors thousands of times, so each is parsed once. */
static bool describe(gltf_reader *gltf, gltf_item accessor, layout *out)
{
    if (accessor.decoded || !accessor.json) {
        return parse_accessor(gltf, accessor, out);
    }
    if (!gltf->layouts) {
        gltf->layouts =
            kiln_alloc_zeroed(gltf->scratch, kiln_gltf_count(gltf, GLTF_ACCESSORS), sizeof(layout));
    }
    layout *known = gltf->layouts ? &gltf->layouts[accessor.index] : NULL;
    if (!known || (!known->width && !parse_accessor(gltf, accessor, known))) {
        return false;
    }
    *out = *known;
    return true;
}

bool kiln_gltf_accessor_shape(gltf_reader *gltf, gltf_item accessor, size_t *width, size_t *count)
{
    layout found;
    if (!describe(gltf, accessor, &found)) {
        return false;
    }
    *width = *width ? *width : found.width;
    *count = found.count;
    return found.width == *width ||
           kiln_gltf_fail(gltf, accessor, "is %s, but its use needs %s",
                          kiln_gltf_type(found.width), kiln_gltf_type(*width));
}

static int64_t integer_at(const char *bytes, gltf_component component)
{
    uint32_t bits = 0;
    if (component == GLTF_BYTE || component == GLTF_UNSIGNED_BYTE) {
        return component == GLTF_BYTE ? (int8_t)*bytes : (uint8_t)*bytes;
    }
    if (component == GLTF_SHORT || component == GLTF_UNSIGNED_SHORT) {
        memcpy(&bits, bytes, sizeof(uint16_t));
        return component == GLTF_SHORT ? (int16_t)bits : (int64_t)bits;
    }
    memcpy(&bits, bytes, sizeof bits);
    return bits;
}

/* `unit` is what an integer is divided by to become a float, or 0 if it is to stay an integer. */
static void unpack_element(const layout *from, size_t index, float unit, char *out)
{
    size_t size = kiln_gltf_component_size(from->component);
    for (size_t i = 0; i < from->width; i++, out += sizeof(float)) {
        const char *bytes = from->data + index * from->stride + i * size;
        int64_t integer = integer_at(bytes, from->component);
        if (unit == 0 || from->component == GLTF_FLOAT) {
            memcpy(out, &(uint32_t){(uint32_t)integer}, sizeof(uint32_t));
        } else {
            float value = (float)integer / unit;
            memcpy(out, &(float){unit > 1 && value < -1 ? -1 : value}, sizeof value);
        }
    }
}

uint32_t kiln_gltf_find_selected(gltf_selection selection, uint32_t element)
{
    if (!selection.items) {
        return element;
    }
    size_t low = 0;
    for (size_t high = selection.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(selection.items[middle] <= element ? &low : &high) = middle;
    }
    return selection.items[low] == element ? (uint32_t)low : KILN_NONE;
}

/* Any number of users can share an accessor, so a small file could ask for unbounded work. */
static bool count_unpacked(gltf_reader *gltf, uint64_t size)
{
    gltf->unpacked_size += size;
    return gltf->unpacked_size <= gltf->ctx->limits.memory ||
           kiln_fail(gltf->ctx, KILN_ERROR_LIMIT, kiln_in_file(gltf->ctx->name),
                     "the accessors unpack to more than the memory limit of %zu MiB",
                     gltf->ctx->limits.memory >> 20);
}

static bool unpack_sparse(gltf_reader *gltf, gltf_item sparse, const layout *dense,
                          gltf_selection selection, float unit, char *out, size_t stride)
{
    gltf_item index_part = kiln_gltf_inside(sparse, "indices");
    layout indices = {.component = component_of(index_part), .width = 1};
    layout values = {.component = dense->component, .width = dense->width};
    if (!kiln_gltf_size(gltf, sparse, "count", &indices.count) ||
        !kiln_gltf_size(gltf, sparse, "count", &values.count) ||
        !find_elements(gltf, index_part, &indices) ||
        !find_elements(gltf, kiln_gltf_inside(sparse, "values"), &values)) {
        return false;
    }
    for (size_t i = 0; i < indices.count; i++) {
        uint64_t index =
            indices.data && values.data
                ? (uint64_t)integer_at(indices.data + i * indices.stride, indices.component)
                : UINT64_MAX;
        if (index >= dense->count) {
            return kiln_gltf_fail(gltf, sparse,
                                  "has a sparse index that is missing, or past its %zu elements",
                                  dense->count);
        }
        uint32_t position = kiln_gltf_find_selected(selection, (uint32_t)index);
        if (position != KILN_NONE) {
            unpack_element(&values, i, unit, out + position * stride);
        }
    }
    uint64_t size = (uint64_t)values.count * values.width * sizeof(float);
    return count_unpacked(gltf, size) && kiln_gltf_count_generated(gltf, size);
}

bool kiln_gltf_unpack(gltf_reader *gltf, gltf_item accessor, gltf_selection selection,
                      bool as_floats, void *out, size_t stride)
{
    static const float units[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, 1, 1, 1};
    layout dense;
    if (!describe(gltf, accessor, &dense)) {
        return false;
    }
    if (!as_floats && dense.component == GLTF_FLOAT) {
        return kiln_gltf_fail(gltf, accessor, "has floats, but its use needs integers");
    }
    float unit =
        dense.is_normalized && as_floats ? units[dense.component - GLTF_BYTE] : (float)as_floats;
    size_t size = dense.width * sizeof(float);
    bool is_native = dense.component == (as_floats ? GLTF_FLOAT : GLTF_UNSIGNED_INT);
    size_t count = selection.items ? selection.count : dense.count;
    if (!count_unpacked(gltf, (uint64_t)count * size)) {
        return false;
    }
    stride *= sizeof(float);
    if (dense.data && !selection.items && is_native && dense.stride == size && stride == size) {
        memcpy(out, dense.data, count * size);
    } else if (!dense.data && stride == size) {
        memset(out, 0, count * size);
    } else {
        for (size_t i = 0; i < count; i++) {
            if (dense.data) {
                unpack_element(&dense, selection.items ? selection.items[i] : i, unit,
                               (char *)out + i * stride);
            } else {
                memset((char *)out + i * stride, 0, size);
            }
        }
    }
    gltf_item sparse = accessor;
    sparse.json = dense.sparse;
    return !sparse.json || unpack_sparse(gltf, sparse, &dense, selection, unit, out, stride);
}

float *kiln_gltf_floats(gltf_reader *gltf, kiln_arena *arena, gltf_item accessor, size_t width,
                        size_t *count)
{
    if (!kiln_gltf_accessor_shape(gltf, accessor, &width, count) ||
        !kiln_gltf_count_generated(gltf, (uint64_t)*count * width * sizeof(float))) {
        return NULL;
    }
    float *values = kiln_alloc(arena, *count, width * sizeof *values);
    return values && kiln_gltf_unpack(gltf, accessor, (gltf_selection){0}, true, values, width)
               ? values
               : NULL;
}
