#include "scene/hierarchy.h"
#include "world.h"

typedef struct ray {
    kiln_vec3 origin, way;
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
        sides[i] = kiln_dot(r->way, kiln_cross(corners[i], corners[(i + 1) % 3]));
    }
    double sum = sides[0] + sides[1] + sides[2];
    if (sum == 0 || sides[0] * sum < 0 || sides[1] * sum < 0 || sides[2] * sum < 0) {
        return false;
    }
    double distance = kiln_dot(corners[0], kiln_cross(corners[1], corners[2])) / sum;
    bool is_nearer = distance > 0 && distance < r->nearest;
    r->nearest = is_nearer ? distance : r->nearest;
    return is_nearer;
}

static bool hits_node(ray *r, kiln_budget *budget, const actor *owner, uint32_t node)
{
    const kiln_mesh *mesh = &owner->scene->meshes[owner->scene->nodes[node].mesh];
    kiln_arena arena = {.budget = budget};
    float *positions = kiln_alloc(&arena, mesh->vertex_count, 3 * sizeof *positions);
    bool is_posed = positions && kiln_pose_vertices(owner->pose, node, positions, NULL);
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

void select_along(world *self, kiln_vec3 origin, kiln_vec3 way)
{
    ray r = {origin, way, INFINITY};
    kiln_arena arena = {.budget = &self->budget};
    select_actor(self, NULL, KILN_NONE);
    for (size_t i = 0; i < self->actors.count; i++) {
        actor *each = self->actors.items[i];
        const bool *hidden = each->scene ? kiln_hidden_nodes(&arena, each->scene) : NULL;
        for (uint32_t n = 0; hidden && n < each->scene->node_count; n++) {
            if (!hidden[n] && each->scene->nodes[n].mesh != KILN_NONE &&
                !kiln_is_sky_box(each->scene, each->scene->nodes[n].mesh) &&
                hits_node(&r, &self->budget, each, n)) {
                select_actor(self, each, KILN_NONE);
            }
        }
    }
    kiln_arena_free(&arena);
}
