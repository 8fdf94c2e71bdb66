#include "world/world.h"

typedef struct ray {
    kiln_vec3 origin, direction;
    double nearest;
} ray;

/* The ray passes inside if it is on the same side of all three edges. */
static bool hits_nearer(ray *r, const float *positions, const uint32_t *triangle)
{
    kiln_vec3 corners[3];
    double sides[3];
    for (size_t i = 0; i < 3; i++) {
        corners[i] =
            kiln_subtract(kiln_vec3_of_floats(positions + 3 * (size_t)triangle[i]), r->origin);
    }
    for (size_t i = 0; i < 3; i++) {
        sides[i] = kiln_dot(r->direction, kiln_cross(corners[i], corners[(i + 1) % 3]));
    }
    double sum = sides[0] + sides[1] + sides[2];
    if (sum == 0 || sides[0] * sum < 0 || sides[1] * sum < 0 || sides[2] * sum < 0) {
        return false;
    }
    double distance = kiln_dot(corners[0], kiln_cross(corners[1], corners[2])) / sum;

    /* Of a duplicate and its original, the later one wins. */
    bool is_nearer = distance > 0 && distance <= r->nearest;
    r->nearest = is_nearer ? distance : r->nearest;
    return is_nearer;
}

static bool may_hit(const ray *r, kiln_aabb bounds)
{
    kiln_vec3 to_centre = kiln_subtract(kiln_aabb_centre(bounds), r->origin);
    kiln_vec3 unit = kiln_normalized(r->direction, r->direction);
    return !kiln_aabb_is_empty(bounds) &&
           kiln_length(kiln_cross(to_centre, unit)) <= 1.001 * kiln_aabb_radius(bounds);
}

static bool hits_node(world *self, ray *r, uint32_t node)
{
    const uint32_t index = self->scene->nodes[node].mesh;
    const kiln_mesh *mesh = &self->scene->meshes[index];
    if (!mesh->morph_count &&
        !may_hit(r, kiln_posed_aabb(self->pose, node, self->mesh_bounds[index]))) {
        return false;
    }
    kiln_arena arena = {.budget = &self->budget};
    float *positions = kiln_alloc(&arena, mesh->vertex_count, 3 * sizeof *positions);
    bool is_posed = positions && kiln_pose_vertices(self->pose, node, positions, NULL);
    bool hits = false;
    for (uint32_t p = 0; is_posed && p < mesh->primitive_count; p++) {
        const kiln_primitive *part = &mesh->primitives[p];
        for (uint32_t i = 0; part->topology == KILN_TRIANGLES && i < part->index_count; i += 3) {
            hits |= hits_nearer(r, positions, mesh->indices + part->first_index + i);
        }
    }
    kiln_arena_free(&arena);
    return hits;
}

uint32_t pick_entity(world *self, kiln_vec3 origin, kiln_vec3 direction)
{
    ray r = {origin, direction, INFINITY};
    uint32_t picked = KILN_NONE;
    for (uint32_t n = 0; n < self->scene->node_count; n++) {
        const uint32_t mesh = self->scene->nodes[n].mesh;
        if (mesh != KILN_NONE && !kiln_is_sky_box(self->scene, mesh) &&
            kiln_is_node_shown(self->scene, n) && hits_node(self, &r, n)) {
            picked = n;
        }
    }
    return picked == KILN_NONE ? KILN_NONE : kiln_entity_of_node(self->outline, picked);
}
