/* Cloning, appending and compacting keep every index and all that hangs on it. */
#include "support/support.h"

#include "scene/append.h"
#include "scene/material_table.h"
#include "scene/pointers.h"
#include "scene/preserved.h"
#include "scene/prune.h"
#include "scene/references.h"
#include "scene/space.h"
#include "scene/store.h"

enum { MESH_NODE = 2 };

static kiln_preserved *preserve(kiln_scene *scene, kiln_element_kind kind, uint32_t index,
                                bool pins)
{
    kiln_preserved *block = kiln_scene_alloc(scene, 1, sizeof *block);
    block->data = kiln_scene_text(scene, kiln_span_of("data"));
    block->size = 4;
    block->refs = kiln_scene_alloc(scene, 1, sizeof *block->refs);
    block->refs[block->ref_count++] = (kiln_preserved_ref){kind, index, pins};
    return block;
}

static void animate(kiln_scene *scene, kiln_element_kind kind, uint32_t index, const char *path)
{
    kiln_context ctx;
    kiln_context_start_for(&ctx, "test", scene);
    const kiln_pointer_track track = {kind, index,           path,           1, KILN_STEP,
                                      2,    (float[]){0, 3}, (float[]){0, 1}};
    assert_true(kiln_context_finish(&ctx, kiln_append_pointer_track(&ctx, scene, 0, &track), NULL));
}

static void add_mesh(kiln_scene *scene)
{
    const kiln_polygons triangle = {.positions = (const float[]){0, 0, 0, 1, 0, 0, 0, 1, 0},
                                    .indices = (const uint32_t[]){0, 1, 2},
                                    .vertex_count = 3,
                                    .face_count = 1};
    scene->nodes[MESH_NODE].mesh = kiln_add_mesh(scene, &triangle, 1, NULL);
    kiln_mesh *mesh = scene->meshes;
    mesh->primitives->variants = kiln_scene_alloc(scene, 1, sizeof(kiln_variant_mapping));
    mesh->primitives->variants[mesh->primitives->variant_count++] = (kiln_variant_mapping){0, 2};
    mesh->attributes = kiln_scene_alloc(scene, 1, sizeof *mesh->attributes);
    mesh->attributes[mesh->attribute_count++] =
        (kiln_attribute){.name = kiln_scene_text(scene, kiln_span_of("_HEAT")),
                         .width = 1,
                         .morph = KILN_NONE,
                         .values = kiln_scene_alloc(scene, 3, sizeof(float))};
    mesh->attributes->values[1] = 7;
}

/* The first node, material and image are unused. The caller frees the scene. */
static kiln_scene *rich_scene(const char *copyright)
{
    kiln_scene *scene = kiln_scene_create(NULL);
    scene->copyright = kiln_scene_text(scene, kiln_span_of(copyright));
    kiln_add_node(scene, "hidden", KILN_NONE);
    kiln_add_node(scene, "root", KILN_NONE);
    kiln_add_node(scene, "shape", 1);
    scene->nodes[0].hidden = true;
    scene->nodes[1].camera = kiln_add_camera(scene, "camera");
    scene->nodes[1].light = kiln_add_light(scene, "light");
    scene->nodes[1].metadata.extras = kiln_scene_text(scene, kiln_span_of("{\"a\":1}"));
    kiln_add_material(scene, "unused");
    kiln_add_material(scene, "plain");
    kiln_add_material(scene, "glass");
    for (size_t i = 0; i < 2; i++) {
        blob png = png_of_color(i ? RED : BLUE);
        kiln_add_image(scene, i ? "red.png" : "blue.png", png.data, png.size);
    }
    scene->materials[2].transmission_map.image = 1;
    kiln_add_variant(scene, "clear");
    kiln_add_subscene(scene, "main", 2);
    scene->subscenes->nodes[1] = 1;
    add_mesh(scene);
    kiln_add_clip(scene, "clip");
    animate(scene, KILN_ELEMENT_MATERIAL, 1, "pbrMetallicRoughness/roughnessFactor");

    /* Copying a struct makes two objects share preserved data. */
    scene->metadata.preserved = preserve(scene, KILN_ELEMENT_NODE, MESH_NODE, false);
    scene->materials[1].metadata.preserved = preserve(scene, KILN_ELEMENT_NODE, MESH_NODE, false);
    scene->materials[2].metadata = scene->materials[1].metadata;
    return scene;
}

/* Follows every reference from a mesh node of rich_scene(). */
static void expect_intact(const kiln_scene *scene, uint32_t index)
{
    assert_true(kiln_scene_validate(scene, NULL));
    const kiln_node *node = &scene->nodes[index];
    const kiln_mesh *mesh = &scene->meshes[node->mesh];
    assert_string_equal(scene->nodes[node->parent].metadata.extras, "{\"a\":1}");
    assert_string_equal(mesh->attributes->name, "_HEAT");
    expect_near(mesh->attributes->values[vertex_at(mesh, 1, 0, 0)], 7);
    const kiln_variant_mapping *mapping = mesh->primitives->variants;
    const kiln_material *glass = &scene->materials[mapping->material];
    assert_string_equal(scene->variants[mapping->variant].name, "clear");
    assert_string_equal(glass->name, "glass");
    assert_string_equal(scene->images[glass->transmission_map.image].name, "red.png");
    assert_memory_equal(glass->metadata.preserved->data, "data", 4);
    assert_int_equal(glass->metadata.preserved->refs->index, index);
    size_t track_count = 0;
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        track_count += scene->clips[i].pointer_tracks->index == mesh->primitives->material;
    }
    assert_int_equal(track_count, 1);
}

#define EDIT(scene, ...)                                                                           \
    do {                                                                                           \
        kiln_context ctx;                                                                          \
        kiln_context_start_for(&ctx, "test", scene);                                               \
        assert_true(kiln_context_finish(&ctx, __VA_ARGS__, NULL));                                 \
    } while (0)

TEST(a_clone_outlives_its_original_and_shares_nothing)
{
    kiln_scene *scene = rich_scene("Ann");
    kiln_scene *copy = keep_scene(kiln_scene_clone(scene, NULL));
    scene->meshes->attributes->values[1] = 0;
    scene->meshes->primitives->variants->material = 0;
    scene->materials[2].metadata.preserved->refs->index = 0;
    scene->clips->pointer_tracks->index = 0;
    kiln_scene_free(scene);
    expect_intact(copy, MESH_NODE);
    assert_string_equal(copy->copyright, "Ann");
    expect_near(kiln_clip_duration(copy->clips), 3);
}

TEST(a_clone_is_saved_as_the_same_bytes)
{
    kiln_scene *scene = kiln_load_file(EMBER_DAE, NULL, NULL);
    save_scene(scene, "a.glb");
    kiln_scene *copy = keep_scene(kiln_scene_clone(scene, NULL));
    kiln_scene_free(scene);
    save_scene(copy, "b.glb");
    assert_int_equal(read_blob("a.glb").size, read_blob("b.glb").size);
    assert_memory_equal(read_blob("a.glb").data, read_blob("b.glb").data, read_blob("a.glb").size);
}

TEST(appending_joins_variants_subscenes_and_copyrights)
{
    kiln_scene *scene = keep_scene(rich_scene("Ann"));
    assert_true(kiln_append(scene, rich_scene("Bob"), NULL));
    assert_true(kiln_append(scene, rich_scene("Ann"), NULL));
    for (uint32_t i = 0; i < 3; i++) {
        expect_intact(scene, 3 * i + MESH_NODE);
    }
    assert_int_equal(scene->variant_count, 1);
    assert_int_equal(scene->subscene_count, 1);
    assert_string_equal(scene->copyright, "Ann; Bob");
    assert_int_equal(scene->metadata.preserved->next->refs->index, 3 + MESH_NODE);
}

TEST(a_failed_append_adds_no_element_of_any_kind)
{
    size_t failures = 0;
    for (size_t room = 0; room < 200000; room += 4000) {
        kiln_scene *scene = keep_scene(kiln_scene_create(NULL));
        kiln_scene *other = keep_scene(rich_scene("Bob"));
        scene->store->budget.limit = room;
        kiln_context ctx;
        kiln_context_start_for(&ctx, "test", scene);
        bool ok = kiln_context_finish(&ctx, kiln_append_scene(&ctx, scene, other), NULL);
        failures += !ok;
        for (kiln_element_kind kind = 0; kind < KILN_ELEMENT_KIND_COUNT; kind++) {
            assert_int_equal(kiln_element_count(scene, kind) > 0, ok && kind != KILN_ELEMENT_SKIN);
        }
    }
    assert_in_range(failures, 1, 49);
}

TEST(pruning_and_optimizing_keep_what_variants_and_pointers_use)
{
    kiln_scene *scene = keep_scene(rich_scene("Ann"));
    assert_true(kiln_append(scene, rich_scene("Ann"), NULL));
    EDIT(scene, kiln_drop_hidden(&ctx, scene));
    assert_true(kiln_optimize(scene, KILN_ORDER_FOR_DRAWING, NULL));
    assert_true(kiln_simplify(scene, 0.5, NULL));
    assert_int_equal(scene->node_count, 4);
    assert_int_equal(scene->material_count, 4);
    assert_int_equal(scene->image_count, 1);
    assert_int_equal(scene->subscenes->node_count, 1);
    expect_intact(scene, 1);
    expect_intact(scene, 3);
}

TEST(a_hidden_node_stays_if_a_clip_or_another_subscene_shows_it)
{
    for (uint32_t reason = 0; reason < 3; reason++) {
        kiln_scene *scene = keep_scene(rich_scene("Ann"));
        scene->metadata.preserved->refs->index = 0;
        scene->nodes[0].outside_scene = reason == 1;
        if (reason == 2) {
            animate(scene, KILN_ELEMENT_NODE, 0, KILN_VISIBILITY_PATH);
        }
        EDIT(scene, kiln_drop_hidden(&ctx, scene));
        assert_int_equal(scene->node_count, reason ? 3 : 2);
        assert_int_equal(scene->metadata.preserved->refs->index, reason ? 0 : KILN_NONE);
    }
}

TEST(a_change_of_unit_scales_every_length)
{
    kiln_scene *scene = keep_scene(rich_scene("Ann"));
    scene->lights->range = 2;
    scene->materials->thickness = 3;
    animate(scene, KILN_ELEMENT_LIGHT, 0, "range");
    EDIT(scene, kiln_change_space(&ctx, scene, 10, scene->space));
    expect_near(scene->lights->range, 20);
    expect_near(scene->materials->thickness, 30);
    expect_near(scene->clips->pointer_tracks[0].values[1], 1);
    expect_near(scene->clips->pointer_tracks[1].values[1], 10);
    assert_int_equal(scene->metadata.preserved->changes, KILN_CHANGED_SPACE);
}

static uint32_t material_count_after_optimizing(kiln_scene *scene)
{
    assert_true(kiln_optimize(scene, KILN_ORDER_FOR_DRAWING, NULL));
    return scene->material_count;
}

static kiln_scene *two_equal_materials(void)
{
    kiln_scene *scene = built_triangle();
    assert_true(kiln_append(scene, kiln_scene_clone(scene, NULL), NULL));
    return scene;
}

TEST(materials_are_merged_only_if_every_factor_and_texture_agrees)
{
    assert_int_equal(material_count_after_optimizing(two_equal_materials()), 1);
    for (uint32_t row = 0; row < kiln_material_factor_count; row++) {
        kiln_scene *scene = two_equal_materials();
        kiln_factor_in(scene->materials, row)[kiln_material_factors[row].width - 1] = 0.123F;
        assert_int_equal(material_count_after_optimizing(scene), 2);
    }
    for (uint32_t slot = 0; slot < kiln_texture_slot_count; slot++) {
        kiln_scene *scene = two_equal_materials();
        kiln_texture_in(scene->materials, slot)->min_filter = KILN_FILTER_LINEAR;
        assert_int_equal(material_count_after_optimizing(scene), 2);
    }
    kiln_scene *scene = two_equal_materials();
    scene->materials->metadata.extras = "1";
    assert_int_equal(material_count_after_optimizing(scene), 2);
}
