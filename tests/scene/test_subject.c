/* Which points a picture is framed on. */
#include "scene/subject.h"
#include "support/support.h"

enum { MAX_POINTS = 1200 };

typedef struct cloud {
    float xyz[3 * MAX_POINTS];
    size_t count;
} cloud;

/* Adds a lattice of `steps` cubed points. */
static void add_box(cloud *points, kiln_aabb box, size_t steps)
{
    for (size_t i = 0; i < steps * steps * steps; i++) {
        const size_t at[] = {i % steps, i / steps % steps, i / steps / steps};
        const kiln_vec3 step =
            kiln_scaled(kiln_subtract(box.max, box.min), 1 / fmax((double)steps - 1, 1));
        const kiln_vec3 offset = {step.x * (double)at[0], step.y * (double)at[1],
                                  step.z * (double)at[2]};
        kiln_vec3_store_floats(kiln_add(box.min, offset), points->xyz + 3 * points->count++);
    }
}

static const kiln_aabb BODY = {{-0.5, 0, -0.5}, {0.5, 2, 0.5}};

/* The radius of the subject, when a detailed body has another box beside it. */
static double radius_with(kiln_aabb other, size_t steps)
{
    cloud points = {0};
    add_box(&points, BODY, 8);
    add_box(&points, other, steps);
    return kiln_aabb_radius(kiln_subject_aabb(points.xyz, points.count));
}

static void expect_left_out(kiln_aabb other, size_t steps)
{
    expect_near(radius_with(other, steps), kiln_aabb_radius(BODY));
}

static void expect_kept(kiln_aabb other, size_t steps)
{
    expect_near(radius_with(other, steps), kiln_aabb_radius(kiln_aabb_union(BODY, other)));
}

TEST(the_subject_leaves_out_ground_planes_and_slabs)
{
    expect_left_out((kiln_aabb){{-5, 0, -5}, {5, 0, 5}}, 2);
    expect_left_out((kiln_aabb){{-50, 0, -20}, {10, 0, 60}}, 8);
    expect_left_out((kiln_aabb){{-10, -0.5, -10}, {10, 0, 10}}, 2);
}

TEST(the_subject_leaves_out_far_strays)
{
    expect_left_out((kiln_aabb){{0, 40, 0}, {0, 40, 0}}, 1);
    expect_left_out((kiln_aabb){{1e30, -1e30, 0}, {1e30, -1e30, 0}}, 1);
    expect_left_out((kiln_aabb){{300, 0, 0}, {301, 1, 1}}, 2);
}

TEST(the_subject_keeps_a_base_a_blade_a_second_model_and_walls)
{
    expect_kept((kiln_aabb){{-2, 0, -2}, {2, 0, 2}}, 2);
    expect_kept((kiln_aabb){{-0.1, 2, 0}, {0.1, 10, 0}}, 2);
    expect_kept((kiln_aabb){{90, 0, 0}, {91, 2, 1}}, 6);
    expect_kept((kiln_aabb){{-8, 0, -8}, {8, 2, 8}}, 2);
}

TEST(the_subject_of_no_points_is_empty)
{
    assert_true(kiln_aabb_is_empty(kiln_subject_aabb(NULL, 0)));
}
