/* What `meshkiln render` writes, and how it fails. */
#include "support/rendering.h"
#include "support/support.h"

#define TEXTURED                                                                                   \
    "'pbrMetallicRoughness':{'baseColorTexture':{'index':0}},'extensions':{'KHR_materials_unlit':" \
    "{}}"
#define SMALL "--size", "64"
#define CLEAR "--background", "transparent"

/* "slide" moves the square far to the right in 0.8 s, and "turn" turns it edge on in 1 s. */
static const char *write_animated_square(void)
{
    gltf_draft *draft = gltf_start_square();
    gltf_add_floats(draft, "SCALAR", 0, 0.8);
    gltf_add_floats(draft, "VEC3", 0, 0, 0, 6, 0, 0);
    gltf_add_floats(draft, "SCALAR", 0, 1);
    gltf_add_floats(draft, "VEC4", 0, 0, 0, 1, 0, 0.707107, 0, 0.707107);
    const char *members =
        "'animations':[{'name':'slide','samplers':[{'input':5,'output':6}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}}]},"
        "{'name':'turn','samplers':[{'input':7,'output':8}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'rotation'}}]}]," GLTF_SHOWING(SQUARE);
    return write_text("mover.gltf", gltf_text(draft, members));
}

static film rendered_gif(run_result run)
{
    expect_success(run);
    return decode_gif("a.gif");
}

TEST(a_render_is_512_pixels_square_and_opaque_unless_asked)
{
    write_text("a.obj", OBJ_TRIANGLE);
    assert_string_equal(expect_success(run_meshkiln("render", "a.obj", "-o", "a.png")).err, "");
    picture image = decode_png(read_blob("a.png"));
    assert_true(image.width == 512 && image.height == 512);
    assert_int_equal(coverage_of(image).count, 512 * 512);
    expect_color(rendered("a.obj", "--background", "#204080").pixels[0], 0x204080FF, 0);
}

TEST(a_rendered_gif_follows_a_travelling_clip_and_loops)
{
    film gif = rendered_gif(run_meshkiln("render", write_animated_square(), SMALL, CLEAR,
                                         FROM_THE_FRONT, "-o", "a.gif"));
    assert_int_equal(gif.count, 20);
    expect_near(gif.seconds, 0.8);
    assert_true(gif.loops_forever);
    for (size_t i = 0; i < gif.count; i++) {
        coverage seen = coverage_of(gif.frames[i]);
        assert_false(seen.touches_border);
        expect_within(seen.span, 0.9, 0.04);
        expect_within(agreement_of(gif.frames[i], gif.frames[0], 12), 1, 0.02);
    }
}

TEST(a_transparent_gifs_frames_leave_no_trail)
{
    film gif =
        rendered_gif(run_meshkiln("render", write_animated_square(), SMALL, CLEAR, FROM_THE_FRONT,
                                  "--clip", "turn", "--frames", "8", "-o", "a.gif"));
    assert_true(coverage_of(gif.frames[7]).count < coverage_of(gif.frames[0]).count / 3);
}

TEST(a_rendered_gif_keeps_time_at_any_rate)
{
    film gif = rendered_gif(run_meshkiln("render", write_animated_square(), SMALL, "--clip", "turn",
                                         "--fps", "30", "-o", "a.gif"));
    assert_int_equal(gif.count, 30);
    expect_near(gif.seconds, 1);
}

TEST(a_rendered_gif_of_a_still_model_spins_once_in_frame)
{
    write_text("a.obj", "v 0 0 0\nv 4 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    film gif = rendered_gif(
        run_meshkiln("render", "a.obj", SMALL, CLEAR, "--frames", "12", "-o", "a.gif"));
    assert_int_equal(gif.count, 12);
    expect_near(gif.seconds, 4);
    for (size_t i = 0; i < gif.count; i++) {
        assert_false(coverage_of(gif.frames[i]).touches_border);
        assert_true(agreement_of(gif.frames[i], gif.frames[(i + 1) % gif.count], 8) < 0.8);
    }
}

TEST(a_rendered_gif_shows_what_the_numbered_frames_do)
{
    static const char *const outputs[] = {"a.png", "a.gif"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        expect_success(run_meshkiln("render", EMBER_DAE, SMALL, "--turntable", "--frames", "3",
                                    "-o", outputs[i]));
    }
    assert_string_equal(list_folder("."), "a.gif a_0001.png a_0002.png a_0003.png");
    film gif = decode_gif("a.gif");
    assert_int_equal(gif.count, 3);
    for (size_t i = 0; i < gif.count; i++) {
        picture exact = decode_png(read_blob(text_of("a_%04zu.png", i + 1)));
        expect_within(agreement_of(gif.frames[i], exact, 20), 1, 0.01);
        expect_color(gif.frames[i].pixels[0], exact.pixels[0], 0);
    }
}

TEST(marks_in_the_name_place_the_number_of_a_rendered_frame)
{
    expect_success(
        run_meshkiln("render", write_animated_square(), SMALL, "--fps", "2.5", "-o", "f##x.png"));
    assert_string_equal(list_folder("."), "f01x.png f02x.png mover.gltf");
}

TEST(a_rendered_sheet_of_one_file_shows_each_clip_with_a_label)
{
    picture sheet = rendered(write_animated_square(), "--sheet", FROM_THE_FRONT);
    picture turned = rendered("mover.gltf", "--clip", "turn", "--time", "0.4", FROM_THE_FRONT);
    expect_within(agreement_of(cell_of_sheet(sheet, 2, 1), turned, 4), 1, 0.01);
    assert_true(agreement_of(cell_of_sheet(sheet, 2, 0), turned, 4) < 0.8);

    size_t inked[2] = {0};
    for (size_t i = (size_t)RENDERED_SIDE * sheet.width; i < (size_t)sheet.width * sheet.height;
         i++) {
        inked[i % sheet.width > RENDERED_SIDE] += channel_of(sheet.pixels[i], 0) > 128;
    }
    assert_true(inked[0] > 20 && inked[1] > 20 && inked[0] != inked[1]);
}

TEST(a_file_with_nothing_to_render_is_refused_but_has_a_cell_in_a_sheet)
{
    write_text("empty.gltf", gltf_text(gltf_start(), "'nodes':[{}]"));
    expect_exit(run_meshkiln("render", "empty.gltf", "-o", "a.png"), 1, "nothing to show");
    const picture *cells =
        rendered_cells(WORDS("empty.gltf", write_text("a.obj", OBJ_TRIANGLE)), NULL);
    assert_true(coverage_of(cells[0]).brightness < 40 && coverage_of(cells[1]).brightness > 100);
}

static size_t differences_between_labels(picture sheet, size_t a, size_t b)
{
    size_t count = 0;
    for (size_t y = RENDERED_SIDE; y < sheet.height; y++) {
        const uint32_t *row = sheet.pixels + y * sheet.width;
        for (size_t x = 0; x < RENDERED_SIDE; x++) {
            count += row[a * (RENDERED_SIDE + 2) + x] != row[b * (RENDERED_SIDE + 2) + x];
        }
    }
    return count;
}

/* A font without Cyrillic would draw both names alike. */
TEST(a_sheets_labels_are_drawn_in_other_scripts)
{
    run_result run = run_meshkiln("render", write_text("\u0434\u043e\u043c.obj", OBJ_TRIANGLE),
                                  write_text("\u0448\u0430\u0440.obj", OBJ_TRIANGLE), "--sheet",
                                  SMALL, "-o", "-");
    assert_string_equal(expect_success(run).err, "");
    assert_true(differences_between_labels(decode_png(run.out), 0, 1) > 30);
}

TEST(a_sheet_goes_on_past_a_file_that_cannot_be_read)
{
    write_text("bad.obj", "f 1 2 3\n");
    write_text("good.obj", OBJ_TRIANGLE);
    run_result run =
        run_meshkiln("render", "bad.obj", "absent.fbx", "good.obj", "--sheet", SMALL, "-o", "-");
    expect_contains(expect_exit(run, 0, "bad.obj: has no vertices").err, "absent.fbx");
    assert_true(brightness_at(cell_of_sheet(decode_png(run.out), 3, 0), 0.5, 0.5) < 40);
    assert_true(coverage_of(cell_of_sheet(decode_png(run.out), 3, 2)).brightness > 100);
    expect_exit(run_meshkiln("render", "bad.obj", "good.obj", "--sheet", "--strict", "-o", "a.png"),
                1, "--strict");
    expect_exit(run_meshkiln("render", "bad.obj", "absent.fbx", "--sheet", "-o", "a.png"), 1,
                "none of");
    assert_string_equal(list_folder("."), "bad.obj good.obj");
}

/* It looks whole, until it is decoded. */
static blob damaged_png(void)
{
    blob png = png_of_color(RED);
    char *bytes = memcpy(allocate(png.size + 1, 1), png.data, png.size);
    memset(bytes + png.size - 26, 0xFF, 8);
    return (blob){bytes, png.size};
}

static void expect_placeholder(const char *file, const char *words)
{
    expect_exit(run_meshkiln("render", file, SMALL, FROM_THE_FRONT, "-o", "a.png"), 0, words);
    picture image = decode_png(read_blob("a.png"));
    expect_color(pixel_at(image, 0.45, 0.45), 0xE8E8E8FF, 12);
    expect_color(pixel_at(image, 0.55, 0.45), 0xE088D0FF, 12);
}

TEST(a_broken_or_missing_texture_renders_as_a_placeholder_with_a_warning)
{
    blob png = damaged_png();
    expect_placeholder(write_square("bad.gltf", TEXTURED, png), "\"bad.gltf.png\" is damaged");
    png.size /= 2;
    expect_placeholder(write_square("cut.gltf", TEXTURED, png), "\"cut.gltf.png\" is no whole PNG");
    assert_int_equal(remove("bad.gltf.png"), 0);
    expect_placeholder("bad.gltf", "\"bad.gltf.png\" was not found");
}

TEST(a_huge_texture_renders_as_a_placeholder_with_a_warning)
{
    blob png = png_of_color(RED);
    char *bytes = memcpy(allocate(png.size + 1, 1), png.data, png.size);
    bytes[18] = bytes[22] = 0x75; /* the higher bytes of the width and the height */
    expect_placeholder(write_square("huge.gltf", TEXTURED, (blob){bytes, png.size}),
                       "29953 by 29953");
}

TEST(absurd_render_options_are_refused_before_any_input_is_read)
{
    static const char *const sizes[] = {"100000x100000", "0", "-5", "64x", "99999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        expect_exit(run_meshkiln("render", "absent.obj", "--size", sizes[i], "-o", "a.png"), 2,
                    "8192");
    }
    expect_exit(run_meshkiln("render", "absent.obj", "-o", "a.jpg"), 2, ".png or .gif");
    expect_exit(run_meshkiln("render", "absent.obj", "--sheet", "-o", "a.gif"), 2, "does not move");
    expect_exit(run_meshkiln("render", "absent.obj", "--rotate", "1,2", "-o", "a.png"), 2,
                "three numbers");
}

TEST(a_gif_too_large_for_memory_is_refused_before_it_is_rendered)
{
    expect_exit(run_meshkiln("render", write_text("a.obj", OBJ_TRIANGLE), "--size", "8192",
                             "--frames", "10000", "--limit", "memory=4096", "-o", "a.gif"),
                1, "lower --size");
}

/* `count` nodes show the square at one place. */
static const char *write_stack(size_t count, const char *material)
{
    const char *nodes = "{'mesh':0}";
    for (size_t i = 1; i < count; i++) {
        nodes = text_of("%s,{'mesh':0}", nodes);
    }
    const char *members = text_of(
        "'nodes':[%s],'materials':[{%s}]," GLTF_MESH(SQUARE ",'material':0"), nodes, material);
    return write_text("stack.gltf", gltf_text(gltf_start_square(), members));
}

TEST(too_many_repeats_or_layers_are_refused_by_the_instanced_limit)
{
    expect_exit(
        run_meshkiln("render", write_stack(50, ""), "--limit", "instanced=1000", "-o", "a.png"), 1,
        "instanced limit of 1000");
    expect_exit(run_program((run_setup){0},
                            WORDS("env", "LIBGL_ALWAYS_SOFTWARE=1", MESHKILN_COMMAND, "render",
                                  write_stack(400, "'alphaMode':'BLEND'"), "-o", "a.png")),
                1, "cover the picture about");
}

/* On a software driver, the second picture is supersampled. */
TEST(a_picture_with_many_hidden_layers_looks_the_same)
{
    picture single = rendered(write_stack(1, ""));
    expect_within(agreement_of(single, rendered(write_stack(150, "")), 130), 1, 0.03);
    expect_color(pixel_at(rendered("stack.gltf"), 0.5, 0.5), pixel_at(single, 0.5, 0.5), 2);
}

TEST(without_opengl_render_names_the_package_and_convert_works)
{
    static const char no_driver[] = "__EGL_VENDOR_LIBRARY_FILENAMES=absent.json";
    write_text("a.obj", OBJ_TRIANGLE);
    expect_exit(run_program((run_setup){0}, WORDS("env", no_driver, MESHKILN_COMMAND, "render",
                                                  "a.obj", "-o", "a.png")),
                1, "libegl-mesa0");
    expect_success(run_program((run_setup){0}, WORDS("env", no_driver, MESHKILN_COMMAND, "convert",
                                                     "a.obj", "-o", "a.glb")));
    assert_string_equal(list_folder("."), "a.glb a.obj");
}

TEST(a_driver_without_multisampling_renders_the_same_picture)
{
    picture usual = rendered(write_text("a.obj", OBJ_TRIANGLE));
    run_result run = run_program((run_setup){0}, WORDS("env", "LIBGL_ALWAYS_SOFTWARE=1",
                                                       "GALLIUM_DRIVER=softpipe", MESHKILN_COMMAND,
                                                       "render", "a.obj", SMALL, CLEAR, "-o", "-"));
    expect_color(pixel_at(decode_png(expect_success(run).out), 0.3, 0.6), pixel_at(usual, 0.3, 0.6),
                 3);
}

TEST(a_failed_render_leaves_earlier_files_as_they_were)
{
    blob png = damaged_png();
    write_square("bad.gltf", TEXTURED, png);
    write_text("a.png", "earlier");
    write_text("a_0001.png", "earlier");
    const char *before = list_folder(".");
    expect_exit(run_meshkiln("render", "bad.gltf", "--clip", "run", "-o", "a.png"), 1, "no clip");
    expect_exit(run_meshkiln("render", "bad.gltf", "--frames", "99999", "-o", "a.png"), 1,
                "the most");
    expect_exit(
        run_meshkiln("render", "bad.gltf", SMALL, "--strict", "--frames", "2", "-o", "a.png"), 1,
        "damaged");
    expect_exit(run_meshkiln("render", "bad.gltf", SMALL, "-o", "bad.gltf.png"), 1, "bad.gltf.png");
    assert_string_equal(list_folder("."), before);
    assert_string_equal(read_text("a.png"), "earlier");
    assert_string_equal(read_text("a_0001.png"), "earlier");
    expect_same_bytes(read_blob("bad.gltf.png"), png);
}
