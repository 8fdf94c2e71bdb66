/* A <morph> controller: its target geometries become deltas. */
#include "base/maths.h"
#include "formats/collada/reader.h"
#include "scene/store.h"

static bool has_matching_normals(const dae_geometry *base, const dae_geometry *target)
{
    bool matches = base->primitives.count == target->primitives.count;
    for (size_t i = 0; matches && i < base->primitives.count; i++) {
        const dae_primitive *from = &base->primitives.items[i];
        const dae_primitive *to = &target->primitives.items[i];
        matches = from->corner_count == to->corner_count && from->desc.normals.values &&
                  to->desc.normals.values;
    }
    return matches;
}

static kiln_vec3 normal_of(const dae_primitive *primitive, size_t corner)
{
    const uint32_t *indices = primitive->run.corners + corner * primitive->desc.slot_count;
    return kiln_normalized(
        kiln_vec3_of_floats(kiln_attribute_source_at(&primitive->desc.normals, indices)),
        (kiln_vec3){0});
}

/* The corners at one position share the mean change of their normals. */
static bool find_normal_deltas(kiln_arena *arena, const dae_geometry *base,
                               const dae_geometry *target, kiln_morph *morph)
{
    size_t count = base->positions.count;
    float *deltas = morph->normal_deltas = kiln_alloc_zeroed(arena, count, 3 * sizeof *deltas);
    uint32_t *corner_counts = kiln_alloc_zeroed(arena, count, sizeof *corner_counts);
    for (size_t p = 0; deltas && corner_counts && p < base->primitives.count; p++) {
        const dae_primitive *from = &base->primitives.items[p];
        for (size_t i = 0; i < from->corner_count; i++) {
            size_t position =
                from->run.corners[i * from->desc.slot_count + from->desc.position_slot];
            kiln_vec3 mean = kiln_vec3_of_floats(deltas + 3 * position);
            kiln_vec3 change =
                kiln_subtract(normal_of(&target->primitives.items[p], i), normal_of(from, i));
            mean = kiln_add(
                mean, kiln_scaled(kiln_subtract(change, mean), 1.0 / ++corner_counts[position]));
            kiln_vec3_store_floats(mean, deltas + 3 * position);
        }
    }
    return deltas && corner_counts;
}

/* An unusable target stays in the list with no effect, so that channels index the others correctly.
 */
static bool read_target(dae_reader *dae, kiln_arena *arena, const xml_element *element,
                        const dae_geometry *base, kiln_span id, kiln_morph *morph)
{
    xml_element *found = kiln_dae_find(dae, id, "geometry", NULL);
    const dae_geometry *target = found ? kiln_dae_geometry(dae, found) : base;
    const dae_source *from = &base->positions;
    if (!target || !kiln_dae_charge(dae, element, (double)(id.size + target->element->size))) {
        return false;
    }
    morph->name = kiln_scene_text(dae->scene, found ? kiln_span_of(kiln_dae_name(found)) : id);
    morph->position_deltas = kiln_alloc_zeroed(arena, from->count, 3 * sizeof(float));
    if (!morph->name || !morph->position_deltas) {
        return false;
    }
    const dae_source *to = &target->positions;
    if (!found || to->count != from->count) {
        kiln_warn(dae->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_dae_place(dae, element),
                  "the morph target \"%.*s\" is no geometry with %u positions, and has no effect",
                  KILN_SHOW(id), from->count);
        return true;
    }
    bool is_relative = strcmp(kiln_xml_attribute(element, "method"), "RELATIVE") == 0;
    kiln_vec3 shift = is_relative ? target->origin : kiln_subtract(target->origin, base->origin);
    for (size_t i = 0; i < from->count; i++) {
        kiln_vec3 delta = kiln_add(kiln_vec3_of_floats(to->floats + i * to->stride), shift);
        if (!is_relative) {
            delta = kiln_subtract(delta, kiln_vec3_of_floats(from->floats + i * from->stride));
        }
        kiln_vec3_store_floats(delta, morph->position_deltas + 3 * i);
    }
    return is_relative || !has_matching_normals(base, target) ||
           find_normal_deltas(arena, base, target, morph);
}

static bool is_zero(const float *deltas, size_t position)
{
    const float *delta = deltas ? deltas + 3 * position : NULL;
    return !delta || (delta[0] == 0 && delta[1] == 0 && delta[2] == 0);
}

/* Moves the deltas that are not zero to scratch memory. */
static bool make_sparse(dae_reader *dae, uint32_t position_count, kiln_morph *morph)
{
    const kiln_morph dense = *morph;
    size_t count = 0;
    for (size_t i = 0; i < position_count; i++) {
        count += !is_zero(dense.position_deltas, i) || !is_zero(dense.normal_deltas, i);
    }
    morph->sparse_vertices = kiln_alloc(dae->scratch, count, sizeof(uint32_t));
    morph->position_deltas = kiln_alloc(dae->scratch, count, 3 * sizeof(float));
    morph->normal_deltas =
        dense.normal_deltas ? kiln_alloc(dae->scratch, count, 3 * sizeof(float)) : NULL;
    if (!morph->sparse_vertices || !morph->position_deltas ||
        (dense.normal_deltas && !morph->normal_deltas)) {
        return false;
    }
    for (size_t i = 0; i < position_count; i++) {
        if (is_zero(dense.position_deltas, i) && is_zero(dense.normal_deltas, i)) {
            continue;
        }
        size_t delta = morph->sparse_count++;
        morph->sparse_vertices[delta] = (uint32_t)i;
        memcpy(morph->position_deltas + 3 * delta, dense.position_deltas + 3 * i,
               3 * sizeof(float));
        if (dense.normal_deltas) {
            memcpy(morph->normal_deltas + 3 * delta, dense.normal_deltas + 3 * i,
                   3 * sizeof(float));
        }
    }
    return true;
}

dae_morph *kiln_dae_morph(dae_reader *dae, xml_element *controller, const dae_geometry *base)
{
    xml_element *element = kiln_xml_child(controller, "morph");
    if (element->cache) {
        return element->cache;
    }
    dae_morph *morph = kiln_dae_alloc_cache(dae, element, sizeof *morph);
    const xml_element *inputs = kiln_xml_child(element, "targets");
    dae_source targets;
    dae_source weights;
    if (!morph || !kiln_dae_source(dae, kiln_dae_input(inputs, "MORPH_TARGET"), 0, &targets) ||
        !kiln_dae_source(dae, kiln_dae_input(inputs, "MORPH_WEIGHT"), 1, &weights) ||
        !kiln_dae_charge(dae, element,
                         3.0 * sizeof(float) * targets.count * base->positions.count)) {
        return NULL;
    }
    for (size_t i = 0; i < targets.count; i++) {
        float weight = i < weights.count ? weights.floats[i * weights.stride] : 0;
        kiln_morph target = {.weight = isfinite(weight) ? weight : 0};
        kiln_arena arena = {.budget = dae->scratch->budget};
        bool ok =
            read_target(dae, &arena, element, base, targets.names[i * targets.stride], &target) &&
            make_sparse(dae, base->positions.count, &target);
        kiln_arena_free(&arena);
        if (!ok || !KILN_APPEND(dae->scratch, &morph->targets, target)) {
            return NULL;
        }
    }
    return morph;
}
