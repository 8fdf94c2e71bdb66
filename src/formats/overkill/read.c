#include "base/numbers.h"
#include "formats/overkill/overkill.h"
#include "formats/overkill/reader.h"

static const kiln_shader_quirks QUIRKS = {.file_order = true,
                                          .raw_sampling = true,
                                          .dim_sun = true,
                                          .lenient_props = true,
                                          .target_alpha_blend = true};

static kiln_span first_key(overkill_text text)
{
    return kiln_overkill_next(&text) && text.value.data ? text.key : kiln_span_of("");
}

bool kiln_overkill_recognises(kiln_span start)
{
    overkill_text text = {.rest = start};
    int64_t count = 0;
    return kiln_is_among(first_key(text), "cameras vertices") && kiln_overkill_next(&text) &&
           text.value.size && kiln_word_to_integer(kiln_take_word(&text.value), &count);
}

static bool assign_lone_model_materials(overkill_project *project)
{
    kiln_scene *scene = project->scene;
    for (uint32_t i = 0; scene->mesh_count && i < scene->meshes->primitive_count; i++) {
        if (!kiln_overkill_use_material(project, kiln_in_file(project->ctx->name),
                                        &scene->meshes->primitives[i].material)) {
            return false;
        }
    }
    return true;
}

static bool refuse(const overkill_text *text, kiln_span key)
{
    const char *found = kiln_span_is(key, "maps") ? "an Overkill material" : NULL;
    found = kiln_span_is(key, "GLVersionMajor") ? "an Overkill project's settings" : found;
    return found ? kiln_fail(text->ctx, KILN_ERROR_FORMAT, kiln_in_file(text->file),
                             "is %s; give a scene or a model", found)
                 : kiln_fail(text->ctx, KILN_ERROR_FORMAT, kiln_in_file(text->file),
                             "is no scene or model: ours start with \"meshkiln: 1\", and "
                             "Overkill's with \"cameras:\" or \"vertices:\"");
}

bool kiln_overkill_read(kiln_reader *reader)
{
    overkill_text text;
    if (!kiln_overkill_start(reader->ctx, reader->ctx->name, reader->bytes, &text)) {
        return false;
    }
    kiln_span key = first_key(text);
    bool is_model = kiln_span_is(key, "vertices");
    if (is_model && reader->origin->names_materials_only) {
        return kiln_overkill_read_model(&text, reader->scene);
    }
    if (!is_model && !kiln_span_is(key, "cameras")) {
        return refuse(&text, key);
    }
    overkill_project project = {.reader = reader,
                                .ctx = reader->ctx,
                                .scene = reader->scene,
                                .library = {.reader = reader, .quirks = QUIRKS}};
    kiln_runtime *runtime = kiln_start_runtime(reader->scene);
    if (!runtime || !kiln_overkill_find_project(&project) ||
        !(is_model ? kiln_overkill_read_model(&text, reader->scene) &&
                         assign_lone_model_materials(&project)
                   : kiln_overkill_read_scene(&project, &text))) {
        return false;
    }
    runtime->environment = is_model ? (kiln_environment){.no_shadows = true} : project.environment;
    runtime->duration = kiln_natural_duration(runtime);
    return true;
}
