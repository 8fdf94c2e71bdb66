#include "formats/format.h"

#include "formats/bundle/bundle.h"
#include "formats/bvh/bvh.h"
#include "formats/collada/collada.h"
#include "formats/fbx/fbx.h"
#include "formats/gltf/gltf.h"
#include "formats/md5/md5.h"
#include "formats/obj/obj.h"
#include "formats/overkill/overkill.h"
#include "formats/ply/ply.h"
#include "formats/raw/raw.h"
#include "formats/stl/stl.h"
#include "formats/usd/usd.h"
#include "formats/yaml/yaml.h"

#define NAMES(name_, title_, extensions_, mime_types_, note_)                                      \
    .info.name = (name_), .info.title = (title_), .info.extensions = (extensions_),                \
    .info.mime_types = (mime_types_), .info.note = (note_)
#define READS(recognises_, read_)                                                                  \
    .recognises = (recognises_), .read = (read_), .info.readable = true
#define WRITES(write_) .write = (write_), .info.writable = true

/* cmake/Desktop.cmake reads the NAMES of each row, to make the thumbnailer and the MIME types. */
static const kiln_format_entry FORMATS[] = {
    [KILN_FORMAT_OBJ] =
        {
            NAMES("obj", "OBJ", "obj", "model/obj", ""),
            READS(kiln_obj_recognises, kiln_obj_read),
            WRITES(kiln_obj_write),
            .info.has_polygons = true,
        },
    [KILN_FORMAT_COLLADA] =
        {
            NAMES("collada", "COLLADA", "dae zae kmz", "model/vnd.collada+xml model/x-collada+zip",
                  ""),
            READS(kiln_collada_recognises, kiln_collada_read),
        },
    [KILN_FORMAT_FBX] =
        {
            NAMES("fbx", "FBX", "fbx", "model/x-fbx", ""),
            READS(kiln_fbx_recognises, kiln_fbx_read),
            WRITES(kiln_fbx_write),
            .info.has_polygons = true,
            .info.binary = true,
        },
    [KILN_FORMAT_MD5] =
        {
            NAMES("md5", "MD5", "md5mesh md5anim", "model/x-md5mesh model/x-md5anim", ""),
            READS(kiln_md5_recognises, kiln_md5_read),
        },
    [KILN_FORMAT_GLB] =
        {
            NAMES("glb", "GLB", "glb vrma", "model/gltf-binary", ""),
            READS(kiln_glb_recognises, kiln_gltf_read),
            WRITES(kiln_gltf_write),
            .info.binary = true,
            .info.can_quantize = true,
        },
    [KILN_FORMAT_GLTF] =
        {
            NAMES("gltf", "glTF", "gltf", "model/gltf+json", ""),
            READS(kiln_gltf_recognises, kiln_gltf_read),
            WRITES(kiln_gltf_write),
            .info.can_quantize = true,
        },
    [KILN_FORMAT_RAW] =
        {
            NAMES("raw", "raw", "raw", "", ""),
            WRITES(kiln_raw_write_mesh),
            .info.binary = true,
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_RAW_TEXT] =
        {
            NAMES("raw-text", "raw", "", "", ""),
            WRITES(kiln_raw_write_mesh),
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_RAW_SKIN] =
        {
            NAMES("raw-skin", "raw", "", "", ""),
            WRITES(kiln_raw_write_mesh),
            .info.binary = true,
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_RAW_SKIN_TEXT] =
        {
            NAMES("raw-skin-text", "raw", "", "", ""),
            WRITES(kiln_raw_write_mesh),
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_RAW_ANIM] =
        {
            NAMES("raw-anim", "raw", "", "", ""),
            WRITES(kiln_raw_write_clip),
            .info.binary = true,
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_RAW_ANIM_TEXT] =
        {
            NAMES("raw-anim-text", "raw", "", "", ""),
            WRITES(kiln_raw_write_clip),
            .info.keeps_space = true,
            .info.needs_normals = true,
        },
    [KILN_FORMAT_BUNDLE_CBOR] =
        {
            NAMES("cbor", "CBOR", "cbor", "", "three.js clips"),
            WRITES(kiln_bundle_write),
            .info.binary = true,
            .info.clips_only = true,
        },
    [KILN_FORMAT_BUNDLE_JSON] =
        {
            NAMES("json", "JSON", "json", "", "three.js clips"),
            WRITES(kiln_bundle_write),
            .info.clips_only = true,
        },
    [KILN_FORMAT_OVERKILL] =
        {
            NAMES("overkill", "Overkill", "yml", "", ""),
            READS(kiln_overkill_recognises, kiln_overkill_read),
            WRITES(kiln_overkill_write),
            .info.is_scene = true,
        },
    [KILN_FORMAT_SCENE] =
        {
            NAMES("scene", "meshkiln scenes", "yaml", "", "written from Overkill scenes"),
            READS(kiln_yaml_recognises, kiln_yaml_read),
            WRITES(kiln_yaml_write),
            .info.is_scene = true,
        },
    [KILN_FORMAT_BVH] =
        {
            NAMES("bvh", "BVH", "bvh", "model/x-bvh", ""),
            READS(kiln_bvh_recognises, kiln_bvh_read),
            WRITES(kiln_bvh_write),
        },
    [KILN_FORMAT_VRM] =
        {
            NAMES("vrm", "VRM", "vrm", "model/x-vrm", ""),
            READS(NULL, kiln_gltf_read), /* its content is recognised as GLB */
            WRITES(kiln_gltf_write),
            .info.binary = true,
            .info.can_quantize = true,
        },
    [KILN_FORMAT_STL] =
        {
            NAMES("stl", "STL", "stl", "model/stl", ""),
            READS(kiln_stl_recognises, kiln_stl_read),
            WRITES(kiln_stl_write),
            .info.binary = true,
            .info.holds_pose = true,
        },
    [KILN_FORMAT_PLY] =
        {
            NAMES("ply", "PLY", "ply", "model/x-ply", ""),
            READS(kiln_ply_recognises, kiln_ply_read),
            WRITES(kiln_ply_write),
            .info.has_polygons = true,
            .info.binary = true,
            .info.holds_pose = true,
        },
    [KILN_FORMAT_USDA] =
        {
            NAMES("usda", "USD text", "usda", "model/vnd.usda", ""),
            READS(kiln_usd_recognises, kiln_usd_read),
            WRITES(kiln_usd_write),
            .has_variant_sets = true,
        },
    [KILN_FORMAT_USDC] =
        {
            NAMES("usdc", "USD crate", "usdc usd", "model/x-usd", ""),
            READS(kiln_usdc_recognises, kiln_usd_read),
            WRITES(kiln_usd_write),
            .info.binary = true,
            .has_variant_sets = true,
        },
    [KILN_FORMAT_USDZ] =
        {
            NAMES("usdz", "USDZ", "usdz", "model/vnd.usdz+zip", ""),
            READS(kiln_usdz_recognises, kiln_usd_read),
            WRITES(kiln_usd_write),
            .info.binary = true,
            .is_tried_first = true, /* COLLADA takes any other ZIP archive */
            .has_variant_sets = true,
        },
};

const kiln_format_entry *kiln_format_entry_of(kiln_format format)
{
    if (format == KILN_FORMAT_UNKNOWN || (size_t)format >= KILN_COUNT_OF(FORMATS)) {
        return NULL;
    }
    return &FORMATS[format];
}

const kiln_format_info *kiln_get_format_info(kiln_format format)
{
    const kiln_format_entry *entry = kiln_format_entry_of(format);
    return entry ? &entry->info : NULL;
}

const char *kiln_format_name(kiln_format format)
{
    const kiln_format_entry *entry = kiln_format_entry_of(format);
    return entry ? entry->info.name : NULL;
}

kiln_format kiln_format_from_name(const char *name)
{
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
        if (kiln_span_is_nocase(kiln_span_of(name), FORMATS[i].info.name)) {
            return (kiln_format)i;
        }
    }
    return KILN_FORMAT_UNKNOWN;
}

kiln_format kiln_format_from_path(const char *path)
{
    kiln_span extension = kiln_path_extension(kiln_span_of(path));
    for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
        if (kiln_is_among(extension, FORMATS[i].info.extensions)) {
            return (kiln_format)i;
        }
    }
    return KILN_FORMAT_UNKNOWN;
}

kiln_format kiln_format_from_content(kiln_span start)
{
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t i = KILN_FORMAT_UNKNOWN + 1; i < KILN_COUNT_OF(FORMATS); i++) {
            const kiln_format_entry *entry = &FORMATS[i];
            if (entry->is_tried_first == (pass == 0) && entry->recognises &&
                entry->recognises(start)) {
                return (kiln_format)i;
            }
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
                                    written ? FORMATS[i].info.name : FORMATS[i].info.title);
        }
    }
    return list ? list : "";
}
