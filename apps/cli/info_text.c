#include "base/encoding.h"
#include "formats/format.h"
#include "image/image.h"
#include "info.h"
#include "scene/hierarchy.h"

#include <inttypes.h>
#include <math.h>

enum { DEEPEST_INDENT = 40 };

typedef struct label {
    char text[256];
} label;

/* A file's names must not drive the terminal. */
static label shown(const char *name)
{
    label copy;
    snprintf(copy.text, sizeof copy.text, "%s", *name ? name : "(unnamed)");
    kiln_make_printable(copy.text);
    return copy;
}

/* `singular` may be NULL if it is `noun` without its last letter. */
static void print_count(const char **separator, uint64_t count, const char *noun,
                        const char *singular)
{
    if (count) {
        const char *word = count == 1 && singular ? singular : noun;
        printf("%s%" PRIu64 " %.*s", *separator, count,
               (int)strlen(word) - (count == 1 && !singular), word);
        *separator = ", ";
    }
}

static void print_elements(const char *separator, const element_counts *counts)
{
    for (size_t i = 0; i <= KILN_POINTS; i++) {
        print_count(&separator, counts->elements[i], element_names[i], NULL);
    }
    print_count(&separator, counts->vertices, "vertices", "vertex");
}

static void print_summary(const scene_facts *facts)
{
    const kiln_scene *scene = facts->scene;
    printf("%s: %s, %s up, %g m to a unit\n", shown(facts->path).text,
           kiln_format_entry_of(scene->source_format)->title, axis_names[scene->source_space.up],
           scene->source_space.metres_per_unit);
    const char *separator = "  ";
    print_count(&separator, scene->node_count, "nodes", NULL);
    print_count(&separator, scene->mesh_count, "meshes", "mesh");
    print_count(&separator, scene->material_count, "materials", NULL);
    print_count(&separator, scene->image_count, "textures", NULL);
    print_count(&separator, facts->joint_count, "joints", NULL);
    print_count(&separator, scene->clip_count, "clips", NULL);
    print_count(&separator, scene->camera_count, "cameras", NULL);
    print_count(&separator, scene->light_count, "lights", NULL);
    print_elements("\n  ", &facts->placed);
    if (facts->has_bounds) {
        const double *min = facts->min;
        const double *max = facts->max;
        printf(
            "\n  %.4g x %.4g x %.4g %s with %s up, from (%.4g, %.4g, %.4g) to (%.4g, %.4g, %.4g)",
            max[0] - min[0], max[1] - min[1], max[2] - min[2],
            scene->space.metres_per_unit == 1 ? "m" : "units", axis_names[scene->space.up], min[0],
            min[1], min[2], max[0], max[1], max[2]);
    }
    putchar('\n');
}

static void print_node(const scene_facts *facts, uint32_t index, int depth)
{
    const kiln_node *node = &facts->scene->nodes[index];
    printf("%*s%s%s%s%s%s", 2 + 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
           shown(node->name).text, facts->is_joint[index] ? "  joint" : "",
           node->camera == KILN_NONE ? "" : "  camera", node->light == KILN_NONE ? "" : "  light",
           node->hidden ? "  hidden" : "");
    if (node->mesh != KILN_NONE) {
        const char *separator = ", ";
        print_elements(node->skin == KILN_NONE ? "  mesh: " : "  skinned mesh: ",
                       &facts->by_mesh[node->mesh]);
        print_count(&separator, facts->scene->meshes[node->mesh].morph_count, "morphs", NULL);
    }
    putchar('\n');
}

static bool print_tree(const scene_facts *facts)
{
    const kiln_scene *scene = facts->scene;
    const kiln_hierarchy *links = kiln_build_hierarchy(facts->arena, scene);
    puts("\nNodes");
    int depth = 0;
    for (uint32_t node = links ? links[scene->node_count].first_child : KILN_NONE;
         node != KILN_NONE;) {
        print_node(facts, node, depth);
        if (links[node].first_child != KILN_NONE) {
            node = links[node].first_child;
            depth++;
            continue;
        }
        for (; links[node].next_sibling == KILN_NONE && depth; depth--) {
            node = scene->nodes[node].parent;
        }
        node = links[node].next_sibling;
    }
    return links != NULL;
}

static void print_material(const kiln_scene *scene, const kiln_material *material)
{
    const float *color = material->base_color;
    const float *glow = material->emissive;
    printf("  %s: colour (%.3g, %.3g, %.3g), metallic %.2g, roughness %.2g",
           shown(material->name).text, color[0], color[1], color[2], material->metallic,
           material->roughness);
    if (material->alpha_mode != KILN_ALPHA_OPAQUE) {
        printf(", alpha %.3g", color[3]);
    }
    if (glow[0] + glow[1] + glow[2] > 0) {
        printf(", emissive (%.3g, %.3g, %.3g)", glow[0], glow[1], glow[2]);
    }
    printf("%s%s\n", material->double_sided ? ", double-sided" : "",
           material->unlit ? ", unlit" : "");
    for (size_t i = 0; i < KILN_MAP_COUNT; i++) {
        if (material->maps[i].image != KILN_NONE) {
            printf("    %s: %s\n", map_names[i],
                   shown(scene->images[material->maps[i].image].name).text);
        }
    }
}

static void print_image(const kiln_image *image)
{
    printf("  %s: ", shown(image->name).text);
    if (image->format == KILN_IMAGE_MISSING) {
        puts("missing");
    } else {
        printf("%u x %u %s, %.0f KiB\n", image->width, image->height,
               kiln_image_extension(image->format), ceil((double)image->size / 1024));
    }
}

bool print_facts(const scene_facts *facts)
{
    const kiln_scene *scene = facts->scene;
    print_summary(facts);
    if (!print_tree(facts)) {
        return false;
    }
    for (uint32_t i = 0; i < scene->material_count; i++) {
        fputs(i ? "" : "\nMaterials\n", stdout);
        print_material(scene, &scene->materials[i]);
    }
    for (uint32_t i = 0; i < scene->image_count; i++) {
        fputs(i ? "" : "\nTextures\n", stdout);
        print_image(&scene->images[i]);
    }
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        const kiln_clip *clip = &scene->clips[i];
        const char *separator = ", ";
        printf("%s  %s: %.4g s", i ? "" : "\nClips\n", shown(clip->name).text,
               kiln_clip_duration(clip));
        print_count(&separator, clip->track_count, "tracks", NULL);
        putchar('\n');
    }
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        const kiln_warning *warning = &scene->warnings[i];
        printf("%s  %s: %s", i ? "" : "\nWarnings\n", warning->place, warning->text);
        if (warning->count > 1) {
            printf(" (%zu in all)", warning->count);
        }
        putchar('\n');
    }
    return true;
}
