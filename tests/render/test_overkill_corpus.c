/* The Overkill Scene Editor's own project, beside pictures that the original drew. */
#include "support/rendering.h"
#include "support/support.h"

static const char *scene_path(const char *name)
{
    return corpus_path(text_of("overkill/assets/scenes/%s.yml", name));
}

/* Our error shader's rings are not the original's, so all shades of magenta count as one. */
static picture with_one_magenta(picture image)
{
    size_t count = (size_t)image.width * image.height;
    uint32_t *pixels = allocate(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++) {
        uint32_t pixel = image.pixels[i];
        int red = channel_of(pixel, 0);
        bool is_magenta = channel_of(pixel, 1) < 4 && abs(red - channel_of(pixel, 2)) < 4;
        pixels[i] = is_magenta ? 0xFF00FFFF : pixel | UINT8_MAX;
    }
    return (picture){image.width, image.height, pixels};
}

static picture outline_of(picture image)
{
    size_t count = (size_t)image.width * image.height;
    uint32_t *pixels = allocate(count, sizeof *pixels);
    for (size_t i = 0; i < count; i++) {
        pixels[i] = (image.pixels[i] ^ image.pixels[0]) >> 8 ? RED : WHITE;
    }
    return (picture){image.width, image.height, pixels};
}

/* The original's error shader leaves out the backs of demo1's letters. Its normal mapping is not
 * ours, so the cube is held only to its outline. */
TEST(overkills_scenes_look_as_the_original_drew_them)
{
    static const struct {
        const char *name, *time;
        picture (*simplified)(picture);
        double share;
    } shots[] = {
        {"_default", "0", with_one_magenta, 0.999}, {"_default", "2", with_one_magenta, 0.999},
        {"skybox", "0", with_one_magenta, 0.999},   {"demo1", "0", with_one_magenta, 0.98},
        {"demo1", "2", with_one_magenta, 0.98},     {"extra_cubemodel", "2", outline_of, 0.999}};
    for (size_t i = 0; i < COUNT_OF(shots); i++) {
        const char *path =
            corpus_path(text_of("overkill/pictures/%s_t%s.png", shots[i].name, shots[i].time));
        run_result run = run_meshkiln("render", scene_path(shots[i].name), "--time", shots[i].time,
                                      "--size", "800x600", "-o", "-");
        double share = agreement_of(shots[i].simplified(decode_png(expect_success(run).out)),
                                    shots[i].simplified(decode_png(read_blob(path))), 8);
        if (share < shots[i].share) {
            fail_with("only %.2f%% of the pixels agree with %s", 100 * share, path);
        }
    }
}

TEST(every_overkill_scene_opens_and_converts)
{
    static const char *const names[] = {"_default", "demo1", "extra_cubemodel", "objview",
                                        "skybox"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_success(run_meshkiln("convert", scene_path(names[i]), "-o", "a.glb"));
        const kiln_scene *scene = load_path("a.glb", NULL);
        assert_true(scene->camera_count > 0 && shape_at_rest(scene).count > 0);
    }
    assert_true(coverage_of(rendered(scene_path("objview"))).count > 0);
}
