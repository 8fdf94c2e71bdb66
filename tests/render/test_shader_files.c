/* Users' own shaders, judged by their pixels. */
#include "support/overkill.h"
#include "support/rendering_row.h"
#include "support/support.h"

#define BLACK 0x000000FFU
#define TURNED ", rotation: [0, 180, 0]"

/* An entity with a shader of its own. `more` has further keys. */
static const char *shaded(const char *source, const char *color, const char *more)
{
    static unsigned count;
    const char *path = write_text(text_of("s%u.glsl", ++count), source);
    return text_of("{model: square.obj, material: {shader: %s, color: %s}%s}", path, color, more);
}

static const char *with_props(const char *props, const char *color, const char *more)
{
    return shaded(flat_shader(props), color, more);
}

/* Both stages have `version`, and the vertex stage passes on `value`, a vec4. */
static const char *passing(const char *version, const char *declarations, const char *value)
{
    return text_of(
        "#shader vertex\n#version %s\n%s\n" SHADER_MATRICES "out vec4 passed;\n"
        "void main() { passed = %s; gl_Position = projection * view * m2w * position; }\n"
        "#shader fragment\n#version %s\nin vec4 passed;\nout vec4 any_name;\n"
        "void main() { any_name = vec4(passed.rgb, 1); }\n",
        version, declarations, value, version);
}

TEST(prop_cull_hides_the_side_that_it_names)
{
    static const struct {
        const char *props;
        bool shows[2]; /* the front, and the back */
    } cases[] = {
        {"", {true, false}},
        {"#prop Cull on", {true, false}},
        {"#prop Cull On Back", {true, false}},
        {"#prop Cull on front", {false, true}},
        {"#prop Cull FRONT // why", {false, true}},
        {"#prop Cull both", {false, false}},
        {"#prop Cull off", {true, true}},
        {"#prop Cull false", {true, true}},
        {"#prop Cull 0 front", {true, true}},
        {"#prop Cull Disabled", {true, true}},
    };
    const char *cells[2 * COUNT_OF(cases) + 1] = {0};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        cells[i] = with_props(cases[i / 2].props, "red", i % 2 ? TURNED : "");
    }
    rendered_row row = render_row(cells);
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        expect_color(middle_of(row.cells[i]), cases[i / 2].shows[i % 2] ? RED : BLACK, 0);
    }
    assert_string_equal(row.messages, "");
}

TEST(prop_ztest_off_shows_what_lies_behind_a_wall)
{
    static const char *const props[] = {"", "#prop ZTest on", "#prop ZTest off"};
    const char *cells[COUNT_OF(props) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(props); i++) {
        cells[i] = text_of("%s, %s", with_props(props[i], "red", ", position: [0, 0, -1]"),
                           with_props("", "blue", ""));
    }
    rendered_row row = render_row(cells);
    expect_color(middle_of(row.cells[0]), BLUE, 0);
    expect_color(middle_of(row.cells[1]), BLUE, 0);
    expect_color(middle_of(row.cells[2]), RED, 0);
}

static const double SOURCE[] = {0.5, 0.2, 0.4, 0.8};
static const double TARGET[] = {0.1, 0.45, 0.3, 0.35};
static const double CONSTANT[] = {0.9, 0.6, 0.15, 0.25};

/* By OpenGL's own table. */
static double blend_factor(const char *name, size_t channel)
{
    if (strncmp(name, "OneMinus", 8) == 0) {
        return 1 - blend_factor(name + 8, channel);
    }
    if (strcmp(name, "SrcAlphaSaturate") == 0) {
        return fmin(SOURCE[3], 1 - TARGET[3]);
    }
    if (strcmp(name, "Zero") == 0 || strcmp(name, "One") == 0) {
        return *name == 'O';
    }
    const double *from = *name == 'S' ? SOURCE : TARGET;
    return (*name == 'C' ? CONSTANT : from)[strstr(name, "Alpha") ? 3 : channel];
}

static const char *yaml_color(const double *color)
{
    return text_of("[%g, %g, %g, %g]", color[0], color[1], color[2], color[3]);
}

static const char *blended(const char *words)
{
    const char *props = text_of("#prop Blend %s\n#prop BlendColor %g %g %g %g", words, CONSTANT[0],
                                CONSTANT[1], CONSTANT[2], CONSTANT[3]);
    return text_of("%s, %s", with_props(props, yaml_color(SOURCE), ""),
                   with_props("#prop Blend off", yaml_color(TARGET), ", position: [0, 0, -1]"));
}

static void expect_blend(picture cell, const char *source, const char *target)
{
    uint32_t color = UINT8_MAX;
    for (size_t i = 0; i < 3; i++) {
        double sum = SOURCE[i] * blend_factor(source, i) + TARGET[i] * blend_factor(target, i);
        color |= (uint32_t)lround(UINT8_MAX * sum) << (24 - 8 * i);
    }
    expect_color(middle_of(cell), color, 2);
}

TEST(every_blend_factor_means_what_it_says_on_either_side)
{
    static const char *const names[] = {"Zero",
                                        "One",
                                        "SrcColor",
                                        "OneMinusSrcColor",
                                        "DstColor",
                                        "OneMinusDstColor",
                                        "SrcAlpha",
                                        "OneMinusSrcAlpha",
                                        "DstAlpha",
                                        "OneMinusDstAlpha",
                                        "ConstantColor",
                                        "OneMinusConstantColor",
                                        "ConstantAlpha",
                                        "OneMinusConstantAlpha",
                                        "SrcAlphaSaturate"};
    enum { COUNT = COUNT_OF(names) };
    const char *cells[COUNT + 4] = {blended("off"), blended("on"), blended("on one ONE")};
    for (size_t i = 0; i < COUNT; i++) {
        cells[3 + i] = blended(text_of("%s %s", names[i], names[(i + 4) % COUNT]));
    }
    rendered_row row = render_row(cells);
    expect_blend(row.cells[0], "One", "Zero");
    expect_blend(row.cells[1], "SrcAlpha", "OneMinusSrcAlpha");
    expect_blend(row.cells[2], "One", "One");
    for (size_t i = 0; i < COUNT; i++) {
        expect_blend(row.cells[3 + i], names[i], names[(i + 4) % COUNT]);
    }
}

TEST(in_an_overkill_project_off_is_ignored_with_a_warning)
{
    write_text("assets/shaders/lax.glsl",
               flat_shader("#prop ZTest off\n#prop Cull off\n#prop Blend off"));
    write_text("assets/shaders/standard.glsl", replaced(flat_shader(""), "0, 1, 0", "0, 0, 1"));
    write_overkill_square("square", "standard", "standard");
    write_overkill_square("lax", "standard", "lax");
    write_text(OVERKILL_SCENE,
               overkill_scene(.cameras = overkill_camera("freelook", "eye", NULL, "0 0 -4"),
                              .entities = text_of(
                                  "%s%s%s", overkill_entity("wall"),
                                  overkill_entity("behind", "lax", "0 0 -1", .scale = "3 1 1"),
                                  overkill_entity("turned", "lax", "0 0 1", "0 180 0"))));
    run_result run = run_meshkiln("render", OVERKILL_SCENE, "--size", "64", "-o", "-");
    picture image =
        decode_png(expect_exit(run, 0, "lax.glsl:1: warning: \"ZTest off\" has no effect").out);
    expect_color(middle_of(image), BLUE, 0);
    expect_color(pixel_at(image, 0.7, 0.5), GREEN, 0);
}

TEST(a_geometry_stage_can_move_and_multiply_triangles)
{
    const char *source =
        replaced(flat_shader(""), "#shader fragment",
                 "#shader geometry\n#version 410\n"
                 "layout(triangles) in;\nlayout(triangle_strip, max_vertices = 6) out;\n"
                 "void main() {\n"
                 "  for (int i = 0; i < 6; i++) {\n"
                 "    gl_Position = gl_in[i % 3].gl_Position + vec4(0, i < 3 ? 0.7 : -0.7, 0, 0);\n"
                 "    EmitVertex();\n"
                 "    if (i == 2) EndPrimitive();\n"
                 "  }\n}\n#shader fragment");
    const char *small = ", scale: 0.25";
    rendered_row row = render_row(WORDS(
        shaded(source, "red", small),
        shaded(replaced(replaced(source, "(triangles)", "(points)"), "i % 3", "0"), "red", small)));
    expect_color(pixel_at(row.cells[0], 0.5, 0.15), RED, 0);
    expect_color(pixel_at(row.cells[0], 0.5, 0.85), RED, 0);
    expect_color(middle_of(row.cells[0]), BLACK, 0);
    assert_true(shows_magenta(row.cells[1]));
    expect_contains(row.messages, "the geometry stage must take triangles");
}

TEST(attributes_bind_by_location_or_else_by_name_in_every_version)
{
    static const char *const versions[] = {"140", "150", "330 core", "400", "410"};
    static const char by_name[] = "in vec2 uv; in vec3 normal; in vec4 position;";
    const char *cells[COUNT_OF(versions) + 3] = {0};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        cells[2 + i] = shaded(passing(versions[i], by_name, "vec4(uv, normal.z, 1)"), "red", "");
    }
    static const char by_place[] =
        "layout(location = 0) in vec4 position;\n"
        "layout(location = 1) in vec3 n; layout(location = 2) in vec2 t;";
    cells[0] = shaded(passing("410", by_place, "vec4(t, n.z, 1)"), "red", "");
    cells[1] = shaded(replaced(passing("140", by_place, "vec4(t, n.z, 1)"), "in vec4 passed;",
                               "in vec4 passed;\nin vec4 gl_FragCoord;"),
                      "red", "");
    rendered_row row = render_row(cells);
    assert_string_equal(row.messages, "");
    for (size_t i = 0; cells[i]; i++) {
        expect_color(pixel_at(row.cells[i], 0.75, 0.25), 0xC040FFFF, 6);
    }
}

TEST(vertex_colours_arrive_under_either_name_and_are_white_when_absent)
{
    write_text("tinted.obj", "v -3 -1 0 1 0 0\nv 3 -1 0 1 0 0\nv 0 1 0 1 0 0\nf 1 2 3\n");
    const char *color =
        shaded(passing("330", "in vec4 color, position;", "color"), "blue", ", scale: 0.3");
    const char *vertex_color = shaded(
        passing("330", "in vec4 vertex_color, position;", "vertex_color"), "blue", ", scale: 0.3");
    rendered_row row = render_row(WORDS(replaced(color, "square", "tinted"),
                                        replaced(vertex_color, "square", "tinted"), color));
    expect_color(middle_of(row.cells[0]), RED, 0);
    expect_color(middle_of(row.cells[1]), RED, 0);
    expect_color(middle_of(row.cells[2]), WHITE, 0);
}

TEST(a_shader_gets_the_time_and_its_own_materials_values_and_maps)
{
    write_blob("blue.png", png_of_color(BLUE));
    write_text(
        "a.glsl",
        passing(
            "330",
            "in vec4 position; uniform float time, level = 0.25; uniform int steps;"
            "uniform bool on; uniform vec2 pair; uniform sampler2D skin;",
            "vec4(time + pair.y, level + steps / 4.0, float(on) * texture(skin, vec2(0)).r, 1)"));
    const char *start = "{model: square.obj, material: {shader: a";
    rendered_row row = render_row(
        WORDS(
            text_of("%s, values: {level: 1, on: true}}}", start), text_of("%s}}", start),
            text_of(
                "%s, values: {steps: 2, pair: [0, 0.5], on: 1, levle: 1}, maps: {skin: blue.png}}}",
                start)),
        .time = "0.5");
    expect_color(middle_of(row.cells[0]), 0x80FFFFFF, 1);
    expect_color(middle_of(row.cells[1]), 0x804000FF, 1);
    expect_color(middle_of(row.cells[2]), 0xFFBF00FF, 1);
    expect_contains(row.messages, "has no uniform \"levle\"");
}

TEST(the_light_block_has_overkills_layout_and_zeros_in_its_spare_slots)
{
    static const char block[] =
        "layout(location = 0) in vec4 position;\n"
        "struct L { vec4 position, intensities; float constant, linear, quadratic, alignment; };\n"
        "struct S { vec4 direction, intensities; };\n"
        "layout(std140) uniform OK_Lights { L light[8]; S sun; };";
    static const struct {
        const char *value;
        uint32_t color;
    } members[] = {
        {"light[1].position / 4", 0x4080BFFF},
        {"light[1].intensities / 2", 0xFF8000FF},
        {"vec4(light[1].constant, light[1].linear, light[1].quadratic, 1)", 0xFF4080FF},
        {"light[2].intensities + light[7].position + light[7].constant", BLACK},
        {"sun.direction", 0xFF0080FF},
        {"sun.intensities", 0x0080FFFF},
        {"view_position / 4", 0x0000FFFF},
    };
    const char *entities = overkill_entity("post", "NULL", "1 2 3");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        const char *tag = text_of("m%zu", i);
        write_text(text_of("assets/shaders/%s.glsl", tag), passing("410", block, members[i].value));
        write_overkill_square(tag, "standard", tag);
        entities =
            text_of("%s%s", entities,
                    overkill_entity(tag, tag, text_of("%d 0 0", (int)i - 3), .scale = ".5 .5 .5"));
    }
    write_text(OVERKILL_SCENE,
               overkill_scene(.cameras = overkill_camera("freelook", "eye", NULL, "0 0 -4"),
                              entities,
                              OVERKILL_LAMP("first", "0 0 1", "1 0 0")
                                  OVERKILL_LAMP("second", "2 1 0", "1 .25 .5"),
                              OVERKILL_SUN("0 0 30", "0 .5 1"), "post: 1\nsecond\n"));
    picture image = rendered(OVERKILL_SCENE);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        expect_color(pixel_at(image, 0.2 + 0.1 * (double)i, 0.5), members[i].color, 1);
    }
}

TEST(a_broken_shader_shows_as_an_error_and_its_line_is_cited)
{
    static const char *const faults[][3] = {
        {"pixel = base_color;", "pixel = nothing;", ".glsl:12: "},
        {"* position;", "* position", ".glsl:7: "},
        {"410\nuniform vec4 base_color =", "140\nuniform vec4 base_color ==", ".glsl:10: "},
        {"#shader fragment", "#shader fragmant\n#shader vertex",
         ".glsl:9: this is a second vertex"},
        {"#shader fragment", "#shader pixel",
         ".glsl:8: \"pixel\" is not vertex, geometry or fragment"},
        {"#shader fragment", "", "there is no line \"#shader fragment\""},
        {"\n#shader vertex", "#prop Cul on\n#shader vertex", ".glsl:1: \"Cul\" is not Cull"},
        {"\n#shader vertex", "#prop Blend One SrcAlpa\n#shader vertex",
         "did you mean \"SrcAlpha\"?"},
        {"\n#shader vertex", "float x;\n#shader vertex", "only comments and #prop lines"},
        {"\n#shader vertex", "#prop Cull none\n#shader vertex", "\"none\" is not on, off, back"},
        {"vertex\n#version 410", "vertex", "the vertex stage has no #version line"},
        {"position;\nuniform",
         "place;\nin vec4 texCoord;\n#define position (place + texCoord)\nuniform",
         "the attribute \"texCoord\" has no location"},
        {"layout(location = 0) in vec4 position;", "in vec4 place;\n#define position place",
         "the attribute \"place\" has no location"},
    };
    const char *cells[COUNT_OF(faults) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        cells[i] = shaded(replaced(flat_shader(""), faults[i][0], faults[i][1]), "blue", "");
    }
    rendered_row row = render_row(cells);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_contains(row.messages, faults[i][2]);
        assert_true(shows_magenta(row.cells[i]));
    }
}

TEST(a_shader_file_is_the_same_however_it_was_saved)
{
    const char *plain = flat_shader("/* caf\xE9\n */ \n#prop\tCull\tfront");
    rendered_row row = render_row(WORDS(
        shaded(replaced(plain, "\n", "\r\n"), "red", TURNED),
        shaded(replaced(plain, "\n", "\r"), "red", TURNED),
        shaded(text_of("\xEF\xBB\xBF%s// \xC3\xA9", replaced(plain, "\xE9", "")), "red", TURNED)));
    for (size_t i = 0; i < 3; i++) {
        expect_color(middle_of(row.cells[i]), RED, 0);
    }
}

TEST(a_shader_that_knows_no_skin_follows_a_skinned_models_pose)
{
    write_text("flat.glsl", flat_shader(""));
    const char *scene = text_of("meshkiln: 1\nentities:\n"
                                "- {camera: {height: 2}, position: [0, 0.7, 5]}\n"
                                "- {model: '%s', clip: wave, rotation: [0, 30, 0], scale: 1.2,\n"
                                "   material: {color: red, unlit: true}}\n",
                                EMBER_DAE);
    picture plain = rendered(write_text("a.yaml", scene), "--time", "0.8");
    write_text("a.yaml", replaced(scene, "unlit: true", "shader: flat"));
    assert_true(agreement_of(plain, rendered("a.yaml", "--time", "0.8"), 2) > 0.98);
    assert_true(agreement_of(plain, rendered("a.yaml", "--time", "0"), 2) < 0.95);
}

TEST(remarks_and_odd_declarations_leave_a_shader_whole)
{
    const char *old = replaced(flat_shader(""), "#version 410", "// remark\n#version 140");
    rendered_row row = render_row(
        WORDS(with_props("#prop Blend on # why\n#prop Cull back; /* so */", "red", ""),
              shaded(replaced(old, "out vec4", "in vec4 gl_FragCoord; out vec4"), "red", ""),
              shaded(replaced(old, "void main() { pixel = base_color",
                              "uniform Extra { vec4 e; };\nvoid main() { pixel = base_color + e"),
                     "red", "")));
    for (size_t i = 0; i < 3; i++) {
        expect_color(middle_of(row.cells[i]), RED, 0);
    }
    expect_contains(row.messages, "the block \"Extra\" is neither");
}

TEST(an_input_that_no_stage_writes_is_named)
{
    const char *source =
        replaced(passing("330", "in vec4 position;", "position"),
                 "out vec4 passed;\nvoid main() { passed", "out vec4 past;\nvoid main() { past");
    expect_contains(render_row(WORDS(shaded(source, "red", ""))).messages,
                    ".glsl:10: warning: the fragment stage reads \"passed\"");
}

TEST(a_shader_gets_tangents_a_second_uv_set_and_the_resolution)
{
    gltf_draft *draft = gltf_start_square();
    gltf_add_floats(draft, "VEC2", 0.2, 0, 0.2, 0, 0.2, 0, 0.2, 0);
    write_text("a.gltf", gltf_text(draft, GLTF_SHOWING(SQUARE_WITH(",'TEXCOORD_1':5"))));
    write_text(
        "a.glsl",
        "#shader vertex\n#version 330\nin vec4 position, tangent; in vec2 uv2; out vec2 "
        "given;\n" SHADER_MATRICES "void main() { gl_Position = projection * view * m2w * "
        "position; given = vec2(tangent.x, uv2.x); }\n"
        "#shader fragment\n#version 330\nuniform vec2 resolution; in vec2 given; out vec4 pixel;\n"
        "void main() { pixel = vec4(given, resolution.y / 255.0, 1); }\n");
    rendered_row row = render_row(WORDS("{model: a.gltf, shader: a.glsl}"));
    expect_color(middle_of(row.cells[0]), 0xFF3320FF, 1);
    assert_string_equal(row.messages, "");
}

TEST(a_uniform_that_nothing_sets_gets_a_warning_with_advice)
{
    const char *source =
        replaced(flat_shader(""), "void main() { pixel = base_color; }",
                 "uniform mat4 u_model; uniform float iTime, speed, zero = 0.0, given;\n"
                 "void main() { pixel = u_model[0] + iTime + speed + zero + given; }");
    write_text("a.glsl", source);
    rendered_row row = render_row(
        WORDS("{model: square.obj, material: {shader: a.glsl, values: {sped: 1, given: 1}}}"));
    expect_contains(row.messages, "\"u_model\", so it is zero; did you mean \"m2w\"?");
    expect_contains(row.messages, "\"iTime\", so it is zero; did you mean \"time\"?");
    expect_contains(row.messages, "\"speed\", so it is zero; the material sets \"sped\"");
    assert_null(strstr(row.messages, "\"zero\""));
    assert_null(strstr(row.messages, "\"given\""));
}
