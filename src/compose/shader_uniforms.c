/* Finding the uniforms that a shader leaves to its material. */
#include "base/numbers.h"
#include "compose/material_library.h"
#include "compose/outline.h"

/* The renderer sets these, or the material's other keys do. */
static const char GIVEN[] = "time resolution ambient_level shadow_texel base_color tiles mainTex "
                            "map_ambient skyTexture bumpTex";

typedef struct uniform_list {
    kiln_declared_uniform *items;
    size_t count, capacity;
} uniform_list;

static void add_uniform(uniform_list *list, kiln_span name, kiln_declared_uniform uniform,
                        kiln_span initialiser)
{
    bool is_wanted = name.size && name.size < sizeof uniform.name && !kiln_span_find(name, "[") &&
                     !kiln_is_among(name, GIVEN);
    for (size_t i = 0; i < list->count; i++) {
        is_wanted &= !kiln_span_is(name, list->items[i].name);
    }
    if (!is_wanted || list->count == list->capacity) {
        return;
    }
    if (kiln_span_find(initialiser, "(")) {
        kiln_take_until(&initialiser, '(');
        initialiser = kiln_take_until(&initialiser, ')');
    }
    for (size_t i = 0; i < uniform.width; i++) {
        const kiln_span word = kiln_span_trim(kiln_take_until(&initialiser, ','));
        uniform.initial[i] = word.size ? kiln_span_is(word, "true") : uniform.initial[0];
        kiln_parse_double(word.data, kiln_span_end(word), &uniform.initial[i], &(bool){false});
    }
    memcpy(uniform.name, name.data, name.size);
    list->items[list->count++] = uniform;
}

/* Takes "name = value" up to a comma that is outside parentheses. */
static kiln_span take_declarator(kiln_span *rest)
{
    size_t size = 0;
    for (int depth = 0; size < rest->size && (depth || rest->data[size] != ','); size++) {
        depth += (rest->data[size] == '(') - (rest->data[size] == ')');
    }
    const kiln_span declarator = {rest->data, size};
    *rest = kiln_span_from(*rest, size + (size < rest->size));
    return declarator;
}

static void read_line(uniform_list *list, kiln_span line)
{
    static const char *const types[] = {"sampler2D", "float int bool", "vec2", "vec3", "vec4"};
    line = kiln_take_until(&line, ';');
    if (!kiln_span_is(kiln_take_word(&line), "uniform")) {
        return;
    }
    const kiln_span type = kiln_take_word(&line);
    kiln_declared_uniform uniform = {.is_flag = kiln_span_is(type, "bool"),
                                     .is_integer = kiln_span_is(type, "int")};
    for (; uniform.width < KILN_COUNT_OF(types); uniform.width++) {
        while (kiln_is_among(type, types[uniform.width]) && line.size) {
            kiln_span declarator = take_declarator(&line);
            const kiln_span name = kiln_span_trim(kiln_take_until(&declarator, '='));
            add_uniform(list, name, uniform, declarator);
        }
    }
}

size_t kiln_list_uniforms(const kiln_shader *shader, kiln_declared_uniform *out, size_t capacity)
{
    uniform_list list = {out, 0, capacity};
    for (kiln_span names = kiln_span_of(kiln_built_in_uniforms(shader->built_in)); names.size;) {
        const kiln_span name = kiln_take_word(&names);
        add_uniform(&list, name, (kiln_declared_uniform){.width = !kiln_span_is(name, "specTex")},
                    kiln_span_of("1"));
    }
    for (size_t stage = 0; stage < KILN_STAGE_COUNT; stage++) {
        for (kiln_span code = kiln_span_of(shader->stages[stage] ? shader->stages[stage] : "");
             code.size;) {
            read_line(&list, kiln_take_line(&code));
        }
    }
    return list.count;
}
