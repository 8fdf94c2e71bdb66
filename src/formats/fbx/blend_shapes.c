/* Blend shapes. Each shape of a channel, including in-betweens, becomes a morph. */
#include "formats/fbx/geometry.h"
#include "scene/store.h"

void kiln_fbx_set_morph_weights(const fbx_blend_channel *blend, double percent, double *weights)
{
    /* The morphs are ordered by full weight, with the base mesh at 0. The two nearest are blended.
     */
    size_t count = blend->full_weights.count;
    const double *full = blend->full_weights.items;
    size_t base = 0;
    while (base < count && full[base] < 0) {
        base++;
    }
    size_t upper = 1;
    while (upper < count && (upper == base ? 0 : full[upper - (upper > base)]) < percent) {
        upper++;
    }
    double ends[2];
    for (size_t i = 0; i < 2; i++) {
        size_t slot = upper - 1 + i;
        ends[i] = slot == base ? 0 : full[slot - (slot > base)];
    }
    double t = ends[1] != ends[0] ? (percent - ends[0]) / (ends[1] - ends[0]) : 1;
    for (size_t morph = 0; morph < count; morph++) {
        size_t slot = morph + (morph >= base);
        weights[blend->first_morph + morph] = (slot == upper) * t + (slot + 1 == upper) * (1 - t);
    }
}

static size_t zero_non_finite(float *values, size_t count)
{
    size_t zeroed = 0;
    for (size_t i = 0; values && i < count; i++) {
        zeroed += isfinite(values[i]) ? 0 : 1;
        values[i] = isfinite(values[i]) ? values[i] : 0;
    }
    return zeroed;
}

static void repair_morph(fbx_reader *fbx, const fbx_record *shape, const kiln_morph *morph)
{
    size_t count = 3 * (size_t)morph->sparse_count;
    kiln_warn_about(
        fbx->ctx, KILN_WARNING_REPAIRED, kiln_fbx_place(&fbx->tree, shape), NULL,
        zero_non_finite(morph->position_deltas, count) +
            zero_non_finite(morph->normal_deltas, count),
        "an offset of the shape \"%.200s\" is infinite or not a number, and is taken as 0",
        morph->name);
}

typedef struct shape_arrays {
    fbx_array indices, positions, normals;
    fbx_array percents; /* a weight for each index, or empty */
} shape_arrays;

static bool changes_normals(const shape_arrays *shape)
{
    const float *values = shape->normals.values;
    for (size_t i = 0; shape->normals.count / 3 >= shape->indices.count && i < shape->normals.count;
         i++) {
        if (values[i] != 0) {
            return true;
        }
    }
    return false;
}

/* If a position is listed twice, the last delta counts. `geometry->delta_of_position` finds the
 * earlier one, and is never cleared: an entry is valid only if it points back at its position. */
static bool collect_deltas(fbx_reader *fbx, fbx_geometry *geometry, const shape_arrays *shape,
                           kiln_morph *morph)
{
    size_t count = shape->indices.count;
    size_t capacity = count < geometry->position_count ? count : geometry->position_count;
    bool has_normals = changes_normals(shape);
    if (!kiln_fbx_charge(fbx, "the blend shapes", (uint64_t)capacity * 7 * sizeof(float))) {
        return false;
    }
    if (!geometry->delta_of_position) {
        geometry->delta_of_position =
            kiln_alloc_zeroed(fbx->scratch, geometry->position_count, sizeof(uint32_t));
    }
    morph->sparse_vertices = kiln_alloc(fbx->scratch, capacity, sizeof(uint32_t));
    morph->position_deltas = kiln_alloc(fbx->scratch, capacity, 3 * sizeof(float));
    morph->normal_deltas =
        has_normals ? kiln_alloc(fbx->scratch, capacity, 3 * sizeof(float)) : NULL;
    if (!geometry->delta_of_position || !morph->sparse_vertices || !morph->position_deltas ||
        (has_normals && !morph->normal_deltas)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t position = ((const uint32_t *)shape->indices.values)[i];
        if (position >= geometry->position_count) {
            continue;
        }
        uint32_t *delta = &geometry->delta_of_position[position];
        if (*delta >= morph->sparse_count || morph->sparse_vertices[*delta] != position) {
            *delta = morph->sparse_count++;
            morph->sparse_vertices[*delta] = position;
        }
        float weight = shape->percents.count == count
                           ? (float)(((const double *)shape->percents.values)[i] / 100)
                           : 1;
        for (size_t k = 0; k < 3; k++) {
            morph->position_deltas[3 * (size_t)*delta + k] =
                ((const float *)shape->positions.values)[3 * i + k] *
                (isfinite(weight) ? weight : 1);
        }
        if (has_normals) {
            memcpy(morph->normal_deltas + 3 * (size_t)*delta,
                   (const float *)shape->normals.values + 3 * i, 3 * sizeof(float));
        }
    }
    return true;
}

static bool add_morph(fbx_reader *fbx, fbx_geometry *geometry, fbx_blend_channel *blend,
                      const fbx_record *shape, kiln_span name, double full_weight,
                      fbx_array percents)
{
    fbx_array indices;
    fbx_array positions;
    fbx_array normals;
    if (!kiln_fbx_array(&fbx->tree, shape, "Indexes", FBX_INTEGERS, &indices) ||
        !kiln_fbx_array(&fbx->tree, shape, "Vertices", FBX_FLOATS, &positions) ||
        !kiln_fbx_array(&fbx->tree, shape, "Normals", FBX_FLOATS, &normals) ||
        !kiln_fbx_count_visits(fbx, blend->owner, kiln_fbx_excess_indices(geometry, indices))) {
        return false;
    }
    if (positions.count / 3 < indices.count) {
        return kiln_fail(fbx->ctx, KILN_ERROR_MALFORMED, kiln_fbx_place(&fbx->tree, shape),
                         "a shape has %zu indices, but offsets for only %zu", indices.count,
                         positions.count / 3);
    }
    kiln_fbx_warn_of_commas(&fbx->tree, kiln_fbx_child(shape, "Vertices"),
                            (positions.count + 2) / 3, indices.count);
    size_t out_of_range = 0;
    for (size_t i = 0; i < indices.count; i++) {
        out_of_range += ((const uint32_t *)indices.values)[i] >= geometry->position_count;
    }
    kiln_warn_about(fbx->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_fbx_place(&fbx->tree, shape),
                    NULL, out_of_range,
                    "the shape \"%.*s\" moves a vertex that is not among the mesh's %u",
                    KILN_SHOW(name), geometry->position_count);
    const char *unescaped = kiln_fbx_name(fbx, name);
    kiln_morph morph = {.name = unescaped ? kiln_scene_text(fbx->scene, kiln_span_of(unescaped))
                                          : NULL};
    if (!morph.name ||
        !collect_deltas(fbx, geometry, &(shape_arrays){indices, positions, normals, percents},
                        &morph)) {
        return false;
    }
    repair_morph(fbx, shape, &morph);
    return KILN_APPEND(fbx->scratch, &geometry->morphs, morph) &&
           KILN_APPEND(fbx->scratch, &blend->full_weights, full_weight);
}

static fbx_blend_channel *start_blend(fbx_reader *fbx, fbx_geometry *geometry, fbx_object *owner,
                                      kiln_span property, double weight)
{
    fbx_blend_channel blend = {.owner = owner,
                               .property = property,
                               .weight = weight,
                               .first_morph = (uint32_t)geometry->morphs.count};
    if (!owner->blend_uses || owner->blend_uses->geometry != geometry) {
        fbx_blend_use use = {geometry, owner->blend_uses};
        owner->blend_uses = kiln_duplicate(fbx->scratch, &use, 1, sizeof use);
    }
    if (!owner->blend_uses || !KILN_APPEND(fbx->scratch, &geometry->blends, blend)) {
        return NULL;
    }
    return &geometry->blends.items[geometry->blends.count - 1];
}

static bool read_channel(fbx_reader *fbx, fbx_geometry *geometry, fbx_object *channel)
{
    fbx_array full;
    double weight = kiln_fbx_number(&fbx->tree, channel->record, "DeformPercent", 0);
    if (!kiln_fbx_source(channel, "Geometry", "Shape")) {
        return true;
    }
    fbx_blend_channel *blend = start_blend(fbx, geometry, channel, kiln_span_of("DeformPercent"),
                                           kiln_fbx_scalar(fbx, channel, "DeformPercent", weight));
    if (!blend || !kiln_fbx_array(&fbx->tree, channel->record, "FullWeights", FBX_DOUBLES, &full)) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < channel->sources.count; i++) {
        count += kiln_fbx_is(channel->sources.items[i].object, "Geometry", "Shape");
    }
    /* Blender stores the weights of a shape key's vertex group in FullWeights. */
    fbx_array percents = fbx->is_from_blender && count == 1 ? full : (fbx_array){0};
    bool has_weights = full.count == count && !fbx->is_from_blender && !fbx->for_three_js;
    for (size_t i = 0, index = 0; i < channel->sources.count; i++) {
        const fbx_object *shape = channel->sources.items[i].object;
        if (!kiln_fbx_is(shape, "Geometry", "Shape")) {
            continue;
        }
        double at = has_weights ? ((const double *)full.values)[index] : 0;
        at = isnormal((float)at) ? at : 100.0 * (double)(index + 1) / (double)count;
        bool is_last = ++index == count;
        if ((is_last || !fbx->for_three_js) &&
            !add_morph(fbx, geometry, blend, shape->record, is_last ? channel->name : shape->name,
                       at, percents)) {
            return false;
        }
    }
    return true;
}

typedef struct legacy_weights {
    kiln_table by_name;
    KILN_LIST(double) list;
} legacy_weights;

/* Before version 6, a shape's weight is the default of a channel called "NAME (Shape)". */
static bool list_legacy_weights(fbx_reader *fbx, const fbx_record *model, legacy_weights *out)
{
    for (const fbx_record *channel = kiln_fbx_child(model, "Channel"); channel;
         channel = kiln_fbx_next(channel)) {
        kiln_span label = kiln_fbx_label(&fbx->tree, channel);
        const char *suffix = kiln_span_find(label, " (Shape)");
        if (!suffix) {
            continue;
        }
        uint32_t *index =
            kiln_table_at(fbx->scratch, &out->by_name, kiln_span_between(label.data, suffix));
        if (!index || !KILN_APPEND(fbx->scratch, &out->list,
                                   kiln_fbx_number(&fbx->tree, channel, "Default", 0))) {
            return false;
        }
        *index = (uint32_t)out->list.count - 1;
    }
    return true;
}

/* Before version 7.2, shapes are stored in the mesh, which has a weight property for each. */
static bool read_inline_shapes(fbx_reader *fbx, fbx_geometry *geometry)
{
    fbx_object *mesh = geometry->object;
    legacy_weights legacy = {0};
    bool ok = list_legacy_weights(fbx, mesh->record, &legacy);
    for (const fbx_record *shape = kiln_fbx_child(mesh->record, "Shape"); ok && shape;
         shape = kiln_fbx_next(shape)) {
        kiln_span name = kiln_fbx_label(&fbx->tree, shape);
        uint32_t index = kiln_table_get(&legacy.by_name, name);
        double weight = index < legacy.list.count ? legacy.list.items[index] : 0;
        kiln_fbx_numbers(fbx, kiln_fbx_property(fbx, mesh, name), &weight, 1);
        fbx_blend_channel *blend = start_blend(fbx, geometry, mesh, name, weight);
        ok = blend && add_morph(fbx, geometry, blend, shape, name, 100, (fbx_array){0});
    }
    return ok;
}

bool kiln_fbx_read_shapes(fbx_reader *fbx, fbx_geometry *geometry)
{
    const fbx_object *mesh = geometry->object;
    for (size_t i = 0; i < mesh->sources.count; i++) {
        const fbx_object *deformer = mesh->sources.items[i].object;
        for (size_t k = 0;
             kiln_fbx_is(deformer, "Deformer", "BlendShape") && k < deformer->sources.count; k++) {
            fbx_object *channel = deformer->sources.items[k].object;
            if (!kiln_fbx_count_visits(fbx, channel, 1 + channel->sources.count) ||
                (kiln_fbx_is(channel, "Deformer", "BlendShapeChannel") &&
                 !read_channel(fbx, geometry, channel))) {
                return false;
            }
        }
    }
    if (!read_inline_shapes(fbx, geometry)) {
        return false;
    }
    double *weights = kiln_alloc(fbx->scratch, geometry->morphs.count, sizeof *weights);
    for (size_t i = 0; weights && i < geometry->blends.count; i++) {
        kiln_fbx_set_morph_weights(&geometry->blends.items[i], geometry->blends.items[i].weight,
                                   weights);
    }
    for (size_t i = 0; weights && i < geometry->morphs.count; i++) {
        geometry->morphs.items[i].weight = (float)kiln_clamp(weights[i], -1e30, 1e30);
    }
    return weights != NULL;
}
