/* FBX files that real tools wrote. */
#include "support/support.h"

#define EMBER_FBX (PROJECT_FOLDER "/examples/ember/ember.fbx")

TEST(a_mixamo_skeleton_has_its_49_joints_and_no_helper_nodes)
{
    const kiln_scene *scene = load_path(corpus_path("mixamo/testMan.fbx"), NULL);
    assert_int_equal(scene->skin_count, 1);
    assert_int_equal(scene->skins[0].joint_count, 49);
    assert_int_equal(scene->node_count, 49 + 1); /* and the mesh */
}

TEST(the_textures_beside_kaykit_models_end_up_in_the_glb)
{
    static const char *const pairs[][2] = {{"sword_1handed", "knight"},
                                           {"crossbow_2handed", "rogue"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        glb file = glb_of(load_path(corpus_path(text_of("game/kaykit/%s.fbx", pairs[i][0])), NULL));
        expect_same_bytes(
            read_texture(file, "materials/0/pbrMetallicRoughness/baseColorTexture/index"),
            read_blob(corpus_path(text_of("game/kaykit/%s_texture.png", pairs[i][1]))));
    }
}

TEST(the_textures_inside_a_blender_export_end_up_in_the_glb)
{
    static const char *const slots[] = {"pbrMetallicRoughness/baseColorTexture",
                                        "pbrMetallicRoughness/metallicRoughnessTexture",
                                        "emissiveTexture"};
    blob source = read_blob(corpus_path("fbx/blender_293_embedded_textures_7400_binary.fbx"));
    const kiln_scene *scene = load_blob(source, NULL); /* away from any file beside it */
    assert_int_equal(scene->image_count, 5);
    for (uint32_t i = 0; i < scene->image_count; i++) {
        assert_int_equal(scene->images[i].format, KILN_IMAGE_PNG);
        assert_non_null(
            memmem(source.data, source.size, scene->images[i].data, scene->images[i].size));
    }
    glb file = glb_of(scene);
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        assert_int_equal(
            decode_png(read_texture(file, text_of("materials/0/%s/index", slots[i]))).width, 128);
    }
}

TEST(mayas_unrotated_camera_and_white_light_point_along_negative_z)
{
    static const char *const exports[] = {"6100_ascii", "6100_binary", "7700_ascii", "7700_binary"};
    for (size_t i = 0; i < COUNT_OF(exports); i++) {
        const kiln_scene *scene = load_path(
            corpus_path(text_of("fbx/maya_camera_light_axes_y_up_%s.fbx", exports[i])), NULL);
        const kiln_pose *pose = pose_at(scene, KILN_NONE, 0);
        uint32_t camera = node_named(scene, "forwardCamera");
        uint32_t light = node_named(scene, "forwardLight");
        assert_int_equal(scene->nodes[camera].camera, 0);
        assert_int_equal(scene->nodes[light].light, 0);
        expect_numbers(pose->world[camera].m + 4, 0, 1, 0, 0, 0, 0, 1);
        expect_numbers(pose->world[light].m + 8, 0, 0, 1);
        expect_numbers(scene->lights[0].color, 1, 1, 1);
    }
}

/* The greatest distance from a vertex of one pose to the nearest of the other. */
static double gap_between(const kiln_pose *a, const kiln_pose *b)
{
    const float *from = posed_positions(a, node_named(a->scene, "ember"));
    const float *to = posed_positions(b, node_named(b->scene, "ember"));
    float widest = 0;
    for (size_t i = 0; i < 3 * (size_t)a->scene->meshes[0].vertex_count; i += 3) {
        float nearest = INFINITY;
        for (size_t k = 0; nearest > widest && k < 3 * (size_t)b->scene->meshes[0].vertex_count;
             k += 3) {
            nearest = fminf(nearest, fabsf(from[i] - to[k]) + fabsf(from[i + 1] - to[k + 1]) +
                                         fabsf(from[i + 2] - to[k + 2]));
        }
        widest = fmaxf(widest, nearest);
    }
    return widest;
}

TEST(ember_poses_alike_from_fbx_and_from_collada)
{
    const kiln_scene *fbx = load_path(EMBER_FBX, NULL);
    const kiln_scene *dae = load_path(EMBER_DAE, NULL);
    assert_int_equal(fbx->clip_count, 3);
    expect_within(gap_between(pose_at(fbx, KILN_NONE, 0), pose_at(dae, KILN_NONE, 0)), 0, 1e-4);
    for (uint32_t clip = 0; clip < fbx->clip_count; clip++) {
        uint32_t twin = kiln_find_clip(dae, fbx->clips[clip].name);
        assert_int_not_equal(twin, KILN_NONE);
        double duration = kiln_clip_duration(&dae->clips[twin]);
        expect_near(kiln_clip_duration(&fbx->clips[clip]), duration);
        for (int step = 0; step < 4; step++) {
            double time = 0.29 * step * duration;
            expect_within(gap_between(pose_at(fbx, clip, time), pose_at(dae, twin, time)), 0, 2e-3);
        }
    }
}
