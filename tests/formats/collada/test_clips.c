/* COLLADA's channels, checked between their keys against the specification's formulas. */
#include "support/support.h"

#define STACK                                                                                      \
    "<translate sid='t'>0 0 0</translate><rotate sid='r'>0 0 1 0</rotate><scale sid='s'>1 1 "      \
    "1</scale>"
#define MATRIX "<matrix sid='m'>" DAE_IDENTITY "</matrix>"

/* Curves are approximated by line segments, so allow a small error. */
static const double CURVE_TOLERANCE = 5e-3;

static const char *moving(const char *transforms, const char *libraries)
{
    return dae_document(libraries, text_of("<node id='n'>%s" DAE_TRIANGLE "</node>", transforms));
}

static const kiln_scene *load_keys(const char *transforms, const char *target, const char *times,
                                   const char *values, const char *interpolations)
{
    dae_keys keys = {target, times, values, interpolations, NULL, NULL};
    return load_text(moving(transforms, dae_animation("a", keys)));
}

static const double *origin_at(const kiln_scene *scene, double seconds)
{
    return pose_at(scene, 0, seconds)->world[node_named(scene, "n")].m + 12;
}

TEST(a_linear_channel_moves_a_whole_vector_and_keeps_its_times)
{
    const kiln_scene *scene = load_keys(STACK, "n/t", "1 3", "0 2 4  4 2 0", NULL);
    expect_numbers(origin_at(scene, 0), 0, 2, 4);
    expect_numbers(origin_at(scene, 1.5), 1, 2, 3);
    expect_numbers(origin_at(scene, 9), 4, 2, 0);
    expect_near(kiln_clip_duration(scene->clips), 3);
}

TEST(a_step_channel_holds_until_its_next_key)
{
    const kiln_scene *scene = load_keys(STACK, "n/t.Y", "0 1 2", "1 5 3", "STEP STEP STEP");
    expect_numbers(origin_at(scene, 0.999), 0, 1, 0);
    expect_numbers(origin_at(scene, 1), 0, 5, 0);
    expect_numbers(origin_at(scene, 1.999), 0, 5, 0);
    expect_numbers(origin_at(scene, 2), 0, 3, 0);
}

TEST(each_key_has_its_own_interpolation)
{
    const kiln_scene *scene =
        load_keys(STACK, "n/t(2)", "0 1 2 3", "0 2 8 4", "LINEAR STEP LINEAR LINEAR");
    expect_numbers(origin_at(scene, 0.5), 0, 0, 1);
    expect_numbers(origin_at(scene, 1.99), 0, 0, 2);
    expect_numbers(origin_at(scene, 2.5), 0, 0, 6);
}

TEST(channels_with_different_keys_combine_on_one_node)
{
    const char *x =
        dae_animation("x", (dae_keys){.target = "n/t.X", .times = "0 4", .values = "0 4"});
    const char *y =
        dae_animation("y", (dae_keys){.target = "n/t.Y", .times = "1 2 3", .values = "0 6 0"});
    const char *s =
        dae_animation("s", (dae_keys){.target = "n/s.X", .times = "0 3", .values = "1 -5"});
    const kiln_scene *scene = load_text(moving(STACK, text_of("%s%s%s", x, y, s)));
    assert_int_equal(scene->clip_count, 1);
    expect_bounds(shape_at(scene, 0, 1.5), -0.5, 3, 0, 1.5, 4, 0);
}

static double cubic(double p0, double c0, double c1, double p1, double s)
{
    double r = 1 - s;
    return r * r * r * p0 + 3 * r * r * s * c0 + 3 * r * s * s * c1 + s * s * s * p1;
}

TEST(a_bezier_channel_curves_in_time_as_well_as_value)
{
    dae_keys keys = {"n/t.X", "0 2", "0 1", "BEZIER BEZIER", "0 0  1.8 -1", "1.2 2  2 1"};
    const kiln_scene *scene = load_text(moving(STACK, dae_animation("a", keys)));
    for (int i = 0; i <= 20; i++) {
        double s = i / 20.0;
        expect_within(origin_at(scene, cubic(0, 1.2, 1.8, 2, s))[0], cubic(0, 2, -1, 1, s),
                      CURVE_TOLERANCE);
    }
}

TEST(a_hermite_channel_follows_its_tangents)
{
    dae_keys keys = {"n/t.X", "0 2", "1 2", "HERMITE HERMITE", "0 0  2 -3", "2 4  0 0"};
    const kiln_scene *scene = load_text(moving(STACK, dae_animation("a", keys)));
    for (int i = 0; i <= 20; i++) {
        double s = i / 20.0;
        double expected = (2 * s * s * s - 3 * s * s + 1) * 1 + (s * s * s - 2 * s * s + s) * 4 +
                          (-2 * s * s * s + 3 * s * s) * 2 + (s * s * s - s * s) * -3;
        expect_within(origin_at(scene, 2 * s)[0], expected, CURVE_TOLERANCE);
    }
}

TEST(a_rotation_about_a_pivot_follows_the_arc)
{
    const kiln_scene *scene =
        load_keys("<rotate sid='r'>0 0 1 0</rotate><translate>1 0 0</translate>", "n/r.ANGLE",
                  "0 1", "0 270", NULL);
    for (int i = 0; i <= 20; i++) {
        const double *origin = origin_at(scene, i / 20.0);
        expect_within(origin[0], cos(1.5 * M_PI * i / 20), CURVE_TOLERANCE);
        expect_within(origin[1], sin(1.5 * M_PI * i / 20), CURVE_TOLERANCE);
    }
}

TEST(a_matrix_channel_rotates_without_shrinking)
{
    const kiln_scene *scene =
        load_keys(MATRIX, "n/m", "0 1", DAE_IDENTITY "0 -1 0 4  1 0 0 0  0 0 1 0  0 0 0 1", NULL);
    shape halfway = shape_at(scene, 0, 0.5);
    expect_near(halfway.area, 0.5);
    expect_bounds(halfway, 2 - M_SQRT1_2, 0, 0, 2 + M_SQRT1_2, M_SQRT1_2, 0);
}

TEST(a_channel_may_move_one_number_of_a_matrix)
{
    expect_numbers(origin_at(load_keys(MATRIX, "n/m(3)(1)", "0 1", "0 4", NULL), 0.5), 0, 2, 0);
    expect_numbers(origin_at(load_keys(MATRIX, "n/m(11)", "0 1", "0 4", NULL), 0.5), 0, 0, 2);
}

TEST(channels_follow_the_units_and_axes)
{
    const char *document = moving(
        STACK,
        dae_animation("a", (dae_keys){.target = "n/t", .times = "0 1", .values = "0 0 0 2 4 6"}));
    const kiln_scene *scene =
        load_text(dae_with_asset(document, "<unit meter='0.5'/><up_axis>Z_UP</up_axis>"));
    expect_numbers(origin_at(scene, 1), 1, 3, -2);
}

TEST(a_clip_is_cut_to_its_span)
{
    const char *libraries =
        text_of("%s<library_animation_clips><animation_clip name='middle' start='1' end='3'>"
                "<instance_animation url='#a'/></animation_clip></library_animation_clips>",
                dae_animation("a", (dae_keys){.target = "n/t.X", .times = "0 4", .values = "0 8"}));
    const kiln_scene *scene = load_text(moving(STACK, libraries));
    assert_int_equal(scene->clip_count, 1);
    expect_near(kiln_clip_duration(scene->clips), 2);
    expect_numbers(origin_at(scene, 0), 2, 0, 0);
    expect_numbers(origin_at(scene, 5), 6, 0, 0);
}

TEST(a_channel_moves_every_instance_of_its_node)
{
    const char *libraries =
        text_of("%s<library_nodes><node id='n'>" STACK DAE_TRIANGLE "</node></library_nodes>",
                dae_animation("a", (dae_keys){.target = "n/t.Y", .times = "0 1", .values = "0 8"}));
    const kiln_scene *scene = load_text(dae_document(
        libraries, "<node><instance_node url='#n'/></node>"
                   "<node><translate>2 0 0</translate><instance_node url='#n'/></node>"));
    expect_bounds(shape_at(scene, 0, 0.5), 0, 4, 0, 3, 5, 0);
}

TEST(channels_that_cannot_be_played_as_written_get_warnings)
{
    expect_warning(load_keys(STACK, "nobody/t.X", "0 1", "0 1", NULL),
                   KILN_WARNING_BROKEN_REFERENCE, "nobody/t.X");
    expect_warning(load_keys(STACK, "n/t.X", "0 1", "0 1", "BSPLINE BSPLINE"),
                   KILN_WARNING_APPROXIMATED, "BSPLINE");
}

TEST(keys_out_of_order_are_refused)
{
    dae_keys keys = {.target = "n/t.X", .times = "0 2 1", .values = "0 1 2"};
    expect_error(refusal_of_text(moving(STACK, dae_animation("a", keys))), KILN_ERROR_MALFORMED,
                 "key 2");
}

TEST(a_collada_clip_whose_span_is_no_plain_number_says_so)
{
    const char *document = dae_document(
        text_of("%s<library_animation_clips><animation_clip start='0' end='END'>"
                "<instance_animation url='#a'/></animation_clip></library_animation_clips>",
                dae_animation("a", (dae_keys){.target = "n/t.X", .times = "0 1", .values = "0 1"})),
        "<node id='n'><translate sid='t'>0 0 0</translate></node>");
    const kiln_scene *comma = load_text(replaced(document, "END", "0,5"));
    expect_near(kiln_clip_duration(comma->clips), 0.5);
    expect_warning(comma, KILN_WARNING_REPAIRED, "decimal comma");
    expect_warning(load_text(replaced(document, "END", "1.#INF")), KILN_WARNING_DROPPED, "1.#INF");
}
