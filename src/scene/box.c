#include "scene/box.h"

#include "base/arena.h"

kiln_box kiln_empty_box(void)
{
    return (kiln_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool kiln_box_is_empty(kiln_box box)
{
    return box.min.x > box.max.x;
}

static double lower(double a, double b)
{
    return b < a ? b : a;
}

static double higher(double a, double b)
{
    return b > a ? b : a;
}

kiln_box kiln_join_boxes(kiln_box a, kiln_box b)
{
    return (kiln_box){
        {lower(a.min.x, b.min.x), lower(a.min.y, b.min.y), lower(a.min.z, b.min.z)},
        {higher(a.max.x, b.max.x), higher(a.max.y, b.max.y), higher(a.max.z, b.max.z)}};
}

kiln_vec3 kiln_box_centre(kiln_box box)
{
    kiln_vec3 centre = kiln_scaled(kiln_add(box.min, box.max), 0.5);
    return isfinite(centre.x + centre.y + centre.z) ? centre : (kiln_vec3){0};
}

double kiln_box_radius(kiln_box box)
{
    double radius = kiln_length(kiln_subtract(box.max, box.min)) / 2;
    return radius > 0 && isfinite(radius) ? radius : 1;
}

kiln_box kiln_moved_box(const kiln_matrix *matrix, kiln_box box)
{
    if (kiln_box_is_empty(box)) {
        return box;
    }
    kiln_matrix sizes;
    for (size_t i = 0; i < KILN_COUNT_OF(sizes.m); i++) {
        sizes.m[i] = fabs(matrix->m[i]);
    }
    kiln_vec3 centre = kiln_apply_to_point(matrix, kiln_box_centre(box));
    kiln_vec3 half =
        kiln_apply_to_vector(&sizes, kiln_scaled(kiln_subtract(box.max, box.min), 0.5));
    return (kiln_box){kiln_subtract(centre, half), kiln_add(centre, half)};
}

kiln_box kiln_mesh_box(const kiln_mesh *mesh)
{
    kiln_box box = kiln_empty_box();
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        kiln_vec3 point = kiln_vec3_of_floats(mesh->positions + 3 * v);
        box = kiln_join_boxes(box, (kiln_box){point, point});
    }
    return box;
}

kiln_box kiln_posed_box(const kiln_pose *pose, uint32_t node, kiln_box box)
{
    if (pose->scene->nodes[node].skin == KILN_NONE) {
        return kiln_moved_box(&pose->world[node], box);
    }
    const kiln_skin *skin = &pose->scene->skins[pose->scene->nodes[node].skin];
    kiln_box all = kiln_empty_box();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_matrix matrix =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
        all = kiln_join_boxes(all, kiln_moved_box(&matrix, box));
    }
    return all;
}
