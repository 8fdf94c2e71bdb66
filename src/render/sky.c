/* A scene's sky, behind all else. */
#include "render/frame.h"

bool kiln_render_sky(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const kiln_gpu_scene *model = frame->scene_file ? frame->scene_file->model : NULL;
    const kiln_environment *environment =
        model ? &kiln_runtime_of(model->scene)->environment : NULL;
    if (!environment || !environment->sky || view->hides_sky) {
        return true;
    }
    GLuint program = kiln_render_program(frame->renderer, FOR_SKY);
    if (!program) {
        return false;
    }
    double spread = tan(view->camera.vertical_fov / 2.0);
    const double sizes[] = {spread * kiln_render_aspect(view), spread, -1};
    float rays[9];
    for (size_t i = 0; i < 3; i++) {
        kiln_vec3_store_floats(kiln_scaled(kiln_column(&view->camera_to_world, i), sizes[i]),
                               rays + 3 * i);
    }
    glUseProgram(program);
    glUniformMatrix3fv(glGetUniformLocation(program, "rays"), 1, GL_FALSE, rays);
    glUniform3fv(glGetUniformLocation(program, "colors"), 3, environment->sky_colors[0]);
    glUniform1i(glGetUniformLocation(program, "has_panorama"), model->sky != NULL);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, model->sky ? model->sky->name : 0);
    glBindSampler(0, kiln_render_sampler(frame->renderer,
                                         &(kiln_texture){.wrap[1] = KILN_WRAP_CLAMP}, false));
    GLuint vertex_array = 0;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glDisable(GL_DEPTH_TEST);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDeleteVertexArrays(1, &vertex_array);
    return true;
}
