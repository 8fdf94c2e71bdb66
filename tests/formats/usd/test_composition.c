/* Composition arcs. A cube's size shows which opinion has won. */
#include "support/usd.h"

static double size_in(const kiln_scene *scene)
{
    shape whole = shape_at_rest(scene);
    assert_int_equal(whole.count, 12);
    return whole.bounds[3] - whole.bounds[0];
}

static double size_of(const char *prims)
{
    return size_in(load_text(text_of(USDA "%s", prims)));
}

TEST(usd_arcs_are_ordered_local_inherit_variant_reference_payload_specialize)
{
    static const char *const opinions[] = {"double size = 1",     "inherits = </I>",
                                           "variantSets = \"v\"", "references = </R>",
                                           "payload = </P>",      "specializes = </S>"};
    const char *stage = "class \"I\" {double size = 2}\nover \"R\" {double size = 4}\n"
                        "over \"P\" {double size = 5}\nclass \"S\" {double size = 6}\n"
                        "def Cube \"c\" (\nspecializes = </S>\npayload = </P>\nreferences = </R>\n"
                        "variantSets = \"v\"\ninherits = </I>\nvariants = {string v = \"a\"}\n) {\n"
                        "double size = 1\nvariantSet \"v\" = {\"a\" {double size = 3}}\n}\n";
    for (size_t i = 0; i < COUNT_OF(opinions); i++) {
        expect_near(size_of(stage), i + 1);
        stage = replaced(stage, opinions[i], "");
    }
}

TEST(usd_sublayers_go_from_strong_to_weak_and_edit_lists)
{
    write_text("strong.usda",
               USDA "over \"c\" (delete references = </A>\nappend references = </B>) {}");
    write_text("weak.usda", USDA "def Cube \"c\" (references = </A>) {}\n"
                                 "over \"A\" {double size = 3}\nover \"B\" {double size = 4}");
    expect_near(size_in(load_text(USDA_WITH("subLayers = [@strong.usda@, @weak.usda@]"))), 4);
    expect_near(size_in(load_text(USDA_WITH("subLayers = [@weak.usda@, @strong.usda@]"))), 3);
}

TEST(a_usd_class_can_be_overridden_where_its_asset_is_referenced)
{
    write_text(
        "parts/a.usda",
        USDA_WITH("defaultPrim = \"a\"") "class \"K\" {double size = 3}\n"
                                         "def Cube \"a\" (inherits = </K>) {double size = 4}");
    expect_near(size_of("def \"c\" (references = @parts/a.usda@) {}"), 4);
    expect_near(size_of("class \"K\" {double size = 5} def \"c\" (references = @parts/a.usda@) {}"),
                5);
}

TEST(opinions_below_a_usd_instance_are_ignored_and_its_mesh_is_shared)
{
    const char *stage =
        "class \"P\" {def Cube \"c\" {double size = 3}}\n"
        "def \"a\" (references = </P>\ninstanceable = true) {over \"c\" {double size = 4}}";
    expect_near(size_of(stage), 3);
    expect_near(size_of(replaced(stage, "true", "false")), 4);
    const kiln_scene *scene = load_text(text_of(USDA "%s def \"b\" (references = </P>) {}", stage));
    assert_int_equal(scene->mesh_count, 1);
    assert_int_equal(shape_at_rest(scene).count, 24);
}

/* The sizes that these tests expect are OpenUSD's. */
TEST(a_usd_reference_into_an_instance_ignores_the_opinions_below_it)
{
    const char *stage = "class \"P\" {def Cube \"x\" {double size = 3}}\n"
                        "class \"I\" (references = </P>\ninstanceable = true) {\n"
                        "over \"x\" {double size = 4}}\ndef \"c\" (references = </I/x>) {}";
    expect_near(size_of(stage), 3);
    expect_near(size_of(replaced(stage, "true", "false")), 4);
}

TEST(the_usd_class_of_a_referenced_prims_parent_can_be_overridden_and_select_variants)
{
    write_text("a.usda", USDA "def \"A\" (inherits = </K>) {def Cube \"x\" {double size = 3}}");
    expect_near(size_of("class \"K\" {over \"x\" {double size = 4}}\n"
                        "def \"c\" (references = @a.usda@</A/x>) {}"),
                4);
    expect_near(size_of("class \"K\" (variantSets = \"v\") {\n"
                        "variantSet \"v\" = {\"a\" {over \"x\" {double size = 5}}}}\n"
                        "over \"A\" (variants = {string v = \"a\"}) {}\n"
                        "def \"c\" (references = @a.usda@</A/x>) {}"),
                5);
}

TEST(a_usd_class_that_is_already_referenced_is_not_inherited_again)
{
    expect_near(size_of("class \"K\" {double size = 3}\n"
                        "def Cube \"c\" (inherits = </K>\nreferences = </K>\nvariantSets = \"v\"\n"
                        "variants = {string v = \"a\"}) {\n"
                        "variantSet \"v\" = {\"a\" {double size = 4}}}"),
                4);
}

TEST(a_usd_class_in_a_variant_is_implied_outside_it)
{
    expect_near(size_of("def \"A\" (variantSets = \"v\"\nvariants = {string v = \"a\"}) {\n"
                        "class \"K\" {double size = 3}\nvariantSet \"v\" = {\"a\" {\n"
                        "def Cube \"c\" (inherits = </A/K>) {double size = 4}}}}"),
                3);
}

TEST(what_an_inherited_usd_class_references_does_not_make_a_prim_a_class)
{
    expect_near(size_of("class \"R\" {double size = 3}\nover \"K\" (references = </R>) {}\n"
                        "class \"P\" {def Cube \"c\" {}}\n"
                        "def \"A\" (references = </P>) {over \"c\" (inherits = </K>) {}}"),
                3);
}

TEST(a_usd_prim_specializes_more_strongly_than_its_ancestors)
{
    expect_near(size_of("class \"S\" {double size = 3\ndef \"c\" {double size = 4}}\n"
                        "class \"R\" (specializes = </S>) {}\n"
                        "def \"A\" (references = </R>) {def Cube \"c\" (specializes = </T>) {}}\n"
                        "class \"T\" {double size = 5}"),
                5);
}

TEST(usd_specializes_arcs_that_openusd_is_unsure_of_get_a_warning)
{
    const char *stage = USDA "class \"K\" {over \"x\" {double size = 3}}\n"
                             "class \"A\" (specializes = </K>) {def Cube \"x\" {}}\n"
                             "def \"c\" (references = </A/x>) {}";
    const kiln_scene *scene = load_text(stage);
    expect_near(size_in(scene), 3);
    expect_warning(scene, KILN_WARNING_APPROXIMATED, "</c> has a specializes arc");
    assert_int_equal(load_text(replaced(stage, "</A/x>", "</A>"))->warning_count, 0);
}

TEST(usd_classes_that_have_no_one_place_get_a_warning)
{
    write_text("a.usda", USDA "class \"K\" {}\ndef \"A\" (inherits = </K>) {\n"
                              "class \"L\" {}\ndef Cube \"c\" (inherits = </A/L>) {}}");
    expect_warning(load_text(USDA "def \"K\" (references = @a.usda@</A>) {}"),
                   KILN_WARNING_APPROXIMATED, "a class whose path");
    expect_warning(load_text(USDA "def \"i\" (references = @a.usda@</A>\ninstanceable = true) {\n"
                                  "over \"L\" {double size = 3}}"),
                   KILN_WARNING_APPROXIMATED, "overridden inside an instance");
}

TEST(the_caller_chooses_a_usd_variant)
{
    const char *stage =
        USDA "def Cube \"c\" (variantSets = \"lod\"\nvariants = {string lod = \"a\"}) {"
             "variantSet \"lod\" = {\"a\" {double size = 3} \"b\" {double size = 4}}}";
    kiln_load_opts opts = {.variants = (const char *[]){"lod=b"}, .variant_count = 1};
    expect_near(size_in(load_text(stage)), 3);
    expect_near(size_in(load_text_with(stage, &opts)), 4);
    opts.variants = (const char *[]){"lod=c"};
    expect_error(refusal_of_blob(blob_of(stage), &opts), KILN_ERROR_INVALID, "\"lod=c\"");
}

TEST(usd_layer_offsets_and_time_codes_per_second_move_time_samples)
{
    write_text(
        "a.usda",
        USDA_WITH(
            "timeCodesPerSecond = 10") "def Xform \"n\" {\n"
                                       "double3 xformOp:translate.timeSamples = {0: (0, 0, 0), 10: "
                                       "(8, 0, 0)}\n"
                                       "uniform token[] xformOpOrder = [\"xformOp:translate\"]}");
    const kiln_scene *scene =
        load_text(USDA "def \"n\" (references = @a.usda@</n> (offset = 24; scale = 2)) {}");
    expect_near(kiln_clip_duration(&scene->clips[0]), 3);
    expect_near(world_at(scene, "n", 1)[12], 0);
    expect_near(world_at(scene, "n", 1.5)[12], 2);
}

TEST(usd_cycles_and_missing_targets_get_warnings)
{
    write_text("a.usda",
               USDA_WITH("subLayers = [@a.usda@]") "def \"a\" (references = @b.usda@</b>) {}");
    write_text("b.usda", USDA "def Cube \"b\" (references = [@a.usda@</a>, @gone.usda@, </x>]) {}");
    const kiln_scene *scene = load_path("a.usda", NULL);
    expect_near(size_in(scene), 2);
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "sublayer of itself");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "b.usda:4: the reference to @a.usda@</a>");
    expect_warning(scene, KILN_WARNING_BROKEN_REFERENCE, "no such prim");
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "gone.usda");
}

TEST(usd_references_that_multiply_are_refused_at_the_node_limit)
{
    const char *levels = numbered(
        "class \"L^\" {def \"a\" (references = </L@>) {} def \"b\" (references = </L@>) {}}\n", 40);
    const char *stage =
        text_of(USDA "class Cube \"L0\" {}\n%sdef \"r\" (references = </L40>) {}", levels);
    const kiln_load_opts opts = {.limits.nodes = 20000};
    expect_error(refusal_of_blob(blob_of(stage), &opts), KILN_ERROR_LIMIT, "20000 nodes");
}

TEST(confinement_covers_usd_layers)
{
    write_text("outside.usda", USDA "def Cube \"c\" {}");
    write_text("in/a.usda", USDA_WITH("subLayers = [@../outside.usda@]"));
    assert_int_equal(load_path("in/a.usda", NULL)->mesh_count, 1);
    const kiln_scene *scene = load_path("in/a.usda", &(kiln_load_opts){.confine = "in"});
    assert_int_equal(scene->mesh_count, 0);
    expect_warning(scene, KILN_WARNING_MISSING_FILE, "confined");
}

TEST(a_damaged_usd_file_gets_its_line_or_offset)
{
    expect_error(refusal_of_text(USDA "def Mesh \"m\" {\nint[] a = [1, 2 3]\n}"),
                 KILN_ERROR_MALFORMED, ":5: found \"3]\"");
    expect_error(refusal_of_text(USDA "def Mesh \"m\" {\n"), KILN_ERROR_TRUNCATED, "the file ends");
    expect_error(
        refusal_of_text(replaced(USDA "def Mesh \"m\" {" USD_SQUARE "}", "2, 3]", "2, 7]")),
        KILN_ERROR_MALFORMED, ":4: the mesh </m> uses point 7, but has 4");
    save_scene(built_triangle(), "a.usdc");
    blob crate = read_blob("a.usdc");
    crate.size -= 20;
    expect_error(refusal_of_blob(crate, NULL), KILN_ERROR_TRUNCATED, ":byte ");
}
