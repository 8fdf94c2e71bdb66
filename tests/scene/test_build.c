/* Making scenes with build.h, and the checks that they must pass. */
#include "support/support.h"

static const float DART[] = {0, 0, 0, 2, 1, 0, 9, 9, 9, 4, 0, 0, 2, 3, 0};

static kiln_polygons dart(void)
{
    static const uint32_t size = 4;
    static const uint32_t indices[] = {0, 1, 3, 4};
    return (kiln_polygons){.name = "dart",
                           .vertex_count = 5,
                           .positions = DART,
                           .face_count = 1,
                           .face_sizes = &size,
                           .indices = indices};
}

TEST(a_built_mesh_is_triangulated_and_loses_its_unused_vertices)
{
    kiln_scene *scene = empty_scene();
    kiln_polygons polygons = dart();
    polygons.smooth = true;
    uint32_t node = kiln_add_node(scene, NULL, KILN_NONE);
    scene->nodes[node].mesh = kiln_add_mesh(scene, &polygons, KILN_NONE, NULL);
    assert_true(kiln_scene_validate(scene, NULL));
    assert_string_equal(scene->nodes->name, "");
    assert_int_equal(scene->meshes->vertex_count, 4);
    expect_numbers(scene->meshes->normals, 0, 0, 1);
    shape whole = shape_at_rest(scene);
    expect_near(whole.area, 4);
    expect_facing(whole, 0, 0, 1);
}

static const kiln_error *refusal_of_mesh(kiln_polygons polygons)
{
    kiln_error *err = allocate(1, sizeof *err);
    kiln_scene *scene = empty_scene();
    assert_int_equal(kiln_add_mesh(scene, &polygons, KILN_NONE, err), KILN_NONE);
    assert_int_equal(scene->mesh_count, 0);
    return err;
}

TEST(polygons_that_break_a_rule_are_refused_with_the_rule)
{
    kiln_polygons polygons[] = {dart(), dart(), dart(), dart()};
    polygons[0].vertex_count = 4;
    polygons[1].face_sizes = &(const uint32_t){2};
    polygons[2].positions = NULL;
    polygons[3].influence_count = 1;
    polygons[3].joints = (const uint16_t[5]){0};
    polygons[3].weights = (const float[]){1, 0, 1, 1, 1};
    static const char *const words[] = {"index 4", "2 corners", "positions", "vertex 1"};
    for (size_t i = 0; i < COUNT_OF(polygons); i++) {
        expect_error(refusal_of_mesh(polygons[i]), KILN_ERROR_INVALID, words[i]);
    }
}

TEST(built_weights_are_sorted_and_rescaled)
{
    const kiln_mesh *mesh = built_skinned_triangle(3)->meshes;
    expect_numbers(mesh->weights, 3 / 6.0, 2 / 6.0, 1 / 6.0);
    assert_memory_equal(mesh->joints, ((const uint16_t[]){2, 1, 0}), 3 * sizeof *mesh->joints);
}

TEST(names_and_keys_are_copied)
{
    kiln_scene *scene = built_triangle();
    char name[] = "walk";
    float numbers[] = {1, 2, 3};
    kiln_add_track(scene, kiln_add_clip(scene, name),
                   &(kiln_track){.key_count = 1, .times = numbers, .values = numbers});
    memset(name, 0, sizeof name);
    memset(numbers, 0, sizeof numbers);
    assert_int_equal(kiln_find_clip(scene, "walk"), 0);
    expect_near(kiln_clip_duration(scene->clips), 1);
    expect_numbers(scene->clips->tracks->values, 1, 2, 3);
}

TEST(a_loaded_scene_can_be_added_to)
{
    kiln_scene *scene = load_text(OBJ_TRIANGLE);
    for (uint32_t i = 1; i <= 100; i++) {
        assert_int_equal(kiln_add_node(scene, "step", i - 1), i);
        scene->nodes[i].transform.translation[2] = 1;
        scene->nodes[i].mesh = 0;
    }
    assert_true(kiln_scene_validate(scene, NULL));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1, 1, 100);
}

TEST(adding_stops_at_the_limits)
{
    kiln_scene *scene =
        keep_scene(kiln_scene_create(&(kiln_limits){.memory = 1 << 20, .nodes = 1}));
    assert_int_equal(kiln_add_node(scene, "a", KILN_NONE), 0);
    assert_int_equal(kiln_add_node(scene, "b", KILN_NONE), KILN_NONE);
    assert_null(kiln_scene_alloc(scene, 2, 1 << 20));
    assert_null(kiln_scene_alloc(scene, SIZE_MAX / 2 + 1, 2));
}

TEST(formats_go_by_name_and_extension_in_any_letter_case)
{
    for (kiln_format format = KILN_FORMAT_OBJ; kiln_format_name(format); format++) {
        assert_int_equal(kiln_format_from_name(kiln_format_name(format)), format);
    }
    assert_int_equal(kiln_format_from_name("Raw-Skin"), KILN_FORMAT_RAW_SKIN);
    assert_int_equal(kiln_format_from_path("a.b/C.KMZ"), KILN_FORMAT_COLLADA);
    assert_int_equal(kiln_format_from_path("a.obj/glb"), KILN_FORMAT_UNKNOWN);
}

TEST(computed_normals_are_smooth_across_seams_and_sharp_at_edges)
{
    kiln_scene *scene = keep_scene(kiln_make_shape(KILN_CYLINDER, 2, 32, NULL));
    scene->meshes->normals = NULL;
    assert_true(kiln_compute_normals(scene, NULL) && kiln_compute_tangents(scene, NULL));
    assert_true(kiln_scene_validate(scene, NULL));
    const kiln_mesh *mesh = scene->meshes;
    assert_non_null(mesh->tangents);
    shape whole = shape_at_rest(scene);
    for (size_t i = 0; i < 3 * whole.count; i++) {
        const placed_triangle *triangle = &whole.triangles[i / 3];
        const double *corner = triangle->corners[i % 3];
        const float *normal = mesh->normals + 3 * (size_t)triangle->vertices[i % 3];
        if (fabs(triangle->normal[1]) > 0.5) {
            expect_numbers(normal, 0, corner[1], 0);
        } else {
            expect_numbers(normal, corner[0], 0, corner[2]);
        }
    }
}

TEST(a_shape_with_wrong_arguments_is_refused)
{
    kiln_error err;
    assert_null(kiln_make_shape(KILN_PLANE + 1, 1, 0, &err));
    expect_error(&err, KILN_ERROR_INVALID, "kiln_shape_kind");
    assert_null(kiln_make_shape(KILN_SPHERE, 1, 2, &err));
    expect_error(&err, KILN_ERROR_INVALID, "3 to 1024 segments");
    assert_null(kiln_make_shape(KILN_CUBE, NAN, 0, &err));
    expect_error(&err, KILN_ERROR_INVALID, "size");
}
