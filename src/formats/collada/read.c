/* Reading a COLLADA document, from a file or from an archive. */
#include "base/numbers.h"
#include "formats/collada/collada.h"
#include "formats/collada/reader.h"
#include "io/authored.h"
#include "scene/space.h"
#include "scene/store.h"

#include <math.h>

bool kiln_collada_recognises(kiln_span start)
{
    return kiln_is_zip(start) ||
           (kiln_span_starts(kiln_span_trim(start), "<") && kiln_span_find(start, "<COLLADA"));
}

static bool is_model(const char *path)
{
    kiln_span name = kiln_path_file_name(kiln_span_of(path));
    return kiln_span_is_nocase(kiln_path_extension(name), "dae") && !kiln_span_starts(name, "._");
}

/* Gives the model's file name from a .zae's manifest.xml, or "". */
static bool read_manifest(kiln_reader *reader, kiln_span *name)
{
    kiln_zip *archive = &reader->external_files.archive;
    *name = kiln_span_of("");
    for (size_t i = 0; i < archive->entries.count; i++) {
        kiln_span bytes;
        xml_document manifest;
        if (kiln_span_is_nocase(kiln_span_of(archive->entries.items[i].path), "manifest.xml")) {
            if (!kiln_zip_read(reader->ctx, archive, i, &bytes) ||
                !kiln_xml_parse(reader->ctx, reader->ctx->name, bytes, &manifest)) {
                return false;
            }
            kiln_span url = kiln_xml_text(manifest.root);
            const char *path =
                kiln_percent_decode(&reader->ctx->scratch, kiln_take_until(&url, '#'));
            *name = kiln_span_of(path ? path + (strncmp(path, "./", 2) == 0 ? 2 : 0) : "");
            return path != NULL;
        }
    }
    return true;
}

static bool unpack_model(kiln_reader *reader, const char **name, kiln_span *bytes)
{
    kiln_context *ctx = reader->ctx;
    kiln_zip *archive = &reader->external_files.archive;
    kiln_span wanted;
    if (!kiln_zip_open(ctx, reader->bytes, archive) || !read_manifest(reader, &wanted)) {
        return false;
    }
    size_t model = SIZE_MAX;
    size_t model_count = 0;
    bool is_named = false;
    for (size_t i = 0; !is_named && i < archive->entries.count; i++) {
        const char *path = archive->entries.items[i].path;
        is_named = kiln_span_is_nocase(wanted, path);
        model = is_named || (is_model(path) && model_count++ == 0) ? i : model;
    }
    if (model == SIZE_MAX) {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "is a ZIP archive with no .dae file in it; unpack any other model first");
    }
    *name =
        kiln_format_text(&ctx->scratch, "%s(%s)", ctx->name, archive->entries.items[model].path);
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), NULL,
                    is_named ? 0 : model_count - 1,
                    "only the archive's first model, \"%.200s\", is read, and another is left out",
                    archive->entries.items[model].path);
    return *name && kiln_external_files_use_zip(&reader->external_files, model) &&
           kiln_zip_read(ctx, archive, model, bytes);
}

static kiln_space read_space(dae_reader *dae, const xml_element *asset, kiln_space space)
{
    const xml_element *unit = kiln_xml_child(asset, "unit");
    kiln_span metres = kiln_span_trim(kiln_span_of(kiln_xml_attribute(unit, "meter")));
    double value = 0;
    bool had_comma = false;
    if (kiln_word_to_double(metres, &value, &had_comma) && value > 0 && isfinite(value)) {
        space.metres_per_unit = value;
    }
    if (metres.size && (had_comma || space.metres_per_unit != value)) {
        kiln_warn(dae->ctx, KILN_WARNING_REPAIRED, kiln_dae_place(dae, unit),
                  "<unit> has meter=\"%.*s\", which is no plain number above 0, and is read as %s",
                  KILN_SHOW(metres), had_comma ? "having a decimal point" : "1");
    }
    static const char *const axes[] = {"X_UP", "Y_UP", "Z_UP"};
    for (size_t i = 0; i < KILN_COUNT_OF(axes); i++) {
        if (kiln_span_is_nocase(kiln_xml_text(kiln_xml_child(asset, "up_axis")), axes[i])) {
            space = kiln_space_with_up(space, (kiln_axis)(KILN_AXIS_X + i));
        }
    }
    return space;
}

/* The tool is named as in "Blender 2.93.1 commit date...". */
static bool is_modern_blender(kiln_span tool)
{
    if (!kiln_span_starts(tool, "Blender ")) {
        return false;
    }
    kiln_span version = kiln_span_from(tool, strlen("Blender "));
    if (kiln_span_starts(version, "2.")) {
        return kiln_span_starts(version, "2.8") || kiln_span_starts(version, "2.9");
    }
    return version.size && kiln_is_digit(version.data[0]);
}

static bool read_asset(dae_reader *dae)
{
    const xml_element *asset = kiln_xml_child(dae->xml.root, "asset");
    kiln_space space = dae->scene->source_space = read_space(dae, asset, dae->scene->space);
    dae->tool = kiln_xml_text(kiln_xml_find(asset, "authoring_tool"));
    dae->is_from_modern_blender = is_modern_blender(dae->tool);
    for (const xml_element *element = dae->xml.root; element;
         element = kiln_xml_walk(element, dae->xml.root)) {
        if (kiln_xml_is(element->first_child, "asset") &&
            kiln_is_among(kiln_span_of(element->name),
                          "geometry node visual_scene controller library_geometries library_nodes "
                          "library_visual_scenes library_controllers")) {
            kiln_space own = read_space(dae, element->first_child, space);
            kiln_warn_about(dae->ctx, KILN_WARNING_DROPPED, kiln_dae_place(dae, element), NULL,
                            own.up != space.up || own.metres_per_unit != space.metres_per_unit,
                            "<%s> has a unit or up axis of its own, but the file's is used",
                            element->name);
        }
    }
    kiln_span copyright = kiln_xml_text(kiln_xml_find(asset, "copyright"));
    dae->scene->copyright = copyright.size ? kiln_scene_text(dae->scene, copyright) : NULL;
    return !copyright.size || dae->scene->copyright;
}

static bool check_content(const dae_reader *dae)
{
    const kiln_scene *scene = dae->scene;
    const xml_element *broken = dae->broken_instance;
    if (broken && !scene->mesh_count && !scene->camera_count && !scene->light_count &&
        !dae->has_joints) {
        const char *url = kiln_xml_attribute(broken, "url");
        return kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_dae_place(dae, broken),
                         "<%s> refers to \"%.200s\", which is not in the file, and nothing else is "
                         "left to convert",
                         broken->name, *url ? url : kiln_xml_attribute(broken, "source"));
    }

    return scene->node_count ||
           kiln_fail(dae->ctx, KILN_ERROR_MALFORMED, kiln_in_file(dae->xml.name),
                     "the scene is empty: it has no <node>");
}

bool kiln_collada_read(kiln_reader *reader)
{
    dae_reader dae = {.reader = reader,
                      .ctx = reader->ctx,
                      .scratch = &reader->ctx->scratch,
                      .scene = reader->scene,
                      .geo = {.ctx = reader->ctx, .scene = reader->scene}};
    const char *name = reader->ctx->name;
    kiln_span bytes = reader->bytes;
    if ((kiln_is_zip(bytes) && !unpack_model(reader, &name, &bytes)) ||
        !kiln_xml_parse(dae.ctx, name, bytes, &dae.xml)) {
        return false;
    }
    if (!kiln_xml_is(dae.xml.root, "COLLADA")) {
        return kiln_fail(dae.ctx, KILN_ERROR_FORMAT, kiln_dae_place(&dae, dae.xml.root),
                         "starts with <%.100s>, but a COLLADA model starts with <COLLADA>",
                         dae.xml.root->name);
    }
    if (!kiln_dae_index(&dae) || !read_asset(&dae)) {
        return false;
    }
    bool ok = kiln_dae_index_morphs(&dae) && kiln_dae_read_channels(&dae) &&
              kiln_dae_add_nodes(&dae) && check_content(&dae) && kiln_dae_bind_skins(&dae) &&
              kiln_dae_read_clips(&dae);
    kiln_warn_if_invisible(dae.ctx, dae.scene);
    return ok;
}
