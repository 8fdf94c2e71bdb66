/* How many bits positions, and each node's rotation keys, get. An error in a finger moves less than
 * one in the hips, so a joint loses a bit for each halving of the part of the skin that it rotates.
 */
#include "formats/gltf/writer.h"
#include "scene/influences.h"

#include <float.h>
#include <math.h>

enum { FULL_BITS = 16, TOP_JOINT_BITS = 12, MIN_BITS = 9 };

/* The AABB of the vertices that a node moves, by itself or through the nodes below it. */
typedef struct joint_bounds {
    float low[3];
    float high[3];
    double skeleton_size; /* the size of the bounds of its whole skeleton */
    bool is_joint;        /* of a vertex */
    bool has_attachment;  /* a camera, a light or a rigid mesh */
} joint_bounds;

static void include(joint_bounds *box, const float low[3], const float high[3])
{
    for (size_t k = 0; k < 3; k++) {
        box->low[k] = fminf(box->low[k], low[k]);
        box->high[k] = fmaxf(box->high[k], high[k]);
    }
}

static double size_of(const joint_bounds *box)
{
    double size = 0;
    for (size_t k = 0; k < 3; k++) {
        size = fmax(size, (double)box->high[k] - box->low[k]);
    }
    return size;
}

static joint_bounds *empty_bounds(gltf_writer *gltf, size_t count)
{
    joint_bounds *bounds = kiln_gltf_alloc(gltf, count, sizeof *bounds);
    for (size_t i = 0; bounds && i < count; i++) {
        bounds[i] = (joint_bounds){.low = {FLT_MAX, FLT_MAX, FLT_MAX},
                                   .high = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    }
    return bounds;
}

/* What each joint of a mesh moves. It is found once, however many nodes show the mesh. */
typedef struct mesh_bounds {
    joint_bounds *joints;
    uint32_t count;
} mesh_bounds;

static mesh_bounds measure_mesh(gltf_writer *gltf, const kiln_mesh *mesh)
{
    uint32_t count = kiln_joints_used(mesh);
    joint_bounds *joints = empty_bounds(gltf, count);
    for (size_t i = 0; joints && i < (size_t)mesh->vertex_count * mesh->influence_count; i++) {
        if (mesh->weights[i] > 0) {
            const float *position = mesh->positions + 3 * (i / mesh->influence_count);
            include(&joints[mesh->joints[i]], position, position);
            joints[mesh->joints[i]].is_joint = true;
        }
    }
    return (mesh_bounds){joints, joints ? count : 0};
}

static void find_bounds(gltf_writer *gltf, mesh_bounds *meshes, joint_bounds *bounds)
{
    const kiln_scene *scene = gltf->scene;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        meshes[i] = measure_mesh(gltf, &scene->meshes[i]);
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        for (uint32_t k = 0; node->skin != KILN_NONE && k < meshes[node->mesh].count; k++) {
            const joint_bounds *moved = &meshes[node->mesh].joints[k];
            joint_bounds *joint = &bounds[scene->skins[node->skin].joints[k]];
            include(joint, moved->low, moved->high);
            joint->is_joint |= moved->is_joint;
        }
        bounds[i].has_attachment = node->camera != KILN_NONE || node->light != KILN_NONE ||
                                   (node->mesh != KILN_NONE && node->skin == KILN_NONE);
    }
    for (uint32_t i = scene->node_count; i-- > 0;) {
        if (scene->nodes[i].parent != KILN_NONE) {
            joint_bounds *parent = &bounds[scene->nodes[i].parent];
            include(parent, bounds[i].low, bounds[i].high);
            parent->has_attachment |= bounds[i].has_attachment;
        }
    }
}

static double vertex_count_of(const kiln_scene *scene)
{
    double count = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        count += scene->meshes[i].vertex_count;
    }
    return count;
}

static double rough_file_size(const kiln_scene *scene)
{
    enum { BYTES_PER_VERTEX = 10 };
    double size = vertex_count_of(scene) * BYTES_PER_VERTEX;
    for (uint32_t i = 0; i < scene->image_count; i++) {
        size += (double)scene->images[i].size;
    }
    return size;
}

int kiln_gltf_spare_position_bits(const kiln_scene *scene)
{
    double cost_per_bit = 1 + vertex_count_of(scene) * 3 / 8;
    return (int)fmin(0.005 * rough_file_size(scene) / cost_per_bit, 2);
}

/* For the web, keys get more bits while those cost under 2% of the file. */
static int spare_bits(const gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    double cost_per_bit = 1;
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const kiln_clip *clip = &scene->clips[c];
        for (uint32_t i = 0; i < clip->track_count; i++) {
            cost_per_bit +=
                clip->tracks[i].property == KILN_ROTATION ? clip->tracks[i].key_count * 3.0 / 8 : 0;
        }
    }
    return (int)fmin(0.02 * rough_file_size(scene) / cost_per_bit, FULL_BITS - MIN_BITS);
}

uint8_t *kiln_gltf_choose_rotation_bits(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    joint_bounds *bounds = empty_bounds(gltf, scene->node_count);
    mesh_bounds *meshes = kiln_gltf_alloc(gltf, scene->mesh_count, sizeof *meshes);
    uint8_t *bits = kiln_gltf_alloc(gltf, scene->node_count, sizeof *bits);
    if (!bounds || !meshes || !bits) {
        return NULL;
    }
    find_bounds(gltf, meshes, bounds);
    int spare = gltf->is_for_web ? spare_bits(gltf) : 0;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        joint_bounds *own = &bounds[i];
        uint32_t parent = scene->nodes[i].parent;
        double size = size_of(own);
        own->skeleton_size = parent == KILN_NONE ? 0 : bounds[parent].skeleton_size;
        own->skeleton_size = own->skeleton_size == 0 && own->is_joint ? size : own->skeleton_size;
        bits[i] = FULL_BITS;
        if (own->skeleton_size > 0 && size > 0 && !own->has_attachment) {
            bits[i] = TOP_JOINT_BITS;
            while (bits[i] > MIN_BITS &&
                   ldexp(size, TOP_JOINT_BITS + 1 - bits[i]) <= own->skeleton_size) {
                bits[i]--;
            }
            bits[i] = (uint8_t)(bits[i] + spare < FULL_BITS ? bits[i] + spare : FULL_BITS);
        }
    }
    return bits;
}
