/* STL repeats a position for every facet that it is in. Each block of facets is welded alone, in
 * parallel and in the cache, which leaves far fewer positions for the one pass over all. */
#include "formats/stl/facets.h"

#include "base/table.h"
#include "scene/store.h"

enum { BLOCK_FACETS = 1 << 13, BLOCK_CORNERS = 3 * BLOCK_FACETS };

typedef struct point {
    float xyz[3];
} point;

/* A hash set with open addressing, whose `points` has room for all that may be added. */
typedef struct point_set {
    uint32_t *slots; /* an index into `points` plus 1; 0 if free */
    size_t mask;
    uint64_t seed;
    point *points;
    uint32_t count;
} point_set;

typedef struct block {
    kiln_arena arena;
    point *points;    /* distinct; NULL without memory */
    uint32_t *places; /* of each among all the solid's positions */
    uint32_t point_count;
    size_t normal_count, opposed_count;
} block;

typedef struct weld_job {
    stl_facets facets;
    uint32_t *corners;
    block *blocks;
} weld_job;

static bool start_set(kiln_arena *arena, size_t capacity, point_set *set)
{
    size_t slot_count = 4;
    while (slot_count < capacity + capacity / 3 + 1) {
        slot_count *= 2;
    }
    *set = (point_set){.slots = kiln_alloc_zeroed(arena, slot_count, sizeof *set->slots),
                       .mask = slot_count - 1,
                       .seed = kiln_hash("", 0),
                       .points = kiln_alloc(arena, capacity, sizeof *set->points)};
    return set->slots && set->points;
}

static inline size_t slot_of(const point_set *set, point p)
{
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15U;
    uint32_t bits[3];
    memcpy(bits, &p, sizeof bits);
    uint64_t state = (set->seed ^ ((uint64_t)bits[0] << 32 | bits[1])) * golden_ratio;
    state = (state ^ state >> 32 ^ bits[2]) * golden_ratio;
    return (size_t)(state >> 32) & set->mask;
}

/* Unlike ==, this finds a NaN again. */
static inline bool have_equal_bits(const point *a, const point *b)
{
    uint32_t x[3];
    uint32_t y[3];
    memcpy(x, a, sizeof x);
    memcpy(y, b, sizeof y);
    return !((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]));
}

static inline uint32_t add_point(point_set *set, point p)
{
    for (size_t slot = slot_of(set, p);; slot = (slot + 1) & set->mask) {
        if (!set->slots[slot]) {
            set->points[set->count++] = p;
            set->slots[slot] = set->count;
            return set->count - 1;
        }
        if (have_equal_bits(&set->points[set->slots[slot] - 1], &p)) {
            return set->slots[slot] - 1;
        }
    }
}

static size_t facets_in_block(const weld_job *job, size_t index)
{
    size_t left = job->facets.count - index * BLOCK_FACETS;
    return left < BLOCK_FACETS ? left : BLOCK_FACETS;
}

/* Rounding can reverse a sliver, so only a normal that is nearly opposite counts. */
static void check_normal(const float values[12], block *own)
{
    kiln_vec3 given = kiln_vec3_of_floats(values);
    kiln_vec3 a = kiln_vec3_of_floats(values + 3);
    kiln_vec3 b = kiln_vec3_of_floats(values + 6);
    kiln_vec3 face = kiln_triangle_normal(a, b, kiln_vec3_of_floats(values + 9));
    double agreement = kiln_dot(given, face);
    double squared_edge = kiln_dot(kiln_subtract(b, a), kiln_subtract(b, a));
    own->normal_count += agreement > 0;
    own->opposed_count +=
        agreement < -1e-3 * squared_edge &&
        agreement * agreement > 0.8 * kiln_dot(face, face) * kiln_dot(given, given);
}

static void weld_block(void *shared, size_t index)
{
    const weld_job *job = shared;
    block *own = &job->blocks[index];
    size_t count = facets_in_block(job, index);
    kiln_arena arena = {.budget = own->arena.budget};
    point_set set;
    if (start_set(&arena, 3 * count, &set)) {
        const char *record = job->facets.records + index * BLOCK_FACETS * job->facets.stride;
        uint32_t *corner = job->corners + index * BLOCK_CORNERS;
        for (size_t i = 0; i < count; i++, record += job->facets.stride) {
            float values[12];
            memcpy(values, record, sizeof values);
            check_normal(values, own);
            for (size_t k = 3; k < 12; k += 3) {
                /* Adding zero turns -0 into 0. */
                const point p = {{values[k] + 0.0F, values[k + 1] + 0.0F, values[k + 2] + 0.0F}};
                *corner++ = add_point(&set, p);
            }
        }
        own->point_count = set.count;
        own->places = kiln_alloc(&own->arena, set.count, sizeof *own->places);
        own->points = kiln_duplicate(&own->arena, set.points, set.count, sizeof *set.points);
    }
    kiln_arena_free(&arena);
}

static void renumber_block(void *shared, size_t index)
{
    const weld_job *job = shared;
    uint32_t *corners = job->corners + index * BLOCK_CORNERS;
    for (size_t i = 0, count = 3 * facets_in_block(job, index); i < count; i++) {
        corners[i] = job->blocks[index].places[corners[i]];
    }
}

static bool join_blocks(kiln_arena *arena, const weld_job *job, size_t block_count, point_set *all)
{
    enum { LOOKAHEAD = 16 };
    size_t capacity = 0;
    for (size_t b = 0; b < block_count; b++) {
        if (!job->blocks[b].points || !job->blocks[b].places) {
            return false;
        }
        capacity += job->blocks[b].point_count;
    }
    if (!start_set(arena, capacity, all)) {
        return false;
    }
    for (size_t n = 0; n < block_count; n++) {
        const block *each = &job->blocks[n];
        for (size_t i = 0; i < each->point_count; i++) {
            if (i + LOOKAHEAD < each->point_count) {
                __builtin_prefetch(&all->slots[slot_of(all, each->points[i + LOOKAHEAD])]);
            }
            each->places[i] = add_point(all, each->points[i]);
        }
    }
    kiln_release(arena, all->slots, (all->mask + 1) * sizeof *all->slots);
    return true;
}

/* Fills `job->corners` and `all`, and says whether the file gives normals. */
static bool weld(kiln_context *ctx, kiln_arena *arena, weld_job *job, point_set *all,
                 bool *has_normals)
{
    size_t block_count = (job->facets.count + BLOCK_FACETS - 1) / BLOCK_FACETS;
    job->corners = kiln_alloc(arena, job->facets.count, sizeof(uint32_t[3]));
    job->blocks = kiln_alloc(arena, block_count, sizeof *job->blocks);
    if (!job->corners || !job->blocks) {
        return false;
    }
    for (size_t i = 0; i < block_count; i++) {
        job->blocks[i] = (block){.arena = {.budget = arena->budget}};
    }
    bool ok = kiln_run_tasks(ctx, "welding", block_count, weld_block, job) &&
              join_blocks(arena, job, block_count, all) &&
              kiln_run_tasks(ctx, "welding", block_count, renumber_block, job);
    for (size_t i = 0; i < block_count; i++) {
        *has_normals |= job->blocks[i].normal_count > 0;
        kiln_warn_about(ctx, KILN_WARNING_REPAIRED, kiln_in_file(ctx->name), NULL,
                        job->blocks[i].opposed_count,
                        "a facet's normal is opposite to the order of its corners, which decides "
                        "its front");
        kiln_arena_free(&job->blocks[i].arena);
    }
    return ok;
}

/* Returns corners of two indices each: a position and a colour. */
static uint32_t *with_colors(kiln_arena *arena, const stl_solid *solid, const uint32_t *corners)
{
    uint32_t *pairs = kiln_alloc(arena, solid->facets.count, sizeof(uint32_t[6]));
    for (size_t i = 0; pairs && i < 3 * solid->facets.count; i++) {
        pairs[2 * i] = corners[i];
        pairs[2 * i + 1] = solid->facet_colors[i / 3];
    }
    return pairs;
}

static bool build(kiln_reader *reader, kiln_arena *arena, const stl_solid *solid, uint32_t *mesh)
{
    weld_job job = {.facets = solid->facets};
    point_set all = {0};
    bool has_normals = false;
    if (!weld(reader->ctx, arena, &job, &all, &has_normals)) {
        return false;
    }
    if (solid->facets.stride == STL_RECORD_SIZE) {
        kiln_reader_drop_input(reader); /* a binary file has only this solid */
    }
    const kiln_face_run run = {
        .corners = solid->palette ? with_colors(arena, solid, job.corners) : job.corners,
        .ring_size = 3,
        .ring_count = solid->facets.count,
        .shading = has_normals ? KILN_SHADE_FLAT : KILN_SHADE_BY_ANGLE,
    };
    const kiln_primitive_desc part = {.material = solid->material,
                                      .slot_count = solid->palette ? 2 : 1,
                                      .colors = {solid->palette, 3, 1},
                                      .runs = &run,
                                      .run_count = 1};
    const kiln_mesh_desc desc = {.name = solid->name,
                                 .place = kiln_in_file(reader->ctx->name),
                                 .positions = (const void *)all.points,
                                 .position_stride = 3,
                                 .position_count = all.count,
                                 .parts = &part,
                                 .part_count = 1};
    return run.corners && kiln_build_mesh(&reader->builder, &desc, mesh);
}

bool kiln_stl_add_solid(kiln_reader *reader, const stl_solid *solid)
{
    kiln_context *ctx = reader->ctx;
    kiln_scene *scene = reader->scene;
    if (solid->facets.count >= UINT32_MAX / 3) {
        return kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                         "a solid has %zu facets, but a mesh can have at most 4 billion indices",
                         solid->facets.count);
    }
    kiln_arena arena = {.budget = ctx->scratch.budget};
    uint32_t mesh = KILN_NONE;
    uint32_t node = KILN_NONE;
    bool ok = build(reader, &arena, solid, &mesh) &&
              kiln_append_node(ctx, scene, scene->meshes[mesh].name, KILN_NONE, &node);
    kiln_arena_free(&arena);
    if (ok) {
        scene->nodes[node].mesh = mesh;
        kiln_vec3_store(solid->origin, scene->nodes[node].transform.translation);
    }
    return ok;
}
