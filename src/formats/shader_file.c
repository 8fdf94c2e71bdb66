/* Each stage gets the whole file with the rest blanked, so a compiler's line numbers are the
 * file's. A #line would not do, because its meaning changed in GLSL 330. */
#include "formats/shader_file.h"

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/numbers.h"
#include "base/suggest.h"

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

typedef struct shader_parser {
    kiln_context *ctx;
    kiln_span text;
    kiln_shader *out;
    kiln_place place;
    kiln_buffer stages[KILN_STAGE_COUNT];
    bool has_stage[KILN_STAGE_COUNT];
    size_t stage; /* KILN_STAGE_COUNT before the first */
    int64_t version;
} shader_parser;

/* The index of `word` among `names`; or with an error, `count`. */
static size_t choose(shader_parser *p, kiln_span word, const char *const *names, size_t count,
                     const char *what)
{
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", KILN_SHOW(word));
    kiln_suggestion best = {.typed = typed};
    for (size_t i = 0; i < count; i++) {
        if (kiln_span_is_loosely(word, names[i])) {
            return i;
        }
        kiln_offer(&best, names[i]);
    }
    kiln_set_error(p->ctx, KILN_ERROR_MALFORMED, p->place, "\"%s\" is not %s%s", typed, what,
                   best.text);
    return count;
}

/* Overkill only ever switched state on, and its scenes have come to rely on that. */
static bool turns_off(shader_parser *p, kiln_span word, const char *property)
{
    bool is_off = kiln_is_among(word, OFF_WORDS);
    kiln_warn_about(
        p->ctx, KILN_WARNING_APPROXIMATED, p->place, p->out->name, is_off && p->out->is_overkills,
        "\"%s off\" has no effect in an Overkill project, as in the original", property);
    return is_off && !p->out->is_overkills;
}

static void read_cull(shader_parser *p, kiln_span rest)
{
    static const char *const sides[] = {"back", "front", "both"};
    bool is_off = false;
    p->out->cull = KILN_CULL_BACK;
    for (kiln_span word = kiln_take_word(&rest); word.size; word = kiln_take_word(&rest)) {
        is_off |= turns_off(p, word, "Cull");
        for (size_t i = 0; i < KILN_COUNT_OF(sides); i++) {
            p->out->cull = kiln_span_is_loosely(word, sides[i]) ? (kiln_cull)i : p->out->cull;
        }
    }
    p->out->cull = is_off ? KILN_CULL_NONE : p->out->cull;
}

static bool read_blend(shader_parser *p, kiln_span rest)
{
    kiln_span words[] = {kiln_take_word(&rest), kiln_take_word(&rest), kiln_take_word(&rest)};
    bool has_switch = !words[1].size || words[2].size || kiln_is_among(words[0], OFF_WORDS);
    if (has_switch && (!words[2].size || kiln_is_among(words[0], OFF_WORDS))) {
        p->out->blend = turns_off(p, words[0], "Blend") ? KILN_BLEND_OFF : KILN_BLEND_ALPHA;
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
    const char *remark = kiln_span_find(rest, "//");
    rest = remark ? kiln_span_between(rest.data, remark) : rest;
    switch (choose(p, kiln_take_word(&rest), names, KILN_COUNT_OF(names),
                   "Cull, ZTest, Blend or BlendColor")) {
    case 0:
        read_cull(p, rest);
        return true;
    case 1:
        p->out->ignores_depth = turns_off(p, kiln_take_word(&rest), "ZTest");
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
    for (p->stage = 0; p->stage < KILN_STAGE_COUNT; p->stage++) {
        if (word.size >= 4 && kiln_spans_equal_loosely((kiln_span){word.data, 4},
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
 * The line before the version is blank, so the version moves there to make room. */
static void put_code(shader_parser *p, kiln_span line)
{
    kiln_buffer *code = &p->stages[p->stage];
    kiln_span rest = line;
    kiln_span first = kiln_take_word(&rest);
    if (!p->version && kiln_span_is(first, "#version") &&
        kiln_word_to_integer(kiln_take_word(&rest), &p->version) && p->version < 330 &&
        (code->bytes.count == 1 || code->bytes.items[code->bytes.count - 2] == '\n')) {
        code->bytes.count--;
        kiln_put_bytes(code, line.data, line.size);
        kiln_put_text(code, "\n#extension GL_ARB_explicit_attrib_location : enable");
    } else if (!(kiln_span_is(first, "in") && kiln_span_is(kiln_take_word(&rest), "vec4") &&
                 kiln_span_starts(kiln_take_word(&rest), "gl_FragCoord"))) {
        kiln_put_bytes(code, line.data, line.size);
    }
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
    if (p->stage < KILN_STAGE_COUNT) {
        put_code(p, line);
        return true;
    }
    bool is_remark = *is_in_comment || kiln_span_starts(first, "/*");
    *is_in_comment = is_remark && !kiln_span_find(line, "*/");
    return is_remark || !first.size || kiln_span_starts(first, "//") ||
           kiln_fail(p->ctx, KILN_ERROR_MALFORMED, p->place,
                     "only comments and #prop lines may come before the first #shader line");
}

static bool keep_stage(shader_parser *p, kiln_arena *arena, size_t stage)
{
    kiln_span code = kiln_buffer_span(&p->stages[stage]);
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
    return copy != NULL;
}

bool kiln_parse_shader(kiln_context *ctx, kiln_arena *arena, kiln_span text, kiln_shader *out)
{
    if (!kiln_decode_text(ctx, out->name, &text)) {
        return false;
    }
    shader_parser p = {.ctx = ctx, .text = text, .out = out, .stage = KILN_STAGE_COUNT};
    bool is_in_comment = false;
    bool ok = true;
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        p.stages[i].arena = &ctx->scratch;
    }
    while (ok && text.size) {
        ok = read_line(&p, kiln_take_line(&text), &is_in_comment);
        for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
            kiln_put_char(&p.stages[i], '\n');
        }
    }
    if (out->is_overkills && out->blend != KILN_BLEND_FACTORS) {
        out->blend = KILN_BLEND_FACTORS;
        out->factors[0] = KILN_SOURCE_ALPHA;
        out->factors[1] = KILN_TARGET_ALPHA + 1;
    }
    return ok && keep_stage(&p, arena, KILN_VERTEX_STAGE) &&
           keep_stage(&p, arena, KILN_GEOMETRY_STAGE) && keep_stage(&p, arena, KILN_FRAGMENT_STAGE);
}
