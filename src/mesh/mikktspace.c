/* Corners with equal positions, normals and UVs count as one vertex. Around a vertex, triangles
 * form a group if shared edges connect them and their UVs wind alike. A group's tangent is the mean
 * of its triangles' directions of rising U, each projected against the normal and weighted by the
 * triangle's angle there.
 *
 * The arithmetic is in floats, because which triangles count as degenerate depends on it. */
#include "mesh/mikktspace.h"

#include "base/table.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Looking for opposite directions in a group takes quadratic time. */
enum { MAX_COMPARED_GROUP = 64 };

typedef struct vector {
    float x, y, z;
} vector;

typedef struct triangle {
    vector along_u, along_v;
    bool is_degenerate;  /* two corners coincide */
    bool has_directions; /* otherwise it joins any group, and adds nothing to it */
    bool is_mirrored;
} triangle;

/* A corner of the current group, with its triangle's directions projected. */
typedef struct member {
    uint32_t corner;
    bool has_directions;
    vector along_u, along_v;
    float angle;
} member;

typedef struct generator {
    kiln_arena arena;
    const kiln_tangent_input *in;
    float (*tangents)[4];
    triangle *triangles;
    uint32_t vertex_count;
    uint32_t *vertices;  /* by corner, after welding */
    uint32_t *opposites; /* by corner: the corner that starts the same edge in the neighbour */
    bool *is_grouped;    /* by corner */
    KILN_LIST(member) group;
} generator;

static vector vector_at(const float *values, size_t index)
{
    return (vector){values[3 * index], values[3 * index + 1], values[3 * index + 2]};
}

static vector add(vector a, vector b)
{
    return (vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static vector subtract(vector a, vector b)
{
    return (vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static vector scaled(vector v, float factor)
{
    return (vector){factor * v.x, factor * v.y, factor * v.z};
}

static float dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bool are_equal(vector a, vector b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static vector normalized(vector v)
{
    float length = sqrtf(dot(v, v));
    return length > FLT_MIN ? scaled(v, 1 / length) : v;
}

static vector projected(vector v, vector normal)
{
    return normalized(subtract(v, scaled(normal, dot(normal, v))));
}

static uint32_t next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static uint32_t previous_corner(uint32_t corner)
{
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

static vector position_of(const generator *g, uint32_t corner)
{
    return vector_at(g->in->positions, g->in->indices[corner]);
}

static bool weld(generator *g)
{
    const kiln_tangent_input *in = g->in;
    kiln_arena arena = {.budget = g->arena.budget};
    kiln_table known = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < in->index_count; i++) {
        size_t v = in->indices[i];
        if (in->by_vertex[v] == KILN_NONE) {
            /* Adding zero turns -0 into 0. */
            float key[8] = {[6] = in->uvs[2 * v] + 0.0F, [7] = in->uvs[2 * v + 1] + 0.0F};
            for (size_t k = 0; k < 3; k++) {
                key[k] = in->positions[3 * v + k] + 0.0F;
                key[3 + k] = in->normals[3 * v + k] + 0.0F;
            }
            uint32_t *welded = kiln_table_at_copy(&arena, &known, KILN_KEY_OF(key));
            ok = welded != NULL;
            if (ok) {
                in->by_vertex[v] = *welded = *welded == KILN_NONE ? g->vertex_count++ : *welded;
            }
        }
        g->vertices[i] = in->by_vertex[v];
    }
    for (size_t i = 0; i < in->index_count; i++) {
        in->by_vertex[in->indices[i]] = KILN_NONE;
    }
    kiln_arena_free(&arena);
    return ok;
}

/* V is negated, since the bitangent points up the image. */
static triangle measure_triangle(const generator *g, uint32_t first)
{
    vector points[3];
    float u[3];
    float v[3];
    const float *origin = g->in->uvs + 2 * (size_t)g->in->indices[first];
    for (uint32_t i = 0; i < 3; i++) {
        const float *uv = g->in->uvs + 2 * (size_t)g->in->indices[first + i];
        points[i] = position_of(g, first + i);
        u[i] = uv[0] - origin[0];
        v[i] = origin[1] - uv[1];
    }
    vector a = subtract(points[1], points[0]);
    vector b = subtract(points[2], points[0]);
    vector along_u = subtract(scaled(a, v[2]), scaled(b, v[1]));
    vector along_v = subtract(scaled(b, u[1]), scaled(a, u[2]));
    float area = u[1] * v[2] - v[1] * u[2];
    float sign = area > 0 ? 1 : -1;
    return (triangle){
        .along_u = scaled(normalized(along_u), sign),
        .along_v = scaled(normalized(along_v), sign),
        .is_degenerate = are_equal(points[0], points[1]) || are_equal(points[0], points[2]) ||
                         are_equal(points[1], points[2]),
        .has_directions = fabsf(area) > FLT_MIN &&
                          sqrtf(dot(along_u, along_u)) / fabsf(area) > FLT_MIN &&
                          sqrtf(dot(along_v, along_v)) / fabsf(area) > FLT_MIN,
        .is_mirrored = area < 0,
    };
}

static bool edge_ascends(const generator *g, uint32_t corner)
{
    return g->vertices[corner] < g->vertices[next_corner(corner)];
}

static uint32_t lower_end(const generator *g, uint32_t corner)
{
    return g->vertices[edge_ascends(g, corner) ? corner : next_corner(corner)];
}

static uint32_t higher_end(const generator *g, uint32_t corner)
{
    return g->vertices[edge_ascends(g, corner) ? next_corner(corner) : corner];
}

/* A stable counting sort of the edges, each named by its first corner, by one of their ends. */
static void sort_edges(const generator *g, uint32_t (*end_of)(const generator *, uint32_t),
                       const uint32_t *from, size_t count, uint32_t *starts, uint32_t *to)
{
    memset(starts, 0, ((size_t)g->vertex_count + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[end_of(g, from[i]) + 1]++;
    }
    for (size_t v = 0; v < g->vertex_count; v++) {
        starts[v + 1] += starts[v];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[end_of(g, from[i])]++] = from[i];
    }
}

/* Of the edges between two vertices, pairs the nth in one direction with the nth in the other. */
static void pair_edges(generator *g, const uint32_t *edges, size_t count)
{
    for (size_t up = 0, down = 0; up < count && down < count;) {
        if (!edge_ascends(g, edges[up])) {
            up++;
        } else if (edge_ascends(g, edges[down])) {
            down++;
        } else {
            g->opposites[edges[up]] = edges[down];
            g->opposites[edges[down++]] = edges[up++];
        }
    }
}

static bool find_neighbours(generator *g)
{
    size_t corner_count = g->in->index_count;
    uint32_t *edges = kiln_alloc(&g->arena, corner_count, sizeof *edges);
    uint32_t *starts = kiln_alloc(&g->arena, (size_t)g->vertex_count + 1, sizeof *starts);
    if (!edges || !starts) {
        return false;
    }
    size_t count = 0;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        edges[count] = corner;
        count += !g->triangles[corner / 3].is_degenerate;
    }
    sort_edges(g, higher_end, edges, count, starts, g->opposites);
    sort_edges(g, lower_end, g->opposites, count, starts, edges);
    memset(g->opposites, 0xFF, corner_count * sizeof *g->opposites);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lower_end(g, edges[end]) == lower_end(g, edges[first]) &&
               higher_end(g, edges[end]) == higher_end(g, edges[first])) {
            end++;
        }
        pair_edges(g, edges + first, end - first);
    }
    return true;
}

/* A triangle without directions takes the winding of the first group that reaches it. */
static bool may_join(generator *g, uint32_t corner, bool is_mirrored)
{
    triangle *face = &g->triangles[corner / 3];
    if (g->is_grouped[corner]) {
        return false;
    }
    if (!face->has_directions && !g->is_grouped[next_corner(corner)] &&
        !g->is_grouped[previous_corner(corner)]) {
        face->is_mirrored = is_mirrored;
    }
    return face->is_mirrored == is_mirrored;
}

static bool add_member(generator *g, uint32_t corner)
{
    const triangle *face = &g->triangles[corner / 3];
    vector normal = vector_at(g->in->normals, g->in->indices[corner]);
    vector here = position_of(g, corner);
    vector ahead = projected(subtract(position_of(g, next_corner(corner)), here), normal);
    vector behind = projected(subtract(position_of(g, previous_corner(corner)), here), normal);
    g->is_grouped[corner] = true;
    return KILN_APPEND(&g->arena, &g->group,
                       (member){corner, face->has_directions, projected(face->along_u, normal),
                                projected(face->along_v, normal),
                                acosf(fminf(fmaxf(dot(ahead, behind), -1), 1))});
}

/* Walks around the corner's vertex, first in one direction and then in the other. */
static bool collect_group(generator *g, uint32_t start)
{
    bool is_mirrored = g->triangles[start / 3].is_mirrored;
    g->group.count = 0;
    bool ok = add_member(g, start);
    for (size_t side = 0; side < 2; side++) {
        for (uint32_t corner = start; ok;) {
            corner = g->opposites[side ? previous_corner(corner) : corner];
            if (corner == KILN_NONE) {
                break;
            }
            corner = side ? corner : next_corner(corner);
            if (!may_join(g, corner, is_mirrored)) {
                break;
            }
            ok = add_member(g, corner);
        }
    }
    return ok;
}

static bool are_opposite(const member *a, const member *b)
{
    return a->has_directions && b->has_directions &&
           (dot(a->along_u, b->along_u) <= -1 || dot(a->along_v, b->along_v) <= -1);
}

/* Leaves out the members that point exactly against `own`, unless that is NULL. */
static vector mean_direction(const generator *g, const member *own)
{
    vector sum = {0};
    for (size_t i = 0; i < g->group.count; i++) {
        const member *each = &g->group.items[i];
        if (each->has_directions && !(own && are_opposite(own, each))) {
            sum = add(sum, scaled(each->along_u, each->angle));
        }
    }
    return normalized(sum);
}

/* Without a direction, MikkTSpace gives X. That is kept unless it lies along the normal. */
static void set_tangent(const generator *g, uint32_t corner, vector direction, bool is_mirrored)
{
    if (!(fabsf(dot(direction, direction) - 1) < 1e-3F)) {
        bool is_along_x = fabsf(vector_at(g->in->normals, g->in->indices[corner]).x) > 0.99F;
        direction = is_along_x ? (vector){0, 1, 0} : (vector){1, 0, 0};
    }
    const float tangent[] = {direction.x, direction.y, direction.z, is_mirrored ? -1.0F : 1.0F};
    memcpy(g->tangents[corner], tangent, sizeof tangent);
}

static void set_group_tangents(const generator *g, bool is_mirrored)
{
    const member *members = g->group.items;
    size_t count = g->group.count;
    bool has_opposites = false;
    for (size_t i = 0; count <= MAX_COMPARED_GROUP && i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            has_opposites |= are_opposite(&members[i], &members[k]);
        }
    }
    vector mean = mean_direction(g, NULL);
    for (size_t i = 0; i < count; i++) {
        set_tangent(g, members[i].corner, has_opposites ? mean_direction(g, &members[i]) : mean,
                    is_mirrored);
    }
}

/* A degenerate triangle takes the tangents of the first other corners at its vertices. */
static bool fill_ungrouped(generator *g)
{
    uint32_t *firsts = kiln_alloc(&g->arena, g->vertex_count, sizeof *firsts);
    if (!firsts) {
        return false;
    }
    memset(firsts, 0xFF, g->vertex_count * sizeof *firsts);
    for (uint32_t corner = (uint32_t)g->in->index_count; corner-- > 0;) {
        if (!g->is_grouped[corner]) {
            set_tangent(g, corner, (vector){0}, false);
        }
        if (!g->triangles[corner / 3].is_degenerate) {
            firsts[g->vertices[corner]] = corner;
        }
    }
    for (uint32_t corner = 0; corner < g->in->index_count; corner++) {
        uint32_t first = firsts[g->vertices[corner]];
        if (g->triangles[corner / 3].is_degenerate && first != KILN_NONE) {
            memcpy(g->tangents[corner], g->tangents[first], sizeof *g->tangents);
        }
    }
    return true;
}

static bool generate(generator *g)
{
    size_t count = g->in->index_count;
    g->triangles = kiln_alloc(&g->arena, count / 3, sizeof *g->triangles);
    g->vertices = kiln_alloc(&g->arena, count, sizeof *g->vertices);
    g->opposites = kiln_alloc(&g->arena, count, sizeof *g->opposites);
    g->is_grouped = kiln_alloc_zeroed(&g->arena, count, sizeof *g->is_grouped);
    if (!g->triangles || !g->vertices || !g->opposites || !g->is_grouped || !weld(g)) {
        return false;
    }
    for (uint32_t corner = 0; corner < count; corner += 3) {
        g->triangles[corner / 3] = measure_triangle(g, corner);
    }
    if (!find_neighbours(g)) {
        return false;
    }
    for (uint32_t corner = 0; corner < count; corner++) {
        const triangle *face = &g->triangles[corner / 3];
        if (face->is_degenerate || !face->has_directions || g->is_grouped[corner]) {
            continue;
        }
        if (!collect_group(g, corner)) {
            return false;
        }
        set_group_tangents(g, face->is_mirrored);
    }
    return fill_ungrouped(g);
}

bool kiln_mikktspace(kiln_budget *budget, const kiln_tangent_input *input, float (*tangents)[4])
{
    generator g = {.arena = {.budget = budget}, .in = input, .tangents = tangents};
    bool ok = generate(&g);
    kiln_arena_free(&g.arena);
    return ok;
}
