/* Small COLLADA files that expand past a limit. */
#include "support/support.h"

enum { MANY = 3000 };

#define STEP "<translate sid='t'>0 0 0</translate>"
#define TRIANGLES_WITH(inputs)                                                                     \
    "<triangles material='m'><input semantic='VERTEX' source='#g-v'/>" inputs                      \
    "<p>0 1 2</p></triangles>"
#define CORNERS "0 0 0 1 0 0 0 1 0"
#define MESH_NODE "<node><instance_geometry url='#g'/></node>"

static const char *translation_channel(const char *id, const char *target, const char *times)
{
    return dae_animation(id, (dae_keys){.target = target, .times = times, .values = times});
}

static const char *clips_of_one_timeline(const char *attributes)
{
    const char *clip =
        text_of("<animation_clip %s><instance_animation url='#a'/></animation_clip>", attributes);
    return dae_document(text_of("%s<library_animation_clips>%s</library_animation_clips>",
                                translation_channel("a", "n/t.X", numbered("@ ", MANY + 1)),
                                numbered(clip, MANY)),
                        "<node id='n'>" STEP "</node>");
}

/* If each clip were charged for the whole timeline, this would exceed the limit. */
TEST(clips_of_one_timeline_are_charged_only_for_their_own_keys)
{
    write_text("a.dae", clips_of_one_timeline("start='@' end='^'"));
    assert_int_equal(load_path("a.dae", &(kiln_load_opts){.limits.expansion = 1})->clip_count,
                     MANY);
}

/* Two to the power of `levels` instances of the node "n<levels>". */
static const char *doubling(size_t levels, const char *libraries, const char *content)
{
    const char *nodes = numbered(
        "<node id='n@'><instance_node url='#n^'/><instance_node url='#n^'/></node>", levels);
    return dae_document(text_of("%s<library_nodes>%s<node id='n%zu'>%s</node></library_nodes>",
                                libraries, nodes, levels, content),
                        "<node><instance_node url='#n0'/></node>");
}

TEST(every_kind_of_collada_expansion_stops_at_the_limit)
{
    const char *painted = replaced(DAE_PAINTED_NODE, "paint", "m@");
    const char *materials =
        numbered("<material id='m@'><instance_effect url='#effect'/></material>", MANY);
    const char *large = replaced(TRIANGLES_WITH(""), "0 1 2", repeated("0 1 2 ", MANY));
    const char *skin = dae_skin((dae_binding){
        "tri", numbered("j@ ", MANY), repeated(DAE_IDENTITY, MANY), "1", "1 1 1", "0 0 0 0 0 0"});
    const dae_keys spin = {
        .target = "n/r.ANGLE", .times = numbered("@00 ", 100), .values = repeated("0 1e7 ", 50)};
    const char *const documents[] = {
        doubling(40, "", DAE_TRIANGLE),
        doubling(12, "", repeated("<extra/>", MANY)),
        doubling(12, "", text_of("<node name='%s'/>", repeated("a", MANY))),
        doubling(12, translation_channel("a", "n12/t.X", numbered("@ ", MANY)), STEP),
        doubling(12, skin, "<instance_controller url='#skin'/>"),
        clips_of_one_timeline(""),
        dae_document(dae_mesh("g", CORNERS, "", repeated(TRIANGLES_WITH(""), MANY)),
                     repeated(MESH_NODE, MANY)),
        dae_document(text_of("%s%s", dae_mesh("g", CORNERS, "", large), materials),
                     numbered(replaced(painted, "#tri", "#g"), MANY)),
        dae_document(
            text_of("%s%s", dae_material(numbered("<newparam sid='p@'/>", MANY), ""), materials),
            numbered(painted, MANY)),
        replaced(
            dae_document(dae_morph("RELATIVE", repeated("tri ", MANY), "0"), DAE_TRIANGLE_NODE),
            CORNERS, repeated(CORNERS " ", MANY)),
        dae_document(
            numbered(replaced(translation_channel("a@", "n/t.X", "70 71"), "70 71", "@ ^"), MANY),
            "<node id='n'>" STEP "</node>"),
        dae_document(dae_animation("a", spin),
                     "<node id='n'><rotate sid='r'>0 0 1 0</rotate></node>"),
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        expect_error(
            refusal_of_blob(blob_of(documents[i]), &(kiln_load_opts){.limits.expansion = 1}),
            KILN_ERROR_LIMIT, "expansion");
    }
}

TEST(xml_that_expands_or_nests_without_end_is_refused)
{
    const char *laughs = text_of("%s<!ENTITY e40 'ha'>", numbered("<!ENTITY e@ '&e^;&e^;'>", 40));
    const char *defaults = text_of("<!ATTLIST node name CDATA '%s'>", repeated("a", MANY));
    const char *const documents[][2] = {
        {dae_with_doctype(laughs, "<node name='&e0;'/>"), "entities expand past the limit"},
        {dae_with_doctype(defaults, repeated("<node/>", MANY)), "<!ATTLIST node>"},
        {dae_document("", repeated("<node>", MANY)), "depth limit of 2048"},
        {dae_document("", text_of("<node %s/>", numbered("a@='' ", MANY))), "3000 attributes"},
    };
    for (size_t i = 0; i < COUNT_OF(documents); i++) {
        expect_contains(refusal_of_text(documents[i][0])->message, documents[i][1]);
    }
}

TEST(an_archive_that_inflates_implausibly_needs_a_higher_memory_limit)
{
    const zip_member model = {"a.dae",
                              blob_of(dae_document(repeated("    ", 1 << 20), DAE_TRIANGLE_NODE))};
    write_zip("a.zae", &model, 1);
    expect_exit(run_meshkiln("convert", "a.zae", "-o", "a.glb", "--limit", "memory=1000"), 1,
                "over 100 times its size");
    expect_success(run_meshkiln("convert", "a.zae", "-o", "a.glb", "--limit", "memory=2000"));
}

TEST(archive_entries_may_not_share_their_bytes)
{
    enum { HEADER_SIZE = 46 };
    const zip_member members[] = {{"a.dae", blob_of(dae_document("", DAE_TRIANGLE_NODE))},
                                  {"b.dae", blob_of("")}};
    blob archive = read_blob(write_zip("a.zae", members, COUNT_OF(members)));
    char *first = memmem(archive.data, archive.size, "PK\1\2", 4);
    assert_non_null(first);
    memcpy(first + HEADER_SIZE + strlen("a.dae"), first, HEADER_SIZE);
    expect_contains(refusal_of_blob(archive, NULL)->message, "damaged");
}

TEST(obj_output_refuses_instances_that_would_fill_the_disk)
{
    const char *large =
        replaced(TRIANGLES_WITH(""), "0 1 2", repeated("0 1 2 ", (size_t)10 * MANY));
    write_text("a.dae", doubling(12, dae_mesh("g", CORNERS, "", large), MESH_NODE));
    expect_success(run_meshkiln("convert", "a.dae", "-o", "a.glb"));
    expect_exit(run_meshkiln("convert", "a.dae", "-o", "a.obj"), 1, "instanced");
    assert_false(file_exists("a.obj"));
}
