/* Making a scene, or adding to a loaded one.
 *
 * Each kiln_add function appends an element with default values, for the caller to edit, and
 * returns its index, or KILN_NONE when memory or a limit runs out. Adding may move the array that
 * it adds to, so keep indices rather than pointers. Names and data are copied; a NULL name is "".
 */
#ifndef MESHKILN_BUILD_H
#define MESHKILN_BUILD_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An empty scene in metres, Y up, or NULL without memory. `limits` may be NULL. */
KILN_API kiln_scene *kiln_scene_create(const kiln_limits *limits);

/* Zeroed memory that lives as long as the scene, for streams that the caller adds; or NULL. */
KILN_API void *kiln_scene_alloc(kiln_scene *scene, size_t count, size_t size);

KILN_API uint32_t kiln_add_node(kiln_scene *scene, const char *name, uint32_t parent);
KILN_API uint32_t kiln_add_material(kiln_scene *scene, const char *name);
KILN_API uint32_t kiln_add_camera(kiln_scene *scene, const char *name);
KILN_API uint32_t kiln_add_light(kiln_scene *scene, const char *name);
KILN_API uint32_t kiln_add_clip(kiln_scene *scene, const char *name);

/* The skin's inverse bind matrices start as identities; the caller fills in its joints. */
KILN_API uint32_t kiln_add_skin(kiln_scene *scene, const char *name, uint32_t joint_count);

/* Copies `track` and its keys into a clip. For morph weights, give the node its mesh first. */
KILN_API uint32_t kiln_add_track(kiln_scene *scene, uint32_t clip, const kiln_track *track);

/* Takes the bytes of a file in one of kiln_image_format. Anything else becomes KILN_IMAGE_MISSING.
 */
KILN_API uint32_t kiln_add_image(kiln_scene *scene, const char *name, const void *data,
                                 size_t size);

/* Counter-clockwise faces, which may be concave. Only positions and indices are required. */
typedef struct kiln_polygons {
    const char *name;
    const float *positions; /* these streams are laid out as in kiln_mesh */
    const float *normals;
    const float *uvs;
    const float *colors;
    const uint16_t *joints;
    const float *weights;       /* in any order and scale; each vertex needs one above 0 */
    const uint32_t *face_sizes; /* corners of each face, at least 3; NULL: all triangles */
    const uint32_t *indices;    /* one per corner, face after face */
    uint32_t vertex_count;
    uint32_t influence_count;
    uint32_t face_count;
    bool smooth; /* without `normals`, compute smooth ones */
} kiln_polygons;

/* Triangulates the faces into a mesh of one primitive, whose material may be KILN_NONE. Vertices
 * that no face uses are left out. Returns KILN_NONE and fills `err` on failure. */
KILN_API uint32_t kiln_add_mesh(kiln_scene *scene, const kiln_polygons *polygons, uint32_t material,
                                kiln_error *err);

/* Gives normals to the meshes that have triangles but no normals. Faces that meet at less than 50
 * degrees are shaded smoothly. Vertices are split at sharper edges, and renumbered. After a failure
 * the scene is still valid, but may be partly edited. */
KILN_API bool kiln_compute_normals(kiln_scene *scene, kiln_error *err);

/* Likewise gives MikkTSpace tangents to the meshes that have normals and UVs but no tangents. */
KILN_API bool kiln_compute_tangents(kiln_scene *scene, kiln_error *err);

typedef enum kiln_shape_kind {
    KILN_CUBE,
    KILN_SPHERE,
    KILN_CYLINDER,
    KILN_CONE,
    KILN_TORUS,
    KILN_PLANE
} kiln_shape_kind;

/* "cube", "sphere" and so on; NULL past the last shape. */
KILN_API const char *kiln_shape_name(kiln_shape_kind shape);

/* Returns a scene of one grey mesh with normals and UVs, centred on the origin with +Y up. Release
 * it with kiln_scene_free(). `size` is the width, from 1e-9 to 1e9 metres. `segments`, at most
 * 1,024, go around a round shape, which needs 3, or along the edge of a flat one; 0 gives 32 or 1.
 * On failure returns NULL and fills `err`. */
KILN_API kiln_scene *kiln_make_shape(kiln_shape_kind shape, double size, uint32_t segments,
                                     kiln_error *err);

#ifdef __cplusplus
}
#endif

#endif
