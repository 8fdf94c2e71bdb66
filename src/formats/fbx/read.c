/* Reading an FBX file: its settings, then nodes, then takes. */
#include "base/encoding.h"
#include "base/numbers.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/materials.h"
#include "io/authored.h"

enum { OLDEST_VERSION = 3000, NEWEST_VERSION = 7700 };

bool kiln_fbx_recognises(kiln_span start)
{
    start = kiln_span_trim(start);
    return kiln_fbx_is_binary(start) || kiln_span_starts(start, "; FBX ") ||
           (kiln_span_find(start, "FBXHeaderExtension:") &&
            (start.data[0] == ';' || start.data[0] == 'F'));
}

static kiln_axis read_axis(const fbx_reader *fbx, const fbx_object *settings, const char *name,
                           const char *sign, double fallback)
{
    double axis = kiln_clamp(kiln_fbx_scalar(fbx, settings, name, fallback), 0, 2);
    return (kiln_axis)((kiln_fbx_scalar(fbx, settings, sign, 1) < 0 ? KILN_AXIS_NEGATIVE_X
                                                                    : KILN_AXIS_X) +
                       (unsigned)axis);
}

static void read_space(fbx_reader *fbx, const fbx_object *settings)
{
    kiln_space space = {
        kiln_fbx_scalar(fbx, settings, "UnitScaleFactor", 1) / 100,
        read_axis(fbx, settings, "CoordAxis", "CoordAxisSign", 0),
        read_axis(fbx, settings, "UpAxis", "UpAxisSign", 1),
        read_axis(fbx, settings, "FrontAxis", "FrontAxisSign", 2),
    };
    if (space.metres_per_unit > 0 && space.right % 3 != space.up % 3 &&
        space.up % 3 != space.front % 3 && space.front % 3 != space.right % 3) {
        fbx->scene->source_space = space;
    } else {
        fbx->scene->source_space.metres_per_unit = 0.01;
        kiln_warn(fbx->ctx, KILN_WARNING_REPAIRED, kiln_fbx_place_of(fbx, settings),
                  "the unit or the axes make no sense, and are taken as centimetres with Y up");
    }
}

static double read_frame_rate(const fbx_reader *fbx, const fbx_object *settings)
{
    enum { CUSTOM = 14 };
    static const double rates[] = {30,         120,        100,        60, 50,   48,         30, 30,
                                   30 / 1.001, 30 / 1.001, 25,         24, 1000, 24 / 1.001, 30, 96,
                                   72,         60 / 1.001, 120 / 1.001};
    const fbx_tree *tree = &fbx->tree;
    const fbx_record *old = kiln_fbx_child(&tree->root, "Version5");
    double mode = kiln_fbx_scalar(fbx, settings, "TimeMode", 0);
    const size_t count = KILN_COUNT_OF(rates);
    double rate = mode > 0 && mode < (double)count ? rates[(size_t)mode] : rates[0];
    if (mode == CUSTOM) {
        rate = kiln_fbx_scalar(fbx, settings, "CustomFrameRate", rate);
    } else if (mode == 0) {
        kiln_word_to_double(
            kiln_fbx_text(tree, kiln_fbx_child(old ? old : &tree->root, "Settings"), "FrameRate"),
            &rate, &(bool){false});
    }
    return rate >= 1 && rate <= 1000 ? rate : rates[0];
}

static void read_creator(fbx_reader *fbx, const fbx_record *header)
{
    kiln_span creator = kiln_fbx_text(&fbx->tree, &fbx->tree.root, "Creator");
    creator = creator.size ? creator : kiln_fbx_text(&fbx->tree, header, "Creator");
    fbx->is_from_meshkiln = kiln_span_is(creator, FBX_CREATOR);
    fbx->is_from_blender = kiln_span_starts(creator, "Blender");
    fbx->is_from_modern_blender =
        kiln_span_starts(creator, "Blender (") && !kiln_span_find(creator, "- 2.7");
}

static void read_settings(fbx_reader *fbx)
{
    enum { CLASSIC_TICKS = 127 };
    const fbx_record *root = &fbx->tree.root;
    const fbx_record *header = kiln_fbx_child(root, "FBXHeaderExtension");
    const fbx_record *record = kiln_fbx_child(root, "GlobalSettings");
    record = record ? record : kiln_fbx_child(kiln_fbx_child(root, "Objects"), "GlobalSettings");
    fbx_object settings = {.record = record ? record : root,
                           .properties = kiln_fbx_child(record, "Properties70")};
    settings.properties =
        settings.properties ? settings.properties : kiln_fbx_child(record, "Properties60");
    read_space(fbx, &settings);
    read_creator(fbx, header);
    fbx->frame_rate = read_frame_rate(fbx, &settings);
    double ticks = kiln_fbx_number(&fbx->tree, kiln_fbx_child(header, "OtherFlags"), "TCDefinition",
                                   CLASSIC_TICKS);
    fbx->ticks_per_second = ticks == CLASSIC_TICKS ? 46186158000.0 : 141120000.0;
}

static const char *unsupported_kind(const fbx_object *object)
{
    if (kiln_fbx_is(object, "Model", NULL) &&
        kiln_is_among(object->type, "NurbsCurve NurbsSurface TrimNurbsSurface Nurb Patch")) {
        return "NURBS shape";
    }
    if (kiln_fbx_is(object, "Deformer", "VertexCacheDeformer")) {
        return "geometry cache";
    }
    return kiln_fbx_is(object, "Constraint", NULL) ? "constraint" : NULL;
}

static void warn_of_unsupported(fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->objects.count; i++) {
        const fbx_object *object = fbx->objects.items[i];
        const char *kind = unsupported_kind(object);
        if (kind) {
            kiln_warn_about(fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place_of(fbx, object), kind, 1,
                            "the %s \"%.*s\" is left out; bake it before exporting", kind,
                            KILN_SHOW(object->name));
        }
    }
}

/* Takes are read twice only if the need for a helper node may depend on them. */
static bool needs_prescan(const fbx_reader *fbx)
{
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        if (fbx->nodes.items[i]->parent &&
            fbx->nodes.items[i]->inheritance != FBX_SCALES_AS_MATRIX) {
            return true;
        }
    }
    return false;
}

static bool prescan_takes(fbx_reader *fbx)
{
    fbx->is_prescan = true;
    bool ok = !needs_prescan(fbx) || kiln_fbx_for_each_take(fbx, kiln_fbx_prescan_take);
    fbx->is_prescan = false;
    fbx->keys_counted = 0;
    return ok;
}

/* An ASCII file has no end marker, and version 6 stores its takes last, so truncation can hide. */
static void warn_of_missing_takes(const fbx_reader *fbx)
{
    const fbx_tree *tree = &fbx->tree;
    const fbx_record end = {.name = kiln_span_from(tree->source, tree->source.size)};
    if (!tree->is_binary && tree->version / 1000 == 6 && !kiln_fbx_child(&tree->root, "Takes") &&
        !kiln_fbx_child(&tree->root, "Version5")) {
        kiln_warn(
            fbx->ctx, KILN_WARNING_DROPPED, kiln_fbx_place(tree, &end),
            "the file ends with no \"Takes\" section, so it may be cut short and lack its clips");
    }
}

static bool parse(fbx_tree *tree)
{
    kiln_context *ctx = tree->ctx;
    bool is_binary = kiln_fbx_is_binary(tree->source);
    if (!is_binary && !kiln_decode_text(ctx, ctx->name, &tree->source)) {
        return false;
    }
    bool ok = is_binary ? kiln_fbx_parse_binary(tree) : kiln_fbx_parse_ascii(tree);
    if (!ok) {
        return false;
    }
    kiln_warn_about(ctx, KILN_WARNING_APPROXIMATED, kiln_in_file(ctx->name), NULL,
                    tree->version > NEWEST_VERSION,
                    "FBX version %u is newer than %d, and is read as that", tree->version,
                    NEWEST_VERSION);
    return tree->version >= OLDEST_VERSION ||
           kiln_fail(ctx, KILN_ERROR_FORMAT, kiln_in_file(ctx->name),
                     "is FBX version %u, but only %d to %d can be read", tree->version,
                     OLDEST_VERSION, NEWEST_VERSION);
}

static bool read_scene(fbx_reader *fbx)
{
    if (!parse(&fbx->tree)) {
        return false;
    }
    read_settings(fbx);
    bool ok =
        fbx->tree.version < 6000 ? kiln_fbx_read_legacy_objects(fbx) : kiln_fbx_read_objects(fbx);
    if (!ok || !kiln_fbx_list_nodes(fbx)) {
        return false;
    }
    warn_of_unsupported(fbx);
    warn_of_missing_takes(fbx);
    kiln_warn_about(fbx->ctx, KILN_WARNING_DROPPED, kiln_in_file(fbx->ctx->name), NULL,
                    !fbx->nodes.count, "the file has no models, so the scene is empty");
    return kiln_fbx_index_videos(fbx) && kiln_fbx_index_mesh_names(fbx) && prescan_takes(fbx) &&
           kiln_fbx_add_nodes(fbx) && kiln_fbx_warn_of_unbound_textures(fbx) &&
           kiln_fbx_for_each_take(fbx, kiln_fbx_add_clip);
}

bool kiln_fbx_read(kiln_reader *reader)
{
    fbx_reader fbx = {
        .reader = reader,
        .ctx = reader->ctx,
        .scratch = &reader->ctx->scratch,
        .scene = reader->scene,
        .tree = {.ctx = reader->ctx, .source = reader->bytes},
        .geo = {.ctx = reader->ctx, .scene = reader->scene},
        .for_three_js = reader->opts->for_three_js,
    };
    bool ok = read_scene(&fbx);
    kiln_warn_if_invisible(fbx.ctx, fbx.scene);
    kiln_fbx_free_arrays(&fbx.tree);
    return ok;
}
