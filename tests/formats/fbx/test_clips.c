/* FBX curves, layers and takes. */
#include "support/fbx.h"
#include "support/support.h"

#define MOVES_X FBX_TAKE_LINKS "10>91;10>1:Lcl Translation;11>10:d|X;"

static const char *x_curve_document(double start, double stop, fbx_keys keys)
{
    return fbx_document(MOVES_X, fbx_model(1, "n", ""), fbx_take(start, stop), fbx_curve(10, keys));
}

static const kiln_scene *load_x_curve(fbx_keys keys)
{
    return load_text(x_curve_document(0, 0, keys));
}

static double x_at(const kiln_scene *scene, double seconds)
{
    return pose_at(scene, 0, seconds)->world[0].m[12];
}

TEST(linear_fbx_keys_stay_as_they_are)
{
    const kiln_scene *scene = load_x_curve((fbx_keys){.seconds = "0,1,3", .values = "0,4,2"});
    const kiln_track *track = scene->clips[0].tracks;
    assert_int_equal(scene->clips[0].track_count, 1);
    assert_int_equal(track->key_count, 3);
    expect_numbers(track->times, 0, 1, 3);
    expect_numbers(track->values, 0, 0, 0, 4, 0, 0, 2, 0, 0);
}

TEST(constant_fbx_keys_become_a_stepped_track)
{
    const kiln_scene *scene =
        load_x_curve((fbx_keys){.seconds = "0,1,2", .values = "1,4,2", .flags = FBX_KEY_STEP});
    assert_int_equal(scene->clips[0].tracks[0].interpolation, KILN_STEP);
    assert_int_equal(scene->clips[0].tracks[0].key_count, 3);
    expect_near(x_at(scene, 0.999), 1);
    expect_near(x_at(scene, 1), 4);
}

TEST(a_constant_next_fbx_key_takes_the_next_value_at_once)
{
    const kiln_scene *scene =
        load_x_curve((fbx_keys){.seconds = "0,1,2", .values = "1,4,2", .flags = FBX_KEY_STEP_NEXT});
    expect_near(x_at(scene, 0.01), 4);
    expect_near(x_at(scene, 1), 4);
    expect_near(x_at(scene, 1.01), 2);
}

TEST(cubic_fbx_keys_are_exact_at_frames_and_close_between_them)
{
    /* These slopes make the curve t cubed. */
    const kiln_scene *scene = load_x_curve(
        (fbx_keys){.seconds = "0,1", .values = "0,1", .flags = FBX_KEY_USER, .data = {0, 3}});
    for (int half_frame = 0; half_frame <= 60; half_frame++) {
        double t = half_frame / 60.0;
        expect_within(x_at(scene, t), t * t * t, half_frame % 2 ? 1e-3 : 1e-5);
    }
}

TEST(weighted_fbx_tangents_stretch_their_handles_in_time)
{
    const char *document = x_curve_document(
        0, 0, (fbx_keys){"0,1", "0,1", FBX_KEY_WEIGHTED, {0}, {0.75F, 0.25F}, NULL});
    const kiln_scene *scenes[] = {
        load_text(document),
        load_blob(fbx_binary(document, (fbx_encoding){7500, true, true}), NULL)};
    for (size_t i = 0; i < 20; i++) {
        double s = (double)i / 20;
        double time = 3 * s * (1 - s) * 0.75 + s * s * s;
        expect_within(x_at(scenes[i % 2], time), s * s * (3 - 2 * s), 2e-3);
    }
}

/* Halfway along a cubic of one second, the slopes add an eighth of their difference. */
static double halfway(double from, double to, double slope_out, double slope_in)
{
    return (from + to) / 2 + (slope_out - slope_in) / 8;
}

static double middle_of_four_keys(int flags, float tension, float continuity, float bias)
{
    return x_at(load_x_curve((fbx_keys){.seconds = "0,1,2,3",
                                        .values = "0,1,4,4",
                                        .flags = flags,
                                        .data = {tension, continuity, bias}}),
                1.5);
}

TEST(automatic_fbx_tangents_run_parallel_to_the_neighbours_unless_clamped)
{
    enum { CLAMPED = 0x1000 };
    expect_near(middle_of_four_keys(FBX_KEY_AUTO, 0, 0, 0), halfway(1, 4, 2, 1.5));
    expect_near(middle_of_four_keys(FBX_KEY_AUTO | CLAMPED, 0, 0, 0), halfway(1, 4, 2, 0));
}

TEST(tcb_fbx_keys_follow_tension_continuity_and_bias)
{
    /* The chords have the slopes 1, 3 and 0. */
    expect_near(middle_of_four_keys(FBX_KEY_TCB, 0, 0, 0), halfway(1, 4, 2, 1.5));
    expect_near(middle_of_four_keys(FBX_KEY_TCB, 0.5F, 0, 0), halfway(1, 4, 1, 0.75));
    expect_near(middle_of_four_keys(FBX_KEY_TCB, 0, -1, 0), halfway(1, 4, 3, 3));
    expect_near(middle_of_four_keys(FBX_KEY_TCB, 0, 0, 1), halfway(1, 4, 1, 3));
}

TEST(fbx_6100_keys_spell_their_kind_in_letters)
{
    const kiln_scene *scene = load_text(fbx_old_document(
        "Model: 'Model::n', 'Null' {}", "",
        "Take: 'take' { Model: 'Model::n' { Channel: 'Transform' { Channel: 'T' { Channel: 'X' {\n"
        "Key: 0,0,U,s,0,3,n,46186158000,1,C,s,92372316000,5,L,138558474000,7,L } } } } }"));
    expect_near(x_at(scene, 0.5), 0.125);
    expect_near(x_at(scene, 1.9), 1);
    expect_near(x_at(scene, 2.5), 6);
}

TEST(an_fbx_rotation_of_more_than_180_degrees_is_kept)
{
    const kiln_scene *scene = load_text(fbx_document(
        FBX_TAKE_LINKS "10>91;10>1:Lcl Rotation;11>10:d|Z", fbx_model(1, "n", ""), fbx_take(0, 2),
        fbx_curve(10, (fbx_keys){.seconds = "0,2", .values = "0,720"})));
    for (int tenth = 0; tenth <= 20; tenth++) {
        double angle = 2 * M_PI * tenth / 10;
        expect_numbers(pose_at(scene, 0, tenth / 10.0)->world[0].m, cos(angle), sin(angle), 0);
    }
}

TEST(an_fbx_curve_is_extrapolated_past_its_keys)
{
    static const struct {
        char mode;
        double before, after; /* at 1.25 s and 3.25 s, for keys at 2 s and 3 s */
    } rules[] = {{'C', 1, 5}, {'K', -2, 6}, {'R', 2, 2}, {'M', 4, 4}, {'A', -2, 6}};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *rule =
            text_of("Extrapolation: {\nType: %c\nRepetition: -1\n}\n", rules[i].mode);
        const kiln_scene *scene = load_text(x_curve_document(
            0, 6,
            (fbx_keys){
                .seconds = "2,3", .values = "1,5", .more = text_of("Pre-%sPost-%s", rule, rule)}));
        expect_within(x_at(scene, 1.25), rules[i].before, 1e-3);
        expect_within(x_at(scene, 3.25), rules[i].after, 1e-3);
    }
}

TEST(an_fbx_curve_holds_after_its_last_repeat)
{
    const kiln_scene *scene = load_text(
        x_curve_document(0, 9,
                         (fbx_keys){.seconds = "0,1",
                                    .values = "0,4",
                                    .more = "Post-Extrapolation: { Type: A Repetition: 2 }"}));
    expect_near(x_at(scene, 2.5), 10);
    expect_near(x_at(scene, 8), 12);
}

TEST(an_fbx_take_is_cut_to_its_span_and_ends_at_its_last_key)
{
    const fbx_keys keys = {.seconds = "0,4", .values = "0,8"};
    const kiln_scene *scene = load_text(x_curve_document(1, 3, keys));
    expect_near(kiln_clip_duration(scene->clips), 2);
    expect_near(x_at(scene, 0), 2);
    expect_near(kiln_clip_duration(load_text(x_curve_document(0, 60, keys))->clips), 4);
}

TEST(an_fbx_stack_with_no_span_takes_the_one_in_the_list_of_takes)
{
    const kiln_scene *scene = load_text(
        fbx_with_section(x_curve_document(0, 0, (fbx_keys){.seconds = "0,4", .values = "0,8"}),
                         "Takes: { Take: 'other' { LocalTime: 0,1 } Take: 'take' { LocalTime: "
                         "46186158000,92372316000 } }"));
    expect_near(kiln_clip_duration(scene->clips), 1);
    expect_near(x_at(scene, 0), 2);
}

TEST(an_fbx_take_that_spans_years_stays_small)
{
    const double years = 1e8;
    const kiln_scene *scene = load_text(x_curve_document(
        0, years, (fbx_keys){.seconds = "0,1e8", .values = "0,1", .flags = FBX_KEY_USER}));
    assert_in_range(scene->clips[0].tracks[0].key_count, 3, 1000);
    expect_within(x_at(scene, years / 4), 5.0 / 32, 1e-3);
}

TEST(an_fbx_curve_that_repeats_for_years_is_cut_off_with_a_warning)
{
    const kiln_scene *scene = load_text(x_curve_document(
        0, 1e8,
        (fbx_keys){.seconds = "0,1", .values = "0,1", .more = "Post-Extrapolation: { Type: R }"}));
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "repeats");
    assert_in_range(scene->clips[0].tracks[0].key_count, 3, 200000);
    expect_within(x_at(scene, 10.5), 0.5, 1e-3);
}

/* The base layer holds a property's X at 2, and the layer 92 holds it at 8. */
static const kiln_scene *load_layers(const char *property, const char *settings, const char *links)
{
    return load_text(fbx_document(
        text_of(FBX_TAKE_LINKS "92>90;10>91;20>92;10>1:%s;20>1:%s;11>10:d|X;21>20:d|X;%s", property,
                property, links),
        fbx_model(1, "n", ""), fbx_take(0, 1),
        fbx_object("AnimationLayer", 92, "", "", settings, ""),
        fbx_curve(10, (fbx_keys){.seconds = "0,1", .values = "2,2"}),
        fbx_curve(20, (fbx_keys){.seconds = "0,1", .values = "8,8"}),
        fbx_curve(30, (fbx_keys){.seconds = "0,1", .values = "0,100"})));
}

static double layered_x(const char *settings)
{
    return x_at(load_layers("Lcl Translation", settings, ""), 0.5);
}

TEST(fbx_layers_add_override_or_pass_through_by_their_weight)
{
    expect_near(layered_x("BlendMode=0;Weight=25"), 4);
    expect_near(layered_x("BlendMode=1;Weight=25"), 8);
    expect_near(layered_x("BlendMode=2;Weight=25"), 3.5);
    expect_near(layered_x("Mute=1"), 2);
}

TEST(an_fbx_layers_weight_may_move)
{
    const kiln_scene *scene =
        load_layers("Lcl Translation", "", "30>91;30>92:Weight;31>30:d|Weight");
    expect_near(x_at(scene, 0.5), 6);
    expect_no_warnings(scene);
}

TEST(fbx_layers_multiply_scales_and_compose_rotations)
{
    expect_numbers(pose_at(load_layers("Lcl Scaling", "", ""), 0, 0.5)->local[0].scale, 16, 1, 1);
    expect_numbers(pose_at(load_layers("Lcl Rotation", "Weight=50", ""), 0, 0.5)->local[0].rotation,
                   sin(M_PI / 60), 0, 0, cos(M_PI / 60));
}

TEST(every_fbx_take_that_moves_something_becomes_a_clip)
{
    const kiln_scene *scene = load_text(
        fbx_document(MOVES_X "81>80;20>81;20>1:Lcl Translation;21>20:d|Y", fbx_model(1, "n", ""),
                     fbx_object("AnimationStack", 70, "empty", "", "", ""), fbx_take(0, 1),
                     fbx_object("AnimationStack", 80, "rise", "", "", ""),
                     fbx_object("AnimationLayer", 81, "", "", "", ""),
                     fbx_curve(10, (fbx_keys){.seconds = "0,1", .values = "0,2"}),
                     fbx_curve(20, (fbx_keys){.seconds = "0,1", .values = "0,6"})));
    assert_int_equal(scene->clip_count, 2);
    expect_numbers(pose_at(scene, kiln_find_clip(scene, "take"), 1)->world[0].m + 12, 2, 0, 0);
    expect_numbers(pose_at(scene, kiln_find_clip(scene, "rise"), 1)->world[0].m + 12, 0, 6, 0);
}

TEST(an_fbx_property_that_gltf_cannot_animate_is_named)
{
    const char *document = x_curve_document(0, 1, (fbx_keys){.seconds = "0,1", .values = "1,0"});
    const kiln_scene *scene = load_text(replaced(document, "Lcl Translation", "Temperature"));
    expect_warning(scene, KILN_WARNING_DROPPED, "\"Temperature\" on \"n\"");
    assert_int_equal(scene->clip_count, 0);
}
