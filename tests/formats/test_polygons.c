/* Quads and larger polygons survive FBX, OBJ and PLY, and never override an edit. */
#include "support/support.h"

static const kiln_load_opts KEEP = {.keep_polygons = true};

/* A bent quad, a triangle, and a concave hexagon. */
#define MIXED                                                                                      \
    "v 0 0 0\nv 1 0 0\nv 1 1 0.5\nv 0 1 0\nv 2 0 0\nv 3 0 0\nv 5 0 0\nv 5 1 0\nv 4 1 0\nv 4 2 0\n" \
    "v 3 2 0\nf 1 2 3 4\nf 2 5 3\nf 7 8 9 10 11 6\n"

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"

static size_t count_lines(const char *text, const char *start)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, start)); at++) {
        count++;
    }
    return count;
}

/* Such as "4 3 6". */
static const char *sizes_in_obj(const char *path)
{
    const char *sizes = "";
    for (const char *at = read_text(path); (at = strstr(at, "\nf "));) {
        size_t size = 0;
        for (at++; *at != '\n'; at++) {
            size += *at == ' ';
        }
        sizes = text_of("%s%s%zu", sizes, *sizes ? " " : "", size);
    }
    return sizes;
}

static double signed_volume(shape whole)
{
    double sum = 0;
    for (size_t i = 0; i < whole.count; i++) {
        for (size_t k = 0; k < 3; k++) {
            const placed_triangle *each = &whole.triangles[i];
            sum += each->area * each->normal[k] * (each->corners[0][k] + 1) / 3;
        }
    }
    return sum;
}

/* Saves the scene in each format, and checks the surface and the polygons that come back. */
static void expect_faces(const kiln_scene *scene, const char *sizes)
{
    static const char *const paths[] = {"a.fbx", "a.obj", "a.ply"};
    shape wanted = shape_at_rest(scene);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        save_scene(scene, paths[i]);
        const kiln_scene *back = load_path(paths[i], &KEEP);
        shape found = shape_at_rest(back);
        assert_int_equal(found.count, wanted.count);
        expect_near(found.area, wanted.area);
        expect_near(signed_volume(found), signed_volume(wanted));
        save_scene(back, "back.obj");
        assert_string_equal(sizes_in_obj("back.obj"), sizes);
    }
}

TEST(polygons_are_saved_as_they_were_read_if_the_load_kept_them)
{
    expect_faces(load_text_with(MIXED, &KEEP), "4 3 6");
    expect_faces(load_text(MIXED), "3 3 3 3 3 3 3");
    expect_faces(load_text_with("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0.2\nf 1 2 3 4\n", &KEEP), "4");
}

TEST(kept_polygons_do_not_change_a_gltf_file)
{
    save_scene(load_text(MIXED), "a.glb");
    save_scene(load_text_with(MIXED, &KEEP), "b.glb");
    expect_same_bytes(read_blob("a.glb"), read_blob("b.glb"));
}

TEST(a_polygon_whose_triangles_were_edited_is_saved_as_those)
{
    kiln_scene *scene = load_text_with(MIXED, &KEEP);
    kiln_mesh *mesh = scene->meshes;
    mesh->positions[2] = -0.25F;
    expect_faces(scene, "4 3 6");

    const uint32_t *q = mesh->indices;
    const uint32_t other_diagonal[] = {q[1], q[2], q[5], q[1], q[5], q[0]};
    memcpy(mesh->indices, other_diagonal, sizeof other_diagonal);
    expect_faces(scene, "3 3 3 6");
    mesh->primitives->index_count -= 3;
    expect_faces(scene, "3 3 3 3 3 3");

    scene = load_text_with(MIXED, &KEEP);
    scene->meshes->primitives->first_index += 3;
    scene->meshes->primitives->index_count -= 3;
    expect_faces(scene, "3 3 6");

    scene = load_text_with(MIXED, &KEEP);
    assert_true(kiln_optimize(scene, KILN_ORDER_FOR_DRAWING, NULL));
    expect_faces(scene, "3 3 3 3 3 3 3");
}

TEST(polygons_survive_cloning_mirroring_and_added_tangents)
{
    kiln_scene *original = kiln_load_memory(MIXED, sizeof MIXED - 1, &KEEP, NULL);
    kiln_scene *scene = keep_scene(kiln_scene_clone(original, NULL));
    kiln_scene_free(original);
    expect_faces(scene, "4 3 6");

    scene->nodes->transform.scale[0] = -1;
    expect_faces(scene, "4 3 6");

    /* As a change of handedness does. */
    scene->nodes->transform.scale[0] = 1;
    for (uint32_t *t = scene->meshes->indices; t < scene->meshes->indices + 21; t += 3) {
        uint32_t second = t[1];
        t[1] = t[2];
        t[2] = second;
    }
    expect_faces(scene, "4 3 6");

    const kiln_load_opts with_tangents = {.keep_polygons = true, .tangents = true};
    expect_faces(load_text_with(SQUARE
                                "v 2 0 0\nv 2 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nvn 0 0 1\n"
                                "f 1/1/1 2/2/1 3/3/1 4/4/1\nf 2/2/1 5/1/1 6/4/1 3/3/1\n",
                                &with_tangents),
                 "4 4");
}

TEST(a_polygon_that_has_a_hole_or_meets_itself_is_saved_as_triangles)
{
    save_scene(load_path(case_path("dae_polygon_hole.dae"), &KEEP), "a.obj");
    assert_int_equal(strspn(sizes_in_obj("a.obj"), "3 "), strlen(sizes_in_obj("a.obj")));
    expect_faces(load_text_with(SQUARE "f 1 2 3 3\n", &KEEP), "3 3");
    expect_faces(load_text_with("v 0 0 0\nv 6 0 0\nv 0 6 0\nv 1 1 0\nv 1 2 0\nv 2 1 0\n"
                                "f 1 2 3 1 4 5 6 4\n",
                                &KEEP),
                 "3 3 3 3 3 3");
}

TEST(a_polygon_too_large_for_ply_is_saved_as_triangles_there)
{
    const char *vertices = "";
    const char *face = "f";
    for (int i = 0; i < 256; i++) {
        vertices = text_of("%sv %g %g 0\n", vertices, cos(i * M_PI / 128), sin(i * M_PI / 128));
        face = text_of("%s %d", face, i + 1);
    }
    const kiln_scene *scene = load_text_with(text_of("%s%s\n", vertices, face), &KEEP);
    save_scene(scene, "a.ply");
    expect_contains(read_text("a.ply"), "element face 254\n");
    expect_near(shape_at_rest(load_path("a.ply", NULL)).area, shape_at_rest(scene).area);
}

TEST(obj_polygons_stay_connected_across_a_seam_of_normals)
{
    save_scene(load_text_with(SQUARE "v 1 0 1\nv 1 1 1\nvn 0 0 1\nvn -1 0 0\n"
                                     "f 1//1 2//1 3//1 4//1\nf 2//2 5//2 6//2 3//2\n",
                              &KEEP),
               "a.obj");
    assert_int_equal(count_lines(read_text("a.obj"), "\nv "), 6);
    assert_int_equal(load_path("a.obj", NULL)->meshes->vertex_count, 8);
}

TEST(the_command_keeps_polygons_unless_told_to_triangulate)
{
    const char *input = case_path("dae_polylist_ngons.dae");
    expect_success(run_meshkiln("convert", input, "-o", "a.fbx"));
    expect_success(run_meshkiln("convert", "a.fbx", "-o", "a.obj"));
    assert_string_equal(sizes_in_obj("a.obj"), "6 5");
    expect_success(run_meshkiln("convert", "a.fbx", "-o", "a.obj", "--triangulate"));
    assert_int_equal(strspn(sizes_in_obj("a.obj"), "3 "), strlen(sizes_in_obj("a.obj")));
}
