/* Damaged FBX files. */
#include "support/fbx.h"
#include "support/support.h"

static const char *triangle_document(void)
{
    return fbx_document("2>1", fbx_model(1, "n", ""), fbx_triangle(""));
}

/* Has every kind of object whose connections the reader follows. */
static const char *document_with_everything(void)
{
    const char *cluster =
        text_of("%s%s%s", fbx_array("Indexes", "0,1"), fbx_array("Weights", "1,1"),
                fbx_array("Transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"));
    const char *offsets =
        text_of("%s%s", fbx_array("Indexes", "1"), fbx_array("Vertices", "1,0,0"));
    return fbx_document(
        FBX_TAKE_LINKS "2>1;3>1;4>2;5>4;3>5;6>2;7>6;8>7;9>1;12>9:DiffuseColor;13>12;"
                       "10>91;10>3:Lcl Rotation;11>10:d|X",
        fbx_model(1, "n", "Lcl Scaling=1,2,3"),
        fbx_triangle(fbx_layer("UV", "ByPolygonVertex", "0,0,1,1", "0,1,0")),
        fbx_object("Model", 3, "bone", "LimbNode", "InheritType=2", ""),
        fbx_object("Deformer", 4, "", "Skin", "", ""),
        fbx_object("Deformer", 5, "", "Cluster", "", cluster),
        fbx_object("Deformer", 6, "", "BlendShape", "", ""),
        fbx_object("Deformer", 7, "", "BlendShapeChannel", "", ""),
        fbx_object("Geometry", 8, "", "Shape", "", offsets),
        fbx_object("Material", 9, "", "", "", ""), fbx_object("Texture", 12, "", "", "", ""),
        fbx_object("Video", 13, "", "", "", ""), fbx_take(0, 1),
        fbx_curve(10, (fbx_keys){.seconds = "0,1", .values = "0,90"}));
}

static void expect_place(const kiln_error *err, const char *prefix)
{
    size_t size = strlen(prefix);
    if (strncmp(err->message, prefix, size) != 0 || !strspn(err->message + size, "0123456789")) {
        fail_with("the error has no place: %s", err->message);
    }
}

static size_t line_of(const char *document, const char *words)
{
    size_t line = 1;
    for (const char *at = strstr(document, words); at && at > document; at--) {
        line += at[-1] == '\n';
    }
    return line;
}

/* The error must point at the line that has `culprit`. */
static void expect_malformed(const char *document, const char *culprit, const char *words)
{
    const kiln_error *err = refusal_of_text(document);
    expect_error(err, KILN_ERROR_MALFORMED, words);
    expect_contains(err->message, text_of(":%zu: ", line_of(document, culprit)));
}

/* Returns whether the file loads. If not, the error must blame the file's content. */
static bool loads_or_is_refused(blob file)
{
    const kiln_load_opts opts = {.format = KILN_FORMAT_FBX, .limits.memory = 64 << 20, .jobs = 1};
    kiln_error err = {0};
    kiln_scene *scene = kiln_load_memory(file.data, file.size, &opts, &err);
    bool loads = scene != NULL;
    kiln_scene_free(scene);
    if (!loads && err.status != KILN_ERROR_MALFORMED && err.status != KILN_ERROR_TRUNCATED &&
        err.status != KILN_ERROR_FORMAT) {
        fail_with("the status is %d: %s", err.status, err.message);
    }
    return loads;
}

TEST(binary_fbx_cut_at_any_byte_is_refused_with_an_offset)
{
    for (uint32_t version = 7400; version <= 7500; version += 100) {
        blob whole = fbx_binary(triangle_document(), (fbx_encoding){version, false, true});
        for (size_t size = strlen("Kaydara FBX Binary"); size < whole.size; size++) {
            const kiln_error *err = refusal_of_blob(((blob){whole.data, size}), NULL);
            expect_error(err, KILN_ERROR_TRUNCATED, "cut short");
            expect_place(err, "<memory>:byte ");
        }
    }
}

TEST(ascii_fbx_cut_at_any_byte_is_refused_with_a_line)
{
    const kiln_load_opts opts = {.format = KILN_FORMAT_FBX};
    blob whole = blob_of(triangle_document());
    for (size_t size = 1; size < whole.size; size++) {
        expect_place(refusal_of_blob(((blob){whole.data, size}), &opts), "<memory>:");
    }
}

TEST(a_binary_fbx_array_that_lies_about_its_length_is_refused_before_it_is_allocated)
{
    const kiln_load_opts opts = {.limits.memory = 4 << 20};
    static const uint32_t lies[] = {12, 3000000, UINT32_MAX};
    for (size_t i = 0; i < 2 * COUNT_OF(lies); i++) {
        blob file = fbx_binary(triangle_document(), (fbx_encoding){7400, false, i % 2});
        char *name = memmem(file.data, file.size, "Verticesd", 9);
        memcpy(name + 9, &lies[i / 2], sizeof *lies);
        const kiln_error *err = refusal_of_blob(file, &opts);
        expect_error(err, KILN_ERROR_MALFORMED, "\"Vertices\"");
        expect_contains(err->message, text_of(":byte %td: ", name - file.data));
    }
}

TEST(an_ascii_fbx_array_that_lies_or_holds_words_is_refused)
{
    expect_malformed(replaced(triangle_document(), "*9", "*4000000000"), "Vertices", "fewer");
    expect_malformed(replaced(triangle_document(), "a: 0,0,0", "a: 0,zero,0"), "Vertices",
                     "numbers");
}

TEST(fbx_faces_that_do_not_fit_their_vertices_are_refused)
{
    expect_malformed(replaced(triangle_document(), "0,1,-3", "0,1,-4"), "PolygonVertexIndex",
                     "index 3");
    expect_malformed(fbx_document("2>1", fbx_model(1, "n", ""), fbx_geometry("0,0,0,1", "-1", "")),
                     "Geometry:", "4 coordinates");
}

TEST(fbx_deformers_and_curves_whose_arrays_disagree_are_refused)
{
    const char *whole = document_with_everything();
    expect_malformed(replaced(whole, "Weights: *2 {\na: 1,1", "Weights: *1 {\na: 1"), "Deformer: 5",
                     "1 weights");
    expect_malformed(replaced(whole, "*3 {\na: 1,0,0", "*0 {\na:"), "Geometry: 8",
                     "offsets for only 0");
    expect_malformed(replaced(whole, "*2 {\na: 0,90", "*1 {\na: 0"), "AnimationCurve: 11",
                     "2 times and 1 values");
    expect_malformed(replaced(whole, "a: 0,46", "a: 0,-46"), "AnimationCurve: 11", "rising times");
}

TEST(an_fbx_bind_matrix_past_the_range_of_floats_is_refused_at_its_line)
{
    expect_malformed(replaced(document_with_everything(), "*16 {\na: 1,", "*16 {\na: 1e300,"),
                     "Deformer: 5", "finite");
}

TEST(an_fbx_shape_offset_that_is_no_number_is_taken_as_zero)
{
    const kiln_scene *scene =
        load_text(replaced(document_with_everything(), "*3 {\na: 1,0,0", "*3 {\na: 1,nan,2"));
    const kiln_mesh *mesh = mesh_of(scene, "n");
    expect_numbers(mesh->morphs[0].position_deltas + 3 * vertex_at(mesh, 1, 0, 0), 1, 0, 2);
    expect_warning(scene, KILN_WARNING_REPAIRED, "offset");
}

TEST(fbx_parents_that_make_a_cycle_are_refused)
{
    expect_malformed(fbx_document("1>1", fbx_model(1, "a", "")), "Model: 1", "cycle");
    expect_malformed(fbx_document("1>3;3>1", fbx_model(1, "a", ""), fbx_model(3, "b", "")),
                     "Model: 1", "cycle");
}

TEST(fbx_records_and_nodes_stop_at_the_depth_limit)
{
    const char *nest = text_of("%s%s", repeated("A: {\n", 20), repeated("}\n", 20));
    const char *nested = fbx_document("", nest);
    const kiln_load_opts opts = {.limits.depth = 6};
    expect_error(refusal_of_blob(blob_of(nested), &opts), KILN_ERROR_LIMIT, "records are nested");
    expect_error(refusal_of_blob(fbx_binary(nested, (fbx_encoding){.version = 7400}), &opts),
                 KILN_ERROR_LIMIT, "records are nested");

    const char *models = "";
    const char *links = "";
    for (int id = 1; id < 10; id++) {
        models = text_of("%s%s", models, fbx_model(id, "n", ""));
        links = text_of("%s%d>%d;", links, id, id - 1);
    }
    expect_error(refusal_of_blob(blob_of(fbx_document(links, models)), &opts), KILN_ERROR_LIMIT,
                 "nodes are nested");
}

TEST(fbx_connections_that_multiply_each_other_are_refused)
{
    static const char *const chains[] = {"91>90;10>91;10>3:Lcl Rotation;", "6>2;7>6;8>7;"};
    for (size_t i = 0; i < COUNT_OF(chains); i++) {
        const char *links = strstr(fbx_document(repeated(chains[i], 100), ""), "Connections: {");
        const char *document = replaced(document_with_everything(), "Connections: {",
                                        text_of("%.*s", (int)strlen(links) - 1, links));
        expect_error(refusal_of_text(document), KILN_ERROR_LIMIT, "over and over");
    }
}

TEST(any_fbx_object_may_be_connected_to_any_other)
{
    static const int ids[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 90, 91};
    static const char *const properties[] = {"", "DiffuseColor", "Lcl Scaling", "Weight"};
    const char *whole = document_with_everything();
    const size_t count = COUNT_OF(ids);
    for (size_t i = 0; i < count * count * COUNT_OF(properties); i++) {
        int part = ids[i % count];
        int owner = ids[i / count % count];
        const char *property = properties[i / count / count];
        const char *link =
            text_of("Connections: {\nC: \"OP\", %d, %d, \"%s\"", part, owner, property);
        bool makes_cycle = part == 1 && (owner == 1 || owner == 3) && !*property;
        assert_int_equal(loads_or_is_refused(blob_of(replaced(whole, "Connections: {", link))),
                         !makes_cycle);
    }
}

TEST(binary_fbx_with_any_byte_changed_loads_or_is_refused)
{
    blob whole = fbx_binary(document_with_everything(), (fbx_encoding){.version = 7400});
    char *copy = memcpy(allocate(whole.size, 1), whole.data, whole.size);
    generator random = {1};
    size_t refused = 0;
    for (size_t i = 0; i < whole.size; i++) {
        copy[i] = (char)random_bits(&random);
        refused += !loads_or_is_refused((blob){copy, whole.size});
        copy[i] = whole.data[i];
    }
    assert_in_range(refused, 1, whole.size - 1);
}

TEST(an_fbx_property_that_is_no_number_keeps_its_default)
{
    const kiln_scene *scene =
        load_text(fbx_document("", fbx_model(1, "n", "Lcl Scaling=2,1.#INF,3")));
    expect_numbers(scene->nodes[0].transform.scale, 2, 1, 3);
    expect_warning(scene, KILN_WARNING_REPAIRED, "keeps its default");
}

TEST(ascii_fbx_6100_that_ends_before_its_takes_gets_a_warning)
{
    const char *whole = fbx_old_document("Model: 'Model::n', 'Null' {}", "", "");
    expect_no_warnings(load_text(whole));
    expect_warning(load_text(text_of("%.*s", (int)(strstr(whole, "Takes:") - whole), whole)),
                   KILN_WARNING_DROPPED, "may be cut short");
}

TEST(a_connection_from_an_object_that_the_fbx_file_lacks_gets_a_warning)
{
    expect_warning(load_text(fbx_document("2>1;77>1", fbx_model(1, "n", ""), fbx_triangle(""))),
                   KILN_WARNING_BROKEN_REFERENCE, "connected to \"n\"");
}

TEST(fbx_connections_to_properties_with_no_curve_node_lose_nothing)
{
    expect_no_warnings(load_text(fbx_document(
        "77>1:filmboxTypeID;78>1:lockInfluenceWeights;79>1:Lcl Scaling", fbx_model(1, "n", ""))));
    const char *curve = fbx_curve(4, (fbx_keys){.seconds = "0,1", .values = "0,1"});
    expect_warning(
        load_text(fbx_document("5>77:d|X;77>1:Lcl Scaling", fbx_model(1, "n", ""), curve)),
        KILN_WARNING_BROKEN_REFERENCE, "animation curve");
}

/* Lists the offsets of a 32-bit file's records, from `offset` to the null record. */
static size_t list_records(blob file, size_t offset, size_t *offsets, size_t count)
{
    for (uint32_t header[3]; memcpy(header, file.data + offset, sizeof header), header[0];
         offset = header[0]) {
        offsets[count++] = offset;
        size_t children = offset + 13 + (unsigned char)file.data[offset + 12] + header[2];
        count = children < header[0] ? list_records(file, children, offsets, count) : count;
    }
    return count;
}

TEST(the_end_offset_of_any_or_every_binary_fbx_record_may_be_zero)
{
    blob whole = fbx_binary(document_with_everything(), (fbx_encoding){.version = 7400});
    save_scene(load_blob(whole, NULL), "whole.glb");
    size_t *offsets = allocate(whole.size, sizeof *offsets);
    size_t count = list_records(whole, 27, offsets, 0);
    char *all = memcpy(allocate(whole.size, 1), whole.data, whole.size);
    for (size_t i = 0; i <= count; i++) {
        char *one = memcpy(allocate(whole.size, 1), whole.data, whole.size);
        if (i < count) {
            memset(one + offsets[i], 0, 4);
            memset(all + offsets[i], 0, 4);
        }
        save_scene(load_blob(((blob){i < count ? one : all, whole.size}), NULL), "zero.glb");
        expect_same_bytes(read_blob("zero.glb"), read_blob("whole.glb"));
    }
    for (size_t size = 28; size < whole.size; size += 7) {
        assert_non_null(refusal_of_blob(((blob){all, size}), NULL));
    }
}
