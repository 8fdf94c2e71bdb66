/* Drawing a scene's sky, behind everything else. */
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
    if (!kiln_render_use(frame, SKY_PROGRAM)) {
        return false;
    }
    double spread = tan(view->camera.vertical_fov / 2.0);
    const double sizes[] = {spread * kiln_render_aspect(view), spread, -1};
    float rays[9];
    for (size_t i = 0; i < 3; i++) {
        kiln_vec3_store_floats(kiln_scaled(kiln_column(&view->camera_to_world, i), sizes[i]),
                               rays + 3 * i);
    }
    glUniformMatrix3fv(kiln_render_uniform(frame, "rays"), 1, GL_FALSE, rays);
    glUniform3fv(kiln_render_uniform(frame, "colors"), 3, environment->sky_colors[0]);
    glUniform1i(kiln_render_uniform(frame, "has_panorama"), model->sky != NULL);
    const kiln_texture sampling = {.wrap[1] = KILN_WRAP_CLAMP};
    kiln_render_bind_texture(0, model->sky ? model->sky->name : 0,
                             kiln_render_sampler(frame->renderer, &sampling, false));
    kiln_render_draw_unbuffered(frame->renderer, 3);
    return true;
}
