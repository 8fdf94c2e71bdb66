#include "render/bones.h"

#include "base/maths.h"

#include <meshkiln/build.h>

#include <string.h>

/* One unit long, along +Z. */
static uint32_t add_bone_mesh(kiln_scene *scene, kiln_error *err)
{
    static const float positions[] = {0,      0, 0,     0.12F, 0,      0.15F, 0, 0.12F, 0.15F,
                                      -0.12F, 0, 0.15F, 0,     -0.12F, 0.15F, 0, 0,     1};
    static const uint32_t indices[] = {0, 2, 1, 0, 3, 2, 0, 4, 3, 0, 1, 4,
                                       5, 1, 2, 5, 2, 3, 5, 3, 4, 5, 4, 1};
    const kiln_polygons octahedron = {.name = "bone",
                                      .positions = positions,
                                      .indices = indices,
                                      .vertex_count = 6,
                                      .face_count = 8};
    const uint32_t material = kiln_add_material(scene, "bone");
    if (material == KILN_NONE) {
        return KILN_NONE;
    }
    memcpy(scene->materials[material].base_color, (const float[]){0.14F, 0.3F, 0.56F, 1},
           sizeof(float[4]));
    scene->materials[material].roughness = 0.5F;
    return kiln_add_mesh(scene, &octahedron, material, err);
}

bool kiln_add_bone_shapes(kiln_scene *scene, kiln_error *err)
{
    if (scene->mesh_count) {
        return true;
    }
    uint32_t mesh = add_bone_mesh(scene, err);
    for (uint32_t n = 0, count = scene->node_count; mesh != KILN_NONE && n < count; n++) {
        scene->nodes[n].hidden = false; /* rigs are often saved hidden */
        kiln_vec3 offset = kiln_vec3_of(scene->nodes[n].transform.translation);
        double length = kiln_length(offset);
        if (scene->nodes[n].parent == KILN_NONE || length == 0) {
            continue;
        }
        uint32_t shape = kiln_add_node(scene, "bone", scene->nodes[n].parent);
        if (shape == KILN_NONE) {
            return false;
        }
        kiln_node *node = &scene->nodes[shape];
        kiln_matrix along =
            kiln_matrix_look_at((kiln_vec3){0}, kiln_scaled(offset, -1), (kiln_vec3){0, 1, 0});
        kiln_matrix_decompose(&along, &node->transform);
        kiln_vec3_store((kiln_vec3){length, length, length}, node->transform.scale);
        node->mesh = mesh;
    }
    return mesh != KILN_NONE;
}
