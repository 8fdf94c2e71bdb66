/* Format detection, the check of required extensions, and the order of reading. */
#include "formats/gltf/gltf.h"
#include "formats/gltf/reader.h"
#include "scene/store.h"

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

static bool check_requirements(gltf_reader *gltf)
{
    kiln_context *ctx = gltf->ctx;
    gltf_item root = {.json = gltf->document};
    const char *version = kiln_gltf_text(kiln_gltf_inside(root, "asset"), "version");
    if (version[0] != '2') {
        return kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                         "has the asset version \"%.50s\", but only glTF 2 can be read", version);
    }
    const kiln_json *required = kiln_gltf_inside(root, "extensionsRequired").json;
    for (size_t i = 0; i < kiln_json_length(required); i++) {
        const char *name = kiln_json_text(&required->items[i]);
        gltf_handling handling = kiln_gltf_extension_info(name).handling;
        if (*name && (handling == GLTF_UNKNOWN || handling == GLTF_DROPPED)) {
            return kiln_fail(ctx, KILN_ERROR_UNSUPPORTED, kiln_in_file(ctx->name),
                             "requires the extension %.200s, which cannot be read", name);
        }
    }
    const kiln_json *used = kiln_gltf_inside(root, "extensionsUsed").json;
    for (size_t i = 0; i < kiln_json_length(used); i++) {
        const char *name = kiln_json_text(&used->items[i]);
        kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_in_file(ctx->name), name,
                        kiln_gltf_extension_info(name).handling == GLTF_DROPPED,
                        "the extension %.200s is left out", name);
    }
    return true;
}

static bool read_variants(gltf_reader *gltf)
{
    for (uint32_t i = 0; i < kiln_gltf_count(gltf, GLTF_VARIANT_LIST); i++) {
        gltf_item item = kiln_gltf_item(gltf, GLTF_VARIANT_LIST, i);
        uint32_t index = kiln_add_variant(gltf->scene, kiln_gltf_text(item, "name"));
        gltf_block block = kiln_gltf_begin_block(gltf);
        gltf->remap[GLTF_VARIANT_LIST][i] = index;
        if (index == KILN_NONE ||
            !kiln_gltf_finish_element(&block, item, &gltf->scene->variants[index].metadata)) {
            return false;
        }
    }
    return true;
}

static bool read_unused_image(gltf_reader *gltf, gltf_item image, uint32_t *out)
{
    return kiln_gltf_read_image(gltf, image, false, out);
}

/* Each function does nothing for an element that has been read. */
static bool read_unused(gltf_reader *gltf)
{
    static const struct {
        gltf_list list;
        bool (*read)(gltf_reader *gltf, gltf_item item, uint32_t *out);
    } readers[] = {{GLTF_MESHES, kiln_gltf_read_mesh},
                   {GLTF_MATERIALS, kiln_gltf_read_material},
                   {GLTF_CAMERAS, kiln_gltf_read_camera},
                   {GLTF_LIGHT_LIST, kiln_gltf_read_light},
                   {GLTF_IMAGES, read_unused_image}};
    bool ok = true;
    for (size_t k = 0; k < KILN_COUNT_OF(readers); k++) {
        for (uint32_t i = 0; ok && i < kiln_gltf_count(gltf, readers[k].list); i++) {
            ok = readers[k].read(gltf, kiln_gltf_item(gltf, readers[k].list, i), &(uint32_t){0});
        }
    }
    return ok;
}

bool kiln_gltf_read(kiln_reader *reader)
{
    static atomic_uint document_count;
    gltf_reader gltf = {.reader = reader,
                        .ctx = reader->ctx,
                        .scratch = &reader->ctx->scratch,
                        .scene = reader->scene,
                        .binary_chunk = {"", 0},
                        .stored_size = reader->bytes.size,
                        .document_id = atomic_fetch_add(&document_count, 1) + 1ULL};
    gltf.counted_size = &gltf.sizes.other;
    bool ok = kiln_gltf_parse(&gltf, reader->bytes) && check_requirements(&gltf) &&
              kiln_gltf_find_lists(&gltf) && kiln_gltf_check_expansion(&gltf) &&
              read_variants(&gltf) && kiln_gltf_read_nodes(&gltf) && read_unused(&gltf) &&
              kiln_gltf_read_clips(&gltf) && kiln_gltf_read_document(&gltf);
    kiln_gltf_close_buffers(&gltf);
    return ok;
}
