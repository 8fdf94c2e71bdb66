#include "scene/aabb.h"

#include "base/arena.h"

kiln_aabb kiln_aabb_empty(void)
{
    return (kiln_aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool kiln_aabb_is_empty(kiln_aabb box)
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

kiln_aabb kiln_aabb_union(kiln_aabb a, kiln_aabb b)
{
    return (kiln_aabb){
        {lower(a.min.x, b.min.x), lower(a.min.y, b.min.y), lower(a.min.z, b.min.z)},
        {higher(a.max.x, b.max.x), higher(a.max.y, b.max.y), higher(a.max.z, b.max.z)}};
}

kiln_vec3 kiln_aabb_centre(kiln_aabb box)
{
    kiln_vec3 centre = kiln_scaled(kiln_add(box.min, box.max), 0.5);
    return isfinite(centre.x + centre.y + centre.z) ? centre : (kiln_vec3){0};
}

double kiln_aabb_radius(kiln_aabb box)
{
    double radius = kiln_length(kiln_subtract(box.max, box.min)) / 2;
    return radius > 0 && isfinite(radius) ? radius : 1;
}

kiln_aabb kiln_aabb_transform(const kiln_matrix *matrix, kiln_aabb box)
{
    if (kiln_aabb_is_empty(box)) {
        return box;
    }
    kiln_matrix sizes;
    for (size_t i = 0; i < KILN_COUNT_OF(sizes.m); i++) {
        sizes.m[i] = fabs(matrix->m[i]);
    }
    kiln_vec3 centre = kiln_transform_point(matrix, kiln_aabb_centre(box));
    kiln_vec3 half =
        kiln_transform_vector(&sizes, kiln_scaled(kiln_subtract(box.max, box.min), 0.5));
    return (kiln_aabb){kiln_subtract(centre, half), kiln_add(centre, half)};
}

kiln_aabb kiln_mesh_aabb(const kiln_mesh *mesh)
{
    kiln_aabb box = kiln_aabb_empty();
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        kiln_vec3 point = kiln_vec3_of_floats(mesh->positions + 3 * v);
        box = kiln_aabb_union(box, (kiln_aabb){point, point});
    }
    return box;
}

kiln_aabb kiln_posed_aabb(const kiln_pose *pose, uint32_t node, kiln_aabb box)
{
    if (pose->scene->nodes[node].skin == KILN_NONE) {
        return kiln_aabb_transform(&pose->world[node], box);
    }
    const kiln_skin *skin = &pose->scene->skins[pose->scene->nodes[node].skin];
    kiln_aabb all = kiln_aabb_empty();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        kiln_matrix matrix =
            kiln_matrix_multiply(&pose->world[skin->joints[i]], &skin->inverse_binds[i]);
        all = kiln_aabb_union(all, kiln_aabb_transform(&matrix, box));
    }
    return all;
}
