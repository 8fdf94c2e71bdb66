/* However an editor or exporter saved a model, it gives the bytes of the clean one. */
#include "support/gltf.h"
#include "support/support.h"

typedef struct text_variant {
    const char *encoding;
    const char *start;
    const char *old; /* replaced in the files that have it */
    const char *replacement;
    const char *warning; /* NULL: there is none */
} text_variant;

static const text_variant VARIANTS[] = {
    {"UTF-8", "\uFEFF", NULL, NULL, NULL},
    {"UTF-16LE", "\uFEFF", "\n", "\r\n", NULL},
    {"UTF-16BE", "\uFEFF", NULL, NULL, NULL},
    {"UTF-16LE", "", "utf-8", "UTF-16", NULL},
    {"WINDOWS-1252", "", "utf-8", "windows-1252", NULL},
    {"WINDOWS-1252", "", "utf-8", "ISO-8859-1", NULL},
    {"UTF-8", "", "utf-8", "ISO-8859-1", NULL},
    {"UTF-8", "\n\n", NULL, NULL, NULL},
    {"UTF-8", "", "\n", "\r\n", NULL},
    {"UTF-8", "", "\n", "\r", NULL},
    {"UTF-8", "", "\n", " \t\n\n\t", NULL},
    {"UTF-8", "", " ", "\t", NULL},
    {"UTF-8", "", "0.5", "+5.0E-001", NULL},
    {"UTF-8", "", "0.5", "0,5", "decimal comma"},
    {"UTF-8", "", "0.0", "1.#QNAN0", "not a number"},
    {"UTF-8", "", "0.0", "-1.#IND00", "not a number"},
    {"UTF-8", "", ".png", ".PNG", NULL},
    {"UTF-8", "", ".mtl", ".MTL", NULL},
    {"UTF-8", "", "bäume/holz", "BäUME\\Holz", NULL},
    {"UTF-8", "", "bäume/", ".\\x\\..\\bäume\\\\", NULL},
    {"UTF-8", "", "bäume/", "C:\\Users\\Zoë\\bäume\\", NULL},
};

static const char *save_as_text(const char *path, const char *text, const text_variant *variant)
{
    text = variant->old && strstr(text, variant->old)
               ? replaced(text, variant->old, variant->replacement)
               : text;
    return write_blob(path, encoded(text_of("%s%s", variant->start, text), variant->encoding));
}

static const char *save_obj(const text_variant *variant)
{
    save_as_text("模型/grün.mtl", "newmtl grün€\nKd 0.5 1 0\nmap_Kd -s 0.5 2 bäume/holz.png\n",
                 variant);
    return save_as_text("模型/A.OBJ",
                        "mtllib grün.mtl\no café€\nv 0.0 0 0\nv 0.5 0 0\nv 0 1 0\nvt 0.5 0\n"
                        "usemtl grün€\nf 1/1 2/1 3/1\n",
                        variant);
}

static const char *save_collada(const text_variant *variant)
{
    const char *text = dae_with_asset(dae_textured("bäume/holz.png"), "<unit meter='0.5'/>");
    text = replaced(text, "<node id='n'>", "<node name='café€'><scale>1\n0.5 1</scale>");
    return save_as_text("模型/A.DAE", replaced(text, "0 0 0 1 0 0", "0.0 0 0\n0.5 0 0"), variant);
}

static void expect_clean_results(const char *(*save)(const text_variant *variant))
{
    write_blob("模型/bäume/holz.png", png_of_color(RED));
    const kiln_scene *clean =
        load_path(save(&(text_variant){.encoding = "UTF-8", .start = ""}), NULL);
    expect_no_warnings(clean);
    assert_string_equal(clean->nodes->name, "café€");
    assert_int_equal(clean->images->format, KILN_IMAGE_PNG);
    save_scene(clean, "clean.glb");
    for (const text_variant *variant = VARIANTS; variant < VARIANTS + COUNT_OF(VARIANTS);
         variant++) {
        const kiln_scene *scene = load_path(save(variant), NULL);
        if (save == save_obj && strcmp(variant->encoding, "WINDOWS-1252") == 0) {
            expect_warning(scene, KILN_WARNING_REPAIRED, "--encoding");
        } else if (variant->warning) {
            expect_warning(scene, KILN_WARNING_REPAIRED, variant->warning);
        } else {
            expect_no_warnings(scene);
        }
        save_scene(scene, "a.glb");
        expect_same_bytes(read_blob("a.glb"), read_blob("clean.glb"));
    }
}

TEST(obj_and_mtl_give_one_result_however_they_were_saved)
{
    expect_clean_results(save_obj);
}

TEST(collada_gives_one_result_however_it_was_saved)
{
    expect_clean_results(save_collada);
}

static blob as_glb(const char *path, blob content)
{
    save_scene(load_path(write_blob(path, content), NULL), "out.glb");
    return read_blob("out.glb");
}

static void expect_the_same_however_saved(const char *path, const char *text)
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

TEST(md5_is_the_same_however_it_was_saved)
{
    write_blob("模型/Töne/skin.png", png_of_color(RED));
    expect_the_same_however_saved("模型/A.MD5MESH", MD5);
    const kiln_scene *scene = load_text(replaced(MD5, "1.5", "1,5"));
    expect_bounds(shape_at_rest(scene), 0, 0, 0, 1.5, 1, 0);
    expect_warning(scene, KILN_WARNING_REPAIRED, ":17: a decimal comma");
    expect_error(refusal_of_text(replaced(MD5, "1.5", "1.#QNAN")), KILN_ERROR_MALFORMED,
                 ":17: found \"1.#QNAN\", but expected a finite number");
}

static const char *textured_gltf(const char *buffer_uri)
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

TEST(gltf_is_the_same_however_it_was_saved)
{
    const char *text = textured_gltf("Töne\\\\A.BIN");
    expect_the_same_however_saved("模型/A.GLTF", text);
    blob clean = as_glb("模型/A.GLTF", blob_of(text));
    expect_same_bytes(as_glb("模型/A.GLTF", blob_of(textured_gltf("T%C3%B6ne/a.bin"))), clean);
    expect_same_bytes(as_glb("模型/A.GLTF", blob_of(textured_gltf("T%F6ne/a.bin"))), clean);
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
    const char *text = textured_gltf("a.bin");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        expect_error(refusal_of_text(replaced(text, faults[i][0], faults[i][1])),
                     KILN_ERROR_MALFORMED, faults[i][2]);
    }
}
