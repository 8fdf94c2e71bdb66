/* Plain lines over a picture, for grids, skeletons and wireframes. */
#include "render/renderer.h"

static void draw_lines(const kiln_lines *lines)
{
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(3 * lines->point_count * sizeof(float)),
                 lines->points, GL_STREAM_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    if (!lines->triangles) {
        glDrawArrays(GL_LINES, 0, (GLsizei)lines->point_count);
        return;
    }
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(lines->index_count * sizeof(uint32_t)),
                 lines->triangles, GL_STREAM_DRAW);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glEnable(GL_POLYGON_OFFSET_LINE);
    glPolygonOffset(-1, -1);
    glDrawElements(GL_TRIANGLES, (GLsizei)lines->index_count, GL_UNSIGNED_INT, NULL);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glDisable(GL_POLYGON_OFFSET_LINE);
}

bool kiln_render_lines(kiln_renderer *renderer, const kiln_render_view *view,
                       const kiln_lines *lines)
{
    GLuint program = kiln_render_program(renderer, &(render_variant){.kind = LINE_PROGRAM});
    if (!program) {
        return false;
    }
    float origin[3];
    float matrix[16];
    kiln_matrix camera_to_world = view->camera_to_world;
    kiln_vec3_store_floats(view->centre, origin);
    kiln_vec3_store(kiln_subtract(kiln_column(&camera_to_world, 3), kiln_vec3_of_floats(origin)),
                    camera_to_world.m + 12);
    kiln_render_project(&camera_to_world, &view->camera, kiln_render_aspect(view), matrix);
    glUseProgram(program);
    glUniformMatrix4fv(glGetUniformLocation(program, "world_to_clip"), 1, GL_FALSE, matrix);
    glUniform3fv(glGetUniformLocation(program, "origin"), 1, origin);
    glUniform4fv(glGetUniformLocation(program, "color"), 1, lines->color);
    glDisable(GL_CULL_FACE);
    glDepthFunc(lines->is_on_top ? GL_ALWAYS : GL_LESS);

    GLuint vertex_array = 0;
    GLuint buffers[2] = {0};
    glGenVertexArrays(1, &vertex_array);
    glGenBuffers(2, buffers);
    glBindVertexArray(vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    draw_lines(lines);
    glDeleteVertexArrays(1, &vertex_array);
    glDeleteBuffers(2, buffers);
    glDepthFunc(GL_LESS);
    return kiln_render_check(renderer, "draw lines");
}
