/* Many small scenes side by side in one picture, since most of a run goes into starting OpenGL. */
#ifndef KILN_TESTS_RENDERING_ROW_H
#define KILN_TESTS_RENDERING_ROW_H

#include "support/rendering.h"

typedef struct rendered_row {
    const picture *cells; /* each shows -1 to 1, along -Z */
    const char *messages;
} rendered_row;

/* `settings` is the top of a scene file, and `shared` has entities for the whole row. A cell holds
 * entities in YAML's flow style, which may use the model square.obj. */
typedef struct row_plan {
    const char *const *cells; /* ends with NULL */
    const char *settings, *shared, *time;
} row_plan;

#define render_row(...) render_row_at(HERE, (row_plan){.cells = __VA_ARGS__})
rendered_row render_row_at(source_line where, row_plan plan);

uint32_t middle_of(picture image);

/* Whether it has what no ordinary test picture has: the magenta of every error pattern. */
bool shows_magenta(picture image);

#define SHADER_MATRICES                                                                            \
    "uniform mat4 m2w;\n"                                                                          \
    "layout(std140) uniform OK_Matrices { mat4 projection; mat4 view; vec4 view_position; };\n"

/* `props` is its first line. It paints the uniform base_color, which is green unless it is set. */
const char *flat_shader(const char *props);

#endif
