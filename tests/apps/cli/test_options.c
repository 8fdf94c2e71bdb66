/* The options of a load. */
#include "support/support.h"

#include <unistd.h>

#define OPTIONS(...) (&(const kiln_load_opts){__VA_ARGS__})

static shape centimetre_triangle(const kiln_load_opts *opts)
{
    const char *document =
        dae_document("", "<node><translate>0 0 5</translate>" DAE_TRIANGLE "</node>");
    return shape_at_rest(load_text_with(
        dae_with_asset(document, "<unit meter='0.01'/><up_axis>Z_UP</up_axis>"), opts));
}

TEST(units_and_axes_can_each_be_kept)
{
    expect_bounds(centimetre_triangle(NULL), 0, 0.05, -0.01, 0.01, 0.05, 0);
    expect_bounds(centimetre_triangle(OPTIONS(.keep_units = true)), 0, 5, -1, 1, 5, 0);
    expect_bounds(centimetre_triangle(OPTIONS(.keep_axes = true)), 0, 0, 0.05, 0.01, 0.01, 0.05);
}

TEST(scale_and_up_correct_what_a_file_declares)
{
    expect_bounds(centimetre_triangle(OPTIONS(.scale = 200, .up = KILN_AXIS_Y)), 0, 0, 10, 2, 2,
                  10);
    expect_error(refusal_of_blob(blob_of(OBJ_TRIANGLE), OPTIONS(.scale = -1)), KILN_ERROR_INVALID,
                 "scale");
}

TEST(every_up_axis_rotates_to_y_without_mirroring)
{
    for (kiln_axis up = KILN_AXIS_X; up <= KILN_AXIS_NEGATIVE_Z; up++) {
        const float *p = load_text_with("v 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n", OPTIONS(.up = up))
                             ->meshes->positions;
        size_t axis = (up - KILN_AXIS_X) % 3;
        expect_numbers(p + 3 * axis, 0, up <= KILN_AXIS_Z ? 1 : -1, 0);
        expect_numbers(p + 6, p[1] * p[5] - p[2] * p[4], p[2] * p[3] - p[0] * p[5],
                       p[0] * p[4] - p[1] * p[3]);
    }
}

TEST(a_character_moves_alike_in_any_units_and_axes)
{
    shape own = shape_at(load_path(EMBER_DAE, OPTIONS(.keep_axes = true)), 1, 0.3);
    shape turned = shape_at(load_path(EMBER_DAE, OPTIONS(.scale = 2)), 1, 0.3);
    assert_int_equal(turned.count, own.count);
    for (size_t i = 0; i < own.count; i++) {
        const double *p = own.triangles[i].corners[0];
        expect_numbers(turned.triangles[i].corners[0], 2 * p[0], 2 * p[2], -2 * p[1]);
    }
}

TEST(max_weights_keeps_the_strongest_and_rescales_them)
{
    const char *document =
        dae_document(dae_skin((dae_binding){"tri", "a b c", DAE_IDENTITY DAE_IDENTITY DAE_IDENTITY,
                                            "0.3 0.2 0.5", "3 1 1", "0 0 1 1 2 2  0 0  0 0"}),
                     "<node sid='a'><node sid='b'><node sid='c'/></node></node>"
                     "<node><instance_controller url='#skin'/></node>");
    expect_numbers(load_text(document)->meshes->weights, 0.5, 0.3, 0.2);
    const kiln_mesh *mesh = load_text_with(document, OPTIONS(.max_weights = 2))->meshes;
    assert_int_equal(mesh->influence_count, 2);
    expect_numbers(mesh->weights, 0.625, 0.375, 1, 0);
    assert_int_equal(mesh->joints[0], 2);
}

TEST(normals_are_computed_on_request_and_keep_sharp_edges)
{
    const char *fold = OBJ_TRIANGLE "v 0 0 1\nf 1 3 4\n";
    assert_null(load_text(fold)->meshes->normals);
    const kiln_mesh *sharp = load_text_with(fold, OPTIONS(.normals = true))->meshes;
    expect_numbers(sharp->normals + 3 * (size_t)sharp->indices[0], 0, 0, 1);
    expect_numbers(sharp->normals + 3 * (size_t)sharp->indices[3], 1, 0, 0);
    const char *bend = replaced(fold, "v 0 0 1", "v -1 0 0.1");
    assert_int_equal(load_text_with(bend, OPTIONS(.normals = true))->meshes->vertex_count, 4);
}

TEST(drop_hidden_removes_a_node_with_its_children_meshes_and_tracks)
{
    const char *libraries = text_of(
        "%s%s%s", dae_triangle("big", "0 0 0 9 0 0 0 9 0"),
        dae_animation("a", (dae_keys){.target = "child/t.X", .times = "0 1", .values = "0 1"}),
        dae_animation("b", (dae_keys){.target = "n/t.Z", .times = "0 1", .values = "0 2"}));
    const char *document = dae_document(
        libraries, "<node><node id='child'><translate sid='t'>0 0 0</translate>"
                   "<instance_geometry url='#big'/></node>"
                   "<extra><technique><visibility>0</visibility></technique></extra></node>"
                   "<node id='n'><translate sid='t'>0 0 0</translate>" DAE_TRIANGLE "</node>");
    const kiln_scene *scene = load_text_with(document, OPTIONS(.drop_hidden = true));
    assert_int_equal(scene->node_count, 1);
    assert_int_equal(scene->mesh_count, 1);
    expect_bounds(shape_at(scene, 0, 1), 0, 0, 2, 1, 1, 2);
}

static const kiln_scene *load_with_texture(const char *reference, const kiln_load_opts *opts)
{
    write_text("pack/models/paint.mtl", text_of("newmtl paint\nmap_Kd %s\n", reference));
    return load_path(write_text("pack/models/a.obj", OBJ_PAINTED), opts);
}

TEST(textures_are_found_as_written_then_nearby_then_on_the_path)
{
    static const char *const places[] = {"extra/wood.png", "pack/materials/textures/Wood.png",
                                         "pack/models/Textures/wood.PNG", "pack/models/WOOD.PNG",
                                         "pack/models/art/wood.png"};
    for (uint32_t i = 0; i < COUNT_OF(places); i++) {
        blob image = png_of_color(i);
        write_blob(places[i], image);
        const kiln_scene *scene = load_with_texture(
            "art\\wood.png",
            OPTIONS(.texture_paths = (const char *[]){"none", "extra"}, .texture_path_count = 2));
        expect_no_warnings(scene);
        expect_same_bytes(((blob){(const char *)scene->images->data, scene->images->size}), image);
    }
}

TEST(a_scene_lists_the_files_that_it_opened_and_missed)
{
    const kiln_scene *scene = load_with_texture("gone.png", NULL);
    static const char *const names[] = {"a.obj", "paint.mtl", "gone.png"};
    assert_int_equal(scene->file_count, 3);
    for (size_t i = 0; i < 3; i++) {
        assert_string_equal(scene->files[i].path, text_of("pack/models/%s", names[i]));
        assert_int_equal(scene->files[i].found, i < 2);
    }
}

TEST(a_load_from_memory_opens_no_file_unless_given_a_folder)
{
    write_text("paint.mtl", "newmtl paint\nKd 1 0 0\n");
    const char *absolute = keep(realpath("paint.mtl", NULL), free);
    const char *const models[] = {OBJ_PAINTED, replaced(OBJ_PAINTED, "paint.mtl", absolute)};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const kiln_scene *scene =
            keep_scene(kiln_load_memory(models[i], strlen(models[i]), NULL, NULL));
        expect_numbers(scene->materials->base_color, 1, 1, 1);
        assert_int_equal(scene->file_count, 0);
    }
}

TEST(a_load_from_a_stream_starts_where_the_stream_stands)
{
    FILE *stream = fopen(write_text("in.bin", "\x01\x02" OBJ_CORNERS "f 1 2 3\n"), "rb");
    assert_non_null(stream);
    assert_int_equal(fseek(stream, 2, SEEK_SET), 0);
    const kiln_scene *scene = keep_scene(kiln_load_stream(stream, NULL, NULL));
    assert_int_equal(scene->meshes->index_count, 3);
    kiln_error err;
    assert_null(kiln_load_stream(stream, NULL, &err));
    expect_error(&err, KILN_ERROR_FORMAT, "<stream>");
    assert_int_equal(fclose(stream), 0);
}

TEST(confine_forbids_every_path_out_of_its_folder)
{
    write_blob("pack-two/a.png", png_of_color(RED));
    write_blob("pack/inside.png", png_of_color(RED));
    assert_int_equal(symlink("../pack-two/a.png", "pack/link.png"), 0);
    const char *const ways[] = {"../../pack-two/a.png", "../link.png",
                                keep(realpath("pack-two/a.png", NULL), free)};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_no_warnings(load_with_texture(ways[i], NULL));
        const kiln_scene *scene = load_with_texture(ways[i], OPTIONS(.confine = "pack"));
        expect_warning(scene, KILN_WARNING_MISSING_FILE, "confined");
        assert_null(scene->images->data);
    }
    expect_no_warnings(load_with_texture("../inside.png", OPTIONS(.confine = "pack")));
    expect_error(refusal_of_path("pack/models/a.obj", OPTIONS(.confine = "pack-two")),
                 KILN_ERROR_IO, "confined");
}

TEST(the_depth_limit_counts_elements_and_references)
{
    const char *nested =
        dae_document("", text_of("%s%s", repeated("<node>", 30), repeated("</node>", 30)));
    assert_int_equal(load_text(nested)->node_count, 30);
    expect_error(refusal_of_blob(blob_of(nested), OPTIONS(.limits.depth = 20)), KILN_ERROR_LIMIT,
                 "depth");
    const char *chain = "<node id='n30'/>";
    for (int i = 0; i < 30; i++) {
        chain = text_of("%s<node id='n%d'><instance_node url='#n%d'/></node>", chain, i, i + 1);
    }
    expect_error(refusal_of_blob(blob_of(dae_document("", chain)), OPTIONS(.limits.depth = 20)),
                 KILN_ERROR_LIMIT, "depth");
}

TEST(the_node_limit_counts_expanded_instances)
{
    const char *nodes = "<node id='n10'/>";
    for (int i = 0; i < 10; i++) {
        nodes = text_of("%s<node id='n%d'>%s</node>", nodes, i,
                        repeated(text_of("<instance_node url='#n%d'/>", i + 1), 2));
    }
    expect_error(refusal_of_blob(blob_of(dae_document("", nodes)), OPTIONS(.limits.nodes = 1000)),
                 KILN_ERROR_LIMIT, "1000 nodes");
}

TEST(the_key_limit_counts_resampled_keys)
{
    expect_error(refusal_of_path(case_path("dae_two_full_turns.dae"), OPTIONS(.limits.keys = 3)),
                 KILN_ERROR_LIMIT, "3 keys");
}

TEST(the_pixel_limit_applies_only_to_images_that_are_decoded)
{
    write_blob("a.png", png_of((picture){2, 2, (const uint32_t[4]){0}}));
    const kiln_save_opts opts = {.limits.pixels = 3};
    kiln_error err = {0};
    assert_true(kiln_save_file(load_painted("map_Kd a.png"), "a.glb", &opts, &err));
    assert_false(kiln_save_file(load_painted("map_d a.png"), "a.glb", &opts, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "pixels");
}

TEST(any_memory_limit_gives_a_clear_error_or_the_whole_result)
{
    save_scene(load_path(EMBER_DAE, NULL), "whole.glb");
    size_t failure_count = 0;
    for (size_t limit = 1024;; limit += limit / 8, failure_count++) {
        kiln_error err = {0};
        kiln_scene *scene = kiln_load_file(EMBER_DAE, OPTIONS(.limits.memory = limit), &err);
        if (scene && kiln_save_file(keep_scene(scene), "a.glb",
                                    &(kiln_save_opts){.limits.memory = limit / 16}, &err)) {
            break;
        }
        expect_error(&err, KILN_ERROR_LIMIT, "memory");
        assert_false(file_exists("a.glb"));
    }
    assert_true(failure_count > 10);
    expect_same_bytes(read_blob("a.glb"), read_blob("whole.glb"));
}
