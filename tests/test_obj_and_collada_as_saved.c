/* However an editor or exporter saved a model, it gives the bytes of the clean one. */
#include "support/support.h"

typedef struct saving {
    const char *encoding;
    const char *start;
    const char *old; /* replaced in the files that have it */
    const char *replacement;
    const char *warning; /* NULL: there is none */
} saving;

static const saving SAVINGS[] = {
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

static const char *save_as_text(const char *path, const char *text, const saving *how)
{
    text = how->old && strstr(text, how->old) ? replaced(text, how->old, how->replacement) : text;
    return write_blob(path, encoded(text_of("%s%s", how->start, text), how->encoding));
}

static const char *save_obj(const saving *how)
{
    save_as_text("模型/grün.mtl", "newmtl grün€\nKd 0.5 1 0\nmap_Kd -s 0.5 2 bäume/holz.png\n",
                 how);
    return save_as_text("模型/A.OBJ",
                        "mtllib grün.mtl\no café€\nv 0.0 0 0\nv 0.5 0 0\nv 0 1 0\nvt 0.5 0\n"
                        "usemtl grün€\nf 1/1 2/1 3/1\n",
                        how);
}

static const char *save_collada(const saving *how)
{
    const char *text = dae_with_asset(dae_textured("bäume/holz.png"), "<unit meter='0.5'/>");
    text = replaced(text, "<node id='n'>", "<node name='café€'><scale>1\n0.5 1</scale>");
    return save_as_text("模型/A.DAE", replaced(text, "0 0 0 1 0 0", "0.0 0 0\n0.5 0 0"), how);
}

static void expect_clean_results(const char *(*save)(const saving *how))
{
    write_blob("模型/bäume/holz.png", png_of_color(RED));
    const kiln_scene *clean = load_path(save(&(saving){.encoding = "UTF-8", .start = ""}), NULL);
    expect_no_warnings(clean);
    assert_string_equal(clean->nodes->name, "café€");
    assert_int_equal(clean->images->format, KILN_IMAGE_PNG);
    save_scene(clean, "clean.glb");
    for (const saving *how = SAVINGS; how < SAVINGS + COUNT_OF(SAVINGS); how++) {
        const kiln_scene *scene = load_path(save(how), NULL);
        if (how->warning) {
            expect_warning(scene, KILN_WARNING_REPAIRED, how->warning);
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

TEST(an_mtl_colour_with_a_bad_number_is_not_taken_for_a_grey)
{
    static const char *const words[] = {"1.#QNAN0", "0.25,", "nan"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const kiln_scene *scene = load_painted(text_of("Kd 0.5 %s 1", words[i]));
        expect_warning(scene, KILN_WARNING_DROPPED, text_of(":2: \"Kd\" has \"%s\"", words[i]));
        expect_numbers(scene->materials->base_color, 1, 1, 1);
    }
    expect_no_warnings(load_painted("Kd 0.5 # grey"));
}

TEST(a_collada_clip_whose_span_is_no_plain_number_says_so)
{
    const char *document = dae_document(
        text_of("%s<library_animation_clips><animation_clip start='0' end='END'>"
                "<instance_animation url='#a'/></animation_clip></library_animation_clips>",
                dae_animation("a", (dae_keys){.target = "n/t.X", .times = "0 1", .values = "0 1"})),
        "<node id='n'><translate sid='t'>0 0 0</translate></node>");
    const kiln_scene *comma = load_text(replaced(document, "END", "0,5"));
    expect_near(kiln_clip_duration(comma->clips), 0.5);
    expect_warning(comma, KILN_WARNING_REPAIRED, "decimal comma");
    expect_warning(load_text(replaced(document, "END", "1.#INF")), KILN_WARNING_DROPPED, "1.#INF");
}

TEST(an_archive_may_name_its_entries_in_windows_1252_with_backslashes)
{
    const zip_member members[] = {{"a.dae", blob_of(dae_textured("bäume/grün.png"))},
                                  {"b\xE4ume\\gr\xFCn.PNG", png_of_color(GREEN)}};
    const kiln_scene *scene = load_path(write_zip("A.KMZ", members, COUNT_OF(members)), NULL);
    expect_same_bytes(read_image(glb_of(scene), 0), members[1].content);
}
