#include "io/georeference.h"

#include "scene/store.h"

#include <float.h>

static const double FAR_METRES = 1e4;

/* Files often declare centimetres for numbers that are metres. */
static const double FAR_UNITS = 1e5;

static const double MAX_SILENT_ERROR = 0.01; /* metres */

float kiln_far_distance(kiln_space space)
{
    return (float)kiln_clamp(FAR_METRES / space.metres_per_unit, 1, FAR_UNITS);
}

/* Blocks of a fixed size let the compiler vectorise the loop. */
bool kiln_has_far_values(const float *values, size_t count, float far_distance)
{
    enum { BLOCK = 16 };
    int found = 0;
    for (; count >= BLOCK; values += BLOCK, count -= BLOCK) {
        for (size_t i = 0; i < BLOCK; i++) {
            found |= fabsf(values[i]) >= far_distance;
        }
    }
    for (size_t i = 0; i < count; i++) {
        found |= fabsf(values[i]) >= far_distance;
    }
    return found != 0;
}

static double largest_component(kiln_vec3 v)
{
    return fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z)));
}

void kiln_include_position(kiln_position_sums *sums, const double position[3])
{
    kiln_vec3 point = kiln_vec3_of(position);
    if (isfinite((float)kiln_length(point))) {
        sums->sum = kiln_add(sums->sum, point);
        sums->squares += kiln_dot(point, point);
        sums->count++;
    }
}

kiln_vec3 kiln_choose_origin(kiln_georeference *geo, kiln_place place, kiln_position_sums sums)
{
    if (!sums.count) {
        return (kiln_vec3){0};
    }
    kiln_space space = geo->scene->source_space;
    double far_distance = kiln_far_distance(space);
    kiln_vec3 mean = kiln_scaled(sums.sum, 1.0 / (double)sums.count);
    double spread = sqrt(fmax(sums.squares / (double)sums.count - kiln_dot(mean, mean), 0));
    double distance = largest_component(mean);

    /* A large mesh around the origin, such as a sky dome, has no fine detail to lose. */
    if (ldexp(spread, -FLT_MANT_DIG) * space.metres_per_unit > MAX_SILENT_ERROR &&
        distance > spread / 2) {
        kiln_warn(geo->ctx, KILN_WARNING_APPROXIMATED, place,
                  "the parts of a mesh lie too far apart for 32-bit coordinates to keep a "
                  "precision of 1 cm; split the mesh");
    }
    if (distance < fmax(far_distance, 4 * spread)) {
        return (kiln_vec3){0};
    }
    /* Neighbouring tiles share an origin, so that their common vertices round alike. */
    if (largest_component(kiln_subtract(mean, geo->last_origin)) >
        fmax(far_distance / 8, 3 * spread)) {
        geo->last_origin = (kiln_vec3){round(mean.x), round(mean.y), round(mean.z)};
    }
    return geo->last_origin;
}

float *kiln_recentre(kiln_georeference *geo, kiln_place place, const double *positions,
                     size_t count, kiln_vec3 *origin)
{
    kiln_position_sums sums = {0};
    for (size_t i = 0; i < count; i++) {
        kiln_include_position(&sums, positions + 3 * i);
    }
    *origin = kiln_choose_origin(geo, place, sums);
    float *relative = kiln_alloc(&geo->ctx->scratch, count, 3 * sizeof *relative);
    for (size_t i = 0; relative && i < count; i++) {
        kiln_vec3_store_floats(kiln_subtract(kiln_vec3_of(positions + 3 * i), *origin),
                               relative + 3 * i);
    }
    return relative;
}

void kiln_prepend_offset(kiln_matrix *matrix, kiln_vec3 offset)
{
    if (largest_component(offset) > 0) {
        kiln_vec3_store(kiln_transform_point(matrix, offset), matrix->m + 12);
    }
}

kiln_vec3 kiln_split_offset(const kiln_georeference *geo, kiln_matrix *baked, kiln_vec3 origin)
{
    kiln_prepend_offset(baked, origin);
    kiln_vec3 offset = kiln_column(baked, 3);
    if (largest_component(offset) < kiln_far_distance(geo->scene->source_space)) {
        return (kiln_vec3){0};
    }
    kiln_vec3_store((kiln_vec3){0}, baked->m + 12);
    return offset;
}

bool kiln_add_offset_node(const kiln_georeference *geo, kiln_vec3 offset, uint32_t *node)
{
    if (largest_component(offset) == 0) {
        return true;
    }
    const char *name =
        kiln_format_text(&geo->ctx->scratch, "%s offset", geo->scene->nodes[*node].name);
    if (!name || !kiln_append_node(geo->ctx, geo->scene, name, *node, node)) {
        return false;
    }
    kiln_vec3_store(offset, geo->scene->nodes[*node].transform.translation);
    return true;
}
