/* build_mesh OUT: builds a pyramid, and saves it in the format that OUT's extension names. */
#include <meshkiln/meshkiln.h>

#include <string.h>

static const float POSITIONS[] = {-1, 0, -1, 1, 0, -1, 1, 0, 1, -1, 0, 1, 0, 1.5F, 0};
static const float SAND[] = {0.8F, 0.6F, 0.3F, 1};

/* A square and four triangles, counter-clockwise as seen from outside. */
static const uint32_t FACE_SIZES[] = {4, 3, 3, 3, 3};
static const uint32_t CORNERS[] = {0, 1, 2, 3, 1, 0, 4, 2, 1, 4, 3, 2, 4, 0, 3, 4};

static bool add_pyramid(kiln_scene *scene, kiln_error *err)
{
    uint32_t material = kiln_add_material(scene, "sand");
    uint32_t node = kiln_add_node(scene, "pyramid", KILN_NONE);
    if (material == KILN_NONE || node == KILN_NONE) {
        return false;
    }
    memcpy(scene->materials[material].base_color, SAND, sizeof SAND);

    const kiln_polygons faces = {.name = "pyramid",
                                 .positions = POSITIONS,
                                 .vertex_count = 5,
                                 .face_sizes = FACE_SIZES,
                                 .face_count = 5,
                                 .indices = CORNERS};
    uint32_t mesh = kiln_add_mesh(scene, &faces, material, err);
    scene->nodes[node].mesh = mesh;
    return mesh != KILN_NONE;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: build_mesh OUT\n", stderr);
        return 2;
    }
    /* The calls that take no kiln_error fail only for want of memory. */
    kiln_error err = {.message = "out of memory"};
    kiln_scene *scene = kiln_scene_create(NULL);
    bool ok = scene && add_pyramid(scene, &err) && kiln_save_file(scene, argv[1], NULL, &err);
    if (!ok) {
        fprintf(stderr, "%s\n", err.message);
    }
    kiln_scene_free(scene);
    return ok ? 0 : 1;
}
