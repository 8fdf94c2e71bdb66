/* What Overkill passes to the shader from an OBJ model's material libraries. The OBJ reader has
 * turned those into plain materials, so they are read again for their own maps and numbers. */
#include "base/encoding.h"
#include "base/numbers.h"
#include "formats/overkill/reader.h"
#include "scene/material.h"
#include "scene/store.h"

static const struct {
    const char *keywords, *uniform;
} STATEMENTS[] = {
    {"map_Ka", "map_ambient"},
    {"map_Kd", "map_diffuse"},
    {"map_Ks", "map_specular"},
    {"map_Ns", "map_specular_highlight"},
    {"map_bump bump", "map_bump"},
    {"map_d", "map_alpha"},
    {"disp", "map_displacement"},
    {"Ns", "shininess"},
    {"Ni", "ior"},
    {"d", "dissolve"},
    {"illum", "illuminosity"},
};

enum { AMBIENT_MAP, DIFFUSE_MAP, STATEMENT_COUNT = KILN_COUNT_OF(STATEMENTS) };

/* Those that the library lacks have no name. The last is for the built-in shader's colour. */
typedef kiln_uniform uniform_set[STATEMENT_COUNT + 1];

typedef struct library_reader {
    overkill_project *project;
    kiln_table by_name;
    uniform_set *sets; /* by material of the model */
} library_reader;

static bool read_statement(const library_reader *r, kiln_place place, kiln_span keyword,
                           kiln_span rest, kiln_uniform *set)
{
    size_t i = 0;
    while (i < STATEMENT_COUNT && !kiln_is_among(keyword, STATEMENTS[i].keywords)) {
        i++;
    }
    rest = kiln_span_trim(rest);
    if (i == STATEMENT_COUNT || !rest.size) {
        return true;
    }
    set[i] = (kiln_uniform){.name = STATEMENTS[i].uniform, .image = KILN_NONE};
    if (!kiln_span_starts(kiln_span_of(set[i].name), "map_")) {
        double value = 0;
        set[i].count = 1;
        kiln_word_to_double(kiln_take_word(&rest), &value, &(bool){false});
        set[i].values[0] = (float)kiln_clamp(value, -1e30, 1e30);
        return true;
    }
    kiln_span file = rest;
    while (*file.data == '-' && rest.size) {
        kiln_span word = kiln_take_word(&rest);
        file = rest.size ? file : word; /* after options, the last word */
    }
    const char *folder =
        kiln_span_copy(&r->project->ctx->scratch, kiln_path_folder(kiln_span_of(place.file)));
    return folder &&
           kiln_find_image(&r->project->reader->external_files, place, folder, file, &set[i].image);
}

static bool read_library(const library_reader *r, const char *path)
{
    kiln_context *ctx = r->project->ctx;
    kiln_input input = {0};
    uint32_t material = KILN_NONE;
    bool ok = kiln_open_external_file(&r->project->reader->external_files, path, &input);
    kiln_span text = input.bytes;
    ok = ok && (!text.size || kiln_decode_text(ctx, path, &text));
    for (kiln_span rest = text; ok && rest.size;) {
        kiln_span line = kiln_take_line(&rest);
        kiln_span keyword = kiln_take_word(&line);
        if (kiln_span_is(keyword, "newmtl")) {
            const char *name = kiln_copy_as_utf8(&ctx->scratch, kiln_span_trim(line));
            material = name ? kiln_table_get(&r->by_name, kiln_span_of(name)) : KILN_NONE;
            ok = name != NULL;
        } else if (material != KILN_NONE) {
            ok = read_statement(r, kiln_in_text(path, text, line.data), keyword, line,
                                r->sets[material]);
        }
    }
    kiln_input_close(ctx, &input);
    return ok;
}

/* The original's objshader draws black without map_Ka. Ours falls back on map_Kd, then Kd. */
static void add_fallback_color(const kiln_material *plain, kiln_uniform *set)
{
    if (!set[AMBIENT_MAP].name && set[DIFFUSE_MAP].name) {
        set[AMBIENT_MAP] = set[DIFFUSE_MAP];
        set[AMBIENT_MAP].name = STATEMENTS[AMBIENT_MAP].uniform;
    } else if (!set[AMBIENT_MAP].name) {
        set[STATEMENT_COUNT] = (kiln_uniform){"base_color", KILN_NONE, 3, {0}};
        for (size_t i = 0; i < 3; i++) {
            set[STATEMENT_COUNT].values[i] = (float)kiln_to_srgb(plain->base_color[i]);
        }
    }
}

static bool shade(kiln_scene *scene, uint32_t material, uint32_t shader, kiln_uniform *set)
{
    kiln_shading shading = {shader, 0, set};
    if (kiln_runtime_of(scene)->shaders.items[shader].built_in) {
        add_fallback_color(&scene->materials[material], set);
    }
    for (size_t i = 0; i <= STATEMENT_COUNT; i++) {
        set[shading.uniform_count] = set[i];
        shading.uniform_count += set[i].name != NULL;
    }
    return kiln_shade_material(scene, material, shading);
}

bool kiln_overkill_shade_obj(overkill_project *project, const kiln_scene *model,
                             uint32_t first_material, kiln_place place)
{
    kiln_scene *scene = project->scene;
    kiln_arena *scratch = &project->ctx->scratch;
    uint32_t count = scene->material_count - first_material;
    library_reader r = {project, .sets = kiln_alloc_zeroed(scratch, count, sizeof(uniform_set))};
    uint32_t shader = 0;
    bool ok =
        r.sets && kiln_overkill_use_shader(project, kiln_span_of("objshader"), place, &shader);
    for (uint32_t i = 0; ok && i < model->material_count; i++) {
        uint32_t *slot = kiln_table_at(scratch, &r.by_name, kiln_span_of(model->materials[i].name));
        ok = slot != NULL;
        if (ok) {
            *slot = i;
        }
    }
    for (uint32_t i = 0; ok && i < model->file_count; i++) {
        const kiln_file_use *file = &model->files[i];
        ok = !file->found || !kiln_is_among(kiln_path_extension(kiln_span_of(file->path)), "mtl") ||
             read_library(&r, file->path);
    }
    for (uint32_t i = 0; ok && i < count; i++) {
        ok = shade(scene, first_material + i, shader, r.sets[i]);
    }
    return ok;
}
