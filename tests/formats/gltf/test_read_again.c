/* glTF to glTF: what is kept, and what is reported as dropped. */
#include "support/gltf.h"
#include "support/support.h"

#define UV_CORNERS "'attributes':{'POSITION':0,'TEXCOORD_0':1,'TEXCOORD_1':1}"

/* Textures 0 and 1 are red and blue, one from a data URI and one from a view. */
static kiln_scene *load_with_textures(const char *members)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "VEC2", 0, 0, 1, 0, 0, 1);
    gltf_add_view(draft, png_of_color(BLUE), "");
    return load_text(gltf_text(
        draft, text_of("'images':[{'name':'red','uri':'%s'},{'name':'blue','bufferView':2}],"
                       "'samplers':[{'wrapS':33071,'wrapT':33648,'magFilter':9728}],"
                       "'textures':[{'source':0,'sampler':0},{'source':1}],%s",
                       data_uri_of(png_of_color(RED)), members)));
}

static kiln_scene *load_material(const char *material)
{
    return load_with_textures(
        text_of(GLTF_SHOWING(UV_CORNERS ",'material':0") ",'materials':[{%s}]", material));
}

static kiln_scene *load_every_extension(void)
{
    return load_with_textures(
        "'nodes':[{'name':'n','mesh':0,'camera':0,'extensions':{'KHR_lights_punctual':{'light':0},"
        "'KHR_node_visibility':{'visible':false}}}],"
        "'cameras':[{'type':'perspective','perspective':{'yfov':0.5,'znear':1,'zfar':9}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'point','intensity':3}]}},"
        "'meshes':[{'primitives':[{" UV_CORNERS ",'material':0},{" UV_CORNERS ",'material':1}]}],"
        "'materials':[{'name':'all','doubleSided':true,'alphaMode':'MASK','alphaCutoff':0.25,"
        "'pbrMetallicRoughness':{'baseColorFactor':[0.1,0.2,0.3,0.4],'metallicFactor':0.5,"
        "'roughnessFactor':0.75,'metallicRoughnessTexture':{'index':1},"
        "'baseColorTexture':{'index':0,'texCoord':1,'extensions':{'KHR_texture_transform':"
        "{'offset':[1,2],'scale':[3,4],'rotation':0.5}}}},"
        "'normalTexture':{'index':1,'scale':2},'occlusionTexture':{'index':0,'strength':0.5},"
        "'emissiveTexture':{'index':1},'emissiveFactor':[1,0.5,0],'extensions':{"
        "'KHR_materials_emissive_strength':{'emissiveStrength':4},'KHR_materials_ior':{'ior':1.25},"
        "'KHR_materials_clearcoat':{'clearcoatFactor':0.5,'clearcoatRoughnessFactor':0.25},"
        "'KHR_materials_anisotropy':{'anisotropyStrength':0.75,'anisotropyRotation':1},"
        "'KHR_materials_sheen':{'sheenColorFactor':[0.5,0.5,0.5],'sheenRoughnessFactor':0.5},"
        "'KHR_materials_specular':{'specularColorFactor':[1,0.5,2],"
        "'specularColorTexture':{'index':0}}}},"
        "{'name':'flat','alphaMode':'BLEND','extensions':{'KHR_materials_unlit':{}}}]");
}

TEST(gltf_materials_keep_every_factor_and_extension)
{
    static const struct {
        const char *path;
        double value;
    } members[] = {
        {"alphaCutoff", 0.25},
        {"pbrMetallicRoughness/baseColorFactor/3", 0.4},
        {"pbrMetallicRoughness/metallicFactor", 0.5},
        {"pbrMetallicRoughness/roughnessFactor", 0.75},
        {"pbrMetallicRoughness/baseColorTexture/texCoord", 1},
        {"pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/offset/1", 2},
        {"pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/scale/0", 3},
        {"pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform/rotation", 0.5},
        {"normalTexture/scale", 2},
        {"occlusionTexture/strength", 0.5},
        {"emissiveFactor/1", 0.5},
        {"extensions/KHR_materials_emissive_strength/emissiveStrength", 4},
        {"extensions/KHR_materials_ior/ior", 1.25},
        {"extensions/KHR_materials_clearcoat/clearcoatFactor", 0.5},
        {"extensions/KHR_materials_clearcoat/clearcoatRoughnessFactor", 0.25},
        {"extensions/KHR_materials_anisotropy/anisotropyStrength", 0.75},
        {"extensions/KHR_materials_anisotropy/anisotropyRotation", 1},
        {"extensions/KHR_materials_sheen/sheenColorFactor/0", 0.5},
        {"extensions/KHR_materials_specular/specularColorFactor/2", 2},
    };
    kiln_scene *scene = load_every_extension();
    glb file = glb_of(scene);
    expect_no_warnings(scene);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        expect_json(file.json, text_of("materials/0/%s", members[i].path), members[i].value);
    }
    assert_true(json_is_true(find_json(file.json, "materials/0/doubleSided")));
    assert_string_equal(string_at(file.json, "materials/1/alphaMode"), "BLEND");
    assert_non_null(find_json(file.json, "materials/1/extensions/KHR_materials_unlit"));
    assert_true(scene->nodes[0].hidden);
    assert_int_equal(length_at(file.json, "extensionsUsed"), 10);
}

TEST(gltf_images_pass_through_once_each_with_their_samplers)
{
    glb file = glb_of(load_every_extension());
    assert_int_equal(length_at(file.json, "images"), 2);
    expect_same_bytes(read_texture(file, "materials/0/occlusionTexture/index"), png_of_color(RED));
    expect_same_bytes(
        read_texture(file, "materials/0/pbrMetallicRoughness/metallicRoughnessTexture/index"),
        png_of_color(BLUE));
    expect_json(file.json, "samplers/0/wrapS", 33071);
    expect_json(file.json, "samplers/0/wrapT", 33648);
    expect_json(file.json, "samplers/0/magFilter", 9728);
}

TEST(an_empty_gltf_material_is_a_rough_white_metal)
{
    const kiln_material *material = load_material("")->materials;
    expect_numbers(material->base_color, 1, 1, 1, 1);
    expect_near(material->metallic, 1);
    expect_near(material->roughness, 1);
}

TEST(a_gltf_image_file_is_found_by_its_decoded_name_or_reported)
{
    const char *text = gltf_text(
        gltf_start(),
        GLTF_SHOWING(GLTF_CORNERS ",'material':0") ",'textures':[{'source':0}],"
                                                   "'materials':[{'emissiveTexture':{'index':0}}],'"
                                                   "images':[{'uri':'a%20b.png'}]");
    expect_warning(load_text(text), KILN_WARNING_MISSING_FILE, "a b.png");
    write_blob("a b.png", png_of_color(GREEN));
    expect_same_bytes(read_image(glb_of(load_text(text)), 0), png_of_color(GREEN));
}

TEST(specular_glossiness_keeps_its_colour_and_gloss)
{
    kiln_scene *scene = load_material("'extensions':{'KHR_materials_pbrSpecularGlossiness':"
                                      "{'diffuseFactor':[1,0.5,0,1],'glossinessFactor':0.75}}");
    expect_numbers(scene->materials[0].base_color, 1, 0.5, 0, 1);
    expect_near(scene->materials[0].roughness, 0.25);
    expect_near(scene->materials[0].metallic, 0);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "specular-glossiness");
}

TEST(our_own_gltf_with_every_extension_converts_to_the_same_bytes)
{
    static const char *const paths[] = {"once.glb", "once.gltf"};
    kiln_scene *scene = load_every_extension();
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        save_scene(scene, paths[i]);
        expect_success(run_meshkiln("convert", paths[i], "-o", "twice.glb", "--strict"));
        expect_same_bytes(read_blob("twice.glb"), read_blob("once.glb"));
    }
}

static void expect_same_shape(shape actual, shape expected)
{
    assert_int_equal(actual.count, expected.count);
    for (size_t i = 0; i < 3 * actual.count; i++) {
        const double *corner = expected.triangles[i / 3].corners[i % 3];
        expect_numbers(actual.triangles[i / 3].corners[i % 3], corner[0], corner[1], corner[2]);
    }
}

TEST(the_example_character_survives_gltf_to_gltf)
{
    static const char *const lists[] = {"materials", "textures", "samplers", "cameras"};
    kiln_scene *source = load_path(EMBER_DAE, NULL);
    save_scene(source, "once.glb");
    expect_success(run_meshkiln("convert", "once.glb", "-o", "twice.glb", "--strict"));
    kiln_scene *again = load_path("twice.glb", NULL);
    assert_int_equal(again->node_count, source->node_count);
    assert_int_equal(again->clip_count, source->clip_count);
    expect_same_shape(shape_at_rest(again), shape_at_rest(source));
    for (uint32_t clip = 0; clip < source->clip_count; clip++) {
        assert_string_equal(again->clips[clip].name, source->clips[clip].name);
        expect_same_shape(shape_at(again, clip, 0.37), shape_at(source, clip, 0.37));
    }
    glb once = parse_glb(read_blob("once.glb"));
    glb twice = parse_glb(read_blob("twice.glb"));
    assert_int_equal(twice.buffer.size, once.buffer.size);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *list = find_json(once.json, lists[i]);
        assert_true(!list || json_equal(list, find_json(twice.json, lists[i])));
    }
}

TEST(whatever_the_gltf_reader_drops_is_reported)
{
    static const char *const losses[][2] = {
        {GLTF_SHOWING(GLTF_CORNERS ",'mode':1"), "left over"},
        {GLTF_SHOWING(GLTF_CORNERS "},{'attributes':{'NORMAL':0}"), "no positions"},
        {GLTF_TRIANGLE ",'animations':[{'channels':[{'sampler':0,'target':{'path':'pointer'}}]}]",
         "a channel of animations[0]"},
    };
    for (size_t i = 0; i < COUNT_OF(losses); i++) {
        expect_warning(load_text(gltf_text(gltf_start(), losses[i][0])), KILN_WARNING_DROPPED,
                       losses[i][1]);
    }
    expect_warning(load_material("'extensions':{'KHR_materials_sheen':{'colorFactor':[1,0,0]}}"),
                   KILN_WARNING_DROPPED, "colorFactor");
}

TEST(a_gltf_index_of_refraction_of_zero_means_a_very_high_one)
{
    const char *text = gltf_text(
        gltf_start(),
        GLTF_SHOWING(
            GLTF_CORNERS
            ",'material':0") ",'materials':[{'extensions':{'KHR_materials_ior':{'ior':0}}}]");
    const kiln_scene *scene = load_text(text);
    expect_near(scene->materials[0].ior, 1000);
    expect_json(glb_of(scene).json, "materials/0/extensions/KHR_materials_ior/ior", 0);
    scene = load_text(replaced(text, "ior\":0", "ior\":0.5"));
    expect_near(scene->materials[0].ior, 1);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "below 1");
}
