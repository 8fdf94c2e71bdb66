/* The clip options, which convert and bake share. */
#include "support/rigs.h"

enum { MAX_ARGUMENTS = 16 };

/* In two seconds, the hips of "walk" go 4 along Z and those of "run" 8, by way of three quarters.
 */
static void write_inputs(void)
{
    save_scene(keep_scene(with_skin(new_skeleton("", 1))), "hero.glb");
    for (int i = 1; i <= 2; i++) {
        kiln_scene *scene = keep_scene(new_skeleton("", 1));
        add_keys(scene, "Hips", KILN_TRANSLATION, "0 1 2",
                 text_of("0 1 0  0 1 %d  0 1 %d", 3 * i, 4 * i));
        save_scene(scene, i == 1 ? "walk.glb" : "run.glb");
    }
}

static run_result run_with(bool bakes, const char *const *options)
{
    const char *arguments[MAX_ARGUMENTS] = {MESHKILN_COMMAND, bakes ? "bake" : "convert", "-o",
                                            "out.json"};
    size_t count = 4;
    arguments[count] = "hero.glb";
    count += !bakes;
    arguments[count++] = "walk.glb";
    arguments[count++] = "run.glb";
    while (*options) {
        arguments[count++] = *options++;
    }
    return run_program((run_setup){0}, arguments);
}

/* Each clip without the extension that bake keeps, then each key of its tracks as time:z. */
static const char *summary_of(json_t *bundle)
{
    const char *text = "";
    for (size_t c = 0; c < length_at(bundle, "animations"); c++) {
        json_t *clip = find_json(bundle, text_of("animations/%zu", c));
        const char *name = string_at(clip, "name");
        text = text_of("%s%s%.*s", text, c ? ", " : "", (int)strcspn(name, "."), name);
        for (size_t t = 0; t < length_at(clip, "tracks"); t++) {
            json_t *track = find_json(clip, text_of("tracks/%zu", t));
            text = t ? text_of("%s /", text) : text;
            for (size_t key = 0; key < length_at(track, "times"); key++) {
                text = text_of("%s %g:%g", text, number_at(track, text_of("times/%zu", key)),
                               number_at(track, text_of("values/%zu", 3 * key + 2)));
            }
        }
    }
    return text;
}

#define expect_clips(summary, ...)                                                                 \
    expect_clips_of(summary, (const char *const[]){__VA_ARGS__, NULL})

static void expect_clips_of(const char *summary, const char *const *options)
{
    write_inputs();
    for (int bakes = 0; bakes < 2; bakes++) {
        expect_success(run_with(bakes, options));
        assert_string_equal(summary_of(parse_json(read_text("out.json"))), summary);
    }
}

TEST(clips_are_chosen_by_name_or_wildcard)
{
    expect_clips("run 0:0 1:6 2:8", "--clip", "run");
    expect_clips("walk 0:0 1:3 2:4, run 0:0 1:6 2:8", "--clip", "r*", "--clip", "?alk");
}

TEST(clips_are_renamed_after_the_other_options_have_matched)
{
    expect_clips("run 0:0 1:3, walk 0:0 1:6 2:8", "--rename", "walk=run", "--rename", "run=walk",
                 "--trim", "walk=:1");
}

TEST(the_last_trim_that_matches_a_clip_counts)
{
    expect_clips("walk 0:1.5 0.5:3 1:3.5, run 0:6 1:8", "--trim", "0.5:1.5", "--trim", "run=1:");
}

TEST(reverse_adds_copies_that_can_be_chosen_by_themselves)
{
    expect_clips("walk 0:0 1:3 2:4, run 0:0 1:6 2:8, walk reverse 0:4 1:3 2:0", "--reverse", "w*");
    expect_clips("run reverse 0:6 1:0", "--reverse", "*", "--clip", "run reverse", "--trim", ":1");
}

TEST(a_trim_that_a_later_one_overrides_is_warned_of)
{
    write_inputs();
    for (int bakes = 0; bakes < 2; bakes++) {
        run_result run = run_with(bakes, (const char *[]){"--trim", "0:1", "--trim", "1:2", NULL});
        expect_contains(expect_success(run).err, "--trim 0:1 has no effect");
    }
}

TEST(a_trim_passes_over_an_empty_take)
{
    kiln_scene *scene = keep_scene(new_skeleton("", 1));
    add_keys(scene, "Hips", KILN_TRANSLATION, "0 4", "0 1 0  0 1 8");
    kiln_add_clip(scene, "Take 001");
    add_keys(scene, "Hips", KILN_TRANSLATION, "0", "0 1 0");
    save_scene(scene, "two.glb");
    expect_success(run_meshkiln("convert", "two.glb", "-o", "out.json", "--trim", "2:5"));
    assert_string_equal(summary_of(parse_json(read_text("out.json"))),
                        "take 0:4 2:8, Take 001 0:0");
}

TEST(a_split_replaces_a_clip_by_parts_that_other_options_can_name)
{
    expect_clips("walk 0:0 1:3 2:4, start 0:0 1:6, stop 0:6 0.5:8", "--split", "start=run=:1",
                 "--split", "stop=run=1:", "--speed", "stop=2");
}

TEST(mirror_adds_a_copy)
{
    expect_clips("run mirror 0:0 1:6 2:8", "--mirror", "run", "--clip", "* mirror");
}

TEST(a_wildcard_in_a_new_name_is_what_the_old_one_matched)
{
    expect_clips("alk 0:0 1:3 2:4, run 0:0 1:6 2:8", "--rename", "w*=*");
}

TEST(fps_resamples_the_clips)
{
    expect_clips("walk 0:0 0.5:1.5 1:3 1.5:3.5 2:4", "--clip", "walk", "--fps", "2");
}

TEST(root_motion_applies_to_what_a_trim_leaves)
{
    expect_clips("walk 0:1.5 0.5:2 1:1.5", "--clip", "walk", "--root-motion", "in-place", "--trim",
                 "0.5:1.5");
    expect_clips("walk 0:0 2:4 / 0:0 1:1 2:0", "--clip", "walk", "--root-motion", "root");
}

TEST(the_tolerance_is_in_millimetres)
{
    expect_clips("walk 0:0 2:4, run 0:0 1:6 2:8", "--tolerance", "1500");
}

TEST(an_edit_that_cannot_be_made_fails_and_says_why)
{
    static const char *const faults[][3] = {
        {"--clip", "wlak", "no clip matches \"wlak\"; there are \"walk"},
        {"--reverse", "jump", "--reverse: no clip"},
        {"--rename", "jump=hop", "--rename: no clip"},
        {"--trim", "jump=0:1", "--trim: no clip"},
        {"--trim", "5:6", "lasts 2 s"},
        {"--split", "a=0:1", "say which clip to cut"},
        {"--loop", "jump", "--loop: no clip"},
        {"--rename", "*=same", "2 clips the name \"same\""}};
    write_inputs();
    for (size_t i = 0; i < 2 * COUNT_OF(faults); i++) {
        const char *const *fault = faults[i / 2];
        expect_exit(run_with(i % 2, (const char *[]){fault[0], fault[1], NULL}), 1, fault[2]);
    }
    assert_false(file_exists("out.json"));
}

TEST(a_clip_option_with_a_wrong_value_is_wrong_usage)
{
    static const char *const faults[][3] = {
        {"--trim", "2:1"},     {"--trim", "1"},         {"--trim", "-1:2"}, {"--rename", "walk"},
        {"--fps", "0"},        {"--speed", "0"},        {"--split", "0:1"}, {"--root-path"},
        {"--tolerance", "-1"}, {"--root-motion", "off"}};
    for (size_t i = 0; i < 2 * COUNT_OF(faults); i++) {
        expect_exit(run_with(i % 2, faults[i / 2]), 2, faults[i / 2][0]);
    }
}

TEST(one_bad_clip_among_many_is_named_and_leaves_the_earlier_output)
{
    write_inputs();
    blob good = read_blob("walk.glb");
    write_blob("cut.glb", (blob){good.data, good.size - 9});
    write_blob("later.glb", (blob){good.data, 20});
    write_blob("jump.glb", good);
    write_text("out.json", "earlier");
    const char *before = list_folder(".");
    for (int bakes = 0; bakes < 2; bakes++) {
        run_result run =
            run_with(bakes, (const char *[]){"cut.glb", "jump.glb", "later.glb", "-j4", NULL});
        expect_lacks(expect_exit(run, 1, "cut.glb").err, "later.glb");
        assert_string_equal(read_text("out.json"), "earlier");
        assert_string_equal(list_folder("."), before);
    }
}

TEST(merging_and_baking_give_the_same_bytes_on_any_number_of_threads)
{
    const char *model = corpus_path("mixamo/other-rig/ybot.fbx");
    const char *clips = text_of("%s/*strafe*.fbx", corpus_path("mixamo/clips"));
    static const char *const jobs[] = {"1", "2", "7"};
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const char *glb_path = text_of("%s.glb", jobs[i]);
        const char *cbor_path = text_of("%s.cbor", jobs[i]);
        expect_success(run_meshkiln("convert", model, clips, "-o", glb_path, "--jobs", jobs[i]));
        expect_success(
            run_meshkiln("bake", clips, cbor_path, "--jobs", jobs[i], "--tolerance", "1"));
        expect_same_bytes(read_blob(glb_path), read_blob("1.glb"));
        expect_same_bytes(read_blob(cbor_path), read_blob("1.cbor"));
    }
}
