#include "common/shrink.h"

#include <meshkiln/optimize.h>

static const char *set_ratio(const char *value, void *field)
{
    return set_positive(value, field) || *(double *)field > 1 ? "a number above 0 and at most 1"
                                                              : NULL;
}

#define FIELD(name) offsetof(shrink_settings, name)

static const option_spec OPTIONS[] = {
    {"--optimize", 0, FOR_CONVERT, NULL, set_flag, FIELD(optimize),
     "reorder for the GPU, and drop repeated and unused data"},
    {"--simplify", 0, FOR_CONVERT, "RATIO", set_ratio, FIELD(simplify),
     "keep about this part of the triangles"},
    {"--quantize", 0, FOR_CONVERT, NULL, set_flag, FIELD(quantize),
     "glTF: round vertices and keys (KHR_mesh_quantization)"},
    {"--compress", 0, FOR_CONVERT, NULL, set_flag, FIELD(compress),
     "glTF: compress the data (EXT_meshopt_compression)"},
    {0},
};

static int finish(const command *self, settings *given)
{
    (void)self;
    given->save.quantize = given->shrink->quantize;
    given->save.compress = given->shrink->compress;
    return 0;
}

const option_group shrink_options = {
    .options = OPTIONS, .settings_size = sizeof(shrink_settings), .finish = finish};

static size_t vertex_size(const kiln_mesh *mesh)
{
    size_t floats = 3U + (mesh->normals ? 3U : 0U) + (mesh->tangents ? 4U : 0U) +
                    (mesh->colors ? 4U : 0U) + 2U * mesh->uv_set_count;
    for (uint32_t i = 0; i < mesh->morph_count; i++) {
        floats += mesh->morphs[i].normal_deltas ? 6 : 3;
    }
    return floats * sizeof(float) +
           mesh->influence_count * (sizeof *mesh->joints + sizeof *mesh->weights);
}

static size_t values_per_key(const kiln_scene *scene, const kiln_track *track)
{
    if (track->property == KILN_MORPH_WEIGHTS) {
        return scene->meshes[scene->nodes[track->node].mesh].morph_count;
    }
    return track->property == KILN_ROTATION ? 4 : 3;
}

static scene_size size_of(const kiln_scene *scene)
{
    scene_size size = {0};
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const kiln_mesh *mesh = &scene->meshes[m];
        size.vertices += mesh->vertex_count;
        size.bytes +=
            mesh->vertex_count * vertex_size(mesh) + mesh->index_count * sizeof *mesh->indices;
        for (uint32_t i = 0; i < mesh->primitive_count; i++) {
            const kiln_primitive *primitive = &mesh->primitives[i];
            size.triangles +=
                primitive->topology == KILN_TRIANGLES ? primitive->index_count / 3 : 0;
        }
    }
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        for (uint32_t i = 0; i < scene->clips[c].track_count; i++) {
            const kiln_track *track = &scene->clips[c].tracks[i];
            size.bytes += track->key_count * sizeof(float) * (1 + values_per_key(scene, track));
        }
    }
    for (uint32_t i = 0; i < scene->image_count; i++) {
        size.bytes += scene->images[i].size;
    }
    return size;
}

bool shrink(kiln_scene *scene, const settings *given, size_report *sizes, kiln_error *err)
{
    const shrink_settings *wanted = given->shrink;
    sizes->is_wanted =
        wanted->optimize || wanted->simplify > 0 || wanted->quantize || wanted->compress;
    if (!sizes->is_wanted) {
        return true;
    }
    sizes->before = size_of(scene);
    kiln_order order = wanted->compress ? KILN_ORDER_FOR_COMPRESSION : KILN_ORDER_FOR_DRAWING;

    /* Optimizing first removes seams that would hold simplification back. */
    bool ok = !wanted->optimize || kiln_optimize(scene, order, err);
    if (ok && wanted->simplify > 0) {
        ok = kiln_simplify(scene, wanted->simplify, err) &&
             (!wanted->optimize || kiln_optimize(scene, order, err));
    }
    sizes->after = size_of(scene);
    return ok;
}

void print_sizes(const size_report *sizes)
{
    if (!sizes->is_wanted) {
        return;
    }
    fprintf(stderr, "size: %zu -> %zu vertices, %zu -> %zu triangles, %zu -> %zu bytes in memory",
            sizes->before.vertices, sizes->after.vertices, sizes->before.triangles,
            sizes->after.triangles, sizes->before.bytes, sizes->after.bytes);
    if (sizes->file) {
        fprintf(stderr, "; %zu bytes as written", sizes->file);
    }
    fputc('\n', stderr);
}
