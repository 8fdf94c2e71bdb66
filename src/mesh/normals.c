/* Computed normals: the mean of the faces that meet at a position, weighted by their angles there,
 * so that the result does not depend on how a surface was cut into faces. */
#include "base/table.h"
#include "mesh/steps.h"

/* Where the file does not say, faces within 50 degrees of the first at a position are smooth. */
static const double SMOOTH_COSINE = 0.6428;

typedef struct shared_normal {
    float sum[3]; /* first, so that a list of these is a kiln_attribute_source */
    float first_face[3];
    uint32_t shading;
    uint32_t next; /* at the same position */
} shared_normal;

typedef struct smoother {
    kiln_arena *arena;
    const kiln_mesh_desc *desc;
    uint32_t *first; /* by position */
    KILN_LIST(shared_normal) normals;
    kiln_table later_groups; /* by position and group, for all but a position's first */
} smoother;

static kiln_vec3 position_of(const smoother *smooth, const kiln_primitive_desc *part,
                             const uint32_t *corners, size_t corner)
{
    size_t index = corners[corner * part->slot_count + part->position_slot];
    return kiln_vec3_of_floats(smooth->desc->positions + index * smooth->desc->position_stride);
}

static uint32_t add_normal(smoother *smooth, kiln_vec3 face, uint32_t shading, uint32_t next)
{
    shared_normal normal = {.shading = shading, .next = next};
    kiln_vec3_store_floats(face, normal.first_face);
    bool added =
        smooth->normals.count < KILN_NONE && KILN_APPEND(smooth->arena, &smooth->normals, normal);
    return added ? (uint32_t)smooth->normals.count - 1 : KILN_NONE;
}

/* Chains stay short: only a position's first group is on one, and only a few directions can lie
 * 50 degrees apart. */
static uint32_t find_shared(smoother *smooth, uint32_t position, uint32_t shading, kiln_vec3 face)
{
    bool has_group = false;
    for (uint32_t i = smooth->first[position]; i < smooth->normals.count;
         i = smooth->normals.items[i].next) {
        const shared_normal *normal = &smooth->normals.items[i];
        if (normal->shading == shading &&
            (shading != KILN_SHADE_BY_ANGLE || kiln_dot(face, face) == 0 ||
             kiln_dot(face, kiln_vec3_of_floats(normal->first_face)) > SMOOTH_COSINE)) {
            return i;
        }
        has_group = has_group || normal->shading != KILN_SHADE_BY_ANGLE;
    }
    if (has_group && shading != KILN_SHADE_BY_ANGLE) {
        uint32_t key[2] = {position, shading};
        uint32_t *found =
            kiln_table_at_copy(smooth->arena, &smooth->later_groups, KILN_KEY_OF(key));
        if (found && *found == KILN_NONE) {
            *found = add_normal(smooth, face, shading, KILN_NONE);
        }
        return found ? *found : KILN_NONE;
    }
    return smooth->first[position] = add_normal(smooth, face, shading, smooth->first[position]);
}

static kiln_vec3 ring_normal(const smoother *smooth, const kiln_primitive_desc *part,
                             const uint32_t *corners, size_t size)
{
    kiln_vec3 sum = {0};
    for (size_t i = 2; i < size; i++) {
        sum = kiln_add(sum, kiln_triangle_normal(position_of(smooth, part, corners, 0),
                                                 position_of(smooth, part, corners, i - 1),
                                                 position_of(smooth, part, corners, i)));
    }
    return kiln_normalized(sum, (kiln_vec3){0});
}

static double corner_angle(const smoother *smooth, const kiln_primitive_desc *part,
                           const uint32_t *corners, size_t size, size_t corner)
{
    kiln_vec3 here = position_of(smooth, part, corners, corner);
    size_t before = (corner ? corner : size) - 1;
    size_t after = corner + 1 < size ? corner + 1 : 0;
    kiln_vec3 a = kiln_subtract(position_of(smooth, part, corners, before), here);
    kiln_vec3 b = kiln_subtract(position_of(smooth, part, corners, after), here);
    double lengths = sqrt(kiln_dot(a, a) * kiln_dot(b, b));
    return lengths > 0 ? acosf((float)kiln_clamp(kiln_dot(a, b) / lengths, -1, 1)) : 0;
}

/* Writes the ring's corners to `out`, each with the index of its normal after it. */
static bool shade_ring(smoother *smooth, const kiln_primitive_desc *part, const kiln_face_run *ring,
                       kiln_vec3 face, uint32_t *out)
{
    for (size_t i = 0; i < ring->ring_size; i++, out += part->slot_count + 1) {
        const uint32_t *corner = ring->corners + i * part->slot_count;
        const float *given = kiln_attribute_source_at(&part->normals, corner);
        kiln_vec3 contribution = kiln_is_direction(given) ? kiln_vec3_of_floats(given) : face;
        uint32_t index = KILN_NONE;
        if (kiln_is_direction(given) || ring->shading == KILN_SHADE_FLAT) {
            index = add_normal(smooth, contribution, KILN_SHADE_FLAT, KILN_NONE);
        } else {
            index = find_shared(smooth, corner[part->position_slot], ring->shading, face);
            contribution =
                kiln_scaled(face, corner_angle(smooth, part, ring->corners, ring->ring_size, i));
        }
        if (index == KILN_NONE) {
            return false;
        }
        float *sum = smooth->normals.items[index].sum;
        kiln_vec3_store_floats(kiln_add(kiln_vec3_of_floats(sum), contribution), sum);
        for (size_t k = 0; k < part->slot_count; k++) {
            out[k] = corner[k];
        }
        out[part->slot_count] = index;
    }
    return true;
}

static bool shade_run(smoother *smooth, const kiln_primitive_desc *part, kiln_face_run *run)
{
    size_t corner_count = 0;
    for (size_t i = 0; i < run->ring_count; i++) {
        corner_count += kiln_ring_size(run, i);
    }
    uint32_t *out = kiln_alloc(smooth->arena, corner_count, (part->slot_count + 1) * sizeof *out);
    kiln_face_run ring = {.corners = run->corners, .shading = run->shading};
    kiln_vec3 face = {0};
    run->corners = out;
    for (size_t i = 0; out && i < run->ring_count; i++) {
        ring.ring_size = kiln_ring_size(run, i);
        if (!kiln_ring_is_hole(run, i)) {
            face = ring_normal(smooth, part, ring.corners, ring.ring_size);
        }
        if (!shade_ring(smooth, part, &ring, face, out)) {
            return false;
        }
        ring.corners += (size_t)ring.ring_size * part->slot_count;
        out += (size_t)ring.ring_size * (part->slot_count + 1);
    }
    return out != NULL;
}

static bool shade_part(smoother *smooth, kiln_primitive_desc *part)
{
    kiln_face_run *runs = kiln_duplicate(smooth->arena, part->runs, part->run_count, sizeof *runs);
    for (size_t i = 0; runs && i < part->run_count; i++) {
        if (!shade_run(smooth, part, &runs[i])) {
            return false;
        }
    }
    part->runs = runs;
    return runs != NULL;
}

static void clear_positions(const smoother *smooth, const kiln_primitive_desc *part)
{
    for (size_t r = 0; r < part->run_count; r++) {
        const kiln_face_run *run = &part->runs[r];
        size_t slot = part->position_slot;
        for (size_t ring = 0; ring < run->ring_count; ring++) {
            for (uint32_t i = kiln_ring_size(run, ring); i; i--, slot += part->slot_count) {
                smooth->first[run->corners[slot]] = KILN_NONE;
            }
        }
    }
}

kiln_primitive_desc *kiln_complete_normals(kiln_arena *arena, const kiln_builder *builder,
                                           const kiln_mesh_desc *desc)
{
    smoother smooth = {.arena = arena, .desc = desc, .first = builder->by_position};
    kiln_primitive_desc *parts =
        kiln_duplicate(arena, desc->parts, desc->part_count, sizeof *parts);
    for (size_t i = 0; parts && i < desc->part_count; i++) {
        if (parts[i].topology == KILN_TRIANGLES && !shade_part(&smooth, &parts[i])) {
            return NULL;
        }
    }
    for (size_t i = 0; i < smooth.normals.count; i++) {
        shared_normal *normal = &smooth.normals.items[i];
        kiln_vec3 fallback =
            kiln_normalized(kiln_vec3_of_floats(normal->first_face), (kiln_vec3){0, 1, 0});
        kiln_vec3_store_floats(kiln_normalized(kiln_vec3_of_floats(normal->sum), fallback),
                               normal->sum);
    }
    for (size_t i = 0; parts && i < desc->part_count; i++) {
        if (parts[i].topology == KILN_TRIANGLES) {
            clear_positions(&smooth, &desc->parts[i]);
            parts[i].normals = (kiln_attribute_source){
                (const float *)(const void *)smooth.normals.items,
                sizeof(shared_normal) / sizeof(float), parts[i].slot_count++};
        }
    }
    return parts;
}
