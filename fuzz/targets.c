#include "command_parsers.h"
#include "small_parsers.h"
#include "trial.h"

static const trial_target TARGETS[] = {
    {"obj", "a.obj", KILN_FORMAT_OBJ, NULL},
    {"collada", "a.dae", KILN_FORMAT_COLLADA, NULL},
    {"fbx-binary", "a.fbx", KILN_FORMAT_FBX, NULL},
    {"fbx-ascii", "a.fbx", KILN_FORMAT_FBX, NULL},
    {"md5", "a.md5mesh", KILN_FORMAT_MD5, NULL},
    {"gltf", "a.gltf", KILN_FORMAT_GLTF, NULL},
    {"overkill", "assets/scenes/a.yml", KILN_FORMAT_OVERKILL, NULL},
    {"scene", "a.yaml", KILN_FORMAT_SCENE, NULL},
    {"bvh", "a.bvh", KILN_FORMAT_BVH, NULL},
    {"stl", "a.stl", KILN_FORMAT_STL, NULL},
    {"ply", "a.ply", KILN_FORMAT_PLY, NULL},
    {"usda", "a.usda", KILN_FORMAT_USDA, NULL},
    {"usdc", "a.usdc", KILN_FORMAT_USDC, NULL},
    {"shader", .parse = try_shader},
    {"image", .parse = try_image},
    {"obj2jgr", .parse = try_command_parsers},
};

const trial_target *trial_target_at(size_t index)
{
    return index < KILN_COUNT_OF(TARGETS) ? &TARGETS[index] : NULL;
}

const trial_target *find_trial_target(const char *name)
{
    for (size_t i = 0; i < KILN_COUNT_OF(TARGETS); i++) {
        if (strcmp(TARGETS[i].name, name) == 0) {
            return &TARGETS[i];
        }
    }
    return NULL;
}
