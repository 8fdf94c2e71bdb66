#include "vector/view.h"

/* In model radii. This is a few dozen times a float's rounding error. */
static const double PLANE_THICKNESS = 4e-6;

static bool misses_picture(const kiln_vector_view *view, const kiln_vec3 *points, size_t count)
{
    const uint32_t *size = view->camera->opts->size;
    unsigned shared_sides = ~0U;
    for (size_t i = 0; i < count; i++) {
        shared_sides &= (points[i].x < 0 ? 1U : 0) | (points[i].x > size[0] ? 2U : 0) |
                        (points[i].y < 0 ? 4U : 0) | (points[i].y > size[1] ? 8U : 0);
    }
    return shared_sides != 0;
}

static bool add_face(kiln_vector_view *view, uint32_t triangle, kiln_vec3 a, kiln_vec3 b,
                     kiln_vec3 c)
{
    kiln_vec3 normal = kiln_triangle_normal(a, b, c);
    bool is_front = normal.z > 0;
    kiln_face face = {.corners = {a, is_front ? b : c, is_front ? c : b},
                      .area = (float)(fabs(normal.z) / 2),
                      .triangle = triangle,
                      .is_front = is_front};
    double perimeter = 0;
    for (size_t side = 0; side < 3; side++) {
        kiln_vec3 along = kiln_subtract(face.corners[(side + 1) % 3], face.corners[side]);
        face.side_lengths[side] = (float)sqrt(along.x * along.x + along.y * along.y);
        perimeter += face.side_lengths[side];
    }
    bool is_edge_on = fabs(normal.z) <= perimeter * KILN_ON_LINE / 4;
    if (is_edge_on || misses_picture(view, face.corners, 3)) {
        return true;
    }
    face.slope = (kiln_point){-normal.x / normal.z, -normal.y / normal.z};
    return KILN_APPEND(view->arena, &view->faces, face);
}

/* Always from the visible end, so that the faces on both sides of an edge get the same point. */
static kiln_vec3 near_plane_crossing(const kiln_vector_camera *camera, kiln_vec3 visible,
                                     kiln_vec3 behind)
{
    double past = kiln_past_near_plane(camera, visible);
    double fraction = past / (past - kiln_past_near_plane(camera, behind));
    kiln_vec3 crossing = kiln_add(visible, kiln_scaled(kiln_subtract(behind, visible), fraction));
    crossing.z = -KILN_NEAR_PLANE;
    return crossing;
}

static bool add_triangle(kiln_vector_view *view, uint32_t triangle)
{
    const kiln_vector_camera *camera = view->camera;
    const uint32_t *vertices = view->model->triangles.items[triangle].vertices;
    kiln_vec3 kept[4];
    size_t count = 0;
    for (size_t i = 0; i < 3; i++) {
        kiln_vec3 from = view->eye_positions[vertices[i]];
        kiln_vec3 to = view->eye_positions[vertices[(i + 1) % 3]];
        bool is_visible = kiln_past_near_plane(camera, from) > 0;
        if (is_visible) {
            kept[count++] = kiln_project(camera, from);
        }
        if (is_visible != (kiln_past_near_plane(camera, to) > 0)) {
            kept[count++] = kiln_project(camera, near_plane_crossing(camera, is_visible ? from : to,
                                                                     is_visible ? to : from));
        }
    }
    return (count < 3 || add_face(view, triangle, kept[0], kept[1], kept[2])) &&
           (count < 4 || add_face(view, triangle, kept[0], kept[2], kept[3]));
}

bool kiln_add_stroke(kiln_vector_view *view, uint32_t from, uint32_t to, uint32_t color)
{
    const kiln_vector_camera *camera = view->camera;
    const kiln_vec3 ends[2] = {view->eye_positions[from], view->eye_positions[to]};
    kiln_stroke stroke = {.color = color, .is_dot = from == to};
    if (kiln_past_near_plane(camera, ends[0]) <= 0 && kiln_past_near_plane(camera, ends[1]) <= 0) {
        return true;
    }
    for (size_t i = 0; i < 2; i++) {
        bool is_visible = kiln_past_near_plane(camera, ends[i]) > 0;
        stroke.ends[i] = kiln_project(
            camera, is_visible ? ends[i] : near_plane_crossing(camera, ends[!i], ends[i]));
    }
    return misses_picture(view, stroke.ends, 2) || KILN_APPEND(view->arena, &view->strokes, stroke);
}

/* The mean vertex normal, or else the face normal, flipped towards the visible side. */
static kiln_vec3 shading_normal(const kiln_vector_view *view, const uint32_t vertices[3])
{
    const kiln_vec3 *at = view->eye_positions;
    kiln_vec3 flat = kiln_triangle_normal(at[vertices[0]], at[vertices[1]], at[vertices[2]]);
    bool is_front = kiln_dot(flat, kiln_towards_eye(view->camera, at[vertices[0]])) > 0;
    flat = kiln_normalized(kiln_scaled(flat, is_front ? 1 : -1), (kiln_vec3){0, 0, 1});
    kiln_vec3 sum = {0};
    for (size_t i = 0; i < 3; i++) {
        sum = kiln_add(sum, kiln_model_normal(view->model, vertices[i]));
    }
    kiln_vec3 smooth = kiln_normalized(kiln_transform_vector(&view->rotation, sum), flat);
    return kiln_scaled(smooth, kiln_dot(smooth, flat) < 0 ? -1 : 1);
}

double kiln_light_on(const kiln_vector_view *view, uint32_t triangle)
{
    const kiln_element *element = &view->model->triangles.items[triangle];
    kiln_vec3 normal = shading_normal(view, element->vertices);
    kiln_vec3 light =
        kiln_normalized(kiln_vec3_of(view->camera->opts->light), (kiln_vec3){0, 0, 1});

    /* Half-Lambert shading, so that faces that point away from the light still differ. */
    double lit = (1 + kiln_dot(normal, light)) / 2;
    return 0.12 + 0.98 * lit * lit;
}

bool kiln_start_view(kiln_arena *arena, const kiln_vector_model *model,
                     const kiln_vector_camera *camera, uint32_t frame, kiln_vector_view *out)
{
    /* Floats are coarser far from the origin. */
    double coarseness = kiln_clamp(kiln_length(model->centre) / model->radius / 8, 1, 100);
    *out = (kiln_vector_view){arena, model, camera, kiln_frame_rotation(camera, frame),
                              .thickness =
                                  KILN_ON_LINE * 2 + PLANE_THICKNESS * coarseness * camera->scale};
    out->eye_positions = kiln_eye_positions(arena, model, camera, &out->rotation);
    bool ok = out->eye_positions && KILN_RESERVE(arena, &out->faces, model->triangles.count);
    for (uint32_t i = 0; ok && i < model->triangles.count; i++) {
        ok = add_triangle(out, i);
    }
    for (size_t i = 0; ok && i < model->lines.count; i++) {
        const kiln_element *line = &model->lines.items[i];
        ok = kiln_add_stroke(out, line->vertices[0], line->vertices[1],
                             kiln_shade(&line->unshaded, 1));
    }
    return ok;
}
