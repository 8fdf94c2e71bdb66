#include "support/samples.h"

#include "support/scenes.h"

static const float POSITIONS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
static const float UVS[] = {0, 1, 1, 1, 0, 0};
static const uint32_t INDICES[] = {0, 1, 2};

kiln_scene *load_painted(const char *statements)
{
    write_text("paint.mtl", text_of("newmtl paint\n%s\n", statements));
    return load_path(write_text("painted.obj", OBJ_PAINTED), NULL);
}

static kiln_scene *build(kiln_polygons polygons)
{
    kiln_scene *scene = empty_scene();
    polygons.vertex_count = 3;
    polygons.positions = POSITIONS;
    polygons.uvs = UVS;
    polygons.face_count = 1;
    polygons.indices = INDICES;
    assert_int_equal(kiln_add_mesh(scene, &polygons, kiln_add_material(scene, "paint"), NULL), 0);
    assert_int_equal(kiln_add_node(scene, "n", KILN_NONE), 0);
    scene->nodes[0].mesh = 0;
    return scene;
}

kiln_scene *built_triangle(void)
{
    return build((kiln_polygons){0});
}

kiln_scene *built_skinned_triangle(uint32_t joint_count)
{
    size_t count = 3 * (size_t)joint_count;
    uint16_t *joints = allocate(count, sizeof *joints);
    float *weights = allocate(count, sizeof *weights);
    for (size_t i = 0; i < count; i++) {
        joints[i] = (uint16_t)(i % joint_count);
        weights[i] = (float)(joints[i] + 1);
    }
    kiln_scene *scene = build(
        (kiln_polygons){.influence_count = joint_count, .joints = joints, .weights = weights});
    scene->nodes[0].skin = kiln_add_skin(scene, "skin", joint_count);
    for (uint32_t k = 0; k < joint_count; k++) {
        uint32_t node = kiln_add_node(scene, text_of("j%u", k), KILN_NONE);
        scene->nodes[node].transform.translation[0] = k;
        scene->skins[0].joints[k] = node;
    }
    return scene;
}

const char *obj_grid(uint32_t side)
{
    int width = (int)side + 1;
    char *text = allocate((size_t)width * (size_t)width, 128);
    char *end = text;
    for (int y = 0; y < width; y++) {
        for (int x = 0; x < width; x++) {
            end += sprintf(end, "v %d.000000 %d.000000 0.000000\nvt %f %f\n", x, y,
                           (double)x / side, (double)y / side);
        }
        for (int x = 0; y && x < width - 1; x++) {
            int low = x - 2 * width;
            int high = x - width;
            end += sprintf(end, "f %d/%d %d/%d %d/%d %d/%d\n", low, low, low + 1, low + 1, high + 1,
                           high + 1, high, high);
        }
    }
    return text;
}
