/* FBX transforms, axes, cameras and lights. */
#include "support/fbx.h"
#include "support/support.h"

/* Where a node with these properties takes the point (1, 2, 3). */
static const double *transformed_by(const char *properties)
{
    const kiln_scene *scene = load_text(fbx_document(
        "3>1", fbx_model(1, "n", properties), fbx_model(3, "point", "Lcl Translation=1,2,3")));
    assert_int_equal(scene->node_count, 2);
    return world_at_rest(scene, "point") + 12;
}

TEST(every_fbx_rotation_order_applies_its_axes_in_order)
{
    /* Rotations by 90 degrees take (x, y, z) to (x, -z, y), (z, y, -x) and (-y, x, z). */
    static const double expected[6][3] = {{3, 2, -1}, {2, 1, -3}, {-2, 1, 3},
                                          {-1, 3, 2}, {1, -3, 2}, {3, -2, 1}};
    for (size_t order = 0; order < 6; order++) {
        expect_numbers(transformed_by(text_of("RotationOrder=%zu;Lcl Rotation=90,90,90", order)),
                       expected[order][0], expected[order][1], expected[order][2]);
    }
}

TEST(fbx_pivots_and_offsets_fold_into_one_node)
{
    expect_numbers(transformed_by("Lcl Rotation=0,0,90;RotationPivot=1,0,0"), -1, 0, 3);
    expect_numbers(transformed_by("Lcl Scaling=2,2,2;ScalingPivot=1,1,1"), 1, 3, 5);
    expect_numbers(transformed_by("Lcl Rotation=0,0,90;RotationOffset=10,0,0"), 8, 1, 3);
    expect_numbers(transformed_by("Lcl Rotation=0,0,90;ScalingOffset=10,0,0"), -2, 11, 3);
}

TEST(an_fbx_post_rotation_is_undone_first_and_a_pre_rotation_comes_last)
{
    expect_numbers(transformed_by("PreRotation=0,0,90;Lcl Rotation=90,0,0"), 3, 1, 2);
    expect_numbers(transformed_by("PostRotation=0,0,90;Lcl Rotation=90,0,0"), 2, -3, -1);
}

TEST(an_fbx_rotation_space_that_is_switched_off_does_not_apply)
{
    const char *space =
        "PreRotation=0,0,90;PostRotation=90,0,0;RotationOrder=5;Lcl Rotation=90,90,90";
    expect_numbers(transformed_by(text_of("%s;RotationActive=0", space)), 3, 2, -1);
    expect_numbers(transformed_by(text_of("%s;RotationSpaceForLimitOnly=1", space)), 3, 2, -1);
}

static const kiln_scene *load_scaled_child(const char *parent_scale, int mode, int degrees)
{
    return load_text(
        fbx_document("3>1", fbx_model(1, "parent", text_of("Lcl Scaling=%s", parent_scale)),
                     fbx_model(3, "heir",
                               text_of("InheritType=%d;Lcl Translation=1,1,0;Lcl Rotation=0,0,%d",
                                       mode, degrees))));
}

TEST(the_three_fbx_inherit_modes_pass_on_scale_differently)
{
    expect_numbers(world_at_rest(load_scaled_child("2,3,1", 0, 90), "heir"), 0, 2, 0, 0, -3, 0, 0,
                   0, 0, 0, 1, 0, 2, 3, 0);
    expect_numbers(world_at_rest(load_scaled_child("2,3,1", 1, 90), "heir"), 0, 3, 0, 0, -2, 0, 0,
                   0, 0, 0, 1, 0, 2, 3, 0);
    expect_numbers(world_at_rest(load_scaled_child("2,3,1", 2, 90), "heir"), 0, 1, 0, 0, -1, 0, 0,
                   0, 0, 0, 1, 0, 2, 3, 0);
    expect_numbers(world_at_rest(load_scaled_child("2,2,2", 2, 90), "heir"), 0, 1, 0, 0, -1, 0, 0,
                   0, 0, 0, 1, 0, 2, 2, 0);
}

TEST(an_fbx_node_gets_a_helper_only_to_rotate_below_a_nonuniform_scale)
{
    for (int mode = 0; mode < 3; mode++) {
        assert_int_equal(load_scaled_child("2,2,2", mode, 30)->node_count, 2);
        assert_int_equal(load_scaled_child("2,3,1", mode, 0)->node_count, 2);
        assert_int_equal(load_scaled_child("2,3,1", mode, 30)->node_count, mode == 1 ? 2 : 3);
    }
}

TEST(an_fbx_node_ignores_its_parents_scale_while_that_moves)
{
    const kiln_scene *scene = load_text(fbx_document(
        FBX_TAKE_LINKS "3>1;10>91;10>1:Lcl Scaling;11>10:d|X", fbx_model(1, "parent", ""),
        fbx_model(3, "heir", "InheritType=2;Lcl Translation=1,0,0;Lcl Rotation=0,0,90"),
        fbx_take(0, 1), fbx_curve(10, (fbx_keys){.seconds = "0,1", .values = "1,3"})));
    expect_numbers(pose_at(scene, 0, 0.5)->world[node_named(scene, "heir")].m, 0, 1, 0, 0, -1, 0, 0,
                   0, 0, 0, 1, 0, 2, 0, 0);
}

static const kiln_scene *load_in_space(const char *settings)
{
    return load_text(fbx_with_settings(
        fbx_document("2>1", fbx_model(1, "n", "Lcl Translation=10,20,30"), fbx_triangle("")),
        settings));
}

TEST(fbx_units_and_axes_are_baked_in_with_no_root_added)
{
    const kiln_scene *scene =
        load_in_space("UnitScaleFactor=10;UpAxis=2;FrontAxis=1;FrontAxisSign=-1");
    assert_int_equal(scene->node_count, 1);
    assert_int_equal(scene->source_space.up, KILN_AXIS_Z);
    expect_numbers(scene->nodes[0].transform.scale, 1, 1, 1);
    expect_bounds(shape_at_rest(scene), 1, 3, -2.1, 1.1, 3, -2);
}

TEST(a_left_handed_fbx_file_keeps_its_front_faces)
{
    shape whole = shape_at_rest(load_in_space("CoordAxisSign=-1"));
    expect_bounds(whole, -11, 20, 30, -10, 21, 30);
    expect_facing(whole, 0, 0, 1);
}

TEST(invalid_fbx_axes_fall_back_to_centimetres_with_y_up)
{
    const kiln_scene *scene = load_in_space("UpAxis=0");
    expect_warning(scene, KILN_WARNING_REPAIRED, "axes");
    expect_bounds(shape_at_rest(scene), 0.1, 0.2, 0.3, 0.11, 0.21, 0.3);
}

TEST(an_invisible_fbx_model_is_kept_and_marked)
{
    const kiln_scene *scene = load_text(
        fbx_document("", fbx_model(1, "ghost", "Visibility=0"), fbx_model(3, "seen", "")));
    assert_true(scene->nodes[node_named(scene, "ghost")].hidden);
    assert_false(scene->nodes[node_named(scene, "seen")].hidden);
}

static bool hides_prop(const char *bone, const char *prop)
{
    const char *document = fbx_document("2>1;1>3;3>4", fbx_model(1, "prop", prop), fbx_triangle(""),
                                        fbx_model(3, "hand", ""), fbx_model(4, "arm", bone));
    kiln_pose *pose =
        kiln_pose_create(load_text(replaced(document, "Inherits", "Visibility Inheritance")));
    bool is_shown = kiln_pose_bounds(pose, (double[3]){0}, (double[3]){0});
    kiln_pose_free(pose);
    return !is_shown;
}

TEST(a_hidden_fbx_bone_hides_only_the_props_that_inherit_it)
{
    assert_true(hides_prop("Visibility=0", "Inherits=1"));
    assert_false(hides_prop("Visibility=0", "Inherits=0"));
    assert_false(hides_prop("Show=0", "Inherits=1"));
}

static const char *camera_or_light_document(const char *type, const char *properties,
                                            const char *links)
{
    return fbx_document(text_of("2>1;%s", links), fbx_object("Model", 1, "n", type, "", ""),
                        fbx_object("NodeAttribute", 2, "", type, properties, ""),
                        fbx_model(3, "other", "Lcl Translation=0,0,7"));
}

static const kiln_camera *load_camera(const char *properties)
{
    const kiln_scene *scene = load_text(camera_or_light_document(
        "Camera", text_of("AspectWidth=400;AspectHeight=200;%s", properties), ""));
    assert_int_equal(scene->camera_count, 1);
    return scene->cameras;
}

static const kiln_light *load_light(const char *properties)
{
    const kiln_scene *scene = load_text(camera_or_light_document("Light", properties, ""));
    assert_int_equal(scene->light_count, 1);
    return scene->lights;
}

/* The world-space Y and Z axes of the first camera or light, four numbers apart. */
static const double *axes_of_camera_or_light(const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].camera != KILN_NONE || scene->nodes[i].light != KILN_NONE) {
            return pose_at(scene, KILN_NONE, 0)->world[i].m + 4;
        }
    }
    fail_with("there is no camera or light");
}

TEST(an_fbx_camera_looks_along_x_and_a_light_shines_down)
{
    const kiln_scene *scene = load_text(camera_or_light_document("Camera", "", ""));
    assert_int_equal(scene->node_count, 2);
    expect_numbers(axes_of_camera_or_light(scene), 0, 1, 0, 0, -1, 0, 0);
    expect_numbers(
        axes_of_camera_or_light(load_text(camera_or_light_document("Light", "", ""))) + 4, 0, 1, 0);
}

TEST(the_children_of_an_fbx_camera_do_not_get_its_axis_correction)
{
    const kiln_scene *scene = load_text(camera_or_light_document("Camera", "", "3>1"));
    expect_numbers(axes_of_camera_or_light(scene), 0, 1, 0, 0, -1, 0, 0);
    expect_numbers(world_at_rest(scene, "other") + 12, 0, 0, 7);
}

TEST(an_fbx_camera_with_a_target_looks_at_it)
{
    const kiln_scene *scene =
        load_text(camera_or_light_document("Camera", "", "3>1:LookAtProperty"));
    expect_numbers(axes_of_camera_or_light(scene), 0, 1, 0, 0, 0, 0, -1);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "target");
}

TEST(every_fbx_aperture_mode_gives_the_vertical_field_of_view)
{
    expect_near(load_camera("ApertureMode=0;FieldOfViewX=80;FieldOfViewY=45")->vertical_fov,
                M_PI / 4);
    expect_near(load_camera("ApertureMode=1;FieldOfView=90")->vertical_fov, 2 * atan(0.5));
    expect_near(load_camera("ApertureMode=2;FieldOfView=60")->vertical_fov, M_PI / 3);
    expect_near(load_camera("ApertureMode=3;FilmHeight=1;FocalLength=12.7")->vertical_fov,
                M_PI / 2);
    expect_near(load_camera("ApertureMode=3;GateFit=2;FilmWidth=2;FocalLength=12.7")->vertical_fov,
                M_PI / 2);
}

TEST(an_orthographic_fbx_camera_has_its_size_and_planes)
{
    const kiln_camera *camera =
        load_camera("CameraProjectionType=1;OrthoZoom=2;NearPlane=0.5;FarPlane=80");
    assert_true(camera->orthographic);
    expect_near(camera->aspect, 2);
    expect_near(camera->half_height, 15); /* a zoom of 1 is 30 wide */
    expect_near(camera->near_plane, 0.5);
    expect_near(camera->far_plane, 80);
}

TEST(an_fbx_spot_has_its_colour_and_half_of_each_cone_angle)
{
    const kiln_light *light =
        load_light("LightType=2;Color=1,0.5,0;Intensity=250;InnerAngle=30;OuterAngle=90");
    assert_int_equal(light->kind, KILN_LIGHT_SPOT);
    expect_numbers(light->color, 1, 0.5, 0);
    expect_near(light->intensity, 2.5);
    expect_near(light->inner_angle, M_PI / 12);
    expect_near(light->outer_angle, M_PI / 4);
}

TEST(fbx_lights_keep_their_kind_or_get_a_warning)
{
    assert_int_equal(load_light("LightType=0")->kind, KILN_LIGHT_POINT);
    assert_int_equal(load_light("LightType=1")->kind, KILN_LIGHT_DIRECTIONAL);
    expect_warning(load_text(camera_or_light_document("Light", "LightType=3", "")),
                   KILN_WARNING_APPROXIMATED, "area");
}

TEST(an_fbx_light_takes_its_colour_from_no_template_but_a_lights)
{
    const char *document = fbx_with_section(
        camera_or_light_document("Light", "", ""),
        "Definitions: { ObjectType: 'NodeAttribute' { PropertyTemplate: 'FbxCamera' {"
        "Properties70: { P: 'Color','','','',0.8,0.8,0.8 } } } }");
    expect_numbers(load_text(document)->lights[0].color, 1, 1, 1);
    expect_numbers(load_text(replaced(document, "FbxCamera", "FbxLight"))->lights[0].color, 0.8,
                   0.8, 0.8);
}
