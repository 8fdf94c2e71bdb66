/* The draw command: its options, its colours and lines, and its files. */
#include "support/support.h"

#define CUBE_CORNERS                                                                               \
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\n"
#define CUBE CUBE_CORNERS "f 5 6 7 8\nf 4 3 2 1\nf 2 3 7 6\nf 1 5 8 4\nf 8 7 3 4\nf 1 2 6 5\n"
#define SQUARE_CORNERS "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
#define SQUARE SQUARE_CORNERS "f 1 2 3 4\n"
#define HEAD_ON "--rotate=0,0,0", "--orthographic"

#define draw_path(path, ...) run_meshkiln("draw", path, "--size=200", __VA_ARGS__)
#define svg_of_path(path, ...) expect_success(draw_path(path, "-o-", __VA_ARGS__)).out.data
#define svg_of(obj, ...) svg_of_path(write_text("in.obj", obj), __VA_ARGS__)
#define picture_of(obj, ...) raster_of(svg_of(obj, __VA_ARGS__))

static picture raster_of(const char *svg)
{
    const char *const rsvg[] = {"timeout", "20", "rsvg-convert", write_text("raster.svg", svg),
                                NULL};
    return decode_png(expect_success(run_program((run_setup){0}, rsvg)).out);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++) {
        count++;
    }
    return count;
}

static size_t lines_in(const char *svg)
{
    const char *first = strstr(svg, "<path stroke");
    return first ? count_of(first, "M") : 0;
}

/* The strongest of red, green and blue as a letter, or = for a grey. */
static char hue_at(picture image, double u, double v)
{
    uint32_t pixel = pixel_at(image, u, v);
    const uint32_t rgb[] = {pixel >> 24, pixel >> 16 & 0xFF, pixel >> 8 & 0xFF};
    for (size_t i = 0; i < 3; i++) {
        if (rgb[i] > rgb[(i + 1) % 3] + 20 && rgb[i] > rgb[(i + 2) % 3] + 20) {
            return "rgb"[i];
        }
    }
    return rgb[0] == rgb[1] && rgb[1] == rgb[2] ? '=' : '?';
}

/* The left, top, right and bottom of all that is not white, as shares of the picture. */
static const double *extent_of(picture image)
{
    double *extent = allocate(4, sizeof *extent);
    extent[0] = extent[1] = 1;
    for (uint32_t y = 0; y < image.height; y++) {
        for (uint32_t x = 0; x < image.width; x++) {
            if (image.pixels[y * image.width + x] != WHITE) {
                extent[0] = fmin(extent[0], (double)x / image.width);
                extent[1] = fmin(extent[1], (double)y / image.height);
                extent[2] = fmax(extent[2], (x + 1.0) / image.width);
                extent[3] = fmax(extent[3], (y + 1.0) / image.height);
            }
        }
    }
    return extent;
}

static void expect_extent(picture image, double left, double top, double right, double bottom)
{
    const double *extent = extent_of(image);
    expect_within(extent[0], left, 0.012);
    expect_within(extent[1], top, 0.012);
    expect_within(extent[2], right, 0.012);
    expect_within(extent[3], bottom, 0.012);
}

static const char *painted(const char *statements)
{
    write_text("in.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\nnewmtl blue\nKd 0 0 1\n"
                         "newmtl glass\nKd 0 0 1\nd 0.1\nnewmtl image\nKd 1 1 1\nmap_Kd in.png\n");
    return text_of("mtllib in.mtl\n%s", statements);
}

static const char *painted_cube(void)
{
    return painted(CUBE_CORNERS "f 4 3 2 1\nf 1 5 8 4\nf 1 2 6 5\nusemtl red\nf 2 3 7 6\n"
                                "usemtl green\nf 8 7 3 4\nusemtl blue\nf 5 6 7 8\n");
}

TEST(draw_frames_a_model_of_any_size_and_place)
{
    static const char *const squares[] = {
        SQUARE, "v 0 0 0\nv 1e-20 0 0\nv 1e-20 1e-20 0\nv 0 1e-20 0\nf 1 2 3 4\n",
        "v 1e30 0 0\nv 2e30 0 0\nv 2e30 1e30 0\nv 1e30 1e30 0\nf 1 2 3 4\n"};
    for (size_t i = 0; i < COUNT_OF(squares); i++) {
        expect_extent(picture_of(squares[i], "--rotate=0,0,0"), 0.05, 0.05, 0.95, 0.95);
    }
    picture wide = picture_of(SQUARE, HEAD_ON, "--size=400x200");
    assert_int_equal(wide.width, 400);
    expect_extent(wide, 0.275, 0.05, 0.725, 0.95);
}

TEST(draw_shows_the_front_the_right_and_the_top_by_default)
{
    picture image = picture_of(painted_cube(), "--strict");
    assert_int_equal(hue_at(image, 0.35, 0.55), 'b');
    assert_int_equal(hue_at(image, 0.85, 0.5), 'r');
    assert_int_equal(hue_at(image, 0.5, 0.16), 'g');
}

TEST(draw_turns_a_model_about_three_axes)
{
    assert_int_equal(hue_at(picture_of(painted_cube(), "--rotate=90,0,0"), 0.5, 0.5), 'g');
    assert_int_equal(hue_at(picture_of(painted_cube(), "--rotate=0,-90,0"), 0.5, 0.5), 'r');
    assert_int_equal(hue_at(picture_of(painted_cube(), "--rotate=0,-45,90"), 0.5, 0.25), 'r');
}

TEST(draw_zooms_and_moves_a_framed_model)
{
    expect_extent(picture_of(SQUARE, HEAD_ON, "--zoom=0.5"), 0.275, 0.275, 0.725, 0.725);
    expect_extent(picture_of(SQUARE, HEAD_ON, "--zoom=0.5", "--position=1,1,0"), 0.5, 0.05, 0.95,
                  0.5);
    expect_lacks(svg_of(SQUARE, "--position=0,0,1e30"), "<path");
    expect_lacks(svg_of(SQUARE, "--position=50,0,0"), "<path");
}

TEST(draw_shrinks_what_is_far_unless_it_is_orthographic)
{
    const char *tube = CUBE_CORNERS "f 2 3 7 6\nf 1 5 8 4\nf 8 7 3 4\nf 1 2 6 5\n";
    assert_int_equal(pixel_at(picture_of(tube, HEAD_ON), 0.1, 0.5), WHITE);
    picture usual = picture_of(tube, "--rotate=0,0,0");
    assert_int_not_equal(pixel_at(usual, 0.1, 0.5), WHITE);
    assert_int_equal(pixel_at(usual, 0.25, 0.5), WHITE);
    assert_int_not_equal(pixel_at(picture_of(tube, "--rotate=0,0,0", "--fov=90"), 0.25, 0.5),
                         WHITE);
}

TEST(draw_lights_the_side_that_faces_the_light)
{
    picture from_left = picture_of(CUBE, "--rotate=0,45,0", "--light=-1,0,0");
    picture from_right = picture_of(CUBE, "--rotate=0,45,0", "--light=1,0,0");
    assert_true(pixel_at(from_left, 0.3, 0.5) > pixel_at(from_left, 0.7, 0.5));
    assert_true(pixel_at(from_right, 0.3, 0.5) < pixel_at(from_right, 0.7, 0.5));
}

TEST(draw_takes_a_background_and_can_do_without_colours)
{
    assert_int_equal(pixel_at(picture_of(CUBE, "--background=#00ff00"), 0, 0), GREEN);
    assert_int_equal(pixel_at(picture_of(CUBE, "--background=#00ff0080"), 0, 0), 0x00FF0080);
    assert_int_equal(pixel_at(picture_of(CUBE, "--background=none"), 0, 0) & 0xFF, 0);
    assert_int_equal(hue_at(picture_of(painted_cube(), "--grey"), 0.35, 0.55), '=');
}

TEST(draw_strokes_only_the_visible_edges_of_the_kind_asked_for)
{
    assert_int_equal(lines_in(svg_of(CUBE, "--edges=none")), 0);
    assert_int_equal(lines_in(svg_of(CUBE, "--edges=creases")), 9);
    assert_int_equal(lines_in(svg_of(CUBE, "--edges=all")), 12);
    assert_int_equal(lines_in(svg_of(CUBE, "--crease=100")), 6);
    expect_contains(svg_of(CUBE, "--line-width=2.5"), "stroke-width=\"2.5\"");
}

TEST(wrong_winding_changes_nothing_in_a_drawing)
{
    const char *mixed =
        replaced(replaced(CUBE, "f 5 6 7 8", "f 5 6 7\nf 8 7 5"), "f 2 3 7 6", "f 6 7 3 2");
    assert_int_equal(lines_in(svg_of(mixed, "--strict")), 9);
    picture right = picture_of(CUBE, "--edges=none");
    picture wrong = picture_of(mixed, "--edges=none");
    for (int i = 2; i < 9; i++) {
        assert_int_equal(pixel_at(wrong, i / 10.0, 0.5), pixel_at(right, i / 10.0, 0.5));
    }
}

TEST(draw_leaves_out_what_cannot_be_seen)
{
    const char *inside = "v 0 0 0\nv .5 0 0\nv 0 .5 0\nusemtl red\nf -3 -2 -1\nl -3 -2\np -1\n";
    assert_string_equal(svg_of(painted(text_of(CUBE "%s", inside)), "--strict"),
                        svg_of(CUBE, "--strict"));
    assert_int_equal(count_of(svg_of(CUBE, "--edges=none"), "z"), 6);
}

TEST(draw_leaves_out_hidden_nodes_and_does_not_frame_them)
{
    kiln_scene *scene = built_triangle();
    save_scene(scene, "alone.glb");
    uint32_t parent = kiln_add_node(scene, "parent", KILN_NONE);
    uint32_t child = kiln_add_node(scene, "child", parent);
    scene->nodes[parent].hidden = true;
    scene->nodes[child].mesh = 0;
    scene->nodes[child].transform.translation[0] = 3;
    save_scene(scene, "both.glb");
    assert_string_equal(svg_of_path("both.glb", "--strict"), svg_of_path("alone.glb", "--strict"));
    scene->nodes[0].hidden = true;
    save_scene(scene, "none.glb");
    expect_exit(draw_path("none.glb", "-o", "none.svg"), 1, "nothing to draw");
}

TEST(draw_shows_the_bones_of_a_file_that_has_no_mesh)
{
    kiln_scene *scene = empty_scene();
    uint32_t knee = kiln_add_node(scene, "knee", kiln_add_node(scene, "hip", KILN_NONE));
    uint32_t foot = kiln_add_node(scene, "foot", knee);
    scene->nodes[knee].transform.translation[0] = 1;
    scene->nodes[foot].transform.translation[1] = -1;
    scene->nodes[knee].hidden = true;
    save_scene(scene, "leg.glb");
    picture image = raster_of(svg_of_path("leg.glb", HEAD_ON, "--line-width=3"));
    assert_int_equal(hue_at(image, 0.5, 0.05), 'b');
    assert_int_equal(hue_at(image, 0.95, 0.5), 'b');
    assert_int_equal(pixel_at(image, 0.5, 0.5), WHITE);
}

TEST(draw_shows_lines_and_points_where_no_face_covers_them)
{
    const char *obj =
        painted(SQUARE "v -2 0 -1\nv 2 0 -1\nv 0 .5 0\nv 0 -.5 -1\nusemtl red\nl 5 6\np 7 8\n");
    picture image = picture_of(obj, HEAD_ON, "--line-width=3");
    assert_int_equal(pixel_at(image, 0.1, 0.5), RED);
    assert_int_equal(pixel_at(image, 0.9, 0.5), RED);
    assert_int_equal(hue_at(image, 0.5, 0.5), '=');
    assert_int_equal(pixel_at(image, 0.5, 0.39), RED);
    assert_int_equal(hue_at(image, 0.5, 0.61), '=');
    assert_int_not_equal(pixel_at(picture_of("v 1 2 3\np 1\n", "--strict"), 0.5, 0.5), WHITE);
}

TEST(in_one_plane_a_front_covers_a_back_and_a_decal_covers_its_wall)
{
    const char *obj =
        painted(SQUARE_CORNERS "v -.5 -.5 0\nv .5 -.5 0\nv 0 .5 0\nusemtl red\nf 1 2 3 4\n"
                               "usemtl green\nf 5 6 7\nusemtl blue\nf 4 3 2 1\n");
    const char *front = svg_of(obj, "--edges=none");
    expect_lacks(front, "fill=\"#0000");
    assert_int_equal(hue_at(raster_of(front), 0.55, 0.55), 'g');
    assert_int_equal(hue_at(raster_of(front), 0.25, 0.25), 'r');
    assert_int_equal(hue_at(picture_of(obj, "--rotate=18,150,0"), 0.5, 0.5), 'b');
}

TEST(draw_shows_a_texture_where_it_lies_or_its_mean_with_flat)
{
    write_blob("in.png", png_of((picture){2, 2, (const uint32_t[]){RED, GREEN, BLUE, WHITE}}));
    const char *obj =
        painted(SQUARE_CORNERS "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl image\nf 1/1 2/2 3/3 4/4\n");
    picture image = picture_of(obj, "--rotate=0,0,0");
    assert_int_equal(hue_at(image, 0.45, 0.45), 'r');
    assert_int_equal(hue_at(image, 0.55, 0.45), 'g');
    assert_int_equal(hue_at(image, 0.45, 0.55), 'b');
    assert_int_equal(hue_at(image, 0.55, 0.55), '=');
    assert_int_equal(count_of(svg_of(obj, "--flat"), "z"), 2);
    expect_exit(draw_path("in.obj", "-o-", "--limit=pixels=1"), 0, "more pixels than the limit");
}

TEST(draw_sees_through_a_nearly_clear_face_and_says_so)
{
    const char *obj = painted(CUBE_CORNERS "usemtl red\nf 1 2 3 4\nusemtl glass\nf 5 6 7 8\n");
    assert_int_equal(hue_at(picture_of(obj, HEAD_ON), 0.5, 0.5), 'r');
    expect_exit(draw_path("in.obj", "-o", "out.svg", "--strict"), 1, "translucent");
    assert_false(file_exists("out.svg"));
}

/* What shows where a textured card lies in front of a red square. */
static char hue_of_card(const char *statements, uint32_t texel)
{
    write_blob("card.png", png_of_color(texel));
    write_text("card.mtl", text_of("newmtl red\nKd 1 0 0\nnewmtl card\nKd 0 0 1\n%s", statements));
    const char *obj = "mtllib card.mtl\n" CUBE_CORNERS "vt 0.5 0.5\nusemtl red\nf 1 2 3 4\n"
                      "usemtl card\nf 5/1 6/1 7/1 8/1\n";
    return hue_at(picture_of(obj, HEAD_ON), 0.5, 0.5);
}

TEST(draw_reads_opacity_from_a_map)
{
    assert_int_equal(hue_of_card("map_d card.png", WHITE), 'b');
    assert_int_equal(hue_of_card("map_d card.png", 0x101010FF), 'r');
    assert_int_equal(hue_of_card("map_d card.png", 0xFFFFFF10), 'r');
    assert_int_equal(hue_of_card("map_d -imfchan g card.png", GREEN), 'b');
    assert_int_equal(hue_of_card("map_d -imfchan r card.png", GREEN), 'r');
}

TEST(draw_leaves_out_a_mask_below_its_cutoff)
{
    for (int is_kept = 0; is_kept < 2; is_kept++) {
        kiln_scene *scene =
            load_text(painted(CUBE_CORNERS "usemtl red\nf 1 2 3 4\nusemtl glass\nf 5 6 7 8\n"));
        kiln_material *glass = &scene->materials[material_named(scene, "glass") - scene->materials];
        glass->alpha_mode = KILN_ALPHA_MASK;
        glass->alpha_cutoff = is_kept ? 0.05F : 0.15F;
        save_scene(scene, "in.glb");
        assert_int_equal(hue_at(raster_of(svg_of_path("in.glb", HEAD_ON)), 0.5, 0.5),
                         is_kept ? 'b' : 'r');
    }
}

TEST(draw_takes_the_pose_of_a_clip_at_a_time)
{
    kiln_scene *scene = built_triangle();
    float times[] = {0, 1};
    float scales[] = {1, 1, 1, 2, 1, 1};
    kiln_add_track(scene, kiln_add_clip(scene, "widen"),
                   &(kiln_track){0, KILN_SCALE, KILN_LINEAR, 2, times, scales});
    save_scene(scene, "in.glb");
    const char *wide = svg_of_path("in.glb", HEAD_ON, "--edges=none", "--clip=widen", "--time=1");
    expect_extent(raster_of(wide), 0.05, 0.275, 0.95, 0.725);
    assert_string_equal(svg_of_path("in.glb", HEAD_ON, "--edges=none", "--time=1"), wide);
    expect_exit(draw_path("in.glb", "-o-", "--clip=run"), 1, "there are \"widen\"");
    expect_exit(draw_path(write_text("in.obj", CUBE), "-o-", "--time=1"), 0, "no animation");
}

TEST(the_frames_of_a_spin_are_numbered_and_share_one_framing)
{
    write_text("in.obj", painted_cube());
    write_text("spin/keep", "");
    expect_success(draw_path("in.obj", "-o", "spin/#.svg", "--frames=8", HEAD_ON));
    assert_string_equal(list_folder("spin"),
                        "1.svg 2.svg 3.svg 4.svg 5.svg 6.svg 7.svg 8.svg keep");
    expect_extent(raster_of(read_text("spin/1.svg")), 0.182, 0.182, 0.818, 0.818);
    expect_extent(raster_of(read_text("spin/2.svg")), 0.05, 0.182, 0.95, 0.818);
    assert_int_equal(hue_at(raster_of(read_text("spin/7.svg")), 0.5, 0.5), 'r');
}

TEST(jgraph_and_ghostscript_render_the_same_picture_as_the_svg)
{
    const char *obj = text_of("%sv -1.5 1.5 0\np -1\n", painted_cube());
    picture expected = picture_of(obj, "--line-width=3");
    expect_success(draw_path("in.obj", "-o", "out.JGR", "--line-width=3"));
    expect_same_bytes(read_blob("out.JGR"), blob_of(svg_of(obj, "--to=jgr", "--line-width=3")));
    const char *const jgraph[] = {"timeout", "20", "jgraph", "out.JGR", NULL};
    const char *const gs[] = {"timeout", "20",        "gs",      "-q",
                              "-dSAFER", "-dEPSCrop", "-r96",    "-sDEVICE=png16m",
                              "-o",      "out.png",   "out.eps", NULL};
    expect_success(run_program((run_setup){.output = "out.eps"}, jgraph));
    expect_success(run_program((run_setup){0}, gs));
    picture page = decode_png(read_blob("out.png"));
    const double *extent = extent_of(expected);
    expect_extent(page, extent[0], extent[1], extent[2], extent[3]);
    int same = 0;
    for (int row = 0; row < 20; row++) {
        for (int column = 0; column < 20; column++) {
            same += hue_at(page, column / 20.0, row / 20.0) ==
                    hue_at(expected, column / 20.0, row / 20.0);
        }
    }
    assert_in_range(same, 380, 400);
}

TEST(no_text_of_a_model_reaches_a_drawing)
{
    write_text("a.mtl", "newmtl <marked/>\nKd 1 0 0\n");
    write_text("marked.obj", "mtllib a.mtl\no (*marked*)\nusemtl <marked/>\n" SQUARE);
    expect_lacks(svg_of_path("marked.obj", "--to=svg"), "marked");
    expect_lacks(svg_of_path("marked.obj", "--to=jgr"), "marked");
}

TEST(a_drawing_has_the_same_bytes_on_any_number_of_threads)
{
    assert_string_equal(svg_of_path(EMBER_DAE, "--edges=all", "-j1"),
                        svg_of_path(EMBER_DAE, "--edges=all", "-j5"));
}

TEST(a_failed_drawing_leaves_earlier_files_whole)
{
    write_text("out.svg", "old");
    expect_exit(
        run_meshkiln_with((run_setup){.file_size_limit = 4096}, "draw", EMBER_DAE, "-o", "out.svg"),
        1, "cannot write");
    assert_string_equal(read_text("out.svg"), "old");

    write_text("1.obj", "old");
    write_text("2.obj", CUBE);
    expect_exit(draw_path("2.obj", "-o", "#.obj", "--to=svg", "--frames=2"), 1, "also an input");
    assert_string_equal(read_text("1.obj"), "old");
    assert_string_equal(read_text("2.obj"), CUBE);
    assert_string_equal(list_folder("."), "1.obj 2.obj out.svg");
}

TEST(draw_finishes_or_fails_cleanly_under_any_memory_limit)
{
    const char *whole = svg_of_path(EMBER_DAE, "-j1");
    run_result result = {0};
    for (int mebibytes = 1; mebibytes <= 16; mebibytes++) {
        result =
            draw_path(EMBER_DAE, "-o", "out.svg", "-j1", text_of("--limit=memory=%d", mebibytes));
        if (result.status) {
            expect_exit(result, 1, "memory");
        } else {
            assert_string_equal(read_text("out.svg"), whole);
        }
    }
    expect_success(result);
}

TEST(draw_refuses_wrong_usage_before_it_reads_anything)
{
    static const char *const mistakes[][2] = {{"--rotate=1,2", "three numbers"},
                                              {"--rotate=1,2,3,4", "three numbers"},
                                              {"--position=nan,0,0", "three numbers"},
                                              {"--light=0,0,0", "a direction"},
                                              {"--zoom=0", "a factor"},
                                              {"--fov=180", "degrees"},
                                              {"--edges=some", "creases"},
                                              {"--size=99999", "8192"},
                                              {"--frames=99999", "3600"},
                                              {"--line-width=-1", "pixels"},
                                              {"--to=pdf", "svg or jgr"},
                                              {"-oout.png", "render"},
                                              {"--frames=2", "numbered files"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        expect_exit(draw_path("absent.obj", "-o-", mistakes[i][0]), 2, mistakes[i][1]);
    }
    expect_exit(run_meshkiln("draw", "absent.obj"), 2, "needs -o");
    expect_exit(run_meshkiln("draw", "-o-"), 2, "needs an input");
}

TEST(draw_looks_through_a_camera_of_the_scene)
{
    kiln_scene *scene = load_text(SQUARE);
    uint32_t node = kiln_add_node(scene, "eye", KILN_NONE);
    scene->nodes[node].camera = kiln_add_camera(scene, "");
    scene->nodes[node].transform.translation[0] = 1;
    scene->nodes[node].transform.translation[2] = 4;
    scene->cameras[0].vertical_fov = (float)M_PI / 2;
    save_scene(scene, "in.glb");
    expect_extent(raster_of(svg_of_path("in.glb", "--camera=eye")), 0.25, 0.375, 0.5, 0.625);
    expect_exit(draw_path("in.glb", "-o-", "--camera=2"), 1, "has no camera");
    expect_exit(draw_path("in.glb", "-o-", "--camera=1", "--orthographic"), 2, "--camera");
}

TEST(draw_can_give_every_face_one_colour)
{
    assert_int_equal(hue_at(picture_of(painted_cube(), HEAD_ON, "--color=#20c020"), 0.5, 0.5), 'g');
}

TEST(draw_frames_what_stands_on_a_large_ground)
{
    const char *ground = "v -99 -1 -99\nv -99 -1 99\nv 99 -1 99\nv 99 -1 -99\nf -4 -3 -2 -1\n";
    picture image = picture_of(text_of("%s%s", painted_cube(), ground), HEAD_ON);
    assert_int_equal(hue_at(image, 0.3, 0.3), 'b');
    assert_int_equal(hue_at(image, 0.7, 0.6), 'b');
}
