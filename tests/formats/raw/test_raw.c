/* The six layouts of game-file-converter. */
#include "support/support.h"

#define FLAT_NORMAL " n 00.000000 00.000000 01.000000"

static blob saved(const kiln_scene *scene, kiln_format format)
{
    save_as(scene, "out", format);
    return read_blob("out");
}

/* Takes `count` words of four bytes from the front of a file, aligned. */
static const void *take_words(blob *rest, size_t count)
{
    assert_true(4 * count <= rest->size);
    void *words = memcpy(allocate(count, 4), rest->data, 4 * count);
    *rest = (blob){rest->data + 4 * count, rest->size - 4 * count};
    return words;
}

static size_t take_count(blob *rest)
{
    return *(const uint32_t *)take_words(rest, 1);
}

TEST(raw_text_pads_its_numbers_and_joins_corners_that_differ_only_in_uv)
{
    const kiln_scene *scene = load_text("v 9 9 9\nv -1 0 0\nv 12.5 0 0\nv 0 123.25 0\nv 0 -0.5 0\n"
                                        "vt 0 0\nvt 1 1\nvn 0 0 1\n"
                                        "f 2/1/1 3/1/1 4/1/1\nf 3/2/1 2/2/1 5/2/1\n");
    assert_string_equal(saved(scene, KILN_FORMAT_RAW_TEXT).data,
                        "v: 4 f: 2\n"
                        "v -1.000000 00.000000 00.000000" FLAT_NORMAL "\n"
                        "v 12.500000 00.000000 00.000000" FLAT_NORMAL "\n"
                        "v 00.000000 123.250000 00.000000" FLAT_NORMAL "\n"
                        "v 00.000000 -0.500000 00.000000" FLAT_NORMAL "\n"
                        "f 0 1 2\nf 1 0 3\n");
}

TEST(raw_binary_interleaves_positions_and_normals_and_counts_triangles)
{
    blob rest = saved(built_triangle(), KILN_FORMAT_RAW);
    assert_int_equal(take_count(&rest), 3);
    assert_int_equal(take_count(&rest), 1);
    const float *vertices = take_words(&rest, 18);
    expect_numbers(vertices, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1);
    assert_int_equal(rest.size, 12);
    assert_memory_equal(rest.data, ((const uint32_t[]){0, 1, 2}), 12);
}

TEST(raw_output_merges_instances_and_turns_mirrored_faces)
{
    const kiln_scene *scene = load_text(dae_document(
        "", DAE_TRIANGLE_NODE "<node><translate>0 0 2</translate><scale>-1 1 1</scale>" DAE_TRIANGLE
                              "</node>"));
    const char *text = saved(scene, KILN_FORMAT_RAW_TEXT).data;
    expect_contains(text, "v: 6 f: 2\n");
    expect_contains(text, "v 00.000000 01.000000 02.000000" FLAT_NORMAL "\n"
                          "v -1.000000 00.000000 02.000000" FLAT_NORMAL "\nf 0 1 2\nf 3 4 5\n");
}

TEST(the_command_keeps_units_and_axes_for_raw_output)
{
    write_text("a.dae", dae_with_asset(dae_document("", DAE_TRIANGLE_NODE),
                                       "<unit meter='0.01'/><up_axis>Z_UP</up_axis>"));
    expect_contains(
        expect_success(run_meshkiln("convert", "a.dae", "--to", "raw-text", "-o", "-")).out.data,
        "v 00.000000 01.000000 00.000000" FLAT_NORMAL);
}

TEST(raw_skin_text_keeps_the_three_heaviest_joints_rescaled)
{
    expect_contains(save_as(built_skinned_triangle(12), "out", KILN_FORMAT_RAW_SKIN_TEXT), "three");
    expect_contains(read_text("out"), "v: 3 f: 1\nv 00.000000 00.000000 00.000000" FLAT_NORMAL
                                      " w 00.363636 00.333333 00.303030 b 11 10 09\n");
}

/* The skin lists its joints as tip, side and root, and so their ids are 2, 1 and 0. */
static kiln_scene *load_arm(const char *times, const char *values)
{
    const char *skin =
        dae_skin((dae_binding){"tri", "tip side root", DAE_IDENTITY DAE_IDENTITY DAE_IDENTITY, "1",
                               "1 2 1", "0 0  0 0 1 0  2 0"});
    const char *keys =
        dae_animation("a", (dae_keys){.target = "Rig_tip/t.X", .times = times, .values = values});
    return load_text(dae_document(
        text_of("%s%s", skin, keys),
        "<node sid='root'><translate>0 0 9</translate><node sid='side'><node id='Rig_tip' "
        "sid='tip'>"
        "<translate sid='t'>0 3 0</translate><rotate>0 0 1 90</rotate></node></node></node>"
        "<node><instance_controller url='#skin'/></node>"));
}

TEST(bone_ids_go_by_depth_and_ties_keep_the_order_of_the_source)
{
    const char *text = saved(load_arm("0 1", "0 1"), KILN_FORMAT_RAW_SKIN_TEXT).data;
    expect_contains(text, " w 01.000000 00.000000 00.000000 b 02 00 00\nv 01.0");
    expect_contains(text, " w 00.500000 00.500000 00.000000 b 02 01 00\nv 00.0");
    expect_contains(text, " w 01.000000 00.000000 00.000000 b 00 00 00\nf 0 1 2\n");
}

TEST(raw_anim_text_lists_the_local_matrices_of_moving_bones_row_by_row)
{
    const char *text =
        saved(load_arm("0.04166662 0.08333331", "1 2"), KILN_FORMAT_RAW_ANIM_TEXT).data;
    const char *matrix =
        "00.000000 -1.000000 00.000000 0X.000000\n01.000000 00.000000 00.000000 03.000000\n"
        "00.000000 00.000000 01.000000 00.000000\n00.000000 00.000000 00.000000 01.000000\n\n";

    /* Rounding may leave a zero on either side. */
    assert_string_equal(
        strstr(text, "-0.000000") ? replaced(text, "-0.000000", "00.000000") : text,
        text_of("number of animated bones: 1\n\nname: tip\nkeyframes: 2\nframerate: 24\n%s%s",
                replaced(matrix, "X", "1"), replaced(matrix, "X", "2")));
}

TEST(a_step_lands_on_its_frame_though_its_time_was_rounded_up)
{
    kiln_scene *scene = load_arm("0 0.0417 0.0833", "1 5 7");
    scene->clips->tracks->interpolation = KILN_STEP;
    const char *text = saved(scene, KILN_FORMAT_RAW_ANIM_TEXT).data;
    expect_contains(text, "keyframes: 3\nframerate: 24\n");
    expect_contains(text, " 05.000000\n");
}

TEST(uneven_keys_are_resampled_with_a_warning)
{
    expect_contains(save_as(load_arm("0 0.123 1", "0 1 2"), "out", KILN_FORMAT_RAW_ANIM_TEXT),
                    "resampled");
    expect_contains(read_text("out"), "keyframes: 31\nframerate: 30\n");
}

typedef struct player {
    size_t vertex_count;
    size_t index_count;
    const float *positions;
    const float *weights;
    const uint32_t *bones;
    const uint32_t *indices;
    const uint32_t *parents;
    const float *inverse_binds;
    size_t key_count;
    const float *keys;
} player;

static player read_player(blob mesh, blob clip)
{
    player p = {0};
    p.vertex_count = take_count(&mesh);
    p.index_count = take_count(&mesh);
    p.positions = take_words(&mesh, 3 * p.vertex_count);
    take_words(&mesh, 3 * p.vertex_count);
    p.weights = take_words(&mesh, 3 * p.vertex_count);
    p.bones = take_words(&mesh, 3 * p.vertex_count);
    p.indices = take_words(&mesh, p.index_count);
    size_t bone_count = take_count(&clip);
    p.parents = take_words(&clip, bone_count);
    p.inverse_binds = take_words(&clip, 16 * bone_count);
    p.key_count = take_count(&clip);
    p.keys = take_words(&clip, 16 * bone_count * p.key_count);
    assert_int_equal(mesh.size + clip.size, 0);
    return p;
}

static void apply_rows(const float rows[16], double point[3])
{
    const double given[] = {point[0], point[1], point[2]};
    for (size_t i = 0; i < 3; i++, rows += 4) {
        point[i] = rows[0] * given[0] + rows[1] * given[1] + rows[2] * given[2] + rows[3];
    }
}

static void play_vertex(const player *p, size_t key, size_t vertex, double out[3])
{
    const float *position = p->positions + 3 * vertex;
    for (size_t slot = 3 * vertex; slot < 3 * vertex + 3; slot++) {
        double point[] = {position[0], position[1], position[2]};
        size_t bone = p->bones[slot];
        apply_rows(p->inverse_binds + 16 * bone, point);
        for (size_t child = SIZE_MAX; bone != child; child = bone, bone = p->parents[bone]) {
            assert_true(bone < child);
            apply_rows(p->keys + 16 * (bone * p->key_count + key), point);
        }
        for (size_t i = 0; i < 3; i++) {
            out[i] += p->weights[slot] * point[i];
        }
    }
}

/* The clip must start at 0 s. */
static void expect_to_play_alike(const kiln_scene *scene)
{
    blob mesh = saved(scene, KILN_FORMAT_RAW_SKIN);
    player p = read_player(mesh, saved(scene, KILN_FORMAT_RAW_ANIM));
    assert_true(p.key_count > 1);
    for (size_t key = 0; key < p.key_count; key += 1 + p.key_count / 4) {
        shape posed = shape_at(
            scene, 0, kiln_clip_duration(scene->clips) * (double)key / (double)(p.key_count - 1));
        assert_int_equal(p.index_count, 3 * posed.count);
        for (size_t i = 0; i < p.index_count; i++) {
            double played[3] = {0};
            play_vertex(&p, key, p.indices[i], played);
            for (size_t axis = 0; axis < 3; axis++) {
                expect_near(played[axis], posed.triangles[i / 3].corners[i % 3][axis]);
            }
        }
    }
}

TEST(raw_skin_and_raw_anim_play_a_character_as_the_library_does)
{
    expect_to_play_alike(load_path(EMBER_DAE, &(kiln_load_opts){.max_weights = 3}));
    expect_to_play_alike(load_case("dae_skin_bind_shape.dae"));
    expect_to_play_alike(load_arm("0 0.5 1", "0 4 1"));
}

TEST(raw_skin_and_raw_anim_play_rigid_motion_too)
{
    expect_to_play_alike(load_case("dae_named_clips.dae"));
    const char *keys =
        dae_animation("a", (dae_keys){.target = "n/t.Y", .times = "0 0.5 1", .values = "0 4 1"});
    expect_to_play_alike(load_text(dae_document(
        keys, "<node><translate>7 0 0</translate>" DAE_TRIANGLE "<node id='n'>"
              "<translate sid='t'>0 1 0</translate><node><scale>2 3 4</scale>" DAE_TRIANGLE
              "</node></node></node>")));
}

TEST(a_clip_is_chosen_by_name_and_a_wrong_name_is_refused)
{
    const char *path = case_path("dae_named_clips.dae");
    run_result lift =
        run_meshkiln("convert", path, "--to", "raw-anim-text", "--clip", "lift", "-o", "-");
    expect_contains(expect_success(lift).out.data, "00.000000 01.000000 00.000000 04.000000\n");
    expect_exit(run_meshkiln("convert", path, "--to", "raw-anim", "--clip", "fly", "-o", "out"), 1,
                "\"fly\"");
    expect_exit(
        run_meshkiln("convert", case_path("obj_concave.obj"), "--to", "raw-anim", "-o", "out"), 1,
        "no animation");
    assert_string_equal(list_folder("."), "");
}
