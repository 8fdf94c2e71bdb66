/* FBX materials and textures. */
#include "support/fbx.h"
#include "support/support.h"

static const char *named_uvs(const char *name, const char *values)
{
    return replaced(fbx_layer("UV", "AllSame", values, NULL), "Mapping",
                    text_of("Name: '%s'\nMapping", name));
}

/* The material 3, "paint", on a triangle with two UV sets and an empty one. */
static const char *material_document(const char *properties, const char *links, const char *objects)
{
    return fbx_document(text_of("2>1;3>1;%s", links), fbx_model(1, "n", ""),
                        fbx_triangle(text_of("%s%s%s", named_uvs("base", "0,0"),
                                             named_uvs("detail", "1,1"), named_uvs("empty", ""))),
                        fbx_object("Material", 3, "paint", "", properties, "ShadingModel: 'phong'"),
                        objects);
}

static const kiln_material *material_of(const char *document)
{
    return material_named(load_text(document), "paint");
}

static const kiln_material *material_with(const char *properties)
{
    return material_of(material_document(properties, "", ""));
}

static const char *file_texture(int id, const char *path, const char *properties)
{
    return fbx_object("Texture", id, "map", "", properties,
                      text_of("FileName: 'C:\\gone\\%s'\nRelativeFilename: '%s'", path, path));
}

/* The texture 4, whose file is there. */
static const char *red_texture(const char *properties)
{
    return file_texture(4, write_blob("red.png", png_of_color(RED)), properties);
}

static blob image_of(const kiln_scene *scene, const kiln_material *material, kiln_map map)
{
    assert_in_range(material->maps[map].image, 0, scene->image_count - 1);
    const kiln_image *image = &scene->images[material->maps[map].image];
    return (blob){(const char *)image->data, image->size};
}

TEST(a_lambert_material_is_matte_and_has_its_factors_applied)
{
    const char *document = material_document("DiffuseColor=1,0.5,0;DiffuseFactor=0.8;EmissiveColor="
                                             "0,1,0;EmissiveFactor=3;SpecularColor=1,1,1",
                                             "", "");
    const kiln_material *paint = material_of(replaced(document, "phong", "Lambert"));
    expect_numbers(paint->base_color, 0.8, 0.4, 0, 1);
    expect_numbers(paint->emissive, 0, 3, 0);
    expect_near(paint->roughness, 1);
    expect_near(paint->metallic, 0);
    assert_int_equal(paint->alpha_mode, KILN_ALPHA_OPAQUE);
}

TEST(a_phong_exponent_becomes_roughness_if_there_is_a_highlight)
{
    expect_near(material_with("SpecularColor=1,1,1;ShininessExponent=30")->roughness, 0.5);
    expect_near(material_with("SpecularColor=0,0,0;ShininessExponent=30")->roughness, 1);
}

TEST(fbx_transparency_is_its_colour_times_its_factor_unless_opacity_is_given)
{
    const kiln_material *paint =
        material_with("TransparentColor=0.5,0.5,0.5;TransparencyFactor=0.5");
    expect_near(paint->base_color[3], 0.75);
    assert_int_equal(paint->alpha_mode, KILN_ALPHA_BLEND);
    expect_near(material_with("TransparentColor=0,0,0;TransparencyFactor=1")->base_color[3], 1);
    expect_near(material_with("TransparencyFactor=1;Opacity=0.25")->base_color[3], 0.25);
}

TEST(blenders_phong_gives_back_its_principled_values_and_maps)
{
    const char *properties = "ShininessExponent=49;ReflectionFactor=0.75";
    const kiln_material *paint =
        material_of(fbx_from_blender(material_document(properties, "", "")));
    expect_near(paint->roughness, 0.3);
    expect_near(paint->metallic, 0.75);

    paint = material_of(
        fbx_from_blender(material_document(properties, "4>3:ShininessExponent", red_texture(""))));
    assert_int_equal(paint->maps[KILN_MAP_ROUGHNESS].image, 0);
    expect_near(paint->roughness, 1);
}

TEST(mayas_standard_surface_wins_over_its_phong_fallback)
{
    const kiln_material *paint = material_with(
        "DiffuseColor=0,0,1;Maya|base=0.5;Maya|baseColor=1,0.5,0;Maya|metalness=0.25;"
        "Maya|specularRoughness=0.4;Maya|specularIOR=1.8;Maya|coat=0.6;Maya|coatRoughness=0.1;"
        "Maya|emission=2;Maya|emissionColor=1,0,0;Maya|opacity=0.5,0.5,0.5");
    expect_numbers(paint->base_color, 0.5, 0.25, 0, 0.5);
    expect_numbers(paint->emissive, 2, 0, 0);
    expect_near(paint->metallic, 0.25);
    expect_near(paint->roughness, 0.4);
    expect_near(paint->ior, 1.8);
    expect_near(paint->clearcoat, 0.6);
    expect_near(paint->clearcoat_roughness, 0.1);
}

TEST(a_stingray_map_counts_only_while_it_is_switched_on)
{
    for (int is_on = 0; is_on < 2; is_on++) {
        const kiln_material *paint = material_of(
            material_document(text_of("Maya|base_color=0,1,0;Maya|use_color_map=%d", is_on),
                              "4>3:Maya|TEX_color_map", red_texture("")));
        assert_int_equal(paint->maps[KILN_MAP_BASE_COLOR].image, is_on ? 0 : KILN_NONE);
        expect_numbers(paint->base_color, is_on, 1, is_on);
    }
}

TEST(a_3ds_max_physical_material_may_give_glossiness_for_roughness)
{
    const char *properties =
        "3dsMax|Parameters|base_color=0.2,0.4,0.6,1;3dsMax|Parameters|metalness=1;"
        "3dsMax|Parameters|roughness=0.8;3dsMax|Parameters|roughness_inv=1";
    const kiln_material *paint = material_with(properties);
    expect_numbers(paint->base_color, 0.2, 0.4, 0.6, 1);
    expect_near(paint->metallic, 1);
    expect_near(paint->roughness, 0.2);

    paint = material_of(
        material_document(properties, "4>3:3dsMax|Parameters|roughness_map", red_texture("")));
    assert_int_equal(paint->maps[KILN_MAP_ROUGHNESS].image, 0);
    assert_true(paint->maps[KILN_MAP_ROUGHNESS].inverted);
}

TEST(each_classic_fbx_slot_has_its_map_and_any_other_gets_a_warning)
{
    static const char *const slots[KILN_MAP_COUNT] = {
        [KILN_MAP_BASE_COLOR] = "DiffuseColor", [KILN_MAP_OPACITY] = "TransparentColor",
        [KILN_MAP_NORMAL] = "NormalMap",        [KILN_MAP_BUMP] = "Bump",
        [KILN_MAP_EMISSIVE] = "EmissiveColor",  [KILN_MAP_SPECULAR] = "SpecularColor"};
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        const char *link = text_of("4>3:%s", slots[i] ? slots[i] : "DisplacementColor");
        const kiln_scene *scene = load_text(material_document("", link, red_texture("")));
        if (slots[i]) {
            expect_same_bytes(image_of(scene, scene->materials, (kiln_map)i), png_of_color(RED));
        } else {
            expect_warning(scene, KILN_WARNING_DROPPED, "DisplacementColor");
        }
    }
}

TEST(a_missing_fbx_texture_is_named_and_leaves_the_colour)
{
    const kiln_scene *scene = load_text(material_document(
        "DiffuseColor=0,0.5,0", "4>3:DiffuseColor", file_texture(4, "lost.png", "")));
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "lost.png");
    expect_numbers(scene->materials[0].base_color, 0, 0.5, 0, 1);
}

/* The texture 4 names the file that the video 5 holds. */
static const char *embedding_document(const char *content, const char *links)
{
    return material_document(
        "", text_of("4>3:DiffuseColor;%s", links),
        text_of("%s%s", file_texture(4, "inside.png", ""),
                fbx_object("Video", 5, "", "Clip", "",
                           text_of("Filename: 'C:\\gone\\inside.png'\nContent: %s", content))));
}

static const char *base64_of(const char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = repeated("====", (size + 2) / 3);
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        size_t pair = (size_t)(uint8_t)bytes[bit / 8] << 8 |
                      (bit / 8 + 1 < size ? (uint8_t)bytes[bit / 8 + 1] : 0U);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    return text;
}

TEST(an_image_inside_binary_fbx_is_found_by_its_link_or_by_its_file_name)
{
    write_blob("blue.png", png_of_color(BLUE));
    for (int is_linked = 0; is_linked < 2; is_linked++) {
        const char *document = embedding_document("@blue.png", is_linked ? "5>4" : "");
        const kiln_scene *scene =
            load_blob(fbx_binary(document, (fbx_encoding){.version = 7400}), NULL);
        expect_same_bytes(read_image(glb_of(scene), 0), png_of_color(BLUE));
        assert_string_equal(scene->images[0].name, "inside.png");
        expect_no_warnings(scene);
    }
}

TEST(an_image_inside_ascii_fbx_may_be_several_strings_of_base64)
{
    blob png = png_of_color(GREEN);
    const char *content =
        text_of(",\n'%s',\n'%s'", base64_of(png.data, 10), base64_of(png.data + 10, png.size - 10));
    const kiln_scene *scene = load_text(embedding_document(content, "5>4"));
    expect_same_bytes(image_of(scene, scene->materials, KILN_MAP_BASE_COLOR), png);
}

TEST(fbx_content_that_is_no_image_gets_a_warning)
{
    expect_warning(load_text(embedding_document("'bm8gaW1hZ2U='", "5>4")), KILN_WARNING_DROPPED,
                   "inside.png");
    expect_warning(load_text(embedding_document("'?'", "5>4")), KILN_WARNING_DROPPED, "inside.png");
}

static const kiln_texture *transformed_texture(const char *properties)
{
    return &material_of(material_document("", "4>3:DiffuseColor", red_texture(properties)))
                ->maps[KILN_MAP_BASE_COLOR];
}

/* Where the UV (0.25, 0.5) lands by KHR_texture_transform, with V up as FBX has it. */
static const double *lookup_with(const char *properties)
{
    const kiln_texture *map = transformed_texture(properties);
    double u = 0.25 * map->scale[0];
    double v = (1 - 0.5) * map->scale[1];
    double angle = map->rotation;
    double *uv = allocate(2, sizeof *uv);
    uv[0] = map->offset[0] + cos(angle) * u + sin(angle) * v;
    uv[1] = 1 - (map->offset[1] - sin(angle) * u + cos(angle) * v);
    return uv;
}

TEST(an_fbx_texture_is_scaled_rotated_and_translated)
{
    expect_numbers(lookup_with(""), 0.25, 0.5);
    expect_numbers(lookup_with("Scaling=2,3,1;Translation=0.1,0.2,0"), 0.6, 1.7);
    expect_numbers(lookup_with("Scaling=2,3,1;Rotation=0,0,90;Translation=0.1,0.2,0"), -1.4, 0.7);
    expect_numbers(lookup_with("UVSwap=1"), 0.5, 0.25);
}

TEST(an_fbx_texture_has_a_wrap_mode_per_axis)
{
    const kiln_texture *map = transformed_texture("WrapModeU=1;WrapModeV=0");
    assert_int_equal(map->wrap[0], KILN_WRAP_CLAMP);
    assert_int_equal(map->wrap[1], KILN_WRAP_REPEAT);
}

TEST(an_fbx_texture_finds_its_uv_set_by_name_or_takes_the_first)
{
    assert_int_equal(transformed_texture("UVSet='detail'")->uv_set, 1);
    assert_int_equal(transformed_texture("UVSet='default'")->uv_set, 0);
    assert_int_equal(transformed_texture("UVSet='empty'")->uv_set, 0);
}

TEST(of_a_layered_fbx_texture_one_layer_is_kept_with_a_warning)
{
    const kiln_scene *scene = load_text(
        material_document("", "6>3:DiffuseColor;4>6;5>6",
                          text_of("%s%s%s", red_texture(""), file_texture(5, "top.png", ""),
                                  fbx_object("LayeredTexture", 6, "stack", "", "", ""))));
    expect_same_bytes(image_of(scene, scene->materials, KILN_MAP_BASE_COLOR), png_of_color(RED));
    expect_warning(scene, KILN_WARNING_DROPPED, "\"stack\"");
}

TEST(fbx_6100_faces_of_one_material_each_keep_their_own_texture)
{
    write_blob("red.png", png_of_color(RED));
    write_blob("blue.png", png_of_color(BLUE));
    const kiln_scene *scene = load_text(fbx_old_document(
        "Model: 'Model::n', 'Mesh' { Vertices: 0,0,0,1,0,0,1,1,0,0,1,0\n"
        "PolygonVertexIndex: 0,1,-3,0,2,-4\n"
        "LayerElementTexture: 0 { MappingInformationType: 'ByPolygon' TextureId: 1,0 } }\n"
        "Material: 'Material::paint', '' {}\n"
        "Texture: 'Texture::a', '' { FileName: 'red.png' }\n"
        "Texture: 'Texture::b', '' { FileName: 'blue.png' }",
        "Connect: 'OO', 'Material::paint', 'Model::n'\nConnect: 'OO', 'Texture::a', 'Model::n'\n"
        "Connect: 'OO', 'Texture::b', 'Model::n'",
        ""));
    shape whole = shape_at_rest(scene);
    expect_same_bytes(
        image_of(scene, triangle_over(whole, 0.9, 0.5)->material, KILN_MAP_BASE_COLOR),
        png_of_color(BLUE));
    expect_same_bytes(
        image_of(scene, triangle_over(whole, 0.1, 0.5)->material, KILN_MAP_BASE_COLOR),
        png_of_color(RED));
}

TEST(blenders_texture_transform_and_normal_strength_are_those_of_its_scene)
{
    const char *texture = red_texture("Translation=0.25,0,0;Scaling=0.25,0.5,1;Rotation=0,0,-0.5");
    const kiln_material *material = material_of(fbx_from_blender(
        material_document("BumpFactor=0.3;SpecularFactor=0.1", "4>3:NormalMap", texture)));
    const kiln_texture *map = &material->maps[KILN_MAP_NORMAL];
    expect_numbers(map->scale, 4, 2);
    expect_near(map->rotation, 0.5);
    expect_near(map->strength, 0.3);
    expect_numbers(material->specular, 0.4, 0.4, 0.4);
}

static const char *shader_node(int id, const char *parameters)
{
    return fbx_object("Texture", id, "node", "", parameters, "FileName: ''");
}

#define MAX_MATERIAL "3dsMax|Parameters|base_color=0.5,0.5,0.5"

TEST(an_osl_bitmap_gives_its_file_mapping_and_channel)
{
    write_blob("red.png", png_of_color(RED));
    const char *nodes = text_of(
        "%s%s", shader_node(4, "3dsMax|parameters|outputChannelIndex=2"),
        shader_node(5, "3dsMax|U|Filename='red.png';3dsMax|U|Tiling=2,4,1;3dsMax|U|Scale=0.5;"
                       "3dsMax|U|Offset=0.25,0,0;3dsMax|U|WrapMode='mirror'"));
    const kiln_scene *scene = load_text(material_document(
        MAX_MATERIAL, "5>4:3dsMax|parameters|sourceMap;4>3:3dsMax|Parameters|roughness_map",
        nodes));
    const kiln_texture *map = &scene->materials[0].maps[KILN_MAP_ROUGHNESS];
    expect_same_bytes(image_of(scene, scene->materials, KILN_MAP_ROUGHNESS), read_blob("red.png"));
    expect_numbers(map->scale, 4, 8);
    expect_numbers(map->offset, -1, -7);
    assert_int_equal(map->wrap[1], KILN_WRAP_MIRROR);
    assert_int_equal(map->channel, KILN_CHANNEL_GREEN);
    expect_no_warnings(scene);
}

TEST(an_arnold_image_is_found_through_a_graph_whose_other_nodes_get_a_warning)
{
    write_blob("red.png", png_of_color(RED));
    const char *nodes = text_of(
        "%s%s%s", shader_node(4, "3dsMax|mix|mix=0.5"), shader_node(5, "3dsMax|checker|contrast=1"),
        shader_node(6, "3dsMax|ai|filename='red.png';3dsMax|ai|sscale=3;3dsMax|ai|twrap=2"));
    const kiln_scene *scene = load_text(
        material_document("3dsMax|ai|base_color=0,0,0",
                          "5>4:input1.shader;6>4:input2.shader;4>3:3dsMax|ai|base_color.shader;"
                          "5>3:3dsMax|ai|metalness.shader",
                          nodes));
    expect_same_bytes(image_of(scene, scene->materials, KILN_MAP_BASE_COLOR), read_blob("red.png"));
    expect_numbers(scene->materials[0].maps[KILN_MAP_BASE_COLOR].scale, 3, 1);
    assert_int_equal(scene->materials[0].maps[KILN_MAP_BASE_COLOR].wrap[1], KILN_WRAP_CLAMP);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "only the image \"red.png\" is kept");
    expect_warning(scene, KILN_WARNING_DROPPED, "names no image");
}

TEST(a_hardware_shaders_textures_go_by_their_names_and_semantics)
{
    static const struct {
        const char *name;
        kiln_map map;
    } cases[] = {
        {"DiffuseTexture", KILN_MAP_BASE_COLOR},
        {"NormalTexture", KILN_MAP_NORMAL},
        {"SpecularColorTexture", KILN_MAP_SPECULAR},
        {"OpacityMaskTexture", KILN_MAP_OPACITY},
        {"tex0", KILN_MAP_EMISSIVE},
    };
    const char *objects = text_of(
        "%s%s%s", red_texture(""),
        fbx_object("Implementation", 5, "", "", "ShaderLanguage='HLSL'", ""),
        fbx_object("BindingTable", 6, "", "", "",
                   "Entry: 'Maya|tex0', 'FbxPropertyEntry', 'Emissive', 'FbxSemanticEntry'"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const kiln_scene *scene = load_text(
            material_document("", text_of("3>5;6>5;4>3:Maya|%s", cases[i].name), objects));
        assert_int_equal(scene->materials[0].maps[cases[i].map].image, 0);
        expect_no_warnings(scene);
    }
    const kiln_scene *off =
        load_text(material_document("Maya|UseDiffuseTexture=0;Maya|DiffuseColor=0,1,0",
                                    "3>5;4>3:Maya|DiffuseTexture", objects));
    expect_numbers(off->materials[0].base_color, 0, 1, 0);
    expect_warning(off, KILN_WARNING_DROPPED, "switched off");
}

TEST(a_connected_fbx_texture_that_is_not_used_gets_a_warning_unless_it_repeats_one)
{
    const char *textures = text_of("%s%s", red_texture(""), file_texture(5, "other.png", ""));
    expect_no_warnings(
        load_text(material_document("", "4>3:DiffuseColor;4>3:AmbientColor", textures)));
    static const char *const links[] = {"5>3:AmbientColor", "5>3:DiffuseColor",
                                        "5>3:DisplacementColor", "5>3", "5>1"};
    for (size_t i = 0; i < COUNT_OF(links); i++) {
        expect_warning(
            load_text(material_document("", text_of("4>3:DiffuseColor;%s", links[i]), textures)),
            KILN_WARNING_DROPPED, "\"other.png\"");
    }
}

TEST(physical_fbx_glass_transmits_and_keeps_its_specular_and_sheen)
{
    const kiln_material *glass = material_with(
        "Maya|baseColor=0.5,0.5,0.5;Maya|transmission=1;Maya|transmissionColor=0,1,0;Maya|"
        "metalness=0;"
        "Maya|specular=0.5;Maya|sheen=0.5;Maya|sheenColor=1,0,0;Maya|sheenRoughness=0.3");
    expect_near(glass->transmission, 1);
    expect_numbers(glass->base_color, 0, 1, 0, 1);
    expect_near(glass->specular_factor, 0.5);
    expect_numbers(glass->sheen_color, 0.5, 0, 0);
    expect_near(glass->sheen_roughness, 0.3);
}

TEST(fbx_6100_texture_layers_may_have_an_underscore_in_their_name)
{
    write_blob("red.png", png_of_color(RED));
    const kiln_scene *scene = load_text(fbx_old_document(
        "Model: 'Model::n', 'Mesh' { Vertices: 0,0,0,1,0,0,0,1,0 PolygonVertexIndex: 0,1,-3\n"
        "LayerElementEmissive_Textures: 0 { TextureId: 0 } } Material: 'Material::m', '' {}\n"
        "Texture: 'Texture::t', '' { RelativeFilename: 'red.png' }",
        "Connect: 'OO', 'Material::m', 'Model::n' Connect: 'OO', 'Texture::t', 'Model::n'", ""));
    assert_int_equal(scene->materials[0].maps[KILN_MAP_EMISSIVE].image, 0);
    expect_numbers(scene->materials[0].emissive, 1, 1, 1);
}
