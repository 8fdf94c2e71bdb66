/* Every model gives a good picture with no options. */
#include "support/rendering.h"
#include "support/support.h"

#include <glob.h>

static void expect_good_picture(picture image, const char *name)
{
    coverage seen = coverage_of(image);
    if (seen.touches_border || seen.span < 0.7 || seen.brightness < 50) {
        fail_with("%s spans %.2f of the picture%s, with a brightness of %.0f", name, seen.span,
                  seen.touches_border ? " and touches its border" : "", seen.brightness);
    }
}

static void expect_good_pictures(const char *const *files)
{
    const picture *cells = rendered_cells(files, NULL);
    for (size_t i = 0; files[i]; i++) {
        expect_good_picture(cells[i], files[i]);
    }
}

static void release_matches(void *matches)
{
    globfree(matches);
}

static const char *const *models_in(const char *folder)
{
    const char *pattern =
        text_of("%s/{,*/,*/*/,*/*/*/}*.{fbx,dae,glb,gltf,md5mesh}", corpus_path(folder));
    glob_t *matches = keep(allocate(1, sizeof *matches), release_matches);
    assert_int_equal(glob(pattern, GLOB_BRACE, NULL, matches), 0);
    return (const char *const *)matches->gl_pathv;
}

TEST(every_game_model_renders_framed_and_lit)
{
    expect_good_pictures(models_in("game"));
}

TEST(every_mixamo_file_renders_framed_and_lit)
{
    expect_good_pictures(models_in("mixamo"));
}

TEST(every_md5_model_renders_framed_and_lit)
{
    expect_good_pictures(models_in("md5"));
}

TEST(every_gltf_sample_renders_framed_and_lit)
{
    expect_good_pictures(models_in("gltf"));
}

TEST(a_model_renders_alike_at_any_size_and_place)
{
    static const char *const places[] = {"'scale':[1,1,1]", "'scale':[1e-6,1e-6,1e-6]",
                                         "'scale':[1e7,1e7,1e7]", "'scale':[-1,1,1]",
                                         "'translation':[500000,300,5000000]"};
    const char *files[COUNT_OF(places) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *members = text_of("'nodes':[{'mesh':0,%s}]," GLTF_MESH(SQUARE), places[i]);
        files[i] = write_text(text_of("%zu.gltf", i), gltf_text(gltf_start_square(), members));
    }
    const picture *cells = rendered_cells(files, NULL);
    for (size_t i = 0; files[i]; i++) {
        expect_good_picture(cells[i], places[i]);
        expect_within(agreement_of(cells[i], cells[0], 4), 1, 0.02);
    }
}

TEST(wide_and_tall_pictures_are_framed_too)
{
    const char *square = write_square("square.gltf", "", (blob){0});
    picture wide = rendered(square, "--size", "120x40");
    assert_true(wide.width == 120 && wide.height == 40);
    expect_good_picture(wide, "the wide picture");
    expect_good_picture(rendered(square, "--size", "41x119"), "the tall picture");
}

/* A red triangle, and a blue square with these members. */
static const char *write_with_square(const char *path, const char *square)
{
    const char *members =
        text_of("'nodes':[{'mesh':0},{'mesh':1,%s}],'meshes':[{'primitives':[{" GLTF_CORNERS
                ",'material':0}]},"
                "{'primitives':[{" SQUARE
                ",'material':1}]}],'materials':[{'emissiveFactor':[1,0,0],%s},{%s}]",
                square, "'pbrMetallicRoughness':{'baseColorFactor':[0,0,0,1]}",
                "'pbrMetallicRoughness':{'baseColorFactor':[0,0,1,1]}");
    return write_text(path, gltf_text(gltf_start_square(), members));
}

static size_t count_red(picture image)
{
    size_t count = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        count += channel_of(image.pixels[i], 0) > 2 * channel_of(image.pixels[i], 2);
    }
    return count;
}

TEST(a_ground_plane_or_a_stray_vertex_does_not_shrink_the_subject)
{
    const char *corners =
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 -1\nv 1 0 -1\nv 1 1 -1\nv 0 1 -1\nv 900 0 -50\n"
        "f 1 2 3 4\nf 2 6 7 3\nf 4 3 7 8\nf 5 1 4 8\n";
    const picture *cells = rendered_cells(
        WORDS(write_with_square("ground.gltf",
                                "'scale':[80,80,80],'rotation':[-0.707107,0,0,0.707107]"),
              write_text("stray.obj", text_of("%sf 2 9 6\n", corners))),
        NULL);
    assert_true(count_red(cells[0]) > 800);
    assert_true(channel_of(pixel_at(cells[0], 0.02, 0.98), 2) > 60); /* the ground is not clipped */
    assert_true(coverage_of(cells[1]).count > 1500);
}

TEST(a_skeleton_without_a_mesh_renders_as_bones)
{
    const char *members = "'nodes':[{'children':[1]},{'translation':[0,1,0],'children':[2]},"
                          "{'translation':[1,0,0]}]";
    expect_good_picture(rendered(write_text("rig.gltf", gltf_text(gltf_start(), members))), "it");
}

TEST(the_files_own_cameras_are_found_by_name_or_number)
{
    const char *members =
        "'nodes':[{'mesh':0},{'camera':0,'translation':[0,0,4]},{'camera':1,'translation':[2,0,4]}]"
        ","
        "'cameras':[{'name':'deep','type':'perspective','perspective':{'yfov':1.5708,'znear':0.1}},"
        "{'name':'flat','type':'orthographic',"
        "'orthographic':{'xmag':2,'ymag':2,'znear':0.1,'zfar':9}}]," GLTF_MESH(SQUARE);
    write_text("set.gltf", gltf_text(gltf_start_square(), members));
    expect_within(coverage_of(rendered("set.gltf", "--camera", "deep")).span, 0.25, 0.04);

    picture flat = rendered("set.gltf", "--camera", "2");
    expect_within(coverage_of(flat).count, RENDERED_SIDE * RENDERED_SIDE / 8.0, 0.05);
    assert_int_equal(channel_of(pixel_at(flat, 0.1, 0.5), 3), UINT8_MAX);
    expect_exit(run_meshkiln("render", "set.gltf", "--camera", "3", "-o", "a.png"), 1, "it has 2");
}
