/* Checks a mesh's topology and primvars, and lays them out for the mesh builder. */
#include "formats/usd/mesh_source.h"
#include "scene/skins.h"

enum { MAX_SLOTS = 3 + KILN_MAX_UV_SETS };

typedef struct builder {
    usd_mesh_source *source;
    kiln_context *ctx;
    kiln_arena *arena;
    size_t face_count;
    size_t *first_corners; /* by face */
    uint32_t *faces;       /* sorted by subset */
    size_t *first_faces;   /* by subset, in `faces` */
} builder;

/* The primvars that need indices of their own. Slot 0 is the position's. */
typedef struct slots {
    const usd_primvar *primvars[MAX_SLOTS];
    uint32_t count;
} slots;

static bool fail(const builder *b, const char *problem, long long number, size_t limit)
{
    return kiln_fail(b->ctx, KILN_ERROR_MALFORMED, kiln_usd_prim_place(b->source->prim),
                     "the mesh <%.200s> %s %lld, but has %zu",
                     kiln_usd_path_text(&b->source->importer->stage.pool, b->source->prim->path),
                     problem, number, limit);
}

/* A Points prim is taken as faces of one corner each. */
static bool make_point_faces(builder *b)
{
    usd_geometry *geometry = &b->source->geometry;
    size_t count = geometry->points.count;
    int32_t *numbers = kiln_alloc(b->arena, 2 * count, sizeof *numbers);
    for (size_t i = 0; numbers && i < count; i++) {
        numbers[i] = (int32_t)i;
        numbers[count + i] = 1;
    }
    geometry->indices = (usd_value){USD_INTS, 1, .count = count, .ints = numbers};
    geometry->counts =
        (usd_value){USD_INTS, 1, .count = count, .ints = numbers ? numbers + count : NULL};
    return numbers != NULL;
}

static bool check_topology(builder *b)
{
    const usd_geometry *geometry = &b->source->geometry;
    b->face_count = geometry->counts.count;
    b->first_corners = kiln_alloc(b->arena, b->face_count, sizeof *b->first_corners);
    if (!b->first_corners) {
        return false;
    }
    uint64_t corner_count = 0;
    for (size_t i = 0; i < b->face_count; i++) {
        b->first_corners[i] = (size_t)corner_count;
        corner_count += (uint32_t)geometry->counts.ints[i];
    }
    if (corner_count > geometry->indices.count) {
        return fail(b, "needs face vertex indices up to", (long long)corner_count,
                    geometry->indices.count);
    }
    for (size_t i = 0; i < corner_count; i++) {
        if ((uint32_t)geometry->indices.ints[i] >= geometry->points.count) {
            return fail(b, "uses point", geometry->indices.ints[i], geometry->points.count);
        }
    }
    return true;
}

static void assign_faces(const builder *b, const usd_value *faces, uint32_t subset,
                         uint32_t *owners)
{
    for (size_t i = 0; faces && faces->kind == USD_INTS && i < faces->count; i++) {
        if ((uint32_t)faces->ints[i] < b->face_count) {
            owners[faces->ints[i]] = subset;
        } else {
            kiln_warn(b->ctx, KILN_WARNING_BROKEN_REFERENCE, kiln_usd_prim_place(b->source->prim),
                      "a subset of \"%.200s\" names face %d, but there are %zu",
                      b->source->prim->path->name, faces->ints[i], b->face_count);
        }
    }
}

/* A counting sort. Holes go after the last subset. */
static bool sort_faces(builder *b)
{
    uint32_t count = (uint32_t)b->source->subsets.count;
    uint32_t *owners = kiln_alloc(b->arena, b->face_count, sizeof *owners);
    b->faces = kiln_alloc(b->arena, b->face_count, sizeof *b->faces);
    b->first_faces = kiln_alloc_zeroed(b->arena, count + 3, sizeof *b->first_faces);
    if (!owners || !b->faces || !b->first_faces) {
        return false;
    }
    for (size_t i = 0; i < b->face_count; i++) {
        owners[i] = count - 1;
    }
    for (uint32_t i = 0; i <= count; i++) {
        assign_faces(b, i < count ? b->source->subsets.items[i].faces : b->source->holes, i,
                     owners);
    }
    for (size_t i = 0; i < b->face_count; i++) {
        b->first_faces[owners[i] + 2]++;
    }
    for (uint32_t i = 2; i < count + 3; i++) {
        b->first_faces[i] += b->first_faces[i - 1];
    }
    for (size_t i = 0; i < b->face_count; i++) {
        b->faces[b->first_faces[owners[i] + 1]++] = (uint32_t)i;
    }
    return true;
}

/* Warns of a primvar that has too few values, or indices outside them. */
static bool is_usable(const builder *b, const usd_primvar *primvar, size_t width,
                      size_t element_size)
{
    if (!primvar->values) {
        return false;
    }
    const usd_geometry *geometry = &b->source->geometry;
    const size_t counts[] = {1, b->face_count, geometry->points.count, geometry->indices.count};
    const usd_value *indices = primvar->indices;
    size_t needed = counts[primvar->interpolation];
    size_t available = primvar->values->count / element_size;
    bool fits =
        primvar->values->width >= width &&
        (indices ? indices->kind == USD_INTS && indices->count >= needed : available >= needed);
    for (size_t i = 0; fits && indices && i < needed; i++) {
        fits = (uint32_t)indices->ints[i] < available;
    }
    kiln_usd_charge(&b->source->importer->stage, indices ? needed / 256 : 0);
    kiln_warn_about(b->ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(b->source->prim),
                    primvar->name, !fits,
                    "%.100s of \"%.200s\" does not fit the mesh, and is left out", primvar->name,
                    b->source->prim->path->name);
    return fits;
}

static bool add_source(const builder *b, const usd_primvar *primvar, size_t width, slots *used,
                       kiln_attribute_source *out)
{
    if (!is_usable(b, primvar, width, 1)) {
        return true;
    }
    *out = (kiln_attribute_source){kiln_usd_floats(b->source->importer, primvar->values),
                                   primvar->values->width, 0};
    if (primvar->interpolation != USD_VERTEX || primvar->indices) {
        out->slot = 1;
        while (out->slot < used->count &&
               (used->primvars[out->slot]->interpolation != primvar->interpolation ||
                used->primvars[out->slot]->indices != primvar->indices)) {
            out->slot++;
        }
        used->primvars[out->slot] = primvar;
        used->count += out->slot == used->count;
    }
    return out->values != NULL;
}

static uint32_t element_index(const usd_primvar *primvar, size_t face, size_t point, size_t corner)
{
    const size_t elements[] = {0, face, point, corner};
    size_t element = elements[primvar->interpolation];
    return primvar->indices ? (uint32_t)primvar->indices->ints[element] : (uint32_t)element;
}

static bool fill_run(const builder *b, size_t subset, const slots *used, kiln_face_run *run)
{
    const usd_geometry *geometry = &b->source->geometry;
    const uint32_t *faces = b->faces + b->first_faces[subset];
    bool is_reversed = b->source->is_left_handed;
    *run = (kiln_face_run){(const uint32_t *)geometry->indices.ints,
                           (const uint32_t *)geometry->counts.ints,
                           .ring_count = b->first_faces[subset + 1] - b->first_faces[subset],
                           .shading = b->source->is_smooth ? 1 : KILN_SHADE_FLAT};
    if (run->ring_count == b->face_count && used->count == 1 && !is_reversed) {
        return true;
    }
    uint32_t *sizes = kiln_alloc(b->arena, run->ring_count, sizeof *sizes);
    size_t corner_count = 0;
    for (size_t i = 0; sizes && i < run->ring_count; i++) {
        corner_count += sizes[i] = (uint32_t)geometry->counts.ints[faces[i]];
    }
    uint32_t *out = sizes ? kiln_alloc(b->arena, corner_count, used->count * sizeof *out) : NULL;
    run->corners = out;
    run->sizes = sizes;
    for (size_t i = 0; out && i < run->ring_count; i++) {
        for (size_t k = 0; k < sizes[i]; k++) {
            /* The first corner stays first, so that a quad is split along the same diagonal. */
            size_t corner = b->first_corners[faces[i]] + (is_reversed && k ? sizes[i] - k : k);
            uint32_t point = *out++ = (uint32_t)geometry->indices.ints[corner];
            for (uint32_t slot = 1; slot < used->count; slot++) {
                *out++ = element_index(used->primvars[slot], faces[i], point, corner);
            }
        }
    }
    return out != NULL;
}

static bool describe_subset(const builder *b, size_t index, kiln_face_run *run,
                            kiln_primitive_desc *out)
{
    const usd_subset *subset = &b->source->subsets.items[index];
    slots used = {.count = 1};
    *out = (kiln_primitive_desc){b->source->is_points ? KILN_POINTS : KILN_TRIANGLES,
                                 subset->material_index, .runs = run, .run_count = 1};
    bool ok = add_source(b, &b->source->normals, 3, &used, &out->normals) &&
              add_source(b, &subset->colors, 3, &used, &out->colors);
    for (size_t i = 0; ok && i < KILN_MAX_UV_SETS; i++) {
        ok = add_source(b, &subset->uvs[i], 2, &used, &out->uvs[i]);
    }
    out->colors_have_alpha = out->colors.stride == 4;
    out->slot_count = used.count;
    return ok && fill_run(b, index, &used, run);
}

static bool read_influences(const builder *b, kiln_influence_table *out)
{
    const usd_mesh_source *source = b->source;
    const usd_primvar *joints = &source->joint_indices;
    const usd_primvar *weights = &source->joint_weights;
    size_t width = joints->element_size;
    size_t point_count = source->geometry.points.count;
    if (!source->joints || joints->interpolation % 2 || weights->interpolation % 2 ||
        !is_usable(b, joints, 1, width) || !is_usable(b, weights, 1, width)) {
        return true;
    }
    if (!kiln_check_joint_count(b->ctx, kiln_usd_prim_place(source->prim), source->joints->count) ||
        !kiln_usd_charge(&source->importer->stage, (uint64_t)point_count * width / 16)) {
        return false;
    }
    KILN_LIST(kiln_influence) influences = {0};
    for (size_t point = 0; point < point_count; point++) {
        for (size_t i = 0; i < width; i++) {
            double joint =
                kiln_usd_number(joints->values, element_index(joints, 0, point, 0) * width + i);
            double weight =
                kiln_usd_number(weights->values, element_index(weights, 0, point, 0) * width + i);
            if (!(weight > 0)) {
                continue;
            }
            if (!(joint >= 0 && joint < (double)source->joints->count)) {
                return fail(b, "uses joint", (long long)kiln_clamp(joint, -1e18, 1e18),
                            source->joints->count);
            }
            if (!KILN_APPEND(b->arena, &influences,
                             (kiln_influence){(uint32_t)point, (uint32_t)joint, (float)weight})) {
                return false;
            }
        }
    }
    return kiln_build_influence_table(b->arena, influences.items, influences.count,
                                      (uint32_t)point_count, (uint16_t)source->joints->count, out);
}

static bool build(builder *b, uint32_t *out)
{
    usd_mesh_source *source = b->source;
    if ((source->is_points && !make_point_faces(b)) || !check_topology(b) || !sort_faces(b)) {
        return false;
    }
    kiln_primitive_desc *parts = kiln_alloc(b->arena, source->subsets.count, sizeof *parts);
    kiln_face_run *runs = kiln_alloc(b->arena, source->subsets.count, sizeof *runs);
    kiln_mesh_desc desc = {
        .name = kiln_span_of(source->prim->path->name),
        .place = kiln_usd_prim_place(source->prim),
        .positions = kiln_usd_floats(source->importer, &source->geometry.points),
        .position_stride = 3,
        .position_count = (uint32_t)source->geometry.points.count,
        .parts = parts,
        .morphs = kiln_usd_build_morphs(source->importer, source->prim, source->morphs,
                                        &source->geometry.points),
        .morph_count = (uint32_t)source->morphs.count,
        .uvs_point_up = true,
    };
    bool ok =
        parts && runs && desc.positions && desc.morphs && read_influences(b, &desc.influences);
    for (size_t i = 0; ok && i < source->subsets.count; i++) {
        if (b->first_faces[i + 1] > b->first_faces[i]) {
            ok = describe_subset(b, i, &runs[i], &parts[desc.part_count++]);
        }
    }
    return ok && kiln_build_mesh(&source->importer->stage.reader->builder, &desc, out);
}

bool kiln_usd_build_mesh(usd_mesh_source *source, uint32_t *out)
{
    kiln_context *ctx = source->importer->ctx;
    kiln_arena arena = {.budget = ctx->scratch.budget};
    builder b = {source, ctx, .arena = &arena};
    *out = KILN_NONE;
    const usd_geometry *geometry = &source->geometry;
    bool has_right_types = kiln_usd_is_numeric(&geometry->points) && geometry->points.width == 3 &&
                           geometry->counts.kind == USD_INTS && geometry->indices.kind == USD_INTS;
    kiln_warn_about(ctx, KILN_WARNING_DROPPED, kiln_usd_prim_place(source->prim), NULL,
                    !has_right_types,
                    "the points or faces of \"%.200s\" have the wrong type, so it is left out",
                    source->prim->path->name);
    bool ok = !has_right_types || !geometry->points.count || build(&b, out);
    kiln_arena_free(&arena);
    return ok;
}
