/* The built-in programs. Each variant is compiled when it is first needed, and then cached. */
#include "base/buffer.h"
#include "render/renderer.h"
#include "scene/material_table.h"
#include "shader_sources.h"

static const char *const FEATURE_NAMES[] = {"NORMALS",
                                            "TANGENTS",
                                            "SKIN",
                                            "MORPHS",
                                            "ALPHA_TEST",
                                            "UNLIT",
                                            "CLEARCOAT",
                                            "SHEEN",
                                            "ANISOTROPY",
                                            "IRIDESCENCE",
                                            "TRANSMISSION",
                                            "DISPERSION",
                                            "DIFFUSE_TRANSMISSION",
                                            "ONLY_SUN",
                                            "LIGHTS",
                                            "LOCAL_SHADOWS",
                                            "EXACT_COLOR"};

enum { MAX_PARTS = 7 };

static const struct {
    const char *vertex[MAX_PARTS];
    const char *fragment[MAX_PARTS];
} SOURCES[] = {
    [SHADING_PROGRAM] = {{MESH_VERT},
                         {COLOR_GLSL, SURFACE_GLSL, BRDF_GLSL, ENVIRONMENT_GLSL, SHADOWS_GLSL,
                          TRANSMISSION_GLSL, SHADE_FRAG}},
    [DEPTH_PROGRAM] = {{MESH_VERT}, {SURFACE_GLSL, DEPTH_FRAG}},
    [CAPTURE_PROGRAM] = {{"#define CAPTURE\n", MESH_VERT}, {NULL}},
    [LINE_PROGRAM] = {{LINE_VERT}, {LINE_FRAG}},
    [SKY_PROGRAM] = {{SCREEN_VERT}, {SKY_FRAG}},
    [GROUND_PROGRAM] = {{GROUND_VERT}, {GROUND_FRAG}},
    [BACKDROP_PROGRAM] = {{SCREEN_VERT}, {COLOR_GLSL, BACKDROP_FRAG}},
};

static void put(kiln_buffer *out, const char *text)
{
    out->failed |= !text;
    kiln_put_text(out, text ? text : "");
}

#define PUT(out, ...) put(out, kiln_format_text((out)->arena, __VA_ARGS__))

/* surface.glsl says what these macros mean. */
static void define_material(kiln_buffer *out, const render_variant *variant)
{
    PUT(out, "#define FACTOR_COUNT %u\n#define SLOT_COUNT %u\n#define LOOKUP_COUNT %u\n",
        kiln_material_factor_count, kiln_texture_slot_count,
        variant->lookup_count ? variant->lookup_count : 1U);
    for (uint32_t i = 0; i < kiln_material_factor_count; i++) {
        PUT(out, "#define factor_%s factors[%u].%.*s\n", kiln_material_factors[i].name, i,
            (int)kiln_material_factors[i].width, "xyzw");
    }
    for (uint32_t i = 0; i < kiln_texture_slot_count; i++) {
        const char *name = kiln_texture_slots[i].name;
        PUT(out, "#define has_%s %d\n#define strength_%s slots[%u].y\n", name,
            variant->lookups[i] != 0, name, 2 * i + 1);
        if (variant->lookups[i]) {
            PUT(out, "#define map_%s texels[%d]\n", name, variant->lookups[i] - 1);
            PUT(out, "#define value_%s (dot(map_%s, slots[%u]) + slots[%u].x)\n", name, name, 2 * i,
                2 * i + 1);
        } else {
            PUT(out, "#define map_%s vec4(1)\n#define value_%s 1.0\n", name, name);
        }
    }
    put(out, "#define SAMPLES");
    for (uint32_t i = 0; i < variant->lookup_count; i++) {
        PUT(out, " SAMPLE(%u, uv_set%d)", i, variant->uv_sets[i]);
    }
    put(out, "\n");
}

/* Returns the text that starts each stage, or NULL without memory. */
static const char *preamble_of(kiln_arena *arena, const render_variant *variant)
{
    kiln_buffer out = {.arena = arena};
    PUT(&out,
        "#version 330 core\n#define CHANNEL %d\n#define CASCADE_COUNT %d\n#define MAX_LIGHTS %d\n",
        variant->channel, variant->cascade_count, RENDER_MAX_LIGHTS);
    for (size_t bit = 0; bit < KILN_COUNT_OF(FEATURE_NAMES); bit++) {
        if (variant->features >> bit & 1) {
            PUT(&out, "#define %s\n", FEATURE_NAMES[bit]);
        }
    }
    define_material(&out, variant);
    kiln_put_char(&out, '\0');
    return out.failed ? NULL : out.bytes.items;
}

static void attach(GLuint program, GLenum stage, const char *preamble, const char *const *sources)
{
    const char *parts[1 + MAX_PARTS] = {preamble};
    GLsizei count = 1;
    for (; count <= MAX_PARTS && sources[count - 1]; count++) {
        parts[count] = sources[count - 1];
    }
    if (count > 1) {
        GLuint shader = glCreateShader(stage);
        glShaderSource(shader, count, parts, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
}

static void assign_units(GLuint program, const render_variant *variant)
{
    static const struct {
        const char *name;
        GLint unit;
    } others[] = {{"shadow_map", SHADOW_UNIT},
                  {"pose", POSE_UNIT},
                  {"influences", INFLUENCE_UNIT},
                  {"environment", ENVIRONMENT_UNIT},
                  {"backdrop", BACKDROP_UNIT}};
    GLint units[RENDER_MAX_LOOKUPS];
    for (GLint i = 0; i < RENDER_MAX_LOOKUPS; i++) {
        units[i] = i;
    }
    glUseProgram(program);
    if (variant->lookup_count) {
        glUniform1iv(glGetUniformLocation(program, "maps"), variant->lookup_count, units);
    }
    for (size_t i = 0; i < KILN_COUNT_OF(others); i++) {
        glUniform1i(glGetUniformLocation(program, others[i].name), others[i].unit);
    }
}

/* A stage's own log says more than the linker's. */
static void report_refusal(kiln_context *ctx, GLuint program)
{
    char log[400] = "";
    GLuint stages[2];
    GLsizei count = 0;
    glGetProgramInfoLog(program, sizeof log, NULL, log);
    glGetAttachedShaders(program, KILN_COUNT_OF(stages), &count, stages);
    for (GLsizei i = 0; i < count; i++) {
        GLint is_compiled = 0;
        glGetShaderiv(stages[i], GL_COMPILE_STATUS, &is_compiled);
        if (!is_compiled) {
            glGetShaderInfoLog(stages[i], sizeof log, NULL, log);
        }
    }
    kiln_set_error(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                   "the OpenGL driver refuses a shader: %s", log);
}

static GLuint build(kiln_context *ctx, const render_variant *variant)
{
    static const char *const captured[] = {"captured_position", "captured_normal",
                                           "captured_tangent"};
    const char *preamble = preamble_of(&ctx->scratch, variant);
    if (!preamble) {
        return 0;
    }
    GLuint program = glCreateProgram();
    GLint is_linked = 0;
    attach(program, GL_VERTEX_SHADER, preamble, SOURCES[variant->kind].vertex);
    attach(program, GL_FRAGMENT_SHADER, preamble, SOURCES[variant->kind].fragment);
    if (variant->kind == CAPTURE_PROGRAM) {
        glTransformFeedbackVaryings(program, KILN_COUNT_OF(captured), captured,
                                    GL_INTERLEAVED_ATTRIBS);
    }
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        report_refusal(ctx, program);
        glDeleteProgram(program);
        return 0;
    }
    assign_units(program, variant);
    return program;
}

GLuint kiln_render_program(kiln_renderer *renderer, const render_variant *variant)
{
    uint32_t *index =
        kiln_table_at_copy(&renderer->arena, &renderer->programs_by_variant, KILN_KEY_OF(*variant));
    if (!index || !KILN_RESERVE(&renderer->arena, &renderer->programs, 1)) {
        return 0;
    }
    if (*index == KILN_NONE) {
        GLuint program = build(renderer->ctx, variant);
        if (!program) {
            return 0;
        }
        *index = (uint32_t)renderer->programs.count;
        renderer->programs.items[renderer->programs.count++] = program;
    }
    return renderer->programs.items[*index];
}
