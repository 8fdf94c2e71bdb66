/* The only part of the library that prints: these calls have no other way to report. */
#include <collada_converter.h>
#include <meshkiln/io.h>
#include <wavefront_converter.h>

typedef struct output {
    const char *name;
    kiln_format format;
} output;

static void print_warning(void *user, const kiln_warning *warning)
{
    (void)user;
    fprintf(stderr, "%s: warning: %s\n", warning->place, warning->text);
}

static void convert(const char *path, const output *outputs, size_t count)
{
    const kiln_load_opts load = {.keep_units = true, .keep_axes = true, .normals = true};
    kiln_error err;
    kiln_scene *scene = path ? kiln_load_file(path, &load, &err) : NULL;
    if (!scene) {
        fprintf(stderr, "%s\n", path ? err.message : "the path of the model is NULL");
        return;
    }
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        print_warning(NULL, &scene->warnings[i]);
    }
    for (size_t i = 0; i < count; i++) {
        const kiln_save_opts save = {.format = outputs[i].format, .warn = print_warning};
        if (outputs[i].name && !kiln_save_file(scene, outputs[i].name, &save, &err)) {
            fprintf(stderr, "%s\n", err.message);
        }
    }
    kiln_scene_free(scene);
}

void convert_wavefront(const char *path, const char *binary_name, const char *text_name)
{
    convert(path, (output[]){{binary_name, KILN_FORMAT_RAW}, {text_name, KILN_FORMAT_RAW_TEXT}}, 2);
}

void convert_collada(const char *path, const char *binary_name, const char *text_name)
{
    convert_wavefront(path, binary_name, text_name);
}

static void convert_skinned(const char *path, const char *binary_name, const char *text_name,
                            output clip)
{
    convert(path,
            (output[]){
                {binary_name, KILN_FORMAT_RAW_SKIN}, {text_name, KILN_FORMAT_RAW_SKIN_TEXT}, clip},
            3);
}

void convert_collada_anim(const char *path, const char *binary_name, const char *text_name)
{
    convert_skinned(path, binary_name, text_name,
                    (output){"animations.txt", KILN_FORMAT_RAW_ANIM_TEXT});
}

void convert_collada_anim_to(const char *path, const char *binary_name, const char *text_name,
                             const char *anim_name)
{
    convert_skinned(path, binary_name, text_name, (output){anim_name, KILN_FORMAT_RAW_ANIM});
}
