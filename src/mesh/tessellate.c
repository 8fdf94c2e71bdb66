#include "mesh/tessellate.h"

#include "mesh/sweep.h"

#include <GL/glu.h>

/* GLU copes with any outline, but takes quadratic time, so large ones try our own sweep first. */
enum { MIN_SWEPT_CORNERS = 512 };

typedef void (*glu_callback)(void);

static void take_vertex(void *vertex, void *user)
{
    kiln_tessellator *tess = user;
    tess->failed |= !KILN_APPEND(&tess->arena, &tess->triangles, *(const uint32_t *)vertex);
}

/* GLU asks for a new vertex where corners coincide, and then gives two; or where edges cross, and
 * gives their four ends. The nearest is used, since no vertex can be added to the mesh any more. */
static void choose_vertex(const GLdouble point[3], void *ends[4], const GLfloat weights[4],
                          void **out, void *user)
{
    (void)point;
    size_t nearest = 0;
    for (size_t i = 1; i < 4; i++) {
        nearest = ends[i] && weights[i] > weights[nearest] ? i : nearest;
    }
    *out = ends[nearest];
    kiln_tessellator *tess = user;
    tess->touched = true;
    tess->crossed |= ends[2] && weights[nearest] < 0.499F;
}

/* Asking for edge flags makes GLU give separate triangles, never strips or fans. */
static void ignore_edge_flag(GLboolean flag)
{
    (void)flag;
}

static void record_error(GLenum error, void *user)
{
    kiln_tessellator *tess = user;
    *(error == GLU_OUT_OF_MEMORY ? &tess->failed : &tess->crossed) = true;
}

static bool start_glu(kiln_tessellator *tess)
{
    tess->glu = gluNewTess();
    if (!tess->glu) {
        return false;
    }
    gluTessCallback(tess->glu, GLU_TESS_VERTEX_DATA, (glu_callback)take_vertex);
    gluTessCallback(tess->glu, GLU_TESS_COMBINE_DATA, (glu_callback)choose_vertex);
    gluTessCallback(tess->glu, GLU_TESS_EDGE_FLAG, (glu_callback)ignore_edge_flag);
    gluTessCallback(tess->glu, GLU_TESS_ERROR_DATA, (glu_callback)record_error);
    gluTessNormal(tess->glu, 0, 0, 1);
    return true;
}

/* GLU would drop one axis to project the polygon, which folds a non-planar one more often than
 * projecting it onto its own plane does. */
static bool project(kiln_tessellator *tess, const kiln_mesh *mesh, const uint32_t *vertices,
                    size_t count, kiln_vec3 normal)
{
    kiln_vec3 right = kiln_perpendicular(normal);
    kiln_vec3 up = kiln_cross(normal, right);
    tess->points.count = 0;
    if (!KILN_RESERVE(&tess->arena, &tess->points, count)) {
        return false;
    }
    tess->points.count = count;
    for (size_t i = 0; i < count; i++) {
        kiln_vec3 point = kiln_vec3_of_floats(mesh->positions + 3 * (size_t)vertices[i]);
        tess->points.items[i] = (kiln_vec3){kiln_dot(point, right), kiln_dot(point, up), 0};
    }
    return true;
}

static bool straddles(const kiln_vec3 *line, const kiln_vec3 *edge)
{
    return kiln_triangle_normal(line[0], line[1], edge[0]).z *
               kiln_triangle_normal(line[0], line[1], edge[1]).z <
           0;
}

/* GLU's time grows with the number of crossings, and random corners give millions. A sample of
 * edge pairs, linear in the corner count, finds such a polygon. */
static bool has_many_crossings(const kiln_vec3 *points, size_t count)
{
    enum { MIN_CHECKED_CORNERS = 64, PAIRS_PER_CORNER = 16, MAX_CROSSINGS = 32 };
    size_t crossings = 0;
    uint64_t random = count;
    for (size_t i = 0; count >= MIN_CHECKED_CORNERS && i < count * PAIRS_PER_CORNER; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        const kiln_vec3 *a = points + i % (count - 1);
        const kiln_vec3 *b = points + (random >> 32) % (count - 1);
        crossings += straddles(a, b) && straddles(b, a);
    }
    return crossings > MAX_CROSSINGS;
}

/* For each corner at which the outline reverses in x, GLU may walk over all the others. */
static bool has_many_reversals(const kiln_vec3 *points, size_t count)
{
    const double max_steps = 1e8;
    size_t reversals = 0;
    for (size_t i = 2; i < count; i++) {
        reversals += (points[i].x > points[i - 1].x) != (points[i - 1].x > points[i - 2].x);
    }
    return (double)reversals * (double)count > max_steps;
}

bool kiln_tessellate(kiln_tessellator *tess, const kiln_mesh *mesh, const kiln_face_run *polygon,
                     kiln_vec3 normal)
{
    size_t count = 0;
    for (size_t ring = 0; ring < polygon->ring_count; ring++) {
        count += kiln_ring_size(polygon, ring);
    }
    tess->triangles.count = 0;
    tess->crossed = tess->touched = false;
    if (!project(tess, mesh, polygon->corners, count, normal) ||
        (count >= MIN_SWEPT_CORNERS && !kiln_sweep_polygon(tess, polygon))) {
        return false;
    }
    if (tess->triangles.count) {
        return true;
    }
    tess->crossed = has_many_crossings(tess->points.items, kiln_ring_size(polygon, 0)) ||
                    has_many_reversals(tess->points.items, count);
    if (tess->crossed || (!tess->glu && !start_glu(tess))) {
        return tess->crossed;
    }
    gluTessBeginPolygon(tess->glu, tess);
    for (size_t ring = 0, corner = 0; ring < polygon->ring_count; ring++) {
        gluTessBeginContour(tess->glu);
        for (uint32_t i = kiln_ring_size(polygon, ring); i; i--, corner++) {
            double point[3];
            kiln_vec3_store(tess->points.items[corner], point);
            gluTessVertex(tess->glu, point, (void *)&polygon->corners[corner]);
        }
        gluTessEndContour(tess->glu);
    }
    gluTessEndPolygon(tess->glu);
    return !tess->failed;
}

void kiln_tessellator_free(kiln_tessellator *tess)
{
    if (tess->glu) {
        gluDeleteTess(tess->glu);
    }
    kiln_arena_free(&tess->arena);
}
