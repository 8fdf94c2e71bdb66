#include "vector/edges.h"

enum { POSITION_BITS = 21, MAX_FACES_COMPARED = 8, EDGE_COLOR = 0x202020 };

/* Normals within about 8 degrees of each other count as equal. */
static const double SAME_NORMAL = 0.99;

/* A triangle that is adjacent to an edge. All faces of an edge list its ends in the same order,
 * so that nothing depends on the winding. */
typedef struct edge_face {
    uint32_t ends[2];
    kiln_vec3 normal;
    bool faces_eye;
} edge_face;

/* Rounded, because the two sides of a seam often differ in their last digits. */
static uint64_t position_key(const kiln_vector_model *model, size_t vertex)
{
    const double steps = (1 << (POSITION_BITS - 1)) - 1;
    double offset[3];
    kiln_vec3_store(kiln_subtract(kiln_model_position(model, vertex), model->centre), offset);
    uint64_t key = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double fraction = kiln_clamp(offset[axis] / model->outer_radius, -1, 1);
        key = key << POSITION_BITS | (uint64_t)((fraction + 1) * steps + 0.5);
    }
    return key;
}

static uint32_t *weld_positions(kiln_arena *arena, const kiln_vector_model *model)
{
    size_t count = model->vertex_count;
    uint32_t *welded = kiln_alloc(arena, count, sizeof *welded);
    kiln_keyed *sorted = kiln_alloc(arena, count, sizeof *sorted);
    for (size_t v = 0; sorted && v < count; v++) {
        sorted[v] = (kiln_keyed){position_key(model, v), v};
    }
    if (!welded || !sorted || !kiln_sort_keyed(arena, sorted, count)) {
        return NULL;
    }
    for (size_t i = 0, first = 0; i < count; i++) {
        first = sorted[i].key == sorted[first].key ? first : i;
        welded[sorted[i].index] = (uint32_t)sorted[first].index;
    }
    kiln_release(arena, sorted, count * sizeof *sorted);
    return welded;
}

bool kiln_find_edges(kiln_arena *arena, const kiln_vector_model *model, kiln_edges *out)
{
    *out = (kiln_edges){.welded = weld_positions(arena, model)};
    out->sides = kiln_alloc(arena, model->triangles.count, 3 * sizeof *out->sides);
    if (!out->welded || !out->sides) {
        return false;
    }
    for (size_t t = 0; t < model->triangles.count; t++) {
        const uint32_t *vertices = model->triangles.items[t].vertices;
        const uint64_t at[3] = {out->welded[vertices[0]], out->welded[vertices[1]],
                                out->welded[vertices[2]]};
        bool has_area = at[0] != at[1] && at[1] != at[2] && at[2] != at[0];
        for (size_t i = 0; has_area && i < 3; i++) {
            uint64_t from = at[i];
            uint64_t to = at[(i + 1) % 3];
            out->sides[out->side_count++] =
                (kiln_keyed){from < to ? from << 32 | to : to << 32 | from, 3 * t + i};
        }
    }
    return kiln_sort_keyed(arena, out->sides, out->side_count);
}

static edge_face edge_face_of(const kiln_vector_view *view, const kiln_edges *edges, size_t side)
{
    const uint32_t *vertices = view->model->triangles.items[side / 3].vertices;
    uint32_t from = vertices[side % 3];
    uint32_t to = vertices[(side + 1) % 3];
    bool is_forward = edges->welded[from] < edges->welded[to];
    edge_face result = {.ends = {is_forward ? from : to, is_forward ? to : from}};
    const kiln_vec3 *at = view->eye_positions;
    kiln_vec3 normal =
        kiln_triangle_normal(at[result.ends[0]], at[result.ends[1]], at[vertices[(side + 2) % 3]]);
    result.normal = kiln_normalized(normal, (kiln_vec3){0});
    result.faces_eye = kiln_dot(normal, kiln_towards_eye(view->camera, at[from])) > 0;
    return result;
}

static bool share_normals(const kiln_vector_model *model, const edge_face *a, const edge_face *b)
{
    for (size_t i = 0; i < 2; i++) {
        if (kiln_dot(kiln_model_normal(model, a->ends[i]), kiln_model_normal(model, b->ends[i])) <
            SAME_NORMAL) {
            return false;
        }
    }
    return true;
}

/* Whether the faces lie on opposite sides of their edge in the picture, with no crease between. */
static bool continues(const kiln_vector_model *model, const edge_face *a, const edge_face *b,
                      double crease_cosine)
{
    return a->faces_eye != b->faces_eye &&
           (-kiln_dot(a->normal, b->normal) >= crease_cosine || share_normals(model, a, b));
}

static bool is_crease_or_outline(const kiln_vector_view *view, const kiln_edges *edges,
                                 const kiln_keyed *sides, size_t count, double crease_cosine)
{
    if (count > MAX_FACES_COMPARED) {
        return true;
    }
    edge_face faces[MAX_FACES_COMPARED];
    for (size_t i = 0; i < count; i++) {
        faces[i] = edge_face_of(view, edges, sides[i].index);
    }

    /* One pair is enough, so that a wall inside a solid leaves no line on its surface. */
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < i; k++) {
            if (continues(view->model, &faces[i], &faces[k], crease_cosine)) {
                return false;
            }
        }
    }
    return true;
}

bool kiln_stroke_edges(kiln_vector_view *view, const kiln_edges *edges)
{
    const kiln_draw_opts *opts = view->camera->opts;
    double crease_cosine = cos(kiln_radians(opts->crease_angle));
    bool ok = true;
    for (size_t first = 0, count = 0; ok && first < edges->side_count; first += count) {
        const kiln_keyed *sides = edges->sides + first;
        count = 1;
        while (first + count < edges->side_count && sides[count].key == sides->key) {
            count++;
        }
        if (opts->edges == KILN_EDGES_ALL ||
            is_crease_or_outline(view, edges, sides, count, crease_cosine)) {
            const uint32_t *vertices = view->model->triangles.items[sides->index / 3].vertices;
            ok = kiln_add_stroke(view, vertices[sides->index % 3], vertices[(sides->index + 1) % 3],
                                 EDGE_COLOR);
        }
    }
    return ok;
}
