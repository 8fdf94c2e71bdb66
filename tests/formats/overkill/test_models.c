/* Reading and writing Overkill's model format. */
#include "support/overkill.h"
#include "support/support.h"

static const char *square(void)
{
    return overkill_square("standard", "standard");
}

TEST(an_overkill_model_keeps_its_uvs_and_gets_unit_normals_and_colours)
{
    const kiln_scene *scene = load_text(replaced(square(), "1 1 0  0 0 1  1 0  255 255 255 255",
                                                 "1e0\t1 0 0 3 4 .25 0 255 51 0 102 # x"));
    const kiln_mesh *mesh = scene->meshes;
    size_t corner = vertex_at(mesh, 1, 1, 0);
    expect_numbers(mesh->normals + 3 * corner, 0, 0.6, 0.8);
    expect_numbers(mesh->uvs[0] + 2 * corner, 0.25, 0);
    expect_numbers(mesh->colors + 4 * corner, 1, 0.2, 0, 0.4);
    expect_facing(shape_at_rest(scene), 0, 0, 1);
    expect_no_warnings(scene);
    assert_null(load_text(square())->meshes->colors);
}

TEST(an_overkill_model_may_have_any_line_ends_and_no_last_one)
{
    const char *cut = replaced(square(), "0 2 3\n", "0 2 3");
    expect_near(shape_at_rest(load_text(cut)).area, 4);
    expect_near(shape_at_rest(load_text(replaced(cut, "\n", "\r\n"))).area, 4);
    expect_near(shape_at_rest(load_text(replaced(cut, "\n", "\r"))).area, 4);
}

TEST(a_fault_in_an_overkill_model_is_named_with_its_line)
{
    static const char *const faults[][3] = {
        {"vertices: 4", "vertices: 5", ":1: \"vertices\" is 5, but the list ends after 4"},
        {"vertices: 4", "vertices: 4000000000",
         ":1: \"vertices\" is 4000000000, but the list ends"},
        {"vertices: 4", "vertices: 3", ":1: \"vertices\" is 3, but more follow"},
        {"v: 1 1 0 ", "v: 1 1 ", ":4: \"v\" needs 12 finite numbers"},
        {"v: 1 1 0 ", "v: 1 nan 0 ", ":4: \"v\" needs 12 finite numbers"},
        {"t: 0 2 3", "t: 0 2 4", ":12: a triangle uses vertex 4, but there are 4"},
        {"t: 0 2 3", "t: 0 2 2.5", ":12: a triangle needs three whole numbers"},
        {"triangles: 2\nt: 0 1 2\nt: 0 2 3\n", "triangles: 0\n", "has no triangle"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_text(replaced(square(), faults[i][0], faults[i][1])),
                     KILN_ERROR_MALFORMED, faults[i][2]);
    }
    expect_error(refusal_of_text(replaced(square(), "triangles: 2", "triangles: 3")),
                 KILN_ERROR_TRUNCATED, ":10: \"triangles\" is 3, but the file ends after 2");
}

TEST(a_written_overkill_model_is_what_the_original_reads)
{
    kiln_scene *scene = load_text(OBJ_CORNERS "vt 0 0.25\nf 1/1 2/1 3/1\n");
    scene->nodes->name = "a\nt: 9";
    scene->nodes->transform = (kiln_transform){{1e-9, 1.5e-5, 1e7}, {0, 0, 0, 1}, {-1, 1, 1}};
    assert_string_equal(save_as(scene, "a.yml", KILN_FORMAT_OVERKILL), "");
    assert_string_equal(read_text("a.yml"), "vertices: 3\n"
                                            "v: 0 0.000015 10000000 0 0 1 0 0.75 255 255 255 255\n"
                                            "v: -1 0.000015 10000000 0 0 1 0 0.75 255 255 255 255\n"
                                            "v: 0 1.000015 10000000 0 0 1 0 0.75 255 255 255 255\n"
                                            "\nmeshes: 1\n\nmesh: a?t: 9\n"
                                            "material: standard\nshader: standard\n"
                                            "triangles: 1\nt: 2 1 0\n");
}

TEST(a_character_written_as_an_overkill_model_keeps_its_shape_and_names_its_losses)
{
    run_result run = run_meshkiln("convert", EMBER_DAE, "-o", "ember", "--to", "overkill");
    expect_exit(run, 0, "no place for a clip");
    expect_contains(run.err, "no place for a skin");
    shape before = shape_at_rest(load_path(EMBER_DAE, NULL));
    shape after = shape_at_rest(load_path("ember", NULL));
    assert_int_equal(after.count, before.count);
    expect_within(after.area, before.area, 1e-4);
    expect_doubles_at(HERE, "the bounds", after.bounds, before.bounds, 6);
}

TEST(an_overkill_model_keeps_its_tags_when_it_is_written_again)
{
    write_text("assets/materials/brick.yml", "maps: 0\nvalues: 0\n");
    save_scene(load_path(write_overkill_square("a", "brick", "base"), NULL), "b.yml");
    expect_contains(read_text("b.yml"), "material: brick\nshader: base\n");
}

TEST(a_scene_of_lines_cannot_be_an_overkill_model)
{
    write_text("a.obj", OBJ_CORNERS "l 1 2\n");
    expect_exit(run_meshkiln("convert", "a.obj", "-o", "a.yml"), 1, "no visible triangle");
    assert_false(file_exists("a.yml"));
}

static const char *long_model(size_t count)
{
    char *text = allocate(count + 2, 64);
    char *end = text + sprintf(text, "vertices: %zu\n", count);
    for (size_t i = 0; i < count; i++) {
        end += sprintf(end, "v: %zu 0.5 -1.25  0 0 1  0 1  255 255 255 255\n", i);
    }
    sprintf(end, "meshes: 1\nmesh: a\nmaterial: standard\nshader: base\ntriangles: 1\nt: 0 1 2\n");
    return text;
}

TEST(a_long_overkill_model_is_read_alike_on_threads)
{
    enum { COUNT = 30000 };
    const kiln_load_opts threads = {.jobs = 4};
    const char *plain = long_model(COUNT);
    const char *const texts[] = {plain, replaced(plain, "v: 9000 ", "# v: note\n\nv: 9e3 "),
                                 replaced(plain, "\n", "\r")};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const kiln_mesh *mesh = load_text_with(texts[i], &threads)->meshes;
        for (size_t v = 0; v < COUNT; v++) {
            expect_numbers(mesh->positions + 3 * v, (double)v, 0.5, -1.25);
        }
    }
    expect_error(refusal_of_blob(blob_of(replaced(plain, "v: 17000 ", "v: ")), &threads),
                 KILN_ERROR_MALFORMED, ":17002: ");
    expect_error(refusal_of_blob(blob_of(replaced(plain, "s: 30000", "s: 12000")), &threads),
                 KILN_ERROR_MALFORMED, "is 12000, but more follow");
}
