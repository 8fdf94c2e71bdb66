/* walk_model MODEL: loads a model, and prints its tree, its meshes and its clips. */
#include <meshkiln/meshkiln.h>

static void print_mesh(const kiln_scene *scene, const kiln_mesh *mesh)
{
    printf(": %u vertices", mesh->vertex_count);
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const kiln_primitive *part = &mesh->primitives[i];
        if (part->topology == KILN_TRIANGLES) {
            printf(", %u triangles of %s", part->index_count / 3,
                   part->material == KILN_NONE ? "no material"
                                               : scene->materials[part->material].name);
        }
    }
}

static void print_children(const kiln_scene *scene, uint32_t parent, int depth)
{
    /* A node always comes after its parent. */
    for (uint32_t i = parent == KILN_NONE ? 0 : parent + 1; i < scene->node_count; i++) {
        const kiln_node *node = &scene->nodes[i];
        if (node->parent == parent) {
            printf("%*s%s", 2 * depth, "", node->name);
            if (node->mesh != KILN_NONE) {
                print_mesh(scene, &scene->meshes[node->mesh]);
            }
            putchar('\n');
            print_children(scene, i, depth + 1);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: walk_model MODEL\n", stderr);
        return 2;
    }
    kiln_error err;
    kiln_scene *scene = kiln_load_file(argv[1], NULL, &err);
    if (!scene) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        fprintf(stderr, "%s: warning: %s\n", scene->warnings[i].place, scene->warnings[i].text);
    }
    print_children(scene, KILN_NONE, 0);
    for (uint32_t i = 0; i < scene->clip_count; i++) {
        printf("clip %s: %.2f s\n", scene->clips[i].name, kiln_clip_duration(&scene->clips[i]));
    }
    kiln_scene_free(scene);
    return 0;
}
