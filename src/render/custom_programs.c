/* Compiling custom shaders, and listing their attributes, blocks and uniforms. */
#include "base/numbers.h"
#include "render/renderer.h"
#include "shader_sources.h"

#include <stdio.h>
#include <stdlib.h>

static const GLenum STAGES[] = {GL_VERTEX_SHADER, GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER};

static const struct {
    const char *name;
    GLuint location;
} ATTRIBUTES[] = {{"position", RENDER_POSITION},  {"normal", RENDER_VERTEX_NORMAL},
                  {"uv", RENDER_FIRST_UV},        {"color", RENDER_COLOR},
                  {"vertex_color", RENDER_COLOR}, {"tangent", RENDER_TANGENT},
                  {"uv2", RENDER_SECOND_UV},      {"m2w", RENDER_MODEL_MATRIX}};

#define fail_shader(shader, ...)                                                                   \
    (snprintf((shader)->error, sizeof(shader)->error, __VA_ARGS__), false)

/* Drivers write "0:12(5): error: ...", "0(12) : error C1008: ..." or "ERROR: 0:12: ...". */
static void read_log(const char *log, render_shader *out)
{
    kiln_span rest = kiln_span_of(log);
    kiln_span line = kiln_take_line(&rest);
    for (kiln_span each = line; each.size || rest.size; each = kiln_take_line(&rest)) {
        if (kiln_span_find(each, "error") || kiln_span_find(each, "ERROR")) {
            line = each;
            break;
        }
    }
    line = kiln_span_from(line, kiln_span_starts(line, "ERROR: ") ? strlen("ERROR: ") : 0);
    int64_t number = 0;
    const char *after = kiln_span_starts(line, "0:") || kiln_span_starts(line, "0(")
                            ? kiln_parse_any_integer(line.data + 2, kiln_span_end(line), &number)
                            : NULL;
    if (after) {
        line = kiln_span_between(after, kiln_span_end(line));
        kiln_take_until(&line, ':');
    }
    line = kiln_span_trim(line);
    line = kiln_span_from(line, kiln_span_starts(line, "error: ") ? strlen("error: ") : 0);
    out->error_line = (uint32_t)number;
    snprintf(out->error, sizeof out->error, "%.*s", line.size ? (int)line.size : INT32_MAX,
             line.size ? line.data : "the driver refuses it, and does not say why");
}

static bool attach_stage(render_shader *out, GLenum stage, const char *start, const char *source)
{
    const char *parts[] = {start, source};
    GLuint shader = glCreateShader(stage);
    GLint is_compiled = 0;
    glShaderSource(shader, KILN_COUNT_OF(parts), parts, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[4000] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        read_log(log, out);
    }
    glAttachShader(out->program, shader);
    glDeleteShader(shader);
    return is_compiled;
}

static bool link_stages(const char *start, const char *const *sources, render_shader *out)
{
    GLint is_linked = 0;
    glDeleteProgram(out->program);
    out->program = glCreateProgram();
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        if (sources[i] && !attach_stage(out, STAGES[i], start, sources[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < KILN_COUNT_OF(ATTRIBUTES); i++) {
        glBindAttribLocation(out->program, ATTRIBUTES[i].location, ATTRIBUTES[i].name);
    }
    glLinkProgram(out->program);
    glGetProgramiv(out->program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[4000] = "";
        glGetProgramInfoLog(out->program, sizeof log, NULL, log);
        read_log(log, out);
    }
    return is_linked;
}

/* As an attribute, m2w can differ within one draw. Returns a rewritten vertex stage, or NULL. */
static const char *with_instances(kiln_arena *arena, const char *const *sources)
{
    for (size_t i = KILN_GEOMETRY_STAGE; i < KILN_STAGE_COUNT; i++) {
        if (sources[i] && strstr(sources[i], "m2w")) {
            return NULL;
        }
    }
    char *copy = kiln_span_copy(arena, kiln_span_of(sources[KILN_VERTEX_STAGE]));
    for (char *at = copy; at && (at = strstr(at, "uniform")); at++) {
        kiln_span rest = {at, strcspn(at, ";\n")};
        char *end = at + rest.size;
        kiln_take_word(&rest);
        if (*end == ';' && kiln_span_is(kiln_take_word(&rest), "mat4") &&
            kiln_span_is(kiln_span_trim(kiln_take_until(&rest, '=')), "m2w")) {
            memset(at, ' ', (size_t)(end - at));
            memcpy(at, "in mat4 m2w", sizeof "in mat4 m2w" - 1);
            return copy;
        }
    }
    return NULL;
}

static bool is_known_attribute(const char *name)
{
    bool is_known = strncmp(name, "gl_", 3) == 0;
    for (size_t i = 0; i < KILN_COUNT_OF(ATTRIBUTES); i++) {
        is_known |= strcmp(name, ATTRIBUTES[i].name) == 0;
    }
    return is_known;
}

/* OpenGL does not report which attributes have an explicit location, but rebinding one has no
 * effect. */
static bool check_attributes(render_shader *out)
{
    enum { MAX_ATTRIBUTES = 16, SPARE_LOCATION = MAX_ATTRIBUTES - 1 };
    char names[MAX_ATTRIBUTES][RENDER_NAME_SIZE] = {0};
    GLint count = 0;
    glGetProgramiv(out->program, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLuint i = 0; i < (GLuint)count && i < MAX_ATTRIBUTES; i++) {
        glGetActiveAttrib(out->program, i, RENDER_NAME_SIZE, NULL, &(GLint){0}, &(GLenum){0},
                          names[i]);
    }
    for (size_t i = 0; i < (size_t)count && i < MAX_ATTRIBUTES; i++) {
        if (is_known_attribute(names[i])) {
            continue;
        }
        GLint location = glGetAttribLocation(out->program, names[i]);
        glBindAttribLocation(out->program, SPARE_LOCATION, names[i]);
        glLinkProgram(out->program);
        if (glGetAttribLocation(out->program, names[i]) != location) {
            glGetError(); /* rebinding may have broken the link */
            return fail_shader(
                out,
                "the attribute \"%.100s\" has no location, and is not called position, "
                "normal, uv, color, vertex_color, tangent or uv2",
                names[i]);
        }
    }
    return true;
}

static void bind_blocks(render_shader *out)
{
    static const char *const names[] = {
        [MATRIX_BLOCK] = "OK_Matrices", [LIGHT_BLOCK] = "OK_Lights"};
    GLint count = 0;
    glGetProgramiv(out->program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLuint i = 0; i < (GLuint)count; i++) {
        char name[RENDER_NAME_SIZE] = "";
        glGetActiveUniformBlockName(out->program, i, sizeof name, NULL, name);
        GLuint block = 0;
        GLint size = 0;
        while (block < OTHER_BLOCKS && strcmp(name, names[block]) != 0) {
            block++;
        }
        if (block == OTHER_BLOCKS) {
            memcpy(out->other_block, name, sizeof name);
        }
        glUniformBlockBinding(out->program, i, block);
        glGetActiveUniformBlockiv(out->program, i, GL_UNIFORM_BLOCK_DATA_SIZE, &size);
        out->block_sizes[block] = size > out->block_sizes[block] ? size : out->block_sizes[block];
    }
}

static uint32_t width_of(GLenum type)
{
    static const GLenum types[] = {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4};
    for (uint32_t i = 0; i < KILN_COUNT_OF(types); i++) {
        if (type == types[i]) {
            return i + 1;
        }
    }
    return type == GL_INT || type == GL_BOOL;
}

static bool is_other_sampler(GLenum type)
{
    return (type >= GL_SAMPLER_1D && type <= GL_SAMPLER_2D_RECT_SHADOW) ||
           (type >= GL_SAMPLER_1D_ARRAY && type <= GL_SAMPLER_CUBE_SHADOW) ||
           (type >= GL_INT_SAMPLER_1D && type <= GL_UNSIGNED_INT_SAMPLER_BUFFER);
}

/* OpenGL does not report initialisers. A uniform cannot be assigned to, so any "name =" is one. */
static bool has_initialiser(const kiln_shader *shader, const char *name)
{
    const size_t length = strcspn(name, "[.");
    for (size_t i = 0; i < KILN_STAGE_COUNT; i++) {
        const char *source = shader->stages[i];
        for (const char *at = source; at && *at; at++) {
            if (at == source || !strchr(" \t\n,]", at[-1]) || strncmp(at, name, length) != 0) {
                continue;
            }
            const char *next = at + length;
            next += *next == '[' ? strcspn(next, "=;,") : strspn(next, " \t\r\n");
            if (next[0] == '=' && next[1] != '=') {
                return true;
            }
        }
    }
    return false;
}

/* Lists the uniforms that a material can set, with their initial values. */
static bool list_uniforms(const kiln_shader *shader, render_shader *out)
{
    GLint count = 0;
    GLuint map_count = 0;
    glGetProgramiv(out->program, GL_ACTIVE_UNIFORMS, &count);
    glUseProgram(out->program);
    out->uniforms = calloc((size_t)count + 1, sizeof *out->uniforms);
    for (GLuint i = 0; out->uniforms && i < (GLuint)count; i++) {
        render_uniform each = {0};
        glGetActiveUniform(out->program, i, sizeof each.name, NULL, &(GLint){0}, &each.type,
                           each.name);
        each.location = glGetUniformLocation(out->program, each.name);
        each.width = width_of(each.type);
        each.has_initialiser = has_initialiser(shader, each.name);
        if (each.type == GL_SAMPLER_2D) {
            each.unit =
                map_count < SHADOW_UNIT ? map_count : map_count + INFLUENCE_UNIT + 1 - SHADOW_UNIT;
            map_count++;
            glUniform1i(each.location, (GLint)each.unit);
        } else if (strcmp(each.name, "shadow_map") == 0) {
            glUniform1i(each.location, SHADOW_UNIT);
            continue;
        } else if (is_other_sampler(each.type)) {
            return fail_shader(out, "the map \"%s\" must be a sampler2D", each.name);
        } else if (each.width && each.location >= 0) {
            glGetUniformfv(out->program, each.location, each.values);
        } else if (each.location >= 0 &&
                   !kiln_is_among(kiln_span_of(each.name), "m2w world_to_shadow")) {
            each.is_unsettable = true;
        } else {
            continue;
        }
        out->uniforms[out->uniform_count++] = each;
    }
    return out->uniforms || fail_shader(out, "out of memory");
}

static bool compile_file(kiln_arena *arena, const kiln_shader *shader, render_shader *out)
{
    const char *const *own = shader->stages;
    const char *rewritten[] = {with_instances(arena, own), own[KILN_GEOMETRY_STAGE],
                               own[KILN_FRAGMENT_STAGE]};
    GLint input = GL_TRIANGLES;
    if (!(rewritten[0] && link_stages("", rewritten, out)) && !link_stages("", own, out)) {
        return false;
    }
    if (own[KILN_GEOMETRY_STAGE]) {
        glGetProgramiv(out->program, GL_GEOMETRY_INPUT_TYPE, &input);
        out->geometry_input = (GLenum)input + 1;
    }
    return check_attributes(out);
}

static bool compile_built_in(const kiln_shader *shader, render_shader *out)
{
    static const char *const variants[] = {
        [KILN_STANDARD_SHADER] = "STANDARD", [KILN_BASE_SHADER] = "BASE",
        [KILN_OBJ_SHADER] = "OBJ",           [KILN_SKYBOX_SHADER] = "SKYBOX",
        [KILN_SCATTER_SHADER] = "SCATTER",   [KILN_BROKEN_SHADER] = "RINGS",
        [KILN_BROKEN_MATERIAL] = "STRIPES",  [KILN_BROKEN_TEXTURE] = "CHECKS"};
    const kiln_built_in which = shader->built_in;
    char start[100];
    snprintf(start, sizeof start, "#version 330 core\n#define %s\n%s", variants[which],
             shader->quirks.dim_sun ? "#define DIM_SUN\n" : "");
    const char *sources[] = {BUILT_IN_VERT, NULL, PHONG_FRAG};
    if (which == KILN_SKYBOX_SHADER || which >= KILN_BROKEN_SHADER) {
        sources[KILN_FRAGMENT_STAGE] = UNLIT_FRAG;
    }
    return link_stages(start, sources, out);
}

void kiln_render_compile(kiln_arena *scratch, const kiln_shader *shader, render_shader *out)
{
    bool ok =
        (shader->built_in ? compile_built_in(shader, out) : compile_file(scratch, shader, out)) &&
        list_uniforms(shader, out);
    if (ok) {
        bind_blocks(out);
        out->model_matrix = glGetUniformLocation(out->program, "m2w");
    } else {
        glDeleteProgram(out->program);
        out->program = 0;
    }
}

void kiln_render_free_shader(render_shader *shader)
{
    glDeleteProgram(shader->program);
    free(shader->uniforms);
}
