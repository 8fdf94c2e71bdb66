/* game-file-converter's library calls. */
#include "support/support.h"

#include <collada_converter.h>
#include <wavefront_converter.h>

static void expect_layout(const char *path, const char *model, const char *format)
{
    expect_same_bytes(
        read_blob(path),
        expect_success(run_meshkiln("convert", model, "--to", format, "-o", "-")).out);
}

TEST(convert_wavefront_writes_both_static_layouts)
{
    const char *model = case_path("obj_concave.obj");
    convert_wavefront(model, "mesh.bin", "mesh.txt");
    expect_layout("mesh.bin", model, "raw");
    expect_layout("mesh.txt", model, "raw-text");
}

TEST(a_null_name_skips_its_output)
{
    const char *model = case_path("dae_inches_z_up.dae");
    convert_collada(model, NULL, "mesh.txt");
    assert_string_equal(list_folder("."), "mesh.txt");
    expect_layout("mesh.txt", model, "raw-text");
}

TEST(convert_collada_anim_writes_its_clip_to_animations_txt)
{
    const char *model = case_path("dae_skin_bind_shape.dae");
    convert_collada_anim(model, NULL, "mesh.txt");
    assert_string_equal(list_folder("."), "animations.txt mesh.txt");
    expect_layout("mesh.txt", model, "raw-skin-text");
    expect_layout("animations.txt", model, "raw-anim-text");
}

TEST(a_program_for_the_original_builds_with_pkg_config_and_runs)
{
    write_text("main.cpp", "#include \"wavefront_converter.h\"\n"
                           "#include \"collada_converter.h\"\n"
                           "int main(int, char **argv) {\n"
                           "    convert_wavefront(\"absent.obj\", \"absent.bin\", NULL);\n"
                           "    convert_wavefront(argv[1], \"static.bin\", NULL, true);\n"
                           "    convert_collada_anim(argv[2], NULL, \"skin.txt\");\n"
                           "    convert_collada_anim(argv[2], \"skin.bin\", NULL, \"clip.bin\");\n"
                           "}\n");
    const char *script = "export PKG_CONFIG_PATH=\"$1\" && "
                         "flags=$(pkg-config --cflags --libs meshkiln) && "
                         "eval '\"$2\"' -Wall -Werror $3 main.cpp -o program \"$flags\"";
    expect_success(
        run_program((run_setup){0}, (const char *[]){"sh", "-c", script, "sh", BUILD_FOLDER,
                                                     CXX_COMPILER, SANITIZE_FLAG, NULL}));
    const char *obj = case_path("obj_concave.obj");
    const char *dae = case_path("dae_skin_bind_shape.dae");
    expect_exit(run_program((run_setup){0}, (const char *[]){"./program", obj, dae, NULL}), 0,
                "absent.obj: ");
    assert_false(file_exists("absent.bin"));
    expect_layout("static.bin", obj, "raw");
    expect_layout("skin.txt", dae, "raw-skin-text");
    expect_layout("skin.bin", dae, "raw-skin");
    expect_layout("clip.bin", dae, "raw-anim");
}
