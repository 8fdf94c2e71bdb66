#include "formats/format.h"

#include "formats/bundle/bundle.h"
#include "formats/collada/collada.h"
#include "formats/fbx/fbx.h"
#include "formats/gltf/gltf.h"
#include "formats/md5/md5.h"
#include "formats/obj/obj.h"
#include "formats/overkill/overkill.h"
#include "formats/raw/raw.h"
#include "formats/yaml/yaml.h"

static const kiln_format_entry FORMATS[] = {
    [KILN_FORMAT_OBJ] = {"obj", "OBJ", "obj", kiln_obj_recognises, kiln_obj_read, kiln_obj_write},
    [KILN_FORMAT_COLLADA] = {"collada", "COLLADA", "dae zae kmz", kiln_collada_recognises,
                             kiln_collada_read, NULL},
    [KILN_FORMAT_FBX] = {"fbx", "FBX", "fbx", kiln_fbx_recognises, kiln_fbx_read, NULL},
    [KILN_FORMAT_MD5] = {"md5", "MD5", "md5mesh md5anim", kiln_md5_recognises, kiln_md5_read, NULL},
    [KILN_FORMAT_GLB] = {"glb", "GLB", "glb", kiln_glb_recognises, kiln_gltf_read, kiln_gltf_write},
    [KILN_FORMAT_GLTF] = {"gltf", "glTF", "gltf", kiln_gltf_recognises, kiln_gltf_read,
                          kiln_gltf_write},
    [KILN_FORMAT_RAW] = {"raw", "raw", "raw", NULL, NULL, kiln_raw_write_mesh},
    [KILN_FORMAT_RAW_TEXT] = {"raw-text", "raw", "", NULL, NULL, kiln_raw_write_mesh},
    [KILN_FORMAT_RAW_SKIN] = {"raw-skin", "raw", "", NULL, NULL, kiln_raw_write_mesh},
    [KILN_FORMAT_RAW_SKIN_TEXT] = {"raw-skin-text", "raw", "", NULL, NULL, kiln_raw_write_mesh},
    [KILN_FORMAT_RAW_ANIM] = {"raw-anim", "raw", "", NULL, NULL, kiln_raw_write_clip},
    [KILN_FORMAT_RAW_ANIM_TEXT] = {"raw-anim-text", "raw", "", NULL, NULL, kiln_raw_write_clip},
    [KILN_FORMAT_BUNDLE_CBOR] = {"cbor", "CBOR", "cbor", NULL, NULL, kiln_bundle_write},
    [KILN_FORMAT_BUNDLE_JSON] = {"json", "JSON", "json", NULL, NULL, kiln_bundle_write},
    [KILN_FORMAT_OVERKILL] = {"overkill", "Overkill", "yml", kiln_overkill_recognises,
                              kiln_overkill_read, kiln_overkill_write},
    [KILN_FORMAT_SCENE] = {"scene", "meshkiln scenes", "yaml", kiln_yaml_recognises, kiln_yaml_read,
                           NULL},
};

const kiln_format_entry *kiln_format_entry_of(kiln_format format)
{
    return format > KILN_FORMAT_UNKNOWN && (size_t)format < KILN_COUNT_OF(FORMATS)
               ? &FORMATS[format]
               : NULL;
}

const char *kiln_format_name(kiln_format format)
{
    const kiln_format_entry *entry = kiln_format_entry_of(format);
    return entry ? entry->name : NULL;
}

kiln_format kiln_format_from_name(const char *name)
{
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
        if (kiln_span_is_nocase(kiln_span_of(name), FORMATS[i].name)) {
            return (kiln_format)i;
        }
    }
    return KILN_FORMAT_UNKNOWN;
}

kiln_format kiln_format_from_path(const char *path)
{
    kiln_span extension = kiln_path_extension(kiln_span_of(path));
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
        if (kiln_is_among(extension, FORMATS[i].extensions)) {
            return (kiln_format)i;
        }
    }
    return KILN_FORMAT_UNKNOWN;
}

kiln_format kiln_format_from_content(kiln_span start)
{
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
        if (FORMATS[i].recognises && FORMATS[i].recognises(start)) {
            return (kiln_format)i;
        }
    }
    return KILN_FORMAT_UNKNOWN;
}

const char *kiln_list_formats(kiln_arena *arena, bool written)
{
    const char *list = "";
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; list && i < KILN_COUNT_OF(FORMATS); i++) {
        if (written ? FORMATS[i].write != NULL : FORMATS[i].read != NULL) {
            list = kiln_format_text(arena, "%s%s%s", list, *list ? ", " : "",
                                    written ? FORMATS[i].name : FORMATS[i].title);
        }
    }
    return list ? list : "";
}
