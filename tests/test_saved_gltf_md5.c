/* glTF and MD5 as editors, exporters and Windows save them. */
#include "support/gltf.h"
#include "support/support.h"

static blob as_glb(const char *path, blob content)
{
    save_scene(load_path(write_blob(path, content), NULL), "out.glb");
    return read_blob("out.glb");
}

static void expect_alike_however_saved(const char *path, const char *text)
{
    const char *marked = text_of("\xEF\xBB\xBF%s", text);
    const blob variants[] = {
        blob_of(marked),
        encoded(marked, "UTF-16LE"),
        encoded(marked, "UTF-16BE"),
        encoded(text, "UTF-16LE"),
        encoded(text, "WINDOWS-1252"),
        blob_of(replaced(text, "\n", "\r\n")),
        blob_of(replaced(text, "\n", "\r")),
        blob_of(replaced(text, " ", "\t")),
        blob_of(text_of("%s\r\n\x1A", text)),
    };
    blob clean = as_glb(path, blob_of(text));
    assert_non_null(memmem(clean.data, clean.size, "\"Zoë€\"", strlen("\"Zoë€\"")));
    assert_non_null(memmem(clean.data, clean.size, "image/png", strlen("image/png")));
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        expect_same_bytes(as_glb(path, variants[i]), clean);
    }
}

static const char MD5[] = "MD5Version 10\nnumJoints 1\nnumMeshes 1\n"
                          "joints {\n\"Zoë€\" -1 ( 0 0 0 ) ( 0 0 0 ) // root\n}\n"
                          "mesh {\nshader \"Töne\\SKIN.PNG\"\nnumverts 3\n"
                          "vert 0 ( 0 0 ) 0 1\nvert 1 ( 1 0 ) 1 1\nvert 2 ( 0 1 ) 2 1\n"
                          "numtris 1\ntri 0 0 2 1\nnumweights 3\nweight 0 0 1 ( 0 0 0 )\n"
                          "weight 1 0 1 ( 1.5 0 0 )\nweight 2 0 1 ( 0 0 1 )\n}\n";

TEST(md5_is_alike_however_it_was_saved)
{
    write_blob("模型/Töne/skin.png", png_of_color(RED));
    expect_alike_however_saved("模型/A.MD5MESH", MD5);
    const kiln_scene *scene = load_text(replaced(MD5, "1.5", "1,5"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1.5, 1, 0);
    expect_warning(scene, KILN_WARNING_REPAIRED, ":17: a decimal comma");
    expect_error(refusal_of_text(replaced(MD5, "1.5", "1.#QNAN")), KILN_ERROR_MALFORMED,
                 ":17: found \"1.#QNAN\", but expected a finite number");
}

static const char *painted_gltf(const char *buffer_uri)
{
    gltf_draft *draft = gltf_start();
    write_blob("模型/Töne/a.bin", gltf_buffer(draft));
    write_blob("模型/Töne/skin.png", png_of_color(RED));
    return gltf_text_with_uri(
        draft, buffer_uri,
        "'nodes':[{'name': 'Zoë€','mesh':0,'scale':[1.5,1,1]}],'textures':[{'source':0}],\n"
        "'images':[{'uri':'Töne\\\\SKIN.PNG'}],'materials':[{'alphaCutoff':0.25,"
        "'emissiveTexture':{'index':0}}]," GLTF_MESH(GLTF_CORNERS ",'material':0"));
}

TEST(gltf_is_alike_however_it_was_saved)
{
    const char *text = painted_gltf("Töne\\\\A.BIN");
    expect_alike_however_saved("模型/A.GLTF", text);
    blob clean = as_glb("模型/A.GLTF", blob_of(text));
    expect_same_bytes(as_glb("模型/A.GLTF", blob_of(painted_gltf("T%C3%B6ne/a.bin"))), clean);
    expect_same_bytes(as_glb("模型/A.GLTF", blob_of(painted_gltf("T%F6ne/a.bin"))), clean);
}

TEST(the_usual_mistakes_in_the_json_of_gltf_are_named)
{
    static const char *const faults[][3] = {
        {"0.25", "0,25", ":5: the JSON is broken or cut short: "},
        {"0.25", "0,25", "a decimal point, not a comma"},
        {"1.5", "1,5", "is a comma meant as a decimal point?"},
        {"1.5", "1.#QNAN", "cannot hold NaN"},
        {"1.5", "-1.#IND", "cannot hold NaN"},
        {"1.5", "NaN", "cannot hold NaN"},
        {"1.5", "Infinity", "or infinity"},
        {"\\\\SKIN", "\\SKIN", "a backslash must be doubled"},
    };
    const char *text = painted_gltf("a.bin");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_text(replaced(text, faults[i][0], faults[i][1])),
                     KILN_ERROR_MALFORMED, faults[i][2]);
    }
}

TEST(a_gltf_data_uri_may_be_percent_encoded)
{
    gltf_draft *draft = gltf_start();
    const char *zeros = repeated("%00", 12);
    const char *const uris[] = {
        text_of("data:application/octet-stream,%s%%00%%00%%80?%s%%00%%00%%80%%3f%%00%%00%%00%%00",
                zeros, zeros),
        replaced(replaced(data_uri_of(gltf_buffer(draft)), "AAAA", "%41AAA"), "base64", "BASE64"),
    };
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        expect_bounds(shape_at_rest(load_text(gltf_text_with_uri(draft, uris[i], GLTF_TRIANGLE))),
                      0, 0, 0, 1, 1, 0);
    }
}

TEST(a_gltf_clip_with_keys_before_zero_is_moved_as_a_whole)
{
    gltf_draft *draft = gltf_start();
    gltf_add_floats(draft, "SCALAR", 0, 1, 2);
    gltf_add_floats(draft, "SCALAR", -0.5, -0.25, 1);
    const kiln_scene *scene = load_text(gltf_text(
        draft,
        "'nodes':[{}],'animations':[{'samplers':[{'input':1,'output':0},{'input':2,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}},"
        "{'sampler':1,'target':{'node':0,'path':'scale'}}]},{'samplers':[{'input':1,'output':0}],"
        "'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}]}]"));
    expect_numbers(scene->clips[0].tracks[0].times, 0.5, 1.5, 2.5);
    expect_numbers(scene->clips[0].tracks[1].times, 0, 0.25, 1.5);
    expect_numbers(scene->clips[1].tracks[0].times, 0, 1, 2);
    expect_warning(scene, KILN_WARNING_REPAIRED, "animations[0] has keys before 0 s");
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
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "of 0, for infinity, which becomes 1000");
    scene = load_text(replaced(text, "ior\":0", "ior\":0.5"));
    expect_near(scene->materials[0].ior, 1);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "below 1");
}
