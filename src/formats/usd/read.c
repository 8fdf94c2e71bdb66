/* Walks the composed stage, and gives each prim to the importer of its type. */
#include "base/encoding.h"
#include "formats/usd/crate.h"
#include "formats/usd/importer.h"
#include "formats/usd/usd.h"
#include "scene/pointers.h"
#include "scene/space.h"

/* The depth-first walk keeps its own stack of these. */
typedef struct step {
    usd_prim *prim;           /* NULL marks the end of a SkelRoot */
    usd_instancer *instancer; /* if not NULL, the step adds its next instance */
    uint32_t parent;
    uint32_t depth;
} step;

typedef KILN_LIST(step) step_stack;

static const struct {
    const char *types;
    bool (*add)(usd_importer *importer, usd_prim *prim, uint32_t node);
    const char *left_out; /* what a warning calls them, if they are not imported */
} IMPORTERS[] = {
    {"Mesh Points Cube Sphere Cylinder Cylinder_1 Cone Capsule Capsule_1 Plane", kiln_usd_add_mesh,
     NULL},
    {"Skeleton", kiln_usd_add_skeleton, NULL},
    {"Camera", kiln_usd_add_camera, NULL},
    {"DistantLight SphereLight DiskLight RectLight CylinderLight", kiln_usd_add_light, NULL},
    {"BasisCurves NurbsCurves HermiteCurves", NULL, "curves"},
    {"NurbsPatch", NULL, "NURBS patches"},
    {"Volume TetMesh", NULL, "volumes"},
    {"DomeLight DomeLight_1 GeometryLight PortalLight PluginLight", NULL,
     "dome and geometry lights"},
    {"SpatialAudio", NULL, "sounds"},
};

/* These are read through the prims that use them. */
static const char RESOURCE_TYPES[] =
    "Material Shader NodeGraph GeomSubset SkelAnimation BlendShape";

bool kiln_usd_recognises(kiln_span start)
{
    return kiln_span_starts(kiln_span_trim(start), "#usda");
}

bool kiln_usdc_recognises(kiln_span start)
{
    return kiln_span_starts(start, CRATE_MAGIC);
}

/* The name of a package's first file follows a header of 30 bytes. */
bool kiln_usdz_recognises(kiln_span start)
{
    uint16_t length = 0;
    if (!kiln_is_zip(start) || start.size < 30) {
        return false;
    }
    memcpy(&length, start.data + 26, sizeof length);
    return length <= start.size - 30 &&
           kiln_is_among(kiln_path_extension((kiln_span){start.data + 30, length}),
                         "usd usda usdc");
}

static double visibility_at(const void *attribute, double time)
{
    return strcmp(kiln_usd_text_of(kiln_usd_held(attribute, time), ""), "invisible") != 0;
}

static bool set_visibility(usd_importer *importer, const usd_prim *prim, uint32_t node)
{
    usd_attribute visibility = kiln_usd_attribute(&importer->stage, prim, "visibility");
    importer->scene->nodes[node].hidden = visibility_at(&visibility, importer->start) == 0;
    const kiln_pointer_track track = {KILN_ELEMENT_NODE, node, KILN_VISIBILITY_PATH,
                                      .interpolation = KILN_STEP};
    usd_key_times times = {0};
    return !kiln_usd_varies(&visibility) ||
           (kiln_usd_add_key_times(importer, &visibility, true, &times) &&
            kiln_usd_add_pointer(importer, track, times, visibility_at, &visibility));
}

static bool import_content(usd_importer *importer, usd_prim *prim, uint32_t node)
{
    if (kiln_usd_metadata(&importer->stage, prim, NULL, USD_CLIPS)) {
        kiln_warn(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
                  "the value clips of \"%.200s\" are left out; usdcat --flatten turns them into "
                  "time samples",
                  prim->path->name);
    }
    if (!*prim->type || strcmp(prim->type, "Xform") == 0) {
        return true;
    }
    for (size_t i = 0; i < KILN_COUNT_OF(IMPORTERS); i++) {
        if (!kiln_usd_is(prim, IMPORTERS[i].types)) {
            continue;
        }
        if (IMPORTERS[i].add) {
            return IMPORTERS[i].add(importer, prim, node);
        }
        kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
                        IMPORTERS[i].left_out, 1, "%s are left out, such as \"%.200s\"",
                        IMPORTERS[i].left_out, prim->path->name);
    }
    return true;
}

/* A skeleton is a guide by itself, but its meshes need it. */
static bool is_rendered(usd_importer *importer, const usd_prim *prim)
{
    const char *purpose = kiln_usd_static_text(importer, prim, "purpose", "");
    if (!kiln_is_among(kiln_span_of(purpose), "guide proxy") || kiln_usd_is(prim, "Skeleton")) {
        return true;
    }
    kiln_warn(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
              "\"%.200s\" has the purpose %s, and is left out", prim->path->name, purpose);
    return false;
}

/* Removes the children that are read elsewhere. Returns whether the prim held only those. */
static bool remove_resources(usd_prims *children)
{
    size_t count = children->count;
    children->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!kiln_usd_is(children->items[i], RESOURCE_TYPES)) {
            children->items[children->count++] = children->items[i];
        }
    }
    return count && !children->count;
}

static bool visit_prim(usd_importer *importer, step at, step_stack *steps)
{
    kiln_arena *scratch = &importer->ctx->scratch;
    usd_prim *prim = at.prim;
    bool is_instancer = kiln_usd_is(prim, "PointInstancer");
    usd_prims children = {0};
    if (at.depth > importer->ctx->limits.depth) {
        return kiln_fail(importer->ctx, KILN_ERROR_LIMIT, kiln_usd_prim_place(prim),
                         "prims are nested deeper than the limit of %u",
                         importer->ctx->limits.depth);
    }
    if (!is_rendered(importer, prim)) {
        return true;
    }
    if (!is_instancer && !kiln_usd_children(&importer->stage, prim, &children)) {
        return false;
    }
    if (remove_resources(&children) && (!*prim->type || kiln_usd_is(prim, "Scope"))) {
        return true;
    }
    step below = {.parent = KILN_NONE, .depth = at.depth + 1};
    if (prim->parent && !(kiln_usd_add_prim_node(importer, prim, at.parent, &below.parent) &&
                          set_visibility(importer, prim, below.parent) &&
                          import_content(importer, prim, below.parent))) {
        return false;
    }
    if (!KILN_RESERVE(scratch, steps, children.count + 1)) {
        return false;
    }
    if (is_instancer && !(below.instancer = kiln_usd_start_instancer(importer, prim))) {
        return false;
    }
    if (is_instancer || kiln_usd_is(prim, "SkelRoot")) {
        steps->items[steps->count++] = below;
    }
    while (children.count) {
        below.prim = children.items[--children.count];
        steps->items[steps->count++] = below;
    }
    return true;
}

static bool visit_instance(usd_importer *importer, step at, step_stack *steps)
{
    if (at.instancer->next == at.instancer->count) {
        return true;
    }
    step below = {.depth = at.depth + 1};
    steps->count++; /* this step comes again, for the next instance */
    return kiln_usd_add_instance(at.instancer, at.parent, &below.prim, &below.parent) &&
           (!below.prim || KILN_APPEND(&importer->ctx->scratch, steps, below));
}

static bool walk(usd_importer *importer)
{
    usd_stage *stage = &importer->stage;
    step_stack steps = {0};
    const step root = {.prim = kiln_usd_prim_at(stage, &stage->pool.root)};
    bool ok = root.prim && KILN_APPEND(&importer->ctx->scratch, &steps, root);
    for (size_t count = 1; ok && steps.count; count++) {
        step at = steps.items[--steps.count];
        if (at.instancer) {
            ok = visit_instance(importer, at, &steps);
        } else {
            ok = at.prim ? visit_prim(importer, at, &steps) : kiln_usd_attach_skins(importer);
        }
        if (count % 64 == 0) {
            kiln_arena_free(&stage->temporary);
            ok = ok && kiln_check_cancel(importer->ctx);
        }
        ok = ok && kiln_usd_charge(stage, 1);
    }
    return ok && kiln_usd_attach_skins(importer) && !stage->failed && !stage->pool.text.failed;
}

static void read_settings(usd_importer *importer)
{
    const usd_layer *layer = importer->stage.root_stack->layers.items[0].layer;
    const usd_spec *root = layer->specs.items[0];
    kiln_space *space = &importer->scene->source_space;
    double unit = kiln_usd_layer_number(layer, USD_METERS_PER_UNIT, 0);
    space->metres_per_unit = unit > 0 ? unit : 0.01;
    if (strcmp(kiln_usd_text_of(kiln_usd_field(root, USD_UP_AXIS), ""), "Z") == 0) {
        *space = kiln_space_with_up(*space, KILN_AXIS_Z);
    }
    importer->rate = kiln_usd_time_codes_per_second(layer);
    importer->start = kiln_usd_layer_number(layer, USD_START_TIME, 0);
    importer->end = kiln_usd_layer_number(layer, USD_END_TIME, INFINITY);
    importer->end = importer->end > importer->start ? importer->end : INFINITY;
    kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_in_file(layer->name), NULL,
                    kiln_usd_field(root, USD_RELOCATES) != NULL,
                    "relocates are ignored; usdcat --flatten applies them");
}

static bool check_selections(const usd_stage *stage)
{
    const kiln_load_opts *opts = stage->reader->opts;
    for (size_t i = 0; i < opts->variant_count; i++) {
        if (!stage->used_selections[i] && strchr(opts->variants[i], '=') &&
            stage->reader->is_alone) {
            return kiln_fail(stage->ctx, KILN_ERROR_INVALID, kiln_in_file(stage->ctx->name),
                             "no prim has the variant \"%.200s\"", opts->variants[i]);
        }
    }
    return true;
}

bool kiln_usd_read(kiln_reader *reader)
{
    usd_importer importer = {.ctx = reader->ctx, .scene = reader->scene, .clip = KILN_NONE};
    importer.stage.used_selections =
        kiln_alloc_zeroed(&reader->ctx->scratch, reader->opts->variant_count, sizeof(bool));
    bool ok = importer.stage.used_selections && kiln_usd_open_stage(&importer.stage, reader);
    if (ok) {
        read_settings(&importer);
        ok = walk(&importer) && check_selections(&importer.stage);
    }
    kiln_usd_close_stage(&importer.stage);
    return ok;
}
