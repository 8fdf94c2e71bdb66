/* Writing binary FBX 7.4: the sections around the objects. Lengths are in centimetres, FBX's own
 * unit, so that no importer adds a scaled root. */
#include "formats/fbx/fbx.h"
#include "formats/fbx/writer.h"

#include <meshkiln/pose.h>

#include <libdeflate.h>

enum { VERSION = 7400, FIRST_ID = 1000000, LONGEST_LABEL = 100 };

#define BYTES(text) ((kiln_span){text, sizeof(text) - 1})

/* Autodesk's SDK checks the file's id and the footer's against the creation time. These three
 * agree, and a fixed time makes the output reproducible. */
#define CREATION_TIME "1970-01-01 10:00:00:000"
#define FILE_ID "\x28\xB3\x2A\xEB\xB6\x24\xCC\xC2\xBF\xC8\xB0\x2A\xA9\x2B\xFC\xF1"
#define FOOTER_ID "\xFA\xBC\xAB\x09\xD0\xC8\xD4\x66\xB1\x76\xFB\x83\x1C\xF7\x26\x7E"
#define FOOTER_MAGIC "\xF8\x5A\x8C\x6A\xDE\xF5\xD9\x7E\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B"

static void put_header(fbx_writer *w)
{
    static const char magic[] = "Kaydara FBX Binary  \0\x1A";
    static const char *const units[] = {"Year",   "Month",  "Day",        "Hour",
                                        "Minute", "Second", "Millisecond"};
    static const int time[] = {1970, 1, 1, 10, 0, 0, 0};
    kiln_put_bytes(&w->out, magic, sizeof magic);
    kiln_put_bytes(&w->out, &(uint32_t){VERSION}, sizeof(uint32_t));
    kiln_fbx_begin(w, "FBXHeaderExtension", "");
    kiln_fbx_put(w, "FBXHeaderVersion", "i", 1003);
    kiln_fbx_put(w, "FBXVersion", "i", VERSION);
    kiln_fbx_put(w, "EncryptionType", "i", 0);
    kiln_fbx_begin(w, "CreationTimeStamp", "");
    kiln_fbx_put(w, "Version", "i", 1000);
    for (size_t i = 0; i < KILN_COUNT_OF(units); i++) {
        kiln_fbx_put(w, units[i], "i", time[i]);
    }
    kiln_fbx_end(w);
    kiln_fbx_put(w, "Creator", "s", FBX_CREATOR);
    if (w->scene->copyright) {
        kiln_fbx_begin(w, "SceneInfo", "ns", "GlobalInfo", "SceneInfo", "UserData");
        kiln_fbx_put(w, "Type", "s", "UserData");
        kiln_fbx_put(w, "Version", "i", 100);
        kiln_fbx_begin(w, "MetaData", "");
        kiln_fbx_put(w, "Version", "i", 100);
        kiln_fbx_put(w, "Comment", "s", w->scene->copyright);
        kiln_fbx_end(w);
        kiln_fbx_end(w);
    }
    kiln_fbx_end(w);
    kiln_fbx_put(w, "FileId", "r", BYTES(FILE_ID));
    kiln_fbx_put(w, "CreationTime", "s", CREATION_TIME);
    kiln_fbx_put(w, "Creator", "s", FBX_CREATOR);
}

static void put_axis(fbx_writer *w, const char *name, const char *sign_name, kiln_axis axis)
{
    kiln_fbx_put_int(w, name, "int", (int)(axis - KILN_AXIS_X) % 3);
    kiln_fbx_put_int(w, sign_name, "int", axis <= KILN_AXIS_Z ? 1 : -1);
}

static void put_settings(fbx_writer *w)
{
    static const double rates_by_mode[] = {
        [1] = 120, [3] = 60, [4] = 50, [6] = 30, [10] = 25, [11] = 24};
    int mode = 0;
    for (size_t i = 0; i < KILN_COUNT_OF(rates_by_mode); i++) {
        mode = rates_by_mode[i] == w->frame_rate ? (int)i : mode;
    }
    kiln_fbx_begin(w, "GlobalSettings", "");
    kiln_fbx_put(w, "Version", "i", 1000);
    kiln_fbx_begin(w, "Properties70", "");
    put_axis(w, "UpAxis", "UpAxisSign", w->scene->space.up);
    put_axis(w, "FrontAxis", "FrontAxisSign", w->scene->space.front);
    put_axis(w, "CoordAxis", "CoordAxisSign", w->scene->space.right);
    kiln_fbx_put_number(w, "UnitScaleFactor", "double", 1);
    kiln_fbx_put_number(w, "OriginalUnitScaleFactor", "double", 1);
    kiln_fbx_put_int(w, "TimeMode", "enum", mode);
    kiln_fbx_put_number(w, "CustomFrameRate", "double", w->frame_rate);
    kiln_fbx_end(w);
    kiln_fbx_end(w);

    kiln_fbx_begin(w, "Documents", "");
    kiln_fbx_put(w, "Count", "i", 1);
    kiln_fbx_begin(w, "Document", "lss", ++w->last_id, "Scene", "Scene");
    kiln_fbx_put(w, "RootNode", "l", (fbx_id)0);
    kiln_fbx_end(w);
    kiln_fbx_end(w);
    kiln_fbx_begin(w, "References", "");
    kiln_fbx_end(w);
}

static void put_definitions(fbx_writer *w)
{
    int total = 0;
    for (size_t i = 0; i < FBX_CLASS_COUNT; i++) {
        total += w->counts[i];
    }
    kiln_fbx_begin(w, "Definitions", "");
    kiln_fbx_put(w, "Version", "i", 100);
    kiln_fbx_put(w, "Count", "i", total);
    for (size_t i = 0; i < FBX_CLASS_COUNT; i++) {
        kiln_fbx_begin(w, "ObjectType", "s", kiln_fbx_class_names[i]);
        kiln_fbx_put(w, "Count", "i", w->counts[i]);
        kiln_fbx_end(w);
    }
    kiln_fbx_end(w);
}

/* The definitions come first and have a fixed size, so they are written again once the objects have
 * been counted. */
static bool put_objects(fbx_writer *w)
{
    size_t definitions = w->out.bytes.count;
    put_definitions(w);
    kiln_fbx_begin(w, "Objects", "");
    if (!kiln_fbx_write_nodes(w) ||
        !(w->is_clip_file ? kiln_fbx_write_bind_poses(w) : kiln_fbx_write_materials(w)) ||
        !kiln_fbx_write_meshes(w) || !kiln_fbx_write_clips(w)) {
        return false;
    }
    kiln_fbx_end(w);
    size_t end = w->out.bytes.count;
    w->out.bytes.count = definitions;
    put_definitions(w);
    w->out.bytes.count = end;
    return !w->out.failed;
}

static void put_connections(fbx_writer *w)
{
    kiln_fbx_begin(w, "Connections", "");
    for (size_t i = 0; i < w->connections.count; i++) {
        const fbx_written_connection *each = &w->connections.items[i];
        kiln_fbx_put(w, "C", each->property ? "slls" : "sll", each->property ? "OP" : "OO",
                     each->source, each->destination, each->property);
    }
    kiln_fbx_end(w);
}

/* The SDK gives importers this list before they load the scene. */
static void put_takes(fbx_writer *w)
{
    kiln_fbx_begin(w, "Takes", "");
    kiln_fbx_put(w, "Current", "s", "");
    for (size_t i = 0; i < w->takes.count; i++) {
        const fbx_written_take *take = &w->takes.items[i];
        kiln_fbx_begin(w, "Take", "s", take->name);
        kiln_fbx_put(w, "LocalTime", "ll", (int64_t)0, take->stop);
        kiln_fbx_put(w, "ReferenceTime", "ll", (int64_t)0, take->stop);
        kiln_fbx_end(w);
    }
    kiln_fbx_end(w);
}

static void put_footer(fbx_writer *w)
{
    enum { NULL_RECORD_SIZE = 13, ALIGNMENT = 16, RESERVED_SIZE = 120 };
    static const char zeros[RESERVED_SIZE] = {0};
    kiln_put_bytes(&w->out, zeros, NULL_RECORD_SIZE);
    kiln_put_text(&w->out, FOOTER_ID);
    kiln_put_bytes(&w->out, zeros, sizeof(uint32_t));
    kiln_put_bytes(&w->out, zeros, ALIGNMENT - w->out.bytes.count % ALIGNMENT);
    kiln_put_bytes(&w->out, &(uint32_t){VERSION}, sizeof(uint32_t));
    kiln_put_bytes(&w->out, zeros, RESERVED_SIZE);
    kiln_put_text(&w->out, FOOTER_MAGIC);
}

static bool put_sections(fbx_writer *w)
{
    put_header(w);
    put_settings(w);
    if (!put_objects(w)) {
        return false;
    }
    put_connections(w);
    put_takes(w);
    put_footer(w);
    kiln_fbx_warn_of_loss(w, "a material variant", w->scene->variant_count);
    kiln_fbx_warn_of_loss(w, "the scene's own extras", w->scene->metadata.extras != NULL);
    if (w->out.bytes.count > UINT32_MAX) {
        return kiln_fail(w->ctx, KILN_ERROR_LIMIT, kiln_in_file(w->ctx->name),
                         "the file would be past the limit of FBX 7.4, which is 4 GiB");
    }
    return !w->out.failed;
}

/* `w` needs its scratch memory and what the file holds. `name` is NULL for the main file. */
static bool write_file(fbx_writer *w, const char *name)
{
    const kiln_scene *scene = w->scene;
    w->frame_rate = kiln_fbx_frame_rate_of(w->clips, w->clip_count);
    w->out.arena = w->scratch;
    w->nodes = kiln_alloc_zeroed(w->scratch, scene->node_count, sizeof *w->nodes);
    w->materials =
        kiln_alloc_zeroed(w->scratch, (size_t)scene->material_count + 1, sizeof *w->materials);
    bool ok = w->nodes && w->materials && put_sections(w) &&
              kiln_output_file_of(w->writer->out, name, kiln_buffer_span(&w->out));
    libdeflate_free_compressor(w->compressor);
    return ok;
}

/* Unity names a clip after what follows the "@". No two names differ only in letter case, which
 * some file systems ignore. */
static const char *clip_file_name(const fbx_writer *w, kiln_table *taken, const kiln_clip *clip)
{
    kiln_span label = kiln_span_of(*clip->name ? clip->name : "Take");
    while (label.size > LONGEST_LABEL || (label.size && (label.data[label.size] & 0xC0) == 0x80)) {
        label.size--;
    }
    const char *safe = kiln_fbx_safe_file_name(w->scratch, label);
    const char *lower = safe ? kiln_span_copy_lower(w->scratch, kiln_span_of(safe)) : NULL;
    const char *unique = lower ? kiln_unique_name(w->scratch, taken, lower) : NULL;
    kiln_span stem = kiln_path_stem(kiln_span_of(w->writer->out->path));
    return unique ? kiln_format_text(w->scratch, "%.*s@%s%s.fbx", (int)stem.size, stem.data, safe,
                                     unique + label.size)
                  : NULL;
}

/* Takes the clips out of the main file, which has not been started. */
static bool write_clip_files(fbx_writer *model)
{
    if (!kiln_output_has_folder(model->writer->out)) {
        return kiln_fail(model->ctx, KILN_ERROR_INVALID, kiln_in_file(model->ctx->name),
                         "is a stream, so it can have no clip files beside it");
    }
    kiln_table taken = {0};
    bool ok = true;
    for (; ok && model->clip_count; model->clips++, model->clip_count--) {
        kiln_arena arena = {.budget = model->scratch->budget};
        fbx_writer w = *model;
        w.scratch = &arena;
        w.clip_count = 1;
        w.is_clip_file = true;
        const char *name = clip_file_name(model, &taken, w.clips);
        ok = name && write_file(&w, name);
        model->repeated = w.repeated;
        kiln_arena_free(&arena);
    }
    return ok;
}

bool kiln_fbx_write(kiln_writer *writer)
{
    const kiln_scene *scene = writer->scene;
    kiln_pose *rest = kiln_pose_create(scene);
    fbx_writer w = {
        .writer = writer,
        .ctx = writer->ctx,
        .scratch = &writer->ctx->scratch,
        .scene = scene,
        .clips = scene->clips,
        .clip_count = scene->clip_count,
        .scale = 100 * scene->space.metres_per_unit,
        .world = rest ? rest->world : NULL,
        .bind_shifts = kiln_fbx_find_bind_shifts(&writer->ctx->scratch, scene),
        .last_id = FIRST_ID,
    };
    bool ok = rest && w.bind_shifts && (!writer->opts->separate_clips || write_clip_files(&w)) &&
              write_file(&w, NULL);
    kiln_pose_free(rest);
    return ok;
}
