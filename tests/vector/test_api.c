/* Drawing through the public API. */
#include "support/support.h"

static const char SQUARE[] = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";

static void free_drawing(void *drawing)
{
    kiln_drawing_free(drawing);
}

static void free_pose(void *pose)
{
    kiln_pose_free(pose);
}

static const kiln_pose *square_pose(void)
{
    return keep(kiln_pose_create(load_path(write_text("in.obj", SQUARE), NULL)), free_pose);
}

TEST(a_drawing_without_options_equals_that_of_the_command)
{
    kiln_drawing *drawing = keep(kiln_drawing_create(square_pose(), NULL, NULL), free_drawing);
    assert_string_equal(kiln_draw_frame(drawing, 0, NULL),
                        expect_success(run_meshkiln("draw", "in.obj", "-o-")).out.data);
}

TEST(a_drawing_keeps_no_pointer_to_its_options)
{
    double rotation[] = {0, 0, 45};
    kiln_draw_opts opts = {.format = KILN_DRAW_JGRAPH, .rotation = rotation, .frames = 2};
    kiln_drawing *drawing = keep(kiln_drawing_create(square_pose(), &opts, NULL), free_drawing);
    const char *before = text_of("%s", kiln_draw_frame(drawing, 1, NULL));
    rotation[2] = 0;
    expect_contains(before, "newgraph");
    assert_string_equal(kiln_draw_frame(drawing, 1, NULL), before);
}

TEST(a_drawing_refuses_wrong_options_and_frames)
{
    kiln_error err;
    assert_null(kiln_drawing_create(square_pose(), &(kiln_draw_opts){.zoom = NAN}, &err));
    assert_int_equal(err.status, KILN_ERROR_INVALID);
    expect_contains(err.message, "zoom");

    kiln_drawing *drawing = keep(kiln_drawing_create(square_pose(), NULL, NULL), free_drawing);
    assert_null(kiln_draw_frame(drawing, 1, &err));
    expect_contains(err.message, "has no frame 1");
}
