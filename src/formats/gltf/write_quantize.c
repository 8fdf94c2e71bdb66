/* Quantization: the integer types of KHR_mesh_quantization, and the meshopt filters. */
#include "base/maths.h"
#include "formats/gltf/writer.h"
#include "scene/store.h"

#include <meshoptimizer.h>

enum { RANGE_BITS = 14, MANTISSA_BITS = 22, MAX_EXPONENT = 100, TILED_UV_EXPONENT = -12 };

typedef struct integer_form {
    size_t width;
    gltf_component component;
    float unit; /* what 1 becomes */
    float low;
    float high;
} integer_form;

static gltf_array integers_of(gltf_writer *gltf, integer_form form, const float *values,
                              size_t count)
{
    size_t size = kiln_gltf_component_size(form.component);
    size_t stride = (form.width * size + 3) / 4 * 4;
    char *data = kiln_alloc_zeroed(gltf->scratch, count, stride);
    gltf->failed |= !data;
    for (size_t i = 0; data && i < count; i++) {
        for (size_t k = 0; k < form.width; k++) {
            double value = kiln_clamp(values[i * form.width + k], form.low, form.high);
            uint16_t bits = (uint16_t)lround(value * form.unit);
            memcpy(data + i * stride + k * size, &bits, size);
        }
    }
    return (gltf_array){data, form.component, form.unit != 1, form.width, stride, GLTF_NO_FILTER};
}

static gltf_array octahedral_of(gltf_writer *gltf, const float *values, size_t count, size_t width)
{
    int8_t *data = kiln_gltf_alloc(gltf, count, 4);
    for (size_t i = 0; data && i < count; i++) {
        float vector[4] = {0};
        memcpy(vector, values + i * width, width * sizeof *values);
        meshopt_encodeFilterOct(data + 4 * i, 1, 4, 8, vector);
    }
    return (gltf_array){data, GLTF_BYTE, true, width, 4, GLTF_OCTAHEDRAL};
}

/* The step follows how far the track moves rather than where, so that a small motion far from the
 * origin stays smooth. */
static int exponent_for(const float *values, size_t key_count, size_t width)
{
    double range = 0;
    double largest = 0;
    for (size_t k = 0; k < width; k++) {
        double low = values[k];
        double high = values[k];
        for (size_t i = 0; i < key_count; i++) {
            low = fmin(low, values[i * width + k]);
            high = fmax(high, values[i * width + k]);
        }
        range = fmax(range, high - low);
        largest = fmax(largest, fmax(high, -low));
    }
    int exponent = 0;
    frexp(fmax(ldexp(range, -RANGE_BITS), ldexp(largest, -MANTISSA_BITS)), &exponent);
    return (int)kiln_clamp(exponent - 1, -MAX_EXPONENT, MAX_EXPONENT);
}

/* `count` is of numbers, which become multiples of 2 to the power of `exponent`. */
static gltf_array exponential_of(gltf_writer *gltf, gltf_array floats, size_t count, int exponent)
{
    const double max = 0x7FFFFF;
    const float *values = floats.data;
    double scale = ldexp(1, -exponent);
    uint32_t *data = kiln_gltf_alloc(gltf, count, sizeof *data);
    for (size_t i = 0; data && i < count; i++) {
        long mantissa = lround(kiln_clamp(values[i] * scale, -max, max));
        data[i] = (uint32_t)exponent << 24 | ((uint32_t)mantissa & 0xFFFFFF);
    }
    floats.data = data;
    floats.filter = GLTF_EXPONENTIAL;
    return floats;
}

/* UVs outside 0 to 1 get steps of a quarter of a texel of a 1024-pixel image, if they fit. */
static gltf_array tiled_uvs_of(gltf_writer *gltf, const float *values, size_t count)
{
    gltf_array floats = kiln_gltf_float_array(values, 2);
    bool fits = true;
    for (size_t i = 0; i < 2 * count; i++) {
        fits &= fabsf(values[i]) <= 1 << (MANTISSA_BITS + TILED_UV_EXPONENT);
    }
    return fits ? exponential_of(gltf, floats, 2 * count, TILED_UV_EXPONENT) : floats;
}

gltf_array kiln_gltf_vertex_array(gltf_writer *gltf, gltf_quantity quantity, const float *values,
                                  size_t count)
{
    static const integer_form forms[] = {
        [GLTF_GRID_POINTS] = {3, GLTF_UNSIGNED_SHORT, 1, 0, UINT16_MAX},
        [GLTF_GRID_DELTAS] = {3, GLTF_SHORT, 1, -INT16_MAX, INT16_MAX},
        [GLTF_NORMALS] = {3, GLTF_BYTE, INT8_MAX, -1, 1},
        [GLTF_NORMAL_DELTAS] = {3, GLTF_BYTE, INT8_MAX, -1, 1},
        [GLTF_TANGENTS] = {4, GLTF_BYTE, INT8_MAX, -1, 1},
        [GLTF_COLORS] = {4, GLTF_UNSIGNED_BYTE, UINT8_MAX, 0, 1},
        [GLTF_UVS] = {2, GLTF_UNSIGNED_SHORT, UINT16_MAX, 0, 1},
        [GLTF_EXACT_VECTORS] = {.width = 3},
    };
    integer_form form = forms[quantity];
    bool is_direction = quantity == GLTF_NORMALS || quantity == GLTF_TANGENTS;
    bool fits = gltf->quantizes && quantity != GLTF_EXACT_VECTORS;
    for (size_t i = 0; fits && !is_direction && i < count * form.width; i++) {
        fits = values[i] >= form.low && values[i] <= form.high;
    }
    if (!fits && gltf->is_for_web && quantity == GLTF_UVS) {
        return tiled_uvs_of(gltf, values, count);
    }
    if (!fits) {
        return kiln_gltf_float_array(values, form.width);
    }
    gltf->uses[GLTF_QUANTIZATION] = true;
    return is_direction && gltf->compresses ? octahedral_of(gltf, values, count, form.width)
                                            : integers_of(gltf, form, values, count);
}

gltf_array kiln_gltf_custom_array(gltf_writer *gltf, const kiln_attribute *attribute,
                                  const float *values, size_t count)
{
    gltf_component component = (gltf_component)attribute->component_type;
    size_t size = kiln_gltf_component_size(component);
    bool is_signed = component == GLTF_BYTE || component == GLTF_SHORT;

    /* Without an extension, further colours and UVs may be only unsigned and normalized. */
    bool is_allowed = attribute->name[0] == '_' || (attribute->normalized && !is_signed);
    bool fits = is_allowed && (size == 1 || size == 2);
    float max = fits ? ldexpf(1, 8 * (int)size - is_signed) - 1 : 1;
    float unit = attribute->normalized ? max : 1;
    float min = attribute->normalized ? -1 : -max - 1;
    integer_form form = {attribute->width, component, unit, is_signed ? min : 0, max / unit};
    for (size_t i = 0; fits && i < count * form.width; i++) {
        fits = values[i] >= form.low && values[i] <= form.high &&
               roundf(values[i] * unit) / unit == values[i];
    }
    return fits ? integers_of(gltf, form, values, count)
                : kiln_gltf_float_array(values, form.width);
}

static gltf_array quaternions_of(gltf_writer *gltf, const kiln_track *track)
{
    int16_t *data = kiln_gltf_alloc(gltf, track->key_count, 4 * sizeof *data);
    for (size_t i = 0; data && i < track->key_count; i++) {
        float unit[4];
        kiln_quat_store_floats(kiln_quat_normalized(kiln_quat_of_floats(track->values + 4 * i)),
                               unit);
        meshopt_encodeFilterQuat(data + 4 * i, 1, 4 * sizeof *data,
                                 gltf->rotation_bits[track->node], unit);
    }
    return (gltf_array){data, GLTF_SHORT, true, 4, 4 * sizeof *data, GLTF_QUATERNION};
}

gltf_array kiln_gltf_key_array(gltf_writer *gltf, const kiln_track *track)
{
    static const integer_form rotation = {4, GLTF_SHORT, INT16_MAX, -1, 1};
    size_t width = kiln_track_width(gltf->scene, track);
    gltf_array floats =
        kiln_gltf_float_array(track->values, track->property == KILN_MORPH_WEIGHTS ? 1 : width);
    if (gltf->quantizes && track->property == KILN_ROTATION) {
        return gltf->compresses ? quaternions_of(gltf, track)
                                : integers_of(gltf, rotation, track->values, track->key_count);
    }
    return gltf->quantizes && gltf->compresses
               ? exponential_of(gltf, floats, track->key_count * width,
                                exponent_for(track->values, track->key_count, width))
               : floats;
}

double kiln_gltf_key_step(const gltf_writer *gltf, const kiln_track *track)
{
    if (track->property == KILN_ROTATION) {
        return ldexp(sqrt(8), -gltf->rotation_bits[track->node]);
    }
    return ldexp(
        1, exponent_for(track->values, track->key_count, kiln_track_width(gltf->scene, track)));
}

/* Rounds down, and gives what is left to the weights that lost most, which keeps their order. */
static void round_weights(const float *weights, size_t count, uint8_t *out)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += weights[i];
    }
    double scale = UINT8_MAX / sum;
    int left = UINT8_MAX;
    for (size_t i = 0; i < count; i++) {
        out[i] = (uint8_t)(weights[i] * scale);
        left -= out[i];
    }
    for (; left > 0; left--) {
        size_t best = 0;
        for (size_t i = 1; i < count; i++) {
            best = weights[i] * scale - out[i] > weights[best] * scale - out[best] ? i : best;
        }
        out[best]++;
    }
}

uint8_t *kiln_gltf_byte_weights(gltf_writer *gltf, const kiln_mesh *mesh)
{
    size_t width = mesh->influence_count;
    uint8_t *bytes = kiln_gltf_alloc(gltf, mesh->vertex_count, width);
    for (size_t v = 0; bytes && v < mesh->vertex_count; v++) {
        round_weights(mesh->weights + v * width, width, bytes + v * width);
    }
    return bytes;
}
