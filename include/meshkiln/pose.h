/* Playing clips and skinning on the CPU, with glTF's rules. */
#ifndef MESHKILN_POSE_H
#define MESHKILN_POSE_H

#include <meshkiln/scene.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each array has one entry per node. The scene must be valid, outlive the pose, and gain no
 * elements meanwhile. */
typedef struct kiln_pose {
    const kiln_scene *scene;
    kiln_transform *local;
    kiln_matrix *world;
    float **morph_weights; /* one per morph of the node's mesh; NULL if it has none */

    /* The scene's elements as pointer tracks have set them, with one entry per element. */
    const kiln_material *materials;
    const kiln_camera *cameras;
    const kiln_light *lights;
    const bool *hidden; /* by node, which includes everything below a hidden one */
} kiln_pose;

/* The rest pose, or NULL without memory. */
KILN_API kiln_pose *kiln_pose_create(const kiln_scene *scene);
KILN_API void kiln_pose_free(kiln_pose *pose);

/* Takes the pose of a clip at any time; its first and last keys hold outside it. What the clip
 * does not move returns to rest, so KILN_NONE gives the rest pose. */
KILN_API void kiln_pose_sample(kiln_pose *pose, uint32_t clip, double seconds);

/* Mixes `other`, a pose of the same scene, into the transforms and morph weights of `pose`, and
 * updates it. A `weight` of 0 keeps `pose`, and 1 gives `other`. `mask` may be NULL, and otherwise
 * has a factor from 0 to 1 for each node's weight. Returns false if the scenes differ. */
KILN_API bool kiln_pose_blend(kiln_pose *pose, const kiln_pose *other, double weight,
                              const float *mask);

/* Sets the entries of `mask` for a node and everything below it, such as the upper body. */
KILN_API void kiln_fill_mask(const kiln_scene *scene, uint32_t node, float value, float *mask);

/* Recomputes `world` after the caller has edited `local`. */
KILN_API void kiln_pose_update(kiln_pose *pose);

/* Writes the world-space vertices of a node's mesh, morphed and skinned: 3 * vertex_count floats
 * to each array. `normals` may be NULL, and is left alone if the mesh has none. Returns false if
 * the node has no mesh, or without memory. */
KILN_API bool kiln_pose_vertices(const kiln_pose *pose, uint32_t node, float *positions,
                                 float *normals);

/* The box around the vertices of all meshes that are not hidden. Returns false if there are none,
 * or without memory. */
KILN_API bool kiln_pose_bounds(const kiln_pose *pose, double min[3], double max[3]);

#ifdef __cplusplus
}
#endif

#endif
