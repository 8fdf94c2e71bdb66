/* The public functions of the render library. */
#include "support/rendering.h"
#include "support/support.h"

#include <meshkiln/render.h>

#include <string.h>

typedef struct received {
    uint32_t count, stop_at;
    kiln_frame last;
    uint8_t middle[4];
} received;

static bool receive(void *user, const kiln_frame *frame)
{
    received *seen = user;
    const kiln_pixels *pixels = &frame->pixels;
    memcpy(seen->middle,
           pixels->rgba + 4 * ((size_t)pixels->height / 2 * pixels->width + pixels->width / 2), 4);
    seen->last = *frame;
    return ++seen->count != seen->stop_at;
}

static void close_renderer(void *renderer)
{
    kiln_renderer_close(renderer);
}

static void free_scene(void *scene)
{
    kiln_scene_free(scene);
}

static kiln_scene *unlit_square(const char *color)
{
    const char *material = text_of(
        "'pbrMetallicRoughness':{'baseColorFactor':[%s,1]},'extensions':{'KHR_materials_unlit':{}}",
        color);
    return keep(kiln_load_file(write_square("a.gltf", material, (blob){0}), NULL, NULL),
                free_scene);
}

TEST(one_renderer_draws_many_scenes_and_outlasts_failures)
{
    kiln_error err;
    kiln_renderer *renderer = keep(kiln_renderer_open(&err), close_renderer);
    received seen = {0};
    assert_non_null(renderer);
    assert_false(kiln_render_frames(renderer, NULL, receive, &seen, &err));
    assert_int_equal(err.status, KILN_ERROR_INVALID);

    kiln_renderer_set_scene(renderer, unlit_square("1,0,0"));
    assert_true(kiln_render_frames(renderer, NULL, receive, &seen, &err));
    assert_true(seen.count == 1 && seen.last.pixels.width == 512 && seen.last.duration == 0);
    assert_memory_equal(seen.middle, "\xFF\0\0\xFF", 4);

    kiln_render_opts opts = {.width = 32, .height = 16, .turntable = true, .frame_count = 5};
    seen = (received){.stop_at = 2};
    assert_false(kiln_render_frames(renderer, &opts, receive, &seen, &err));
    assert_true(err.status == KILN_ERROR_IO && seen.last.index == 1 && seen.last.count == 5);
    assert_false(
        kiln_render_frames(renderer, &(kiln_render_opts){.clip = 1}, receive, &seen, &err));
    assert_false(kiln_render_frames(renderer, &(kiln_render_opts){.width = 1 << 20, .height = 1},
                                    receive, &seen, &err));

    kiln_renderer_set_scene(renderer, unlit_square("0,0,1"));
    opts.turntable = false;
    assert_true(kiln_render_frames(renderer, &opts, receive, &seen, &err));
    assert_memory_equal(seen.middle, "\0\0\xFF\xFF", 4);
    kiln_renderer_set_scene(renderer, NULL);
}

TEST(rendering_a_skeleton_leaves_the_callers_scene_unchanged)
{
    write_text("rig.gltf",
               gltf_text(gltf_start(), "'nodes':[{'children':[1]},{'translation':[0,1,0]}]"));
    kiln_scene *scene = keep(kiln_load_file("rig.gltf", NULL, NULL), free_scene);
    kiln_renderer *renderer = keep(kiln_renderer_open(NULL), close_renderer);
    received seen = {0};
    kiln_renderer_set_scene(renderer, scene);
    assert_true(kiln_render_frames(renderer, &(kiln_render_opts){.width = 32, .height = 32},
                                   receive, &seen, NULL));
    assert_true(seen.middle[2] > seen.middle[0] + 30);
    assert_true(scene->mesh_count == 0 && scene->node_count == 2);
    kiln_renderer_set_scene(renderer, NULL);
}
