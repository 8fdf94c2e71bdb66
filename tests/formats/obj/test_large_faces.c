/* OBJ faces with very many corners, and vertices with very many faces. */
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
    enum { COUNT = 15000 };
    expect_success(run_meshkiln("convert", star_obj(COUNT, 0), "-o", "a.glb", "--strict"));
    shape whole = shape_at_rest(load_path("a.glb", NULL));
    assert_int_equal(whole.count, COUNT - 2);
    expect_within(whole.area, COUNT * 1e6 * 4e5 * sin(2 * M_PI / COUNT) / 2, 1e-3);
    expect_exit(run_meshkiln("convert", star_obj(COUNT, 3.5), "-o", "a.glb"), 0, "crosses itself");
}

TEST(faces_that_all_meet_in_one_position_get_normals_and_are_welded)
{
    enum { COUNT = 5000 };
    const char *faces = numbered("v 1 @ 0\nv 1 0 @\nvt @ 0\nf 1/-1 -2/1 -1/1\n", COUNT);
    write_text("hub.obj", text_of("v 0 0 0\ns 1\n%s", faces));
    expect_success(run_meshkiln("convert", "hub.obj", "-o", "a.glb"));
    assert_int_equal(load_path("a.glb", NULL)->meshes[0].vertex_count, 3 * COUNT);
}
