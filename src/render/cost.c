/* Estimating the work of a picture. A small file can ask for hours of it, and OpenGL cannot be
 * stopped once it has begun. */
#include "render/frame.h"
#include "scene/instances.h"

/* In units of one vertex or triangle, as measured on llvmpipe. */
enum { PRIMITIVE_COST = 20, MORPH_DELTAS_PER_UNIT = 40 };

/* The default instanced limit allows surfaces to cover a picture 200 times, and more if the scene
 * stores many vertices. */
static const double INSTANCED_PER_LAYER = 50000;
static const double VERTICES_PER_LAYER = 500;

/* Past either of these, llvmpipe is quicker at twice the size than with multisampling, because only
 * then does it skip the shading of hidden pixels. */
static const double HEAVY_TRIANGLES = 300000;
static const double HEAVY_LAYERS = 20;

enum { MAX_SUPERSAMPLED_SIDE = 2048 };

/* Framing visits each morph for each vertex, even if it is sparse. */
static uint64_t repeat_cost(const kiln_mesh *mesh)
{
    uint64_t deltas = (uint64_t)mesh->morph_count * mesh->vertex_count;
    return (uint64_t)PRIMITIVE_COST * mesh->primitive_count + deltas / MORPH_DELTAS_PER_UNIT;
}

bool kiln_render_check_repeats(kiln_context *ctx, const kiln_scene *scene)
{
    uint64_t cost = 0;
    uint32_t *uses = kiln_alloc_zeroed(&ctx->scratch, scene->mesh_count, sizeof *uses);
    if (!uses || !kiln_count_instanced(&ctx->scratch, scene, &cost) ||
        !kiln_check_instanced(ctx, cost)) {
        return false;
    }
    for (uint32_t n = 0; n < scene->node_count; n++) {
        if (scene->nodes[n].mesh != KILN_NONE && !scene->nodes[n].hidden) {
            uses[scene->nodes[n].mesh]++;
        }
    }
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        cost += uses[m] > 1 ? (uses[m] - 1) * repeat_cost(&scene->meshes[m]) : 0;
    }
    return cost <= ctx->limits.instanced ||
           kiln_fail(ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
                     "drawing and morphing its repeated meshes costs as much as %.0f vertices and "
                     "triangles, which is past the instanced limit of %.0f",
                     (double)cost, (double)ctx->limits.instanced);
}

/* How much of the picture an item's bounding sphere covers, from 0 to 1. */
static double coverage_of(const kiln_render_view *view, const kiln_matrix *to_camera, kiln_aabb box)
{
    const kiln_vec3 centre = kiln_transform_point(to_camera, kiln_aabb_centre(box));
    const double radius = kiln_length(kiln_subtract(box.max, box.min)) / 2;
    const double aspect = kiln_render_aspect(view);
    const double height = kiln_render_half_height(view, fmax(-centre.z, radius));
    if (centre.z > radius || fabs(centre.x) > height * aspect + 2 * radius ||
        fabs(centre.y) > height + 2 * radius) {
        return 0;
    }
    return kiln_clamp(KILN_PI * radius * radius / (4 * height * height * aspect), 0, 1);
}

static bool is_software(void)
{
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name && (strstr(name, "llvmpipe") || strstr(name, "softpipe"));
}

bool kiln_render_weigh_frame(render_frame *frame)
{
    const kiln_render_view *view = frame->view;
    const kiln_matrix to_camera = kiln_matrix_inverse(&view->camera_to_world);
    kiln_context *ctx = frame->renderer->ctx;
    double opaque = 0;
    double blended = 0;
    double allowed = (double)ctx->limits.instanced / INSTANCED_PER_LAYER;
    bool has_custom = false;
    if (!is_software()) {
        return true;
    }
    for (size_t i = 0; i < frame->items.count; i++) {
        const render_item *item = &frame->items.items[i];
        double layers = item->instance->model->meshes[item->mesh].layers[item->primitive];
        *(item->layer >= TRANSMISSIVE_LAYER ? &blended : &opaque) +=
            layers * coverage_of(view, &to_camera, item->box);
        has_custom |= item->material->shader != NULL;
    }
    for (size_t i = 0; i < frame->instance_count; i++) {
        const kiln_scene *scene = frame->instances[i].model->scene;
        for (uint32_t m = 0; m < scene->mesh_count; m++) {
            allowed += scene->meshes[m].vertex_count / VERTICES_PER_LAYER;
        }
    }

    /* Custom shaders may depend on the size of a pixel. */
    bool is_heavy = frame->triangle_count > HEAVY_TRIANGLES || opaque > HEAVY_LAYERS;
    frame->supersamples = is_heavy && !has_custom && blended < HEAVY_LAYERS / 4 &&
                          view->size[0] <= MAX_SUPERSAMPLED_SIDE &&
                          view->size[1] <= MAX_SUPERSAMPLED_SIDE;
    const double layers = (frame->supersamples ? 1 : 2) * opaque + 3 * blended;
    return layers <= allowed ||
           kiln_fail(
               ctx, KILN_ERROR_LIMIT, kiln_in_file(ctx->name),
               "its surfaces cover the picture about %.0f times, which on a software driver needs "
               "an instanced limit of %.0f",
               opaque + blended,
               (double)ctx->limits.instanced + (layers - allowed + 1) * INSTANCED_PER_LAYER);
}
