/* MD5 meshes and animations: their quirks, textures, clips and damage. */
#include "support/support.h"

#define HEADER "MD5Version 10\ncommandline \"\"\n"
#define TIP "\"tip\" 0 ( 0 0 2 ) ( 0 0 0 )\n"

/* With Y up, the corners are (0, 0, 0), (1, 0, 0) and, on the joint "tip", (0, 2, 0). */
#define BLOCK                                                                                      \
    "mesh {\nshader \"\"\nnumverts 3\n"                                                            \
    "vert 0 ( 0 0 ) 0 1\nvert 1 ( 1 0 ) 1 1\nvert 2 ( 0 0.25 ) 2 1\n"                              \
    "numtris 1\ntri 0 0 2 1\nnumweights 3\n"                                                       \
    "weight 0 0 1 ( 0 0 0 )\nweight 1 0 1 ( 1 0 0 )\nweight 2 1 1 ( 0 0 0 )\n}"

static const char MESH[] =
    HEADER "numJoints 2\nnumMeshes 1\njoints {\n\"root\" -1 ( 0 0 0 ) ( 0 0 0 )\n" TIP "}\n" BLOCK;

/* The tip rises from 2 to 5. */
static const char ANIM[] =
    HEADER "numFrames 2\nnumJoints 2\nframeRate 10\nnumAnimatedComponents 1\n"
           "hierarchy {\n\"root\" -1 0 0\n\"tip\" 0 4 0\n}\n"
           "bounds {\n( 0 0 0 ) ( 0 0 0 )\n( 0 0 0 ) ( 0 0 0 )\n}\n"
           "baseframe {\n( 0 0 0 ) ( 0 0 0 )\n( 0 0 9 ) ( 0 0 0 )\n}\n"
           "frame 0 { 2 }\nframe 1 { 5 }";

static kiln_scene *load_pair(const char *mesh, const char *anim)
{
    write_text("hero.md5anim", anim);
    return load_path(write_text("hero.md5mesh", mesh), NULL);
}

static const char *with_block(const char *block)
{
    return text_of("%s\n%s", replaced(MESH, "numMeshes 1", "numMeshes 2"), block);
}

static kiln_scene *load_with_shader(const char *shader)
{
    const char *mesh = replaced(MESH, "shader \"\"", text_of("shader \"%s\"", shader));
    return load_path(write_text("hero.md5mesh", mesh), NULL);
}

static uint32_t color_of_map(const kiln_scene *scene, kiln_map map)
{
    assert_int_equal(scene->material_count, 1);
    uint32_t index = scene->materials[0].maps[map].image;
    assert_true(index < scene->image_count);
    const kiln_image *image = &scene->images[index];
    return decode_png((blob){(const char *)image->data, image->size}).pixels[0];
}

TEST(md5_is_z_up_and_clockwise_with_uvs_from_the_top)
{
    kiln_scene *scene = load_text(MESH);
    const kiln_mesh *mesh = &scene->meshes[0];
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 2, 0);
    expect_facing(shape_at_rest(scene), 0, 0, 1);
    expect_numbers(mesh->normals, 0, 0, 1);
    expect_numbers(mesh->uvs[0] + 2 * vertex_at(mesh, 0, 2, 0), 0, 0.25);
    assert_int_equal(scene->material_count, 0);
    expect_no_warnings(scene);
    expect_bounds(shape_at_rest(load_text_with(MESH, &(kiln_load_opts){.keep_axes = true})), 0, 0,
                  0, 1, 0, 2);
}

TEST(md5_layout_and_comments_mean_nothing)
{
    const char *spellings[] = {
        replaced(MESH, "\n", " "),
        replaced(MESH, "\n", "\r\n\t"),
        replaced(MESH, "\n", "// } \"\n"),
        replaced(MESH, "\n", "/* {\n */"),
        replaced(replaced(MESH, " ( ", "("), " )", ")"),
        replaced(MESH, "( 0 0 0 )", "( -0.000000 0e0 .0 )"),
        replaced(MESH, "vert 1", "vert 7"),
        replaced(MESH, "shader", "name \"body\" shader"),
        text_of("\xEF\xBB\xBF// exported\n%s", MESH),
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        kiln_scene *scene = load_text(spellings[i]);
        expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 2, 0);
        expect_no_warnings(scene);
    }
}

TEST(md5_joints_are_in_model_space_and_take_the_negative_w)
{
    /* With w below 0, this rotates X by 90 degrees to the file's Y, which is our -Z. */
    const char *rotated =
        replaced(MESH, "-1 ( 0 0 0 ) ( 0 0 0 )", "-1 ( 0 0 0 ) ( 0 0 -0.7071068 )");
    kiln_scene *scene = load_text(replaced(rotated, "( 0 0 2 )", "( 3 0 2 )"));
    expect_bounds(shape_at_rest(scene), 0, 0, -1, 3, 2, 0);
    expect_numbers(scene->nodes[node_named(scene, "tip")].transform.translation, 0, 2, 3);
}

TEST(an_md5_quaternion_may_be_a_little_too_long)
{
    const char *text = replaced(MESH, "-1 ( 0 0 0 ) ( 0 0 0 )", "-1 ( 0 0 0 ) ( 0 0 1.0000006 )");
    expect_bounds(shape_at_rest(load_text(text)), -1, 0, 0, 0, 2, 0);
}

TEST(md5_may_have_several_roots)
{
    kiln_scene *scene = load_pair(replaced(MESH, "\"tip\" 0", "\"tip\" -1"),
                                  replaced(ANIM, "\"tip\" 0", "\"tip\" -1"));
    assert_int_equal(scene->nodes[node_named(scene, "tip")].parent, KILN_NONE);
    expect_bounds(shape_at(scene, 0, 0.1), 0, 0, 0, 1, 5, 0);
}

TEST(empty_md5_meshes_are_skipped)
{
    kiln_scene *scene =
        load_text(with_block("mesh { shader \"lost\" numverts 0 numtris 0 numweights 0 }"));
    assert_int_equal(shape_at_rest(scene).count, 1);
    expect_no_warnings(scene);
}

TEST(an_md5_mesh_whose_only_triangle_has_no_area_keeps_its_joints)
{
    kiln_scene *scene = load_text(replaced(MESH, "tri 0 0 2 1", "tri 0 1 1 1"));
    expect_numbers(scene->nodes[node_named(scene, "tip")].transform.translation, 0, 2, 0);
    expect_near(shape_at_rest(scene).area, 0);
}

TEST(md5_indices_are_local_to_their_mesh)
{
    shape whole = shape_at_rest(load_text(with_block(replaced(BLOCK, "( 1 0 0 )", "( -3 0 0 )"))));
    expect_bounds(whole, -3, 0, 0, 1, 2, 0);
    expect_near(whole.area, 4);
}

TEST(md5_normals_are_smooth_across_a_uv_seam)
{
    /* Two equal faces at a right angle, each with its own copy of the edge between them. */
    kiln_scene *scene = load_text(
        HEADER "numJoints 1 numMeshes 1 joints { \"root\" -1 (0 0 0) (0 0 0) } mesh { shader \"\" "
               "numverts 6 vert 0 (0 0) 0 1 vert 1 (1 0) 1 1 vert 2 (0 1) 2 1 "
               "vert 3 (5 5) 3 1 vert 4 (6 5) 4 1 vert 5 (5 6) 5 1 "
               "numtris 2 tri 0 0 2 1 tri 1 3 5 4 numweights 6 "
               "weight 0 0 1 (0 0 0) weight 1 0 1 (1 0 0) weight 2 0 1 (0 0 1) "
               "weight 3 0 1 (0 0 0) weight 4 0 1 (0 0 1) weight 5 0 1 (0 -1 0) }");
    const kiln_mesh *mesh = &scene->meshes[0];
    assert_int_equal(mesh->vertex_count, 6);
    expect_numbers(mesh->normals + 3 * vertex_at(mesh, 0, 1, 0), sqrt(0.5), 0, sqrt(0.5));
}

TEST(md5_biases_are_not_normalised_for_the_position)
{
    kiln_scene *scene = load_text(replaced(MESH, "weight 2 1 1", "weight 2 1 0.5"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 1, 0);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "do not meet");
    expect_no_warnings(load_text(replaced(MESH, "weight 2 1 1", "weight 2 1 0.999999")));
}

TEST(unknown_md5_keywords_are_left_out_with_a_warning)
{
    kiln_scene *scene =
        load_text(replaced(MESH, "numMeshes", "hitboxes 2 { box { ( 1 2 3 ) } }\nnumMeshes"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 2, 0);
    expect_warning(scene, KILN_WARNING_DROPPED, ":4: the keyword \"hitboxes\"");
}

TEST(an_md5_shader_leads_to_its_texture)
{
    static const char *const shaders[] = {"art/skin", "art\\skin", "art/skin.png", "art/skin.tga",
                                          "models/monsters/art/SKIN"};
    write_blob("art/skin.png", png_of_color(RED));
    write_blob("hero.png", png_of_color(GREEN));
    for (size_t i = 0; i < COUNT_OF(shaders); i++) {
        kiln_scene *scene = load_with_shader(shaders[i]);
        assert_int_equal(color_of_map(scene, KILN_MAP_BASE_COLOR), RED);
        assert_string_equal(scene->materials[0].name, shaders[i]);
        assert_int_equal(scene->materials[0].maps[KILN_MAP_BASE_COLOR].wrap[0], KILN_WRAP_REPEAT);
    }
}

TEST(md5_textures_may_have_the_suffixes_of_the_game)
{
    write_blob("skin_d.png", png_of_color(RED));
    write_blob("skin_local.png", png_of_color(BLUE));
    assert_int_equal(color_of_map(load_with_shader("skin"), KILN_MAP_BASE_COLOR), RED);
    assert_int_equal(color_of_map(load_with_shader("skin"), KILN_MAP_NORMAL), BLUE);
}

TEST(an_md5_texture_is_otherwise_named_after_the_mesh_file)
{
    expect_warning(load_with_shader("skin"), KILN_WARNING_MISSING_FILE, "\"skin\"");
    write_blob("hero.png", png_of_color(GREEN));
    assert_int_equal(color_of_map(load_with_shader("skin"), KILN_MAP_BASE_COLOR), GREEN);
    assert_int_equal(color_of_map(load_with_shader(""), KILN_MAP_BASE_COLOR), GREEN);
}

TEST(md5_clips_play_at_their_own_frame_rate)
{
    static const double rates[] = {1, 24, 29.97, 60};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        kiln_scene *scene =
            load_pair(MESH, replaced(ANIM, "frameRate 10", text_of("frameRate %g", rates[i])));
        expect_near(kiln_clip_duration(&scene->clips[0]), 1 / rates[i]);
        expect_bounds(shape_at(scene, 0, 0.5 / rates[i]), 0, 0, 0, 1, 3.5, 0);
    }
}

TEST(md5_rotations_take_the_shorter_arc)
{
    /* From 170 to 190 degrees about the up axis, where the stored sign flips. */
    const char *anim = replaced(ANIM, "-1 0 0\n\"tip\" 0 4 0", "-1 32 0\n\"tip\" 0 0 0");
    anim = replaced(replaced(anim, "{ 2 }", "{ -0.9961947 }"), "{ 5 }", "{ 0.9961947 }");
    kiln_scene *scene = load_pair(MESH, anim);
    expect_bounds(shape_at(scene, 0, 0.05), -1, 0, 0, 0, 9, 0);
    const float *keys = scene->clips[0].tracks[1].values;
    assert_true(keys[1] * keys[5] > 0.9F);
}

TEST(an_md5_clip_may_have_one_frame_or_no_components)
{
    kiln_scene *pose = load_pair(
        MESH, replaced(replaced(ANIM, "numFrames 2", "numFrames 1"), "frame 1 { 5 }", ""));
    expect_near(kiln_clip_duration(&pose->clips[0]), 0);
    expect_bounds(shape_at(pose, 0, 1), 0, 0, 0, 1, 2, 0);

    const char *anim = replaced(replaced(ANIM, "Components 1", "Components 0"), "0 4 0", "0 0 0");
    kiln_scene *still = load_pair(MESH, replaced(replaced(anim, "{ 2 }", "{}"), "{ 5 }", "{}"));
    expect_near(kiln_clip_duration(&still->clips[0]), 0.1);
    expect_bounds(shape_at(still, 0, 0.05), 0, 0, 0, 1, 9, 0);
    expect_bounds(shape_at_rest(still), 0, 0, 0, 1, 2, 0);
}

TEST(md5_joint_names_match_in_an_old_encoding)
{
    kiln_scene *scene =
        load_pair(replaced(MESH, "tip", "t\xEAte"), replaced(ANIM, "tip", "t\xEAte"));
    assert_int_equal(node_named(scene, "t\xC3\xAAte"), 1);
    expect_bounds(shape_at(scene, 0, 0.1), 0, 0, 0, 1, 5, 0);
}

TEST(a_lone_md5_animation_gives_its_skeleton)
{
    kiln_scene *scene = load_path(write_text("wave.md5anim", ANIM), NULL);
    assert_int_equal(scene->node_count, 2);
    assert_string_equal(scene->clips[0].name, "wave");
    expect_numbers(pose_at(scene, 0, 0.1)->world[node_named(scene, "tip")].m + 12, 0, 5, 0);
}

TEST(a_lone_md5_mesh_picks_up_its_animation_in_any_letter_case)
{
    write_text("art/HERO.MD5ANIM", ANIM);
    write_text("art/other.md5anim", ANIM);
    kiln_scene *scene = load_path(write_text("art/hero.md5mesh", MESH), NULL);
    assert_int_equal(scene->clip_count, 1);
    assert_int_equal(scene->file_count, 2);
    expect_bounds(shape_at(scene, 0, 0.1), 0, 0, 0, 1, 5, 0);
}

TEST(md5_animations_that_are_named_replace_the_one_of_the_mesh)
{
    write_text("hero.md5anim", ANIM);
    write_text("grow.md5anim", replaced(ANIM, "{ 5 }", "{ 7 }"));
    write_text("duck.md5anim", replaced(replaced(ANIM, "{ 5 }", "{ 1 }"), "Rate 10", "Rate 2"));
    expect_success(run_meshkiln("convert", write_text("hero.md5mesh", MESH), "grow.md5anim",
                                "duck.md5anim", "-o", "hero.glb"));
    glb file = parse_glb(read_blob("hero.glb"));
    assert_int_equal(length_at(file.json, "animations"), 2);
    assert_string_equal(string_at(file.json, "animations/0/name"), "grow");
    assert_string_equal(string_at(file.json, "animations/1/name"), "duck");
    kiln_scene *scene = load_path("hero.glb", NULL);
    expect_bounds(shape_at(scene, 0, 0.1), 0, 0, 0, 1, 7, 0);
    expect_bounds(shape_at(scene, 1, 0.25), 0, 0, 0, 1, 1.5, 0);
}

TEST(an_md5_animation_of_another_skeleton_is_refused_by_its_own_name)
{
    write_text("hero.md5anim", replaced(ANIM, "tip", "tail"));
    expect_error(refusal_of_path(write_text("hero.md5mesh", MESH), NULL), KILN_ERROR_MALFORMED,
                 "hero.md5anim:9: joint 1, \"tail\"");
}

TEST(wrong_md5_counts_and_indices_are_refused)
{
    static const struct {
        const char *text, *old, *replacement, *words;
    } faults[] = {
        {MESH, "\"tip\" 0", "\"tip\" 1", ":7: a joint's parent is 1"},
        {MESH, "numJoints 2", "numJoints 3", "declares 3"},
        {MESH, "numverts 3", "numverts 4", "expected \"vert\""},
        {MESH, "numverts 3", "numverts -1", "numverts is -1"},
        {MESH, ") 2 1", ") 2 0", "weight count is 0"},
        {MESH, ") 2 1", ") 2147483646 2147483646", "the mesh has only 3"},
        {MESH, "tri 0 0 2 1", "tri 0 0 3 1", "vertex index is 3"},
        {MESH, "weight 2 1", "weight 2 2", "joint index is 2"},
        {MESH, "0.25", "1e39", "a finite number"},
        {ANIM, "0 4 0", "0 64 0", "flags is 64"},
        {ANIM, "0 4 0", "0 4 1", "first component is 1"},
        {ANIM, "0 4 0", "0 7 0", "animates 3 components, but a frame has only 1"},
        {ANIM, "frame 1", "frame 2", "number is 2"},
        {ANIM, "{ 2 }", "{ }", "a finite number"},
        {ANIM, "{ 2 }", "{ 2 3 }", "expected \"}\""},
        {ANIM, "frameRate 10", "frameRate 0", "frame rate"},
        {ANIM, "frameRate 10", "", "frameRate"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(
            refusal_of_text(replaced(faults[i].text, faults[i].old, faults[i].replacement)),
            KILN_ERROR_MALFORMED, faults[i].words);
    }
    expect_error(refusal_of_text(replaced(MESH, "Version 10", "Version 6")), KILN_ERROR_FORMAT,
                 "version 6");
    expect_error(refusal_of_text(replaced(MESH, "numverts 3", "numverts 2000000000")),
                 KILN_ERROR_TRUNCATED, "bytes remain");
}

TEST(md5_files_cut_at_any_byte_are_called_cut_short)
{
    const char *texts[] = {MESH, ANIM, replaced(ANIM, "Rate 10", "Rate 0.5"),
                           replaced(MESH, ") 2 1", ") 2 01")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        for (size_t size = strlen("MD5Version"); size < strlen(texts[i]); size++) {
            const kiln_error *err =
                refusal_of_blob(((blob){texts[i], size}), &(kiln_load_opts){.name = "cut"});
            expect_error(err, KILN_ERROR_TRUNCATED, "cut:");
        }
    }
}
