#include "render/framing.h"

#include "anim/pose.h"
#include "scene/runtime.h"
#include "scene/subject.h"

static const double FIELD_OF_VIEW = 30; /* degrees, across the picture's shorter side */
static const double FILL = 0.9;

/* The camera follows a subject that travels further than this, in its own radii. */
static const double MIN_TRAVEL = 0.5;
static const double SMOOTHING_SECONDS = 0.5; /* to each side */

enum { RING_COUNT = 32, RING_CORNERS = 24, MAX_MEASURED_FRAMES = 240 };

typedef struct framer {
    kiln_context *ctx;
    kiln_pose *pose;
    const kiln_shot *shot;
    uint32_t frame_count;    /* of those in which the pose differs */
    uint32_t stride;         /* between the frames that are measured */
    double origin[3];        /* of all points here, since floats are coarse far from 0 */
    KILN_LIST(float) points; /* of one frame */
    kiln_aabb *subjects;     /* by frame */
    kiln_vec3 *path;         /* by frame: the subject's centroid, and later the camera's offset */
    kiln_aabb everything;
    kiln_aabb subject; /* over all frames, without the camera's offset */
    kiln_vec3 centre;
    double radius;

    kiln_matrix to_camera;
    double slopes[2];         /* of the picture's edges */
    double reaches[2][2];     /* by axis and side: how far out the planes through them lie */
    double rings[RING_COUNT]; /* for a spin: the radius about the vertical axis, by height */
} framer;

const float kiln_default_background[4] = {0.29F, 0.314F, 0.353F, 1};
const float kiln_studio_background[4] = {0.929F, 0.937F, 0.953F, 1};

double kiln_time_of_frame(const kiln_shot *shot, uint32_t frame)
{
    double time = frame * shot->step;
    return shot->start + (shot->period > 0 ? fmod(time + 1e-9, shot->period) : time);
}

/* Leaves out the vertices that no primitive uses, and returns how many remain. */
static size_t keep_used(const kiln_mesh *mesh, float *points, bool *is_used)
{
    size_t count = 0;
    memset(is_used, 0, mesh->vertex_count);
    for (size_t i = 0; i < mesh->index_count; i++) {
        is_used[mesh->indices[i]] = true;
    }
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        memmove(points + 3 * count, points + 3 * v, 3 * sizeof *points);
        count += is_used[v];
    }
    return count;
}

static bool is_framed(const kiln_pose *pose, uint32_t node)
{
    const uint32_t mesh = pose->scene->nodes[node].mesh;
    return mesh != KILN_NONE && !pose->hidden[node] && !kiln_is_sky_box(pose->scene, mesh);
}

static bool gather_points(framer *f, double seconds)
{
    const kiln_scene *scene = f->pose->scene;
    kiln_pose_sample(f->pose, f->shot->clip, seconds);
    f->points.count = 0;
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (!is_framed(f->pose, n) || !scene->meshes[scene->nodes[n].mesh].vertex_count) {
            continue;
        }
        const kiln_mesh *mesh = &scene->meshes[scene->nodes[n].mesh];
        const size_t count = 3 * (size_t)mesh->vertex_count;
        if (!KILN_RESERVE(&f->ctx->scratch, &f->points, count + mesh->vertex_count) ||
            !f->points.items) {
            return false;
        }
        float *points = f->points.items + f->points.count;
        if (!kiln_pose_vertices_from(f->pose, n, f->origin, points, NULL) ||
            !kiln_check_float_range(f->ctx, &scene->nodes[n], points, count)) {
            return false;
        }
        f->points.count += 3 * keep_used(mesh, points, (bool *)(points + count));
    }
    return kiln_check_cancel(f->ctx);
}

/* Returns the centroid of the points in the subject's box. */
static kiln_vec3 measure_points(framer *f, kiln_aabb *subject)
{
    kiln_vec3 sum = {0};
    double count = 0;
    kiln_aabb all = kiln_points_aabb(f->points.items, f->points.count / 3);
    f->everything = kiln_aabb_union(f->everything, all);
    *subject = f->shot->camera == KILN_NONE
                   ? kiln_subject_aabb(f->points.items, f->points.count / 3)
                   : all;
    for (size_t i = 0; f->frame_count > 1 && i < f->points.count; i += 3) {
        kiln_vec3 point = kiln_vec3_of_floats(f->points.items + i);
        if (kiln_aabb_contains(*subject, point)) {
            sum = kiln_add(sum, point);
            count++;
        }
    }
    return kiln_scaled(sum, 1 / fmax(count, 1));
}

/* A frame that is not measured has the centroid of the last one that was. */
static bool measure_frames(framer *f)
{
    for (uint32_t i = 0; i < f->frame_count; i++) {
        if (i % f->stride) {
            f->subjects[i] = kiln_aabb_empty();
            f->path[i] = f->path[i - 1];
            continue;
        }
        if (!gather_points(f, kiln_time_of_frame(f->shot, i))) {
            return false;
        }
        f->path[i] = measure_points(f, &f->subjects[i]);
    }
    return true;
}

static double loop_fraction(const kiln_shot *shot, uint32_t frame)
{
    return (kiln_time_of_frame(shot, frame) - shot->start) / shot->period;
}

/* Whether the subject leaves its place, by its path so far and its `drift` over one loop. */
static bool travels(const framer *f, kiln_vec3 drift)
{
    kiln_aabb range = kiln_aabb_empty();
    double radius = 0;
    for (uint32_t i = 0; i < f->frame_count; i += f->stride) {
        if (kiln_aabb_is_empty(f->subjects[i])) {
            return false;
        }
        range = kiln_aabb_union(range, (kiln_aabb){f->path[i], f->path[i]});
        radius = fmax(radius, kiln_aabb_radius(f->subjects[i]));
    }
    double wandering = hypot(range.max.x - range.min.x, range.max.z - range.min.z);
    return fmax(kiln_length(drift), wandering / 3) > MIN_TRAVEL * radius;
}

/* Turns the centroids into the camera's offsets. The drift over a loop is followed evenly, so the
 * last frame leads into the first. What remains is followed sideways only, and smoothed round the
 * loop, so that the camera does not sway with each step. */
static bool follow_subject(framer *f, kiln_shot *shot)
{
    const kiln_vec3 start = f->path[0];
    const uint32_t count = f->frame_count;
    kiln_vec3 drift = {0};
    bool follows = count > 1 && shot->camera == KILN_NONE && !kiln_runtime_of(f->pose->scene);
    if (follows) {
        if (!gather_points(f, shot->start + shot->period)) {
            return false;
        }
        drift = kiln_subtract(measure_points(f, &(kiln_aabb){0}), start);
        follows = f->points.count && travels(f, drift);
    }
    kiln_vec3 *offsets = kiln_alloc_zeroed(&f->ctx->scratch, count, sizeof *offsets);
    if (!offsets) {
        return false;
    }
    if (fabs(drift.y) < MIN_TRAVEL * kiln_aabb_radius(f->subjects[0])) {
        drift.y = 0;
    }
    const uint32_t reach =
        follows ? (uint32_t)fmin(SMOOTHING_SECONDS / shot->step, count / 2.0) : 0;
    for (uint32_t i = 0; follows && i < count; i++) {
        kiln_vec3 sum = {0};
        for (uint32_t k = 0; k <= 2 * reach; k++) {
            uint32_t other = (i + count - reach + k) % count;
            sum = kiln_add(
                sum, kiln_subtract(f->path[other], kiln_scaled(drift, loop_fraction(shot, other))));
        }
        offsets[i] = kiln_subtract(kiln_scaled(sum, 1 / (2.0 * reach + 1)), start);
        offsets[i].y = 0;
        offsets[i] = kiln_add(offsets[i], kiln_scaled(drift, loop_fraction(shot, i)));
    }
    f->path = offsets;
    shot->offsets = follows ? offsets : NULL;
    return true;
}

static void extend_reaches(framer *f, kiln_vec3 offset)
{
    kiln_vec3 local = kiln_transform_vector(&f->to_camera, offset);
    for (size_t i = 0; i < 4; i++) {
        double reach = (i / 2 ? local.y : local.x) * (i % 2 ? -1 : 1) + f->slopes[i / 2] * local.z;
        f->reaches[i / 2][i % 2] =
            reach > f->reaches[i / 2][i % 2] ? reach : f->reaches[i / 2][i % 2];
    }
}

static void extend_rings(framer *f, kiln_vec3 offset)
{
    double level = kiln_clamp((offset.y / f->radius + 1) / 2 * RING_COUNT, 0, RING_COUNT - 1);
    double *ring = &f->rings[(size_t)level];
    *ring = fmax(*ring, fmax(sqrt(offset.x * offset.x + offset.z * offset.z), 1e-9 * f->radius));
}

/* A spinning model sweeps out a stack of discs. */
static void reach_around_rings(framer *f)
{
    for (size_t ring = 0; ring < RING_COUNT; ring++) {
        for (size_t i = 0; f->rings[ring] > 0 && i < 2 * (size_t)RING_CORNERS; i++) {
            double height = (2 * (double)(ring + i % 2) / RING_COUNT - 1) * f->radius;
            double angle = KILN_PI * (double)i / RING_CORNERS;
            extend_reaches(
                f, (kiln_vec3){f->rings[ring] * cos(angle), height, f->rings[ring] * sin(angle)});
        }
    }
}

static bool reach_all_frames(framer *f)
{
    void (*extend)(framer *, kiln_vec3) = f->shot->spins ? extend_rings : extend_reaches;
    for (uint32_t frame = 0; frame < f->frame_count; frame += f->stride) {
        const kiln_vec3 centre = kiln_add(f->centre, f->path[frame]);
        const kiln_aabb subject = f->subjects[frame];
        if (f->frame_count > 1 && !gather_points(f, kiln_time_of_frame(f->shot, frame))) {
            return false;
        }
        size_t left_out = 0;
        for (size_t i = 0; i < f->points.count; i += 3) {
            kiln_vec3 point = kiln_vec3_of_floats(f->points.items + i);
            if (kiln_aabb_contains(subject, point)) {
                extend(f, kiln_subtract(point, centre));
            } else {
                left_out++;
            }
        }

        /* What stands on a ground plane may have no vertex at that level. */
        for (size_t i = 0; left_out && i < 4; i++) {
            kiln_vec3 corner = {i % 2 ? subject.min.x : subject.max.x, subject.min.y,
                                i / 2 ? subject.min.z : subject.max.z};
            extend(f, kiln_subtract(corner, centre));
        }
    }
    reach_around_rings(f);
    return true;
}

/* The camera's rotation is the inverse of the model's. A flat model is seen from higher up. */
static kiln_matrix direction_of(const framer *f)
{
    bool is_flat = f->subject.max.y - f->subject.min.y < 0.3 * f->radius;
    const double three_quarter[] = {is_flat ? 40 : 17, -30, 0};
    const double *degrees = f->shot->rotation ? f->shot->rotation : three_quarter;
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

/* The camera is where the four planes through the picture's edges just touch the subject. Its depth
 * range also has what was left out of the subject. */
static void place_camera(const framer *f, kiln_render_view *view)
{
    kiln_vec3 eye = {(f->reaches[0][0] - f->reaches[0][1]) / 2,
                     (f->reaches[1][0] - f->reaches[1][1]) / 2, 1.1 * f->radius};
    for (size_t axis = 0; axis < 2; axis++) {
        eye.z = fmax(eye.z, (f->reaches[axis][0] + f->reaches[axis][1]) / (2 * f->slopes[axis]));
    }
    kiln_vec3_store(kiln_add(view->centre, kiln_transform_vector(&view->camera_to_world, eye)),
                    view->camera_to_world.m + 12);
    const double whole = kiln_aabb_radius(f->everything);
    const bool has_surroundings = whole > 1.01 * f->radius;
    view->camera = (kiln_camera){
        .vertical_fov = (float)(2 * atan(f->slopes[1] / FILL / f->shot->zoom)),
        .near_plane = (float)((has_surroundings ? 0.1 : 0.9) * (eye.z - f->radius)),
        .far_plane = (float)(1.1 * (eye.z + (has_surroundings ? 2 * whole : f->radius))),
    };
    if (kiln_runtime_of(f->pose->scene)) {
        view->camera.far_plane *= 1e6F; /* for a sky box, and for what shaders move */
        view->camera.near_plane /= 10;
    }
}

static void choose_origin(framer *f)
{
    const kiln_scene *scene = f->pose->scene;
    kiln_pose_sample(f->pose, f->shot->clip, f->shot->start);
    for (uint32_t n = 0; n < scene->node_count && !kiln_runtime_of(scene); n++) {
        if (is_framed(f->pose, n)) {
            kiln_vec3 origin = kiln_aabb_centre(kiln_posed_aabb(f->pose, n, (kiln_aabb){0}));
            kiln_vec3_store(origin, f->origin);
            return;
        }
    }
}

static bool find_subject(framer *f, kiln_shot *shot, kiln_render_view *view)
{
    f->subjects = kiln_alloc(&f->ctx->scratch, f->frame_count, sizeof *f->subjects);
    f->path = kiln_alloc(&f->ctx->scratch, f->frame_count, sizeof *f->path);
    choose_origin(f);
    if (!f->subjects || !f->path || !measure_frames(f) || !follow_subject(f, shot)) {
        return false;
    }
    for (uint32_t i = 0; i < f->frame_count; i++) {
        f->subject =
            kiln_aabb_union(f->subject, (kiln_aabb){kiln_subtract(f->subjects[i].min, f->path[i]),
                                                    kiln_subtract(f->subjects[i].max, f->path[i])});
    }
    if (kiln_aabb_is_empty(f->subject)) {
        return kiln_fail(f->ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(f->ctx->name),
                         "has no visible mesh and no skeleton, so there is nothing to show");
    }
    f->centre = kiln_aabb_centre(f->subject);
    view->radius = f->radius = kiln_aabb_radius(f->subject);
    view->centre = kiln_add(f->centre, kiln_vec3_of(f->origin));
    view->ground_height = f->subject.min.y + f->origin[1];
    return true;
}

static bool frame_subject(framer *f, kiln_render_view *view)
{
    view->camera_to_world = direction_of(f);
    f->to_camera = kiln_matrix_inverse(&view->camera_to_world);
    for (size_t axis = 0; axis < 2; axis++) {
        f->slopes[axis] = FILL * tan(kiln_radians(FIELD_OF_VIEW) / 2) * view->size[axis] /
                          fmin(view->size[0], view->size[1]);
    }
    if (!reach_all_frames(f)) {
        return false;
    }
    place_camera(f, view);
    return true;
}

bool kiln_frame_shot(kiln_context *ctx, kiln_pose *pose, kiln_shot *shot, kiln_render_view *view)
{
    framer f = {.ctx = ctx,
                .pose = pose,
                .shot = shot,
                .frame_count = shot->step > 0 ? shot->frame_count : 1,
                .everything = kiln_aabb_empty(),
                .subject = kiln_aabb_empty(),
                .reaches = {{-INFINITY, -INFINITY}, {-INFINITY, -INFINITY}}};
    f.stride = (f.frame_count + MAX_MEASURED_FRAMES - 1) / MAX_MEASURED_FRAMES;
    if (shot->camera != KILN_NONE && !shot->spins && !view->has_ground &&
        kiln_runtime_of(pose->scene)) {
        return true;
    }
    bool ok =
        find_subject(&f, shot, view) && (shot->camera != KILN_NONE || frame_subject(&f, view));
    KILN_RELEASE_LIST(&ctx->scratch, &f.points);
    return ok;
}
