/* The XML and the archives that COLLADA comes in. */
#include "support/support.h"

TEST(xml_entities_and_character_references_are_expanded)
{
    const kiln_scene *scene = load_text(dae_with_doctype(
        "<!ENTITY up '0 2 0'>", "<node name='R&amp;D &lt;caf&#xE9;&gt;'>"
                                "<translate>&up;</translate>" DAE_TRIANGLE "</node>"));
    assert_string_equal(scene->nodes->name, "R&D <café>");
    expect_bounds(shape_at_rest(scene), 0, 2, 0, 1, 3, 0);
}

TEST(padding_may_follow_the_last_tag_but_no_more_xml)
{
    const char *document = dae_document("", DAE_TRIANGLE_NODE);
    expect_no_warnings(load_text(text_of("%s\n\x1A\x1A", document)));
    expect_error(refusal_of_text(text_of("%s\n<COLLADA/>", document)), KILN_ERROR_MALFORMED,
                 ":10: more XML follows </COLLADA>");
}

TEST(a_declared_legacy_encoding_is_honoured)
{
    const char *document = dae_document("", "<node name='caf\xE9'>" DAE_TRIANGLE "</node>");
    const kiln_scene *declared = load_text(replaced(document, "utf-8", "ISO-8859-1"));
    assert_string_equal(declared->nodes->name, "café");
    expect_no_warnings(declared);
    const kiln_scene *undeclared = load_text(document);
    assert_string_equal(undeclared->nodes->name, "café");
    expect_warning(undeclared, KILN_WARNING_REPAIRED, "UTF-8");
}

/* Long lists bypass the XML parser, so each of these lands at their start, middle and end. */
TEST(a_long_number_list_may_hold_comments_cdata_and_character_references)
{
    static const char *const triangles[] = {"<!-- 9 > 8 -->0 1 2 ", "&#48; 1&#x20;2 ",
                                            "<![CDATA[0 1]]> 2 ",   "0 1 <?note 9?>2 ",
                                            "0 1 0<!-- 9 -->0002 ", "0\r\n1\t2\r"};
    for (size_t i = 0; i < COUNT_OF(triangles); i++) {
        for (size_t before = 0; before <= 200; before += 100) {
            const char *list =
                text_of("count='201' material='m'>"
                        "<input semantic='VERTEX' source='#tri-v' offset='0'/><p>%s%s%s</p>",
                        repeated("0 1 2 ", before), triangles[i], repeated("0 1 2 ", 200 - before));
            const kiln_scene *scene =
                load_text(replaced(dae_document("", DAE_TRIANGLE_NODE),
                                   "count='1' material='m'><input semantic='VERTEX' "
                                   "source='#tri-v' offset='0'/><p>0 1 2</p>",
                                   list));
            expect_near(shape_at_rest(scene).area, 201 * 0.5);
            expect_no_warnings(scene);
        }
    }
}

TEST(a_long_list_in_a_comment_is_not_read)
{
    const char *comment = text_of("<p><!-- <p>%s</p> -->0 1 2", repeated("7 ", 300));
    const kiln_scene *scene =
        load_text(replaced(dae_document("", DAE_TRIANGLE_NODE), "<p>0 1 2", comment));
    assert_int_equal(shape_at_rest(scene).count, 1);
}

TEST(line_numbers_stay_right_in_and_after_a_long_list)
{
    const char *padded = replaced(dae_document("", DAE_TRIANGLE_NODE), "0 1 0</float_array>",
                                  text_of("0 1 0%s LAST</float_array>", repeated("\n0 0 0", 100)));
    expect_error(refusal_of_text(padded), KILN_ERROR_MALFORMED, ":104: <float_array> has \"LAST\"");
    expect_error(refusal_of_text(replaced(replaced(padded, "LAST", ""), "</node>", "</nod>")),
                 KILN_ERROR_MALFORMED, ":107: ");
}

TEST(a_list_of_many_pieces_gives_the_same_bytes_on_any_number_of_threads)
{
    enum { COUNT = 20000 };
    char *positions = allocate(COUNT, 64);
    char *indices = allocate(COUNT, 32);
    for (int i = 0, p = 0, k = 0; i < COUNT; i++) {
        p += sprintf(positions + p, "%d 0 0 %d.5 0 0 %d 4 0\n", i, i, i);
        k += sprintf(indices + k, "%d %d %d ", 3 * i, 3 * i + 1, 3 * i + 2);
    }
    const char *triangles = text_of("<triangles count='%d'><input semantic='VERTEX' source='#g-v' "
                                    "offset='0'/><p>%s</p></triangles>",
                                    COUNT, indices);
    const char *document = dae_document(dae_mesh("g", positions, "", triangles),
                                        "<node><instance_geometry url='#g'/></node>");
    const kiln_scene *scene = load_text_with(document, &(kiln_load_opts){.jobs = 4});
    expect_within(shape_at_rest(scene).area, COUNT, 0);
    save_scene(scene, "four.glb");
    save_scene(load_text_with(document, &(kiln_load_opts){.jobs = 1}), "one.glb");
    expect_same_bytes(read_blob("one.glb"), read_blob("four.glb"));
}

TEST(a_zae_opens_the_model_that_its_manifest_names)
{
    const zip_member members[] = {
        {"decoy.dae", blob_of(dae_document("", "<node id='decoy'/>"))},
        {"manifest.xml", blob_of("<dae_root>./the%20model/a.dae#stage</dae_root>")},
        {"the model/a.dae", blob_of(dae_textured("skin.png"))},
        {"skin.png", png_of_color(RED)},
        {"the model/skin.png", png_of_color(GREEN)},
    };
    const kiln_scene *scene = load_path(write_zip("a.zae", members, COUNT_OF(members)), NULL);
    assert_int_equal(mesh_of(scene, "n")->index_count, 3);
    expect_same_bytes(read_image(glb_of(scene), 0), members[4].content);
    expect_no_warnings(scene);
}

TEST(a_kmz_gives_its_model_and_textures_even_from_memory)
{
    const zip_member members[] = {
        {"doc.kml", blob_of("<kml/>")},
        {"models/house.dae", blob_of(dae_textured("../images/Wall.png"))},
        {"images/wall.png", png_of_color(BLUE)},
    };
    blob archive = read_blob(write_zip("a.kmz", members, COUNT_OF(members)));
    const kiln_scene *scene = keep_scene(kiln_load_memory(archive.data, archive.size, NULL, NULL));
    expect_same_bytes(read_image(glb_of(scene), 0), members[2].content);
}

TEST(an_archive_that_is_cut_or_holds_no_model_is_refused)
{
    expect_error(
        refusal_of_path(write_zip("a.kmz", &(zip_member){"doc.kml", blob_of("<kml/>")}, 1), NULL),
        KILN_ERROR_FORMAT, "no .dae");
    blob whole =
        read_blob(write_zip("a.zae", &(zip_member){"a.dae", blob_of(dae_textured("a.png"))}, 1));

    /* A cut in the last six bytes may lose only zeros, which minizip does without. */
    for (size_t size = 4; size < whole.size - 6; size++) {
        expect_contains(refusal_of_blob(((blob){whole.data, size}), NULL)->message, "damaged");
    }
}

TEST(an_archive_may_name_its_entries_in_windows_1252_with_backslashes)
{
    const zip_member members[] = {{"a.dae", blob_of(dae_textured("bäume/grün.png"))},
                                  {"b\xE4ume\\gr\xFCn.PNG", png_of_color(GREEN)}};
    const kiln_scene *scene = load_path(write_zip("A.KMZ", members, COUNT_OF(members)), NULL);
    expect_same_bytes(read_image(glb_of(scene), 0), members[1].content);
}
