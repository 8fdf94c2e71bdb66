/* COLLADA's effects and textures. */
#include "support/support.h"

#define TEXTURED "<lambert><diffuse><texture texture='sampler' texcoord='MAP'/></diffuse></lambert>"
#define SAMPLER                                                                                    \
    "<newparam sid='surface'><surface type='2D'><init_from>image</init_from></surface></newparam>" \
    "<newparam sid='sampler'><sampler2D><source>surface</source>"                                  \
    "<wrap_s>MIRROR</wrap_s><wrap_t>CLAMP</wrap_t></sampler2D></newparam>"

static const kiln_material *material_of(const char *parameters, const char *shader)
{
    return material_named(
        load_text(dae_document(dae_material(parameters, shader), DAE_PAINTED_NODE)), "paint");
}

static const char *textured_libraries(const char *path)
{
    return text_of("%s%s", dae_image("image", path), dae_material(SAMPLER, TEXTURED));
}

TEST(phong_shading_becomes_metallic_roughness)
{
    const kiln_material *paint = material_of(
        "<newparam sid='tint'><float4>0.1 0.2 0.3 1</float4></newparam>",
        "<phong><emission><color>0 0.5 0 1</color></emission><diffuse><param ref='tint'/></diffuse>"
        "<specular><color>1 1 1 "
        "1</color></specular><shininess><float>30</float></shininess></phong>"
        "<extra><technique "
        "profile='GOOGLEEARTH'><double_sided>1</double_sided></technique></extra>");
    expect_numbers(paint->base_color, 0.1, 0.2, 0.3, 1);
    expect_numbers(paint->emissive, 0, 0.5, 0);
    expect_near(paint->roughness, 0.5);
    expect_near(paint->metallic, 0);
    assert_true(paint->double_sided);
}

TEST(constant_shading_is_unlit)
{
    const kiln_material *paint =
        material_of("", "<constant><emission><color>1 0.5 0 1</color></emission></constant>");
    assert_true(paint->unlit);
    expect_numbers(paint->base_color, 1, 0.5, 0, 1);
}

TEST(all_four_transparency_modes_follow_the_specification)
{
    static const struct {
        const char *name;
        double alpha;
    } modes[] = {{"A_ONE", 0.4}, {"A_ZERO", 0.6}, {"RGB_ONE", 0.1}, {"RGB_ZERO", 0.9}};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const char *shader =
            text_of("<lambert><transparent opaque='%s'><color>0.2 0.2 0.2 0.8</color>"
                    "</transparent><transparency><float>0.5</float></transparency>"
                    "</lambert>",
                    modes[i].name);
        expect_near(material_of("", shader)->base_color[3], modes[i].alpha);
    }
}

TEST(exporters_that_invert_transparency_are_known_by_name)
{
    static const struct {
        const char *tool;
        double alpha;
    } cases[] = {{"Google SketchUp 6.4.112", 0.75},
                 {"Google SketchUp 7.0.8657", 0.75},
                 {"Google SketchUp 7.1.6860", 0.25},
                 {"SketchUp 17.2.2555", 0.25},
                 {"SketchUp Pro", 0.25},
                 {"FBX COLLADA exporter", 0.75}};
    const char *document =
        dae_document(dae_material("", "<lambert><transparent><color>1 1 1 1</color></transparent>"
                                      "<transparency><float>0.25</float></transparency></lambert>"),
                     DAE_PAINTED_NODE);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *asset = text_of(
            "<contributor><authoring_tool>%s</authoring_tool></contributor>", cases[i].tool);
        const kiln_scene *scene = load_text(dae_with_asset(document, asset));
        expect_near(material_named(scene, "paint")->base_color[3], cases[i].alpha);
    }
}

TEST(one_float_is_a_grey)
{
    expect_numbers(
        material_of("", "<lambert><emission><float>0.5</float></emission></lambert>")->emissive,
        0.5, 0.5, 0.5);
}

TEST(a_texture_that_leads_to_no_image_is_left_out)
{
    const kiln_scene *scene = load_text(dae_document(dae_material("", TEXTURED), DAE_PAINTED_NODE));
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "\"sampler\" leads to no <image>");
    assert_int_equal(scene->materials->maps[KILN_MAP_BASE_COLOR].image, KILN_NONE);
}

TEST(a_sampler_gives_its_image_and_wrapping)
{
    write_blob("a b.png", png_of_color(RED));
    static const char *const paths[] = {"a%20b.png", "file://a b.png", "file:///C:/art/a%20b.png"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const kiln_scene *scene =
            load_text(dae_document(textured_libraries(paths[i]), DAE_PAINTED_NODE));
        const kiln_texture *map = &scene->materials->maps[KILN_MAP_BASE_COLOR];
        assert_int_equal(map->image, 0);
        assert_int_equal(scene->images->format, KILN_IMAGE_PNG);
        assert_int_equal(map->wrap[0], KILN_WRAP_MIRROR);
        assert_int_equal(map->wrap[1], KILN_WRAP_CLAMP);
    }
}

TEST(an_image_may_be_embedded_as_hexadecimal)
{
    blob image = png_of_color(BLUE);
    const char *digits = "";
    for (size_t i = 0; i < image.size; i++) {
        digits = text_of("%s%02X%s", digits, (unsigned char)image.data[i], i % 16 ? "" : "\n");
    }
    const char *libraries = replaced(textured_libraries("@"), "<init_from>@</init_from>",
                                     text_of("<data>%s</data>", digits));
    expect_same_bytes(read_image(glb_of(load_text(dae_document(libraries, DAE_PAINTED_NODE))), 0),
                      image);
}

TEST(a_texture_uses_the_uv_set_that_its_instance_binds)
{
    write_blob("a.png", png_of_color(RED));
    const char *mesh = dae_mesh(
        "g", "0 0 0 1 0 0 0 1 0",
        text_of("%s%s", dae_source("first", 2, "0.1 0.2"), dae_source("second", 2, "0.3 0.4")),
        "<triangles count='1' material='m'><input semantic='VERTEX' source='#g-v' offset='0'/>"
        "<input semantic='TEXCOORD' source='#second' offset='1' set='5'/>"
        "<input semantic='TEXCOORD' source='#first' offset='1' set='2'/>"
        "<p>0 0 1 0 2 0</p></triangles>");
    const char *node =
        replaced(replaced(DAE_PAINTED_NODE, "#tri", "#g"), "target='#paint'/>",
                 "target='#paint'><bind_vertex_input semantic='MAP' input_semantic='TEXCOORD' "
                 "input_set='SET'/></instance_material>");
    shape whole = shape_at_rest(load_text(
        dae_document(text_of("%s%s", mesh, textured_libraries("a.png")),
                     text_of("%s%s", replaced(node, "SET", "2"), replaced(node, "SET", "5")))));
    assert_int_equal(whole.count, 2);
    for (size_t i = 0; i < 2; i++) {
        const placed_triangle *face = &whole.triangles[i];
        expect_numbers(face->mesh->uvs[face->material->maps[KILN_MAP_BASE_COLOR].uv_set],
                       i ? 0.3 : 0.1, i ? 0.6 : 0.8);
    }
}
