/* Format detection, the check of required extensions, and the order of reading. */
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"

bool kiln_glb_recognises(kiln_span start)
{
    return kiln_span_starts(start, "glTF");
}

bool kiln_gltf_recognises(kiln_span start)
{
    /* Members come in any order, and a data URI in the first can fill all of `start`. */
    static const char *const members[] = {"\"asset\"", "\"accessors\"", "\"buffers\"", "\"images\"",
                                          "\"nodes\""};
    bool has_member = false;
    for (size_t i = 0; !has_member && i < KILN_COUNT_OF(members); i++) {
        has_member = kiln_span_find(start, members[i]) != NULL;
    }
    return has_member && kiln_span_starts(kiln_span_trim(start), "{");
}

static bool is_known(const char *extension)
{
    bool known = strcmp(extension, GLTF_SPECULAR_GLOSSINESS) == 0 ||
                 kiln_gltf_is_in_material_tables(extension, NULL);
    for (size_t i = 0; i < GLTF_EXTENSION_COUNT; i++) {
        known = known || strcmp(extension, kiln_gltf_extensions[i]) == 0;
    }
    return known;
}

static bool check_requirements(gltf_reader *gltf)
{
    kiln_context *ctx = gltf->ctx;
    const char *version =
        kiln_gltf_text(kiln_gltf_inside((gltf_item){.json = gltf->document}, "asset"), "version");
    if (version[0] != '2') {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "has the asset version \"%.50s\", but only glTF 2 can be read", version);
    }
    for (size_t pass = 0; pass < 2; pass++) {
        const gltf_json *names =
            kiln_gltf_json_member(gltf->document, pass ? "extensionsUsed" : "extensionsRequired");
        for (size_t i = 0; i < gltf_json_length(names); i++) {
            const char *name = gltf_json_string(gltf_json_at(names, i));
            if (*name && !is_known(name) && !pass) {
                return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                                 "requires the extension %.200s, which cannot be read", name);
            }
            kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), name,
                            *name && !is_known(name), "the extension %.200s is left out", name);
        }
    }
    return true;
}

static void warn_of_extras(const gltf_reader *gltf)
{
    size_t count =
        kiln_gltf_json_member(kiln_gltf_json_member(gltf->document, "asset"), "copyright") != NULL;
    for (size_t list = 0; list < GLTF_LIST_COUNT; list++) {
        for (size_t i = 0; i < gltf_json_length(gltf->lists[list]); i++) {
            const gltf_json *extras =
                kiln_gltf_json_member(gltf_json_at(gltf->lists[list], i), "extras");
            size_t kept = kiln_gltf_json_member(extras, "targetNames") != NULL;
            count += gltf_json_is(extras, GLTF_JSON_OBJECT)
                         ? gltf_json_member_count(extras) > kept
                         : extras && !gltf_json_is(extras, GLTF_JSON_NULL);
        }
    }
    kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), NULL, count,
                    "a copyright notice or an element's \"extras\" is left out");
}

static void warn_of_unused(const gltf_reader *gltf)
{
    static const gltf_list lists[] = {GLTF_MESHES, GLTF_MATERIALS, GLTF_CAMERAS, GLTF_LIGHT_LIST};
    for (size_t k = 0; k < KILN_COUNT_OF(lists); k++) {
        const char *name = kiln_gltf_list_name(lists[k]);
        for (uint32_t i = 0; i < kiln_gltf_count(gltf, lists[k]); i++) {
            kiln_warn_about(gltf->ctx, KILN_WARNING_DROPPED, kiln_in_file(gltf->ctx->name), name,
                            gltf->remap[lists[k]][i] == KILN_NONE,
                            "%s[%u] is not used by anything that is shown, and is left out", name,
                            i);
        }
    }
}

bool kiln_gltf_read(kiln_reader *reader)
{
    gltf_reader gltf = {.reader = reader,
                        .ctx = reader->ctx,
                        .scratch = &reader->ctx->scratch,
                        .scene = reader->scene,
                        .binary_chunk = {"", 0}};
    bool ok = kiln_gltf_parse(&gltf, reader->bytes) && check_requirements(&gltf) &&
              kiln_gltf_find_lists(&gltf) && kiln_gltf_check_expansion(&gltf) &&
              kiln_gltf_read_nodes(&gltf) && kiln_gltf_read_clips(&gltf);
    if (ok) {
        warn_of_extras(&gltf);
        warn_of_unused(&gltf);
    }
    kiln_gltf_close_buffers(&gltf);
    return ok;
}
