/* FBX files as other systems, locales and editors save them. */
#include "support/fbx.h"
#include "support/support.h"

static const char *new_document(const char *name)
{
    return fbx_document(FBX_TAKE_LINKS "2>1;10>91;10>1:Lcl Translation;11>10:d|X",
                        fbx_model(1, name, "Lcl Translation=0,0,2.5"), fbx_triangle(""),
                        fbx_take(0, 2), fbx_curve(10, (fbx_keys){"0,1,2", "0,9,4", .flags = 0}));
}

/* The triangle has the given further records, and X the given keys. */
static const char *old_document(const char *records, const char *keys)
{
    return fbx_old_document(
        text_of("Model: 'Model::n', 'Mesh' {\nVertices: 0,0,0,1,0,0,0,1,0\n"
                "PolygonVertexIndex: 0,1,-3\n%s\n}",
                records),
        "; what lies in the scene\nConnect: 'OO', 'Model::n', 'Model::Scene'",
        text_of("Take: 'take' {\nModel: 'Model::n' {\nChannel: 'T' {\nChannel: 'X' {\n"
                "Key: %s\n}\n}\n}\n}",
                keys));
}

static const char *plain_old_document(void)
{
    return old_document("", "0,0,L,46186158000,4,L");
}

static blob converted(blob file)
{
    const kiln_scene *scene = load_blob(file, NULL);
    expect_no_warnings(scene);
    save_scene(scene, "out.glb");
    return read_blob("out.glb");
}

TEST(ascii_fbx_gives_the_same_bytes_in_any_encoding_line_ends_and_spacing)
{
    const char *documents[] = {new_document("n"), plain_old_document()};
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        const char *text = documents[i];
        const char *marked = text_of("\uFEFF%s", text);
        const blob variants[] = {
            blob_of(marked),
            blob_of(replaced(text, "\n", "\r\n")),
            blob_of(replaced(text, "\n", "\r")),
            blob_of(replaced(replaced(text, ": ", ":\t"), "\n", "\t\n\t")),
            blob_of(text_of("\n\n%s\x1A", text)),
            encoded(marked, "UTF-16LE"),
            encoded(text, "UTF-16LE"),
            encoded(marked, "UTF-16BE"),
            encoded(text, "UTF-16BE"),
        };
        blob clean = converted(blob_of(text));
        for (size_t k = 0; k < COUNT_OF(variants); k++) {
            expect_same_bytes(converted(variants[k]), clean);
        }
    }
}

TEST(fbx_names_in_windows_1252_or_utf16_become_utf8)
{
    const char *old = new_document("caf\xE9 \x80");
    node_named(load_text(old), "café €");
    node_named(load_blob(fbx_binary(old, (fbx_encoding){.version = 7400}), NULL), "café €");
    blob wide = encoded(text_of("\uFEFF%s", new_document("café")), "UTF-16LE");
    assert_string_equal(load_blob(wide, NULL)->nodes->name, "café");
}

TEST(an_fbx_texture_is_found_despite_capitals_backslashes_and_an_old_encoding)
{
    blob red = png_of_color(RED);
    write_blob("модели/tex/café.png", red);
    const char *document = fbx_document(
        "2>1;3>1;4>3:DiffuseColor", fbx_model(1, "n", ""), fbx_triangle(""),
        fbx_object("Material", 3, "paint", "", "", ""),
        fbx_object("Texture", 4, "", "", "", "FileName: 'D:\\Work\\TEX\\Caf\xE9.PNG'"));
    const blob files[] = {blob_of(document), fbx_binary(document, (fbx_encoding){.version = 7400})};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const kiln_scene *scene = load_path(write_blob("модели/BOX.FBX", files[i]), NULL);
        expect_warning(scene, KILN_WARNING_REPAIRED, "--encoding");
        expect_same_bytes(((blob){(const char *)scene->images->data, scene->images->size}), red);
    }
}

static void expect_key_left_out(const char *document, double seconds)
{
    const kiln_scene *scene = load_text(document);
    assert_int_equal(expect_warning(scene, KILN_WARNING_REPAIRED, "a key of a curve")->count, 1);
    assert_int_equal(scene->clips->tracks->key_count, 2);
    expect_numbers(scene->clips->tracks->times, 0, seconds);
    expect_near(scene->clips->tracks->values[3], 4);
}

TEST(an_fbx_key_that_is_no_number_is_left_out_with_a_warning)
{
    static const char *const spellings[] = {"1.#QNAN", "-1.#IND", "1.#INF00", "-nan(ind)", "1e300"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *bad = spellings[i];
        expect_key_left_out(replaced(new_document("n"), "0,9,4", text_of("0,%s,4", bad)), 2);
        expect_key_left_out(old_document("", text_of("0,0,L,5,%s,L,46186158000,4,L", bad)), 1);
        expect_key_left_out(old_document("", text_of("0,0,L,%s,9,L,46186158000,4,L", bad)), 1);
    }
}

TEST(an_fbx_curve_with_no_usable_key_moves_nothing)
{
    const kiln_scene *scene = load_text(replaced(new_document("n"), "0,9,4", "nan,nan,nan"));
    assert_int_equal(expect_warning(scene, KILN_WARNING_REPAIRED, "a key of a curve")->count, 3);
    assert_int_equal(scene->clip_count, 0);
}

static const char *with_property(const char *name_and_labels, const char *values)
{
    return old_document(text_of("Properties60: {\nProperty: %s,%s\n}", name_and_labels, values),
                        "0,0,L");
}

TEST(ascii_fbx_with_decimal_commas_is_refused_for_that_reason)
{
    const char *old = plain_old_document();
    const char *documents[] = {
        replaced(new_document("n"), "0,0,0,1,0,0,0,1,0", "0,0,0,1,5,0,0,0,1,5,1,5"),
        replaced(new_document("n"), "0,9,4", "0,9,5,4"),
        replaced(new_document("n"), "\"\", \"\", \"\", 0,0,2.5",
                 "\"Lcl Translation\", \"\", \"A\",0,0,2,5"),
        replaced(new_document("n"), "\"\", \"\", \"\", 100", "\"double\", \"Number\", \"\",2,54"),
        replaced(old, "0,0,0,1,0,0,0,1,0", "0,0,0,1,5,0,0,0,1,0"),
        replaced(old, "0,0,0,1,0,0,0,1,0", "0,0,0,1,05,0,0,0,1,5,1,5"),
        replaced(old, "Key:", "Default: 0,5\nKey:"),
        old_document("", "0,0,L,46186158000,4,5,L"),
        with_property("'DiffuseColor', 'ColorRGB', ''", "0,8,0,8,0,8"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        expect_error(refusal_of_text(documents[i]), KILN_ERROR_MALFORMED, "decimal commas");
    }
}

TEST(fbx_6100_lists_that_may_have_decimal_commas_get_a_warning)
{
    const char *documents[] = {
        replaced(plain_old_document(), "0,0,0,1,0,0,0,1,0", "0,0,0,1,5,0,0,0,1,5,1,5"),
        old_document("LayerElementUV: 0 {\nUV: 0,0,0,5,0,0,1\nUVIndex: 0,1,2\n}", "0,0,L"),
        old_document("Shape: 's' {\nIndexes: 0\nVertices: 0,5,0,0\n}", "0,0,L"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        expect_warning(load_text(documents[i]), KILN_WARNING_DROPPED, "decimal commas");
    }
}

TEST(fbx_numbers_that_only_look_like_decimal_commas_pass)
{
    expect_no_warnings(load_text(with_property("'Mood', 'Number', 'A+U'", "1,0,10")));
    expect_no_warnings(load_text(with_property("'Tint', 'Color', 'A'", "0.5,0,0,1")));
    expect_no_warnings(load_text(with_property("'Note', 'KString', ''", "'1,05'")));
    expect_no_warnings(load_text(replaced(plain_old_document(), "0,1,0\n", "0,1,0,0.5,0,0\n")));
}

TEST(fbx_names_and_paths_take_the_encoding_that_is_given)
{
    write_blob("砖.png", png_of_color(RED));
    const char *document =
        fbx_document("2>1;3>1;4>3:DiffuseColor", fbx_model(1, "房屋", ""), fbx_triangle(""),
                     fbx_object("Material", 3, "m", "", "", ""),
                     fbx_object("Texture", 4, "t", "", "", "RelativeFilename: '砖.png'"));
    blob ascii = encoded(document, "GBK");
    const blob files[] = {ascii, fbx_binary(ascii.data, (fbx_encoding){.version = 7400})};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const kiln_scene *scene = load_blob(files[i], &(kiln_load_opts){.encoding = "GBK"});
        assert_string_equal(scene->nodes[0].name, "房屋");
        assert_int_equal(scene->images[0].format, KILN_IMAGE_PNG);
        expect_warning(load_blob(files[i], NULL), KILN_WARNING_REPAIRED, "--encoding");
    }
}
