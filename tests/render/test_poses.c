/* Skins and morphs on the GPU, against the same poses baked on the CPU. */
#include "support/rendering.h"
#include "support/support.h"

/* Levels out of 255. Packed normals and weights account for one or two. */
enum { TOLERANCE = 4 };

static const char SIZE[] = "160";

static kiln_mesh baked_mesh(const kiln_pose *pose, uint32_t node)
{
    kiln_mesh mesh = pose->scene->meshes[pose->scene->nodes[node].mesh];
    mesh.positions = allocate(mesh.vertex_count, 3 * sizeof(float));
    mesh.normals = allocate(mesh.vertex_count, 3 * sizeof(float));
    assert_true(kiln_pose_vertices(pose, node, mesh.positions, mesh.normals));
    mesh.tangents = mesh.weights = NULL;
    mesh.joints = NULL;
    mesh.morphs = NULL;
    mesh.influence_count = mesh.morph_count = 0;
    return mesh;
}

/* Writes a pose as still meshes in world space, with no skin, morph or clip. */
static const char *write_baked(const kiln_scene *scene, uint32_t clip, double seconds)
{
    const kiln_pose *pose = pose_at(scene, clip, seconds);
    kiln_scene still = *scene;
    still.nodes = allocate(scene->node_count, sizeof *still.nodes);
    still.meshes = allocate(scene->node_count, sizeof *still.meshes);
    still.mesh_count = still.skin_count = still.clip_count = 0;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        still.nodes[n] = scene->nodes[n];
        still.nodes[n].transform = (kiln_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
        still.nodes[n].skin = KILN_NONE;
        if (scene->nodes[n].mesh != KILN_NONE) {
            still.nodes[n].mesh = still.mesh_count;
            still.meshes[still.mesh_count++] = baked_mesh(pose, n);
        }
    }
    save_scene(&still, "baked.glb");
    return "baked.glb";
}

/* `motion` is a second file that holds the clip, or NULL. Without a name, takes the first clip. */
static void expect_agreement(const char *model, const char *motion, const char *clip_name,
                             double seconds)
{
    const kiln_scene *scene = keep_scene(kiln_load_files(
        WORDS(model, motion), motion ? 2 : 1, &(kiln_load_opts){.normals = true}, NULL, NULL));
    uint32_t clip = clip_name ? kiln_find_clip(scene, clip_name) : 0;
    assert_true(clip < scene->clip_count);
    picture on_gpu = rendered("--size", SIZE, "--clip", scene->clips[clip].name, "--time",
                              text_of("%g", seconds), model, motion);
    picture on_cpu = rendered("--size", SIZE, write_baked(scene, clip, seconds));
    double agreement = agreement_of(on_gpu, on_cpu, TOLERANCE);
    double at_rest = agreement_of(rendered("--size", SIZE, model), on_cpu, TOLERANCE);
    print_message("%.2f%% of pixels agree; %.2f%% would at rest\n", 100 * agreement, 100 * at_rest);
    assert_true(agreement > 0.99);
    assert_true(at_rest < 0.6);
}

TEST(the_gpu_skins_an_md5_character_as_the_cpu_does)
{
    expect_agreement(corpus_path("md5/bob/Bob.md5mesh"), corpus_path("md5/bob/Bob.md5anim"), NULL,
                     2.3);
}

TEST(the_gpu_skins_an_fbx_character_as_the_cpu_does)
{
    expect_agreement(corpus_path("game/quaternius/Male_Casual.fbx"), NULL, "HumanArmature|Man_Run",
                     0.3);
}

TEST(the_gpu_skins_a_collada_character_as_the_cpu_does)
{
    expect_agreement(EMBER_DAE, NULL, NULL, 0.4);
}

/* The first morph stays at 0, so the renderer has to skip it. */
TEST(the_gpu_morphs_before_it_skins_as_the_cpu_does)
{
    gltf_draft *draft = gltf_start_square();
    gltf_add_floats(draft, "VEC3", 9, 0, 0, 0, 9, 0, 0, 0, 9, 9, 9, 9);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 2, 0, 0, 0, 1, 1, 0, 0, 0);
    gltf_add_floats(draft, "VEC3", 1, 0, 0, 0, 1, 0, -1, 0, 0, 0, -1, 0);
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add_floats(draft, "SCALAR", 0, 0, 0, 0, 1, -0.2);
    gltf_add(draft, AS_UBYTE, "VEC4", "", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    const char *members =
        "'nodes':[{'mesh':0,'skin':0},{'rotation':[0,0,0.6,0.8],'scale':[1,2,1]}],"
        "'skins':[{'joints':[1]}],"
        "'animations':[{'name':'grow','samplers':[{'input':8,'output':9}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'weights'}}]}]," GLTF_MESH(SQUARE_WITH(
            ",'JOINTS_0':10,'WEIGHTS_0':11") ",'targets':[{'POSITION':5},"
                                             "{'POSITION':6,'NORMAL':7},{'POSITION':5}]");
    expect_agreement(write_text("morph.gltf", gltf_text(draft, members)), NULL, NULL, 0.7);
}

/* A strip with a joint for each column of vertices, and six influences on each vertex. */
static kiln_scene *built_strip(uint32_t joint_count)
{
    enum { INFLUENCES = 6 };
    size_t count = 2 * (size_t)joint_count;
    float *positions = allocate(count, 3 * sizeof *positions);
    uint16_t *joints = allocate(count, INFLUENCES * sizeof *joints);
    float *weights = allocate(count, INFLUENCES * sizeof *weights);
    uint32_t *indices = allocate(count, 3 * sizeof *indices);
    for (size_t v = 0; v < count; v++) {
        size_t column = v / 2;
        positions[3 * v] = (float)column / (float)joint_count;
        positions[3 * v + 1] = v % 2 ? 0 : 0.3F;
        for (size_t i = 0; i < INFLUENCES; i++) {
            joints[INFLUENCES * v + i] = (uint16_t)((column + i) % joint_count);
            weights[INFLUENCES * v + i] = 1;
        }
        const size_t corners[] = {v + v % 2, v + 1 - v % 2, v + 2};
        for (size_t i = 0; i < 3; i++) {
            indices[3 * v + i] = (uint32_t)corners[i];
        }
    }
    const kiln_polygons strip = {.positions = positions,
                                 .joints = joints,
                                 .weights = weights,
                                 .indices = indices,
                                 .vertex_count = (uint32_t)count,
                                 .influence_count = INFLUENCES,
                                 .face_count = (uint32_t)count - 2,
                                 .smooth = true};
    kiln_scene *scene = empty_scene();
    assert_int_equal(kiln_add_node(scene, "strip", KILN_NONE), 0);
    scene->nodes[0].mesh = kiln_add_mesh(scene, &strip, KILN_NONE, NULL);
    scene->nodes[0].skin = kiln_add_skin(scene, "skin", joint_count);
    for (uint32_t k = 0; k < joint_count; k++) {
        scene->skins[0].joints[k] = kiln_add_node(scene, text_of("j%u", k), KILN_NONE);
    }
    return scene;
}

TEST(the_gpu_skins_a_thousand_joints_as_the_cpu_does)
{
    kiln_scene *scene = built_strip(1000);
    uint32_t clip = kiln_add_clip(scene, "wave");
    for (uint32_t k = 256; k < scene->skins[0].joint_count; k++) {
        float values[6] = {[4] = 0.3F * sinf((float)(k - 256) / 79)};
        const kiln_track track = {.node = scene->skins[0].joints[k],
                                  .property = KILN_TRANSLATION,
                                  .key_count = 2,
                                  .times = (float[]){0, 1},
                                  .values = values};
        assert_int_not_equal(kiln_add_track(scene, clip, &track), KILN_NONE);
    }
    save_scene(scene, "strip.glb");
    expect_agreement("strip.glb", NULL, NULL, 0.9);
}
