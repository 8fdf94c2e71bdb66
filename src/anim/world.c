#include "anim/world.h"

kiln_world kiln_world_below(const kiln_world *parent, const kiln_transform *local)
{
    const double *scale = local->scale;
    kiln_world world = {kiln_matrix_of_transform(local),
                        kiln_quat_of(local->rotation),
                        {scale[0] < 0 ? -1 : 1, scale[1] < 0 ? -1 : 1, scale[2] < 0 ? -1 : 1}};
    if (parent) {
        kiln_vec3 signs = parent->signs;
        world.matrix = kiln_matrix_multiply(&parent->matrix, &world.matrix);
        world.rotation =
            kiln_quat_multiply(parent->rotation, kiln_quat_mirrored(world.rotation, signs));
        world.signs =
            (kiln_vec3){world.signs.x * signs.x, world.signs.y * signs.y, world.signs.z * signs.z};
    }
    return world;
}

void kiln_update_world(kiln_world *worlds, const kiln_scene *scene, const kiln_node_tracks *tracks,
                       uint32_t node, double seconds)
{
    const kiln_node *own = &scene->nodes[node];
    kiln_transform local = tracks ? kiln_sample_node(own, &tracks[node], seconds) : own->transform;
    worlds[node] = kiln_world_below(own->parent == KILN_NONE ? NULL : &worlds[own->parent], &local);
}
