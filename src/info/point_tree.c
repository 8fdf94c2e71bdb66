#include "info/point_tree.h"

#include <stdlib.h>
#include <string.h>

enum { LEAF_SIZE = 8, MORTON_BITS = 10, MAX_DEPTH = 64 };

void kiln_extend_by_points(const float *points, size_t count, const kiln_matrix *matrix,
                           kiln_aabb *bounds)
{
    kiln_aabb box = *bounds;
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 point = kiln_transform_point(matrix, kiln_vec3_of_floats(points + 3 * i));
        box.min = (kiln_vec3){point.x < box.min.x ? point.x : box.min.x,
                              point.y < box.min.y ? point.y : box.min.y,
                              point.z < box.min.z ? point.z : box.min.z};
        box.max = (kiln_vec3){point.x > box.max.x ? point.x : box.max.x,
                              point.y > box.max.y ? point.y : box.max.y,
                              point.z > box.max.z ? point.z : box.max.z};
    }
    *bounds = box;
}

static kiln_aabb box_of(const float *points, size_t count)
{
    const kiln_matrix identity = kiln_matrix_identity();
    kiln_aabb box = kiln_aabb_empty();
    kiln_extend_by_points(points, count, &identity, &box);
    return box;
}

static uint64_t morton_code(const float point[3], kiln_aabb box)
{
    double cells_per_unit = ((1 << MORTON_BITS) - 1) / (2 * kiln_aabb_radius(box));
    double cell[3];
    kiln_vec3_store(kiln_scaled(kiln_subtract(kiln_vec3_of_floats(point), box.min), cells_per_unit),
                    cell);
    uint64_t code = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t bits = (uint64_t)kiln_clamp(cell[axis], 0, (1 << MORTON_BITS) - 1);
        for (size_t bit = 0; bit < MORTON_BITS; bit++) {
            code |= (bits >> bit & 1) << (3 * bit + axis);
        }
    }
    return code;
}

static int ascending(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static float *sort_points(kiln_arena *arena, const float *points, size_t count)
{
    uint64_t *order = kiln_alloc(arena, count, sizeof *order);
    float *sorted = kiln_alloc(arena, count, sizeof(float[3]));
    if (!order || !sorted) {
        return NULL;
    }
    kiln_aabb box = box_of(points, count);
    for (size_t i = 0; i < count; i++) {
        order[i] = morton_code(points + 3 * i, box) << 32 | i;
    }
    qsort(order, count, sizeof *order, ascending);
    for (size_t i = 0; i < count; i++) {
        memcpy(sorted + 3 * i, points + 3 * (order[i] & UINT32_MAX), sizeof(float[3]));
    }
    kiln_release(arena, order, count * sizeof *order);
    return sorted;
}

/* Returns the count of a leaf's points, which is 0 for the leaves that pad the tree. */
static size_t leaf_points(const kiln_point_tree *tree, size_t box, const float **points)
{
    size_t first = (box - tree->first_leaf) * LEAF_SIZE;
    size_t left = first < tree->point_count ? tree->point_count - first : 0;
    *points = left ? tree->points + 3 * first : tree->points;
    return left < LEAF_SIZE ? left : LEAF_SIZE;
}

bool kiln_build_point_tree(kiln_arena *arena, const float *points, size_t count,
                           kiln_point_tree *out)
{
    *out = (kiln_point_tree){sort_points(arena, points, count), count, NULL, 1};
    while (out->first_leaf * LEAF_SIZE < count) {
        out->first_leaf *= 2;
    }
    out->boxes = kiln_alloc(arena, 2 * out->first_leaf, sizeof *out->boxes);
    if (!out->points || !out->boxes) {
        return false;
    }
    for (size_t box = 2 * out->first_leaf - 1; box >= out->first_leaf; box--) {
        size_t leaf_count = leaf_points(out, box, &points);
        out->boxes[box] = box_of(points, leaf_count);
    }
    for (size_t box = out->first_leaf - 1; box > 0; box--) {
        out->boxes[box] = kiln_aabb_union(out->boxes[2 * box], out->boxes[2 * box + 1]);
    }
    return true;
}

/* The largest value that a row of the matrix, times `sign`, takes in a box. It adds in the order of
 * kiln_transform_point(), so rounding cannot make it smaller than that of a point in the box. */
static double reach(const kiln_aabb *box, const double *row, double sign)
{
    if (box->min.x > box->max.x) {
        return -INFINITY;
    }
    return sign * (row[0] * (sign * row[0] > 0 ? box->max.x : box->min.x) +
                   row[4] * (sign * row[4] > 0 ? box->max.y : box->min.y) +
                   row[8] * (sign * row[8] > 0 ? box->max.z : box->min.z) + row[12]);
}

/* Extends one face of the bounds, by a search that takes the more promising child first. */
static size_t extend_face(const kiln_point_tree *tree, const kiln_matrix *matrix, size_t axis,
                          double sign, kiln_aabb *bounds)
{
    const double *row = matrix->m + axis;
    size_t stack[MAX_DEPTH] = {1};
    size_t work = 0;
    for (size_t depth = 1; depth; work++) {
        size_t box = stack[--depth];
        double face[3];
        kiln_vec3_store(sign > 0 ? bounds->max : bounds->min, face);
        if (!(reach(&tree->boxes[box], row, sign) > sign * face[axis])) {
            continue;
        }
        if (box >= tree->first_leaf) {
            const float *points = NULL;
            size_t count = leaf_points(tree, box, &points);
            kiln_extend_by_points(points, count, matrix, bounds);
            work += count;
            continue;
        }
        bool prefers_second =
            reach(&tree->boxes[2 * box + 1], row, sign) > reach(&tree->boxes[2 * box], row, sign);
        stack[depth++] = 2 * box + !prefers_second;
        stack[depth++] = 2 * box + prefers_second;
        work += 2;
    }
    return work;
}

size_t kiln_extend_by_point_tree(const kiln_point_tree *tree, const kiln_matrix *matrix,
                                 kiln_aabb *bounds)
{
    size_t work = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        work += extend_face(tree, matrix, axis, -1, bounds);
        work += extend_face(tree, matrix, axis, 1, bounds);
    }
    return work;
}
