#include "scene/runtime.h"
#include "support/support.h"
#include "world/camera.h"

static kiln_vec3 eye_of(const camera *seer)
{
    kiln_matrix placement = camera_to_world(seer);
    return kiln_column(&placement, 3);
}

static double gap(kiln_vec3 a, kiln_vec3 b)
{
    return kiln_length(kiln_subtract(a, b));
}

/* In heights of the picture, from its middle. */
static kiln_vec3 seen_at(const camera *seer, kiln_vec3 point)
{
    kiln_matrix placement = camera_to_world(seer);
    kiln_matrix inverse = kiln_matrix_inverse(&placement);
    kiln_vec3 seen = kiln_transform_point(&inverse, point);
    return kiln_scaled(seen, 0.5 / (-seen.z * tan(CAMERA_FIELD_OF_VIEW / 2)));
}

TEST(the_viewers_orbit_keeps_its_distance_and_stops_short_of_the_pole)
{
    camera seer = start_camera();
    orbit_camera(&seer, 0.3, 50);
    expect_within(gap(eye_of(&seer), seer.target), 4, 1e-9);
    assert_true(eye_of(&seer).y > 3.9 && eye_of(&seer).y < 4);
}

TEST(the_viewers_pan_keeps_the_target_under_the_pointer)
{
    camera seer = start_camera();
    pan_camera(&seer, 0.25, 0.1);
    expect_within(seen_at(&seer, (kiln_vec3){0}).x, 0.25, 1e-9);
    expect_within(seen_at(&seer, (kiln_vec3){0}).y, -0.1, 1e-9);
}

TEST(the_viewer_flies_as_far_at_any_frame_rate)
{
    camera slow = start_camera();
    camera fast = slow;
    fly_camera(&slow, (kiln_vec3){1, 0, 1}, 0.5);
    for (int i = 0; i < 50; i++) {
        fly_camera(&fast, (kiln_vec3){1, 0, 1}, 0.01);
    }
    expect_within(gap(slow.target, fast.target), 0, 1e-9);
    expect_within(kiln_length(slow.target), 2, 1e-9);
}

TEST(the_viewers_framing_fits_a_narrow_window)
{
    camera seer = {.distance = 1};
    frame_sphere(&seer, (kiln_vec3){5, 0, 0}, 2, 0.5);
    double edge = seen_at(&seer, (kiln_vec3){7, 0, 0}).x;
    assert_true(edge > 0.23 && edge < 0.25);
}

TEST(the_inspectors_angles_give_the_same_rotation_back)
{
    for (int i = 0; i < 13 * 13 * 13; i++) {
        const int steps[] = {i % 13, i / 13 % 13, i / 169};
        const kiln_quat first = kiln_quat_from_euler_degrees(
            kiln_scaled((kiln_vec3){steps[0], steps[1], steps[2]}, 30));
        expect_within(kiln_quat_angle_between(
                          first, kiln_quat_from_euler_degrees(kiln_euler_degrees_of(first))),
                      0, 1e-6);
    }
}
