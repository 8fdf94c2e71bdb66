/* Each rule of scene.h, broken in a scene that a program has edited. */
#include "support/support.h"

static float *copy_floats(kiln_scene *scene, const float *vertex, size_t width)
{
    float *stream = kiln_scene_alloc(scene, 3, width * sizeof *stream);
    for (size_t i = 0; i < 3 * width; i++) {
        stream[i] = vertex[i % width];
    }
    return stream;
}

static kiln_scene *scene_with_one_of_everything(void)
{
    static const float forward[] = {0, 0, 1, 1};
    static const float sideways[] = {1, 0, 0, 1};
    kiln_scene *scene = built_skinned_triangle(2);
    kiln_mesh *mesh = scene->meshes;
    mesh->normals = copy_floats(scene, forward, 3);
    mesh->tangents = copy_floats(scene, sideways, 4);
    mesh->colors = copy_floats(scene, forward, 4);
    mesh->uvs[0] = copy_floats(scene, forward, 2);
    mesh->uv_set_count = 1;
    mesh->morphs = kiln_scene_alloc(scene, 1, sizeof *mesh->morphs);
    mesh->morphs[0] = (kiln_morph){.name = "m",
                                   .position_deltas = copy_floats(scene, forward, 3),
                                   .normal_deltas = copy_floats(scene, sideways, 3)};
    mesh->morph_count = 1;

    float times[] = {0, 1};
    float rotations[] = {0, 0, 0, 1, 0, 1, 0, 0};
    uint32_t clip = kiln_add_clip(scene, "turn");
    for (uint32_t node = 1; node < 3; node++) {
        kiln_add_track(scene, clip,
                       &(kiln_track){node, KILN_ROTATION, KILN_LINEAR, 2, times, rotations});
    }
    blob png = png_of_color(RED);
    kiln_add_image(scene, "a.png", png.data, png.size);
    kiln_add_camera(scene, "eye");
    kiln_add_light(scene, "lamp");
    scene->lights->kind = KILN_LIGHT_SPOT;
    assert_true(kiln_scene_validate(scene, NULL));
    return scene;
}

static void expect_invalid(const kiln_scene *scene, const char *words)
{
    kiln_error err = {0};
    assert_false(kiln_scene_validate(scene, NULL));
    assert_false(kiln_save_file(scene, "out.glb", NULL, &err));
    expect_error(&err, KILN_ERROR_INVALID, words);
    assert_false(file_exists("out.glb"));
}

#define expect_invalid_after(edit, words)                                                          \
    do {                                                                                           \
        kiln_scene *scene = scene_with_one_of_everything();                                        \
        (edit);                                                                                    \
        expect_invalid(scene, words);                                                              \
    } while (0)

TEST(a_broken_node_is_not_saved)
{
    expect_invalid_after(scene->nodes[1].name = NULL, "node 1 (\"\") is not valid: its name");
    expect_invalid_after(scene->nodes[1].parent = 2, "parent");
    expect_invalid_after(scene->nodes[1].mesh = 1, "must exist");
    expect_invalid_after(scene->nodes[1].skin = 1, "must exist");
    expect_invalid_after(scene->nodes[1].camera = 1, "must exist");
    expect_invalid_after(scene->nodes[1].light = 1, "must exist");
    expect_invalid_after(scene->nodes[1].transform.rotation[3] = 2, "rotation");
    expect_invalid_after(scene->nodes[1].transform.scale[0] = 1e39, "finite");
    expect_invalid_after(scene->nodes[1].skin = 0, "its skin needs a mesh");
    expect_invalid_after(scene->meshes->influence_count = 0, "a mesh with influences");
}

TEST(a_broken_vertex_is_not_saved)
{
    expect_invalid_after(scene->meshes->positions[4] = NAN, "positions must be finite");
    expect_invalid_after(scene->meshes->normals[8] = 2, "normals must have length 1");
    expect_invalid_after(scene->meshes->tangents[11] = 0, "a sign of 1 or -1");
    expect_invalid_after(scene->meshes->normals = NULL, "tangents need normals");
    expect_invalid_after(scene->meshes->colors[11] = 1.5F, "colours");
    expect_invalid_after(scene->meshes->uvs[0][5] = INFINITY, "UV set");
    expect_invalid_after(scene->meshes->uv_set_count = 2, "every UV set must be there");
    expect_invalid_after(scene->meshes->weights[0] = 0.9F, "add up");
    expect_invalid_after(scene->meshes->weights[1] = 0.9F, "strongest first");
    expect_invalid_after(scene->meshes->weights[1] = -0.1F, "at least 0");
    expect_invalid_after(scene->meshes->joints[0] = 2, "every joint that those use");
}

TEST(a_broken_mesh_or_morph_is_not_saved)
{
    expect_invalid_after(scene->meshes->positions = NULL, "it needs positions");
    expect_invalid_after(scene->meshes->indices = NULL, "it needs positions, indices");
    expect_invalid_after(scene->meshes->primitive_count = 0, "a primitive");
    expect_invalid_after(scene->meshes->uv_set_count = 9, "at most 8 UV sets");
    expect_invalid_after(scene->meshes->joints = NULL, "joints and weights");
    expect_invalid_after(scene->meshes->weights = NULL, "joints and weights");
    expect_invalid_after(scene->meshes->indices[2] = 3, "below the vertex count");
    expect_invalid_after(scene->meshes->primitives->index_count = 6, "whole triangles");
    expect_invalid_after(scene->meshes->primitives->index_count = 2, "whole triangles");
    expect_invalid_after(scene->meshes->primitives->index_count = 0, "whole triangles");
    expect_invalid_after(scene->meshes->primitives->topology = KILN_POINTS + 1, "whole triangles");
    expect_invalid_after(scene->meshes->primitives->material = 1, "material 1 must exist");
    expect_invalid_after(scene->meshes->morphs->name = NULL, "a morph needs a name");
    expect_invalid_after(scene->meshes->morphs->weight = NAN, "a finite weight");
    expect_invalid_after(scene->meshes->morphs->position_deltas = NULL, "deltas");
    expect_invalid_after(scene->meshes->morphs->position_deltas[8] = NAN, "deltas");
    expect_invalid_after(scene->meshes->morphs->normal_deltas[8] = NAN, "deltas");
}

TEST(a_broken_skin_or_clip_is_not_saved)
{
    expect_invalid_after(scene->skins->joints[1] = 1, "distinct");
    expect_invalid_after(scene->skins->joints[1] = 3, "node 3 must exist");
    expect_invalid_after(scene->skins->inverse_binds[1].m[12] = 1e39, "inverse bind matrices");
    expect_invalid_after(kiln_add_skin(scene, "empty", 0), "1 to 65536 joints");
    expect_invalid_after(scene->clips->tracks->node = 3, "must exist");
    expect_invalid_after(scene->clips->tracks->property = KILN_MORPH_WEIGHTS + 1, "must exist");
    expect_invalid_after(scene->clips->tracks->property = KILN_MORPH_WEIGHTS, "morphs");
    expect_invalid_after(scene->clips->tracks->node = 2, "two tracks");
    expect_invalid_after(scene->clips->tracks->key_count = 0, "needs keys");
    expect_invalid_after(scene->clips->tracks->interpolation = KILN_STEP + 1, "interpolation");
    expect_invalid_after(scene->clips->tracks->times[0] = 1, "increasing");
    expect_invalid_after(scene->clips->tracks->times[0] = -1, "from 0 up");
    expect_invalid_after(scene->clips->tracks->times[1] = INFINITY, "times must be finite");
    expect_invalid_after(scene->clips->tracks->values[7] = NAN, "keys must be finite");
    expect_invalid_after(scene->clips->tracks->values[7] = 1, "rotations of length 1");
}

TEST(a_broken_material_or_image_is_not_saved)
{
    expect_invalid_after(scene->materials->base_color[3] = 2, "factors");
    expect_invalid_after(scene->materials->roughness = 2, "factors");
    expect_invalid_after(scene->materials->emissive[2] = -1, "factors");
    expect_invalid_after(scene->materials->specular[2] = -1, "factors");
    expect_invalid_after(scene->materials->ior = 0.5F, "factors");
    expect_invalid_after(scene->materials->anisotropy_rotation = NAN, "factors");
    expect_invalid_after(scene->materials->alpha_cutoff = -1, "factors");
    expect_invalid_after(scene->materials->alpha_mode = KILN_ALPHA_MASK + 1, "factors");
    expect_invalid_after(scene->materials->maps[KILN_MAP_NORMAL].image = 1, "image 1 must exist");
    expect_invalid_after(scene->materials->maps->uv_set = KILN_MAX_UV_SETS, "UV set");
    expect_invalid_after(scene->materials->maps->wrap[0] = KILN_WRAP_MIRROR + 1, "wrap");
    expect_invalid_after(scene->materials->maps->wrap[1] = KILN_WRAP_MIRROR + 1, "wrap");
    expect_invalid_after(scene->materials->maps->channel = KILN_CHANNEL_ALPHA + 1, "channel");
    expect_invalid_after(scene->materials->maps->rotation = NAN, "numbers be finite");
    expect_invalid_after(scene->images->format = KILN_IMAGE_AVIF + 1, "known format");
    expect_invalid_after(scene->images->data = NULL, "data unless it is missing");
    expect_invalid_after(scene->images->size = 0, "data unless it is missing");
}

TEST(a_broken_camera_or_light_is_not_saved)
{
    expect_invalid_after(scene->cameras->vertical_fov = 0, "camera 0 (\"eye\")");
    expect_invalid_after(scene->cameras->vertical_fov = 4, "a view");
    expect_invalid_after(scene->cameras->aspect = -1, "a view");
    expect_invalid_after(scene->cameras->near_plane = 0, "a near one above 0");
    expect_invalid_after(scene->cameras->far_plane = scene->cameras->near_plane, "a far plane");
    expect_invalid_after(scene->cameras->far_plane = INFINITY, "a far plane");
    expect_invalid_after(scene->lights->kind = KILN_LIGHT_AMBIENT + 1, "light 0 (\"lamp\")");
    expect_invalid_after(scene->lights->color[2] = 2, "a colour");
    expect_invalid_after(scene->lights->intensity = -1, "an intensity");
    expect_invalid_after(scene->lights->inner_angle = -1, "a cone");
    expect_invalid_after(scene->lights->inner_angle = scene->lights->outer_angle, "a cone");
    expect_invalid_after(scene->lights->outer_angle = 2, "a cone");
}
