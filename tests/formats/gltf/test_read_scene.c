/* Reading glTF: nodes, skins, morphs, clips, cameras and lights. */
#include "support/gltf.h"
#include "support/support.h"

#define CHANNEL(path) "{'sampler':0,'target':{'node':0,'path':'" path "'}}"

static kiln_scene *load_members(const char *members)
{
    return load_text(gltf_text(gltf_start(), members));
}

static shape placed_by(const char *transform)
{
    return shape_at_rest(
        load_members(text_of("'nodes':[{'mesh':0,%s}]," GLTF_MESH(GLTF_CORNERS), transform)));
}

TEST(a_gltf_node_scales_then_rotates_then_translates)
{
    expect_bounds(placed_by("'scale':[2,3,1],'rotation':[0,0,0.7071,0.7071],'translation':[5,6,7]"),
                  2, 6, 7, 5, 8, 7);
}

TEST(gltf_matrices_may_rotate_mirror_shear_or_flatten)
{
    expect_bounds(placed_by("'matrix':[0,2,0,0, -3,0,0,0, 0,0,1,0, 5,6,7,1]"), 2, 6, 7, 5, 8, 7);
    expect_bounds(placed_by("'matrix':[-2,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]"), -2, 0, 0, 0, 1, 0);
    expect_bounds(placed_by("'matrix':[1,0,0,0, 3,1,0,0, 0,0,1,0, 0,0,4,1]"), 0, 0, 4, 3, 1, 4);
    expect_bounds(placed_by("'matrix':[0,2,0,0, -3,0,0,0, 0,0,0,0, 0,0,0,1]"), -3, 0, 0, 0, 2, 0);
    expect_bounds(placed_by("'matrix':[0,0,0,0, 0,0,0,0, 0,0,0,0, 1,2,3,1]"), 1, 2, 3, 1, 2, 3);
}

TEST(gltf_children_may_come_first_and_share_a_mesh)
{
    kiln_scene *scene = load_members(
        "'scenes':[{'nodes':[1]}],'nodes':[{'name':'leaf','mesh':0,'translation':[2,0,0]},"
        "{'name':'top','mesh':0,'scale':[2,2,2],'children':[0]}]," GLTF_MESH(GLTF_CORNERS));
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(scene->nodes[node_named(scene, "leaf")].parent, node_named(scene, "top"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 6, 2, 0);
}

TEST(a_default_gltf_scene_that_is_not_there_is_reported)
{
    kiln_scene *scene = load_members("'scene':3,'scenes':[{'nodes':[0]}]," GLTF_TRIANGLE);
    assert_int_equal(shape_at_rest(scene).count, 1);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "default scene");
}

TEST(a_gltf_without_nodes_shows_its_meshes)
{
    expect_bounds(shape_at_rest(load_members(GLTF_MESH(GLTF_CORNERS))), 0, 0, 0, 1, 1, 0);
}

/* The corners follow the first joint, the second, and both equally. */
static const char *skinned(const char *skin)
{
    gltf_draft *draft = gltf_start();
    gltf_add(draft, AS_UBYTE, "VEC4", "", 0, 0, 0, 0, 1, 0, 0, 0, 0, 200, 0, 0);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0, 0, 0);
    gltf_add(draft, AS_USHORT, "VEC4", "", 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0);
    gltf_add_floats(draft, "VEC4", 0, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 0, 0);
    gltf_add_floats(draft, "MAT4", 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1,
                    0, 0, 0, 0, 1, 0, -1, 0, 0, 1);
    return gltf_text(
        draft, text_of("'scenes':[{'nodes':[0]}],'skins':[{%s}],"
                       "'nodes':[{'name':'n','mesh':0,'skin':0,'translation':[50,0,0]},"
                       "{'translation':[3,0,0]},{'translation':[0,0,4],'children':[1]}]," GLTF_MESH(
                           "'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':3,"
                           "'WEIGHTS_1':4}"),
                       skin));
}

static void expect_skinned_xs(const char *skin, double first, double second, double third)
{
    const placed_triangle *triangle = shape_at_rest(load_text(skinned(skin))).triangles;
    expect_numbers(triangle->corners[0], first, 0, 4);
    expect_numbers(triangle->corners[1], second, 0, 4);
    expect_numbers(triangle->corners[2], third, 1, 4);
}

TEST(a_gltf_skin_places_its_mesh_by_all_sets_of_weights)
{
    expect_skinned_xs("'joints':[2,1],'inverseBindMatrices':5", 0, 3, 1);
    expect_skinned_xs("'joints':[2,1]", 0, 4, 1.5);
}

TEST(a_gltf_skin_may_list_a_joint_twice)
{
    expect_skinned_xs("'joints':[1,1],'inverseBindMatrices':5", 3, 3, 2.5);
}

TEST(a_gltf_skin_needs_its_joints_and_their_matrices)
{
    expect_error(refusal_of_text(skinned("'joints':[2]")), KILN_ERROR_MALFORMED, "joint");
    expect_error(refusal_of_text(skinned("'joints':[]")), KILN_ERROR_MALFORMED, "joint");
    expect_error(refusal_of_text(skinned("'joints':[2,3]")), KILN_ERROR_MALFORMED, "index 3");
    expect_error(refusal_of_text(skinned("'joints':[0,1,2],'inverseBindMatrices':5")),
                 KILN_ERROR_MALFORMED, "only 2 inverse bind matrices");
}

TEST(a_skinned_gltf_node_that_only_another_skin_brings_in_gets_its_skin)
{
    const char *text = replaced(skinned("'joints':[2,1]"), "\"nodes\":[0]", "\"nodes\":[3]");
    text = replaced(text, "\"children\":[1]}", "\"children\":[1,0]},{\"mesh\":0,\"skin\":0}");
    kiln_scene *scene = load_text(text);
    assert_int_equal(scene->nodes[node_named(scene, "n")].skin, 0);
    expect_bounds(shape_at_rest(scene), 0, 0, 4, 4, 1, 4);
}

/* One morph moves the second corner 2 along X, and the other the third 4 along Y. */
static kiln_scene *load_morphed(const char *members)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 2, 0, 0, 0, 0, 0);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 0, 0, 0, 0, 4, 0);
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add(draft, AS_UBYTE, "SCALAR", ",'normalized':true", 0, 255, 255, 0);
    gltf_add_floats(draft, "SCALAR", 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0);
    return load_text(gltf_text(
        draft,
        text_of("'meshes':[{'weights':[0.5,0],'extras':{'targetNames':['wide','tall']},"
                "'primitives':[{" GLTF_CORNERS ",'targets':[{'POSITION':1},{'POSITION':2}]}]}],%s",
                members)));
}

TEST(gltf_morphs_rest_at_the_weights_of_the_node_or_else_the_mesh)
{
    kiln_scene *scene = load_morphed("'nodes':[{'mesh':0}]");
    assert_string_equal(scene->meshes[0].morphs[1].name, "tall");
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 2, 1, 0);
    expect_no_warnings(scene);
    expect_bounds(shape_at_rest(load_morphed("'nodes':[{'mesh':0,'weights':[0,1]}]")), 0, 0, 0, 1,
                  5, 0);
}

TEST(gltf_nodes_that_disagree_on_morph_weights_are_reported)
{
    expect_warning(load_morphed("'nodes':[{'mesh':0},{'mesh':0,'weights':[0,1]}]"),
                   KILN_WARNING_APPROXIMATED, "nodes[1]");
    expect_warning(load_morphed("'nodes':[{'mesh':0,'weights':[0,1]},{'mesh':0}]"),
                   KILN_WARNING_APPROXIMATED, "nodes[1]");
}

TEST(gltf_morph_weights_are_animated)
{
    static const char *const samplers[] = {"'output':4",
                                           "'output':5,'interpolation':'CUBICSPLINE'"};
    static const double progress[] = {0.25, 0.15625};
    for (size_t i = 0; i < COUNT_OF(samplers); i++) {
        kiln_scene *scene =
            load_morphed(text_of("'nodes':[{'mesh':0}],'animations':[{'samplers':[{'input':3,%s}],"
                                 "'channels':[" CHANNEL("weights") "]}]",
                                 samplers[i]));
        const float *weights = pose_at(scene, 0, 0.25)->morph_weights[0];
        expect_within(weights[0], progress[i], 1e-3);
        expect_within(weights[1], 1 - progress[i], 1e-3);
    }
}

/* Accessor 1 has the times, and accessor 2 the values. */
static const char *animated(const gltf_draft *draft, const char *interpolation,
                            const char *channels)
{
    return gltf_text(draft, text_of(GLTF_TRIANGLE ",'animations':[{'name':'go','channels':[%s],"
                                                  "'samplers':[{'input':1,'output':2,"
                                                  "'interpolation':'%s'}]}]",
                                    channels, interpolation));
}

static gltf_draft *sliding(double start, double middle, double end)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", start, middle, end);
    gltf_add_floats(draft, "VEC3", 2, 0, 0, 6, 0, 0, 7, 0, 0);
    return draft;
}

static double x_at(const kiln_scene *scene, double seconds)
{
    return pose_at(scene, 0, seconds)->local[0].translation[0];
}

TEST(linear_and_step_gltf_keys_keep_their_times)
{
    kiln_scene *linear = load_text(animated(sliding(1, 3, 4), "LINEAR", CHANNEL("translation")));
    assert_string_equal(linear->clips[0].name, "go");
    expect_near(kiln_clip_duration(&linear->clips[0]), 4);
    expect_near(x_at(linear, 0), 2);
    expect_near(x_at(linear, 1.5), 3);
    kiln_scene *step = load_text(animated(sliding(1, 3, 4), "STEP", CHANNEL("translation")));
    expect_near(x_at(step, 2.99), 2);
    expect_near(x_at(step, 3), 6);
}

TEST(a_gltf_spline_follows_its_tangents)
{
    /* Over 2 s from 0 to 8, with slopes of 0 and 12: the cube of the time. */
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 2);
    gltf_add_floats(draft, "VEC3", 99, 0, 0, 0, 0, 0, 0, 0, 0, 12, 0, 0, 8, 0, 0, 99, 0, 0);
    kiln_scene *scene = load_text(animated(draft, "CUBICSPLINE", CHANNEL("translation")));
    for (int i = 0; i <= 14; i++) {
        expect_within(x_at(scene, i / 7.0), pow(i / 7.0, 3), 1e-3);
    }
    expect_no_warnings(scene);
}

TEST(gltf_rotations_may_be_quantised_or_splines)
{
    gltf_draft *bytes = gltf_start();
    gltf_add_floats(bytes, "SCALAR", 0, 1);
    gltf_add(bytes, AS_BYTE, "VEC4", ",'normalized':true", 0, 0, 0, 127, 0, 0, 90, 90);
    gltf_draft *spline = gltf_start();
    gltf_add_floats(spline, "SCALAR", 0, 1);
    gltf_add_floats(spline, "VEC4", 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, sqrt(0.5),
                    sqrt(0.5), 0, 0, 0, 0);
    const char *texts[] = {animated(bytes, "LINEAR", CHANNEL("rotation")),
                           animated(spline, "CUBICSPLINE", CHANNEL("rotation"))};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        expect_bounds(shape_at(load_text(texts[i]), 0, 0.5), -sqrt(0.5), 0, 0, sqrt(0.5), sqrt(0.5),
                      0);
    }
}

TEST(a_repeated_gltf_time_is_a_jump_and_a_falling_one_an_error)
{
    kiln_scene *scene = load_text(animated(sliding(-1e-6, 1, 1), "LINEAR", CHANNEL("translation")));
    expect_near(x_at(scene, 0.5), 4);
    expect_near(x_at(scene, 1.001), 7);
    expect_error(refusal_of_text(animated(sliding(0, 2, 1), "LINEAR", CHANNEL("translation"))),
                 KILN_ERROR_MALFORMED, "key 2");
    expect_error(refusal_of_text(animated(sliding(0, 1, 2), "CUBICSPLINE", CHANNEL("scale"))),
                 KILN_ERROR_MALFORMED, "3 keys need 9");
}

TEST(a_second_gltf_channel_for_one_property_is_left_out)
{
    kiln_scene *scene =
        load_text(animated(sliding(0, 1, 2), "LINEAR",
                           CHANNEL("translation") "," CHANNEL("scale") "," CHANNEL("translation")));
    assert_int_equal(scene->clips[0].track_count, 2);
    expect_near(x_at(scene, 0.5), 4);
    expect_warning(scene, KILN_WARNING_DROPPED, "translation of \"n\" twice");
}

TEST(gltf_cameras_keep_their_views)
{
    kiln_scene *scene = load_members(
        "'nodes':[{'camera':0},{'camera':1},{'camera':2}],'cameras':["
        "{'type':'perspective','perspective':{'yfov':0.7,'aspectRatio':1.5,'znear':0.5,'zfar':40}},"
        "{'type':'orthographic','orthographic':{'xmag':6,'ymag':3,'znear':0,'zfar':0.05}},"
        "{'type':'perspective','perspective':{'yfov':1,'znear':1}}]");
    const kiln_camera *cameras = scene->cameras;
    const float numbers[] = {cameras[0].vertical_fov, cameras[0].aspect,      cameras[0].near_plane,
                             cameras[0].far_plane,    cameras[1].half_height, cameras[1].aspect,
                             cameras[1].near_plane,   cameras[1].far_plane,   cameras[2].aspect};
    expect_numbers(numbers, 0.7, 1.5, 0.5, 40, 3, 2, 0, 0.05, 0);
    assert_true(!cameras[0].orthographic && cameras[1].orthographic &&
                cameras[2].far_plane >= 1e9F);
}

TEST(gltf_lights_keep_their_kind_colour_and_cone)
{
    kiln_scene *scene =
        load_members("'nodes':[{'extensions':{'KHR_lights_punctual':{'light':1}}},"
                     "{'extensions':{'KHR_lights_punctual':{'light':0}}}],"
                     "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'},"
                     "{'type':'spot','color':[1,0.5,0],'intensity':20,'range':9,"
                     "'spot':{'innerConeAngle':0.2,'outerConeAngle':0.6}}]}}");
    const kiln_light *spot = &scene->lights[scene->nodes[0].light];
    const kiln_light *sun = &scene->lights[scene->nodes[1].light];
    assert_int_equal(spot->kind, KILN_LIGHT_SPOT);
    assert_int_equal(sun->kind, KILN_LIGHT_DIRECTIONAL);
    expect_numbers(spot->color, 1, 0.5, 0);
    const float numbers[] = {spot->intensity, spot->inner_angle, spot->outer_angle, sun->intensity};
    expect_numbers(numbers, 20, 0.2, 0.6, 1);
    expect_near(spot->range, 9);
}

TEST(a_gltf_clip_with_keys_before_zero_is_moved_as_a_whole)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 1, 2);
    gltf_add_floats(draft, "SCALAR", -0.5, -0.25, 1);
    const kiln_scene *scene = load_text(gltf_text(
        draft,
        "'nodes':[{}],'animations':[{'samplers':[{'input':1,'output':0},{'input':2,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}},"
        "{'sampler':1,'target':{'node':0,'path':'scale'}}]},{'samplers':[{'input':1,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]"));
    expect_numbers(scene->clips[0].tracks[0].times, 0.5, 1.5, 2.5);
    expect_numbers(scene->clips[0].tracks[1].times, 0, 0.25, 1.5);
    expect_numbers(scene->clips[1].tracks[0].times, 0, 1, 2);
    expect_warning(scene, KILN_WARNING_REPAIRED, "animations[0] has keys before 0 s");
}
