/* Polygons, glTF, MD5 and images that would take minutes if their work grew with the square of
 * their size, or if their headers were believed. */
#include "support/gltf.h"
#include "support/support.h"

/* With `overlap`, every hundredth spike leans over its neighbours. */
static const char *star_obj(size_t count, double overlap)
{
    char *text = allocate(count, 48);
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * ((double)i + (i % 200 == 1 ? overlap : 0)) / (double)count;
        double radius = i % 2 ? 1e6 : 4e5;
        end +=
            sprintf(end, "v %ld %ld 0\n", lround(radius * cos(angle)), lround(radius * sin(angle)));
    }
    end = stpcpy(end, "f");
    for (size_t i = 1; i <= count; i++) {
        end += sprintf(end, " %zu", i);
    }
    return write_text("star.obj", text);
}

TEST(a_star_with_very_many_corners_is_tiled_or_said_to_cross_itself)
{
    enum { COUNT = 150000 };
    expect_success(run_capped("convert", star_obj(COUNT, 0), "-o", "a.glb", "--strict"));
    shape whole = shape_at_rest(load_path("a.glb", NULL));
    assert_int_equal(whole.count, COUNT - 2);
    expect_within(whole.area, COUNT * 1e6 * 4e5 * sin(2 * M_PI / COUNT) / 2, 1e-3);
    expect_exit(run_capped("convert", star_obj(COUNT, 3.5), "-o", "a.glb"), 0, "crosses itself");
}

TEST(faces_that_all_meet_in_one_position_get_normals_and_are_welded)
{
    enum { COUNT = 100000 };
    const char *faces = numbered("v 1 @ 0\nv 1 0 @\nvt @ 0\nf 1/-1 -2/1 -1/1\n", COUNT);
    write_text("hub.obj", text_of("v 0 0 0\ns 1\n%s", faces));
    expect_success(run_capped("convert", "hub.obj", "-o", "a.glb"));
    assert_int_equal(load_path("a.glb", NULL)->meshes[0].vertex_count, 3 * COUNT);
}

/* Accessor 1 has four million points at the origin, and accessor 2 picks three. */
static const char *gltf_with_zeros(const char *members)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':4000000");
    gltf_add(draft, AS_UINT, "SCALAR", "", 0, 3999999, 7);
    return write_text("a.gltf", gltf_text(draft, members));
}

TEST(gltf_meshes_unpack_only_their_own_part_of_a_shared_accessor)
{
    enum { COUNT = 3000 };
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1},'indices':2}]}";
    gltf_with_zeros(text_of("'meshes':[%s]", numbered_list(mesh, COUNT)));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb"));
    assert_int_equal(load_path("a.glb", NULL)->mesh_count, COUNT);
}

TEST(gltf_meshes_that_expand_past_the_memory_limit_are_refused_beforehand)
{
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1}}]}";
    gltf_with_zeros(text_of("'meshes':[%s]", numbered_list(mesh, 3000)));
    expect_exit(run_capped("convert", "a.gltf", "-o", "a.glb", "--limit", "memory=100000"), 1,
                "expand to 137330 MiB, past the memory limit of 100000 MiB");
}

TEST(gltf_accessors_that_are_unpacked_again_and_again_meet_the_memory_limit)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':30000");
    gltf_add_accessor(draft, "'componentType':5125,'type':'SCALAR','count':3000");
    const char *mesh = "{'primitives':[{'attributes':{'POSITION':1},'indices':2}]}";
    const char *text = gltf_text(draft, text_of("'meshes':[%s]", numbered_list(mesh, 100)));
    expect_error(refusal_of_blob(blob_of(text), &(kiln_load_opts){.limits.memory = 8 << 20}),
                 KILN_ERROR_LIMIT, "unpack to more than the memory limit of 8 MiB");
}

TEST(many_gltf_nodes_share_a_mesh_with_many_morphs)
{
    enum { COUNT = 60000 };
    const char *members = text_of("'nodes':[%s]," GLTF_MESH(GLTF_CORNERS ",'targets':[%s]"),
                                  numbered_list("{'mesh':0}", COUNT), numbered_list("{}", COUNT));
    write_text("a.gltf", gltf_text(gltf_start(), members));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb"));
    assert_int_equal(length_at(parse_glb(read_blob("a.glb")).json, "meshes/0/weights"), COUNT);
}

TEST(many_gltf_skins_share_a_large_mesh)
{
    enum { COUNT = 20000 };
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5126,'type':'VEC3','count':300000");
    gltf_add_accessor(draft, "'componentType':5121,'type':'VEC4','count':300000");
    const char *members = text_of("'nodes':[%s],'skins':[%s]," GLTF_MESH(
                                      "'attributes':{'POSITION':1,'JOINTS_0':2,'WEIGHTS_0':2}"),
                                  numbered_list("{'mesh':0,'skin':@}", COUNT),
                                  numbered_list("{'joints':[@]}", COUNT));
    write_text("a.gltf", gltf_text(draft, members));
    expect_success(run_capped("convert", "a.gltf", "-o", "a.glb", "--quantize"));
    assert_int_equal(load_path("a.glb", NULL)->skin_count, COUNT);
}

static const char *gltf_chain(size_t length)
{
    return gltf_text(gltf_start(),
                     text_of("'nodes':[{},%s]", numbered_list("{'children':[@]}", length - 1)));
}

TEST(the_depth_limit_can_be_raised_to_ten_thousand_and_no_further)
{
    const kiln_load_opts deep = {.limits.depth = UINT32_MAX};
    assert_int_equal(load_text_with(gltf_chain(10000), &deep)->nodes[9999].parent, 9998);
    expect_error(refusal_of_blob(blob_of(gltf_chain(10001)), &deep), KILN_ERROR_LIMIT,
                 "depth limit of 10000");
}

TEST(a_raw_mesh_of_too_many_instances_is_refused_beforehand)
{
    gltf_draft *draft = gltf_start();
    gltf_add_accessor(draft, "'componentType':5125,'type':'SCALAR','count':300000");
    const char *members = text_of("'nodes':[%s]," GLTF_MESH(GLTF_CORNERS ",'indices':1"),
                                  numbered_list("{'mesh':0}", 10000));
    expect_exit(
        run_capped("convert", write_text("a.gltf", gltf_text(draft, members)), "-o", "a.raw"), 1,
        "1000000000 visible triangles");
}

/* `run` is each vertex's first weight and its count. */
static const char *md5_with_runs(size_t count, size_t weight_count, const char *run)
{
    return write_text(
        "a.md5mesh",
        text_of("MD5Version 10 numJoints 1 numMeshes 1 joints { \"j\" -1 ( 0 0 0 ) ( 0 0 0 ) }\n"
                "mesh { numverts %zu %s numtris 1 tri 0 0 1 2 numweights %zu %s }",
                count, numbered(text_of("vert @ ( @ 0 ) %s\n", run), count), weight_count,
                numbered("weight @ 0 1 ( 1 0 0 )\n", weight_count)));
}

TEST(md5_vertices_may_share_one_long_run_of_weights_but_not_overlap_without_end)
{
    expect_success(run_capped("convert", md5_with_runs(80000, 80000, "0 80000"), "-o", "a.glb"));
    expect_numbers(load_path("a.glb", NULL)->meshes[0].positions, 80000, 0, 0);
    expect_exit(run_capped("convert", md5_with_runs(20000, 40000, "@ 20000"), "-o", "a.glb"), 1,
                "the runs of weights overlap");
}

TEST(md5_joints_meet_the_limits_on_depth_and_keys)
{
    enum { COUNT = 20000 };
    const char *anim =
        text_of("MD5Version 10 numJoints %d numFrames %d frameRate 24 numAnimatedComponents 1\n"
                "hierarchy { \"root\" -1 0 0 %s } baseframe { %s } %s",
                COUNT + 1, COUNT, numbered("\"j\" 0 8 0\n", COUNT),
                numbered("( 0 0 0 ) ( 0 0 0 )\n", COUNT + 1), numbered("frame @ { 0 }\n", COUNT));
    expect_exit(run_capped("convert", write_text("a.md5anim", anim), "-o", "a.glb", "--limit",
                           "keys=399999999"),
                1, "limit of 399999999 keys");
    expect_error(refusal_of_path(case_path("md5_five_weights.md5mesh"),
                                 &(kiln_load_opts){.limits.depth = 1}),
                 KILN_ERROR_LIMIT, "\"j0\" is nested past the depth limit of 1");
}

static blob bmp_claiming(uint32_t width, uint32_t height, size_t size)
{
    const uint32_t header[] = {(uint32_t)size, 0, 54, 40, width, height, 1 | 24 << 16};
    char *bytes = allocate(size, 1);
    bytes[0] = 'B';
    bytes[1] = 'M';
    memcpy(bytes + 2, header, sizeof header);
    return (blob){bytes, size};
}

TEST(an_image_too_short_for_the_size_that_it_claims_is_left_out)
{
    write_blob("vast.bmp", bmp_claiming(16000, 16000, 100));
    write_text("paint.mtl", "newmtl paint\nmap_Kd vast.bmp\nmap_Pr vast.bmp\nmap_Pm vast.bmp\n"
                            "map_bump vast.bmp\nmap_Ke vast.bmp\n");
    expect_exit(run_capped("convert", write_text("a.obj", OBJ_PAINTED), "-o", "a.glb", "--limit",
                           "memory=64"),
                0, "\"vast.bmp\" is damaged");
}

TEST(a_row_and_a_column_are_not_packed_into_a_vast_image)
{
    write_blob("row.bmp", bmp_claiming(16000, 1, 70000));
    write_blob("column.bmp", bmp_claiming(1, 15000, 70000));
    write_text("paint.mtl", "newmtl paint\nmap_Pr row.bmp\nmap_Pm column.bmp\n");
    expect_success(run_capped("convert", write_text("a.obj", OBJ_PAINTED), "-o", "a.glb"));
    picture packed = decode_png(read_image(parse_glb(read_blob("a.glb")), 0));
    assert_int_equal(packed.width * packed.height, 16000);
}
