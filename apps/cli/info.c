#include "info.h"

#include "commands.h"
#include "common/job.h"
#include "scene/store.h"

const char *const axis_names[] = {"", "+X", "+Y", "+Z", "-X", "-Y", "-Z"};
const char *const map_names[] = {"base_color", "opacity",   "metallic", "roughness", "normal",
                                 "bump",       "occlusion", "emissive", "specular"};
const char *const element_names[] = {"triangles", "lines", "points"};

static void count_elements(scene_facts *facts)
{
    const kiln_scene *scene = facts->scene;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        facts->by_mesh[m].vertices = mesh->vertex_count;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            kiln_topology topology = mesh->primitives[i].topology;
            facts->by_mesh[m].elements[topology] +=
                mesh->primitives[i].index_count / kiln_corners_per_element(topology);
        }
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        uint32_t mesh = scene->nodes[n].mesh;
        facts->placed.vertices += mesh == KILN_NONE ? 0 : facts->by_mesh[mesh].vertices;
        for (size_t i = 0; mesh != KILN_NONE && i <= KILN_POINTS; i++) {
            facts->placed.elements[i] += facts->by_mesh[mesh].elements[i];
        }
    }
}

static bool gather_facts(scene_facts *facts)
{
    const kiln_scene *scene = facts->scene;
    kiln_pose *pose = kiln_pose_create(scene);
    facts->by_mesh = kiln_alloc_zeroed(facts->arena, scene->mesh_count, sizeof *facts->by_mesh);
    facts->is_joint = kiln_alloc_zeroed(facts->arena, scene->node_count, sizeof *facts->is_joint);
    bool ok = pose && facts->by_mesh && facts->is_joint;
    if (ok) {
        facts->has_bounds = kiln_pose_bounds(pose, facts->min, facts->max);
        count_elements(facts);
    }
    for (uint32_t s = 0; ok && s < scene->skin_count; s++) {
        for (uint32_t i = 0; i < scene->skins[s].joint_count; i++) {
            facts->joint_count += !facts->is_joint[scene->skins[s].joints[i]];
            facts->is_joint[scene->skins[s].joints[i]] = true;
        }
    }
    kiln_pose_free(pose);
    return ok;
}

static bool describe(job *self, kiln_format format)
{
    (void)format;
    const settings *given = self->given;
    if (!merge_inputs(&self->inputs, given)) {
        return false;
    }
    scene_facts facts = {.path = self->inputs.origins.items[0].name,
                         .scene = self->inputs.scenes[0],
                         .arena = &self->ctx.scratch};
    clear_progress(&self->screen);
    return gather_facts(&facts) && (given->json ? print_facts_as_json : print_facts)(&facts) &&
           (!given->strict || accept_warnings(self, facts.scene));
}

static int run_info(const command *self, settings *given)
{
    return given->inputs.count ? run_job(given, describe, KILN_FORMAT_UNKNOWN)
                               : usage_error(self, "info needs an input file");
}

const command info_command = {
    .name = "info",
    .mask = FOR_INFO,
    .arguments = "IN...",
    .summary = "describe a model",
    .description = "Prints a model's counts, bounds, tree, materials, textures, clips and "
                   "warnings, as convert\n"
                   "sees them with the same options. IN may be - for standard input.",
    .examples = "  meshkiln info hero.dae\n"
                "  meshkiln info hero.dae --json | jq '.clips[].name'\n",
    .run = run_info,
};
