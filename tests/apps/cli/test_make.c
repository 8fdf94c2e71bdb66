#include "base/maths.h"
#include "support/support.h"

static kiln_vec3 vector_at(const float *stream, uint32_t vertex)
{
    return kiln_vec3_of_floats(stream + 3 * (size_t)vertex);
}

/* The volume is only right if the surface is closed and faces outwards. */
TEST(make_gives_closed_shapes_with_outward_normals_and_uvs)
{
    static const char *const shapes[] = {"cube", "sphere", "cylinder", "cone", "torus", "plane"};
    const double volumes[] = {
        8, 4 * KILN_PI / 3, 2 * KILN_PI, 2 * KILN_PI / 3, 2 * KILN_PI * KILN_PI * 0.75 / 16, 0};
    for (size_t s = 0; s < 6; s++) {
        expect_success(
            run_meshkiln("make", shapes[s], "-o", "s.glb", "--size", "2", "--segments", "128"));
        const kiln_mesh *mesh = load_path("s.glb", NULL)->meshes;
        double volume = 0;
        for (const uint32_t *t = mesh->indices; t < mesh->indices + mesh->index_count; t += 3) {
            kiln_vec3 a = vector_at(mesh->positions, t[0]);
            kiln_vec3 normal = kiln_triangle_normal(a, vector_at(mesh->positions, t[1]),
                                                    vector_at(mesh->positions, t[2]));
            volume += kiln_dot(a, normal) / 6;
            assert_true(kiln_dot(kiln_normalized(normal, (kiln_vec3){0}),
                                 vector_at(mesh->normals, t[0])) > 0.99);
        }
        expect_within(volume, volumes[s], 0.004 * volumes[s] + 1e-9);
        assert_int_equal(mesh->uv_set_count, 1);
    }
}

TEST(make_takes_a_count_of_segments_and_explains_wrong_ones)
{
    expect_success(run_meshkiln("make", "Plane", "-o", "s.obj", "--segments", "3"));
    assert_int_equal(load_path("s.obj", NULL)->meshes->index_count, 3 * 18);
    expect_exit(run_meshkiln("make", "shpere", "-o", "s.glb"), 2, "sphere");
    expect_exit(run_meshkiln("make", "cone", "-o", "s.glb", "--segments", "2"), 2, "3 to 1024");
    expect_exit(run_meshkiln("make", "cone", "-o", "s.glb", "--size", "1e30"), 2, "--size");
    expect_exit(run_meshkiln("make", "cone", "-o", "s.dae"), 2, "no format");
}
