/* The shadows of the sun, of point and spot lights, and on the ground. */
#include "support/rendering_row.h"
#include "support/support.h"

#define FLOOR "- {shape: plane, scale: 400, material: {color: white, roughness: 1}}\n"

static picture picture_of(const char *entities)
{
    write_text("a.yaml", text_of("meshkiln: 1\nambient: 0\nentities:\n%s", entities));
    return rendered("a.yaml");
}

/* How many pixels are neither lit nor in full shadow. */
static size_t count_penumbra(picture image)
{
    size_t count = 0;
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
        count += channel_of(image.pixels[i], 0) > 40 && channel_of(image.pixels[i], 0) < 170;
    }
    return count;
}

TEST(far_objects_do_not_blur_a_near_shadow)
{
    const char *near = FLOOR "- {camera: {fov: 20}, position: [0, 1.5, 1.5], look_at: [0, 0, 0]}\n"
                             "- {light: {type: sun}, position: [0, 1, 0.01]}\n"
                             "- {shape: cube, scale: 0.25, position: [0, 0.8, 0]}\n";
    picture alone = picture_of(near);
    picture among = picture_of(text_of(
        "%s- {shape: cube, position: [90, 0.5, 0]}\n- {shape: cube, position: [-90, 0.5, 0]}\n"
        "- {shape: cube, position: [0, 0.5, -90]}\n",
        near));
    assert_true(brightness_at(among, 0.5, 0.5) < 10);
    assert_true(count_penumbra(among) < count_penumbra(alone) + 40);
    expect_within(agreement_of(among, alone, 40), 1, 0.02);
}

/* Blocks hang at half the light's height, so their shadows lie twice as far out. */
static void check_local_shadows(const char *light, double out)
{
    const char *blocks = "";
    static const double places[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        blocks = text_of("%s- {shape: cube, scale: [%g, 0.01, %g], position: [%g, 1, %g]}\n",
                         blocks, out / 4, out / 4, out * places[i][0], out * places[i][1]);
    }
    picture image = picture_of(
        text_of(FLOOR "- {camera: {height: %g}, position: [0, 9, 0], rotation: [-90, 0, 0]}\n%s%s",
                5 * out, light, blocks));
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const double *at = places[i];
        assert_true(brightness_at(image, 0.5 + 0.4 * at[0], 0.5 + 0.4 * at[1]) < 10);
        assert_true(
            brightness_at(image, 0.5 + 0.28 * (at[0] + at[1]), 0.5 + 0.28 * (at[1] - at[0])) > 80);
    }
}

TEST(a_point_light_casts_shadows_in_every_direction_from_inside_its_bulb)
{
    const char *light = "- {light: {reach: 50}, shape: sphere, scale: 0.1, position: [0, 2, 0]}\n";
    check_local_shadows(light, 0.5);
    check_local_shadows(light, 2);
}

TEST(a_spot_light_casts_shadows)
{
    check_local_shadows("- {light: {type: spot, angle: 80, reach: 50}, position: [0, 2, 0], "
                        "rotation: [-90, 0, 0]}\n",
                        0.4);
}

TEST(the_contact_shadow_is_soft_and_works_on_any_background)
{
    write_text("a.obj",
               "v -1 1 0\nv 1 1 0\nv 0 1 -1\nv 0 0 0\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n");
    picture bare = rendered("a.obj");
    picture clear = rendered("a.obj", "--ground");
    picture white = decode_png(expect_success(run_meshkiln("render", "a.obj", "--size", "64",
                                                           "--background", "white", "-o", "-"))
                                   .out);
    size_t faint = 0;
    size_t dark = 0;
    for (size_t i = 0; i < (size_t)bare.width * bare.height; i++) {
        const int alpha = channel_of(clear.pixels[i], 3);
        if (channel_of(bare.pixels[i], 3) == UINT8_MAX) {
            expect_color(clear.pixels[i], bare.pixels[i], 0);
        } else if (!bare.pixels[i]) {
            assert_int_equal(clear.pixels[i] >> 8, 0);
            assert_in_range(channel_of(white.pixels[i], 0) + alpha, 254, 256);
            faint += alpha > 0 && alpha < 20;
            dark += alpha > 40;
        }
    }
    assert_true(faint > 20 && dark > 5);
    assert_false(coverage_of(clear).touches_border);
}
