/* Names from a model, a folder or the command line stay text in all that the commands write. */
#include "support/gltf.h"
#include "support/support.h"

#include <expat.h>
#include <locale.h>
#include <wchar.h>
#include <wctype.h>

typedef enum depfile_support {
    LEFT_OUT,
    FOR_MAKE, /* Ninja may split it, and then always rebuilds */
    FOR_BOTH
} depfile_support;

typedef struct hostile_name {
    const char *text;
    depfile_support support;
    const char *in_json; /* NULL if it is the same */
} hostile_name;

/* NOLINTBEGIN(misc-misleading-bidirectional) */
static const hostile_name NAMES[] = {
    {"\"a\" 'b' `c`", FOR_MAKE, NULL},
    {"a\nname: b\r\tc", LEFT_OUT, NULL},
    {"\033]0;title\a\033[2J\b\x7F", LEFT_OUT, NULL},
    {"csi\xC2\x9B"
     "2J\xC2\x85",
     FOR_BOTH, NULL},
    {"a\xE2\x80\xAE"
     "gnp\xE2\x81\xA6\xE2\x80\x8F\xD8\x9C\xE2\x80\xA8",
     FOR_BOTH, NULL},
    {"bad\x9B\xFF", FOR_BOTH, "bad\xEF\xBF\xBD\xEF\xBF\xBD"},
    {"$(error ran) $$x #1 a:b", FOR_BOTH, NULL},
    {"100%s%n", FOR_BOTH, NULL},
    {"back\\\\slash\\u0041", LEFT_OUT, NULL},
    {"a;b=c|d", LEFT_OUT, NULL},
    {"<svg a><![CDATA[&lt]]>*?", FOR_MAKE, NULL},
    {"--output", FOR_BOTH, NULL},
    {" lib((a))", LEFT_OUT, NULL},
    {"~", LEFT_OUT, NULL},
    {"a&", LEFT_OUT, NULL},
    {"a:", LEFT_OUT, NULL},
    {"a ", LEFT_OUT, NULL},
    {".IGNORE", FOR_BOTH, NULL},
};
/* NOLINTEND(misc-misleading-bidirectional) */

static const char *json_form(const hostile_name *name)
{
    return name->in_json ? name->in_json : name->text;
}

/* A backslash ends a folder's name too, as in paths from Windows. */
static const char *file_name_of(const char *path)
{
    return strrchr(path, '\\') ? strrchr(path, '\\') + 1 : path;
}

/* Decoded by the C library. Returns the number of lines. */
static size_t count_safe_lines(const char *text)
{
    static const wchar_t reordering[] = {0x061C, 0x200E, 0x200F, 0x202A, 0x202B, 0x202C, 0x202D,
                                         0x202E, 0x2066, 0x2067, 0x2068, 0x2069, 0};
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    wchar_t *wide = allocate(strlen(text) + 1, sizeof *wide);
    locale_t usual = uselocale(utf8);
    bool is_safe = mbstowcs(wide, text, strlen(text)) != (size_t)-1;
    size_t count = 0;
    for (; is_safe && *wide; wide++) {
        count += *wide == '\n';
        is_safe = *wide == '\n' || !(iswcntrl((wint_t)*wide) || wcschr(reordering, *wide));
    }
    uselocale(usual);
    freelocale(utf8);
    if (!is_safe) {
        fail_with("line %zu is not plain text:\n%.800s", count + 1, text);
    }
    return count;
}

static run_result safe(run_result result, int status)
{
    count_safe_lines(expect_exit(result, status, "").err);
    count_safe_lines(result.out.data);
    return result;
}

/* A skinned, textured and animated triangle, whose file and every part have the name. */
static const char *write_model(const hostile_name *name)
{
    json_t *string = json_string(json_form(name));
    const char *quoted = keep(json_dumps(string, JSON_ENCODE_ANY), free);
    json_decref(string);
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 0.5, 1);
    gltf_add(draft, AS_UBYTE, "VEC4", "", 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    gltf_add_floats(draft, "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    const char *text = gltf_text(
        draft,
        "'nodes':[{'name':@,'mesh':0,'skin':0},{'name':@}],'skins':[{'name':@,'joints':[1]}],"
        "'meshes':[{'name':@,'primitives':[{'material':0,"
        "'attributes':{'POSITION':0,'JOINTS_0':2,'WEIGHTS_0':3}}]}],"
        "'materials':[{'name':@}],'extensionsUsed':[@],"
        "'animations':[{'name':@,'samplers':[{'input':1,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':1,'path':'translation'}}]}]");
    return write_text(name->text, replaced(text, "@", quoted));
}

TEST(hostile_names_stay_text_in_info)
{
    const char *plain = write_model(&(hostile_name){.text = "plain"});
    size_t line_count = count_safe_lines(run_meshkiln("info", plain).out.data);
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_model(name);
        assert_int_equal(count_safe_lines(safe(run_meshkiln("info", "--", path), 0).out.data),
                         line_count);
        json_t *info = parse_json(safe(run_meshkiln("info", "--json", "--", path), 0).out.data);
        static const char *const members[] = {"file",          "files/0/path",     "nodes/1/name",
                                              "meshes/0/name", "materials/0/name", "clips/0/name"};
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            assert_string_equal(string_at(info, members[i]), json_form(name));
        }
    }
}

TEST(hostile_names_stay_text_in_messages)
{
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_model(name);
        const char *gone = text_of("gone/%s", path);
        const struct {
            run_result result;
            int status;
            size_t line_count;
        } runs[] = {
            {run_meshkiln(text_of("x%s", path)), 2, 2},
            {run_meshkiln("help", text_of("x%s", path)), 2, 2},
            {run_meshkiln("convert", text_of("--x%s", path)), 2, 2},
            {run_meshkiln("convert", "--scale", path), 2, 2},
            {run_meshkiln("batch", "--to", path), 2, 2},
            {run_meshkiln("make", "-o", "a.glb", "--", path), 2, 2},
            {run_meshkiln("make", "cube", "--to", "glb", "-o", gone), 1, 1},
            {run_meshkiln("info", gone), 1, 1},
            {run_meshkiln("info", "--confine", gone, "--", path), 1, 1},
            {run_meshkiln("info", "--map", path, "--", path), 1, 1},
            {run_meshkiln("convert", "-o", "a.glb", "--clip", gone, "--", path), 1, 1},
            {run_meshkiln("convert", "-o", "a.glb", "--trim", "8:9", "--", path), 1, 1},
            {run_meshkiln("batch", "-o", "web", gone), 1, 2},
        };
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            assert_int_equal(count_safe_lines(safe(runs[i].result, runs[i].status).err),
                             runs[i].line_count);
        }
    }
}

TEST(hostile_names_stay_text_in_bundles_and_raw_text)
{
    const char *plain = write_model(&(hostile_name){.text = "plain"});
    size_t line_count =
        count_safe_lines(run_meshkiln("convert", plain, "--to=raw-anim-text", "-o-").out.data);
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_model(name);
        run_result raw = safe(run_meshkiln("convert", "--to=raw-anim-text", "-o-", "--", path), 0);
        assert_int_equal(count_safe_lines(raw.out.data), line_count);
        safe(run_meshkiln("bake", "--", path, "a.json"), 0);
        assert_true(count_safe_lines(read_text("a.json")) <= 1);
        json_t *bundle = parse_json(read_text("a.json"));

        /* A clip takes a file name that is not UTF-8 as Windows-1252. */
        assert_string_equal(string_at(bundle, "animations/0/name"),
                            name->in_json ? "bad\xE2\x80\xBA\xC3\xBF" : file_name_of(path));
    }
}

TEST(no_name_reaches_a_drawing)
{
    const char *plain = write_model(&(hostile_name){.text = "plain"});
    blob svg = expect_success(run_meshkiln("draw", plain, "-o-")).out;
    blob jgraph = expect_success(run_meshkiln("draw", plain, "-o-", "--to=jgr")).out;
    XML_Parser parser = XML_ParserCreate(NULL);
    enum XML_Status status = XML_Parse(parser, svg.data, (int)svg.size, true);
    XML_ParserFree(parser);
    assert_int_equal(status, XML_STATUS_OK);
    write_blob("a.jgr", jgraph);
    assert_string_equal(expect_success(run_shell("timeout 20 jgraph a.jgr")).err, "");
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_model(name);
        expect_same_bytes(safe(run_meshkiln("draw", "-o-", "--", path), 0).out, svg);
        expect_same_bytes(safe(run_meshkiln("draw", "-o-", "--to=jgr", "--", path), 0).out, jgraph);
    }
}

TEST(hostile_names_stay_text_in_the_reports_and_stamps_of_a_batch)
{
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_text(
            text_of("in/x%s/%s.obj", name->text, name->text),
            text_of("mtllib %.*s.mtl\n" OBJ_TRIANGLE, (int)strcspn(name->text, "\n"), name->text));
        for (int pass = 0; pass < 2; pass++) {
            run_result result = safe(run_meshkiln("batch", path, "-o", "web", "--report", "-",
                                                  "--texture-path", name->text),
                                     0);
            json_t *record = parse_json(result.out.data);
            assert_int_equal(count_safe_lines(result.out.data), 1);
            assert_int_equal(count_safe_lines(result.err), 1 + length_at(record, "messages"));
            assert_string_equal(string_at(record, "output"),
                                text_of("web/%s.glb", file_name_of(json_form(name))));
            assert_string_equal(string_at(record, "status"), pass ? "up-to-date" : "done");
        }
    }
}

TEST(make_and_ninja_see_a_hostile_name_as_one_file_or_not_at_all)
{
    write_text("Makefile", "a.glb:\n\tfalse\n-include d\n");
    write_text("build.ninja",
               "rule r\n  command = false\n  depfile = d\n  generator = 1\nbuild a.glb: r\n");
    for (const hostile_name *name = NAMES; name < NAMES + COUNT_OF(NAMES); name++) {
        const char *path = write_model(name);
        run_result result =
            safe(run_meshkiln("convert", "-o", "a.glb", "--depfile", "d", "--", path), 0);
        assert_int_equal(strstr(result.err, "a depfile cannot name") != NULL,
                         name->support == LEFT_OUT);
        set_time(path, 1000);
        set_time("a.glb", 2000);
        expect_success(run_shell("make -q"));
        const char *plan = expect_success(run_shell("ninja -n")).out.data;
        assert_true(name->support == FOR_MAKE || strstr(plan, "no work"));
        if (name->support != LEFT_OUT) {
            set_time(path, 3000);
            expect_exit(run_shell("make"), 2, "a.glb] Error 1");
            expect_lacks(expect_success(run_shell("ninja -n")).out.data, "no work");
        }
    }
}

TEST(make_does_not_take_an_output_with_a_percent_sign_for_a_pattern)
{
    write_text("Makefile", "a\\%20b.glb:\n\tfalse\n-include d\n");
    expect_success(run_meshkiln("convert", write_text("a.obj", OBJ_TRIANGLE), "-o", "a%20b.glb",
                                "--depfile", "d"));
    expect_success(run_shell("make -q a%20b.glb"));
    set_time("a%20b.glb", 1000);
    expect_exit(run_shell("make -q a%20b.glb"), 1, "");
}
