/* A sparse morph means the same as its dense form, through every edit. */
#include "support/support.h"

#include "mesh/builder.h"
#include "scene/morphs.h"
#include "scene/store.h"

enum { SIDE = 12, POSITION_COUNT = SIDE * SIDE, MORPH_COUNT = 5, DELTA_COUNT = 20 };

static kiln_morph random_morph(generator *source)
{
    kiln_morph morph = {.name = "m",
                        .position_deltas = allocate(DELTA_COUNT, sizeof(float[3])),
                        .sparse_count = DELTA_COUNT,
                        .sparse_vertices = allocate(DELTA_COUNT, sizeof(uint32_t))};
    for (size_t i = 0; i < DELTA_COUNT; i++) {
        morph.sparse_vertices[i] = (uint32_t)random_below(source, POSITION_COUNT);
        morph.position_deltas[3 * i + 2] = (float)random_below(source, 3);
    }
    return morph;
}

/* A bumpy grid whose every position is there twice, so that welding has work to do. */
static kiln_scene *morphed_grid(bool is_sparse, bool with_normals)
{
    generator source = {5};
    float positions[POSITION_COUNT][3];
    uint32_t corners[4 * POSITION_COUNT];
    size_t count = 0;
    for (uint32_t i = 0; i < POSITION_COUNT; i++) {
        uint32_t x = (i % SIDE + 1) / 2;
        uint32_t y = i / SIDE;
        memcpy(positions[i], (float[]){(float)x, (float)y, (float)(x * y % 3)}, sizeof *positions);
        if (i % 2 == 0 && y + 1 < SIDE) {
            memcpy(corners + count, (uint32_t[]){i, i + 1, i + 1 + SIDE, i + SIDE},
                   sizeof(uint32_t[4]));
            count += 4;
        }
    }
    kiln_morph *morphs = allocate(MORPH_COUNT, sizeof *morphs);
    for (size_t i = 0; i < MORPH_COUNT; i++) {
        morphs[i] = random_morph(&source);
    }
    kiln_scene *scene = empty_scene();
    scene->store->keeps_sparse_morphs = is_sparse;
    kiln_context ctx;
    kiln_context_start_for(&ctx, "grid", scene);
    kiln_builder builder = {.ctx = &ctx, .scene = scene, .wants_normals = with_normals};
    const kiln_face_run run = {.corners = corners, .ring_size = 4, .ring_count = count / 4};
    const kiln_primitive_desc part = {.material = KILN_NONE,
                                      .slot_count = 1,
                                      .uvs = {{positions[0], 3, 0}},
                                      .runs = &run,
                                      .run_count = 1};
    const kiln_mesh_desc desc = {.positions = positions[0],
                                 .position_stride = 3,
                                 .position_count = POSITION_COUNT,
                                 .parts = &part,
                                 .part_count = 1,
                                 .morphs = morphs,
                                 .morph_count = MORPH_COUNT};
    kiln_add_node(scene, "n", KILN_NONE);
    assert_true(
        kiln_context_finish(&ctx, kiln_build_mesh(&builder, &desc, &scene->nodes->mesh), NULL));
    return scene;
}

static void expect_same_morphs(const kiln_scene *sparse, const kiln_scene *dense)
{
    assert_true(kiln_scene_validate(sparse, NULL));
    const kiln_mesh *mesh = sparse->meshes;
    size_t size = mesh->vertex_count * sizeof(float[3]);
    assert_int_equal(mesh->vertex_count, dense->meshes->vertex_count);
    assert_memory_equal(mesh->positions, dense->meshes->positions, size);
    for (size_t i = 0; i < MORPH_COUNT; i++) {
        const kiln_morph *morph = &mesh->morphs[i];
        assert_null(dense->meshes->morphs[i].sparse_vertices);
        assert_in_range(morph->sparse_count, 1, 6 * DELTA_COUNT);
        assert_memory_equal(
            kiln_dense_deltas(mesh, morph, morph->position_deltas, allocate(size, 1)),
            dense->meshes->morphs[i].position_deltas, size);
    }
}

TEST(the_builder_adds_up_the_deltas_of_a_repeated_position)
{
    generator source = {5};
    kiln_morph given = random_morph(&source);
    const kiln_mesh *mesh = morphed_grid(false, false)->meshes;
    assert_int_equal(mesh->vertex_count, POSITION_COUNT);
    for (size_t v = 0; v < POSITION_COUNT; v++) {
        double sum = 0;
        for (size_t i = 0; i < DELTA_COUNT; i++) {
            sum += given.sparse_vertices[i] == v ? given.position_deltas[3 * i + 2] : 0;
        }
        expect_near(mesh->morphs->position_deltas[3 * v + 2], sum);
    }
}

TEST(sparse_and_dense_morphs_agree_after_every_edit)
{
    expect_same_morphs(morphed_grid(true, true), morphed_grid(false, true));
    kiln_scene *scenes[] = {morphed_grid(true, false), morphed_grid(false, false)};
    for (size_t step = 0; step < 4; step++) {
        for (size_t i = 0; i < 2; i++) {
            assert_true(step != 0 || kiln_simplify(scenes[i], 0.5, NULL));
            assert_true(step != 1 || kiln_compute_normals(scenes[i], NULL));
            assert_true(step != 2 || kiln_compute_tangents(scenes[i], NULL));
            assert_true(step != 3 || kiln_optimize(scenes[i], KILN_ORDER_FOR_DRAWING, NULL));
            scenes[i] = keep_scene(kiln_scene_clone(scenes[i], NULL));
        }
        expect_same_morphs(scenes[0], scenes[1]);
    }
}
