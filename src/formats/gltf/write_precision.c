/* How many bits each node's rotation keys get. An error in a finger moves less than one in the
 * hips, so a joint loses a bit for each halving of the part of the skin that it turns. */
#include "formats/gltf/writer.h"
#include "scene/influences.h"

#include <float.h>
#include <math.h>

enum { FULL_BITS = 16, TOP_JOINT_BITS = 12, FEWEST_BITS = 9 };

/* The vertices that a node moves, by itself or through the nodes below it. */
typedef struct reach {
    float low[3];
    float high[3];
    double whole;  /* the size of its skeleton's reach */
    bool is_joint; /* of a vertex */
    bool carries;  /* a camera, a light or a rigid mesh */
} reach;

static void include(reach *box, const float low[3], const float high[3])
{
    for (size_t k = 0; k < 3; k++) {
        box->low[k] = fminf(box->low[k], low[k]);
        box->high[k] = fmaxf(box->high[k], high[k]);
    }
}

static double size_of(const reach *box)
{
    double size = 0;
    for (size_t k = 0; k < 3; k++) {
        size = fmax(size, (double)box->high[k] - box->low[k]);
    }
    return size;
}

static reach *empty_reaches(gltf_writer *gltf, size_t count)
{
    reach *reaches = kiln_gltf_alloc(gltf, count, sizeof *reaches);
    for (size_t i = 0; reaches && i < count; i++) {
        reaches[i] =
            (reach){.low = {FLT_MAX, FLT_MAX, FLT_MAX}, .high = {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
    }
    return reaches;
}

/* What each joint of a mesh moves. It is found once, however many nodes show the mesh. */
typedef struct mesh_reach {
    reach *joints;
    uint32_t count;
} mesh_reach;

static mesh_reach measure_mesh(gltf_writer *gltf, const kiln_mesh *mesh)
{
    uint32_t count = kiln_joints_used(mesh);
    reach *joints = empty_reaches(gltf, count);
    for (size_t i = 0; joints && i < (size_t)mesh->vertex_count * mesh->influence_count; i++) {
        if (mesh->weights[i] > 0) {
            const float *position = mesh->positions + 3 * (i / mesh->influence_count);
            include(&joints[mesh->joints[i]], position, position);
            joints[mesh->joints[i]].is_joint = true;
        }
    }
    return (mesh_reach){joints, joints ? count : 0};
}

static void find_reaches(gltf_writer *gltf, mesh_reach *meshes, reach *reaches)
{
    const kiln_scene *scene = gltf->scene;
    for (uint32_t i = 0; i < scene->mesh_count; i++) {
        meshes[i] = measure_mesh(gltf, &scene->meshes[i]);
    }
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        for (uint32_t k = 0; node->skin != KILN_NONE && k < meshes[node->mesh].count; k++) {
            const reach *moved = &meshes[node->mesh].joints[k];
            reach *joint = &reaches[scene->skins[node->skin].joints[k]];
            include(joint, moved->low, moved->high);
            joint->is_joint |= moved->is_joint;
        }
        reaches[i].carries = node->camera != KILN_NONE || node->light != KILN_NONE ||
                             (node->mesh != KILN_NONE && node->skin == KILN_NONE);
    }
    for (uint32_t i = scene->node_count; i-- > 0;) {
        if (scene->nodes[i].parent != KILN_NONE) {
            reach *parent = &reaches[scene->nodes[i].parent];
            include(parent, reaches[i].low, reaches[i].high);
            parent->carries |= reaches[i].carries;
        }
    }
}

uint8_t *kiln_gltf_choose_rotation_bits(gltf_writer *gltf)
{
    const kiln_scene *scene = gltf->scene;
    reach *reaches = empty_reaches(gltf, scene->node_count);
    mesh_reach *meshes = kiln_gltf_alloc(gltf, scene->mesh_count, sizeof *meshes);
    uint8_t *bits = kiln_gltf_alloc(gltf, scene->node_count, sizeof *bits);
    if (!reaches || !meshes || !bits) {
        return NULL;
    }
    find_reaches(gltf, meshes, reaches);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        reach *own = &reaches[i];
        uint32_t parent = scene->nodes[i].parent;
        double size = size_of(own);
        own->whole = parent == KILN_NONE ? 0 : reaches[parent].whole;
        own->whole = own->whole == 0 && own->is_joint ? size : own->whole;
        bits[i] = FULL_BITS;
        if (own->whole > 0 && size > 0 && !own->carries) {
            bits[i] = TOP_JOINT_BITS;
            while (bits[i] > FEWEST_BITS &&
                   ldexp(size, TOP_JOINT_BITS + 1 - bits[i]) <= own->whole) {
                bits[i]--;
            }
        }
    }
    return bits;
}
