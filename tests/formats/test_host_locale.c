/* A program that uses the library may have set any locale. */
#include "support/support.h"
#include "trial.h"

#include <glob.h>
#include <locale.h>

static void leave_locale(void *unused)
{
    (void)unused;
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
}

/* Only numbers are defined, which is quick, and makes localedef warn of the rest. */
static void enter_locale(const char *name, const char *point, const char *charmap)
{
    write_text("numbers", text_of("LC_NUMERIC\ndecimal_point \"%s\"\nthousands_sep \"<U002E>\"\n"
                                  "grouping 3\nEND LC_NUMERIC\n",
                                  point));
    run_program((run_setup){0}, (const char *const[]){"localedef", "-c", "-i", "./numbers", "-f",
                                                      charmap, text_of("./%s", name), NULL});
    setenv("LOCPATH", keep(realpath(".", NULL), free), 1);
    keep(text_of("%s", name), leave_locale);
    assert_non_null(setlocale(LC_NUMERIC, name));
    expect_lacks(text_of("%.1f", 0.5), ".");
}

static void write_every_format(const kiln_scene *scene, FILE *out)
{
    assert_non_null(scene);
    for (kiln_format format = KILN_FORMAT_UNKNOWN + 1; kiln_format_name(format); format++) {
        fputc(kiln_save_stream(scene, out, &(kiln_save_opts){.format = format}, NULL), out);
    }
    if (kiln_save_file(scene, "with.obj", NULL, NULL) && file_exists("with.mtl")) {
        fputs(read_text("with.mtl"), out);
    }
}

/* The fuzzers' seeds cover every reader. */
static blob convert_everything(void)
{
    FILE *out = fopen("everything", "wb");
    assert_non_null(out);
    for (size_t t = 0; trial_target_at(t); t++) {
        const trial_target *target = trial_target_at(t);
        glob_t found = {0};
        glob(text_of(PROJECT_FOLDER "/fuzz/seeds/%s/*", target->name), 0, NULL, &found);
        for (size_t i = 0; !target->parse && i < found.gl_pathc; i++) {
            blob input = read_blob(found.gl_pathv[i]);
            trial seed;
            start_trial(&seed, target, (kiln_span){input.data, input.size});
            kiln_scene *scene = load_trial(&seed, NULL);
            finish_trial(&seed);
            write_every_format(keep_scene(scene), out);
        }
        globfree(&found);
    }
    write_every_format(load_path(EMBER_DAE, NULL), out);
    write_every_format(load_path(PROJECT_FOLDER "/examples/ember/ember.fbx", NULL), out);
    write_every_format(load_text("v 1.5e13 0 0\nv 0 0.25 0\nv 0 0 1e-12\nf 1 2 3\n"), out);
    fclose(out);
    remove("with.mtl");
    return read_blob("everything");
}

TEST(every_reader_and_writer_ignores_a_locale_with_a_decimal_comma)
{
    blob usual = convert_everything();
    enter_locale("comma", "<U002C>", "ANSI_X3.4-1968");
    expect_same_bytes(convert_everything(), usual);
}

TEST(gltf_is_read_in_a_locale_whose_decimal_point_takes_two_bytes)
{
    enter_locale("arabic", "<U066B>", "UTF-8");
    const kiln_scene *scene =
        load_text("{\"asset\":{\"version\":\"2.0\"},\"nodes\":[{\"scale\":[1.5,0.25,2]}]}");
    expect_numbers(scene->nodes[0].transform.scale, 1.5, 0.25, 2);
    expect_lacks(text_of("%.1f", 0.5), ".");
}
