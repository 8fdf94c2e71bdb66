/* With "pack" as the confinement, nothing in "pack-two" beside it is read, or even noticed. */
#include "support/support.h"

#include <sys/stat.h>
#include <unistd.h>

#define MD5_START "MD5Version 10\ncommandline \"\"\n"

static const char MD5_MESH[] =
    MD5_START "numJoints 1\nnumMeshes 1\njoints {\n\"root\" -1 ( 0 0 0 ) ( 0 0 0 )\n}\n"
              "mesh {\nshader \"SHADER\"\nnumverts 3\n"
              "vert 0 ( 0 0 ) 0 1\nvert 1 ( 1 0 ) 1 1\nvert 2 ( 0 1 ) 2 1\n"
              "numtris 1\ntri 0 0 2 1\nnumweights 3\n"
              "weight 0 0 1 ( 0 0 0 )\nweight 1 0 1 ( 1 0 0 )\nweight 2 0 1 ( 0 0 1 )\n}\n";

static const char MD5_ANIM[] =
    MD5_START "numFrames 2\nnumJoints 1\nframeRate 10\nnumAnimatedComponents 1\n"
              "hierarchy {\n\"root\" -1 4 0\n}\n"
              "bounds {\n( 0 0 0 ) ( 0 0 0 )\n( 0 0 0 ) ( 0 0 0 )\n}\n"
              "baseframe {\n( 0 0 0 ) ( 0 0 0 )\n}\nframe 0 { 2 }\nframe 1 { 5 }\n";

static const float CORNERS[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};

static const char GLTF[] =
    "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'material':0}]}],"
    "'accessors':[{'bufferView':0,'componentType':5126,'count':3,'type':'VEC3'}],"
    "'bufferViews':[{'buffer':0,'byteLength':36}],'buffers':[{'byteLength':36,'uri':'BUFFER'}],"
    "'materials':[{'emissiveTexture':{'index':0}}],"
    "'textures':[{'source':0}],'images':[{'uri':'IMAGE'}]}";

static void link_to(const char *target, const char *path)
{
    assert_int_equal(symlink(target, path), 0);
}

static const char *absolute(const char *path)
{
    return text_of("%s/%s", (char *)keep(realpath(".", NULL), free), path);
}

static void make_folders(void)
{
    write_blob("pack-two/secret.png", png_of_color(RED));
    write_text("pack-two/secret.mtl", "newmtl paint\nKd 1 0 0\n");
    write_blob("pack-two/secret.bin", (blob){(const char *)CORNERS, sizeof CORNERS});
    write_text("pack-two/secret.md5anim", MD5_ANIM);
    write_text("pack-two/secret.xml", "<node name='secret'/>");
    write_text("pack-two/secret.dtd", "<!ENTITY e '<node name=\"secret\"/>'>");
    write_blob("pack/own.bin", (blob){(const char *)CORNERS, sizeof CORNERS});
    write_blob("pack/art/own.png", png_of_color(GREEN));
    link_to("../pack-two", "pack/exit");
    link_to("../pack-two/secret.png", "pack/link.png");
    link_to("../pack-two/secret.mtl", "pack/link.mtl");
    link_to("../pack-two/secret.bin", "pack/link.bin");
}

static const char *escaping_path(size_t index, const char *extension)
{
    const char *const paths[] = {
        "../pack-two/secret",        "../PACK-TWO/Secret", "art/../../pack-two/secret",
        absolute("pack-two/secret"), "exit/secret",        "link",
    };
    return index < COUNT_OF(paths) ? text_of("%s.%s", paths[index], extension) : NULL;
}

/* Status, messages and the converted file. */
static const char *outcome(const char *model, const char *confine, const char *texture_path)
{
    const char *arguments[12] = {MESHKILN_COMMAND, "convert", model, "-o", "-", "--to", "gltf"};
    size_t count = 7;
    const char *const options[][2] = {{"--confine", confine}, {"--texture-path", texture_path}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i][1]) {
            arguments[count++] = options[i][0];
            arguments[count++] = options[i][1];
        }
    }
    run_result run = run_program((run_setup){0}, arguments);
    assert_in_range(run.status, 0, 1);
    const char *text = text_of("%d\n%s\n%s", run.status, run.err, run.out.data);

    const kiln_load_opts opts = {.confine = confine,
                                 .texture_paths = &texture_path,
                                 .texture_path_count = texture_path != NULL};
    kiln_error err = {0};
    kiln_scene *scene = kiln_load_file(model, &opts, &err);
    for (uint32_t i = 0; scene && i < scene->file_count; i++) {
        text = text_of("%s\n%s %d", text, scene->files[i].path, scene->files[i].found);
    }
    kiln_scene_free(scene);
    return text_of("%s\n%s", text, err.message);
}

/* Whether the command or the library gives anything else once the outside folder is gone. */
static bool notices_outside(const char *model, const char *confine, const char *texture_path)
{
    const char *with = outcome(model, confine, texture_path);
    assert_int_equal(rename("pack-two", "gone"), 0);
    const char *without = outcome(model, confine, texture_path);
    assert_int_equal(rename("gone", "pack-two"), 0);
    return strcmp(with, without) != 0;
}

static void expect_confined(const char *model, const char *texture_path)
{
    assert_true(notices_outside(model, NULL, texture_path));
    assert_false(notices_outside(model, "pack", texture_path));
}

static const char *obj_with_texture(const char *path)
{
    write_text("pack/paint.mtl", text_of("newmtl paint\nmap_Kd %s\n", path));
    return write_text("pack/a.obj", OBJ_PAINTED);
}

static const char *gltf_with(const char *buffer, const char *image)
{
    const char *text = replaced(replaced(GLTF, "BUFFER", buffer), "IMAGE", image);
    return write_text("pack/a.gltf", replaced(text, "'", "\""));
}

TEST(no_format_takes_a_texture_from_outside_the_confinement)
{
    make_folders();
    for (size_t i = 0; escaping_path(i, "png"); i++) {
        const char *path = escaping_path(i, "png");
        expect_confined(obj_with_texture(path), NULL);
        expect_confined(write_text("pack/a.dae", dae_textured(path)), NULL);
        expect_confined(gltf_with("own.bin", path), NULL);
        expect_confined(write_text("pack/a.md5mesh", replaced(MD5_MESH, "SHADER", path)), NULL);
    }
    expect_confined(obj_with_texture("..\\pack-two\\secret.png"), NULL);
    expect_confined(obj_with_texture("../pack-two/secret.psd"), NULL);
    expect_confined(write_text("pack/a.dae", dae_textured("%2E%2E%2Fpack-two/secret.png")), NULL);
    const char *url = text_of("file://%s", absolute("pack-two/secret.png"));
    expect_confined(write_text("pack/a.dae", dae_textured(url)), NULL);
}

TEST(the_search_for_a_texture_stays_in_the_confinement)
{
    make_folders();
    expect_confined(obj_with_texture("secret.png"), "pack-two");
    expect_confined(obj_with_texture("SECRET.PNG"), "pack/exit");
    link_to("pack-two", "textures");
    expect_confined(obj_with_texture("secret.png"), NULL);
}

TEST(no_material_library_comes_from_outside_the_confinement)
{
    make_folders();
    for (size_t i = 0; escaping_path(i, "mtl"); i++) {
        const char *model = replaced(OBJ_PAINTED, "paint.mtl", escaping_path(i, "mtl"));
        expect_confined(write_text("pack/a.obj", model), NULL);
    }
    expect_confined(write_text("pack/link.obj", "usemtl paint\n" OBJ_TRIANGLE), NULL);
}

TEST(no_model_or_md5_animation_comes_through_a_link_out_of_the_confinement)
{
    make_folders();
    link_to("../pack-two/secret.md5anim", "pack/a.md5anim");
    expect_confined(write_text("pack/a.md5mesh", replaced(MD5_MESH, "SHADER", "")), NULL);
    write_text("pack-two/a.obj", OBJ_TRIANGLE);
    expect_confined("pack/exit/a.obj", NULL);
    expect_confined("pack-two/a.obj", NULL);
}

TEST(a_gltf_buffer_stays_with_its_model_even_unconfined)
{
    make_folders();
    expect_no_warnings(load_path(gltf_with("own.bin", "art/own.png"), NULL));
    for (size_t i = 0; escaping_path(i, "bin"); i++) {
        const char *model = gltf_with(escaping_path(i, "bin"), "art/own.png");
        expect_error(refusal_of_path(model, NULL), KILN_ERROR_IO, "model's folder");
        assert_false(notices_outside(model, NULL, NULL));
        assert_false(notices_outside(model, "pack", NULL));
    }
}

/* Whether these are found must not depend on the folders that their paths pass through. */
TEST(a_path_through_a_parent_or_a_similar_name_does_not_reveal_what_is_outside)
{
    make_folders();
    write_blob("pack/a/b/c/d/e/deep.png", png_of_color(GREEN));
    write_blob("pack/LINK.png", png_of_color(GREEN));
    write_blob("pack/EXIT/inner.png", png_of_color(GREEN));
    link_to("../pack", "pack-two/back");
    static const char *const paths[] = {
        "../pack-two/../pack/a/b/c/d/e/deep.png", "../pack-two/back/a/b/c/d/e/deep.png",
        "exit/../pack/a/b/c/d/e/deep.png", "link.png", "exit/inner.png"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_false(notices_outside(obj_with_texture(paths[i]), "pack", NULL));
    }
}

TEST(what_is_inside_the_confinement_is_found_by_any_path)
{
    make_folders();
    link_to("art", "pack/alias");
    link_to("pack", "entrance");
    const char *const paths[] = {"../pack/art/own.png", "alias/OWN.png",
                                 absolute("pack/art/own.png"), absolute("entrance/art/own.png")};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const kiln_scene *scene =
            load_path(obj_with_texture(paths[i]), &(kiln_load_opts){.confine = "entrance"});
        expect_same_bytes(read_image(glb_of(scene), 0), png_of_color(GREEN));
    }
}

TEST(only_an_image_is_embedded_and_a_pipe_is_not_opened)
{
    make_folders();
    assert_int_equal(mkfifo("pack/pipe.png", 0666), 0);
    static const char *const paths[][2] = {{"../pack-two/secret.xml", "no whole"},
                                           {"pipe.png", "not found"}};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        run_result run = expect_exit(
            run_meshkiln("convert", obj_with_texture(paths[i][0]), "-o", "-"), 0, paths[i][1]);
        assert_int_equal(length_at(parse_glb(run.out).json, "images"), 0);
    }
}

TEST(archive_entries_never_touch_the_disk)
{
    make_folders();
    const char *listing = list_folder("pack-two");
    for (size_t i = 0; escaping_path(i, "png"); i++) {
        const char *path = escaping_path(i, "png");
        const zip_member members[] = {{"../pack-two/a.dae", blob_of(dae_textured(path))},
                                      {path, png_of_color(BLUE)}};
        const kiln_scene *scene = load_path(write_zip("pack/a.zae", members, 2), NULL);
        expect_same_bytes(read_image(glb_of(scene), 0), members[1].content);
        expect_confined(write_zip("pack/a.zae", members, 1), NULL);
    }
    assert_string_equal(list_folder("pack-two"), listing);
    expect_same_bytes(read_blob("pack-two/secret.png"), png_of_color(RED));
}

TEST(a_link_or_a_manifest_in_an_archive_leads_nowhere)
{
    make_folders();
    const char *model = absolute(write_text("pack-two/a.dae", dae_textured("secret.png")));
    const zip_member members[] = {
        {"manifest.xml", blob_of(text_of("<dae_root>%s</dae_root>", model))},
        {"a.dae", blob_of(dae_textured("skin.png"))},
        {"skin.png", blob_of(absolute("pack-two/secret.png"))},
    };
    const char *archive = write_zip_with_link("pack/a.zae", members, COUNT_OF(members));
    expect_warning(load_path(archive, NULL), KILN_WARNING_DROPPED, "\"skin.png\" is no whole");
    assert_false(notices_outside(archive, NULL, NULL));
    write_zip_with_link(archive, &(zip_member){"a.dae", blob_of(model)}, 1);
    expect_error(refusal_of_path(archive, NULL), KILN_ERROR_FORMAT, "not XML");
}

TEST(no_xml_entity_reads_another_file_even_unconfined)
{
    make_folders();
    const char *const folders[] = {"../pack-two", "pack-two", absolute("pack-two"),
                                   text_of("file://%s", absolute("pack-two"))};
    static const char *const doctypes[] = {
        "[<!ENTITY e SYSTEM 'FOLDER/secret.xml'>]",
        "[<!ENTITY e PUBLIC 'a' 'FOLDER/secret.xml'>]",
        "[<!ENTITY % p SYSTEM 'FOLDER/secret.dtd'> %p;]",
        "SYSTEM 'FOLDER/secret.dtd'",
    };
    const char *document = dae_with_doctype("", DAE_TRIANGLE_NODE "&e;");
    for (size_t i = 0; i < COUNT_OF(folders) * COUNT_OF(doctypes); i++) {
        const char *doctype =
            replaced(doctypes[i % COUNT_OF(doctypes)], "FOLDER", folders[i / COUNT_OF(doctypes)]);
        const char *model = write_text("pack/a.dae", replaced(document, "[]", doctype));
        const kiln_scene *scene = load_path(model, NULL);
        assert_int_equal(scene->node_count, 1);
        expect_warning(scene, KILN_WARNING_DROPPED, "outside the file");
        assert_false(notices_outside(model, NULL, NULL));
    }
}
