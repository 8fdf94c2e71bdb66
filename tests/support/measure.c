#include "support/measure.h"

#include "support/scenes.h"

#include <math.h>

static void release_pose(void *pose)
{
    kiln_pose_free(pose);
}

kiln_pose *pose_at(const kiln_scene *scene, uint32_t clip, double seconds)
{
    assert_true(clip == KILN_NONE || clip < scene->clip_count);
    kiln_pose *pose = keep(kiln_pose_create(scene), release_pose);
    kiln_pose_sample(pose, clip, seconds);
    return pose;
}

const float *posed_positions(const kiln_pose *pose, uint32_t node)
{
    assert_int_not_equal(pose->scene->nodes[node].mesh, KILN_NONE);
    const kiln_mesh *mesh = &pose->scene->meshes[pose->scene->nodes[node].mesh];
    float *positions = allocate(mesh->vertex_count, 3 * sizeof *positions);
    assert_true(kiln_pose_vertices(pose, node, positions, NULL));
    return positions;
}

const double *world_at(const kiln_scene *scene, const char *name, double seconds)
{
    return pose_at(scene, scene->clip_count ? 0 : KILN_NONE, seconds)
        ->world[node_named(scene, name)]
        .m;
}

const double *world_at_rest(const kiln_scene *scene, const char *name)
{
    return pose_at(scene, KILN_NONE, 0)->world[node_named(scene, name)].m;
}

const float *rest_positions(const kiln_scene *scene)
{
    return posed_positions(pose_at(scene, KILN_NONE, 0), node_named(scene, "n"));
}

static bool mirrors(const double m[16])
{
    return m[0] * (m[5] * m[10] - m[6] * m[9]) - m[4] * (m[1] * m[10] - m[2] * m[9]) +
               m[8] * (m[1] * m[6] - m[2] * m[5]) <
           0;
}

static void place_triangle(placed_triangle *triangle, const float *positions, bool is_mirrored)
{
    double(*p)[3] = triangle->corners;
    for (size_t i = 0; i < 9; i++) {
        p[i / 3][i % 3] = positions[3 * (size_t)triangle->vertices[i / 3] + i % 3];
    }
    double *normal = triangle->normal;
    for (size_t i = 0; i < 3; i++) {
        size_t j = (i + 1) % 3;
        size_t k = (i + 2) % 3;
        normal[i] =
            (p[1][j] - p[0][j]) * (p[2][k] - p[0][k]) - (p[1][k] - p[0][k]) * (p[2][j] - p[0][j]);
    }
    double length = hypot(hypot(normal[0], normal[1]), normal[2]);
    triangle->area = length / 2;
    for (size_t i = 0; length > 0 && i < 3; i++) {
        normal[i] /= is_mirrored ? -length : length;
    }
}

static void add_node(shape *whole, const kiln_pose *pose, uint32_t index)
{
    const kiln_scene *scene = pose->scene;
    const kiln_mesh *mesh = &scene->meshes[scene->nodes[index].mesh];
    const float *positions = posed_positions(pose, index);
    bool is_mirrored = scene->nodes[index].skin == KILN_NONE && mirrors(pose->world[index].m);
    for (uint32_t p = 0; p < mesh->primitive_count; p++) {
        const kiln_primitive *part = &mesh->primitives[p];
        for (uint32_t i = 0; part->topology == KILN_TRIANGLES && i < part->index_count; i += 3) {
            placed_triangle *triangle = &whole->triangles[whole->count++];
            triangle->mesh = mesh;
            triangle->vertices = mesh->indices + part->first_index + i;
            triangle->material =
                part->material == KILN_NONE ? NULL : &scene->materials[part->material];
            place_triangle(triangle, positions, is_mirrored);
            whole->area += triangle->area;
            for (size_t k = 0; k < 9; k++) {
                double value = triangle->corners[k / 3][k % 3];
                assert_true(isfinite(value));
                whole->bounds[k % 3] = fmin(whole->bounds[k % 3], value);
                whole->bounds[3 + k % 3] = fmax(whole->bounds[3 + k % 3], value);
            }
        }
    }
}

shape shape_at(const kiln_scene *scene, uint32_t clip, double seconds)
{
    const kiln_pose *pose = pose_at(scene, clip, seconds);
    size_t room = 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        uint32_t mesh = scene->nodes[i].mesh;
        room += mesh == KILN_NONE ? 0 : scene->meshes[mesh].index_count / 3;
    }
    shape whole = {.triangles = allocate(room, sizeof *whole.triangles),
                   .bounds = {INFINITY, INFINITY, INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].mesh != KILN_NONE) {
            add_node(&whole, pose, i);
        }
    }
    return whole;
}

shape shape_at_rest(const kiln_scene *scene)
{
    return shape_at(scene, KILN_NONE, 0);
}

const placed_triangle *triangle_over(shape whole, double x, double y)
{
    for (size_t t = 0; t < whole.count; t++) {
        size_t left_turns = 0;
        size_t right_turns = 0;
        for (size_t i = 0; i < 3; i++) {
            const double *a = whole.triangles[t].corners[i];
            const double *b = whole.triangles[t].corners[(i + 1) % 3];
            double turn = (b[0] - a[0]) * (y - a[1]) - (b[1] - a[1]) * (x - a[0]);
            left_turns += turn > 0;
            right_turns += turn < 0;
        }
        if (!left_turns != !right_turns) {
            return &whole.triangles[t];
        }
    }
    fail_with("no triangle covers (%g, %g)", x, y);
}

size_t vertex_at(const kiln_mesh *mesh, double x, double y, double z)
{
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const float *p = mesh->positions + 3 * v;
        if (fabs(p[0] - x) + fabs(p[1] - y) + fabs(p[2] - z) < USUAL_TOLERANCE) {
            return v;
        }
    }
    fail_with("\"%s\" has no vertex at (%g, %g, %g)", mesh->name, x, y, z);
}

void expect_facing_at(source_line where, shape whole, const double normal[3])
{
    if (!whole.count) {
        fail_at(where, "there is no triangle");
    }
    for (size_t i = 0; i < whole.count; i++) {
        expect_doubles_at(where, text_of("the front of triangle %zu", i), whole.triangles[i].normal,
                          normal, 3);
    }
}
