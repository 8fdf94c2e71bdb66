#include "support/scenes.h"

#include "support/expect.h"

#include <stdlib.h>
#include <string.h>

static void release_scene(void *scene)
{
    kiln_scene_free(scene);
}

kiln_scene *keep_scene(kiln_scene *scene)
{
    return keep(scene, release_scene);
}

kiln_scene *empty_scene(void)
{
    return keep_scene(kiln_scene_create(NULL));
}

/* The copy has the exact size and is gone afterwards, so a sanitizer sees any misuse of it. */
static kiln_scene *try_blob(blob content, const kiln_load_opts *given, kiln_error *err)
{
    kiln_load_opts opts = given ? *given : (kiln_load_opts){0};
    opts.folder = opts.folder ? opts.folder : ".";
    void *copy = malloc(content.size ? content.size : 1);
    if (!copy) {
        fail_with("out of memory");
    }
    memcpy(copy, content.data, content.size);
    kiln_scene *scene = kiln_load_memory(copy, content.size, &opts, err);
    free(copy);
    return scene;
}

static kiln_scene *accepted(source_line where, kiln_scene *scene, const kiln_error *err)
{
    if (!scene) {
        fail_at(where, "the load failed: %s", err->message);
    }
    return keep_scene(scene);
}

static const kiln_error *refused(source_line where, kiln_scene *scene, const kiln_error *err)
{
    if (scene) {
        kiln_scene_free(scene);
        fail_at(where, "the load should have failed");
    }
    return err;
}

kiln_scene *load_blob_at(source_line where, blob content, const kiln_load_opts *opts)
{
    kiln_error err = {0};
    return accepted(where, try_blob(content, opts, &err), &err);
}

kiln_scene *load_path_at(source_line where, const char *path, const kiln_load_opts *opts)
{
    kiln_error err = {0};
    return accepted(where, kiln_load_file(path, opts, &err), &err);
}

const kiln_error *refusal_of_blob_at(source_line where, blob content, const kiln_load_opts *opts)
{
    kiln_error *err = allocate(1, sizeof *err);
    return refused(where, try_blob(content, opts, err), err);
}

const kiln_error *refusal_of_path_at(source_line where, const char *path,
                                     const kiln_load_opts *opts)
{
    kiln_error *err = allocate(1, sizeof *err);
    return refused(where, kiln_load_file(path, opts, err), err);
}

void expect_error_at(source_line where, const kiln_error *err, kiln_status status,
                     const char *words)
{
    if (err->status != status) {
        fail_at(where, "the status is %d, but should be %d: %s", err->status, status, err->message);
    }
    expect_contains_at(where, err->message, words, true);
}

static const char *line_of(const kiln_warning *warning)
{
    return text_of("%s: %s\n", warning->place, warning->text);
}

const kiln_warning *expect_warning_at(source_line where, const kiln_scene *scene,
                                      kiln_warning_kind kind, const char *words)
{
    const char *others = "";
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        const kiln_warning *warning = &scene->warnings[i];
        if (warning->kind == kind && strcasestr(line_of(warning), words)) {
            return warning;
        }
        others = text_of("%skind %d, %s", others, warning->kind, line_of(warning));
    }
    fail_at(where, "no warning of kind %d has \"%s\":\n%s", kind, words, others);
}

void expect_no_warnings_at(source_line where, const kiln_scene *scene)
{
    if (scene->warning_count) {
        fail_at(where, "there should be no warning: %s", line_of(scene->warnings));
    }
}

static void collect_warning(void *user, const kiln_warning *warning)
{
    const char **lines = user;
    *lines = text_of("%s%s", *lines, line_of(warning));
}

const char *save_as_at(source_line where, const kiln_scene *scene, const char *path,
                       kiln_format format)
{
    const char *lines = "";
    const kiln_save_opts opts = {.format = format, .warn = collect_warning, .warn_user = &lines};
    kiln_error err = {0};
    if (!kiln_save_file(scene, path, &opts, &err)) {
        fail_at(where, "the save failed: %s", err.message);
    }
    return lines;
}

uint32_t node_named(const kiln_scene *scene, const char *name)
{
    uint32_t node = kiln_find_node(scene, name);
    if (node == KILN_NONE) {
        fail_with("there is no node \"%s\"", name);
    }
    return node;
}

const kiln_mesh *mesh_of(const kiln_scene *scene, const char *node_name)
{
    uint32_t mesh = scene->nodes[node_named(scene, node_name)].mesh;
    if (mesh == KILN_NONE) {
        fail_with("the node \"%s\" has no mesh", node_name);
    }
    return &scene->meshes[mesh];
}

const kiln_material *material_named(const kiln_scene *scene, const char *name)
{
    for (uint32_t i = 0; i < scene->material_count; i++) {
        if (strcmp(scene->materials[i].name, name) == 0) {
            return &scene->materials[i];
        }
    }
    fail_with("there is no material \"%s\"", name);
}
