/* Shader programs, each variant compiled when it is first needed. */
#include "render/renderer.h"
#include "shader_sources.h"

static const char *const VARIANT_NAMES[] = {
    "BASE_MAP",      "OPACITY_MAP",  "METALLIC_MAP", "ROUGHNESS_MAP", "NORMAL_MAP",
    "OCCLUSION_MAP", "EMISSIVE_MAP", "NORMALS",      "SKIN",          "MORPHS",
    "ALPHA_TEST",    "UNLIT",        "SHADOWS",      "CAPTURE",
};

static void attach(GLuint program, GLenum stage, const char *defines, const char *shared,
                   const char *own)
{
    const char *parts[] = {"#version 330 core\n", defines, shared, own};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, KILN_COUNT_OF(parts), parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void assign_units(GLuint program)
{
    static const char *const others[] = {"shadow_map", "pose", "influences", "deltas"};
    GLint units[RENDER_MAP_COUNT];
    for (GLint i = 0; i < RENDER_MAP_COUNT; i++) {
        units[i] = i;
    }
    glUseProgram(program);
    glUniform1iv(glGetUniformLocation(program, "maps"), RENDER_MAP_COUNT, units);
    for (size_t i = 0; i < KILN_COUNT_OF(others); i++) {
        glUniform1i(glGetUniformLocation(program, others[i]), SHADOW_UNIT + (GLint)i);
    }
}

GLuint kiln_render_program(kiln_renderer *renderer, uint32_t variant)
{
    uint32_t *index =
        kiln_table_at_copy(&renderer->arena, &renderer->programs_by_variant, KILN_KEY_OF(variant));
    if (!index || !KILN_RESERVE(&renderer->arena, &renderer->programs, 1)) {
        return 0;
    }
    if (*index != KILN_NONE) {
        return renderer->programs.items[*index];
    }
    kiln_context *ctx = renderer->ctx;
    const char *defines = "";
    for (size_t bit = 0; defines && bit < KILN_COUNT_OF(VARIANT_NAMES); bit++) {
        defines = variant >> bit & 1 ? kiln_format_text(&ctx->scratch, "%s#define %s\n", defines,
                                                        VARIANT_NAMES[bit])
                                     : defines;
    }
    if (!defines) {
        return 0;
    }
    GLuint program = glCreateProgram();
    GLint is_linked = 0;
    if (variant == FOR_LINES) {
        attach(program, GL_VERTEX_SHADER, "", "", LINE_VERT);
        attach(program, GL_FRAGMENT_SHADER, "", "", LINE_FRAG);
    } else if (variant == FOR_SKY) {
        attach(program, GL_VERTEX_SHADER, "", "", SKY_VERT);
        attach(program, GL_FRAGMENT_SHADER, "", "", SKY_FRAG);
    } else if (variant & FOR_CAPTURE) {
        static const char *const captured[] = {"captured_position", "captured_normal"};
        attach(program, GL_VERTEX_SHADER, defines, "", MESH_VERT);
        glTransformFeedbackVaryings(program, KILN_COUNT_OF(captured), captured,
                                    GL_INTERLEAVED_ATTRIBS);
    } else {
        attach(program, GL_VERTEX_SHADER, defines, "", MESH_VERT);
        attach(program, GL_FRAGMENT_SHADER, defines, SURFACE_GLSL,
               variant & FOR_SHADOWS ? SHADOW_FRAG : SHADE_FRAG);
    }
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[400] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        glDeleteProgram(program);
        kiln_set_error(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                       "the OpenGL driver refuses a shader: %s", log);
        return 0;
    }
    assign_units(program);
    *index = (uint32_t)renderer->programs.count;
    return renderer->programs.items[renderer->programs.count++] = program;
}
