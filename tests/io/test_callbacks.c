/* Loading through file callbacks, and sharing folder listings between loads. */
#include "support/support.h"

typedef struct memory_files {
    const char *paths[4];
    blob contents[4];
    size_t listed_count;
} memory_files;

static const blob *find(const memory_files *files, const char *path)
{
    for (size_t i = 0; files->paths[i]; i++) {
        if (strcmp(files->paths[i], path) == 0) {
            return &files->contents[i];
        }
    }
    return NULL;
}

static bool stat_file(void *user, const char *path, size_t *size)
{
    const blob *file = find(user, path);
    *size = file ? file->size : 0;
    return file != NULL;
}

static bool read_file(void *user, const char *path, void *buffer, size_t size)
{
    memcpy(buffer, find(user, path)->data, size);
    return true;
}

static void list_files(void *user, const char *folder, void (*visit)(void *, const char *),
                       void *listing)
{
    memory_files *files = user;
    const char *prefix = *folder ? text_of("%s/", folder) : "";
    files->listed_count++;
    for (size_t i = 0; files->paths[i]; i++) {
        if (strncmp(files->paths[i], prefix, strlen(prefix)) == 0) {
            const char *rest = files->paths[i] + strlen(prefix);
            visit(listing, text_of("%.*s", (int)strcspn(rest, "/"), rest));
        }
    }
}

static void free_scene(void *scene)
{
    kiln_scene_free(scene);
}

static kiln_scene *load_obj_with(const kiln_load_opts *opts)
{
    return keep(kiln_load_memory(OBJ_PAINTED, strlen(OBJ_PAINTED), opts, NULL), free_scene);
}

TEST(an_obj_in_memory_gets_its_library_and_images_from_callbacks)
{
    memory_files files = {
        .paths = {"paint.mtl", "art/a.png"},
        .contents = {blob_of("newmtl paint\nmap_Kd ./x/../art/a.png\n"), png_of_color(RED)}};
    kiln_file_callbacks callbacks = {stat_file, read_file, NULL, &files};
    kiln_scene *scene = load_obj_with(&(kiln_load_opts){.files = &callbacks});
    assert_int_equal(scene->warning_count, 0);
    assert_int_equal(scene->images[0].format, KILN_IMAGE_PNG);
}

TEST(with_a_list_callback_names_match_in_any_letter_case)
{
    memory_files files = {.paths = {"pack/a.obj", "pack/Paint.MTL", "pack/Textures/A.png"},
                          .contents = {blob_of(OBJ_PAINTED),
                                       blob_of("newmtl paint\nmap_Kd C:\\a.PNG\n"),
                                       png_of_color(RED)}};
    kiln_file_callbacks callbacks = {stat_file, read_file, list_files, &files};
    kiln_load_opts opts = {.files = &callbacks, .confine = "pack"};
    kiln_scene *scene = keep(kiln_load_file("pack/a.obj", &opts, NULL), free_scene);
    assert_string_equal(scene->images[0].name, "A.png");
}

TEST(a_list_callback_need_not_list_the_parent_folder)
{
    memory_files files = {.paths = {"pack/meshes/paint.mtl", "pack/Textures/A.png"},
                          .contents = {blob_of("newmtl paint\nmap_Kd a.png\n"), png_of_color(RED)}};
    kiln_file_callbacks callbacks = {stat_file, read_file, list_files, &files};
    kiln_load_opts opts = {.files = &callbacks, .folder = "pack/meshes"};
    assert_int_equal(load_obj_with(&opts)->images[0].format, KILN_IMAGE_PNG);
}

TEST(with_callbacks_the_disk_is_not_read)
{
    memory_files files = {0};
    kiln_file_callbacks callbacks = {stat_file, read_file, list_files, &files};
    kiln_load_opts opts = {.files = &callbacks};
    kiln_error err;
    write_text("paint.mtl", "newmtl paint\n");
    expect_contains(load_obj_with(&opts)->warnings[0].text, "not found");
    assert_null(kiln_load_file(write_text("a.obj", OBJ_TRIANGLE), &opts, &err));
    assert_int_equal(err.status, KILN_ERROR_IO);
}

TEST(callbacks_are_confined_too)
{
    memory_files files = {
        .paths = {"pack/paint.mtl", "pack-two/a.png"},
        .contents = {blob_of("newmtl paint\nmap_Kd ../pack-two/a.png\n"), png_of_color(RED)}};
    kiln_file_callbacks callbacks = {stat_file, read_file, list_files, &files};
    kiln_load_opts opts = {.files = &callbacks, .folder = "pack"};
    assert_int_equal(load_obj_with(&opts)->images[0].format, KILN_IMAGE_PNG);
    opts.confine = "pack";
    assert_int_equal(load_obj_with(&opts)->images[0].format, KILN_IMAGE_MISSING);
}

static void free_saved(void *files)
{
    kiln_saved_files_free(files);
}

TEST(a_model_saved_to_memory_loads_from_memory_with_its_companions)
{
    write_blob("wood.png", png_of_color(RED));
    const kiln_scene *scene = load_painted("map_Kd wood.png\n");
    const char *listing = list_folder(".");
    static const char *const paths[] = {"out/a.gltf", "out/a.obj"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const kiln_saved_files *saved =
            keep(kiln_save_memory(scene, paths[i], NULL, NULL), free_saved);
        assert_int_equal(saved->count, 3);
        assert_string_equal(saved->files[0].path, paths[i]);
        memory_files files = {0};
        for (size_t f = 0; f < saved->count; f++) {
            files.paths[f] = saved->files[f].path;
            files.contents[f] = (blob){(const char *)saved->files[f].data, saved->files[f].size};
        }
        kiln_file_callbacks callbacks = {stat_file, read_file, NULL, &files};
        kiln_load_opts opts = {.files = &callbacks};
        const kiln_scene *again = keep(kiln_load_file(paths[i], &opts, NULL), free_scene);
        assert_int_equal(again->meshes[0].vertex_count, 3);
        assert_int_equal(again->images[0].format, KILN_IMAGE_PNG);
    }
    assert_string_equal(list_folder("."), listing);
    assert_null(kiln_save_memory(scene, "a.unknown", NULL, NULL));
}

static void free_cache(void *cache)
{
    kiln_folder_cache_free(cache);
}

TEST(loads_that_share_a_folder_cache_list_a_folder_once)
{
    memory_files files = {.paths = {"paint.mtl"},
                          .contents = {blob_of("newmtl paint\nmap_Kd absent.png\n")}};
    kiln_file_callbacks callbacks = {stat_file, read_file, list_files, &files};
    kiln_load_opts opts = {.files = &callbacks,
                           .folder_cache = keep(kiln_folder_cache_create(), free_cache)};
    load_obj_with(&opts);
    assert_true(files.listed_count > 0);
    files.listed_count = 0;
    expect_contains(load_obj_with(&opts)->warnings[0].text, "absent.png");
    assert_int_equal(files.listed_count, 0);
}

TEST(a_texture_that_appears_can_be_found_without_a_load)
{
    write_text("pack/a.obj", OBJ_PAINTED);
    assert_false(kiln_can_find_file("pack/a.obj", "C:\\art\\wood.png", NULL));
    write_blob("pack/textures/Wood.png", png_of_color(RED));
    assert_true(kiln_can_find_file("pack/a.obj", "C:\\art\\wood.png", NULL));
}
