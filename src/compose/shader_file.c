/* Each stage gets the whole file with the rest blanked, so a compiler's line numbers are the
 * file's. A #line would not do, because its meaning changed in GLSL 330. */
#include "compose/shader_file.h"

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/numbers.h"
#include "base/suggest.h"
#include "compose/shader_include.h"

#include <stdio.h>

static const char *const STAGE_NAMES[] = {"vertex", "geometry", "fragment"};
static const char *const FACTOR_NAMES[] = {"Zero",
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
static const char OFF_WORDS[] = "off false 0 disabled";

/* For a file that has only a fragment stage. Positions and directions are in world space. */
static const char DEFAULT_VERTEX_STAGE[] =
    "#version 330\n"
    "%s"
    "layout(location = 0) in vec4 own_position;\n"
    "layout(location = 1) in vec3 own_normal;\n"
    "layout(location = 2) in vec2 own_uv;\n"
    "layout(location = 3) in vec4 own_color;\n"
    "layout(location = 5) in vec2 own_uv2;\n"
    "uniform mat4 m2w;\n"
    "layout(std140) uniform OK_Matrices { mat4 projection; mat4 view; vec4 view_position; };\n"
    "out vec3 position;\n"
    "out vec3 normal;\n"
    "out vec2 uv;\n"
    "out vec2 uv2;\n"
    "out vec4 color;\n"
    "void main() {\n"
    "    position = vec3(m2w * own_position);\n"
    "    normal = normalize(transpose(inverse(mat3(m2w))) * own_normal);\n"
    "    uv = own_uv;\n"
    "    uv2 = own_uv2;\n"
    "    color = own_color;\n"
    "%s"
    "    gl_Position = projection * view * vec4(position, 1);\n"
    "}\n";

typedef struct shader_parser {
    kiln_context *ctx;
    kiln_span text;
    kiln_shader *out;
    kiln_place place;
    kiln_buffer stages[KILN_STAGE_COUNT];
    bool has_stage[KILN_STAGE_COUNT];
    size_t stage; /* KILN_STAGE_COUNT before the first */
    int64_t version;
    size_t line; /* counted from 1 */
    kiln_includer includer;
} shader_parser;

static bool is_in_identifier(char letter)
{
    return letter == '_' || kiln_is_digit(letter) ||
           (kiln_lower(letter) >= 'a' && kiln_lower(letter) <= 'z');
}

/* Skips to the next one, and is empty at the end. */
static kiln_span take_identifier(kiln_span *rest)
{
    while (rest->size && !is_in_identifier(*rest->data)) {
        *rest = kiln_span_from(*rest, 1);
    }
    kiln_span word = {rest->data, 0};
    while (word.size < rest->size && is_in_identifier(word.data[word.size])) {
        word.size++;
    }
    *rest = kiln_span_from(*rest, word.size);
    return word;
}

size_t kiln_count_identifier(const char *text, kiln_span name)
{
    size_t count = 0;
    name = take_identifier(&name);
    for (kiln_span rest = kiln_span_of(text); name.size && rest.size && count < 2;) {
        count += kiln_span_equal(take_identifier(&rest), name);
    }
    return count;
}

/* The index of `word` among `names`; or with an error, `count`. */
static size_t choose(shader_parser *p, kiln_span word, const char *const *names, size_t count,
                     const char *what)
{
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", KILN_SHOW(word));
    kiln_suggestion best = {.typed = typed};
    for (size_t i = 0; i < count; i++) {
        if (kiln_span_is_nocase(word, names[i])) {
            return i;
        }
        kiln_offer(&best, names[i]);
    }
    kiln_set_error(p->ctx, KILN_ERROR_MALFORMED, p->place, "\"%s\" is not %s%s", typed, what,
                   best.text);
    return count;
}

/* Lenient properties can only switch state on. */
static bool switches_off(shader_parser *p, kiln_span word, const char *property)
{
    bool is_off = kiln_is_among(word, OFF_WORDS);
    kiln_warn_about(p->ctx, KILN_WARNING_APPROXIMATED, p->place, p->out->name,
                    is_off && p->out->quirks.lenient_props,
                    "\"%s off\" has no effect in an Overkill project, as in the original",
                    property);
    return is_off && !p->out->quirks.lenient_props;
}

/* Lenient properties take any other word for "on". */
static bool read_cull(shader_parser *p, kiln_span rest)
{
    static const char *const words[] = {"back",  "front", "both", "on",      "off",     "true",
                                        "false", "1",     "0",    "enabled", "disabled"};
    bool is_off = false;
    p->out->cull = KILN_CULL_BACK;
    for (kiln_span word = kiln_take_word(&rest); word.size; word = kiln_take_word(&rest)) {
        if (p->out->quirks.lenient_props && !kiln_is_among(word, "back front both")) {
            switches_off(p, word, "Cull");
            continue;
        }
        size_t index = choose(p, word, words, KILN_COUNT_OF(words), "on, off, back, front or both");
        if (index == KILN_COUNT_OF(words)) {
            return false;
        }
        is_off |= switches_off(p, word, "Cull");
        p->out->cull = index <= KILN_CULL_BOTH ? (kiln_cull)index : p->out->cull;
    }
    p->out->cull = is_off ? KILN_CULL_NONE : p->out->cull;
    return true;
}

static bool read_blend(shader_parser *p, kiln_span rest)
{
    kiln_span words[] = {kiln_take_word(&rest), kiln_take_word(&rest), kiln_take_word(&rest)};
    bool has_switch = !words[1].size || words[2].size || kiln_is_among(words[0], OFF_WORDS);
    if (has_switch && (!words[2].size || kiln_is_among(words[0], OFF_WORDS))) {
        p->out->blend = switches_off(p, words[0], "Blend") ? KILN_BLEND_OFF : KILN_BLEND_ALPHA;
        return true;
    }
    p->out->blend = KILN_BLEND_FACTORS;
    for (size_t i = 0; i < 2; i++) {
        p->out->factors[i] = (uint32_t)choose(p, words[has_switch + i], FACTOR_NAMES,
                                              KILN_FACTOR_COUNT, "a blend factor");
    }
    return p->ctx->error.status == KILN_OK;
}

static bool read_blend_color(shader_parser *p, kiln_span rest)
{
    for (size_t i = 0; i < 4; i++) {
        double value = 0;
        if (!kiln_word_to_double(kiln_take_word(&rest), &value, &(bool){false})) {
            return kiln_fail(p->ctx, KILN_ERROR_MALFORMED, p->place,
                             "BlendColor needs four numbers: red, green, blue and alpha");
        }
        p->out->blend_color[i] = kiln_unit_clamp(value);
    }
    return true;
}

static bool read_property(shader_parser *p, kiln_span rest)
{
    static const char *const names[] = {"Cull", "ZTest", "Blend", "BlendColor"};
    rest = kiln_take_until(&rest, '/');
    rest = kiln_take_until(&rest, '#');
    rest = kiln_take_until(&rest, ';');
    kiln_span name = kiln_take_word(&rest);
    if (p->out->quirks.lenient_props && !kiln_is_among(name, "Cull ZTest Blend BlendColor")) {
        kiln_warn(p->ctx, KILN_WARNING_DROPPED, p->place,
                  "\"%.*s\" is no property, and has no effect", KILN_SHOW(name));
        return true;
    }
    switch (choose(p, name, names, KILN_COUNT_OF(names), "Cull, ZTest, Blend or BlendColor")) {
    case 0:
        return read_cull(p, rest);
    case 1:
        p->out->ignores_depth = switches_off(p, kiln_take_word(&rest), "ZTest");
        return true;
    case 2:
        return read_blend(p, rest);
    case 3:
        return read_blend_color(p, rest);
    default:
        return false;
    }
}

static bool start_stage(shader_parser *p, kiln_span rest)
{
    kiln_span word = kiln_take_word(&rest);
    p->version = 0;
    p->includer.included = (kiln_table){0};
    for (p->stage = 0; p->stage < KILN_STAGE_COUNT; p->stage++) {
        if (word.size >= 4 && kiln_spans_equal_nocase((kiln_span){word.data, 4},
                                                      (kiln_span){STAGE_NAMES[p->stage], 4})) {
            bool is_new = !p->has_stage[p->stage];
            p->has_stage[p->stage] = true;
            return is_new || kiln_fail(p->ctx, KILN_ERROR_MALFORMED, p->place,
                                       "this is a second %s stage", STAGE_NAMES[p->stage]);
        }
    }
    choose(p, word, STAGE_NAMES, KILN_STAGE_COUNT, "vertex, geometry or fragment");
    return false;
}

/* Some drivers let old versions declare gl_FragCoord and give locations, and shaders rely on it.
 * A stage's first line is blank, and makes room for the extension's. */
static void put_code(shader_parser *p, kiln_span line)
{
    kiln_buffer *code = &p->stages[p->stage];
    kiln_span rest = line;
    kiln_span first = kiln_take_word(&rest);
    if (!p->version && kiln_span_is(first, "#version") &&
        kiln_word_to_integer(kiln_take_word(&rest), &p->version) && p->version > 0 &&
        p->version < 330 && !code->failed) {
        if (code->bytes.count && *code->bytes.items == '\n') {
            memmove(code->bytes.items, code->bytes.items + 1, --code->bytes.count);
        }
        kiln_put_bytes(code, line.data, line.size);
        kiln_put_text(code, "\n#extension GL_ARB_explicit_attrib_location : enable");
        return;
    }
    if (kiln_span_is(first, "in") && kiln_span_is(kiln_take_word(&rest), "vec4") &&
        kiln_span_starts(kiln_take_word(&rest), "gl_FragCoord")) {
        kiln_take_until(&line, ';');
    }
    kiln_put_bytes(code, line.data, line.size);
}

static bool read_line(shader_parser *p, kiln_span line, bool *is_in_comment)
{
    kiln_span rest = line;
    kiln_span first = kiln_take_word(&rest);
    p->place = kiln_in_text(p->out->name, p->text, line.data);
    if (kiln_span_is(first, "#shader")) {
        return start_stage(p, rest);
    }
    if (kiln_span_is(first, "#prop")) {
        return read_property(p, rest);
    }
    if (p->stage < KILN_STAGE_COUNT && kiln_span_is(first, "#include")) {
        p->includer.code = &p->stages[p->stage];

        /* Before GLSL 330, "#line" numbers its own line and not the next. */
        return kiln_include_file(&p->includer, p->place, rest, p->line - (p->version < 330));
    }
    if (p->stage < KILN_STAGE_COUNT) {
        put_code(p, line);
        return true;
    }
    bool is_comment = *is_in_comment || kiln_span_starts(first, "/*");
    *is_in_comment = is_comment && !kiln_span_find(line, "*/");
    return is_comment || !first.size || kiln_span_starts(first, "//") ||
           kiln_fail(p->ctx, KILN_ERROR_MALFORMED, p->place,
                     "only comments and #prop lines may come before the first #shader line");
}

static bool keep_stage(shader_parser *p, kiln_arena *arena, size_t stage)
{
    kiln_span code = kiln_buffer_span(&p->stages[stage]);
    if (stage == KILN_VERTEX_STAGE && !p->has_stage[stage] && !p->has_stage[KILN_GEOMETRY_STAGE]) {
        bool has_tangent =
            kiln_span_find(kiln_buffer_span(&p->stages[KILN_FRAGMENT_STAGE]), "tangent");
        p->out->stages[stage] = kiln_format_text(
            arena, DEFAULT_VERTEX_STAGE,
            has_tangent ? "layout(location = 4) in vec4 own_tangent;\nout vec4 tangent;\n" : "",
            has_tangent
                ? "    tangent = vec4(normalize(mat3(m2w) * own_tangent.xyz), own_tangent.w);\n"
                : "");
        return p->out->stages[stage] != NULL;
    }
    if (!p->has_stage[stage]) {
        return stage == KILN_GEOMETRY_STAGE ||
               kiln_fail(p->ctx, KILN_ERROR_MALFORMED, kiln_in_file(p->out->name),
                         "there is no line \"#shader %s\"", STAGE_NAMES[stage]);
    }
    char *copy = p->stages[stage].failed ? NULL : kiln_span_copy(arena, code);

    /* Other bytes belong only in comments, where some compilers refuse them all the same. */
    for (size_t i = 0; copy && i < code.size; i++) {
        copy[i] = (char)(copy[i] && (unsigned char)copy[i] < 0x7F ? copy[i] : '?');
    }
    p->out->stages[stage] = copy;
    return copy && (strstr(copy, "version") ||
                    kiln_fail(p->ctx, KILN_ERROR_MALFORMED, kiln_in_file(p->out->name),
                              "the %s stage has no #version line", STAGE_NAMES[stage]));
}

/* Mesa links a fragment stage that reads what no stage writes, and gives it rubbish. */
static void warn_of_unwritten_inputs(const shader_parser *p)
{
    enum { MAX_INPUTS = 128 };
    const char *const *stages = p->out->stages;
    const char *before =
        stages[stages[KILN_GEOMETRY_STAGE] ? KILN_GEOMETRY_STAGE : KILN_VERTEX_STAGE];
    const kiln_span code = kiln_span_of(stages[KILN_FRAGMENT_STAGE]);
    size_t count = 0;
    for (kiln_span rest = code; rest.size && count < MAX_INPUTS;) {
        kiln_span line = kiln_take_line(&rest);
        kiln_span declaration = kiln_take_until(&line, ';');
        if (line.data == kiln_span_end(declaration) || kiln_span_find(declaration, "{") ||
            kiln_span_find(declaration, ")") || !kiln_span_is(kiln_take_word(&declaration), "in")) {
            continue;
        }
        kiln_take_word(&declaration);
        kiln_span name = take_identifier(&declaration);
        kiln_warn_about(p->ctx, KILN_WARNING_BROKEN_REFERENCE,
                        kiln_in_text(p->out->name, code, name.data), p->out->name,
                        !kiln_span_starts(name, "gl_") &&
                            kiln_count_identifier(code.data, name) > 1 &&
                            !kiln_count_identifier(before, name),
                        "the fragment stage reads \"%.*s\", which the stage before does not write",
                        KILN_SHOW(name));
        count++;
    }
}

bool kiln_parse_shader(kiln_context *ctx, kiln_arena *arena, kiln_span text, kiln_shader *out)
{
    return kiln_parse_shader_file(ctx, NULL, arena, text, out);
}

bool kiln_parse_shader_file(kiln_context *ctx, kiln_external_files *files, kiln_arena *arena,
                            kiln_span text, kiln_shader *out)
{
    if (!kiln_decode_text(ctx, out->name, &text)) {
        return false;
    }
    shader_parser p = {.ctx = ctx,
                       .text = text,
                       .out = out,
                       .stage = KILN_STAGE_COUNT,
                       .includer = {.ctx = ctx, .files = files}};
    bool is_in_comment = false;
    bool ok = true;
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        p.stages[i].arena = &ctx->scratch;
    }
    if (!kiln_span_find(text, "#shader") && kiln_span_find(text, "#version")) {
        p.stage = KILN_FRAGMENT_STAGE;
        p.has_stage[p.stage] = true;
    }
    while (ok && text.size) {
        p.line++;
        ok = read_line(&p, kiln_take_line(&text), &is_in_comment);
        for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
            kiln_put_char(&p.stages[i], '\n');
        }
    }
    if (out->quirks.target_alpha_blend && out->blend != KILN_BLEND_FACTORS) {
        out->blend = KILN_BLEND_FACTORS;
        out->factors[0] = KILN_SOURCE_ALPHA;
        out->factors[1] = KILN_TARGET_ALPHA + 1;
    }
    for (size_t i = 0; ok && i < KILN_STAGE_COUNT; i++) {
        ok = keep_stage(&p, arena, i);
    }
    if (ok) {
        warn_of_unwritten_inputs(&p);
    }
    return ok;
}
