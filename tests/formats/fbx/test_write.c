/* Writing FBX, checked through our own reader. */
#include "support/fbx.h"
#include "support/support.h"

static const kiln_scene *through_fbx(const kiln_scene *scene)
{
    save_scene(scene, "a.fbx");
    return load_path("a.fbx", NULL);
}

static void expect_same_pose(const kiln_scene *a, const kiln_scene *b, uint32_t clip, double time)
{
    shape first = shape_at(a, clip, time);
    shape second = shape_at(b, clip, time);
    assert_int_equal(first.count, second.count);
    for (size_t i = 0; i < 6; i++) {
        expect_within(second.bounds[i], first.bounds[i], 5e-3);
    }
    expect_within(second.area, first.area, 5e-3);
}

TEST(instances_skins_and_clips_survive_fbx)
{
    static const char *const names[] = {"md5_five_weights.md5mesh", "md5_root_motion.md5mesh",
                                        "dae_inches_z_up.dae", "obj_material_switches.obj"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const kiln_scene *scene = load_case(names[i]);
        const kiln_scene *back = through_fbx(scene);
        assert_int_equal(back->clip_count, scene->clip_count);
        assert_int_equal(back->skin_count, scene->skin_count);
        expect_same_pose(scene, back, KILN_NONE, 0);
        for (size_t step = 0; scene->clip_count && step <= 7; step++) {
            expect_same_pose(scene, back, 0, kiln_clip_duration(scene->clips) * (double)step / 7);
        }
    }
    const kiln_scene *twice =
        through_fbx(load_text(dae_document("", "<node>" DAE_TRIANGLE "</node>" DAE_TRIANGLE_NODE)));
    assert_int_equal(twice->node_count, 2);
    assert_int_equal(twice->mesh_count, 1);
    expect_near(twice->source_space.metres_per_unit, 0.01);
    expect_numbers(twice->nodes[0].transform.scale, 1, 1, 1);
}

TEST(rotations_about_any_axis_and_through_gimbal_lock_keep_their_arc_in_fbx)
{
    static const char *const axes[] = {"1 0 0", "0 1 0", "0 0 1", "1 1 1", "0.01 1 0"};
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const char *spin = dae_animation(
            "a", (dae_keys){.target = "n/r.ANGLE", .times = "0.5 2", .values = "10 730"});
        const kiln_scene *scene = load_text(dae_document(
            spin, text_of("<node id='n'><rotate sid='r'>%s 0</rotate></node>", axes[i])));
        const kiln_scene *back = through_fbx(scene);
        for (size_t step = 0; step <= 37; step++) {
            const double *wanted = world_at(scene, "n", 2.0 * (double)step / 37);
            const double *found = world_at(back, "n", 2.0 * (double)step / 37);
            for (size_t k = 0; k < 12; k++) {
                expect_within(found[k], wanted[k], 5e-3);
            }
        }
    }
}

TEST(morphs_and_their_weights_survive_fbx)
{
    const char *libraries = text_of(
        "%s%s%s", dae_triangle("wide", "0 0 0 3 0 0 0 1 0"),
        dae_morph("NORMALIZED", "wide tri", "0.25 0"),
        dae_animation("a", (dae_keys){.target = "weights(0)", .times = "0 1", .values = "0 1"}));
    const kiln_scene *scene = load_text(dae_document(libraries, DAE_TRIANGLE_NODE));
    const kiln_scene *back = through_fbx(scene);
    assert_int_equal(back->meshes[0].morph_count, 2);
    assert_string_equal(back->meshes[0].morphs[0].name, "wide");
    expect_same_pose(scene, back, KILN_NONE, 0);
    expect_same_pose(scene, back, 0, 0.7);
}

/* From the length of the array "Vertices". */
static uint32_t control_point_count(const char *obj)
{
    save_scene(load_text(obj), "a.fbx");
    blob file = read_blob("a.fbx");
    const char *array = memmem(file.data, file.size, "Verticesd", 9);
    uint32_t count = 0;
    assert_non_null(array);
    memcpy(&count, array + 9, sizeof count);
    return count / 3;
}

TEST(fbx_joins_the_vertices_of_a_seam_but_not_those_of_a_two_sided_face)
{
    assert_int_equal(
        control_point_count(OBJ_CORNERS
                            "v 0 0 1\nvn 0 0 1\nvn 0 1 0\nf 1//1 2//1 3//1\nf 1//2 4//2 2//2\n"),
        4);
    assert_int_equal(control_point_count(
                         OBJ_CORNERS "vn 0 0 1\nvn 0 0 -1\nf 1//1 2//1 3//1\nf 3//2 2//2 1//2\n"),
                     6);
}

static kiln_scene *textured_scene(void)
{
    write_blob("red.png", png_of_color(RED));
    write_text(
        "in.mtl",
        "# meshkiln\nnewmtl m\nKd 0.2 0.2 0.2\nKe 2 1 0\nPr 0.3\nPm 0.6\nd 0.5\nPc 1\nmap_Kd -s 2 "
        "3 -o 0.25 0 red.png\nnorm -bm 0.4 red.png\nmap_Pr -imfchan g red.png\n");
    return load_path(write_text("in.obj", "mtllib in.mtl\nusemtl m\nvt 0.25 0.75\nv 0 0 0 0.5 1 "
                                          "0\nv 1 0 0 0.5 1 0\nv 0 1 0 0.5 1 0\nf 1/1 2/1 3/1\n"),
                     NULL);
}

TEST(materials_textures_uvs_and_colours_survive_fbx_or_get_a_warning)
{
    const kiln_scene *scene = textured_scene();
    expect_contains(save_scene(scene, "a.fbx"), "clearcoat");
    const kiln_scene *back = load_path("a.fbx", NULL);
    const kiln_material *material = material_named(back, "m");
    expect_no_warnings(back);
    expect_numbers(material->base_color, 0.2, 0.2, 0.2, 0.5);
    expect_numbers(material->emissive, 2, 1, 0);
    expect_near(material->roughness, 0.3);
    expect_near(material->metallic, 0.6);
    expect_numbers(material->maps[KILN_MAP_BASE_COLOR].scale, 2, 3);
    expect_numbers(material->maps[KILN_MAP_BASE_COLOR].offset, 0.25, -2);
    expect_near(material->maps[KILN_MAP_NORMAL].strength, 0.4);
    assert_int_equal(back->image_count, 2); /* the second is the green channel */
    expect_numbers(back->meshes[0].uvs[0], 0.25, 0.25);
    expect_numbers(back->meshes[0].colors, 0.214041, 1, 0, 1);
}

TEST(fbx_textures_may_be_files_beside_it)
{
    assert_true(kiln_save_file(textured_scene(), "b.fbx",
                               &(kiln_save_opts){.external_textures = true}, NULL));
    expect_same_bytes(read_blob("b_red.png"), read_blob("red.png"));
    expect_no_warnings(load_path("b.fbx", NULL));
    blob file = read_blob("b.fbx");
    assert_null(memmem(file.data, file.size, "IHDR", 4));
}

TEST(cameras_lights_visibility_and_extras_survive_fbx)
{
    kiln_scene *scene = load_text(fbx_document(
        FBX_TAKE_LINKS "2>1;4>3;5>3;6>91;7>6:d|X;6>5:Visibility",
        fbx_model(1, "camera", "Lcl Rotation=10,20,30;Visibility=0"),
        fbx_object("NodeAttribute", 2, "", "Camera", "FieldOfView=40;AspectWidth=3;AspectHeight=2",
                   ""),
        fbx_model(3, "light", "Lcl Rotation=30,0,0"),
        fbx_object("NodeAttribute", 4, "", "Light", "LightType=2;Intensity=250;OuterAngle=60", ""),
        fbx_model(5, "child", ""), fbx_take(0, 0),
        fbx_curve(6, (fbx_keys){.seconds = "0,1", .values = "1,0", .flags = FBX_KEY_STEP})));
    scene->nodes[0].metadata.extras =
        "{\"on\":true,\"n\":3,\"x\":0.1,\"v\":[1,2,3.5],\"o\":{\"a\":1},\"Show\":0}";
    const kiln_scene *back = through_fbx(scene);
    assert_string_equal(
        back->nodes[0].metadata.extras,
        "{\"on\":true,\"n\":3,\"x\":0.1,\"v\":[1,2,3.5],\"o\":\"{\\\"a\\\":1}\",\"user_Show\":0}");
    assert_true(back->nodes[0].hidden);
    expect_near(back->cameras[0].vertical_fov, scene->cameras[0].vertical_fov);
    expect_near(back->cameras[0].aspect, 1.5);
    expect_near(back->lights[0].intensity, 2.5);
    expect_near(back->lights[0].outer_angle, M_PI / 6);
    for (size_t i = 0; i < 12; i++) {
        expect_near(world_at_rest(back, "camera")[i], world_at_rest(scene, "camera")[i]);
    }
    expect_numbers(back->clips[0].pointer_tracks[0].values, 1, 0);
}

TEST(fbx_output_names_the_lines_that_it_leaves_out)
{
    expect_contains(save_scene(load_text(OBJ_CORNERS "f 1 2 3\nl 1 2\n"), "a.fbx"),
                    "lines or points");
    assert_int_equal(shape_at_rest(load_path("a.fbx", NULL)).count, 1);
}
