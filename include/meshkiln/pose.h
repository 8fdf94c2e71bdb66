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
} kiln_pose;

/* The rest pose, or NULL without memory. */
KILN_API kiln_pose *kiln_pose_create(const kiln_scene *scene);
KILN_API void kiln_pose_free(kiln_pose *pose);

/* Takes the pose of a clip at any time; its first and last keys hold outside it. What the clip
 * does not move returns to rest, so KILN_NONE gives the rest pose. */
KILN_API void kiln_pose_sample(kiln_pose *pose, uint32_t clip, double seconds);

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
