/* The view of one frame: through one of the file's cameras, following the model, or in a spin. */
#include "render/framing.h"

#include "scene/runtime.h"

uint32_t kiln_camera_node(const kiln_scene *scene, uint32_t number)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    if (runtime) {
        return number < runtime->viewpoints.count ? runtime->viewpoints.items[number].node
                                                  : KILN_NONE;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (scene->nodes[n].camera != KILN_NONE && number-- == 0) {
            return n;
        }
    }
    return KILN_NONE;
}

static const kiln_kinematics *camera_motion_of(const kiln_scene *scene, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    for (size_t i = 0; runtime && i < runtime->viewpoints.count; i++) {
        kiln_viewpoint each = runtime->viewpoints.items[i];
        if (each.node == camera && each.mover != KILN_NONE) {
            return &runtime->kinematics.items[each.mover];
        }
    }
    return NULL;
}

/* A model's far plane is moved in to its bounds, for depth precision. Overkill's cameras inherit
 * their parents' scale. */
static void look_through(const kiln_pose *pose, const kiln_shot *shot, kiln_render_view *view)
{
    const kiln_matrix *world = &pose->world[shot->camera];
    const kiln_kinematics *mover = camera_motion_of(pose->scene, shot->camera);
    kiln_vec3 eye = kiln_column(world, 3);
    double distance = kiln_length(kiln_subtract(eye, view->centre));
    kiln_camera *camera = &view->camera;
    view->camera_to_world =
        mover ? *world
              : kiln_matrix_look_at((kiln_vec3){0}, kiln_scaled(kiln_column(world, 2), -1),
                                    kiln_column(world, 1));
    kiln_vec3_store(eye, view->camera_to_world.m + 12);
    view->keeps_aspect = mover != NULL;
    view->local_eye = mover ? mover->position : eye;
    *camera = pose->cameras[pose->scene->nodes[shot->camera].camera];
    if (!kiln_runtime_of(pose->scene)) {
        camera->far_plane = (float)fmax(fmin(camera->far_plane, 1.1 * (distance + view->radius)),
                                        2 * camera->near_plane);
    }

    /* A picture that is narrower than the camera's own still shows all of its width. */
    double widening =
        fmax(mover ? 1 : (double)camera->aspect * view->size[1] / view->size[0], 1) / shot->zoom;
    camera->half_height *= (float)widening;
    camera->vertical_fov = (float)(2 * atan(tan(camera->vertical_fov / 2.0) * widening));
}

kiln_render_view kiln_view_of_frame(const kiln_pose *pose, const kiln_shot *shot,
                                    const kiln_render_view *first, uint32_t frame)
{
    kiln_render_view view = *first;
    if (shot->camera != KILN_NONE) {
        look_through(pose, shot, &view);
    }
    if (shot->offsets) {
        kiln_vec3 offset = shot->offsets[frame];
        kiln_vec3_store(kiln_add(kiln_column(&view.camera_to_world, 3), offset),
                        view.camera_to_world.m + 12);
        view.centre = kiln_add(view.centre, offset);
        view.ground_height += offset.y;
    }
    if (shot->spins) {
        kiln_transform orbit = kiln_transform_identity();
        kiln_quat rotation = kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0},
                                                       -2 * KILN_PI * frame / shot->frame_count);
        kiln_quat_store(rotation, orbit.rotation);
        kiln_vec3_store(kiln_subtract(view.centre, kiln_quat_rotate(rotation, view.centre)),
                        orbit.translation);
        kiln_matrix matrix = kiln_matrix_of_transform(&orbit);
        view.camera_to_world = kiln_matrix_multiply(&matrix, &view.camera_to_world);
    }
    return view;
}
