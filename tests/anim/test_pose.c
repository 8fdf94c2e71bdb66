/* Playing clips and skinning with pose.h. */
#include "support/support.h"

static kiln_scene *with_track(kiln_scene *scene, kiln_track track)
{
    track.key_count = 2;
    track.times = (float[]){1, 3};
    assert_int_equal(kiln_add_track(scene, kiln_add_clip(scene, "clip"), &track), 0);
    assert_true(kiln_scene_validate(scene, NULL));
    return scene;
}

TEST(the_first_and_last_keys_hold_outside_a_clip)
{
    const kiln_scene *scene =
        with_track(built_triangle(), (kiln_track){.values = (float[]){2, 0, 0, 6, 0, 0}});
    expect_numbers(pose_at(scene, 0, -INFINITY)->local->translation, 2, 0, 0);
    expect_numbers(pose_at(scene, 0, 1.5)->local->translation, 3, 0, 0);
    expect_numbers(pose_at(scene, 0, INFINITY)->local->translation, 6, 0, 0);
}

TEST(a_rotation_takes_the_shortest_arc_at_constant_speed)
{
    const float half = (float)M_SQRT1_2;
    const kiln_scene *scene = with_track(
        built_triangle(), (kiln_track){.property = KILN_ROTATION,
                                       .values = (float[]){0, 0, 0, 1, 0, 0, -half, -half}});
    expect_numbers(pose_at(scene, 0, 1.5)->world->m, cos(M_PI / 8), sin(M_PI / 8), 0);
}

TEST(what_a_clip_does_not_move_returns_to_rest)
{
    kiln_scene *scene =
        with_track(built_triangle(), (kiln_track){.values = (float[]){2, 0, 0, 6, 0, 0}});
    with_track(scene, (kiln_track){.property = KILN_SCALE, .values = (float[]){2, 2, 2, 2, 2, 2}});
    kiln_pose *pose = pose_at(scene, 0, 3);
    kiln_pose_sample(pose, 1, 0);
    expect_numbers(posed_positions(pose, 0), 0, 0, 0, 2, 0, 0, 0, 2, 0);
    kiln_pose_sample(pose, KILN_NONE, 0);
    expect_numbers(posed_positions(pose, 0), 0, 0, 0, 1, 0, 0, 0, 1, 0);
}

TEST(an_edited_pose_reaches_the_skin_and_leaves_the_scene_alone)
{
    const kiln_scene *scene = built_skinned_triangle(2);
    kiln_pose *pose = pose_at(scene, KILN_NONE, 0);
    pose->local[node_named(scene, "j0")].translation[2] = 3;
    kiln_pose_update(pose);
    expect_numbers(posed_positions(pose, 0), 2 / 3.0, 0, 1);
    expect_numbers(posed_positions(pose_at(scene, KILN_NONE, 0), 0), 2 / 3.0, 0, 0);
}

TEST(the_transform_of_a_skinned_node_does_not_move_its_mesh)
{
    kiln_scene *scene = built_skinned_triangle(1);
    scene->nodes->transform.translation[1] = 50;
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 1, 0);
}

TEST(posed_normals_stay_upright_on_a_stretched_surface)
{
    kiln_scene *scene = load_text(OBJ_CORNERS "vn 1 1 0\nf 1//1 2//1 3//1\n");
    scene->nodes->transform.scale[0] = -4;
    scene->nodes->transform.scale[1] = 3;
    float positions[9];
    float normals[9];
    assert_true(kiln_pose_vertices(pose_at(scene, KILN_NONE, 0), 0, positions, normals));
    expect_numbers(normals, -0.6, 0.8, 0);
}

TEST(pose_bounds_leave_out_all_that_is_below_a_hidden_node)
{
    kiln_scene *scene = built_triangle();
    uint32_t cover = kiln_add_node(scene, "cover", KILN_NONE);
    uint32_t far = kiln_add_node(scene, "far", cover);
    scene->nodes[far].mesh = 0;
    scene->nodes[far].transform.translation[0] = 9;
    double min[3];
    double max[3];
    assert_true(kiln_pose_bounds(pose_at(scene, KILN_NONE, 0), min, max));
    expect_numbers(max, 10, 1, 0);
    scene->nodes[cover].hidden = true;
    assert_true(kiln_pose_bounds(pose_at(scene, KILN_NONE, 0), min, max));
    expect_numbers(max, 1, 1, 0);
    scene->nodes[0].hidden = true;
    assert_false(kiln_pose_bounds(pose_at(scene, KILN_NONE, 0), min, max));
    assert_false(kiln_pose_vertices(pose_at(scene, KILN_NONE, 0), cover, (float[9]){0}, NULL));
}
