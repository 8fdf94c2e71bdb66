#include "formats/fbx/linearity.h"

/* How far linear interpolation may deviate from a curve. The tolerances are wider between keys that
 * are only a few frames apart, where an error is less visible. */
static const double TOLERANCE_DEGREES = 2;
static const double TOLERANCE_METRES = 0.01;
static const double RELATIVE_TOLERANCE = 0.005; /* of a position or a scale */
static const double SHORT_INTERVAL = 0.25;
static const double SHORT_INTERVAL_FACTOR = 5;

static bool is_near(const fbx_reader *fbx, kiln_property property, const kiln_transform *a,
                    const kiln_transform *b, double factor)
{
    if (property == KILN_ROTATION) {
        return kiln_quat_angle_between(kiln_quat_of(a->rotation), kiln_quat_of(b->rotation)) <=
               factor * kiln_radians(TOLERANCE_DEGREES);
    }
    bool is_scale = property == KILN_SCALE;
    kiln_vec3 value = kiln_vec3_of(is_scale ? a->scale : a->translation);
    double gap =
        kiln_length(kiln_subtract(value, kiln_vec3_of(is_scale ? b->scale : b->translation)));
    gap /= factor;
    return gap <= RELATIVE_TOLERANCE * kiln_length(value) &&
           (is_scale || gap * fbx->scene->source_space.metres_per_unit <= TOLERANCE_METRES);
}

static bool is_nearly_straight(const fbx_reader *fbx, fbx_node *node, kiln_property property,
                               double start, double end)
{
    static const double probes[] = {0.5, 0.2113, 0.7639};
    kiln_transform from;
    kiln_transform to;
    kiln_transform unused;
    kiln_fbx_evaluate_node(node, start, false, &from, &unused);
    kiln_fbx_evaluate_node(node, end, true, &to, &unused);
    bool is_straight = true;
    for (size_t i = 0; is_straight && i < KILN_COUNT_OF(probes); i++) {
        kiln_transform line = kiln_transform_lerp(&from, &to, probes[i]);
        kiln_transform curve;
        kiln_fbx_evaluate_node(node, start + probes[i] * (end - start), false, &curve, &unused);
        is_straight = is_near(fbx, property, &curve, &line,
                              end - start <= SHORT_INTERVAL ? SHORT_INTERVAL_FACTOR : 1);
    }
    return is_straight;
}

void kiln_fbx_mark_if_linear(fbx_key_times *all, fbx_node *node, kiln_property property)
{
    kiln_key_time *key_times = all->list.items;
    size_t count = all->list.count;
    for (size_t i = 0; i + 1 < count; i++) {
        if (key_times[i].is_curved &&
            !is_nearly_straight(all->fbx, node, property, key_times[i].time,
                                key_times[i + 1].time)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        key_times[i].is_curved = false;
    }
}
