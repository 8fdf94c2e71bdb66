#include "vector/camera.h"

static const double FILLED_FRACTION = 0.9;

/* Keeps the arithmetic finite, whatever the model's size and the options. */
static const double MAX_OFFSET = 1e9;

kiln_matrix kiln_frame_rotation(const kiln_vector_camera *camera, uint32_t frame)
{
    const kiln_draw_opts *opts = camera->opts;
    if (camera->is_fixed) {
        return camera->rotation;
    }
    double spin = 360.0 * frame / opts->frames;
    kiln_quat yaw =
        kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0}, kiln_radians(opts->rotation[1] + spin));
    kiln_quat pitch =
        kiln_quat_from_axis_angle((kiln_vec3){1, 0, 0}, kiln_radians(opts->rotation[0]));
    kiln_quat roll =
        kiln_quat_from_axis_angle((kiln_vec3){0, 0, 1}, kiln_radians(opts->rotation[2]));
    kiln_transform transform = kiln_transform_identity();
    kiln_quat_store(kiln_quat_multiply(roll, kiln_quat_multiply(pitch, yaw)), transform.rotation);
    return kiln_matrix_of_transform(&transform);
}

static kiln_vec3 rotated_vertex(const kiln_vector_model *model, const kiln_matrix *rotation,
                                size_t vertex)
{
    kiln_vec3 offset = kiln_subtract(kiln_model_position(model, vertex), model->centre);
    return kiln_transform_vector(rotation, kiln_scaled(offset, 1 / model->radius));
}

kiln_vector_camera kiln_frame_model(const kiln_vector_model *model, const kiln_draw_opts *opts)
{
    double distance = fmax(1 / sin(kiln_radians(opts->field_of_view) / 2), 1 + 2 * KILN_NEAR_PLANE);
    kiln_vector_camera camera = {.opts = opts, .distance = distance, .scale = 1};
    kiln_point low = {INFINITY, INFINITY};
    kiln_point high = {-INFINITY, -INFINITY};
    for (uint32_t frame = 0; frame < opts->frames; frame++) {
        kiln_matrix rotation = kiln_frame_rotation(&camera, frame);
        for (size_t v = 0; v < model->vertex_count; v++) {
            if (model->is_used[v] &&
                kiln_aabb_contains(model->subject, kiln_model_position(model, v))) {
                kiln_vec3 point = rotated_vertex(model, &rotation, v);
                point.z -= distance;
                point = kiln_project(&camera, point);
                low = (kiln_point){fmin(low.x, point.x), fmin(low.y, point.y)};
                high = (kiln_point){fmax(high.x, point.x), fmax(high.y, point.y)};
            }
        }
    }
    double extent = fmax((high.x - low.x) / opts->size[0], (high.y - low.y) / opts->size[1]);
    camera.scale = opts->zoom * FILLED_FRACTION / fmax(extent, 1e-9);
    camera.origin = (kiln_point){(opts->size[0] - camera.scale * (low.x + high.x)) / 2,
                                 (opts->size[1] - camera.scale * (low.y + high.y)) / 2};
    return camera;
}

kiln_vector_camera kiln_use_camera(const kiln_vector_model *model, kiln_draw_opts *opts,
                                   const kiln_camera *lens, const kiln_matrix *world)
{
    kiln_transform placed;
    kiln_transform inverse = kiln_transform_identity();
    kiln_matrix_decompose(world, &placed);
    kiln_quat_store(kiln_quat_inverse(kiln_quat_of(placed.rotation)), inverse.rotation);
    kiln_vector_camera camera = {opts, .origin = {opts->size[0] / 2.0, opts->size[1] / 2.0},
                                 .is_fixed = true, .rotation = kiln_matrix_of_transform(&inverse)};

    /* The model's centre in eye space, as a distance along the view axis and an offset from there.
     */
    kiln_vec3 centre = kiln_transform_vector(
        &camera.rotation, kiln_subtract(model->centre, kiln_vec3_of(placed.translation)));
    camera.distance = kiln_clamp(-centre.z / model->radius, 1, MAX_OFFSET);
    centre.z += camera.distance * model->radius;
    kiln_vec3_store(centre, opts->position);
    opts->orthographic = lens->orthographic;
    double half_height = lens->orthographic ? lens->half_height / model->radius
                                            : camera.distance * tan(lens->vertical_fov / 2.0);
    camera.scale = opts->zoom * opts->size[1] / 2 / fmax(half_height, 1e-9);
    return camera;
}

kiln_vec3 *kiln_eye_positions(kiln_arena *arena, const kiln_vector_model *model,
                              const kiln_vector_camera *camera, const kiln_matrix *rotation)
{
    double move[3];
    for (size_t axis = 0; axis < 3; axis++) {
        double radii = camera->opts->position[axis] / model->radius;
        move[axis] = kiln_clamp(radii, -MAX_OFFSET, MAX_OFFSET);
    }
    move[2] = (camera->opts->orthographic ? 0 : move[2]) - camera->distance;
    kiln_vec3 *positions = kiln_alloc(arena, model->vertex_count, sizeof *positions);
    for (size_t v = 0; positions && v < model->vertex_count; v++) {
        positions[v] = kiln_add(rotated_vertex(model, rotation, v), kiln_vec3_of(move));
    }
    return positions;
}
