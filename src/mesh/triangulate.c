/* A polygon with n corners and h holes always gives n + 2h - 2 triangles, so that every slice knows
 * its place in the indices beforehand. Where fewer cover it, the rest have no area. */
#include "mesh/tessellate.h"
#include "scene/outlines.h"

static inline kiln_vec3 point_of(const kiln_mesh *mesh, uint32_t vertex)
{
    return kiln_vec3_of_floats(mesh->positions + 3 * (size_t)vertex);
}

static inline uint32_t *put_triangle(uint32_t *out, uint32_t a, uint32_t b, uint32_t c)
{
    out[0] = a;
    out[1] = b;
    out[2] = c;
    return out + 3;
}

static uint32_t *put_fan(uint32_t *out, const uint32_t *ring, size_t size)
{
    for (size_t i = 2; i < size; i++) {
        out = put_triangle(out, ring[0], ring[i - 1], ring[i]);
    }
    return out;
}

/* Whether the two halves on either side of the diagonal from `a` to `c` face in the same direction.
 */
static inline bool splits_well(kiln_vec3 a, kiln_vec3 b, kiln_vec3 c, kiln_vec3 d)
{
    return kiln_dot(kiln_triangle_normal(a, b, c), kiln_triangle_normal(a, c, d)) > 0;
}

/* Only simple polygons are kept, since Autodesk's SDK and Blender drop one that meets itself. A
 * quad starts at the diagonal that was chosen, which is where most readers will cut it. */
static void put_outline(const kiln_mesh *mesh, const uint32_t *ring, size_t size,
                        const uint32_t *triangles)
{
    uint32_t *out = mesh->outlines->rings + (triangles - mesh->indices);
    size_t start = size == 4 && triangles[0] != ring[0];
    out[0] = (uint32_t)size | KILN_RING_START;
    memcpy(out + 1, ring + start, (size - start) * sizeof *ring);
    memcpy(out + 1 + size - start, ring, start * sizeof *ring);
}

static bool repeats_a_vertex(const uint32_t *quad)
{
    return quad[0] == quad[1] || quad[0] == quad[2] || quad[0] == quad[3] || quad[1] == quad[2] ||
           quad[1] == quad[3] || quad[2] == quad[3];
}

static inline uint32_t *put_quad(const kiln_mesh *mesh, const uint32_t *ring, bool prefers_short,
                                 uint32_t *out)
{
    kiln_vec3 a = point_of(mesh, ring[0]);
    kiln_vec3 b = point_of(mesh, ring[1]);
    kiln_vec3 c = point_of(mesh, ring[2]);
    kiln_vec3 d = point_of(mesh, ring[3]);
    bool prefers_second = prefers_short && kiln_length(kiln_subtract(d, b)) <
                                               0.9999 * kiln_length(kiln_subtract(c, a));
    if ((prefers_second || !splits_well(a, b, c, d)) && splits_well(b, c, d, a)) {
        return put_triangle(put_triangle(out, ring[1], ring[2], ring[3]), ring[1], ring[3],
                            ring[0]);
    }
    return put_triangle(put_triangle(out, ring[0], ring[1], ring[2]), ring[0], ring[2], ring[3]);
}

static kiln_vec3 fan_normal(const kiln_mesh *mesh, const uint32_t *ring, size_t corner)
{
    return kiln_triangle_normal(point_of(mesh, ring[0]), point_of(mesh, ring[corner - 1]),
                                point_of(mesh, ring[corner]));
}

/* A fan covers a polygon exactly if all its triangles face in the polygon's direction. */
static bool fan_covers(const kiln_mesh *mesh, const uint32_t *ring, size_t size, kiln_vec3 normal)
{
    for (size_t i = 2; i < size; i++) {
        if (!(kiln_dot(fan_normal(mesh, ring, i), normal) > 0)) {
            return false;
        }
    }
    return true;
}

/* Copies the triangles that have three distinct vertices, and returns the count of their
 * indices; or 0 if they do not fit. */
static size_t put_tessellation(const kiln_tessellator *tess, uint32_t *out, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i + 2 < tess->triangles.count; i += 3) {
        const uint32_t *t = tess->triangles.items + i;
        if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) {
            if (count == room) {
                return 0;
            }
            put_triangle(out + count, t[0], t[1], t[2]);
            count += 3;
        }
    }
    return count;
}

/* The corner that lies between the other two, or 3 if the triangle has an area. */
static size_t collinear_corner(const kiln_mesh *mesh, const uint32_t *triangle)
{
    for (size_t i = 0; i < 3; i++) {
        kiln_vec3 corner = point_of(mesh, triangle[i]);
        kiln_vec3 ahead = kiln_subtract(point_of(mesh, triangle[(i + 1) % 3]), corner);
        kiln_vec3 behind = kiln_subtract(point_of(mesh, triangle[(i + 2) % 3]), corner);
        if (kiln_length(kiln_cross(ahead, behind)) < -1e-7 * kiln_dot(ahead, behind)) {
            return i;
        }
    }
    return 3;
}

/* Splits the neighbour across a degenerate triangle's long edge, which gives both an area. */
static bool flip_long_edge(const kiln_mesh *mesh, uint32_t *degenerate, size_t corner,
                           uint32_t *start, const uint32_t *end)
{
    uint32_t middle = degenerate[corner];
    uint32_t from = degenerate[(corner + 1) % 3];
    uint32_t to = degenerate[(corner + 2) % 3];
    for (uint32_t *other = start; other < end; other += 3) {
        for (size_t i = 0; i < 3; i++) {
            if (other[i] == to && other[(i + 1) % 3] == from &&
                collinear_corner(mesh, other) == 3) {
                uint32_t apex = other[(i + 2) % 3];
                put_triangle(degenerate, middle, from, apex);
                put_triangle(other, to, middle, apex);
                return true;
            }
        }
    }
    return false;
}

/* GLU may join corners that line up, which leaves a triangle with no area and a T-junction. Each
 * repair searches the whole polygon, so their number is limited. */
static void repair_degenerate_triangles(const kiln_mesh *mesh, uint32_t *start, const uint32_t *end)
{
    enum { MAX_SEARCHES = 256 };
    size_t searches = 0;
    for (bool repaired = true; repaired;) {
        repaired = false;
        for (uint32_t *triangle = start; triangle < end && searches < MAX_SEARCHES; triangle += 3) {
            size_t corner = collinear_corner(mesh, triangle);
            searches += corner < 3;
            repaired |= corner < 3 && flip_long_edge(mesh, triangle, corner, start, end);
        }
    }
}

static uint32_t *put_polygon(const kiln_mesh *mesh, kiln_tessellator *tess,
                             const kiln_face_run *polygon, size_t corner_count, kiln_slice *slice,
                             uint32_t *out)
{
    const uint32_t *ring = polygon->corners;
    size_t size = kiln_ring_size(polygon, 0);
    kiln_vec3 normal = {0};
    for (size_t i = 2; i < size; i++) {
        normal = kiln_add(normal, fan_normal(mesh, ring, i));
    }
    normal = kiln_normalized(normal, (kiln_vec3){0});

    uint32_t *end = out + 3 * (corner_count + 2 * (polygon->ring_count - 1) - 2);
    uint32_t *filled = out;
    bool is_simple = kiln_dot(normal, normal) > 0;
    if (is_simple && (polygon->ring_count > 1 || !fan_covers(mesh, ring, size, normal))) {
        slice->failed |= !kiln_tessellate(tess, mesh, polygon, normal);
        filled += put_tessellation(tess, out, (size_t)(end - out));
        slice->self_intersection_count += tess->crossed || (filled == out && tess->triangles.count);
        repair_degenerate_triangles(mesh, out, filled);
        is_simple = polygon->ring_count == 1 && filled == end && !tess->touched && !tess->crossed;
    }
    if (mesh->outlines && is_simple) {
        put_outline(mesh, ring, size, out);
    }
    if (filled == out) {
        filled = put_fan(out, ring, size);
    }
    while (filled < end) {
        *filled++ = ring[0];
    }
    return end;
}

static void put_polylines(const kiln_slice *slice, uint32_t *out)
{
    const uint32_t *line = slice->vertices;
    for (size_t ring = 0; ring < slice->run.ring_count; ring++) {
        uint32_t size = kiln_ring_size(&slice->run, ring);
        for (uint32_t i = 1; i < size; i++) {
            *out++ = line[i - 1];
            *out++ = line[i];
        }
        line += size;
    }
}

void kiln_triangulate_slice(const kiln_mesh_desc *desc, const kiln_mesh *mesh, kiln_budget *budget,
                            kiln_slice *slice)
{
    uint32_t *out = mesh->indices + slice->first_index;
    if (slice->part->topology == KILN_LINES) {
        put_polylines(slice, out);
        return;
    }
    const kiln_face_run *run = &slice->run;
    const uint32_t *vertices = slice->vertices;
    kiln_tessellator tess = {.arena = {.budget = budget}};
    for (size_t ring = 0; ring < run->ring_count;) {
        size_t first = ring;
        size_t corner_count = kiln_ring_size(run, ring++);
        for (; kiln_ring_is_hole(run, ring); ring++) {
            corner_count += kiln_ring_size(run, ring);
        }
        if (corner_count == 3) {
            out = put_fan(out, vertices, 3);
        } else if (corner_count == 4) {
            out = put_quad(mesh, vertices, desc->splits_shorter_diagonal, out);
            if (mesh->outlines && !repeats_a_vertex(vertices)) {
                put_outline(mesh, vertices, 4, out - 6);
            }
        } else {
            kiln_face_run polygon = {vertices, run->sizes ? run->sizes + first : NULL,
                                     run->ring_size, ring - first, run->shading};
            out = put_polygon(mesh, &tess, &polygon, corner_count, slice, out);
        }
        vertices += corner_count;
    }
    kiln_tessellator_free(&tess);
}
