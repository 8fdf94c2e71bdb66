#include "render/renderer.h"

#include "render/framing.h"
#include "scene/hierarchy.h"

#include "anim/pose.h"
#include "scene/runtime.h"

static const double FIELD_OF_VIEW = 30; /* degrees, across the picture's shorter side */
static const double FILL = 0.9;

enum { RING_COUNT = 32, RING_CORNERS = 24 };

typedef struct framer {
    kiln_vec3 up;
    double min[3], max[3];
    kiln_vec3 centre;
    double radius;

    kiln_matrix to_camera;
    double slopes[2];         /* of the picture's edges */
    double reaches[2][2];     /* by axis and side: how far out the planes through them lie */
    double rings[RING_COUNT]; /* for a spin: the radius about the axis, by height */
} framer;

typedef void point_visitor(framer *f, kiln_vec3 point);

const float kiln_default_background[4] = {0.29F, 0.314F, 0.353F, 1};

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

double kiln_time_of_frame(const kiln_shot *shot, uint32_t frame)
{
    double time = frame * shot->step;
    return shot->start + (shot->period > 0 ? fmod(time + 1e-9, shot->period) : time);
}

static bool visit_points(kiln_context *ctx, kiln_pose *pose, const kiln_shot *shot, framer *f,
                         point_visitor *visit)
{
    const kiln_scene *scene = pose->scene;
    const bool *hidden = kiln_hidden_nodes(&ctx->scratch, scene);
    KILN_LIST(float) points = {0};
    bool ok = hidden != NULL;
    for (uint32_t frame = 0; ok && frame < (shot->step > 0 ? shot->frame_count : 1); frame++) {
        kiln_pose_sample(pose, shot->clip, kiln_time_of_frame(shot, frame));
        for (uint32_t n = 0; ok && n < scene->node_count; n++) {
            size_t count = scene->nodes[n].mesh == KILN_NONE || hidden[n] ||
                                   kiln_is_sky_box(scene, scene->nodes[n].mesh)
                               ? 0
                               : 3 * (size_t)scene->meshes[scene->nodes[n].mesh].vertex_count;
            ok = !count || (KILN_RESERVE(&ctx->scratch, &points, count) &&
                            kiln_pose_vertices(pose, n, points.items, NULL) &&
                            kiln_check_placed(ctx, &scene->nodes[n], points.items, count));
            for (size_t i = 0; ok && i < count; i += 3) {
                visit(f, kiln_vec3_of_floats(points.items + i));
            }
        }
    }
    KILN_RELEASE_LIST(&ctx->scratch, &points);
    return ok;
}

static void extend_box(framer *f, kiln_vec3 point)
{
    double parts[3];
    kiln_vec3_store(point, parts);
    for (size_t i = 0; i < 3; i++) {
        f->min[i] = parts[i] < f->min[i] ? parts[i] : f->min[i];
        f->max[i] = parts[i] > f->max[i] ? parts[i] : f->max[i];
    }
}

static void extend_reaches(framer *f, kiln_vec3 point)
{
    kiln_vec3 local = kiln_transform_vector(&f->to_camera, kiln_subtract(point, f->centre));
    for (size_t i = 0; i < 4; i++) {
        double reach = (i / 2 ? local.y : local.x) * (i % 2 ? -1 : 1) + f->slopes[i / 2] * local.z;
        f->reaches[i / 2][i % 2] =
            reach > f->reaches[i / 2][i % 2] ? reach : f->reaches[i / 2][i % 2];
    }
}

static void extend_rings(framer *f, kiln_vec3 point)
{
    point = kiln_subtract(point, f->centre);
    double height = kiln_dot(point, f->up);
    double *ring =
        &f->rings[(size_t)kiln_clamp((height / f->radius + 1) / 2 * RING_COUNT, 0, RING_COUNT - 1)];
    *ring = fmax(*ring, fmax(kiln_length(kiln_subtract(point, kiln_scaled(f->up, height))),
                             1e-9 * f->radius));
}

/* What spins sweeps out a stack of discs. */
static void reach_around_rings(framer *f)
{
    kiln_vec3 sideways = kiln_perpendicular(f->up);
    for (size_t ring = 0; ring < RING_COUNT; ring++) {
        for (size_t i = 0; f->rings[ring] > 0 && i < 2 * (size_t)RING_CORNERS; i++) {
            double height = (2 * (double)(ring + i % 2) / RING_COUNT - 1) * f->radius;
            kiln_vec3 out = kiln_quat_rotate(
                kiln_quat_from_axis_angle(f->up, KILN_PI * (double)i / RING_CORNERS), sideways);
            extend_reaches(f, kiln_add(f->centre, kiln_add(kiln_scaled(f->up, height),
                                                           kiln_scaled(out, f->rings[ring]))));
        }
    }
}

/* The camera turns the other direction than the model is to. A flat model is local from higher up.
 */
static kiln_matrix direction_of(const framer *f, const kiln_shot *shot)
{
    bool is_flat = f->max[1] - f->min[1] < 0.3 * f->radius;
    const double three_quarter[] = {is_flat ? 40 : 17, -30, 0};
    const double *degrees = shot->rotation ? shot->rotation : three_quarter;
    kiln_transform camera = kiln_transform_identity();
    kiln_quat rotation = kiln_quat_multiply(
        kiln_quat_from_axis_angle((kiln_vec3){1, 0, 0}, kiln_radians(degrees[0])),
        kiln_quat_from_axis_angle((kiln_vec3){0, 1, 0}, kiln_radians(degrees[1])));
    kiln_quat_store(
        kiln_quat_inverse(kiln_quat_multiply(
            kiln_quat_from_axis_angle((kiln_vec3){0, 0, 1}, kiln_radians(degrees[2])), rotation)),
        camera.rotation);
    return kiln_matrix_of_transform(&camera);
}

/* The camera is where the four planes through the picture's edges just touch the model. */
static void place_camera(const framer *f, const kiln_shot *shot, kiln_render_view *view)
{
    kiln_vec3 eye = {(f->reaches[0][0] - f->reaches[0][1]) / 2,
                     (f->reaches[1][0] - f->reaches[1][1]) / 2, 0};
    for (size_t axis = 0; axis < 2; axis++) {
        eye.z = fmax(eye.z, (f->reaches[axis][0] + f->reaches[axis][1]) / (2 * f->slopes[axis]));
    }
    eye.z = fmax(eye.z, 1.1 * f->radius);
    kiln_vec3_store(kiln_add(f->centre, kiln_transform_vector(&view->camera_to_world, eye)),
                    view->camera_to_world.m + 12);
    view->camera = (kiln_camera){
        .vertical_fov = (float)(2 * atan(f->slopes[1] / FILL / shot->zoom)),
        .near_plane = (float)(0.9 * (eye.z - f->radius)),
        .far_plane = (float)(1.1 * (eye.z + f->radius)),
    };
}

bool kiln_frame_shot(kiln_context *ctx, kiln_pose *pose, const kiln_shot *shot,
                     kiln_render_view *view)
{
    framer f = {.up = {0, 1, 0},
                .min = {INFINITY, INFINITY, INFINITY},
                .max = {-INFINITY, -INFINITY, -INFINITY},
                .reaches = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}};
    if (shot->camera != KILN_NONE && !shot->spins && kiln_runtime_of(pose->scene)) {
        return true;
    }
    if (!visit_points(ctx, pose, shot, &f, extend_box)) {
        return false;
    }
    if (f.min[0] > f.max[0]) {
        return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                         "has no visible mesh and no skeleton, so there is nothing to show");
    }
    f.radius = kiln_length(kiln_subtract(kiln_vec3_of(f.max), kiln_vec3_of(f.min))) / 2;
    view->radius = f.radius = f.radius > 0 ? f.radius : 1;
    view->centre = f.centre = kiln_scaled(kiln_add(kiln_vec3_of(f.min), kiln_vec3_of(f.max)), 0.5);
    if (shot->camera != KILN_NONE) {
        return true;
    }
    view->camera_to_world = direction_of(&f, shot);
    f.to_camera = kiln_matrix_inverse(&view->camera_to_world);
    for (size_t axis = 0; axis < 2; axis++) {
        f.slopes[axis] = FILL * tan(kiln_radians(FIELD_OF_VIEW) / 2) * view->size[axis] /
                         fmin(view->size[0], view->size[1]);
    }
    if (!visit_points(ctx, pose, shot, &f, shot->spins ? extend_rings : extend_reaches)) {
        return false;
    }
    reach_around_rings(&f);
    place_camera(&f, shot, view);
    if (kiln_runtime_of(pose->scene)) {
        view->camera.far_plane *= 1e6F; /* for a sky box, and for what shaders move */
        view->camera.near_plane /= 10;
    }
    return true;
}

static const kiln_mover *overkill_mover_of(const kiln_scene *scene, uint32_t camera)
{
    const kiln_runtime *runtime = kiln_runtime_of(scene);
    for (size_t i = 0; runtime && i < runtime->viewpoints.count; i++) {
        kiln_viewpoint each = runtime->viewpoints.items[i];
        if (each.node == camera && each.mover != KILN_NONE) {
            return &runtime->movers.items[each.mover];
        }
    }
    return NULL;
}

/* A model's far plane closes in on it, which makes the most of the depth buffer. Overkill's cameras
 * take on their parents' scale. */
static void look_through(const kiln_pose *pose, const kiln_shot *shot, kiln_render_view *view)
{
    const kiln_matrix *world = &pose->world[shot->camera];
    const kiln_mover *mover = overkill_mover_of(pose->scene, shot->camera);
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
    *camera = pose->scene->cameras[pose->scene->nodes[shot->camera].camera];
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
