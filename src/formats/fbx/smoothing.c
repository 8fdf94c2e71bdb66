/* Normals from a smoothing layer, for a mesh that has none of its own. Faces have groups as bits,
 * or edges have flags. Corners on either side of a smooth edge are joined, and share a normal. */
#include "formats/fbx/geometry.h"

enum { SIZE_PER_CORNER = 64 }; /* for kiln_fbx_charge() */

typedef struct smoother {
    kiln_arena arena;
    const fbx_geometry *geometry;
    uint32_t *next;   /* corner of the same face */
    uint32_t *faces;  /* by corner */
    uint32_t *joined; /* union-find parents, by corner */
    kiln_table edges; /* pair of positions -> the first corner of that edge */
    bool *is_smooth;  /* by such a corner; NULL if faces have groups */
    fbx_array flags;
} smoother;

static uint32_t find_root(uint32_t *joined, uint32_t corner)
{
    while (joined[corner] != corner) {
        corner = joined[corner] = joined[joined[corner]];
    }
    return corner;
}

static uint32_t *edge_at(smoother *s, uint32_t corner)
{
    uint32_t a = kiln_fbx_position_of(s->geometry, corner);
    uint32_t b = kiln_fbx_position_of(s->geometry, s->next[corner]);
    const uint32_t key[] = {a < b ? a : b, a < b ? b : a};
    uint32_t *first = kiln_table_at_copy(&s->arena, &s->edges, KILN_KEY_OF(key));
    if (first && *first == KILN_NONE) {
        *first = corner;
    }
    return first;
}

static bool link_corners(smoother *s)
{
    size_t count = s->geometry->corner_count;
    s->next = kiln_alloc(&s->arena, count, 3 * sizeof *s->next);
    if (!s->next || count >= KILN_NONE) {
        return false;
    }
    s->faces = s->next + count;
    s->joined = s->faces + count;
    for (uint32_t face = 0, corner = 0; face < s->geometry->sizes.count; face++) {
        uint32_t size = s->geometry->sizes.items[face];
        for (uint32_t i = 0; i < size; i++, corner++) {
            s->next[corner] = i + 1 < size ? corner + 1 : corner - i;
            s->faces[corner] = face;
            s->joined[corner] = corner;
        }
    }
    return true;
}

static bool mark_smooth_edges(smoother *s, fbx_array edges)
{
    s->is_smooth = kiln_alloc_zeroed(&s->arena, s->geometry->corner_count, sizeof *s->is_smooth);
    for (size_t i = 0; s->is_smooth && i < edges.count && i < s->flags.count; i++) {
        uint32_t corner = ((const uint32_t *)edges.values)[i];
        const uint32_t *first = corner < s->geometry->corner_count ? edge_at(s, corner) : &corner;
        if (!first) {
            return false;
        }
        if (*first < s->geometry->corner_count) {
            s->is_smooth[*first] = ((const uint32_t *)s->flags.values)[i] != 0;
        }
    }
    return s->is_smooth != NULL;
}

static uint32_t groups_of(const smoother *s, uint32_t corner)
{
    return ((const uint32_t *)
                s->flags.values)[s->faces[corner] < s->flags.count ? s->faces[corner] : 0];
}

static bool join_corners(smoother *s)
{
    for (uint32_t corner = 0; corner < s->geometry->corner_count; corner++) {
        const uint32_t *first = edge_at(s, corner);
        if (!first) {
            return false;
        }
        if (s->is_smooth ? s->is_smooth[*first]
                         : (groups_of(s, corner) & groups_of(s, *first)) != 0) {
            bool same_direction = kiln_fbx_position_of(s->geometry, corner) ==
                                  kiln_fbx_position_of(s->geometry, *first);
            s->joined[find_root(s->joined, corner)] =
                find_root(s->joined, same_direction ? *first : s->next[*first]);
            s->joined[find_root(s->joined, s->next[corner])] =
                find_root(s->joined, same_direction ? s->next[*first] : *first);
        }
    }
    return true;
}

static kiln_vec3 point_at(const smoother *s, uint32_t corner)
{
    return kiln_vec3_of_floats(s->geometry->positions +
                               3 * (size_t)kiln_fbx_position_of(s->geometry, corner));
}

/* Adds a face's normal to its corners, weighted by the angle at each. */
static void add_face(const smoother *s, uint32_t first, uint32_t size, float *normals)
{
    const kiln_vec3 none = {0};
    kiln_vec3 face = none;
    for (uint32_t i = 2; i < size; i++) {
        face = kiln_add(face, kiln_triangle_normal(point_at(s, first), point_at(s, first + i - 1),
                                                   point_at(s, first + i)));
    }
    face = kiln_normalized(face, none);
    for (uint32_t before = first; before < first + size; before++) {
        uint32_t corner = s->next[before];
        kiln_vec3 back =
            kiln_normalized(kiln_subtract(point_at(s, before), point_at(s, corner)), none);
        kiln_vec3 ahead =
            kiln_normalized(kiln_subtract(point_at(s, s->next[corner]), point_at(s, corner)), none);
        double angle = acos(kiln_clamp(kiln_dot(back, ahead), -1, 0.9999));
        float *sum = normals + 3 * (size_t)find_root(s->joined, corner);
        kiln_vec3_store_floats(kiln_add(kiln_vec3_of_floats(sum), kiln_scaled(face, angle)), sum);
    }
}

static void compute_normals(const smoother *s, float *normals)
{
    const fbx_geometry *geometry = s->geometry;
    for (uint32_t face = 0, first = 0; face < geometry->sizes.count;
         first += geometry->sizes.items[face++]) {
        add_face(s, first, geometry->sizes.items[face], normals);
    }
    for (uint32_t corner = 0; corner < geometry->corner_count; corner++) {
        float *sum = normals + 3 * (size_t)corner;
        kiln_vec3_store_floats(kiln_normalized(kiln_vec3_of_floats(sum), (kiln_vec3){0, 1, 0}),
                               sum);
    }
    for (uint32_t corner = 0; corner < geometry->corner_count; corner++) {
        memmove(normals + 3 * (size_t)corner, normals + 3 * (size_t)find_root(s->joined, corner),
                3 * sizeof *normals);
    }
}

bool kiln_fbx_smooth(fbx_reader *fbx, const fbx_geometry *geometry, const float **normals)
{
    const fbx_record *mesh = geometry->object->record;
    const fbx_record *layer = kiln_fbx_child(mesh, "LayerElementSmoothing");
    bool is_by_edge =
        kiln_span_is(kiln_fbx_text(&fbx->tree, layer, "MappingInformationType"), "ByEdge");
    smoother s = {.arena = {.budget = fbx->scratch->budget}, .geometry = geometry};
    fbx_array edges;
    if (!kiln_fbx_array(&fbx->tree, layer, "Smoothing", FBX_INTEGERS, &s.flags) ||
        !kiln_fbx_array(&fbx->tree, is_by_edge ? mesh : NULL, "Edges", FBX_INTEGERS, &edges)) {
        return false;
    }
    if (!s.flags.count) {
        return true;
    }
    if (!kiln_fbx_charge(fbx, "the meshes", (uint64_t)geometry->corner_count * SIZE_PER_CORNER)) {
        return false;
    }
    float *computed = kiln_alloc_zeroed(fbx->scratch, geometry->corner_count, 3 * sizeof *computed);
    bool ok = computed && link_corners(&s) && (!is_by_edge || mark_smooth_edges(&s, edges)) &&
              join_corners(&s);
    if (ok) {
        compute_normals(&s, computed);
        *normals = computed;
    }
    kiln_arena_free(&s.arena);
    return ok;
}
