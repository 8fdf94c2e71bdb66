/* Blend shapes with their in-between shapes, and time samples of points, as morphs. */
#include "formats/usd/importer.h"

#include <stdlib.h>

/* A clip has a weight for each morph at each sample, so its size is the square of their number. */
enum { MAX_POINT_SAMPLES = 1000 };

typedef struct morph_motion {
    const usd_importer *importer;
    usd_morphs morphs;
    usd_attribute weights; /* of the animation's channels */
} morph_motion;

/* The weight rises from the previous shape to this one, and falls to the next. It is extrapolated
 * past the first and the last shape of a channel. */
static double weight_of(const usd_morph *morph, double value)
{
    const double *at = morph->positions;
    bool uses_previous = isnan(at[2]) || (!isnan(at[0]) && value < at[1]);
    double neighbour = uses_previous ? at[0] : at[2];
    double weight = neighbour == at[1] ? value >= at[1] : (value - neighbour) / (at[1] - neighbour);
    bool extrapolates = morph->is_outermost[!uses_previous];
    if (!morph->channel) {
        return kiln_clamp(weight, 0, 1);
    }
    return extrapolates ? weight : fmax(weight, 0);
}

static double weight_at(const morph_motion *motion, const usd_morph *morph, double time)
{
    double value = morph->channel ? 0 : time;
    if (morph->channel) {
        kiln_usd_numbers(&motion->weights, time, morph->channel_index, 1, &value);
    }
    return weight_of(morph, value);
}

static void evaluate(void *source, double seconds, bool before, double *values)
{
    (void)before;
    const morph_motion *motion = source;
    for (size_t i = 0; i < motion->morphs.count; i++) {
        values[i] = weight_at(motion, &motion->morphs.items[i], seconds * motion->importer->rate);
    }
}

static const usd_prim *animation_of(usd_importer *importer, const usd_prim *mesh)
{
    const usd_prim *skeleton = kiln_usd_inherited_target(importer, mesh, "skel:skeleton");
    return skeleton ? kiln_usd_inherited_target(importer, skeleton, "skel:animationSource") : NULL;
}

static int by_position(const void *left, const void *right)
{
    double a = ((const usd_morph *)left)->positions[1];
    double b = ((const usd_morph *)right)->positions[1];
    return (a > b) - (a < b);
}

/* Sorts the shapes from `first` on, links each to its neighbours, and removes those without data.
 */
static void link_shapes(usd_morphs *morphs, size_t first)
{
    usd_morph *shapes = morphs->items + first;
    size_t count = morphs->count - first;
    qsort(shapes, count, sizeof *shapes, by_position);
    for (size_t i = 0; i < count; i++) {
        shapes[i].positions[0] = i ? shapes[i - 1].positions[1] : NAN;
        shapes[i].positions[2] = i + 1 < count ? shapes[i + 1].positions[1] : NAN;
        shapes[i].is_outermost[0] = i <= 1;
        shapes[i].is_outermost[1] = i + 2 >= count;
    }
    morphs->count = first;
    for (size_t i = 0; i < count; i++) {
        if (shapes[i].offsets) {
            morphs->items[morphs->count++] = shapes[i];
        }
    }
}

static bool add_blend_shape(usd_importer *importer, const usd_prim *shape, usd_morph base,
                            usd_morphs *out)
{
    usd_stage *stage = &importer->stage;
    usd_path_list between = kiln_usd_properties(stage, shape, "inbetweens:");
    size_t first = out->count;
    if (!KILN_RESERVE(&stage->temporary, out, between.count + 2)) {
        return false;
    }
    base.indices = kiln_usd_static(importer, shape, "pointIndices");
    out->items[out->count++] = base; /* the mesh as it is, at a weight of 0 */
    for (size_t i = 0; i <= between.count; i++) {
        usd_morph morph = base;
        const char *name = i < between.count ? between.items[i]->name : "offsets";
        const char *normals = "normalOffsets";
        morph.positions[1] = 1;
        if (i < between.count) {
            morph.positions[1] =
                kiln_usd_number_of(kiln_usd_metadata(stage, shape, name, USD_WEIGHT), 0);
            morph.name =
                kiln_format_text(&stage->temporary, "%s %s", base.name, strchr(name, ':') + 1);
            normals = kiln_format_text(&stage->temporary, "%s:normalOffsets", name);
        }
        if (!morph.name || !normals) {
            return false;
        }
        morph.offsets = kiln_usd_static(importer, shape, name);
        morph.normal_offsets = kiln_usd_static(importer, shape, normals);
        if (morph.offsets && isfinite(morph.positions[1]) && morph.positions[1] != 0) {
            out->items[out->count++] = morph;
        }
    }
    link_shapes(out, first);
    return true;
}

static bool find_blend_shapes(usd_importer *importer, const usd_prim *prim, usd_morphs *out)
{
    usd_stage *stage = &importer->stage;
    const usd_value *names = kiln_usd_static(importer, prim, "skel:blendShapes");
    if (!names || names->kind != USD_TOKENS) {
        return true;
    }
    usd_path_list targets = kiln_usd_targets(stage, prim, "skel:blendShapeTargets", USD_TARGETS);
    const usd_prim *animation = animation_of(importer, prim);
    const usd_value *channels =
        animation ? kiln_usd_static(importer, animation, "blendShapes") : NULL;
    size_t channel_count = channels && channels->kind == USD_TOKENS ? channels->count : 0;
    for (size_t i = 0; i < names->count && i < targets.count; i++) {
        const usd_prim *shape = kiln_usd_prim_at(stage, targets.items[i]);
        usd_morph base = {.name = names->tokens[i], .channel = names->tokens[i]};
        while (base.channel_index < channel_count &&
               channels->tokens[base.channel_index] != base.name) {
            base.channel_index++;
        }
        kiln_warn_about(importer->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_usd_prim_place(prim),
                        NULL, !shape, "the blend shape \"%.200s\" is missing", base.name);
        if (!kiln_usd_charge(stage, channel_count / 16) ||
            (shape && !add_blend_shape(importer, shape, base, out))) {
            return false;
        }
    }
    return true;
}

static bool find_point_samples(usd_importer *importer, const usd_prim *prim, usd_morphs *out)
{
    usd_stage *stage = &importer->stage;
    usd_attribute points = kiln_usd_attribute(stage, prim, "points");
    const usd_value *rest = kiln_usd_held(&points, importer->start);
    if (!rest || !kiln_usd_varies(&points)) {
        return true;
    }
    size_t count = kiln_usd_sample_count(&points);
    usd_attribute indices = kiln_usd_attribute(stage, prim, "faceVertexIndices");
    bool fits = count <= MAX_POINT_SAMPLES && !kiln_usd_varies(&indices);
    for (size_t i = 0; fits && i < count; i++) {
        fits = points.value->samples[i].value.count == rest->count;
    }
    if (!fits) {
        kiln_warn(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim),
                  "the animated points of \"%.200s\" are left out, because its topology changes or "
                  "it has over %d samples",
                  prim->path->name, MAX_POINT_SAMPLES);
        return true;
    }
    size_t first = out->count;
    for (size_t i = 0; i < count; i++) {
        usd_morph morph = {.name = kiln_format_text(&stage->temporary, "sample %zu", i),
                           .offsets = &points.value->samples[i].value,
                           .positions[1] = kiln_usd_sample_time(&points, i)};
        if (!morph.name || !KILN_APPEND(&stage->temporary, out, morph)) {
            return false;
        }
    }
    link_shapes(out, first);
    return true;
}

static morph_motion motion_of(usd_importer *importer, const usd_prim *prim, usd_morphs morphs)
{
    const usd_prim *animation = animation_of(importer, prim);
    morph_motion motion = {importer, .morphs = morphs};
    if (animation) {
        motion.weights = kiln_usd_attribute(&importer->stage, animation, "blendShapeWeights");
    }
    return motion;
}

bool kiln_usd_find_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs *out)
{
    if (!find_blend_shapes(importer, prim, out) || !find_point_samples(importer, prim, out)) {
        return false;
    }
    const morph_motion motion = out->count ? motion_of(importer, prim, *out) : (morph_motion){0};
    for (size_t i = 0; i < out->count; i++) {
        out->items[i].rest_weight = (float)weight_at(&motion, &out->items[i], importer->start);
    }
    return true;
}

static bool has_vectors(const usd_value *value, size_t count)
{
    return value && kiln_usd_is_numeric(value) && value->width == 3 && value->count == count;
}

static bool fits_mesh(const usd_morph *morph, size_t point_count)
{
    const usd_value *indices = morph->indices && morph->indices->count ? morph->indices : NULL;
    bool fits = has_vectors(morph->offsets, indices ? indices->count : point_count) &&
                (!indices || indices->kind == USD_INTS);
    for (size_t i = 0; fits && indices && i < indices->count; i++) {
        fits = (uint32_t)indices->ints[i] < point_count;
    }
    return fits;
}

/* Returns a copy of the vectors, minus `base` if that is not NULL. */
static float *copy_deltas(usd_importer *importer, const usd_value *vectors, const usd_value *base)
{
    float *deltas = kiln_alloc(&importer->stage.temporary, vectors->count, 3 * sizeof *deltas);
    for (size_t i = 0; deltas && i < 3 * vectors->count; i++) {
        deltas[i] = (float)(kiln_usd_number(vectors, i) - (base ? kiln_usd_number(base, i) : 0));
    }
    return deltas;
}

static bool build_morph(usd_importer *importer, const usd_morph *morph, const usd_value *points,
                        kiln_morph *out)
{
    out->position_deltas = copy_deltas(importer, morph->offsets, morph->channel ? NULL : points);
    if (has_vectors(morph->normal_offsets, morph->offsets->count) &&
        !(out->normal_deltas = copy_deltas(importer, morph->normal_offsets, NULL))) {
        return false;
    }
    if (morph->indices && morph->indices->count) {
        out->sparse_count = (uint32_t)morph->indices->count;
        out->sparse_vertices = kiln_duplicate(&importer->stage.temporary, morph->indices->ints,
                                              out->sparse_count, sizeof(uint32_t));
        return out->position_deltas && out->sparse_vertices;
    }
    return out->position_deltas != NULL;
}

kiln_morph *kiln_usd_build_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs morphs,
                                  const usd_value *points)
{
    static uint32_t no_vertices[1];
    static float no_deltas[3];
    kiln_morph *built = kiln_alloc(&importer->stage.temporary, morphs.count, sizeof *built);
    for (size_t i = 0; built && i < morphs.count; i++) {
        const usd_morph *morph = &morphs.items[i];
        built[i] = (kiln_morph){.name = kiln_scene_text(importer->scene, kiln_span_of(morph->name)),
                                .weight = morph->rest_weight};
        if (!fits_mesh(morph, points->count)) {
            kiln_warn_about(importer->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(prim), NULL,
                            morph->offsets->count > 0,
                            "the blend shape \"%.200s\" does not fit its mesh, and moves nothing",
                            morph->name);
            built[i].sparse_vertices = no_vertices;
            built[i].position_deltas = no_deltas;
        } else if (!build_morph(importer, morph, points, &built[i])) {
            return NULL;
        }
        if (!built[i].name) {
            return NULL;
        }
    }
    return built;
}

bool kiln_usd_animate_morphs(usd_importer *importer, const usd_prim *prim, usd_morphs morphs,
                             uint32_t node)
{
    if (!morphs.count) {
        return true;
    }
    morph_motion motion = motion_of(importer, prim, morphs);
    usd_attribute points = kiln_usd_attribute(&importer->stage, prim, "points");
    bool has_samples = !morphs.items[morphs.count - 1].channel;
    bool has_in_betweens = false;
    for (size_t i = 1; i < morphs.count; i++) {
        has_in_betweens |= morphs.items[i].channel == morphs.items[i - 1].channel;
    }
    usd_key_times times = {0};
    return kiln_usd_add_key_times(importer, &motion.weights, !has_in_betweens, &times) &&
           (!has_samples || kiln_usd_add_key_times(importer, &points, true, &times)) &&
           kiln_usd_add_motion(
               importer, (kiln_motion){node, true, .evaluate = evaluate, .source = &motion}, times);
}
