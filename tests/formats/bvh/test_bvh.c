/* Reading BVH. */
#include "support/rigs.h"

static const char *arm(void)
{
    return read_text(PROJECT_FOLDER "/fuzz/seeds/bvh/arm.bvh");
}

static kiln_scene *load_bvh(const char *text)
{
    return load_path(write_text("wave.bvh", text), NULL);
}

static void expect_arm(const kiln_scene *scene)
{
    assert_string_equal(clip_names(scene), "wave");
    expect_near(kiln_clip_duration(scene->clips), 0.5);
    expect_numbers(place_at(scene, KILN_NONE, "Hand_end", 0), 3, 5, 0);
    expect_numbers(place_at(scene, 0, "Upper Arm", 0), 0, 1, 0);
    expect_numbers(place_at(scene, 0, "Hand", 0.5), 1, 6, 3);
    expect_numbers(place_at(scene, 0, "Hand_end", 0.5), 0, 6, 3);
}

TEST(bvh_positions_replace_offsets_and_rotations_go_in_their_channels_order)
{
    expect_arm(load_bvh(arm()));
    expect_no_warnings(load_bvh(arm()));
    expect_numbers(place_at(load_bvh(replaced(arm(), "Yrotation Zrotation", "Zrotation Yrotation")),
                            0, "Hand_end", 0.5),
                   1, 6, 2);
}

TEST(bvh_gives_one_result_however_it_was_saved)
{
    static const char *const changes[][2] = {{"\n", "\r\n"},
                                             {"\n", "\r"},
                                             {"\n{", " {"},
                                             {"\n\t{", "{"},
                                             {"0 0", "0\t 0"},
                                             {"Frames: ", "FRAMES:"},
                                             {"HIERARCHY", "\xEF\xBB\xBFHIERARCHY"},
                                             {"90 90", "90\n90"}};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        expect_arm(load_bvh(replaced(arm(), changes[i][0], changes[i][1])));
    }
}

TEST(a_wrong_bvh_frame_count_is_repaired)
{
    static const char *const counts[] = {"Frames: 1", "Frames: 4000000000"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        kiln_scene *scene = load_bvh(replaced(arm(), "Frames: 2", counts[i]));
        expect_arm(scene);
        expect_warning(scene, KILN_WARNING_REPAIRED, "but has 2");
    }
}

TEST(broken_bvh_is_refused_with_its_line)
{
    static const char *const faults[][3] = {
        {"0 0 2\n", "0 0 2 7\n", "bad.bvh:19: frame 1 does not end with its line"},
        {"90 90 4", "90", "the file ends where"},
        {"90 90 4", "90 nan 4", "bad.bvh:20: expected a channel's finite value"},
        {"3 Yrotation", "3 Wrotation", "bad.bvh:9: expected a channel"},
        {"Time: 0.5", "Time: 0", "the frame time is 0"},
        {"}\nMOTION", "MOTION", "but found \"MOTION\""}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        kiln_error err = {0};
        assert_null(kiln_load_file(
            write_text("bad.bvh", replaced(arm(), faults[i][0], faults[i][1])), NULL, &err));
        expect_contains(err.message, faults[i][2]);
    }
}

TEST(bvh_nesting_is_limited)
{
    kiln_error err = {0};
    assert_null(kiln_load_memory(arm(), strlen(arm()), &(kiln_load_opts){.limits.depth = 2}, &err));
    expect_error(&err, KILN_ERROR_LIMIT, "depth limit of 2");
}
