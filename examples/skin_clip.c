/* skin_clip MODEL CLIP: plays a clip, skins the first skinned mesh on the CPU, and prints where the
 * middle of its vertices goes. */
#include <meshkiln/meshkiln.h>

#include <stdlib.h>

enum { STEPS = 4 };

static uint32_t find_skinned_node(const kiln_scene *scene)
{
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (scene->nodes[i].skin != KILN_NONE && scene->nodes[i].mesh != KILN_NONE) {
            return i;
        }
    }
    return KILN_NONE;
}

static void print_middle(double seconds, const float *positions, size_t count)
{
    double middle[3] = {0};
    for (size_t i = 0; i < 3 * count; i++) {
        middle[i % 3] += positions[i] / (double)count;
    }
    printf("%.2f s: %.4f %.4f %.4f\n", seconds, middle[0], middle[1], middle[2]);
}

/* Returns false without memory. */
static bool play(const kiln_scene *scene, uint32_t clip, uint32_t node)
{
    size_t count = scene->meshes[scene->nodes[node].mesh].vertex_count;
    float *positions = calloc(count, 3 * sizeof *positions);
    kiln_pose *pose = kiln_pose_create(scene);
    bool ok = positions && pose;
    for (int step = 0; ok && step <= STEPS; step++) {
        double seconds = kiln_clip_duration(&scene->clips[clip]) * step / STEPS;
        kiln_pose_sample(pose, clip, seconds);
        ok = kiln_pose_vertices(pose, node, positions, NULL);
        if (ok) {
            print_middle(seconds, positions, count);
        }
    }
    kiln_pose_free(pose);
    free(positions);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: skin_clip MODEL CLIP\n", stderr);
        return 2;
    }
    kiln_error err;
    kiln_scene *scene = kiln_load_file(argv[1], NULL, &err);
    if (!scene) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    uint32_t clip = kiln_find_clip(scene, argv[2]);
    uint32_t node = find_skinned_node(scene);
    int status = 1;
    if (clip == KILN_NONE) {
        fprintf(stderr, "%s has no clip \"%s\"\n", argv[1], argv[2]);
    } else if (node == KILN_NONE) {
        fprintf(stderr, "%s has no skinned mesh\n", argv[1]);
    } else if (!play(scene, clip, node)) {
        fputs("out of memory\n", stderr);
    } else {
        status = 0;
    }
    kiln_scene_free(scene);
    return status;
}
