/* Cropping a real part of a model is worse than a small picture, so both rules need a wide margin.
 */
#include "scene/subject.h"

#include <stdlib.h>

/* A stray is this many times as far from the middle as any other point. The tip of a sword with a
 * detailed hilt comes close to it. */
static const double STRAY_RATIO = 12;

/* A ground plane is this many times as wide as what stands on it, and this flat. */
static const double GROUND_RATIO = 3.5;
static const double GROUND_THICKNESS = 0.05;

enum { MEDIAN_SAMPLES = 255, OCTAVE_COUNT = 320, STRAY_PERCENT = 2, FEW_STRAYS = 6 };

/* The points whose distances from the middle have one binary exponent. */
typedef struct octave {
    size_t count;
    double nearest, farthest;
} octave;

static void extend(kiln_aabb *box, kiln_vec3 point)
{
    box->min.x = point.x < box->min.x ? point.x : box->min.x;
    box->min.y = point.y < box->min.y ? point.y : box->min.y;
    box->min.z = point.z < box->min.z ? point.z : box->min.z;
    box->max.x = point.x > box->max.x ? point.x : box->max.x;
    box->max.y = point.y > box->max.y ? point.y : box->max.y;
    box->max.z = point.z > box->max.z ? point.z : box->max.z;
}

static kiln_aabb bounds_within(const float *xyz, size_t count, kiln_aabb limit)
{
    kiln_aabb box = kiln_aabb_empty();
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 point = kiln_vec3_of_floats(xyz + 3 * i);
        if (kiln_aabb_contains(limit, point)) {
            extend(&box, point);
        }
    }
    return box;
}

kiln_aabb kiln_points_aabb(const float *xyz, size_t count)
{
    const kiln_aabb nowhere = kiln_aabb_empty();
    return bounds_within(xyz, count, (kiln_aabb){nowhere.max, nowhere.min});
}

kiln_aabb kiln_aabb_intersection(kiln_aabb a, kiln_aabb b)
{
    kiln_aabb box = {{fmax(a.min.x, b.min.x), fmax(a.min.y, b.min.y), fmax(a.min.z, b.min.z)},
                     {fmin(a.max.x, b.max.x), fmin(a.max.y, b.max.y), fmin(a.max.z, b.max.z)}};
    return kiln_aabb_contains(box, box.min) ? box : kiln_aabb_empty();
}

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left;
    float b = *(const float *)right;
    return (a > b) - (a < b);
}

static kiln_vec3 median_of(const float *xyz, size_t count)
{
    size_t sample_count = count < MEDIAN_SAMPLES ? count : MEDIAN_SAMPLES;
    float samples[MEDIAN_SAMPLES];
    float median[3];
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < sample_count; i++) {
            samples[i] = xyz[3 * (size_t)((uint64_t)i * count / sample_count) + axis];
        }
        qsort(samples, sample_count, sizeof *samples, compare_floats);
        median[axis] = samples[sample_count / 2];
    }
    return kiln_vec3_of_floats(median);
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* Returns the distance from `middle`, along any axis, past which points are strays. One vertex may
 * have a copy for each of its faces, so a small mesh may lose more than the usual percentage. */
static double stray_distance(const float *xyz, size_t count, kiln_vec3 middle)
{
    octave octaves[OCTAVE_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 offset = kiln_subtract(kiln_vec3_of_floats(xyz + 3 * i), middle);
        double distance = larger(larger(fabs(offset.x), fabs(offset.y)), fabs(offset.z));
        octave *own = &octaves[distance > 0 ? ilogb(distance) + OCTAVE_COUNT / 2 : 0];
        own->nearest = own->count++ && own->nearest < distance ? own->nearest : distance;
        own->farthest = larger(own->farthest, distance);
    }
    size_t few = count / 4 < FEW_STRAYS ? count / 4 : FEW_STRAYS;
    size_t allowed = count / 100 * STRAY_PERCENT > few ? count / 100 * STRAY_PERCENT : few;
    size_t beyond = 0;
    double nearest_beyond = 0;
    double limit = INFINITY;
    for (size_t i = OCTAVE_COUNT - 1; i > 0 && beyond <= allowed; i--) {
        if (octaves[i].count) {
            if (nearest_beyond > STRAY_RATIO * octaves[i].farthest) {
                limit = 2 * octaves[i].farthest;
            }
            beyond += octaves[i].count;
            nearest_beyond = octaves[i].nearest;
        }
    }
    return limit;
}

/* The box without a rim along its four sides. */
static kiln_aabb inner_part(kiln_aabb box)
{
    kiln_vec3 margin = kiln_scaled(kiln_subtract(box.max, box.min), 0.02);
    margin.y = 0;
    return (kiln_aabb){kiln_add(box.min, margin), kiln_subtract(box.max, margin)};
}

/* The top of a ground plane is the highest point in the rim. */
static double rim_height(const float *xyz, size_t count, kiln_aabb box)
{
    const kiln_aabb inner = inner_part(box);
    double height = box.min.y;
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 point = kiln_vec3_of_floats(xyz + 3 * i);
        if (point.y > height && !kiln_aabb_contains(inner, point) &&
            kiln_aabb_contains(box, point)) {
            height = point.y;
        }
    }
    return height;
}

/* A spike or a decal is a detail of the plane, and does not stand on it. */
static bool stands_on_ground(kiln_aabb subject, double ground, double ground_width)
{
    double footprint = fmax(subject.max.x - subject.min.x, subject.max.z - subject.min.z);
    double height = subject.max.y - ground;
    return GROUND_RATIO * fmax(footprint, height) <= ground_width && footprint >= height / 100 &&
           height >= footprint / 20;
}

/* If the ground has vertices only at its rim, all others are the subject's, its base included.
 * Otherwise only those above the ground are known to be. */
static kiln_aabb without_ground(const float *xyz, size_t count, kiln_aabb box)
{
    const double width = fmin(box.max.x - box.min.x, box.max.z - box.min.z);
    if (box.max.y - box.min.y >= (1 / GROUND_RATIO + GROUND_THICKNESS) * width) {
        return box;
    }
    const double ground = rim_height(xyz, count, box);
    const double thickness = ground - box.min.y;
    if (thickness > GROUND_THICKNESS * width || box.max.y - ground <= thickness / 4) {
        return box;
    }
    kiln_aabb limit = inner_part(box);
    for (size_t attempt = 0; attempt < 2; attempt++) {
        kiln_aabb subject = bounds_within(xyz, count, limit);
        if (stands_on_ground(subject, ground, width)) {
            subject.min.y = ground;
            return subject;
        }
        limit.min.y = ground + (box.max.y - ground) / 100;
    }
    return box;
}

kiln_aabb kiln_subject_aabb(const float *xyz, size_t count)
{
    if (!count) {
        return kiln_aabb_empty();
    }
    kiln_vec3 middle = median_of(xyz, count);
    double distance = stray_distance(xyz, count, middle);
    kiln_vec3 reach = {distance, distance, distance};
    kiln_aabb near = {kiln_subtract(middle, reach), kiln_add(middle, reach)};
    return without_ground(xyz, count, bounds_within(xyz, count, near));
}
