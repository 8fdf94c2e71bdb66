#include "support/support.h"

#define obj2jgr_on(path, ...)                                                                      \
    run_program((run_setup){.input = (path)},                                                      \
                (const char *const[]){OBJ2JGR_COMMAND, __VA_ARGS__, NULL})

/* At z = 0 they face the eye, which looks along +Z. */
#define CORNERS "v 0 0 0\nv 0 1 0\nv 1 0 0\n"

static run_result plot_of(const char *obj)
{
    return obj2jgr_on(write_text("in.obj", obj), "0", "0", "2");
}

static size_t triangles_in(run_result result)
{
    size_t count = 0;
    for (const char *at = expect_success(result).out.data; (at = strstr(at, "gray")); at++) {
        count++;
    }
    return count;
}

/* All but the numbers must be the same, down to the spaces. */
static void expect_same_plot(const char *actual, const char *expected)
{
    while (*expected) {
        if (*expected == '-' || (*expected >= '0' && *expected <= '9')) {
            char *actual_end = NULL;
            char *expected_end = NULL;
            double difference = strtod(actual, &actual_end) - strtod(expected, &expected_end);
            expect_within(difference, 0, 0.001);
            assert_true(*actual != ' ' && actual_end != actual);
            actual = actual_end;
            expected = expected_end;
        } else {
            assert_int_equal(*actual++, *expected++);
        }
    }
    assert_string_equal(actual, "");
}

TEST(obj2jgr_matches_the_original_within_a_thousandth)
{
    static const char *const runs[][4] = {
        {"cube", "45", "45", "3"}, {"fox", "0", "90", "140"}, {"fox", "25", "150", "120"}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        const char *const *run = runs[i];
        const char *model = corpus_path(text_of("obj2jgr/%s.obj", run[0]));
        const char *reference =
            corpus_path(text_of("obj2jgr/%s_%s_%s_%s.jgr", run[0], run[1], run[2], run[3]));
        expect_same_plot(expect_success(obj2jgr_on(model, run[1], run[2], run[3])).out.data,
                         read_text(reference));
    }
}

TEST(obj2jgr_keeps_the_order_of_the_file_and_three_corners_of_a_face)
{
    const char *near_then_far =
        CORNERS "v 0 0 2\nv 0 1 2\nv 1 0 2\nv 9 9 9\nf 1 2 3 7\nf 4 5 6\nf 1 3 2\n";
    expect_same_plot(
        strstr(expect_success(plot_of(near_then_far)).out.data, "newline poly linethickness"),
        "newline poly linethickness 0 gray 0 pfill 1 pts 50 50  50 75  75 50\n\n"
        "newline poly linethickness 0 gray 0 pfill 1 pts 50 50  50 62.5  62.5 50\n\n");
}

TEST(obj2jgr_takes_any_ordinary_obj)
{
    static const char *const spellings[] = {
        CORNERS "f 1/1 2/2 3/3\n",
        CORNERS "f 1//9 2//9 3//9",
        CORNERS "f -3 -2 -1 # last\n",
        CORNERS "f 1 2 \\\n 3\n",
        CORNERS "vt 0 0\nvn 0 0 1\ng part\nusemtl none\nl 1 2\nf 1 2\nf 1 2 3\n",
        "\xEF\xBB\xBFv 0 0 0 1\r\n\tv\t0 1e0 0 .5 .5 .5\r\n\r\nv +1. 0 0\r\nf 1 2 3\r\n"};
    run_result plain = plot_of(CORNERS "f 1 2 3\n");
    assert_int_equal(triangles_in(plain), 1);
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        expect_same_bytes(expect_success(plot_of(spellings[i])).out, plain.out);
    }
}

TEST(obj2jgr_refuses_wrong_usage_with_status_2)
{
    const char *model = write_text("in.obj", CORNERS);
    assert_int_equal(expect_exit(obj2jgr_on(model, "1", "2"), 2, "Usage").out.size, 0);
    expect_exit(obj2jgr_on(model, "1", "2", "3", "4"), 2, "Usage");
    expect_exit(obj2jgr_on(model, "1", "left", "3"), 2, "YROT must be a number");
    expect_exit(obj2jgr_on(model, "1", "2", "nan"), 2, "ZOOM must be a number");
    expect_success(obj2jgr_on(model, "-1.5", "-2", "-3"));
    expect_contains(expect_success(obj2jgr_on(model, "--help")).out.data, "Example");
}

TEST(obj2jgr_names_the_line_of_a_fault_and_writes_nothing)
{
    static const char *const faults[] = {
        "f 1 2 4", "f 0 1 2", "f 1 2 -4", "f 1 2 3 99999999999999999999", "f a b c", "v 1 2"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        run_result result = plot_of(text_of(CORNERS "f 1 2 3\n%s\n", faults[i]));
        assert_int_equal(expect_exit(result, 1, "<stdin>:5: ").out.size, 0);
    }
}

TEST(obj2jgr_never_writes_nan_or_inf)
{
    run_result result = plot_of(CORNERS "v nan 0 0\nv inf 0 0\nv 1e60 0 0\nv 1 0 -2\n"
                                        "f 1 2 4\nf 1 2 5\nf 1 2 6\nf 1 1 1\nf 1 2 7\n");
    assert_int_equal(triangles_in(result), 1);
    expect_lacks(result.out.data, "nan");
    expect_lacks(result.out.data, "inf");
}

TEST(jgraph_and_ghostscript_render_what_obj2jgr_writes)
{
    write_blob("plot.jgr", expect_success(plot_of(CORNERS "f 1 2 3\n")).out);
    expect_success(run_program((run_setup){.output = "plot.eps"},
                               (const char *const[]){"timeout", "20", "jgraph", "plot.jgr", NULL}));
    expect_success(
        run_program((run_setup){0},
                    (const char *const[]){"timeout", "20", "gs", "-q", "-dSAFER", "-dEPSCrop",
                                          "-sDEVICE=png16m", "-o", "plot.png", "plot.eps", NULL}));
    picture page = decode_png(read_blob("plot.png"));
    assert_int_equal(pixel_at(page, 0.55, 0.45), WHITE);
    assert_int_equal(pixel_at(page, 0.45, 0.55), 0xFF);
}
